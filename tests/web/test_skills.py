"""Skills and commands on a built site."""

import hashlib
import io
import json
import re
import tarfile
from urllib.parse import urljoin
from urllib.request import urlopen

import pytest

from persona_catalog.web.skill_view import MAX_FILES_BYTES, MAX_TEXT_CHARACTERS
from tests.sites import SITE_URL, Document, broken_links
from tests.skills import SKILL, command_text, skill_text, write_team
from tests.support import persona_text, run, snapshot, write_catalog, write_files
from tests.web.test_embedding import mkdocs
from tests.web.test_pages import text
from tests.web.test_serve import OUR_THEME, eventually, missing, serving

INDEX = ".well-known/agent-skills/index.json"
HOSTS = "hosts: [claude-code, codex, gemini]\n"
LONE_SKILL = {"_skills/house-style/SKILL.md": skill_text()}
LONE_COMMAND = {"_commands/ship.md": command_text("Ship {input}.", brings=None)}


def built(project, *arguments):
    done = run("build", "--site-url", SITE_URL, *arguments)
    assert done.exit_code == 0, done.output
    return project / "site"


def skill_from(index_url, read):
    """The files of the index's only skill, found as an installer finds them."""
    [entry] = json.loads(read(index_url))["skills"]
    archive = read(urljoin(index_url, entry["url"]))
    assert entry["digest"] == f"sha256:{hashlib.sha256(archive).hexdigest()}"
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        return {each.name: files.extractfile(each).read() for each in files}


def test_every_list_has_all_three_kinds(project):
    write_team(project / "personas", HOSTS + "packs: {all-in: {workflows: [ship]}}", tools="read, grep, bash")
    assert "2 personas, 1 command and 1 skill for 3 hosts" in run("build", "--site-url", SITE_URL).output
    site = project / "site"
    assert list(broken_links(site)) == []
    for path in ("skills/house-style/", "workflows/ship/"):
        for listing in ("sitemap.xml", "llms.txt", "index.html", "packs/all-in/index.html"):
            assert path in (site / listing).read_text(), listing
    assert "Ships it." in text(site, "workflows")
    assert "On Claude Code: 1 persona, 1 command and 1 skill" in text(site, "packs/all-in")
    assert "1 command held back: it calls stylist" in text(site, "packs/all-in")
    assert "The whole curated set: 2 personas, 1 command and 1 skill" in text(site, "downloads")
    sums = dict(line.split("  ")[::-1] for line in (site / "SHA256SUMS").read_text().splitlines())
    assert {"commands/gemini/commands/team-ship.toml", "archives/house-style.tar.gz"} <= sums.keys()
    assert all(hashlib.sha256((site / path).read_bytes()).hexdigest() == digest for path, digest in sums.items())


def test_each_page_says_what_its_item_brings_and_who_uses_it(project):
    write_team(project / "personas", HOSTS, tools="read, grep, bash")
    site = built(project)
    skill, command = text(site, "skills/house-style"), text(site, "workflows/ship")
    for words in ("Count in cents.", "lint.sh 22 bytes, executable", "logo.png 18 bytes, not text", "Used bystylist"):
        assert words in skill
    assert f"npx skills add {SITE_URL} --skill house-style" in skill
    assert "no added power" in skill and "read-only" not in skill.partition("Used by")[0]
    assert "claude-code/team-ship" in command and "codexheld back it calls stylist" in command
    assert "export workflow:ship --allow-unenforced --host codex" in command
    assert "Bringshouse-style skillstylist persona" in command
    assert "Gemini CLI needs approval before it loads its skills" in text(site, "personas/stylist")


def test_power_is_in_words_and_a_skill_with_hooks_is_not_offered(project):
    files = {
        "_skills/deploy/SKILL.md": skill_text("deploy", "See !`git status`.", allowed_tools="Bash(git:*)"),
        "_skills/hooked/SKILL.md": skill_text("hooked", hooks="{Stop: []}"),
        "_commands/look.md": command_text("!`git diff`", brings=None, syntax="claude-code"),
    }
    personas = {"a/user": persona_text(brings="skill:deploy")}
    write_files(write_catalog(project / "personas", personas, HOSTS), files)
    site = built(project)
    assert "with no approval: Bash(git:*)" in text(site, "skills/deploy")
    assert "when it loads the text: git status" in text(site, "skills/deploy")
    assert "when it loads the text: git diff" in text(site, "workflows/look")
    assert "With what it brings, its access is extended" in text(site, "personas/user")
    hooked = text(site, "skills/hooked")
    assert "held back on every host" in hooked
    assert not any(words in hooked for words in ("npx", "export", "no added power"))
    assert list(broken_links(site)) == []


@pytest.mark.parametrize("more", ["", "prefixed: false\npacks: {{first: {{{}}}}}\nprofiles: {{cheap: {{}}}}"])
@pytest.mark.parametrize(
    ("files", "members", "kind"),
    [(LONE_SKILL, "skills: [house-style]", "skill"), (LONE_COMMAND, "workflows: [ship]", "command")],
)
def test_a_catalog_of_one_kind_does_not_speak_of_missing_personas(project, files, members, kind, more):
    write_files(write_catalog(project / "personas", {}, HOSTS + more.format(members)), files)
    assert f": 1 {kind} for 3 hosts" in run("build", "--site-url", SITE_URL).output
    site = project / "site"
    assert list(broken_links(site)) == []
    for page in site.rglob("index.html"):
        assert not re.search("0 personas|pack is held back|All of it|holds every|none of it", Document(page).text)
    assert f"1 {kind}" in text(site, "")
    assert re.search(f"That is the [a-z-]+ {kind}", text(site, "pairing/codex"))
    assert "## Personas" not in (site / "llms.txt").read_text()
    if kind == "command":
        assert f"/{'' if more else 'team-'}ship YOUR REQUEST" in text(site, "workflows/ship")


