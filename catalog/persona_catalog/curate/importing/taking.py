"""Copying personas from another catalog, with their fragments, workflows and packs."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from pydantic import BaseModel

from persona_catalog.config.jsonc import parse_jsonc
from persona_catalog.curate.importing.configs import read_text
from persona_catalog.curate.importing.destination import Destination, Outcome, Result
from persona_catalog.curate.importing.records import Record, digest, gains
from persona_catalog.curate.importing.yaml_edits import entry_text, to_yaml, with_entry
from persona_catalog.files import replace_file
from persona_catalog.hosts import HOSTS
from persona_catalog.library.catalog import parse_catalog, recover_catalog
from persona_catalog.library.command import in_commands
from persona_catalog.library.document import decode
from persona_catalog.library.fields import raw_keys
from persona_catalog.library.folder import CATALOG_FILE
from persona_catalog.library.fragments import FRAGMENTS, is_fragment
from persona_catalog.library.frontmatter import split_frontmatter
from persona_catalog.library.model import Catalog, Persona
from persona_catalog.library.skill_files import in_skills
from persona_catalog.library.sources import BUNDLED_NAME, is_address, public_address, read_source
from persona_catalog.library.yaml_text import parse_yaml
from persona_catalog.problems import Problem, ProblemError, suggest

LEDGER = "imported.json"

Portion = Literal["fragment", "persona", "workflow", "pack"]


class _Taken(BaseModel):
    catalog: str
    id: str
    revision: str
    written: str
    """A digest of the text as it was copied, by which an edit shows."""


class _Ledger(BaseModel):
    """Where each copy came from, by `kind name`."""

    taken: dict[str, _Taken] = {}


@dataclass(frozen=True)
class _Item:
    kind: Portion
    name: str
    text: str
    path: str = CATALOG_FILE
    uses: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return f"{self.kind} {self.name}"


def is_a_catalog(named: str) -> bool:
    """Whether `import` is to read this as a catalog, and not as agent files."""
    path = Path(named)
    if is_address(named) or (named == BUNDLED_NAME and not path.exists()) or named.lower().endswith(".zip"):
        return True
    return (path / CATALOG_FILE).is_file() and bool(re.search(r"(?im)^prefix:", read_text(path / CATALOG_FILE)))


def take(
    named: str, packs: Collection[str], personas: Collection[str], destination: Destination, category: str | None
) -> list[Result]:
    """With neither packs nor personas, all that is included. Nothing is written if the result would be invalid."""
    source = read_source(named)
    catalog = parse_catalog(source.files, source.origin, HOSTS, source.problems)
    origin = _Taken(catalog=_label(named), id=catalog.id or catalog.prefix, revision=source.revision, written="")
    items = list(_items(catalog, packs, personas, origin.catalog, category))
    copy = _Copy(destination, origin, items[0].text)
    results = [copy.add(item) for item in items]
    for name in sorted({PurePosixPath(path).parent.name for path in copy.files.keys() - destination.files.keys()}):
        copy.describe(name, catalog.categories.get(name, ""))
    copy.write()
    return results


def _label(named: str) -> str:
    """It is published, and a path on this machine could show a user's name."""
    remote = is_address(named) and "file:" not in named.partition("/")[0].lower()
    return public_address(named.strip()) if remote else Path(named).resolve().name


def _items(
    catalog: Catalog, packs: Collection[str], personas: Collection[str], label: str, category: str | None
) -> Iterator[_Item]:
    """What is used comes before what uses it."""
    current = {old: one.name for one in catalog.personas.values() for old in (*one.renamed_from, one.name)}
    problems = [
        Problem(f"--{kind}", None, f"{label} has no {kind} `{name}`", suggest(name, known))
        for kind, names, known in (("pack", packs, catalog.packs), ("persona", personas, current))
        for name in names
        if name not in known
    ]
    if not packs and not personas:
        packs, personas = catalog.packs, [persona.name for persona in catalog.included]
        problems += [] if personas else [Problem(label, None, "it includes no personas", "Name one with --persona.")]
    if problems:
        raise ProblemError(*problems)
    names = dict.fromkeys(
        [*(name for pack in packs for name in catalog.packs[pack].personas), *map(current.get, personas)]
    )
    chosen = [catalog.personas[name] for name in names if name]
    paths = {
        (is_fragment(path), PurePosixPath(path).stem.lower()): path
        for path in catalog.files
        if path != CATALOG_FILE and not in_skills(path) and not in_commands(path)
    }
    for name in dict.fromkeys(fragment for persona in chosen for fragment in persona.append):
        yield _Item("fragment", name, decode(catalog.files[paths[True, name]], name), f"{FRAGMENTS}{name}.md")
    for persona in chosen:
        text = _with_origin(decode(catalog.files[paths[False, persona.name]], persona.name), persona, label)
        path, uses = f"{category or persona.category}/{persona.name}.md", (f"fragment {one}" for one in persona.append)
        yield _Item("persona", persona.name, text, path, tuple(uses))
    for name, workflow in catalog.workflows.items():
        packed = any(name in catalog.packs[pack].workflows for pack in packs)
        if packed or (personas and names.keys() >= set(workflow.personas)):
            yield _entry(catalog, "workflow", name, workflow.personas, ())
    for name in dict.fromkeys(packs):
        yield _entry(catalog, "pack", name, catalog.packs[name].personas, catalog.packs[name].workflows)


def _entry(catalog: Catalog, kind: Portion, name: str, personas: Collection[str], workflows: Collection[str]) -> _Item:
    data = raw_keys(raw_keys(catalog.document.data)[f"{kind}s"])[name]
    uses = (*(f"persona {one}" for one in personas), *(f"workflow {one}" for one in workflows))
    return _Item(kind, name, to_yaml({name: data}), uses=uses)


