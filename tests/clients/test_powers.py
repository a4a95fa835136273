"""MCP servers, skills, `inherit`, a host's own powers and bare names: a child has what the build says, and no more."""

import re
from fnmatch import filter as matching
from pathlib import Path

import pytest

from tests.clients.launch import (
    CLAUDE_CODE,
    CLINE,
    CODEX,
    COPILOT,
    GEMINI,
    KILO,
    NICOBAILON,
    OPENCODE,
    OPENCODE_2,
    OTHERS,
    PI,
    QWEN_CODE,
    TINTINWEB,
    each_of,
    mcp_server,
    skills_in,
)
from tests.support import write_files

pytestmark = pytest.mark.clients

SERVERS = {"ops": mcp_server("deploy", "undo"), "ops_x": mcp_server("wipe"), "Readers": mcp_server("peek")}
LIST_TOOLS = [("exec", "text(ALL_TOOLS.map((tool) => tool.name).join(' '))")]


def served(request):
    """The tools of `SERVERS` in a request."""
    return {found[0] for tool in request.tools if (found := re.search("(deploy|undo|wipe|peek)$", tool))}


def skills_seen(request):
    return {
        name for name in ("origami", "falconry") if f"Knows {name}" in request.text or f"About {name}" in request.text
    }


@each_of([CLAUDE_CODE, GEMINI, COPILOT, OPENCODE, OPENCODE_2])
def test_one_server_or_one_tool_is_granted_and_the_rest_stay_out(desk):
    desk.add_to_home(desk.client.servers(SERVERS))
    grants = {"whole": "read, mcp:ops", "single": "read, mcp:ops/deploy", "absent": "read, mcp:gone"}
    files = desk.compile({name: {"tools": tools} for name, tools in grants.items()})
    peek = desk.client.deploy.replace("ops", "Readers").replace("deploy", "peek")

    children = desk.spawn(files, single=[(desk.client.deploy, {}), (peek, {})])

    wider = desk.host.id == "opencode"  # whose `ops_*` also takes `ops_x`
    assert served(children["whole"].first) == {"deploy", "undo", *(["wipe"] if wider else [])}
    assert (served(children["single"].first), served(children["absent"].first)) == ({"deploy"}, set())
    assert (files["whole"].verdict, files["single"].verdict) == ("wider" if wider else "enforced", "enforced")
    assert (desk.home / "ran-deploy").exists() and not (desk.home / "ran-peek").exists()
    for name in ("whole", "single"):
        tools = children[name].first.tools - {"skill"}  # which V2 always shows
        listed = [matching(tools, pattern) for pattern in files[name].host_tools]
        assert all(listed) and set().union(*listed) == tools


@each_of(PI)
def test_on_pi_a_persona_starts_without_a_server_unless_it_requires_one(desk):
    desk.add_to_home(desk.client.servers(SERVERS))
    files = desk.compile(
        {
            "optional": {"tools": "read, mcp:ops"},
            "only": {"tools": "mcp:ops"},
            "needy": {"tools": "read, mcp:ops", "requires": "mcp:ops"},
        }
    )

    children = desk.spawn(files)

    assert files["needy"].cause == "need" and list(files["optional"].missing) == ["mcp:ops"]
    assert children["optional"].first.tools == {"read", *desk.host.tools.always}
    # On the example extension, a list that comes out empty would give Pi's defaults.
    assert files["only"].cause == ("limit" if desk.host.id == "pi-example" else "need")


@each_of([CLAUDE_CODE, COPILOT])
def test_a_skill_is_preloaded_alone_and_brings_no_tool(desk):
    write_files(desk.root("global"), skills_in("skills"))
    files = desk.compile({"folder": {"skills": "origami, gone"}})

    request = desk.spawn(files)["folder"].first

    assert "About origami" in request.text and skills_seen(request) == {"origami"}
    assert request.tools == set(files["folder"].host_tools)


@each_of([CLINE])
def test_cline_loads_for_a_child_only_the_skills_that_it_is_granted(desk):
    write_files(desk.root("global"), skills_in("skills"))
    files = desk.compile({"plain": {}, "named": {"skills": "origami"}, "every": {}}, {"every": {"skills": True}})
    loading = [("skills", {"skill": name}) for name in ("origami", "falconry")]

    children = desk.spawn(files, **dict.fromkeys(files, loading))

    loaded = {name: skills_seen(child.requests[-1]) for name, child in children.items()}
    assert loaded == {"plain": set(), "named": {"origami"}, "every": {"origami", "falconry"}}
    for name, file in files.items():
        assert len(children[name].requests[-1].results) == len(loading)
        assert children[name].first.tools == set(file.host_tools)


@each_of([GEMINI, OPENCODE, KILO, QWEN_CODE])
def test_the_tool_that_opens_every_skill_is_in_the_grant(desk):
    write_files(desk.root("global"), skills_in("skills"))
    files = desk.compile({"plain": {}, "named": {"skills": "origami"}, "every": {}}, {"every": {"skills": True}})

    children = desk.spawn(
        files,
        every=[(desk.host.tools.skill_tool, {"skill" if desk.client is QWEN_CODE else "name": "falconry"})],
    )

    for name, file in files.items():
        assert ("falconry" in skills_seen(children[name].first)) == ("skills" in file.grant), name
        assert children[name].first.tools == set(file.host_tools)
    assert "origami" in skills_seen(children["named"].first) and not skills_seen(children["plain"].first)
    assert "About falconry" in children["every"].requests[-1].text


