"""Pi with nicobailon's `pi-subagents`."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic import NonNegativeInt

from persona_catalog.hosts import gains, pi
from persona_catalog.hosts.agent_files import AgentFiles
from persona_catalog.hosts.declaration import Delegation, Skills, SkillUse, same_keys
from persona_catalog.hosts.dialects import Entries
from persona_catalog.hosts.native import Blank, Key, Switch, harmless
from persona_catalog.hosts.package_format import PackageFormat
from persona_catalog.hosts.toolset import Toolset, mcp_parts, names_in, without
from persona_catalog.library.grant import Bounds, Grant

_BUILT_IN = """
    scout researcher worker reviewer oracle delegate evidence-auditor
    claude-code claude-code-writer codex-exec codex-exec-writer cursor-agent cursor-agent-writer
"""
_PACKAGE_FOLDERS = {"prompts": ["./prompts"], "skills": ["./skills"], "subagents": {"agents": ["./agents"]}}

_TOOLS = Toolset(
    pi.NAMES,
    aliases={"contact_supervisor": "", "subagent": "delegation"},
    spell_other=lambda word: word if mcp_parts(word) else pi.by_tool_name(word),
    read_other=lambda name: name if mcp_parts(name) else None,
    mcp_needs_setup=True,
    always=("contact_supervisor",),
    hides=lambda names: () if names else ("contact_supervisor",),
)


def _read_grant(keys: Mapping[str, Any]) -> Bounds:
    """What `tools` grants, less `excludeTools`. A child with a skill gets only its path, and `read` to open it."""
    listed = _TOOLS.read(keys["tools"]) if "tools" in keys else pi.defaults()
    least, most = without(listed, _TOOLS.read_denied(keys.get("excludeTools")))
    if most and names_in(keys.get("skills") or keys.get("skill")):
        most |= Grant.of(["read"])
    return Bounds(least, most)


def _write_skills(skills: Skills) -> Entries:
    return {"inheritSkills": skills} if isinstance(skills, bool) else {"skills": ", ".join(skills)}


HOST = pi.pi_host(
    id="pi-nicobailon",
    name="Pi with nicobailon's pi-subagents",
    rank=2,
    tested=("0.88.1",),
    reserved=tuple(_BUILT_IN.split()),
    agent_files=AgentFiles(in_settings=":pi-subagents"),
    keys=same_keys("name", "description", "tools", "model", "thinking", "skills"),
    native={
        "tools": Key("grant", str, gains.tool_list(_TOOLS)),
        "excludeTools": Key("grant", str, gains.denied_tools(_TOOLS)),
        "extensions": Key("grant", Blank, gains.unless_added),
        "allowNestedSubagents": Key("power", bool, gains.OFF_UNLESS_SET, adds=("delegation",), safe=("false",)),
        "defaultContext": Key("power", str, gains.ranked((gains.UNSET, "fresh"), "fork"), safe=("fresh",)),
        # The extension writes the report to this file.
        "output": Key("power", Switch, gains.unless_removed, adds=("tool:output file",), safe=("false",)),
        "defaultReads": Key("power", str, gains.more_names),
        "aliases": Key("power", str, gains.more_names),  # calls that were meant for another name reach it
        "skills": Key("skills", str, gains.more_names),
        "skill": Key("skills", str, gains.more_names),
        "inheritSkills": Key("skills", bool, gains.OFF_UNLESS_SET),
        "timeoutMs": Key("limit", NonNegativeInt, gains.at_most(30 * 60 * 1000)),
        "toolTimeoutMs": Key("limit", NonNegativeInt, gains.at_most()),
        "maxSubagentDepth": Key(
            "limit", NonNegativeInt, gains.at_most(zero_is_unlimited=False), restrains="delegation"
        ),
        "allowedAgents": Key("limit", str, gains.wider_choice, restrains="delegation"),
        "advertise": Key("limit", bool, gains.OFF_UNLESS_SET),
        "defaultProgress": Key("limit", bool, gains.OFF_UNLESS_SET),  # it then keeps a file of progress
        "inheritProjectContext": Key("limit", bool, gains.RESTRAINS_IF_SET),
        "inheritGlobalContext": Key("limit", bool, gains.OFF_UNLESS_SET),
        "acceptanceRole": Key("limit", str, gains.ranked("read-only", gains.UNSET, "writer")),
        "completionGuard": Key("limit", bool, gains.ranked("true", gains.UNSET, "false")),
        **harmless("thinking", Switch),
        **harmless("async fast interactive", bool),
        **harmless("model systemPromptMode outputMode"),
    },
    extras=lambda grant: {"inheritProjectContext": True, "advertise": True},
    tools=_TOOLS,
    write_grant=partial(pi.comma_list, _TOOLS),
    read_grant=_read_grant,
    write_thinking=lambda level, model: {"thinking": level},
    write_skills=_write_skills,
    reads_skills=True,
    skill_use=SkillUse("/skill:{}", shows_folder=True),
    delegation=Delegation("subagent", fixed={"async": False}, style="script"),
    package=PackageFormat(
        manifests={"package.json": {"private": True, "pi": _PACKAGE_FOLDERS}},
        install=("pi install {source}",),
        update=("pi update --extensions",),
        from_npm=True,
    ),
)
