"""Each way of installing that a page offers ends where the page says."""

import shutil
import tomllib

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import choose, command, download
from tests.sites import build
from tests.support import persona_text, run, snapshot, write_catalog, write_files

each_shell = pytest.mark.parametrize("kind", ["sh", "powershell"])
RUN = "codex --profile crew-read-only --sandbox read-only"


def unzip(page, host, name, folder, kind):
    """Save a bundle in `folder`, and return the command that unzips it."""
    panel = page.locator(f"[data-bundle='bundles/{host}/{name}.zip']")
    download(panel.get_by_role("link", name="Download", exact=False).first, folder)
    panel.get_by_text("Verify and unzip").click()
    choose(panel, "Your shell", kind)
    return command(panel.locator("[data-unzip]"))


def readers(home):
    """The file of each agent that Codex's read-only profile declares."""
    roles = tomllib.loads((home / ".codex/crew-read-only.config.toml").read_text())["agents"]
    return {name: home / ".codex" / role["config_file"] for name, role in roles.items()}


@pytest.mark.parametrize(
    "path",
    ["personas/reviewer/index.html?", "packs/review/index.html?", "workflows/review/index.html?", "?pick=reviewer&"],
)
def test_a_page_installs_codexs_reader_and_gives_the_command_that_export_gives(visit, url, shell, project, home, path):
    page = visit(f"{url}{path}host=codex")
    place = page.locator("#tray" if "pick" in path else "main")
    said = shell(command(place.locator(".copyable:visible", has_text="persona-catalog export").first))
    assert command(place.locator(".copyable:visible", has_text="codex --profile").first) == RUN
    assert f"Next: start `{RUN}`" in said
    assert readers(home)["crew-reviewer"].is_file() and snapshot(project) == {}


@each_shell
def test_a_second_zip_adds_to_the_first_and_replaces_nothing(visit, url, shell, project, kind):
    page, folder = visit(url + "downloads/index.html?host=claude-code"), project / ".claude"
    shell(unzip(page, "claude-code", "starter", project, kind), kind)
    write_files(folder, {"agents/crew-reviewer.md": "My edit."})
    for name, added in (("review", "agents/crew-security-reviewer.md"), ("all", "agents/crew-librarian.md")):
        before = snapshot(folder)
        assert "crew-reviewer.md" in shell(unzip(page, "claude-code", name, project, kind), kind)
        assert added not in before and (folder / added).is_file()
        assert before.items() <= snapshot(folder).items()


@each_shell
def test_a_second_zip_adds_its_readers_to_codexs_profile(visit, url, shell, project, home, kind):
    page = visit(url + "downloads/index.html?host=codex")
    shell(unzip(page, "codex", "starter", project, kind), kind)
    first = readers(home)
    shell(script := unzip(page, "codex", "review", project, kind), kind)
    shell(script, kind)
    assert first.keys() < readers(home).keys()
    assert set(readers(home).values()) == set(home.glob(".codex/read-only/*.toml"))
    both = readers(home)
    for verb in ("refresh", "export --pack review"):
        shell(f"persona-catalog {verb} --host codex --catalog {url} --scope global")
        assert readers(home) == both
    shell(f"persona-catalog cleanup --host codex --catalog {url} --scope global")
    assert snapshot(home / ".codex") == {}


@each_shell
def test_the_update_command_replaces_an_unpacked_package(visit, publish, shell, project, tmp_path, kind):
    folder = tmp_path / "team"
    url = publish(folder / "site")
    editions = [{"a/kept": persona_text("First."), "a/gone": persona_text()}, {"a/kept": persona_text("Second.")}]
    for number, personas in enumerate(editions):
        shutil.rmtree(folder / "personas", ignore_errors=True)
        write_catalog(folder / "personas", personas, "hosts: [gemini]")
        build(cwd=folder)
        way = visit(url + "pairing/gemini/index.html").locator("[data-way=own]")
        download(way.get_by_role("link"), project)
        choose(way, "Your shell", kind)
        if number:
            way.get_by_text("Update it later").click()
        shell("\n".join(line for line in command(way).split("\n") if not line.startswith("gemini ")), kind)
        assert len(list(project.rglob("agents/*.md"))) == len(personas)
    [agent] = project.rglob("agents/*.md")
    assert "Second." in agent.read_text()


@pytest.mark.parametrize("tool_url", ["", "tool_url: https://example.invalid/tool"], ids=["none", "tool_url"])
def test_the_way_without_the_tool_leads_unless_the_site_can_name_the_tool(
    visit, publish, shell, project, monkeypatch, tool_url
):
    monkeypatch.setattr("persona_catalog.web.plugin.network_origin", lambda: None)
    settings = f"hosts: [opencode]\npacks: {{first: {{personas: [scout]}}}}\n{tool_url}"
    write_catalog(project / "personas", extra=settings)
    run("build")
    url = publish(project / "site")
    page = visit(url)
    expect(page.locator("#starter a[download]")).to_have_count(0 if tool_url else 1)
    for folder in ("packs/first", "pairing/opencode"):
        page.goto(f"{url}{folder}/index.html")
        expect(page.locator("[data-way]").first).to_have_attribute("data-way", "tool" if tool_url else "zip")
        expect(page.locator("[data-way]").first).to_have_attribute("open", "")
    page.goto(url + "personas/scout/index.html")
    script = command(page.locator(".panel:visible").first, 0)
    assert script.startswith("persona-catalog " if tool_url else "dir=")
    shell(script)
    assert (project / ".opencode/agents/team-scout.md").is_file()


def test_after_a_workflows_command_the_page_and_export_name_that_workflow(visit, url, shell):
    steps = visit(url + "workflows/scout-and-plan/index.html?host=qwen-code").locator(".steps:visible")
    said = shell(command(steps.locator("[data-way=tool]")))
    assert said.rstrip().endswith("and type /crew-scout-and-plan")
    assert command(steps, 1) == "/crew-scout-and-plan YOUR REQUEST"


def test_the_claude_code_guide_names_agents_and_files_as_the_open_way_does(visit, publish, project):
    settings = "hosts: [claude-code]\npacks: {first: {personas: [scout]}}"
    write_catalog(project / "personas", extra=settings)
    build(cwd=project)
    main = visit(publish(project / "site") + "pairing/claude-code/index.html").locator("main")
    assert "team-first:scout" in command(main.locator("[data-calls=single]"))
    assert "team-scout" not in main.inner_text() and "A project's agents go in" not in main.inner_text()
    main.get_by_text("From a zip").click()
    assert "team-scout" in command(main.locator("[data-calls=single]"))
    assert "team-first:scout" not in main.inner_text() and "A project's agents go in" in main.inner_text()
