"""What an agent's keys come to: its portable tools, the keys that can be carried, and what cannot.

The host's declaration says what a file grants. Each step here can only take away from that, or exclude the persona;
the one exception is a server that the file itself defines.
"""

import re
from dataclasses import dataclass, field
from typing import Any

from persona_catalog.hosts import HOSTS, LIKELIEST
from persona_catalog.hosts.declaration import Host
from persona_catalog.hosts.native import Blank, Listed, check_keys
from persona_catalog.hosts.toolset import is_off, is_on, mcp_parts, names_in, whole
from persona_catalog.library.document import InvalidError
from persona_catalog.library.grant import CHANGERS, Grant
from persona_catalog.library.known_hosts import tool_named
from persona_catalog.library.loose_yaml import Unparsed
from persona_catalog.sources.agents.frontmatter import plain_key
from persona_catalog.sources.agents.metadata import is_metadata, sounds_like_a_limit
from persona_catalog.sources.agents.privacy import is_private, key_name
from persona_catalog.sources.agents.tool_lists import UnreadableError, check_rules, read_names

_EVERYTHING = Grant.of(["inherit"])
_MEANT = {"allowedtools": "tools", "permissions": "permission", "deniedtools": "disallowedtools"}
_DENIALS = ("disallowedtools", "excludetools")
_SWITCHES = {"disable": is_on, "disabled": is_on, "enabled": is_off}
_GUARDS = re.compile(r"(?i)pre_?tool_?use|permissionrequest")
_SERVER_TOOLS = ("tools", "enabledtools", "includetools")
_SERVER_DENIALS = ("disabledtools", "excludetools")


@dataclass
class Reading:
    """What one agent's keys come to. `read_keys` fills it in, a key at a time."""

    host: Host
    keys: dict[str, Any] = field(default_factory=dict)
    """The host's own, in its spelling and types."""
    tools: Grant = field(default_factory=Grant)
    barred: Grant = field(default_factory=Grant)
    """What a limit that cannot be carried takes away."""
    own_grant: bool = True
    """Whether `keys` may stand in for `tools` on their host."""
    servers: list[str] = field(default_factory=list)
    """Those that the file defined, and the user must now set up."""
    refused: list[str] = field(default_factory=list)
    """The tool names for which its host would not load the file."""
    unknown: list[str] = field(default_factory=list)
    """The keys that its own host ignores. They might have been meant as limits, so no other host gets it."""
    dropped: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    """Why it will not come back the same."""
    exclusions: list[str] = field(default_factory=list)

    def bar(self, tools: Grant) -> None:
        """Take `tools` away. The file's own keys then no longer stand in for the grant on its host."""
        self.barred |= tools
        self.own_grant = False

    def unreadable(self, reason: str) -> None:
        """Exclude the persona. It is left no tools, so that changing its status alone grants nothing."""
        self.exclusions.append(reason)
        self.bar(_EVERYTHING)


def read_keys(host: Host, keys: dict[str, Any]) -> Reading:
    """Read an agent's keys as `host` would, and work out the tools that it may have on any host."""
    reading = Reading(host)
    spelling = {plain_key(key): key for key in host.native}
    rules = host.agent_files.rules
    others = {}
    for key, value in keys.items():
        plain = plain_key(key)
        own = spelling.get(plain) or spelling.get(_MEANT.get(plain, ""))
        if not own or (own != key and own in keys):
            others[key] = value
            continue
        if rules and own == rules.key:
            value = rules.as_map(value)
        _read_own(reading, own, value)
        if own != key:
            reading.changes.append(f"`{key}` becomes `{own}`, which {host.name} heeds")
    granted = Grant()
    for key, value in others.items():
        if plain_key(key) == "mcpservers":
            granted |= _read_servers(reading, key, value)
        else:
            _read_other(reading, key, value)
    surely_granted = host.read(reading.keys).least | granted
    reading.tools = whole(surely_granted - reading.barred)
    return reading


def _read_own(reading: Reading, key: str, value: Any) -> None:
    """Keep one of the host's own keys, unless it is invalid or seems to hold a secret."""
    try:
        checked = _checked_value(reading, key, value)
    except UnreadableError as error:
        _drop_invalid(reading, key, f"`{key}` {error}")
        return
    except InvalidError:
        _drop_invalid(reading, key, f"`{key}` is not valid for {reading.host.name}")
        return
    if checked is None:
        return
    if not is_private(checked):
        reading.keys[key] = checked
        return
    reading.dropped.append(key)
    reading.changes.append(f"`{key}` is left out, as it seems to hold an address or a secret")
    if reading.host.native[key].kind == "grant":
        # It still limits the tools, but is not published in place of them.
        reading.keys[key] = checked
        reading.own_grant = False


