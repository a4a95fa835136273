"""An import never grants more than its file did."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from persona_catalog.hosts.render import HeldBack, render
from persona_catalog.library.tools import TOOLS, in_order

from persona_catalog.curate.importing.agent_file import read_agent
from persona_catalog.curate.importing.draft import draft_persona
from persona_catalog.hosts import HOSTS
from persona_catalog.library.model import Persona
from persona_catalog.library.persona_file import parse_persona
from tests.curate.helpers import agent, import_files, import_one

pytestmark = pytest.mark.usefixtures("project")

READ = "read grep find ls"
WEB = "web_fetch web_search"
ALL = f"{READ} bash edit write {WEB}"

GRANTS = {
    # Lists, however they are written.
    "": ALL,
    "tools: *": ALL,
    'tools: ["*"]': ALL,
    "tools: All tools": ALL,
    "tools: []": "",
    'tools: ""': "",
    "tools:": "",
    "tools: none": "",
    "tools: {}": "",
    "tools: Read, Grep,": "read grep",
    "tools: Read Grep": "read grep",
    "tools:\n- Read\n\n- Grep  # not Bash": "read grep",
    "tools:\n\t- Read\n\t- Grep": "read grep",
    "tools: [Read, Grep": "read grep",
    "tools: 'Read', 'Grep'  # and later Bash": "read grep",
    "tools:Read": "read",
    "tools = Read": "read",
    " tools: Read": "read",
    "\u200btools:\xa0Read\x00": "read",
    "\x1b[31mtools: Read\x1b[0m": "read",
    "Tools: READ": "read",
    "allowed-tools: Read": "read",
    "allowedTools: [Read]": "read",
    "allowed_tools: read_file, ask_user": "read ask_user",
    "tools: Read\ntools: Read, Bash": "read",
    "tools: Teleport": "",
    "tools: ['codebase', 'edit/editFiles', 'web/fetch']": f"{READ} edit write web_fetch",
    "tools: ['search', 'execute/runInTerminal']": "grep find bash",
    "tools: ['read/readFile', 'execute/getTerminalOutput', 'files/write']": "read",
    # A pattern is not the whole tool.
    "tools: Read, Bash(git diff:*)": "read",
    "tools: [Read, Bash(git add, bash, write)]": "read",
    "tools:\n- Read\n- Bash(git diff: *)": "read",
    "tools: Bash(echo $(date) Write) Read": "read",
    "tools: [run_shell_command(git), Edit(docs/**)]": "",
    "tools: Bash(*)": "bash",
    "tools: Bash(git:*), Bash": "bash",
    # Denials.
    "disallowedTools: Write, Edit": f"{READ} bash {WEB}",
    "disallowed_tools: [Bash(rm:*)]\ntools: Read, Bash": "read",
    "excludeTools: [Edit(.env), 'Web*']": f"{READ} bash",
    "disallowedTools: Read(./.env)\ntools: Read, Grep, Glob": "find",
    "disallowedTools: '*'\ntools: Read, AskUserQuestion": "",
    "disallowedTools: mcp__*": ALL,
    "tools: All tools except Edit, Write and Bash": f"{READ} {WEB}",
    "tools: ['*', '!Bash']": f"{READ} edit write {WEB}",
    "tools: {write: false, bash: False}": f"{READ} {WEB}",
    "tools: {'*': false, read: true}": "read",
    "tools: {read: true}": READ,
    "tools: {allow: [Read, Bash], deny: [Bash]}": "read",
    "permission: {edit: deny, bash: ask, '*_*': deny}": f"{READ} {WEB}",
    "permission: {bash: {'*': allow, 'git push': deny}}": f"{READ} edit write {WEB}",
    "permission: {bash: {'*': allow}}": ALL,
    "permission: {bash: allow, '*': deny, grep: allow}": "grep",
    "permission: {'*': deny, bash: {'git *': allow}}": "",
    "tools: {include: [Read]}": "read",
    "tools: {Read, Grep}": "read grep",
    "tools: {deny: [Bash]}": f"{READ} edit write {WEB}",
    "permissions: [read]": "read",
    "permission: deny": "",
    "permissions: {allow: [Read], deny: [Bash, Edit, Write]}": f"{READ} {WEB}",
    "permissions: [{action: edit, resource: '*', effect: deny}]": f"{READ} bash {WEB}",
    "tools: {bash: false}\npermission: {bash: allow}": f"{READ} edit write {WEB}",
    "readonly: true": f"{READ} {WEB}",
    'read_only: "Yes"\ntools: Read, Bash, Write': "read",
    "readonly: false": ALL,
    "permissionMode: plan": f"{READ} {WEB}",
    "permissionMode: acceptEdits": ALL,
    "tools: Read, Bash\nhooks: {PreToolUse: [{matcher: Bash, hooks: [{command: ./guard}]}]}": "read",
}


@pytest.mark.parametrize("head", GRANTS)
@pytest.mark.parametrize("description", ["Helps.", "Use when: the YAML is not valid"])
def test_grant(head, description):
    persona = import_one(agent(head).replace("Helps.", description))
    assert " ".join(persona.tools) == GRANTS[head]
    assert persona.description == description


@pytest.mark.parametrize(
    ("path", "content", "tools"),
    [
        (".pi/agents/a.md", agent(), f"{READ} bash edit write"),
        ("a.toml", 'developer_instructions = "Look."', f"{READ} bash edit write web_search"),
        ("a.toml", 'developer_instructions = "Look."\nsandbox_mode = "read-only"', f"{READ} web_search"),
    ],
)
def test_a_file_without_a_list_gets_only_what_its_host_has(path, content, tools):
    assert " ".join(import_one(content, path).tools) == tools


@pytest.mark.parametrize(
    ("head", "cause"),
    [
        ("permission:\n  *: deny", "`permission` is not valid YAML"),
        ("tools:\n  read: true\n   bash: false", "`tools` is not valid YAML"),
        ("base: &limits {tools: Read}\n<<: *limits", "aliases"),
        ("tools: " + "Read, " * 10_000, "over the limit"),
        ("key: value\n" * 5001, "over the limit"),
    ],
    ids=lambda text: text[:30],
)
def test_a_limit_that_cannot_be_read_fails_the_file(head, cause):
    row = import_files({"a.md": agent(head)})["a.md"]
    assert row["outcome"] == "failed"
    assert cause in row["message"]
    assert not Path("personas").exists()


def test_all_tools_is_said_and_a_lost_pattern_is_reported():
    rows = import_files({"a.md": agent(name="a"), "b.md": agent("tools: Bash(git diff:*)", name="b")})
    assert "lists no tools, so it has all" in rows["a.md"]["message"]
    assert "Bash(git diff:*)" in rows["b.md"]["message"]


PIECES = [
    "a",
    "b c",
    ": ",
    " #1",
    '"',
    "'",
    "[",
    "{",
    ">-",
    "|",
    "*",
    "&",
    "---",
    "\\",
    "é",
    "<example>",
    "tools: bash",
]


@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
@settings(max_examples=60)
@given(
    tools=st.sets(st.sampled_from(TOOLS)).map(in_order),
    description=st.lists(st.sampled_from(PIECES), max_size=5).map(lambda parts: " ".join("".join(parts).split())),
    body=st.lists(st.sampled_from([*PIECES, "\n", "\n---\n", "'''"]), max_size=6).map(lambda parts: "".join(parts)),
)
def test_an_exported_file_comes_back_no_wider(host, tools, description, body):
    original = Persona("scout", "research", description or "Looks.", tools, f"Start{body}end.")
    file = render(host, original, "team")
    if isinstance(file, HeldBack):
        assert file.unenforced
        return
    draft = draft_persona(read_agent(file.content, Path(host.project_root, "agents", file.filename)), file.filename)
    back = parse_persona(draft.text().encode(), "", "", draft.name)
    assert set(back.tools) <= set(file.tools)
    assert (back.name, back.access, back.body) == ("team-scout", original.access, original.body)
    if host.id != "cursor":  # its files are not YAML, so a description that looks like YAML is ambiguous
        assert back.description == original.description
