"""What changed between two catalogs, and which of it gives an agent more power."""

import difflib
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import yaml
from pydantic import BaseModel

from persona_catalog.config.settings import is_disabled, profile_settings
from persona_catalog.curate.salvage import DamagedCatalog
from persona_catalog.library.model import Catalog, Persona
from persona_catalog.library.overlay import Overlay
from persona_catalog.library.tools import Access, access_of

Grants = dict[str, tuple[str, ...]]
Kind = Literal["added", "removed", "moved in", "moved out", "changed"]

_FIELDS = ("category", "description", "tools", "status", "rationale", "requires", "tags", "example", "source")
_MAX_MATCHED_LINES = 2000  # difflib is quadratic


@dataclass(frozen=True)
class Widening:
    """Tools that a persona gains. `before` is None where it was not exported, and `profile` where none is involved."""

    persona: str
    profile: str | None
    gained: tuple[str, ...]
    before: Access | None
    after: Access


@dataclass(frozen=True)
class Tokens:
    description: int = 0
    body: int = 0


@dataclass(frozen=True)
class PersonaChange:
    """`fields` and `prompt` are unified diffs. `access` and `tools` are the latest that the persona had."""

    name: str
    change: Kind
    included: bool
    access: Access
    tools: tuple[str, ...]
    tokens_before: Tokens
    tokens_after: Tokens
    fields: tuple[str, ...]
    prompt: tuple[str, ...]


@dataclass(frozen=True)
class SectionChange:
    """A pack, a workflow, a profile or the catalog's own settings, with a unified diff."""

    section: str
    name: str
    change: Kind
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Changes:
    """The token totals are those of the included personas."""

    widening: tuple[Widening, ...]
    personas: tuple[PersonaChange, ...]
    sections: tuple[SectionChange, ...]
    tokens_before: Tokens
    tokens_after: Tokens
    base_problems: tuple[str, ...]


def compare(base: Catalog | None, head: Catalog) -> Changes:
    """What `head` changes. A missing base counts as an empty catalog."""
    old, new = base.personas if base else {}, head.personas
    names = sorted(name for name in {*old, *new} if old.get(name) != new.get(name))
    problems = base.problems if isinstance(base, DamagedCatalog) and base.personas else ()
    return Changes(
        widening=tuple(sorted(_widening(base, head), key=lambda found: (found.persona, found.profile or ""))),
        personas=tuple(_persona_change(old.get(name), new.get(name)) for name in names),
        sections=tuple(_section_changes(_sections(base) if base else {}, _sections(head))),
        tokens_before=_tokens(*base.included) if base else Tokens(),
        tokens_after=_tokens(*head.included),
        base_problems=tuple(f"{problem.path}: {problem.message}" for problem in problems),
    )


def _widening(base: Catalog | None, head: Catalog) -> Iterator[Widening]:
    old = base.personas if base else {}
    before, after = _grants(base, Overlay()), _grants(head, Overlay())
    own: dict[str, Widening | None] = {}
    for name, persona in head.personas.items():
        # An excluded persona's gain counts too: it could otherwise be included later, unremarked.
        known = old[name].tools if name in old else persona.tools
        own[name] = _gain(name, None, known, persona.tools, new=name in after and name not in before)
    yield from filter(None, own.values())
    for label, profile in head.profiles.items():
        earlier = base.profiles.get(label) if base else None
        granted = _grants(base, earlier) if earlier else before
        more_hosts = base and earlier and not {*(profile.hosts or head.hosts)} <= {*(earlier.hosts or base.hosts)}
        for name, tools in _grants(head, profile).items():
            plain = old[name].tools if name in old else after[name]
            known = tuple(tool for tool in granted.get(name, plain) if not more_hosts or tool in plain)
            found, told = _gain(name, label, known, tools, new=name not in granted), own[name]
            if found and not (told and {*found.gained} <= {*told.gained}):
                yield found


def _grants(catalog: Catalog | None, profile: Overlay) -> Grants:
    """The tools of each persona that is exported under `profile`."""
    grants = {}
    for persona in catalog.included if catalog else ():
        if not is_disabled(persona, profile):
            tools = profile_settings(persona, profile).tools
            grants[persona.name] = persona.tools if tools is None else tools
    return grants


