"""Cline CLI."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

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
from persona_catalog.hosts.toolset import Toolset, names_in
from persona_catalog.library.grant import Bounds, Grant

_COMMANDS = "account clear compact config fork help history mcp model plugins quit settings skills team theme undo"
_MAX_TOOL_NAME = 64
_NO_SKILL = "none"
"""Stands in for a skill's name. An empty list would open them all."""
_HOW_TO_CALL = "Each agent is a tool of its own. In a call below, the key is that tool and the value is its arguments."

_TOOLS = Toolset(
    {
        "read": "read_files",
        "grep": "search_codebase",
        "bash": "run_commands",
        "edit": "editor",
        "write": "editor",
        "web_fetch": "fetch_web_content",
    },
    aliases={"read_file": "read", "submit_and_exit": "", "attempt_completion": ""}
    | dict.fromkeys(("skills", "use_skill"), "skills")
    | dict.fromkeys(("search_files", "list_code_definition_names"), "grep")
    | dict.fromkeys(("bash", "execute_command", "list_files"), "bash")
    | dict.fromkeys(("apply_patch", "apply_diff", "replace_in_file", "write_to_file"), "edit write"),
    partial={"ask_question": "ask_user"},
    any_case=True,
    always=("skills",),
    skill_tool="skills",
)


def _tool_of(agent: str) -> str:
    """The name of the tool that calls an agent."""
    return "_".join(("subagent", *re.findall("[a-z0-9]+", agent.lower())))


def _write(entries: Entries, prompt: str) -> str:
    if len(_tool_of(entries.get("name", ""))) > _MAX_TOOL_NAME:
        raise UnwritableError(f"Cline CLI would rename its tool, whose name is over {_MAX_TOOL_NAME} characters")
    return YAML.write(entries, prompt)


def _write_grant(grant: Grant, skills: tuple[str, ...]) -> Entries:
    """The keys for a grant. Whatever `tools` says, a child can load every skill unless `skills` names some."""
    if "inherit" in grant:
        return {}
    names = _TOOLS.spell(grant)
    if "editor" in names:
        names += ("apply_patch",)  # which takes its place for some models
    if "skills" in grant:
        return {"tools": (*names, "skills")}
    return {"tools": names, "skills": skills or _NO_SKILL}


def _read_grant(keys: Mapping[str, Any]) -> Bounds:
    """What `tools` grants, and every skill if `skills` is missing or empty."""
    least, most = _TOOLS.read_list(keys)
    every_skill = Grant.of(["skills"])
    if "inherit" in most:
        return Bounds(least, most)
    return Bounds(least, most - every_skill if names_in(keys.get("skills")) else most | every_skill)


def _more_skills(name: str, old: gains.Power, new: gains.Power) -> Iterator[str]:
    """Each skill that is newly named, unless the child could already load them all."""
    if names_in(old.keys.get(name)):
        yield from gains.more_names(name, old, new)


HOST = Host(
    id="cline",
    name="Cline CLI",
    rank=12,
    tested=("3.0.76",),
    project_root=".cline",
    marks=(".cline", ".clinerules"),
    global_folder=GlobalFolder(".cline", (("CLINE_DIR", ""),)),
    suffix=".yml",
    dialect=YAML._replace(write=_write),
    agent_files=AgentFiles(other_suffixes=(".yaml",), ignores_other_keys=True),
    keys=same_keys("name", "description", "tools")
    | {"model": "modelId", "max_turns": "maxIterations", "skills": "skills"},
    native={
        "tools": Key("grant", Listed, gains.tool_list(_TOOLS)),
        "skills": Key("skills", Listed, _more_skills),
        "maxIterations": Key("limit", PositiveInt, gains.at_most(called="max_turns")),
        **harmless("modelId providerId"),
    },
    tools=_TOOLS,
    write_grant=_write_grant,
    read_grant=_read_grant,
    # An id means something only to the provider that the user chose, so config must say that it is meant for Cline.
    vendor=Vendor(("cline",), ()),
    skill_use=SkillUse("/{}"),
    habits=Habits(command_folders=("workflows",), commands_only_in_root=True),
    delegation=Delegation("subagent_NAME", task_key="prompt", note=_HOW_TO_CALL, tool_of=_tool_of),
    workflow_files=(
        WorkflowFile(
            "workflows",
            "{}.md",
            "/{}",
            workflow_files.CLINE_WORKFLOW,
            reserved=_COMMANDS,
            renamed=workflow_files.cline_name,
        ),
    ),
    syntax=syntax.PLAIN,
)
