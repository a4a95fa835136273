"""Pi with nicobailon's `pi-subagents`."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic import NonNegativeInt

from persona_catalog.hosts import pi
from persona_catalog.hosts.declaration import Delegation, Skills, same_keys
from persona_catalog.hosts.dialects import Entries
from persona_catalog.hosts.native import Blank, Key, Switch, guard
from persona_catalog.hosts.package_format import PackageFormat
from persona_catalog.hosts.toolset import Toolset, mcp_parts, names_in, without
from persona_catalog.library.grant import Bounds, Grant

_SWITCHES = "inheritProjectContext inheritGlobalContext inheritSkills advertise async fast defaultProgress"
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
    listed = _TOOLS.read(keys["tools"]) if "tools" in keys else pi.defaults()
    least, most = without(listed, _TOOLS.read_denied(keys.get("excludeTools")))
    # It gives a child only the path of a skill, and `read` to open it.
    return Bounds(
        least, most | Grant.of(["read"]) if most and names_in(keys.get("skills") or keys.get("skill")) else most
    )


def _write_skills(skills: Skills) -> Entries:
    return {"inheritSkills": skills} if isinstance(skills, bool) else {"skills": ", ".join(skills)}


HOST = pi.pi_host(
    id="pi-nicobailon",
    name="Pi with nicobailon's pi-subagents",
    rank=2,
    tested=("0.88.1",),
    reserved=tuple(_BUILT_IN.split()),
    keys=same_keys("name", "description", "tools", "model", "thinking", "skills"),
    native={
        "tools": Key("grant"),
        "excludeTools": Key("grant"),
        "extensions": Key("grant", Blank),
        "allowNestedSubagents": Key("power", bool, adds=("delegation",), safe=("false",)),
        "defaultContext": Key("power", safe=("fresh",)),
        "output": Key(
            "power", Switch, adds=("tool:output file",), safe=("false",)
        ),  # the extension writes the report to this file
        "defaultReads": Key("power"),
        "thinking": Key(type=Switch),
        **dict.fromkeys(("timeoutMs", "toolTimeoutMs"), Key(type=NonNegativeInt)),
        "maxSubagentDepth": Key(type=NonNegativeInt, guards=guard("delegation")),
        **dict.fromkeys(_SWITCHES.split(), Key(type=bool)),
        **dict.fromkeys(("model", "skills", "skill", "systemPromptMode", "outputMode", "acceptanceRole"), Key()),
        **dict.fromkeys(("interactive", "completionGuard"), Key(type=bool)),
        "allowedAgents": Key(guards=guard("delegation")),
        "aliases": Key(),
    },
    extras=lambda grant: {"inheritProjectContext": True, "advertise": True},
    tools=_TOOLS,
    write_grant=partial(pi.comma_list, _TOOLS),
    read_grant=_read_grant,
    write_thinking=lambda level, model: {"thinking": level},
    write_skills=_write_skills,
    reads_skills=True,
    delegation=Delegation("subagent", fixed={"async": False}, style="script"),
    package=PackageFormat(
        manifests={"package.json": {"private": True, "pi": _PACKAGE_FOLDERS}},
        install=("pi install {source}",),
        update=("pi update --extensions",),
        from_npm=True,
    ),
)
