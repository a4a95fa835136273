import json

import pytest
from playwright.sync_api import expect

from persona_catalog.hosts import HOSTS
from persona_catalog.web import search
from tests.browser.visitor import choose_host, command, names
from tests.sites import build
from tests.support import persona_text, run, write_catalog


@pytest.fixture
def manifest(site):
    return json.loads((site / "manifest.json").read_text())


def test_from_the_front_page_to_an_installed_read_only_security_reviewer(visit, url, shell, project, site, manifest):
    page = visit(url)
    choose_host(page, "claude-code")
    page.get_by_label("Filter by name").fill("read-only security")
    page.get_by_label("Pick security-reviewer").check()
    tokens = next(each["tokens"] for each in manifest["personas"] if each["name"] == "security-reviewer")
    expect(page.locator("#tray")).to_contain_text(f"{tokens['description']} tokens always loaded, and {tokens['body']}")
    shell(command(page.locator("#tray")))
    (installed,) = project.glob(".claude/agents/*.md")
    assert installed.read_bytes() == (site / "agents/claude-code/crew-security-reviewer.md").read_bytes()


def test_the_host_is_chosen_once(visit, url):
    page = visit(url)
    choose_host(page, "codex")
    expect(page.locator("[data-name=researcher]").get_by_text("held back")).to_be_visible()
    page.get_by_role("link", name="worker", exact=True).click()
    expect(page.locator(".panel[data-for]:visible")).to_contain_text("--host codex")
    choose_host(page, "gemini")
    page.go_back()
    expect(page.get_by_label("Your host")).to_have_value("gemini")
    later = visit(url + "downloads/index.html", storage_state=page.context.storage_state())
    assert all("/gemini/" in link.get_attribute("href") for link in later.locator(".panel a[download]:visible").all())
    for folder in ("packs/starter", "workflows/implement"):
        later.goto(f"{url}{folder}/index.html")
        assert "\ngemini extensions install" in later.locator("pre:visible").first.inner_text()


def test_filters_combine_live_in_the_url_and_follow_back_and_forward(visit, url, manifest):
    page = visit(url)
    everything = names(page)
    page.get_by_label("Category").select_option("research")
    research = names(page)
    page.get_by_label("Access").select_option("read-only")
    page.get_by_label("Pack").select_option("planning")
    assert names(page) == ["scout", "librarian"]
    page.get_by_label("Filter by name").press_sequentially("LIBRAR")
    assert names(page) == names(visit(page.url)) == ["librarian"]
    for _ in range(3):
        page.go_back()
    assert names(page) == research
    page.go_forward()
    expect(page.get_by_label("Access")).to_have_value("read-only")
    page.get_by_label("Filter by name").fill("no such words")
    page.get_by_role("button", name="Clear the filters").click()
    assert names(page) == everything
    choose_host(page, "codex")
    page.get_by_label("Works on my host").check()
    bundle = next(each for each in manifest["bundles"] if each["path"] == "bundles/codex/all.zip")
    assert sorted(names(page)) == sorted([*(file["persona"] for file in bundle["files"]), *bundle["skills"]])


def test_sorting(visit, url, manifest):
    page = visit(url + "?sort=name")
    cost = {each["name"]: each["tokens"]["body"] for each in (*manifest["personas"], *manifest["skills"])}
    assert names(page) == sorted(names(page))
    page.get_by_label("Sort").select_option("call")
    assert [cost[name] for name in names(page)] == sorted(cost[name] for name in names(page))


def test_picks_that_are_held_back_stay_out_of_the_command(visit, url):
    page = visit(url + "?pick=researcher")
    choose_host(page, "codex")
    expect(page.locator("#tray")).to_contain_text("researcher")
    expect(page.locator("#tray pre:visible")).to_have_count(0)
    page.get_by_label("Pick worker").check()
    assert command(page.locator("#tray")) == f"persona-catalog export worker --host codex --catalog {url}"


@pytest.mark.parametrize("opened_from", ["a server", "disk"])
def test_a_teams_commands_install_from_the_teams_site(visit, publish, shell, project, tmp_path, opened_from):
    folder = tmp_path / "it's a (preview)"
    write_catalog(folder / "personas", {"a/one": persona_text(), "a/two": persona_text()})
    build(cwd=folder)
    page = visit((folder / "site/index.html").as_uri() if opened_from == "disk" else publish(folder / "site"))
    page.get_by_label("Pick one").check()
    shell(command(page.locator("#tray")))
    page.get_by_role("link", name="two").click()
    page.get_by_text("With curl alone").first.click()
    shell(command(page.locator(".panel:visible").first))
    assert sorted(path.name for path in project.glob(".pi/agents/*.md")) == ["team-one.md", "team-two.md"]


