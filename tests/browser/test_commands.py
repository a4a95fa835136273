"""Commands and downloads work as they are copied."""

import zipfile

import pytest
from playwright.sync_api import expect

from persona_catalog.hosts import HOSTS
from tests.browser.visitor import PHONE, choose, choose_host, command, download
from tests.support import snapshot, write_files

each_shell = pytest.mark.parametrize("kind", ["sh", "powershell"])


@each_shell
@pytest.mark.parametrize(("scope", "host"), [("project", "copilot"), ("global", "opencode")])
def test_the_curl_command_keeps_an_old_file_and_says_so(visit, url, shell, project, home, site, scope, host, kind):
    folder = project / HOSTS[host].project_root if scope == "project" else home / ".config/opencode"
    scout, worker = (f"crew-{name}{HOSTS[host].suffix}" for name in ("scout", "worker"))
    write_files(folder / "agents", {scout: "mine"})
    tray = visit(f"{url}?pick=scout&pick=worker&host={host}").locator("#tray")
    choose(tray, "Where to install", scope)
    tray.locator("summary:visible", has_text="curl").click()
    choose(tray, "Your shell", kind)
    assert "--remove-on-error" not in command(tray)  # new in curl 7.83
    assert scout in shell(command(tray), kind)
    assert snapshot(folder / "agents") == {scout: b"mine", worker: (site / "agents" / host / worker).read_bytes()}


def unzip_command(page, host, project, scope="project", kind="sh"):
    choose_host(page, host)
    panel = page.locator(f"[data-bundle='bundles/{host}/starter.zip']")
    saved = download(panel.get_by_role("link", name="Download"), project)
    panel.get_by_text("Verify and unzip").click()
    choose(panel, "Where to install", scope)
    choose(panel, "Your shell", kind)
    return saved, command(panel)


@each_shell
@pytest.mark.parametrize("scope", ["project", "global"])
def test_a_bundle_unzips_and_another_hosts_over_it_stops(
    visit, url, shell, project, tmp_path, monkeypatch, scope, kind
):
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(moved := tmp_path / "my pi"))
    folder = project / ".pi" if scope == "project" else moved
    page = visit(url + "downloads/index.html")
    saved, script = unzip_command(page, "pi-tintinweb", project, scope, kind)
    assert saved.name == "starter-pi-tintinweb.zip"
    shell(script, kind)
    with zipfile.ZipFile(saved) as archive:
        expected = {name: archive.read(name) for name in archive.namelist()}
    assert snapshot(folder) == expected
    _, second = unzip_command(page, "pi-nicobailon", project, scope, kind)
    assert "Nothing was unzipped" in shell(second, kind, fails=True)
    assert snapshot(folder) == expected


@each_shell
def test_a_damaged_bundle_is_not_unzipped(visit, url, shell, project, kind):
    saved, script = unzip_command(visit(url + "downloads/index.html"), "gemini", project, kind=kind)
    saved.write_bytes(saved.read_bytes() + b"\0")
    shell(script, kind, fails=True)
    assert list(project.iterdir()) == [saved]


def test_from_disk_downloads_are_saved_and_unzip(visit, site, shell, project):
    page = visit((site / "personas/scout/index.html").as_uri() + "?host=claude-code")
    saved = download(page.locator(".panel:visible").get_by_role("link", name="Download"), project)
    assert saved.read_bytes() == (site / "agents/claude-code" / saved.name).read_bytes()
    page.get_by_role("link", name="Downloads").click()
    shell(unzip_command(page, "claude-code", project)[1])
    assert (project / ".claude/agents/crew-scout.md").read_bytes() == saved.read_bytes()


def test_windows_starts_with_powershell(visit, url):
    page = visit(url + "downloads/index.html", user_agent="Mozilla/5.0 (Windows NT 10.0; Win64; x64)")
    page.get_by_text("Verify and unzip").first.click()
    assert "Expand-Archive" in command(page.locator("[data-bundle]:visible").first)


@pytest.mark.parametrize("folder", ["", "matrices/models/", "packs/starter/", "personas/scout/", "pairing/opencode/"])
def test_a_remembered_scope_shows_beside_each_command_that_it_changes(visit, url, folder):
    page = visit(url + "personas/worker/index.html")
    choose(page, "Where to install", "global")
    page.goto(f"{url}{folder}index.html")
    commands = page.locator(".copyable:visible", has_text="persona-catalog export").all()
    assert commands
    for each in commands:
        assert command(each).endswith(f"--catalog {url} --scope global")
        expect(each.locator("+ .options select:visible")).to_have_value("global")


@pytest.mark.parametrize("path", ["?pick=security-reviewer", "personas/security-reviewer/index.html", "site.html"])
def test_on_a_phone_no_line_breaks_inside_a_flag(visit, url, path):
    page = visit(url + path, viewport=PHONE)
    flags = page.locator("pre:visible .word:not(:has(.word))", has_text="--").all()
    assert flags and all(flag.bounding_box()["height"] < 25 for flag in flags if flag.is_visible())


def test_on_a_phone_the_manuals_menu_comes_first_and_curation_shows_every_row(visit, url):
    page = visit(url + "config.html", viewport=PHONE)
    page.get_by_role("navigation", name="Manual").locator("summary").click()
    expect(page.get_by_role("navigation", name="Manual").get_by_role("link").first).to_be_in_viewport()
    page.goto(url + "curation/index.html")
    assert not page.locator(".scroll").evaluate_all("frames => frames.some(f => f.scrollHeight > f.clientHeight)")


def test_the_refresh_command_follows_the_host_and_the_scope(visit, url, shell, project, home):
    page = visit(url + "downloads/index.html")
    shell(unzip_command(page, "gemini", project, "global")[1])
    expect(page.locator(".note:visible", has_text="A second zip adds to the first")).to_have_count(1)
    script = command(page.locator(".copyable:visible", has_text="persona-catalog refresh"))
    assert script == f"persona-catalog refresh --host gemini --catalog {url} --scope global"
    shell(script)


@each_shell
def test_a_packages_command_unpacks_the_folder_that_it_then_installs(visit, url, shell, project, kind):
    way = visit(url + "pairing/gemini/index.html").locator("[data-way=own]")
    download(way.get_by_role("link"), project)
    choose(way, "Your shell", kind)
    *unpack, install = command(way).split("\n")
    shell("\n".join(unpack), kind)
    assert (project / install.split()[3] / "gemini-extension.json").is_file()


def test_on_a_phone_a_flag_stays_with_its_value_and_a_table_stacks(visit, url):
    page = visit(url + "packs/review/index.html", viewport=PHONE)
    expect(page.locator("pre:visible .word", has_text="--host")).to_have_text("--host pi-tintinweb")
    assert page.locator(".scroll").evaluate("frame => frame.scrollWidth === frame.clientWidth")
    expect(page.locator("td[data-label='Always loaded']").first).to_be_visible()
