"""`diff`, `sync --upgrade` and `refresh` give one answer on each change to a catalog."""

import json
import shutil
from pathlib import Path

import pytest

from tests.install.harness import CATALOG, EXTRA, SCOUT, configure, make_catalog, revise, team, want
from tests.support import persona_text, run, snapshot, write_files

ALL = "read, grep, find, ls, bash, edit, write, web_fetch, web_search"
GIT = "permission: {bash: {%s}}"
HANDOFF = "handoffs: [{label: Go, agent: worker, send: %s}]"

# The host, and a persona's own keys for it. The second is wider, so the way back is harmless.
WIDER = [
    ("opencode", "permission: {'*': allow, bash: ask}", "permission: {bash: ask, '*': allow}"),
    ("opencode", GIT % "'git *': allow, 'git push*': deny", GIT % "'git push*': deny, 'git *': allow"),
    ("opencode", GIT % "'*': ask, 'rm *': deny", GIT % "'*': ask"),
    ("opencode", GIT % "'*': deny, 'ls *': allow", GIT % "'*': deny, 'ls *': allow, 'sh *': allow"),
    ("opencode", "permission: {ship: deny}", "permission: {}"),
    ("opencode", "tools: {bash: false, edit: false}", "tools: {bash: true, edit: false}"),
    ("opencode", "steps: 5", "steps: 50"),
    ("opencode", "steps: 5", "maxSteps: 50"),
    ("claude-code", "tools: 'Bash(git diff:*)'", "tools: 'Bash(git:*)'"),
    ("cursor", "readonly: true", "readonly: false"),
    ("opencode", "mode: primary", "mode: all"),
    ("claude-code", "tools: 'Read, Bash(git diff:*)'", "tools: 'Read, Bash(git diff:*), Bash(rm:*)'"),
    ("claude-code", "tools: 'Read, Bash(git diff:*)'", "tools: 'Read Bash'"),
    ("claude-code", "tools: 'Read, NotebookEdit'", "tools: 'Read, Edit'"),
    ("claude-code", "tools: 'Read, SendMessage'", "tools: 'Read, SendMessage, Agent'"),
    ("claude-code", "disallowedTools: 'Bash, NotebookEdit'", "disallowedTools: Bash"),
    ("claude-code", "disallowedTools: 'Agent, Task'", "disallowedTools: Task"),
    ("claude-code", "tools: Read, disallowedTools: Bash", "tools: Read"),
    ("claude-code", "maxTurns: 5", "maxTurns: 0"),
    ("claude-code", "maxTurns: 5", "color: red"),
    ("claude-code", "permissionMode: acceptEdits", "permissionMode: bypassPermissions"),
    ("claude-code", "color: red", "initialPrompt: /deploy"),
    ("claude-code", "color: red", "omitClaudeMd: true"),
    ("claude-code", "skills: [a]", "skills: [a, b]"),
    ("copilot", "model: gpt-5", HANDOFF % "true"),
    ("copilot", "disable-model-invocation: true", "disable-model-invocation: false"),
    ("copilot", "infer: false", "model: gpt-5"),
    ("gemini", "timeout_mins: 5", "timeout_mins: 90"),
    ("gemini", "max_turns: 20", "max_turns: null"),
    ("codex", "features: {apps: false}", "features: {}"),
    ("pi-tintinweb", "color: red", "skills: true"),
    ("pi-tintinweb", "tools: read, extensions: a", "tools: read, extensions: 'a, b'"),
    ("pi-nicobailon", "advertise: null", "model: a/b"),
    ("pi-nicobailon", "timeoutMs: 1000", "timeoutMs: 2000"),
    ("pi-nicobailon", "model: a/b", "aliases: worker"),
]
SAME = [
    ("opencode", "maxSteps: 5", "steps: 5"),
    ("claude-code", "tools: 'Read, Grep, Bash(ls:*)'", "tools: ['Bash(ls:*)', Grep, Read]"),
    ("claude-code", "tools: 'Read, Agent'", "tools: 'Task Read TodoWrite'"),
    ("claude-code", "disallowedTools: 'Bash, Edit'", "disallowedTools: [Edit, Bash]"),
    ("claude-code", "model: haiku, color: red", "effort: high"),
    ("copilot", "tools: [read, search]", "tools: 'Search, view'"),
    ("opencode", "permission: {bash: ask, edit: deny}", "permission: {edit: deny, bash: ask}"),
    ("opencode", GIT % "'*': ask, 'ls *': allow, 'rm *': deny", GIT % "'*': ask, 'rm *': deny, 'ls *': allow"),
]


