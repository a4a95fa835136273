"""A folder that files are installed in, and reading its files without following a link."""

import os
import re
import stat
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from persona_catalog.install.manifest import (
    MAX_MANIFEST_BYTES,
    Entry,
    Manifest,
    content_hash,
    manifest_name,
    parse_manifest,
)
from persona_catalog.install.plan import OnDisk
from persona_catalog.problems import Problem, ProblemError

_CALLED = re.compile(r'(?:"agent"|"subagent_type"|\bagent): "([a-z0-9-]+)"')


@dataclass(frozen=True)
class Folder:
    """`below` an `anchor` that is taken on trust, and the `prefix` of the files that are ours in it."""

    anchor: Path
    below: str
    prefix: str
    confined: bool = True
    """Whether a link on the way must stay below the anchor."""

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
        """A link in a cloned project could send a write anywhere, so there it must stay in the project."""
        place, top = self.anchor, os.path.realpath(self.anchor)
        for part in Path(self.below).parts:
            place /= part
            if place.is_symlink() and self.confined:
                real = Path(os.path.realpath(place))
                if not real.is_relative_to(top) or ".git" in real.relative_to(top).parts:
                    message = "it is a link that leaves the project"
                    raise ProblemError(Problem(str(place), None, message, "Replace it with a real folder."))
            if os.path.lexists(place) and not os.path.isdir(place):  # noqa: PTH112 (pathlib raises for a loop)
                message = "it is a link that leads to no folder" if place.is_symlink() else "it is not a folder"
                raise ProblemError(Problem(str(place), None, message, "Replace it with a real folder."))

    def read_manifest(self) -> Manifest:
        """An empty one if there is none."""
        self.check_way()
        content, obstacle = read_regular(self.manifest_path)
        if obstacle:
            remedy = "Nothing was changed. Replace it with a regular file that you can read."
            raise ProblemError(Problem(str(self.manifest_path), None, f"the manifest {obstacle}", remedy))
        if content is None:
            return Manifest()
        manifest = parse_manifest(content, str(self.manifest_path), self.prefix)
        if self.path.name == "prompts":
            return replace(manifest, files={name: self._with_needs(name, one) for name, one in manifest.files.items()})
        return manifest

    def _with_needs(self, filename: str, entry: Entry) -> Entry:
        """Release 0.1.0 recorded none, so they are read from the workflow's calls."""
        called = () if entry.needs else _CALLED.findall(self.look(filename).content.decode(errors="replace"))
        return replace(entry, needs=entry.needs or tuple(dict.fromkeys(called)))

    def look(self, filename: str) -> OnDisk:
        path = self.path / filename
        if "/" in filename and path.parent.is_symlink():
            return OnDisk(obstacle="is in a linked folder")
        content, obstacle = read_regular(path)
        return OnDisk(None, obstacle) if content is None else OnDisk(content_hash(content), None, content)

    def names(self) -> list[str]:
        try:
            return sorted(os.listdir(self.path))  # noqa: PTH208 (a Path for each of thousands of files is slow)
        except OSError:
            return []

    def prefixes(self) -> list[str]:
        """Of every manifest in the folder."""
        ending = re.escape(manifest_name("")[1:])
        return [found[1] for name in self.names() if (found := re.fullmatch(rf"\.([a-z0-9-]+){ending}", name))]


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
