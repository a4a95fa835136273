"""An update keeps the host, profile, catalog and tools that were chosen."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

from persona_catalog.library.catalog import BUNDLED
from tests.install.harness import AGENTS, CATALOG, MANIFEST, SCOUT, actions, agents, configure, entries, revise, team
from tests.support import persona_text, run, snapshot, write_catalog, write_files


def test_the_manifest_can_be_committed():
    team("export", "scout")
    entry = {"filename": SCOUT.name, "hash": hashlib.sha256(SCOUT.read_bytes()).hexdigest(), "tools": ["read", "grep"]}
    assert json.loads(MANIFEST.read_text()) == {"schema": 1, "host": "pi-tintinweb", "profile": None, "files": [entry]}


def test_switching_host_re_renders_what_is_owned_and_then_holds():
    team("export", "scout")
    assert (
        "host changes from pi-tintinweb to pi-nicobailon" in team("export", "critic", "--host", "pi-nicobailon").stderr
    )
    assert SCOUT.read_bytes() == team("show", "scout", "--host", "pi-nicobailon").stdout_bytes
    assert set(actions("refresh").values()) == set(actions("export", "scout").values()) == {"unchanged"}


def test_a_profile_holds_until_a_flag_or_config_names_another():
    for drop in (["--no-profile"], configure({"profile": None})):
        team("export", "scout", "--profile", "cheap")
        team("refresh")
        assert "local/small" in SCOUT.read_text()
        team("refresh", *drop)
        team("refresh")
        assert "local/small" not in SCOUT.read_text()
    team("refresh", *configure({"profile": "cheap"}))
    assert json.loads(MANIFEST.read_text())["profile"] == "cheap"


def test_a_recorded_profile_that_has_left_the_catalog_stops_the_update():
    team("export", "scout", "--profile", "cheap")
    write_catalog(CATALOG, {})
    assert "--no-profile" in team("refresh", code=1).stderr
    assert "local/small" in SCOUT.read_text()


def test_a_file_exported_unenforced_stays_wanted():
    assert "not enforced" in team("export", "scout", "--host", "codex", "--allow-unenforced").stdout
    revise("scout", "A newer prompt.")
    assert agents("export", "--host", "codex") == {"team-scout.toml": "update", "team-worker.toml": "create"}


@pytest.mark.parametrize("command", [["refresh"], ["export", "scout"]])
@pytest.mark.parametrize("disk", ["clean", "absent"])
def test_an_update_that_adds_tools_waits_for_consent(project, command, disk):
    team("export", "scout")
    revise("scout", tools="read, bash")
    if disk == "absent":
        SCOUT.unlink()
    before = snapshot(project)
    said = team(*command, code=1).stderr
    assert "would give it bash" in said
    assert "--allow-widening" in said
    assert snapshot(project) == before
    assert "gains bash" in team(*command, "--allow-widening").stdout
    assert entries()[SCOUT.name]["tools"] == ["read", "bash"]


@pytest.mark.posix
def test_tools_that_config_asks_for_need_no_consent_and_are_printed_each_time():
    team("export", "scout")
    config = configure({"pi_subagents": {"agents": {"scout": {"tools": "read,bash"}}}})
    for _ in range(2):
        assert "gains bash beyond its own tools, from ../config.json" in team("refresh", *config).stdout


def test_neither_a_profile_nor_a_forgotten_config_widens_unasked():
    team("export", "scout", *configure({"pi_subagents": {"agents": {"scout": {"tools": "read"}}}}))
    assert "would give it grep" in team("refresh", code=1).stderr
    assert "would give it grep, bash" in team("refresh", "--profile", "armed", code=1).stderr


def test_config_for_pi_is_no_consent_on_another_host():
    team("export", "scout", "--host", "claude-code")
    revise("scout", tools="read, grep, bash")
    config = configure({"pi_subagents": {"agents": {"scout": {"tools": "all"}}}})
    assert actions("refresh", *config, code=1) == {SCOUT.name: "refuse"}


def test_two_catalogs_share_a_folder():
    team("export", "--pack", "duo")
    before = snapshot(Path(".pi"))
    for command in (["export", "--pack", "starter"], ["refresh"], ["cleanup"], ["cleanup"]):
        result = run(*command)
        assert result.exit_code == 0
        assert before.items() <= snapshot(Path(".pi")).items()
    assert snapshot(Path(".pi")) == before
    assert "cleanup --prefix team" in result.stderr


def test_a_plain_refresh_points_to_what_is_installed():
    team("export")
    result = run("refresh")
    assert result.exit_code == 1
    assert "refresh --prefix team`, with the --catalog" in result.stderr


@pytest.mark.parametrize("command", ["refresh", "export"])
@pytest.mark.parametrize("prefix", ["team", "crew"])
def test_the_bundled_catalog_replaces_another_only_when_named(command, prefix):
    write_catalog(CATALOG, {}, prefix=prefix)
    team("export")
    before = snapshot(AGENTS)
    result = run(command, "--prefix", prefix)
    assert (result.exit_code, snapshot(AGENTS)) == (1, before)
    assert "did not come from the bundled catalog" in result.stderr
    named = run(command, "--prefix", prefix, "--catalog", "bundled", "--allow-widening")
    assert f"catalog changes from custom:{prefix} to bundled" in named.stderr
    assert run("refresh", "--prefix", prefix).exit_code == 0


def test_a_second_catalog_under_the_same_prefix_is_called_out():
    team("export", "scout")
    write_catalog(Path("../second"), prefix="second")
    said = run("refresh", "--catalog", "../second", "--prefix", "team").stderr
    assert "catalog changes from custom:team to custom:second" in said


def test_a_copy_of_the_bundled_catalog_is_the_bundled_catalog():
    shutil.copytree(BUNDLED, "../copy")
    assert run("export", "scout", "--catalog", "../copy").exit_code == 0
    assert run("refresh").exit_code == 0


def test_cleanup_does_not_guess_between_catalogs_or_at_the_bundled_one():
    run("export", "scout")
    assert run("cleanup", "--catalog", "../gone").exit_code == 1
    team("export")
    team("export", "--prefix", "second")
    assert "Installed here: crew, second, team" in run("cleanup", "--catalog", "../gone").stderr
    assert (AGENTS / "crew-scout.md").exists()


def test_taking_over_from_systematic():
    old = {f"systematic-{name}.md": f"---\ndescription: {name}\n---\nOld.\n" for name in ("scout", "critic", "retired")}
    files = [
        {"filename": name, "hash": hashlib.sha256(text.encode()).hexdigest(), "status": "exported"}
        for name, text in old.items()
    ]
    manifest = {"generatedAt": "2026-07-29T00:00:00Z", "agentsRoot": "/home/a/.pi/agents", "files": files}
    write_files(AGENTS, old | {".systematic-personas.json": json.dumps(manifest), "systematic-critic.md": "mine"})
    assert list(actions("refresh", "--prefix", "systematic").values()) == ["update", "keep", "update"]
    assert (AGENTS / "systematic-critic.md.bak").read_text() == "mine"
    assert "name: systematic-scout" in (AGENTS / "systematic-scout.md").read_text()
    assert "agentsRoot" not in (AGENTS / ".systematic-personas.json").read_text()
    assert actions("export", "--prefix", "systematic")["systematic-retired.md"] == "remove"


def test_a_prefix_that_starts_with_another_is_not_taken_for_it():
    write_catalog(Path("../longer"), {"research/scout": persona_text()}, prefix="team-b")
    run("export", "--catalog", "../longer")
    team("export")
    assert team("cleanup").stderr == ""
    assert set(snapshot(AGENTS)) == {".team-b-personas.json", "team-b-scout.md"}


def test_switching_host_needs_no_consent_for_a_personas_own_tool_that_the_last_host_lacked():
    run("export", "interactive-planner")
    assert run("refresh", "--host", "pi-roles").exit_code == 0
    assert "ask_user" in (AGENTS / "crew-interactive-planner.md").read_text()


def test_a_forks_bundle_is_not_refreshed_from_the_bundled_catalog(project):
    fork = shutil.copytree(BUNDLED, project / "fork")
    write_files(fork, {"research/scout.md": persona_text("Our own.", tools="read, grep, find, ls")})
    run("build", "--catalog", fork)
    shutil.unpack_archive("site/bundles/pi-tintinweb/starter.zip", ".pi")
    assert "did not come from the bundled catalog" in run("refresh").stderr
    assert run("refresh", "--catalog", (project / "site").as_uri()).exit_code == 0
    assert "Our own." in (AGENTS / "crew-scout.md").read_text()