def _checked_value(reading: Reading, key: str, value: Any) -> Any:
    """The value of a host's own key, in its type, or None if there is nothing to keep.

    Raises `UnreadableError` or `InvalidError`.
    """
    host = reading.host
    declared = host.native[key]
    is_tool_list = plain_key(key) in _DENIALS or (key == "tools" and host.keys.get("tools") == key)
    if is_tool_list:
        value = _read_list(reading, key, value)
        if not value:
            return None
    elif isinstance(value, Unparsed) and "\n" in value:
        raise UnreadableError("is not valid YAML")
    if isinstance(value, list) and key != "model" and host.family and declared.type is not Listed:
        value = ", ".join(map(str, value))
    if value is None and declared.type is Blank:
        value = ""
    checked = check_keys(host.native, {key: value})[key]
    if declared.kind == "grant" and host.agent_files.rules:
        check_rules(host, key, checked)
    return checked


def _drop_invalid(reading: Reading, key: str, reason: str) -> None:
    """Leave out one of the host's own keys. If it could have been a limit, the persona is excluded."""
    reading.dropped.append(key)
    if reading.host.native[key].kind in ("harmless", "skills"):
        reading.changes.append(reason)
    else:
        reading.unreadable(reason)


def _read_list(reading: Reading, key: str, value: Any) -> Any:
    """A list as its host reads it. An empty one is left to `tools: none`, as some hosts take it for every tool."""
    host = reading.host
    names = read_names(host, value, denies=key != "tools")
    as_typed = names_in(value)
    is_as_typed = names in (as_typed, " ".join(as_typed).split())
    if not is_as_typed and type(value) in (str, list):
        reading.changes.append(f"`{key}` is mended, so that {host.name} reads it as it was meant")
    names = _without_refused(reading, names)
    says_none = names == ["none"] and "none" not in host.spellings
    if key == "tools" and (not names or says_none):
        reading.bar(_EVERYTHING)
        return []
    if isinstance(value, list) or host.native[key].type == list[str]:
        return names
    return ", ".join(names)


def _without_refused(reading: Reading, names: list[str]) -> list[str]:
    """A list without the names for which its host would refuse the whole file."""
    host = reading.host
    for name in dict.fromkeys(names):
        if names != ["none"] and not host.tools.accepts(name):
            bare, bracket, _ = name.partition("(")
            shown = key_name(bare)
            if bracket:
                shown += "(...)"
            meant = host.tools.names.get(tool_named(name, HOSTS) or "")
            hint = f" (did you mean `{meant}`?)" if meant else ""
            reading.refused.append(shown)
            reading.changes.append(
                f"{host.name} refuses the whole file for the tool `{shown}`, which is left out{hint}"
            )
    return list(filter(host.tools.accepts, names))


def _read_other(reading: Reading, key: str, value: Any) -> None:
    """Read a key that is not the host's own. One that was meant as a limit is kept to, though the host ignores it."""
    host = reading.host
    plain = plain_key(key)
    name = key_name(key)
    if plain in _SWITCHES and (is_on(value) or is_off(value)):
        if _SWITCHES[plain](value):
            reading.exclusions.append(f"its author switched it off with `{name}`")
    elif plain == "status" and value == "excluded":
        reading.exclusions.append("its author switched it off with `status`")
    elif plain == "readonly":
        if not is_off(value) and host.read(reading.keys).most.changes_things:
            reading.bar(CHANGERS)
            reading.changes.append(f"`{name}` now takes its shell and write tools, though {host.name} ignores it")
    elif plain in ("tools", "allowedtools") and host.tools.enforces == "read-only":
        _read_ignored_list(reading, name, value)
    elif plain == "hooks":
        _read_hooks(reading, value)
    else:
        _drop_unknown(reading, key, value)


def _drop_unknown(reading: Reading, key: str, value: Any) -> None:
    """Leave out a key that cannot be carried. If it might be a limit, keep the persona to its host or exclude it."""
    host = reading.host
    name = key_name(key)
    reading.dropped.append(name)
    if plain_key(key) == "package":
        reading.changes.append(f"`{name}` is left out, as the catalog's prefix takes its place")
    elif is_metadata(key, value):
        if host.agent_files.passes_keys_on:
            reading.changes.append(f"`{name}` is left out, which {host.name} passed on to the model's provider")
    elif host.agent_files.ignores_other_keys and not sounds_like_a_limit(key, value):
        reading.unknown.append(name)
    else:
        reading.unreadable(f"`{name}` might be a limit, and is not a key that can be carried to {host.name}")


