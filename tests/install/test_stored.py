"""A catalog, a config file and seven hosts' folders, as each release wrote them, still open whole."""

import json
import shutil
from pathlib import Path

import pytest

from tests.install.harness import CATALOG, actions, team, want
from tests.support import ROOT, run, snapshot

CONFIG = ("--config", "../config.json")
HOSTS = ["pi-nicobailon", "opencode", "claude-code", "codex", "gemini", "copilot", "cursor"]


@pytest.fixture(autouse=True)
def stored(catalog, tmp_path, request):
    shutil.rmtree(catalog)
    shutil.copytree(ROOT / "tests/stored" / getattr(request, "param", "0.1.0"), tmp_path, dirs_exist_ok=True)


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


@pytest.mark.parametrize("stored", ["0.2.0"], indirect=True)
class TestSecondRelease:
    """Four hosts were synced and three exported, with hosts' own keys, a skill and a house rule."""

    def test_an_unchanged_catalog_needs_no_flag(self, project):
        agents = {path: content for path, content in snapshot(project).items() if "/agents/team-" in path}
        agents = {path: agents[path] for path in agents if "opencode" not in path}  # its keys have another order now
        assert run("sync").exit_code == 0
        team("refresh")
        assert agents.items() <= snapshot(project).items()
        assert run("sync", "--check").exit_code == 0

    def test_neither_does_a_new_prompt(self):
        for path in CATALOG.glob("*/*.md"):
            path.write_text(path.read_text() + "Then stop.\n")
        assert (result := run("sync", "--upgrade")).exit_code == 0, result.output
        team("refresh")

    @pytest.mark.parametrize(
        ("path", "old", "new"),
        [("research/scout.md", "maxTurns: 5", "maxTurns: 8"), ("build/worker.md", ', "git push*": deny', "")],
    )
    def test_a_limit_that_it_did_not_record_is_still_guarded(self, path, old, new):
        (CATALOG / path).write_text((CATALOG / path).read_text().replace(old, new))
        assert "--allow-widening" in run("sync", "--upgrade").stderr

    def test_cleanup_and_sync_remove_it_all(self, project):
        team("cleanup", "--host", "gemini,codex,cursor")
        want()
        run("sync")
        assert set(snapshot(project)) == {"persona-catalog.json", "persona-catalog.lock"}
