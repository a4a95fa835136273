"""What an agent may do, and the one comparison of two such grants."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, get_args

Access = Literal["read-only", "shell", "write", "extended"]

ACCESS_LEVELS: tuple[Access, ...] = get_args(Access)
READERS = ("read", "grep", "find", "ls")
PI_TOOLS = (*READERS, "bash", "edit", "write")
TOOLS = (*PI_TOOLS, "web_fetch", "web_search", "ask_user")

_IN_WORDS = {
    "new:": "a place in the project, which nobody asked for",
    "unread:": "a change that this tool cannot judge, such as a hook, a server or an unreadable key",
    "inherit": "all that the parent has",
    "skills": "all of your skills",
    "mcp:*": "your MCP servers",
    "ext:*": "your extensions' tools",
    "tool:*": "your custom tools",
}
_RULE_VERBS = {"deny": "denies", "ask": "asks before", "allow": "allows"}


@dataclass(frozen=True)
class Grant:
    """A set of powers, each a word. Besides the catalog's `TOOLS`:

    - `mcp:SERVER` and `ext:EXTENSION`, whole or as `…/TOOL`; `mcp:*` and `ext:*` are all that the user has.
    - `tool:NAME` is a host's own tool that is not known to be harmless.
    - `delegation` starts other agents, and `skills` opens every skill of the user's.
    - `set:KEY=VALUE` is a host's own key that confers power, and `lift:KEY=VALUE` the loss of a restraint.
    - `inherit` is every tool that the parent has.
    """

    words: frozenset[str] = frozenset()
    denied: frozenset[str] = frozenset()
    """Taken back out of a word that stands for many."""

    @classmethod
    def of(cls, words: Iterable[str]) -> "Grant":
        """The grant that these words make, where `-word` denies one. It is the reverse of iterating."""
        return _shared(frozenset(words))

    def __contains__(self, word: str) -> bool:
        """Whether `word` is granted, by itself or by a word that stands for many, and is not denied."""
        groups = _groups(word)
        return not self.words.isdisjoint(groups) and self.denied.isdisjoint(groups)

    def beyond(self, other: "Grant") -> "Grant":
        """What this holds and `other` does not."""
        # This may hold a word that `other` denies without naming it, through a word that stands for many.
        candidates = self.words | other.denied
        return Grant(frozenset(word for word in candidates if word in self and word not in other))

    def reaches(self, need: str) -> bool:
        """Whether it holds `need`, or any tool of the server that `need` names, in any letter case."""
        if need in self:
            return True
        server = f"{need}/".lower()
        return any(f"{word}/".lower().startswith(server) for word in self.words)

    def __or__(self, other: "Grant") -> "Grant":
        """What either holds. A word stays denied only if neither holds it."""
        denied = frozenset(word for word in self.denied | other.denied if word not in self and word not in other)
        return Grant(self.words | other.words, denied)

    def __sub__(self, other: "Grant") -> "Grant":
        """This without what `other` holds. What is taken out of a word that stands for many becomes denied."""
        kept = Grant(frozenset(word for word in self.words if word not in other))
        denied = frozenset(word for word in self.denied | other.words if word in kept)
        return Grant(kept.words, denied)

    def __iter__(self) -> Iterator[str]:
        return iter(self._in_order)

    def __len__(self) -> int:
        return len(self.words)

    def __str__(self) -> str:
        """The grant in plain words, for a person to read."""
        return ", ".join(map(in_words, self))

    @cached_property
    def _in_order(self) -> tuple[str, ...]:
        """The catalog's tools in their usual order, then the other words, then the denied ones as `-word`."""
        tools = [tool for tool in TOOLS if tool in self.words]
        others = sorted(self.words.difference(TOOLS))
        denied = [f"-{word}" for word in sorted(self.denied)]
        return (*tools, *others, *denied)

    @property
    def tools(self) -> "Grant":
        """This grant without the `set:` words, which stand for a host's own keys."""
        return Grant(frozenset(word for word in self.words if not word.startswith("set:")), self.denied)

    @property
    def writes(self) -> bool:
        """Whether it has a tool that edits or writes files."""
        return "edit" in self or "write" in self

    @property
    def changes_things(self) -> bool:
        """Whether it has a shell, or a tool that edits or writes files."""
        return "bash" in self or self.writes

    @cached_property
    def access(self) -> Access:
        """The level of access that this comes to. A word that is not known counts as the highest, `extended`."""
        for word in self.words:
            is_known = word in TOOLS or word == "skills" or word.startswith("set:")
            if not is_known:
                return "extended"
        if self.writes:
            return "write"
        if "bash" in self:
            return "shell"
        return "read-only"


CHANGERS = Grant(frozenset(("bash", "edit", "write")))
READ_ONLY_COMMANDS = Grant(frozenset(["tool:read-only commands"]))
"""A part of `bash`, on a host that keeps a shell from changing anything."""


class Bounds(NamedTuple):
    """The least that an agent file surely grants, and the most that it can."""

    least: Grant
    most: Grant


def in_words(word: str) -> str:
    """One word of a grant, as a phrase for a person."""
    kind, _, rest = word.partition(":")
    if word in _IN_WORDS:
        return _IN_WORDS[word]
    if word.startswith("-"):
        return f"but not {in_words(word[1:])}"
    if kind == "mcp" and word.endswith("_*"):
        return f"any tool whose name starts with {rest[:-1]}"
    if kind == "need":
        return f"the use of `{rest}`, which may do more than read"
    if kind == "heir":
        earlier, _, later = rest.partition(">")
        return f"the name of an item of `{earlier}`, though it comes from `{later}`"
    if kind == "lift":
        return f"freedom from {_setting_in_words(rest)}"
    if kind == "set":
        return _setting_in_words(rest)
    return word.removeprefix("tool:")


def _setting_in_words(setting: str) -> str:
    """A `KEY=VALUE` as it is, or as a phrase if it is a permission rule."""
    subject, _, action = setting.rpartition(":")
    if subject.startswith("permission=") and action in _RULE_VERBS:
        return f"the rule that {_RULE_VERBS[action]} {subject.removeprefix('permission=')}"
    return setting


@lru_cache(maxsize=1024)
def _shared(words: frozenset[str]) -> Grant:
    """The grant for `words`, cached. A catalog has few distinct grants, so each works out its access once."""
    denied = {word for word in words if word.startswith("-")}
    return Grant(words - denied, frozenset(word[1:] for word in denied))


def _groups(word: str) -> tuple[str, ...]:
    """The words that cover `word`: itself, its server or extension, all of its kind, and `inherit`."""
    kind = word.partition(":")[0]
    if kind in ("set", "lift"):  # a host's key is no tool, so nothing else covers it
        return (word,)
    return (word, word.partition("/")[0], f"{kind}:*", "inherit")
