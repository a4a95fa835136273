"""The gate's answers on two catalogs, for every host, profile and pack, with each gain told once."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.gate import Before, Judgement, judge
from persona_catalog.compile.lineage import Lineage
from persona_catalog.compile.model import Item, Target
from persona_catalog.hosts import HOSTS
from persona_catalog.library.fields import raw_keys
from persona_catalog.library.grant import ACCESS_LEVELS, Access, Grant
from persona_catalog.library.items import PERSONA, Ref, closure
from persona_catalog.library.model import Catalog

FILE = "file"
"""The kind of a row that is about a part of a repository which no item carries."""
_OWN_TOOLS = "its own tools"


@dataclass(frozen=True)
class Widening:
    """What an item gains, and through what. `before` is None where it was not there; no `hosts` means all."""

    persona: str
    """The item's name, whatever its `kind`."""
    profile: str | None
    gained: tuple[str, ...]
    before: Access | None
    after: Access
    through: str = _OWN_TOOLS
    hosts: tuple[str, ...] = ()
    kind: str = PERSONA

    @property
    def ref(self) -> Ref:
        return Ref(self.kind, self.persona)


@dataclass
class Review:
    """What the gate found in two catalogs."""

    widening: list[Widening] = field(default_factory=list)
    hosts: set[str] = field(default_factory=set)
    """Those on which anything widens."""
    new_orders: set[Ref] = field(default_factory=set)


def review(base: Catalog, head: Catalog) -> Review:
    """Ask the gate about each item that may have changed, as each kind of user would get it."""
    lineage, found = Lineage(base, head), Review()
    changed = _changed(lineage)
    told: dict[Ref, Grant] = {}
    for profile in dict.fromkeys((None, *head.profiles, *base.profiles)):
        rows: list[Widening] = []
        for host in HOSTS:
            audience = _Audience(lineage, host, profile)
            for pack, item, before, verdict in audience.verdicts(changed):
                if verdict.new_orders:
                    found.new_orders.add(item.ref)
                if verdict.widens:
                    found.hosts.add(host)
                    rows += audience.rows_for_needs(item, verdict, told)
                    rows += audience.rows_for_item(pack, item, before, verdict, told)
        for row in _across_hosts(rows):
            found.widening.append(row)
            if profile is None:
                told[row.ref] = told.get(row.ref, Grant()) | Grant.of(row.gained)
    for path, unread in head.unread.items():
        if base.unread.get(path) != unread:
            found.widening.append(Widening(path, None, ("unread:",), None, "extended", "its text", (), FILE))
    found.widening = _most_surprising_first(found.widening, lineage)
    return found


def _most_surprising_first(rows: list[Widening], lineage: Lineage) -> list[Widening]:
    """The rows by item: those that gain over what they had, then files and those brought along, then newcomers."""
    grown = {row.ref for row in rows if row.before is not None}

    def order(row: Widening) -> tuple[bool, bool, str, str, str]:
        is_new = row.kind != FILE and row.ref not in lineage.predecessors
        return row.ref not in grown, is_new, row.persona, row.kind, row.profile or ""

    return sorted(rows, key=order)


def _across_hosts(rows: Iterable[Widening]) -> Iterator[Widening]:
    """One row for each item and cause. It names no hosts if it holds for all."""
    joined: dict[tuple[Ref, str], Widening] = {}
    for row in rows:
        key = row.ref, row.through
        joined[key] = _joined(joined[key], row) if key in joined else row
    for row in joined.values():
        is_everywhere = row.through == _OWN_TOOLS or len(row.hosts) == len(HOSTS)
        yield replace(row, hosts=()) if is_everywhere else row


def _changed(lineage: Lineage) -> set[Ref]:
    """The items that are new or differ, and those that need one of them."""
    old, new = lineage.old, lineage.new
    same = {ref for ref in new.offered if lineage.predecessors.get(ref) == [ref] and old.entry(ref) == new.entry(ref)}
    return {ref for ref in new.offered if ref not in same or not same.issuperset(new.needs(ref))}


def _joined(one: Widening, other: Widening) -> Widening:
    """One row, from one item's gains on two hosts."""
    gained, after = Grant.of((*one.gained, *other.gained)), max(one.after, other.after, key=ACCESS_LEVELS.index)
    return replace(one, gained=tuple(gained), after=after, hosts=tuple(dict.fromkeys((*one.hosts, *other.hosts))))


