"""What git knows about the files of a folder, so that a checkout reads the same as the commit that it came from."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from persona_catalog.files import Executable, mode_of, with_mode
from persona_catalog.library.document import with_lf
from persona_catalog.library.git import git_output, run_git

_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
# In a container the checkout is often another user's. Listing files runs nothing of its config.
_ANY_OWNER = ("-c", "safe.directory=*")


def repository_top(folder: Path) -> Path | None:
    """The nearest folder that holds a `.git`, at or above an absolute one. None if there is none."""
    return next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)


def ignored_paths(folder: Path) -> set[str]:
    """The files and folders below `folder` that git ignores."""
    if not shutil.which("git") and not _may_ignore_any(folder):
        return set()
    if _is_in_repository(folder):
        listing = git_output(folder, *_ANY_OWNER, *_IGNORED)
    elif _has_ignore_file(folder):
        with tempfile.TemporaryDirectory(prefix="persona-catalog-") as empty:
            git_output(Path(empty), "init", "--quiet", "--bare", "--template=")
            listing = git_output(folder, f"--git-dir={empty}", "--work-tree=.", *_IGNORED)
    else:
        return set()
    return {os.fsdecode(path).rstrip("/") for path in listing.split(b"\0") if path}


def as_committed(folder: Path, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """`files` without the CRLF that a checkout added, and on Windows with the executable bits that it cannot keep."""
    restored = dict(files)
    may_differ = os.name == "nt" or any(b"\r\n" in content and b"\0" not in content for content in files.values())
    if not files or not may_differ or not _is_in_repository(folder):
        return restored
    for row in git_output(folder, *_ANY_OWNER, "ls-files", "-z", "--stage", "--eol").split(b"\0")[:-1]:
        stage, line_ends, path = os.fsdecode(row).split("\t", 2)
        if path not in files:
            continue
        if line_ends.split()[:2] == ["i/lf", "w/crlf"]:
            restored[path] = with_mode(with_lf(files[path]), mode_of(files[path]))
        if os.name == "nt" and stage.startswith("100755"):
            restored[path] = Executable(restored[path])
    return restored


def _may_ignore_any(folder: Path) -> bool:
    """Whether a `.gitignore` lies in a folder or below it, or above it within its repository."""
    real = folder.resolve()
    top = repository_top(real) or real
    above = (each for each in (real, *real.parents) if each.is_relative_to(top))
    return _has_ignore_file(folder) or any((each / ".gitignore").exists() for each in above)


def _has_ignore_file(folder: Path) -> bool:
    for _, folders, names in os.walk(folder):
        if ".gitignore" in names:
            return True
        folders[:] = (name for name in folders if name not in ("node_modules", ".venv"))
    return False


def _is_in_repository(folder: Path) -> bool:
    """Whether a folder lies in a git repository that does not ignore all of it, as one does `node_modules`."""
    real = folder.resolve()
    top = repository_top(real)
    if top is None:
        return False
    return top == real or run_git(folder, *_ANY_OWNER, "check-ignore", "--quiet", ".").returncode != 0
