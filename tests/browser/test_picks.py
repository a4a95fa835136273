"""The front page's filter and picks."""

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import PHONE, choose_host, command, names
from tests.sites import build
from tests.support import persona_text, write_catalog


def test_picks_outlast_back_links_and_the_tab(visit, url):
    page = visit(url + "packs/index.html")
    page.get_by_role("link", name="Catalog", exact=True).click()
    page.get_by_label("Pick scout").check()
    page.get_by_label("Access").select_option("write")
    page.get_by_label("Pick worker").check()
    page.go_back()
    expect(page.get_by_label("Access")).to_have_value("")
    expect(page.locator("#tray")).to_contain_text("2 picked")
    page.get_by_role("link", name="Skip to the content").press("Enter")
    page.get_by_role("link", name="Catalog", exact=True).click()
    page.get_by_label("Pick planner").check()
    page.go_back()
    expect(page.locator("#tray")).to_contain_text("3 picked")
    expect(visit(url, storage_state=page.context.storage_state()).locator("#tray")).to_contain_text("3 picked")


def test_a_shared_address_carries_the_host_and_the_picks(visit, url):
    page = visit(url)
    choose_host(page, "gemini")
    page.get_by_label("Pick scout").check()
    assert command(visit(page.url).locator("#tray")).startswith("persona-catalog export scout --host gemini")
    page.get_by_role("link", name="worker", exact=True).click()
    page.wait_for_url("**/worker/index.html?host=gemini")
    expect(visit(page.url).get_by_label("Your host")).to_have_value("gemini")


def test_on_a_phone_the_tray_hides_neither_the_focus_nor_its_command(visit, url):
    page = visit(url + "?host=codex", viewport=PHONE)
    page.get_by_role("button", name="Pick all shown").click()
    expect(page.locator("#tray .copyable:visible button").first).to_be_in_viewport(ratio=1)
    for _ in range(20):
        page.keyboard.press("Tab")
        box = page.locator(":focus").bounding_box()
        assert box["y"] + box["height"] <= page.locator("#tray").bounding_box()["y"]


