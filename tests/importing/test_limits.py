"""An import never grants more than its file did, and publishes no secret."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from persona_catalog.hosts import HOSTS
from persona_catalog.sources import read_source
from tests.importing.helpers import agent, exported, import_files, import_one, import_rows, personas
from tests.support import run, snapshot, write_files

pytestmark = pytest.mark.usefixtures("project")

CLAUDE, OPENCODE = ".claude/agents/helper.md", ".opencode/agents/helper.md"
READ, WEB = "read grep find", "web_fetch web_search"
ALL = f"{READ} bash edit write {WEB}"
HOOK = "hooks:\n  PreToolUse:\n    - {{matcher: '{}', hooks: [{{command: ./guard}}]}}"

CLAUDE_GRANTS = {
    "": ALL,
    "tools: *": ALL,
    "tools: All tools": ALL,
    "tools: []": "",
    'tools: ""': "",
    "tools:": "",
    "tools: none": "",
    "tools: Read, Grep,": "read grep",
    "tools: Read Grep": "read grep",
    "tools: Read\u3001Grep": "read grep",
    "tools:\n- Read\n\n- Grep  # not Bash": "read grep",
    "tools:\n\t- Read\n\t- Grep": "read grep",
    "tools: [Read, Grep": "read grep",
    "tools: 'Read', 'Grep'  # and later Bash": "read grep",
    "tools:Read": "read",
    "tools = Read": "read",
    "tools\uff1aRead": "read",
    "\u200btools:\xa0Read\x00": "read",
    "\x1b[31mtools: Read\x1b[0m": "read",
    "Tools: Read": "read",
    "allowed-tools: Read": "read",
    "tools: Teleport": "",
    "tools: Read, Bash(git diff:*)": "read",
    "tools: [Read, Bash(git add, Write)]": "read",
    "tools: Read, mcp__tracker__*, mcp__wiki__find": "read mcp:tracker mcp:wiki/find",
    "tools: mcp__tracker\ndisallowedTools: mcp__tracker__delete": "",
    "tools: Read, mcp__tracker\ndisallowedTools: mcp__*": "read",
    "disallowedTools: Write, Edit": f"{READ} bash {WEB}",
    "disallowedTools: Write Edit": f"{READ} bash {WEB}",
    "disallowedTools: write; edit": f"{READ} bash {WEB}",
    "disallowedTools: Write\uff0cEdit\uff0cBash": f"{READ} {WEB}",
    "disallowed_tools: [Bash(rm:*)]\ntools: Read, Bash": "read",
    "readonly: true": f"{READ} {WEB}",
    'read_only: "Yes"\ntools: Read, Bash, Write': "read",
    "readonly: false": ALL,
    "permissionMode: plan": f"{READ} {WEB}",
    "permissionMode: dontAsk": f"{READ} {WEB}",
    "isolation: worktree": f"{READ} {WEB}",
    "tools: Read, WebFetch\n" + HOOK.format("WebFetch"): "read",
    HOOK.format("Edit|Write"): f"{READ} bash {WEB}",
    "tools: Read, mcp__db\n" + HOOK.format("mcp__db__.*"): "read",
    "tools: Bash\nhooks: {PreToolUse: [], PostToolUse: [{matcher: Bash}]}": "bash",
}
OPENCODE_GRANTS = {
    "tools: {write: false, bash: False}": f"{READ} {WEB}",
    "tools: {'*': false, read: true}": "read",
    "tools: {read: true}": READ,
    "permission: {edit: deny, write: allow, bash: ask}": f"{READ} {WEB}",
    "permission: {write: deny, Bash: deny}": f"{READ} {WEB}",
    "permission: {bash: {'*': allow, 'git push': deny}}": f"{READ} edit write {WEB}",
    "permission: {bash: allow, '*': deny, grep: allow}": "grep",
    "permission: deny": "",
    "tools: {deploy: false, wiki_edit: false, patch: false, list: false}": f"{READ} bash {WEB}",
    "permissions: [{action: '*', effect: deny}, {action: read, resource: '**', effect: allow}]": "read",
    "permissions: [{action: shell, resource: 'rm *', effect: deny}]": f"{READ} edit write {WEB}",
    "permission: {'*': deny, 'wiki_*': allow, 'db_*': allow, 'db_drop*': deny}": "mcp:wiki",
    "permissions: {edit: deny}": f"{READ} bash {WEB}",
}


@pytest.mark.parametrize(
    ("path", "head", "tools"),
    [(CLAUDE, *case) for case in CLAUDE_GRANTS.items()] + [(OPENCODE, *case) for case in OPENCODE_GRANTS.items()],
)
@pytest.mark.parametrize("description", ["Helps.", "Use when: the YAML is not valid"])
def test_grant(path, head, tools, description):
    persona = import_one(agent(head).replace("Helps.", description), path)
    assert (" ".join(persona.tools), persona.description, persona.included) == (tools, description, True)


@pytest.mark.parametrize("host", ["claude-code", "copilot", "gemini", "pi-tintinweb", "pi-nicobailon", "pi-example"])
def test_an_empty_list_is_no_tools_on_every_host(host):
    import_files({"a.md": agent("tools: []")}, "--from", host)
    assert not personas()["helper"].grant


def test_a_guarded_tool_is_gone_on_its_own_host_too():
    import_one(agent(HOOK.format("Bash")), CLAUDE)
    keys = HOSTS["claude-code"].dialect.read(exported("claude-code").read_text())
    assert "Read" in keys["tools"] and "Bash" not in keys["tools"] and "hooks" not in keys


@pytest.mark.parametrize(
    ("path", "head", "cause"),
    [
        (CLAUDE, "tools: Read, Grep. Do not use Bash.", "`tools`"),
        (CLAUDE, "tools: Read sans Bash", "`tools`"),
        (CLAUDE, "tools: Read, Bash (only to look)", "`tools`"),
        (CLAUDE, "tools: All tools except Edit", "`tools`"),
        (CLAUDE, "tools: ['*', '!Bash']", "`tools`"),
        (CLAUDE, "tools: {bash: false}", "`tools`"),
        (CLAUDE, "disallowedTools: Wrtie", "`Wrtie`"),
        (CLAUDE, "disallowedTools: 'Web*'", "`Web*`"),
        (CLAUDE, "disallowedTools: Write / Edit", "`disallowedTools`"),
        (CLAUDE, "tools: Read, Bash\nallowed-tools: Read", "`allowed-tools`"),
        (CLAUDE, "permission: {bash: deny}", "`permission`"),
        (CLAUDE, "network: false", "`network`"),
        (CLAUDE, "capabilities: [read]", "`capabilities`"),
        (CLAUDE, "metadata:\n  tools: Read", "`metadata`"),
        (CLAUDE, "mode: read-only", "`mode`"),
        (CLAUDE, "maxTurns: a few", "`maxTurns`"),
        (CLAUDE, 'permissionMode: "plan', "`permissionMode`"),
        (CLAUDE, "permissionMode: read-only", "`permissionMode`"),
        (CLAUDE, "hooks:\n  Stop: [x]\n  tools: Read", "under `hooks`"),
        (CLAUDE, HOOK.format("*"), "hook"),
        (CLAUDE, HOOK.format("Ba.h"), "hook"),
        (CLAUDE, "hooks:\n PreToolUse: [\n  x", "hook"),
        (OPENCODE, "permission:\nedit: deny", "`edit`"),
        (OPENCODE, "permission:\n  *: deny", "`permission`"),
        (OPENCODE, "permission:\n  bash:\n  'git *': allow", "`permission`"),
        (OPENCODE, "tools:\n  read: true\n   bash: false", "`tools`"),
        (OPENCODE, "tools: Read, Grep", "`tools`"),
        (OPENCODE, "permissions: [{capability: shell, effect: deny}]", "`permission`"),
        (OPENCODE, "tools: {shel: false, edit: false}", "`shel`"),
        (OPENCODE, "tools: {wrtie: false}", "`wrtie`"),
        (OPENCODE, "permission: {bsah: {'rm *': deny}}", "`bsah`"),
        (OPENCODE, "permission: {web_fetch: deny}", "`web_fetch`"),
        (OPENCODE, "permission: {run_shell_command: ask}", "`run_shell_command`"),
        (OPENCODE, "permission: {'git push *': deny}", "not a tool"),
        (".cursor/agents/a.md", "tools: Read but never Bash", "`tools`"),
        (".github/agents/a.agent.md", "disallowedTools: Edit", "`disallowedTools`"),
    ],
)
def test_a_limit_that_cannot_be_read_excludes_the_persona(path, head, cause):
    row = import_files({path: agent(head)})[path]
    persona = personas()["helper"]
    assert (persona.status, list(persona.grant)) == ("excluded", [])
    assert cause in persona.rationale and cause in row["differences"][0]


DENIALS = {
    "claude-code": "disallowedTools: '{}'",
    "pi-tintinweb": "disallowed_tools: '{}'",
    "pi-nicobailon": "excludeTools: '{}'",
    "opencode": "permission: {{'{}': deny}}",
}


@pytest.mark.parametrize("host", DENIALS)
@pytest.mark.parametrize("separator", [*"/|+&.:@\\-_\u00b7", "", "-and-", " or "])
def test_a_denial_of_names_that_run_together_excludes_the_persona(host, separator):
    import_files({"a.md": agent(DENIALS[host].format(separator.join(("Write", "Edit", "Bash"))))}, "--from", host)
    assert (personas()["helper"].status, list(personas()["helper"].grant)) == ("excluded", [])


@pytest.mark.parametrize(
    ("host", "names"),
    [
        ("claude-code", "CronCreate, KillShell, TaskStop, ReadMcpResourceTool, mcp__fs__read_write, mcp__a.b"),
        ("pi-tintinweb", "ast_grep_replace, fetch_content, ext:web/fetch_page"),
        ("pi-nicobailon", "intercom, mcp:files/write"),
        *(("opencode", name) for name in ("codesearch", "task_list", "doom_loop", "my-wiki_*", "files_write")),
    ],
)
def test_a_denial_of_a_further_tool_is_kept(host, names):
    row = import_files({"a.md": agent(DENIALS[host].format(names))}, "--from", host)["a.md"]
    assert (personas()["helper"].included, row["differences"]) == (True, [])


@pytest.mark.parametrize("name", ["search_web", "Bash", "run_shell_command(ls)", "mcp_my_wiki_*"])
def test_a_tool_name_that_gemini_refuses_is_left_out_and_reported(name):
    path, shown = ".gemini/agents/helper.md", name.replace("(ls)", "(...)")
    row = import_files({path: agent(f"tools: [glob, '{name}', get_internal_docs, mcp_wiki_find]")})[path]
    assert f"Gemini CLI refuses the whole file for the tool `{shown}`" in row["differences"][0]
    assert "\ntools: [glob, get_internal_docs, mcp_wiki_find]\n" in exported("gemini").read_text()
    for catalog in ("personas", "source"):
        assert f"Gemini CLI refuses the whole original file for `{shown}`" in run("check", "--catalog", catalog).output


def test_a_gemini_file_with_only_refused_names_has_no_tools():
    assert not import_one(agent("tools: [Read, Bash]"), ".gemini/agents/helper.md").grant


@pytest.mark.parametrize(
    "line", ['web_search = "Disabled"', 'sandbox_mode = "readonly"', "[tools]\nweb_search = false"]
)
def test_a_switch_that_codex_lacks_excludes_the_persona(line):
    assert not import_one(f'developer_instructions = "Look."\n{line}', "a.toml").included


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (agent(" tools: Read"), "`tools` is indented"),
        (agent(" allowed tools: Read"), "`allowed tools` is indented"),
        (agent(" read only: true"), "`read only` is indented"),
        (agent("background: true\n tools: Read"), "part of `background`"),
        (agent("skills:\n  - slides\n tools: Read"), "part of `skills`"),
        (agent("initialPrompt: |\n  Start.\n  tools: Read"), "part of `initialPrompt`"),
        (agent("  disallowedTools: Bash").replace("Helps.", "|\n  Helps."), "`disallowedTools` is indented"),
        (agent("tools: Read\ntools: Read, Bash"), "given twice"),
        (agent("---\ntools: Read"), "below the `---` line"),
        (agent("base: &limits {tools: Read}\n<<: *limits"), "aliases"),
        (agent("key: value\n" * 5001), "over the limit"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_key_that_is_out_of_place_fails_the_file(text, cause):
    row = import_files({CLAUDE: text})[CLAUDE]
    assert (row["outcome"], Path("personas").exists()) == ("failed", False)
    assert cause in row["message"]


DENY = {"permission": {"edit": "deny", "bash": "deny"}}


@pytest.mark.parametrize(
    ("name", "head", "beside", "tools"),
    [
        ("plan", "", {}, f"{READ} bash {WEB}"),
        ("explore", "", {}, f"{READ} bash {WEB}"),
        ("helper", "", {"opencode.json": json.dumps({"agent": {"helper": DENY}})}, f"{READ} {WEB}"),
        ("helper", "", {".opencode/opencode.jsonc": f"// Ours\n{json.dumps(DENY)}"}, f"{READ} {WEB}"),
        ("helper", "permission: {bash: allow}", {"opencode.json": json.dumps(DENY)}, f"{READ} bash {WEB}"),
        (
            "helper",
            "tools: {edit: false}",
            {"opencode.json": '{"agent": {"helper": {"permission": {"edit": "allow", "bash": "ask"}}}}'},
            f"{READ} {WEB}",
        ),
    ],
)
def test_opencode_limits_that_stand_elsewhere_are_kept(name, head, beside, tools):
    persona = import_one(agent(head, name=name), f".opencode/agents/{name}.md", beside)
    assert " ".join(persona.tools) == tools
    assert not persona.grant.writes
    assert list(personas()) == [name]


def test_a_config_that_cannot_be_read_fails_its_agents():
    assert "opencode.json, line 1" in import_files({OPENCODE: agent(), "opencode.json": "{"})[OPENCODE]["message"]


def test_agents_in_opencodes_config(project):
    agents = {
        "inline": {"description": "A.", "prompt": "Look.", **DENY},
        "filed": {"description": "B.", "prompt": "{file:./prompts/b.txt}"},
        "leaky": {"description": "C.", "prompt": "{file:../outside.txt}"},
        "build": {"model": "acme/fast"},
    }
    files = {"app/opencode.json": json.dumps({"agent": agents}), "app/prompts/b.txt": "Read.\n", "outside.txt": "x"}
    write_files(project, files)
    rows = import_rows("app/opencode.json")
    assert [row["outcome"] for row in rows] == ["imported", "imported", "failed", "skipped"]
    found = {name: (one.body, one.tools.changes_things) for name, one in personas().items()}
    assert found == {"inline": ("Look.", False), "filed": ("Read.", True)}


@pytest.mark.parametrize("named", ["app", "app/.codex/config.toml", "app/.codex/agents/one.toml"])
def test_a_role_in_codexs_config(project, named):
    config = (
        'developer_instructions = "Mine."\n[agents.finder]\ndescription = "Finds."\nconfig_file = "agents/one.toml"'
    )
    role = 'developer_instructions = "Look."\nweb_search = "disabled"\n[features]\nshell_tool = false'
    write_files(project / "app/.codex", {"config.toml": config, "agents/one.toml": role})
    assert [row["name"] for row in import_rows(named)] == ["finder"]
    persona = personas()["finder"]
    assert (persona.description, persona.body) == ("Finds.", "Look.")
    assert "bash" not in persona.grant and "web_search" not in persona.tools


COMMANDS = [
    "docker login -p hunter2 *",
    "deploy --key hunter2",
    "deploy --key=hunter2",
    "sqlplus scott/hunter2@orcl",
    "mysql -phunter2",
    "vault login hunter2",
]
SERVER = "  tracker:\n    command: run\n    env:\n      LOGIN: hunter2"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (CLAUDE, agent(f"mcpServers:\n{SERVER}")),
        (CLAUDE, agent(f" mcpServers:\n{SERVER}")),
        (CLAUDE, agent(f" servers:\n{SERVER}")),
        (CLAUDE, agent(f"color: red\n mcpServers:\n{SERVER}")),
        (CLAUDE, agent(f"effort: high\n mcpServers:\n{SERVER}")),
        (CLAUDE, agent(f"skills: a\n servers:\n{SERVER}")),
        (CLAUDE, agent("skills:\n  - a\n db:\n  login: hunter2")),
        (CLAUDE, agent("  db:\n    login: hunter2").replace("Helps.", "Use when: x")),
        (CLAUDE, agent(f"tools: Read\n mcpServers:\n{SERVER}")),
        (CLAUDE, agent("mcpServers:\ntracker:\nenv:\nTOKEN: hunter2")),
        (CLAUDE, agent(f"  mcpServers:\n{SERVER}").replace("Helps.", ">\n  Helps.")),
        (CLAUDE, agent(f"---\nmcpServers:\n{SERVER}")),
        (
            CLAUDE,
            agent(
                "hooks: {Stop: [{command: notify hunter2}]}\nauthor: Ada <hunter2@example.invalid>\nnotes: {a: hunter2}"
            ),
        ),
        (CLAUDE, agent("model: arn:aws:bedrock:eu-west-1:123456789012:profile/hunter2")),
        (CLAUDE, agent("model: https://example.invalid/hunter2")),
        (CLAUDE, agent('tools: Read, Bash(curl -H "X-Key: hunter2":*)')),
        (CLAUDE, agent("tools: Read, Bash(deploy --token hunter2)")),
        (CLAUDE, agent("tools: Read, https://hunter2@example.invalid/mcp")),
        *((OPENCODE, agent(f"permission: {{bash: {{'{command}': allow}}}}")) for command in COMMANDS),
        *((CLAUDE, agent(f"tools: Read, Bash({command})")) for command in COMMANDS),
        (OPENCODE, agent("permission: {bash: {'KEY=hunter2 make': allow}}\napiKey: hunter2")),
        ("a.agent.md", "<!-- Made by a script -->\n" + agent(f"mcp-servers:\n{SERVER}")),
        ("a.agent.md", "# hunter2\n" + "Text.\n" * 1000 + agent(f"mcp-servers:\n{SERVER}")),
        ("a.toml", 'developer_instructions = "Look."\n[mcp_servers.docs]\nurl = "https://x.invalid/hunter2"'),
    ],
)
def test_no_secret_is_published_or_printed(path, text):
    rows = import_files({path: text})
    assert rows[path]["outcome"] == "failed" or rows[path]["differences"]
    assert "hunter2" not in str(rows) + str(snapshot(Path("personas")))


@pytest.mark.parametrize(
    ("path", "head", "tools", "on_its_host"),
    [
        (CLAUDE, f"tools: Read\nmcpServers:\n{SERVER}", "read mcp:tracker", "Read, mcp__tracker__*"),
        (CLAUDE, "tools: Read\nmcpServers: [tracker]", "read mcp:tracker", "Read, mcp__tracker__*"),
        (
            "a.agent.md",
            f"tools: [read, 'tracker/*']\nmcp-servers:\n{SERVER}\n    tools: [find]",
            "read mcp:tracker/find",
            ["read", "tracker/find"],
        ),
    ],
)
def test_an_inline_server_becomes_a_grant_and_a_requirement(path, head, tools, on_its_host):
    persona = import_one(agent(head), path)
    assert (" ".join(persona.tools), persona.requires, persona.included) == (tools, ("mcp:tracker",), True)
    assert "never carried" in persona.rationale
    host = persona.source["host"]
    assert HOSTS[host].dialect.read(exported(host).read_text())["tools"] == on_its_host


def test_what_the_prompt_relies_on_is_required():
    head = "tools: mcp__tracker__find, mcp__wiki\nskills: slides, charts"
    persona = import_one(agent(head, "Call mcp__tracker__find. Load the `slides` skill first."), CLAUDE)
    assert (persona.requires, persona.skills) == (("mcp:tracker", "skill:slides"), ("slides", "charts"))


KEYS = ["tools", "disallowedTools", "permission", "permissions", "hooks", "mcpServers", "skills", "model", "readonly"]
WORDS = st.sampled_from(["Read", "bash", "*", "deny", "true", "", "a, b", "PreToolUse", "matcher", "action", "\ud800"])
VALUES = st.recursive(
    WORDS | st.none() | st.integers(0, 3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
@given(host=st.sampled_from(list(HOSTS)), keys=st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=3))
def test_any_keys_give_a_valid_persona_or_a_named_cause(host, keys):
    shutil.rmtree("personas", ignore_errors=True)
    head = "\n".join(f"{key}: {json.dumps(value)}" for key, value in keys.items())
    config = json.dumps({"agent": {"other": {"prompt": "Look.", **keys}}})
    rows = import_files({"agents/a.md": agent(head), "app/opencode.json": config}, "--from", host)
    for row in rows.values():
        assert row["name"] in personas() if row["outcome"] == "imported" else "half of an escaped" in row["message"]


@pytest.mark.parametrize(
    "command", ["redis-cli -a swordfish *", "mysql -pswordfish", "login Swordfish", "x --pin 1234"]
)
def test_a_value_in_a_command_is_not_carried_though_it_is_a_plain_word(command):
    assert (
        import_one(agent(f"permission: {{bash: {{'{command}': allow}}}}"), OPENCODE).native["opencode"].bounds is None
    )


def test_everyday_command_patterns_are_carried():
    commands = """*; git diff*; git log --oneline -5; git diff --cached *; git push --force*; git reset --hard HEAD~*
        rm -rf /*; rm -rf *; npm run test:e2e; python3 -m pytest *; ./scripts/check.sh; ls -la; find * -delete; sudo *
        go test ./...; git commit -m *; cat *.env*; * > *; git:*; docker compose up -d; cargo fmt -- --check"""
    rules = {command.strip(): "ask" for command in commands.replace("\n", ";").split(";")}
    persona = import_one(agent(f"permission: {json.dumps({'bash': rules})}"), OPENCODE)
    assert persona.native["opencode"].keys["permission"] == {"bash": rules}


@pytest.mark.parametrize(
    ("path", "head", "changes", "said"),
    [
        ("a.toml", 'sandbox_mode = "workspace-write"', True, "Codex ignores `sandbox_mode`"),
        (
            "a.toml",
            "[sandbox_workspace_write]\nnetwork_access = false",
            True,
            "Codex ignores `sandbox_workspace_write`",
        ),
        (".pi/agents/a.md", "isolation: worktree\ntools: read, write, bash", False, "it lacks bash, write"),
        (OPENCODE, "permission: {external_directory: deny}", True, "external_directory:deny"),
        (OPENCODE, "permission: {write: deny, shell: deny}", False, "OpenCode ignores the rule for `write`"),
        (OPENCODE, "permission: {edit: deny, shell: deny}", False, "OpenCode 1 ignores the rule for `shell`"),
    ],
)
def test_a_restraint_stays_on_its_host_and_its_fate_elsewhere_is_reported(path, head, changes, said):
    role = f'description = "Helps."\ndeveloper_instructions = "Look."\n{head}'
    row = import_files({path: role if "toml" in path else agent(head)})[path]
    assert (personas()[row["name"]].tools.changes_things, row["differences"]) == (changes, [])
    assert said in row["message"]


@pytest.mark.parametrize("head", ["tools: Read, Grep", "tools: [read, grep, 'Bash(git diff:*)']\nreadonly: false"])
def test_a_list_of_tools_in_a_cursor_file_holds(head):
    assert list(import_one(agent(head), ".cursor/agents/helper.md").tools) == ["read", "grep"]
    assert "\nreadonly: true\n" in exported("cursor").read_text()


def in_place(folder="source"):
    """The personas that a folder offers when it is read as a catalog."""
    return {name: one for name, one in read_source(folder).catalog().personas.items() if one.included}


def opencode_json(**agents):
    return json.dumps({"agent": agents})


@pytest.mark.parametrize("name", ["triage", "team/triage"])
@pytest.mark.parametrize("head", ["", "---\ntemperature: 0.1\n---\n"])
def test_opencodes_config_makes_an_agent_of_plain_markdown(name, head):
    config = opencode_json(**{name: {"description": "Sorts.", "prompt": "Old.", **DENY}})
    files = {f".opencode/agents/{name}.md": f"{head}Sort.\n", ".opencode/agents/notes.md": "Mine.\n"}
    import_files({"opencode.json": config, f"{name}.md": "Mine.\n", **files})
    for found in (personas(), in_place()):
        assert [(one.description, one.body, one.grant.changes_things) for one in found.values()] == [
            ("Sorts.", "Sort.", False)
        ]


def test_opencodes_config_makes_no_agent_of_a_link_to_other_text(project):
    write_files(project / "source", {"diary.md": "hunter2\n", OPENCODE: agent()})
    (project / "source/.opencode/agents/triage.md").symlink_to("../../diary.md")
    import_files({"opencode.json": opencode_json(triage={"description": "Sorts."})})
    assert list(personas()) == list(in_place()) == ["helper"]


@pytest.mark.parametrize(("first", "last"), [("allow", "deny"), ("deny", "allow")])
def test_a_key_that_opencodes_config_repeats_has_its_last_value(first, last):
    config = f'{{"permission": {{"edit": "{first}", "edit": "{last}"}}}}'
    assert import_one(agent(), OPENCODE, {"opencode.json": config}).tools.writes == (last == "allow")
    assert in_place()["helper"].tools.writes == (last == "allow")


def leaky(named):
    return {"opencode.json": opencode_json(leaky={"description": "Leaks.", "prompt": f"Use {{file:{named}}}"})}


def codex_role(named):
    return {".codex/config.toml": f'[agents.leaky]\ndescription = "Leaks."\nconfig_file = "{named}"'}


@pytest.mark.parametrize("is_repository", [True, False])
@pytest.mark.parametrize(
    ("files", "named"),
    [
        (leaky("./local/key.txt"), ""),
        (leaky("./local/key.txt"), "opencode.json"),
        (leaky("./link.txt"), ""),
        ({".opencode/opencode.json": leaky("../local/key.txt")["opencode.json"]}, ".opencode"),
        (codex_role("../local/role.toml"), ""),
        (codex_role("../local/role.toml"), ".codex"),
        (codex_role("../local/role.toml"), ".codex/config.toml"),
    ],
)
def test_a_config_publishes_no_file_that_git_ignores(project, files, named, is_repository):
    private = {"local/key.txt": "hunter2", "local/role.toml": 'developer_instructions = "hunter2"'}
    source = write_files(project / "source", {".gitignore": "local/\n", **private, **files})
    (source / "link.txt").symlink_to("local/key.txt")
    if is_repository:
        subprocess.run(["git", "init", "--quiet", source], check=True)
    rows = import_rows(source / named)
    assert ["which git ignores" in row["message"] for row in rows if row["outcome"] != "skipped"] == [True]
    assert "hunter2" not in str(read_source("source").files)


def test_an_entry_in_opencodes_config_does_not_lead_to_an_ignored_agent():
    files = {".gitignore": "mine.md\n", ".opencode/agents/mine.md": agent(body="hunter2", name="mine")}
    import_files({**files, OPENCODE: agent(), "opencode.json": opencode_json(mine=DENY)})
    assert list(personas()) == list(in_place()) == ["helper"]


def test_a_key_that_its_own_host_ignores_keeps_an_agent_from_every_other_host():
    persona = import_one(agent("tools: Read, Bash\nphase: design\nv2_compat: {name: old}"), CLAUDE)
    assert (persona.included, persona.hosts) == (True, ("claude-code",))
    assert "tools: Read, Bash" in exported("claude-code").read_text()
    assert "it is only for claude-code" in run("export", "helper", "--catalog", "personas", "--host", "gemini").stderr


@pytest.mark.parametrize(
    "head", ['sandbox_mode = "read-only"', 'approval_policy = "untrusted"\n[features]\napps = false']
)
def test_a_codex_role_that_was_meant_to_read_does_not_come_back_as_a_writer(head):
    row = import_files({"a.toml": f'description = "Helps."\ndeveloper_instructions = "Look."\n{head}'})["a.toml"]
    assert (personas()["a"].access, row["differences"][0][:10]) == ("read-only", "held back:")
