"""Finding agent files, and filing each in a catalog folder without touching what is there."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from persona_catalog.curate.importing.agent_file import NotAnAgentError, check_path, read_agent
from persona_catalog.curate.importing.draft import Draft, draft_persona, to_slug
from persona_catalog.curate.starter import catalog_file, create
from persona_catalog.hosts import HOSTS
from persona_catalog.library.fields import MAX_NAME_LENGTH
from persona_catalog.library.folder import CATALOG_FILE, check_count, read_folder, read_limited
from persona_catalog.library.model import Persona
from persona_catalog.library.persona_file import parse_persona
from persona_catalog.problems import Problem, ProblemError

_NOT_ENTERED = (".git", ".venv", "node_modules")
_FINGERPRINT = re.compile(rb"fingerprint:[ '\"]*+([0-9a-f]{16})")


@dataclass(frozen=True)
class Source:
    """A file, and the folder that its published path and its category are relative to."""

    path: Path
    root: Path
    root_named: bool


@dataclass(frozen=True)
class Result:
    source: str
    outcome: Literal["imported", "duplicate", "skipped", "failed"]
    name: str | None
    message: str


def find_sources(paths: Iterable[Path], catalog: Path) -> list[Source]:
    """The files at and below `paths`, in a fixed order. Links are followed, each folder once."""
    seen = {os.path.realpath(catalog)}
    found = ((file, path) for path in paths for file in _walk(path, seen))
    return [Source(file, path.parent, False) if file == path else Source(file, path, True) for file, path in found]


def _walk(path: Path, seen: set[str]) -> Iterator[Path]:
    try:
        children = sorted(path.iterdir())
    except OSError:
        yield path  # a file, or something whose fault shows when it is read
        return
    if (real := os.path.realpath(path)) not in seen:
        seen.add(real)
        for child in children:
            yield from () if child.name in _NOT_ENTERED else _walk(child, seen)


class Intake:
    """A catalog folder that is being added to. It need not exist yet, or be valid."""

    def __init__(self, folder: Path, category: str | None = None) -> None:
        files, problems = read_folder(folder) if folder.exists() else ({}, [])
        if problems:
            raise ProblemError(*problems)
        self.folder, self.category = folder, category
        self.has_catalog_file = files.pop(CATALOG_FILE, None) is not None
        self.taken = {PurePosixPath(path).stem.lower(): content for path, content in files.items()}
        self.known = {
            found[1].decode(): name for name, content in self.taken.items() if (found := _FINGERPRINT.search(content))
        }
        self.repeats: Counter[str] = Counter()

    def add(self, source: Source) -> Result:
        """Import one file. Whatever is wrong with it is in the result."""
        try:
            return self._add(source)
        except NotAnAgentError as reason:
            return Result(str(source.path), "skipped", None, str(reason))
        except OSError as error:
            message = f"{error.filename or source.path}: {error.strerror}. Check the path and its permissions."
        except ProblemError as error:
            first = error.problems[0]
            message = f"{f'line {first.line}: ' if first.line else ''}{first.message}. {first.remedy}"
        return Result(str(source.path), "failed", None, message)

    def _add(self, source: Source) -> Result:
        draft = draft_persona(read_agent(_read(source.path), source.path.absolute()), _published_path(source))
        if name := self.known.get(draft.fingerprint):
            return Result(str(source.path), "duplicate", name, "the catalog already has it")
        content = draft.text().encode()
        persona = _as_persona(content, draft)
        with suppress(ProblemError, KeyError):
            if _substance(_as_persona(self.taken[draft.name], draft)) == _substance(persona):
                return Result(str(source.path), "duplicate", draft.name, "the catalog already has it")
        check_count(len(self.taken) + 1, str(self.folder))
        name = self._free_name(draft.name)
        if not self.has_catalog_file:
            create(self.folder / CATALOG_FILE, catalog_file("team"))
            self.has_catalog_file = True
        create(self.folder / (self.category or _category(source)) / f"{name}.md", content)
        self.taken[name], self.known[draft.fingerprint] = content, name
        renamed = [] if name == draft.name else [f"`{draft.name}` is taken by a persona that differs"]
        return Result(str(source.path), "imported", name, "; ".join([*renamed, *draft.notes]))

    def _free_name(self, wanted: str) -> str:
        name = wanted
        while name in self.taken:
            self.repeats[wanted] += 1
            name = f"{wanted[: MAX_NAME_LENGTH - 6].rstrip('-')}-{self.repeats[wanted] + 1}"
        return name


def _read(path: Path) -> bytes:
    path.stat()
    if path.is_dir():
        raise ProblemError(Problem(str(path), None, "cannot read the folder", "Check its permissions."))
    check_path(path.absolute())
    if not path.is_file():
        raise NotAnAgentError("not a regular file")
    return read_limited(path)


def _as_persona(content: bytes, draft: Draft) -> Persona:
    return parse_persona(content, draft.name, "", draft.name, HOSTS)


def _substance(persona: Persona) -> tuple[object, ...]:
    """What tells two personas of one name apart, even after `source` was tidied away."""
    return persona.description, persona.tools, persona.body


def _published_path(source: Source) -> str:
    """Never anything above the folder that was named, which could show a user's name."""
    return os.fsencode(source.path.relative_to(source.root).as_posix()).decode(errors="replace")


def _category(source: Source) -> str:
    """The nearest folder, up to the one named, that says something: not `.claude`, `agents` or a leading `01-`."""
    below = source.path.relative_to(source.root).parent.parts
    for part in reversed(below or [source.root.name if source.root_named else ""]):
        if not part.startswith(".") and (slug := to_slug(re.sub(r"^\d+[-_. ]", "", part))) not in (
            "",
            "agent",
            "agents",
        ):
            return slug
    return "general"
