"""`check`: every problem in a catalog, in one run."""

from collections import Counter
from dataclasses import asdict, replace
from functools import partial

import click

from persona_catalog.cli.options import json_option, own_catalog_option
from persona_catalog.cli.output import annotate, count, counted_items, progress, say, say_json

RULES = (
    "read-only",
    "no-shell",
    "reliance",
    "needs-files",
    "portability",
    "long-description",
    "similar-description",
    "held-back",
    "unknown-model",
    "hidden-text",
    "skill-spec",
    "missing-file",
    "unknown-call",
    "not-carried",
    "draft",
)
_KEYS = {"error": "problems", "warning": "warnings", "note": "notes"}


@click.command("check")
@own_catalog_option
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
@click.option(
    "--ignore", type=click.Choice(RULES), multiple=True, metavar="RULE", help=f"Skip one of: {', '.join(RULES)}."
)
@json_option
def command(named: str | None, strict: bool, ignore: tuple[str, ...], as_json: bool) -> None:
    """Report every problem in a catalog.

    Errors are what a build would refuse. Warnings are about items that would mislead or misfire. In GitHub Actions,
    each is an annotation.
    """
    from persona_catalog.curate.check import check_source
    from persona_catalog.sources import read_own

    source = read_own(named)
    catalog, findings = check_source(source, partial(progress, shown_from=500))
    findings = [found for found in findings if found.rule not in ignore]
    tally = Counter(finding.level for finding in findings)
    totals = ", ".join(count(tally[level], level) for level in _KEYS)
    if as_json:
        rows = [(found.level, {"rule": found.rule, **asdict(found.problem)}) for found in findings]
        say_json({key: [row for its, row in rows if its == level] for level, key in _KEYS.items()})
    else:
        for found in findings:
            if found.level == "error":
                say(str(found.problem), err=True)
            else:
                say(str(replace(found.problem, message=f"{found.level}: {found.problem.message} [{found.rule}]")))
            annotate(found.level, found.rule, found.problem)
        items = counted_items(len(catalog.personas), len(catalog.commands), len(catalog.skills))
        say(f"Checked {items} in {source.origin}: {totals}.")
    if tally["error"] or (strict and tally["warning"]):
        raise click.exceptions.Exit(1)
