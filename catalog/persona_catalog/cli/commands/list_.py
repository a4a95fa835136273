"""`list`: a catalog's personas, one to a line."""

import shutil
import sys
from dataclasses import asdict
from itertools import groupby

import click

from persona_catalog.cli.install_options import catalog_option, words
from persona_catalog.cli.options import json_option
from persona_catalog.cli.output import count, say, say_json
from persona_catalog.library.grant import ACCESS_LEVELS
from persona_catalog.library.items import PERSONA
from persona_catalog.problems import Problem, ProblemError, suggest


@click.command("list")
@catalog_option
@click.option("--category", "categories", metavar="NAME", multiple=True, callback=words, help="Only this category.")
@click.option("--pack", "packs", metavar="NAME", multiple=True, callback=words, help="Only this pack.")
@click.option("--access", type=click.Choice(ACCESS_LEVELS, False), multiple=True, help="Only this access.")
@click.option("--status", type=click.Choice(["included", "excluded"], False), help="Only those in, or out.")
@json_option
def command(
    catalog: str | None,
    categories: tuple[str, ...],
    packs: tuple[str, ...],
    access: tuple[str, ...],
    status: str | None,
    as_json: bool,
) -> None:
    """List a catalog's personas, with what each can do and costs."""
    from persona_catalog.install.export import open_catalog
    from persona_catalog.library.selection import select_packs
    from persona_catalog.publish.records import persona_record

    found = open_catalog(catalog)
    for name in categories:
        if name not in found.categories:
            raise ProblemError(Problem(name, None, "the catalog has no such category", suggest(name, found.categories)))
    packed = {ref.name for ref in select_packs(found, packs) if ref.kind == PERSONA}
    personas = [
        persona
        for persona in found.personas.values()
        if (not categories or persona.category in categories)
        and (not packs or persona.name in packed)
        and (not access or persona.access in access)
        and status in (None, persona.status)
    ]
    if as_json:
        say_json({"personas": [asdict(persona_record(persona)) for persona in personas]})
        return
    width = max((len(persona.name) for persona in personas), default=0)
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    lines = []
    for category, group in groupby(personas, lambda persona: persona.category):
        lines.append(category)
        for each in group:
            kind, text = (each.access, each.description) if each.included else ("excluded", each.rationale)
            cost = f"{each.description_tokens:>3} + {each.body_tokens:<5,}"
            line = f"  {each.name:<{width}}  {kind:<9}  {cost} {' '.join(text.split())}"
            lines.append(line if len(line) <= columns else f"{line[: columns - 3]}...")
    packs_line = f" Packs: {', '.join(found.packs)}." if found.packs else ""
    costs = "The figures are estimated tokens: the description's, in every conversation, + the prompt's, on each call."
    say("\n".join([*lines, "", f"{count(len(personas), 'persona')}.{packs_line}", costs]).lstrip())
