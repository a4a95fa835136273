"""What an install command did, as JSON or for a person to scan."""

import os
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import click

from persona_catalog.cli.output import count, progress, say, say_json
from persona_catalog.compile.model import Build, Output
from persona_catalog.hosts.declaration import AGENTS
from persona_catalog.install.plan import Change
from persona_catalog.install.planning import Plan, agent_files
from persona_catalog.install.request import Outcome
from persona_catalog.library.grant import Grant
from persona_catalog.library.model import Tokens
from persona_catalog.linediff import unified
from persona_catalog.problems import Problem

file_progress = partial(progress, shown_from=500)


def report(
    command: str,
    outcomes: Sequence[Outcome],
    as_json: bool,
    diffs: bool = False,
    warnings: Sequence[Problem] = (),
    extra: Mapping[str, Any] | None = None,
) -> None:
    """Print the outcome on each host, and exit 1 if anything was refused."""
    hosts = [_data(outcome, diffs) for outcome in outcomes]
    warnings = list(dict.fromkeys((*warnings, *(warning for outcome in outcomes for warning in outcome.warnings))))
    refusals = list(dict.fromkeys(each for outcome in outcomes for each in (*outcome.problems, *outcome.plan.refusals)))
    if as_json:
        files = [file for data in hosts for file in data["files"]]
        whole = {"files": files, "summary": _tally(files), "hosts": hosts}
        said = {"warnings": list(map(asdict, warnings)), "problems": list(map(asdict, refusals))}
        say_json({"command": command} | (hosts[0] if hosts else {}) | whole | said | dict(extra or {}))
    elif outcomes:
        parts = (part for pair in zip(outcomes, hosts, strict=True) for part in _paragraphs(command, *pair))
        say("\n\n".join(filter(None, map("\n".join, parts))))
    for warning in warnings:
        say(f"warning: {warning}", err=True)
    for refusal in refusals:
        say(str(refusal), err=True)
    if refusals:
        raise click.exceptions.Exit(1)


def notices(output: Output) -> Iterator[str]:
    """All that a user should know of one file."""
    if output.unenforced:
        yield f"its limit is not enforced: {output.unenforced}"
    if output.added:
        yield f"{'so' if output.unenforced else 'wider on this host:'} it also gets {output.added}"
    if output.missing:
        yield f"goes without {output.missing}, which this host cannot grant"
    yield from output.notices


def _data(outcome: Outcome, diffs: bool) -> dict[str, Any]:
    plan, build = outcome.plan, outcome.build
    paths = {name: str(plan.place.folder(name).path) for name in plan.changes}
    files = [_file(paths[name], change, diffs) for name, changes in plan.changes.items() for change in changes]
    place = {"host": plan.place.host.id, "folder": str(plan.place.folder().path), "prefix": plan.place.prefix}
    data = place | {"files": files, "summary": _tally(files)}
    if not build:
        return data
    written = _written(plan, build)
    owned = {*plan.before[AGENTS].files, *(change.filename for change in plan.changes[AGENTS] if change.entry)}
    owned -= {change.filename for change in plan.changes[AGENTS] if not change.entry}
    personas = [
        build.catalog.personas[name] for file, name in agent_files(build.catalog, plan.place).items() if file in owned
    ]
    return data | {
        "profile": build.target.profile,
        "config_files": [layer.origin for layer in build.target.config.layers],
        "overrides": [override for output in build.outputs for override in _overrides(output)],
        "notices": [
            {"persona": each.name, "notice": text}
            for each in written
            if each.kind == "agent"
            for text in (*_beyond_its_own(build, each), *notices(each))
        ],
        "held_back": [
            {"persona": held.name, "kind": held.kind, "reason": held.reason, "unenforced": held.cause == "limit"}
            for held in build.held
        ],
        "uses": [{"persona": each.name, "uses": need} for each in written for need in each.uses],
        "commands": [each.call for each in _commands(written)],
        "installed": len(owned),
        "tokens": asdict(Tokens.of(personas)),
    }


def _tally(files: Iterable[dict[str, Any]]) -> dict[str, int]:
    return dict(Counter(file["action"] for file in files))


def _written(plan: Plan, build: Build) -> list[Output]:
    """The outputs that this run leaves in place."""
    done = ("create", "adopt", "unchanged", "update")
    paths = {
        (folder, one.filename) for folder, changes in plan.changes.items() for one in changes if one.action in done
    }
    return [output for output in build.outputs if (output.folder, output.filename) in paths]


