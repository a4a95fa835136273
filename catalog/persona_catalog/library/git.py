"""Running the user's git, with nothing of a repository's own able to run."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE

from persona_catalog.library.addresses import public_address
from persona_catalog.problems import refusal

PATIENCE_SECONDS = 300

# A git hook sets these, and they would turn our commands on the repository that it runs in.
_OF_ANOTHER_REPOSITORY = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|PREFIX|SHALLOW_FILE|QUARANTINE_PATH|\w*OBJECT_DIRECTOR\w+)"
)
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "gc.auto=0",
    "maintenance.auto=false",
    "core.fsmonitor=false",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=30",
    # Without this, a change could make the catalog folder a bare repository, and supply the base it is compared with.
    "safe.bareRepository=explicit",
)


def run_git(
    folder: Path, *arguments: str, given: bytes = b"", meanwhile: Callable[[], None] = lambda: None
) -> subprocess.CompletedProcess[bytes]:
    """Run the user's own git, with their login. It may ask for one only where someone can answer.

    `meanwhile` is called several times a second while it runs. If that raises, git is ended.
    """
    environment = {name: value for name, value in os.environ.items() if not _OF_ANOTHER_REPOSITORY.fullmatch(name)}
    environment |= {"GIT_ALLOW_PROTOCOL": "https:ssh:file", "LANGUAGE": "en"}
    environment.setdefault("GIT_TERMINAL_PROMPT", "1" if sys.stderr.isatty() else "0")
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    command = ["git", "-C", str(folder), *settings, *arguments]
    with tempfile.TemporaryFile() as request:
        request.write(given)
        request.seek(0)
        try:
            git = subprocess.Popen(command, stdin=request, stdout=PIPE, stderr=PIPE, env=environment)
        except FileNotFoundError:
            raise refusal("git", "it is not installed, or not on the PATH", "Install git.") from None
    deadline = time.monotonic() + PATIENCE_SECONDS
    with git:
        try:
            while time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    output, errors = git.communicate(timeout=0.1)
                    return subprocess.CompletedProcess(command, git.returncode, output, errors)
                meanwhile()
        finally:
            git.terminate()
    return subprocess.CompletedProcess(command, 1, b"", f"timed out after {PATIENCE_SECONDS} seconds".encode())


def git_output(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    """Run git and return its standard output. Raises `ProblemError` if it fails."""
    done = run_git(folder, *arguments, given=given)
    if done.returncode:
        raise refusal("git", f"it failed: {git_said(done)}", "Check the repository, and try again.")
    return done.stdout


def git_said(done: subprocess.CompletedProcess[bytes]) -> str:
    """The first few lines of git's error output, without any token that the user's settings put in a URL."""
    lines = public_address(done.stderr.decode(errors="replace")).strip().split("\n\n")[0].splitlines()
    return " ".join(line.strip().removeprefix("fatal: ") for line in lines[:4])
