import hashlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from tests.support import COMMAND, ROOT, persona_text, run, write_catalog, write_files

OUR_THEME = "site_name: x\ntheme: persona-catalog\nplugins: [persona-catalog]\n"


@contextmanager
def serving(plain_mkdocs=False, *arguments, **variables):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    ours = [*COMMAND, "serve", "--port", str(port), *arguments]
    theirs = [sys.executable, "-m", "mkdocs", "serve", "--quiet", "--dev-addr", f"127.0.0.1:{port}"]
    with tempfile.TemporaryFile() as log:  # a pipe that filled up would stop the server
        with subprocess.Popen(theirs if plain_mkdocs else ours, env=os.environ | variables, stderr=log) as server:
            try:
                yield f"http://127.0.0.1:{port}/"
            finally:
                server.terminate()
        log.seek(0)
        assert "Traceback" not in log.read().decode()
    assert plain_mkdocs or server.returncode == 0


@pytest.fixture
def served(project, tmp_path):
    """A server for `project`, run from a copy of the clone so that a test can edit its templates."""
    for name in ("catalog", "templates", "personas"):
        shutil.copytree(ROOT / name, tmp_path / "clone" / name)
    write_catalog(project / "personas")
    with serving(PYTHONPATH=str(tmp_path / "clone/catalog")) as address:
        yield address


def missing(url):
    with pytest.raises(HTTPError) as caught:
        urlopen(url)
    return caught.value


def wait_for_reload(served, page):
    """As the script in `page` does."""
    epoch = int(re.search(r"livereload\((\d+)", page)[1])
    assert int(urlopen(f"{served}livereload/{epoch}/1").read()) > epoch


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
    template = tmp_path / "clone/templates/pages/persona.html"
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
    assert b"Page not found" in missing(served + "personas/nobody/").read()


def test_the_404_page_reloads_and_hides_no_mistake(served, project):
    eventually(served, "scout")
    page = missing(served + "personas/new/").read().decode()
    write_files(project, {"personas/research/new.md": persona_text(tools="<b>raed")})
    wait_for_reload(served, page)
    page = eventually(served + "personas/new/", "&lt;b&gt;raed")
    assert missing(served + "agents/opencode/team-scout.md").code == 503
    write_files(project, {"personas/research/new.md": persona_text("Mended.")})
    wait_for_reload(served, page)
    eventually(served + "personas/new/", "Mended.")


@pytest.mark.parametrize("plain_mkdocs", [False, True])
def test_reloading_outlives_a_catalog_folder_that_went_away(project, plain_mkdocs):
    config = OUR_THEME.replace("[persona-catalog]", "[persona-catalog: {catalog: agents}]")
    write_files(project, {"mkdocs.yml": config, "docs/a.md": "# A"})
    write_catalog(project / "agents")
    with serving(plain_mkdocs) as served:
        eventually(served, "scout")
        shutil.rmtree(project / "agents")
        eventually(served, "no such folder")
        for words in ("Back again.", "Edited since."):
            write_catalog(project / "agents", {"a/scout": persona_text(description=words)})
            eventually(served, words)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ({"personas/research/scout.md": persona_text(tools="raed")}, "unknown tool `raed`"),
        ({"mkdocs.yml": "site_name: ["}, "line 1"),
        ({"mkdocs.yml": "site_name: x\ntheme: nonesuch"}, "nonesuch"),
    ],
    ids=["persona", "syntax", "setting"],
)
def test_a_mistake_shows_in_the_browser_at_the_start_and_later(project, damage, words):
    mended = {"mkdocs.yml": OUR_THEME, "docs/a.md": "# A", "personas/research/scout.md": persona_text()}
    write_catalog(project / "personas")
    write_files(project, mended | damage)
    with serving() as served:
        page = eventually(served, words)
        write_files(project, mended)
        wait_for_reload(served, page)
        eventually(served, "Looks.")
        write_files(project, damage)
        eventually(served, words)


def test_a_catalog_made_after_the_start_is_found(project):
    with serving() as served:
        eventually(served, "scout")
        write_catalog(project / "personas", {"a/late": persona_text(description="Made later.")})
        eventually(served, "Made later.")


def test_a_port_that_is_taken_is_named(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("serve", "--port", taken.getsockname()[1])
    assert result.exit_code == 1
    assert "the port is in use" in result.stderr


@pytest.fixture
def own_assets(project):
    write_files(project, {"mkdocs.yml": OUR_THEME, "docs/a.md": "# A", "docs/assets/mine.css": "/* mine */"})


def test_our_assets_are_served_beside_the_sites_own(own_assets, served):
    eventually(served + "assets/mine.css", "mine")
    assert b".pc" in urlopen(served + "assets/catalog.css").read()


def test_a_folder_that_was_found_and_goes_is_missed_and_no_other_catalog_shows(project):
    write_catalog(project / "personas")
    write_catalog(project / "before")
    with serving(False, "--base", "before") as served:
        eventually(served + "changes/", "Nothing changed")
        (project / "personas").rename(project / "away")
        assert "personas" in eventually(served, "no such folder")
        (project / "away").rename(project / "personas")
        eventually(served + "changes/", "Nothing changed")
