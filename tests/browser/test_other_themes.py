"""The catalog inside a team's own MkDocs site."""

import json
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import PHONE, SIDEWAYS, box_labels, choose_host, command
from tests.support import persona_text, write_catalog, write_files

FEATURES = ["content.code.copy", "navigation.instant", "navigation.tracking", "search.highlight", "search.share"]
THEMES = {
    "material": {"name": "material", "font": False, "features": FEATURES},
    "mkdocs": {"name": "mkdocs", "highlightjs": False},
    "readthedocs": {"name": "readthedocs", "highlightjs": False},
}
HOME = '# Home\n\n<a href="catalog/?host=gemini&pick=p5">Our advice</a>'


@pytest.fixture
def embed(publish, tmp_path):
    def build(theme):
        folder, url = tmp_path / "team", publish(tmp_path / "team/site")  # instant navigation needs the true address
        body = "Look for a zebra.\n\n- first\n    - second,   spaced"
        personas = {f"a/p{n}": persona_text(body, tags="stripes") for n in range(12)}
        write_catalog(folder / "personas", personas, "packs: {first: {personas: [p0]}}")
        config = {
            "site_name": "Platform",
            "site_url": url,
            "theme": THEMES[theme],
            "nav": ["index.md", {"Our agents": "catalog/index.md"}],
            "plugins": ["search", "persona-catalog", {"minify": {"minify_html": True}}],
        }
        write_files(folder, {"mkdocs.yml": json.dumps(config), "docs/index.md": HOME})
        subprocess.run([sys.executable, "-m", "mkdocs", "build", "--quiet"], cwd=folder, check=True)
        return url, folder / "site"

    return build


def test_with_instant_navigation_picks_outlast_scrolling_and_page_swaps(visit, embed, shell, project):
    page = visit(embed("material")[0], viewport={"width": 1300, "height": 600})
    page.evaluate("window.sameDocument = true")
    page.get_by_role("link", name="Our agents").click()
    choose_host(page, "claude-code")
    page.get_by_label("Pick p2").check()
    page.mouse.wheel(0, 300)
    page.wait_for_function("history.state?.y > 0")
    page.get_by_label("Filter by name").fill("p3")
    page.get_by_label("Pick p3").check()
    page.get_by_role("link", name="Home").first.click()
    expect(page.locator("h1")).to_contain_text("Home")
    page.go_back()
    expect(page.locator("#tray")).to_contain_text("2 picked")
    assert page.evaluate("window.sameDocument")
    expect(page.locator("#tray button:visible", has_text="Copy")).to_have_count(1)
    expect(page.locator("#tray [data-clipboard-target]")).to_have_count(0)
    shell(command(page.locator("#tray")))
    assert sorted(path.name for path in project.glob(".claude/agents/*.md")) == ["team-p2.md", "team-p3.md"]
    page.get_by_role("link", name="p3").click()
    page.get_by_role("link", name="stripes").click()
    expect(page.get_by_label("Filter by name")).to_have_value("tag:stripes")
    expect(page.locator("#__search")).not_to_be_checked()


@pytest.mark.parametrize("theme", THEMES)
def test_pages_fit_keep_the_exact_file_and_index_only_their_own_words(visit, embed, theme):
    url, site = embed(theme)
    page = visit(url + "catalog/", viewport=PHONE)
    for folder in ("", "downloads/", "pairing/codex/", "personas/p1/"):
        page.goto(f"{url}catalog/{folder}")
        assert page.evaluate(SIDEWAYS) == 0, folder
        picker = page.get_by_label("Your host").bounding_box()
        assert picker["x"] + picker["width"] <= PHONE["width"]
    links = page.get_by_role("navigation", name="Catalog sections").get_by_role("link")
    assert links.nth(0).bounding_box()["y"] == links.nth(1).bounding_box()["y"]
    page.get_by_text("The exact file").first.click()
    assert (
        command(page.locator(".panel:visible").first) == (site / "catalog/agents/pi-tintinweb/team-p1.md").read_text()
    )
    index = json.loads((site / "search/search_index.json").read_text())["docs"]
    text = " ".join(entry["text"] for entry in index if entry["location"].startswith("catalog/personas/p1/"))
    assert "zebra" in text and "Your host" not in text and "--host" not in text


@pytest.mark.parametrize("theme", THEMES)
def test_an_empty_filter_leads_to_the_themes_search_and_the_menu_marks_the_page(visit, embed, theme):
    page = visit(embed(theme)[0] + "catalog/")
    expect(page.locator(".sections [aria-current]")).to_have_text("Catalog")
    page.get_by_label("Filter by name").fill("zebra")
    page.get_by_role("button", name="Search the full text").click()
    expect(page.locator(".md-search-result a, #mkdocs-search-results a").first).to_be_visible()


def test_with_instant_navigation_a_link_brings_its_host_and_picks_and_back_does_not(visit, embed):
    url = embed("material")[0]
    page = visit(url + "catalog/?host=kilo&pick=p1", viewport={"width": 1300, "height": 600})
    tray = page.locator("#tray")
    page.wait_for_load_state("networkidle")  # Material swaps pages once it has read the sitemap
    page.evaluate("window.sameDocument = true")
    page.get_by_role("link", name="Home").first.click()
    page.get_by_role("link", name="Our advice").click()
    assert command(tray).startswith("persona-catalog export p5 --host gemini ")
    page.go_back()
    expect(page.locator("h1")).to_contain_text("Home")
    page.go_back()
    assert command(tray).startswith("persona-catalog export p5 --host gemini ")
    page.get_by_role("button", name="Undo").click()
    assert command(tray).startswith("persona-catalog export p1 --host kilo ")
    # A link to the page that is open, as an introduction may have.
    page.get_by_role("link", name="Catalog", exact=True).evaluate("link => link.href = './?host=opencode&pick=p7'")
    page.get_by_role("link", name="Catalog", exact=True).click()
    expect(page.get_by_label("Pick p7")).to_be_checked()
    assert command(tray).startswith("persona-catalog export p7 --host opencode ")
    assert page.evaluate("window.sameDocument")


@pytest.mark.parametrize("theme", THEMES)
def test_a_first_visit_is_asked_for_its_host(visit, embed, theme):
    page = visit(embed(theme)[0] + "catalog/personas/p1/", first_visit=True, viewport=PHONE)
    expect(page.locator("#host-question")).to_be_in_viewport(ratio=0.99)
    expect(page.locator("pre.command:visible")).to_have_count(0)
    page.get_by_role("button", name="Gemini CLI").click()
    expect(page.locator("#host-question")).to_be_hidden()
    assert box_labels(page) == {"For Gemini CLI"}
