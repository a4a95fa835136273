"""`persona-catalog.lock`: the revision of each source that a project uses, and opening the sources there."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from persona_catalog.config.project import ProjectFile
from persona_catalog.files import replace_file
from persona_catalog.hosts import HOSTS
from persona_catalog.install.folder import read_regular
from persona_catalog.library.catalog import parse_catalog, recover_catalog
from persona_catalog.library.document import decode
from persona_catalog.library.model import Catalog
from persona_catalog.library.sources import is_repository, read_source, recall_source, stored_name
from persona_catalog.problems import Problem, ProblemError

LOCK_FILE = "persona-catalog.lock"

_STORED = ConfigDict(frozen=True, defer_build=True)


class Pin(BaseModel):
    """One source, at a repository's commit or the SHA-256 of anything else."""

    model_config = _STORED

    catalog: str
    prefix: str
    commit: str | None = Field(default=None, pattern="^[0-9a-f]{40}([0-9a-f]{24})?$")
    sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")

    @property
    def revision(self) -> str:
        return self.commit or self.sha256 or ""


class Lock(BaseModel):
    model_config = _STORED

    version: Literal[1] = Field(default=1, alias="schema")
    tool: str = Field(default_factory=lambda: metadata.version("persona-catalog"))
    sources: tuple[Pin, ...]


def read_lock(root: Path) -> Lock | None:
    content, fault = read_regular(path := root / LOCK_FILE)
    if content is None and not fault:
        return None
    remedy = "Nothing was changed. Restore it, or delete it and run `sync` to pin what each source has now."
    try:
        lock = Lock.model_validate_json(decode(content or b"", str(path)))
        if all(pin.revision for pin in lock.sources):
            return lock
        fault = "has a source with no `commit` or `sha256`"
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("schema",):
            fault, remedy = "has a `schema` that this version does not know", "Upgrade persona-catalog."
        elif b"\n<<<<<<<" in (content or b""):
            fault, remedy = "has a merge conflict", "Keep either side, then run `sync --upgrade`."
        fault = fault or f"is invalid: {'.'.join(map(str, first['loc'])) or 'the file'}: {first['msg']}"
    raise ProblemError(Problem(str(path), None, f"the lock {fault}", remedy))


def write_lock(root: Path, lock: Lock) -> None:
    content = json.dumps(lock.model_dump(by_alias=True, exclude_none=True), indent=2).encode() + b"\n"
    replace_file(root / LOCK_FILE, content, spare=root / f".{LOCK_FILE}.tmp")


@dataclass(frozen=True)
class Pinned:
    """A source as `install` names it, its catalog, and its place in the lock after this run."""

    named: str
    catalog: Catalog
    pin: Pin
    root: Path
    earlier: Pin | None = None
    """What the lock had for it, if anything."""

    @property
    def has_moved(self) -> bool:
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
                source = source or read_source(named, locked=self.earlier.revision, beside=self.root)
        return recover_catalog(source.files, ".", HOSTS) if source else None


def open_pinned(project: ProjectFile, lock: Lock | None, upgrade: bool, keep: bool) -> dict[str, Pinned]:
    """Each source of `install`, by name, or every problem. One that the lock lacks is taken as it is now."""
    pins = {pin.catalog: pin for pin in lock.sources} if lock else {}
    opened: list[Pinned] = []
    problems: list[Problem] = []
    for named, index in {entry.catalog: index for index, entry in enumerate(project.entries)}.items():
        pin = None if upgrade else pins.get(stored_name(named))
        try:
            source = read_source(named, locked=pin.revision if pin else None, keep=keep, beside=project.path.parent)
            catalog = parse_catalog(source.files, source.origin, HOSTS, source.problems)
        except ProblemError as error:
            problems += (_in_entry(problem, project, index) for problem in error.problems)
            continue
        revision = {"commit" if is_repository(named) else "sha256": source.revision}
        pin = Pin(catalog=stored_name(named), prefix=catalog.prefix, **revision)
        opened.append(Pinned(named, catalog, pin, project.path.parent))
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
    message, remedy = f"{problem.path}: {problem.message}", problem.remedy
    texts = (text.replace("--catalog", "`catalog`") for text in (message, remedy))
    return project.document.problem(("install", index, "catalog"), *texts)


def _predecessor(pin: Pin, gone: Sequence[Pin]) -> Pin | None:
    """The pin that a new address replaces. A new tag, with or without a new prefix, is no first install."""
    return max(gone, key=lambda old: old.prefix == pin.prefix, default=None)
