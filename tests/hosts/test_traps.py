"""The ways in which a plausible agent file goes wrong in each host."""

import pytest

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Item, Target
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.dialects import UnwritableError
from tests.hosts.agents import keys_of, read_back, rendered
from tests.support import load_catalog, persona_text, write_catalog


def test_a_tintinweb_file_in_full():
    file = rendered("pi-tintinweb", "read grep", model="a/b", thinking="off", max_turns=0, skills=True)
    assert file.file.filename == "team-scout.md"
    assert file.file.content.decode() == (
        "---\nname: team-scout\ndescription: >-\n  Looks.\ntools: read, grep\nmodel: a/b\n"
        'thinking: "off"\nmax_turns: 0\nskills: true\nextensions: false\nprompt_mode: append\n---\n\nReport back.\n'
    )


@pytest.mark.parametrize(
    ("host", "value"),
    [("pi-tintinweb", "none"), ("pi-nicobailon", ""), ("claude-code", []), ("gemini", []), ("copilot", [])],
)
def test_no_tools_is_said_rather_than_left_out(host, value):
    assert keys_of(host, "")["tools"] == value


@pytest.mark.parametrize("host", ["pi-example", "pi-henyo", "pi-roles"])
@pytest.mark.parametrize("grant", ["", "web_fetch"])
def test_an_empty_list_is_held_back_where_it_means_the_defaults(host, grant):
    held = rendered(host, grant)
    assert "would get write access" in held.reason
    assert tuple(rendered(host, grant, anyway=True).grant) == ("read", "bash", "edit", "write", "ext:*")


def test_nicobailon_gets_no_name_that_would_stop_the_launch():
    file = rendered("pi-nicobailon", "read find web_search ask_user")
    keys = read_back("pi-nicobailon", file)[0]
    assert (keys["tools"], keys["inheritProjectContext"], keys["advertise"]) == ("read, find", True, True)
    assert (tuple(file.missing), file.verdict) == (("web_search", "ask_user"), "enforced")


@pytest.mark.parametrize("host", ["pi-roles", "pi-example"])
def test_only_roles_marks_a_persona_interactive(host):
    assert keys_of(host, "read ask_user").get("interactive", False) == (host == "pi-roles")
    assert "interactive" not in keys_of(host, "read")


def test_opencode_only_denies_and_keeps_its_rules_on_one_line():
    keys = keys_of("opencode", "read grep")
    assert set(keys) == {"description", "permission", "mode"} and keys["mode"] == "subagent"
    assert keys["permission"].pop("rea?") == {"mcp:*": "deny"}
    assert set(keys["permission"].values()) == {"deny"}
    built_in = {"glob", "bash", "edit", "webfetch", "websearch", "question", "task", "skill", "todowrite"}
    assert built_in <= set(keys["permission"])
    *_, comment, last = rendered("opencode", "read grep").file.content.split(b"---\n")[1].splitlines()
    assert comment.startswith(b"# These patterns deny") and last.startswith(b"permission: ")


@pytest.mark.parametrize("host", ["opencode", "copilot"])
def test_write_comes_with_edit_where_they_are_one_permission(host):
    file = rendered(host, "edit")
    assert (tuple(file.grant), tuple(file.added), file.verdict) == (("edit", "write"), ("write",), "wider")


def test_ls_is_missing_unless_the_tool_that_stands_in_for_it_is_granted():
    assert not rendered("claude-code", "find ls").missing
    alone = rendered("claude-code", "ls", anyway=True)
    assert (tuple(alone.missing), alone.host_tools) == (("ls",), ())


def test_claude_codes_frontmatter_holds_no_triple_dash():
    keys = keys_of("claude-code", "read", "a --- b ----- c")
    assert (keys["description"], keys["tools"]) == ("a --- b ----- c", "Read")


@pytest.mark.parametrize("host", ["claude-code", "cursor"])
def test_cursor_finds_an_unquoted_readonly_in_both_folders_that_it_reads(host):
    assert b"\nreadonly: true\n" in rendered(host, "read").file.content
    assert b"readonly" not in rendered(host, "bash edit").file.content


@pytest.mark.parametrize(("host", "grant"), [("codex", "read"), ("codex", "read bash"), ("cursor", "read bash")])
def test_a_limit_that_the_host_would_not_keep_is_held_back(host, grant):
    held = rendered(host, grant)
    assert HOSTS[host].name in held.reason
    assert {"bash", "edit", "write"} <= set(rendered(host, grant, anyway=True).grant)


def test_codex_takes_the_shell_from_a_persona_that_only_writes():
    assert keys_of("codex", "write")["features"]["shell_tool"] is False


def test_codex_gets_only_keys_that_it_knows_and_the_prompt_as_written():
    file = rendered("codex", body='Say "hi"\\n\n\tthen go.')
    assert file.file.filename == "team-scout.toml"
    assert set(read_back("codex", file)[0]) == {"name", "description"}
    assert b'\nSay "hi"\\n\n\tthen go.\n' in file.file.content


def test_gemini_holds_back_a_placeholder_for_good():
    held = rendered("gemini", body="Look in ${HOME}.")
    assert "${HOME}" in held.reason and held.cause == "host"
    assert isinstance(rendered("gemini", body="Look in $HOME or ${HOME:-x}."), Item)


def test_copilot_warns_of_a_prompt_too_long_for_the_cloud():
    assert rendered("copilot", body="x" * 30_000).notices == ()
    assert "30,000" in rendered("copilot", body="x" * 30_001).notices[0]
    assert rendered("copilot").file.filename == "team-scout.agent.md"


def test_a_tool_that_is_not_always_there_has_a_notice():
    assert rendered("gemini", "ask_user").notices == ("`ask_user` is there only in an interactive session",)


@pytest.mark.parametrize("host", HOSTS)
def test_a_control_character_in_the_description_is_held_back(host):
    assert rendered(host, description="a\x1bb").reason == "the description holds the control character U+001B"


@pytest.mark.parametrize(
    ("host", "tools", "native", "met"),
    [
        ("pi-example", "read", "{}", True),
        ("pi-example", "ls", "{}", False),
        ("pi-nicobailon", "none", "{}", False),
        ("codex", "edit", "{}", False),
        ("gemini", "read", "{}", True),
        ("gemini", "read", "{gemini: {tools: [read_file]}}", False),
        ("claude-code", "none", "{}", True),
        ("cursor", "read", "{}", False),
    ],
)
def test_a_required_skill_must_be_preloaded_or_within_reach_of_a_tool(tmp_path, host, tools, native, met):
    text = persona_text(tools=tools, skills="origami", requires="skill:origami", native=native)
    catalog = load_catalog(write_catalog(tmp_path, {"craft/folder": text}), HOSTS)
    file = compile_catalog(catalog, Target(HOSTS[host])).results_of("persona")["folder"]
    assert file.uses == ("skill:origami",) if met else file.cause == "need"


def test_gemini_gets_no_tool_name_for_which_it_would_refuse_the_file():
    assert keys_of("gemini", "read mcp:wiki mcp:my_wiki")["tools"] == ["read_file", "mcp_wiki_*"]
    with pytest.raises(UnwritableError, match="`search_web`"):
        HOSTS["gemini"].dialect.write({"tools": ["glob", "search_web"]}, "Report.")
