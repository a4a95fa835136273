"""Servers, skills, a host's own keys, fragments and renames."""

import pytest

from persona_catalog.hosts import HOSTS
from persona_catalog.library.known_hosts import tool_named
from persona_catalog.problems import ProblemError
from tests.support import parse_catalog, persona_text


def load(files=(), **keys):
    texts = {"catalog.yml": "title: T\nprefix: t", "x/one.md": persona_text("Own.", **keys), **dict(files)}
    return parse_catalog({path: text.encode() for path, text in texts.items()}, ".", HOSTS).personas["one"]


def test_the_spellings_that_a_catalog_may_hold():
    spellings = {
        "read": "Read read_file view",
        "grep": "grep_search search_file_content",
        "find": "Glob",
        "ls": "LS list list_directory",
        "bash": "shell execute run_shell_command",
        "edit": "Edit MultiEdit replace",
        "write": "write_file",
        "web_fetch": "WebFetch fetch",
        "web_search": "WebSearch google_web_search",
        "ask_user": "AskUserQuestion question",
    }
    for tool, names in spellings.items():
        assert {tool_named(name, HOSTS) for name in names.split()} == {tool}
    assert [tool_named(name, HOSTS) for name in ("*", "exec", "search", "Task")] == [None] * 4


def test_a_server_keeps_its_case_and_a_required_skill_is_loaded():
    persona = load(tools="read, MCP:GitHub/get_issue", requires="mcp:github, skill:style", skills="lore")
    assert (tuple(persona.tools), persona.skills) == (("read", "mcp:GitHub/get_issue"), ("lore", "style"))
    assert persona.access == "extended"


@pytest.mark.parametrize(
    ("keys", "access"),
    [
        ("color: blue, tools: 'Read, TodoWrite'", "read-only"),
        ("tools: 'Read, Bash(git diff:*)'", "shell"),
        ("memory: project", "write"),
        ("tools: 'Read, Unheard'", "extended"),
    ],
)
def test_access_is_the_most_on_any_host(keys, access):
    assert load(native=f"{{claude-code: {{{keys}}}}}").access == access


def test_a_hosts_own_keys_take_its_spelling_and_types():
    native = load(native="{Claude-Code: {maxturns: 5, background: true, color: ~}}").native["claude-code"]
    assert native.keys == {"maxTurns": 5, "background": True, "color": None}


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"native": "{claude-code: {tools: 'Read, Bash'}}"}, "grants more than `tools` does: bash"),
        ({"native": "{claude-code: {tools: null}}"}, "grants more than `tools`"),
        ({"native": "{claude-code: {disallowedTools: Bash}}"}, "grants more than `tools`"),
        ({"native": "{opencode: {permission: {edit: deny}}}"}, "grants more than `tools`"),
        ({"native": "{claude-code: {hooks: {}}}"}, "never carried"),
        ({"native": "{copilot: {mcp-servers: {}}}"}, "never carried"),
        ({"native": "{claude-code: {colour: red}}"}, "Did you mean `color`?"),
        ({"native": "{claude-code: {maxTurns: many}}"}, "`maxTurns` is not valid"),
        ({"native": '{claude-code: {color: "a\\e"}}'}, "control character"),
        ({"native": "{claude: {color: red}}"}, "Did you mean `claude-code`?"),
        ({"requires": "mcp:github"}, "Add `mcp:github` to `tools`"),
        ({"requires": "orchestrator"}, "status: excluded"),
        ({"tools": "'mcp:*'"}, "unknown tool"),
        ({"append": "rul"}, "Did you mean `rule`?"),
        ({"append": "huge, huge2"}, "1 MiB for a prompt"),
        ({"renamed_from": "two"}, "still a persona's name"),
        ({"renamed_from": "../x"}, "not a valid name"),
    ],
)
def test_a_fault_is_named(keys, said):
    files = {"_fragments/rule.md": "Rule.", "x/two.md": persona_text()}
    files |= dict.fromkeys(("_fragments/huge.md", "_fragments/huge2.md"), "x" * 600_000)
    with pytest.raises(ProblemError, match="x/one") as caught:
        load(files, **keys)
    assert said in str(caught.value)


def test_fragments_follow_the_prompt_in_order_however_they_were_saved():
    persona = load({"_fragments/a.md": "\ufeff\r\nFirst.\r\n", "_fragments/B.md": "Second."}, append="[B, a]")
    assert persona.body == "Own.\n\nSecond.\n\nFirst."
    assert persona.body_tokens > load().body_tokens
