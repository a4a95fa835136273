"""Google's Gemini CLI."""

import re
from typing import Literal

from pydantic import PositiveInt

from persona_catalog.hosts import gains, syntax, workflow_files
from persona_catalog.hosts.agent_files import AgentFiles
from persona_catalog.hosts.declaration import (
    Delegation,
    GlobalFolder,
    Habits,
    Host,
    SkillUse,
    Turns,
    Vendor,
    WorkflowFile,
    same_keys,
)
from persona_catalog.hosts.dialects import YAML, Entries, UnwritableError
from persona_catalog.hosts.native import Key, harmless
from persona_catalog.hosts.package_format import PackageFormat
from persona_catalog.hosts.toolset import Toolset, mcp_parts, mcp_word
from persona_catalog.library.grant import Grant

# Its own command wins over a file. One of its aliases does not.
_COMMANDS = """
    about agents antigravity-support auth bug bug-memory chat clear commands compress copy directory docs editor
    export-session extensions footer gemma help hooks ide init mcp memory model oncall permissions plan policies privacy
    quit restore resume rewind settings setup-github shortcuts skill-creator skills stats tasks terminal-setup theme
    tools vim
"""
_PLACEHOLDER = re.compile(r"\$\{\w+\}", re.ASCII)
_MCP = re.compile(r"mcp_([\w.-]+)_\*|mcp_([^_]+)_([\w.-]+)")
# The tools that a file may list, besides those in `_TOOLS`.
_OTHER_TOOLS = """
    enter_plan_mode exit_plan_mode get_internal_docs invoke_agent list_mcp_resources read_mcp_resource update_topic
    tracker_add_dependency tracker_create_task tracker_get_task tracker_list_tasks tracker_update_task tracker_visualize
"""
# It ends a server's name at the first `_`, so it refuses `mcp_my_server_*`.
_USERS_TOOL = re.compile(r"discovered_tool_.*|mcp_[A-Za-z\d.:-]+_(?:\*|(?!_+$)[\w.:-]+)", re.ASCII)
# Left alone it stops a child after 30 turns or 10 minutes, which would leave a change half made.
_ROOM_TO_WRITE = {"max_turns": 200, "timeout_mins": 60}


def _accepts(name: str) -> bool:
    """Whether it loads a file that lists this tool."""
    return name in _TOOLS.spellings or name in _OTHER_TOOLS.split() or bool(_USERS_TOOL.fullmatch(name))


def _spell_mcp(word: str) -> str | None:
    parts = mcp_parts(word)
    name = "mcp_{}_{}".format(*parts) if parts else ""
    return name if _USERS_TOOL.fullmatch(name) else None


_TOOLS: Toolset = Toolset(
    {
        "read": "read_file",
        "grep": "grep_search",
        "find": "glob",
        "ls": "list_directory",
        "bash": "run_shell_command",
        "edit": "replace",
        "write": "write_file",
        "web_fetch": "web_fetch",
        "web_search": "google_web_search",
        "ask_user": "ask_user",
    },
    aliases={"*": "inherit", "mcp_*": "mcp:*", "search_file_content": "grep", "read_many_files": "read"}
    | {"activate_skill": "skills", "write_todos": "", "complete_task": ""},
    spell_other=_spell_mcp,
    read_other=lambda name: (found := _MCP.fullmatch(name)) and mcp_word(found[1] or found[2], found[3]),
    accepts=_accepts,
    always=("complete_task",),
    conditional={"ask_user": "in an interactive session"},
    skill_tool="activate_skill",
)


def _write(entries: Entries, prompt: str) -> str:
    if found := _PLACEHOLDER.search(prompt):
        raise UnwritableError(f"Gemini CLI takes `{found[0]}` in the prompt for a missing input and fails to run it")
    for name in entries.get("tools", ()):
        if not _accepts(name):
            raise UnwritableError(f"Gemini CLI refuses a whole file for the tool name `{name[:80]}`")
    return YAML.write(entries, prompt)


def _write_grant(grant: Grant, skills: tuple[str, ...]) -> Entries:
    loader = [_TOOLS.skill_tool] if skills or "skills" in grant else []
    return {} if "inherit" in grant else {"tools": (*_TOOLS.spell(grant), *loader)}


HOST = Host(
    id="gemini",
    name="Gemini CLI",
    rank=9,
    tested=("0.72.0",),
    project_root=".gemini",
    marks=(".gemini", "GEMINI.md"),
    global_folder=GlobalFolder(".gemini", (("GEMINI_CLI_HOME", ".gemini"),)),
    dialect=YAML._replace(write=_write),
    reserved=("generalist",),
    agent_files=AgentFiles(beside=("gemini-extension.json",)),
    keys=same_keys("name", "description", "tools", "model", "max_turns"),
    native={
        "tools": Key("grant", list[str], gains.tool_list(_TOOLS)),
        "max_turns": Key("limit", PositiveInt, gains.at_most(30)),
        "timeout_mins": Key("limit", PositiveInt, gains.at_most(10)),
        **harmless("kind", Literal["local"]),
        **harmless("temperature", float),
        **harmless("model display_name"),
    },
    extras=lambda grant: _ROOM_TO_WRITE if grant.writes else {},
    tools=_TOOLS,
    write_grant=_write_grant,
    read_grant=_TOOLS.read_list,
    vendor=Vendor(("google", "google-gemini-cli", "google-vertex"), ("gemini-", "flash", "pro", "auto", "inherit")),
    turns=Turns(default=30, unlimited=10_000),
    skill_use=SkillUse(asks_to_load="if they are installed globally or from an extension"),
    habits=Habits("gemini-extension.json", command_folders=("commands",)),
    delegation=Delegation("invoke_agent", "agent_name", "prompt"),
    workflow_files=(
        WorkflowFile("commands", "{}.toml", "/{}", workflow_files.GEMINI_COMMAND, nests=":", reserved=_COMMANDS),
    ),
    syntax=syntax.GEMINI,
    package=PackageFormat(
        manifests={"gemini-extension.json": {}},
        install=("gemini extensions install {source}",),
        update=("gemini extensions update {package}",),
        replaced=re.compile(r"\$\{(?:/|pathSeparator|extensionPath|workspacePath)\}"),
    ),
)
