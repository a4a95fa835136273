"""What a host makes of an agent file, beside what was asked for. It goes by reading the file's keys back."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic_core import to_json

from persona_catalog.hosts.declaration import Host
from persona_catalog.hosts.gains import Power
from persona_catalog.library.grant import Grant

_CAUSES = {
    "tools": "cannot keep it to its list of tools",
    "read-only": "has no limit between read-only and everything",
    "nothing": "cannot keep an agent from writing",
}


class Fit(NamedTuple):
    """What a host grants for an agent file, beside what was asked for."""

    power: Power
    added: Grant
    missing: Grant
    host_tools: tuple[str, ...]
    fault: str
    """Why the persona must be held back; empty if it need not."""

    @property
    def grant(self) -> Grant:
        return self.power.grant


def fit_of(host: Host, wanted: Grant, keys: Mapping[str, Any], with_skills: bool) -> Fit:
    """Read an agent file's keys back as its host would, and compare that with the `wanted` tools."""
    relevant = {name: value for name, value in keys.items() if name not in ("name", "description")}
    return _fit(host, wanted, to_json(relevant), with_skills)


@lru_cache(maxsize=1024)
def _fit(host: Host, wanted: Grant, keys: bytes, with_skills: bool) -> Fit:
    """`fit_of`, cached, since most personas of a catalog share their keys with many others."""
    entries = json.loads(keys)
    grant = host.grant_of(entries, wanted)
    stood_in_for = Grant.of(tool for tool, other in host.tools.stand_ins.items() if other in grant)
    missing = Grant.of(word for word in wanted.words - {"inherit"} if word not in grant | stood_in_for)
    seen = host.tools.seen(grant, with_skills)
    return Fit(host.power(entries, grant), grant.beyond(wanted), missing, seen, _fault(host, wanted, grant))


def _fault(host: Host, wanted: Grant, grant: Grant) -> str:
    """Why the host would give write access or a shell that was not asked for. Empty if it would not."""
    cause = _CAUSES[host.tools.enforces]
    if grant.writes and not wanted.writes:
        gain = "write access"
    elif "bash" in grant and "bash" not in wanted:
        gain = "a shell"
        if host.tools.enforces == "nothing":
            cause = "cannot keep the shell from an agent that reads"
    else:
        return ""
    return f"{host.name} {cause}, so this persona would get {gain}"
