"""The catalog that a change is compared with: another source, or this folder where its branch left a git ref."""

import logging
import shutil
from collections.abc import Mapping
from pathlib import Path

from persona_catalog.hosts import HOSTS
from persona_catalog.library.catalog import recover_catalog
from persona_catalog.library.folder import CATALOG_FILE
from persona_catalog.library.git import git_said, run_git
from persona_catalog.library.model import Catalog
from persona_catalog.library.sources import BUNDLED_NAME, is_address, read_source
from persona_catalog.library.sources.git import read_tree
from persona_catalog.problems import Problem, ProblemError


def load_base(base: str, folder: Path | None) -> Catalog | None:
    """The catalog in the source `base`, or in `folder` at the git ref `base`. None if there is none yet."""
    files = base_files(base, folder)
    return recover_catalog(files, ".", HOSTS) if CATALOG_FILE in files else None


def base_files(base: str, folder: Path | None) -> Mapping[str, bytes]:
    if not folder or base == BUNDLED_NAME or is_address(base):
        return read_source(base).files
    if base and Path(base).exists() and not shutil.which("git"):  # comparing two folders needs no git
        return read_source(base).files
    found = run_git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{base}^{{tree}}")
    if found.returncode == 0 and Path(base, CATALOG_FILE).is_file():  # a change could add one, to pass for its own base
        remedy = f"For the folder, write ./{base}. For the ref, give its commit."
        raise ProblemError(Problem(base, None, "it is both a git ref and a catalog folder", remedy))
    if found.returncode == 0:
        tree = f"{_fork(base, folder) or found.stdout.decode().strip()}:./"
        return {} if run_git(folder, "cat-file", "-e", tree).returncode else read_tree(folder, tree, base)[0]
    if base and Path(base).exists():
        return read_source(base).files
    if cause := git_said(found):
        remedy = f"Name a catalog folder, or keep {folder} in a git repository."
        raise ProblemError(Problem(base, None, f"no such folder, and git says: {cause}", remedy))
    remedy = "Check the spelling. A shallow clone may lack it: fetch that branch, or run `git fetch --unshallow`."
    raise ProblemError(Problem(base, None, "no such folder or git ref", remedy))


def _fork(base: str, folder: Path) -> str:
    """The last commit that the checkout shares with `base`, so that what `base` gained since is not held against it."""
    merging = run_git(folder, "rev-parse", "--verify", "--quiet", "MERGE_HEAD").stdout.decode().split()
    shared = run_git(folder, "merge-base", "--end-of-options", base, "HEAD", *merging)
    if shared.returncode == 1:
        logging.getLogger(__name__).warning(
            "warning: this clone has no history in common with %s, so its own changes count too. "
            "In a shallow clone, run `git fetch --unshallow`.",
            base,
        )
    return shared.stdout.decode().strip()
