"""A real process is stopped before each of its writes in turn."""

import itertools
import os
import shutil
import signal
from pathlib import Path

import pytest

from tests.install.harness import (
    AGENTS,
    CATALOG,
    EXTRA,
    LOCK,
    PROMPTS,
    SCOUT,
    actions,
    before_each_write,
    forked,
    make_catalog,
    revise,
    team,
    want,
)
from tests.support import persona_text, run, snapshot, write_files

ROOT = Path(".pi")


def first_export():
    write_files(AGENTS, {"mine.md": "my own agent"})
    return ["export", "--pack", "duo"]


def export_that_updates_creates_and_removes():
    write_files(CATALOG, {"review/retired.md": persona_text()})
    team("export", "retired", "--pack", "duo")
    (CATALOG / "review/retired.md").unlink()
    make_catalog(EXTRA.replace("Find", "Locate"))
    revise("scout", "A newer prompt.")
    return ["export"]


def refresh_over_edits():
    team("export", "critic", "--pack", "duo")
    write_files(Path(), {SCOUT: "my edit", f"{SCOUT}.bak": "my earlier edit", PROMPTS / "team-go.md": "my template"})
    (AGENTS / "team-worker.md").unlink()
    revise("critic", "A newer prompt.")
    return ["refresh"]


def cleanup_of_everything():
    team("export", "--pack", "duo")
    write_files(ROOT, {"agents/mine.md": "my own agent", "prompts/mine.md": "my own template"})
    return ["cleanup"]


def stop_at(write, number):
    writes = itertools.count()
    return lambda: before_each_write(lambda _: next(writes) == write and os.kill(os.getpid(), number))


def interruptions(arguments, number):
    """Leaves the folder as each cut-off run leaves it, and at last as a whole run does."""
    shutil.copytree(".", "../start")
    for write in itertools.count():
        for path in list(Path().iterdir()):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copytree("../start", ".", dirs_exist_ok=True)
        code, said = forked(arguments, stop_at(write, number))
        if code == 0:
            assert write > 5
            return
        assert code in (-number, 128 + number, 1), said
        yield


SCENARIOS = [first_export, export_that_updates_creates_and_removes, refresh_over_edits, cleanup_of_everything]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_after_a_kill_running_again_finishes_the_job(scenario):
    arguments = scenario()
    mine = {content for content in snapshot(ROOT).values() if content.startswith(b"my ")}
    ends = []
    for _ in interruptions(arguments, signal.SIGKILL):
        assert mine <= set(snapshot(ROOT).values())
        assert all(path.read_text().startswith(("my ", "---\n")) for path in ROOT.rglob("*.md"))
        if LOCK.exists():
            assert "delete this file" in team(*arguments, code=1).stderr
            LOCK.unlink()
        team(*arguments)
        ends.append(snapshot(ROOT))
    assert all(end == snapshot(ROOT) for end in ends)
    assert mine <= set(snapshot(ROOT).values())


def first_sync():
    team("export", "critic")
    want({"hosts": ["pi-tintinweb", "claude-code"], "personas": ["scout"]})
    return ["sync"]


def upgrade_that_renames_backs_up_and_drops_a_host():
    want({"hosts": ["pi-tintinweb", "claude-code"], "personas": ["scout", "critic"]})
    run("sync")
    SCOUT.write_text("my edit")
    write_files(CATALOG, {"review/judge.md": persona_text(renamed_from="critic")})
    make_catalog(EXTRA.replace("[critic]", "[judge]"))
    (CATALOG / "review/critic.md").unlink()
    want({"packs": ["solo"], "personas": ["scout"]})
    return ["sync", "--upgrade"]


def upgrade_that_renames_a_writer():
    make_catalog("")
    want({})
    run("sync")
    (CATALOG / "build/worker.md").unlink()
    write_files(CATALOG, {"build/maker.md": persona_text(tools="read, bash, edit, write", renamed_from="worker")})
    return ["sync", "--upgrade"]


def sync_that_passes_files_to_another_prefix():
    make_catalog("prefixed: false")
    want({"personas": ["scout"]})
    run("sync")
    want({"personas": ["scout"], "prefix": "other"}, agents={"scout": {"append": "Cents."}})
    return ["sync"]


@pytest.mark.parametrize(
    "scenario",
    [
        first_sync,
        upgrade_that_renames_backs_up_and_drops_a_host,
        upgrade_that_renames_a_writer,
        sync_that_passes_files_to_another_prefix,
    ],
)
def test_after_a_kill_syncing_again_finishes_the_job(scenario, project):
    arguments, ends, lock = scenario(), [], "persona-catalog.lock"
    start = snapshot(project)
    for _ in interruptions(arguments, signal.SIGKILL):
        assert (b"my edit" in start.values()) == (b"my edit" in snapshot(project).values())
        assert snapshot(project).get(lock) == start.get(lock) or run("sync", "--check").exit_code == 0
        for mutex in project.rglob(".*-personas.lock"):
            mutex.unlink()
        assert (again := run(*arguments)).exit_code == 0, again.output
        ends.append(snapshot(project))
    assert all(end == snapshot(project) for end in ends)
    assert run("sync", "--check").exit_code == 0


def test_a_killed_export_can_also_be_followed_by_a_newer_one_and_cleaned_up():
    arguments = export_that_updates_creates_and_removes()
    for _ in interruptions(arguments, signal.SIGKILL):
        LOCK.unlink(missing_ok=True)
        revise("scout", "A still newer prompt.")
        assert actions("export")[SCOUT.name] == "update"
        team("cleanup")
        assert snapshot(ROOT) == {}
        revise("scout", "A newer prompt.")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=["SIGTERM", "Ctrl-C"])
def test_a_signal_releases_the_lock(number):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        for _ in interruptions(refresh_over_edits(), number):
            assert not [*ROOT.rglob("*.lock"), *ROOT.rglob("*.tmp")]
            assert b"my edit" in snapshot(ROOT).values()
    finally:
        signal.signal(signal.SIGINT, previous)
    assert not LOCK.exists()
