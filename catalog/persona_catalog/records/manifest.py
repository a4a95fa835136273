"""The ownership manifest: which files of a folder are ours, where they came from, and what they held and could do."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import to_json

from persona_catalog.compile.model import Build, File, Item
from persona_catalog.files import Executable
from persona_catalog.hosts.declaration import PERSONA_FOLDERS, TOP
from persona_catalog.library.addresses import BUNDLED_NAME
from persona_catalog.library.catalog import BUNDLED, is_bundled, parse_identity
from persona_catalog.library.document import with_lf
from persona_catalog.library.folder import CATALOG_FILE
from persona_catalog.library.grant import Grant
from persona_catalog.library.items import INDEX, PERSONA, SKILL, WORKFLOW, Ref
from persona_catalog.library.model import Catalog
from persona_catalog.library.skill_files import is_left_out, path_fault
from persona_catalog.problems import Problem, ProblemError

MAX_MANIFEST_BYTES = 16 * 1024 * 1024

_IN_FOLDERS = re.compile(r"([\w-]{1,80}/){0,4}[\w-]{1,80}\.(md|toml)")
# What git leaves where two branches differ: our lines, perhaps the base's, then theirs.
_LINES = rb"(?:(?![<|=>]{7}).*\n)*+"
_CONFLICT = re.compile(rb"(?m)^<{7}.*\n(%b)(?:\|{7}.*\n%b)?={7}\r?\n(%b)>{7}.*\n?" % (_LINES, _LINES, _LINES))


@dataclass(frozen=True)
class Entry:
    """One file that we own. The fields from `tools` to `is_brought` describe its item."""

    hash: str
    _: KW_ONLY
    previous: str | None = None
    """The hash that the file had before a run that has not finished."""
    tools: Grant | None = field(default_factory=Grant)
    """None for a file of Systematic's, which records no tools and grants them all."""
    unenforced: bool = False
    needs: tuple[Ref, ...] = ()
    """By their exported names."""
    skills: tuple[str, ...] = ()
    keys: Mapping[str, Any] = field(default_factory=dict)
    """The keys that the gate compares, where they are not the usual ones for `tools` and `skills`. None is absent."""
    known_as: tuple[str, ...] = ()
    """Each `category/name` by which config could have named it. Empty if config had no rules."""
    config_turns: int | None = None
    is_brought: bool = False
    """Whether it is there only because another item needs it."""
    of_skill: bool = False
    name: str = ""
    """Its item's exported name, if its path does not tell that."""
    origins: tuple[str, ...] = ()
    form: tuple[str, ...] = ()
    """What the hash does not tell of a skill's file: whether it is `executable`, and whether it has `crlf`."""

    @classmethod
    def of(cls, file: File, item: Item, build: Build) -> "Entry":
        """The entry for one file of an item. Only a file that can be called records the item's power."""
        digest = content_hash(file.content)
        of_skill = item.ref.kind == SKILL
        form: tuple[str, ...] = ()
        if isinstance(file.content, Executable):
            form += ("executable",)
        if of_skill and b"\r\n" in file.content:
            form += ("crlf",)
        if not file.call:
            return cls(digest, of_skill=of_skill, form=form)
        entry = cls(
            digest,
            tools=item.grant,
            unenforced=bool(item.unenforced),
            needs=tuple(map(build.naming.exported, item.needs)),
            skills=item.skills,
            keys=_unusual_keys(item, build),
            known_as=build.catalog.paths_of(item.ref) if build.target.config.has_rules else (),
            config_turns=item.settings.config_turns,
            is_brought=item.is_brought,
            of_skill=of_skill,
            origins=item.origins,
            form=form,
        )
        exported = build.naming.exported(item.ref)
        if item_in(file.folder, file.filename, entry) != exported:
            return replace(entry, name=exported.name)
        return entry

    def vouches_for(self, digest: str) -> bool:
        """Whether a file with this hash is one that we wrote, and so holds no edit."""
        return digest in (self.hash, self.previous)


@dataclass(frozen=True)
class Manifest:
    """One prefix's record in one folder: the choices that an update keeps, and the entries by file name.

    One with no entries is not stored.
    """

    host: str | None = None
    profile: str | None = None
    catalog: str | None = None
    """Which catalog the files came from. Set only where their prefix would mislead."""
    catalog_id: str | None = None
    files: Mapping[str, Entry] = field(default_factory=dict)
    synced: bool = False
    """Whether `sync` keeps these files, so that no other command may."""
    asked: tuple[str, ...] = ()
    """What `install` named at the last `sync`, by which the next one tells what is newly written there."""
    conflicted: bool = False
    """Whether it was read from both sides of a merge conflict, and so has to be written again."""

    @classmethod
    def of(cls, catalog: Catalog, prefix: str) -> "Manifest":
        """An empty manifest that records which catalog its files come from, by prefix and id and never by path."""
        origin = BUNDLED_NAME if is_bundled(catalog) else f"custom:{catalog.prefix}"
        return cls(catalog=None if origin == cls().origin(prefix) else origin, catalog_id=catalog.id)

    def identity(self, prefix: str) -> tuple[str, str | None]:
        """The origin and the id of its catalog, which together tell it from any other."""
        return self.origin(prefix), self.catalog_id

    def origin(self, prefix: str) -> str:
        """`bundled`, or `custom:PREFIX` for any other catalog."""
        return self.catalog or (BUNDLED_NAME if prefix == _bundled_prefix() else f"custom:{prefix}")


