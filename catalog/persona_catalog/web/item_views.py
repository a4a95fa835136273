"""What the templates show of any item, whatever its kind: what it brings, who uses it, and how to fetch it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Build, HeldBack, Item
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.declaration import Host
from persona_catalog.library.grant import ACCESS_LEVELS, Grant, in_words
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW, Ref, closure
from persona_catalog.library.model import Catalog
from persona_catalog.publish.downloads import Downloads
from persona_catalog.publish.site_target import run_among, site_target
from persona_catalog.web.kinds import NO_POWER, kind_of, level_of, listed, tally
from persona_catalog.web.views import inverted


class Singles(NamedTuple):
    """What a visitor with no tool fetches, each as a list with spaces between."""

    agents: str
    """By their file names."""
    commands: str
    """By their paths below the host's root."""
    skills: str
    run: str
    """The command that starts the read-only run, if any of them needs it. They cannot then be fetched singly."""

    @classmethod
    def of(cls, build: Build) -> "Singles":
        """The single files of all that a build installs."""
        return cls(
            " ".join(item.file.filename for item in build.items_of(PERSONA)),
            " ".join(file.path for item in build.items_of(WORKFLOW) for file in item.files),
            " ".join(item.name for item in build.items_of(SKILL)),
            run_among(build.items),
        )


class ItemOnHost(NamedTuple):
    """An item on one host, with all that it needs there."""

    host: Host
    outcome: Item | HeldBack
    singles: Singles
    can_be_forced: bool
    """Whether it is held back, and `--allow-unenforced` installs it."""


@dataclass(frozen=True)
class ItemViews:
    """What templates ask about items, under the name `items`."""

    catalog: Catalog
    downloads: Downloads

    def kind(self, ref: Ref) -> str:
        """An item's kind as a visitor reads it, in which a command is not a workflow."""
        return kind_of(self.catalog, ref)

    def level(self, ref: Ref) -> str:
        """The most that an item, or anything that it brings, may do."""
        return level_of(self.catalog, ref)

    def levels(self, items: Iterable[Ref]) -> list[str]:
        """Each level that any of `items` has, from the least."""
        found = set(map(self.level, items))
        return [level for level in (NO_POWER, *ACCESS_LEVELS) if level in found]

    def tally(self, items: Iterable[Ref]) -> str:
        """How many there are of each kind, such as `2 personas and 1 skill`."""
        return tally(self.catalog, items)

    def listed(self, items: Iterable[Ref]) -> list[Ref]:
        """These items without the workflows that have steps."""
        return listed(self.catalog, items)

    def tokens(self, items: Iterable[Ref], cost: str = "description_tokens") -> int:
        """The sum of one cost. A workflow with steps counts as nothing."""
        return sum(getattr(self.catalog.entry(ref), cost) for ref in self.listed(items))

    @cached_property
    def cards(self) -> list[Ref]:
        """What the front page lists: what the first pack names, and then the rest.

        With no curator, it goes pack by pack. Deprecated items come last.
        """
        packs = list(self.catalog.packs.values())
        leading = (ref for pack in (packs[:1] if self.catalog.curated else packs) for ref in pack.refs)
        cards = self.listed(dict.fromkeys((*leading, *self.catalog.offered)))
        return sorted(cards, key=lambda ref: bool(self.catalog.prompts[ref].deprecated))

    @cached_property
    def categories_are_packs(self) -> bool:
        """Whether each persona is in the pack that has its category's name, as in a marketplace."""
        included = self.catalog.included
        return bool(self.catalog.packs) and all(
            each.category in self.packs_of.get(Ref(PERSONA, each.name), ()) for each in included
        )

    @cached_property
    def kinds(self) -> list[str]:
        """The kinds that the front page lists."""
        return list(dict.fromkeys(map(self.kind, self.listed(self.catalog.offered))))

    @cached_property
    def packs_of(self) -> dict[Ref, list[str]]:
        """The packs that install each item."""
        return inverted((name, self.with_needs(pack.refs)) for name, pack in self.catalog.packs.items())

    @cached_property
    def users_of(self) -> dict[Ref, list[Ref]]:
        """The items that load, call or bring each item."""
        return inverted((ref, self.catalog.needs(ref)) for ref in self.catalog.offered)

    def with_needs(self, items: list[Ref]) -> list[Ref]:
        """These items in their order, and then all that they bring."""
        return list(dict.fromkeys((*items, *closure(items, self.catalog.needs))))

    def brought(self, ref: Ref) -> list[Ref]:
        """All that is installed with an item."""
        return self.with_needs([ref])[1:]

    def on_hosts(self, ref: Ref) -> Iterator[ItemOnHost]:
        """An item on each host. Only it and what it needs are compiled, so its page does not wait for the rest."""
        for host in map(HOSTS.__getitem__, self.catalog.hosts):
            build = compile_catalog(self.catalog, site_target(host, [ref]))
            causes = {each.cause for each in build.held if each.cause != "choice"}
            yield ItemOnHost(host, build.results[ref], Singles.of(build), can_be_forced=causes == {"limit"})

    def singles(self, host: Host, ref: Ref) -> Singles:
        """What a visitor with no tool fetches to get an item on a host."""
        return Singles.of(compile_catalog(self.catalog, site_target(host, [ref])))

    def forcing_hosts(self, ref: Ref) -> list[str]:
        """The hosts that hold an item back, and on which `--allow-unenforced` installs it."""
        items = self.with_needs([ref])
        hosts = []
        for host_id in self.catalog.hosts:
            outcomes = map(self.downloads.outcomes(host_id).__getitem__, items)
            if {each.cause for each in outcomes if isinstance(each, HeldBack)} == {"limit"}:
                hosts.append(host_id)
        return hosts

    @staticmethod
    def pick(ref: Ref) -> str:
        """An item as `export` takes it, and as a link's `pick` holds it."""
        return ref.name if ref.kind == PERSONA else str(ref)

    def needs_on(self, host: Host) -> dict[str, list[str]]:
        """What each item needs on a host, for the tray. Items that need nothing are left out."""
        outcomes = self.downloads.outcomes(host.id)
        table = {}
        for ref in sorted(outcomes):
            outcome = outcomes[ref]
            needs = outcome.needs if isinstance(outcome, Item) else self.catalog.needs(ref)
            if needs:
                table[self.pick(ref)] = [self.pick(need) for need in needs]
        return table

    def runs_on(self, host: Host) -> dict[str, str]:
        """The items that work only in a read-only run, for the tray, each with the command that starts it."""
        outcomes = self.downloads.outcomes(host.id).values()
        return {self.pick(each.ref): each.run for each in outcomes if isinstance(each, Item) and each.run}

    def paths_on(self, host: Host) -> dict[str, list[str]]:
        """The files of each workflow that the tray may have to fetch."""
        outcomes = map(self.downloads.outcomes(host.id).__getitem__, self.downloads.single_workflows)
        return {self.pick(each.ref): [file.path for file in each.files] for each in outcomes if isinstance(each, Item)}

    @staticmethod
    def powers(power: Grant) -> dict[str, list[str]]:
        """A skill's or a command's power, as each key with its values."""
        pairs = (in_words(word).partition("=") for word in power)
        return inverted((value, [key]) for key, _, value in pairs)
