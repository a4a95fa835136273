"""Filing agents in a catalog folder. Nothing that its owner wrote there is touched."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from persona_catalog.curate.importing.destination import Destination, Outcome, Result
from persona_catalog.curate.importing.draft import Draft, draft_persona, to_slug
from persona_catalog.curate.importing.finding import AGENT_FOLDERS, Candidate, NotAnAgentError, host_folder
from persona_catalog.curate.importing.originals import Original, Originals
from persona_catalog.curate.importing.records import UNSEALED, Record, digest, gains, sealed, whereabouts
from persona_catalog.curate.importing.round_trip import differences
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.calls import agent_name
from persona_catalog.hosts.declaration import Host
from persona_catalog.library.fields import MAX_NAME_LENGTH, slugify
from persona_catalog.library.grant import Grant
from persona_catalog.library.hidden_in_files import hidden_errors
from persona_catalog.library.items import PERSONA
from persona_catalog.library.persona_file import parse_persona
from persona_catalog.problems import ProblemError


@dataclass(frozen=True)
class _Arrival:
    source: str
    name: str
    path: str
    category: str
    draft: Draft
    read: str
    where: str
    is_installed: bool
    """Whether it is in a host's own folder."""


def import_agents(
    candidates: Iterable[Candidate], destination: Destination, category: str | None, host: Host | None
) -> list[Result]:
    """One result for each agent, and for each file that holds none. All are read before any is filed."""
    originals = Originals(host)
    found = [each for one in candidates for each in _arrivals(one, originals, category, destination.folder)]
    intake = _Intake(destination, [each for each in found if isinstance(each, _Arrival)])
    return [each if isinstance(each, Result) else intake.file(each) for each in found]


def _arrivals(
    candidate: Candidate, originals: Originals, category: str | None, catalog: Path
) -> Iterator[_Arrival | Result]:
    source = str(candidate.path)
    readers: list[Callable[[], Original]] = []
    try:
        readers += originals.within(candidate)
        yield from () if readers else [Result(source, "skipped", None, "not an agent: a config that defines none")]
    except (NotAnAgentError, OSError, ProblemError) as error:
        yield _not_imported(source, error)
    for read in readers:
        try:
            if originals.is_new(original := read()):
                draft = draft_persona(original)
                read_digest = digest([draft.name, draft.keys, draft.body])
                where, installed = whereabouts(original, catalog), bool(host_folder(original.file)[0])
                place = candidate.published_path, category or _category(candidate)
                yield _Arrival(source, original.name, *place, draft, read_digest, where, installed)
        except (NotAnAgentError, OSError, ProblemError) as error:
            yield _not_imported(source, error)


def _not_imported(source: str, error: NotAnAgentError | OSError | ProblemError) -> Result:
    if isinstance(error, NotAnAgentError):
        return Result(source, "skipped", None, str(error))
    if isinstance(error, OSError):
        message = f"{error.filename or source}: {error.strerror}. Check the path and its permissions."
    else:
        first = error.problems[0]
        message = f"{f'line {first.line}: ' if first.line else ''}{first.message}. {first.remedy}"
    return Result(source, "failed", None, message)


