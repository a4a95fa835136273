"""Which item of an earlier catalog each item of a later one was, so that the gate compares the right two."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.gate import Before
from persona_catalog.compile.model import HeldBack, Item, Target
from persona_catalog.library.items import PERSONA, Ref, closure
from persona_catalog.library.model import Catalog
from persona_catalog.library.similar import near_repeats


@dataclass(frozen=True)
class Lineage:
    """An earlier catalog and a later one."""

    old: Catalog
    new: Catalog

    @cached_property
    def successors(self) -> dict[Ref, Ref]:
        """What each old item is now: itself, the one that it was renamed to or merged into, or its lookalike."""
        names = self.new.renames | {ref: ref for ref in self.new.refs}
        found = {ref: names[ref] for ref in self.old.refs if ref in names}
        if not self.new.curated:
            found |= self._from_the_same_files(found)
        return found | self._lookalikes(found)

    def _from_the_same_files(self, found: dict[Ref, Ref]) -> dict[Ref, Ref]:
        """The items whose file has another name now, since a namesake has come or gone in the repository."""
        by_path = {str(each.source.get("path")): ref for ref, each in self.new.prompts.items() if ref not in self.old}
        lost = {ref: str(each.source.get("path")) for ref, each in self.old.prompts.items() if ref not in found}
        return {ref: by_path[path] for ref, path in lost.items() if path in by_path}

    def _lookalikes(self, found: dict[Ref, Ref]) -> dict[Ref, Ref]:
        """For each persona that is gone, a new reader with nearly its text, so that a rename hides no gain."""
        taken = {ref.name for ref in found.values() if ref.kind == PERSONA}
        gone = {name: each for name, each in self.old.personas.items() if Ref(PERSONA, name) not in found}
        new = {name: each for name, each in self.new.personas.items() if name not in taken}
        readers = {name: each for name, each in new.items() if each.access == "read-only"}
        pairs: dict[Ref, Ref] = {}
        if not gone or not readers:
            return pairs
        for text in ("body", "description"):
            for name, other in near_repeats({name: getattr(each, text) for name, each in (gone | readers).items()}):
                if name in readers and other in gone and name not in taken:
                    pairs.setdefault(Ref(PERSONA, other), Ref(PERSONA, name))
                    taken.add(name)
        return pairs

    @cached_property
    def predecessors(self) -> dict[Ref, list[Ref]]:
        """The old items that each new one was, with its namesake first."""
        found: dict[Ref, list[Ref]] = {}
        for old, new in sorted(self.successors.items(), key=lambda pair: pair[0] != pair[1]):
            found.setdefault(new, []).append(old)
        return found

    def befores(self, target: Target) -> Callable[[Item], list[Before]]:
        """A function from a new item to each thing that it was for `target`. One that was not selected was nothing."""
        selected = set(closure(self.old.offered if target.selection is None else target.selection, self.old.needs))

        def find(item: Item) -> list[Before]:
            olds = [ref for ref in self.predecessors.get(item.ref, ()) if ref in selected]
            results = compile_catalog(self.old, replace(target, selection=olds)).results
            return [before for ref in olds if (before := self._before(results[ref], item, target))]

        return find

    def is_new_host(self, host: str) -> bool:
        return host in self.new.hosts and host not in self.old.hosts

    def _before(self, old: Item | HeldBack, item: Item, target: Target) -> Before | None:
        """An old item as the gate compares it. None if its successor counts as new."""
        if old.power is None:
            return None
        needs = [
            self.successors.get(need, need)
            for need in (old.needs if isinstance(old, Item) else self.old.needs(old.ref))
        ]
        known_as = self.old.paths_of(old.ref)
        if old.ref.kind == PERSONA and self.is_new_host(target.host.id):  # whatever that host adds is new
            return Before(replace(old.power, grant=self.old.personas[old.name].tools), needs, None, known_as)
        if isinstance(old, HeldBack):  # its power is what it asked for, without what the host adds to that
            return Before(old.power, needs, None, known_as, item.settings.config_turns, item.added)
        return Before(old.power, needs, old.orders, known_as, old.settings.config_turns, origins=old.origins)
