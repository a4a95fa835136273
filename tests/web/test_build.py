import hashlib
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
import zipfile
from functools import partial
from pathlib import Path

import jsonschema
import pytest
import yaml

from persona_catalog.hosts import HOSTS
from persona_catalog.publish.downloads import Downloads
from persona_catalog.sources import read_own
from tests.sites import SITE_URL, TOOL_ORIGIN, build
from tests.support import COMMAND, ROOT, persona_text, run, snapshot, write_catalog, write_files

MKDOCS = [sys.executable, "-m", "mkdocs", "build", "--strict"]
OUR_THEME = "site_name: x\ntheme: persona-catalog\nplugins: [persona-catalog]\n"


def digest(content):
    return hashlib.sha256(content).hexdigest()


def test_plain_mkdocs_builds_the_same_bytes_at_another_time_and_place(site, tmp_path):
    config = tmp_path / "mkdocs.yml"
    config.write_text(f"{(ROOT / 'mkdocs.yml').read_text()}\nsite_url: {SITE_URL}\ndocs_dir: {ROOT / 'docs'}\n")
    elsewhere = {"SOURCE_DATE_EPOCH": "86400", "TZ": "Asia/Tokyo"}
    subprocess.run(MKDOCS, cwd=tmp_path, check=True, env=os.environ | TOOL_ORIGIN | elsewhere)
    assert snapshot(tmp_path / "site") == snapshot(site)


def test_the_manifest_and_the_checksums_describe_every_download(site):
    manifest = json.loads((site / "manifest.json").read_text())
    jsonschema.validate(manifest, json.loads((site / "schemas/manifest.json").read_text()))
    included = {persona["name"] for persona in manifest["personas"] if persona["status"] == "included"}
    assert (manifest["schema"], manifest["prefix"]) == (1, "crew")
    assert {bundle["host"] for bundle in manifest["bundles"]} == set(HOSTS)
    for bundle in manifest["bundles"]:
        content, archive = (site / bundle["path"]).read_bytes(), zipfile.ZipFile(site / bundle["path"])
        assert (digest(content), len(content)) == (bundle["sha256"], bundle["bytes"])
        members = {name: digest(archive.read(name)) for name in archive.namelist() if "/." not in f"/{name}"}
        if any(file["path"].startswith("read-only/") for file in bundle["files"]):
            assert members.pop("crew-read-only.config.toml")
        of_skills = tuple(f"skills/{name}/" for name in bundle["skills"])
        assert all(f"{folder}SKILL.md" in members for folder in of_skills)
        members = {name: its for name, its in members.items() if not name.startswith(of_skills)}
        assert members == {file["path"]: file["sha256"] for file in bundle["files"] + bundle["prompts"]}
        if bundle["name"] == "all":
            assert sorted(each["persona"] for each in bundle["files"] + bundle["held_back"]) == sorted(included)
    sums = dict(line.split("  ")[::-1] for line in (site / "SHA256SUMS").read_text().splitlines())
    downloads = (
        "agents/",
        "bundles/",
        "packages/",
        "archives/",
        ".well-known/",
        "schemas/",
        "catalog.zip",
        "manifest.json",
    )
    assert all(any(path.startswith(start) for path in sums) for start in downloads)
    assert sums == {path: digest(content) for path, content in snapshot(site).items() if path.startswith(downloads)}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(("bundle", "flags"), [("all", []), ("starter", ["--pack", "starter"])])
def test_a_bundle_is_what_export_writes(site, project, host, bundle, flags):
    is_global = bool(HOSTS[host].read_only_run)
    run("export", "--host", host, *flags, "--scope", "global" if is_global else "project")
    folder = HOSTS[host].global_root(os.environ) if is_global else project / HOSTS[host].project_root
    archive = zipfile.ZipFile(site / f"bundles/{host}/{bundle}.zip")
    assert {name: archive.read(name) for name in archive.namelist()} == snapshot(folder)


@pytest.mark.parametrize(
    ("host", "profile"), [("pi-henyo", "local-qwen"), ("pi-roles", "multi-provider"), ("pi-tintinweb", "bounded")]
)
def test_a_profiles_bundle_is_what_export_writes(site, project, host, profile):
    run("export", "--host", host, "--profile", profile)
    archive = zipfile.ZipFile(site / f"bundles/{host}/profile-{profile}.zip")
    assert {name: archive.read(name) for name in archive.namelist()} == snapshot(project / ".pi")


def test_the_published_schemas_accept_the_bundled_catalog(site):
    archive = zipfile.ZipFile(site / "catalog.zip")
    for name in (name for name in archive.namelist() if not name.startswith("_")):
        text, kind = archive.read(name).decode(), "catalog" if name == "catalog.yml" else "persona"
        data = yaml.safe_load(text if kind == "catalog" else text.split("---")[1])
        jsonschema.validate(data, json.loads((site / f"schemas/{kind}.json").read_text()))


