"""`refresh`: re-render the installed files."""

from typing import Any

import click

from persona_catalog.cli import install_options as options
from persona_catalog.cli.options import json_option


@click.command("refresh")
@options.place_options
@options.render_options
@options.widening_option
@options.verbose_option
@json_option
def command(as_json: bool, verbose: bool, **given: Any) -> None:
    """Bring the installed files up to date, in every host that has them.

    Adds nothing, and removes only what the host now holds back. A file that you edited is first backed up, as FILE.bak.
    """
    from persona_catalog.cli.report import file_progress, report
    from persona_catalog.install.export import export

    request = options.request(**given)
    plans = export("refresh", request, file_progress, options.asker())
    report("refresh", plans, as_json, verbose=verbose, requests=lambda _: request)
