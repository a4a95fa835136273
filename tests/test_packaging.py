"""The tool as a user gets it: installed outside the checkout. Only its dependencies come from this environment."""

import json
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.support import ROOT, write_catalog


def call(*words, **options):
    return subprocess.run(words, check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository") / "tool"
    shutil.copytree(ROOT, folder, symlinks=True, ignore=shutil.ignore_patterns(".*", "site", "__pycache__"))
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for words in (("init",), ("add", "."), (*identity, "commit", "-m", "Start")):
        call("git", *words, cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_builds_the_bundled_catalog_and_another(repository, project, tmp_path, source):
    environment, offline = tmp_path / "environment", ("--no-deps", "--no-build-isolation", "--no-index")
    call(sys.executable, "-m", "venv", "--without-pip", environment)
    packages = next(environment.glob("lib/*/site-packages"))
    # A plain path entry lends the dependencies, and not the editable install, which is a .pth file of its own.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    pip = (environment / "bin/python", "-m", "pip")
    requirement = f"git+{repository.as_uri()}"
    if source == "wheel":
        call(*pip, "wheel", *offline, "--wheel-dir", tmp_path, repository)
        requirement = next(tmp_path.glob("*.whl"))
    call(*pip, "install", *offline, "--ignore-installed", requirement)
    where = call(
        environment / "bin/python", "-c", "from persona_catalog.library.catalog import BUNDLED; print(BUNDLED)"
    )
    assert where.startswith(str(packages))

    call(environment / "bin/persona-catalog", "build")
    call(environment / "bin/persona-catalog", "build", "--catalog", write_catalog(tmp_path / "team"), "--out", "other")
    call(environment / "bin/persona-catalog", "init", "starter", "--tool-url", "https://example.invalid/tool.git")

    prefixes = [json.loads((project / site / "manifest.json").read_text())["prefix"] for site in ("site", "other")]
    assert prefixes == ["crew", "team"]
    assert (project / "site/personas/scout/index.html").is_file()
    assert list(project.glob("starter/.github/workflows/*.yml"))
