"""A catalog of personas, commands and skills, as a visitor uses it."""

import os
import shutil

import pytest
from playwright.sync_api import expect

from persona_catalog.hosts import HOSTS
from tests.browser.test_every_page import MARKUP, violations
from tests.browser.visitor import PHONE, SIDEWAYS, choose, command, names
from tests.sites import build
from tests.skills import command_text, skill_text, write_team
from tests.support import snapshot, write_catalog, write_files

ODD_NAME = "a' onclick='alert(1)' &lt;b&gt; {{ 7 }} " + "x" * 100 + ".txt"
FLOW = "workflows: {look: {steps: [{persona: scout, task: Look.}]}}\npacks: {first: {workflows: [ship]}}\n"
MORE = {
    "_skills/scout/SKILL.md": skill_text("scout", MARKUP, allowed_tools="Read"),
    "_skills/scout/page.html": "</pre></details><script>alert(1)</script>",
    "_skills/scout/logo.svg": '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>',
    f"_skills/scout/{ODD_NAME}": "a\u202eb",
    "_commands/tour.md": command_text(MARKUP, brings="workflow:look"),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A skill shares the name `scout` with a persona, and the command `tour` brings a workflow that has steps."""
    folder = tmp_path_factory.mktemp("mixed")
    write_files(write_team(folder / "personas", FLOW, tools="read, grep, bash"), MORE)  # held back on Codex
    build(cwd=folder)
    return folder / "site"


def installed(folder):
    """Each file with its executable bit, without the tool's own records. The folder is then removed."""
    files = {path: content for path, content in snapshot(folder).items() if "/." not in f"/{path}"}
    found = {path: (content, os.access(folder / path, os.X_OK)) for path, content in files.items()}
    shutil.rmtree(folder)
    return found


def opened(place, summary):
    way = place.locator("details:visible", has=place.page.locator("summary", has_text=summary))
    way.locator("summary").first.click()
    return way


def test_the_filter_by_kind_and_the_search_reach_every_kind(visit, url):
    page = visit(url)
    assert sorted(names(page)) == ["house-style", "scout", "scout", "ship", "stylist", "tour"]
    page.get_by_label("Kind").select_option("command")
    assert names(page) == ["ship", "tour"]
    page.get_by_label("Kind").select_option("skill")
    page.get_by_label("Access").select_option("no added power")
    assert names(page) == ["house-style"]
    page.keyboard.press("/")
    for query, title in (
        ("house-style", "house-style skill"),
        ("/team-ship", "ship command"),
        ("logo.svg", "scout skill"),
    ):
        page.locator("#search input").fill(query)
        expect(page.locator("#search strong").first).to_have_text(title)


def test_a_catalog_of_one_kind_has_no_filter_by_kind(visit, publish, shell, project, tmp_path):
    write_files(write_catalog(tmp_path / "personas", {}), {"_skills/house-style/SKILL.md": skill_text()})
    build(cwd=tmp_path)
    page = visit(publish(tmp_path / "site") + "?host=codex")
    expect(page.get_by_label("Kind")).to_be_hidden()
    page.get_by_label("Pick skill house-style").check()
    shell(command(opened(page.locator("#tray"), "curl")))
    assert list(snapshot(project)) == [".codex/skills/house-style/SKILL.md"]


@pytest.mark.parametrize(
    ("host", "picks", "one_file"),
    [
        ("claude-code", ["stylist"], "skills/house-style/assets/logo.png"),
        ("gemini", ["workflow:ship", "scout", "skill:scout"], "skills/house-style/scripts/lint.sh"),
        ("pi-tintinweb", ["workflow:tour"], "prompts/team-look.md"),
        ("codex", ["skill:scout", "workflow:ship"], "skills/scout/page.html"),
    ],
)
def test_every_way_in_the_tray_installs_the_same_files(visit, url, shell, project, host, picks, one_file):
    tray = visit(f"{url}?host={host}&pick={'&pick='.join(picks)}").locator("#tray")
    folder = project / HOSTS[host].project_root
    shell(command(tray, 0))
    exported = installed(folder)
    assert one_file in exported
    assert shell(command(opened(tray, "curl"))) == ""
    assert installed(folder) == exported
    (project / "persona-catalog.json").write_text(command(opened(tray, "with sync")))
    shell("persona-catalog sync")
    assert installed(folder) == exported


@pytest.mark.parametrize("kind", ["sh", "powershell"])
@pytest.mark.parametrize("path", ["personas/stylist", "workflows/ship", "skills/house-style"])
def test_a_pages_curl_command_brings_what_export_does_and_keeps_your_skill(visit, url, shell, project, path, kind):
    panel = visit(f"{url}{path}/index.html?host=copilot").locator(".panel:visible").first
    shell(command(panel, 0))
    exported = installed(project / ".github")
    way = opened(panel, "curl")
    choose(way, "Your shell", kind)
    shell(command(way), kind)
    assert installed(project / ".github") == exported
    write_files(project / ".github/skills/house-style", {"SKILL.md": "mine"})
    assert "Kept the old" in shell(command(way), kind)
    assert snapshot(project / ".github/skills/house-style") == {"SKILL.md": b"mine"}


def test_the_tray_counts_what_picks_bring_and_can_force_a_command(visit, url, shell, project):
    page = visit(url + "?host=claude-code")
    page.get_by_label("Pick command ship").check()
    expect(page.locator("#tray")).to_contain_text("1 picked, bringing 2 more: about 6 tokens always loaded")
    tray = visit(url + "?host=codex&pick=workflow:ship").locator("#tray")
    shell(command(opened(tray, "left out")))
    assert {"agents/team-stylist.toml", "skills/team-ship/SKILL.md"} <= installed(project / ".codex").keys()


def test_a_skills_files_stay_text(visit, url, site):
    page = visit(url + "skills/scout/index.html")
    for name in ("page.html", "logo.svg"):
        expect(opened(page.locator(".files"), name).locator("pre")).to_have_text(MORE[f"_skills/scout/{name}"])
    expect(opened(page.locator(".files"), ODD_NAME).locator("mark")).to_have_count(1)
    expect(page.locator("main :is(script, img, svg, [onclick])")).to_have_count(0)
    assert not [path for path in site.rglob("*") if path.name in ("page.html", "logo.svg", "lint.sh")]


@pytest.mark.parametrize("folder", ["", "skills/scout/", "workflows/tour/", "workflows/", "packs/first/"])
def test_pages_pass_axe_and_fit_a_phone(visit, url, folder):
    page = visit(f"{url}{folder}index.html?pick=skill:scout", viewport=PHONE)
    assert violations(page) == []
    assert page.evaluate(SIDEWAYS) == 0