def test_a_page_is_bounded_and_shows_scripts_first(project):
    files = {f"_skills/big/a/{number}.md": "word " * 4_000 for number in range(100)}
    files |= {
        "_skills/big/SKILL.md": skill_text("big", "line\n" * 200_000),
        "_skills/big/scripts/z.py": "zebra\n" * 3_000,
    }
    write_files(write_catalog(project / "personas", {}, HOSTS), files)
    site = built(project)
    assert (site / "skills/big/index.html").stat().st_size < MAX_FILES_BYTES + MAX_TEXT_CHARACTERS + 50_000
    page = text(site, "skills/big")
    assert "zebra" in page and "a/99.md 20.0 kB, not shown" in page and "the first 100,000 of its" in page


def test_skills_that_are_too_large_to_copy_leave_only_the_packs(project, monkeypatch):
    monkeypatch.setattr("persona_catalog.publish.whole_set.MAX_COPIED_BYTES", 100)
    flow = "workflows: {look: {steps: [{persona: scout, task: Look.}]}}\nprofiles: {cheap: {}}\n"
    write_team(project / "personas", HOSTS + flow + "packs: {first: {skills: [house-style]}}")
    site = built(project)
    assert {path.name for path in site.glob("bundles/*/*")} == {"first.zip"}
    market = json.loads((site / "packages/claude-code/marketplace.json").read_text())
    assert [plugin["name"] for plugin in market["plugins"]] == ["team-first"]
    assert "too large for one zip" in text(site, "downloads")
    assert "The first pack: 1 skill" in text(site, "downloads")
    assert "has each profile as a zip" not in text(site, "matrices/models")
    assert "agents/gemini/team-scout.md" in (site / "SHA256SUMS").read_text()
    assert list(broken_links(site)) == []


def test_changes_lead_to_the_item_of_the_right_kind(project):
    for folder, keys in (("before", {}), ("personas", {"allowed_tools": "Bash"})):
        write_team(project / folder, HOSTS)
        write_files(project / folder, {"_skills/scout/SKILL.md": skill_text("scout", **keys)})
    write_files(project / "personas", {"_commands/look.md": command_text("!`ls`", brings=None, syntax="claude-code")})
    site = built(project, "--base", "before")
    assert "2 items get more power" in text(site, "")
    assert "This skill gets more power than in before: it gains allowed-tools=Bash" in text(site, "skills/scout")
    assert "This command gets more power" in text(site, "workflows/look")
    assert "more power" not in text(site, "personas/scout")
    links = set(Document(site / "changes/index.html").links)
    assert {"../skills/scout/index.html", "../workflows/look/index.html"} <= links
    assert "../personas/scout/index.html" not in links
    assert list(broken_links(site)) == []


@pytest.mark.parametrize(
    ("settings", "below"),
    [
        (None, ""),
        ("theme: persona-catalog\nplugins: [{persona-catalog: {path: agents}}]", "agents/"),
        ("plugins: [persona-catalog]", "catalog/"),
        ("theme: {name: material, font: false}\nplugins: [search, {persona-catalog: {path: a/b}}]", "a/b/"),
    ],
)
def test_the_index_of_skills_leads_to_their_archives(project, settings, below):
    write_team(project / "personas", HOSTS)
    if settings:
        done = mkdocs(project, f"site_url: {SITE_URL}\n{settings}")
        assert done.returncode == 0, done.stderr
    else:
        built(project)
    files = snapshot(project / "site")
    assert skill_from(SITE_URL + below + INDEX, lambda url: files[url.removeprefix(SITE_URL)]) == SKILL
    assert f"npx skills add {SITE_URL}{below} " in text(project / "site", f"{below}skills/house-style")
    if "search" in (settings or ""):
        entries = {each["location"]: each["text"] for each in json.loads(files["search/search_index.json"])["docs"]}
        assert "scripts/lint.sh" in entries["a/b/skills/house-style/"]
        assert "then report" in entries["a/b/workflows/ship/"]


@pytest.mark.parametrize("plain_mkdocs", [False, True])
def test_a_server_follows_an_edit_to_any_file_of_a_skill(project, plain_mkdocs):
    write_team(project / "personas", HOSTS)
    write_files(project, {"mkdocs.yml": OUR_THEME, "docs/about.md": "# About"})
    with serving(plain_mkdocs) as served:
        eventually(served + "skills/house-style/", "echo styled")
        assert skill_from(served + INDEX, lambda url: urlopen(url).read()) == SKILL
        write_files(project, {"personas/_skills/house-style/scripts/lint.sh": "echo edited"})
        eventually(served + "skills/house-style/", "echo edited")
        assert skill_from(served + INDEX, lambda url: urlopen(url).read())["scripts/lint.sh"] == b"echo edited"
        eventually(served + "commands/gemini/commands/team-ship.toml", "team-stylist")
        assert missing(served + "skills/house-style/scripts/lint.sh").code == 404
