"""Claude Code."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt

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
from persona_catalog.hosts.dialects import YAML, Entries
from persona_catalog.hosts.native import Key, Listed, harmless
from persona_catalog.hosts.package_format import plugin_format
from persona_catalog.hosts.toolset import Toolset, is_isolated, mcp_parts, mcp_word, without
from persona_catalog.library.fields import tools_in
from persona_catalog.library.grant import CHANGERS, Bounds, Grant

# A file takes the place of the command of its name. Of the one-word ones, these are the user's controls. The others,
# such as `init` and `debug`, are prompts that a team may well replace.
_COMMANDS = """
    add-dir agents auto-mode-setup claude-api clear code-review compact config context deep-research exit
    fewer-permission-prompts help hooks install-github-app install-slack-app list-agents login logout mcp memory model
    output-style permissions plugin plugin-authoring privacy-settings release-notes reload-plugins reload-skills
    remote-control resume rewind run-skill-generator sandbox security-review skills status team-onboarding
    terminal-setup update-config usage workflow-authoring
"""
_PROMPTS = "claude-api code-review deep-research release-notes security-review team-onboarding"
_MCP = re.compile(r"mcp__([\w.-]+?)(?:__([\w.-]+|\*))?")
_HARMLESS = """
    TodoWrite TodoRead TaskCreate TaskGet TaskList TaskUpdate EnterPlanMode ExitPlanMode
    ToolSearch BashOutput TaskOutput
