"""What `sync` found or did, as JSON or for a person to scan."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import click

from persona_catalog.cli.advice import advice
from persona_catalog.cli.output import annotate, count, say, say_json
from persona_catalog.cli.report import report
from persona_catalog.install.export import Request
from persona_catalog.install.places import Place
from persona_catalog.install.plan import Change, Plan
from persona_catalog.install.status import State, states
from persona_catalog.install.suggestion import matching_entries
from persona_catalog.install.sync import Synced
from persona_catalog.library.addresses import is_repository, public_address
from persona_catalog.problems import Problem

_EXAMPLE = {"catalog": "bundled", "hosts": ["claude-code"], "packs": ["starter"]}
_COMMENT_BYTES = 65_000
_MEANING = {
    "stale": "it is not what the catalog and the config give",
    "missing": "the project asks for it",
    "edited": "it was changed by hand",
    "left over": "the project no longer asks for it",
}


def offer_install_key(root: Path, as_json: bool) -> NoReturn:
    """Print an `install` key that matches what is installed, or an example, and exit 1."""
    entries = matching_entries(root)
    remedy = "Add the one above, which matches what is installed." if entries else "Add one like that above."
    if any(entry["catalog"].startswith("WHERE-") for entry in entries):
        remedy += " Put the catalog's address in place of WHERE-...-CAME-FROM."
    problem = Problem(str(root / "persona-catalog.json"), None, "the project has no `install` key", remedy)
    if as_json:
        say_json({"install": entries, "problems": [asdict(problem)]})
    else:
        say('{\n  "install": [\n    ' + ",\n    ".join(map(json.dumps, entries or [_EXAMPLE])) + "\n  ]\n}")
    say(str(problem), err=True)
    raise click.exceptions.Exit(1)


def show_changes(synced: Synced, as_json: bool) -> list[dict[str, Any]]:
    """Print the `diff` report of each source that moves, or return them for JSON."""
    moves = []
    for source in {each.named: each for each in synced.sources.values()}.values():
        if not source.earlier or not source.has_moved:
            continue
        from persona_catalog.curate.diff import compare
        from persona_catalog.curate.report import markdown

        name, old, new = public_address(source.named), source.earlier.revision, source.pin.revision
        changes = compare(source.earlier_catalog, source.catalog) if source.earlier_catalog else None
        moves.append(
            {"catalog": name, "from": old, "to": new, "diff": asdict(changes) if changes and as_json else None}
        )
        if not as_json:
            say(f"# {name}: {old[:12]} to {new[:12]}\n")
            unknown = "The earlier revision is in neither the source nor the cache, so the two cannot be compared.\n"
            say(markdown(changes, _COMMENT_BYTES) if changes else unknown)
            if changes and synced.refusals:
                say("That report compares the two catalogs. It knows nothing of this project's config or files.\n")
    return moves


def report_sync(synced: Synced, changes: list[dict[str, Any]], as_json: bool, verbose: bool) -> None:
    """Print what `sync` wrote, in the places where it changed something."""
    moved = synced.lock != synced.found and not synced.refusals
    changed = [plan for plan in synced.plans if as_json or verbose or not plan.is_settled or _gets_nothing(plan)]
    _finish([] if as_json else _warnings(synced), ())
    extra = _data(synced, changes) | {"lock_written": moved}
    report(
        "sync",
        changed,
        as_json,
        warnings=_warnings(synced) if as_json else (),
        extra=extra,
        verbose=verbose,
        requests=partial(_as_export, synced),
    )
    if not as_json:
        say(("\n" if changed else "") + (f"Wrote {synced.lock_path}. " if moved else "") + _in_step(synced))


def _gets_nothing(plan: Plan) -> bool:
    """Whether a host holds back all that the project asks for. That is said on every run."""
    build = plan.want.build
    return bool(build and not build.items and any(held.cause != "choice" for held in build.held))


def _as_export(synced: Synced, place: Place) -> Request:
    """What `install` asks for in a place, as the options of `export`."""
    source, plan = synced.sources.get(place), next(plan for plan in synced.plans if plan.place == place)
    words = [] if "*" in plan.choices.asked else plan.choices.asked
    packs = tuple(word.removeprefix("pack:") for word in words if word.startswith("pack:"))
    names = tuple(word for word in words if not word.startswith("pack:"))
    prefix = place.prefix if source and place.prefix != source.catalog.prefix else None
    return Request(names, packs, source.named if source else None, prefix=prefix, profile=plan.choices.profile)


def report_refusal(synced: Synced, changes: list[dict[str, Any]], as_json: bool) -> None:
    """Print why nothing was written, and exit 1.

    Advice on files that were not written would mislead, so only the config's warnings are given.
    """
    if as_json:
        say_json(_data(synced, changes) | _said(synced.warnings, synced.refusals) | {"lock_written": False})
    _finish(synced.warnings, synced.refusals, "Nothing was changed, and the lock is as it was.")


def report_check(synced: Synced, upgrade: bool, changes: list[dict[str, Any]], as_json: bool) -> None:
    """Print the drift that `sync --check` found, and exit 1 if there is any."""
    widens = any(change.gained for plan in synced.plans for change in plan.changes)
    command = "sync --upgrade" if upgrade else "sync"
    if widens:
        command += " --allow-widening"
    problems, warnings = list(_drift(synced, command)), _warnings(synced)
    newer = _newer_tags(synced) if upgrade else {}
    for named, tag in newer.items():
        remedy = f"To take it, write @{tag} in `install`, and run `persona-catalog sync --upgrade`."
        warnings.append(Problem(named, None, f"there is a newer tag, {tag}", remedy))
    if as_json:
        files = [{"path": path, "state": state} for plan in synced.plans for path, state, _ in states(plan)]
        addresses = {named: re.sub("@[^@#]+(?=#|$)", f"@{tag}", named) for named, tag in newer.items()}
        say_json(_data(synced, changes) | {"files": files, "newer_tags": addresses} | _said(warnings, problems))
    elif problems:
        annotate_all(problems)
    else:
        say(_in_step(synced))
    _finish(warnings, problems, f"{count(len(problems), 'problem')}. Nothing was written.")


def _newer_tags(synced: Synced) -> dict[str, str]:
    """The highest tag above the pinned one, for each git source that has one."""
    from persona_catalog.sources.fetch import newer_tag

    addresses = dict.fromkeys(source.named for source in synced.sources.values() if is_repository(source.named))
    return {address: tag for address in addresses if (tag := newer_tag(address))}


def _drift(synced: Synced, command: str) -> Iterator[Problem]:
    """All that `command` would change or refuse. It is `sync`, with the flags that it needs for that."""
    run = f"Run `persona-catalog {command}`, and commit the result."
    yield from synced.lock_drift(run)
    for plan in synced.plans:
        found = [
            Problem(path, None, f"{state}: {_MEANING.get(state, change.reason)}", _remedy(state, change, run))
            for path, state, change in states(plan)
            if (state != "current" or change.gained) and change.action not in ("forget", "keep")
        ]
        yield from (*plan.problems, *found)
        if not found and not plan.problems and not plan.is_in_step:
            path = plan.place.folder().manifest_path.as_posix()
            yield Problem(path, None, "stale: the manifests do not record these files as `sync` would", run)


def _remedy(state: State, change: Change, run: str) -> str:
    if change.action == "refuse":
        return change.remedy
    if change.gained:
        return f"To give it {change.gained}, r{run[1:]}"
    return f"{run} Your version is kept as a .bak file." if state == "edited" else run


def annotate_all(problems: Iterable[Problem]) -> None:
    """In GitHub Actions, print each problem as an annotation."""
    for problem in problems:
        annotate("error", "sync", problem)


def _in_step(synced: Synced) -> str:
    """The closing line of a run that leaves the project as its lock says."""
    files = sum(bool(change.entry) for plan in synced.plans for change in plan.changes)
    hosts = count(len({place.host for place in synced.sources}), "host")
    return (
        f"In step with the lock: {count(files, 'file')} from {count(len(synced.lock.sources), 'catalog')}, for {hosts}."
    )


def _warnings(synced: Synced) -> list[Problem]:
    hosts = [place.host.id for place in synced.sources]
    return list(dict.fromkeys((*synced.warnings, *(each for plan in synced.plans for each in advice(plan, hosts)))))


def _data(synced: Synced, changes: list[dict[str, Any]]) -> dict[str, Any]:
    sources = [pin.model_dump(exclude_none=True) for pin in synced.lock.sources]
    return {"command": "sync", "sources": sources, "changes": changes}


def _said(warnings: Iterable[Problem], problems: Iterable[Problem]) -> dict[str, Any]:
    return {"warnings": list(map(asdict, warnings)), "problems": list(map(asdict, problems))}


def _finish(warnings: Iterable[Problem], problems: Sequence[Problem], closing: str = "") -> None:
    """Print the warnings and the problems, and exit 1 if there is a problem."""
    for warning in warnings:
        say(f"warning: {warning}", err=True)
    if problems:
        say("\n".join(map(str, problems)) + (f"\n\n{closing}" if closing else ""), err=True)
        raise click.exceptions.Exit(1)
