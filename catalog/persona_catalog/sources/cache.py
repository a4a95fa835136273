"""Locked revisions, kept so that they need no network, and so that an upgrade has something to be compared with."""

import hashlib
import json
import os
import re
from contextlib import suppress
from pathlib import Path

from persona_catalog.files import mode_of, replace_file, with_mode
from persona_catalog.library.skill_files import skill_folder
from persona_catalog.sources.source import CatalogSource

MAX_CACHE_BYTES = 500 * 1024 * 1024

_NAME = re.compile("[0-9a-f]{64}")


def recall(name: str, revision: str) -> CatalogSource | None:
    """A revision that was kept. None if it is absent or damaged."""
    with suppress(OSError, ValueError), _cache_file(name, revision).open("rb") as file:
        checksum = file.read(32)
        if hashlib.file_digest(file, "sha256").digest() == checksum:
            with suppress(OSError):
                os.utime(file.name)  # so that it is among the last to go
            file.seek(32)
            files = {}
            for path, held in json.loads(file.readline()).items():
                if isinstance(held, str):
                    files[path] = held.encode("latin-1")
                else:
                    size, mode = held
                    files[path] = with_mode(file.read(size), mode)
            return CatalogSource(files, name, revision)
    return None


def store(name: str, source: CatalogSource) -> None:
    """Keep a revision. A cache that cannot be written costs only a download.

    A line of JSON has each file's text. For a skill's file it has the size and the mode, and the bytes follow it.
    """
    if recall(name, source.revision):
        return
    index = {
        path: (len(content), mode_of(content)) if skill_folder(path) else content.decode("latin-1")
        for path, content in source.files.items()
    }
    whole = (content for path, content in source.files.items() if skill_folder(path))
    stored = b"".join((json.dumps(index).encode(), b"\n", *whole))
    file = _cache_file(name, source.revision)
    with suppress(OSError):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # a catalog may be private
        replace_file(file, hashlib.sha256(stored).digest() + stored)
        _prune(file)


def _prune(newest: Path) -> None:
    """Remove the revisions that were used longest ago, until the rest are within the limit."""
    others = [(path.stat(), path) for path in newest.parent.iterdir() if _NAME.fullmatch(path.name) and path != newest]
    room = MAX_CACHE_BYTES - newest.stat().st_size
    for status, path in sorted(others, key=lambda other: -other[0].st_mtime):
        room -= status.st_size
        if room < 0:
            path.unlink(missing_ok=True)


def _cache_file(name: str, revision: str) -> Path:
    """The file in the user's cache folder that holds a revision."""
    named = os.environ.get("XDG_CACHE_HOME", "")
    if not named and os.name == "nt":
        named = os.environ.get("LOCALAPPDATA", "")
    folder = Path(named) if Path(named).is_absolute() else Path.home() / ".cache"
    return folder / "persona-catalog" / hashlib.sha256(os.fsencode(f"{name}\n{revision}")).hexdigest()