"""
# `readonly` is Cursor's mode, which our packages hold. Claude Code passes over it.
_MODES = gains.ranked(
    "plan", "dontask", "readonly", (gains.UNSET, "default", "manual"), "acceptedits", "auto", "bypasspermissions"
)
_Mode = Annotated[str, Field(pattern="(?i)^(default|manual|plan|dontAsk|readonly|acceptEdits|auto|bypassPermissions)$")]

_TOOLS = Toolset(
    {
        "read": "Read",
        "grep": "Grep",
        "find": "Glob",
        "bash": "Bash",
        "edit": "Edit",
        "write": "Write",
        "web_fetch": "WebFetch",
        "web_search": "WebSearch",
    },
    aliases={"*": "inherit", "mcp__*": "mcp:*", "Skill": "skills", "PowerShell": "bash"}
    | dict.fromkeys(("Agent", "Task"), "delegation")
    | dict.fromkeys(_HARMLESS.split(), ""),
    partial={
        "LS": "ls",
        "LSP": "read",
        "NotebookRead": "read",
        "MultiEdit": "edit",
        "NotebookEdit": "edit",
        "AskUserQuestion": "ask_user",
        "SlashCommand": "skills",
        **dict.fromkeys(("SendMessage", "TeamCreate", "TeamDelete"), "delegation"),
    },
    spell_other=lambda word: (parts := mcp_parts(word)) and "mcp__{}__{}".format(*parts).replace(".", "_"),
    read_other=lambda name: (found := _MCP.fullmatch(name)) and mcp_word(found[1], found[2]),
    stand_ins={"ls": "find"},
    hides=lambda names: ("Grep", "Glob") if "Bash" in names else (),
)


def _write_grant(grant: Grant, skills: tuple[str, ...]) -> Entries:
    return {} if "inherit" in grant else {"tools": ", ".join(_TOOLS.spell(grant)) or ()}


def _read_grant(keys: Mapping[str, Any]) -> Bounds:
    """What `tools` grants, less `disallowedTools`. A mode that restrains leaves nothing sure that changes things."""
    lists = {key: tools_in(keys[key]) for key in ("tools", "disallowedTools") if key in keys}
    least, most = without(_TOOLS.read_list(lists), _TOOLS.read_denied(lists.get("disallowedTools")))
    # The user's own rules can override these modes, but their author meant them.
    restrained = str(keys.get("permissionMode")).lower() in ("plan", "dontask", "readonly") or is_isolated(keys)
    return Bounds(least - CHANGERS if restrained else least, most)


HOST = Host(
    id="claude-code",
    name="Claude Code",
    rank=7,
    tested=("2.1.358",),
    project_root=".claude",
    marks=(".claude", "CLAUDE.md"),
    global_folder=GlobalFolder(".claude", (("CLAUDE_CONFIG_DIR", ""),)),
    dialect=YAML,
    also_read_by=("cursor",),
    reserved=("claude", "general-purpose", "explore", "plan", "statusline-setup", "claude-code-guide"),
    # Most published agents, commands and plugins are written for it.
    agent_files=AgentFiles(beside=(".claude-plugin",), likelihood=2, grants_own_servers=True, ignores_other_keys=True),
    keys=same_keys("name", "description", "tools", "model")
    | {"thinking": "effort", "max_turns": "maxTurns", "skills": "skills"},
    native={
        "tools": Key("grant", Listed, gains.tool_list(_TOOLS, tools_in)),
        "disallowedTools": Key("grant", Listed, gains.denied_tools(_TOOLS, tools_in)),
        "permissionMode": Key("power", _Mode, _MODES, safe=("default", "manual", "plan", "dontask", "readonly")),
        "memory": Key("power", str, gains.unless_removed, adds=("read", "edit", "write")),
        "initialPrompt": Key("power", str, gains.unless_removed),  # sent as if the user had typed it
        "skills": Key("skills", Listed, gains.more_names),
        "isolation": Key("limit", str, gains.ranked("worktree", gains.UNSET)),
        "maxTurns": Key("limit", NonNegativeInt, gains.at_most(called="max_turns")),
        "omitClaudeMd": Key("limit", bool, gains.OFF_UNLESS_SET),  # hides the project's rules
        **harmless("background", bool),
        **harmless("model effort color"),
    },
    # Cursor reads this folder too, and `readonly` is the only limit that it knows.
    extras=lambda grant: {} if grant.changes_things else {"readonly": True},
    tools=_TOOLS,
    write_grant=_write_grant,
    read_grant=_read_grant,
    vendor=Vendor(("anthropic",), ("claude-", "sonnet", "opus", "haiku", "fable", "inherit")),
    write_thinking=levels("effort", "low", "medium", "high", "xhigh", "max"),
    write_skills=named_skills,
    skill_use=SkillUse(
        "/{}",
        shows_folder=True,
        runs_for_child=True,
        hides_typed_only=True,
        goes_by_folder=True,
        asks_for_files="if they are installed globally or from a plugin",
    ),
    habits=Habits(".claude-plugin/plugin.json", ".claude-plugin/marketplace.json", ("commands",)),
    delegation=Delegation("Agent", "subagent_type", "prompt", ("description",), {"run_in_background": False}),
    workflow_files=(
        WorkflowFile(
            "commands",
            "{}.md",
            "/{}",
            workflow_files.CLAUDE_COMMAND,
            nests=":",
            reserved=_COMMANDS,
            replaceable=_PROMPTS,
        ),
    ),
    syntax=syntax.CLAUDE,
    command_keys={
        "allowed-tools": Key("power", Listed),
        "context": Key("power", str),
        "agent": Key("power", str),
        workflow_files.TYPED_ONLY: Key("limit", bool),
        **harmless("user-invocable", bool),
        **harmless("argument-hint arguments", Listed),
        **harmless("model effort"),
    },
    package=plugin_format(
        "claude",
        manifests={".claude-plugin/plugin.json": {}, "package.json": {"private": True}},
        marketplace=".claude-plugin/marketplace.json",
        from_npm=True,
        names_workflows=True,
        ignored={"permissionMode": ("default", "acceptEdits", "auto", "bypassPermissions")},
        read_only={"permissionMode": "readonly"},  # Cursor's only limit on a plugin's agent
        replaced=re.compile(r"\$\{CLAUDE_(?:PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR)\}"),
    ),
)
