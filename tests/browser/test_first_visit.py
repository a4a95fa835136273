"""A visitor is asked for their host once, and gets no command until then."""

import pytest
from playwright.sync_api import expect

from persona_catalog.hosts import HOSTS
from tests.browser.test_every_page import violations
from tests.browser.visitor import PHONE, SIDEWAYS, box_labels, command
from tests.sites import build
from tests.support import write_catalog

WITH_COMMANDS = ["", "personas/scout/", "packs/starter/", "workflows/implement/", "downloads/", "matrices/models/"]


def test_each_page_with_commands_asks_on_a_phones_first_screen_and_shows_none(visit, url):
    page = visit(url, first_visit=True, viewport=PHONE)
    for folder in WITH_COMMANDS:
        page.goto(f"{url}{folder}index.html")
        expect(page.locator("#host-question")).to_be_in_viewport(ratio=0.99)
        expect(page.locator("h1")).to_be_in_viewport()
        expect(page.locator("pre.command:not([data-tool]):visible")).to_have_count(0)
        assert "host=" not in page.url and page.evaluate(SIDEWAYS) == 0
    page.goto(url + "site.html")
    expect(page.locator("#host-question")).to_be_hidden()


def test_pi_is_one_choice_and_its_extension_a_second(visit, url):
    page = visit(url + "personas/scout/index.html", first_visit=True)
    question = page.locator("#host-question")
    page.get_by_role("link", name="Choose your host").click()
    expect(question.locator("button:visible", has_text="Pi").filter(has_not_text="Copilot")).to_have_count(1)
    question.get_by_role("button", name="Pi", exact=True).press("Enter")
    expect(page.locator("pre.command:visible")).to_have_count(0)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_be_focused()
    assert "--host pi-nicobailon " in command(page.locator("main"), 0)
    page.goto(url)
    expect(page.get_by_label("Your host")).to_have_value("pi-nicobailon")
    expect(question).to_be_hidden()


def test_axe_finds_nothing_in_the_question(visit, url):
    page = visit(url + "?pick=scout", first_visit=True)
    page.get_by_role("button", name="Pi", exact=True).click()
    assert violations(page) == []


def test_picks_wait_for_a_host_that_the_tray_asks_for(visit, url):
    page = visit(url + "?pick=scout", first_visit=True)
    tray = page.locator("#tray")
    expect(tray).to_be_visible()
    assert "held back" not in page.locator("#filters").inner_text() + tray.inner_text()
    expect(tray.locator("pre:visible")).to_have_count(0)
    picker = tray.get_by_label("Install them for")
    picker.focus()
    picker.select_option("gemini")
    expect(picker).to_be_focused()
    assert command(tray).startswith("persona-catalog export scout --host gemini ")


def test_a_link_answers_if_the_catalog_has_its_host(visit, url):
    page = visit(url + "?host=nothing", first_visit=True)
    expect(page.locator("#from-link")).to_contain_text("a host that the catalog does not have")
    expect(page.locator("#host-question")).to_be_visible()
    page.goto(url + "?host=codex")
    page.goto(url + "packs/starter/index.html")
    expect(page.locator("#host-question:visible, #from-link:visible")).to_have_count(0)
    assert box_labels(page) == {"For Codex"}


def test_a_catalog_with_one_host_does_not_ask(visit, publish, project):
    write_catalog(project / "personas", extra="hosts: opencode")
    build(cwd=project)
    page = visit(publish(project / "site") + "personas/scout/index.html", first_visit=True)
    expect(page.locator("#host-question")).to_have_count(0)
    assert box_labels(page) == {"For OpenCode"}


def test_every_box_names_its_host(visit, url):
    page = visit(url + "?host=pi-nicobailon&pick=scout")
    for folder in WITH_COMMANDS:
        page.goto(f"{url}{folder}index.html")
        assert box_labels(page) == {"For Pi with nicobailon's pi-subagents"}, folder
    page.goto(url + "pairing/codex/index.html")
    assert box_labels(page) == {"For Codex"}


@pytest.mark.parametrize("folder", ["", "personas/scout/"])
def test_without_javascript_a_page_says_whose_commands_it_shows(visit, url, folder):
    page = visit(f"{url}{folder}index.html", java_script_enabled=False)
    expect(page.locator("#host-question")).to_be_hidden()
    expect(page.get_by_role("link", name="Your host's guide")).to_be_in_viewport()
    assert box_labels(page) == {f"For {HOSTS['pi-tintinweb'].name}"}
