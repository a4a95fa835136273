"""`persona-catalog serve`."""

import signal
from contextlib import suppress

import click

from persona_catalog.cli.options import own_catalog_option
from persona_catalog.cli.output import say


@click.command()
@own_catalog_option
@click.option("--port", type=click.IntRange(1, 65535), help="The port on 127.0.0.1.  [default: 8000]")
@click.option("--base", metavar="REF", help="Add a page of the changes since this git ref or catalog folder.")
def command(named: str | None, port: int | None, base: str | None) -> None:
    """Serve the site, and reload it when a file changes."""
    from persona_catalog.web.plugin import SiteArguments
    from persona_catalog.web.project import serve_site

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        serve_site(SiteArguments(named, base), port, say)
