"""The gate: whether a change to an item is widening, new orders or harmless. Every command goes by its answer.

It fails closed. A key that differs is widening, unless its host's declaration calls it harmless or shows that it
grants no more.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from persona_catalog.compile.model import Build, Item
from persona_catalog.config.settings import NO_SETTINGS, Settings, resolve
from persona_catalog.hosts.declaration import Host
from persona_catalog.hosts.gains import RESTRAINS_IF_SET, UNSET, Power, any_change, given, lifted, ranked
from persona_catalog.hosts.workflow_files import TYPED_ONLY
from persona_catalog.library.grant import CHANGERS, READ_ONLY_COMMANDS, TOOLS, Grant
from persona_catalog.library.items import PERSONA, SKILL, Ref, closure

_NOTHING = Grant()
_READING = frozenset(TOOLS) - CHANGERS.words


@dataclass(frozen=True)
class Before:
    """An item as it was: in an earlier catalog, or as it is installed."""

    power: Power
    needs: Collection[Ref] = ()
    """By the names that they have now."""
    orders: object = None
    """None if they are not known."""
    known_as: tuple[str, ...] = ()
    """Each `category/name` by which config could have named it."""
    config_turns: int | None = None
    """The limit on turns that config gave it."""
    accepted: Grant = _NOTHING
    """What the user has asked for it to gain, besides what their config gives."""
    is_edit: bool = False
    """Whether this is the user's own edit of its file. No setting of theirs asks for that to be undone."""
    origins: tuple[str, ...] = ()


@dataclass(frozen=True)
class Judgement:
    """The gate's answer. With nothing in it, the change is harmless."""

    gained: Grant = _NOTHING
    """Tools, the keys that give more, and the restraints that no longer hold."""
    needs: dict[Ref, Grant] = field(default_factory=dict)
    """What it newly needs that is not read-only, each with what that can do."""
    arrives: bool = False
    """Whether it is new, and nobody asked for it."""
    new_orders: bool = False

    @property
    def widens(self) -> bool:
        return bool(self.gained or self.needs or self.arrives)

    @property
    def words(self) -> list[str]:
        """All that widens, as words of a `Grant`."""
        words = [*self.gained, *(f"need:{ref.name}" for ref in self.needs)]
        if self.arrives and not words:
            return ["new:"]
        return words


def judge(before: Before | None, after: Item, build: Build) -> Judgement:
    """Compare an item of `build` with what it was. None is an item that was not there, and that nobody asked for."""
    if before is None:
        if only_reads(after):
            return Judgement()
        return Judgement(gained=own_power(after), arrives=True)
    asked = _asked_by_config(before, after, build)
    if after.ref.kind == PERSONA:
        gained = list(_persona_gains(build.target.host, before, after, asked))
    else:
        gained = [*after.grant.beyond(before.power.grant), *_other_keys(after.ref.kind, before.power, after.power)]
    if before.origins and after.origins and set(before.origins).isdisjoint(after.origins):
        gained.append(f"heir:{before.origins[0]}>{after.origins[0]}")
    needs = _new_needs(before, after, build, asked)
    return Judgement(Grant.of(gained), needs, new_orders=_has_new_orders(before, after))


def _persona_gains(host: Host, before: Before, after: Item, asked: Settings) -> Iterator[str]:
    """The tools and keys that a persona gains, and the house rules that it loses, unless the user asked for that."""
    yield from _more_tools(host, before, after, asked)
    for word in wider_keys(host, before.power, after.power):
        if not _is_asked(word, before, after, asked):
            yield word
    for rule in asked.house_rules:
        if rule not in after.settings.house_rules:
            yield lifted("house rule", rule)


def _new_needs(before: Before, after: Item, build: Build, asked: Settings) -> dict[Ref, Grant]:
    """What an item newly brings with it that is not read-only, each with what that can do."""
    new = [need for need in after.needs if not _was_needed(need, before, asked)]
    needs = {}
    for need in closure(new, build.needs):
        needed = build.results[need]
        if need != after.ref and isinstance(needed, Item) and not only_reads(needed):
            needs[need] = own_power(needed)
    return needs


def _has_new_orders(before: Before, after: Item) -> bool:
    """Whether the text has changed, in anything but a persona that only reads."""
    if before.orders is None or before.orders == after.orders:
        return False
    return after.ref.kind != PERSONA or (after.grant - after.added).access != "read-only"


