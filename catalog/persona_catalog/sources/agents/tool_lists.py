"""A list of tools as its author typed it, in the form that its host reads. What might mean two things is refused."""

import difflib
import re
from typing import Any

from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.declaration import Host
from persona_catalog.hosts.native import MAX_NATIVE_BYTES
from persona_catalog.hosts.toolset import names_in
from persona_catalog.library.known_hosts import tool_named
from persona_catalog.library.loose_yaml import Unparsed
from persona_catalog.sources.agents.privacy import key_name

_OTHER_COMMAS = re.compile(r"(\([^()]*+\))|[\uff0c\u3001\uff1b\u060c;]")
_NAME = re.compile(r"[\w*@][\w.:/*@+-]*+(?<!\.)(?:\([^()]*+\))?", re.ASCII)
_WORD = re.compile(r"(?:[^\s(]|\([^)]*+\)?)++")
_SPACED_SERVER = re.compile(r"[\w .-]++/[\w*.-]++", re.ASCII)
_NEGATIONS = ("no", "not", "never", "except", "but", "without")


class UnreadableError(Exception):
    """Raised with the reason why a limit cannot be read."""


def read_names(host: Host, value: Any, denies: bool) -> list[str]:
    if isinstance(value, dict | bool) or (isinstance(value, list) and not all(isinstance(one, str) for one in value)):
        raise UnreadableError("is not a list of names")
    if len(str(value)) > MAX_NATIVE_BYTES:
        raise UnreadableError(f"is over the limit of {MAX_NATIVE_BYTES:,} bytes")
    if isinstance(value, Unparsed):
        value = re.sub(r"""(?m)\s#\s.*|^\s*+- |['"\[\]]""", "", value)
    items = value if isinstance(value, list) else [value or ""]
    names = names_in([_OTHER_COMMAS.sub(lambda found: found[1] or ",", item) for item in items])
    if [name.lower() for name in names] in (["all tools"], ["all"], ["inherit"]) and "*" in host.spellings:
        return names if names[0] in host.spellings else ["*"]
    if len(names) == 1 and all(is_known(host, word) for word in _WORD.findall(names[0])):
        names = _WORD.findall(names[0])
    for name in names:
        if name.lower() in _NEGATIONS or not (_NAME.fullmatch(name) or _SPACED_SERVER.fullmatch(name)):
            raise UnreadableError("holds other words than the names of tools")
    return [_denied(host, name) for name in names] if denies else names


def is_known(host: Host, word: str) -> bool:
    return word.partition("(")[0] in host.spellings or bool(host.tools.read_other(word))


def _denied(host: Host, name: str) -> str:
    """A denial that its host does not understand denies nothing, so a slip here would leave the tool in."""
    bare, bracket, rest = name.partition("(")
    if is_known(host, name):
        return name
    if (tool := tool_named(bare, HOSTS)) and tool in host.tools.names:
        return host.tools.names[tool] + bracket + rest
    if "*" in bare or _is_like_a_tool(host, bare):
        raise _no_tool(host, bare)
    return name


def check_rules(host: Host, key: str, rules: Any) -> None:
    """The same for OpenCode's maps, which are kept as they are. A slip matters where it leaves its tool in."""
    least, most = host.read({key: rules})
    # A map that shuts every other tool out also denies the beginnings of the names that it grants.
    for name in limited_by(rules) if "tool:*" in most else ():
        if name in host.spellings:
            continue
        if tool := tool_named(name, HOSTS):
            if tool in least:
                raise _no_tool(host, name)
        elif re.search(r"[\s,(]", name) or (not re.search("[*?]", name) and _is_like_a_tool(host, name)):
            raise _no_tool(host, name)


def limited_by(rules: Any) -> list[str]:
    """The names to which one of OpenCode's maps gives less than leave to run."""
    return [name for name in rules if rules[name] not in (True, "allow")] if isinstance(rules, dict) else []


def _is_like_a_tool(host: Host, name: str) -> bool:
    tools = [*map(str.lower, host.tools.names.values()), "shell", "write"]
    return bool(difflib.get_close_matches(name.lower()[:80], tools, cutoff=0.75))


def _no_tool(host: Host, name: str) -> UnreadableError:
    return UnreadableError(f"names `{key_name(name)}`, which is not a tool of {host.name}")
