"""Wildcard patterns that match every name but a few, for a host whose rules cannot say "all but".

Windows matches without case, so no pattern may match a wanted name in any case. A name that differs from a wanted one
only in case therefore gets through, and so may one that starts as a wanted one does but with odd capitals, as `gRab`.
"""

import string
from collections.abc import Collection, Iterator

# All that providers take in a tool's name.
_LOWER = string.ascii_lowercase + string.digits + "-_"
_END = ""
_MAX_STARTS = 1000


def complement(names: Collection[str]) -> tuple[str, ...]:
    """Patterns of `?` and `*` for all but `names`, of which one that ends in `*` stands for all that start so."""
    if not names:
        return ("*",)
    return tuple(dict.fromkeys(cased for pattern in _wrong_turns(names) for cased in _cases(pattern)))


def _wrong_turns(names: Collection[str]) -> Iterator[str]:
    """The patterns that leave the names: at each step along them, every character that leads to none."""
    lowered = [name.lower() for name in names]
    stems = tuple(name[:-1] for name in lowered if name.endswith("*"))
    unused = set() if stems else set(_LOWER).difference(*lowered)
    yield from (f"*{character}*" for character in sorted(unused))
    for start in sorted({name[:length] for name in names for length in range(len(name) + 1)}):
        if start.lower().startswith(stems):
            continue
        # The most general pattern that is true: there are fewer of them, and a `?` matches in any case.
        forms = {form: _what_follows(form.lower(), lowered) for form in _blurred(start)}
        if start and _END not in forms[start]:
            yield next(form for form in forms if _END not in forms[form])
        if forms[start] == {_END}:
            yield next(f"{form}?*" for form in forms if forms[form] == {_END})
            continue
        for character in sorted(set(_LOWER) - unused - forms[start]):
            yield next(f"{form}{character}*" for form in forms if character not in forms[form])


def _blurred(start: str) -> list[str]:
    """The patterns for a start with ever fewer letters hidden: `???`, `??c`, `?bc` and `abc`."""
    return ["?" * length + start[length:] for length in range(len(start), -1, -1)]


def _what_follows(form: str, names: Collection[str]) -> set[str]:
    """The next character, or the end, of each name that starts like `form`."""
    following: set[str] = set()
    for name in names:
        stem = name.removesuffix("*")
        if not all(sign in ("?", letter) for sign, letter in zip(form, stem, strict=False)):
            continue
        if stem != name and len(stem) <= len(form):
            return {*_LOWER, _END}
        if len(stem) >= len(form):
            following.add(stem[len(form) : len(form) + 1])
    return following


def _cases(pattern: str) -> Iterator[str]:
    """A pattern in the usual letter cases: `ab*`, `Ab*`, `aB*` and `AB*`."""
    for start in (pattern[:-2].lower(), pattern[:-2].capitalize(), pattern[:-2]):
        yield from (start + pattern[-2:], start + pattern[-2:].upper())
    yield from (pattern.capitalize(), pattern.upper())


def let_through(patterns: Collection[str]) -> list[str]:
    """The names that `complement` was given, in lower case. Patterns that leave much more open give `*`."""
    denied = {pattern.lower() for pattern in patterns}
    names = []
    starts = [] if "*" in denied else [""]
    for start in starts:
        forms = _blurred(start)
        ended = any(f"{form}?*" in denied for form in forms)
        following = [c for c in _LOWER if denied.isdisjoint(f"{form}{c}*" for form in ("*", *forms))]
        if len(starts) > _MAX_STARTS:
            return ["*"]
        if not ended and len(following) == len(_LOWER):
            names.append(f"{start}*")
            continue
        if start and denied.isdisjoint(forms):
            names.append(start)
        if not ended:
            starts += (start + character for character in following)
    return names
