"""Pi with the subagent extension from its own examples."""

from persona_catalog.hosts import pi
from persona_catalog.hosts.agent_files import AgentFiles
from persona_catalog.hosts.declaration import same_keys

HOST = pi.example_host(
    id="pi-example",
    name="Pi with its example extension",
    rank=3,
    tested=("1.11.0",),
    # The safest guess among Pi's extensions, since it adds nothing to a list of tools.
    agent_files=AgentFiles(likelihood=1),
    keys=same_keys("name", "description", "tools", "model") | {"thinking": "model"},
    tools=pi.EXAMPLE_TOOLS,
    write_thinking=pi.thinking_suffix,
    parallel_max=8,
)
