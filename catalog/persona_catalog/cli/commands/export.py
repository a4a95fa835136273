"""`export`: write agent files."""

from typing import Any

import click

from persona_catalog.cli.installer import options
from persona_catalog.cli.options import json_option


@click.command("export")
@options.selection_options
@options.place_options
@options.render_options
@options.widening_option
@json_option
def command(as_json: bool, **given: Any) -> None:
    """Install personas as agent files.

    With no NAME or pack, installs the whole curated set. What is already installed stays, and is brought up to date.
    A file that you wrote or edited is never overwritten.
    """
    from persona_catalog.cli.installer.report import report
    from persona_catalog.cli.installer.update import update

    report(update("export", options.Request(**given)), as_json)
