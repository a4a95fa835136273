"""`sync`: make a project match its `install` key and its lock."""

from dataclasses import replace

import click

from persona_catalog.cli.install_options import verbose_option, widening_option
from persona_catalog.cli.options import json_option


@click.command("sync")
@click.option("--upgrade", is_flag=True, help="Move the lock to what each source has now, and show what changed.")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if a file or the lock is not as it should be.")
@widening_option
@verbose_option
@json_option
def command(upgrade: bool, check: bool, allow_widening: bool, verbose: bool, as_json: bool) -> None:
    """Make the project match `install` in persona-catalog.json.

    Sources stay at the revisions in persona-catalog.lock, which is written if it is absent. If any file is refused,
    nothing is changed. A file that you edited is first backed up, as FILE.bak.
    """
    from persona_catalog.cli import sync_report
    from persona_catalog.cli.report import file_progress
    from persona_catalog.config.files import read_project
    from persona_catalog.hosts import HOSTS
    from persona_catalog.install.places import project_root
    from persona_catalog.install.sync import CHECK, SYNC, sync
    from persona_catalog.problems import ProblemError

    try:
        if not (project := read_project(root := project_root(), HOSTS)):
            sync_report.offer_install_key(root, as_json)
        synced = sync(project, upgrade, CHECK if check else replace(SYNC, allow_widening=allow_widening), file_progress)
    except ProblemError as error:
        sync_report.annotate_all(error.problems if check and not as_json else ())
        raise
    changes = sync_report.show_changes(synced, as_json) if upgrade or not check else []
    if check:
        sync_report.report_check(synced, upgrade, changes, as_json)
    elif synced.refusals and not any(plan.is_done for plan in synced.plans):
        sync_report.report_refusal(synced, changes, as_json)
    else:
        sync_report.report_sync(synced, changes, as_json, verbose)
