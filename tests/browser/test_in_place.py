"""A marketplace that was built in place, as a visitor uses it."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_every_page import violations
from tests.browser.test_skills import installed, opened
from tests.browser.visitor import PHONE, SIDEWAYS, command, names
from tests.marketplace import NOTICE, write_marketplace
from tests.sites import build


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = write_marketplace(tmp_path_factory.mktemp("shop"))
    build("--catalog", ".", cwd=folder)
    return folder / "site"


@pytest.mark.parametrize(
    ("host", "root", "path"),
    [("claude-code", ".claude", "commands/git/push.md"), ("gemini", ".gemini", "commands/git/push.toml")],
)
def test_each_printed_command_installs_a_typed_command_in_its_folder(visit, url, shell, project, host, root, path):
    page = visit(f"{url}index.html?host={host}&pick=workflow:git-push")
    tray = page.locator("#tray")
    shell(command(tray, 0))
    exported = installed(project / root)
    assert path in exported
    shell(command(opened(tray, "With curl")))
    assert installed(project / root) == {path: exported[path]}
    page.goto(f"{url}workflows/git-push/index.html")
    panel = page.locator(".panel[data-for]:visible")
    assert command(panel) == "/git:push YOUR REQUEST"
    shell(command(opened(panel, "With curl")))
    assert installed(project / root) == {path: exported[path]}


def test_the_way_with_no_tool_leads_to_the_licence(visit, url):
    page = visit(f"{url}personas/historian/index.html?host=claude-code")
    opened(page.locator("main"), "With curl").get_by_role("link", name="shop").click()
    expect(page.locator("main pre")).to_contain_text(NOTICE)
    page.goto(f"{url}index.html?pick=skill:colours")
    opened(page.locator("#tray"), "With curl").get_by_role("link", name="licences").click()
    expect(page.locator("main")).to_contain_text("Apache-2.0")


def test_plugins_are_one_filter_and_a_command_is_found_as_it_is_typed(visit, url):
    page = visit(url)
    expect(page.get_by_label("Category")).to_be_hidden()
    page.get_by_label("Pack", exact=True).select_option("vcs")
    assert names(page) == ["historian", "git-push"]
    page.get_by_label("Filter by name").fill("/git:push")
    assert names(page) == ["git-push"]
    page.locator("#open-search").click()
    for query, title in (("/git:push", "git-push command"), ("web pack", "web pack")):
        page.locator("#search input").fill(query)
        expect(page.locator("#search strong").first).to_have_text(title)


@pytest.mark.parametrize("folder", ["", "curation/", "licenses/", "licenses/shop/", "personas/historian/"])
def test_a_page_is_accessible_and_fits_a_phone(visit, url, folder):
    page = visit(f"{url}{folder}index.html", viewport=PHONE)
    assert violations(page) == []
    assert page.evaluate(SIDEWAYS) == 0
