"""Every combination of source, manifest and disk, under each command."""

import os
from pathlib import Path

import pytest

from tests.install.harness import AGENTS, CATALOG, SCOUT, actions, entries, make_catalog, revise, team
from tests.support import snapshot

MINE = b"my own words\n"
#     source    manifest    on disk   export       refresh      cleanup
TABLE = """
      wanted    listed      link      refuse       refuse       refuse
      wanted    listed      folder    refuse       refuse       refuse
      wanted    listed      pipe      refuse       refuse       refuse
      gone      listed      link      refuse       refuse       refuse
      gone      listed      folder    refuse       refuse       refuse
      wanted    unlisted    absent    create       ignore       ignore
      wanted    unlisted    source    adopt        ignore       ignore
      wanted    unlisted    edited    refuse       ignore       ignore
      wanted    unlisted    link      refuse       ignore       ignore
      wanted    listed      absent    create       create       forget
      wanted    listed      same      unchanged    unchanged    remove
      wanted    listed      source    unchanged    unchanged    refuse
      wanted    listed      clean     update       update       remove
      wanted    listed      edited    refuse       update       refuse
      gone      listed      absent    forget       forget       forget
      gone      listed      clean     remove       keep         remove
      gone      listed      edited    refuse       keep         refuse
"""
CASES = [
    (*row[:3], command, action)
    for row in map(str.split, TABLE.strip().splitlines())
    for command, action in zip(("export", "refresh", "cleanup"), row[3:], strict=True)
]


def arrange(source, manifest, disk):
    """`clean` is an older export. `source` is the current text, and `same` is both. Returns the current text."""
    make_catalog(extra="")
    team("export", "critic", *(["scout"] if manifest == "listed" else []))
    if disk != "same":
        revise("scout", "A newer prompt.")
    current = team("show", "scout").stdout_bytes
    if source == "gone":
        (CATALOG / "research/scout.md").unlink()
    if disk not in ("clean", "same"):
        SCOUT.unlink(missing_ok=True)
    if disk in ("source", "edited"):
        SCOUT.write_bytes(current if disk == "source" else MINE)
    elif disk == "link":
        Path("elsewhere.md").write_bytes(current)
        SCOUT.symlink_to("../../elsewhere.md")
    elif disk == "folder":
        SCOUT.mkdir()
    elif disk == "pipe":
        os.mkfifo(SCOUT)
    return current


@pytest.mark.parametrize(("source", "manifest", "disk", "command", "action"), CASES)
def test_each_row(project, source, manifest, disk, command, action):
    current = arrange(source, manifest, disk)
    before, entry, code = snapshot(project), entries().get(SCOUT.name), int(action == "refuse")
    inode = os.path.lexists(SCOUT) and SCOUT.lstat().st_ino

    if command == "export":
        assert actions("preview", code=code)[SCOUT.name] == action
        assert snapshot(project) == before
    if command == "cleanup" and action == "refuse":
        assert SCOUT.name in team("cleanup", code=1).stderr
        assert snapshot(project) == before
    else:
        assert actions(command, code=code).get(SCOUT.name, "ignore") == action

    if action in ("create", "update", "adopt", "unchanged"):
        assert SCOUT.read_bytes() == current
        assert actions("cleanup")[SCOUT.name] == "remove"
    elif action in ("remove", "forget"):
        assert not SCOUT.exists()
        assert SCOUT.name not in entries()
    else:
        assert (os.path.lexists(SCOUT) and SCOUT.lstat().st_ino) == inode
        assert snapshot(project).get(str(SCOUT)) == before.get(str(SCOUT))
        assert entries().get(SCOUT.name) == entry
    backups = [path.read_bytes() for path in AGENTS.glob("*.bak*")]
    assert backups == ([MINE] if (disk, action) == ("edited", "update") else [])