@each_of([NICOBAILON])
def test_the_read_that_comes_with_a_named_skill_is_in_the_grant(desk):
    write_files(desk.root("global"), skills_in("skills"))
    personas = {
        "named": {"tools": "ls", "skills": "origami"},
        "every": {"tools": "ls"},
        "bare": {"tools": "none", "skills": "origami"},
    }
    files = desk.compile(personas, {"every": {"skills": True}})

    children = desk.spawn(files)

    assert all(children[name].first.tools == set(file.host_tools) for name, file in files.items())
    assert [name for name, file in files.items() if "read" in file.added] == ["named"]
    assert [name for name, file in files.items() if file.uses] == ["named"]


@each_of([CODEX])
def test_codex_takes_away_the_shell_and_nothing_else(desk):
    desk.add_to_home(desk.client.servers(SERVERS))
    files = desk.compile({"editor": {"tools": "edit"}, "worker": {"tools": "read, bash, edit"}})

    children = desk.spawn(files, editor=LIST_TOOLS, worker=LIST_TOOLS)

    editor, worker = (set(children[name].requests[-1].results[0].split()) for name in ("editor", "worker"))
    assert {"exec_command", "write_stdin"} <= worker - editor and "bash" not in files["editor"].grant
    assert {"apply_patch", "mcp__ops__deploy"} <= editor and "spawn_agent" in children["editor"].first.tools
    assert set(files["editor"].added) == {"write", "web_search", "mcp:*", "delegation"}


@each_of([CODEX])
def test_codex_ignores_a_files_web_search_and_the_grant_knows(desk):
    config = desk.client.files[".codex/config.toml"].replace('"disabled"', '"live"\nmodel = "gpt-5.5"')
    desk.add_to_home({".codex/config.toml": config.replace("[features]", "[features]\nmulti_agent_v2 = true")})
    files = desk.compile({"worker": {"tools": "inherit", "native": "{codex: {web_search: disabled}}"}})

    assert "web_search" in desk.spawn(files)["worker"].first.tools
    assert "web_search" in files["worker"].grant


@each_of(PI + OTHERS)
def test_inherit_gives_the_hosts_tools_and_a_bare_name_is_called_as_it_stands(desk):
    files = desk.compile({"heir": {"tools": "inherit"}}, extra="prefixed: false\n")

    request = desk.spawn(files)["heir"].first

    parents = desk.talked.parent[0].tools
    assert files["heir"].call == "heir" and files["heir"].verdict == "enforced"
    assert desk.promised(files["heir"]) & parents <= request.tools
    assert desk.client.write("")[0] in request.tools or desk.client is CODEX
    if desk.client in (*TINTINWEB, OPENCODE, GEMINI, COPILOT):  # the others load it later, or not at all
        assert desk.client.deploy in request.tools


@each_of([CLAUDE_CODE, *TINTINWEB])
def test_the_tools_that_memory_brings_are_in_the_grant(desk):
    native = f"{{{desk.host.id}: {{memory: project}}}}"
    files = desk.compile({name: {"tools": name, "native": native} for name in ("none", "grep", "edit")})

    children = desk.spawn(files)

    assert all(children[name].first.tools == set(file.host_tools) for name, file in files.items())
    assert files["grep"].grant.writes == (desk.client is CLAUDE_CODE)


@pytest.mark.parametrize(
    ("client", "listing"),
    [
        (CLAUDE_CODE, r"^- ([\w-]+): .*\(Tools: "),
        (TINTINWEB[1], r"^- ([\w-]+): .*\(Tools: "),
        (OPENCODE, r"^- (\w[\w-]*): (?:Fast|General|Looks)"),
        (KILO, r"^- (\w[\w-]*): (?:Fast|General|Looks)"),
        (QWEN_CODE, r"^- \*\*([\w-]+)\*\*: "),
        (CODEX, r"^([\w-]+): \{$"),
        (GEMINI, r"^- ([a-z-]+) -> "),  # no persona's name has an underscore
        (COPILOT, None),
    ],
    ids=lambda value: getattr(value, "id", ""),
)
def test_the_name_of_every_built_in_agent_that_the_parent_is_offered_is_reserved(desk, listing):
    desk.spawn(desk.compile({"mine": {"tools": "bash, edit"}}))

    request = desk.talked.parent[0]
    if desk.client is COPILOT:
        [task] = (tool["function"] for tool in request.body["tools"] if tool["function"]["name"] == "task")
        offered = set(task["parameters"]["properties"]["agent_type"]["enum"])
    else:
        offered = set(map(str.lower, re.findall(listing, request.text, re.MULTILINE)))
    assert {"team-mine"} < offered <= {"team-mine", *desk.host.reserved}


def test_nicobailons_own_agents_are_reserved():
    [package] = NICOBAILON.files[".pi/agent/settings.json"]["packages"]
    assert {path.stem for path in Path(package, "agents").glob("*.md")} == set(NICOBAILON.host.reserved)
