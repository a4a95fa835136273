"""`list`: a catalog's items, one to a line."""

import shutil
import sys
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from typing import NamedTuple

import click

from persona_catalog.cli.install_options import catalog_option, words
from persona_catalog.cli.options import json_option
from persona_catalog.cli.output import counted_items, say, say_json
from persona_catalog.library.grant import ACCESS_LEVELS
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW, Ref, closure
from persona_catalog.problems import Problem, ProblemError, suggest

_KINDS = (PERSONA, "command", SKILL)


@click.command("list")
@catalog_option
@click.option("--category", "categories", metavar="NAME", multiple=True, callback=words, help="Only this category.")
@click.option("--pack", "packs", metavar="NAME", multiple=True, callback=words, help="Only this pack.")
@click.option("--access", type=click.Choice(ACCESS_LEVELS, False), multiple=True, help="Only this access.")
@click.option("--status", type=click.Choice(["included", "excluded"], False), help="Only those in, or out.")
@click.option("--kind", "kinds", type=click.Choice(_KINDS, False), multiple=True, help="Only this kind of item.")
@json_option
def command(
    catalog: str | None,
    categories: tuple[str, ...],
    packs: tuple[str, ...],
    access: tuple[str, ...],
    status: str | None,
    kinds: tuple[str, ...],
    as_json: bool,
) -> None:
    """List a catalog's personas, commands and skills, with what each can do and costs."""
    from persona_catalog.install.export import open_catalog
    from persona_catalog.library.selection import select_packs
    from persona_catalog.publish.records import command_record, persona_record, skill_record

    found = open_catalog(catalog)
    for name in categories:
        if name not in found.categories:
            raise ProblemError(Problem(name, None, "the catalog has no such category", suggest(name, found.categories)))
    packed = set(closure(select_packs(found, packs), found.needs))

    def is_listed(kind: str, ref: Ref) -> bool:
        persona = found.personas[ref.name] if kind == PERSONA else None
        return (
            (not kinds or kind in kinds)
            and (not categories or bool(persona and persona.category in categories))
            and (not packs or ref in packed)
            and (not access or (persona.access if persona else found.access(ref)) in access)
            and status in (None, persona.status if persona else "included")
        )

    personas = [each for name, each in found.personas.items() if is_listed(PERSONA, Ref(PERSONA, name))]
    commands = [command_record(found, name) for name in found.commands if is_listed("command", Ref(WORKFLOW, name))]
    skills = [skill_record(found, name) for name in found.skills if is_listed(SKILL, Ref(SKILL, name))]
    if as_json:
        records = [asdict(persona_record(persona)) for persona in personas]
        say_json({"personas": records, "commands": list(map(asdict, commands)), "skills": list(map(asdict, skills))})
        return
    rows = []
    for each in personas:
        level, text = (each.access, each.description) if each.included else ("excluded", each.rationale)
        if each.deprecated:
            text = f"Deprecated: {each.deprecated}"
        rows.append(_Row(each.category, each.name, level, each.description_tokens, each.body_tokens, text))
    for heading, others in (("commands", commands), ("skills", skills)):
        for one in others:
            shown = "no power" if one.access == "read-only" else one.access  # an agent follows it with its own tools
            retired = found.commands[one.name].deprecated if heading == "commands" else ""
            text = f"Deprecated: {retired}" if retired else one.description
            rows.append(_Row(heading, one.name, shown, one.tokens.description, one.tokens.body, text))
    counts = counted_items(len(personas), len(commands), len(skills))
    packs_line = f" Packs: {', '.join(found.packs)}." if found.packs else ""
    costs = "The figures are estimated tokens: the description's, in every conversation, + the prompt's, on each call."
    say("\n".join([*_lines(rows), "", f"{counts}.{packs_line}", costs]).lstrip())


class _Row(NamedTuple):
    heading: str
    name: str
    access: str
    description_tokens: int
    body_tokens: int
    text: str


def _lines(rows: list[_Row]) -> Iterator[str]:
    """The rows under their headings, cut to the terminal's width."""
    width = max((len(row.name) for row in rows), default=0)
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    for heading, group in groupby(rows, lambda row: row.heading):
        yield heading
        for row in group:
            cost = f"{row.description_tokens:>3} + {row.body_tokens:<5,}"
            line = f"  {row.name:<{width}}  {row.access:<9}  {cost} {' '.join(row.text.split())}"
            yield line if len(line) <= columns else f"{line[: columns - 3]}..."
