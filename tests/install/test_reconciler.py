"""What every install command shares: locks before plans, one owner for a file, and remedies that work."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.curate.helpers import commit, git
from tests.install.harness import AGENTS, CATALOG, MANIFEST, SCOUT, entries, revise, team, want
from tests.support import persona_text, run, snapshot, write_catalog, write_files


def test_a_stale_lock_in_the_second_hosts_folder_changes_nothing(project):
    want({"hosts": ["pi-tintinweb", "claude-code"]})
    run("sync")
    revise("scout", "A newer prompt.")
    write_files(project, {".claude/agents/.team-personas.lock": "`sync`, process 1 on elsewhere"})
    before = snapshot(project)
    assert "is locked by" in run("sync", "--upgrade").stderr
    assert snapshot(project) == before


def test_a_house_rule_that_a_host_cannot_take_is_refused_and_removes_nothing(project):
    want({"hosts": ["gemini"]})
    run("sync")
    want({"hosts": ["gemini"]}, categories={"research": {"append": "Start in ${REPO_ROOT}."}})
    before = snapshot(project)
    for flags in ((), ("--check",)):
        result = run("sync", *flags)
        assert (result.exit_code, "a house rule in persona-catalog.json" in result.stderr) == (1, True)
    assert snapshot(project) == before


def test_and_so_it_is_by_refresh(project):
    team("export", "--host", "gemini")
    write_files(project, {"persona-catalog.json": json.dumps({"agents": {"scout": {"append": "${REPO_ROOT}"}}})})
    before = snapshot(project).keys()
    assert "Reword the rule" in team("refresh", code=1).stderr
    assert snapshot(project).keys() == before


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_sync_mends_a_manifest_that_two_branches_added_to(project, style):
    def branch(name, personas):
        want({"personas": personas})
        assert run("sync").exit_code == 0
        commit(project)
        git(project, "branch", "--force", name)

    branch("start", ["critic"])
    branch("theirs", ["critic", "scout"])
    git(project, "reset", "--hard", "start")
    branch("ours", ["critic", "worker"])
    with pytest.raises(subprocess.CalledProcessError):
        git(project, "-c", f"merge.conflictStyle={style}", "merge", "theirs")
    assert "<<<<<<<" in MANIFEST.read_text()
    want({"personas": ["critic", "scout", "worker"]})
    SCOUT.write_text(edited := SCOUT.read_text() + "Mine.\n")
    assert run("sync").exit_code == 0
    assert (len(entries()), Path(f"{SCOUT}.bak").read_text()) == (3, edited)
    assert run("sync", "--check").exit_code == 0


@pytest.mark.parametrize(
    ("persona", "allowed", "gets"),
    [
        ({"tools": "read, grep, bash"}, "read", "tools: Read\n"),
        ({"tools": "read"}, "read, bash", "tools: Read\n"),
        ({"tools": "inherit"}, "read, mcp:db/query", "tools: Read, mcp__db__query\n"),
        (
            {"tools": "read", "native": "{claude-code: {tools: 'Read, Grep(x), Bash(ls:*)'}}"},
            "read, bash",
            "tools: Read\n",
        ),
    ],
)
def test_a_projects_tools_take_away_and_never_add(persona, allowed, gets):
    revise("scout", **persona)
    want({"hosts": ["claude-code"]}, agents={"scout": {"tools": allowed}})
    result = run("sync")
    assert (result.exit_code, "ignored" in result.stderr) == (0, False)
    assert gets in Path(".claude/agents/team-scout.md").read_text()


def test_a_line_break_in_the_lock_forges_no_annotation(monkeypatch):
    want({})
    run("sync")
    lock = Path("persona-catalog.lock")
    lock.write_text(json.dumps(json.loads(lock.read_text()) | {"tool": "1\n::error::forged ##[error]too"}))
    revise("scout", "Look.\n::error::forged in a diff")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    output = run("sync", "--upgrade", "--check").output
    assert "forged" in output and "##[" not in output
    assert not re.search(r"(?m)^\s*::error::", output)


def two_prefixes():
    write_catalog(Path("../x"), {"any/y-a": persona_text()}, prefix="x")
    write_catalog(Path("../x-y"), {"any/a": persona_text()}, prefix="x-y")
    assert run("export", "--catalog", "../x").exit_code == 0


def test_two_prefixes_never_share_a_file():
    two_prefixes()
    assert "among the `x` files" in run("export", "--catalog", "../x-y").stderr
    run("cleanup", "--prefix", "x-y")
    assert (AGENTS / "x-y-a.md").exists()


def test_a_file_that_an_earlier_release_gave_two_owners_goes_with_the_last():
    two_prefixes()
    (AGENTS / ".x-y-personas.json").write_bytes((AGENTS / ".x-personas.json").read_bytes())
    run("cleanup", "--prefix", "x-y")
    assert set(snapshot(AGENTS)) == {"x-y-a.md", ".x-personas.json"}
    run("cleanup", "--prefix", "x")
    assert snapshot(AGENTS) == {}


def test_the_home_folders_agents_do_not_make_it_a_project(home, monkeypatch):
    catalog = CATALOG.resolve()
    run("export", "scout", "--catalog", catalog, "--host", "claude-code", "--scope", "global")
    (home / "code").mkdir()
    monkeypatch.chdir(home / "code")
    run("export", "critic", "--catalog", catalog, "--host", "claude-code")
    assert (home / "code/.claude/agents/team-critic.md").exists()


def follow(said, *more):
    """Run the command that a remedy gives."""
    return run(*shlex.split(re.search(r"`persona-catalog ([^`]+)`", said)[1].replace("NAME", "scout")), *more)


@pytest.mark.parametrize("widens", [False, True])
def test_the_remedy_of_an_upgrades_check_is_that_upgrade(widens):
    want({})
    run("sync")
    revise("scout", "A newer prompt.", tools="read, bash" if widens else "read")
    said = run("sync", "--upgrade", "--check").stderr
    assert len(set(re.findall("`persona-catalog .*?`", said))) == 1
    assert follow(said).exit_code == 0


def test_remedies_name_the_place_that_they_are_for(home):
    place = ("--host", "claude-code", "--scope", "global", "--prefix", "my")
    team("export", "scout", "critic", *place)
    scout = home / ".claude/agents/my-scout.md"
    scout.write_text("mine")
    assert follow(team("export", "scout", *place, code=1).stderr, "--catalog", CATALOG).exit_code == 0
    revise("scout", status="excluded")
    write_catalog(CATALOG, {})
    assert follow(team("refresh", *place).stdout).exit_code == 0
    assert not scout.exists()


@pytest.mark.parametrize("config", [{"profile": "cheap"}, {"agents": {"scout": {"thinking": "high"}}}])
def test_sync_offers_no_option_that_it_lacks(config):
    want({}, **config)
    said = run("sync").stderr
    assert "project's config" in said and "--config" not in said
