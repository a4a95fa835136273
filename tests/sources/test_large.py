"""A large git source costs only what the catalog needs, and leaves nothing behind."""

import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest

from persona_catalog.problems import ProblemError
from persona_catalog.sources import cache, fetch, read_source
from tests.curate.helpers import commit
from tests.repositories import PROJECT
from tests.support import COMMAND, persona_text, write_catalog, write_files

NOISE = random.Random(0).randbytes(2**20)


@pytest.fixture
def address(project, monkeypatch):
    monkeypatch.setattr(fetch, "MAX_FETCHED_BYTES", 2**19)
    return f"git+{project.as_uri()}"


@pytest.mark.parametrize("is_ours", [True, False])
def test_an_unrelated_file_is_not_fetched(project, address, is_ours):
    write_catalog(project / "personas") if is_ours else write_files(project, PROJECT)
    commit(write_files(project, {"video.bin": NOISE}))
    assert len(read_source(address).catalog().personas) == 1


def test_fetching_stops_at_the_limit(project, address):
    commit(write_files(project, PROJECT | {".claude/skills/notes/video.bin": NOISE}))
    with pytest.raises(ProblemError, match="passes the limit"):
        read_source(address)


@pytest.mark.posix
def test_a_server_that_does_not_filter_is_read_too(project, monkeypatch):
    commit(write_files(project, PROJECT))
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
    monkeypatch.setenv("GIT_SSH_COMMAND", "sh -c 'eval \"$2\"' --")
    assert list(read_source(f"git+ssh://localhost{project}").catalog().personas) == ["helper"]


@pytest.mark.posix
def test_a_request_to_stop_leaves_no_scratch_folder(project, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    stalls = {"TMPDIR": str(scratch), "GIT_SSH_VARIANT": "simple", "GIT_SSH_COMMAND": f"touch {project}/on; cat >&2 #"}
    command = [*COMMAND, "list", "--catalog", "git+ssh://localhost/a"]
    with subprocess.Popen(command, env=os.environ | stalls) as process:
        while not Path("on").exists():
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
    assert (process.returncode, list(scratch.iterdir())) == (128 + signal.SIGTERM, [])


def test_the_cache_drops_what_was_used_longest_ago(project, home, monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 25_000)
    revisions = []
    for number in range(4):
        write_catalog(project, {"a/b": persona_text(str(number) * 10_000)})
        revisions.append(read_source(".", keep=True).revision)
        for file in (home / ".cache/persona-catalog").iterdir():
            os.utime(file, (0, file.stat().st_mtime - 10))
    assert [bool(cache.recall(".", revision)) for revision in revisions] == [False, False, True, True]