@cache
def _bundled_prefix() -> str:
    return parse_identity({CATALOG_FILE: (BUNDLED / CATALOG_FILE).read_bytes()}, BUNDLED_NAME).prefix


def _unusual_keys(item: Item, build: Build) -> dict[str, Any]:
    """The item's own keys whose values differ from those that the host usually writes for its grant."""
    if not item.power.own:
        return {}
    keys = item.power.keys
    usual = {} if item.ref.kind == SKILL else build.target.host.usual_keys(item.grant, item.skills)
    return {name: keys.get(name) for name in sorted(item.power.own) if str(keys.get(name)) != str(usual.get(name))}


def manifest_name(prefix: str) -> str:
    """The file name of a prefix's manifest."""
    return f".{prefix}-personas.json"


def content_hash(content: bytes) -> str:
    """A file's SHA-256. Line ends are folded, so that a checkout with `core.autocrlf` is not taken for an edit."""
    return hashlib.sha256(with_lf(content)).hexdigest()


def item_in(folder: str, filename: str, entry: Entry | None = None) -> Ref:
    """The item that a listed file belongs to, by its exported name. Skills and workflows may share a folder."""
    if folder == TOP:
        return Ref(INDEX, filename)
    if folder in PERSONA_FOLDERS:
        kind = PERSONA
    elif entry and entry.of_skill:
        kind = SKILL
    else:
        kind = WORKFLOW
    if entry and entry.name:
        return Ref(kind, entry.name)
    return Ref(kind, filename.partition("/")[0].partition(".")[0])


def dump_manifest(manifest: Manifest, prefix: str) -> bytes:
    """The manifest as it is stored: sorted, with no time or path, so that it can be committed."""
    fits_schema_1 = all(_fits_schema_1(name, entry, prefix) for name, entry in manifest.files.items())
    data: dict[str, Any] = {"schema": 1 if fits_schema_1 else 2, "host": manifest.host, "profile": manifest.profile}
    data |= _non_empty(catalog=manifest.catalog, catalog_id=manifest.catalog_id, synced=manifest.synced)
    if not all(entry.of_skill or name.startswith(f"{prefix}-") for name, entry in manifest.files.items()):
        data["prefixed"] = False
    data |= _non_empty(asked=manifest.asked)
    data["files"] = [_dump_entry(filename, entry) for filename, entry in sorted(manifest.files.items())]
    return to_json(data, indent=2) + b"\n"


def _dump_entry(filename: str, entry: Entry) -> dict[str, Any]:
    tools = None if entry.tools is None else list(entry.tools)
    data: dict[str, Any] = {"filename": filename, "hash": entry.hash, "tools": tools}
    data |= _non_empty(
        unenforced=entry.unenforced,
        needs=[str(need).removeprefix(f"{PERSONA}:") for need in entry.needs],
        skills=entry.skills,
        keys=entry.keys,
        known_as=entry.known_as,
        previous=entry.previous,
        of_skill=entry.of_skill,
        form=entry.form,
        brought=entry.is_brought,
        name=entry.name,
        origins=entry.origins,
    )
    if entry.config_turns is not None:
        data["config_turns"] = entry.config_turns
    return data


def _fits_schema_1(filename: str, entry: Entry, prefix: str) -> bool:
    """Whether schema 1 can hold an entry. A release that knows only that schema asks for an upgrade at any other."""
    if entry.of_skill or entry.name or any(need.kind != PERSONA for need in entry.needs):
        return False
    below = filename.partition("/")[2]
    return not below or (below == "SKILL.md" and filename.startswith(f"{prefix}-"))


