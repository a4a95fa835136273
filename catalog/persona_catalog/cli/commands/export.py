"""`export`: write agent files."""

from typing import Any

import click

from persona_catalog.cli import install_options as options
from persona_catalog.cli.options import json_option


@click.command("export")
@options.selection_options
@options.place_options
@options.render_options
@options.widening_option
@json_option
def command(as_json: bool, **given: Any) -> None:
    """Install personas as agent files, and workflows as commands.

    With no NAME or pack, installs the whole curated set. With some, leaves the other installed files as they are.
    A file that you wrote or edited is never overwritten.
    """
    from persona_catalog.cli.report import file_progress, report
    from persona_catalog.install.export import export

    report("export", export("export", options.request(**given), file_progress), as_json)
