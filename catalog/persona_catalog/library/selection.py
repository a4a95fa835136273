"""What the names and packs that a user typed come to in a catalog."""

from collections.abc import Collection, Iterable

from persona_catalog.library.items import KINDS, PERSONA, WORKFLOW, Ref
from persona_catalog.library.model import Catalog
from persona_catalog.library.references import clashes
from persona_catalog.problems import Problem, ProblemError, suggest


def select_items(catalog: Catalog, words: Collection[str], prefix: str, pack_hint: str = "") -> list[Ref]:
    """Items by `NAME` or `KIND:NAME`, with or without the prefix, now or before a rename.

    A bare name is a persona's if there is one. `pack_hint` says how to ask for the pack `{}`.
    """
    if not words:
        return []
    known = {Ref(ref.kind, key): ref for ref in catalog.refs for key in catalog.keys_of(ref)}
    found, problems = [], []
    for word in words:
        kind, _, name = word.rpartition(":")
        if kind == "command":
            kind = WORKFLOW
        kinds = [kind] if kind else KINDS
        meanings = [Ref(each, spelt) for each in kinds for spelt in (name, name.removeprefix(f"{prefix}-"))]
        matches = [known[ref] for ref in meanings if ref in known]
        if not matches:
            remedy = suggest(name.rpartition("/")[2], (ref.name for ref in catalog.refs if ref.kind in kinds))
            if pack_hint and name in catalog.packs:
                remedy = pack_hint.format(name)
            problems.append(Problem(word, None, f"the catalog has no such {kind if kind in KINDS else 'item'}", remedy))
        elif matches[0].kind == PERSONA and not catalog.personas[matches[0].name].included:
            rationale = catalog.personas[matches[0].name].rationale
            message = f"the persona is excluded: {' '.join(rationale.split())}"
            problems.append(Problem(word, None, message, "Choose one that the catalog includes."))
        else:
            found.append(matches[0])
    if problems:
        raise ProblemError(*problems)
    return found


def select_packs(catalog: Catalog, packs: Iterable[str]) -> list[Ref]:
    """The members of these packs. Raises `ProblemError` for a pack that the catalog lacks."""
    found: list[Ref] = []
    for name in packs:
        if name not in catalog.packs:
            raise ProblemError(Problem(name, None, "the catalog has no such pack", suggest(name, catalog.packs)))
        found += catalog.packs[name].refs
    return found


def check_prefix(catalog: Catalog, prefix: str) -> None:
    """Refuse a prefix under which two items would get one name."""
    if problems := list(clashes(prefix, catalog.prefixed, catalog.workflows, catalog.commands, catalog.skills)):
        raise ProblemError(*problems)