def _with_origin(text: str, persona: Persona, label: str) -> str:
    """What the persona says of its own origins stays, as a licence may ask."""
    parts = split_frontmatter(text)
    assert parts
    head = parts.head
    if not isinstance(raw_keys(persona.frontmatter.data).get("source", {}), dict):
        head = to_yaml(raw_keys(persona.frontmatter.data) | {"source": dict(persona.source)})
    head = with_entry(head, "source", "catalog", to_yaml({"catalog": label})).replace("\n\nsource:\n", "\nsource:\n")
    return text.replace(parts.head, head, 1)


class _Copy:
    """The destination's files as they will be."""

    def __init__(self, destination: Destination, origin: _Taken, first: str) -> None:
        self.destination, self.origin = destination, origin
        self.files = {CATALOG_FILE: destination.new_catalog_file(first.encode())} | destination.files
        place = str(destination.folder / CATALOG_FILE)
        self.settings = self.settings_before = decode(self.files[CATALOG_FILE], place)
        parse_yaml(self.settings, place)
        file = destination.folder / LEDGER
        self.ledger = parse_jsonc(read_text(file), str(file)).validate(_Ledger, {}) if file.exists() else _Ledger()
        self.paths = {f"persona {name}": record.path for name, record in destination.records.items()}
        self.paths |= {f"fragment {PurePosixPath(path).stem.lower()}": path for path in self.files if is_fragment(path)}
        self.foreign: set[str] = set()

    def add(self, item: _Item) -> Result:
        outcome, message = self._decide(item)
        if outcome in ("imported", "updated"):
            message = self._put(item)
        if outcome != "failed" and self._current(item) == item.text and self._written(item.key) != digest(item.text):
            self.ledger.taken[item.key] = self.origin.model_copy(update={"written": digest(item.text)})
        return Result(f"{self.origin.catalog}: {item.key}", outcome, item.name, message)

    def _decide(self, item: _Item) -> tuple[Outcome, str]:
        current, written = self._current(item), self._written(item.key)
        if used := next((key for key in item.uses if key in self.foreign), None):
            self.foreign.add(item.key)
            return "failed", f"it uses the {used}, which could not be copied."
        if current is None:
            return "imported", ""
        if current == item.text:
            return "duplicate", "the catalog already has it"
        if not written:
            self.foreign.add(item.key)
            return "failed", f"the catalog has another {item.kind} of this name. Rename that one, and import again."
        if digest(current) == written:
            return "updated", ""
        if digest(item.text) == written:
            return "duplicate", "it has not changed there, and your edits stay"
        place = self.paths.get(item.key, f"it from {CATALOG_FILE}")
        return "failed", f"it changed there, and you edited it here. Merge by hand, or delete {place} and import again."

    def _written(self, key: str) -> str:
        taken = self.ledger.taken.get(key)
        return taken.written if taken and taken.id == self.origin.id else ""

    def _current(self, item: _Item) -> str | None:
        if item.path == CATALOG_FILE:
            return entry_text(self.settings, f"{item.kind}s", item.name)
        return self._text(item.key)

    def _text(self, key: str) -> str | None:
        return decode(self.files[self.paths[key]], self.paths[key]) if key in self.paths else None

    def _put(self, item: _Item) -> str:
        if item.path == CATALOG_FILE:
            self.settings = with_entry(self.settings, f"{item.kind}s", item.name, item.text)
            return ""
        path = self.paths.setdefault(item.key, item.path)
        self.files[path] = item.text.encode()
        after, notes = Record(path, self.files[path]), []
        names = (item.name, *after.persona.renamed_from) if item.kind == "persona" and after.persona else ()
        for name in filter(self.destination.records.__contains__, names):
            notes += gains(self.destination.records[name], after)
            if name != item.name and digest(self._text(key := f"persona {name}")) == self._written(key):
                del self.files[self.paths.pop(key)], self.ledger.taken[key]
                notes.append(f"it replaces `{name}`")
        return "; ".join(notes)

    def describe(self, category: str, description: str) -> None:
        if description and entry_text(self.settings, "categories", category) is None:
            self.settings = with_entry(self.settings, "categories", category, to_yaml({category: description}))

    def write(self) -> None:
        destination, before = self.destination, dict(self.destination.files)
        if self.settings != self.settings_before:
            ending = "\r\n" if b"\r\n" in self.files[CATALOG_FILE] else "\n"
            self.files[CATALOG_FILE] = self.settings.replace("\n", ending).encode()
        origin = destination.folder.as_posix()
        known = {(one.path, one.message) for one in recover_catalog(before, origin, HOSTS).problems}
        found = recover_catalog(self.files, origin, HOSTS).problems
        if new := [one for one in found if (one.path, one.message) not in known]:
            remedy = "Nothing was changed. Edit the catalog so that this is not so, and import again."
            raise ProblemError(*(Problem(one.path, None, f"after the import, {one.message}", remedy) for one in new))
        # A run that is cut short is mended by the next, which finds these files the same as their sources.
        for path in sorted(self.files, key=lambda path: (path == CATALOG_FILE) == (CATALOG_FILE in before)):
            if self.files[path] != before.get(path):
                destination.write(path, self.files[path])
        for path in before.keys() - self.files.keys():
            destination.remove(path)
        self.ledger.taken = dict(sorted(self.ledger.taken.items()))
        if self.ledger.taken:
            replace_file(destination.folder / LEDGER, f"{self.ledger.model_dump_json(indent=2)}\n".encode())
