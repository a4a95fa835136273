"""Qwen Code."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import PositiveInt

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
    same_keys,
)
from persona_catalog.hosts.dialects import YAML, Entries, UnwritableError
from persona_catalog.hosts.native import Key, Listed, harmless
from persona_catalog.hosts.toolset import Toolset, mcp_parts, mcp_word, names_in, without
from persona_catalog.library.grant import CHANGERS, Bounds, Grant

# A file takes the place of the command of its name. These are the user's controls; prompts such as `review` are not.
_COMMANDS = """
    advisor agents approval-mode arena auth branch btw bug cd clear compress compress-fast config context copy curator
    delete diff directory docs doctor dream editor effort export extensions forget fork goal help history hooks ide
    import-config insight language learn log lsp mcp memory model output-style peers permissions plan quit recap
    reload-plugins remember rename restore resume rewind settings setup-github skills stats status statusline summary
    tasks terminal-setup theme tools trust vim voice workflows
"""
_AGENTS = "general-purpose explore statusline-setup review-agent claude-code codex fork"
_REFUSED_NAMES = "self system user model tool config default main"
_PLACEHOLDER = re.compile(r"\$\{[A-Za-z_]\w*\}", re.ASCII)
_MCP = re.compile(r"mcp__([\w-]+?)__([\w-]+)")
_NAME_LENGTHS = range(2, 51)
_MIN_PROMPT = 10
_NO_TOOL = "none"
"""No tool has this name. An empty list would grant them all."""
_MODES = gains.ranked("plan", "default", (gains.UNSET, "bubble"), "auto-edit", "yolo")


def _spell_mcp(word: str) -> str | None:
    """The name of one tool of a server. None for a whole server, since a list takes no pattern."""
    parts = mcp_parts(word)
    name = "mcp__{}__{}".format(*parts) if parts else ""
    return name if _MCP.fullmatch(name) else None


_TOOLS = Toolset(
    {
        "read": "read_file",
        "grep": "grep_search",
        "find": "glob",
        "bash": "run_shell_command",
        "edit": "edit",
        "write": "write_file",
        "web_fetch": "web_fetch",
    },
    aliases={"*": "inherit", "skill": "skills", "agent": "delegation", "todo_write": "", _NO_TOOL: ""}
    | {"search_file_content": "grep", "replace": "edit"},
    partial={"list_directory": "ls", "web_search": "web_search", "notebook_edit": "edit", "monitor": "bash"},
    spell_other=_spell_mcp,
    read_other=lambda name: (found := _MCP.fullmatch(name)) and mcp_word(found[1], found[2]),
    stand_ins={"ls": "find"},
    skill_tool="skill",
)


def _write(entries: Entries, prompt: str) -> str:
    if found := _PLACEHOLDER.search(prompt):
        raise UnwritableError(f"Qwen Code takes `{found[0]}` in the prompt for a missing input and fails to run it")
    if "name" in entries and len(entries["name"]) not in _NAME_LENGTHS:
        raise UnwritableError("Qwen Code drops an agent unless its name has 2 to 50 characters")
    if "name" in entries and len(prompt.strip()) < _MIN_PROMPT:
        raise UnwritableError(f"Qwen Code drops an agent whose prompt has fewer than {_MIN_PROMPT} characters")
    return YAML.write(entries, prompt)


def _write_grant(grant: Grant, skills: tuple[str, ...]) -> Entries:
    loader = [_TOOLS.skill_tool] if skills or "skills" in grant else []
    return {} if "inherit" in grant else {"tools": (*_TOOLS.spell(grant), *loader) or (_NO_TOOL,)}


def _read_grant(keys: Mapping[str, Any]) -> Bounds:
    """What a file's keys grant. An empty `tools` grants everything, though its author may have meant nothing."""
    least, most = _TOOLS.read_list(keys)
    if not names_in(keys.get("tools")):
        most = Grant.of(["inherit"])
    least, most = without(Bounds(least, most), _TOOLS.read_denied(keys.get("disallowedTools")))
    return Bounds(least - CHANGERS if keys.get("approvalMode") == "plan" else least, most)


HOST = Host(
    id="qwen-code",
    name="Qwen Code",
    rank=13,
    tested=("0.24.4",),
    project_root=".qwen",
    marks=(".qwen", "QWEN.md"),
    global_folder=GlobalFolder(".qwen", (("QWEN_HOME", ""),)),
    dialect=YAML._replace(write=_write),
    reserved=(*_AGENTS.split(), *_REFUSED_NAMES.split()),
    agent_files=AgentFiles(beside=("qwen-extension.json",)),
    keys=same_keys("name", "description", "tools", "model") | {"max_turns": "maxTurns"},
    native={
        "tools": Key("grant", Listed, gains.tool_list(_TOOLS)),
        "disallowedTools": Key("grant", Listed, gains.denied_tools(_TOOLS)),
        "approvalMode": Key(
            "power", Literal["plan", "default", "bubble", "auto-edit", "yolo"], _MODES, safe=("plan", "default")
        ),
        "maxTurns": Key("limit", PositiveInt, gains.at_most(called="max_turns")),
        **harmless("background", bool),
        **harmless("model color"),
    },
    tools=_TOOLS,
    write_grant=_write_grant,
    read_grant=_read_grant,
    vendor=Vendor(("qwen", "alibaba", "dashscope"), ("qwen", "fast", "inherit")),
    skill_use=SkillUse("/{}"),
    habits=Habits("qwen-extension.json", command_folders=("commands",)),
    delegation=Delegation("agent", "subagent_type", "prompt", ("description",), {"run_in_background": False}),
    workflow_files=(
        WorkflowFile("commands", "{}.md", "/{}", workflow_files.QWEN_COMMAND, nests=":", reserved=_COMMANDS),
    ),
    syntax=syntax.GEMINI,
)
