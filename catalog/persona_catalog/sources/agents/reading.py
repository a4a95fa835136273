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
        self.barred |= tools
        self.own_grant = False

    def unreadable(self, reason: str) -> None:
        """Exclude the persona. It is left no tools, so that changing its status alone grants nothing."""
        self.exclusions.append(reason)
        self.bar(_EVERYTHING)


def read_keys(host: Host, keys: dict[str, Any]) -> Reading:
    reading = Reading(host)
    spelling = {plain_key(key): key for key in host.native}
    rules, others = host.agent_files.rules, {}
    for key, value in keys.items():
        own = spelling.get(plain_key(key)) or spelling.get(_MEANT.get(plain_key(key), ""))
        if own and (own == key or own not in keys):
            _read_own(reading, own, rules.as_map(value) if rules and own == rules.key else value)
            reading.changes += [f"`{key}` becomes `{own}`, which {host.name} heeds"] if own != key else []
        else:
            others[key] = value
    granted = Grant()
    for key, value in others.items():
        if plain_key(key) == "mcpservers":
            granted |= _read_servers(reading, key, value)
        else:
            _read_other(reading, key, value)
    reading.tools = whole((host.read(reading.keys).least | granted) - reading.barred)
    return reading


def _read_own(reading: Reading, key: str, value: Any) -> None:
    host, declared = reading.host, reading.host.native[key]
    is_list = plain_key(key) in _DENIALS or (key == "tools" and host.keys.get("tools") == key)
    try:
        if not is_list and isinstance(value, Unparsed) and "\n" in value:
            raise UnreadableError("is not valid YAML")
        if is_list and not (value := _read_list(reading, key, value)):
            return None
        if isinstance(value, list) and key != "model" and host.family and declared.type is not Listed:
            value = ", ".join(map(str, value))
        checked = check_keys(host.native, {key: "" if value is None and declared.type is Blank else value})[key]
        if declared.kind == "grant" and host.agent_files.rules:
            check_rules(host, key, checked)
    except (UnreadableError, InvalidError) as error:
        reason = f"`{key}` {error if isinstance(error, UnreadableError) else f'is not valid for {host.name}'}"
        reading.dropped.append(key)
        if declared.kind in ("harmless", "skills"):
            return reading.changes.append(reason)
        return reading.unreadable(reason)
    if is_private(checked):
        reading.dropped.append(key)
        reading.changes.append(f"`{key}` is left out, as it seems to hold an address or a secret")
        if declared.kind == "grant":
            reading.keys[key] = checked
            reading.bar(Grant())
    elif checked is not None:
        reading.keys[key] = checked
    return None


def _read_list(reading: Reading, key: str, value: Any) -> Any:
    """A list as its host reads it. An empty one is left to `tools: none`, as some hosts take it for every tool."""
    names = read_names(reading.host, value, denies=key != "tools")
    if names != names_in(value) and names != " ".join(names_in(value)).split() and type(value) in (str, list):
        reading.changes.append(f"`{key}` is mended, so that {reading.host.name} reads it as it was meant")
    names = _without_refused(reading, names)
    if key == "tools" and (not names or (names == ["none"] and "none" not in reading.host.spellings)):
        reading.bar(_EVERYTHING)
        return []
    return names if isinstance(value, list) or reading.host.native[key].type == list[str] else ", ".join(names)


def _without_refused(reading: Reading, names: list[str]) -> list[str]:
    """A list without the names for which its host would refuse the whole file."""
    host = reading.host
    for name in dict.fromkeys(names):
        if names != ["none"] and not host.tools.accepts(name):
            shown = key_name(name.partition("(")[0]) + ("(...)" if "(" in name else "")
            meant = host.tools.names.get(tool_named(name, HOSTS) or "")
            hint = f" (did you mean `{meant}`?)" if meant else ""
            reading.refused.append(shown)
            reading.changes.append(
                f"{host.name} refuses the whole file for the tool `{shown}`, which is left out{hint}"
            )
    return list(filter(host.tools.accepts, names))


def _read_other(reading: Reading, key: str, value: Any) -> None:
    plain, name = plain_key(key), key_name(key)
    if plain in _SWITCHES and (is_on(value) or is_off(value)):
        reading.exclusions += [f"its author switched it off with `{name}`"] if _SWITCHES[plain](value) else []
    elif plain == "status" and value == "excluded":
        reading.exclusions.append("its author switched it off with `status`")
    elif plain == "readonly":
        if not is_off(value) and reading.host.read(reading.keys).most.changes_things:
            reading.bar(CHANGERS)
            reading.changes.append(
                f"`{name}` now takes its shell and write tools, though {reading.host.name} ignores it"
            )
    elif plain in ("tools", "allowedtools") and reading.host.tools.enforces == "read-only":
        _read_ignored_list(reading, name, value)
    elif plain == "hooks":
        _read_hooks(reading, value)
    else:
        reading.dropped.append(name)
        if plain == "package":
            reading.changes.append(f"`{name}` is left out, as the catalog's prefix takes its place")
        elif is_metadata(key, value) and reading.host.agent_files.passes_keys_on:
            reading.changes.append(f"`{name}` is left out, which {reading.host.name} passed on to the model's provider")
        elif is_metadata(key, value):
            return
        elif reading.host.agent_files.ignores_other_keys and not sounds_like_a_limit(key, value):
            reading.unknown.append(name)
        else:
            reading.unreadable(
                f"`{name}` might be a limit, and is not a key that can be carried to {reading.host.name}"
            )