def test_only_the_catalog_is_published_and_user_config_is_not_read(project, home):
    write_files(write_catalog(project / "personas", extra="hosts: opencode"), {".env": "x", "research/notes.txt": "x"})
    write_files(home, {".config/persona-catalog/config.json": '{"agents": {"scout": {"model": "a/b"}}}'})
    assert run("build").exit_code == 0
    assert zipfile.ZipFile(project / "site/catalog.zip").namelist() == ["catalog.yml", "research/scout.md"]
    assert list(snapshot(project / "site/agents")) == ["opencode/team-scout.md"]
    assert "a/b" not in (project / "site/agents/opencode/team-scout.md").read_text()


def test_a_rebuild_drops_what_the_catalog_no_longer_has(project):
    write_catalog(project / "personas", {"a/one": persona_text(), "a/two": persona_text()})
    run("build")
    (project / "personas/a/two.md").unlink()
    assert run("build").exit_code == 0
    run("build", "--out", "fresh")
    assert snapshot(project / "site") == snapshot(project / "fresh")
    assert not (project / "site/personas/two").exists()


def test_a_catalog_with_nothing_included_builds(project):
    write_catalog(project / "personas", {"a/one": persona_text(status="excluded")})
    assert run("build").exit_code == 0
    assert "Why it is out" in (project / "site/personas/one/index.html").read_text()


@pytest.mark.parametrize("out", [".", "..", "personas", "personas/site", "mine", "mine/file.txt", "site", "link"])
def test_a_folder_that_a_build_did_not_make_is_refused(project, out):
    write_catalog(project / "personas")
    run("build")
    write_files(project, {"mine/file.txt": "mine", "site/personas/scout/notes.txt": "mine"})
    (project / "link").symlink_to("mine")
    before = snapshot(project)
    result = run("build", "--out", out)
    assert result.exit_code == 1
    assert "\n  " in result.stderr
    assert snapshot(project) == before


def test_plain_mkdocs_does_not_empty_a_users_folder_either(project):
    write_files(project, {"mkdocs.yml": OUR_THEME, "docs/a.md": "# A", "site/CNAME": "mine"})
    done = subprocess.run(MKDOCS, capture_output=True, text=True)
    assert done.returncode == 1
    assert "`CNAME`, which a build did not make" in done.stderr
    assert "Traceback" not in done.stderr
    assert snapshot(project / "site") == {"CNAME": b"mine"}


@pytest.mark.parametrize("command", [[*COMMAND, "build"], MKDOCS], ids=["ours", "mkdocs"])
@pytest.mark.parametrize(
    "damage",
    [
        {"personas/a/bad.md": "x"},
        {"docs/a.md": "[broken](nowhere.md)"},
        {"docs/packs/index.md": "# In the catalog's place"},
        {"docs/assets/site.js": "// in the place of ours"},
    ],
    ids=["catalog", "strict", "collision", "asset"],
)
def test_a_failed_build_leaves_the_last_site(project, command, damage):
    write_catalog(project / "personas", extra="hosts: codex")
    write_files(project, {"mkdocs.yml": OUR_THEME + "strict: true", "docs/a.md": "# A"})
    build(cwd=project)
    before = snapshot(project / "site")
    write_files(project, damage)
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert snapshot(project / "site") == before


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_build_leaves_the_last_site_and_the_next_one_works(project, stop):
    write_catalog(project / "personas", {f"a/p{number}": persona_text() for number in range(150)})
    build(cwd=project)
    before = snapshot(project / "site")
    with subprocess.Popen([*COMMAND, "build"], stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not list(project.glob("site/.*/new/agents")):
            time.sleep(0.005)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]  # which also waits for the workers to end
    assert process.returncode != 0
    assert before.items() <= snapshot(project / "site").items()
    build(cwd=project)
    assert snapshot(project / "site") == before


@pytest.fixture
def built(project):
    """A small site, whose catalog has changed since."""
    write_catalog(project / "personas", extra="hosts: opencode")
    run("build")
    write_files(project, {"personas/a/new.md": persona_text()})
    return project / "site"


@pytest.mark.parametrize("command", [[*COMMAND, "build"], MKDOCS], ids=["ours", "mkdocs"])
def test_builds_at_once_take_turns(project, command):
    write_catalog(project / "personas", extra="hosts: opencode")
    write_files(project, {"mkdocs.yml": OUR_THEME, "docs/a.md": "# A"})
    builds = [subprocess.Popen(command) for _ in range(3)]
    assert [each.wait() for each in builds] == [0, 0, 0]
    run("build", "--out", "alone")
    assert snapshot(project / "site") == snapshot(project / "alone")


