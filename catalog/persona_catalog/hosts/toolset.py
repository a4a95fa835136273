"""A host's names for tools, in both directions."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal

from persona_catalog.library.grant import TOOLS, Bounds, Grant

_LISTED = re.compile(r"(?:[^,\n(]|\([^)]*\)?)+")


@dataclass(frozen=True, eq=False)
class Toolset:
    """A host's names for tools. In `aliases` and `partial`, a value holds words of a `Grant`, parted by spaces."""

    names: Mapping[str, str]
    """Each catalog tool that the host has, as its files spell it. Tools that share a name come together."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Other names that its files may hold, and what each grants. A harmless tool grants nothing."""
    partial: Mapping[str, str] = field(default_factory=dict)
    """Names that grant no more than this, and perhaps less."""
    spell_other: Callable[[str], str | None] = lambda word: None
    """An `mcp:` or `ext:` word as a file spells it; None if it cannot be said."""
    read_other: Callable[[str], str | None] = lambda name: None
    """The reverse."""
    accepts: Callable[[str], bool] = lambda name: True
    """Whether the host loads a file that lists this name. Most pass over one that they do not know."""
    any_case: bool = False
    mcp_needs_setup: bool = False
    """Whether an MCP grant keeps a child from starting unless the user has prepared for it, so only they may ask."""
    enforces: Literal["tools", "read-only", "nothing"] = "tools"
    """What a file can limit: a list of tools, only whether it is read-only, or not even that."""
    unfolds: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The tools that the child sees for a name, where that is not the name itself."""
    in_request: Callable[[str], str] = lambda name: name
    """The same for a name that `spell_other` gives."""
    stand_ins: Mapping[str, str] = field(default_factory=dict)
    """Catalog tools that the host lacks, each with the catalog tool that does its job there."""
    always: tuple[str, ...] = ()
    """The host's own tools, which every child gets."""
    hides: Callable[[tuple[str, ...]], tuple[str, ...]] = lambda names: ()
    """The tools that the host takes out again, given the names in a file."""
    conditional: Mapping[str, str] = field(default_factory=dict)
    """Tools that a child sees only some of the time, each with the words that follow "only"."""
    skill_tool: str = ""
    """The tool with which a child loads a skill, if the host preloads none."""

    @cached_property
    def every(self) -> Grant:
        """All the catalog tools that the host has."""
        return Grant.of(self.names)

    @cached_property
    def spellings(self) -> Mapping[str, Grant]:
        """Each name that a file may hold, with the most that it grants."""
        shared = {
            name: Grant.of(tool for tool in self.names if self.names[tool] == name) for name in self.names.values()
        }
        return {name: Grant.of(words.split()) for name, words in {**self.partial, **self.aliases}.items()} | shared

    def spell(self, grant: Grant) -> tuple[str, ...]:
        """The names that grant as much of `grant` as can be said."""
        spelt = (self.names.get(word) if word in TOOLS else self.spell_other(word) for word in grant)
        return tuple(dict.fromkeys(filter(None, spelt)))

    def read(self, listed: Any) -> Bounds:
        """What a list or a comma string of names grants. `Name(pattern)` may grant all of that tool, or none."""
        return _read_names(self, tuple(names_in(listed)))

    def read_list(self, keys: Mapping[str, Any]) -> Bounds:
        """What the `tools` among these keys grants, on a host where a file without it has all that the parent has."""
        return self.read(keys["tools"]) if "tools" in keys else Bounds(self.every, Grant.of(["inherit"]))

    def read_denied(self, listed: Any) -> Bounds:
        """What a list of denied tools takes away. A pattern or a partial name may take all of its tool, or none."""
        plain = [name for name in names_in(listed) if "(" not in name and name not in self.partial]
        return Bounds(self.read(plain).most, self.read(listed).most)

    def plain(self, name: str) -> str:
        """A name of a list in one spelling. The letter case of a pattern always counts."""
        bare, bracket, pattern = name.partition("(")
        return (bare.lower() if self.any_case else bare) + bracket + pattern

    def is_whole(self, name: str) -> bool:
        """Whether a name of a list grants all of its tool."""
        return "(" not in name and self._known.get(self.plain(name)) not in self.partial

    def seen(self, grant: Grant, with_skills: bool) -> tuple[str, ...]:
        """The names of the tools in the request of a child that has `grant`."""
        names = self.spell(Grant.of(filter(grant.__contains__, (*TOOLS, *grant.words))))
        names += (self.skill_tool,) if self.skill_tool and (with_skills or "skills" in grant) else ()
        tools = (*(tool for name in names for tool in self.unfolds.get(name, (self.in_request(name),))), *self.always)
        return tuple(tool for tool in dict.fromkeys(tools) if tool not in self.hides(names))

    @cached_property
    def _known(self) -> Mapping[str, str]:
        return {name.lower() if self.any_case else name: name for name in self.spellings}


