"""A zip, read in memory."""

import hashlib
import io
import stat
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from persona_catalog.files import with_mode
from persona_catalog.library.fields import slugify
from persona_catalog.problems import refusal
from persona_catalog.sources.snapshot import Snapshot
from persona_catalog.sources.source import TRY_AGAIN, leaves_folder


class Zip(Snapshot):
    """The files of a zip.

    No entry is read past its stated size, so the limits can be checked before anything is inflated.
    """

    def __init__(self, content: bytes, origin: str) -> None:
        self.origin = origin
        self.revision = hashlib.sha256(content).hexdigest()
        with self._unreadable():
            self._archive = zipfile.ZipFile(io.BytesIO(content))
        self._entries: dict[str, zipfile.ZipInfo] = {}
        for entry in self._archive.infolist():
            name = entry.filename.replace("\\", "/").removeprefix("./")  # as Windows PowerShell and tar write them
            if not name.startswith("__MACOSX/") and self._entries.setdefault(name, entry) is not entry:
                raise refusal(origin, f"it holds `{name}` twice", TRY_AGAIN)
            if leaves_folder(name):
                raise refusal(origin, f"its entry `{name}` escapes the catalog", TRY_AGAIN)
        # A zip of a folder, such as a forge makes of a repository, has everything under one name.
        tops = {name.partition("/")[0] for name in self._entries if name and not name.startswith(".DS_Store")}
        self.top = f"{tops.pop()}/" if len(tops) == 1 and not tops & self._entries.keys() else ""
        self.name = slugify(PurePosixPath(origin).stem) or "agents"
        self.links = {name for name, entry in self._entries.items() if stat.S_ISLNK(entry.external_attr >> 16)}
        self.paths = {name for name in self._entries if name and not name.endswith("/")} - self.links

    def sizes(self, paths: Collection[str]) -> dict[str, int]:
        return {path: self._entries[path].file_size for path in paths}

    def contents(self, paths: Collection[str]) -> dict[str, bytes]:
        files = {}
        for path in paths:
            entry = self._entries[path]
            # Other methods inflate without a bound on memory.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise refusal(self.origin, f"its entry `{path}` is neither stored nor deflated", TRY_AGAIN)
            with self._unreadable(), self._archive.open(entry) as file:
                files[path] = with_mode(file.read(entry.file_size + 1), entry.external_attr >> 16)
        return files

    @contextmanager
    def _unreadable(self) -> Iterator[None]:
        """Report any error of a damaged zip as a problem."""
        try:
            yield
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise refusal(self.origin, f"it is not a readable zip ({error})", TRY_AGAIN) from None
