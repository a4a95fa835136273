import hashlib
import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from tests.support import COMMAND, ROOT, persona_text, run, write_catalog, write_files


@pytest.fixture
def served(project, tmp_path):
    """A server for `project`, run from a copy of the package so that a test can edit its templates."""
    shutil.copytree(ROOT / "catalog", tmp_path / "package")
    write_catalog(project / "personas")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "package")}
    with subprocess.Popen([*COMMAND, "serve", "--port", str(port)], env=environment, stderr=subprocess.PIPE) as server:
        yield f"http://127.0.0.1:{port}/"
        server.terminate()
        assert server.communicate()[1].count(b"Traceback") == 0
    assert server.returncode == 0


def eventually(url, words):
    for _ in range(600):
        with suppress(OSError), urlopen(url) as response:
            if words in (page := response.read().decode()):
                return page
        time.sleep(0.05)
    pytest.fail(f"{url} never showed {words}")


def test_an_edit_to_a_persona_the_catalog_or_a_template_shows(served, project, tmp_path):
    page = served + "personas/scout/"
    assert "livereload(" in eventually(page, "Report what you find.")
    eventually(served + "agents/opencode/team-scout.md", "Report what you find.")
    write_files(project, {"personas/research/scout.md": persona_text("Edited.")})
    eventually(page, "Edited.")
    assert "Edited." in urlopen(served + "agents/opencode/team-scout.md").read().decode()
    write_files(project, {"personas/catalog.yml": "title: Renamed\nprefix: team"})
    eventually(page, "Renamed")
    template = tmp_path / "package/persona_catalog/templates/pages/persona.html"
    template.write_text(template.read_text() + "A new line.")
    eventually(page, "A new line.")
    assert not (project / "site").exists()


def test_a_broken_catalog_shows_its_problems_until_it_is_mended(served, project):
    eventually(served, "scout")
    write_files(project, {"personas/research/scout.md": persona_text(tools="raed")})
    assert "livereload(" in eventually(served, "unknown tool `raed`")
    write_files(project, {"personas/research/scout.md": persona_text(description="Mended.")})
    eventually(served, "Mended.")


def test_downloads_search_and_the_404_page_are_served(served):
    bundle = json.loads(eventually(served + "manifest.json", "bundles"))["bundles"][0]
    assert hashlib.sha256(urlopen(served + bundle["path"]).read()).hexdigest() == bundle["sha256"]
    eventually(served + "pagefind/pagefind.js", "search")
    with pytest.raises(HTTPError) as caught:
        urlopen(served + "personas/nobody/")
    assert b"Page not found" in caught.value.read()


def test_a_port_that_is_taken_is_named(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("serve", "--port", taken.getsockname()[1])
    assert result.exit_code == 1
    assert "the port is in use" in result.stderr


@pytest.fixture
def own_assets(project):
    config = "site_name: x\ntheme: persona-catalog\nplugins: [persona-catalog]\n"
    write_files(project, {"mkdocs.yml": config, "docs/a.md": "# A", "docs/assets/mine.css": "/* mine */"})


def test_our_assets_are_served_beside_the_sites_own(own_assets, served):
    eventually(served + "assets/mine.css", "mine")
    assert b".pc" in urlopen(served + "assets/catalog.css").read()
