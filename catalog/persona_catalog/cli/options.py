"""Options that several commands share."""

from pathlib import Path

import click

from persona_catalog.cli.output import WANTS_JSON


def _remember_json(ctx: click.Context, _: click.Parameter, value: bool) -> bool:
    ctx.meta[WANTS_JSON] = value
    return value


json_option = click.option("--json", "as_json", is_flag=True, callback=_remember_json, help="Report as JSON.")

# For the commands of someone who keeps a catalog.
folder_option = click.option(
    "--catalog",
    "folder",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The catalog folder.  [default: ./personas if it holds a catalog.yml, else the bundled catalog]",
)