def test_the_file_on_a_personas_page_is_the_file_that_each_host_gets(visit, url, site):
    page = visit(url + "personas/worker/index.html")
    for host in HOSTS.values():
        choose_host(page, host.id)
        panel = page.locator(".panel[data-for]:visible")
        panel.get_by_text("The exact file").click()
        with page.expect_download() as download:
            panel.get_by_role("link", name="Download").click()
        exact = (site / f"agents/{host.id}/crew-worker{host.suffix}").read_bytes()
        assert command(panel).encode() == download.value.path().read_bytes() == exact


@pytest.mark.parametrize(
    ("word", "title"), [("deserializer", "security-reviewer"), ("MODELS_MAX", "henyo"), ("CNAME", "Publish a site")]
)
def test_search_reads_prompts_guides_and_the_manual_and_loads_only_when_used(visit, url, word, title):
    page = visit(url + "curation/index.html")
    assert not page.evaluate("performance.getEntries().some(entry => entry.name.includes('pagefind'))")
    page.keyboard.press("/")
    page.keyboard.type(word)
    page.locator("#search a", has=page.locator("strong", has_text=title)).click()
    expect(page.locator("h1")).to_contain_text(title)


def test_the_keyboard_alone_searches_picks_and_skips(visit, url):
    page = visit(url)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_be_focused()
    for _ in range(20):
        if page.evaluate("document.activeElement.ariaLabel") != "Pick scout":
            page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(page.locator("#tray")).to_contain_text("1 picked")
    page.keyboard.press("/")
    page.keyboard.type("deserializer")
    expect(page.locator("#search a").first).to_contain_text("security-reviewer")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("security-reviewer")


def test_from_disk_all_but_search_works(visit, site):
    page = visit((site / "index.html").as_uri(), first_visit=True)
    choose_host(page, "opencode")
    page.get_by_label("Filter by name").fill("scout")
    page.get_by_role("link", name="scout", exact=True).click()
    expect(page.locator(".panel[data-for]:visible")).to_contain_text("--host opencode")
    page.get_by_role("link", name="Manual").click()
    page.keyboard.press("/")
    expect(page.locator("#search")).to_contain_text("needs a web server")


def test_without_javascript_pages_read_and_every_download_is_in_reach(visit, url, manifest):
    page = visit(url, java_script_enabled=False)
    expect(page.locator("select:visible, button:visible")).to_have_count(0)
    page.get_by_role("link", name="worker", exact=True).click()
    expect(page.locator(".prompt")).to_be_visible()
    expect(page.locator("table a[download]:visible")).to_have_count(len(HOSTS))
    page.get_by_role("link", name="Downloads").click()
    page.wait_for_url("**/downloads/index.html")
    reachable = {link.get_attribute("href") for link in page.locator("[data-bundle] a[download]:visible").all()}
    assert reachable == {f"../{bundle['path']}" for bundle in manifest["bundles"] if bundle["files"]}


def test_the_colour_scheme_follows_the_system_until_it_is_chosen(visit, url):
    page = visit(url, color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 19, 23)")
    page.get_by_label("Colours").select_option("light")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(250, 250, 249)")


def test_a_great_many_picks_survive_a_reload(visit, publish, project):
    write_catalog(project / "personas", {f"a/p{number}": persona_text() for number in range(120)}, "hosts: opencode")
    build(cwd=project)
    page = visit(publish(project / "site"))
    page.get_by_role("button", name="Pick all shown").click()
    assert "pick=" not in page.url
    page.reload()
    expect(page.locator("#tray")).to_contain_text("120 picked")


def test_search_covers_a_site_that_is_indexed_in_parts(visit, publish, project, monkeypatch):
    monkeypatch.setattr(search, "PAGES_PER_PART", 4)
    write_catalog(project / "personas", {f"a/p{n}": persona_text("A zebra.") for n in range(9)}, "hosts: opencode")
    run("build")
    page = visit(publish(project / "site"))
    page.keyboard.press("/")
    page.keyboard.type("zebra")
    expect(page.locator("#search li")).to_have_count(9)
    page.locator("#search a", has_text="p8").click()
    expect(page.locator("h1")).to_contain_text("p8")
