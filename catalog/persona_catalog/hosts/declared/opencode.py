"""OpenCode, in the syntax of V1, which V2 also reads."""

from persona_catalog.hosts import opencode
from persona_catalog.hosts.declaration import GlobalFolder

_V2_CALL = "If you have a `subagent` tool in its place, use that, with `agent` for `subagent_type`."

HOST = opencode.host(
    id="opencode",
    name="OpenCode",
    rank=6,
    tested=("1.19.5", "2.2.5"),
    project_root=".opencode",
    marks=(".opencode", "opencode.json", "opencode.jsonc"),
    global_folder=GlobalFolder(".config/opencode", (("OPENCODE_CONFIG_DIR", ""), ("XDG_CONFIG_HOME", "opencode"))),
    dialect=opencode.DIALECT,
    reserved=opencode.BUILT_IN_AGENTS,
    agent_files=opencode.agent_files("opencode.json", "opencode.jsonc"),
    read_grant=opencode.read_grant,
    delegation=opencode.TASK._replace(note=_V2_CALL),
    workflow_files=opencode.ways("OpenCode"),
)