def _was_needed(need: Ref, before: Before, asked: Settings) -> bool:
    """Whether an item needed this one before, or the user's own config gives it that skill."""
    is_given = "skills" in asked.from_user and isinstance(asked.skills, tuple) and need.name in asked.skills
    return need in before.needs or (need.kind == SKILL and is_given)


def _other_keys(kind: str, old: Power, new: Power) -> Iterator[str]:
    """What the keys of a skill or a command give, apart from those whose power is in its grant."""
    # A model may start a skill unless it says otherwise, and a command only if it says so.
    compare_starting = RESTRAINS_IF_SET if kind == SKILL else ranked(UNSET, "false")
    for name in sorted({*old.keys, *new.keys}):
        if old.keys.get(name) != new.keys.get(name):
            compare = compare_starting if name == TYPED_ONLY else any_change
            yield from compare(name, old, new)


def only_reads(item: Item) -> bool:
    """Whether it is a persona that only reads, and has no key of power."""
    return item.ref.kind == PERSONA and own_power(item).words <= _READING


def own_power(item: Item) -> Grant:
    """All that an item is given, but for what its host adds unasked. A skill counts, since it may do anything."""
    keys = item.power.keys
    skills = [given("skills", name) for name in item.skills]
    if not skills:
        skills = [given(name, keys[name]) for name in item.power.skill_keys if keys[name] not in ("false", "none", [])]
    keys_of_power = item.grant.words - item.grant.tools.words
    return (item.grant.tools - item.added) | Grant.of([*keys_of_power, *skills])


def _more_tools(host: Host, before: Before, after: Item, asked: Settings) -> Grant:
    """The tools that it may now have, or surely has, and did not before."""
    gained = after.grant.tools.beyond(before.power.grant.tools)
    if before.power.own or after.power.own:
        surely_had = host.read_grant(before.power.keys).least
        surely_has = host.read_grant(after.power.keys).least
        gained |= Grant.of(tool for tool in TOOLS if tool in surely_has and tool not in surely_had)
    return gained.beyond(_accepted_tools(host, before, after, asked))


def _accepted_tools(host: Host, before: Before, after: Item, asked: Settings) -> Grant:
    """The tools that a persona may gain without a flag: those that the user asked for, or that change nothing."""
    accepted = before.accepted
    if asked.tools and "tools" in asked.from_user:
        allowed = asked.tools if asked.tools_allowed is None else asked.tools_allowed
        accepted |= Grant.of(word for word in asked.tools if word in allowed)
    if host.tools.enforces != "tools":  # every agent there has these, whatever its file says
        accepted |= Grant.of(after.added.words.difference(TOOLS))
    if "bash" in before.power.grant:
        accepted |= READ_ONLY_COMMANDS
    return accepted


def wider_keys(host: Host, old: Power, new: Power) -> Iterator[str]:
    """What the keys that differ give. Those that this tool writes from the grant alone say no more than it does."""
    names = old.own | new.own
    if not host.grant_keys.isdisjoint(names):
        names |= host.grant_keys
    for name in sorted(names):
        key = host.key(name)
        if str(old.keys.get(name)) == str(new.keys.get(name)):  # as text, since the order of rules counts
            continue
        if key.restrains and key.restrains not in new.grant:  # it has lost the tool that the key limits
            continue
        is_newly_written_by_us = name not in host.native and name not in old.keys and name not in new.own
        if is_newly_written_by_us:
            continue
        yield from key.gains(name, old, new)


def _asked_by_config(before: Before, after: Item, build: Build) -> Settings:
    """What the user's config gives the item by the names that it had.

    A catalog could otherwise move a persona out of a rule, or into a grant that was meant for another.
    """
    layers = build.target.config.layers
    if not layers or after.ref.kind != PERSONA or before.is_edit:
        return NO_SETTINGS
    persona = build.catalog.personas[after.name].at(before.known_as)
    return resolve(persona, build.target.host.config_scopes, None, layers)


def _is_asked(word: str, before: Before, after: Item, asked: Settings) -> bool:
    """Whether the user's own config asked for what a key gives."""
    key = word.partition(":")[2].partition("=")[0]
    if key in ("skills", "inheritSkills"):
        return "skills" in asked.from_user and asked.skills == after.settings.skills
    if key == "max_turns":
        user_changed_it = asked.config_turns != before.config_turns
        was_theirs = before.config_turns is not None or "max_turns" in asked.from_user
        return user_changed_it and was_theirs and asked.config_turns == after.settings.config_turns
    return False