def test_copy_is_two_keys_from_a_pick(visit, url):
    page = visit(url)
    page.get_by_label("Pick scout").press("Space")
    for key in ("Tab", "Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(":focus")).to_have_text("Copied")
    assert "export scout " in page.evaluate("navigator.clipboard.readText()")


def test_a_tray_that_no_script_filled_installs_nothing(visit, url, shell, project):
    page = visit(url, java_script_enabled=False)
    shell(page.locator("#tray pre").first.text_content().split(" --catalog")[0], fails=True)
    assert list(project.iterdir()) == []


@pytest.mark.parametrize("words", ["security reviewers", "Security, reviewing", '"security reviews"'])
def test_the_filter_passes_over_endings_and_punctuation(visit, url, words):
    page = visit(url)
    page.get_by_label("Filter by name").fill(words)
    assert "security-reviewer" in names(page) and "scout" not in names(page)


def test_a_filter_that_finds_nothing_offers_excluded_matches_and_the_full_text(visit, url):
    page = visit(url)
    page.get_by_label("Filter by name").fill("figma")
    expect(page.locator("#nothing a:visible").first).to_have_text("figma-implementer")
    page.get_by_label("Filter by name").fill("deserializer")
    expect(page.locator("#nothing a:visible")).to_have_count(0)
    page.get_by_role("button", name="Search the full text").click()
    expect(page.locator("#search a").first).to_contain_text("security-reviewer")


def test_a_link_says_what_it_replaced_and_that_can_be_undone(visit, url):
    page = visit(url + "?pick=worker&pick=scout&host=gemini")
    page.reload()
    expect(page.locator("#tray")).to_contain_text("2 picked")
    expect(page.locator("#from-link")).to_be_hidden()
    page.goto(url + "?pick=planner&pick=nobody&host=opencode")
    for words in ("from gemini to opencode", "replaced yours", "picks of the link: nobody"):
        expect(page.locator("#from-link")).to_contain_text(words)
    page.get_by_role("button", name="Undo").click()
    page.reload()
    assert command(page.locator("#tray")).startswith("persona-catalog export scout worker --host gemini")


@pytest.mark.parametrize("typed", ["crew-reviewer", "Reviewer", "crew-security-reviewer"])
def test_a_name_as_installed_comes_first_in_the_filter_and_in_search(visit, url, typed):
    page, name = visit(url + "?sort=name"), typed.lower().removeprefix("crew-")
    page.get_by_label("Filter by name").fill(typed)
    assert names(page)[0] == name
    page.get_by_role("button", name="Search /").click()
    page.keyboard.type(typed)
    expect(page.locator("#search strong").first).to_have_text(name)


def test_on_a_phone_the_header_and_the_tray_leave_most_of_the_screen(visit, url):
    page = visit(url + "?pick=scout&pick=worker&pick=security-reviewer", viewport=PHONE)
    assert page.locator("header").bounding_box()["height"] < 100
    expect(page.locator("#tray")).to_be_visible()
    assert page.locator("#tray").bounding_box()["height"] < 0.45 * PHONE["height"]


@pytest.mark.parametrize("then", ["go_back", "reload"])
def test_picks_that_a_link_replaced_can_be_had_back_later(visit, url, then):
    page = visit(url + "?host=gemini")
    page.get_by_label("Pick scout").check()
    page.goto(url + "?pick=planner")
    page.goto(url + "?pick=worker")
    getattr(page, then)()
    expect(page.get_by_label("Pick worker")).to_be_checked()
    page.get_by_role("button", name="Undo").press("Enter")
    expect(page.locator("h1")).to_be_focused()
    assert command(page.locator("#tray")).startswith("persona-catalog export scout --host gemini")


def test_the_offer_to_undo_ends_with_keep_or_with_a_pick(visit, url):
    page = visit(url + "?host=gemini&pick=scout")
    for name, control in (("worker", "[data-settles=keep]"), ("planner", "[data-name=scout] input")):
        page.goto(f"{url}?pick={name}")
        expect(page.locator("#from-link")).to_be_visible()
        page.locator(control).click()
        page.reload()
        expect(page.get_by_label(f"Pick {name}")).to_be_checked()
        expect(page.locator("#from-link")).to_be_hidden()


def test_on_a_phone_three_picks_show_their_whole_command(visit, url):
    picks = "pick=scout&pick=worker&pick=security-reviewer"
    box = visit(f"{url}?host=pi-nicobailon&{picks}", viewport={"width": 390, "height": 664}).locator(
        "#tray pre:visible"
    )
    expect(box).to_be_in_viewport(ratio=0.99)
    assert box.evaluate("box => box.scrollHeight <= box.clientHeight && box.scrollWidth <= box.clientWidth")


@pytest.mark.parametrize("width", [375, 1280])
def test_a_long_badge_fits_its_card(visit, publish, project, width):
    tools = "read, mcp:the_warehouse_of_customer_records_in_europe_and_asia, mcp:linear, mcp:github"
    write_catalog(project / "personas", {"a/one": persona_text(tools=tools), "a/two": persona_text()})
    build(cwd=project)
    page = visit(publish(project / "site") + "?host=pi-example", viewport={"width": width, "height": 700})
    card = page.locator("[data-name=one]")
    expect(card.locator(".badge:visible", has_text="warehouse")).to_have_count(1)
    frame, pick = card.bounding_box(), card.locator("label").bounding_box()
    assert pick["x"] + pick["width"] <= frame["x"] + frame["width"] <= width
    for badge in card.locator(".badge:visible").all():
        box = badge.bounding_box()
        assert box["x"] + box["width"] <= pick["x"]


def test_a_button_that_goes_away_leaves_the_focus_near(visit, url):
    page = visit(url + "?filter=no+such+words")
    page.get_by_role("button", name="Clear the filters").press("Enter")
    expect(page.get_by_label("Filter by name")).to_be_focused()
    last = page.locator(".card input").last
    last.press("Space")
    page.get_by_role("button", name="Clear", exact=True).press("Enter")
    expect(last).not_to_be_checked()
    expect(last).to_be_focused()
    expect(last).to_be_in_viewport()


def test_undo_is_in_sight_far_down_the_page(visit, url):
    page = visit(url + "?host=opencode&pick=scout")
    page.goto(url + "?host=codex&pick=worker")
    page.locator(".card").last.scroll_into_view_if_needed()
    expect(page.get_by_role("button", name="Undo")).to_be_in_viewport()
