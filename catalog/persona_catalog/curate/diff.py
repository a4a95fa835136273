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

_SETTINGS = ("title", "prefix", "prefixed", "id", "tool_url", "changelog", "description", "author", "license")
_FIELDS = (
    *("name", "category", "description", "tools", "status", "rationale", "requires", "skills", "brings", "hosts"),
    *("append", "renamed_from", "tags", "example", "deprecated", "author", "license"),
)
_COMMAND_FIELDS = ("description", "syntax", "brings", "typed", "deprecated", "author", "license")


@dataclass(frozen=True)
class PersonaChange:
    """What became of one persona.

    `fields` and `prompt` are unified diffs. `access` and `tools` are the latest that it had.
    """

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
    """All that differs between two catalogs. The token totals are those of the included personas."""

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
        earlier_names = [name for name in persona.renamed_from if name in old]
        if earlier_names and persona.name not in old:
            old[persona.name] = old.pop(earlier_names[0])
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
    """What became of one persona. Either side may be absent, but not both."""
    latest = new or old
    assert latest
    change = _difference(old, new)
    if old and new and old.included != new.included:
        change = "moved in" if new.included else "moved out"
    elif old and new and old.name != new.name:
        change = "renamed"
    fields = prompt = tuple[str, ...]()
    if new:
        fields = _diff(_field_lines(old), _field_lines(new), context=0)
        prompt = _diff(old.body.split("\n") if old else [], new.body.split("\n"), context=2)
    return PersonaChange(
        name=latest.name,
        change=change,
        included=latest.included,
        access=latest.access,
        tools=tuple(latest.tools),
        tokens_before=Tokens.of([old] if old else []),
        tokens_after=Tokens.of([new] if new else []),
        fields=fields,
        prompt=prompt,
    )


def _field_lines(persona: Persona | None) -> list[str]:
    """A persona's frontmatter, as `key: value` lines."""
    if not persona:
        return []
    lines: list[str] = []
    for key in _FIELDS:
        lines += _plain_lines(key, getattr(persona, key))
    native = {host: own.keys for host, own in persona.native.items()}
    return [*lines, *_plain_lines("source", persona.source), *_native_lines(native)]


def _plain_lines(key: str, value: Any) -> Iterator[str]:
    """A value as `key: value` lines. A mapping's keys are joined by dots, and a list's items by commas."""
    if isinstance(value, Mapping):
        for name, inner in value.items():
            yield from _plain_lines(f"{key}.{name}", inner)
    elif isinstance(value, list | tuple | Grant) and all(isinstance(each, str) for each in value):
        yield from _plain_lines(key, ", ".join(value))
    elif isinstance(value, list | tuple):
        yield from _plain_lines(key, dict(enumerate(value, 1)))
    elif value:
        yield from (f"{key}: {line}" for line in str(value).split("\n"))


def _native_lines(native: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    """A line for each of a host's own keys. The value is JSON, which shows its type and its order."""
    for host, keys in native.items():
        for key, value in keys.items():
            yield f"native.{host}.{key}: {json.dumps(value, ensure_ascii=False)}"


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
    """A command's frontmatter and text, as lines."""
    if not command:
        return []
    lines: list[str] = []
    for key in _COMMAND_FIELDS:
        lines += _plain_lines(key, getattr(command, key))
    return [*lines, *_native_lines(command.native), "", *command.body.split("\n")]


def _skill_diff(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> Iterator[str]:
    """The diff of each file that differs, under a line that names it and says what became of it."""
    for path in {**new, **old}:
        before, after = old.get(path), new.get(path)
        was_executable, is_executable = isinstance(before, Executable), isinstance(after, Executable)
        if before == after and was_executable == is_executable:
            continue
        mode = ""
        if after is not None and was_executable != is_executable:
            mode = ", executable" if is_executable else ", not executable"
        yield f" === {path}: {_difference(before, after)}{mode}"
        if after is not None:
            yield from _diff(lines_of(before or b""), lines_of(after), context=2)


def _sections(catalog: Catalog) -> dict[tuple[str, str], Any]:
    """The settings, packs, workflows and profiles as plain data, by their kind and name."""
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
    """A unified diff: lines that start with `+`, `-` or a space, and `@` alone between two hunks."""
    lines = list(unified(old, new, context))[1:]
    return tuple("@" if line.startswith("@") else line for line in lines if context or not line.startswith("@"))
