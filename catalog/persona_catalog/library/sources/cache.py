"""Locked revisions, kept so that they need no network, and so that an upgrade has something to be compared with."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from persona_catalog.files import replace_file
from persona_catalog.library.sources.source import CatalogSource


def recall(name: str, revision: str) -> CatalogSource | None:
    """None if it is absent or damaged."""
    with suppress(OSError):
        stored = _place(name, revision).read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            files = {path: text.encode("latin-1") for path, text in json.loads(stored[32:]).items()}
            return CatalogSource(files, name, revision)
    return None


def store(name: str, source: CatalogSource) -> None:
    """A cache that cannot be written costs only a download."""
    if recall(name, source.revision):
        return
    place = _place(name, source.revision)
    content = json.dumps({path: data.decode("latin-1") for path, data in source.files.items()}).encode()
    with suppress(OSError):
        place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # a catalog may be private
        replace_file(place, hashlib.sha256(content).digest() + content)


def _place(name: str, revision: str) -> Path:
    named = os.environ.get("XDG_CACHE_HOME") or (os.environ.get("LOCALAPPDATA", "") if os.name == "nt" else "")
    folder = Path(named) if Path(named).is_absolute() else Path.home() / ".cache"
    return folder / "persona-catalog" / hashlib.sha256(os.fsencode(f"{name}\n{revision}")).hexdigest()
