"""What reading a catalog needs to ask of the hosts, whose declarations lie above this package."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Protocol

from persona_catalog.library.grant import TOOLS, Bounds, Grant


@dataclass(frozen=True)
class Native:
    """A persona's keys for one host alone. None removes a key that would have been written."""

    keys: Mapping[str, Any] = field(default_factory=dict)
    bounds: Bounds | None = None
    """What the keys grant, if they stand in for the persona's `tools`."""
    powers: Grant = field(default_factory=Grant)
    """What the other keys confer."""
    ignored: tuple[str, ...] = ()
    """The keys that were given and are not among `keys`, since the host ignores them."""
    order: str = field(init=False, repr=False)
    """Makes two of these differ where only the order of a key's rules does, which two mappings would not."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "order", str(sorted(self.keys.items())))

    def grant(self, tools: Grant) -> Grant:
        """What a persona with `tools` may do on this host."""
        return (self.bounds.most if self.bounds else tools) | self.powers


class KnownHost(Hashable, Protocol):
    """The part of a host's declaration that reading a catalog needs."""

    @property
    def spellings(self) -> Mapping[str, Grant]:
        """Each tool name that the host's files may hold, with the most that it grants."""

    def read_native(self, keys: Mapping[str, Any]) -> Native:
        """A persona's keys for this host, checked, with what they grant. Raises `InvalidError`."""

    def read_command(self, keys: Mapping[str, Any], text: str) -> tuple[Mapping[str, Any], Grant]:
        """A command's keys as the host spells them, and its power with this text. Raises `InvalidError`."""


KnownHosts = Mapping[str, KnownHost]


def tool_named(name: str, hosts: KnownHosts) -> str | None:
    """The catalog's name for a tool as any host spells it, or None."""
    return name if name in TOOLS else _by_spelling(*hosts.values()).get(_plain(name))


@cache
def _by_spelling(*hosts: KnownHost) -> dict[str, str]:
    """The catalog's tools by each host's plain spelling. A name that grants more than one tool is left out."""
    tools: dict[str, str] = {}
    for host in hosts:
        for name, grant in host.spellings.items():
            if len(grant) == 1:
                for tool in grant:
                    tools[name] = tool
    by_spelling = {_plain(name): tool for name, tool in tools.items() if tool in TOOLS}
    return by_spelling | {_plain(tool): tool for tool in TOOLS}


def _plain(name: str) -> str:
    return re.sub("[_-]", "", name.strip().lower())
