"""What Pi's subagent extensions have in common."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from persona_catalog.hosts import gains, syntax, workflow_files
from persona_catalog.hosts.declaration import Delegation, GlobalFolder, Habits, Host, SkillUse, WorkflowFile, same_keys
from persona_catalog.hosts.dialects import PI_YAML, Entries
from persona_catalog.hosts.native import Key, harmless
from persona_catalog.hosts.toolset import Toolset, names_in
from persona_catalog.library.grant import PI_TOOLS, Bounds, Grant
from persona_catalog.library.overlay import PI_SUBAGENTS, split_thinking

NAMES = same_keys(*PI_TOOLS)
EXTENSIONS = Grant.of(["ext:*"])

_DEFAULT_TOOLS = Grant.of(["read", "bash", "edit", "write"])
_RESERVED = ("powershell", "codemode", "tool_search", "subagent", "inherit")
_ONE_TOOL = re.compile(r"ext:[^/]+/(\w[\w-]*)")
# Pi's own, and those that its subagent extensions bring. The workflow keeps its `/skill:` command.
_COMMANDS = """
    agents bug changelog clone compact copy debug export fork hotkeys import llama login logout mcp model name new
    parallel-cleanup parallel-research parallel-review prompt-workflow quit reload resume review-loop run scoped-models
    session settings share subagent-cost subagents thinking tree trust
"""
_WORKFLOW_FILES = (
    WorkflowFile("skills", "{}/SKILL.md", "/skill:{}", workflow_files.PI_SKILL, reserved="council-mode pi-subagents"),
    WorkflowFile(
        "prompts",
        "{}.md",
        "/{}",
        workflow_files.PI_PROMPT,
        "Pi drops the request's quotes and line breaks",
        reserved=_COMMANDS,
    ),
)

pi_host = partial(
    Host,
    project_root=".pi",
    global_folder=GlobalFolder(".pi/agent", (("PI_CODING_AGENT_DIR", ""),)),
    dialect=PI_YAML,
    family=PI_SUBAGENTS,
    skill_use=SkillUse("/skill:{}"),
    workflow_files=_WORKFLOW_FILES,
    habits=Habits(command_folders=("prompts",)),
    syntax=syntax.PI,
    command_keys=harmless("argument-hint"),
)


def by_tool_name(word: str) -> str | None:
    """The bare name of an extension's tool. None if it is a built-in's, since that would grant the built-in."""
    found = _ONE_TOOL.fullmatch(word)
    return found[1] if found and found[1] not in (*PI_TOOLS, *_RESERVED) else None


def comma_list(tools: Toolset, grant: Grant, skills: tuple[str, ...]) -> Entries:
    """The keys for a grant, on a host whose `tools` is a comma string."""
    return {} if "inherit" in grant else {"tools": ", ".join(tools.spell(grant))}


def defaults() -> Bounds:
    """What a child has if its extension passes no list on to Pi."""
    return Bounds(_DEFAULT_TOOLS, _DEFAULT_TOOLS | EXTENSIONS)


def example_host(*, tools: Toolset, native: Mapping[str, Key] | None = None, **facts: Any) -> Host:
    """Pi's example extension, or one that descends from it."""

    def read_grant(keys: Mapping[str, Any]) -> Bounds:
        return tools.read(keys["tools"]) if names_in(keys.get("tools")) else defaults()

    def write_grant(grant: Grant, skills: tuple[str, ...]) -> Entries:
        # With no list a child would lack `grep`, `find` and `ls`, but a list leaves the extensions' tools out.
        return comma_list(tools, tools.every if "inherit" in grant else grant, skills)

    return pi_host(
        tools=tools,
        write_grant=write_grant,
        read_grant=read_grant,
        reads_skills=True,
        delegation=Delegation("subagent", fixed={"agentScope": "both"}, style="lists"),
        native=native or EXAMPLE_NATIVE,
        **facts,
    )


def thinking_suffix(level: str, model: str | None) -> Entries:
    """The key for a level, on a host that takes it after the model's name."""
    return {"model": f"{split_thinking(model)[0]}:{level}"} if model else {}


EXAMPLE_TOOLS = Toolset(NAMES, spell_other=by_tool_name)
EXAMPLE_NATIVE = {"tools": Key("grant", str, gains.tool_list(EXAMPLE_TOOLS)), **harmless("model")}
