"""Opening a project's sources at the revisions that its lock pins."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from persona_catalog.config.project import ProjectFile
from persona_catalog.library.addresses import is_repository
from persona_catalog.library.items import Ref
from persona_catalog.library.model import Catalog
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.records.lock import Lock, Pin
from persona_catalog.sources import read_source, recall_source, stored_name


@dataclass(frozen=True)
class Pinned:
    """An opened source: its name in `install`, its catalog, and the pin that the lock will have for it."""

    named: str
    catalog: Catalog
    pin: Pin
    root: Path
    originals: Mapping[Ref, list[Path]]
    earlier: Pin | None = None
    """What the lock had for it, if anything."""

    @property
    def has_moved(self) -> bool:
        """Whether the lock had it at another revision."""
        return bool(self.earlier and self.earlier.revision != self.pin.revision)

    @property
    def is_as_locked(self) -> bool:
        """Whether the lock had this revision, if perhaps at another address."""
        return bool(self.earlier and not self.has_moved)

    @cached_property
    def earlier_catalog(self) -> Catalog | None:
        """The catalog at the earlier revision, if there is one and the cache or the source still has it."""
        if not self.earlier:
            return None
        source = recall_source(self.earlier.catalog, self.earlier.revision)
        for named in dict.fromkeys((self.named, self.earlier.catalog)):
            with suppress(ProblemError, OSError):
                source = source or read_source(
                    named, locked=self.earlier.revision, beside=self.root, prefix=self.earlier.prefix
                )
        return source.recover(".") if source else None


def open_pinned(project: ProjectFile, lock: Lock | None, upgrade: bool, keep: bool) -> dict[str, Pinned]:
    """Open each source of `install` at its pinned revision, and return them by name.

    With `upgrade`, or if the lock lacks it, a source is taken as it is now. The error carries every source's problems.
    """
    pins = {pin.catalog: pin for pin in lock.sources} if lock else {}
    opened: list[Pinned] = []
    problems: list[Problem] = []
    for named, index in {entry.catalog: index for index, entry in enumerate(project.entries)}.items():
        pin = pins.get(stored_name(named))
        locked = pin.revision if pin and not upgrade else None
        prefix = pin.prefix if pin else ""
        try:
            source = read_source(named, locked=locked, keep=keep, beside=project.path.parent, prefix=prefix)
            catalog = source.catalog()
        except ProblemError as error:
            problems += (_in_entry(problem, project, index) for problem in error.problems)
            continue
        revision = {"commit" if is_repository(named) else "sha256": source.revision}
        pin = Pin(catalog=stored_name(named), prefix=catalog.prefix, **revision)
        opened.append(Pinned(named, catalog, pin, project.path.parent, source.real_places()))
    if problems:
        raise ProblemError(*problems)
    gone = [pin for name, pin in pins.items() if name not in {each.pin.catalog for each in opened}]
    return {
        each.named: replace(each, earlier=pins.get(each.pin.catalog) or _predecessor(each.pin, gone)) for each in opened
    }


def _in_entry(problem: Problem, project: ProjectFile, index: int) -> Problem:
    """A source's problem, worded for an address that stands in `install` and not after --catalog."""
    if "--catalog" not in problem.path + problem.remedy:
        return problem
    message = f"{problem.path}: {problem.message}".replace("--catalog", "`catalog`")
    remedy = problem.remedy.replace("--catalog", "`catalog`")
    return project.document.problem(("install", index, "catalog"), message, remedy)


def _predecessor(pin: Pin, gone: Sequence[Pin]) -> Pin | None:
    """The pin that a new address replaces, by preference one with its prefix. So a new tag is judged as an update."""
    return max(gone, key=lambda old: old.prefix == pin.prefix, default=None)
