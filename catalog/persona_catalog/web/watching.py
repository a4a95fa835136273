"""Which files `serve` looks at, twice a second, to see whether it should reload."""

import os
from contextlib import suppress
from pathlib import Path

from persona_catalog.library.checkout import ignored_paths
from persona_catalog.library.skill_files import SKILL_FILE
from persona_catalog.problems import ProblemError
from persona_catalog.shipped import INVENTORY
from persona_catalog.sources.license_files import is_license_file
from persona_catalog.sources.tree import NOT_ENTERED, Tree

_BUILD_IN_PROGRESS = ".persona-catalog-build-"
# Outside a skill, these can be an agent, a command or a manifest, or decide whether one is read.
_ENDINGS = (".md", ".markdown", ".txt", ".toml", ".json", ".jsonc", ".yml", ".yaml", ".gitignore")


def source_entries(folder: str) -> list[os.DirEntry[str]]:
    """A folder's entries, without dependencies and git's own files. A folder of this tool's output has none."""
    entries = list(os.scandir(folder))
    if any(entry.name == INVENTORY for entry in entries):
        return []
    return [each for each in entries if each.name not in NOT_ENTERED and not each.name.startswith(_BUILD_IN_PROGRESS)]


class Repository:
    """A folder that is read in place. Most of it is some other work, whose edits should reload nothing."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._top = Path(os.path.realpath(Tree.of_folder(root).top or root))
        self._ignored: set[str] = set()
        self._is_in_skill: dict[Path, bool] = {}
        self.read_ignored()

    def read_ignored(self) -> None:
        """Ask git what it ignores now. If that fails, the build fails too and says why."""
        with suppress(ProblemError, OSError):
            self._ignored = {str(self._root / path) for path in ignored_paths(self._root)}

    def entries(self, folder: str) -> list[os.DirEntry[str]]:
        """Those of a folder's entries that may be read. A folder must be listed before those that it holds."""
        path = Path(folder)
        entries = [each for each in source_entries(folder) if each.path not in self._ignored]
        is_in_skill = self._is_in_skill.get(path.parent, False) or any(each.name == SKILL_FILE for each in entries)
        self._is_in_skill[path] = is_in_skill
        return [each for each in entries if self._may_be_read(each, is_in_skill)]

    def _may_be_read(self, entry: os.DirEntry[str], is_in_skill: bool) -> bool:
        if entry.is_symlink():
            return self._may_follow(Path(entry.path))
        return is_in_skill or entry.is_dir() or entry.name.lower().endswith(_ENDINGS) or is_license_file(entry.name)

    def _may_follow(self, link: Path) -> bool:
        """Whether a link stays among the repository's own files, and does not lead back to a folder above it."""
        target = Path(os.path.realpath(link))
        if not target.is_relative_to(self._top) or Path(os.path.realpath(link.parent)).is_relative_to(target):
            return False
        return set(NOT_ENTERED).isdisjoint(target.relative_to(self._top).parts)
