"""What full-text search puts first, and how it fails."""

import random
import re

import pytest
from playwright.sync_api import expect

from persona_catalog.hosts import HOSTS
from tests.sites import build
from tests.support import ROOT, load_catalog, persona_text, write_catalog

MARKED = """### The okapi
- **Bold:** a `snake_case` name, *slanted*
1. [ ] Match src/*.py and lib/*.js

| Left | Right |
|---|---|
```python
done
```"""
PERSONAS = {
    "a/gate-keeper": persona_text("A long prompt. " * 40 + "Check whether the gate\n**fails open**."),
    "a/noisy": persona_text(
        "Open what fails. Open, then fails. Ask the gate-keeper, the gate keeper, the gate-keeper."
    ),
    "a/stems": persona_text("It will fail openly, and may fail open. Fail open."),
    "a/retired": persona_text("Zebra, zebra, zebra. A striped horse.", status="excluded"),
    "a/current": persona_text("A long prompt. " * 40 + "One zebra. A horse that is striped."),
    "a/marked": persona_text(MARKED),
    "b/doors": persona_text("Access, access and more access. Check each type, and the types. Plan C is vitamin C."),
    "b/ramps": persona_text("A long prompt. " * 40 + "Mind accessibility."),
    "b/dotnet": persona_text("Use C#/.NET."),
    "b/native": persona_text("Use modern C++, or C/C++."),
    "b/greeter": persona_text("A long prompt. " * 40 + "Think as a first-time visitor from Tromsø, on a Straße."),
    "b/clock": persona_text("First, the visitor. Time, time, first, visitor."),
    "b/japanese": persona_text("コードの脆弱性を探してください。"),
    "b/scattered": persona_text("性格が弱い。脆い。"),
    "b/coder": persona_text("Call `rows.getAll(p)['LastSeen']` with `dry_run`, on Node.js."),
    "b/reader": persona_text(tools="web_fetch"),
    "b/tickets": persona_text(tools="read, mcp:linear"),
    "b/guard": persona_text(description="A security reviewer."),
    "b/fixer": persona_text(description="A security reviewer.", tools="edit"),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    write_catalog(folder / "personas", PERSONAS, "hosts: opencode")
    build(cwd=folder)
    return folder / "site"


def titles(page, query):
    page.keyboard.press("/")
    page.fill("#search input", "")
    expect(page.locator("#search [role=status]")).to_be_empty()
    page.fill("#search input", query)
    expect(page.locator("#search ul")).to_have_attribute("aria-busy", "false")
    return page.locator("#search strong").all_text_contents()


def test_a_name_or_a_phrase_comes_first_and_an_excluded_persona_after_its_equals(visit, publish, built):
    page = visit(publish(built))
    for query in ("gate-keeper", "Gate Keeper", "fails open", '"fails open"', "the gate fails"):
        assert titles(page, query)[0] == "gate-keeper", query
    assert titles(page, "zebra") == ["current", "retired excluded"]
    assert titles(page, "striped horse") == ["retired excluded", "current"]
    assert titles(page, "retired")[0] == "retired excluded"


def test_what_was_typed_is_found_first_and_shown_as_it_was_written(visit, publish, built):
    page = visit(publish(built))
    for query, title, words in (
        ("accessibility", "ramps", "accessibility"),
        ("C#", "dotnet", "Use C#/.NET."),
        ("c++", "native", "Use modern C++, or C/C++."),
        ("modern C++", "native", "modern C++"),
        ("read-only security reviewer", "guard", "reviewer"),
        ("linear", "tickets", "mcp:linear"),
        ("mcp:linear", "tickets", "mcp:linear"),
        ("web_fetch", "reader", "web_fetch"),
        ("dry_run", "coder", "dry_run"),
        ("getall", "coder", "rows.getAll(p)['LastSeen']"),
        ("LastSeen", "coder", "rows.getAll(p)['LastSeen']"),
        ("rows.getAll(p)", "coder", "rows.getAll(p)"),
        ("nodejs", "coder", "Node.js"),
        ("first time visitor", "greeter", "first-time visitor"),
        ("first-time visitor", "greeter", "first-time visitor"),
        ("Tromso", "greeter", "Tromsø,"),
        ("TROMSØ", "greeter", "Tromsø,"),
        ("strasse", "greeter", "Straße"),
        ("脆弱性", "japanese", "コードの脆弱性を探してください。"),
        ("コード 脆弱性", "japanese", "コードの脆弱性"),
    ):
        assert titles(page, query)[:1] == [title], query
        expect(page.locator("#search li").first).to_contain_text(words)  # which is not the heading of near matches
    assert titles(page, "脆弱性") == ["japanese"]


def test_a_word_that_no_page_has_finds_nothing_or_is_marked_as_near(visit, publish, built):
    page = visit(publish(built))
    for query in ("typescript", "asdfgh", "zebra asdfgh", '"okap"', "!?"):
        assert titles(page, query) == [], query
    for query in ("okap", "okapis"):
        assert titles(page, query) == ["marked"]
        expect(page.locator("#search [role=status]")).to_contain_text("No page has exactly that")
        expect(page.locator("#search li").first).to_have_text("Near matches")


def test_a_slow_index_says_so_and_enter_tries_again(browser, publish, built):
    with browser.new_page() as page:
        page.goto(publish(built))
        page.route("**/settings.json*", lambda route: None, times=1)  # never answered
        page.keyboard.press("/")
        page.fill("#search input", "okapi")
        expect(page.locator("#search [role=status]")).to_contain_text("slow to load")
        page.keyboard.press("Enter")
        expect(page.locator("#search strong")).to_have_text("marked")


def test_a_phrase_of_one_bundled_prompt_finds_it_first(visit, url, site):
    def spaced(text):
        return f" {' '.join(re.findall(r'[a-z0-9]+', text.lower()))} "

    pages = [spaced(re.sub("<[^>]*>", " ", path.read_text())) for path in site.rglob("*.html")]
    page, pick = visit(url), random.Random(1)
    for persona in pick.sample(list(load_catalog(ROOT / "personas", HOSTS).personas.values()), 12):
        phrases = re.findall(r"(?<= )[a-z]+ [a-z]+ [a-z]+(?= )", persona.body)
        pick.shuffle(phrases)
        phrase = next(each for each in phrases if sum(spaced(each) in text for text in pages) == 1)
        assert titles(page, phrase)[0].split()[0] == persona.name, phrase


def test_an_excerpt_has_no_markdown_marks(visit, publish, built):
    page = visit(publish(built))
    titles(page, "okapi")
    words = "The okapi Bold: a snake_case name, slanted Match src/*.py and lib/*.js Left Right done"
    expect(page.locator("#search li")).to_contain_text(words)


def test_enter_opens_a_result_of_what_was_typed_last(visit, publish, built):
    page = visit(publish(built))
    titles(page, "zebra")
    page.locator("#search input").evaluate("""input => {
        input.value = "okapi";
        input.dispatchEvent(new Event("input"));
        input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    }""")
    page.wait_for_url("**/personas/marked/index.html")


def test_any_element_can_open_search_with_a_query(visit, publish, built):
    page = visit(publish(built))
    page.locator("h1").evaluate("heading => { heading.dataset.search = 'okapi'; heading.click() }")
    expect(page.locator("#search strong")).to_have_text("marked")


@pytest.mark.parametrize("piece", ["index", "filter", "fragment", "pagefind.js", "pagefind-entry.json"])
def test_a_failed_load_says_so_and_enter_tries_again(browser, publish, built, tmp_path, piece):
    with browser.new_page() as page:  # not `visit`, to which a failed request is a fault
        page.goto(publish(built))
        (built / "pagefind" / piece).rename(tmp_path / piece)
        try:
            assert titles(page, "zebra") == []
            expect(page.locator("#search [role=status]")).to_contain_text("did not load")
        finally:
            (tmp_path / piece).rename(built / "pagefind" / piece)
        page.keyboard.press("Enter")
        expect(page.locator("#search strong")).to_have_text(["current", "retired excluded"])
        assert titles(page, "okapi") == ["marked"]


def test_an_excerpt_repeats_no_title_and_parts_a_tables_cells(visit, url):
    page = visit(url)
    assert titles(page, "crew-scout")[0] == "scout"
    expect(page.locator("#search li .small").first).to_contain_text(re.compile("^Use "))
    titles(page, '"Choose it for"')
    expect(page.locator("#search li", has_text="Choosing a host")).to_contain_text("Choose it for · ")
