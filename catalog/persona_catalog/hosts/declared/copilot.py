"""GitHub Copilot."""

from collections.abc import Iterator

from persona_catalog.hosts import gains, syntax, workflow_files
from persona_catalog.hosts.agent_files import AgentFiles
from persona_catalog.hosts.declaration import (
    Delegation,
    GlobalFolder,
    Habits,
    Host,
    SkillUse,
    Vendor,
    WorkflowFile,
    levels,
    named_skills,
    same_keys,
)
from persona_catalog.hosts.dialects import YAML
from persona_catalog.hosts.native import Key, Listed, Switch, harmless
from persona_catalog.hosts.package_format import plugin_format
from persona_catalog.hosts.toolset import Toolset, mcp_parts, mcp_word

# Its own command wins over a skill, also by an alias.
_COMMANDS = """
    add-dir agent agents allow-all app ask autopilot branch btw bug caffeinate cd changelog chronicle clear
    collect-debug-logs compact computer config context continue copy customize-cloud-agent cwd delegate diagnose diff
    discover-resources env exit experimental export feedback find fleet footer fork github-pr-media goal help ide init
    instructions keep-alive limits list-dirs login logout lsp mcp memory model move new permissions plan plugin pr quit
    refine release-notes remote rename research reset reset-allowed-tools restart resume review rewind rubber-duck
    sandbox search security-review session sessions settings share skill skills statusline subagents tasks
    terminal-setup theme undo update upgrade usage user version vim voice worktree yolo
"""
_OWN_IN_GITHUB = ("copilot-instructions.md", "agents", "instructions", "prompts", "skills")
_TERMINAL_ONLY = "`copilot -p` starts no command, so in a script ask it to follow the workflow's SKILL.md"
_GROUPS = ("read", "search", "edit", "execute", "web", "vscode", "agent", "runcommands", "runtasks", "runnotebooks")
# Each grant with the names that give it: Copilot CLI's, Claude Code's, and VS Code's with and without their group.
_ALIASES = {
    "inherit": "*",
    "read": "view NotebookRead read/readFile",
    "read grep find": "search/codebase",
    "grep": "grep rg search/textSearch",
    "find": "glob search/fileSearch",
    "ls": "search/listDirectory",
    "bash": "shell bash powershell runCommands execute/runInTerminal runCommands/runInTerminal",
    "edit write": "write MultiEdit apply_patch edit/editFiles",
    "write": "create edit/createFile",
    "web_fetch": "WebFetch web_fetch web/fetch",
    "web_search": "WebSearch web_search",
    "delegation": "agent task custom-agent agent/runSubagent",
    "skills": "skill",
    "": "todo todos TodoWrite think vscode/vscodeAPI",
}
# Tools of VS Code's that Copilot CLI ignores, or that do a part of what one of ours does.
_PARTIAL = {
    "read": "read/* read/problems read/terminalLastCommand read/terminalSelection read/getTaskOutput "
    "read/getNotebookSummary read/readNotebookCellOutput runCommands/terminalLastCommand runCommands/terminalSelection "
    "execute/getTerminalOutput execute/getTaskOutput execute/testFailure",
    "grep find": "search/* search/usages search/changes search/searchResults findTestFiles",
    "bash": "execute/*",
    "edit write": "edit/* NotebookEdit edit/editNotebook edit/createDirectory edit/createJupyterNotebook new",
    "web_fetch web_search": "web/* web/githubRepo vscode/openSimpleBrowser",
    "ask_user": "ask_user vscode/askQuestions",
}
_UNFOLDS = {
    "read": ("view",),
    "search": ("grep", "glob"),
    "execute": ("bash", "read_bash", "list_bash", "stop_bash"),
    "edit": ("edit", "create"),
    "web": ("web_fetch", "web_search"),
}


def _by_name(table: dict[str, str]) -> dict[str, str]:
    """What each name grants, with and without its group."""
    named = [(name, grant) for grant, names in table.items() for name in names.split()]
    return {name.partition("/")[2]: grant for name, grant in named if "/" in name and "*" not in name} | dict(named)


def _mcp_tool(name: str) -> str | None:
    """The `mcp:` word for a `server/tool`. None for one of VS Code's `group/tool`."""
    parts = mcp_parts(f"mcp:{name}") if "/" in name else None
    return mcp_word(*parts) if parts and parts[0].lower() not in _GROUPS else None


def _spell_mcp(word: str) -> str | None:
    """An `mcp:` word as `server/tool`. None if Copilot would take that for one of VS Code's tools."""
    name = "/".join(mcp_parts(word) or ())
    return name if _mcp_tool(name) else None


