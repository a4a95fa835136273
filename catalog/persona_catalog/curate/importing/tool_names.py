"""The words of a tool list, and the catalog tools that each stands for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from persona_catalog.hosts import DEFAULT_HOST, HOSTS
from persona_catalog.library.grant import TOOLS
from persona_catalog.library.known_hosts import tool_named

# No host lets a subagent ask unless it is told to, and one that may ask cannot run in parallel.
EVERY_TOOL = frozenset(TOOLS) - {"ask_user"}

# Names that only files in the wild use, most of them VS Code's, in lower case and without `_` or `-`.
_WILD = {
    "* all true inherit": " ".join(EVERY_TOOL),
    "codebase": "read grep find ls",
    "readmanyfiles": "read",
    "textsearch usages": "grep",
    "filesearch": "find",
    "editfiles patch": "edit write",
    "createfile create": "write",
    "runcommands runinterminal terminal": "bash",
    "askquestions": "ask_user",
}
_BY_NAME = {name: frozenset(tools.split()) for names, tools in _WILD.items() for name in names.split()} | {
    name.lower().replace("_", ""): frozenset(tool for tool, its in host.tools.names.items() if its == name)
    for host in HOSTS.values()
    for name in host.tools.names.values()
}
_VSCODE_GROUPS = ("read", "search", "edit", "execute", "web", "runcommands", "vscode", "agent")
_WORD = re.compile(r"""([^\s,;|()\[\]{}'"`]++)(?:[ \t]*+\(((?:[^()]++|\([^()]*+\))*+)\)?)?""")
_COMMAND = re.compile(r"[a-z][a-z-]{0,15}( [a-z][a-z-]{0,15})?[: ]?\*?")
_EXCEPT = ("except", "excluding", "without", "but", "no", "not")


@dataclass(frozen=True)
class ToolWord:
    """`Bash(git diff:*)` has the name `Bash` and the pattern `git diff:*`."""

    name: str
    pattern: str = ""
    negated: bool = False

    def __str__(self) -> str:
        """Fit to publish: an address or a longer command could hold a token."""
        name = self.name if re.fullmatch(r"[\w.:/*-]{1,80}", self.name) and "//" not in self.name else "..."
        return f"{name}({self.pattern if _COMMAND.fullmatch(self.pattern) else '...'})" if self.pattern else name


def tool_words(value: Any) -> Iterator[ToolWord]:
    """The tools in a list or a string, whether commas, spaces or lines part them."""
    after_except = False
    for name, pattern in _WORD.findall(re.sub(r"(?m)(^|\s)#\s.*", "", _flat(value))):
        after_except |= name.lower() in _EXCEPT
        if (bare := name.lstrip("!-#").rstrip(".")) and name.lower() not in (*_EXCEPT, "and"):
            yield ToolWord(bare, "" if pattern.strip() in ("*", ":*") else pattern, after_except or name[0] in "!-")


def tools_named(name: str) -> frozenset[str]:
    """The catalog tools that a host's tool or group of tools amounts to; none for an unknown one."""
    group, slash, member = name.lower().partition("/")
    if slash:
        return tools_named(group if member == "*" else member[:80]) if group in _VSCODE_GROUPS else frozenset()
    tool = tool_named(name, HOSTS)
    return frozenset([tool]) if tool else _BY_NAME.get(re.sub("[_-]", "", group), frozenset())


def tools_of_host(path: PurePath) -> frozenset[str]:
    """What a file with no list is granted: less than every tool, if its path shows it to be Pi's or Codex's."""
    host = "codex" if path.suffix.lower() == ".toml" else DEFAULT_HOST if ".pi" in path.parts else None
    return frozenset(HOSTS[host].tools.names) if host else EVERY_TOOL


def mcp_server(name: str) -> str | None:
    """The server of a tool in any host's form: `mcp__x__y`, `mcp_x_y`, `mcp:x`, `x/y` or `x-mcp`."""
    found = re.match(r"mcp__(.+?)(?:__|$)|mcp[_:]([^_/]+)|([\w.-]+)/|([\w-]*\bmcp\b[\w-]*)$", name.lower())
    server = found and found[found.lastindex or 0].partition("(")[0].removesuffix("-mcp")
    return server if server and server not in _VSCODE_GROUPS and "*" not in server else None


def _flat(value: Any) -> str:
    """One string, so that a pattern that YAML split at a comma is whole again. A mapping's values stay out."""
    if isinstance(value, list):
        return ",\n".join(map(_flat, value))
    if isinstance(value, dict):
        return ",".join(f"{key.partition('(')[0]}(...)" for key in value)
    return "" if value is None else str(value)
