"""`show`: one persona as a host would get it."""

import sys
from typing import Any

import click

from persona_catalog.cli.installer import options
from persona_catalog.cli.options import json_option
from persona_catalog.cli.output import say, say_json
from persona_catalog.problems import ProblemError


@click.command("show")
@click.argument("name", type=str.lower)
@options.place_options
@options.render_options
@json_option
def command(name: str, as_json: bool, **given: Any) -> None:
    """Print the agent file that a host would get.

    It is what `export` with the same options and config would write into an empty folder.
    """
    from persona_catalog.cli.installer.update import held_back, read_inputs
    from persona_catalog.cli.installer.wanted import Recipe, Rendered, choose_profile, find_personas, render_persona
    from persona_catalog.hosts import DEFAULT_HOST, HOSTS

    request = options.Request(**given)
    catalog, prefix, config = read_inputs(request)
    profile = choose_profile(request, config, None, catalog)
    recipe = Recipe(catalog, config, HOSTS[request.host or DEFAULT_HOST], prefix, profile)
    rendered = render_persona(recipe, find_personas(catalog, [name], prefix)[0], request.allow_unenforced)
    if not isinstance(rendered, Rendered):
        raise ProblemError(held_back(rendered))
    file = rendered.file
    for warning in (*config.warnings, *file.notices):
        say(f"warning: {warning}", err=True)
    if as_json:
        facts = {"persona": file.persona, "host": recipe.host.id, "filename": file.filename, "tools": file.tools}
        say_json(facts | {"content": file.content.decode()})
    elif sys.stdout.isatty():
        say(file.content.decode().removesuffix("\n"))
    else:
        click.echo(file.content, nl=False)