def _non_empty(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


class _StoredEntry(BaseModel):
    model_config = ConfigDict(strict=True, defer_build=True)

    filename: str
    hash: str
    previous: str | None = None
    tools: list[str] | None = None
    unenforced: bool = False
    needs: list[str] = []
    skills: list[str] = []
    keys: dict[str, Any] = {}
    guards: list[str] = []
    """What 0.2 recorded of the keys. It matches no key, so it fails closed where the file cannot be read."""
    known_as: list[str] = []
    config_turns: int | None = None
    of_skill: bool = False
    form: list[str] = []
    brought: bool = False
    name: str = Field("", pattern="^[a-z0-9-]*$")
    origins: list[str] = []

    def entry(self) -> Entry:
        """The stored fields as an `Entry`."""
        return Entry(
            self.hash.lower(),
            previous=self.previous,
            tools=None if self.tools is None else Grant.of(self.tools),
            unenforced=self.unenforced,
            needs=tuple(map(Ref.parse, self.needs)),
            skills=tuple(self.skills),
            keys=self.keys | _non_empty(guards=self.guards),
            known_as=tuple(self.known_as),
            config_turns=self.config_turns,
            is_brought=self.brought,
            of_skill=self.of_skill,
            name=self.name,
            origins=tuple(self.origins),
            form=tuple(self.form),
        )


class _Stored(BaseModel):
    """A manifest as it is stored: ours, or Systematic's, which has no `schema`, `host` or `tools`."""

    model_config = ConfigDict(strict=True, defer_build=True)

    version: Literal[1, 2] = Field(1, alias="schema")
    host: str | None = None
    profile: str | None = None
    catalog: str | None = None
    catalog_id: str | None = None
    synced: bool = False
    prefixed: bool = True
    asked: list[str] = []
    files: list[_StoredEntry]


def conflict_sides(content: bytes) -> list[bytes]:
    """A file as each of two branches had it, if git left a conflict in it. Otherwise only the file itself."""
    if b"<<<<<<<" not in content or not _CONFLICT.search(content):
        return [content]
    return [_CONFLICT.sub(side, content) for side in (rb"\1", rb"\2")]


def parse_manifest(content: bytes, path: str, prefix: str) -> Manifest:
    """Parse and validate a manifest. One with a merge conflict vouches for the files of both sides."""
    if len(content) > MAX_MANIFEST_BYTES:
        raise _invalid(path, content, "it is over the limit of 16 MiB")
    ours, *others = (_parse(side, path, prefix) for side in conflict_sides(content))
    if not others:
        return ours
    theirs = others[0]
    files = dict(theirs.files)
    for name, entry in ours.files.items():
        other = files.get(name, entry).hash
        files[name] = entry if other == entry.hash else replace(entry, previous=other)
    return replace(ours, files=files, asked=tuple(sorted({*ours.asked, *theirs.asked})), conflicted=True)


def _parse(content: bytes, path: str, prefix: str) -> Manifest:
    try:
        data = json.loads(content)
        stored = _Stored.model_validate(data)
        to_json(data)  # a lone surrogate fails here, and not later when the manifest is written back
    except json.JSONDecodeError as error:
        raise _invalid(path, content, f"it is not JSON ({error.msg})", error.lineno) from None
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("schema",) and isinstance(first["input"], int):
            message = "the manifest has a `schema` that this version does not know"
            raise ProblemError(Problem(path, None, message, "Upgrade persona-catalog.")) from None
        where = ".".join(map(str, first["loc"]))
        raise _invalid(path, content, f"`{where}`: {first['msg']}" if where else "it is not a JSON object") from None
    except (ValueError, RecursionError):
        raise _invalid(path, content, "it is not UTF-8 text, or is nested too deeply") from None
    if fault := next(_faults(stored, prefix), None):
        raise _invalid(path, content, fault)
    return Manifest(
        host=stored.host,
        profile=stored.profile,
        catalog=stored.catalog,
        catalog_id=stored.catalog_id,
        files={each.filename: each.entry() for each in stored.files},
        synced=stored.synced,
        asked=tuple(stored.asked),
    )


def _faults(stored: _Stored, prefix: str) -> Iterator[str]:
    """Yield each thing that a manifest lacks, and each name in it that could direct a write outside our own files."""
    if stored.host is None and prefix != "systematic":
        yield "it names no `host`"
    below = r"[a-z0-9-]{1,80}/(SKILL\.md|agents/openai\.yaml)"
    bare = "" if stored.prefixed else rf"|[a-z0-9][a-z0-9-]{{0,79}}\.(md|agent\.md|toml)|{below}"
    plain = re.compile(rf"{re.escape(prefix)}-([\w.-]{{1,170}}|{below}){bare}", re.ASCII)
    seen = set()
    for each in stored.files:
        if each.of_skill:
            name, _, path = each.filename.partition("/")
            if not re.fullmatch("[a-z0-9-]{1,64}", name) or path_fault(path) or any(map(is_left_out, path.split("/"))):
                yield f"`{each.filename[:200]}` is not a plain path within a skill"
        elif not plain.fullmatch(each.filename) and not (each.name and _IN_FOLDERS.fullmatch(each.filename)):
            yield f"`{each.filename[:200]}` is not a plain file name that starts with `{prefix}-`"
        if each.filename in seen:
            yield f"`{each.filename}` is listed twice"
        if each.tools is None and prefix != "systematic":
            yield f"`{each.filename}` has no `tools`"
        seen.add(each.filename)


def _invalid(path: str, content: bytes, cause: str, line: int | None = None) -> ProblemError:
    again = "run `sync`" if b'"synced"' in content else "run `export` or `sync`, whichever installed the files"
    remedy = f"Nothing was changed. Restore it. Or delete it and {again}, which adopts those that are unchanged."
    return ProblemError(Problem(path, line, f"the manifest is invalid: {cause}", remedy))
