"""Comparing two ordered lists of permission rules, in each of which the last rule that matches wins."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

UNRULED = "unruled"
"""The action where no rule matches, so that the user's own config decides."""

# Each pair is an action, and one that lets more happen. `ask` and `allow` both override the user's own `deny`.
_WIDER = {
    *(("deny", action) for action in (UNRULED, "ask", "allow")),
    (UNRULED, "ask"),
    (UNRULED, "allow"),
    ("ask", UNRULED),
    ("ask", "allow"),
}
_ACTIONS = ("deny", UNRULED, "ask", "allow")
_MAX_PAIRS = 1_000_000


class Rule(NamedTuple):
    """One permission rule. `tool` and `argument` are patterns of `*` and `?`."""

    tool: str
    argument: str
    action: str

    def __str__(self) -> str:
        argument = "" if self.argument == "*" else f"({self.argument})"
        return f"{self.tool}{argument}:{self.action}"


NO_RULE = Rule("*", "*", UNRULED)


def wider_rules(old: Sequence[Rule], new: Sequence[Rule]) -> Iterator[tuple[Rule, Rule]]:
    """Each old rule and new rule that may decide the same call, where the new one lets more happen.

    It may yield a pair that no real call meets, but misses none.
    """
    old, new = (NO_RULE, *old), (NO_RULE, *new)
    if len(old) * len(new) > _MAX_PAIRS:
        yield old[-1], new[-1]
        return
    for old_index, before in enumerate(old, 1):
        for new_index, after in enumerate(new, 1):
            if not _is_wider(before.action, after.action) or not _overlap(before, after):
                continue
            later = (*old[old_index:], *new[new_index:])
            if not any(_takes_their_calls(rule, before, after) for rule in later):
                yield before, after


def _is_wider(before: str, after: str) -> bool:
    if before not in _ACTIONS or after not in _ACTIONS:
        return before != after and after != "deny"
    return (before, after) in _WIDER


def _takes_their_calls(rule: Rule, one: Rule, other: Rule) -> bool:
    """Whether `rule` surely matches every call that both of the others match."""
    takes_tool = _matches_all(rule.tool, one.tool) or _matches_all(rule.tool, other.tool)
    return takes_tool and (_matches_all(rule.argument, one.argument) or _matches_all(rule.argument, other.argument))


def _matches_all(pattern: str, other: str) -> bool:
    """Whether `pattern` surely matches all that `other` does."""
    if pattern in ("*", other):
        return True
    if "?" in pattern and "*" in other:  # one character cannot stand for any number
        return False
    return fnmatchcase(other, pattern.replace("[", "[[]"))


def _overlap(one: Rule, other: Rule) -> bool:
    return _may_meet(one.tool, other.tool) and _may_meet(one.argument, other.argument)


def _may_meet(one: str, other: str) -> bool:
    """Whether some text may match both patterns, in any letter case. `git *` also matches a bare `git`."""
    one, other = (re.sub(r" \*$", "*", pattern.lower()) for pattern in (one, other))
    parts, other_parts = re.split(r"[*?]", one), re.split(r"[*?]", other)
    if len(parts) == 1:
        return _matches_all(other, one)
    if len(other_parts) == 1:
        return _matches_all(one, other)
    starts_agree = parts[0].startswith(other_parts[0]) or other_parts[0].startswith(parts[0])
    ends_agree = parts[-1].endswith(other_parts[-1]) or other_parts[-1].endswith(parts[-1])
    return starts_agree and ends_agree
