"""What changed between two catalogs."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import yaml
from pydantic import BaseModel

from persona_catalog.curate.widening import Widening, review
from persona_catalog.files import Executable
from persona_catalog.hosts import HOSTS
from persona_catalog.library.command import Command
from persona_catalog.library.grant import Access, Grant
from persona_catalog.library.model import Catalog, Persona
from persona_catalog.library.prompt import Tokens
from persona_catalog.linediff import lines_of, unified

Difference = Literal["added", "removed", "renamed", "moved in", "moved out", "changed"]

_SETTINGS = ("title", "prefix", "prefixed", "id", "tool_url", "description", "author", "license")
_FIELDS = (
    *(
        "name",
        "category",
        "description",
        "tools",
        "status",
        "rationale",
        "requires",
        "skills",
        "brings",
        "hosts",
        "append",
    ),
    *("renamed_from", "tags", "example", "deprecated", "author", "license", "source"),
)


@dataclass(frozen=True)
class PersonaChange:
    """`fields` and `prompt` are unified diffs. `access` and `tools` are the latest that the persona had."""

    name: str
    change: Difference
    included: bool
    access: Access
    tools: tuple[str, ...]
    tokens_before: Tokens
    tokens_after: Tokens
    fields: tuple[str, ...]
    prompt: tuple[str, ...]


@dataclass(frozen=True)
class SectionChange:
    """A pack, a workflow, a command, a skill, a profile or the catalog's own settings, with a unified diff."""

    section: str
    name: str
    change: Difference
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Changes:
    """The token totals are those of the included personas."""

    widening: tuple[Widening, ...]
    widening_hosts: tuple[str, ...]
    """The hosts on which an update would be refused."""
    new_orders: tuple[str, ...]
    """The items, as `KIND:NAME`, that can change things and are told something else."""
    personas: tuple[PersonaChange, ...]
    sections: tuple[SectionChange, ...]
    tokens_before: Tokens
    tokens_after: Tokens
    base_problems: tuple[str, ...]


def compare(base: Catalog | None, head: Catalog) -> Changes:
    """What `head` changes. A missing base counts as an empty catalog."""
    old, new = dict(base.personas) if base else {}, head.personas
    for persona in new.values():
        if persona.name not in old and (earlier := next(filter(old.__contains__, persona.renamed_from), None)):
            old[persona.name] = old.pop(earlier)
    names = sorted(name for name in {*old, *new} if old.get(name) != new.get(name))
    problems = base.problems if base and base.personas else ()
    found = review(base or head.emptied(), head)
    return Changes(
        widening=tuple(found.widening),
        widening_hosts=tuple(host for host in HOSTS if host in found.hosts),
        new_orders=tuple(map(str, sorted(found.new_orders))),
        personas=tuple(_persona_change(old.get(name), new.get(name)) for name in names),
        sections=(
            *_file_changes(base or head.emptied(), head),
            *_section_changes(_sections(base) if base else {}, _sections(head)),
        ),
        tokens_before=Tokens.of(base.included if base else ()),
        tokens_after=Tokens.of(head.included),
        base_problems=tuple(f"{problem.path}: {problem.message}" for problem in problems),
    )


def _persona_change(old: Persona | None, new: Persona | None) -> PersonaChange:
    latest = new or old
    assert latest
    change: Difference = "changed" if old and new else "added" if new else "removed"
    if old and new and old.included != new.included:
        change = "moved in" if new.included else "moved out"
    elif old and new and old.name != new.name:
        change = "renamed"
    fields = prompt = tuple[str, ...]()
    if new:
        fields = _diff(_field_lines(old), _field_lines(new), context=0)
        prompt = _diff(old.body.split("\n") if old else [], new.body.split("\n"), context=2)
    before, after = (Tokens.of([side] if side else []) for side in (old, new))
    facts = (latest.included, latest.access, tuple(latest.tools))
    return PersonaChange(latest.name, change, *facts, before, after, fields, prompt)


def _field_lines(persona: Persona | None) -> list[str]:
    if not persona:
        return []
    values = {key: getattr(persona, key) for key in _FIELDS}
    values["source"] = "\n".join(f"{key}: {', '.join(persona.from_source(key))}" for key in persona.source)
    texts = {key: ", ".join(value) if isinstance(value, tuple | Grant) else value for key, value in values.items()}
    lines = [f"{key}: {line}" for key, text in texts.items() if text for line in str(text).split("\n")]
    own = ((host, key, value) for host, native in persona.native.items() for key, value in native.keys.items())
    return [*lines, *(f"native.{host}.{key}: {json.dumps(value, ensure_ascii=False)}" for host, key, value in own)]


def _file_changes(base: Catalog, head: Catalog) -> Iterator[SectionChange]:
    """Each command and each skill that differs, with a diff of its files."""
    for name in sorted({*base.commands, *head.commands}):
        old, new = base.commands.get(name), head.commands.get(name)
        if old != new:
            lines = _diff(_command_lines(old), _command_lines(new), context=2)
            yield SectionChange("command", name, _difference(old, new), lines if new else ())
    for name in sorted({*base.skills, *head.skills}):
        was, now = base.skills.get(name), head.skills.get(name)
        if was != now:
            lines = tuple(_skill_diff(was.files if was else {}, now.files)) if now else ()
            yield SectionChange("skill", name, _difference(was, now), lines)


def _difference(old: object, new: object) -> Difference:
    return "removed" if new is None else "added" if old is None else "changed"


def _command_lines(command: Command | None) -> list[str]:
    if not command:
        return []
    keys = {"description": command.description, "syntax": command.syntax, "brings": ", ".join(command.brings)}
    keys |= {key: getattr(command, key) for key in ("typed", "deprecated", "author", "license")}
    for host, own in command.native.items():
        keys |= {f"native.{host}.{key}": json.dumps(value, ensure_ascii=False) for key, value in own.items()}
    return [*(f"{key}: {value}" for key, value in keys.items() if value), "", *command.body.split("\n")]


def _skill_diff(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> Iterator[str]:
    """The diff of each file that differs, under a line that names it and says what became of it."""
    for path in {**new, **old}:
        before, after = old.get(path), new.get(path)
        modes = [isinstance(side, Executable) for side in (before, after)]
        if before == after and modes[0] == modes[1]:
            continue
        mode = "" if modes[0] == modes[1] or after is None else ", executable" if modes[1] else ", not executable"
        yield f" === {path}: {_difference(before, after)}{mode}"
        if after is not None:
            yield from _diff(lines_of(before or b""), lines_of(after), context=2)


def _sections(catalog: Catalog) -> dict[tuple[str, str], Any]:
    settings = {key: getattr(catalog, key) for key in _SETTINGS}
    settings |= {"licenses": dict(catalog.licenses)} if catalog.licenses else {}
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
            before, after = (_yaml_lines(side[key]) if key in side else [] for side in (old, new))
            yield SectionChange(*key, _difference(old.get(key), new.get(key)), _diff(before, after, context=3))


def _yaml_lines(data: Any) -> list[str]:
    return yaml.dump(data, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=200).splitlines()


def _diff(old: list[str], new: list[str], context: int) -> tuple[str, ...]:
    """Lines that start with `+`, `-` or a space, and `@` alone between two hunks."""
    lines = list(unified(old, new, context))[1:]
    return tuple("@" if line.startswith("@") else line for line in lines if context or not line.startswith("@"))
