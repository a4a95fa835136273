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
)
from tests.support import persona_text, snapshot, write_files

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
    shutil.copytree(ROOT, "../start")
    for write in itertools.count():
        shutil.rmtree(ROOT)
        shutil.copytree("../start", ROOT)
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
