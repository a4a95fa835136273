"""Choosing what to install and where, and what the commands say."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from persona_catalog.hosts import HOSTS
from tests.install.harness import AGENTS, CATALOG, MANIFEST, SCOUT, actions, agents, configure, entries, revise, team
from tests.support import persona_text, run, snapshot, write_catalog, write_files


def test_exporting_more_adds_to_what_is_installed():
    assert actions("export", "scout") == {"team-scout.md": "create"}
    assert actions("export", "--pack", "solo") == {"team-critic.md": "create"}
    assert actions("export")["team-worker.md"] == "create"


@pytest.mark.parametrize("spelling", ["Scout", "research/scout", "team-scout", "scout,scout"])
def test_a_name_in_any_usual_spelling(spelling):
    assert actions("export", spelling) == {"team-scout.md": "create"}
    assert actions("cleanup", spelling) == {"team-scout.md": "remove"}


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["scuot", "worker"], 1, "Did you mean `scout`?"),
        (["duo"], 1, "--pack duo"),
        (["--pack", "dou"], 1, "Did you mean `duo`?"),
        (["critic"], 1, "excluded: Too harsh."),
        (["scout", "--host", "codex"], 1, "--allow-unenforced"),
        (["--profile", "chaep"], 1, "Did you mean `cheap`?"),
        ([""], 2, "empty"),
        (["--host", "claude"], 2, "claude-code"),
        (["--prefix", "../x"], 2, "not a valid name"),
        (["--profile", "cheap", "--no-profile"], 2, "either"),
    ],
)
def test_a_wrong_request_writes_nothing(project, arguments, code, said):
    write_catalog(CATALOG, {}, "packs: {duo: {personas: [scout]}}\nprofiles: {cheap: {}}\n")
    revise("critic", status="excluded", rationale="Too harsh.")
    assert said in team("export", *arguments, code=code).stderr
    assert list(project.iterdir()) == []


@pytest.mark.parametrize(
    "command", [["preview", "--pack", "duo"], ["refresh"], ["cleanup"], ["list"], ["show", "scout"]]
)
def test_only_an_export_creates_anything(project, home, command):
    team(*command)
    assert [*project.iterdir(), *home.iterdir()] == []


@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
@pytest.mark.parametrize("scope", ["project", "global"])
def test_each_host_and_scope(project, home, host, scope):
    root, other = (
        (project / host.project_root, home) if scope == "project" else (home / host.global_folder.default, project)
    )
    place = ("--host", host.id, "--scope", scope)
    team("export", "worker", *place)
    assert (root / f"agents/team-worker{host.suffix}").read_bytes() == team("show", "worker", *place).stdout_bytes
    assert set(actions("refresh", "--scope", scope).values()) == {"unchanged"}
    team("cleanup", *place)
    assert snapshot(root) == snapshot(other) == {}


@pytest.mark.parametrize(
    ("host", "variable", "below"),
    [
        ("pi-tintinweb", "PI_CODING_AGENT_DIR", ""),
        ("opencode", "XDG_CONFIG_HOME", "opencode"),
        ("opencode", "OPENCODE_CONFIG_DIR", ""),
        ("claude-code", "CLAUDE_CONFIG_DIR", ""),
        ("codex", "CODEX_HOME", ""),
        ("gemini", "GEMINI_CLI_HOME", ".gemini"),
        ("copilot", "COPILOT_HOME", ""),
    ],
)
def test_a_hosts_variable_moves_the_global_folder(tmp_path, home, monkeypatch, host, variable, below):
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    team("export", "worker", "--host", host, "--scope", "global")
    assert (tmp_path / "moved" / below / "agents" / MANIFEST.name).exists()
    assert snapshot(home) == {}


def test_the_default_catalog_is_never_the_working_folders():
    write_catalog(Path("personas"), {"research/scout": persona_text("Planted.")}, prefix="crew")
    assert run("export", "scout").exit_code == 0
    assert "Planted" not in (AGENTS / "crew-scout.md").read_text()


@pytest.mark.posix
def test_the_report_has_files_cost_what_was_held_back_and_a_next_step():
    said = team("export", "--host", "codex", "--verbose").stdout
    for part in ("create     .codex/agents/team-worker.toml", "1 file: 1 create", "tokens", "scout, critic", "Next:"):
        assert part in said.replace("critic, scout", "scout, critic")
    data = json.loads(team("export", "--host", "codex", "--json").stdout)
    assert {held["persona"] for held in data["held_back"]} == {"scout", "critic", "go"}
    assert data["tokens"] == {"description": 1, "body": 4}


@pytest.mark.posix
def test_preview_names_the_config_and_each_settings_origin():
    config = configure({"pi_subagents": {"agents": {"scout": {"tools": "read"}}}})
    said = team("preview", "--profile", "cheap", *config).stdout
    assert "Config: ../config.json" in said
    assert "model: local/small, from profile cheap" in said
    assert "tools: read, from ../config.json" in said


def test_preview_warns_of_a_model_that_its_provider_lacks():
    config = configure({"agents": {"scout": {"model": "openai/gpt-5.55"}, "critic": {"model": "mine/anything"}}})
    said = team("preview", *config).stderr
    assert "Did you mean `openai/gpt-5.5`?" in said
    assert "mine/anything" not in said


def test_preview_shows_diffs_on_request():
    team("export", "scout")
    revise("scout", "A newer prompt.")
    assert "-Report what you find.\n+A newer prompt." in team("preview", "scout", "--diff").stdout


def test_each_backup_gets_a_name_of_its_own():
    team("export", "scout")
    for edit in ("first", "second"):
        SCOUT.write_text(edit)
        said = team("refresh").stdout
    assert "team-scout.md.bak.2" in said
    team("cleanup")
    assert snapshot(AGENTS) == {"team-scout.md.bak": b"first", "team-scout.md.bak.2": b"second"}


def test_a_refusal_does_not_stop_the_other_files():
    write_files(AGENTS, {"team-critic.md": "mine"})
    assert agents("export", code=1) == {
        "team-critic.md": "refuse",
        "team-scout.md": "create",
        "team-worker.md": "create",
    }


def test_cleanup_by_name_leaves_the_rest_and_stops_at_a_typo():
    team("export")
    assert "Did you mean `worker`?" in team("cleanup", "scout", "wroker", code=1).stderr
    assert agents("cleanup", "scout") == {"team-scout.md": "remove"}
    assert list(entries()) == ["team-critic.md", "team-worker.md"]


@pytest.mark.parametrize("broken", ["catalog.yml", "research/scout.md", "../project/persona-catalog.json"])
def test_cleanup_alone_works_when_catalog_or_config_is_broken(broken):
    team("export")
    write_files(CATALOG, {broken: "{{{"})
    before = snapshot(AGENTS)
    for command in ("export", "refresh"):
        assert Path(broken).name in team(command, code=1).stderr
    assert snapshot(AGENTS) == before
    team("cleanup")
    assert snapshot(AGENTS) == {}


def test_a_catalog_that_includes_nothing_removes_nothing():
    team("export")
    write_catalog(CATALOG, {})
    for name in ("scout", "critic", "worker"):
        revise(name, status="excluded")
    assert "includes no persona" in team("export", code=1).stderr
    assert len(entries()) == 3


def test_a_clone_with_autocrlf_shows_no_drift(tmp_path, monkeypatch):
    team("export", "--pack", "duo")
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com"]
    for command in ("init -q", "add .", "commit -qm Agents", "clone -q -c core.autocrlf=true . ../clone"):
        subprocess.run([*git, *command.split()], check=True)
    monkeypatch.chdir(tmp_path / "clone")
    before = snapshot(Path(".pi"))
    assert all(b"\r\n" in content for content in before.values())
    for command in ("export", "refresh"):
        assert set(actions(command, *(["scout"] if command == "export" else [])).values()) == {"unchanged"}
    assert snapshot(Path(".pi")) == before
    assert set(actions("cleanup").values()) == {"remove"}


def test_export_loads_neither_mkdocs_nor_a_network_client():
    command = [sys.executable, "-X", "importtime", "-m", "persona_catalog", "export"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "pydantic" in imported
    assert not any(name in imported for name in ("mkdocs", "jinja2", "urllib.request"))


@pytest.mark.parametrize(
    ("filters", "names"),
    [
        ([], ["worker", "scout", "critic"]),
        (["--category", "Review"], ["critic"]),
        (["--access", "write"], ["worker"]),
        (["--pack", "duo", "--access", "read-only"], ["scout"]),
        (["--status", "excluded"], []),
    ],
)
def test_list_filters(filters, names):
    assert [row["name"] for row in json.loads(team("list", *filters, "--json").stdout)["personas"]] == names
    assert [line.split()[0] for line in team("list", *filters).stdout.splitlines() if line.startswith(" ")] == names


def test_list_and_show_explain_what_they_cannot_find():
    assert "Did you mean `review`?" in team("list", "--category", "reviews", code=1).stderr
    assert "held back" in team("show", "scout", "--host", "codex", code=1).stderr
