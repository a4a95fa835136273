"""What an install command did in one place, in words."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from persona_catalog.cli.output import count
from persona_catalog.compile.model import Build, Item
from persona_catalog.install.export import Request, works_globally
from persona_catalog.install.plan import Plan
from persona_catalog.library.grant import Grant
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW

_MOST_FILES = 25
_MOST_NAMES = 8


def written_items(plan: Plan, build: Build) -> list[Item]:
    """The items that this run leaves as the build has them, each with only the files that it has there."""
    done = ("create", "adopt", "unchanged", "update")
    there = {(change.folder, change.filename) for change in plan.changes if change.action in done}
    found = ((item, tuple(file for file in item.files if file[:2] in there)) for item in build.items)
    return [item if files == item.files else replace(item, files=files) for item, files in found if files]


def paragraphs(
    command: str, plan: Plan, data: dict[str, Any], verbose: bool, request: Request
) -> Iterator[Iterable[str]]:
    """The report on one place. `data` is the same as JSON."""
    if build := plan.want.build:
        profile = f", with profile {data['profile']}" if data["profile"] else ""
        yield [
            f"{build.catalog.title} for {data['host']}{profile}",
            *([f"Config: {', '.join(data['config_files']) or 'none found'}"] if command == "preview" else []),
        ]
    yield map(_line, data["files"]) if verbose else _changed_files(data["files"])
    if build:
        if command == "preview":
            yield grouped("Overrides", ((_override(each), each["persona"]) for each in data["overrides"]))
        most = None if verbose else _MOST_NAMES
        notices = (each for each in data["notices"] if verbose or each["needs_you"])
        yield grouped("Notices", ((each["notice"], each["persona"]) for each in notices), most)
        for title, kind in (("Held back", "agent"), ("Workflows held back", WORKFLOW), ("Skills held back", SKILL)):
            held = (one for one in data["held_back"] if one["kind"] == kind and verbose)
            yield grouped(title, ((one["reason"], one["persona"]) for one in held))
        yield grouped("You must have set up", ((_need(each["uses"]), each["persona"]) for each in data["uses"]), most)
    yield [*_summary(command, plan, data), *_the_rest(data, verbose), *_ways_on(command, plan, data, request)]


def _changed_files(files: list[dict[str, Any]]) -> Iterator[str]:
    """Each file that changed. Of many, those that were only written are counted."""
    changed = [file for file in files if file["action"] != "unchanged"]
    plain = [
        file
        for file in changed
        if file["action"] in ("create", "adopt", "update") and not file["reason"] and not file["gained"]
    ]
    if len(plain) <= _MOST_FILES:
        yield from map(_line, changed)
        return
    folders = Counter((file["action"], file["path"].removesuffix(file["filename"])) for file in plain)
    yield from (f"  {action:<9}  {count(number, 'file')} in {folder}" for (action, folder), number in folders.items())
    counted = {file["path"] for file in plain}
    yield from (_line(file) for file in changed if file["path"] not in counted)


def _the_rest(data: dict[str, Any], verbose: bool) -> Iterator[str]:
    """Counts of what only the verbose report lists."""
    if verbose:
        return
    held = data.get("held_back", [])
    if held:
        kinds = Counter(each["kind"] for each in held)
        reason = Counter(each["reason"] for each in held if each["kind"] == held[0]["kind"]).most_common(1)[0][0]
        counts = ", ".join(count(number, kind) for kind, number in kinds.items())
        yield f"Held back: {counts}. The usual cause: {reason}."
    quiet = len({each["notice"] for each in data.get("notices", ()) if not each["needs_you"]})
    if held or quiet:
        unlisted = [*(["each that is held back"] if held else []), *([count(quiet, "notice")] if quiet else [])]
        yield f"--verbose lists {' and '.join(unlisted)}."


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


def grouped(title: str, pairs: Iterable[tuple[str, str]], most: int | None = None) -> Iterator[str]:
    """Each distinct text once, with the items that it is about, or the first `most` of them."""
    groups: dict[str, list[str]] = {}
    for text, persona in pairs:
        groups.setdefault(text, []).append(persona)
    if groups:
        yield f"{title}:"
    for text, personas in groups.items():
        yield f"  {text}"
        yield textwrap.indent(
            textwrap.fill(_some(personas, most or len(personas)), 96, break_on_hyphens=False, break_long_words=False),
            "    ",
        )


def _summary(command: str, plan: Plan, data: dict[str, Any]) -> Iterator[str]:
    actions, preview = data["summary"], command == "preview"
    if actions:
        yield f"{count(len(data['files']), 'file')}: {', '.join(f'{n:,} {action}' for action, n in actions.items())}."
    elif not data.get("installed") and not plan.problems:
        yield f"No `{data['prefix']}` agent is installed in {data['folder']}."
    if data.get("installed"):
        yield (
            f"{count(data['installed'], 'agent')} {'would be ' if preview else ''}installed: about "
            f"{data['tokens']['description']:,} tokens of descriptions in every conversation, and "
            f"{data['tokens']['body'] // data['installed']:,} of prompt in an average call."
        )
    if skills := data.get("skills"):
        yield f"{count(len(skills), 'skill')} {'would be ' if preview else ''}installed: {_some(skills)}."


def _ways_on(command: str, plan: Plan, data: dict[str, Any], request: Request) -> Iterator[str]:
    """How to get what was held back or to remove what was kept, and the next step."""
    actions, preview, build = data["summary"], command == "preview", plan.want.build
    if build and not plan.problems and works_globally(build):
        again = request.again(plan.place.host, "global")
        yield f"Those that only read can run from your own folder: `{again}`"
    elif any(held["unenforced"] for held in data.get("held_back", ())) and not plan.problems:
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
        written = written_items(plan, plan.want.build)
        named = [word.rpartition(":")[2].removeprefix(f"{plan.place.prefix}-") for word in request.names]
        is_named = any(item.name in named for item in written)
        asked_first = [item for item in written if item.name in named] if is_named else written
        yield from _next_step(asked_first, plan.place.host.name)


def _some(names: Sequence[str], most: int = _MOST_NAMES) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def _next_step(written: Sequence[Item], host: str) -> Iterator[str]:
    def start(item: Item) -> str:
        return f"start `{item.run}`" if item.run else f"restart {host}"

    if not (workflows := [item for item in written if item.ref.kind == WORKFLOW]):
        agents = [(item, item.call) for item in written if item.ref.kind == PERSONA]
        skills = [(item, f"the skill {item.name}") for item in written if item.ref.kind == SKILL]
        yield from (f"Next: {start(item)}, and ask it to use {name}." for item, name in [*agents, *skills][:1])
        return
    first, *others = workflows
    if others:
        yield f"Other workflows: {_some([each.call for each in others])}."
    for file in first.files:
        if file.caveat:
            yield f"{file.caveat}." if file == first.file else f"{file.call} starts it too, but {file.caveat}."
    yield f"Next: {start(first)}, trust the project if asked, and type {first.call}"
