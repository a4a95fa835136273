"""A list of tools as its author typed it, in the form that its host reads. What might mean two things is refused."""

import difflib
import re
from typing import Any

from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.declaration import Host
from persona_catalog.hosts.native import MAX_NATIVE_BYTES
from persona_catalog.hosts.toolset import names_in
from persona_catalog.library.grant import TOOLS
from persona_catalog.library.known_hosts import tool_named
from persona_catalog.library.loose_yaml import Unparsed
from persona_catalog.sources.agents.frontmatter import plain_key
from persona_catalog.sources.agents.privacy import key_name

_OTHER_COMMAS = re.compile(r"(\([^()]*+\))|[\uff0c\u3001\uff1b\u060c;]")
_NAME = re.compile(r"[\w*@][\w.:/*@+-]*+(?<!\.)(?:\([^()]*+\))?", re.ASCII)
_WORD = re.compile(r"(?:[^\s(]|\([^)]*+\)?)++")
_SPACED_SERVER = re.compile(r"[\w .-]++/[\w*.-]++", re.ASCII)
_ONE_NAME = re.compile(r"[\w*?-]++", re.ASCII)
_JOINING_WORDS = ("and", "or", "no", "all", "tools?")
_NEGATIONS = ("no", "not", "never", "except", "but", "without")


class UnreadableError(Exception):
    """Raised with the reason why a limit cannot be read."""


def read_names(host: Host, value: Any, denies: bool) -> list[str]:
    """The names in a list of granted or denied tools. Raises `UnreadableError`."""
    has_other_than_text = isinstance(value, list) and not all(isinstance(one, str) for one in value)
    if isinstance(value, dict | bool) or has_other_than_text:
        raise UnreadableError("is not a list of names")
    if len(str(value)) > MAX_NATIVE_BYTES:
        raise UnreadableError(f"is over the limit of {MAX_NATIVE_BYTES:,} bytes")
    if isinstance(value, Unparsed):  # take out YAML's comments, dashes, quotes and brackets
        value = re.sub(r"""(?m)\s#\s.*|^\s*+- |['"\[\]]""", "", value)
    items = value if isinstance(value, list) else [value or ""]
    names = names_in([_OTHER_COMMAS.sub(lambda found: found[1] or ",", item) for item in items])
    if len(names) == 1:
        only = names[0]
        if only.lower() in ("all tools", "all", "inherit") and "*" in host.spellings:
            return [only] if only in host.spellings else ["*"]
        words = _WORD.findall(only)
        if all(is_known(host, word) for word in words):  # the list is parted by spaces
            names = words
    for name in names:
        if name.lower() in _NEGATIONS or not (_NAME.fullmatch(name) or _SPACED_SERVER.fullmatch(name)):
            raise UnreadableError("holds other words than the names of tools")
    return [_denied(host, name) for name in names] if denies else names


def is_known(host: Host, word: str) -> bool:
    """Whether a host's declaration knows a tool's name, with or without a pattern in brackets."""
    return word.partition("(")[0] in host.spellings or bool(host.tools.read_other(word))


def _denied(host: Host, name: str) -> str:
    """A denied name as its host spells it. A slip is refused, since it would deny nothing."""
    bare, bracket, rest = name.partition("(")
    if is_known(host, name):
        return name
    tool = tool_named(bare, HOSTS)
    if tool and tool in host.tools.names:
        return host.tools.names[tool] + bracket + rest
    if "*" in bare or _is_a_slip(host, bare):
        raise _no_tool(host, bare)
    return name


def check_rules(host: Host, key: str, rules: Any) -> None:
    """Refuse a map of rules in which a slip leaves a tool in. Unlike a list, a map is never mended."""
    least, most = host.read({key: rules})
    if "tool:*" not in most:
        # The map shuts every other tool out. Such a map also denies the beginnings of the names that it grants.
        return
    for name in limited_by(rules):
        if name in host.spellings:
            continue
        if tool := tool_named(name, HOSTS):
            if tool in least:
                raise _no_tool(host, name)
        elif _is_a_slip(host, name):
            raise _no_tool(host, name)


def limited_by(rules: Any) -> list[str]:
    """The names that a map of rules does not simply allow."""
    return [name for name in rules if rules[name] not in (True, "allow")] if isinstance(rules, dict) else []


def _is_a_slip(host: Host, name: str) -> bool:
    """Whether a name that a host's declaration lacks is a mistake, and not a further tool of the host or of a server.

    It is one if no tool could be called so, if it runs known names together, or if it nearly spells one.
    """
    if not _ONE_NAME.fullmatch(name):
        return True
    if "*" in name or "?" in name:
        return False
    tools = [*map(str.lower, host.tools.names.values()), "shell", "write"]
    words = {*(re.escape(plain_key(tool)) for tool in (*tools, *TOOLS)), *_JOINING_WORDS}
    if re.fullmatch(f"(?:{'|'.join(sorted(words))})*", plain_key(name[:80])):
        return True
    return bool(difflib.get_close_matches(name.lower()[:80], tools, cutoff=0.75))


def _no_tool(host: Host, name: str) -> UnreadableError:
    return UnreadableError(f"names `{key_name(name)}`, which is not a tool of {host.name}")
