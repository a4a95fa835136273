import gzip
import re
from xml.etree import ElementTree

import pytest

from persona_catalog.hosts import HOSTS
from tests.sites import SITE_URL, Document, broken_links, build
from tests.support import persona_text, run, write_catalog


def text(site, folder):
    return " ".join(Document(site / folder / "index.html").text.split())


def test_no_link_or_anchor_is_broken(site):
    assert list(broken_links(site)) == []


def test_no_link_is_broken_in_a_catalog_for_one_host_with_nothing_optional(project):
    write_catalog(project / "personas", extra="hosts: [codex]")
    build("--site-url", SITE_URL, cwd=project)
    assert list(broken_links(project / "site")) == []


def test_the_sitemap_and_llms_txt_list_every_page(site):
    pages = {path.relative_to(site).as_posix() for path in site.rglob("*.html")} - {"404.html"}
    listed = {element.text for element in ElementTree.parse(site / "sitemap.xml").findall(".//{*}loc")}
    assert listed == {SITE_URL + page.removesuffix("index.html") for page in pages}
    linked = {url.removeprefix(SITE_URL) for url in re.findall(r"\]\((\S+?)\)", (site / "llms.txt").read_text())}
    assert {"personas/scout/index.html", "pairing/codex/index.html", "manifest.json"} <= linked
    assert all((site / path).is_file() for path in linked)


def test_a_persona_page_is_light(site):
    assets = sum(len(gzip.compress(path.read_bytes())) for path in (site / "assets").iterdir())
    assert assets + max(len(gzip.compress(path.read_bytes())) for path in site.glob("personas/*/index.html")) < 40_000


def test_a_persona_page_does_not_grow_with_the_catalog(project):
    """The larger catalog is also drawn by worker processes, and the smaller is not."""
    for size in (1, 100):
        write_catalog(project / str(size), {f"c{number}/p{number}": persona_text() for number in range(size)})
        build("--catalog", str(size), "--out", f"site-{size}", cwd=project)
    small, large = ((project / f"site-{size}/personas/p0/index.html").read_bytes() for size in (1, 100))
    assert small == large


@pytest.mark.parametrize("host", [host for host in HOSTS.values() if not host.run], ids=lambda host: host.id)
def test_a_host_that_was_not_run_says_so(site, host):
    for folder in ("downloads", "pairing", f"pairing/{host.id}", "packs/starter", "workflows/implement"):
        assert re.search(f"{re.escape(host.name)} not run|not run {re.escape(host.name)}", text(site, folder))
    for folder in ("matrices/access", "matrices/fields", "personas/scout"):
        assert f"{host.id} not run" in text(site, folder)


def test_curation_gives_every_reason(site):
    assert "Requires mcp:slack" in text(site, "curation")
    assert len({link for link in Document(site / "curation/index.html").links if "personas/" in link}) == 49


def test_the_matrices_say_what_export_does(site):
    fields = text(site, "matrices/fields")
    assert all(words in fields for words in ("effortlow to max", "30 if not set", "mcp__S__T", "permissionMode"))
    assert "Codex cannot keep an agent from writing" in text(site, "matrices/access")
    models = text(site, "matrices/models")
    assert "openai/gpt-5.4in place of openai-codex/gpt-5.4272,000 $2.5 / $15up to xhigh" in models
    assert "qwen3.6-27b58,000" in models
    assert "implement2qwen3.6-27b → qwen3.6-35b-a3b → qwen3.6-27b" in models
    assert "parallel-review0" in models


def test_with_no_address_for_the_tool_pages_say_to_use_a_clone(project, monkeypatch):
    monkeypatch.setattr("persona_catalog.web.plugin.network_origin", lambda: None)
    write_catalog(project / "personas", extra="hosts: [opencode]")
    run("build")
    for folder in ("downloads", "pairing/opencode"):
        assert "in a clone of its repository with pipx: pipx install ." in text(project / "site", folder)


def test_a_page_says_what_the_hosts_own_installer_leaves_out(project):
    personas = {"a/one": persona_text(), "a/two": persona_text("Read ${CLAUDE_PLUGIN_ROOT}.")}
    write_catalog(project / "personas", personas, "hosts: [claude-code]\npacks: {both: {personas: [one, two]}}")
    run("build", "--site-url", SITE_URL)
    assert "This way leaves out two" in text(project / "site", "packs/both")
    assert "plugin install" not in text(project / "site", "")


@pytest.mark.parametrize("host", ["claude-code", "pi-tintinweb"])
def test_a_persona_that_asks_for_everything_has_no_limit_and_is_not_enforced(project, host):
    native = "{claude-code: {tools: null}, pi-tintinweb: {tools: null}}"
    own = persona_text(tools="read, grep, find, ls, bash, edit, write, web_fetch, web_search", native=native)
    personas = {"a/heir": persona_text(tools="inherit"), "a/own": own, "a/kept": persona_text()}
    write_catalog(project / "personas", personas, f"hosts: [{host}]")
    build(cwd=project)
    for name, verdict in {"heir": "no limit", "own": "no limit", "kept": "enforced"}.items():
        assert f"On {HOSTS[host].name} {verdict}" in text(project / "site", f"personas/{name}")
        assert re.search(f"{name} [a-z-]+ ?{verdict}", text(project / "site", "matrices/access"))


def test_codex_names_the_cause_that_holds_each_persona_back(project):
    personas = {"a/runner": persona_text(tools="read, bash"), "a/editor": persona_text(tools="read, edit, write")}
    write_catalog(project / "personas", personas, "hosts: [codex]")
    run("build")
    assert "from writing, so this persona would get write access" in text(project / "site", "personas/runner")
    assert "Codex cannot keep the shell from an agent that reads, so" in text(project / "site", "personas/editor")


def test_what_a_workflow_tells_the_parent_is_in_flowing_paragraphs(site):
    told = re.findall(r'<div class="prompt">(.*?)</div>', (site / "workflows/review/index.html").read_text(), re.S)
    assert len(told) == 2
    assert all("<li>" in part and "<br" not in part for part in told)


def test_a_persona_page_has_one_list_of_what_it_gets_and_says_why_the_file_differs(site):
    page = text(site, "personas/worker")
    panel = page[page.index("On Claude Code") : page.index("On Codex")]
    assert "It gets Read Bash Edit Write" in panel
    assert "The file also names Grep Glob, which Claude Code takes out" in panel
    assert "<dt>Tools</dt>" not in (site / "personas/worker/index.html").read_text()
    assert "It asks for read grep find ls bash edit write. Each host has its own names" in page
    assert "The file also names" not in text(site, "personas/scout")


def test_a_persona_with_only_mcp_tools_is_held_back_on_pi(project):
    hosts = [host for host in HOSTS if host.startswith("pi-")]
    write_catalog(project / "personas", {"a/tickets": persona_text(tools="mcp:linear")}, f"hosts: {hosts}")
    run("build")
    page = text(project / "site", "personas/tickets")
    for host in hosts:
        assert re.search(f"On {re.escape(HOSTS[host].name)} (not run )?held back There is no file", page)
    assert "it would get none of its tools" in page
    assert f'data-held="{" ".join(hosts)}"' in (project / "site/index.html").read_text()
    assert not (project / "site/agents").exists()
