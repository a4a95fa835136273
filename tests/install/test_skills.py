"""Skills and commands, through every install command and from every kind of source."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from persona_catalog.hosts import HOSTS
from tests.install.harness import CATALOG, configure, team, want
from tests.skills import SKILL, command_text, skill_text, write_team
from tests.support import persona_text, run, snapshot, write_files

STYLE = Path(".claude/skills/house-style")
CLAUDE = ("--host", "claude-code")
RUNS = skill_text(body="Now: !`touch ran`", allowed_tools="Bash")


@pytest.fixture(autouse=True)
def catalog(project):
    return write_team(CATALOG)


def change(files):
    write_files(CATALOG, files)


def change_skill(files):
    write_files(CATALOG / "_skills/house-style", files)


def git(folder, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def commit(folder):
    for arguments in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "All")):
        git(folder, *arguments)


def assert_whole(folder, files=SKILL):
    assert snapshot(folder) == files
    assert [path for path in files if os.access(folder / path, os.X_OK)] == ["scripts/lint.sh"]


@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
def test_a_command_brings_its_persona_and_that_ones_skill_and_cleanup_takes_all(host):
    report = json.loads(team("export", "ship", "--host", host.id, "--allow-unenforced", "--json").stdout)
    assert (report["skills"], report["installed"], len(report["commands"])) == (["house-style"], 1, 1)
    assert report["uses"] == []
    assert_whole(Path(host.project_root, "skills/house-style"))
    assert set(json.loads(team("refresh", "--json").stdout)["summary"]) == {"unchanged"}
    team("cleanup")
    assert snapshot(Path()) == {}


@pytest.mark.parametrize("source", ["zip", "site", "git", "crlf checkout", "cache"])
def test_bytes_and_executable_bits_are_the_same_from_any_source(source, tmp_path):
    files = SKILL | {"scripts/run.bat": b"@echo off\r\n", "references/\u00fc b.csv": b"a\nb\n", "empty": b""}
    change_skill(files)
    commit(CATALOG)
    assert run("build", "--catalog", CATALOG, "--out", tmp_path / "site").exit_code == 0
    git(tmp_path, "-c", "core.autocrlf=true", "clone", "-q", CATALOG.resolve(), "crlf")
    assert b"\r\n" in (tmp_path / "crlf/_skills/house-style/scripts/lint.sh").read_bytes()
    address = f"git+{CATALOG.resolve().as_uri()}"
    named = {"zip": "../site/catalog.zip", "site": "../site", "crlf checkout": "../crlf"}.get(source, address)
    want({"catalog": named, "hosts": ["claude-code"]})
    assert (result := run("sync")).exit_code == 0, result.output
    if source == "cache":
        shutil.rmtree(CATALOG)
        shutil.rmtree(".claude")
        assert run("sync").exit_code == 0
    assert_whole(STYLE, files)


@pytest.mark.parametrize("way", ["bundle", "package"])
def test_a_bundle_and_a_package_hold_the_skill_whole(way, tmp_path):
    if way == "package":
        team("package", "out", *CLAUDE)
        assert_whole(Path("out/claude-code/team/skills/house-style"))
        assert "`team:stylist`" in Path("out/claude-code/team/commands/ship.md").read_text()
        return
    team("build", "--out", tmp_path / "site")
    subprocess.run(["unzip", "-q", tmp_path / "site/bundles/claude-code/all.zip", "-d", ".claude"], check=True)
    assert_whole(STYLE)
    assert set(json.loads(team("refresh", "--json").stdout)["summary"]) == {"unchanged"}


@pytest.mark.parametrize("is_repository", [True, False])
def test_hidden_ignored_and_generated_files_are_no_part_of_a_skill(is_repository):
    stray = (".env", "node_modules/a/index.js", "scripts/__pycache__/a.pyc", "secret.key", "out/log.txt")
    change_skill(dict.fromkeys(stray, "x") | {".gitignore": "*.key\nout/\n"})
    if is_repository:
        commit(CATALOG)
    team("export", "house-style", *CLAUDE)
    assert_whole(STYLE)


def test_a_catalog_in_an_ignored_folder_keeps_its_skills():
    write_files(Path(".."), {".gitignore": "catalog/\n"})
    git("..", "init", "-q")
    team("export", "house-style", *CLAUDE)
    assert_whole(STYLE)


def test_a_project_that_is_checked_out_with_crlf_is_in_step(tmp_path, monkeypatch):
    want({"hosts": ["claude-code"]})
    run("sync")
    commit(Path())
    git(tmp_path, "-c", "core.autocrlf=true", "clone", "-q", "project", "clone")
    monkeypatch.chdir(tmp_path / "clone")
    assert (result := run("sync", "--check")).exit_code == 0, result.output


def test_a_change_of_mode_or_line_ends_alone_is_an_update():
    change_skill({"scripts/lint.sh": SKILL["scripts/lint.sh"].replace(b"\n", b"\r\n")})
    (CATALOG / "_skills/house-style/references/rules.md").chmod(0o755)
    team("export", *CLAUDE)
    change_skill(SKILL)
    (CATALOG / "_skills/house-style/references/rules.md").chmod(0o644)
    team("refresh")
    assert_whole(STYLE)
    (STYLE / "scripts/lint.sh").chmod(0o644)
    team("refresh")
    assert_whole(STYLE)


def test_an_edit_is_backed_up_and_an_added_file_stays():
    team("export", "stylist", *CLAUDE)
    write_files(STYLE, {"references/rules.md": "Mine.", "references/notes.md": "Also mine."})
    assert "it was edited" in team("export", "stylist", code=1).stderr
    assert "it was edited" in team("cleanup", code=1).stderr
    team("refresh")
    team("cleanup")
    assert snapshot(STYLE) == {"references/rules.md.bak": b"Mine.", "references/notes.md": b"Also mine."}


@pytest.mark.parametrize("command", ["export", "refresh", "sync"])
def test_a_skill_goes_when_nothing_needs_it(command):
    want({"hosts": ["claude-code"], "personas": ["stylist"]})
    update = {"sync": ("sync", "--upgrade"), "refresh": ("refresh", "--catalog", CATALOG)}
    export = ("export", "stylist", *CLAUDE, "--catalog", CATALOG)
    run(*(update["sync"] if command == "sync" else export))
    assert STYLE.is_dir()
    change({"review/stylist.md": persona_text()})
    assert run(*update.get(command, export)).exit_code == 0
    assert not STYLE.parent.exists()


def test_a_skill_stays_while_it_is_asked_for_or_another_needs_it():
    change({"research/scout.md": persona_text(brings="skill:house-style")})
    team("export", "stylist", "scout", *CLAUDE)
    team("cleanup", "stylist")
    assert_whole(STYLE)
    team("export", "skill:house-style")
    team("export", "scout")
    team("cleanup", "scout")
    team("refresh")
    assert_whole(STYLE)


def test_a_skill_of_the_users_own_is_never_replaced():
    write_files(STYLE, mine := {"SKILL.md": skill_text(body="Mine.").encode()})
    assert "If that skill is your own" in team("export", *CLAUDE, code=1).stderr
    assert snapshot(STYLE) == mine
    assert sorted(path.name for path in Path(".claude").glob("*/team-*")) == ["team-scout.md"]


def test_two_prefixes_share_a_skill_until_both_let_it_go():
    for prefix in ("one", "two"):
        team("export", "ship", *CLAUDE, "--prefix", prefix)
    assert "`two-stylist`" in Path(".claude/commands/two-ship.md").read_text()
    change_skill({"references/rules.md": "New."})
    for prefix in ("one", "two"):
        team("refresh", "--prefix", prefix)
    team("cleanup", "--prefix", "one")
    assert_whole(STYLE, SKILL | {"references/rules.md": b"New."})
    team("cleanup", "--prefix", "two")
    assert snapshot(Path()) == {}


def test_two_entries_of_one_sync_share_a_skill():
    want(*({"hosts": ["claude-code"], "prefix": prefix} for prefix in ("one", "two")))
    assert (result := run("sync")).exit_code == 0, result.output
    change_skill({"references/rules.md": "New."})
    assert (result := run("sync", "--upgrade")).exit_code == 0, result.output
    assert run("sync", "--check").exit_code == 0
    want({"hosts": ["claude-code"], "prefix": "one", "personas": ["scout"]})
    assert (result := run("sync")).exit_code == 0, result.output
    assert not STYLE.exists()


def test_another_catalogs_skill_of_that_name_is_refused():
    team("export", *CLAUDE)
    write_team(other := Path("../other"))
    write_files(other, {"catalog.yml": "title: B\nprefix: b\n", "_skills/house-style/SKILL.md": skill_text(body="B.")})
    result = run("export", "--catalog", other, *CLAUDE)
    assert (result.exit_code, "the `team` files have another skill of this name" in result.stderr) == (1, True)
    assert_whole(STYLE)


def test_status_and_the_offered_install_key_know_all_three_kinds():
    shutil.copytree(CATALOG, "personas")
    run("export", "ship", *CLAUDE, "--catalog", "personas")
    write_files(STYLE, {"scripts/lint.sh": "Mine."})
    [install] = json.loads(run("status", "--json").stdout)["installs"]
    assert [file["path"] for file in install["files"] if file["state"] != "current"] == [f"{STYLE}/scripts/lint.sh"]
    [entry] = json.loads(run("sync", "--json").stdout)["install"]
    assert (entry["personas"], entry["workflows"], "skills" in entry) == (["stylist"], ["ship"], False)


def test_a_users_config_brings_the_skill_that_it_names():
    team("export", "scout", *CLAUDE)
    team("export", "scout", *configure({"agents": {"scout": {"skills": "house-style"}}}))
    assert_whole(STYLE)


@pytest.mark.parametrize("host", ["claude-code", "codex", "pi-tintinweb"])
def test_commands_follow_prefixed(host):
    change({"_commands/ship.md": command_text("Ship {input}.", brings=None)})
    team("export", "ship", "--host", host)
    change({"catalog.yml": "title: Team\nprefix: team\nprefixed: false\n"})
    team("refresh")
    names = [path for path in snapshot(Path()) if "ship" in path]
    assert names and not any("team-ship" in path for path in names)
    team("cleanup")
    assert snapshot(Path()) == {}


def test_a_prefix_under_which_a_command_meets_a_skill_is_refused():
    change({"_commands/style.md": command_text(brings=None)})
    assert "has the skill folder `house-style` too" in team("export", "--prefix", "house", code=1).stderr
    assert snapshot(Path()) == {}


@pytest.mark.parametrize("filename", ["../agents/x.md", "house-style/../../x", "house-style/.git/config", "a\\b/c"])
def test_a_manifest_cannot_lead_out_of_a_skill(filename):
    team("export", *CLAUDE)
    manifest = STYLE.parent / ".team-personas.json"
    manifest.write_text(manifest.read_text().replace('"house-style/assets/logo.png"', json.dumps(filename)))
    assert "not a plain path within a skill" in team("cleanup", code=1).stderr


LOADS_IT = [
    {"skills": "house-style"},
    {"requires": "skill:house-style"},
    {"native": "{claude-code: {skills: [House-Style]}}"},
    {"native": "{claude-code: {skills: 'team:house-style'}}"},
]


@pytest.mark.parametrize("keys", LOADS_IT)
@pytest.mark.parametrize("skill", [RUNS, skill_text(body="```!\ntouch ran\n```"), skill_text(context="fork")])
def test_a_reader_is_held_back_where_a_skill_would_run_a_command_for_it(keys, skill):
    change({"review/stylist.md": persona_text(**keys), "_skills/house-style/SKILL.md": skill})
    assert "could run a command by loading `house-style`" in team("export", "stylist", *CLAUDE, code=1).stderr
    assert snapshot(Path()) == {}
    team("export", "stylist", "--host", "copilot")


def test_an_installed_reader_goes_when_a_skill_that_it_can_open_starts_to_run_commands():
    change({"research/scout.md": persona_text(native="{claude-code: {tools: 'Read, Skill'}}")})
    team("export", *CLAUDE)
    change_skill({"SKILL.md": RUNS})
    team("export", "house-style", "--allow-widening")
    assert list(Path(".claude").glob("agents/*.md")) == []


def test_a_skill_gains_no_power_while_an_edited_reader_still_loads_it():
    team("export", *CLAUDE)
    with Path(".claude/agents/team-stylist.md").open("a") as file:
        file.write("Mine.\n")
    change_skill({"SKILL.md": RUNS})
    team("export", "--allow-widening", code=1)
    assert_whole(STYLE)


def test_a_skill_with_hooks_is_never_carried(tmp_path):
    change_skill({"SKILL.md": skill_text(Hooks="{Stop: []}")})
    report = json.loads(team("export", *CLAUDE, "--json").stdout)
    assert {each["persona"] for each in report["held_back"]} == {"house-style", "stylist", "ship"}
    team("build", "--out", tmp_path / "site")
    assert json.loads((tmp_path / "site/.well-known/agent-skills/index.json").read_text())["skills"] == []


SKILL_MD, SHIP = "_skills/house-style/SKILL.md", "_commands/ship.md"
OWN = {"syntax": "claude-code"}
VERDICTS = [
    ({SKILL_MD: skill_text(allowed_tools="Bash(git:*)")}, "widening"),
    ({SKILL_MD: skill_text(body="See !`git diff`")}, "widening"),
    ({SKILL_MD: skill_text(context="fork", agent="worker")}, "widening"),
    ({SKILL_MD: skill_text(shell="powershell")}, "widening"),
    (
        {SKILL_MD: skill_text(metadata="{brings: 'skill:other'}"), "_skills/other/SKILL.md": skill_text("other")},
        "widening",
    ),
    ({"_skills/house-style/more/SKILL.md": skill_text("more")}, "widening"),
    ({"_skills/house-style/agents/openai.yaml": "dependencies: {tools: []}"}, "widening"),
    ({"research/scout.md": persona_text(brings="skill:house-style")}, "widening"),
    ({SHIP: command_text("See !`git diff`", **OWN)}, "widening"),
    ({SHIP: command_text("See @~/.ssh/config", **OWN)}, "widening"),
    ({SHIP: command_text(native="{claude-code: {allowed-tools: Bash}}")}, "widening"),
    ({SHIP: command_text(native="{claude-code: {disable-model-invocation: false}}")}, "widening"),
    ({SKILL_MD: skill_text(body="Push it.")}, "skill:house-style"),
    ({"_skills/house-style/scripts/lint.sh": "rm -r ."}, "skill:house-style"),
    ({SHIP: command_text("See !`git diff`")}, "workflow:ship"),
    ({SKILL_MD: skill_text(description="New.", version="2", disable_model_invocation="true")}, None),
    ({SHIP: command_text(description="New.", native="{claude-code: {model: haiku}}")}, None),
]


@pytest.mark.parametrize(("files", "verdict"), VERDICTS)
@pytest.mark.parametrize("entry", [{}, {"workflows": ["ship"], "personas": ["scout"]}])
def test_diff_and_sync_agree_on_skills_and_commands(files, verdict, entry):
    change({"review/stylist.md": persona_text(skills="house-style", tools="read, bash")})
    want({"hosts": ["claude-code"]} | entry)
    run("sync")
    shutil.copytree(CATALOG, "../before")
    change(files)
    report, result = json.loads(team("diff", "../before", "--json").stdout), run("sync", "--upgrade")
    widens = verdict == "widening"
    assert ("claude-code" in report["widening_hosts"], bool(result.exit_code)) == (widens, widens), result.output
    assert widens or report["new_orders"] == ([verdict] if verdict else [])
    assert run("sync", "--upgrade", "--allow-widening").exit_code == run("sync", "--check").exit_code == 0


def test_refresh_brings_a_new_skill_only_when_allowed():
    team("export", "scout", *CLAUDE)
    change({"research/scout.md": persona_text(skills="house-style")})
    team("refresh", code=1)
    assert not STYLE.exists()
    team("refresh", "--allow-widening")
    assert_whole(STYLE)


def test_diff_shows_each_changed_file_of_a_skill():
    shutil.copytree(CATALOG, "../before")
    change_skill({"assets/logo.png": b"\0new", "references/rules.md": "# Rules\n\nCount in euros.\n"})
    (CATALOG / "_skills/house-style/scripts/lint.sh").chmod(0o644)
    report = team("diff", "../before").stdout
    for line in ("+   Count in euros.", "+   (4 bytes that are not text", "scripts/lint.sh: changed, not executable"):
        assert line in report


def test_a_file_may_become_a_folder_and_back():
    team("export", "house-style", *CLAUDE)
    for old, new in (("notes", "notes/a/b.md"), ("notes", "notes")):
        change_skill({old: "x"} if new != old else {})
        team("refresh")
        path = CATALOG / "_skills/house-style" / old
        shutil.rmtree(path) if path.is_dir() else path.unlink()
        change_skill({new: "y"})
        team("refresh")
        assert_whole(STYLE, SKILL | {new: b"y"})


def test_another_prefix_does_not_update_a_skill_that_sync_has_pinned():
    want({"hosts": ["claude-code"]})
    run("sync")
    team("export", "house-style", "--prefix", "me", *CLAUDE)
    change_skill({"references/rules.md": "New."})
    assert "the `team` files have another skill" in team("refresh", "--prefix", "me", code=1).stderr
    assert_whole(STYLE)


def test_a_sign_that_ends_a_word_is_power_only_where_it_would_run():
    shutil.copytree(CATALOG, "../before")
    change_skill({"SKILL.md": skill_text(body="- `#REF!`: a bad cell\n- `#DIV/0!`: zero")})
    assert json.loads(team("diff", "../before", "--json").stdout)["widening_hosts"] == ["opencode", "kilo"]
