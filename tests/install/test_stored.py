"""A catalog, a config file and seven hosts' folders, as release 0.1.0 wrote them, still open whole."""

import json
import shutil
from pathlib import Path

import pytest

from tests.install.harness import actions, team
from tests.support import ROOT, snapshot

CONFIG = ("--config", "../config.json")
HOSTS = ["pi-nicobailon", "opencode", "claude-code", "codex", "gemini", "copilot", "cursor"]


@pytest.fixture(autouse=True)
def stored(catalog, tmp_path):
    shutil.copytree(ROOT / "tests/stored/0.1.0", tmp_path, dirs_exist_ok=True)


def test_a_refresh_needs_no_flag_and_keeps_every_file_and_choice(project):
    before = snapshot(project)
    Path(".codex/agents/team-worker.toml").unlink()
    data = json.loads(team("refresh", *CONFIG, "--json").stdout)
    assert [(each["host"], each["profile"]) for each in data["hosts"]] == [
        (host, "cheap" if host == "pi-nicobailon" else None) for host in HOSTS
    ]
    assert set(snapshot(project)) == set(before)
    assert set(actions("refresh", *CONFIG).values()) == {"unchanged"}


def test_cleanup_removes_it_all(project):
    team("cleanup", "--host", ",".join(HOSTS))
    assert snapshot(project) == {}


def test_what_its_workflow_needs_is_read_from_the_calls():
    assert actions("cleanup", "critic") == {"team-critic.md": "remove"}
    assert actions("cleanup", "scout") == {"team-go.md": "remove", "team-scout.md": "remove"}