@dataclass(frozen=True)
class _Audience:
    """Those who install for one host, with one profile or none."""

    lineage: Lineage
    host: str
    profile: str | None

    def verdicts(self, changed: Collection[Ref]) -> Iterator[tuple[str | None, Item, Before | None, Judgement]]:
        """The gate's answers for whoever takes the whole catalog, then for whoever takes a pack with new members.

        Each comes with the pack, the item and what it was.
        """
        base, head = self.lineage.old, self.lineage.new
        everything = [ref for ref in head.offered if ref in changed or not self._has_same_rules()]
        for answer in self._judged(everything, [] if self._was_unreadable() else None):
            yield None, *answer
        for name, pack in head.packs.items():
            if name in base.packs:
                members = closure(base.packs[name].refs, base.needs)
                had = {self.lineage.successors.get(ref) for ref in members}
                newcomers = [ref for ref in closure(pack.refs, head.needs) if ref not in had]
                for answer in self._judged(newcomers, []):
                    yield name, *answer

    def _judged(self, refs: list[Ref], had: list[Ref] | None) -> Iterator[tuple[Item, Before | None, Judgement]]:
        """The gate's answer on each of `refs`, for a user who `had` these items of the base. None is all of them."""
        if not refs:
            return
        build = compile_catalog(self.lineage.new, Target(HOSTS[self.host], refs, profile=self._profile_now()))
        befores = self.lineage.befores(Target(HOSTS[self.host], had, profile=self._profile_before()))
        for item in (build.results[ref] for ref in refs):
            if isinstance(item, Item):
                for before in list[Before | None](befores(item)) or [None]:
                    yield item, before, judge(before, item, build)

    def rows_for_needs(self, item: Item, verdict: Judgement, told: dict[Ref, Grant]) -> Iterator[Widening]:
        """A row for each thing that an item newly needs, without what was `told` for those who use no profile."""
        if self.profile and item.ref in told:
            return
        through = f"{item.ref.kind} `{item.name}`"
        for need, power in verdict.needs.items():
            already_told = told.get(need, Grant()) if self.profile else Grant()
            gained = power.beyond(already_told)
            if gained or not self.profile:
                access = self.lineage.new.access(need)
                yield Widening(need.name, self.profile, tuple(gained), None, access, through, (self.host,), need.kind)

    def rows_for_item(
        self, pack: str | None, item: Item, before: Before | None, verdict: Judgement, told: dict[Ref, Grant]
    ) -> Iterator[Widening]:
        """The rows for what an item gains itself, without what was `told` for those who use no profile."""
        ref = item.ref
        was = before.power.grant.access if before else None
        now = self.lineage.new.access(ref)
        row = Widening(ref.name, self.profile, (), was, now, self._through(), (self.host,), ref.kind)
        is_told = bool(self.profile) and ref in told
        # What a host adds by itself is news only if nothing else is.
        gained = verdict.gained.beyond(item.added) or verdict.gained
        if is_told:
            gained = verdict.gained.beyond(item.added | told[ref])
        elif pack and ref in self.lineage.predecessors:
            row = replace(row, through=f"pack `{pack}`")
        elif self.profile is None and (own := self._own_gain(ref, before)):
            yield replace(row, gained=tuple(own), through=_OWN_TOOLS)
            gained = verdict.gained.beyond(own | item.added)
        if self.profile:
            row = replace(row, after=max(now, item.grant.access, key=ACCESS_LEVELS.index))
        arrives_untold = verdict.arrives and ref.kind != PERSONA and not is_told
        if gained or arrives_untold:
            yield replace(row, gained=tuple(gained))

    def _own_gain(self, ref: Ref, before: Before | None) -> Grant:
        """What a persona's `tools` gain, which is the same for every host."""
        if ref.kind != PERSONA:
            return Grant()
        tools = self.lineage.new.personas[ref.name].tools
        if before is None:
            return tools if tools.access != "read-only" else Grant()
        return tools.beyond(self.lineage.old.personas[before.known_as[-1].partition("/")[2]].tools)

    def _has_same_rules(self) -> bool:
        """Whether an item that did not change is sure to compile as it did."""
        base, head = self.lineage.old, self.lineage.new
        if self._was_unreadable() or self.lineage.is_new_host(self.host) or base.prefixed != head.prefixed:
            return False
        same_profile = base.profiles.get(self._profile_before() or "") == head.profiles.get(self._profile_now() or "")
        return same_profile and base.prefix == head.prefix

    def _was_unreadable(self) -> bool:
        """Whether the base's profile is invalid. It may have limited any persona, so it counts as granting nothing."""
        base = self.lineage.old
        return (
            self.profile in raw_keys(raw_keys(base.document.data).get("profiles")) and self.profile not in base.profiles
        )

    def _profile_now(self) -> str | None:
        return self.profile if self.profile in self.lineage.new.profiles else None

    def _profile_before(self) -> str | None:
        """The profile as the base had it. None if it is new, or is newly offered for this host."""
        old, new = (catalog.profiles.get(self.profile or "") for catalog in (self.lineage.old, self.lineage.new))
        if not old or (new and self.host in (new.hosts or HOSTS) and self.host not in (old.hosts or HOSTS)):
            return None
        return self.profile

    def _through(self) -> str:
        """The cause of a gain, as the report names it."""
        if self.profile:
            return f"profile `{self.profile}`" + ("" if self._profile_now() else ", which is removed")
        return "a new host" if self.lineage.is_new_host(self.host) else "its file"
