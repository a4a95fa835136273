"""A git source works whatever its hash and its branch's name, and whatever the user's git would make by default."""

import json
import shutil
from pathlib import Path

import pytest

from tests.curate.helpers import commit, git
from tests.install.harness import SCOUT, want
from tests.support import persona_text, run, write_catalog, write_files

pytestmark = pytest.mark.usefixtures("project")


@pytest.fixture(params=[("sha1", "sha1", 2), ("sha1", "sha256", 2), ("sha256", "sha1", 2), ("sha256", "sha256", 0)])
def repository(request, tmp_path, home, monkeypatch):
    """Two commits, on a branch with the name that the user's git gives a new one."""
    algorithm, default, protocol = request.param
    folder = write_catalog(tmp_path / "agents", {"research/scout": persona_text("First.")})
    git(folder, "init", f"--object-format={algorithm}")
    commit(folder)
    revise(folder, "Second.")
    settings = f"[init]\ndefaultBranch=main\ndefaultObjectFormat={default}\n[protocol]\nversion={protocol}\n"
    write_files(home, {".gitconfig": settings})
    monkeypatch.setenv("GIT_DEFAULT_HASH", default)
    return folder


def revise(folder, body):
    commit(write_files(folder, {"research/scout.md": persona_text(body)}))


def succeed(*arguments):
    result = run(*arguments)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.parametrize("digits", [7, 40, 64])
def test_export_takes_a_commit(repository, digits):
    first = git(repository, "rev-parse", "HEAD~1")
    succeed("export", "--host", "pi-tintinweb", "--catalog", f"git+{repository.as_uri()}@{first[:digits]}")
    assert "First." in SCOUT.read_text()


def test_sync_and_upgrade_find_the_locked_commit_with_an_empty_cache(repository, home):
    want({"catalog": f"git+{repository.as_uri()}"})
    succeed("sync")
    [pin] = json.loads(Path("persona-catalog.lock").read_text())["sources"]
    assert pin["commit"] == git(repository, "rev-parse", "HEAD")
    revise(repository, "Third.")
    shutil.rmtree(home / ".cache")
    SCOUT.unlink()
    succeed("sync")
    assert "Second." in SCOUT.read_text()
    shutil.rmtree(home / ".cache")
    assert "-   Second." in succeed("sync", "--upgrade")
    assert "Third." in SCOUT.read_text()


def test_diff_takes_an_address_or_a_ref(repository):
    address, first = f"git+{repository.as_uri()}", git(repository, "rev-parse", "--short", "HEAD~1")
    assert "-   First.\n+   Second." in succeed("diff", f"{address}@{first}", "--catalog", f"{address}@main")
    assert "-   First.\n+   Second." in succeed("diff", first, "--catalog", repository)


@pytest.mark.parametrize("ref", ["v9", "0123456", "0" * 39 + "1", "0" * 63 + "1"])
def test_a_missing_ref_is_named_as_the_cause(repository, ref):
    result = run("check", "--catalog", f"git+{repository.as_uri()}@{ref}")
    assert f"no branch, tag or commit `{ref}`" in result.stderr
