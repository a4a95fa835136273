"""`import`: other tools' agent files as personas."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path

import click

from persona_catalog.cli.options import json_option
from persona_catalog.cli.output import progress, say, say_json


@click.command("import")
@click.argument("sources", metavar="SRC...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--catalog",
    "folder",
    type=click.Path(path_type=Path, file_okay=False),
    default="personas",
    metavar="DIR",
    help="The catalog folder, created if it is absent.  [default: ./personas]",
)
@click.option("--category", metavar="NAME", help="Put them all here.  [default: each file's own folder, else general]")
@json_option
def command(sources: tuple[Path, ...], folder: Path, category: str | None, as_json: bool) -> None:
    """Turn other tools' agent files into personas.

    Each SRC is a file or a folder, of Pi, Claude Code, OpenCode, Copilot, Gemini, Cursor or Codex agents. No persona
    gets more than its file granted, and nothing is overwritten.
    """
    from persona_catalog.curate.importing.intake import Intake, find_sources
    from persona_catalog.library.fields import slugify

    if category is not None and not (category := slugify(category)):
        raise click.BadParameter("use letters, digits and hyphens.", param_hint="--category")
    if inside := [
        source for source in sources if source.exists() and source.resolve().is_relative_to(folder.resolve())
    ]:
        raise click.UsageError(f"{inside[0]} is in the catalog folder. Name another with --catalog.")
    intake, found = Intake(folder, category), find_sources(sources, folder)
    results = [intake.add(source) for source in progress(found, len(found), "Importing")]
    tally = Counter(result.outcome for result in results)
    if as_json:
        say_json({"files": [asdict(result) for result in results]})
    else:
        for result in results:
            # A whole project may be named, and its code is not worth a line for each file.
            if result.outcome != "skipped" or len(found) == 1 or result.source.lower().endswith((".md", ".toml")):
                say(f"{result.outcome:<9} {result.source}{f' -> {result.name}' if result.name else ''}")
                if result.message:
                    say(f"          {result.message}")
        say("\n" + (", ".join(f"{number:,} {outcome}" for outcome, number in tally.most_common()) or "No files") + ".")
        if tally["imported"]:
            say(f"Each status and rationale in {folder} is a draft: review them, then run `persona-catalog check`.")
    if tally["failed"]:
        raise click.exceptions.Exit(1)
