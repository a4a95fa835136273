import os
import sys

import pytest
from hypothesis import HealthCheck, Phase, settings

from tests.sites import build_project_site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
# Shrinking a failure that runs whole commands takes minutes. Choose this one with --hypothesis-profile.
settings.register_profile("unshrunk", settings.get_profile("seeded"), phases=[Phase.explicit, Phase.generate])
settings.load_profile("seeded")

_MOVES_FOLDERS = ("XDG_", "PI_", "OPENCODE_", "CLAUDE_", "CODEX_", "GEMINI_", "COPILOT_", "GITHUB_")


def pytest_runtest_setup(item):
    for marker, is_here in (("posix", os.name == "posix"), ("linux", sys.platform == "linux")):
        if item.get_closest_marker(marker) and not is_here:
            pytest.skip(f"needs {marker}")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has a HOME of its own, and none of the variables that point out of it."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))  # its name on Windows
    monkeypatch.setenv("LOCALAPPDATA", str(folder / ".cache"))
    for name in list(os.environ):
        if name.startswith(_MOVES_FOLDERS):
            monkeypatch.delenv(name)
    return folder


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty working folder."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """This project's site, built once. Tests leave it as it is."""
    return build_project_site(tmp_path_factory.mktemp("built") / "site")
