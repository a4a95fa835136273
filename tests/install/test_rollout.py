"""Retiring an item, and learning of a newer release."""

import json
import shutil

import pytest

from tests.curate.helpers import commit, git
from tests.install.harness import CATALOG, revise, team, want
from tests.skills import command_text
from tests.support import run, write_files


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


@pytest.mark.parametrize(("pinned", "newer"), [("v1.2.0", "v1.10.0"), ("v1.10.0", None), ("v1", None), ("main", None)])
def test_a_check_for_upgrades_names_a_newer_tag(pinned, newer):
    commit(CATALOG)
    for tag in ("v1", "v1.2.0", "v1.9.0", "v1.10.0", "v2.0.0-rc1", "docs-5"):
        git(CATALOG, "tag", tag)
    want({"catalog": (address := f"git+{CATALOG.resolve().as_uri()}@{pinned}")})
    run("sync")
    result = run("sync", "--upgrade", "--check", "--json")
    assert (result.exit_code, json.loads(result.stdout)["newer_tags"]) == (0, {address: newer} if newer else {})
