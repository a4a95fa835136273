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
@options.verbose_option
@json_option
def command(as_json: bool, verbose: bool, **given: Any) -> None:
    """Install personas, workflows and skills.

    With no NAME or pack, installs the whole curated set. With some, leaves the other installed files as they are.
    A file that you wrote or edited is never overwritten.
    """
    from persona_catalog.cli.report import file_progress, report
    from persona_catalog.install.export import export

    request = options.request(**given)
    plans = export("export", request, file_progress, options.asker())
    report("export", plans, as_json, verbose=verbose, requests=lambda _: request)
