"""A downloaded bundle is managed like an export."""

import os
import zipfile
from pathlib import Path

import pytest

from persona_catalog.hosts import HOSTS
from tests.install.harness import AGENTS, CATALOG, SCOUT, actions, revise, team
from tests.support import run, snapshot, write_files

SITE = Path("../site")


@pytest.fixture(autouse=True)
def site(catalog):
    result = run("build", "--catalog", CATALOG, "--out", SITE)
    assert result.exit_code == 0, result.output


def bundle(name, host="pi-tintinweb"):
    with zipfile.ZipFile(SITE / f"bundles/{host}/{name}.zip") as archive:
        return {path: archive.read(path) for path in archive.namelist() if not path.endswith("/")}


def unzip(name):
    """As `unzip -n` does."""
    write_files(
        Path(".pi"), {path: content for path, content in bundle(name).items() if not Path(".pi", path).exists()}
    )


def test_a_bundle_and_an_export_are_the_same_bytes():
    for host in HOSTS.values():
        scope = "global" if host.read_only_run else "project"
        folder = host.global_root(os.environ) if host.read_only_run else Path(host.project_root)
        for name, flags in (("all", []), ("duo", ["--pack", "duo"]), ("profile-cheap", ["--profile", "cheap"])):
            team("export", "--host", host.id, "--scope", scope, *flags)
            assert snapshot(folder) == bundle(name, host.id), (host.id, name)
            team("cleanup", "--host", host.id, "--scope", scope)


def test_an_unzipped_bundle_keeps_its_profile_through_refresh_and_is_cleaned_up(project):
    unzip("profile-cheap")
    revise("scout", "A newer prompt.")
    assert actions("refresh")[SCOUT.name] == "update"
    assert "local/small" in SCOUT.read_text()
    team("cleanup")
    assert snapshot(project) == {}


def test_a_second_bundle_over_a_first_is_left_alone_until_it_is_adopted(project):
    unzip("solo")
    unzip("duo")
    before = snapshot(project)
    assert "`export --pack duo`" in team("refresh").stderr
    assert set(actions("export", "critic").values()) == {"unchanged"}
    assert snapshot(project) == before
    assert "team-scout.md, team-worker.md" in team("cleanup").stderr
    assert set(snapshot(AGENTS)) == {"team-scout.md", "team-worker.md"}
    assert actions("export", "--pack", "duo")[SCOUT.name] == "adopt"
    team("cleanup")
    assert snapshot(project) == {}
