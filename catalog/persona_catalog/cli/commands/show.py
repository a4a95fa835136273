"""`show`: one item as a host would get it."""

import sys
from typing import Any

import click

from persona_catalog.cli import install_options as options
from persona_catalog.cli.options import json_option
from persona_catalog.cli.output import say, say_json


@click.command("show")
@click.argument("name", type=str.lower)
@options.place_options
@options.render_options
@json_option
def command(name: str, as_json: bool, **given: Any) -> None:
    """Print the file that a host would get for a persona, a workflow or a skill.

    It is what `export` with the same options and config would write into an empty folder.
    """
    from persona_catalog.cli.report import kind_in_json, notices
    from persona_catalog.install.export import show

    if len(set(given["hosts"])) > 1:
        raise click.UsageError("`show` prints one file, so it takes one --host.")
    item, build = show(options.request(names=(name,), **given))
    file, host = item.file, build.target.host.id
    for warning in (*build.target.config.warnings, *notices(item)):
        say(f"warning: {warning}", err=True)
    if item.files[1:] and not as_json:
        say(f"It comes with: {', '.join(each.path for each in item.files[1:])}", err=True)
    if as_json:
        facts = {"persona": item.name, "host": host, "filename": file.filename, "tools": list(item.grant)}
        more = {"kind": kind_in_json(item.ref), "files": [each.path for each in item.files]}
        say_json(facts | more | {"content": file.content.decode()})
    elif sys.stdout.isatty():
        say(file.content.decode().removesuffix("\n"))
    else:
        click.echo(file.content, nl=False)
