"""Which changes give an agent more power. It compares what two catalogs compile to, on every host."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import HeldBack, Output, Selection, Target
from persona_catalog.curate.similar import near_repeats
from persona_catalog.hosts import HOSTS
from persona_catalog.library.fields import raw_keys
from persona_catalog.library.grant import ACCESS_LEVELS, Access, Grant
from persona_catalog.library.model import Catalog, Persona
from persona_catalog.library.schema import Pack, Workflow

Earlier = Mapping[str, Persona]
"""Each persona as it was in the base, by the name that it has now."""

_NOTHING = Grant()


@dataclass(frozen=True)
class Widening:
    """What a persona gains, and through what. `before` is None where it was not there; no `hosts` means all."""

    persona: str
    profile: str | None
    gained: tuple[str, ...]
    before: Access | None
    after: Access
    through: str = "its own tools"
    hosts: tuple[str, ...] = ()


def widening(base: Catalog | None, head: Catalog) -> list[Widening]:
    """Each gain once: in a persona's own tools, else in its file on some hosts, else under a profile."""
    earlier = _earlier(base, head)
    found = [row for persona in head.personas.values() if (row := _own_gain(earlier.get(persona.name), persona))]
    if base:  # whoever has a persona that is merged into another gets that one
        merged = ((old, one) for one in head.personas.values() for old in map(base.personas.get, one.renamed_from))
        rows_of_merged = (_own_gain(old, one) for old, one in merged if old and old is not earlier[one.name])
        found += (replace(row, through="taking another's place") for row in rows_of_merged if row)
    for profile in dict.fromkeys((None, *head.profiles, *(base.profiles if base else ()))):
        told: defaultdict[str, Grant] = defaultdict(Grant)
        for row in found:
            told[row.persona] |= Grant.of(row.gained if row.profile is None else ())
        rows: dict[str, Widening] = {}
        for host in HOSTS:
            for row in _Audience(base, head, earlier, host, profile).gains(told):
                rows[row.persona] = _joined(rows[row.persona], row) if row.persona in rows else row
        found += (replace(row, hosts=()) if len(row.hosts) == len(HOSTS) else row for row in rows.values())
    if base:
        found += _new_members("pack", base.packs, head.packs, head, earlier)
        found += _new_members("workflow", base.workflows, head.workflows, head, earlier)
    return sorted(found, key=lambda row: (row.persona, row.profile or ""))


def _joined(one: Widening, other: Widening) -> Widening:
    """One persona's gains on two hosts."""
    gained, after = Grant.of((*one.gained, *other.gained)), max(one.after, other.after, key=ACCESS_LEVELS.index)
    return replace(one, gained=tuple(gained), after=after, hosts=(*one.hosts, *other.hosts))


def _earlier(base: Catalog | None, head: Catalog) -> Earlier:
    """A new reader that reads like a persona that is gone is taken for that one, so that a rename hides no gain."""
    old, now = base.personas if base else {}, head.personas.values()
    earlier = {one.name: old[name] for one in now for name in (*one.renamed_from, one.name) if name in old}
    kept = {persona.name for persona in earlier.values()}
    gone = {name: persona for name, persona in old.items() if name not in kept}
    new = {one.name: one for one in now if one.name not in earlier and one.access == "read-only"}
    for text in ("body", "description") if gone and new else ():
        for name, other in near_repeats({name: getattr(one, text) for name, one in (gone | new).items()}):
            if name in new and other in gone:
                earlier.setdefault(name, gone[other])
    return earlier


def _own_gain(old: Persona | None, new: Persona) -> Widening | None:
    """An excluded persona's gain counts too: it could otherwise be included later, unremarked."""
    arrives = new.included and not (old and old.included)
    if arrives and new.tools.access != "read-only":
        return Widening(new.name, None, tuple(new.tools), None, new.access)
    if old and (gained := new.tools.beyond(old.tools)):
        return Widening(new.name, None, tuple(gained), None if arrives else old.access, new.access)
    return None


