"""`import`, then `export` to the same host, gives the same agent. The comparison is the benchmark's."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bench.round_trip import difference
from persona_catalog.compile.agents import compile_agent
from persona_catalog.compile.model import HeldBack, Naming, Target
from persona_catalog.config.settings import NO_SETTINGS
from persona_catalog.hosts import HOSTS
from persona_catalog.library.grant import TOOLS, Grant
from persona_catalog.library.model import Persona
from persona_catalog.library.persona_file import parse_persona
from persona_catalog.library.yaml_text import to_yaml
from persona_catalog.sources.agents.candidates import Candidate
from persona_catalog.sources.agents.draft import draft_persona
from persona_catalog.sources.agents.originals import Originals
from persona_catalog.sources.tree import Tree
from tests.importing.helpers import agent, exported, import_files, import_one, personas
from tests.support import run, write_catalog, write_files

pytestmark = pytest.mark.usefixtures("project")

HEADS = {
    "claude-code": [
        "",
        "tools: Read, Grep, Glob",
        "tools: []",
        "tools: '*'\nmodel: inherit",
        "isolation: worktree",
        "tools: [Read, 'Bash(git diff:*)', TodoWrite, mcp__tracker__find]\nmodel: fable\ncolor: teal",
        "disallowedTools: Write, Edit\neffort: high\nmaxTurns: 12\nskills: [house-style]",
        "tools: Read, Bash, Agent(helper, worker)\npermissionMode: plan\nmemory: project\nbackground: true",
        "tools: Read, mcp__tracker\ndisallowedTools: mcp__tracker__delete\nauthor: Ada\ntags: [read-only]",
    ],
    "copilot": [
        "",
        "tools: [read, search]\nmodel: GPT-5 (copilot)",
        "tools: [codebase, edit/editFiles, runTests, 'tracker/*', Azure MCP/search, vendor_tool]\nmodel: [a, b]",
        "tools: [agent]\nagents: [planner]\nuser-invocable: false\nargument-hint: 'A path: any'\ntarget: vscode\n"
        "handoffs:\n  - {label: Build it, agent: builder, prompt: Go on., send: false}",
    ],
    "opencode": [
        "",
        "mode: subagent\nmodel: acme/fast\ntemperature: 0.1\ntools: {write: false, bash: false}",
        "thinking: {type: enabled, budgetTokens: 8000}\ntextVerbosity: low",
        "mode: primary\ncolor: '#aa00ff'\nsteps: 9\ntools: {read: true, grep: true}",
        "mode: all\npermission:\n  edit: ask\n  bash: {'*': deny, 'git diff*': allow}\n  'tracker_*': allow",
    ],
    "gemini": [
        "",
        "kind: local\ntools: [read_file, search_file_content, mcp_tracker_*]\nmodel: flash\ntemperature: 0.2",
        "tools: [read_file, write_file]\nmax_turns: 8",
    ],
    "cline": ["", "tools: read_files, search_codebase\nmaxIterations: 9", "tools: [read_files]\nskills: []"],
    "qwen-code": ["", "tools: [read_file, glob]\nmodel: qwen-max\nmaxTurns: 9", "disallowedTools: [write_file]"],
    "kilo": ["", "mode: subagent\nmodel: acme/fast\npermission: {edit: deny, bash: deny}"],
    "cursor": ["", "model: fast\nreadonly: true", "readonly: false\nis_background: true"],
    "pi-tintinweb": [
        "",
        "tools: read, grep\nextensions: false\nskills: false\nthinking: high\nmax_turns: 30\nprompt_mode: replace",
        "tools: read, bash\nisolation: worktree",
        "tools: read, bash, ext:web/fetch_page\ndisallowed_tools: bash\nmodel: acme/fast",
    ],
    "pi-nicobailon": ["", "tools: read, fetch_page\nthinking: low\ninheritSkills: false\noutput: notes.md"],
    "pi-example": ["", "tools: read, ls\nmodel: acme/fast:low"],
    "pi-henyo": ["tools: read, bash\nmodel: small"],
    "pi-roles": ["tools: read, ask_user\ninteractive: true"],
    "codex": [
        "",
        'model = "gpt-5.5"\nmodel_reasoning_effort = "high"',
        '[[skills.config]]\nname = "slides"\nenabled = false',
        'nickname_candidates = ["Ada"]\n[features]\nshell_tool = false',
    ],
}


def file_of(host, head):
    if host != "codex":
        return agent(head, "First.\n\n---\n\n  Then $5.")
    return f'name = "helper"\ndescription = "Helps."\ndeveloper_instructions = """\nLook.\n"""\n{head}\n'


def test_every_host_is_tried():
    assert set(HEADS) == set(HOSTS)


@pytest.mark.parametrize(("host", "head"), [(host, head) for host in HEADS for head in HEADS[host]])
def test_it_comes_back_the_same(host, head):
    path = f"{HOSTS[host].project_root}/agents/helper{HOSTS[host].suffix}"
    row = import_files({path: file_of(host, head)}, *(("--from", host) if HOSTS[host].family else ()))[path]
    assert (row["outcome"], row["host"], row["differences"]) == ("imported", host, [])
    assert difference(host, Path("source", path), exported(host)) is None


def test_the_comparison_sees_a_lost_tool_and_a_lost_key(project):
    write_files(
        project, {"a.md": agent("tools: Read, Grep"), "b.md": agent("tools: Read"), "c.md": agent("color: red")}
    )
    assert difference("claude-code", Path("a.md"), Path("b.md")) == "tools"
    assert difference("claude-code", Path("c.md"), Path("a.md"))


def test_no_extensions_stays_no_extensions():
    import_files({"a.md": agent("extensions:")}, "--from", "pi-nicobailon")
    assert '\nextensions: ""\n' in exported("pi-nicobailon").read_text()


def test_native_holds_only_what_translation_would_lose():
    assert import_one(agent("tools: Grep, Read, mcp__tracker__find\nskills: house-style")).native == {}
    persona = import_one(agent("tools: Read\nmodel: haiku", name="other"), "other.md")
    assert persona.native["claude-code"].keys == {"model": "haiku"}


@pytest.mark.parametrize(
    ("files", "host"),
    [
        ({"a.md": agent()}, "claude-code"),
        ({"a.md": agent("tools: Read, Grep")}, "claude-code"),
        ({"a.md": agent("tools: [read_file]")}, "gemini"),
        ({"a.md": agent("mode: subagent")}, "opencode"),
        ({"a.md": agent("is_background: true")}, "cursor"),
        ({"a.md": agent("tools: [codebase, runCommands]")}, "copilot"),
        ({"a.md": agent("tools: read, find, ls")}, "pi-example"),
        ({"a.md": agent("tools: read\nprompt_mode: append")}, "pi-tintinweb"),
        ({"a.md": agent(), "b.md": agent("tools: [read_file]", name="b")}, "gemini"),
        ({"kit/agents/a.md": agent(), "kit/gemini-extension.json": "{}"}, "gemini"),
        ({".cursor/agents/a.md": agent("model: inherit")}, "cursor"),
        ({".pi/agents/a.md": agent(), ".pi/settings.json": '{"packages": ["npm:pi-subagents"]}'}, "pi-nicobailon"),
    ],
)
def test_the_host_is_worked_out(files, host):
    assert import_files(files)[next(iter(files))]["host"] == host


def test_one_hosts_tool_name_means_nothing_in_anothers_file():
    row = import_files({"a.md": agent("tools: Read, run_shell_command")}, "--from", "claude-code")["a.md"]
    assert list(personas()["helper"].tools) == ["read"]
    assert "has no tool `run_shell_command`: did you mean `Bash`?" in row["message"]


def test_it_ends_with_what_will_not_come_back_and_why():
    write_catalog(Path("personas"), extra="prefixed: false\n")
    files = {"a.md": agent(name="a"), "b.md": agent("hooks: {Stop: [x]}", name="b"), "c.md": agent(name="Explore")}
    write_files(Path("source"), files | {"d.md": agent(body="")})
    ending = run("import", "source").output.rpartition("\n\n")[2]
    assert ending.splitlines() == [
        "1 of 4 items will come back whole on their own host.",
        "     1 will not: hooks are never carried (b)",
        "     1 will not: held back: Claude Code keeps the name `explore` for an agent of its own (explore)",
        "     1 failed, each for the cause shown above",
    ]


def test_an_agent_that_stands_in_for_a_hosts_own_is_not_counted_under_a_prefix_either():
    [difference] = import_files({"a.md": agent(name="Explore")})["a.md"]["differences"]
    assert "no longer stands in for Claude Code's own" in difference


def test_a_copilot_title_comes_back_and_workflows_call_it():
    flow = "workflows:\n  ask: {steps: [{persona: csharp-expert, task: Go.}]}\n"
    row = import_files({"a.agent.md": agent(name="'C# Expert'")})["a.agent.md"]
    write_catalog(Path("personas"), extra=flow)
    assert (row["differences"], row["renamed"]) == ([], False)
    assert '\nname: "team-C# Expert"\n' in exported("copilot", "csharp-expert").read_text()
    assert '"agent_type": "team-C# Expert"' in Path(".github/skills/team-ask/SKILL.md").read_text()
    assert "\nname: team-csharp-expert\n" in exported("claude-code", "csharp-expert").read_text()


def test_a_title_cannot_take_another_personas_calls():
    rows = import_files({"a.agent.md": agent(name="QA"), "b.agent.md": agent("tools: [execute]", name="QA")})
    assert [row["renamed"] for row in rows.values()] == [True, True]
    assert "\nname: team-b-agent-qa\n" in exported("copilot", "b-agent-qa").read_text()


def test_an_emoji_is_written_as_it_was_typed():
    import_one(agent().replace("Helps.", "Helps \N{ROCKET} fast."))
    assert "Helps \N{ROCKET} fast." in next(Path("personas").glob("*/*.md")).read_text(encoding="utf-8")


PIECES = ["a", "b c", ": ", " #1", '"', "'", "[", "{", ">-", "|", "*", "&", "---", "\\", "é", "<example>", "tools: x"]


@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    tools=st.sets(st.sampled_from(TOOLS)).map(Grant.of),
    description=st.lists(st.sampled_from(PIECES[:-1]), max_size=5).map(lambda parts: " ".join("".join(parts).split())),
    body=st.lists(st.sampled_from([*PIECES[:-1], "\n", "\n---\n", "'''"]), max_size=6).map("".join),
)
def test_an_exported_file_comes_back_no_wider(host, project, tools, description, body):
    original = Persona("scout", description or "Looks.", f"Start{body}the end.", category="research", tools=tools)
    file = compile_agent(Target(host), original, Naming("team"), NO_SETTINGS)
    if isinstance(file, HeldBack):
        assert file.cause == "limit" or "none of its tools" in file.reason
        return
    path = write_files(project / host.project_root, {file.file.path: file.file.content}) / file.file.path
    [read] = Originals(Tree.of_folder(project), host).within(Candidate(path, project, True))
    draft = draft_persona(read())
    back = parse_persona(f"---\n{to_yaml(draft.keys)}---\n{draft.body}\n".encode(), "", "", draft.name, HOSTS)
    assert (back.name, back.body, back.included) == ("team-scout", original.body, True)
    assert all(word in file.grant for word in back.tools)
    if host.id != "cursor":  # its files are not YAML, so a description that looks like YAML is ambiguous
        assert back.description == original.description
