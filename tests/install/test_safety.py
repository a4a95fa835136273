"""Bad manifests, links, locks, and folders that cannot be written."""

import ctypes
import json
import os
import resource
import subprocess
from pathlib import Path

import pytest

from tests.install.harness import (
    AGENTS,
    CATALOG,
    LOCK,
    MANIFEST,
    SCOUT,
    actions,
    agents,
    before_each_write,
    entries,
    forked,
    revise,
    team,
)
from tests.support import COMMAND, snapshot, write_files

COMMANDS = ("preview", "export", "refresh", "cleanup")


def listing(*filenames, **keys):
    files = [{"filename": name, "hash": "0" * 64, "tools": []} for name in filenames]
    return json.dumps({"schema": 1, "host": "pi-tintinweb", "files": files} | keys).encode()


BAD_MANIFESTS = {
    "empty": (b"", "not JSON"),
    "conflict": (b'{\n<<<<<<< HEAD\n"schema": 1}', ".team-personas.json:2:"),
    "list": (b"[]", "not a JSON object"),
    "binary": (b'{"a": "\xff"}', "not UTF-8"),
    "deep": (b"[" * 500_000, "nested too deeply"),
    "huge": (listing() + b" " * 2**24, "16 MiB"),
    "newer": (listing(schema=3), "Upgrade"),
    "no number": (listing(schema=None), "invalid: `schema`"),
    "no files": (listing(files=None), "`files`"),
    "no tools": (listing(files=[{"filename": "team-a.md", "hash": ""}]), "no `tools`"),
    "surrogate": (listing("team-a.md", profile="\ud800"), "not UTF-8"),
    "twice": (listing("team-a.md", "team-a.md"), "twice"),
    **{
        name: (listing(name), "not a plain file name")
        for name in ("../x", "/x", "team-/../../x", "team-a\\..\\x", "mine.md", "team-a.md\n", "team-\0")
    },
}


@pytest.mark.parametrize(("content", "said"), BAD_MANIFESTS.values(), ids=map(ascii, BAD_MANIFESTS))
def test_a_bad_manifest_stops_every_command(project, content, said):
    team("export")
    write_files(project, {MANIFEST: content, ".pi/x": "mine"})
    before = snapshot(project)
    for command in COMMANDS:
        assert said in team(command, code=1).stderr
    assert snapshot(project) == before


def test_deleting_a_bad_manifest_and_exporting_adopts_the_files():
    team("export")
    MANIFEST.unlink()
    assert set(agents("export").values()) == {"adopt"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_as_windows_saves_it(encoding):
    team("export")
    MANIFEST.write_text(MANIFEST.read_text(), encoding, newline="\r\n")
    assert set(actions("cleanup").values()) == {"remove"}


def test_a_manifest_for_another_folders_host_needs_the_flag():
    write_files(Path(), {MANIFEST: listing("team-scout.md", host="codex")})
    assert "--host" in team("refresh", code=1).stderr
    assert actions("refresh", "--host", "pi-example", "--allow-widening") == {SCOUT.name: "create"}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("place", [Path(".pi"), AGENTS, MANIFEST], ids=str)
def test_a_link_that_leaves_the_project_is_refused(tmp_path, place, command):
    team("export")
    place.rename(tmp_path / "outside")
    place.symlink_to(tmp_path / "outside")
    revise("scout", "A newer prompt.")
    before = snapshot(tmp_path)
    assert "is a link" in team(command, code=1).stderr
    assert snapshot(tmp_path) == before


def test_a_file_on_the_way_is_refused():
    Path(".pi").write_text("mine")
    assert ".pi: it is not a folder" in team("export", code=1).stderr


def test_the_global_folder_may_be_a_dotfile_managers_link(tmp_path, home):
    (tmp_path / "dotfiles").mkdir()
    (home / ".pi").symlink_to(tmp_path / "dotfiles")
    team("export", "scout", "--scope", "global")
    assert (tmp_path / "dotfiles/agent/agents/team-scout.md").exists()


def test_a_link_in_the_temporary_files_place_is_not_written_through():
    write_files(Path(), {"mine": "mine", AGENTS / "other": ""})
    (AGENTS / ".team-personas.tmp").symlink_to("../../mine")
    team("export")
    assert Path("mine").read_text() == "mine"


def test_a_lock_is_named_and_never_deleted(project):
    team("export")
    LOCK.write_text("`export`, process 4242 on elsewhere")
    before = snapshot(project)
    for command in COMMANDS[1:]:
        said = team(command, code=1).stderr
        assert all(part in said for part in (str(LOCK), "process 4242", "delete this file"))
    team("preview")
    assert snapshot(project) == before


def test_twenty_exports_at_once():
    names = [("scout", "critic", "worker")[number % 3] for number in range(20)]
    start = [*COMMAND, "export", "--catalog", CATALOG]
    runs = [
        subprocess.Popen([*start, name], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) for name in names
    ]
    results = [(name, run.communicate()[1], run.returncode) for name, run in zip(names, runs, strict=True)]
    for _, said, code in results:
        assert code == 0 or (code == 1 and ("is locked by" in said or "another run changed" in said)), said
    done = {f"team-{name}.md" for name, _, code in results if code == 0}
    assert done
    assert set(entries()) == done == set(snapshot(AGENTS)) - {MANIFEST.name}
    assert set(actions("refresh").values()) == {"unchanged"}


def test_an_edit_made_during_the_run_survives():
    team("export")
    revise("scout", "A newer prompt.")
    code, said = forked(
        ["refresh"], lambda: before_each_write(lambda path: ".tmp" in path and SCOUT.write_text("mine"))
    )
    assert (code, SCOUT.read_text()) == (1, "mine")
    assert "changed during this run" in said
    team("cleanup", code=1)


def as_an_ordinary_user():
    """Permissions do not bind root. The clone's owner can still import from it, whatever folder it is in."""
    if os.getuid() == 0:
        os.environ["HOME"], owner = "nowhere", Path(__file__).stat().st_uid
        for path in (Path(".."), *Path("..").rglob("*")):
            os.chown(path, owner, -1)
        os.setuid(owner)
        version_3, no_capabilities = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(version_3, no_capabilities) == 0


@pytest.mark.parametrize("command", COMMANDS[1:])
@pytest.mark.parametrize(
    ("path", "mode"), [(AGENTS, 0o555), (SCOUT, 0o000)], ids=["read-only folder", "unreadable file"]
)
def test_missing_permissions(project, command, path, mode):
    team("export")
    revise("scout", "A newer prompt.")
    before = snapshot(project)
    path.chmod(mode)
    code, said = forked([command], as_an_ordinary_user)
    path.chmod(0o755)
    assert (code, snapshot(project)) == (1, before)
    assert "Permission denied" in said
    assert str(path) in said


@pytest.mark.parametrize(("room", "named"), [(0, LOCK), (100, MANIFEST), (2000, SCOUT)])
def test_running_out_of_space(room, named):
    team("export")
    SCOUT.write_text("mine")
    revise("scout", "A long prompt. " * 500)
    code, said = forked(["refresh"], lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert (code, SCOUT.read_text()) == (1, "mine")
    assert f"{named}: File too large" in said
    assert set(snapshot(AGENTS)) == {MANIFEST.name, *entries()}
    team("refresh")
    assert (AGENTS / "team-scout.md.bak").read_text() == "mine"
