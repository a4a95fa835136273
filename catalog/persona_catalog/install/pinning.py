"""The catalogs that a project's `install` key names, at the revisions in its lock."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from persona_catalog.config.project import ProjectFile
from persona_catalog.hosts import HOSTS
from persona_catalog.install.lockfile import Lock, Pin
from persona_catalog.library.catalog import parse_catalog, recover_catalog
from persona_catalog.library.model import Catalog
from persona_catalog.library.sources import is_repository, read_source, recall_source, stored_name
from persona_catalog.problems import Problem, ProblemError


@dataclass(frozen=True)
class Pinned:
    """A source as `install` names it, its catalog, and its place in the lock after this run."""

    named: str
    catalog: Catalog
    pin: Pin
    earlier: Pin | None = None
    """What it takes the place of in the lock, if anything."""

    @property
    def has_moved(self) -> bool:
        return bool(self.earlier and self.earlier.revision != self.pin.revision)

    @cached_property
    def earlier_catalog(self) -> Catalog | None:
        """None if there is none, or if neither the cache nor the source still has the earlier revision."""
        if not self.earlier:
            return None
        source = recall_source(self.earlier.catalog, self.earlier.revision)
        for named in dict.fromkeys((self.named, self.earlier.catalog)):
            with suppress(ProblemError, OSError):
                source = source or read_source(named, locked=self.earlier.revision)
        return recover_catalog(source.files, ".", HOSTS) if source else None


def open_pinned(project: ProjectFile, lock: Lock | None, upgrade: bool, keep: bool) -> dict[str, Pinned]:
    """By name. A source that the lock lacks is taken as it is now. Every source that fails is reported."""
    pins = {pin.catalog: pin for pin in lock.sources} if lock else {}
    opened: list[Pinned] = []
    problems: list[Problem] = []
    for named, index in {entry.catalog: index for index, entry in enumerate(project.entries)}.items():
        pin = None if upgrade else pins.get(stored_name(named))
        try:
            source = read_source(named, locked=pin.revision if pin else None, keep=keep)
            catalog = parse_catalog(source.files, source.origin, HOSTS, source.problems)
        except ProblemError as error:
            problems += (_in_entry(problem, project, index) for problem in error.problems)
            continue
        revision = {"commit" if is_repository(named) else "sha256": source.revision}
        opened.append(Pinned(named, catalog, Pin(catalog=stored_name(named), prefix=catalog.prefix, **revision)))
    if problems:
        raise ProblemError(*problems)
    gone = [pin for pin in pins.values() if pin not in (each.pin for each in opened)]
    return {
        each.named: each if each.pin in pins.values() else replace(each, earlier=_predecessor(each.pin, gone))
        for each in opened
    }


def _in_entry(problem: Problem, project: ProjectFile, index: int) -> Problem:
    """A source words a fault in its address for the option, and here the address stands in a file."""
    if "--catalog" not in problem.path + problem.remedy:
        return problem
    message, remedy = f"{problem.path}: {problem.message}", problem.remedy
    texts = (text.replace("--catalog", "`catalog`") for text in (message, remedy))
    return project.document.problem(("install", index, "catalog"), *texts)


def _predecessor(pin: Pin, gone: Sequence[Pin]) -> Pin | None:
    """A new tag is a new address, and a release may change its prefix. Neither may pass for a first install."""
    return max(gone, key=lambda old: (old.catalog == pin.catalog, old.prefix == pin.prefix), default=None)