@dataclass(frozen=True)
class _Audience:
    """Those who install for one host, with one profile or none."""

    base: Catalog | None
    head: Catalog
    earlier: Earlier
    host: str
    profile: str | None

    def gains(self, told: Mapping[str, Grant]) -> Iterator[Widening]:
        """What their agents gain, beyond what is `told` already."""
        names = [persona.name for persona in self.head.included if self._may_differ(persona)]
        old = {name: self.earlier[name] for name in names if name in self.earlier and self.earlier[name].included}
        old = {} if self._was_unreadable else old
        before = self._compile(self.base, self._profile_before, [persona.name for persona in old.values()])
        for name, after in self._compile(self.head, self._profile_now, names).items():
            if isinstance(after, HeldBack):
                continue
            was = before[old[name].name] if name in old else None
            held = self._held(old.get(name), was, after)
            gained = (after.grant | after.missing).beyond(held | told[name])
            # What a host adds by itself is news only if nothing else is.
            gained = gained.beyond(after.added) or (_NOTHING if told[name] else gained)
            if gained := gained | _more_turns(was, after).beyond(told[name]):
                access = held.access if name in old else None
                yield Widening(
                    name, self.profile, tuple(gained), access, after.grant.access, self._through, (self.host,)
                )

    def _held(self, old: Persona | None, was: Output | HeldBack | None, after: Output) -> Grant:
        """What the persona had before. A new reader is no widening, so it counts as having had its own tools."""
        if old and self._is_new_host:
            return old.tools
        if isinstance(was, Output):
            return was.grant | was.missing
        if old and was and was.cause != "choice":  # this host held it back, and others had it
            return old.tools | after.added
        is_reader = after.grant.beyond(after.added).access == "read-only"
        return after.added | (self.head.personas[after.name].tools if is_reader else _NOTHING)

    def _may_differ(self, persona: Persona) -> bool:
        return not self._same_rules or self.earlier.get(persona.name) != persona

    @cached_property
    def _same_rules(self) -> bool:
        if not self.base or self._was_unreadable or self._is_new_host or self.base.prefixed != self.head.prefixed:
            return False
        return self.base.profiles.get(self._profile_before or "") == self.head.profiles.get(self._profile_now or "")

    @cached_property
    def _was_unreadable(self) -> bool:
        """An invalid profile may have limited or disabled any persona, so it counts as having granted nothing."""
        written = raw_keys(raw_keys(self.base.document.data).get("profiles")) if self.base else {}
        return bool(self.base and self.profile in written and self.profile not in self.base.profiles)

    @cached_property
    def _is_new_host(self) -> bool:
        return bool(self.base and self.host in self.head.hosts and self.host not in self.base.hosts)

    @property
    def _profile_now(self) -> str | None:
        return self.profile if self.profile in self.head.profiles else None

    @property
    def _profile_before(self) -> str | None:
        """None if the profile is new, or is newly offered for this host."""
        if not self.base or not self.profile or self.profile not in self.base.profiles:
            return None
        old, new = self.base.profiles[self.profile], self.head.profiles.get(self.profile)
        return (
            None
            if new and self.host in (new.hosts or HOSTS) and self.host not in (old.hosts or HOSTS)
            else self.profile
        )

    @property
    def _through(self) -> str:
        if self.profile:
            return f"profile `{self.profile}`" + ("" if self._profile_now else ", which is removed")
        return "a new host" if self._is_new_host else "its file"

    def _compile(
        self, catalog: Catalog | None, profile: str | None, names: Collection[str]
    ) -> Mapping[str, Output | HeldBack]:
        target = Target(HOSTS[self.host], Selection(names), profile=profile)
        return compile_catalog(catalog, target).agents if catalog else {}


def _more_turns(was: Output | HeldBack | None, after: Output) -> Grant:
    if isinstance(was, Output) and was.max_turns and not 0 < (after.max_turns or 0) <= was.max_turns:
        return Grant.of([f"set:max_turns={after.max_turns or 'unlimited'}"])
    return _NOTHING


def _new_members(
    kind: str, old: Mapping[str, Pack | Workflow], new: Mapping[str, Pack | Workflow], head: Catalog, earlier: Earlier
) -> Iterator[Widening]:
    """Whoever has a pack or a workflow gets its new members with the next update."""
    for name in (name for name in new if name in old):
        for persona in (head.personas[member] for member in new[name].personas):
            was_member = persona.name in earlier and earlier[persona.name].name in old[name].personas
            if not was_member and persona.access != "read-only":
                yield Widening(persona.name, None, tuple(persona.grant), None, persona.access, f"{kind} `{name}`")
