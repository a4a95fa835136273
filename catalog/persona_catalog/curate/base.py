"""The catalog that a change is compared with: another folder, or this folder at a git ref."""

import io
import os
import subprocess
from pathlib import Path

from persona_catalog.curate.salvage import salvage
from persona_catalog.hosts import HOSTS
from persona_catalog.library.catalog import parse_catalog
from persona_catalog.library.document import MAX_FILE_BYTES
from persona_catalog.library.folder import CATALOG_FILE, check_count, is_catalog_file, read_folder
from persona_catalog.library.model import Catalog
from persona_catalog.problems import Problem, ProblemError


def load_base(base: str, folder: Path) -> Catalog | None:
    """The catalog in the folder `base`, or in `folder` at the git ref `base`. None if there is none yet."""
    files = _base_files(base, folder)
    if CATALOG_FILE not in files:
        return None
    try:
        return parse_catalog(files, ".", HOSTS)
    except ProblemError as error:
        return salvage(files, ".", error.problems)


def _base_files(base: str, folder: Path) -> dict[str, bytes]:
    if base and Path(base, CATALOG_FILE).is_file():
        return read_folder(Path(base))[0]
    found = _git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{base}^{{tree}}")
    if found.returncode == 0:
        return _read_tree(found.stdout.decode().strip(), folder)
    if base and Path(base).is_dir():
        return read_folder(Path(base, "personas"))[0] if Path(base, "personas").is_dir() else {}
    if cause := found.stderr.decode(errors="replace").strip():
        remedy = f"Name a catalog folder, or keep {folder} in a git repository."
        raise ProblemError(Problem(base, None, f"no such folder, and git says: {cause.splitlines()[0]}", remedy))
    remedy = "Check the spelling. A shallow clone may lack it: fetch that branch, or run `git fetch --unshallow`."
    raise ProblemError(Problem(base, None, "no such folder or git ref", remedy))


def _git(folder: Path, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    # A git hook sets GIT_DIR, which would make `folder` pass for the top of the repository.
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    return subprocess.run(["git", "-C", folder, *arguments], input=given, capture_output=True, env=environment)


def _git_output(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    done = _git(folder, *arguments, given=given)
    if done.returncode:
        message = f"git cannot read the base: {done.stderr.decode(errors='replace').strip()}"
        raise ProblemError(Problem(str(folder), None, message, "Fetch the base again."))
    return done.stdout


def _read_tree(tree: str, folder: Path) -> dict[str, bytes]:
    """Two git calls in all, however many files there are, and no checkout."""
    objects: dict[str, str] = {}
    for entry in os.fsdecode(_git_output(folder, "ls-tree", "-r", "-z", "-l", tree)).split("\0")[:-1]:
        facts, path = entry.split("\t", 1)
        mode, kind, name, size = facts.split()
        if kind == "blob" and is_catalog_file(path) and "\n" not in path and size.isdigit():
            objects |= {path: f"{tree}:./{path}" if mode == "120000" else name} if int(size) <= MAX_FILE_BYTES else {}
    check_count(len(objects) - 1, str(folder))
    request = os.fsencode("".join(f"{name}\n" for name in objects.values()))
    stream = io.BytesIO(_git_output(folder, "cat-file", "--batch", "--buffer", "--follow-symlinks", given=request))
    files = {}
    for path in objects:
        if (length := stream.readline().split()[-1]).isdigit():
            files[path] = stream.read(int(length) + 1)[:-1]
    return files
