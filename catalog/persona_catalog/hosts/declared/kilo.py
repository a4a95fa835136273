"""Kilo CLI, a fork of OpenCode."""

import re
from collections.abc import Mapping
from typing import Any

from persona_catalog.hosts import opencode
from persona_catalog.hosts.declaration import GlobalFolder
from persona_catalog.library.grant import Bounds, Grant

_COMMANDS = """
    about agents auto-approve caffeinate compact connect copy copy-session cost-alert debug diff editor exit export fork
    help indexing mcps memory models move new org privacy process profile redo reload remote rename resume-claude
    resume-codex sandbox sessions share skills status teams themes thinking timeline timestamps undo unshare usage
    variants vim warp workspaces
"""


def _read_grant(keys: Mapping[str, Any]) -> Bounds:
    """What the rules grant in OpenCode, and perhaps a shell if they leave Kilo's other tool for commands."""
    least, most = opencode.read_grant(keys)
    if opencode.may_call("background_process", keys):
        most |= Grant.of(["bash"])
    return Bounds(least, most)


HOST = opencode.host(
    id="kilo",
    name="Kilo CLI",
    rank=14,
    tested=("7.7.9",),
    project_root=".kilo",
    marks=(".kilo", ".kilocode", "kilo.json", "kilo.jsonc"),
    global_folder=GlobalFolder(".config/kilo", (("KILO_CONFIG_DIR", ""), ("XDG_CONFIG_HOME", "kilo"))),
    dialect=opencode.DIALECT,
    fills_in=re.compile(r"\{(?:env|file):[^}]+\}"),
    reserved=(*opencode.BUILT_IN_AGENTS, "code", "ask", "debug", "orchestrator"),
    agent_files=opencode.agent_files("kilo.json", "kilo.jsonc"),
    read_grant=_read_grant,
    delegation=opencode.TASK,
    workflow_files=opencode.ways("Kilo CLI", _COMMANDS),
)
