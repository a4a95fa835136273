"""The output folder: replaced only if a build made all of it, and only by a build that finished."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from persona_catalog.problems import Problem, ProblemError

INVENTORY = ".persona-catalog-files"
_WORK_PREFIX = ".persona-catalog-build-"


def write_files(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    made = set()
    for name, content in files:
        if (parent := name.rpartition("/")[0]) not in made:
            (folder / parent).mkdir(parents=True, exist_ok=True)
            made.add(parent)
        (folder / name).write_bytes(content)


def list_files(folder: Path | str, below: str = "") -> Iterator[str]:
    """Everything under `folder` but real folders and a build's work in progress, by relative POSIX path."""
    for entry in list(os.scandir(folder)):
        if not entry.is_dir(follow_symlinks=False):
            yield below + entry.name
        elif below or not entry.name.startswith(_WORK_PREFIX):
            yield from list_files(entry.path, f"{below}{entry.name}/")


def write_inventory(folder: Path) -> None:
    """Record that a build made everything now in `folder`."""
    names = sorted(set(list_files(folder)) - {INVENTORY})
    (folder / INVENTORY).write_text("\n".join(names) + "\n", encoding="utf-8", newline="\n")


def check_replaceable(folder: Path) -> None:
    """Refuse a folder that a build must not empty."""
    remedy = "Nothing was changed. Build into a new or empty folder."
    if Path.cwd().is_relative_to(os.path.realpath(folder)):
        raise ProblemError(Problem(str(folder), None, "the output folder holds the working folder", remedy))
    if not folder.exists():
        return
    if not folder.is_dir():
        raise ProblemError(Problem(str(folder), None, "the output path is not a folder", remedy))
    inventory = folder / INVENTORY
    made = {INVENTORY, *inventory.read_text("utf-8", "replace").splitlines()} if inventory.is_file() else set()
    for name in list_files(folder):
        # Finder leaves .DS_Store in any folder that it shows.
        if name not in made and not name.endswith(".DS_Store"):
            raise ProblemError(Problem(str(folder), None, f"it holds `{name}`, which a build did not make", remedy))


class Staging:
    """A build in progress. It works inside the output folder, which may be a mount point or a server's root."""

    def __init__(self, folder: Path, catalog: Path | None) -> None:
        check_replaceable(folder)
        if catalog and folder.resolve().is_relative_to(catalog.resolve()):
            remedy = "Its agent files would be read as personas. Name another folder with --out."
            raise ProblemError(Problem(str(folder), None, "the output folder is inside the catalog", remedy))
        self.folder, self.existed = folder, folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        self.work = Path(tempfile.mkdtemp(prefix=_WORK_PREFIX, dir=folder))
        self.path = self.work / "new"

    def commit(self) -> None:
        """Swap the new site in. The inventory leaves last and arrives first, so it always covers what is there."""
        check_replaceable(self.folder)
        old = self.work / "old"
        old.mkdir()
        for entry in sorted(self.folder.iterdir(), key=lambda entry: entry.name == INVENTORY):
            if entry != self.work:
                entry.rename(old / entry.name)
        for entry in sorted(self.path.iterdir(), key=lambda entry: entry.name != INVENTORY):
            entry.rename(self.folder / entry.name)

    def close(self) -> None:
        shutil.rmtree(self.work)
        if not self.existed and not any(self.folder.iterdir()):
            self.folder.rmdir()
