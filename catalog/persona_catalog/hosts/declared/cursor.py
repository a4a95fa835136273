"""Cursor."""

from persona_catalog.hosts.declaration import Delegation, Folder, Guide, Host, Toolset, Vendor, same_keys
from persona_catalog.hosts.dialects import line_markdown
from persona_catalog.library.tools import PI_TOOLS, access_of

HOST = Host(
    id="cursor",
    name="Cursor",
    rank=11,
    tested=(),
    evidence="Not run. Its files are written for the parser in `@cursor/sdk` 1.5.3; tool names are the catalog's.",
    project_root=".cursor",
    global_folder=Folder(".cursor"),
    keys=same_keys("name", "description", "model") | {"tools": "readonly"},
    tools=Toolset(
        same_keys(*PI_TOOLS, "web_fetch", "web_search"),
        lambda grant: access_of(grant.tools) == "read-only" or None,
        enforces="read-only",
    ),
    vendor=Vendor(("cursor",), ("composer-", "gpt-", "claude-", "gemini-", "fast", "inherit")),
    write=line_markdown,
    delegation=Delegation(""),
    guide=Guide(
        summary="An agent is either read-only or has every tool.",
        prerequisites=("The Cursor editor or its CLI.",),
        install=(),
        precedence="Cursor reads the project's folder and the global one, and `.claude/agents` as well.",
        calling="Ask for an agent by name.",
        limits=(
            "There is no list of tools. A persona that may run commands but not edit is held back.",
            "A model must be one of Cursor's, as `cursor/id`; any other is left out, with a notice.",
        ),
        traps=(
            "Frontmatter is not read as YAML: each line is split at its first colon. Quotes stay in the value, `>-` "
            'becomes the description, and `readonly: "true"` is not read-only.',
        ),
    ),
)
