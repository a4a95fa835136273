"""The plugin in a site that a team already has."""

import subprocess
import sys

import pytest

from tests.sites import Document, broken_links
from tests.support import persona_text, snapshot, write_catalog, write_files

DOCS = {"docs/index.md": "# Home", "docs/guide.md": "# Guide\n\n[Home](index.md)"}


def mkdocs(project, config):
    write_files(project, {"mkdocs.yml": f"site_name: Platform\n{config}", **DOCS})
    return subprocess.run([sys.executable, "-m", "mkdocs", "build", "--strict"], capture_output=True, text=True)


@pytest.mark.parametrize("settings", ["theme: readthedocs", "theme: readthedocs\nuse_directory_urls: false"])
def test_the_catalog_joins_a_site_in_its_theme_and_changes_none_of_its_pages(project, settings):
    write_catalog(project / "agents", {"a/scout": persona_text("{{ x }} <script>alert(1)</script>")})
    settings += "\nnav: [index.md, guide.md]\nplugins:\n  - search\n"
    mkdocs(project, settings)
    before = snapshot(project / "site")
    done = mkdocs(project, settings + "  - persona-catalog: {catalog: agents, path: /team/agents/}")
    assert done.returncode == 0, done.stderr
    after = snapshot(project / "site")
    changed = {path for path in before if before[path] != after[path]}
    assert changed <= {"search/search_index.json", "sitemap.xml", "sitemap.xml.gz", "index.html"}
    assert before["index.html"].split(b"Build Date")[0] == after["index.html"].split(b"Build Date")[0]
    assert all(path.startswith(("team/agents/", ".")) for path in after.keys() - before.keys())
    page = project / "site/team/agents/personas/scout/index.html"
    assert "wy-nav-side" in page.read_text()
    assert "{{ x }} <script>alert(1)</script>" in Document(page).text
    assert "<script>alert" not in page.read_text()
    assert [
        link for _, link in broken_links(project / "site", "team/**/*.html") if link.endswith((".html", ".md"))
    ] == []


def test_the_front_page_can_be_put_in_the_navigation(project):
    done = mkdocs(project, "plugins: [persona-catalog]\nnav: [index.md, guide.md, catalog/index.md]")
    assert done.returncode == 0, done.stderr
    assert "catalog/" in Document(project / "site/index.html").links


@pytest.mark.parametrize(
    ("path", "words"), [("guide", "the catalog also has `guide/index.html`"), ("../up", "is not valid")]
)
def test_a_path_that_is_taken_or_leaves_the_site_is_refused(project, path, words):
    done = mkdocs(project, f"plugins:\n  - persona-catalog: {{path: {path}}}")
    assert done.returncode == 1
    assert words in done.stderr
    assert "Traceback" not in done.stderr
