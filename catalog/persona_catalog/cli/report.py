"""What an install command did, as JSON or for a person to scan."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import click

from persona_catalog.cli.advice import advice
from persona_catalog.cli.output import count, progress, say, say_json
from persona_catalog.compile.model import Build, Item
from persona_catalog.hosts.declaration import AGENTS
from persona_catalog.install.installed import catalog_names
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
) -> None:
    """Print the plan for each host, and exit 1 if anything was refused. `warnings` replace the plans' own."""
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
        parts = (part for pair in zip(plans, hosts, strict=True) for part in _paragraphs(command, *pair))
        say("\n\n".join(filter(None, map("\n".join, parts))))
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


def _power(item: Item) -> Iterator[str]:
    """What a skill or a command can make happen without the host asking."""
    if item.grant:
        yield f"the {item.ref.kind} has power: {item.grant}"


def kind_in_json(ref: Ref) -> str:
    return "agent" if ref.kind == PERSONA else ref.kind


def _data(plan: Plan, diffs: bool) -> dict[str, Any]:
    files = [_file(plan.path(change), change, diffs) for change in plan.in_reading_order()]
    place = {"host": plan.place.host.id, "folder": str(plan.place.folder().path), "prefix": plan.place.prefix}
    data = place | {"files": files, "summary": _tally(files)}
    if not (build := plan.want.build):
        return data
    written, names = _written(plan, build), catalog_names(build.catalog, plan.place.prefix)
    owned = [item_in(AGENTS, filename) for filename in plan.after()[AGENTS].files]
    personas = [build.catalog.personas[names[name].name] for name in owned if name in names]
    return data | {
        "profile": build.target.profile,
        "config_files": [layer.origin for layer in build.target.config.layers],
        "overrides": [override for item in build.items for override in _overrides(item)],
        "notices": [
            {"persona": each.name, "kind": kind_in_json(each.ref), "notice": text}
            for each in written
            for text in ((*_beyond_its_own(build, each), *notices(each)) if each.ref.kind == PERSONA else _power(each))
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
        "installed": len(owned),
        "tokens": asdict(Tokens.of(personas)),
    }


def _tally(files: Iterable[dict[str, Any]]) -> dict[str, int]:
    return dict(Counter(file["action"] for file in files))


def _written(plan: Plan, build: Build) -> list[Item]:
    """The items that this run leaves as the build has them, each with only the files that it has there."""
    done = ("create", "adopt", "unchanged", "update")
    there = {(change.folder, change.filename) for change in plan.changes if change.action in done}
    found = ((item, tuple(file for file in item.files if file[:2] in there)) for item in build.items)
    return [item if files == item.files else replace(item, files=files) for item, files in found if files]


def _file(path: str, change: Change, diffs: bool) -> dict[str, Any]:
    data = {"path": path, "filename": change.filename, "action": change.action, "reason": change.reason}
    if diffs and (change.file or change.action == "remove") and not change.seen.obstacle:
        old, new = lines_of(change.seen.content), lines_of(change.file.content if change.file else b"")
        data["diff"] = "\n".join((f"--- {path}", f"+++ {path}", *unified(old, new, 3)))
    return data | {"gained": list(change.gained)}


def _overrides(item: Item) -> Iterator[dict[str, Any]]:
    for name, origin in item.settings.origins.items():
        if name == "tools_allowed":  # where it takes any away, `tools` shows that
            continue
        value = getattr(item.settings, name)
        value = tuple(value) if isinstance(value, Grant) else value
        yield {"persona": item.name, "field": name, "value": value, "origin": origin}


def _beyond_its_own(build: Build, agent: Item) -> Iterator[str]:
    persona, asked = build.catalog.personas[agent.name], agent.settings.tools
    native, origin = persona.native.get(build.target.host.id), agent.settings.origins.get("tools")
    if asked and (more := asked.beyond(persona.tools | agent.missing)):
        yield f"gains {more} beyond its own tools, from {origin}"
    if native and native.bounds and asked is not None:
        yield f"its own limits for this host are replaced by `tools` from {origin}"
    elif native and (more := native.grant(persona.tools).beyond(persona.tools)):
        yield f"its own keys for this host also give it {more}"


def _paragraphs(command: str, plan: Plan, data: dict[str, Any]) -> Iterator[Iterable[str]]:
    if build := plan.want.build:
        profile = f", with profile {data['profile']}" if data["profile"] else ""
        yield [
            f"{build.catalog.title} for {data['host']}{profile}",
            *([f"Config: {', '.join(data['config_files']) or 'none found'}"] if command == "preview" else []),
        ]
    yield (_line(file) for file in data["files"] if command != "sync" or file["action"] != "unchanged")
    if build:
        if command == "preview":
            yield grouped("Overrides", ((_override(each), each["persona"]) for each in data["overrides"]))
        yield grouped("Notices", ((each["notice"], each["persona"]) for each in data["notices"]))
        for title, kind in (("Held back", "agent"), ("Workflows held back", WORKFLOW), ("Skills held back", SKILL)):
            yield grouped(title, ((one["reason"], one["persona"]) for one in data["held_back"] if one["kind"] == kind))
        yield grouped("You must have set up", ((_need(each["uses"]), each["persona"]) for each in data["uses"]))
    yield _summary(command, plan, data)


def _line(file: dict[str, Any]) -> str:
    notes = "; ".join(filter(None, (file["reason"], file["gained"] and f"gains {Grant.of(file['gained'])}")))
    line = f"  {file['action']:<9}  {file['path']}" + (f"  ({notes})" if notes else "")
    return f"{line}\n{file['diff']}\n" if file.get("diff") else line


def _need(word: str) -> str:
    kind, _, name = word.partition(":")
    return f"the {'MCP server' if kind == 'mcp' else kind} `{name}`"


def _override(override: dict[str, Any]) -> str:
    value = override["value"]
    text = (", ".join(value) or "none") if isinstance(value, tuple) else "the parent's" if value is None else value
    return f"{override['field']}: {str(text).lower() if isinstance(text, bool) else text}, from {override['origin']}"


def grouped(title: str, pairs: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Each distinct text once, with the personas that it is about."""
    groups: dict[str, list[str]] = {}
    for text, persona in pairs:
        groups.setdefault(text, []).append(persona)
    if groups:
        yield f"{title}:"
    for text, personas in groups.items():
        yield f"  {text}"
        yield textwrap.indent(
            textwrap.fill(", ".join(personas), 96, break_on_hyphens=False, break_long_words=False), "    "
        )


def _summary(command: str, plan: Plan, data: dict[str, Any]) -> Iterator[str]:
    actions, preview = data["summary"], command == "preview"
    if actions:
        yield f"{count(len(data['files']), 'file')}: {', '.join(f'{n:,} {action}' for action, n in actions.items())}."
    elif not data.get("installed"):
        yield f"No `{data['prefix']}` agent is installed in {data['folder']}."
    if data.get("installed"):
        yield (
            f"{count(data['installed'], 'agent')} {'would be ' if preview else ''}installed: about "
            f"{data['tokens']['description']:,} tokens of descriptions in every conversation, and "
            f"{data['tokens']['body'] // data['installed']:,} of prompt in an average call."
        )
    if skills := data.get("skills"):
        yield f"{count(len(skills), 'skill')} {'would be ' if preview else ''}installed: {_some(skills)}."
    if any(held["unenforced"] for held in data.get("held_back", ())):
        way = "`unenforced` in `install` names" if command == "sync" else "`export --allow-unenforced` installs"
        yield f"{way} those whose limit the host cannot keep, restrained only by their prompts."
    if "keep" in actions and "refuse" not in actions:
        yield f"To remove a kept file, {plan.place.how_to('cleanup NAME')}."
    if preview:
        yield (
            "Nothing was written."
            if plan.refusals
            else "Nothing was written. To do this, run `export` with the same options."
        )
    elif plan.want.build and (actions.keys() & {"create", "update"} or (command == "export" and data["commands"])):
        yield from _next_step(_written(plan, plan.want.build), plan.place.host.name)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:12]) + (f" and {len(names) - 12:,} more" if names[12:] else "")


def _next_step(written: Sequence[Item], host: str) -> Iterator[str]:
    if not (workflows := [item for item in written if item.ref.kind == WORKFLOW]):
        agents = [item.call for item in written if item.ref.kind == PERSONA]
        skills = [f"the skill {item.name}" for item in written if item.ref.kind == SKILL]
        yield from (f"Next: restart {host}, and ask it to use {first}." for first in [*agents, *skills][:1])
        return
    first, *others = workflows
    if others:
        yield f"Other workflows: {_some([each.call for each in others])}."
    for file in first.files:
        if file.caveat:
            yield f"{file.caveat}." if file == first.file else f"{file.call} starts it too, but {file.caveat}."
    yield f"Next: restart {host}, trust the project if asked, and type {first.call}"
