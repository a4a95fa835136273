"""Naming the items of a catalog, whatever their kind, and following what they need."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

PERSONA, WORKFLOW, SKILL = "persona", "workflow", "skill"
KINDS = (PERSONA, WORKFLOW, SKILL)
INDEX = "index"
"""The kind of an installed file that only lists other items."""

Named = TypeVar("Named")


class Ref(NamedTuple):
    """One item, by its kind and name."""

    kind: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind}:{self.name}"

    @classmethod
    def parse(cls, word: str) -> "Ref":
        """The item that `KIND:NAME` stands for. A bare name is a persona's."""
        kind, colon, name = word.partition(":")
        return cls(kind, name) if colon else cls(PERSONA, word)


def refs(kind: str, names: Iterable[str]) -> list[Ref]:
    """A `Ref` of one kind for each name."""
    return [Ref(kind, name) for name in names]


def closure(start: Iterable[Named], needs: Callable[[Named], Iterable[Named]]) -> list[Named]:
    """These items and all that they need, each once. An item follows what it needs, unless they need each other."""
    ordered: list[Named] = []
    seen: set[Named] = set()
    pending = [(ref, False) for ref in reversed(list(start))]
    while pending:
        ref, is_ready = pending.pop()
        if is_ready:
            ordered.append(ref)
        elif ref not in seen:
            seen.add(ref)
            pending.append((ref, True))
            pending += [(need, False) for need in reversed(list(needs(ref)))]
    return ordered
