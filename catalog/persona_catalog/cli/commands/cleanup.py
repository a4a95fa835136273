"""`cleanup`: remove the installed files."""

from typing import Any

import click

from persona_catalog.cli.installer import options
from persona_catalog.cli.options import json_option


@click.command("cleanup")
@options.names_argument
@options.place_options
@json_option
def command(as_json: bool, **given: Any) -> None:
    """Remove the installed files, or only the named ones.

    If one of them was edited, removes none. Reads no config, and of the catalog only its prefix.
    """
    from persona_catalog.cli.installer.remove import remove
    from persona_catalog.cli.installer.report import report

    report(remove(options.Request(**given)), as_json)
