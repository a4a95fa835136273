"""The catalog's tool vocabulary, and the access that follows from a set of tools."""

import re
from collections.abc import Iterable
from typing import Literal

Access = Literal["read-only", "shell", "write"]

ACCESS_LEVELS: tuple[Access, ...] = ("read-only", "shell", "write")
PI_TOOLS = ("read", "grep", "find", "ls", "bash", "edit", "write")
TOOLS = (*PI_TOOLS, "web_fetch", "web_search", "ask_user")

# Other hosts' names for the same tool, in lower case and without `_` or `-`.
_SPELLINGS = {
    "read": "readfile view",
    "grep": "grepsearch searchfilecontent",
    "find": "glob",
    "ls": "list listdirectory",
    "bash": "shell execute runshellcommand",
    "edit": "multiedit replace",
    "write": "writefile",
    "web_fetch": "fetch",
    "web_search": "googlewebsearch",
    "ask_user": "askuserquestion question",
}
_BY_SPELLING = {word: tool for tool, words in _SPELLINGS.items() for word in (tool.replace("_", ""), *words.split())}


def tool_named(name: str) -> str | None:
    """The catalog's name for a tool as any host spells it, or None."""
    return _BY_SPELLING.get(re.sub("[_-]", "", name.strip().lower()))


def in_order(tools: Iterable[str]) -> tuple[str, ...]:
    """The catalog tools among `tools`, each once, in the order that all output uses."""
    return tuple(filter(set(tools).__contains__, TOOLS))


def access_of(tools: Iterable[str]) -> Access:
    """The most that a persona with these tools can do to a project."""
    held = set(tools)
    if held & {"edit", "write"}:
        return "write"
    return "shell" if "bash" in held else "read-only"
