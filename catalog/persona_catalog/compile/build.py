"""The one step from a catalog and a target to items."""

from collections.abc import Callable, Collection
from dataclasses import replace

from persona_catalog.compile.agents import compile_persona
from persona_catalog.compile.model import Build, HeldBack, Item, Naming, Target
from persona_catalog.compile.skills import compile_skill
from persona_catalog.compile.workflows import compile_workflow
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW, Ref, closure
from persona_catalog.library.model import Catalog

_COMPILERS: dict[str, Callable[[Catalog, Target, Naming, Ref], Item | HeldBack]] = {
    PERSONA: compile_persona,
    WORKFLOW: compile_workflow,
    SKILL: compile_skill,
}


def compile_catalog(catalog: Catalog, target: Target) -> Build:
    """The selected items and all that they need. It takes time in proportion to those, so a page may ask for one."""
    naming = target.naming or Naming.of(catalog)
    selection = catalog.offered if target.selection is None else target.selection
    compiled: dict[Ref, Item | HeldBack] = {}

    def needs(ref: Ref) -> Collection[Ref]:
        result = compiled[ref] = _COMPILERS[ref.kind](catalog, target, naming, ref)
        return result.needs if isinstance(result, Item) else catalog.needs(ref)

    results = {ref: compiled[ref] for ref in closure(selection, needs)}
    _hold_back_dependants(results)
    if catalog.skills and target.selection is not None:
        results = _with_needed_skills(results, set(selection))
    return Build(catalog, target, naming, results)


def _with_needed_skills(results: dict[Ref, Item | HeldBack], selection: set[Ref]) -> dict[Ref, Item | HeldBack]:
    """The results, in which a skill that was not selected is marked as brought, or gets no files if none needs it."""
    items = {ref: each for ref, each in results.items() if isinstance(each, Item)}
    wanted = (ref for ref in items if ref.kind != SKILL or ref in selection)
    needed = set(closure(wanted, lambda ref: items[ref].needs))
    marked = dict(results)
    for ref, item in items.items():
        if ref not in needed:
            marked[ref] = HeldBack(ref, "nothing that is installed needs it", "choice")
        elif ref.kind == SKILL and ref not in selection:
            marked[ref] = replace(item, is_brought=True)
    return marked


def _hold_back_dependants(results: dict[Ref, Item | HeldBack]) -> None:
    """Hold back each item that needs one that is held back."""
    needed_by: dict[Ref, list[Item]] = {}
    for item in results.values():
        if isinstance(item, Item):
            for need in item.needs:
                needed_by.setdefault(need, []).append(item)
    causes = [(each, each) for each in results.values() if isinstance(each, HeldBack)] if needed_by else []
    for held, root in causes:
        for item in needed_by.pop(held.ref, ()):
            if isinstance(results[item.ref], Item):
                verb = "calls" if root.ref.kind == PERSONA else "needs"
                reason = f"it {verb} `{root.name}`, which is held back: {root.reason}"
                results[item.ref] = dependant = HeldBack(item.ref, reason, root.cause, root.power and item.power)
                causes.append((dependant, root))
