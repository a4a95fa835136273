"""The site of a repository that is read in place."""

import subprocess

import pytest

from tests.marketplace import NOTICE, agent_text, write_marketplace
from tests.sites import SITE_URL, TOOL_ORIGIN, Document, broken_links, build
from tests.skills import skill_text
from tests.support import persona_text, run, snapshot, write_catalog, write_files


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = write_marketplace(tmp_path_factory.mktemp("shop"))
    build("--catalog", ".", "--site-url", SITE_URL, cwd=folder)
    return folder / "site"


def text(site, folder=""):
    return " ".join(Document(site / folder / "index.html").text.split())


def commit(folder):
    settings = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for arguments in (("init", "-q", "-b", "main"), ("add", "."), ("commit", "-qm", "Start")):
        subprocess.run(["git", *settings, *arguments], cwd=folder, check=True)


def test_every_link_leads_somewhere(site):
    assert list(broken_links(site)) == []


def test_the_site_carries_the_copyright_notice_as_text(site):
    assert NOTICE in text(site, "licenses/shop")
    assert (site / "licenses/shop.txt").read_bytes() == (site.parent / "LICENSE").read_bytes()
    assert "By Ada Byron." in text(site)


@pytest.mark.parametrize(
    ("folder", "author", "license_name", "licence_text"),
    [
        ("personas/historian", "Ada Byron", "MIT", "shop"),
        ("workflows/git-push", "Ada Byron", "MIT", "shop"),
        ("skills/colours", "Grace", "Apache-2.0", "shop-plugins-web"),
    ],
)
def test_an_item_has_its_author_and_only_its_own_licence_text(site, folder, author, license_name, licence_text):
    assert f"Author{author} Licence{license_name}" in text(site, folder)
    assert f"Keep it with any copy that you share: {licence_text}." in text(site, folder)
    links = {link for link in Document(site / folder / "index.html").links if "licenses/shop" in link}
    assert links == {f"../../licenses/{licence_text}/index.html"}


def test_an_item_with_no_credit_has_the_catalogs_and_any_source_reads_as_words(project):
    source = "{path: a.md, upstream: {repo: acme, tags: [x, y]}, stars: 5}"
    write_catalog(project / "personas", {"a/scout": persona_text(source=source)}, "author: <Acme>\nlicense: MIT\n")
    build(cwd=project)
    page = text(project / "site", "personas/scout")
    assert "Author<Acme> LicenceMIT" in page
    assert "upstream: repo: acme; tags: x, y" in page
    assert "stars: 5" in page
    assert "Why it is inUseful." in page


def test_only_the_front_page_speaks_of_curating(site):
    pages = {path.relative_to(site).as_posix(): Document(path).text.lower() for path in site.rglob("*.html")}
    assert {path: page.count("curat") for path, page in pages.items() if "curat" in page} == {"index.html": 1}
    assert [path for path, page in pages.items() if "why it is in" in page or "taken from an agent" in page] == []


def test_what_is_out_has_its_cause(site):
    assert "Why it is out" in text(site, "personas/broken")
    assert "broken" in text(site, "curation").partition("Left out")[0]
    assert "Hooks are never carried.plugins/vcs/hooks/hooks.json" in text(site, "curation")


def test_what_is_left_out_is_listed_without_any_persona(project):
    write_files(project, {".claude/skills/tidy/SKILL.md": skill_text("tidy"), ".claude/hooks/run.sh": "true"})
    build("--catalog", ".", cwd=project)
    assert "Hooks are never carried..claude/hooks/run.sh" in text(project / "site", "curation")
    assert list(broken_links(project / "site", "curation/*.html")) == []


def test_an_item_says_where_it_came_from_and_what_it_lacks(site):
    page = text(site, "personas/historian")
    for fact in ("plugins/vcs/agents/historian.md", "From the plugin vcs.", "Written for Claude Code."):
        assert fact in page
    assert "scripts/log.sh" in page.partition("will not find")[2].partition("On Pi")[0]
    assert "will not find" not in text(site, "personas/stylist")


def test_a_command_in_a_folder_is_typed_and_filed_as_before(site):
    assert "/git:push YOUR REQUEST" in text(site, "workflows/git-push")
    assert "null" not in text(site, "workflows/git-push")
    assert (site / "commands/claude-code/commands/git/push.md").is_file()
    assert (site / "commands/gemini/commands/git/push.toml").is_file()


def test_a_changed_hook_is_a_warning_and_no_link(project):
    commit(write_marketplace(project))
    write_files(project, {"plugins/vcs/hooks/hooks.json": '{"hooks": {"Stop": []}}'})
    build("--catalog", ".", "--base", "main", "--site-url", SITE_URL, cwd=project)
    front = text(project / "site")
    assert "1 file changed in a way that cannot be judged" in front
    assert "has more power" not in front
    assert "plugins/vcs/hooks/hooks.json" in front
    assert "plugins/vcs/hooks/hooks.json" in text(project / "site", "changes")
    assert list(broken_links(project / "site")) == []


def test_a_second_build_does_not_read_the_first(project, monkeypatch):
    for name, value in TOOL_ORIGIN.items():
        monkeypatch.setenv(name, value)
    write_files(project, {"team/agents/scout.md": agent_text("scout"), "skills/tidy/SKILL.md": skill_text("tidy")})
    build("--catalog", ".", cwd=project)
    first = snapshot(project / "site")
    assert "`persona-catalog serve --catalog .`" in run("build", "--catalog", ".").output
    assert snapshot(project / "site") == first


def test_an_unrelated_mkdocs_site_gives_nothing_even_if_it_names_this_tool(project):
    settings = "site_name: !ENV NAME\nplugins: [absent]\nnav: [Agents: persona-catalog.md]\n"
    write_files(write_marketplace(project), {"mkdocs.yml": settings, "docs/CNAME": "docs.example"})
    build("--catalog", ".", cwd=project)
    assert "historian" in text(project / "site")
    assert not (project / "site/CNAME").exists()


@pytest.mark.parametrize("plugins", ["[persona-catalog]", "[persona-catalog: {}]", "{persona-catalog: {}}"])
def test_a_mkdocs_site_that_has_the_plugin_is_used(project, plugins):
    settings = f"site_name: Ours\nplugins: {plugins}\n"
    write_files(write_marketplace(project), {"mkdocs.yml": settings, "docs/index.md": "# Ours"})
    build("--catalog", ".", cwd=project)
    assert "By Ada Byron." in text(project / "site", "catalog")