def _read_ignored_list(reading: Reading, key: str, value: Any) -> None:
    """Keep to a list of tools on a host that has none. Such a list was most likely written for another host."""
    try:
        names = read_names(LIKELIEST, value, denies=False)
    except UnreadableError as error:
        reading.unreadable(f"`{key}` {error}")
        return
    if names != ["*"]:
        reading.bar(reading.host.tools.every - Grant.of(filter(None, (tool_named(name, HOSTS) for name in names))))
        reading.changes.append(f"`{key}` now limits it, though {reading.host.name} ignores that key")


def _read_hooks(reading: Reading, hooks: Any) -> None:
    """Drop the hooks, and bar each tool that one of them may veto."""
    reading.dropped.append("hooks")
    hooks = {event: entries for event, entries in hooks.items() if entries} if isinstance(hooks, dict) else hooks
    reading.changes += ["hooks are never carried"] if hooks else []
    if isinstance(hooks, dict) and any(plain_key(event).endswith(("tools", "mode", "only")) for event in hooks):
        reading.unreadable("a limit is indented under `hooks`")
    if not _GUARDS.search(str(hooks)):
        return
    events = [entries for event, entries in hooks.items() if _GUARDS.fullmatch(event)] if type(hooks) is dict else []
    guards = [guard for entries in events for guard in (entries if isinstance(entries, list) else [entries])]
    matchers = [str(guard.get("matcher") or "*") if isinstance(guard, dict) else "*" for guard in guards]
    names = [name.strip() for matcher in matchers or ["*"] for name in re.split("[|,]", matcher.strip("^()$"))]
    tools = reading.host.tools.read(["mcp__*" if name.startswith("mcp__") else name for name in names]).most
    if "inherit" in tools or any(word.startswith("tool:") for word in tools):
        reading.unreadable("a hook guards its tools, and hooks are never carried")
    else:
        reading.bar(tools)


def _read_servers(reading: Reading, key: str, value: Any) -> Grant:
    """What a file's own MCP servers add to the grant. Only their names are taken."""
    host, granted = reading.host, Grant()
    reading.dropped.append(key)
    reading.changes += [f"`{key}` is never carried: set its servers up in {host.name}"] if value else []
    items = names_in(value) if type(value) is str else value if isinstance(value, list) else [value or {}]
    tables: list[dict[str, Any]] = [item if isinstance(item, dict) else {str(item): {}} for item in items]
    for name, server in (entry for table in tables for entry in table.items()):
        settings = {plain_key(inner): server[inner] for inner in server} if isinstance(server, dict) else {}
        chosen = next((names_in(settings[inner]) for inner in _SERVER_TOOLS if inner in settings), ["*"])
        words = [f"mcp:{name}" if tool == "*" else f"mcp:{name}/{tool}" for tool in chosen]
        if (
            not isinstance(server, dict)
            or key_name(name) != name
            or not all(map(mcp_parts, words))
            or is_private(words)
        ):
            reading.unreadable(f"`{key}` cannot be read")
        elif is_off(settings.get("enabled")) or any(map(settings.get, _SERVER_DENIALS)):
            reading.unreadable(f"`{key}` takes tools away, and is never carried")
        else:
            granted |= _grant_server(reading, name, words)
    return granted


def _grant_server(reading: Reading, name: str, words: list[str]) -> Grant:
    """What a server that the file defines adds to the grant. On most hosts the file's list of tools decides."""
    host, listed = reading.host, reading.keys.get("tools")
    if listed is not None:
        all_of_it = host.tools.spell_other(f"mcp:{name}")
        if host.agent_files.grants_own_servers or all_of_it in names_in(listed):
            names = [*(one for one in names_in(listed) if one != all_of_it), *host.tools.spell(Grant.of(words))]
            reading.keys["tools"] = names if isinstance(listed, list) else ", ".join(names)
    most = host.read(reading.keys).most
    reading.servers += [name] if most.reaches(f"mcp:{name}") else []
    return whole(Grant(frozenset(word for word in words if word in most), most.denied))