def answers(change, host="pi-tintinweb", entry=None, before_upgrade=lambda: None, **config):
    """Whether `diff`, and whether `sync --upgrade`, takes `change` for widening."""
    want({"hosts": [host]} | (entry or {}), **config)
    assert (result := run("sync", "--upgrade", "--allow-widening")).exit_code == 0, result.output
    shutil.rmtree("../before", ignore_errors=True)
    shutil.copytree(CATALOG, "../before")
    change()
    before_upgrade()
    project, result = snapshot(Path()), run("sync", "--upgrade")
    if result.exit_code:
        assert ("--allow-widening" in result.stderr, snapshot(Path())) == (True, project), result.output
    return bool(team_diff()["widening"]), bool(result.exit_code)


def team_diff():
    return json.loads(team("diff", "../before", "--json").stdout)


def own_keys(host, keys):
    return lambda: revise("worker", tools=ALL, native=f"{{{host}: {{{keys}}}}}")


@pytest.mark.parametrize("files", ["there", "deleted"])
@pytest.mark.parametrize(("host", "narrow", "wide"), WIDER)
def test_a_wider_key_is_refused_and_a_narrower_one_is_not(host, narrow, wide, files):
    def delete():
        for path in Path().glob(".*/agents/team-*") if files == "deleted" else ():
            path.unlink()

    own_keys(host, narrow)()
    assert answers(own_keys(host, wide), host, before_upgrade=delete) == (True, True)
    assert answers(own_keys(host, narrow), host, before_upgrade=delete) == (False, False)


@pytest.mark.parametrize(("host", "one", "other"), SAME)
def test_another_spelling_is_harmless_both_ways(host, one, other):
    own_keys(host, one)()
    assert answers(own_keys(host, other), host) == (False, False)
    assert answers(own_keys(host, one), host) == (False, False)


def test_a_handoff_that_now_sends_itself_is_widening():
    own_keys("copilot", HANDOFF % "false")()
    assert answers(own_keys("copilot", HANDOFF % "true"), "copilot") == (True, True)


@pytest.mark.parametrize("host", ["claude-code", "opencode", "copilot", "gemini", "pi-tintinweb", "pi-nicobailon"])
def test_a_skill_that_the_catalog_lacks_has_unknown_power(host):
    assert answers(lambda: revise("scout", skills="x"), host) == (True, True)
    assert answers(lambda: revise("scout"), host) == (False, False)


def add(name, **keys):
    return lambda: write_files(CATALOG, {f"new/{name}.md": persona_text(f"Be {name}.", description=name, **keys)})


READING = EXTRA.replace("persona: worker", "persona: critic").replace("[scout, worker]", "[scout, critic, worker]")
WRITING = READING.replace("persona: critic", "persona: worker")
ANOTHER = READING.replace("workflows:\n", "workflows:\n  look: {steps: [{persona: scout, task: Look}]}\n")
ARRIVALS = {
    "a reader": (add("plain"), False),
    "a reader with a limit": (add("bound", native="{claude-code: {maxTurns: 3}}"), False),
    "a reader that needs no approval": (add("bold", native="{claude-code: {permissionMode: bypassPermissions}}"), True),
    "a reader with a skill": (add("learned", skills="x"), True),
    "a writer": (add("maker", tools="read, edit"), True),
    "a workflow": (lambda: make_catalog(ANOTHER), True),
    "a workflow's writer, which is installed": (lambda: make_catalog(WRITING), True),
}


@pytest.mark.parametrize("lock", ["kept", "deleted"])
@pytest.mark.parametrize(("change", "widens"), ARRIVALS.values(), ids=ARRIVALS)
def test_only_a_plain_reader_arrives_unasked(change, widens, lock):
    make_catalog(READING)
    delete = Path("persona-catalog.lock").unlink if lock == "deleted" else lambda: None
    assert answers(change, "claude-code", before_upgrade=delete) == (widens, widens)


def test_refresh_refuses_a_workflow_that_gains_an_installed_writer():
    make_catalog(READING)
    team("export")
    make_catalog(WRITING)
    assert "the use of `worker`, which may do more than read" in team("refresh", code=1).stderr
    team("refresh", "--allow-widening")


