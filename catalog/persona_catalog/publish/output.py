"""The output folder: replaced only if a build made all of it, and only by a build that finished.

A folder that holds other things too names the `parts` of it that are output: a folder, which keeps the inventory, and
any files outside that one. Without `parts`, all of it is output.
"""

import hashlib
import logging
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from persona_catalog.files import Executable, mode_of
from persona_catalog.library.document import with_lf
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.shipped import INVENTORY

_WORK_PREFIX = ".persona-catalog-build-"
# As `sha256sum` writes it. The inventories of 0.1 have names alone.
_LISTED = re.compile(r"^(?:([0-9a-f]{64})  )?(.+)$", re.MULTILINE)
_STOPS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_ELSEWHERE = "Nothing was changed. Build into a new or empty folder."

_Entry = os.DirEntry[str] | Path


def write_files(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Write these files below a folder, each with its executable bit."""
    made = set()
    for name, content in files:
        if (parent := name.rpartition("/")[0]) not in made:
            (folder / parent).mkdir(parents=True, exist_ok=True)
            made.add(parent)
        (folder / name).write_bytes(content)
        if isinstance(content, Executable):
            (folder / name).chmod(mode_of(content))


def _walk(folder: Path | str, below: str = "") -> Iterator[tuple[str, _Entry]]:
    for entry in list(os.scandir(folder)):
        if not below and entry.name.startswith(_WORK_PREFIX):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(entry.path, f"{below}{entry.name}/")
        else:
            yield below + entry.name, entry


def _entries(folder: Path, parts: Sequence[str]) -> dict[str, _Entry]:
    """All output but real folders and work in progress, by relative POSIX path."""
    found = {} if parts else dict(_walk(folder))
    for part in parts:
        if (folder / part).is_dir() and not (folder / part).is_symlink():
            found.update(_walk(folder / part, f"{part}/"))
        elif os.path.lexists(folder / part):
            found[part] = folder / part
    # Finder leaves one in any folder that it shows.
    return {name: entry for name, entry in found.items() if entry.name != ".DS_Store"}


def _read(entry: _Entry) -> bytes:
    if not entry.is_file():
        return b""
    with open(entry, "rb", buffering=0) as file:  # noqa: PTH123 (a `Path` for each file costs more than its hash)
        return file.read()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _holds(entry: _Entry, digest: str) -> bool:
    """Whether a file has this digest. Git for Windows checks committed output out with CRLF, which is no edit."""
    content = _read(entry)
    return digest == _digest(content) or digest == _digest(with_lf(content))


def _inventory_path(parts: Sequence[str]) -> str:
    return f"{parts[0]}/{INVENTORY}" if parts else INVENTORY


def _listing(digests: Mapping[str, str]) -> bytes:
    return "".join(f"{digests[name]}  {name}\n" for name in sorted(digests)).encode(errors="surrogateescape")


def write_inventory(folder: Path, parts: Sequence[str] = ()) -> None:
    """Record that a build made all the output now in `folder`."""
    path = _inventory_path(parts)
    digests = {name: _digest(_read(entry)) for name, entry in _entries(folder, parts).items() if name != path}
    write_files(folder, [(path, _listing(digests))])


def differences(folder: Path, parts: Sequence[str], files: Mapping[str, bytes]) -> dict[str, str]:
    """How the output in `folder` departs from `files`, by path: `missing`, `differs` or `left over`."""
    wanted = {name: _digest(content) for name, content in files.items()}
    wanted[_inventory_path(parts)] = _digest(_listing(wanted))
    found = _entries(folder, parts)
    faults = dict.fromkeys(wanted.keys() - found, "missing") | dict.fromkeys(found.keys() - wanted, "left over")
    faults |= {name: "differs" for name in wanted.keys() & found if not _holds(found[name], wanted[name])}
    return dict(sorted(faults.items()))


def check_place(folder: Path) -> None:
    """Refuse a path that can be no output folder, whatever it holds."""
    if Path.cwd().is_relative_to(os.path.realpath(folder)):
        raise ProblemError(Problem(str(folder), None, "the output folder holds the working folder", _ELSEWHERE))
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        fault = "is not a folder" if nearest.exists() else "is a link that loops or leads nowhere"
        raise ProblemError(Problem(str(nearest), None, f"the output path {fault}", _ELSEWHERE))


def _check_contents(folder: Path, parts: Sequence[str]) -> None:
    """Refuse a folder that holds anyone's work but a build's."""
    found = _entries(folder, parts)
    inventory = found.pop(_inventory_path(parts), None)
    text = _read(inventory).decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n") if inventory else ""
    made = {name: digest for digest, name in _LISTED.findall(text)}
    maker = "`package`" if parts else "a build"
    remedy = "Nothing was changed. Move that file away or delete it, or use another folder."
    for name, entry in found.items():
        if name not in made:
            message = f"it holds `{name}`, which {maker} did not make"
            raise ProblemError(Problem(str(folder), None, message, remedy if parts else _ELSEWHERE))
        if made[name] and not _holds(entry, made[name]):
            raise ProblemError(Problem(str(folder), None, f"`{name}` was edited after {maker} made it", remedy))


class Staging:
    """A build in progress. It works inside the output folder, which may be a mount point or a server's root."""

    def __init__(self, folder: Path, catalog: Path | None, parts: Sequence[str] = ()) -> None:
        main = folder / parts[0] if parts else folder
        check_place(main)
        if catalog and main.resolve().is_relative_to(catalog.resolve()):
            remedy = f"Its agent files would be read as personas. Name another folder{'' if parts else ' with --out'}."
            raise ProblemError(Problem(str(folder), None, "the output folder is inside the catalog", remedy))
        self.folder, self._parts = folder, parts
        with ExitStack() as undo:
            if not folder.exists():
                undo.callback(_remove_if_empty, folder)
            undo.enter_context(_taking_turns(folder))
            _check_contents(folder, parts)
            self._work = Path(tempfile.mkdtemp(prefix=_WORK_PREFIX, dir=folder))
            undo.callback(shutil.rmtree, self._work)
            self.path = self._work / "new"
            self._undo = undo.pop_all()

    def commit(self) -> None:
        """Swap the new output in. The inventory leaves last and arrives first, so it covers what even a kill leaves."""
        _check_contents(self.folder, self._parts)
        old = self._work / "old"
        old.mkdir()
        # What a killed run left goes with the rest.
        leaving = [*self._tops(self.folder), *(self.folder.glob(f"{_WORK_PREFIX}*") if self._parts else ())]
        leaving = [path for path in reversed(leaving) if path not in (self._work, _lock_file(self.folder))]
        moves = [(path, old / str(number)) for number, path in enumerate(leaving)]
        moves += [(path, self.folder / path.relative_to(self.path)) for path in self._tops(self.path)]
        with _uninterrupted(), ExitStack() as undo:  # Windows refuses to move a folder that another program has open
            for source, target in moves:
                target.parent.mkdir(parents=True, exist_ok=True)
                source.rename(target)
                undo.callback(target.rename, source)
            undo.pop_all()

    def _tops(self, folder: Path) -> list[Path]:
        """What moves as one, with the inventory or its folder first."""
        if self._parts:
            return [folder / part for part in self._parts if os.path.lexists(folder / part)]
        return sorted(folder.iterdir(), key=lambda path: path.name != INVENTORY)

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
    """Put off Ctrl-C and its like until the block ends."""
    caught: list[int] = []
    with ExitStack() as undo:
        for number in _STOPS if threading.current_thread() is threading.main_thread() else ():
            undo.callback(signal.signal, number, signal.signal(number, lambda number, _: caught.append(number)))
        yield
    if caught:
        signal.raise_signal(caught[0])