class _Intake:
    def __init__(self, destination: Destination, arrivals: list[_Arrival]) -> None:
        self.destination, self.records = destination, destination.records
        self.by_read = {record.fingerprint[0]: record for record in self.records.values()}
        self.by_where = {record.fingerprint[1]: record for record in self.records.values()}
        self.by_stem: dict[str, list[Record]] = {}
        for record in self.records.values():
            for name in {record.name, re.sub(r"-\d+$", "", record.name)}:
                self.by_stem.setdefault(name, []).append(record)
        # A persona that an unchanged file still stands behind is no other file's to update.
        self.claimed = {self.by_read[each.read].name for each in arrivals if each.read in self.by_read}
        self.wheres = {each.where for each in arrivals}
        self.had = set(self.records)
        self.repeats: dict[str, int] = {}

    def file(self, arrival: _Arrival) -> Result:
        try:
            return self._file(arrival)
        except (OSError, ProblemError) as error:
            return _not_imported(arrival.source, error)

    def _file(self, arrival: _Arrival) -> Result:
        draft, twin = arrival.draft, self.by_read.get(arrival.read)
        bare = draft.name.removeprefix(self.destination.naming.start(PERSONA))
        if bare in self.had and draft.name not in self.had and arrival.is_installed:
            return Result(arrival.source, "skipped", bare, "it is an export of one of the catalog's personas")
        earlier = self._earlier(arrival, twin)
        if not twin and (namesake := self.records.get(draft.name)) and namesake.says_the_same(draft):
            twin = namesake
        if earlier and not earlier.is_unedited:
            if not self._is_unchanged(earlier, draft):
                remedy = f"Carry the change over by hand, or delete {earlier.path} and import again."
                return Result(arrival.source, "failed", earlier.name, f"it changed, and so did its persona. {remedy}")
            twin, earlier = earlier, None
        if twin and not earlier:
            return self._result(arrival, "duplicate", twin, ["the catalog already has it"])
        name = earlier.name if earlier else self._free_name(draft.name)
        content = sealed(draft.text(arrival.path, f"{arrival.read}-{arrival.where}-{UNSEALED}").encode())
        _check_persona(content, name)
        record = self.destination.put(earlier.path if earlier else f"{arrival.category}/{name}.md", content)
        self.by_read[arrival.read] = record
        self.claimed.add(name)
        renamed = [] if earlier or name == draft.name else [f"`{draft.name}` is taken by a persona that differs"]
        notes = [*renamed, *(gains(earlier, record) if earlier else ()), *draft.notes]
        return self._result(arrival, "updated" if earlier else "imported", record, notes)

    def _earlier(self, arrival: _Arrival, twin: Record | None) -> Record | None:
        """The persona that an earlier version of this file became."""
        record = self.by_where.get(arrival.where)
        if record and record.name not in self.claimed:
            return record
        # Version 0.1 left out what was not a Latin letter.
        first_name = slugify(arrival.name.encode("ascii", "ignore").decode()) or "agent"
        for record in () if twin else self.by_stem.get(arrival.draft.name) or self.by_stem.get(first_name, []):
            where = record.fingerprint[1]
            if record.name in self.claimed or where in self.wheres or not record.came_from(arrival.path):
                continue
            same_kind = not where or PurePosixPath(record.path).parent.name == arrival.category
            if same_kind and record.is_older_copy(arrival.draft):
                return record
        return None

    @staticmethod
    def _is_unchanged(record: Record, draft: Draft) -> bool:
        """As far as a record of version 0.1 can tell."""
        persona = record.persona
        if record.fingerprint[1] or not persona or persona.tools.beyond(draft.reading.tools | Grant.of(["ls"])):
            return False
        return record.was_first_made_from(draft.keys["description"], draft.body)

    def _result(self, arrival: _Arrival, outcome: Outcome, record: Record, notes: list[str]) -> Result:
        reading, host = arrival.draft.reading, arrival.draft.reading.host
        if record.persona and record.fingerprint[0] == arrival.read and record.is_unedited:
            differs = differences(reading, record.persona, self.destination.naming)
        else:
            differs = ["its persona was edited"]
        message = "; ".join(notes)
        renamed = arrival.name != (agent_name(host, record.persona) if record.persona else record.name)
        return Result(arrival.source, outcome, record.name, message, host.id, arrival.name, tuple(differs), renamed)

    def _free_name(self, wanted: str) -> str:
        name = wanted
        while name in self.records:
            self.repeats[wanted] = self.repeats.get(wanted, 1) + 1
            name = f"{wanted[: MAX_NAME_LENGTH - 6].rstrip('-')}-{self.repeats[wanted]}"
        return name


def _check_persona(content: bytes, name: str) -> None:
    """Refuse a file that would make the catalog invalid. Its lines are not the original's, so none is named."""
    try:
        persona = parse_persona(content, name, "", name, HOSTS)
    except ProblemError as error:
        raise ProblemError(replace(error.problems[0], line=None)) from None
    if hidden := hidden_errors(content, name, persona.frontmatter):
        raise ProblemError(replace(hidden[0], line=None))


def _category(candidate: Candidate) -> str:
    """The nearest folder, up to the one named, that says something: not `.claude`, `agents` or a leading `01-`."""
    below = candidate.path.relative_to(candidate.root).parent.parts
    for part in reversed(below or [candidate.root.name if candidate.root_named else ""]):
        if not part.startswith(".") and (slug := to_slug(re.sub(r"^\d+[-_. ]", "", part))) not in ("", *AGENT_FOLDERS):
            return slug
    return "general"
