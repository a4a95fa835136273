"""Every figure follows the chosen host, and a guide gets a newcomer started."""

import json
import re

import pytest
from playwright.sync_api import expect

from persona_catalog.hosts import HOSTS
from tests.browser.visitor import choose_host, command, names
from tests.sites import build
from tests.support import persona_text, run, write_catalog

TOOL = "https://example.invalid/acme/persona-catalog@v1"
# Codex holds back the first two, which run commands but may not write.
PERSONAS = {
    "a/reader": persona_text(tools="read, bash", renamed_from="looker"),
    "a/asker": persona_text(tools="read, bash, ask_user"),
    "a/tickets": persona_text(tools="read, mcp:github/get_issue", requires="mcp:github", skills="house-style"),
    "a/hand": persona_text(tools="read, bash, edit, write", native="{claude-code: {permissionMode: acceptEdits}}"),
}
SETTINGS = f"""prefixed: false
tool_url: {TOOL}
packs: {{first: {{personas: [reader, asker, hand], workflows: [both]}}, readers: {{personas: [reader]}}}}
workflows:
  both: {{steps: [{{parallel: [{{persona: reader, task: Look., when: it is risky}}, {{persona: hand, task: Do.}}]}}]}}
profiles:
  deep: {{agents: {{reader: {{model: openai/gpt-5.5, thinking: high}}, asker: {{max_turns: 5}}}}}}
"""


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    write_catalog(folder / "personas", PERSONAS, SETTINGS)
    build(cwd=folder)
    return folder / "site"


@pytest.fixture
def at(visit, publish, team):
    url = publish(team)
    return lambda folder, host: visit(f"{url}{folder}index.html?host={host}")


def seen(page):
    return " ".join(page.locator("main").inner_text().split())


@pytest.mark.parametrize(("host", "count"), [("opencode", 3), ("codex", 1)])
def test_the_front_page_counts_what_its_command_installs(at, shell, project, host, count):
    page = at("", host)
    expect(page.locator("#starter .caption:visible")).to_contain_text(re.compile(f": {count} personas?[ ,]"))
    shell(command(page.locator("#starter")))
    assert len(list(project.glob(f"{HOSTS[host].project_root}/agents/[a-z]*"))) == count


def test_what_is_held_back_is_counted_and_has_a_way_out(at, shell, project):
    assert "1 persona, about 1 tokens always loaded; 2 more held back" in seen(at("packs/", "codex"))
    assert "all of this pack is held back" in seen(at("packs/readers/", "codex"))
    downloads = at("downloads/", "codex")
    expect(downloads.locator("#codex--readers a[download]")).to_have_count(0)
    expect(at("workflows/", "codex").locator(".card .held:visible")).to_have_count(1)
    page = at("personas/reader/", "codex")
    page.locator("summary:visible", has_text="without that limit").click()
    assert "Only the prompt then stands" in seen(page)
    shell(command(page.locator(".panel:visible").first))
    assert (project / ".codex/agents/reader.toml").is_file()


def test_a_persona_page_names_what_is_added_missing_and_needed(at):
    assert re.search("wider .* The host adds .*your MCP servers", seen(at("personas/hand/", "codex")))
    assert "It gets no ask_user here, so it cannot ask you questions" in seen(at("personas/asker/", "claude-code"))
    assert "permissionMode: acceptEdits power" in seen(at("personas/hand/", "claude-code"))
    page = at("personas/tickets/", "claude-code")
    assert "tickets extended" in seen(page)
    assert "Set up the MCP server github and the skill house-style yourself" in seen(page)
    choose_host(page, "pi-example")
    assert "no file for this host: it requires mcp:github" in seen(page)


def test_the_model_matrix_shows_what_the_hosts_bundle_has(at):
    page = at("matrices/models/", "claude-code")
    reader, asker = (page.get_by_role("row", name=name) for name in ("reader", "asker"))
    expect(reader).to_contain_text(re.compile(r"parent's model\s+effort: high.*omitted", re.S), use_inner_text=True)
    expect(asker).to_contain_text("maxTurns: 5", use_inner_text=True)
    expect(page.get_by_role("rowheader", name="gpt-5.5")).to_have_count(0)
    choose_host(page, "opencode")
    expect(reader).to_contain_text(re.compile(r"openai/gpt-5.5\s+variant: high"), use_inner_text=True)
    expect(asker).to_contain_text("held back", use_inner_text=True)


def test_a_workflow_gives_its_command_for_every_host(at):
    page = at("workflows/both/", "gemini")
    assert "When it is risky" in seen(page)
    table = page.get_by_role("region", name="Command by host")
    for host, text in {"pi-example": "/skill:team-both", "gemini": "/team-both", "codex": "held back"}.items():
        expect(table.get_by_role("row", name=host)).to_contain_text(text)


def test_a_guide_installs_for_its_own_host_and_offers_to_be_yours(at, shell, project):
    page = at("pairing/pi-nicobailon/", "pi-tintinweb")
    steps = page.locator(".steps")
    assert command(steps, 0).endswith("pi-coding-agent\npi install npm:pi-subagents")
    assert command(steps, 1).startswith("npm_config_allow_remote=root pi install npm:team-first@http://127.0.0.1")
    assert "do not check whether an agent gains power" in seen(page)
    steps.get_by_text("With persona-catalog, which").click()
    assert command(steps, 1) == f'pipx install "git+{TOOL}"'
    shell(export := command(steps, 2))
    steps.get_by_text("With uv").click()
    assert command(steps, 3) == f'uvx --from "git+{TOOL}" {export}'
    assert "advertise: true" in (project / ".pi/agents/reader.md").read_text()
    assert (project / ".pi/skills/team-both/SKILL.md").is_file() and command(steps).startswith("/skill:team-both ")
    page.get_by_role("button", name="Use this host").click()
    expect(page.get_by_role("button", name="Use this host")).to_have_count(0)
    page.get_by_role("link", name="Downloads").first.click()
    expect(page.locator("h3:visible", has_text="first-pi-nicobailon.zip")).to_have_count(1)


