"""What MkDocs's own settings and a team's pages do in our theme."""

import re
import subprocess

import pytest

from tests.sites import SITE_URL, Document, broken_links, build
from tests.support import COMMAND, persona_text, write_catalog, write_files

THEME = "site_name: x\nstrict: true\nuse_directory_urls: false\ntheme: persona-catalog\nplugins: [persona-catalog]\n"
REPOSITORY = "repo_url: https://github.com/acme/agents\n"
EDIT = "https://github.com/acme/agents/edit/main/"
SKILL = "---\nname: notes\ndescription: Takes notes.\n---\nWrite.\n"


def built(project, settings, files=None, *arguments):
    write_catalog(project / "personas", extra="hosts: codex\nworkflows: {go: {steps: [{persona: scout, task: Look.}]}}")
    write_files(project, {"mkdocs.yml": THEME + settings, "docs/help.md": "# Help", **(files or {})})
    build("--site-url", SITE_URL, *arguments, cwd=project)
    return project / "site"


def menu(page):
    bar = re.search(r'<nav aria-label="Site">(.*?)</nav>', page.read_text(), re.DOTALL)[1]
    return [label + "*" * ("aria-current" in tag) for tag, label in re.findall(r"<a ([^>]*)>(.*?)</a>", bar)]


def edit_link(site, folder):
    found = re.search(r'href="([^"]*)">Edit this', (site / folder / "index.html").read_text())
    return found and found[1]


def test_the_logo_icon_styles_repository_and_copyright_are_on_every_page(project):
    settings = "theme: {name: persona-catalog, logo: img/our logo.svg, favicon: icon.png}\ncopyright: '&copy; Acme'\n"
    files = dict.fromkeys(("docs/img/our logo.svg", "docs/icon.png", "docs/acme.css"), "")
    site = built(project, settings + REPOSITORY + "extra_css: [acme.css, 'https://cdn.example/a.css']", files)
    for path, up in {"index.html": "", "personas/scout/index.html": "../../", "404.html": "/team/agents/"}.items():
        page = Document(site / path)
        assert {f"{up}img/our%20logo.svg", f"{up}icon.png", "https://github.com/acme/agents"} <= set(page.links)
        styles = [link for link in page.links if link.endswith(".css")]
        assert styles[-2:] == [f"{up}acme.css", "https://cdn.example/a.css"]
        assert "© Acme" in page.text
    assert list(broken_links(site)) == []


@pytest.mark.parametrize(
    ("settings", "words"),
    [("extra_css: [gone.css]", "`gone.css`, which is not in"), ("repo_url: https://me:secret@a.example/b", "password")],
)
def test_a_missing_file_or_a_login_in_the_repositorys_address_is_reported(project, settings, words):
    write_catalog(project / "personas", extra="hosts: codex")
    write_files(project, {"mkdocs.yml": THEME + settings, "docs/help.md": "# Help"})
    done = subprocess.run([*COMMAND, "build"], capture_output=True, text=True)
    assert done.returncode == 1 and words in done.stderr and "secret" not in done.stderr


@pytest.mark.parametrize(("start", "title"), [("", "Team"), ("# Ours\n\n", "Ours")])
def test_the_index_page_is_the_introduction(project, start, title):
    site = built(project, "", {"docs/index.md": f"{start}Ask for [help](help.md).", "docs/a/b.md": "[Up](../index.md)"})
    html = (site / "index.html").read_text()
    assert re.findall(r"<h1.*?>(.*?)</h1>", html) == [title]
    assert html.index('Ask for <a href="help.html">') < html.index('data-name="scout"')
    assert (site / "sitemap.xml").read_text().count(f"<loc>{SITE_URL}</loc>") == 1
    assert list(broken_links(site)) == []


def test_a_teams_pages_keep_their_place_in_the_menu(project):
    nav = "nav: [help.md, index.md, {Rules: [a.md, {Deep: [b.md]}]}, {Q & <A>: 'https://qa.example/'}]"
    site = built(project, nav, {"docs/index.md": "Hello.", "docs/a.md": "# A", "docs/b.md": "# B & C"})
    entries = menu(site / "b.html")
    assert entries[:2] == ["Help", "Catalog"] and entries[-2:] == ["Rules*", "Q &amp; &lt;A&gt;"]
    assert menu(site / "help.html")[0] == "Help*"
    assert all(words in Document(site / "a.html").text for words in ("Deep", "B & C"))
    assert "<summary>Contents" in (site / "a.html").read_text()
    assert "<summary>Contents" not in (site / "help.html").read_text()


@pytest.mark.parametrize(
    "setting", ["edit_uri: edit/main/docs/", "edit_uri: edit/main", "edit_uri_template: 'edit/main/docs/{path}'"]
)
def test_each_item_links_to_its_file(project, setting):
    files = {"personas/_skills/notes/SKILL.md": SKILL, "personas/_commands/tidy.md": "---\ndescription: T.\n---\nTidy."}
    site = built(project, REPOSITORY + setting, files)
    for folder, path in {
        "personas/scout": "research/scout.md",
        "skills/notes": "_skills/notes/SKILL.md",
        "workflows/tidy": "_commands/tidy.md",
        "workflows/go": "catalog.yml",
    }.items():
        assert edit_link(site, folder) == f"{EDIT}personas/{path}"


def test_an_item_that_is_read_in_place_links_to_its_original(project):
    agent = persona_text(name="finder", tools="Read", status=None, rationale=None)
    files = {"plugin/.claude/agents/My finder.md": agent}
    site = built(project, REPOSITORY + "edit_uri: edit/main/docs/", files, "--catalog", "plugin")
    assert edit_link(site, "personas/finder") == f"{EDIT}plugin/.claude/agents/My%20finder.md"


def test_there_is_no_edit_link_if_it_is_turned_off_or_the_catalog_is_from_elsewhere(project):
    site = built(project, REPOSITORY + "edit_uri: ''")
    assert edit_link(site, "personas/scout") is None
    (project / "copy.zip").write_bytes((site / "catalog.zip").read_bytes())
    assert edit_link(built(project, REPOSITORY, {}, "--catalog", "copy.zip"), "personas/scout") is None


@pytest.mark.parametrize(("flag", "page"), [("true", "policies/review/index.html"), ("false", "policies/review.html")])
def test_a_page_links_to_an_item_by_its_folder(project, flag, page):
    write_catalog(project / "personas", extra="hosts: gemini")
    settings = f"site_name: A\ntheme: persona-catalog\nplugins: [persona-catalog]\nuse_directory_urls: {flag}\n"
    write_files(project, {"mkdocs.yml": settings, "docs/policies/review.md": "Ask [it](../personas/scout/)."})
    build(cwd=project)
    link = re.search('href="([^"]+)">it<', (project / "site" / page).read_text())[1]
    assert ((project / "site" / page).parent / link).resolve() == (project / "site/personas/scout/index.html").resolve()
