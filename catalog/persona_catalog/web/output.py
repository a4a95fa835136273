"""The output folder: replaced only if a build made all of it, and only by a build that finished."""

import hashlib
import logging
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from persona_catalog.problems import Problem, ProblemError

INVENTORY = ".persona-catalog-files"
_WORK_PREFIX = ".persona-catalog-build-"
# As `sha256sum` writes it. The inventories of 0.1 have names alone.
_LISTED = re.compile(r"^(?:([0-9a-f]{64})  )?(.+)$", re.MULTILINE)
_STOPS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_ELSEWHERE = "Nothing was changed. Build into a new or empty folder."


def write_files(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    made = set()
    for name, content in files:
        if (parent := name.rpartition("/")[0]) not in made:
            (folder / parent).mkdir(parents=True, exist_ok=True)
            made.add(parent)
        (folder / name).write_bytes(content)


def _entries(folder: Path | str, below: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Everything under `folder` but real folders and a build's own records, with its relative POSIX path."""
    for entry in list(os.scandir(folder)):
        if not below and (entry.name == INVENTORY or entry.name.startswith(_WORK_PREFIX)):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _entries(entry.path, f"{below}{entry.name}/")
        else:
            yield below + entry.name, entry


def _digest(entry: os.DirEntry[str]) -> str | None:
    if not entry.is_file():
        return None
    with open(entry, "rb", buffering=0) as file:  # noqa: PTH123 (a `Path` for each file costs more than its hash)
        return hashlib.sha256(file.read()).hexdigest()


def write_inventory(folder: Path) -> None:
    """Record that a build made everything now in `folder`."""
    digests = {name: _digest(entry) for name, entry in _entries(folder)}
    lines = "".join(f"{digests[name]}  {name}\n" for name in sorted(digests))
    (folder / INVENTORY).write_text(lines, "utf-8", "surrogateescape", newline="\n")


def check_place(folder: Path) -> None:
    """Refuse a path that can be no output folder, whatever it holds."""
    if Path.cwd().is_relative_to(os.path.realpath(folder)):
        raise ProblemError(Problem(str(folder), None, "the output folder holds the working folder", _ELSEWHERE))
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        fault = "is not a folder" if nearest.exists() else "is a link that loops or leads nowhere"
        raise ProblemError(Problem(str(nearest), None, f"the output path {fault}", _ELSEWHERE))


def _check_contents(folder: Path) -> None:
    """Refuse a folder that holds anyone's work but a build's."""
    inventory = folder / INVENTORY
    text = inventory.read_text("utf-8-sig", "surrogateescape") if inventory.is_file() else ""
    made = {name: digest for digest, name in _LISTED.findall(text)}
    for name, entry in _entries(folder):
        if entry.name == ".DS_Store":  # Finder leaves one in any folder that it shows
            continue
        if name not in made:
            raise ProblemError(Problem(str(folder), None, f"it holds `{name}`, which a build did not make", _ELSEWHERE))
        if made[name] and made[name] != _digest(entry):
            remedy = "Nothing was changed. Move that file away or delete it, or build into another folder."
            raise ProblemError(Problem(str(folder), None, f"`{name}` was edited after the build made it", remedy))


class Staging:
    """A build in progress. It works inside the output folder, which may be a mount point or a server's root."""

    def __init__(self, folder: Path, catalog: Path | None) -> None:
        check_place(folder)
        if catalog and folder.resolve().is_relative_to(catalog.resolve()):
            remedy = "Its agent files would be read as personas. Name another folder with --out."
            raise ProblemError(Problem(str(folder), None, "the output folder is inside the catalog", remedy))
        self.folder = folder
        with ExitStack() as undo:
            if not folder.exists():
                undo.callback(_remove_if_empty, folder)
            undo.enter_context(_taking_turns(folder))
            _check_contents(folder)
            self._work = Path(tempfile.mkdtemp(prefix=_WORK_PREFIX, dir=folder))
            undo.callback(shutil.rmtree, self._work)
            self.path = self._work / "new"
            self._undo = undo.pop_all()

    def commit(self) -> None:
        """Swap the new site in. The inventory leaves last and arrives first, so it covers what even a kill leaves."""
        _check_contents(self.folder)
        old = self._work / "old"
        old.mkdir()
        leaving = (path for path in self.folder.iterdir() if path not in (self._work, _lock_file(self.folder)))
        moves = [(path, old / path.name) for path in sorted(leaving, key=lambda path: path.name == INVENTORY)]
        arriving = sorted(self.path.iterdir(), key=lambda path: path.name != INVENTORY)
        moves += [(path, self.folder / path.name) for path in arriving]
        with _uninterrupted(), ExitStack() as undo:  # Windows refuses to move a folder that another program has open
            for source, target in moves:
                source.rename(target)
                undo.callback(target.rename, source)
            undo.pop_all()

    def close(self) -> None:
        with _uninterrupted():
            self._undo.close()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _lock_file(folder: Path) -> Path:
    return folder / f"{_WORK_PREFIX}lock"


@contextmanager
def _taking_turns(folder: Path) -> Iterator[None]:
    """Create `folder`, and wait for any other build of it. The system frees the lock of a build that is killed."""
    lock = FileLock(_lock_file(folder))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        logging.getLogger(__name__).warning("Waiting for another build of %s.", folder)
        lock.acquire()
    try:
        yield
    finally:
        if sys.platform != "win32":  # there, releasing removes it
            _lock_file(folder).unlink(missing_ok=True)
        lock.release()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C and its like take effect after the block."""
    caught: list[int] = []
    with ExitStack() as undo:
        for number in _STOPS if threading.current_thread() is threading.main_thread() else ():
            undo.callback(signal.signal, number, signal.signal(number, lambda number, _: caught.append(number)))
        yield
    if caught:
        signal.raise_signal(caught[0])
