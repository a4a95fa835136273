"""Options that several commands share."""

import click

from persona_catalog.cli.output import WANTS_JSON


def _remember_json(ctx: click.Context, _: click.Parameter, value: bool) -> bool:
    ctx.meta[WANTS_JSON] = value
    return value


json_option = click.option("--json", "as_json", is_flag=True, callback=_remember_json, help="Report as JSON.")

# For the commands of someone who keeps a catalog.
own_catalog_option = click.option(
    "--catalog",
    "named",
    metavar="SOURCE",
    help="A folder, a zip, a site, git+URL or `bundled`.  [default: your repository's personas/, else bundled]",
)
