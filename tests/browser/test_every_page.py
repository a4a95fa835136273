import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.visitor import SIDEWAYS
from tests.sites import SITE_URL, build
from tests.support import persona_text, write_catalog

PAGE_TYPES = [
    "index.html?pick=scout",
    *(
        f"{folder}/index.html"
        for folder in (
            *("personas/scout", "personas/visual-qa-tester", "packs", "packs/starter", "workflows"),
            *("workflows/review", "curation", "downloads", "pairing", "pairing/pi-nicobailon"),
            *("pairing/pi-smoose", "matrices/access", "matrices/fields", "matrices/models"),
        )
    ),
    "personas/slack-researcher/index.html?host=opencode",
    "personas/scout/index.html?host=codex",
    "config.html",
    "no/such/page",
]
MARKUP = "\"'></script></title></template><img src=//x.invalid onerror=alert(1)><mark>{{ 7*7 }} &amp; ![a](b) zebra"


def violations(page):
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    found = Axe().run(page).response["violations"]
    return [(page.url, each["id"], each["nodes"][0]["html"]) for each in found]


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("path", PAGE_TYPES)
def test_axe_finds_nothing(visit, url, scheme, path):
    assert violations(visit(url + path, color_scheme=scheme)) == []


def test_axe_finds_nothing_in_search_results(visit, url):
    page = visit(url + "packs/index.html")
    page.keyboard.press("/")
    page.keyboard.type("review")
    expect(page.locator("#search a").first).to_be_visible()
    assert violations(page) == []


@pytest.mark.parametrize("script", [True, False])
def test_no_page_scrolls_sideways_on_a_phone(visit, url, site, script):
    page = visit(url, viewport={"width": 375, "height": 700}, java_script_enabled=script)
    for path in site.rglob("*.html"):
        page.goto(url + path.relative_to(site).as_posix())
        assert page.evaluate(SIDEWAYS) == 0, path


@pytest.mark.parametrize("width", [375, 1280])
def test_a_matrix_scrolls_with_the_page_and_keeps_its_headers_and_your_host_in_view(visit, url, width):
    page = visit(url + "matrices/access/index.html", viewport={"width": width, "height": 700})
    page.get_by_label("Your host").select_option("gemini")
    assert page.locator(".scroll").evaluate("frame => frame.scrollHeight === frame.clientHeight")
    page.get_by_role("rowheader").nth(30).scroll_into_view_if_needed()
    expect(page.get_by_role("columnheader", name="gemini")).to_be_in_viewport(ratio=0.9)


def test_with_no_address_the_404_page_is_styled_and_finds_the_catalog(browser, publish, project):
    write_catalog(project / "personas", extra="hosts: opencode")
    build(cwd=project)
    url = publish(project / "site")
    with browser.new_page() as page:  # not `visit`, to which a failed request is a fault
        page.goto(url + "personas/nobody/")
        expect(page.get_by_role("link")).to_have_attribute("href", url + "index.html")
        expect(page.get_by_role("link")).to_have_css("color", "rgb(255, 255, 255)")


@pytest.fixture(scope="module")
def marked_up(tmp_path_factory):
    """A site with markup in every field that takes free text."""
    folder, text = tmp_path_factory.mktemp("markup"), json.dumps(MARKUP)
    fields = dict.fromkeys(("description", "rationale", "example", "tags"), text) | {"source": f"{{{text}: {text}}}"}
    personas = {
        "a/one": persona_text(f"{MARKUP}\n\n# {MARKUP}\n\n```{MARKUP}\n{MARKUP}\n```", **fields),
        "a/out": persona_text(status="excluded", requires='"mcp:<img/src=x>"', **fields),
    }
    step = {"persona": "one", "task": MARKUP, "label": MARKUP}
    settings = {
        **dict.fromkeys(("title", "description"), MARKUP),
        "prefix": "team",
        "categories": {"a": MARKUP},
        "packs": {"p": {"description": MARKUP, "personas": ["one"], "workflows": ["w"]}},
        "workflows": {"w": dict.fromkeys(("description", "before", "after"), MARKUP) | {"steps": [step, step]}},
        "profiles": {"f": {"description": MARKUP}},
    }
    (write_catalog(folder / "personas", personas) / "catalog.yml").write_text(json.dumps(settings))
    write_catalog(folder / "base")
    build("--base", "base", "--site-url", SITE_URL, cwd=folder)
    return folder / "site"


def test_markup_in_any_field_is_text_on_every_page(visit, publish, marked_up):
    url = publish(marked_up)
    page = visit(url, viewport={"width": 375, "height": 700})
    for path in marked_up.rglob("*.html"):
        page.goto(url + path.relative_to(marked_up).as_posix())
        assert page.locator("img:not(.brand img), mark, a[href=b]").count() == 0, path
        assert MARKUP in page.title()
        assert page.evaluate(SIDEWAYS) == 0, path
    for folder, times in (("personas/one", 7), ("packs/p", 2), ("workflows/w", 5), ("curation", 3)):
        page.goto(f"{url}{folder}/index.html")
        assert page.locator("main").inner_text().count(MARKUP) >= times, folder
    for scheme in ("light", "dark"):
        assert violations(visit(url + "changes/index.html", color_scheme=scheme)) == []


def test_markup_is_text_in_search_results(visit, publish, marked_up):
    page = visit(publish(marked_up))
    page.keyboard.press("/")
    page.keyboard.type("zebra")
    results = page.locator("#search li")
    expect(results).to_have_count(4)
    for result in results.all():
        expect(result).to_contain_text("<img src=//x.invalid onerror=alert(1)><mark>{{ 7*7 }} &amp; ![a](b) zebra")
        assert {mark.strip(".").lower() for mark in result.locator("mark").all_inner_texts()} == {"zebra"}
    assert page.locator("#search img").count() == 0
