"""Retiring an item, and learning of a newer release."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.curate.helpers import commit, git
from tests.install.harness import CATALOG, revise, team, want
from tests.skills import command_text
from tests.support import ROOT, run, write_files
from tests.test_manual import BLOCK


def test_each_install_command_prints_why_an_installed_item_is_deprecated():
    revise("scout", deprecated="Use critic.")
    write_files(CATALOG, {"_commands/old.md": command_text(brings=None, deprecated="Use go.")})
    shutil.copytree(CATALOG, "personas")
    assert "deprecated" not in team("export", "critic").stderr
    exported, refreshed = team("export"), team("refresh")
    team("cleanup")
    want({})
    for result in (exported, refreshed, run("sync"), run("sync"), run("status")):
        assert "scout: deprecated: Use critic." in result.stderr and "old: deprecated: Use go." in result.stderr


def test_the_text_is_listed_and_cannot_turn_a_terminals_line_around():
    revise("scout", deprecated='"Gone \\u202e soon."')
    assert "Deprecated: Gone \\u202e soon." in team("list").stdout


@pytest.mark.parametrize(("pinned", "newer"), [("v1.2.0", "v1.10.0"), ("v1.10.0", None), ("v1", None), ("main", None)])
def test_a_check_for_upgrades_names_a_newer_tag(pinned, newer):
    commit(CATALOG)
    for tag in ("v1", "v1.2.0", "v1.9.0", "v1.10.0", "v2.0.0-rc1", "docs-5"):
        git(CATALOG, "tag", tag)
    want({"catalog": (address := f"git+{CATALOG.resolve().as_uri()}@{pinned}")})
    run("sync")
    result = run("sync", "--upgrade", "--check", "--json")
    assert result.exit_code == 0
    assert json.loads(result.stdout)["newer_tags"] == ({address: address.replace(pinned, newer)} if newer else {})


@pytest.mark.posix
def test_the_manuals_workflow_proposes_an_upgrade_that_can_be_reverted(project, tmp_path):
    commit(CATALOG)
    git(CATALOG, "tag", "v1")
    want({"catalog": f"git+{CATALOG.resolve().as_uri()}@v1"})
    run("sync")
    commit(project)
    git(project, "init", "--quiet", "--bare", tmp_path / "origin")
    git(project, "remote", "add", "origin", tmp_path / "origin")
    revise("scout", tools="read, bash")
    commit(CATALOG)
    git(CATALOG, "tag", "v2")

    write_files(tmp_path, {"bin/gh": '#!/bin/sh\necho "$@" > "$RUNNER_TEMP/asked"\n'})
    (tmp_path / "bin/gh").chmod(0o755)
    path = os.pathsep.join((str(tmp_path / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]))
    workflow = yaml.safe_load(BLOCK.findall((ROOT / "docs/pinning-in-ci.md").read_text())[-1][2])
    for step in workflow["jobs"]["upgrade"]["steps"][-2:]:
        shell = [sys.executable, "-c"] if step.get("shell") == "python" else ["bash", "-ec"]
        subprocess.run([*shell, step["run"]], env=os.environ | {"PATH": path, "RUNNER_TEMP": str(tmp_path)}, check=True)

    assert "with more power" in (tmp_path / "asked").read_text() and "## Widening" in (tmp_path / "body.md").read_text()
    assert "@v2" in Path("persona-catalog.json").read_text()
    assert (tmp_path / "origin/refs/heads/upgrade-agents").exists()
    git(project, "revert", "--no-edit", "HEAD")
    assert "@v1" in Path("persona-catalog.json").read_text() and run("sync", "--check").exit_code == 0
