"""`status`: what is installed, and how it stands."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import click

from persona_catalog.cli.options import json_option
from persona_catalog.cli.output import count, say, say_json


@click.command("status")
@click.option(
    "--catalog", "named", metavar="SOURCE", multiple=True, help="A catalog that you exported from; may be repeated."
)
@json_option
def command(named: tuple[str, ...], as_json: bool) -> None:
    """Show what is installed, in every host and both scopes.

    Says where the files came from, and which are edited, missing or stale. Writes nothing.
    """
    from persona_catalog.install.places import project_root
    from persona_catalog.install.status import survey

    standings, warnings = survey(project_root(), named)
    rows: list[dict[str, Any]] = [
        {
            "host": each.place.host.id,
            "scope": each.place.scope,
            "folder": each.place.folder().path.as_posix(),
            "prefix": each.place.prefix,
            "profile": each.choices.profile,
            "kept_by": "sync" if each.choices.synced else "export",
            "catalog": each.source,
            "revision": each.revision,
            "files": [{"path": path, "state": state} for path, state in each.files.items()],
        }
        for each in standings
    ]
    if as_json:
        say_json({"installs": rows, "warnings": list(map(asdict, warnings))})
    else:
        say("\n\n".join(map(_paragraph, rows)) or "No agent is installed, in this project or for you.")
    for warning in warnings:
        say(f"warning: {warning}", err=True)


def _paragraph(row: dict[str, Any]) -> str:
    """The report on one place, from its JSON."""
    unknown = "a catalog that cannot be read now" if row["kept_by"] == "sync" else "another catalog"
    source = (row["catalog"] or unknown) + (f" at {row['revision'][:12]}" if row["revision"] else "")
    profile = f", with profile {row['profile']}" if row["profile"] else ""
    tally = Counter(file["state"] for file in row["files"])
    numbers = ", ".join(
        f"{number:,} {'unedited' if state == 'current' and not row['catalog'] else state}"
        for state, number in tally.items()
    )
    lines = [
        f"{row['prefix']} for {row['host']}, {row['scope']} scope, in {row['folder']}",
        f"  From {source}{profile}, by `{row['kept_by']}`.",
        *(f"  {file['state']:<10}  {file['path']}" for file in row["files"] if file["state"] != "current"),
        f"  {count(len(row['files']), 'file')}{': ' if numbers else ''}{numbers}.",
    ]
    if not row["catalog"] and row["kept_by"] == "export":
        lines.append("  To see which are stale, name their catalog with --catalog.")
    return "\n".join(lines)
