"""`package`: what a host's own installer takes, ready to commit."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from persona_catalog.cli.install_options import one_host
from persona_catalog.cli.options import json_option, own_catalog_option
from persona_catalog.cli.output import count, say, say_json
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW

if TYPE_CHECKING:
    from persona_catalog.publish.packages import Package


@click.command("package")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--host",
    "host_id",
    required=True,
    multiple=True,
    callback=one_host,
    metavar="HOST",
    help="claude-code, copilot, gemini or pi-nicobailon.",
)
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if DIR is out of date.")
@own_catalog_option
@json_option
def command(folder: Path, host_id: str, check: bool, named: str | None, as_json: bool) -> None:
    """Write packages for a host's own installer.

    There is one for each pack, and one of everything. They go in DIR/HOST, and a marketplace goes where the host looks
    for it. Other files in DIR are left alone, so it can be the top of a repository.
    """
    from persona_catalog.publish.package_folder import load_packages, stale_files, write_packages

    packages, source = load_packages(named, host_id)
    stale = stale_files(folder, packages)
    if not check:
        write_packages(folder, packages, source)
    if as_json:
        say_json({"host": host_id, "packages": list(map(_row, packages)), "stale": stale})
    elif check:
        for path, fault in stale.items():
            say(f"  {fault:<10} {folder / path}")
        again = "Run the command without --check, and commit the result."
        say(f"{count(len(stale), 'file')} out of date. {again}" if stale else f"The {host_id} packages are up to date.")
    else:
        _report(folder, packages, bool(stale))
    if check and stale:
        raise click.exceptions.Exit(1)


def _row(package: Package) -> dict[str, Any]:
    """One package, as JSON."""
    from persona_catalog.cli.report import kind_in_json

    build = package.build
    return {
        "name": package.name,
        "pack": package.pack,
        "version": package.version,
        "agents": [item.call for item in build.items_of(PERSONA)],
        "workflows": [file.call for item in build.items_of(WORKFLOW) for file in item.files if file.call],
        "skills": [item.name for item in build.items_of(SKILL)],
        "held_back": [
            {"kind": kind_in_json(held.ref), "name": held.name, "reason": held.reason} for held in build.held
        ],
    }


def _report(folder: Path, packages: list[Package], changed: bool) -> None:
    """Print the packages, what they hold back, and the commands that install one."""
    from persona_catalog.cli.plan_text import grouped
    from persona_catalog.cli.report import notices

    whole, width = packages[0], max(len(package.name) for package in packages)
    for package in packages:
        build = package.build
        counts = [count(len(build.items_of(PERSONA)), "agent"), count(len(build.items_of(WORKFLOW)), "workflow")]
        counts += [count(len(build.items_of(SKILL)), "skill")] if build.catalog.skills else []
        say(f"  {package.name:<{width}}  {package.version}  {', '.join(counts)}")
    said = ((text, agent.name) for agent in whole.build.items_of(PERSONA) for text in notices(agent))
    for title, pairs in (("Notices", said), ("Held back", ((held.reason, held.name) for held in whole.build.held))):
        if lines := list(grouped(title, pairs)):
            say("\n".join(("", *lines)))
    state = "Wrote" if changed else "No change to"
    say(f"\n{state} {count(len(packages), 'package')} in {folder / whole.host.id}. To try one:")
    # A bare `team/agents` would be taken for a repository on GitHub.
    place = folder.as_posix() if folder.is_absolute() else "/".join((".", *folder.parts))
    example = packages[1] if packages[1:] else whole
    for line in example.commands(shlex.quote(example.source_in(place))).install:
        say(f"  {line}")
