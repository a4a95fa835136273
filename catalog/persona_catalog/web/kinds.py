"""The kinds of item as a visitor reads of them. To a visitor, a command is a kind of its own."""

from collections import Counter
from collections.abc import Iterable

from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW, Ref
from persona_catalog.library.model import Catalog

COMMAND = "command"
NO_POWER = "no added power"
"""In place of `read-only` for a skill or a command, which is followed with all the tools of whoever loads it."""


def kind_of(catalog: Catalog, ref: Ref) -> str:
    """An item's kind as a visitor reads it, in which a command is not a workflow."""
    return COMMAND if ref.kind == WORKFLOW and ref.name in catalog.commands else ref.kind


def tally(catalog: Catalog, items: Iterable[Ref]) -> str:
    """How many there are of each kind, such as `2 personas, 1 command and 3 skills`. Empty if there are none."""
    numbers = Counter(kind_of(catalog, ref) for ref in items)
    kinds = (kind for kind in (PERSONA, WORKFLOW, COMMAND, SKILL) if numbers[kind])
    parts = [f"{numbers[kind]:,} {kind}{'' if numbers[kind] == 1 else 's'}" for kind in kinds]
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else "".join(parts)


def listed(catalog: Catalog, items: Iterable[Ref]) -> list[Ref]:
    """Those of a kind that the front page lists, which is all but workflows with steps."""
    return [ref for ref in items if kind_of(catalog, ref) != WORKFLOW]


def level_of(catalog: Catalog, ref: Ref) -> str:
    """The most that an item, or anything that it brings, may do, as a page words it."""
    if ref.kind == SKILL and catalog.skills[ref.name].has_hooks:
        return "extended"
    level = catalog.access(ref)
    return NO_POWER if level == "read-only" and kind_of(catalog, ref) in (COMMAND, SKILL) else level
