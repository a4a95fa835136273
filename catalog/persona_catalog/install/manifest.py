"""The ownership manifest: which files of a folder are ours, and what they held when we wrote them."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import to_json

from persona_catalog.compile.model import Output
from persona_catalog.library.document import with_lf
from persona_catalog.library.grant import Grant
from persona_catalog.problems import Problem, ProblemError

MAX_MANIFEST_BYTES = 16 * 1024 * 1024


@dataclass(frozen=True)
class Entry:
    """One file that we own."""

    hash: str
    tools: Grant | None
    """None for a file of Systematic's, which records no tools and grants them all."""
    unenforced: bool = False
    needs: tuple[str, ...] = ()
    """The agents that a workflow calls, by their exported names."""
    previous: str | None = None
    """The hash that the file had before a run that has not finished."""

    @classmethod
    def of(cls, output: Output) -> "Entry":
        tools = output.grant if output.kind == "agent" else Grant()
        return cls(content_hash(output.content), tools, bool(output.unenforced), output.needs)

    def vouches_for(self, digest: str) -> bool:
        return digest in (self.hash, self.previous)


@dataclass(frozen=True)
class Manifest:
    """The choices that an update keeps, and the entries by file name. An empty one is not stored."""

    host: str | None = None
    profile: str | None = None
    catalog: str | None = None
    """Which catalog the files came from. Set only where their prefix would mislead."""
    catalog_id: str | None = None
    files: Mapping[str, Entry] = field(default_factory=dict)
    synced: bool = False
    """Whether `sync` keeps these files, so that no other command may."""


def manifest_name(prefix: str) -> str:
    return f".{prefix}-personas.json"


def content_hash(content: bytes) -> str:
    """Line ends are folded, so that a checkout with `core.autocrlf` is not taken for an edit."""
    return hashlib.sha256(with_lf(content)).hexdigest()


def name_in(filename: str) -> str:
    """The exported name of the agent or workflow that a file holds."""
    return filename.partition("/")[0].partition(".")[0]


def dump_manifest(manifest: Manifest, prefix: str) -> bytes:
    """Sorted, with no time or path, so that it can be committed."""
    files = [
        {"filename": filename, "hash": entry.hash, "tools": entry.tools if entry.tools is None else list(entry.tools)}
        | _given(guards=entry.tools is not None and sorted(entry.tools.guards))
        | _given(unenforced=entry.unenforced, needs=entry.needs, previous=entry.previous)
        for filename, entry in sorted(manifest.files.items())
    ]
    choices = {"schema": 1, "host": manifest.host, "profile": manifest.profile}
    bare = {} if all(name.startswith(f"{prefix}-") for name in manifest.files) else {"prefixed": False}
    data = choices | _given(catalog=manifest.catalog, catalog_id=manifest.catalog_id, synced=manifest.synced)
    return to_json(data | bare | {"files": files}, indent=2) + b"\n"


def _given(**values: object) -> dict[str, object]:
    return {key: value for key, value in values.items() if value}


class _StoredEntry(BaseModel):
    model_config = ConfigDict(strict=True, defer_build=True)

    filename: str
    hash: str
    tools: list[str] | None = None
    unenforced: bool = False
    guards: list[str] = []
    needs: list[str] = []
    previous: str | None = None


class _Stored(BaseModel):
    """Ours, or Systematic's, which has no `schema`, `host` or `tools`."""

    model_config = ConfigDict(strict=True, defer_build=True)

    version: Literal[1] = Field(1, alias="schema")
    host: str | None = None
    profile: str | None = None
    catalog: str | None = None
    catalog_id: str | None = None
    synced: bool = False
    prefixed: bool = True
    files: list[_StoredEntry]


def parse_manifest(content: bytes, path: str, prefix: str) -> Manifest:
    """The manifest in `content`. One that could direct a write anywhere but to our own files is refused whole."""

    def invalid(cause: str, line: int | None = None) -> ProblemError:
        remedy = "Nothing was changed. Restore it, or delete it and export again, which adopts unchanged files."
        return ProblemError(Problem(path, line, f"the manifest is invalid: {cause}", remedy))

    if len(content) > MAX_MANIFEST_BYTES:
        raise invalid("it is over the limit of 16 MiB")
    try:
        stored = _Stored.model_validate(data := json.loads(content))
        to_json(data)  # or a lone surrogate would fail only when the manifest is written back
    except json.JSONDecodeError as error:
        raise invalid(f"it is not JSON ({error.msg})", error.lineno) from None
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("schema",) and isinstance(first["input"], int):
            message = "the manifest has a `schema` that this version does not know"
            raise ProblemError(Problem(path, None, message, "Upgrade persona-catalog.")) from None
        where = ".".join(map(str, first["loc"]))
        raise invalid(f"`{where}`: {first['msg']}" if where else "it is not a JSON object") from None
    except (ValueError, RecursionError):
        raise invalid("it is not UTF-8 text, or is nested too deeply") from None
    if stored.host is None and prefix != "systematic":
        raise invalid("it names no `host`")
    files: dict[str, Entry] = {}
    bare = "" if stored.prefixed else r"|[a-z0-9][a-z0-9-]{0,79}\.(md|agent\.md|toml)"
    plain = re.compile(rf"{re.escape(prefix)}-([\w.-]{{1,170}}|[a-z0-9-]{{1,80}}/SKILL\.md){bare}", re.ASCII)
    for item in stored.files:
        if not plain.fullmatch(item.filename):
            raise invalid(f"`{item.filename[:200]}` is not a plain file name that starts with `{prefix}-`")
        if item.filename in files:
            raise invalid(f"`{item.filename}` is listed twice")
        if item.tools is None and prefix != "systematic":
            raise invalid(f"`{item.filename}` has no `tools`")
        tools = None if item.tools is None else Grant.of(item.tools) | Grant(guards=frozenset(item.guards))
        files[item.filename] = Entry(item.hash.lower(), tools, item.unenforced, tuple(item.needs), item.previous)
    return Manifest(stored.host, stored.profile, stored.catalog, stored.catalog_id, files, stored.synced)
