"""`refresh`: re-render the installed files."""

from typing import Any

import click

from persona_catalog.cli.installer import options
from persona_catalog.cli.options import json_option


@click.command("refresh")
@options.place_options
@options.render_options
@options.widening_option
@json_option
def command(as_json: bool, **given: Any) -> None:
    """Bring the installed files up to date.

    Adds and removes nothing. A file that you edited is first backed up, as FILE.bak.
    """
    from persona_catalog.cli.installer.report import report
    from persona_catalog.cli.installer.update import update

    report(update("refresh", options.Request(**given)), as_json)
