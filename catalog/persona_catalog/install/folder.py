"""A folder that files are installed in, read without following a link."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from persona_catalog.files import Executable, read_regular
from persona_catalog.library.items import PERSONA, refs
from persona_catalog.problems import Problem, ProblemError, refusal
from persona_catalog.records.manifest import (
    Entry,
    Manifest,
    content_hash,
    manifest_name,
    parse_manifest,
)

_CALLED = re.compile(r'(?:"agent"|"subagent_type"|\bagent): "([a-z0-9-]+)"')


@dataclass(frozen=True)
class OnDisk:
    """What is at a path. A regular file has a `hash`, anything else is an `obstacle`, and an absent one has neither."""

    hash: str | None = None
    obstacle: str | None = None
    content: bytes = field(default=b"", compare=False, repr=False)

    def has_form_of(self, entry: Entry, old: Entry | None) -> bool:
        """Whether a file with the right hash also has the mode and the line ends that `entry` asks for."""
        lacks_its_mode = "executable" in entry.form and not isinstance(self.content, Executable) and os.name != "nt"
        return not lacks_its_mode and (old is None or old.form == entry.form)

    def is_edit_of(self, entry: Entry | None) -> bool:
        """Whether a file is there whose content is not what `entry` says that we wrote."""
        return bool(entry and self.hash and not entry.vouches_for(self.hash))


@dataclass(frozen=True)
class Folder:
    """The folder `anchor/below`, with the `prefix` of our files in it. Only the part below the anchor is checked."""

    anchor: Path
    below: str
    prefix: str
    confined: bool = True
    """Whether a link on the way must stay below the anchor."""

    @cached_property
    def path(self) -> Path:
        """The folder's own path, with no link resolved."""
        return self.anchor / self.below

    @property
    def manifest_path(self) -> Path:
        """The path of this prefix's manifest."""
        return self.path / manifest_name(self.prefix)

    @property
    def has_manifest(self) -> bool:
        """Whether anything has the manifest's name, even a broken link."""
        return os.path.lexists(self.manifest_path)

    @property
    def spare(self) -> Path:
        """Where a file is written before it takes its place."""
        return self.path / f".{self.prefix}-personas.tmp"

    def shown(self, filename: str) -> str:
        """The path of a file in it, for a message."""
        return os.path.join(self.path, filename)  # noqa: PTH118 (a Path for each of thousands of files is slow)

    def check_path(self) -> None:
        """Raise unless each step below the anchor is a folder or absent.

        In a project, a link must not leave it or enter `.git`: a clone's links could lead anywhere.
        """
        top = os.path.realpath(self.anchor)
        remedy = "Replace it with a real folder."
        step = self.anchor
        for part in Path(self.below).parts:
            step /= part
            if step.is_symlink() and self.confined:
                real = Path(os.path.realpath(step))
                if not real.is_relative_to(top) or ".git" in real.relative_to(top).parts:
                    raise refusal(str(step), "it is a link that leaves the project", remedy)
            if os.path.lexists(step) and not os.path.isdir(step):  # noqa: PTH112 (pathlib raises for a loop)
                message = "it is a link that leads to no folder" if step.is_symlink() else "it is not a folder"
                raise refusal(str(step), message, remedy)

    def read_manifest(self) -> Manifest:
        """Its manifest, or an empty one."""
        self.check_path()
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
        """A workflow's entry with its needs. Release 0.1.0 recorded none, so they are read from its calls."""
        if entry.needs:
            return entry
        text = self.look(filename).content.decode(errors="replace")
        if "each after the one before has returned" not in text:
            return entry
        return replace(entry, needs=tuple(refs(PERSONA, dict.fromkeys(_CALLED.findall(text)))))

    def look(self, filename: str) -> OnDisk:
        """What is on disk under this name now."""
        path = self.path / filename
        if "/" in filename and any(folder.is_symlink() for folder in path.parents[: filename.count("/")]):
            return OnDisk(obstacle="is in a linked folder")
        content, obstacle = read_regular(path)
        return OnDisk(None, obstacle) if content is None else OnDisk(content_hash(content), None, content)

    def is_one_file(self, filename: str, other: str) -> bool:
        """Whether two names lead to the same file."""
        with suppress(OSError):
            return (self.path / filename).samefile(self.path / other)
        return False

    def names(self) -> list[str]:
        """The sorted names in the folder, or none if it cannot be listed."""
        try:
            return sorted(os.listdir(self.path))  # noqa: PTH208 (a Path for each of thousands of files is slow)
        except OSError:
            return []

    def prefixes(self) -> list[str]:
        """The prefix of every manifest in the folder."""
        ending = re.escape(manifest_name("")[1:])
        return [found[1] for name in self.names() if (found := re.fullmatch(rf"\.([a-z0-9-]+){ending}", name))]

    def other_manifests(self) -> dict[str, Manifest]:
        """The manifests of other prefixes. An unreadable one is skipped: the command that acts on it reports it."""
        found = {}
        for prefix in self.prefixes():
            with suppress(ProblemError):
                if prefix != self.prefix:
                    found[prefix] = replace(self, prefix=prefix).read_manifest()
        return found


def remove_empty(folders: Sequence[Path]) -> None:
    """Remove these folders, innermost first, up to one that holds anything."""
    with suppress(OSError):
        for folder in folders:
            folder.rmdir()
