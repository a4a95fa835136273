"""Installing from a site that is served on loopback."""

import hashlib
import io
import json
import zipfile
from pathlib import Path

import pytest

from persona_catalog.sources import download
from tests.install.harness import AGENTS, CATALOG, SCOUT, revise, team
from tests.server import serving
from tests.support import run, snapshot


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving() as server:
        yield server


def zipped(extra=(), method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method, compresslevel=1) as archive:
        for path, content in (*snapshot(CATALOG).items(), *extra):
            archive.writestr(path, content)
    return buffer.getvalue()


def publish(site, content=None, serve=None, **listed):
    content = content or zipped()
    listed = {"path": "catalog.zip", "sha256": hashlib.sha256(content).hexdigest(), "bytes": len(content)} | listed
    site.pages["/agents/manifest.json"] = json.dumps({"schema": 1, "catalog": listed}).encode()
    site.pages["/agents/catalog.zip"] = (lambda request: serve(request, content)) if serve else content


@pytest.mark.parametrize("ending", ["", "/", "/index.html", "/manifest.json", "/catalog.zip", "/?q=scout#top"])
def test_an_export_from_a_site_equals_one_from_its_folder(site, project, ending):
    publish(site)
    team("export", "--pack", "duo")
    from_folder = snapshot(project)
    assert run("cleanup", "--catalog", site.url + ending).exit_code == 0
    assert snapshot(project) == {}
    assert run("export", "--pack", "duo", "--catalog", site.url + ending).exit_code == 0
    assert snapshot(project) == from_folder


def test_refresh_follows_the_site_but_not_into_more_tools(site):
    publish(site)
    run("export", "--catalog", site.url)
    revise("scout", "A newer prompt.")
    revise("critic", tools="read, write")
    publish(site)
    assert "would give it write" in run("refresh", "--catalog", site.url).stderr
    assert "A newer prompt." in SCOUT.read_text()


def test_cleanup_works_when_the_site_is_gone(site):
    team("export")
    assert run("cleanup", "--catalog", site.url).exit_code == 0
    assert snapshot(AGENTS) == {}


def test_a_redirect_is_followed(site):
    site.pages["/moved.zip"] = content = zipped()
    publish(site, content, lambda request, _: request.answer(b"", 302, Location="/moved.zip"))
    assert run("export", "--catalog", site.url).exit_code == 0


def cut_off(request, content):
    request.answer(content[:50], **{"Content-Length": len(content)})


def drip(request, content):
    request.answer(b"", **{"Content-Length": len(content)})
    while not request.server.over.wait(0.1):
        request.wfile.write(b"x")


def link_entry():
    entry = zipfile.ZipInfo("review/link.md")
    entry.external_attr = 0o120777 << 16
    return entry, "../../x"


FAULTS = {
    "wrong hash": (lambda site: publish(site, sha256="0" * 64), "SHA-256"),
    "cut off": (lambda site: publish(site, serve=cut_off), "cut off"),
    "short file": (lambda site: publish(site, serve=lambda request, content: request.answer(content[:50])), "cut off"),
    "longer than listed": (lambda site: publish(site, bytes=10), "larger than"),
    "stalled": (lambda site: publish(site, serve=lambda *_: site.over.wait()), "stalled"),
    "dripping": (lambda site: publish(site, serve=drip), "stalled"),
    "hung up": (lambda site: publish(site, serve=lambda *_: None), "closed connection"),
    "no site": (lambda site: None, "404"),
    "no zip": (lambda site: publish(site, path="other.zip"), "404"),
    "login page": (lambda site: site.pages.update({"/agents/manifest.json": b"<html>"}), "login page"),
    "deep manifest": (lambda site: site.pages.update({"/agents/manifest.json": b"[" * 10**6}), "not the manifest"),
    "zip outside the site": (lambda site: publish(site, path="../catalog.zip"), "outside the site"),
    "not a zip": (lambda site: publish(site, b"text"), "not a readable zip"),
    "parent entry": (lambda site: publish(site, zipped([("../x.md", "x")])), "escapes"),
    "absolute entry": (lambda site: publish(site, zipped([("/x.md", "x")])), "escapes"),
    "backslash entry": (lambda site: publish(site, zipped([("..\\x.md", "x")])), "escapes"),
    "link entry": (lambda site: publish(site, zipped([link_entry()])), "link"),
    "other method": (lambda site: publish(site, zipped(method=zipfile.ZIP_BZIP2)), "deflated"),
    "large persona": (lambda site: publish(site, zipped([("review/big.md", "x" * 2**21)])), "1 MiB"),
    "large unpacked": (
        lambda site: publish(site, zipped([(f"a/{n}.md", bytes(2**20)) for n in range(201)])),
        "200 MiB",
    ),
    "large as listed": (lambda site: publish(site, bytes=2**30), "200 MiB"),
    "invalid persona": (lambda site: publish(site, zipped([("review/bad.md", "x")])), "/agents/review/bad.md:1"),
}


@pytest.mark.parametrize(("arrange", "said"), FAULTS.values(), ids=FAULTS)
def test_a_bad_download_changes_nothing_and_says_why(site, tmp_path, monkeypatch, arrange, said):
    if said == "stalled":
        monkeypatch.setattr(download, "PATIENCE_SECONDS", 0.3)
    team("export")
    revise("scout", "A newer prompt.")
    arrange(site)
    before = snapshot(tmp_path)
    for command in ("export", "refresh"):
        result = run(command, "--catalog", site.url)
        assert (result.exit_code, snapshot(tmp_path)) == (1, before)
        assert said in result.stderr


def test_a_password_in_the_address_is_refused_and_not_printed(site):
    result = run("export", "--catalog", site.url.replace("//", "//me:secret@"))
    assert (result.exit_code, list(Path().iterdir())) == (1, [])
    assert "secret" not in result.output
