"""Locking the folders that a run writes in, and releasing them however it ends."""

import os
import platform
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from persona_catalog.files import read_regular
from persona_catalog.install.folder import Folder, remove_empty
from persona_catalog.problems import Problem, ProblemError

_STOPS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]  # Windows has no HUP


@contextmanager
def locked(folders: Sequence[Folder], command: str) -> Iterator[None]:
    """Hold the lock of each folder, for its prefix. A lock that is already there is never deleted."""
    if not folders:
        yield
        return
    stoppable = False
    caught = 0

    def stop(number: int, _: object) -> None:
        """Unwind the run, but not while it is taking or releasing a lock, which would leave the file behind."""
        nonlocal caught
        caught = number
        if stoppable:
            sys.exit(128 + number)

    with ExitStack() as undo:
        for number in _STOPS:
            if signal.getsignal(number) != signal.SIG_IGN:
                undo.callback(signal.signal, number, signal.signal(number, stop))
        distinct = {(os.path.realpath(each.path), each.prefix): each for each in folders}
        for folder in distinct.values():
            _take_lock(folder, command, undo)
        try:
            stoppable = True
            if caught:
                stop(caught, None)
            yield
        finally:
            stoppable = False


def _take_lock(folder: Folder, command: str, undo: ExitStack) -> None:
    """Create a folder's lock. `undo` removes it, and any folder that was made only to hold it."""
    folder.check_path()
    path = folder.path / f".{folder.prefix}-personas.lock"
    undo.callback(remove_empty, [each for each in path.parents if not each.exists()])
    try:
        folder.path.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            undo.callback(path.unlink, missing_ok=True)
            file.write(f"`{command}`, process {os.getpid()} on {platform.node()}\n")
    except (FileExistsError, FileNotFoundError):  # the second if another run has just cleared its empty folder away
        holder = (read_regular(path)[0] or b"")[:200].decode(errors="replace").strip() or "another run"
        remedy = "Wait for it. If no such process is running, delete this file and run the command again."
        raise ProblemError(Problem(str(path), None, f"the folder is locked by {holder}", remedy)) from None
    except OSError as error:
        error.filename = str(path)  # a full disk's error names no file
        raise
