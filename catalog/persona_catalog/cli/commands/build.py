"""`persona-catalog build`."""

import os
import shlex
import signal
from pathlib import Path

import click

from persona_catalog.cli.options import json_option, own_catalog_option
from persona_catalog.cli.output import count, progress, say, say_json


@click.command()
@own_catalog_option
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Where the site goes.  [default: site]")
@click.option("--site-url", metavar="URL", help="Where the site will be published.")
@click.option("--base", metavar="REF", help="Add a page of the changes since this git ref or catalog folder.")
@json_option
def command(named: str | None, out: Path | None, site_url: str | None, base: str | None, as_json: bool) -> None:
    """Build the site, the bundles and the manifest."""
    from persona_catalog.library.addresses import public_address
    from persona_catalog.web.kinds import listed, tally
    from persona_catalog.web.plugin import SiteArguments
    from persona_catalog.web.project import build_site

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a stopped build clears its work away
    front_pages: list[str] = []
    catalog, built = build_site(SiteArguments(named, base, progress, front_pages.append), out, site_url)
    shown = os.path.relpath(built) if built.is_relative_to(Path.cwd()) else str(built)
    if as_json:
        numbers = {"personas": len(catalog.personas), "commands": len(catalog.commands), "skills": len(catalog.skills)}
        say_json({"out": shown, "title": catalog.title, **numbers})
    else:
        size = (
            f"{tally(catalog, listed(catalog, catalog.refs)) or '0 personas'} for {count(len(catalog.hosts), 'host')}"
        )
        source = "" if named is None else f" --catalog {shlex.quote(public_address(named))}"
        serve = f"persona-catalog serve{source}"
        say(f"Built {catalog.title}: {size}. Open {Path(shown, front_pages[0])}, or run `{serve}`.")
