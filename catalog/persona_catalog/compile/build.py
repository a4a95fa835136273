"""The one step from a catalog and a target to items."""

from collections.abc import Callable

from persona_catalog.compile.agents import compile_persona
from persona_catalog.compile.model import Build, HeldBack, Item, Naming, Target
from persona_catalog.compile.workflows import compile_workflow
from persona_catalog.library.items import PERSONA, WORKFLOW, Ref, closure
from persona_catalog.library.model import Catalog

_COMPILERS: dict[str, Callable[[Catalog, Target, Naming, Ref], Item | HeldBack]] = {
    PERSONA: compile_persona,
    WORKFLOW: compile_workflow,
}


def compile_catalog(catalog: Catalog, target: Target) -> Build:
    """The selected items and all that they need. It takes time in proportion to those, so a page may ask for one."""
    naming = target.naming or Naming.of(catalog)
    selection = closure(catalog.offered if target.selection is None else target.selection, catalog.needs)
    results = {ref: _COMPILERS[ref.kind](catalog, target, naming, ref) for ref in selection}
    _hold_back_dependants(results)
    return Build(catalog, target, naming, results)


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
