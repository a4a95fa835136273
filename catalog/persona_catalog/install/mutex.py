"""One run at a time for each folder and prefix."""

import os
import platform
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from persona_catalog.install.folder import Folder, read_regular
from persona_catalog.problems import Problem, ProblemError

_STOPS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]  # Windows has no HUP


@contextmanager
def locked(folder: Folder, command: str) -> Iterator[None]:
    """Create the folder if need be, and hold its lock. A lock that is already there is never deleted."""
    folder.check_way()
    folder.path.mkdir(parents=True, exist_ok=True)
    path = folder.path / f".{folder.prefix}-personas.lock"
    stoppable, caught = False, 0

    def stop(number: int, _: object) -> None:
        """Unwinds the run, but not while it is taking or releasing the lock, which would leave the file behind."""
        nonlocal caught
        caught = number
        if stoppable:
            sys.exit(128 + number)

    with ExitStack() as undo:
        for number in _STOPS:
            if signal.getsignal(number) != signal.SIG_IGN:
                undo.callback(signal.signal, number, signal.signal(number, stop))
        try:
            with path.open("x", encoding="utf-8") as file:
                undo.callback(path.unlink, missing_ok=True)
                file.write(f"`{command}`, process {os.getpid()} on {platform.node()}\n")
        except FileExistsError:
            raise ProblemError(_contention(path)) from None
        except OSError as error:
            error.filename = str(path)  # a full disk's error names no file
            raise
        try:
            stoppable = True
            if caught:
                stop(caught, None)
            yield
        finally:
            stoppable = False


def _contention(path: Path) -> Problem:
    holder = (read_regular(path)[0] or b"")[:200].decode(errors="replace").strip()
    remedy = "Wait for it. If no such process is running, delete this file and run the command again."
    return Problem(str(path), None, f"the folder is locked by {holder or 'another run'}", remedy)
