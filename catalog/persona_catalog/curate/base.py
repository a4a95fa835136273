"""The catalog that a change is compared with: another source, or this folder where its branch left a git ref."""

import logging
import shutil
from pathlib import Path

from persona_catalog.library.addresses import BUNDLED_NAME, is_address
from persona_catalog.library.folder import CATALOG_FILE
from persona_catalog.library.git import git_output, git_said, run_git
from persona_catalog.library.model import Catalog
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.sources import CatalogSource, in_place, read_source
from persona_catalog.sources.commit import Commit
from persona_catalog.sources.source import NothingToReadError


def load_base(base: str, head: CatalogSource) -> Catalog | None:
    """The catalog in the source `base`, or in `head`'s folder at the git ref `base`. None if there is none yet."""
    try:
        source = _read_base(base, head)
    except NothingToReadError:
        return None
    return source.recover(".") if CATALOG_FILE in source.files else None


def _read_base(base: str, head: CatalogSource) -> CatalogSource:
    """The source that `base` names: an address, a git ref or a folder."""
    folder, prefix = head.folder, head.parsed.prefix if head.parsed else ""
    if not folder or base == BUNDLED_NAME or is_address(base):
        return read_source(base, prefix=prefix)
    if base and Path(base).exists() and not shutil.which("git"):  # comparing two folders needs no git
        return read_source(base, prefix=prefix)
    found = run_git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{base}^{{tree}}")
    if found.returncode == 0 and Path(base, CATALOG_FILE).is_file():  # a change could add one, to pass for its own base
        remedy = f"For the folder, write ./{base}. For the ref, give its commit."
        raise ProblemError(Problem(base, None, "it is both a git ref and a catalog folder", remedy))
    if found.returncode == 0:
        top, below = git_output(folder, "rev-parse", "--show-toplevel", "--show-prefix").decode().split("\n")[:2]
        commit = Commit(folder, _fork(base, folder) or found.stdout.decode().strip(), below, base, Path(top).name)
        if not head.parsed:
            return commit.catalog_at(below)
        with commit.laid_out() as tree:
            return in_place(tree, prefix)
    if base and Path(base).exists():
        return read_source(base, prefix=prefix)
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