def _gain(name: str, profile: str | None, known: tuple[str, ...], tools: tuple[str, ...], new: bool) -> Widening | None:
    held = set() if new and access_of(tools) != "read-only" else set(known)
    gained = tuple(tool for tool in tools if tool not in held)
    return Widening(name, profile, gained, None if new else access_of(known), access_of(tools)) if gained else None


def _tokens(*personas: Persona | None) -> Tokens:
    present = list(filter(None, personas))
    return Tokens(sum(one.description_tokens for one in present), sum(one.body_tokens for one in present))


def _persona_change(old: Persona | None, new: Persona | None) -> PersonaChange:
    latest = new or old
    assert latest
    change: Kind = "changed" if old and new else "added" if new else "removed"
    if old and new and old.included != new.included:
        change = "moved in" if new.included else "moved out"
    fields = prompt = tuple[str, ...]()
    if new:
        fields = _diff(_field_lines(old), _field_lines(new), context=0)
        prompt = _diff(old.body.split("\n") if old else [], new.body.split("\n"), context=2)
    facts = (latest.included, latest.access, latest.tools)
    return PersonaChange(latest.name, change, *facts, _tokens(old), _tokens(new), fields, prompt)


def _field_lines(persona: Persona | None) -> list[str]:
    values = {key: getattr(persona, key) for key in _FIELDS} if persona else {}
    texts = {key: ", ".join(value) if isinstance(value, tuple) else value for key, value in values.items()}
    return [line for key, text in texts.items() if text for line in f"{key}: {text}".split("\n")]


def _sections(catalog: Catalog) -> dict[tuple[str, str], Any]:
    settings = {"title": catalog.title, "prefix": catalog.prefix, "description": catalog.description}
    categories = {name: text for name, text in catalog.categories.items() if text}
    sections: dict[tuple[str, str], Any] = {
        ("settings", "catalog.yml"): settings | {"hosts": sorted(catalog.hosts), "categories": categories}
    }
    named: dict[str, Mapping[str, BaseModel]]
    named = {"pack": catalog.packs, "workflow": catalog.workflows, "profile": catalog.profiles}
    for section, entries in named.items():
        for name, entry in entries.items():
            sections[section, name] = entry.model_dump(mode="json", exclude_unset=True)
    return sections


def _section_changes(old: Mapping[tuple[str, str], Any], new: Mapping[tuple[str, str], Any]) -> Iterator[SectionChange]:
    for key in {**new, **old}:
        if old.get(key) != new.get(key):
            change: Kind = "removed" if key not in new else "changed" if key in old else "added"
            before, after = (_yaml_lines(side[key]) if key in side else [] for side in (old, new))
            yield SectionChange(*key, change, _diff(before, after, context=3))


def _yaml_lines(data: Any) -> list[str]:
    return yaml.dump(data, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=200).splitlines()


def _diff(old: list[str], new: list[str], context: int) -> tuple[str, ...]:
    """Lines that start with `+`, `-` or a space, and `@` alone between two hunks."""
    if old == new:
        return ()
    start = max(0, _common_start(old, new) - context)
    end = max(0, _common_start(old[start:][::-1], new[start:][::-1]) - context)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if max(len(old), len(new)) > _MAX_MATCHED_LINES:
        return tuple(_paired(old, new))
    lines = list(difflib.unified_diff(old, new, n=context))[3:]
    return tuple("@" if line.startswith("@") else line for line in lines if context or not line.startswith("@"))


def _paired(old: list[str], new: list[str]) -> Iterator[str]:
    """One pass that pairs each new line with its next equal. Always a true diff, if not always the shortest."""
    places: defaultdict[str, deque[int]] = defaultdict(deque)
    for index, line in enumerate(old):
        places[line].append(index)
    done, added = 0, list[str]()
    for line in new:
        ahead = places[line]
        while ahead and ahead[0] < done:
            ahead.popleft()
        # A blank line has equals everywhere, so it may not skip ahead.
        if ahead and (line.strip() or ahead[0] == done):
            yield from (*(f"-{gone}" for gone in old[done : ahead[0]]), *added)
            done, added = ahead[0] + 1, []
        else:
            added.append(f"+{line}")
    yield from (*(f"-{gone}" for gone in old[done:]), *added)


def _common_start(old: list[str], new: list[str]) -> int:
    differing = (index for index, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))
