"""Which host a command means, and the host whose agents need a run of their own."""

import json
import os
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.install.harness import CATALOG, revise, team, want
from tests.support import COMMAND, run, snapshot, write_files

GLOBAL = ("--host", "codex", "--scope", "global")


@pytest.mark.parametrize(
    ("files", "folder"),
    [
        ([".claude/settings.json", "CLAUDE.md", ".github/workflows/ci.yml", "AGENTS.md"], ".claude"),
        (["opencode.json"], ".opencode"),
        ([".github/copilot-instructions.md"], ".github"),
        ([".github/workflows/ci.yml"], ".pi"),
        ([".pi/settings.json", "CLAUDE.md", "GEMINI.md"], ".pi"),
    ],
)
@pytest.mark.parametrize("command", ["export", "sync"])
def test_the_host_is_the_one_that_the_project_uses(files, folder, command):
    write_files(
        Path(),
        dict.fromkeys(files, "{}") | {"persona-catalog.json": json.dumps({"install": {"catalog": str(CATALOG)}})},
    )
    team("export") if command == "export" else run("sync")
    assert [path.parts[0] for path in Path().glob(".*/agents/team-scout*")] == [folder]


def test_several_hosts_are_named_and_nothing_is_written():
    before = snapshot(write_files(Path(), {"CLAUDE.md": "", "GEMINI.md": ""}))
    assert "--host: claude-code, gemini" in team("export", code=1).stderr
    assert snapshot(Path()) == before


@pytest.mark.posix
def test_a_terminal_is_asked_which_host():
    write_files(Path(), {"CLAUDE.md": "", "GEMINI.md": ""})
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"gemini\n")
    subprocess.run(
        [*COMMAND, "export", "--catalog", CATALOG], stdin=terminal, stdout=terminal, stderr=terminal, check=True
    )
    os.close(keyboard)
    os.close(terminal)
    assert Path(".gemini/agents/team-scout.md").is_file()


def roles(home):
    return tomllib.loads((home / ".codex/team-read-only.config.toml").read_text())["agents"]


def test_an_export_of_nothing_fails_and_names_the_command_that_works(home):
    said = team("export", "--pack", "solo", "--host", "codex", code=1).stderr
    result = run(*shlex.split(said.split("`")[-2])[1:])
    assert "Next: start `codex --profile team-read-only --sandbox read-only`" in result.stdout
    assert (list(roles(home)), snapshot(Path())) == (["team-critic"], {})


def test_the_profile_lists_exactly_the_readers_that_are_installed(home):
    team("export", "critic", *GLOBAL)
    report = json.loads(team("export", "--pack", "duo", *GLOBAL, "--json").stdout)
    assert [(each["persona"], "no run of Codex" in each["reason"]) for each in report["held_back"]] == [("go", True)]
    assert [path.name for path in home.glob(".codex/agents/*.toml")] == ["team-worker.toml"]
    assert all((home / ".codex" / role["config_file"]).is_file() for role in roles(home).values())
    team("cleanup", "critic", *GLOBAL)
    assert list(roles(home)) == ["team-scout"]
    team("cleanup", *GLOBAL)
    assert snapshot(home) == {}


def test_a_reader_leaves_the_profile_only_through_the_gate(home):
    team("export", "critic", "scout", *GLOBAL)
    revise("scout", "New.")
    team("refresh", "--scope", "global")
    revise("scout", tools="read, bash, write")
    assert "--allow-widening" in team("refresh", "--scope", "global", code=1).stderr
    team("refresh", "--scope", "global", "--allow-widening")
    assert (list(roles(home)), (home / ".codex/agents/team-scout.toml").is_file()) == (["team-critic"], True)


@pytest.mark.parametrize("keys", ["sandbox_mode: read-only", "sandbox_mode: read-only, features: {apps: false}"])
def test_a_key_that_codex_ignores_is_no_limit_and_is_not_written(home, keys):
    revise("scout", native=f"{{codex: {{{keys}}}}}")
    team("export", "scout", "--host", "codex", code=1)
    assert "`sandbox_mode` is omitted" in team("export", "scout", *GLOBAL, "--verbose").stdout
    assert "sandbox_mode" not in (home / ".codex/read-only/team-scout.toml").read_text()


def test_the_usual_report_is_short_and_the_flag_has_the_rest():
    want({"catalog": "bundled", "hosts": ["codex"]})
    report = run("sync").stdout
    assert (len(report.splitlines()) < 30, "security-reviewer" in report) == (True, False)
    Path(".codex/agents/crew-worker.toml").unlink()
    assert "security-reviewer" in run("sync", "--verbose").stdout


def test_no_other_scope_is_advised_for_a_workflow_that_no_run_can_hold():
    result = run("export", "implement", "--host", "codex")
    assert result.exit_code == 1 and "no run of Codex can hold both" in result.stderr
    assert "--scope global" not in result.output and "Next:" not in result.stdout


def test_sync_says_on_every_run_that_a_host_gets_nothing():
    Path("persona-catalog.json").write_text('{"install": [{"hosts": ["codex"], "packs": ["review"]}]}')
    for _ in range(2):
        said = run("sync").stdout
        assert "Held back: " in said and "--host codex --scope global`" in said


def test_a_first_export_says_when_it_took_the_default_host():
    assert "is the default host" in run("export", "scout").stdout
    assert "is the default host" not in run("export", "planner").stdout