def test_what_to_type_follows_the_way_of_installing(at):
    steps = at("pairing/claude-code/", "claude-code").locator(".steps")
    assert command(steps).startswith("/team-first:both ")
    steps.get_by_text("From a zip").click()
    assert command(steps).startswith("/team-both ")


@pytest.mark.parametrize("host", ["claude-code", "pi-nicobailon"])
def test_a_copy_of_a_site_offers_no_installer_that_needs_the_published_one(visit, url, site, host):
    assert all(words in (site / "index.html").read_text() for words in ("marketplace add", "pi install"))
    for folder in ("", "packs/starter/"):
        page = visit(f"{url if host == 'claude-code' else site.as_uri() + '/'}{folder}index.html?host={host}")
        assert command(page.locator("main"), 0).startswith(f"persona-catalog export --pack starter --host {host}")


def test_the_trays_entry_is_one_that_sync_takes(at, project):
    page = at("", "gemini")
    for name in ("reader", "hand"):
        page.get_by_label(f"Pick {name}").check()
    page.locator("#tray summary:visible", has_text="sync").click()
    (project / "persona-catalog.json").write_text(entry := command(page.locator("#tray")))
    assert json.loads(entry)["install"][0]["personas"] == ["reader", "hand"]
    assert run("sync").exit_code == 0
    assert sorted(path.name for path in project.glob(".gemini/agents/*.md")) == ["hand.md", "reader.md"]


def test_the_filter_knows_new_powers_and_old_names_and_an_old_page_leads_on(at):
    page = at("", "claude-code")
    for words, found in {"github": "tickets", "extended": "tickets", "looker": "reader"}.items():
        page.get_by_label("Filter by name").fill(words)
        assert names(page) == [found]
    at("personas/looker/", "gemini").wait_for_url("**/personas/reader/index.html*")


def test_a_pull_requests_site_leads_with_widening(visit, publish, project):
    lines = "\n".join(f"Line {number} of a long prompt." for number in range(600))
    write_catalog(project / "before", {"a/one": persona_text(), "a/two": persona_text()})
    write_catalog(project / "personas", {"a/one": persona_text(), "a/two": persona_text(lines, tools="read, bash")})
    build("--base", project / "before", cwd=project)
    page = visit(publish(project / "site"))
    assert seen(page).startswith("1 persona gets more power than in before. See all the changes two gains bash")
    expect(page.locator(".card").first).to_contain_text("It gains bash")
    page.get_by_role("link", name="See all the changes").click()
    assert "differs from before." in seen(page)
    assert page.locator("pre .gi").count() > 600
    page.get_by_role("link", name="two").first.click()
    assert seen(page).startswith("This persona gets more power than in before: it gains bash")


@pytest.mark.parametrize("folder", ["packs/first/", "pairing/codex/", "downloads/"])
def test_a_pack_that_is_held_back_has_a_command_that_installs_it_all_the_same(at, shell, project, folder):
    held = at(folder, "codex").locator(".held-list:visible", has_text="2 personas held back").first
    held.locator("summary").click()
    shell(command(held))
    assert {"reader", "asker", "hand"} <= {path.stem for path in project.glob(".codex/agents/*.toml")}


def test_the_tray_counts_its_command_and_has_another_for_what_is_held_back(at, shell, project):
    page = at("", "codex")
    page.get_by_label("Pick reader").check()
    expect(page.locator("#tray [role=status]")).to_have_text("1 picked, but held back", use_inner_text=True)
    page.get_by_label("Pick hand").check()
    expect(page.locator("#tray")).to_contain_text("2 picked, 1 in the command")
    page.locator("#left-out summary").click()
    shell(command(page.locator("#left-out")))
    assert sorted(path.stem for path in project.glob(".codex/agents/*.toml")) == ["hand", "reader"]


def test_a_guide_keeps_its_host_on_the_way_to_the_tool_and_follows_a_new_one(at):
    page = at("pairing/opencode/", "gemini")
    page.get_by_role("link", name="Get the tool").first.click()
    expect(page.get_by_label("Your host")).to_have_value("opencode")
    page.go_back()
    choose_host(page, "codex")
    expect(page.locator("h1")).to_have_text("Codex")


def test_arrow_keys_in_a_guides_picker_go_from_guide_to_guide(at):
    page = at("pairing/opencode/", "opencode")
    page.get_by_label("Your host").focus()
    for name in ("Claude Code", "Codex"):
        page.keyboard.press("ArrowDown")
        expect(page.locator("h1")).to_have_text(name)
        expect(page.get_by_label("Your host")).to_be_focused()


def test_the_entry_for_sync_joins_a_list_that_a_project_has(at, project):
    way = at("packs/readers/", "gemini").locator(".way:visible", has_text="with sync")
    way.get_by_text("For a team").click()
    expect(way).to_contain_text("A site keeps only its latest revision")
    whole = json.loads(command(way))
    way.get_by_text("has that file already").click()
    entry = json.loads(command(way))
    assert whole == {"install": [entry]}
    (project / "persona-catalog.json").write_text(json.dumps({"install": [entry | {"hosts": ["opencode"]}, entry]}))
    assert run("sync").exit_code == 0
    assert (project / ".gemini/agents/reader.md").is_file() and (project / ".opencode/agents/reader.md").is_file()
