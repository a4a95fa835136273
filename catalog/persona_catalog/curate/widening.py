"""The gate's answers on two catalogs, for every host, profile and pack, with each gain told once."""

from collections.abc import Collection, Iterator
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
        rows: dict[tuple[Ref, str], Widening] = {}
        for host in HOSTS:
            audience = _Audience(lineage, host, profile)
            for pack, item, before, verdict in audience.verdicts(changed):
                if verdict.new_orders:
                    found.new_orders.add(item.ref)
                for row in audience.rows(pack, item, before, verdict, told) if verdict.widens else ():
                    key = row.ref, row.through
                    rows[key] = _joined(rows[key], row) if key in rows else row
                if verdict.widens:
                    found.hosts.add(host)
        for row in rows.values():
            is_everywhere = row.through == _OWN_TOOLS or len(row.hosts) == len(HOSTS)
            found.widening.append(replace(row, hosts=()) if is_everywhere else row)
            if profile is None:
                told[row.ref] = told.get(row.ref, Grant()) | Grant.of(row.gained)
    for path, unread in head.unread.items():
        if base.unread.get(path) != unread:
            found.widening.append(Widening(path, None, ("unread:",), None, "extended", "its text", (), FILE))
    found.widening.sort(key=lambda row: (row.persona, row.kind, row.profile or ""))
    return found


def _changed(lineage: Lineage) -> set[Ref]:
    """The items that are new or differ, and those that need one of them."""
    old, new = lineage.old, lineage.new
    same = {ref for ref in new.offered if lineage.predecessors.get(ref) == [ref] and old.entry(ref) == new.entry(ref)}
    return {ref for ref in new.offered if ref not in same or not same.issuperset(new.needs(ref))}


def _joined(one: Widening, other: Widening) -> Widening:
    """One item's gains on two hosts."""
    gained, after = Grant.of((*one.gained, *other.gained)), max(one.after, other.after, key=ACCESS_LEVELS.index)
    return replace(one, gained=tuple(gained), after=after, hosts=tuple(dict.fromkeys((*one.hosts, *other.hosts))))


@dataclass(frozen=True)
class _Audience:
    """Those who install for one host, with one profile or none."""

    lineage: Lineage
    host: str
    profile: str | None

    def verdicts(self, changed: Collection[Ref]) -> Iterator[tuple[str | None, Item, Before | None, Judgement]]:
        """For whoever takes the whole catalog, and then for whoever takes a pack that has new members."""
        base, head = self.lineage.old, self.lineage.new
        everything = [ref for ref in head.offered if ref in changed or not self._has_same_rules()]
        yield from ((None, *each) for each in self._judged(everything, [] if self._was_unreadable() else None))
        for name, pack in head.packs.items():
            if name in base.packs:
                members = closure(base.packs[name].refs, base.needs)
                had = {self.lineage.successors.get(ref) for ref in members}
                newcomers = [ref for ref in closure(pack.refs, head.needs) if ref not in had]
                yield from ((name, *each) for each in self._judged(newcomers, []))

    def _judged(self, refs: list[Ref], had: list[Ref] | None) -> Iterator[tuple[Item, Before | None, Judgement]]:
        if not refs:
            return
        build = compile_catalog(self.lineage.new, Target(HOSTS[self.host], refs, profile=self._profile_now()))
        befores = self.lineage.befores(Target(HOSTS[self.host], had, profile=self._profile_before()))
        for item in (build.results[ref] for ref in refs):
            if isinstance(item, Item):
                for before in list[Before | None](befores(item)) or [None]:
                    yield item, before, judge(before, item, build)

    def rows(
        self, pack: str | None, item: Item, before: Before | None, verdict: Judgement, told: dict[Ref, Grant]
    ) -> Iterator[Widening]:
        """A verdict as rows of the report, without what was `told` for those who use no profile."""
        head, ref = self.lineage.new, item.ref
        was = before.power.grant.access if before else None
        row = Widening(ref.name, self.profile, (), was, head.access(ref), self._through(), (self.host,), ref.kind)
        for need, power in verdict.needs.items() if self.profile is None or ref not in told else ():
            through = f"{ref.kind} `{ref.name}`"
            gained = power.beyond(told.get(need, Grant()) if self.profile else Grant())
            if gained or not self.profile:
                yield Widening(
                    need.name, self.profile, (*gained,), None, head.access(need), through, row.hosts, need.kind
                )
        # What a host adds by itself is news only if nothing else is.
        gained = verdict.gained.beyond(item.added) or verdict.gained
        if self.profile and ref in told:
            gained = verdict.gained.beyond(item.added | told[ref])
        elif pack and ref in self.lineage.predecessors:
            row = replace(row, through=f"pack `{pack}`")
        elif self.profile is None and (own := self._own_gain(ref, before)):
            yield replace(row, gained=tuple(own), through=_OWN_TOOLS)
            gained = verdict.gained.beyond(own | item.added)
        if gained or (verdict.arrives and ref.kind != PERSONA and not (self.profile and ref in told)):
            after = max(row.after, item.grant.access if self.profile else row.after, key=ACCESS_LEVELS.index)
            yield replace(row, gained=tuple(gained), after=after)

    def _own_gain(self, ref: Ref, before: Before | None) -> Grant:
        """What a persona's `tools` gain, which is the same for every host."""
        if ref.kind != PERSONA:
            return Grant()
        tools = self.lineage.new.personas[ref.name].tools
        if before is None:
            return tools if tools.access != "read-only" else Grant()
        return tools.beyond(self.lineage.old.personas[before.known_as[-1].partition("/")[2]].tools)

    def _has_same_rules(self) -> bool:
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
        """None if the profile is new, or is newly offered for this host."""
        old, new = (catalog.profiles.get(self.profile or "") for catalog in (self.lineage.old, self.lineage.new))
        if not old or (new and self.host in (new.hosts or HOSTS) and self.host not in (old.hosts or HOSTS)):
            return None
        return self.profile

    def _through(self) -> str:
        if self.profile:
            return f"profile `{self.profile}`" + ("" if self._profile_now() else ", which is removed")
        return "a new host" if self.lineage.is_new_host(self.host) else "its file"
