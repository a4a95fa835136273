"""The ownership manifest: which files of a folder are ours, and what they held when we wrote them."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import to_json

from persona_catalog.problems import Problem, ProblemError

MAX_MANIFEST_BYTES = 16 * 1024 * 1024


@dataclass(frozen=True)
class Entry:
    """One file that we own."""

    hash: str
    tools: tuple[str, ...] | None
    """None for a file of Systematic's, which records no tools and grants them all."""
    unenforced: bool = False
    previous: str | None = None
    """The hash that the file had before a run that has not finished."""

    def vouches_for(self, digest: str) -> bool:
        return digest in (self.hash, self.previous)


@dataclass(frozen=True)
class Manifest:
    """The choices that an update keeps, and the entries by file name. An empty one is not stored."""

    host: str | None = None
    profile: str | None = None
    catalog: str | None = None
    """Which catalog the files came from. Set only where their prefix would mislead."""
    files: Mapping[str, Entry] = field(default_factory=dict)


def manifest_name(prefix: str) -> str:
    return f".{prefix}-personas.json"


def content_hash(content: bytes) -> str:
    """Line ends are folded, so that a checkout with `core.autocrlf` is not taken for an edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def dump_manifest(manifest: Manifest) -> bytes:
    """Sorted, with no time or path, so that it can be committed."""
    files = [
        {"filename": filename, "hash": entry.hash, "tools": entry.tools}
        | ({"unenforced": True} if entry.unenforced else {})
        | ({"previous": entry.previous} if entry.previous else {})
        for filename, entry in sorted(manifest.files.items())
    ]
    catalog = {"catalog": manifest.catalog} if manifest.catalog else {}
    data = {"schema": 1, "host": manifest.host, "profile": manifest.profile, **catalog, "files": files}
    return to_json(data, indent=2) + b"\n"


def bundle_manifest(choices: Manifest, files: Iterable[tuple[str, bytes, tuple[str, ...]]]) -> bytes:
    """What an export of `files` (file name, content, tools) into an empty folder would write as its manifest."""
    entries = {filename: Entry(content_hash(content), tools) for filename, content, tools in files}
    return dump_manifest(replace(choices, files=entries))


class _StoredEntry(BaseModel):
    model_config = ConfigDict(strict=True, defer_build=True)

    filename: str
    hash: str
    tools: list[str] | None = None
    unenforced: bool = False
    previous: str | None = None


class _Stored(BaseModel):
    """Ours, or Systematic's, which has no `schema`, `host` or `tools`."""

    model_config = ConfigDict(strict=True, defer_build=True)

    version: Literal[1] = Field(1, alias="schema")
    host: str | None = None
    profile: str | None = None
    catalog: str | None = None
    files: list[_StoredEntry]


def parse_manifest(content: bytes, path: str, prefix: str) -> Manifest:
    """The manifest in `content`. One that could direct a write anywhere but to our own files is refused whole."""

    def invalid(cause: str, line: int | None = None) -> ProblemError:
        remedy = "Nothing was changed. Restore it, or delete it and export again, which adopts unchanged files."
        return ProblemError(Problem(path, line, f"the manifest is invalid: {cause}", remedy))

    if len(content) > MAX_MANIFEST_BYTES:
        raise invalid("it is over the limit of 16 MiB")
    try:
        stored = _Stored.model_validate(json.loads(content))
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
    plain = re.compile(rf"{re.escape(prefix)}-[\w.-]{{1,170}}", re.ASCII)
    for item in stored.files:
        if not plain.fullmatch(item.filename):
            raise invalid(f"`{item.filename[:200]}` is not a plain file name that starts with `{prefix}-`")
        if item.filename in files:
            raise invalid(f"`{item.filename}` is listed twice")
        if item.tools is None and prefix != "systematic":
            raise invalid(f"`{item.filename}` has no `tools`")
        tools = None if item.tools is None else tuple(item.tools)
        files[item.filename] = Entry(item.hash.lower(), tools, item.unenforced, item.previous)
    return Manifest(stored.host, stored.profile, stored.catalog, files)
