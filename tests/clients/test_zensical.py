"""The manual's way to put the catalog below a site that the real Zensical builds."""

import sys
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from tests.clients.launch import INSTALLED
from tests.clients.sandbox import run_served
from tests.sites import Document, broken_links
from tests.support import ROOT, run, write_catalog, write_files
from tests.test_manual import BLOCK

pytestmark = pytest.mark.clients

BLOCKS = BLOCK.findall((ROOT / "docs/branding.md").read_text())
[COMMANDS] = [code for language, _, code in BLOCKS if language == "bash"]
ADDRESS = "https://docs.acme.example/agents/"
SETTINGS = {
    "zensical.toml": next(code for _, title, code in BLOCKS if title == "zensical.toml"),
    "mkdocs.yml": f"site_name: Platform\nnav: [index.md, Agents: '{ADDRESS}']",
}


@pytest.mark.parametrize("file", SETTINGS)
def test_the_catalog_goes_below_its_site_and_can_be_built_again(project, home, file):
    zensical = INSTALLED / "zensical/bin"
    assert zensical.exists(), f"no Zensical in {INSTALLED}: run tests/clients/install"
    write_catalog(project / "personas", extra="hosts: claude-code")
    write_files(project, {file: SETTINGS[file], "docs/index.md": "# Platform"})
    env = {"HOME": str(home), "PATH": f"{Path(sys.executable).parent}:{zensical}:/usr/bin:/bin", "LANG": "C.UTF-8"}
    for _ in range(2):
        done = run_served(["bash", "-ec", COMMANDS], env, project, BaseHTTPRequestHandler)
        assert done.returncode == 0, done.stdout
    site = project / "site"
    assert "zensical-0.1.6" in (site / "index.html").read_text()
    assert ADDRESS in Document(site / "index.html").links
    assert (site / "agents/pagefind/pagefind.js").is_file()
    assert list(broken_links(site, "agents/**/index.html")) == []
    exported = run("export", "--catalog", site / "agents", "--host", "claude-code")
    assert exported.exit_code == 0, exported.output
