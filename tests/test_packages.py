"""`package`, and the packages of a site."""

import io
import json
import tarfile
import zipfile

import pytest

from persona_catalog.hosts import HOSTS
from persona_catalog.publish.packages import install_commands, site_packages
from tests.sites import SITE_URL
from tests.support import load_catalog, persona_text, run, snapshot, write_catalog, write_files

PACKAGED = [host.id for host in HOSTS.values() if host.package]
each_host = pytest.mark.parametrize("host", PACKAGED)
EXTRA = """\
packs:
  pair: {personas: [scout, hand], workflows: [both]}
  solo: {personas: [hand]}
workflows:
  both:
    steps:
      - {persona: scout, task: "Find {input}"}
      - {persona: hand, task: "Do {previous}"}
"""
SCOUT = "claude-code/team/agents/scout.md"
MARKETPLACE = ".claude-plugin/marketplace.json"


def team(project, scout=None, extra=EXTRA):
    personas = {"work/scout": scout or persona_text(), "work/hand": persona_text(), "work/loner": persona_text()}
    return load_catalog(write_catalog(project / "personas", personas, extra), HOSTS)


def package(host="claude-code", *options, folder=".", code=0):
    result = run("package", folder, "--host", host, *options)
    assert result.exit_code == code, result.output
    return result


def rows(host="claude-code"):
    return {row["name"]: row for row in json.loads(package(host, "--json").stdout)["packages"]}


@pytest.mark.parametrize(
    ("host", "scout", "command"),
    [
        ("claude-code", "team-pair:scout", "/team-pair:both"),
        ("copilot", "team-pair:scout", "/team-pair:team-both"),
        ("gemini", "team-scout", "/team-both"),
        ("pi-nicobailon", "team-scout", "/skill:team-both"),
    ],
)
def test_a_workflow_calls_agents_by_their_names_in_the_package(project, host, scout, command):
    commands = install_commands(team(project), HOSTS[host], "pair", SITE_URL)
    row = rows(host)["team-pair"]
    assert (row["agents"][0], row["workflows"][0]) == (scout, command)
    assert (commands.agent("scout"), commands.workflow("both")) == (scout, command)
    workflows = [content for path, content in snapshot(project / host / "team-pair").items() if "both" in path]
    assert workflows and all(scout.encode() in content for content in workflows)


@each_host
@pytest.mark.parametrize("extra", [EXTRA, ""], ids=["packs", "no-packs"])
def test_one_package_holds_every_persona(project, host, extra):
    team(project, extra=extra)
    found = rows(host)
    assert list(found) == (["team", "team-pair", "team-solo"] if extra else ["team"])
    assert len(found["team"]["agents"]) == 3


@each_host
def test_a_version_changes_with_the_content_and_only_then(project, host):
    def changed():
        now = {name: row["version"] for name, row in rows(host).items()}
        names = [name for name in now if now[name] != before.get(name)]
        before.update(now)
        return names

    before = {}
    team(project)
    assert len(changed()) == 3
    team(project, "\ufeff" + persona_text().replace("\n", "\r\n"))
    assert changed() == []
    team(project, persona_text("Look harder."))
    assert changed() == ["team", "team-pair"]
    team(project, persona_text("Look harder."), EXTRA.replace("solo: {", "solo: {description: Alone, "))
    assert changed() == ["team-solo"]


@pytest.mark.parametrize(
    ("host", "scout", "reason"),
    [
        ("claude-code", persona_text(native="{claude-code: {permissionMode: plan}}"), "permissionMode: plan"),
        ("claude-code", persona_text(native="{claude-code: {permissionMode: dontAsk}}"), "permissionMode: dontAsk"),
        ("claude-code", persona_text("Use ${CLAUDE_PLUGIN_ROOT}/bin."), "${CLAUDE_PLUGIN_ROOT}"),
        ("gemini", persona_text("Join with ${/}."), "${/}"),
        ("gemini", persona_text(description="Explains ${extensionPath}."), "${extensionPath}"),
    ],
)
def test_what_a_package_would_change_is_held_back_with_its_workflows(project, host, scout, reason):
    team(project, scout)
    assert reason in package(host).stdout
    assert [held["name"] for held in rows(host)["team-pair"]["held_back"]] == ["scout", "both"]
    assert not [path for path in snapshot(project / host) if "scout" in path or "both" in path]
    assert run("show", "scout", "--host", host, "--catalog", "personas").exit_code == 0


def test_a_power_that_a_plugin_ignores_is_left_out_with_a_notice(project):
    team(project, persona_text(native="{claude-code: {permissionMode: acceptEdits}}"))
    assert "`permissionMode` is omitted" in package().stdout
    assert b"acceptEdits" not in (project / SCOUT).read_bytes()


