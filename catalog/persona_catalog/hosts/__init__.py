"""One declaration per host, and the agent file that it gives a persona."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from persona_catalog.hosts.declaration import Host

DEFAULT_HOST = "pi-tintinweb"


def _discover() -> dict[str, Host]:
    modules = (path.stem for path in (Path(__file__).parent / "declared").glob("[a-z]*.py"))
    hosts: list[Host] = [import_module(f"{__name__}.declared.{module}").HOST for module in modules]
    return {host.id: host for host in sorted(hosts, key=lambda host: (host.rank, host.id))}


HOSTS: Mapping[str, Host] = _discover()
LIKELIEST = max(HOSTS.values(), key=lambda host: host.agent_files.likelihood)
"""The host that a file is taken to be for, if nothing tells."""
