"""What a catalog's personas remember of their import: what was read, where it was, and what was written."""

import hashlib
import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from persona_catalog.curate.importing.draft import DRAFTED, Draft
from persona_catalog.curate.importing.originals import Original
from persona_catalog.curate.widening import review
from persona_catalog.hosts import HOSTS
from persona_catalog.library.catalog import catalog_of
from persona_catalog.library.grant import READERS, Grant
from persona_catalog.library.model import Persona
from persona_catalog.library.persona_file import parse_persona
from persona_catalog.library.similar import near_repeats
from persona_catalog.problems import ProblemError

UNSEALED = "0" * 8
_FINGERPRINT = re.compile(rb"(?m)^( ++fingerprint:[ '\"]*+)([0-9a-f]{16})(?:-([0-9a-f]{8})-([0-9a-f]{8}))?")
_FIRST_KEYS = {"description", "tools", "status", "requires", "rationale", "source"}
_FIRST_DROPPED = ("model", "dropped_tools", "dropped_keys")


def digest(value: Any, length: int = 16) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:length]


def whereabouts(original: Original, catalog: Path) -> str:
    """Stands for the way from the catalog to a file, which is the same in every clone. The path may be private."""
    path = os.path.realpath(original.file)
    with suppress(ValueError):  # there is none to another drive
        path = os.path.relpath(path, os.path.realpath(catalog))
    return digest([Path(path).parts, original.entry], 8)


def sealed(content: bytes) -> bytes:
    """`content` with a digest of itself in its fingerprint, by which an edit shows."""
    text = content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").rstrip()
    seal = hashlib.sha256(_FINGERPRINT.sub(rb"\1\2", text, count=1)).hexdigest()[:8].encode()
    return _FINGERPRINT.sub(rb"\1\2-\3-" + seal, content, count=1)


@dataclass(frozen=True)
class Record:
    """One persona's file in the catalog, valid or not."""

    path: str
    content: bytes

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).stem.lower()

    @cached_property
    def fingerprint(self) -> tuple[str, ...]:
        """What was read, where that was, and what was written. Version 0.1 kept only the first."""
        found = _FINGERPRINT.search(self.content)
        return tuple((part or b"").decode() for part in found.groups()[1:]) if found else ("", "", "")

    @cached_property
    def persona(self) -> Persona | None:
        with suppress(ProblemError):
            return parse_persona(self.content, self.path, "", self.name, HOSTS)
        return None

    @property
    def is_unedited(self) -> bool:
        if self.fingerprint[2]:
            return sealed(self.content) == self.content
        if not (persona := self.persona) or not self.was_first_made_from(persona.description, persona.body):
            return False
        drafted_out = "It requires " in persona.rationale or "switched it off" in persona.rationale
        return (
            persona.rationale.startswith(DRAFTED)
            and persona.rationale.endswith(('".', "a browser, an MCP server or a skill."))
            and persona.included != drafted_out
            and set(persona.frontmatter.data) <= _FIRST_KEYS
            and not re.search(rb"(?m)^ *#", self.content.partition(b"\n---")[0])
        )

    def was_first_made_from(self, description: str, body: str) -> bool:
        """Version 0.1's fingerprint can be made again from the persona, as long as its tools are unedited."""
        if not (persona := self.persona):
            return False
        dropped = {key: persona.source[key] for key in _FIRST_DROPPED if key in persona.source}
        off = "".join(re.findall(r'switched it off: "(.*?)"', persona.rationale))
        names = (self.name, re.sub(r"-\d+$", "", self.name))
        rest = [description, list(persona.tools), dropped, off, body]
        return any(digest([name, *rest]) == self.fingerprint[0] for name in names)

    def came_from(self, path: str) -> bool:
        """A recorded path starts at the folder that was named, which may have been another."""
        recorded = str(self.persona.source.get("path", "")) if self.persona and self.fingerprint[0] else ""
        ours, theirs = Path(recorded).parts, Path(path).parts
        return bool(ours) and ours[-len(theirs) :] == theirs[-len(ours) :]

    def is_older_copy(self, draft: Draft) -> bool:
        """Whether a file from another place is a new download of this agent, and no namesake. In doubt it is not."""
        if not (persona := self.persona):
            return False
        described = persona.description == draft.keys["description"]
        alike = persona.body == draft.body or any(near_repeats({"old": persona.body, "new": draft.body}))
        if not self.fingerprint[1]:  # version 0.1 kept no place, and lost tools
            return alike or (described and not draft.reading.tools.beyond(persona.tools))
        new = described and alike and Record(self.path, draft.text("", "").encode()).persona
        return bool(new and not _gained(persona, new).beyond(Grant.of(READERS)))

    def says_the_same(self, draft: Draft) -> bool:
        """For a persona whose `source` was tidied away, or that was copied in by hand."""
        persona = self.persona
        if not persona or self.fingerprint[0] or persona.tools != draft.reading.tools:
            return False
        return (persona.description, persona.body) == (draft.keys["description"], draft.body)


def gains(before: Record, after: Record) -> list[str]:
    """A note, if an update gives a persona more power."""
    more = before.persona and after.persona and _gained(before.persona, after.persona)
    return [f"it gains {more}"] if more else []


def _gained(old: Persona, new: Persona) -> Grant:
    """What the gate finds on any host, whether or not the persona is included."""
    base, head = (
        catalog_of([replace(each, name="imported", status="included", renamed_from=())], HOSTS) for each in (old, new)
    )
    return Grant.of(word for row in review(base, head).widening for word in row.gained)
