"""What became of each thing in an import, and whether it will come back whole on the host that it came from."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Build, HeldBack, Target
from persona_catalog.hosts.calls import agent_name
from persona_catalog.hosts.declaration import Host
from persona_catalog.importing.copying import Decision, Outcome
from persona_catalog.importing.offers import key_for, shown_path
from persona_catalog.library.items import Ref
from persona_catalog.library.model import Catalog
from persona_catalog.sources.agents.round_trip import differences
from persona_catalog.sources.repository.findings import Findings
from persona_catalog.sources.repository.write_items import Written


@dataclass(frozen=True)
class Result:
    """One row of an import's report."""

    source: str
    outcome: Outcome
    name: str | None
    message: str
    host: str | None = None
    """Whose file it was."""
    original_name: str | None = None
    differences: tuple[str, ...] = ()
    """Why an export to that host would not give the same item, with all that it names."""
    renamed: bool = False
    """Whether its name there would change by more than the prefix."""
    kind: str | None = None


def results_of(decisions: list[Decision], catalog: Catalog) -> Iterator[Result]:
    """A result for each decision, and for each further copy of its original."""
    wanted: dict[Host, list[Ref]] = {}
    for item in (each.offer.written.found for each in decisions if each.offer.written):
        if item.host and item.ref in catalog:
            wanted.setdefault(item.host, []).append(item.ref)
    builds = {host: compile_catalog(catalog, Target(host, refs)) for host, refs in wanted.items()}
    for decision in decisions:
        offer = decision.offer
        result = Result(offer.shown, decision.outcome, decision.key.name, decision.message, kind=decision.key.kind)
        if not offer.written or decision.outcome == "failed":
            yield result
            continue
        item = offer.written.found
        assert item.host
        notes = [decision.message] if decision.outcome == "duplicate" else [decision.message, *_notes(offer.written)]
        persona = catalog.personas.get(item.name) if item.reading else None
        name_now = agent_name(item.host, persona) if persona else item.keys.get("typed") or item.name
        result = replace(
            result,
            message="; ".join(filter(None, notes)),
            host=item.host.id,
            original_name=item.called,
            differences=tuple(_differences(decision, offer.written, builds[item.host])),
            renamed=item.called != name_now,
        )
        yield result
        for copy in item.copies:
            shown = offer.shown.removesuffix(item.path.replace("/", os.sep)).removesuffix(item.path) + copy.path
            yield replace(result, source=shown, outcome="duplicate", message="the catalog already has it")


def not_copied(findings: Findings) -> Iterator[Result]:
    """Yield a result for each file of a repository that cannot be read, or that is no item."""
    for item in findings.items:
        if item.fault:
            yield Result(shown_path(findings, item.path), "failed", None, item.fault, kind=key_for(item).kind)
    for path, reason in findings.tree.skipped.items():
        yield Result(shown_path(findings, path), "skipped", None, reason)


def _notes(written: Written) -> list[str]:
    reworded = ["its calls now have the names that an export gives"] if written.is_reworded else []
    return [*written.found.notes, *reworded]


def _differences(decision: Decision, written: Written, build: Build) -> Iterator[str]:
    """Yield each reason why an export to the item's own host would not give the original back."""
    item = written.found
    output = build.results[item.ref]
    if item.reading and item.reading.exclusions:
        yield from (f"excluded: {reason}" for reason in item.reading.exclusions)
    elif decision.is_edited or (isinstance(output, HeldBack) and output.cause == "choice"):
        yield "its copy was edited"
    elif isinstance(output, HeldBack):
        yield f"held back: {output.reason}"
    elif item.reading:
        yield from differences(item.reading, build.catalog.personas[item.name], output)
    yield from item.differences
    if written.lacks:
        yield f"it lacks {', '.join(written.lacks)}"
