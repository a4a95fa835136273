"""The ways in which a declaration shows that one value of a key grants no more than another.

Each is a `Gains`: it takes a key's name and two files, and yields what the second gains through that key, as words of
a `Grant`. A key that is declared with none of them counts any change as a gain.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from persona_catalog.hosts.toolset import Toolset, names_in
from persona_catalog.library.grant import Grant

UNSET = ""
"""Stands among a key's values for a file that lacks the key."""


@dataclass(frozen=True)
class Power:
    """What a host reads from one file, apart from its text."""

    grant: Grant = field(default_factory=Grant)
    """The most that it grants."""
    keys: Mapping[str, Any] = field(default_factory=dict)
    """Every key that the host does not call harmless. Scalars are text."""
    own: frozenset[str] = frozenset()
    """The keys that differ from what this tool writes for `grant` alone."""
    skill_keys: tuple[str, ...] = ()
    """Those of `keys` that load skills."""


Gains = Callable[[str, Power, Power], Iterable[str]]


def any_change(name: str, old: Power, new: Power) -> Iterator[str]:
    """Both values, for a key whose values cannot be ranked."""
    if name in old.keys:
        yield lifted(name, old.keys[name])
    if name in new.keys:
        yield given(name, new.keys[name])


def unless_added(name: str, old: Power, new: Power) -> Iterator[str]:
    """The old value, for a key that restrains an agent with any value."""
    if name in old.keys:
        yield lifted(name, old.keys[name])


def unless_removed(name: str, old: Power, new: Power) -> Iterator[str]:
    """The new value, for a key that confers power with any value but `false`."""
    if str(new.keys.get(name, "false")).lower() != "false":
        yield given(name, new.keys[name])


def ranked(*steps: str | tuple[str, ...]) -> Gains:
    """The `Gains` of a key whose values go from the least power to the most. Values in a tuple rank the same."""
    ranks = {value: rank for rank, step in enumerate(steps) for value in ([step] if isinstance(step, str) else step)}

    def gains(name: str, old: Power, new: Power) -> Iterator[str]:
        before, after = (ranks.get(str(side.keys.get(name, UNSET)).lower()) for side in (old, new))
        if before is None or after is None:
            yield from any_change(name, old, new)
        elif after > before:
            if before < ranks[UNSET]:
                yield lifted(name, old.keys[name])
            if after > ranks[UNSET]:
                yield given(name, new.keys[name])

    return gains


OFF_UNLESS_SET = ranked((UNSET, "false"), "true")
ON_UNLESS_SET = ranked("false", (UNSET, "true"))
RESTRAINS_IF_SET = ranked("true", (UNSET, "false"))


def at_most(default: int | None = None, *, zero_is_unlimited: bool = True, called: str = "") -> Gains:
    """The `Gains` of a limit on turns, time or depth. `default` is the host's own, and None is no limit."""

    def limit(name: str, side: Power) -> float:
        value = str(side.keys.get(name, default))
        if not value.isdecimal() or len(value) > 18 or (zero_is_unlimited and int(value) == 0):
            return float("inf")
        return int(value)

    def gains(name: str, old: Power, new: Power) -> Iterator[str]:
        after = limit(name, new)
        if after > limit(name, old):
            yield given(called or name, "unlimited" if after == float("inf") else str(after))

    return gains


def more_names(name: str, old: Power, new: Power) -> Iterator[str]:
    """Each new name, for a key that lists what an agent is given. `true` is all that there is."""
    before, after = (_names(side.keys.get(name)) for side in (old, new))
    if {"true", "all", "*"}.isdisjoint(before):
        yield from (given(name, each) for each in after if each not in before)
    if name not in new.keys and old.keys.get(name) in ("false", "none"):  # the host's default is not known to be none
        yield lifted(name, old.keys[name])


def wider_choice(name: str, old: Power, new: Power) -> Iterator[str]:
    """The old list if the new one has more, for a key that lists all that an agent may choose from.

    Without the key, or with `*`, that is everything.
    """
    before, after = (set(names_in(side.keys.get(name, "*"))) for side in (old, new))
    if "*" not in before and not after <= before:
        yield lifted(name, old.keys[name])


def fewer_names(name: str, old: Power, new: Power) -> Iterator[str]:
    """Each name that has left a key that lists what an agent is denied."""
    after = names_in(new.keys.get(name))
    yield from (lifted(name, each) for each in names_in(old.keys.get(name)) if each not in after)


def tool_list(tools: Toolset, split: Callable[[Any], list[str]] = names_in) -> Gains:
    """The `Gains` of a list of tools: a further pattern or part of a tool, which the two grants do not tell apart."""

    def gains(name: str, old: Power, new: Power) -> Iterator[str]:
        if name not in old.keys:
            return
        before = split(old.keys[name])
        whole = tools.read([each for each in before if tools.is_whole(each)]).most
        spelt = {tools.plain(each) for each in before}
        for each in split(new.keys.get(name, "*")):
            grant = tools.read([each]).most
            # A tool that it did not have at all shows in the grants.
            if tools.plain(each) in spelt or not grant.beyond(whole) or grant.beyond(old.grant):
                continue
            if any(_is_within(each, other) for other in before):
                continue
            parts = [part for part in before if not grant.beyond(tools.read([part]).most)]
            yield from (lifted(name, part) for part in parts if part not in split(new.keys.get(name)))
            yield given(name, each)

    return gains


def _is_within(name: str, other: str) -> bool:
    """Whether `other` is a pattern for commands that start with some words, and `name` starts with those and more."""
    start = re.fullmatch(r"(\w+\([\w ./-]+)[: ]\*\)", other)
    return bool(start and re.fullmatch(re.escape(start[1]) + r" [\w ./-]+([: ]\*)?\)", name))


def denied_tools(tools: Toolset, split: Callable[[Any], list[str]] = names_in) -> Gains:
    """The `Gains` of a list of denied tools: a name that leaves it, unless a new `tools` leaves that tool out."""

    def gains(name: str, old: Power, new: Power) -> Iterator[str]:
        after = split(new.keys.get(name))
        for each in split(old.keys.get(name)):
            if each in after or each.partition("(")[0] in after:
                continue
            grant = tools.read([each]).most
            is_granted = any(word in new.grant for word in grant.words) or "*" in each.partition("(")[0]
            shows_in_the_grants = is_granted and not any(word in old.grant for word in grant.words)
            is_left_out = not is_granted and new.keys.get("tools", "*") not in ("*", old.keys.get("tools"))
            if not shows_in_the_grants and not is_left_out:
                yield lifted(name, each)

    return gains


def given(name: str, value: Any) -> str:
    """The word for a value that confers power."""
    return f"set:{name}={_shown(value)}"


def lifted(name: str, value: Any) -> str:
    """The word for a restraint that no longer holds."""
    return f"lift:{name}={_shown(value)}"


def as_text(value: Any) -> Any:
    """A value with its scalars as text, which is how they are read from a file."""
    if isinstance(value, dict):
        return {str(key): as_text(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [as_text(inner) for inner in value]
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def _names(value: Any) -> list[str]:
    return [name for name in names_in(value) if name not in ("false", "none")]


def _shown(value: Any) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace('"', "")
