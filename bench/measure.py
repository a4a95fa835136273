"""Wall time and peak memory of whole commands. Linux only, since it reads /proc."""

import os
import re
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

from bench import peers

OURS = Path(sys.executable).with_name("persona-catalog")


class Result(NamedTuple):
    seconds: float
    mebibytes: float
    """The peak of the command's own process."""


Timed = Callable[[], Result]


def _environment(folder: Path) -> dict[str, str]:
    quiet = {"NO_MKDOCS_2_WARNING": "1", "APM_E2E_TESTS": "1"}  # the second stops apm from looking for updates
    return {"PATH": peers.PATH, "HOME": str(folder / "home"), "LANG": "C.UTF-8", **quiet}


def _peak(pid: int) -> float:
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) / 1024
    return 0


def command(folder: Path, *words: object, fresh: str = "", before: Sequence[object] = ()) -> Timed:
    """Each run first removes the paths in `fresh` and runs the command `before`, off the clock."""

    def run() -> Result:
        for path in (folder / name for name in fresh.split()):
            shutil.rmtree(path, ignore_errors=True)
            path.unlink(missing_ok=True)
        if before:
            command(folder, *before)()
        os.sync()
        peaks, ended = [0.0], Event()

        def watch() -> None:
            while not ended.wait(0.02):
                peaks.append(_peak(process.pid))

        with tempfile.TemporaryFile() as log:
            start = time.perf_counter()
            process = subprocess.Popen(map(str, words), cwd=folder, env=_environment(folder), stdout=log, stderr=log)
            Thread(target=watch).start()
            process.wait()
            seconds = time.perf_counter() - start
            ended.set()
            if process.returncode:
                log.seek(0)
                raise SystemExit(f"{words} failed:\n{log.read().decode()[-2000:]}")
        return Result(seconds, max(peaks))

    return run


def served_edit(folder: Path, source: Path, page: str) -> Timed:
    """From saving a new description in `source` until `page` shows it."""

    def wait_for(url: str, text: str) -> None:
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            with suppress(OSError), urllib.request.urlopen(url) as response:
                if text.encode() in response.read():
                    return
            time.sleep(0.05)
        raise SystemExit(f"{url} never showed {text}")

    def run() -> Result:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        url, original = f"http://127.0.0.1:{port}/{page}", source.read_text()
        words = [OURS, "serve", "--port", str(port)]
        with subprocess.Popen(words, cwd=folder, env=_environment(folder), stdout=subprocess.DEVNULL) as server:
            try:
                wait_for(url, "</html>")
                start = time.perf_counter()
                source.write_text(original.replace('description: "', 'description: "Just edited. ', 1))
                wait_for(url, "Just edited.")
                return Result(time.perf_counter() - start, _peak(server.pid))
            finally:
                server.terminate()
                source.write_text(original)

    return run


def in_turn(runs: int, *sides: Timed) -> list[Result]:
    """Each side's median time and highest peak. Taking turns spreads any drift of the machine over all of them."""
    rounds = [[side() for side in sides] for _ in range(runs)]
    return [
        Result(statistics.median(each.seconds for each in results), max(each.mebibytes for each in results))
        for results in zip(*rounds, strict=True)
    ]
