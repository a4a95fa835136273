"""`import`: another repository's agents, commands and skills, or another catalog's, as items of your own."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from persona_catalog.cli.install_options import one_host
from persona_catalog.cli.options import json_option
from persona_catalog.cli.output import count, progress, say, say_json
from persona_catalog.problems import some

if TYPE_CHECKING:
    from persona_catalog.importing.results import Result
    from persona_catalog.importing.run import Report

_MAX_NAMED = 5


@click.command("import")
@click.argument("sources", metavar="SRC...", nargs=-1, required=True)
@click.option(
    "--catalog",
    "folder",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="The catalog folder, created if it is absent.  [default: the nearest, else ./personas]",
)
@click.option("--category", metavar="NAME", help="Put them all here.  [default: each file's own folder, else general]")
@click.option(
    "--from",
    "host",
    multiple=True,
    callback=one_host,
    metavar="HOST",
    help="The host that the agents' files were written for.  [default: worked out for each]",
)
@click.option("--pack", "packs", multiple=True, metavar="NAME", help="Copy only this pack, or plugin.")
@click.option(
    "--persona", "personas", multiple=True, metavar="NAME", help="Copy only this persona, skill:NAME or command:NAME."
)
@click.option("--skipped", "lists_skipped", is_flag=True, help="List the files that are no items.")
@json_option
def command(
    sources: tuple[str, ...],
    folder: Path | None,
    category: str | None,
    host: str | None,
    packs: tuple[str, ...],
    personas: tuple[str, ...],
    lists_skipped: bool,
    as_json: bool,
) -> None:
    """Copy agents, commands and skills into your catalog.

    Each SRC is a file, a folder, a zip, a site, git+URL or `bundled`: a host's own files, or another catalog. No
    persona gets more than its file granted. Importing again brings the source's changes, and keeps your edits.
    """
    from persona_catalog.hosts import HOSTS
    from persona_catalog.importing.destination import find_destination
    from persona_catalog.importing.run import ImportRequest, run_import
    from persona_catalog.library.fields import slugify, split_words

    folder = find_destination(folder)
    if category is not None:
        category = slugify(category)
        if not category:
            raise click.BadParameter("use letters, digits and hyphens.", param_hint="--category")
    for path in map(Path, sources):
        if path.exists() and path.resolve().is_relative_to(folder.resolve()):
            raise click.UsageError(f"{path} is in the catalog folder. Name another with --catalog.")
    if (packs or personas) and sources[1:]:
        raise click.UsageError("With --pack or --persona, name one source.")
    chosen = [split_words([name.lower() for name in names]) for names in (packs, personas)]
    report = run_import(ImportRequest(sources, category, HOSTS[host] if host else None, *chosen), folder, progress)
    if as_json:
        left_out = [{"path": path, "reason": reason} for path, reason in report.left_out.items()]
        say_json({"files": [asdict(result) for result in report.results], "left_out": left_out})
    else:
        _report(report, folder, lists_skipped)
    if any(result.outcome == "failed" for result in report.results):
        raise click.exceptions.Exit(1)


def _report(report: "Report", folder: Path, lists_skipped: bool) -> None:
    """Print what became of each file, the totals, and what to do next."""
    results = report.results
    for result in results:
        if result.outcome != "skipped" or lists_skipped or len(results) == 1:
            became = f" -> {result.name} ({result.host})" if result.host else ""
            say(f"{result.outcome:<9} {result.source}{became}")
            for line in filter(None, (result.message, *result.differences)):
                say(f"          {line}")
    tally = Counter(result.outcome for result in results)
    hint = " --skipped lists those." if tally["skipped"] and not lists_skipped and len(results) > 1 else ""
    totals = ", ".join(f"{number:,} {outcome}" for outcome, number in tally.most_common())
    say(f"\n{totals or 'No files'}.{hint}")
    paths: dict[str, list[str]] = {}
    for path, reason in report.left_out.items():
        paths.setdefault(reason, []).append(path)
    for reason, named in paths.items():
        say(f"Left out, as {reason}: {some(named, len(named) if lists_skipped else 10)}")
    if report.keeps_names:
        say("The items call each other, so the catalog keeps their names: it has `prefixed: false`.")
    items = [result for result in results if result.host]
    if any(result.outcome == "imported" and result.kind == "persona" for result in items):
        say(f"Each status and rationale in {folder} is a draft: review them, then run `persona-catalog check`.")
    if items:
        _report_round_trip(items, sum(result.outcome == "failed" and result.kind != "pack" for result in results))


def _report_round_trip(items: "list[Result]", failed: int) -> None:
    """Print how many items will come back whole on their own host, and why the others will not."""
    whole = [result for result in items if not result.differences]
    say(f"\n{len(whole):,} of {count(len(items) + failed, 'item')} will come back whole on their own host.")
    if renamed := sum(result.renamed for result in whole):
        say(f"{renamed:>6,} of those will have another name, as theirs was taken or was not a plain one")
    causes: dict[str, list[str]] = {}
    for result in items:
        if result.differences:
            is_lack = result.differences[0].startswith("it lacks")
            cause = "each lacks something that it names, as shown above" if is_lack else result.differences[0]
            causes.setdefault(cause, []).append(result.name or "")
    for cause, names in sorted(causes.items(), key=lambda item: -len(item[1])):
        say(f"{len(names):>6,} will not: {cause} ({some(names, _MAX_NAMED)})")
    if failed:
        say(f"{failed:>6,} failed, each for the cause shown above")
