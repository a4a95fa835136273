"""Pi with "Subagent roles", a fork of the example extension."""

from dataclasses import replace

from persona_catalog.hosts import gains, pi
from persona_catalog.hosts.declaration import same_keys
from persona_catalog.hosts.native import Key

HOST = pi.example_host(
    id="pi-roles",
    name="Pi with Subagent roles",
    rank=5,
    run_once="commit cc5a8d3",
    keys=same_keys("name", "description", "tools", "model") | {"thinking": "model"},
    native=pi.EXAMPLE_NATIVE | {"interactive": Key("limit", bool, gains.OFF_UNLESS_SET)},
    extras=lambda grant: {"interactive": True} if "ask_user" in grant.words else {},
    tools=replace(pi.EXAMPLE_TOOLS, names=pi.NAMES | same_keys("ask_user")),
    write_thinking=pi.thinking_suffix,
    parallel_max=8,
)
