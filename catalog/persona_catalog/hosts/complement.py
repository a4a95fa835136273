"""Wildcard patterns that match every name but a few, for a host whose rules cannot say "all but".

Windows matches without case, so no pattern may match a wanted name in any case. A name that differs from a wanted one
only in case therefore gets through.
"""

import string
from collections.abc import Collection, Iterator

# All that providers take in a tool's name.
_LOWER = string.ascii_lowercase + string.digits + "-_"
_ALPHABET = _LOWER + string.ascii_uppercase
_MAX_STARTS = 1000


def complement(names: Collection[str]) -> tuple[str, ...]:
    """Patterns of `?` and `*` for all but `names`, of which one that ends in `*` stands for all that start so."""
    return tuple(dict.fromkeys(_wrong_turns(names))) if names else ("*",)


def _wrong_turns(names: Collection[str]) -> Iterator[str]:
    """Walk along the names, and at each step deny every character that leads to none of them."""
    stems = tuple(name[:-1] for name in names if name.endswith("*"))
    anywhere = set(_LOWER) if stems else set("".join(names).lower())
    for start in sorted({name[:length] for name in names for length in range(len(name) + 1)}):
        if start.startswith(stems):
            continue
        place = len(start)
        following = {name[place].lower() for name in names if name.lower().startswith(start.lower()) and name[place:]}
        past_a_stem = any(len(stem) <= place for stem in stems)
        here = set(_LOWER) if past_a_stem else {name[place].lower() for name in names if name[place:]}
        if start and start.lower() not in map(str.lower, names):
            yield start
        if not following:
            yield f"{start if here else '?' * place}?*"
            continue
        # The most general pattern that is true: there are fewer of them, and they match in any case.
        for character in _ALPHABET:
            if character.lower() not in anywhere:
                yield f"*{character}*"
            elif character.lower() not in here:
                yield f"{'?' * place}{character}*"
            elif character.lower() not in following:
                yield f"{start}{character}*"


def let_through(patterns: Collection[str]) -> list[str]:
    """The names that `complement` was given, in lower case. Patterns that leave much more open give `*`."""
    denied = {pattern.lower() for pattern in patterns}
    names, starts = [], [] if "*" in denied else [""]
    for start in starts:
        blurred = "?" * len(start)
        ended = not denied.isdisjoint((f"{start}?*", f"{blurred}?*"))
        following = [c for c in _LOWER if denied.isdisjoint((f"*{c}*", f"{blurred}{c}*", f"{start}{c}*"))]
        if len(starts) > _MAX_STARTS:
            return ["*"]
        if not ended and len(following) == len(_LOWER):
            names.append(f"{start}*")
            continue
        names += [start] if start and start not in denied else []
        starts += () if ended else (start + character for character in following)
    return names
