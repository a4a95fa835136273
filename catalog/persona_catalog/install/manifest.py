"""The ownership manifest: which files of a folder are ours, and what they held when we wrote them."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from pydantic_core import to_json

MAX_MANIFEST_BYTES = 16 * 1024 * 1024
SYSTEMATIC = "systematic"

Origin = Literal["bundled", "other"]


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
    catalog: Origin | None = None
    """Set only where the prefix would mislead about whether the files came from the bundled catalog."""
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


def bundle_manifest(host_id: str, profile: str | None, files: Iterable[tuple[str, bytes, tuple[str, ...]]]) -> bytes:
    """What an export of `files` (file name, content, tools) into an empty folder would write as its manifest."""
    entries = {filename: Entry(content_hash(content), tools) for filename, content, tools in files}
    return dump_manifest(Manifest(host_id, profile, files=entries))
