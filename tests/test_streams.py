"""Text that the locale's encoding cannot hold."""

import os
import subprocess

import pytest

from tests.support import COMMAND, persona_text, write_catalog

TEXT = "Looks → 日本語."


@pytest.fixture(autouse=True)
def catalogs(project):
    write_catalog(project / "old")
    write_catalog(project / "new", {"research/scout": persona_text(TEXT, description=TEXT)})


@pytest.mark.parametrize("encoding", ["cp1252", "latin-1"])
@pytest.mark.parametrize("command", ["list", "diff old", "preview --diff --host claude-code"])
def test_a_pipe_gets_utf8(command, encoding):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    done = subprocess.run([*COMMAND, *command.split(), "--catalog", "new"], env=environment, capture_output=True)
    assert (done.returncode, "日本語" in done.stdout.decode()) == (0, True), done.stderr


@pytest.mark.posix
def test_a_terminal_has_the_rest_spelled_out():
    screen, terminal = os.openpty()
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    subprocess.run([*COMMAND, "list", "--catalog", "new"], env=environment, stdout=terminal, check=True)
    shown = os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)
    assert rb"\u2192" in shown
