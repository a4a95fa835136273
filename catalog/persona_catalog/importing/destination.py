"""The catalog folder that an import adds to. It need not exist yet, or be valid."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from persona_catalog.files import Executable, drafted, mode_of
from persona_catalog.importing.ledger import LEDGER, LedgerEntry, dump_ledger, read_ledger
from persona_catalog.importing.piece import PieceKey
from persona_catalog.library.folder import CATALOG_FILE, read_folder
from persona_catalog.library.project import USUAL_FOLDER, find_catalog, find_project, is_catalog
from persona_catalog.library.skill_files import skill_folder
from persona_catalog.problems import ProblemError, refusal
from persona_catalog.shipped import PERSONAS


def find_destination(named: Path | None) -> Path:
    """The folder that was named, else the catalog that `check` would find, else a new `personas/`."""
    folder = named or find_catalog()
    if not named and folder == PERSONAS:
        folder = Path(USUAL_FOLDER)
    if not is_catalog(folder) and is_catalog(folder / USUAL_FOLDER):
        folder /= USUAL_FOLDER
    inside = (folder.parent.resolve(), find_project([".git"]).resolve())
    if folder.is_symlink() and not any(map(Path(os.path.realpath(folder)).is_relative_to, inside)):
        remedy = "Nothing was changed. To import there all the same, name where it leads with --catalog."
        raise refusal(str(folder), "it is a link that leaves the project", remedy)
    return folder


class Destination:
    """A catalog's folder, with its files and its ledger as they were when it was opened."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files, problems = read_folder(folder)
        if problems:
            raise ProblemError(*problems)
        self.ledger = read_ledger(folder)

    def write(
        self,
        files: Mapping[str, bytes],
        ledger: dict[PieceKey, LedgerEntry],
        new: Collection[PieceKey],
        starting_settings: bytes,
    ) -> None:
        """Make the folder hold `files`, in such an order that a second run finishes one that is cut short.

        The ledger first claims each new copy, so that half of one is not taken for the curator's own.
        """
        changed = [path for path in files if not _is_same(files[path], self.files.get(path))]
        if CATALOG_FILE not in self.files:
            self._write(CATALOG_FILE, starting_settings)
        claims = {key: taken.model_copy(update={"parts": {}}) for key, taken in ledger.items() if key in new}
        if claims:
            self._write(LEDGER, dump_ledger(self.ledger | claims))
        for path in sorted(changed, key=lambda path: path == CATALOG_FILE):
            self._write(path, files[path])
        for path in self.files.keys() - files.keys():
            (self.folder / path).unlink()
            with suppress(OSError):
                (self.folder / path).parent.rmdir()
        if dump_ledger(ledger) != dump_ledger(self.ledger) or claims:
            self._write(LEDGER, dump_ledger(ledger))

    def _write(self, path: str, content: bytes) -> None:
        file = self.folder / path
        executable = isinstance(content, Executable) if skill_folder(path) else None
        file.parent.mkdir(parents=True, exist_ok=True)
        with drafted(file, content, spare=self.folder / ".import.tmp", executable=executable) as draft:
            draft.replace(file)


@contextmanager
def locked_destination(folder: Path) -> Iterator[Destination]:
    """Lock a catalog's folder against other imports, and read it. The system frees the lock of a killed run."""
    made = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".import.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise refusal(str(folder), "another import is at work here", "Wait for it, then run this one again.") from None
    try:
        yield Destination(folder)
    finally:
        if os.name != "nt":  # there, releasing removes it
            Path(lock.lock_file).unlink(missing_ok=True)
        lock.release()
        with suppress(OSError):
            for each in made:
                each.rmdir()


def _is_same(content: bytes, other: bytes | None) -> bool:
    """Whether two files have the same content and the same mode."""
    return content == other and mode_of(content) == mode_of(other)