def _commands(written: Sequence[Output]) -> list[Output]:
    """Each workflow's first file."""
    first: dict[str, Output] = {}
    return [each for each in written if each.kind == "workflow" and first.setdefault(each.name, each) is each]


def _file(folder: str, change: Change, diffs: bool) -> dict[str, Any]:
    path = os.path.join(folder, change.filename)  # noqa: PTH118 (a Path for each of thousands of files is slow)
    data = {"path": path, "filename": change.filename, "action": change.action, "reason": change.reason}
    if diffs and (change.content or change.action == "remove") and not change.seen.obstacle:
        old, new = (content.decode(errors="replace").splitlines() for content in (change.seen.content, change.content))
        data["diff"] = "\n".join((f"--- {path}", f"+++ {path}", *unified(old, new, 3)))
    return data | {"gained": list(change.gained)}


def _overrides(output: Output) -> Iterator[dict[str, Any]]:
    for name, origin in output.settings.origins.items():
        value = getattr(output.settings, name)
        value = tuple(value) if isinstance(value, Grant) else value
        yield {"persona": output.name, "field": name, "value": value, "origin": origin}


def _beyond_its_own(build: Build, agent: Output) -> Iterator[str]:
    persona, asked = build.catalog.personas[agent.name], agent.settings.tools
    native, origin = persona.native.get(build.target.host.id), agent.settings.origins.get("tools")
    if asked and (more := asked.beyond(persona.tools | agent.missing)):
        yield f"gains {more} beyond its own tools, from {origin}"
    if native and native.bounds and asked is not None:
        yield f"its own limits for this host are replaced by `tools` from {origin}"
    elif native and (more := native.grant(persona.tools).beyond(persona.tools)):
        yield f"its own keys for this host also give it {more}"


def _paragraphs(command: str, outcome: Outcome, data: dict[str, Any]) -> Iterator[Iterable[str]]:
    if outcome.build:
        profile = f", with profile {data['profile']}" if data["profile"] else ""
        yield [
            f"{outcome.build.catalog.title} for {data['host']}{profile}",
            *([f"Config: {', '.join(data['config_files']) or 'none found'}"] if command == "preview" else []),
        ]
    yield (_line(file) for file in data["files"] if command != "sync" or file["action"] != "unchanged")
    if outcome.build:
        if command == "preview":
            yield grouped("Overrides", ((_override(each), each["persona"]) for each in data["overrides"]))
        yield grouped("Notices", ((each["notice"], each["persona"]) for each in data["notices"]))
        for title, kind in (("Held back", "agent"), ("Workflows held back", "workflow")):
            yield grouped(title, ((one["reason"], one["persona"]) for one in data["held_back"] if one["kind"] == kind))
        yield grouped("You must have set up", ((_need(each["uses"]), each["persona"]) for each in data["uses"]))
    yield _summary(command, outcome, data)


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


def _summary(command: str, outcome: Outcome, data: dict[str, Any]) -> Iterator[str]:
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
    if any(held["unenforced"] for held in data.get("held_back", ())):
        way = "`unenforced` in `install` names" if command == "sync" else "--allow-unenforced exports"
        yield f"{way} those whose limit the host cannot keep, restrained only by their prompts."
    if "keep" in actions:
        yield "To remove a kept file, run `cleanup` with its name."
    if preview:
        yield "Nothing was written. To do this, run `export` with the same options."
    elif outcome.build and (actions.keys() & {"create", "update"} or (command == "export" and data["commands"])):
        yield from _next_step(_written(outcome.plan, outcome.build), outcome.plan.place.host.name)


def _next_step(written: Sequence[Output], host: str) -> Iterator[str]:
    if not (workflows := _commands(written)):
        yield f"Next: restart {host}, and ask it to use {written[0].call}."
        return
    first, *others = workflows
    if others:
        yield f"Other workflows: {', '.join(each.call for each in others)}."
    for each in (output for output in written if output.kind == "workflow" and output.name == first.name):
        also = "" if each is first else f"{each.call} starts it too, but "
        yield from (f"{also}{notice}." for notice in each.notices)
    yield f"Next: restart {host}, trust the project if asked, and type {first.call}"