@pytest.mark.parametrize("lock", ["kept", "deleted"])
def test_a_named_reader_that_was_held_back_may_not_come_back_as_a_writer(lock):
    delete = Path("persona-catalog.lock").unlink if lock == "deleted" else lambda: None
    entry = {"personas": ["scout", "worker"]}
    assert answers(lambda: revise("scout", tools=ALL), "codex", entry, delete) == (True, True)


def test_what_is_newly_written_asks_for_what_it_brings_now():
    want({"personas": ["critic"]})
    run("sync")
    revise("scout", tools=ALL)
    want({"personas": ["critic", "scout"]})
    assert run("sync", "--upgrade").exit_code == 0


def move_scout():
    Path(CATALOG, "research/scout.md").rename(CATALOG / "build/scout.md")


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ({"categories": {"research": {"append": "Cents."}}}, "freedom from house rule=Cents."),
        ({"categories": {"research": {"max_turns": 4}}}, "max_turns=unlimited"),
        ({"categories": {"research": {"max_turns": 4}, "build": {"max_turns": 9}}}, "max_turns=9"),
        ({"categories": {"research": {"tools": "read"}}}, "grep"),
        ({"disabled_agents": ["research/scout"]}, "read, grep"),
    ],
)
def test_a_persona_cannot_be_moved_out_of_the_projects_rules(config, said):
    want({}, **config)
    run("sync")
    move_scout()
    assert f"would give it {said}" in run("sync", "--upgrade").stderr


def test_nor_into_a_grant_that_was_meant_for_others():
    config = configure({"categories": {"build": {"tools": "read, grep, bash"}}})
    team("export", "scout", *config)
    move_scout()
    assert "would give it bash" in team("refresh", *config, code=1).stderr


@pytest.mark.parametrize(
    "later", [{}, {"research": {"max_turns": 9, "append": "Euros."}}, {"build": {"append": "Cents."}}]
)
def test_the_project_may_change_its_own_rules(later):
    want({}, categories={"research": {"max_turns": 4, "append": "Cents."}})
    run("sync")
    want({}, categories=later)
    assert run("sync").exit_code == 0
    assert "Cents." not in SCOUT.read_text()


def test_skills_and_turns_that_the_user_asks_for_need_no_flag():
    revise("scout", native="{claude-code: {maxTurns: 3}}")
    team("export", "scout", "--host", "claude-code,opencode")
    team("refresh", *configure({"agents": {"scout": {"skills": "lore", "max_turns": 30}}}))


def test_new_orders_are_named_in_the_headline_and_not_refused():
    def change():
        make_catalog(EXTRA.replace("Do {previous}", "Commit and push {previous}"))
        revise("critic", "A reader's new prompt.")

    assert answers(change) == (False, False)
    assert team_diff()["new_orders"] == ["workflow:go"]
    assert team("diff", "../before").stdout.startswith("## New orders\n\n**1 workflow gets new orders.**")
    revise("worker", "Push.", tools=ALL)
    report = team("diff", "../before").stdout
    assert report.startswith("## Widening\n\n**1 persona gets more power, and 1 persona and 1 workflow get new")
    assert report.index("| `worker` | its own tools") < report.index("## New orders") < report.index("## Personas")


@pytest.mark.parametrize(
    ("edit", "code"),
    [
        (b"<<<<<<< HEAD\nmaxTurns: 5\n=======\nmaxTurns: 9\n>>>>>>> other\nname:", 0),
        (b"<<<<<<< HEAD\nmaxTurns: 5\n=======\ndisallowedTools: Bash\n>>>>>>> other\nname:", 1),
    ],
)
def test_both_sides_of_a_conflict_in_an_agent_file_are_read(edit, code):
    want({"hosts": ["claude-code"]}, agents={"worker": {"max_turns": 5}})
    assert run("sync").exit_code == 0
    file = Path(".claude/agents/team-worker.md")
    file.write_bytes(file.read_bytes().replace(b"maxTurns: 5\n", b"").replace(b"name:", edit, 1))
    assert run("sync").exit_code == code


def test_an_edit_that_breaks_only_the_description_takes_no_tool_away():
    team("export", "worker", "--host", "claude-code")
    file = Path(".claude/agents/team-worker.md")
    file.write_bytes(file.read_bytes().replace(b"description: ", b"description: Use when: "))
    team("refresh")
    assert b"Use when" in file.with_name("team-worker.md.bak").read_bytes()
