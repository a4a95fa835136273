"""What an install command did, as data, and printing it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import click

from persona_catalog.cli.advice import advice
from persona_catalog.cli.output import progress, say, say_json
from persona_catalog.cli.plan_text import paragraphs, written_items
from persona_catalog.compile.model import Build, Item
from persona_catalog.hosts.declaration import PERSONA_FOLDERS
from persona_catalog.install.export import Request
from persona_catalog.install.installed import catalog_names
from persona_catalog.install.places import Place
from persona_catalog.install.plan import Change, Plan
from persona_catalog.library.grant import Grant
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW, Ref
from persona_catalog.library.prompt import Tokens
from persona_catalog.linediff import lines_of, unified
from persona_catalog.problems import Problem
from persona_catalog.records.manifest import item_in

file_progress = partial(progress, shown_from=500)


def report(
    command: str,
    plans: Sequence[Plan],
    as_json: bool,
    diffs: bool = False,
    warnings: Sequence[Problem] | None = None,
    extra: Mapping[str, Any] | None = None,
    verbose: bool = True,
    requests: Callable[[Place], Request] = lambda place: Request(),
) -> None:
    """Print the plan for each host, and exit 1 if anything was refused. `warnings` replace the plans' own.

    Unless it is `verbose`, it says what changed, what needs the user and the next step, with counts for the rest.
    """
    hosts = [_data(plan, diffs) for plan in plans]
    if warnings is None:
        warnings = [warning for plan in plans for warning in advice(plan, [each["host"] for each in hosts])]
    warnings = list(dict.fromkeys(warnings))
    refusals = list(dict.fromkeys(problem for plan in plans for problem in plan.refusals))
    if as_json:
        files = [file for data in hosts for file in data["files"]]
        whole = {"files": files, "summary": _tally(files), "hosts": hosts}
        said = {"warnings": list(map(asdict, warnings)), "problems": list(map(asdict, refusals))}
        say_json({"command": command} | (hosts[0] if hosts else {}) | whole | said | dict(extra or {}))
    elif plans:
        parts: list[str] = []
        for plan, data in zip(plans, hosts, strict=True):
            parts += map("\n".join, paragraphs(command, plan, data, verbose, requests(plan.place)))
        say("\n\n".join(filter(None, parts)))
    for warning in warnings:
        say(f"warning: {warning}", err=True)
    for refusal in refusals:
        say(str(refusal), err=True)
    if refusals:
        raise click.exceptions.Exit(1)


def notices(item: Item) -> Iterator[str]:
    """All that a user should know of one item."""
    if item.unenforced:
        yield f"its limit is not enforced: {item.unenforced}"
    if item.added:
        yield f"{'so' if item.unenforced else 'wider on this host:'} it also gets {item.added}"
    if item.missing:
        yield f"goes without {item.missing}, which this host cannot grant"
    yield from item.notices


def _notices_of(item: Item, build: Build) -> Iterator[str]:
    """The notices on an installed item. For a skill or a command, they say what it can do without the host asking."""
    if item.ref.kind == PERSONA:
        yield from _beyond_its_own(build, item)
        yield from notices(item)
        return
    if item.grant:
        yield f"the {item.ref.kind} has power: {item.grant}"
    yield from item.cautions


def _needs_user(item: Item, notice: str) -> bool:
    """Whether a notice is of power that the catalog's `tools` do not show, or of something that will not work."""
    is_of_power = notice.startswith(("its limit is not", "gains ", "its own limits for"))
    changes_more = notice.startswith("its own keys for") and re.search(r"\b(bash|edit|write)\b", notice) is not None
    return item.ref.kind != PERSONA or is_of_power or changes_more or notice in item.cautions


def kind_in_json(ref: Ref) -> str:
    """An item's kind as JSON reports name it."""
    return "agent" if ref.kind == PERSONA else ref.kind


def _data(plan: Plan, diffs: bool) -> dict[str, Any]:
    """The report on one place, as JSON."""
    files = [_file(plan.path(change), change, diffs) for change in plan.in_reading_order()]
    place = {"host": plan.place.host.id, "folder": str(plan.place.folder().path), "prefix": plan.place.prefix}
    data = place | {"files": files, "summary": _tally(files)}
    build = plan.want.build
    if not build:
        return data
    written, names = written_items(plan, build), catalog_names(build.catalog, plan.place.prefix)
    after = plan.after()
    owned = [item_in(folder, name) for folder in PERSONA_FOLDERS if folder in after for name in after[folder].files]
    personas = [build.catalog.personas[names[name].name] for name in owned if name in names]
    return data | {
        "profile": build.target.profile,
        "config_files": [layer.origin for layer in build.target.config.layers],
        "overrides": [override for item in build.items for override in _overrides(item)],
        "notices": [
            {"persona": each.name, "kind": kind_in_json(each.ref), "notice": text, "needs_you": _needs_user(each, text)}
            for each in written
            for text in _notices_of(each, build)
        ],
        "held_back": [
            {
                "persona": held.name,
                "kind": kind_in_json(held.ref),
                "reason": held.reason,
                "unenforced": held.cause == "limit",
            }
            for held in build.held
        ],
        "uses": [{"persona": each.name, "uses": need} for each in written for need in each.uses],
        "commands": [each.call for each in written if each.ref.kind == WORKFLOW],
        "skills": [each.name for each in written if each.ref.kind == SKILL],
        "runs": list(dict.fromkeys(each.run for each in written if each.run)),
        "installed": len(owned),
        "tokens": asdict(Tokens.of(personas)),
    }


def _tally(files: Iterable[dict[str, Any]]) -> dict[str, int]:
    return dict(Counter(file["action"] for file in files))


def _file(path: str, change: Change, diffs: bool) -> dict[str, Any]:
    data = {"path": path, "filename": change.filename, "action": change.action, "reason": change.reason}
    if diffs and (change.file or change.action == "remove") and not change.seen.obstacle:
        old, new = lines_of(change.seen.content), lines_of(change.file.content if change.file else b"")
        data["diff"] = "\n".join((f"--- {path}", f"+++ {path}", *unified(old, new, 3)))
    return data | {"gained": list(change.gained)}


def _overrides(item: Item) -> Iterator[dict[str, Any]]:
    """Each setting that a profile or config gives an item, with its origin."""
    for name, origin in item.settings.origins.items():
        if name == "tools_allowed":  # where it takes any away, `tools` shows that
            continue
        value = getattr(item.settings, name)
        value = tuple(value) if isinstance(value, Grant) else value
        yield {"persona": item.name, "field": name, "value": value, "origin": origin}


def _beyond_its_own(build: Build, agent: Item) -> Iterator[str]:
    """Notices of what config or a host's own keys give an agent beyond its persona's `tools`."""
    persona, asked = build.catalog.personas[agent.name], agent.settings.tools
    native, origin = persona.native.get(build.target.host.id), agent.settings.origins.get("tools")
    if asked and (more := asked.beyond(persona.tools | agent.missing)):
        yield f"gains {more} beyond its own tools, from {origin}"
    if native and native.bounds and asked is not None:
        yield f"its own limits for this host are replaced by `tools` from {origin}"
    elif native and (more := native.grant(persona.tools).beyond(persona.tools)):
        yield f"its own keys for this host also give it {more}"