@pytest.mark.parametrize("share", [0, 0.3, 0.7])
@pytest.mark.parametrize("trouble", ["ctrl-c", "in use"])
def test_trouble_during_the_swap_leaves_a_whole_site(built, project, monkeypatch, trouble, share):
    run("build", "--out", "new")
    whole = snapshot(project / "new" if trouble == "ctrl-c" else built)
    moves, rename = iter(range(1000)), Path.rename
    troubled_move = int(share * 2 * len(list(built.iterdir())))

    def troubled(source, target):
        if next(moves) == troubled_move:
            if trouble == "in use":
                raise PermissionError(13, "In use", str(source))
            signal.raise_signal(signal.SIGINT)
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", troubled)
    assert run("build").exit_code == 1
    assert snapshot(built) == whole


@pytest.mark.parametrize("name", ["404.html", "agents/opencode/team-scout.md"])
def test_an_edited_file_is_refused_until_it_is_removed(built, name):
    (built / name).write_text("Mine.")
    before = snapshot(built)
    result = run("build")
    assert (result.exit_code, snapshot(built)) == (1, before)
    assert f"`{name}` was edited" in result.stderr
    (built / name).unlink()
    assert run("build").exit_code == 0


def test_a_site_whose_inventory_has_only_names_is_rebuilt(built):
    names = sorted(snapshot(built).keys() - {".persona-catalog-files"})
    (built / ".persona-catalog-files").write_text("\n".join(names) + "\n")
    assert run("build").exit_code == 0
    assert (built / "personas/new/index.html").exists()


@pytest.mark.parametrize("in_config", [False, True])
@pytest.mark.parametrize("address", ["me:secret@host/", "secret@host/", "me:secret/x@host/", "host/?token=secret"])
def test_an_address_with_a_secret_is_refused_and_not_repeated(project, address, in_config):
    if in_config:
        write_files(project, {"mkdocs.yml": f"{OUR_THEME}site_url: https://{address}", "docs/a.md": "# A"})
    result = run("build", *([] if in_config else ["--site-url", f"https://{address}"]))
    assert result.exit_code == 1
    assert "password" in result.stderr
    assert "secret" not in result.output
    assert not (project / "site").exists()


@pytest.mark.parametrize("address", ["http://[::1]:8000/", "http://[fe80::a]/", "https://host:8443/@team/"])
def test_a_port_or_an_at_sign_in_the_path_is_no_secret(built, address):
    assert run("build", "--site-url", address).exit_code == 0


@pytest.mark.parametrize("flags", [[], ["--out", "site"], ["--out", "site/below"]])
@pytest.mark.parametrize("target", ["site", "nowhere"])
def test_an_output_link_that_leads_to_no_folder_is_a_problem(project, flags, target):
    (project / "site").symlink_to(target)
    result = run("build", *flags)
    assert result.exit_code == 1
    assert "a link that loops or leads nowhere" in result.stderr


def test_without_mkdocs_yml_docs_gives_the_servers_files_and_nothing_else(built, project):
    write_files(project / "docs", {"CNAME": "agents.example", ".nojekyll": "", "plans.md": "# Private", "a.txt": ""})
    before = snapshot(built)
    assert run("build").exit_code == 0
    assert {name for name in snapshot(built).keys() - before.keys() if "/" not in name} == {"CNAME", ".nojekyll"}
    assert (built / "CNAME").read_text() == "agents.example"
    assert not (built / "plans").exists()


def test_a_base_adds_the_changes_page(project):
    write_catalog(project / "old")
    write_catalog(project / "personas", {"research/scout": persona_text("<script>x</script>", tools="read, bash")})
    assert run("build", "--base", "old").exit_code == 0
    page = (project / "site/changes/index.html").read_text()
    assert "<h2>Widening</h2>" in page
    assert "<script>x" not in page


def test_an_mkdocs_site_without_the_plugin_is_named(project):
    write_files(project, {"mkdocs.yml": "site_name: x", "docs/index.md": "# A"})
    result = run("build")
    assert result.exit_code == 1
    assert "Add `- persona-catalog` under `plugins`" in result.stderr


@pytest.mark.parametrize("start", multiprocessing.get_all_start_methods())
def test_the_number_of_cores_changes_no_page(project, monkeypatch, start):
    monkeypatch.setattr(multiprocessing, "get_context", partial(multiprocessing.get_context, start))
    write_catalog(project / "personas", {f"a/p{n}": persona_text(f"No. {n}") for n in range(125)}, "hosts: opencode")
    for cores in (1, 3):
        monkeypatch.setattr(os, "cpu_count", lambda cores=cores: cores)
        run("build", "--out", cores)
    assert snapshot(project / "1") == snapshot(project / "3")
    assert "No. 124" in (project / "3/personas/p124/index.html").read_text()


def test_the_checksums_are_the_same_when_a_server_asks_for_them_first(project):
    write_catalog(project / "personas", extra="hosts: [claude-code]")
    run("build")
    make = Downloads(read_own("personas").catalog(), "").parts()["SHA256SUMS",]
    assert dict(make()) == {"SHA256SUMS": (project / "site/SHA256SUMS").read_bytes()}
