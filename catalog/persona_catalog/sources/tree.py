"""The files of a repository that is read in place: none that git ignores, and none that this tool wrote."""

# Paths are text here, since making a `Path` costs more than asking the system about it.
# ruff: noqa: PTH112, PTH113, PTH114, PTH116, PTH118, PTH119, PTH123, PTH206

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from persona_catalog.files import Executable, read_regular, with_mode
from persona_catalog.library.checkout import as_committed, ignored_paths, repository_top
from persona_catalog.library.folder import CATALOG_FILE, read_limited
from persona_catalog.library.skill_files import SKILL_FILE
from persona_catalog.problems import ProblemError
from persona_catalog.records.manifest import content_hash, parse_manifest
from persona_catalog.shipped import INVENTORY

NOT_ENTERED = (".git", ".venv", "node_modules", "__pycache__")

_MANIFEST = re.compile(r"\.([a-z0-9-]+)-personas\.json")


@dataclass
class Tree:
    """The files of a repository on disk. Paths are POSIX, and start from `root`, which is absolute."""

    root: Path
    origin: str
    revision: str = ""
    """Empty for a folder, whose revision comes from what is read."""
    folder: Path | None = None
    """The folder as it was named, unless this is a scratch copy."""
    top: Path | None = None
    """The top of the repository that `root` lies in, if any."""
    listing: Collection[str] | None = None
    """For a scratch copy: every file of the source, though only some are on disk."""
    executables: Collection[str] = ()
    follows_links: bool = False
    """Whether a link may lead out of the repository, as into a folder of dotfiles. None may leave it from a skill."""
    avoided: Collection[Path] = ()
    own_prefix: str = ""
    """The prefix of its own catalog. Files that were installed from that one are never read, even if edited."""
    skipped: dict[str, str] = field(default_factory=dict)
    """What was passed over so far, each with the reason."""
    _walked: dict[str, list[str]] = field(default_factory=dict)
    _resolved: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of_folder(cls, folder: Path) -> "Tree":
        """The tree of a folder on this machine."""
        root = Path(os.path.normpath(folder.absolute()))
        return cls(root, folder.as_posix(), folder=folder, top=repository_top(root))

    def has(self, path: str) -> bool:
        """Whether this is a file of the source."""
        if self.listing is not None:
            return path in self.listing
        return os.path.isfile(self._on_disk(path)) and not self._is_ignored(path)

    def has_folder(self, path: str) -> bool:
        """Whether this is a folder of the source."""
        if self.listing is not None:
            return path in self._listed_folders
        return os.path.isdir(self._on_disk(path)) and not self._is_ignored(path)

    def small_file(self, path: str) -> bytes:
        """A file's bytes. Empty if it is absent, or a link that may not be followed."""
        return read_limited(self.root / path) if self.has(path) and self._may_follow(path, False) else b""

    def files(self, below: str = "") -> list[str]:
        """The files in a folder and below it, in a fixed order. `below` is empty or ends in a slash."""
        if below not in self._walked:
            is_open = not below or (self.has_folder(below[:-1]) and self._may_follow(below[:-1], False))
            self._walked[below] = sorted(self._walk(below, (), False, {})) if is_open else []
        return self._walked[below]

    def is_output(self, path: str) -> bool:
        """Whether a path lies in a site or in packages that this tool made."""
        return any(self.has(path[: slash.end()] + INVENTORY) for slash in re.finditer("/", path))

    def size(self, path: str) -> int:
        """A file's size in bytes."""
        return os.stat(self._on_disk(path)).st_size

    def whole_files(self, paths: Iterable[str]) -> dict[str, bytes]:
        """These files as their commit has them, with their executable bits."""
        files = {}
        for path in paths:
            with open(self._on_disk(path), "rb", buffering=0) as file:
                mode = 0 if os.name == "nt" else os.fstat(file.fileno()).st_mode
                files[path] = Executable(file.read()) if path in self.executables else with_mode(file.read(), mode)
        if self.listing is not None:
            return files
        # Git knows a file by where it is, and not by a link that leads there.
        real = {path: self._from_root(self.real(path)) for path in files}
        committed = as_committed(self.root, {real[path]: content for path, content in files.items()})
        return {path: committed[real[path]] for path in files}

    def _on_disk(self, path: str) -> str:
        return os.path.join(self.root, path)

    def real(self, path: str) -> str:
        """A path on disk, with its links resolved. Each folder on the way is looked at only once."""
        path = path.rstrip("/")
        if path not in self._resolved:
            folder, _, name = path.rpartition("/")
            if name in ("", ".", "..") or os.name == "nt" or os.path.islink(self._on_disk(path)):  # `nt` has junctions
                self._resolved[path] = os.path.realpath(self._on_disk(path))
            else:
                self._resolved[path] = os.path.join(self.real(folder), name)
        return self._resolved[path]

    def _from_root(self, real: str) -> str:
        """A resolved path, as a POSIX path from the root."""
        root = os.path.join(self.real(""), "")
        if real.startswith(root):
            return real.removeprefix(root).replace(os.sep, "/")
        with suppress(ValueError):  # there is no way to another drive
            return os.path.relpath(real, root).replace(os.sep, "/")
        return real

    def _walk(self, below: str, within: tuple[str, ...], in_skill: bool, installed: Mapping[str, str]) -> Iterator[str]:
        """The files in the folder `below` and under it. What is passed over is noted in `skipped`.

        `within` has the real paths of the folders above, to detect a link that loops. `installed` has the files that
        their manifests list.
        """
        real = self.real(below)
        if real in within or real in self._real_avoided:
            return
        entries = self._entries(below)
        if reason := self._output_of_ours(below, entries):
            self.skipped[below] = reason
            return
        in_skill = in_skill or SKILL_FILE in entries
        installed = {**installed, **self._installed(below, entries)}
        if below + SKILL_FILE in installed:
            self.skipped[below] = installed[below + SKILL_FILE]
            return
        for name, (is_folder, is_link) in entries.items():
            path = below + name
            if name in NOT_ENTERED or path in self._ignored or _MANIFEST.fullmatch(name) or self._is_scratch(path):
                continue
            if path in installed:
                self.skipped[path] = installed[path]
            elif is_link and not self._may_follow(path, in_skill):
                self.skipped[path] = "it is a link that leads out of the source, or to a file that git ignores"
            elif is_folder:
                yield from self._walk(f"{path}/", (*within, real), in_skill, installed)
            else:
                yield path

    def _entries(self, below: str) -> dict[str, tuple[bool, bool]]:
        """Whether each name in a folder is a folder, and whether it is a link."""
        if self.listing is not None:
            return self._listed_folders.get(below[:-1], {})
        try:
            with os.scandir(self._on_disk(below)) as entries:
                return {entry.name: (_is_folder(entry), entry.is_symlink()) for entry in entries}
        except OSError as error:
            self.skipped[below] = f"it cannot be read: {error.strerror}"
            return {}

    @cached_property
    def _listed_folders(self) -> dict[str, dict[str, tuple[bool, bool]]]:
        folders: dict[str, dict[str, tuple[bool, bool]]] = {}
        for path in self.listing or ():
            parts = path.split("/")
            for depth, name in enumerate(parts):
                folders.setdefault("/".join(parts[:depth]), {})[name] = (depth < len(parts) - 1, False)
        return folders

    def _output_of_ours(self, below: str, names: Collection[str]) -> str:
        """Why a folder is passed over, if this tool made it or keeps it. Empty otherwise."""
        if INVENTORY in names:
            return "it is a site or packages that this tool made"
        if "manifest.json" in names and "catalog.zip" in names:
            return "it is a site that this tool made"
        if below and CATALOG_FILE in names and re.search(rb"(?im)^prefix *:", self.small_file(below + CATALOG_FILE)):
            return "it is a catalog of its own"
        return ""

    def _installed(self, below: str, names: Collection[str]) -> dict[str, str]:
        """The files below a folder that its manifests vouch for, each with the reason for passing it over."""
        found = {}
        for match in filter(None, map(_MANIFEST.fullmatch, names)):
            with suppress(ProblemError):  # an invalid one vouches for nothing
                prefix = match[1]
                content = read_regular(self.root / below / match[0])[0] or b""
                for name, entry in parse_manifest(content, "", prefix).files.items():
                    is_unedited = entry.vouches_for(content_hash(read_regular(self.root / below / name)[0] or b""))
                    if is_unedited or prefix == self.own_prefix:
                        found[below + name] = f"it was installed from the `{prefix}` catalog"
        return found

    def _may_follow(self, path: str, in_skill: bool) -> bool:
        """Whether a path may be read, judging by where its links lead."""
        if self.listing is not None:
            return True
        real = self.real(path)
        if not os.path.join(real, "").startswith(self._real_top):
            return self.follows_links and not in_skill
        names = real.removeprefix(self._real_top).split(os.sep)
        is_hidden = in_skill and os.path.basename(real).startswith(".")
        return not is_hidden and ".git" not in names and not self._is_ignored(self._from_root(real))

    def _is_scratch(self, path: str) -> bool:
        """Whether a folder holds a build in progress, or a host's older copies of the project."""
        name = path.rpartition("/")[2]
        if name == "worktrees":
            return (self.root / path).parent.name.startswith(".")
        return name.startswith(".persona-catalog-build-")

    @cached_property
    def _real_top(self) -> str:
        """The resolved top of the repository, ending in a separator."""
        return os.path.join(os.path.realpath(self.top or self.root), "")

    @cached_property
    def _real_avoided(self) -> set[str]:
        return set(map(os.path.realpath, self.avoided))

    @cached_property
    def _ignored(self) -> set[str]:
        return ignored_paths(self.root) if self.listing is None else set()

    def _is_ignored(self, path: str) -> bool:
        parts = path.split("/")
        return bool(self._ignored) and any("/".join(parts[: end + 1]) in self._ignored for end in range(len(parts)))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):  # a link that loops
        return entry.is_dir()
    return False
