"""With no option given, an update widens nothing, drops no limit and touches only what it was asked to."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.install.harness import (
    AGENTS,
    CATALOG,
    EXTRA,
    PROMPTS,
    SCOUT,
    actions,
    agents,
    configure,
    entries,
    make_catalog,
    revise,
    team,
)
from tests.support import persona_text, run, snapshot, write_catalog, write_files

CLAUDE = ("--host", "claude-code")
WORKER_TOOLS = "tools: Read, Bash, Edit, Write"


def edit(path, old, new):
    assert old in Path(path).read_text()
    Path(path).write_text(Path(path).read_text().replace(old, new))


@pytest.mark.parametrize(
    ("host", "path", "old", "new"),
    [
        ("claude-code", ".claude/agents/team-worker.md", WORKER_TOOLS, "tools: Read"),
        ("claude-code", ".claude/agents/team-worker.md", WORKER_TOOLS, f"{WORKER_TOOLS}\ndisallowedTools: Bash"),
        ("claude-code", ".claude/agents/team-worker.md", "Bash,", "Bash(git diff:*),"),
        ("claude-code", ".claude/agents/team-worker.md", WORKER_TOOLS, "tools: [Read"),
        ("pi-tintinweb", ".pi/agents/team-worker.md", "read, bash, edit, write", "read"),
        ("opencode", ".opencode/agents/team-worker.md", "permission: {", "permission: {bash: ask, "),
        ("gemini", ".gemini/agents/team-worker.md", "run_shell_command, ", ""),
        ("copilot", ".github/agents/team-worker.agent.md", "execute, ", ""),
        ("cursor", ".cursor/agents/team-worker.md", "name:", "readonly: true\nname:"),
        ("codex", ".codex/agents/team-worker.toml", "name =", "features.shell_tool = false\nname ="),
    ],
)
def test_refresh_does_not_give_back_what_an_edit_took_away(project, host, path, old, new):
    team("export", "worker", "--host", host)
    edit(path, old, new)
    before = snapshot(project)
    said = team("refresh", code=1).stderr
    assert "bash" in said and "which your edit took away" in said
    assert snapshot(project) == before
    assert "gains" in team("refresh", "--allow-widening").stdout
    assert Path(f"{path}.bak").read_bytes() == before[path]


@pytest.mark.parametrize("host", ["cursor", "codex"])
def test_an_editor_gets_no_shell(host):
    revise("scout", tools="read, edit")
    assert "would get a shell" in team("export", "scout", "--host", host, code=1).stderr


def test_a_wider_file_is_installed_and_named():
    assert "it also gets " in (said := team("export", "scout", "--host", "cursor", "--verbose").stdout)
    assert "your MCP servers" in said


def test_a_profiles_limits_for_pi_hold_on_other_hosts():
    make_catalog(f"{EXTRA}  tight: {{pi_subagents: {{agents: {{worker: {{tools: read, max_turns: 4}}}}}}}}\n")
    assert "tools: Read\nmaxTurns: 4\n" in team("show", "worker", "--profile", "tight", *CLAUDE).stdout
    assert "tools: Read, Grep\n" in team("show", "scout", "--profile", "armed", *CLAUDE).stdout
    assert (
        "cannot limit an agent's turns"
        in team("show", "worker", "--profile", "tight", "--host", "copilot", code=1).stderr
    )
    mine = configure({"agents": {"worker": {"max_turns": 4}}})
    assert "`max_turns` is omitted" in team("show", "worker", "--host", "copilot", *mine).stderr


@pytest.mark.parametrize("edited", [False, True])
def test_a_file_that_the_host_now_holds_back_does_not_stay_in_silence(edited):
    path = Path(".codex/agents/team-worker.toml")
    team("export", "worker", "--host", "codex")
    revise("worker", tools="read")
    if edited:
        edit(path, "Report", "Tell")
    assert "would get write access" in team("refresh", code=int(edited)).output
    assert path.exists() == edited


def test_the_read_that_nicobailon_adds_for_skills_is_part_of_the_grant():
    revise("scout", tools="ls")
    team("export", "scout", "--host", "pi-nicobailon")
    config = configure({"agents": {"scout": {"skills": "lore"}}})
    assert "would give it read" in team("refresh", *config, code=1).stderr
    assert "it also gets read" in team("refresh", *config, "--allow-widening", "--verbose").stdout
    assert entries()[SCOUT.name]["tools"] == ["read", "ls"]


def test_every_named_host_gets_files_and_refresh_finds_them_all():
    team("export", "scout", "--host", "pi-example", *CLAUDE, "--host", "gemini,copilot")
    revise("scout", "A newer prompt.")
    data = json.loads(team("refresh", "--json").stdout)
    assert ([each["host"] for each in data["hosts"]], data["summary"]) == (
        ["pi-example", "claude-code", "gemini", "copilot"],
        {"update": 4},
    )
    said = team("cleanup").stderr
    assert all(f"cleanup --host {host} --prefix team" in said for host in ("claude-code", "gemini", "copilot"))
    assert not SCOUT.exists()


def test_two_hosts_of_one_folder_and_a_repeated_option_are_refused(project):
    assert "Name only one" in team("export", "--host", "pi-example", "--host", "pi-roles", code=1).stderr
    assert "given twice" in team("export", "--profile", "cheap", "--profile", "armed", code=2).stderr
    assert snapshot(project) == {}


@pytest.mark.parametrize("how", ["installed", "another catalog installed", "listed"])
def test_export_goes_to_the_only_host_in_use(project, how):
    if how == "listed":
        make_catalog("hosts: claude-code")
    else:
        team("export", "critic", *CLAUDE, *(["--prefix", "other"] if "another" in how else []))
    team("export", "scout")
    assert [path.name for path in project.iterdir()] == [".claude"]
    assert Path(".claude/agents/team-scout.md").exists()


def test_a_catalog_for_several_other_hosts_asks_which():
    make_catalog("hosts: claude-code, gemini")
    assert "--host: claude-code, gemini" in team("export", code=1).stderr


def test_a_named_export_touches_only_what_was_named():
    team("export")
    write_files(Path(), {SCOUT: "mine", PROMPTS / "team-go.md": "mine too"})
    revise("worker", "A newer prompt.")
    revise("critic", "A newer prompt.")
    assert actions("export", "critic") == {"team-critic.md": "update"}


@pytest.mark.parametrize(
    ("first", "second"), [(("id: one", "scout"), ("id: two", "scout")), (("", "scout"), ("", "other"))]
)
def test_another_catalog_with_the_same_prefix_is_refused(project, first, second):
    for folder, (extra, name) in (("../first", first), ("../second", second)):
        write_catalog(Path(folder), {f"any/{name}": persona_text(folder)}, extra)
    run("export", "--catalog", "../first")
    before = snapshot(project)
    result = run("export", "--catalog", "../second")
    assert (result.exit_code, snapshot(project)) == (1, before)
    assert "another catalog with the prefix `team`" in result.stderr
    assert run("cleanup", "--catalog", "../second").exit_code == bool(first[0])


def test_cleanup_goes_by_what_a_workflow_calls_and_not_by_what_it_mentions():
    make_catalog(EXTRA.replace("Find {input}", "Unlike team-critic, find {input}"))
    team("export")
    assert actions("cleanup", "critic") == {"team-critic.md": "remove"}


def test_unenforced_personas_bring_their_workflows_and_a_warning():
    flags = ("--host", "codex", "--allow-unenforced")
    assert actions("export", "--pack", "duo", *flags)["team-go/SKILL.md"] == "create"
    assert set(actions("refresh").values()) == {"unchanged"}
    assert "its limit is not enforced" in team("show", "scout", *flags).stderr


@pytest.mark.posix
def test_a_link_that_stays_in_the_project_is_followed_by_one_host():
    Path(".agents").mkdir()
    for name in (".claude", ".cursor"):
        Path(name).symlink_to(".agents")
    team("export", "scout", *CLAUDE)
    assert Path(".agents/agents/team-scout.md").exists()
    assert [file["action"] for file in json.loads(team("refresh", "--json").stdout)["files"]] == ["unchanged"]
    assert "the folder of claude-code" in team("export", "--host", "cursor", code=1).stderr


@pytest.mark.posix
def test_the_users_own_agents_folder_may_be_a_link(tmp_path, home):
    write_files(tmp_path, {"dotfiles/mine.md": "mine"})
    (home / ".claude").mkdir()
    (home / ".claude/agents").symlink_to(tmp_path / "dotfiles")
    team("export", "scout", *CLAUDE, "--scope", "global")
    assert (tmp_path / "dotfiles/team-scout.md").exists()


@pytest.mark.parametrize("path", ["mine.md", "own/mine.md"])
@pytest.mark.posix
def test_a_users_file_with_the_same_name_inside_is_pointed_out(path):
    write_files(Path(".claude/agents"), {path: "---\r\nname: 'team-scout'\r\n---\r\nMine."})
    assert f"{path}: this file also says that its agent is `team-scout`" in team("export", "scout", *CLAUDE).stderr


def test_a_long_diff_shows_each_changed_line():
    revise("scout", "\n".join(f"Line {number % 200}" for number in range(20_000)))
    team("export", "scout")
    revise("scout", "\n".join(f"Line {number % 200}" if number % 2 else "New" for number in range(20_000)))
    assert team("preview", "scout", "--diff").stdout.count("\n+New") == 10_000


def test_list_shows_the_cost_and_cleanup_says_that_it_reads_no_config():
    assert "scout   read-only    1 + 4" in team("list").stdout
    assert "`cleanup` reads no config" in team("cleanup", "--config", "any.json").stderr


def test_an_install_names_what_the_user_must_have_and_a_host_without_it_holds_back():
    revise("scout", tools="read, mcp:github/get_issue", requires="mcp:github, skill:house-style")
    said = team("export", "scout", *CLAUDE).stdout
    assert "the MCP server `github`" in said and "the skill `house-style`" in said
    assert "requires `mcp:github`" in team("export", "scout", "--host", "pi-tintinweb", code=1).stderr


def rename_scout(**keys):
    (CATALOG / "research/scout.md").unlink()
    write_files(CATALOG, {"research/finder.md": persona_text(renamed_from="scout", **keys)})
    write_catalog(CATALOG, {}, EXTRA.replace("[scout", "[finder").replace(": scout", ": finder"))


def test_a_rename_swaps_the_file_and_keeps_the_workflow_the_config_and_an_edit():
    config = configure({"agents": {"scout": {"tools": "read"}}})
    team("export", "--pack", "duo", *config)
    edit(SCOUT, "Report", "Tell")
    rename_scout()
    assert agents("refresh", *config) == {
        "team-finder.md": "create",
        "team-worker.md": "unchanged",
        SCOUT.name: "remove",
    }
    assert "tools: read\n" in (AGENTS / "team-finder.md").read_text()
    assert "Tell" in Path(f"{SCOUT}.bak").read_text()
    assert "team-finder" in (PROMPTS / "team-go.md").read_text()


def test_a_rename_hides_no_widening(project):
    team("export", "--pack", "duo")
    before = snapshot(project)
    rename_scout(tools="read, grep, bash")
    assert "would give it bash" in team("refresh", code=1).stderr
    assert snapshot(project) == before


def test_unprefixed_names_are_managed_and_a_built_in_one_is_held_back(project):
    team("export", "--pack", "duo", "--host", "codex", "--allow-unenforced")
    make_catalog(f"{EXTRA}prefixed: false\n")
    assert "keeps the name `worker`" in team("refresh").stdout
    assert set(snapshot(Path(".codex"))) == {"agents/scout.toml", "agents/.team-personas.json"}
    team("cleanup", "scout")
    assert snapshot(project) == {}


@pytest.mark.parametrize("host", ["pi-tintinweb", "codex"])
@pytest.mark.parametrize("newer", [False, True])
def test_an_edit_that_only_added_lines_comes_back_as_a_house_rule(host, newer):
    team("export", "worker", "--host", host)
    [path] = Path().glob(".*/agents/team-worker.*")
    edit(path, "what you find.\n", "what you find.\nMoney is in cents.\n")
    if newer:
        revise("worker", "A newer prompt.", tools="read, bash, edit, write")
    entry = team("refresh").stderr.partition("persona-catalog.json: ")[2]
    Path("persona-catalog.json").write_text(entry)
    team("refresh")
    assert ".\n\nMoney is in cents.\n" in path.read_text()


def test_an_edit_that_changed_a_line_gets_no_such_advice():
    team("export", "scout")
    edit(SCOUT, "Report", "Tell")
    assert "append" not in team("refresh").stderr


def test_a_refused_switch_of_profile_is_not_recorded():
    team("export", "scout", "critic")
    team("refresh", "--profile", "armed", code=1)
    assert set(actions("refresh").values()) == {"unchanged"}


@pytest.mark.posix
def test_a_projects_config_that_is_no_file_is_refused():
    Path("persona-catalog.json").symlink_to(os.devnull)
    assert "not a regular file" in team("export", code=1).stderr


ALL = "read, grep, find, ls, bash, edit, write, web_fetch, web_search"
GUARDS = [
    ("opencode", "permission: {bash: ask}", "permission: {}"),
    ("opencode", "permission: {bash: {'*': deny, 'ls *': allow}}", "permission: {bash: {'*': deny, 'sh *': allow}}"),
    ("opencode", "permission: {bash: {'*': allow, 'rm *': deny}}", "permission: {bash: {'rm *': deny, '*': allow}}"),
    ("opencode", "permission: {external_directory: deny}", "permission: {}"),
    ("claude-code", "permissionMode: plan", "permissionMode: default"),
    ("claude-code", "tools: 'Read, Agent(scout)'", "tools: 'Read, Agent'"),
    ("claude-code", "isolation: worktree", "color: red"),
    ("copilot", "tools: [agent], agents: [scout]", "tools: [agent], agents: ['*']"),
    ("pi-tintinweb", "exclude_extensions: deploy, tools: read", "tools: read"),
]


@pytest.mark.parametrize(("host", "guarded", "loose"), GUARDS)
def test_lifting_a_hosts_own_restraint_is_widening(host, guarded, loose):
    revise("scout", tools=ALL, native=f"{{{host}: {{{guarded}}}}}")
    team("export", "scout", "--host", host)
    shutil.copytree(CATALOG, "../before")
    revise("scout", "A newer prompt.", tools=ALL, native=f"{{{host}: {{{guarded}}}}}")
    assert set(actions("refresh").values()) == {"update"}
    revise("scout", tools=ALL, native=f"{{{host}: {{{loose}}}}}")
    key = guarded.rpartition(", agents")[1][2:] or guarded.partition(":")[0]
    said = "the rule that" if key == "permission" else f"{key}="
    assert said in team("refresh", code=1).stderr
    assert said in team("diff", "../before", "--fail-on", "widening", code=1).stdout


def test_taking_a_guarded_tool_away_is_no_widening_but_a_config_that_drops_the_guard_is():
    revise("scout", tools=ALL, native="{opencode: {permission: {bash: ask}}}")
    team("export", "scout", "--host", "opencode")
    assert "freedom from" in team("refresh", *configure({"agents": {"scout": {"tools": "bash"}}}), code=1).stderr
    assert "are replaced by `tools`" in team("refresh", *configure({"agents": {"scout": {"tools": "read"}}})).stdout


def test_a_hook_that_the_user_added_is_a_guard():
    team("export", "worker", *CLAUDE)
    edit(".claude/agents/team-worker.md", "name:", "hooks: {PreToolUse: []}\nname:")
    assert "freedom from hooks" in team("refresh", code=1).stderr


def test_tools_asked_for_one_persona_are_no_consent_for_another_that_takes_its_name():
    config = configure({"agents": {"old": {"tools": "read, bash"}}})
    team("export", "scout", *config)
    revise("scout", renamed_from="old")
    assert "would give it bash" in team("refresh", *config, code=1).stderr


def test_cursor_reading_claude_codes_folder_is_pointed_out():
    revise("scout", tools="read, edit")
    assert team("export", *CLAUDE).stderr == ""
    assert (
        "Cursor also reads this folder, and does not keep the limit of: scout"
        in team("export", *CLAUDE, "--host", "cursor").stderr
    )


def test_a_widening_that_was_cut_off_needs_the_flag_again():
    team("export", "scout")
    before = SCOUT.read_bytes(), entries()[SCOUT.name]["hash"]
    revise("scout", tools="read, bash")
    team("refresh", "--allow-widening")
    SCOUT.write_bytes(before[0])
    edit(AGENTS / ".team-personas.json", '"hash":', f'"previous": "{before[1]}", "hash":')
    assert "would give it bash" in team("refresh", code=1).stderr


def test_cleanup_removes_nothing_for_a_mistyped_catalog_or_another_files_name(project):
    team("export")
    before = snapshot(project)
    assert "Name it with --prefix" in run("cleanup", "--catalog", "../catalgo").stderr
    for word in ("team-scout.md.bak", ".claude/agents/team-scout.md"):
        team("cleanup", word, code=1)
    assert snapshot(project) == before


@pytest.mark.parametrize("host", ["pi-tintinweb", "pi-nicobailon"])
def test_a_persona_that_would_get_none_of_its_tools_is_held_back(host):
    revise("scout", tools="mcp:linear")
    assert "it would get none of its tools" in team("export", "scout", "--host", host, code=1).output
    team("export", "scout", "--host", "claude-code")