@lru_cache(maxsize=1024)
def _read_names(tools: Toolset, names: tuple[str, ...]) -> Bounds:
    """`Toolset.read`, cached. Each agent's list is read several times, and many agents share one."""
    least = most = Grant()
    for item in names:
        name, bracket, _ = item.partition("(")
        known = tools._known.get(tools.plain(name.strip()))
        if known:
            grant = tools.spellings[known]
        elif other := tools.read_other(item):
            grant = Grant.of([other])
        else:
            most |= Grant.of([f"tool:{name.strip()[:80]}"])
            continue
        most |= grant
        if not bracket and known not in tools.partial:
            least |= tools.every if "inherit" in grant.words else Grant.of(filter(_is_portable, grant))
    return Bounds(least, most)


def names_in(listed: Any) -> list[str]:
    """The items of a list or a comma string. A comma inside brackets parts nothing."""
    items: Iterable[Any] = listed if isinstance(listed, list | tuple) else [listed or ""]
    return [name for item in _LISTED.findall(",".join(map(str, items))) if (name := item.strip())]


@lru_cache(maxsize=1024)
def without(bounds: Bounds, denied: Bounds) -> Bounds:
    """What is left after a list of denied tools: surely only what none of them may touch."""
    return Bounds(whole(bounds.least - denied.most), bounds.most - denied.least)


def whole(grant: Grant) -> Grant:
    """The grant without each server that has lost a tool, as `tools` cannot say "all but that one"."""
    return Grant(grant.words.difference(word.partition("/")[0] for word in grant.denied))


def is_on(value: Any) -> bool:
    return str(value).lower() == "true"


def is_off(value: Any) -> bool:
    return str(value).lower() == "false"


def is_isolated(keys: Mapping[str, Any]) -> bool:
    """Whether an agent works in a copy of the project, so that its changes do not reach the user's own."""
    return str(keys.get("isolation")).lower() not in ("none", "off", "false", "")


def asks_to_read_only(keys: Mapping[str, Any]) -> bool:
    """Whether a mode among these keys says that the agent should write nothing."""
    return keys.get("permissionMode") == "plan" or keys.get("sandbox_mode") == "read-only"


def mcp_parts(word: str) -> tuple[str, str] | None:
    """The server and the tool of an `mcp:` word. A whole server's tool is `*`."""
    found = re.fullmatch(r"mcp:(\w[\w.-]*)(?:/([\w.-]+|\*))?", word)
    return (found[1], found[2] or "*") if found else None


def mcp_word(server: str, tool: str | None) -> str:
    """The word for a server's tool, or for the whole server."""
    return f"mcp:{server}" if tool in (None, "*") else f"mcp:{server}/{tool}"


def _is_portable(word: str) -> bool:
    """Whether a persona's `tools` can hold it."""
    return word in TOOLS or bool(mcp_parts(word))
