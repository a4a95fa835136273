"""What an install command did in one place, in words."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from persona_catalog.cli.output import count
from persona_catalog.compile.model import Build, Item
from persona_catalog.hosts import DEFAULT_HOST
from persona_catalog.install.export import Request, works_globally
from persona_catalog.install.places import recorded
from persona_catalog.install.plan import Plan
from persona_catalog.library.grant import Grant
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW
from persona_catalog.problems import some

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
    """The report on one place, as paragraphs of lines. `data` is the same report as JSON."""
    if plan.want.build:
        yield _heading(command, plan.want.build, data)
    yield map(_line, data["files"]) if verbose else _changed_files(data["files"])
    if plan.want.build:
        yield from _details(command, data, verbose)
    counts = [] if verbose else _counts_of_the_rest(data)
    yield [*_summary(command, plan, data), *counts, *_ways_on(command, plan, data, request)]


def _heading(command: str, build: Build, data: dict[str, Any]) -> Iterator[str]:
    profile = f", with profile {data['profile']}" if data["profile"] else ""
    yield f"{build.catalog.title} for {data['host']}{profile}"
    if command == "preview":
        yield f"Config: {', '.join(data['config_files']) or 'none found'}"


def _details(command: str, data: dict[str, Any], verbose: bool) -> Iterator[Iterable[str]]:
    """The paragraphs on overrides, notices, what is held back, and what the user must set up."""
    most = None if verbose else _MOST_NAMES
    if command == "preview":
        yield grouped("Overrides", ((_override(each), each["persona"]) for each in data["overrides"]))
    notices = (each for each in data["notices"] if verbose or each["needs_you"])
    yield grouped("Notices", ((each["notice"], each["persona"]) for each in notices), most)
    if verbose:
        for title, kind in (("Held back", "agent"), ("Workflows held back", WORKFLOW), ("Skills held back", SKILL)):
            yield grouped(title, ((one["reason"], one["persona"]) for one in data["held_back"] if one["kind"] == kind))
    yield grouped("You must have set up", ((_need(each["uses"]), each["persona"]) for each in data["uses"]), most)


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


def _counts_of_the_rest(data: dict[str, Any]) -> Iterator[str]:
    """Counts of what only the verbose report lists."""
    unlisted = []
    if held := data.get("held_back"):
        kinds = Counter(each["kind"] for each in held)
        reasons = Counter(each["reason"] for each in held if each["kind"] == held[0]["kind"])
        counts = ", ".join(count(number, kind) for kind, number in kinds.items())
        yield f"Held back: {counts}. The usual cause: {reasons.most_common(1)[0][0]}."
        unlisted.append("each that is held back")
    if quiet := {each["notice"] for each in data.get("notices", ()) if not each["needs_you"]}:
        unlisted.append(count(len(quiet), "notice"))
    if unlisted:
        yield f"--verbose lists {' and '.join(unlisted)}."


def _line(file: dict[str, Any]) -> str:
    """What was done to one file and why, with its diff if it has one."""
    notes = [file["reason"]] if file["reason"] else []
    if file["gained"]:
        notes.append(f"gains {Grant.of(file['gained'])}")
    line = f"  {file['action']:<9}  {file['path']}"
    if notes:
        line += f"  ({'; '.join(notes)})"
    return f"{line}\n{file['diff']}\n" if file.get("diff") else line


def _need(word: str) -> str:
    kind, _, name = word.partition(":")
    return f"the {'MCP server' if kind == 'mcp' else kind} `{name}`"


def _override(override: dict[str, Any]) -> str:
    """A setting, its value and the file that it came from."""
    value = override["value"]
    if isinstance(value, tuple):
        value = ", ".join(value) or "none"
    elif isinstance(value, bool):
        value = str(value).lower()
    elif value is None:
        value = "the parent's"
    return f"{override['field']}: {value}, from {override['origin']}"


def grouped(title: str, pairs: Iterable[tuple[str, str]], most: int | None = None) -> Iterator[str]:
    """Each distinct text once, with the items that it is about, or the first `most` of them."""
    groups: dict[str, list[str]] = {}
    for text, persona in pairs:
        groups.setdefault(text, []).append(persona)
    if groups:
        yield f"{title}:"
    for text, personas in groups.items():
        yield f"  {text}"
        names = some(personas, most or len(personas))
        yield textwrap.indent(textwrap.fill(names, 96, break_on_hyphens=False, break_long_words=False), "    ")


def _summary(command: str, plan: Plan, data: dict[str, Any]) -> Iterator[str]:
    """The counts of files, agents, tokens and skills."""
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
        yield f"{count(len(skills), 'skill')} {'would be ' if preview else ''}installed: {some(skills, _MOST_NAMES)}."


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
    if preview and plan.refusals:
        yield "Nothing was written."
    elif preview:
        yield "Nothing was written. To do this, run `export` with the same options."
    elif command == "refresh" and actions.keys() & {"create", "update"}:
        yield f"Next: restart {plan.place.host.name}."
    elif build and (actions.keys() & {"create", "update"} or (command == "export" and data["commands"])):
        if command == "export" and _is_by_default(plan, request):
            yield f"{DEFAULT_HOST} is the default host. For another, pass --host."
        written = written_items(plan, build)
        named = [word.rpartition(":")[2].removeprefix(f"{plan.place.prefix}-") for word in request.names]
        asked = [item for item in written if item.name in named]
        if asked or not plan.problems:
            yield from _next_step(asked or written, plan.place.host.name)


def _is_by_default(plan: Plan, request: Request) -> bool:
    """Whether this is a first install, for the host that is taken when nothing names one."""
    return not request.hosts and not recorded(plan.before).host and plan.place.host.id == DEFAULT_HOST


def _next_step(written: Sequence[Item], host: str) -> Iterator[str]:
    """What to do now: start the first workflow, or else ask for the first agent or skill."""

    def start(item: Item) -> str:
        return f"start `{item.run}`" if item.run else f"restart {host}"

    if not (workflows := [item for item in written if item.ref.kind == WORKFLOW]):
        agents = [(item, item.call) for item in written if item.ref.kind == PERSONA]
        skills = [(item, f"the skill {item.name}") for item in written if item.ref.kind == SKILL]
        yield from (f"Next: {start(item)}, and ask it to use {name}." for item, name in [*agents, *skills][:1])
        return
    first, *others = workflows
    if others:
        # Where a workflow is started by a phrase, its name says enough.
        calls = [each.file.filename.partition("/")[0] if " " in each.call else each.call for each in others]
        yield f"Other workflows: {some(calls, _MOST_NAMES)}."
    for file in first.files:
        if file.caveat:
            yield f"{file.caveat}." if file == first.file else f"{file.call} starts it too, but {file.caveat}."
    yield f"Next: {start(first)}, trust the project if asked, and type {first.call}"