def _more_handoffs(name: str, old: gains.Power, new: gains.Power) -> Iterator[str]:
    """Each handoff that is new or changed."""
    before, after = (side.keys.get(name, []) for side in (old, new))
    if not isinstance(before, list) or not isinstance(after, list):
        yield from gains.any_change(name, old, new)
        return
    yield from (gains.given(name, handoff) for handoff in after if handoff not in before)


_TOOLS = Toolset(
    {
        "read": "read",
        "grep": "search",
        "find": "search",
        "bash": "execute",
        "edit": "edit",
        "write": "edit",
        "web_fetch": "web",
        "web_search": "web",
    },
    aliases=_by_name(_ALIASES),
    partial=_by_name(_PARTIAL),
    spell_other=_spell_mcp,
    read_other=_mcp_tool,
    any_case=True,
    unfolds=_UNFOLDS,
    in_request=lambda name: name.replace("/", "-").replace(".", "-"),
    stand_ins={"ls": "read"},
    conditional=dict.fromkeys(_UNFOLDS["web"], "when Copilot is online"),
)

HOST = Host(
    id="copilot",
    name="GitHub Copilot",
    rank=10,
    tested=("1.0.102",),
    project_root=".github",
    marks=tuple(f".github/{name}" for name in _OWN_IN_GITHUB),
    global_folder=GlobalFolder(".copilot", (("COPILOT_HOME", ""),)),
    suffix=".agent.md",
    dialect=YAML,
    reserved=(
        "explore",
        "task",
        "general-purpose",
        "code-review",
        "security-review",
        "research",
        "rubber-duck",
        "rem-agent",
    ),
    agent_files=AgentFiles(other_suffixes=(".chatmode.md",)),
    keys=same_keys("name", "description", "tools", "model") | {"thinking": "reasoning-effort", "skills": "skills"},
    native={
        "tools": Key("grant", Listed, gains.tool_list(_TOOLS)),
        "handoffs": Key("power", list[dict[str, Switch]], _more_handoffs),
        "skills": Key("skills", Listed, gains.more_names),
        "agents": Key("limit", Listed, gains.wider_choice, restrains="delegation"),
        "target": Key("limit", str, gains.unless_added),
        "disable-model-invocation": Key("limit", bool, gains.RESTRAINS_IF_SET),
        "infer": Key("limit", bool, gains.ON_UNLESS_SET),
        "strict-tools-list": Key("limit", bool, gains.RESTRAINS_IF_SET),
        "include-custom-instructions": Key("limit", bool, gains.RESTRAINS_IF_SET),
        **harmless("name"),  # a title, by which it is called outside a plugin
        **harmless("model", Listed),
        **harmless("reasoning-effort argument-hint"),
        **harmless("user-invocable user-invokable deferred-tool-loading", bool),
    },
    extras=lambda grant: {"include-custom-instructions": True},  # or it hides AGENTS.md from the child
    tools=_TOOLS,
    write_grant=lambda grant, skills: {} if "inherit" in grant else {"tools": _TOOLS.spell(grant)},
    read_grant=_TOOLS.read_list,
    vendor=Vendor(("github-copilot",), ("gpt-", "claude-", "gemini-")),
    write_thinking=levels("reasoning-effort", "low", "medium", "high", "xhigh"),
    write_skills=named_skills,
    skill_use=SkillUse(
        "/{}",
        shows_folder=True,
        asks_for_files="if their plugin was installed from a folder outside the project",
        max_description=1024,
    ),
    long_prompt=(30_000, "the prompt is over the 30,000 characters that Copilot's cloud agent takes"),
    habits=Habits(".github/plugin/plugin.json", ".github/plugin/marketplace.json"),
    delegation=Delegation("task", "agent_type", "prompt", ("name", "description"), {"mode": "sync"}),
    workflow_files=(
        WorkflowFile("skills", "{}/SKILL.md", "/{}", workflow_files.COPILOT_SKILL, _TERMINAL_ONLY, reserved=_COMMANDS),
    ),
    syntax=syntax.COPILOT,
    command_keys={
        "allowed-tools": Key("power", Listed),
        workflow_files.TYPED_ONLY: Key("limit", bool),
        **harmless("argument-hint"),
    },
    # It would also read Claude Code's marketplace, but prefers this one, so a repository can hold both.
    package=plugin_format(
        "copilot",
        manifests={".claude-plugin/plugin.json": {}},
        marketplace=".github/plugin/marketplace.json",
        names_workflows=True,
        keeps_workflow_prefix=True,
    ),
)
