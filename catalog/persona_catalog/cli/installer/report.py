"""An outcome as data, and that data for a person to scan."""

import difflib
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

import click

from persona_catalog.cli.installer.outcome import Outcome
from persona_catalog.cli.installer.wanted import Recipe, Rendered
from persona_catalog.cli.output import count, say, say_json
from persona_catalog.install.folder import Folder, read_regular
from persona_catalog.install.plan import Step


def report(outcome: Outcome, as_json: bool, diffs: bool = False) -> None:
    """Print the outcome, and exit 1 if anything was refused."""
    data, refusals = _data(outcome, diffs), outcome.refusals
    if as_json:
        say_json(data | {"problems": list(map(asdict, refusals))})
    else:
        say("\n\n".join(filter(None, map("\n".join, _paragraphs(outcome, data)))))
    for warning in outcome.warnings:
        say(f"warning: {warning}", err=True)
    for refusal in refusals:
        say(str(refusal), err=True)
    if refusals:
        raise click.exceptions.Exit(1)


def _data(outcome: Outcome, diffs: bool) -> dict[str, Any]:
    files = [_file(folder, step, diffs) for folder, steps in outcome.plans.items() for step in steps]
    data = {
        "command": outcome.command,
        "folder": str(outcome.folder.path),
        "prefix": outcome.folder.prefix,
        "files": files,
        "summary": dict(Counter(file["action"] for file in files)),
        "warnings": list(map(asdict, outcome.warnings)),
    }
    if not (recipe := outcome.recipe):
        return data
    steps, wanted = outcome.plans[outcome.folder], outcome.wanted
    owned = {step.filename for step in steps if step.entry}
    installed = [persona for name, persona in recipe.catalog.personas.items() if recipe.filename(name) in owned]
    refused = {step.filename for step in steps if step.action == "refuse"}
    written = [rendered for rendered in wanted.rendered if rendered.file.filename not in refused]
    return data | {
        "host": recipe.host.id,
        "profile": recipe.profile,
        "config_files": [layer.origin for layer in recipe.config.layers],
        "overrides": [override for rendered in wanted.rendered for override in _overrides(recipe, rendered)],
        "notices": [{"persona": each.persona.name, "notice": text} for each in written for text in _notices(each)],
        "held_back": [
            {"persona": held.persona, "reason": held.reason, "unenforced": bool(held.unenforced)}
            for held in (*wanted.held_agents.values(), *wanted.held_prompts.values())
        ],
        "installed": len(owned),
        "tokens": {
            "description": sum(persona.description_tokens for persona in installed),
            "body": sum(persona.body_tokens for persona in installed),
        },
    }


def _file(folder: Folder, step: Step, diffs: bool) -> dict[str, Any]:
    path = folder.path / step.filename
    data = {"path": str(path), "filename": step.filename, "action": step.action, "reason": step.reason}
    if diffs and (step.content or step.action == "remove") and not step.seen.obstacle:
        contents = (read_regular(path)[0] or b"", step.content)
        old, new = (content.decode(errors="replace").splitlines() for content in contents)
        data["diff"] = "\n".join(difflib.unified_diff(old, new, str(path), str(path), lineterm=""))
    return data | {"gained": step.gained}


def _overrides(recipe: Recipe, rendered: Rendered) -> Iterator[dict[str, Any]]:
    for name, origin in rendered.settings.origins.items():
        if recipe.host.is_pi or name == "model":
            value = getattr(rendered.settings, name)
            yield {"persona": rendered.persona.name, "field": name, "value": value, "origin": origin}


def _notices(rendered: Rendered) -> Iterator[str]:
    file, settings = rendered.file, rendered.settings
    if rendered.unenforced:
        yield f"its limit is not enforced: {rendered.unenforced}"
    beyond = [tool for tool in settings.tools or () if tool in file.tools and tool not in rendered.persona.tools]
    if beyond:
        yield f"gains {', '.join(beyond)} beyond its own tools, from {settings.origins['tools']}"
    if lacking := [tool for tool in file.missing if ":" not in tool]:
        yield f"goes without {', '.join(lacking)}, which this host lacks"
    yield from file.notices


def _paragraphs(outcome: Outcome, data: dict[str, Any]) -> Iterator[Iterable[str]]:
    if outcome.recipe:
        profile = f", with profile {data['profile']}" if data["profile"] else ""
        heading = [f"{outcome.recipe.catalog.title} for {data['host']}{profile}"]
        if outcome.command == "preview":
            heading.append(f"Config: {', '.join(data['config_files']) or 'none found'}")
        yield heading
    yield map(_line, data["files"])
    if outcome.recipe:
        if outcome.command == "preview":
            yield _grouped("Overrides", ((_override(each), each["persona"]) for each in data["overrides"]))
        yield _grouped("Notices", ((each["notice"], each["persona"]) for each in data["notices"]))
        yield _grouped("Held back", ((each["reason"], each["persona"]) for each in data["held_back"]))
    yield _summary(outcome, data)


def _line(file: dict[str, Any]) -> str:
    notes = "; ".join(filter(None, (file["reason"], file["gained"] and f"gains {', '.join(file['gained'])}")))
    line = f"  {file['action']:<9}  {file['path']}" + (f"  ({notes})" if notes else "")
    return f"{line}\n{file['diff']}\n" if file.get("diff") else line


def _override(override: dict[str, Any]) -> str:
    value = override["value"]
    text = (", ".join(value) or "none") if isinstance(value, tuple) else "the parent's" if value is None else value
    return f"{override['field']}: {str(text).lower() if isinstance(text, bool) else text}, from {override['origin']}"


def _grouped(title: str, pairs: Iterable[tuple[str, str]]) -> Iterator[str]:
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


def _summary(outcome: Outcome, data: dict[str, Any]) -> Iterator[str]:
    actions, preview = data["summary"], outcome.command == "preview"
    if actions:
        yield f"{count(len(data['files']), 'file')}: {', '.join(f'{n:,} {action}' for action, n in actions.items())}."
    else:
        yield f"No `{data['prefix']}-` agent is installed in {data['folder']}."
    if data.get("installed"):
        yield (
            f"{count(data['installed'], 'agent')} {'would be ' if preview else ''}installed: about "
            f"{data['tokens']['description']:,} tokens of descriptions in every conversation, and "
            f"{data['tokens']['body'] // data['installed']:,} of prompt in an average call."
        )
    if any(held["unenforced"] for held in data.get("held_back", ())):
        yield "--allow-unenforced exports those whose limit the host cannot keep."
    if "keep" in actions:
        yield "To remove a kept file, run `cleanup` with its name."
    if preview:
        yield "Nothing was written. To do this, run `export` with the same options."
    elif outcome.recipe and actions.keys() & {"create", "update"}:
        yield f"Next: restart {outcome.recipe.host.name}{_first_use(outcome)}."


def _first_use(outcome: Outcome) -> str:
    """Something to try with what was just written."""
    new = [(f, step) for f, steps in outcome.plans.items() for step in steps if step.action == "create"]
    if not new:
        return ""
    folder, step = new[0] if new[-1][0] == outcome.folder else new[-1]
    name = step.filename.partition(".")[0]
    return (
        f", and ask it to use {name}" if folder == outcome.folder else f", trust the project if asked, and type /{name}"
    )
