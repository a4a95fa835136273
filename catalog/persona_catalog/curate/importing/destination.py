"""The catalog folder that an import adds to, and what became of each thing. It need not exist yet, or be valid."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from persona_catalog.compile.model import Naming
from persona_catalog.curate.importing.records import Record, digest
from persona_catalog.curate.starter import catalog_file
from persona_catalog.files import create_file, replace_file
from persona_catalog.hosts import HOSTS
from persona_catalog.library.catalog import recover_catalog
from persona_catalog.library.folder import CATALOG_FILE, check_count, read_folder
from persona_catalog.problems import ProblemError

Outcome = Literal["imported", "updated", "duplicate", "skipped", "failed"]

_PREFIX = "team"


@dataclass(frozen=True)
class Result:
    source: str
    outcome: Outcome
    name: str | None
    message: str
    host: str | None = None
    """Whose agent file it was."""
    original_name: str | None = None
    differences: tuple[str, ...] = ()
    """Why an export to that host would not give the same agent."""
    renamed: bool = False
    """Whether its name there would change by more than the prefix."""


class Destination:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files, problems = read_folder(folder) if folder.exists() else ({}, [])
        if problems:
            raise ProblemError(*problems)
        personas = (path for path in self.files if path != CATALOG_FILE and not path.startswith("_"))
        self.records = {record.name: record for record in (Record(path, self.files[path]) for path in personas)}
        settings = self.files.get(CATALOG_FILE) or catalog_file(_PREFIX)
        self.naming = Naming.of(recover_catalog({CATALOG_FILE: settings}, "", HOSTS))

    def put(self, path: str, content: bytes) -> Record:
        """Write a persona."""
        record = Record(path, content)
        check_count(len(self.records) + (record.name not in self.records), str(self.folder))
        self.write(path, content)
        self.records[record.name] = record
        return record

    def write(self, path: str, content: bytes) -> None:
        """Whole or not at all. Only a file that was read at the start is replaced."""
        if CATALOG_FILE not in self.files and path != CATALOG_FILE:
            self.write(CATALOG_FILE, self.new_catalog_file(content))
        (replace_file if path in self.files else create_file)(self.folder / path, content)
        self.files[path] = content

    def remove(self, path: str) -> None:
        (self.folder / path).unlink()
        del self.files[path]

    @staticmethod
    def new_catalog_file(first: bytes) -> bytes:
        """Its id comes from the first thing imported, so that the same input gives the same bytes."""
        return catalog_file(_PREFIX, f"{_PREFIX}-{digest(first.hex(), 12)}")
