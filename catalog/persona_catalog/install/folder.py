"""A folder that files are installed in, and reading it without following a link."""

import os
import stat
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from persona_catalog.install.manifest import MAX_MANIFEST_BYTES, Manifest, content_hash, manifest_name, parse_manifest
from persona_catalog.install.plan import OnDisk
from persona_catalog.problems import Problem, ProblemError


@dataclass(frozen=True)
class Folder:
    """`below` an `anchor` that is taken on trust, and the `prefix` of the files that are ours in it."""

    anchor: Path
    below: str
    prefix: str

    @cached_property
    def path(self) -> Path:
        return self.anchor / self.below

    @property
    def manifest_path(self) -> Path:
        return self.path / manifest_name(self.prefix)

    @property
    def has_manifest(self) -> bool:
        return os.path.lexists(self.manifest_path)

    def check_way(self) -> None:
        """A link below the anchor, such as one in a cloned project, could send a write anywhere."""
        place = self.anchor
        for part in Path(self.below).parts:
            place /= part
            if place.is_symlink() or (place.exists() and not place.is_dir()):
                message = "it is a link" if place.is_symlink() else "it is not a folder"
                raise ProblemError(Problem(str(place), None, message, "Replace it with a real folder."))

    def read_manifest(self) -> Manifest:
        """An empty one if there is none."""
        self.check_way()
        content, obstacle = read_regular(self.manifest_path)
        if obstacle:
            remedy = "Nothing was changed. Replace it with a regular file that you can read."
            raise ProblemError(Problem(str(self.manifest_path), None, f"the manifest {obstacle}", remedy))
        return Manifest() if content is None else parse_manifest(content, str(self.manifest_path), self.prefix)

    def look(self, filename: str) -> OnDisk:
        content, obstacle = read_regular(self.path / filename)
        return OnDisk(None if content is None else content_hash(content), obstacle)

    def names(self) -> list[str]:
        return sorted(path.name for path in self.path.glob("*"))

    def prefixes(self) -> list[str]:
        """Of every manifest in the folder."""
        ending = manifest_name("")[1:]
        return [name[1 : -len(ending)] for name in self.names() if name.startswith(".") and name.endswith(ending)]


def read_regular(path: Path) -> tuple[bytes | None, str | None]:
    """A regular file's content, or what is in its place. Nothing that we write is as large as what is left unread."""
    try:
        status = path.lstat()
        if stat.S_ISREG(status.st_mode):
            with path.open("rb") as file:
                # The open file's size: another run may have replaced the path since it was looked at.
                return file.read(min(os.fstat(file.fileno()).st_size, MAX_MANIFEST_BYTES) + 1), None
    except FileNotFoundError:
        return None, None
    except OSError as error:
        return None, f"cannot be read ({error.strerror})"
    kinds = {stat.S_IFLNK: "is a link", stat.S_IFDIR: "is a folder"}
    return None, kinds.get(stat.S_IFMT(status.st_mode), "is not a regular file")
