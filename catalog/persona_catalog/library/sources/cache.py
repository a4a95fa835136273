"""Locked revisions, kept so that they need no network. Anything here may be deleted at any time."""

import hashlib
import os
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

from persona_catalog.library.sources.archive import UNREADABLE
from persona_catalog.library.sources.source import CatalogSource, public_address


def recall(address: str, revision: str) -> CatalogSource | None:
    """None if it is absent or damaged."""
    with suppress(OSError, *UNREADABLE), zipfile.ZipFile(_place(address, revision)) as archive:
        return CatalogSource(
            {name: archive.read(name) for name in archive.namelist()}, public_address(address), revision
        )
    return None


def store(address: str, source: CatalogSource) -> None:
    """A cache that cannot be written costs only a download."""
    place = _place(address, source.revision)
    with suppress(OSError):
        place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # a catalog may be private
        with tempfile.TemporaryDirectory(dir=place.parent) as scratch:
            with zipfile.ZipFile(draft := Path(scratch, place.name), "w") as archive:
                for path, content in source.files.items():
                    archive.writestr(zipfile.ZipInfo(path), content)
            draft.replace(place)


def _place(address: str, revision: str) -> Path:
    named = os.environ.get("XDG_CACHE_HOME") or (os.environ.get("LOCALAPPDATA", "") if os.name == "nt" else "")
    folder = Path(named) if Path(named).is_absolute() else Path.home() / ".cache"
    key = hashlib.sha256(os.fsencode(f"{public_address(address)}\n{revision}")).hexdigest()
    return folder / "persona-catalog" / f"{key}.zip"
