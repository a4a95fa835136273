"""A command loads only what it needs."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("arguments", "spared"),
    [
        (["--help"], {"pydantic", "yaml", "mkdocs"}),
        (
            ["export", "--host", "claude-code"],
            {"mkdocs", "jinja2", "markdown_it", "urllib.request", "rapidfuzz", "persona_catalog.library.hidden"},
        ),
    ],
)
def test_heavy_modules_stay_unloaded(project, arguments, spared):
    command = [sys.executable, "-X", "importtime", "-m", "persona_catalog", *arguments]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "click" in loaded
    assert not loaded & spared
