"""`preview`: what `export` would do."""

from typing import Any

import click

from persona_catalog.cli import install_options as options
from persona_catalog.cli.options import json_option


@click.command("preview")
@options.selection_options
@options.place_options
@options.render_options
@options.widening_option
@click.option("--diff", "diffs", is_flag=True, help="Show each file's changes.")
@json_option
def command(diffs: bool, as_json: bool, **given: Any) -> None:
    """Show what `export` would do, and write nothing.

    Also names the config files that were read, and where each setting came from.
    """
    from persona_catalog.cli.report import file_progress, report
    from persona_catalog.install.export import export

    request = options.request(**given)
    plans = export("preview", request, file_progress, options.asker())
    report("preview", plans, as_json, diffs, requests=lambda _: request)
