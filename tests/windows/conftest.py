"""The tool as a Windows user gets it: cloned with the defaults of Git for Windows, and installed there by pip."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import COMMAND, ROOT

# Read on import, before a test replaces HOME.
INSTALLED = Path(os.environ.get("WINDOWS") or Path.home() / ".cache/persona-catalog/windows").resolve()
_WINE = {
    "PATH": os.environ["PATH"],
    "HOME": str(INSTALLED),
    "LANG": "C.UTF-8",
    "WINEDEBUG": "-all",
    "WINEPREFIX": str(INSTALLED / "prefix"),
    "WINEPATH": f"Z:{INSTALLED}/conda;Z:{INSTALLED}/conda/Library/bin",
}


def _run(words, folder, env, code=0):
    done = subprocess.run(words, cwd=folder, env=env, input=b"", capture_output=True, timeout=600)
    assert done.returncode == code, (done.stdout + done.stderr).decode(errors="replace")
    return done


def _clone(source, folder, *settings):
    if not (source / ".git").exists():
        _run(["git", "init"], source, None)
    _run(["git", "add", "--all"], source, None)
    _run(["git", "-c", "user.name=T", "-c", "user.email=t@example.invalid", "commit", "-m", "Work"], source, None)
    _run(["git", "clone", *settings, source, folder], source, None)
    return folder


def check_out_on_windows(source, folder):
    """Commit `source` and clone it: text gets CRLF, and a link becomes a file that holds its target's name."""
    return _clone(source, folder, "-c", "core.autocrlf=true", "-c", "core.symlinks=false")


class Computer:
    """One user's home and project, and the command line there."""

    def __init__(self, folder, program, env):
        self.home, self.project, self.program = folder / "home", folder / "project", program
        self.env = env | {"TEST_PROFILE": f"Z:{self.home}"} if env else {"HOME": str(self.home), "PATH": os.defpath}
        self.home.mkdir(parents=True)
        self.project.mkdir()

    def run(self, *arguments, code=0):
        """What the command printed, as a pipe receives it."""
        done = _run([*self.program, *arguments], self.project, self.env, code)
        return (done.stdout + done.stderr).decode()


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """Without .gitattributes, so the tool must not depend on it."""
    folder = tmp_path_factory.mktemp("tool")
    shutil.copytree(ROOT, folder / "source", symlinks=True, ignore=shutil.ignore_patterns(".*", "site", "__pycache__"))
    return check_out_on_windows(folder / "source", folder / "clone")


@pytest.fixture(scope="session")
def install(clone, tmp_path_factory):
    """Installs the clone in a new environment, and returns the words that start it."""
    assert (INSTALLED / "dependencies/pins").exists(), f"no Python in {INSTALLED}: run tests/windows/install"
    # Left to itself, the server starts and stops with each command, which takes seconds.
    subprocess.run(["wineserver", "--persistent=30"], env=_WINE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    subprocess.run(["wine", "wineboot"], env=_WINE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)

    def install(*options):
        folder = tmp_path_factory.mktemp("environment")
        _run(["wine", INSTALLED / "conda/python.exe", "-m", "venv", "--without-pip", "."], folder, _WINE)
        # Wine sets USERPROFILE itself, so a test's own has to be put in from inside.
        profile = "import os; os.environ['USERPROFILE'] = os.environ.get('TEST_PROFILE', os.getcwd())"
        (folder / "Lib/site-packages/tests.pth").write_text(f"Z:{INSTALLED}/dependencies\n{profile}\n")
        pip = ("-m", "pip", "install", "--no-index", "--no-build-isolation")
        _run(["wine", folder / "Scripts/python.exe", *pip, *options, "."], clone, _WINE)
        return ["wine", folder / "Scripts/persona-catalog.exe"]

    return install


@pytest.fixture(scope="session")
def program(install):
    return install()


@pytest.fixture
def windows(program, tmp_path):
    return Computer(tmp_path / "Zoë on Windows", program, _WINE)


@pytest.fixture
def linux(tmp_path):
    return Computer(tmp_path / "linux", COMMAND, None)
