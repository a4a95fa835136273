"""What every kind of source gives."""

import hashlib
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from persona_catalog.hosts import HOSTS
from persona_catalog.library.catalog import recover_catalog
from persona_catalog.library.command import in_commands
from persona_catalog.library.document import with_lf
from persona_catalog.library.folder import path_prefix
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW, Ref
from persona_catalog.library.model import Catalog
from persona_catalog.library.skill_files import SKILL_FILE, skill_folder
from persona_catalog.problems import Problem, ProblemError

TRY_AGAIN = "Nothing was changed. It may be in the middle of an update: try again, then tell its owner."


class NothingToReadError(ProblemError):
    """The source holds no catalog, and no agent, command or skill."""


class ItemLocation(NamedTuple):
    """Where an item of a repository really is."""

    paths: tuple[str, ...]
    """Its file, and those of its copies, from the top of the source."""
    body_line: int


@dataclass(frozen=True)
class CatalogSource:
    """A catalog's files by POSIX path. For a repository that is read in place, they are made from its own."""

    files: Mapping[str, bytes]
    origin: str
    """What messages call it. Never a credential."""
    revision: str
    """A repository's commit, a zip's SHA-256, or the SHA-256 of a folder's text."""
    problems: tuple[Problem, ...] = ()
    folder: Path | None = None
    """The folder that it was read from, if it has one on this machine."""
    originals: Mapping[Ref, ItemLocation] = field(default_factory=dict, compare=False)
    parsed: Catalog | None = field(default=None, compare=False, repr=False)
    """This and `originals` are set only if it was read in place."""

    read_licenses: Callable[[], Mapping[str, bytes]] = field(default=dict, compare=False, repr=False)
    """Gives the licence texts of the repository around one of our catalogs, while the source is open."""

    @property
    def own_folder(self) -> Path | None:
        """The folder that holds nothing but the catalog, so that no output may go in it."""
        return None if self.parsed else self.folder

    def recover(self, origin: str | None = None) -> Catalog:
        """As much of its catalog as can be read."""
        return self.parsed or recover_catalog(self.files, origin or self.origin, HOSTS, self.problems)

    def catalog(self) -> Catalog:
        """Its catalog, or every problem in it."""
        if self._recovered.problems:
            raise ProblemError(*self._recovered.problems)
        return self._recovered

    @cached_property
    def _recovered(self) -> Catalog:
        return self.recover()

    def relocate(self, problem: Problem) -> Problem:
        """A problem with a file that was made from a repository's own, put at that original."""
        if not self.parsed:
            return problem
        base = path_prefix(self.origin)
        path = problem.path.removeprefix(base)
        if folder := skill_folder(path):
            main = self.originals[Ref(SKILL, folder.split("/")[1])].paths[0]
            return replace(problem, path=base + main.removesuffix(SKILL_FILE) + path.removeprefix(folder))
        ref = Ref(WORKFLOW if in_commands(path) else PERSONA, PurePosixPath(path).stem)
        if ref not in self.originals or not path.endswith(".md"):
            return replace(problem, path=self.origin, line=None)
        original = self.originals[ref]
        lines_into_body = (problem.line or 0) - self.parsed.prompts[ref].body_line
        line = original.body_line + lines_into_body if lines_into_body >= 0 else 1
        return replace(problem, path=base + original.paths[0], line=line)

    def real_places(self) -> dict[Ref, list[Path]]:
        """Where the originals are on this machine."""
        top = self.folder
        return {ref: [top / path for path in each.paths] for ref, each in self.originals.items()} if top else {}


def text_hash(files: Mapping[str, bytes]) -> str:
    """The revision of files that are in no commit or zip. It is the same for a checkout with either line ending."""
    digest = hashlib.sha256()
    for path in sorted(files):
        digest.update(os.fsencode(path) + b"\0" + hashlib.sha256(with_lf(files[path])).digest())
    return digest.hexdigest()


def leaves_folder(path: str) -> bool:
    """Whether a relative POSIX path could lead out of its folder, on any system."""
    return path.startswith("/") or ".." in path.split("/") or "\\" in path or ":" in path
