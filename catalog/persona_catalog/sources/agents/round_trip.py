"""A draft compiled back for the host that it came from: what `native` must say, and what still differs."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from persona_catalog.compile.agents import compile_agent
from persona_catalog.compile.model import HeldBack, Item, Naming, Target
from persona_catalog.config.settings import NO_SETTINGS
from persona_catalog.hosts.declaration import Host
from persona_catalog.hosts.native import check_keys
from persona_catalog.hosts.toolset import names_in
from persona_catalog.library.grant import Grant
from persona_catalog.library.model import Persona
from persona_catalog.sources.agents.reading import Reading


def native_keys(reading: Reading, skills: tuple[str, ...]) -> dict[str, Any]:
    """The original's keys where translation gives something else, and None for those that it would add."""
    host = reading.host
    keys = reading.keys
    translated = _translated(host, reading.tools, skills)
    differing = _differing(keys, translated)
    # Where the grant differs, the ignored keys stay, to show what it was meant to be.
    if host.grant_keys.isdisjoint(differing):
        differing = [key for key in differing if key not in host.ignored_keys]
    # One key of the grant stands in for the whole translation of `tools`, so they go together or not at all.
    if not reading.own_grant or host.grant_keys.isdisjoint(differing):
        return {key: keys.get(key) for key in differing if key not in host.grant_keys}
    own = host.grant_keys.intersection(keys) or host.grant_keys.intersection(differing)
    wanted = own.union(key for key in differing if key not in host.grant_keys)
    extras = host.extras(host.read(keys).most)
    native = {key: keys.get(key) for key in (*keys, *differing) if key in wanted}
    for key, added in extras.items():
        if key in host.native and keys.get(key) != added:
            native[key] = keys.get(key)
    return native


def differences(reading: Reading, persona: Persona, output: Item) -> list[str]:
    """Why `output`, the export of `persona`, is not the agent that was read. Empty if it is."""
    host = reading.host
    if persona.name in host.reserved:
        return [f"under a prefix it no longer stands in for {host.name}'s own `{persona.name}`", *reading.changes]
    written = _keys_of(host, output)
    differing = [key for key in _differing(reading.keys, written) if key not in host.ignored_keys]
    if "tools" not in reading.keys and not reading.own_grant and not persona.tools:
        differing = [key for key in differing if key not in host.grant_keys]  # an empty list, as this host spells it
    return reading.changes or [f"`{key}` would differ" for key in differing]


@lru_cache(maxsize=256)
def _translated(host: Host, tools: Grant, skills: tuple[str, ...]) -> Mapping[str, Any]:
    """The keys that an export to `host` writes for these tools and skills. Empty if it would be held back."""
    prompt = "A prompt that is long enough for every host."
    persona = Persona("draft", "Draft.", prompt, category="", tools=tools, skills=skills)
    output = compile_agent(Target(host, unenforced=[persona.name]), persona, Naming("", ()), NO_SETTINGS)
    return {} if isinstance(output, HeldBack) else _keys_of(host, output)


def _keys_of(host: Host, output: Item) -> dict[str, Any]:
    """The host's own keys in an exported file, other than its name."""
    written = host.dialect.read(output.file.content.decode()) or {}
    keys = {key: value for key, value in written.items() if key in host.native and key != "name"}
    # The rules that are written for a list of tools can be longer than a persona's own may be.
    rules_key = host.agent_files.rules.key if host.agent_files.rules else None
    return keys | check_keys(host.native, {key: value for key, value in keys.items() if key != rules_key})


def _differing(original: Mapping[str, Any], written: Mapping[str, Any]) -> list[str]:
    """The keys whose values mean different things in the two."""
    keys = dict.fromkeys((*original, *written))
    return [key for key in keys if _meaning(key, original.get(key)) != _meaning(key, written.get(key))]


def _meaning(key: str, value: Any) -> Any:
    """A value in a form to compare, in which the order of names does not count and that of rules does."""
    if isinstance(value, str | list) and key.lower().endswith(("tools", "skills")):
        return set(names_in(value))
    return repr(value) if isinstance(value, dict) else value
