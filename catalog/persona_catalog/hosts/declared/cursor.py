"""Cursor."""

from collections.abc import Mapping
from typing import Any

from persona_catalog.hosts import gains, workflow_files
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
from persona_catalog.hosts.dialects import LINES, Entries
from persona_catalog.hosts.native import Key, harmless
from persona_catalog.hosts.toolset import Toolset, is_on
from persona_catalog.library.grant import PI_TOOLS, READ_ONLY_COMMANDS, Bounds, Grant

_TOOLS = Toolset(same_keys(*PI_TOOLS, "web_fetch", "web_search"), enforces="read-only")
_SERVERS = Grant.of(["mcp:*"])


def _read_grant(keys: Mapping[str, Any]) -> Bounds:
    """Every tool or, with `readonly`, all but edits and the commands that change anything."""
    if not is_on(keys.get("readonly")):
        return Bounds(_TOOLS.every, _TOOLS.every | _SERVERS)
    tools = _TOOLS.every - Grant.of(("bash", "edit", "write"))
    return Bounds(tools, tools | _SERVERS | READ_ONLY_COMMANDS)


def _write_thinking(level: str, model: str | None) -> Entries:
    named = model and model not in ("inherit", "fast") and "[" not in model
    return {"model": f"{model}[effort={level}]"} if named and level in ("low", "medium", "high") else {}


HOST = Host(
    id="cursor",
    name="Cursor",
    rank=11,
    project_root=".cursor",
    marks=(".cursor", ".cursorrules"),
    global_folder=GlobalFolder(".cursor"),
    dialect=LINES,
    reserved=("explore", "bash", "browser"),
    agent_files=AgentFiles(beside=(".cursor-plugin",)),
    keys=same_keys("name", "description") | {"tools": "readonly", "model": "model", "thinking": "model"},
    native={
        "readonly": Key("grant", bool, gains.RESTRAINS_IF_SET),
        **harmless("model"),
        **harmless("is_background", bool),
    },
    tools=_TOOLS,
    write_grant=lambda grant, skills: {} if grant.changes_things else {"readonly": True},
    read_grant=_read_grant,
    vendor=Vendor(("cursor",), ("composer-", "gpt-", "claude-", "gemini-", "fast", "inherit")),
    write_thinking=_write_thinking,
    skill_use=SkillUse("/{}"),
    habits=Habits(".cursor-plugin/plugin.json", ".cursor-plugin/marketplace.json", ("commands",)),
    delegation=Delegation(""),
    workflow_files=(WorkflowFile("commands", "{}.md", "/{}", workflow_files.CURSOR_COMMAND),),
)
