"""`diff`: what changed since a git ref or another catalog folder."""

from dataclasses import asdict

import click

from persona_catalog.cli.options import json_option, own_catalog_option
from persona_catalog.cli.output import say, say_json


@click.command("diff")
@click.argument("base")
@own_catalog_option
@click.option("--fail-on", type=click.Choice(["widening"]), help="Exit 1 if anything gets more power.")
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    default=65_000,
    show_default=True,
    metavar="BYTES",
    help="Cut the Markdown to this size; the default fits a pull-request comment, and 0 cuts nothing.",
)
@json_option
def command(base: str, named: str | None, fail_on: str | None, limit: int, as_json: bool) -> None:
    """Report what changed since BASE, widening first.

    BASE is a git ref, or anything that --catalog takes. The report is Markdown for a pull request.
    """
    from persona_catalog.curate.base import load_base
    from persona_catalog.curate.diff import compare
    from persona_catalog.curate.report import markdown
    from persona_catalog.sources import read_own

    source = read_own(named)
    head = source.catalog()
    changes = compare(load_base(base, source), head)
    if as_json:
        say_json(asdict(changes))
    else:
        say(markdown(changes, limit or None).removesuffix("\n"))
    if fail_on and changes.widening:
        say("Something gets more power, and --fail-on widening is set.", err=True)
        raise click.exceptions.Exit(1)
