"""Pi with `henyo-pi-subagent`."""

from persona_catalog.hosts import pi
from persona_catalog.hosts.agent_files import AgentFiles
from persona_catalog.hosts.declaration import same_keys

HOST = pi.example_host(
    id="pi-henyo",
    name="Pi with henyo-pi-subagent",
    rank=4,
    agent_files=AgentFiles(in_settings="henyo-pi"),
    keys=same_keys("name", "description", "tools", "model"),
    tools=pi.EXAMPLE_TOOLS,
    parallel_max=1,
)