@pytest.mark.parametrize("host", ["pi-tintinweb", "codex", "nowhere"])
def test_another_host_is_refused(project, host):
    assert all(each in package(host, code=2 if host == "nowhere" else 1).stderr for each in PACKAGED)
    assert snapshot(project) == {}


def test_every_host_shares_a_repository_with_its_other_files(project):
    team(project)
    write_files(project, {"README.md": "Ours", ".github/workflows/ci.yml": "on: push", ".claude-plugin/notes": "Ours"})
    before = snapshot(project)
    for host in PACKAGED:
        package(host)
    for host in PACKAGED:
        package(host, "--check")
    assert snapshot(project).items() >= before.items()
    for path in (MARKETPLACE, ".github/plugin/marketplace.json"):
        sources = [plugin["source"] for plugin in json.loads((project / path).read_bytes())["plugins"]]
        assert len(sources) == 3 and all((project / each / ".claude-plugin/plugin.json").is_file() for each in sources)


@each_host
def test_a_second_run_leaves_what_a_first_would(project, host):
    team(project)
    package(host, folder="old")
    team(project, extra="")
    assert "left over" in package(host, "--check", folder="old", code=1).stdout
    package(host, folder="old")
    package(host, folder="new/below")
    assert snapshot(project / "old") == snapshot(project / "new/below")
    assert not (project / "old" / host / "team-pair").exists()


@pytest.mark.parametrize("path", [SCOUT, MARKETPLACE, "claude-code/team/hooks/hooks.json"])
def test_an_edit_or_an_added_file_is_kept_and_fails_the_check(project, path):
    team(project)
    package()
    write_files(project, {path: "Mine"})
    before = snapshot(project)
    assert path in package(code=1).stderr
    assert list(json.loads(package("claude-code", "--check", "--json", code=1).stdout)["stale"]) == [path]
    assert snapshot(project) == before


@pytest.mark.parametrize("path", [MARKETPLACE, "claude-code/notes.md", "claude-code", ".claude-plugin"])
def test_a_first_run_replaces_nothing_of_the_users(project, path):
    team(project)
    write_files(project, {path: "Mine"})
    before = snapshot(project)
    package(code=1)
    assert snapshot(project) == before


def test_a_deleted_file_fails_the_check_and_is_written_again(project):
    team(project)
    package()
    (project / SCOUT).unlink()
    assert "missing" in package("claude-code", "--check", code=1).stdout
    package()
    package("claude-code", "--check")


def test_a_check_writes_nothing(project):
    team(project)
    package("gemini", "--check", folder="out", code=1)
    assert not (project / "out").exists()


@each_host
def test_a_crlf_checkout_passes_the_check_and_can_be_replaced(project, host):
    team(project)
    package(host)
    write_files(project, {path: content.replace(b"\n", b"\r\n") for path, content in snapshot(project).items()})
    package(host, "--check")
    team(project, persona_text("Look harder."))
    package(host)


def test_packages_may_not_go_inside_the_catalog(project):
    team(project)
    assert "inside the catalog" in package(folder="personas", code=1).stderr


def test_a_sites_marketplace_names_tarballs_that_hold_what_a_repository_does(project):
    files = dict(site_packages(team(project), HOSTS["claude-code"], SITE_URL))
    package()
    plugins = json.loads(files.pop("packages/claude-code/marketplace.json"))["plugins"]
    assert [plugin["source"]["package"] for plugin in plugins] == [SITE_URL + path for path in files]
    for plugin, (path, content) in zip(plugins, files.items(), strict=True):
        assert path.endswith(f"/{plugin['name']}-{plugin['version']}.tgz")
        assert content[4:8] == bytes(4) and content[9] == 255  # no time, and no operating system
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            assert {(entry.mtime, entry.uid, entry.uname, entry.mode) for entry in archive} == {(0, 0, "", 0o644)}
            held = {entry.name.removeprefix("package/"): archive.extractfile(entry).read() for entry in archive}
        assert held == snapshot(project / "claude-code" / plugin["name"])


@each_host
@pytest.mark.parametrize("url", [SITE_URL, "http://127.0.0.1:8000/", ""])
def test_the_install_commands_name_only_what_the_site_holds(project, host, url):
    catalog = team(project)
    files = dict(site_packages(catalog, HOSTS[host], url))
    assert not any("/." in path or b"SITE_URL" in content for path, content in files.items())
    for pack in (None, "pair"):
        commands = install_commands(catalog, HOSTS[host], pack, url)
        source = commands.install[0].split()[-1]
        if commands.download:
            names = zipfile.ZipFile(io.BytesIO(files[commands.download])).namelist()
            assert any(name.startswith(source.removeprefix("./")) for name in names)
        else:
            assert source.partition(url or "SITE_URL/")[2] in files


def test_a_build_publishes_them(site):
    assert {path.name for path in (site / "packages").iterdir()} == set(PACKAGED)
    assert SITE_URL in (site / "packages/claude-code/marketplace.json").read_text("utf-8")
