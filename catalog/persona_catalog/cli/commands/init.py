"""`init`: a team's starter repository."""

import os
from pathlib import Path

import click

from persona_catalog.cli.output import say


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path, file_okay=False))
@click.option(
    "--tool-url",
    metavar="GIT_URL",
    help="Where CI installs this tool from; add @REF to pin it.  [default: where it was installed from]",
)
@click.option("--prefix", help="The start of every exported agent's name.  [default: team]")
def command(folder: Path, tool_url: str | None, prefix: str | None) -> None:
    """Start a team's catalog, with CI for GitHub.

    Pull requests get a check, a diff and a preview of the site; main is published on GitHub Pages. Files that DIR
    already has are kept, and a .gitignore gains a line for the built site.
    """
    from persona_catalog.curate.starter import (
        WORKFLOW,
        ignore_site,
        not_applied,
        pip_requirement,
        site_warnings,
        starter_files,
        tool_origin,
    )
    from persona_catalog.files import create_file
    from persona_catalog.library.fields import slugify

    if prefix is not None and (not prefix or slugify(prefix) != prefix):
        raise click.BadParameter("use lower-case letters, digits and hyphens.", param_hint="--prefix")
    requirement = pip_requirement(tool_origin() if tool_url is None else tool_url)
    writes_workflow = not os.path.lexists(folder / WORKFLOW)
    for path, content in starter_files(folder, prefix or "team", requirement).items():
        if path == ".gitignore" and ignore_site(folder):
            say(f"added   /site/ to {folder / path}")
        elif os.path.lexists(folder / path):
            say(f"kept    {folder / path}")
        else:
            create_file(folder / path, content)
            say(f"created {folder / path}")
    for warning in not_applied(folder, prefix, requirement if tool_url else None):
        say(f"warning: {warning}", err=True)
    if writes_workflow:
        for warning in site_warnings(folder):
            say(f"warning: {warning}", err=True)
        say(f"\nCI installs this tool from {requirement}, with no credentials.")
        if not requirement.removeprefix("git+").startswith("http"):
            say(
                f"warning: GitHub cannot install from there. Set TOOL in {folder / WORKFLOW} to a git+https URL.",
                err=True,
            )
    say(f"\nNext, in {folder}: `persona-catalog import` your agent files, and push to GitHub.")
    say("In the repository's Settings, under Pages, set Source to GitHub Actions.")
    say("A private repository publishes nothing until you set its variable PUBLISH_PRIVATE_CATALOG to true.")
