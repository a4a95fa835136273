"""What Pi's subagent extensions have in common."""

import json
import re

from persona_catalog.hosts.declaration import Delegation, Folder, Toolset, same_keys
from persona_catalog.library.tools import PI_TOOLS

FOLDER = Folder(".pi/agent", (("PI_CODING_AGENT_DIR", ""),))
NAMES = same_keys(*PI_TOOLS)
PREREQUISITES = (
    "Pi, on Node 22.19 or later: `npm install -g @earendil-works/pi-coding-agent`.",
    "`rg` and `fd`, which Pi's `grep` and `find` tools run.",
)
TRUST = "A project's `.pi/prompts` makes Pi ask whether you trust the project. Agree once, or pass `--approve`."
WEB_TOOLS_CONFIG = json.dumps(
    {"pi_subagents": {"agents": {"researcher": {"tools": "read, grep, find, ls, ext:web/fetch_page"}}}}, indent=2
)

_RESERVED = ("powershell", "codemode", "tool_search", "subagent", "inherit")
_ONE_TOOL = re.compile(r"ext:[^/]+/(\w[\w-]*)")


def by_tool_name(selector: str) -> tuple[str, str] | None:
    """For a list that holds bare names. There a built-in's name would grant the built-in, so it is not passed on."""
    found = _ONE_TOOL.fullmatch(selector)
    return (found[1], found[1]) if found and found[1] not in (*PI_TOOLS, *_RESERVED) else None


# Pi's example extension, and those that descend from it.
EXAMPLE_TOOLS = Toolset(
    NAMES, lambda grant: ", ".join(grant.names), when_empty=("read", "bash", "edit", "write"), selector=by_tool_name
)
EXAMPLE_DELEGATION = Delegation("subagent", fixed={"agentScope": "both"}, style="lists")
EXAMPLE_WEB_TOOLS = (
    "Pi has no web tool. Name each of an extension's tools in your config as `ext:EXTENSION/TOOL`. The list replaces "
    "the persona's own. The child loads your extensions, but gets only the tools in the list, matched by name."
)
