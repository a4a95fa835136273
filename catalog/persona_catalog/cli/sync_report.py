"""What `sync` found or did, as JSON or for a person to scan."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NoReturn

import click

from persona_catalog.cli.output import annotation, count, say, say_json
from persona_catalog.cli.report import report
from persona_catalog.install.drift import drift, states
from persona_catalog.install.lockfile import LOCK_FILE
from persona_catalog.install.sync import SyncPlan
from persona_catalog.library.sources import public_address
from persona_catalog.problems import Problem, ProblemError

_EXAMPLE = {"catalog": "bundled", "hosts": ["claude-code"], "packs": ["starter"]}
_COMMENT_BYTES = 65_000


def offer_install_key(as_json: bool) -> NoReturn:
    from persona_catalog.install.status import matching_entries

    for folder in Path.cwd().parents:
        if (folder / LOCK_FILE).is_file() and not Path("persona-catalog.json").exists() and not Path(".git").exists():
            raise ProblemError(Problem(".", None, "this folder is inside a pinned project", f"Run `sync` in {folder}."))
    entries = matching_entries()
    remedy = "Add the one above, which matches what is installed." if entries else "Add one like that above."
    if any(entry["catalog"].startswith("WHERE-") for entry in entries):
        remedy += " Put the catalog's address in place of WHERE-...-CAME-FROM."
    problem = Problem("persona-catalog.json", None, "there is no `install` key in this folder", remedy)
    if as_json:
        say_json({"install": entries, "problems": [asdict(problem)]})
    else:
        say('{\n  "install": [\n    ' + ",\n    ".join(map(json.dumps, entries or [_EXAMPLE])) + "\n  ]\n}")
    say(str(problem), err=True)
    raise click.exceptions.Exit(1)


def show_changes(plan: SyncPlan, as_json: bool) -> list[dict[str, Any]]:
    """Print the `diff` report of each source that moves, or return them for JSON."""
    moves = []
    for source in {each.named: each for each in plan.sources.values()}.values():
        if not source.earlier or not source.has_moved:
            continue
        from persona_catalog.curate.diff import compare
        from persona_catalog.curate.report import markdown

        name, old, new = public_address(source.named), source.earlier.revision, source.pin.revision
        changes = compare(base, source.catalog) if (base := source.earlier_catalog) else None
        moves.append(
            {"catalog": name, "from": old, "to": new, "diff": asdict(changes) if changes and as_json else None}
        )
        if not as_json:
            say(f"# {name}: {old[:12]} to {new[:12]}\n")
            unknown = "The earlier revision is in neither the source nor the cache, so the two cannot be compared.\n"
            say(markdown(changes, _COMMENT_BYTES) if changes else unknown)
    return moves


def report_sync(plan: SyncPlan, changes: list[dict[str, Any]], as_json: bool) -> None:
    moved = plan.lock != plan.found and not plan.refusals
    changed = [each for each in plan.outcomes if as_json or not each.plan.is_settled]
    _finish([] if as_json else _warnings(plan), ())
    outcomes = changed if as_json else [replace(each, warnings=[]) for each in changed]
    extra = _data(plan, changes) | {"lock_written": moved}
    report("sync", outcomes, as_json, warnings=plan.warnings if as_json else (), extra=extra)
    if not as_json:
        say(("\n" if changed else "") + (f"Wrote {LOCK_FILE}. " if moved else "") + _in_step(plan))


def report_refusal(plan: SyncPlan, changes: list[dict[str, Any]], as_json: bool) -> None:
    """Advice on files that were not written would mislead, so only the config's is given."""
    if as_json:
        say_json(_data(plan, changes) | _said(plan.warnings, plan.refusals) | {"lock_written": False})
    _finish(plan.warnings, plan.refusals, "Nothing was changed, and the lock is as it was.")


def report_check(plan: SyncPlan, changes: list[dict[str, Any]], as_json: bool) -> None:
    problems, warnings = list(drift(plan)), _warnings(plan)
    if as_json:
        files = [{"path": path, "state": state} for each in plan.outcomes for path, state, _ in states(each.plan)]
        say_json(_data(plan, changes) | {"files": files} | _said(warnings, problems))
    elif problems:
        annotate(problems)
    else:
        say(_in_step(plan))
    _finish(warnings, problems, f"{count(len(problems), 'problem')}. Nothing was written.")


def annotate(problems: Iterable[Problem]) -> None:
    if os.environ.get("GITHUB_ACTIONS") == "true":
        for problem in problems:
            say(annotation("error", "sync", problem))


def _in_step(plan: SyncPlan) -> str:
    files = sum(
        bool(change.entry) for each in plan.outcomes for changes in each.plan.changes.values() for change in changes
    )
    hosts = count(len({place.host for place in plan.sources}), "host")
    return (
        f"In step with the lock: {count(files, 'file')} from {count(len(plan.lock.sources), 'catalog')}, for {hosts}."
    )


def _warnings(plan: SyncPlan) -> list[Problem]:
    return list(dict.fromkeys((*plan.warnings, *(warning for each in plan.outcomes for warning in each.warnings))))


def _data(plan: SyncPlan, changes: list[dict[str, Any]]) -> dict[str, Any]:
    sources = [pin.model_dump(exclude_none=True) for pin in plan.lock.sources]
    return {"command": "sync", "sources": sources, "changes": changes}


def _said(warnings: Iterable[Problem], problems: Iterable[Problem]) -> dict[str, Any]:
    return {"warnings": list(map(asdict, warnings)), "problems": list(map(asdict, problems))}


def _finish(warnings: Iterable[Problem], problems: Sequence[Problem], closing: str = "") -> None:
    for warning in warnings:
        say(f"warning: {warning}", err=True)
    if problems:
        say("\n".join(map(str, problems)) + (f"\n\n{closing}" if closing else ""), err=True)
        raise click.exceptions.Exit(1)
