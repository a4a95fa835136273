"""`import`: other tools' agent files, or another catalog's personas, as personas of your own."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from persona_catalog.cli.install_options import one_host
from persona_catalog.cli.options import json_option
from persona_catalog.cli.output import count, progress, say, say_json

if TYPE_CHECKING:
    from persona_catalog.curate.importing.destination import Result

_MAX_NAMED = 5


@click.command("import")
@click.argument("sources", metavar="SRC...", nargs=-1, required=True)
@click.option(
    "--catalog",
    "folder",
    type=click.Path(path_type=Path, file_okay=False),
    default="personas",
    metavar="DIR",
    help="The catalog folder, created if it is absent.  [default: ./personas]",
)
@click.option("--category", metavar="NAME", help="Put them all here.  [default: each file's own folder, else general]")
@click.option(
    "--from",
    "host",
    multiple=True,
    callback=one_host,
    metavar="HOST",
    help="The host that the Markdown files were written for.  [default: worked out for each]",
)
@click.option("--pack", "packs", multiple=True, metavar="NAME", help="Copy this pack from the catalog SRC.")
@click.option("--persona", "personas", multiple=True, metavar="NAME", help="Copy this persona from the catalog SRC.")
@json_option
def command(
    sources: tuple[str, ...],
    folder: Path,
    category: str | None,
    host: str | None,
    packs: tuple[str, ...],
    personas: tuple[str, ...],
    as_json: bool,
) -> None:
    """Turn agent files into personas, or copy personas from another catalog.

    Each SRC is a file or a folder, of Pi, Claude Code, OpenCode, Copilot, Gemini, Cursor or Codex agents. With --pack
    or --persona, SRC is a catalog: `bundled`, a folder, a zip, a site or git+URL. No persona gets more than its file
    granted. Importing again updates what you have not edited, and refuses the rest.
    """
    from persona_catalog.curate.importing.destination import Destination
    from persona_catalog.curate.importing.finding import find_candidates
    from persona_catalog.curate.importing.intake import import_agents
    from persona_catalog.curate.importing.taking import is_a_catalog, take
    from persona_catalog.hosts import HOSTS
    from persona_catalog.library.fields import slugify, split_words
    from persona_catalog.library.sources.local import catalog_folder

    folder = catalog_folder(folder)
    if category is not None and not (category := slugify(category)):
        raise click.BadParameter("use letters, digits and hyphens.", param_hint="--category")
    paths = [Path(source) for source in sources]
    if inside := [path for path in paths if path.exists() and path.resolve().is_relative_to(folder.resolve())]:
        raise click.UsageError(f"{inside[0]} is in the catalog folder. Name another with --catalog.")
    if packs or personas or any(map(is_a_catalog, sources)):
        if sources[1:] or host:
            raise click.UsageError("To copy from a catalog, name that catalog alone, and leave --from out.")
        chosen = [split_words([name.lower() for name in names]) for names in (packs, personas)]
        results = take(sources[0], chosen[0], chosen[1], Destination(folder), category)
    else:
        found = find_candidates(paths, folder)
        told = HOSTS[host] if host else None
        results = import_agents(progress(found, len(found), "Importing"), Destination(folder), category, told)
    if as_json:
        say_json({"files": [asdict(result) for result in results]})
    else:
        _report(results, folder)
    if any(result.outcome == "failed" for result in results):
        raise click.exceptions.Exit(1)


def _report(results: "list[Result]", folder: Path) -> None:
    for result in results:
        # A whole project may be named, and its code is not worth a line for each file.
        if result.outcome != "skipped" or len(results) == 1 or result.source.lower().endswith((".md", ".toml")):
            became = f" -> {result.name} ({result.host})" if result.host else ""
            say(f"{result.outcome:<9} {result.source}{became}")
            for line in filter(None, (result.message, *result.differences)):
                say(f"          {line}")
    tally = Counter(result.outcome for result in results)
    say("\n" + (", ".join(f"{number:,} {outcome}" for outcome, number in tally.most_common()) or "No files") + ".")
    agents = [result for result in results if result.host]
    if any(result.outcome != "duplicate" for result in agents):
        say(f"Each status and rationale in {folder} is a draft: review them, then run `persona-catalog check`.")
    if agents:
        _report_round_trip(agents, tally["failed"])


def _report_round_trip(agents: "list[Result]", failed: int) -> None:
    same = sum(not result.differences for result in agents)
    say(
        f"\n{same:,} of {count(len(agents) + failed, 'agent')} will come back the same on the host that each came from."
    )
    if renamed := sum(not result.differences and result.renamed for result in agents):
        say(f"{renamed:>6,} of those will have another name, as theirs was taken or was not a plain one")
    causes: dict[str, list[str]] = {}
    for result in agents:
        if result.differences:
            causes.setdefault(result.differences[0], []).append(result.name or "")
    for cause, names in sorted(causes.items(), key=lambda item: -len(item[1])):
        more = f" and {len(names) - _MAX_NAMED:,} more" if names[_MAX_NAMED:] else ""
        say(f"{len(names):>6,} will not: {cause} ({', '.join(names[:_MAX_NAMED])}{more})")
    if failed:
        say(f"{failed:>6,} failed, each for the cause shown above")
