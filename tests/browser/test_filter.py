"""What the front page's filter puts first."""

from playwright.sync_api import expect

from tests.browser.visitor import names
from tests.sites import build
from tests.support import persona_text, write_catalog, write_files

PERSONAS = {
    "a/auditor": persona_text(description="Checks zero trust.", tags="docs-site"),
    "a/builder": persona_text(description="Writes Rust and its docs."),
    "a/clerk": persona_text(tags="docs, release notes"),
    "z/rust-pro": persona_text(),
}


def test_names_come_first_and_a_tag_matches_exactly(visit, publish, project):
    write_catalog(project / "personas", PERSONAS, "hosts: codex")
    build(cwd=project)
    url = publish(project / "site")
    page = visit(url)
    for typed, found in {
        "rust": ["rust-pro", "builder", "auditor"],
        "docs": ["clerk", "auditor", "builder"],
        "tag:docs": ["clerk"],
        "tag:doc": [],
        "tag:docs-site trust": ["auditor"],
        "": ["auditor", "builder", "clerk", "rust-pro"],
    }.items():
        page.get_by_label("Filter by name").fill(typed)
        assert names(page) == found, typed
    for tag in ("docs", "release notes"):
        page.goto(f"{url}personas/clerk/")
        page.get_by_role("link", name=tag, exact=True).click()
        page.wait_for_url("**/index.html?filter=*")
        assert names(page) == ["clerk"]


def test_a_deprecated_command_is_found_by_that_word_and_as_it_is_typed(visit, publish, project):
    write_catalog(project / "personas", extra="hosts: gemini")
    write_files(project, {"personas/_commands/ship.md": "---\ndescription: Ships.\ndeprecated: Use go.\n---\nShip."})
    build(cwd=project)
    page = visit(publish(project / "site"))
    for typed in ("deprecated", "/team-ship"):
        page.get_by_label("Filter by name").fill(typed)
        expect(page.locator(".card:visible .name a")).to_have_text(["ship"])
    page.locator("h1").click()
    page.keyboard.press("/")
    page.keyboard.type("deprecated")
    expect(page.locator("#search li .badge")).to_have_text(["deprecated"])
