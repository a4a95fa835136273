"""`cleanup`: remove the installed files."""

from typing import Any

import click

from persona_catalog.cli import install_options as options
from persona_catalog.cli.options import json_option


@click.command("cleanup")
@options.names_argument
@options.place_options
@json_option
def command(as_json: bool, **given: Any) -> None:
    """Remove the installed files, or only the named ones.

    If one of them was edited, removes none. Reads no config, and of the catalog only its prefix.
    """
    from persona_catalog.cli.report import file_progress, report
    from persona_catalog.install.cleanup import cleanup

    plans, warnings = cleanup(options.request(**given), file_progress)
    report("cleanup", plans, as_json, warnings=warnings)