def _read_ignored_list(reading: Reading, key: str, value: Any) -> None:
    """Keep to a list of tools on a host that has none. Such a list was most likely written for another host."""
    try:
        names = read_names(LIKELIEST, value, denies=False)
    except UnreadableError as error:
        reading.unreadable(f"`{key}` {error}")
        return
    if names != ["*"]:
        tools = [tool_named(name, HOSTS) for name in names]
        listed = Grant.of(tool for tool in tools if tool)
        reading.bar(reading.host.tools.every - listed)
        reading.changes.append(f"`{key}` now limits it, though {reading.host.name} ignores that key")


def _read_hooks(reading: Reading, hooks: Any) -> None:
    """Drop the hooks, and bar each tool that one of them may veto."""
    reading.dropped.append("hooks")
    if isinstance(hooks, dict):
        hooks = {event: entries for event, entries in hooks.items() if entries}
    if hooks:
        reading.changes.append("hooks are never carried")
    if isinstance(hooks, dict) and any(plain_key(event).endswith(("tools", "mode", "only")) for event in hooks):
        reading.unreadable("a limit is indented under `hooks`")
    if not _GUARDS.search(str(hooks)):
        return
    tools = reading.host.tools.read(_guarded_names(hooks)).most
    if "inherit" in tools or any(word.startswith("tool:") for word in tools):
        reading.unreadable("a hook guards its tools, and hooks are never carried")
    else:
        reading.bar(tools)


def _guarded_names(hooks: Any) -> list[str]:
    """The names of the tools that hooks may veto. Where that cannot be told, it is `*`."""
    if not isinstance(hooks, dict):
        return ["*"]
    guards = []
    for event, entries in hooks.items():
        if _GUARDS.fullmatch(event):
            guards += entries if isinstance(entries, list) else [entries]
    names = []
    for guard in guards:
        matcher = guard.get("matcher") if isinstance(guard, dict) else None
        for part in re.split("[|,]", str(matcher or "*").strip("^()$")):
            name = part.strip()
            names.append("mcp__*" if name.startswith("mcp__") else name)
    return names or ["*"]


def _read_servers(reading: Reading, key: str, value: Any) -> Grant:
    """What a file's own MCP servers add to the grant. Only their names are taken."""
    reading.dropped.append(key)
    if value:
        reading.changes.append(f"`{key}` is never carried: set its servers up in {reading.host.name}")
    granted = Grant()
    for name, server in _servers_in(value):
        if not isinstance(server, dict):
            reading.unreadable(f"`{key}` cannot be read")
            continue
        settings = {plain_key(inner): setting for inner, setting in server.items()}
        words = _server_words(name, settings)
        if key_name(name) != name or not all(map(mcp_parts, words)) or is_private(words):
            reading.unreadable(f"`{key}` cannot be read")
        elif is_off(settings.get("enabled")) or any(settings.get(denial) for denial in _SERVER_DENIALS):
            reading.unreadable(f"`{key}` takes tools away, and is never carried")
        else:
            granted |= _grant_server(reading, name, words)
    return granted


def _servers_in(value: Any) -> list[tuple[str, Any]]:
    """Each server's name and settings, from a text of names, a mapping, or a list of names and mappings."""
    items: list[Any]
    if type(value) is str:  # `Unparsed` text is not split into names
        items = names_in(value)
    elif isinstance(value, list):
        items = value
    else:
        items = [value or {}]
    servers: list[tuple[str, Any]] = []
    for item in items:
        if isinstance(item, dict):
            servers += item.items()
        else:
            servers.append((str(item), {}))
    return servers


def _server_words(name: str, settings: dict[str, Any]) -> list[str]:
    """A grant's words for the tools that a server's settings choose, or else for the whole server."""
    for key in _SERVER_TOOLS:
        if key in settings:
            return [f"mcp:{name}" if tool == "*" else f"mcp:{name}/{tool}" for tool in names_in(settings[key])]
    return [f"mcp:{name}"]


def _grant_server(reading: Reading, name: str, words: list[str]) -> Grant:
    """What a server that the file defines adds to the grant. On most hosts the file's list of tools decides."""
    host = reading.host
    listed = reading.keys.get("tools")
    if listed is not None:
        all_of_it = host.tools.spell_other(f"mcp:{name}")
        if host.agent_files.grants_own_servers or all_of_it in names_in(listed):
            names = [one for one in names_in(listed) if one != all_of_it]
            names += host.tools.spell(Grant.of(words))
            reading.keys["tools"] = names if isinstance(listed, list) else ", ".join(names)
    most = host.read(reading.keys).most
    if most.reaches(f"mcp:{name}"):
        reading.servers.append(name)
    return whole(Grant(frozenset(word for word in words if word in most), most.denied))
