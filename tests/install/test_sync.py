"""`sync` and `status`, against real folders and repositories."""

import json
import shutil
from pathlib import Path

import pytest

from tests.curate.helpers import commit, git
from tests.install.harness import AGENTS, CATALOG, EXTRA, SCOUT, make_catalog, revise, team, want
from tests.support import persona_text, run, snapshot, write_catalog, write_files

LOCK = Path("persona-catalog.lock")
HOSTS = ["pi-tintinweb", "claude-code", "opencode"]


def sync(*flags, code=0):
    """A run that fails, or only checks, leaves the project as it was. One that succeeds leaves nothing to report."""
    before = snapshot(Path())
    result = run("sync", *flags)
    assert result.exit_code == code, result.output
    if code or "--check" in flags:
        assert snapshot(Path()) == before
    else:
        assert (check := run("sync", "--check")).exit_code == 0, check.output
    return result.output


def release(tag):
    commit(CATALOG.resolve())
    git(CATALOG, "tag", "--force", tag)
    return f"git+{CATALOG.resolve().as_uri()}@{tag}"


def agents(folder=AGENTS):
    return {path.name.partition(".")[0] for path in folder.glob("[!.]*")}


def test_several_catalogs_and_hosts_get_the_bytes_that_export_writes(project):
    team("export", "critic", "--pack", "duo", "--host", ",".join(HOSTS))
    run("export", "--pack", "starter", "--host", "claude-code")
    exported = {path: content for path, content in snapshot(project).items() if "/." not in path}
    for folder in project.iterdir():
        shutil.rmtree(folder)
    starter = {"catalog": "bundled", "hosts": "Claude-Code", "packs": "starter"}
    want({"hosts": HOSTS, "packs": ["duo"]}, {"hosts": HOSTS, "personas": ["critic"]}, starter)
    sync()
    assert {
        path: content for path, content in snapshot(project).items() if "/" in path and "/." not in path
    } == exported
    assert sync().startswith("In step with the lock")


def test_the_lock_holds_the_commit_and_no_path(tmp_path):
    want({"catalog": release("v1")}, {"catalog": str(CATALOG.resolve()), "prefix": "again"})
    sync()
    assert git(CATALOG, "rev-parse", "HEAD") in LOCK.read_text()
    assert all(
        tmp_path.name.encode() not in content
        for name, content in snapshot(Path()).items()
        if name != "persona-catalog.json"
    )


def test_no_user_config_is_read_and_a_house_rule_is(home):
    write_files(home, {".config/persona-catalog/config.json": '{"agents": {"scout": {"model": "my/own"}}}'})
    want({}, {"catalog": "bundled", "packs": ["starter"]}, agents={"scout": {"append": "Cents."}})
    assert "no persona `scout`" not in sync()
    assert ("my/own" in SCOUT.read_text(), SCOUT.read_text().endswith("Cents.\n")) == (False, True)


def test_a_crlf_checkout_passes_the_check_and_is_left_alone(project):
    want({"hosts": HOSTS})
    sync()
    for folder in (project, CATALOG):
        write_files(folder, {path: content.replace(b"\n", b"\r\n") for path, content in snapshot(folder).items()})
    before = snapshot(project)
    sync()
    assert snapshot(project) == before


def test_what_leaves_the_file_leaves_the_project(project):
    want({"hosts": HOSTS, "packs": ["duo", "solo"]})
    sync()
    want({"hosts": ["claude-code"], "packs": ["solo"]})
    assert "left over" in sync("--check", code=1)
    sync()
    assert {path for path in snapshot(project) if "/" in path} == {
        ".claude/agents/team-critic.md",
        ".claude/agents/.team-personas.json",
    }
    want()
    sync()
    assert set(snapshot(project)) == {"persona-catalog.json", LOCK.name}


@pytest.mark.posix  # it deletes a repository, whose files are read-only
def test_the_lock_holds_until_an_upgrade_and_needs_no_source(home):
    want({"catalog": release("stable"), "packs": ["solo"]})
    sync()
    make_catalog(EXTRA.replace("[critic]", "[critic, scout]"))
    release("stable")
    shutil.rmtree(home / ".cache")
    sync()
    assert agents() == {"team-critic"}
    assert "Pack `solo`: changed" in sync("--upgrade", "--check", code=1)
    assert "Pack `solo`: changed" in sync("--upgrade")
    shutil.rmtree(CATALOG)
    shutil.rmtree(".pi")
    sync()
    assert agents() == {"team-critic", "team-scout"}
    assert "cannot be reached" in sync("--upgrade", code=1)


def test_a_folder_that_has_changed_is_named_and_can_be_compared():
    want({}, {"catalog": "bundled", "packs": ["starter"]})
    sync()
    revise("scout", "A newer prompt.")
    assert "../catalog: it no longer has what the lock names" in sync(code=1)
    assert "+   A newer prompt." in sync("--upgrade")


def widen_a_persona():
    revise("critic", tools="read, bash")


def add_a_writer():
    make_catalog(EXTRA.replace("[critic]", "[critic, worker]"))


def rename_and_widen():
    make_catalog(EXTRA.replace("[critic]", "[judge]"))
    (CATALOG / "review/critic.md").unlink()
    write_files(CATALOG, {"review/judge.md": persona_text(tools="read, bash", renamed_from="critic")})


def change_the_prefix_and_widen():
    widen_a_persona()
    (CATALOG / "catalog.yml").write_text(f"title: Team\nprefix: other\n{EXTRA}")


@pytest.mark.parametrize("flags", [[], ["--upgrade"]])
@pytest.mark.parametrize("change", [widen_a_persona, add_a_writer, rename_and_widen, change_the_prefix_and_widen])
def test_a_release_that_widens_needs_the_flag(change, flags):
    want({"catalog": release("v1"), "hosts": HOSTS, "packs": ["solo"], "personas": ["scout"]})
    sync()
    change()
    revise("scout", "A harmless change.")
    want({"catalog": release("v2"), "hosts": HOSTS, "packs": ["solo"], "personas": ["scout"]})
    said = sync(*flags, code=1)
    assert said.index("## Widening") < said.index("## Personas") < said.index("--allow-widening")
    sync(*flags, "--allow-widening")


@pytest.mark.parametrize("entry", [{}, {"packs": ["solo"]}, {"personas": ["critic"]}])
def test_an_upgrade_is_judged_the_same_where_the_files_are_not_committed(entry):
    want({"catalog": release("stable")} | entry)
    sync()
    for change, code in ((lambda: revise("scout", "A harmless change."), 0), (widen_a_persona, 1)):
        shutil.rmtree(".pi")
        change()
        release("stable")
        sync("--upgrade", code=code)


def test_writers_that_the_project_asks_for_need_no_flag():
    want({"catalog": release("v1"), "packs": ["solo"]})
    sync()
    write_files(CATALOG, {"build/fixer.md": persona_text(tools="read, edit")})
    want({"catalog": release("v2"), "hosts": HOSTS, "packs": ["solo", "duo"], "personas": ["fixer"]})
    sync("--upgrade")
    assert agents() == {"team-critic", "team-scout", "team-worker", "team-fixer"}


def test_a_rename_swaps_the_file_of_a_writer_that_was_named_by_its_old_name():
    want({"personas": ["worker"]})
    sync()
    make_catalog("")
    (CATALOG / "build/worker.md").unlink()
    write_files(CATALOG, {"build/maker.md": persona_text(tools="read, bash, edit, write", renamed_from="worker")})
    sync("--upgrade")
    assert agents() == {"team-maker"}


def test_an_edit_is_backed_up_with_its_house_rule_and_a_limit_is_not_undone():
    want({})
    sync()
    SCOUT.write_text(edited := SCOUT.read_text() + "Cents.\n")
    assert '{"append": "Cents."}' in sync()
    assert Path(f"{SCOUT}.bak").read_text() == edited
    SCOUT.write_text(SCOUT.read_text().replace("read, grep", "read"))
    assert "which your edit took away" in sync(code=1)
    assert "To give it grep, run `persona-catalog sync --allow-widening`" in sync("--check", code=1)
    want()
    assert "it was edited" in sync(code=1)


@pytest.mark.parametrize(
    ("damage", "path", "said"),
    [
        (lambda: SCOUT.unlink(), SCOUT, "missing"),
        (lambda: SCOUT.write_text("mine"), SCOUT, "edited"),
        (lambda: want({}, agents={"scout": {"append": "Cents."}}), SCOUT, "stale"),
        (lambda: want({"packs": ["solo"]}), SCOUT, "left over"),
        (lambda: (AGENTS / ".team-personas.json").unlink(), AGENTS / ".team-personas.json", "stale"),
        (lambda: LOCK.unlink(), LOCK, "missing"),
        (lambda: want({"catalog": release("v1")}), LOCK, "the lock does not pin"),
        (lambda: LOCK.write_text("{\n<<<<<<< HEAD\n"), LOCK, "the lock has a merge conflict"),
        (lambda: LOCK.write_text(LOCK.read_text().replace('256": "', '256": "--')), LOCK, "the lock is invalid"),
    ],
)
def test_the_check_annotates_each_kind_of_drift(damage, path, said, monkeypatch, home):
    want({})
    sync()
    damage()
    shutil.rmtree(home / ".cache")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert f"::error file={path.as_posix()},line=1,title=sync::{said}" in sync("--check", code=1)
    assert json.loads(run("sync", "--check", "--json").stdout)["problems"]
    assert snapshot(home) == {}


@pytest.mark.parametrize("command", ["preview", "export", "refresh", "cleanup"])
def test_other_commands_leave_its_files_to_it(command, project):
    want({"packs": ["duo"]})
    sync()
    revise("scout", "A newer prompt.")
    before = snapshot(project)
    assert "`sync` keeps" in team(command, code=1).stderr
    assert snapshot(project) == before


def test_exports_to_another_host_are_still_refreshed_and_sync_leaves_them():
    team("export", "--host", "claude-code")
    want({})
    sync()
    revise("scout", "A newer prompt.")
    team("refresh")
    assert ["newer" in path.read_text() for path in (SCOUT, Path(".claude/agents", SCOUT.name))] == [False, True]


@pytest.mark.parametrize("arguments", [[], ["--pack", "starter", "explorer"], ["explorer", "--prefix", "my"]])
def test_the_key_that_it_offers_matches_what_is_installed(arguments, project):
    run("export", *arguments, "--host", "claude-code,pi-tintinweb")
    team("export", "--pack", "duo", "--profile", "cheap", "--host", "pi-tintinweb")
    before = {path: content for path, content in snapshot(project).items() if "/." not in path}
    offered = run("sync")
    assert (offered.exit_code, "no `install` key" in offered.stderr) == (1, True)
    Path("persona-catalog.json").write_text(offered.stdout.replace("WHERE-team-CAME-FROM", CATALOG.as_posix()))
    sync()
    assert {path: content for path, content in snapshot(project).items() if "/" in path and "/." not in path} == before


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"host": "codex"}, ":14: unknown key `host`"),
        ({"hosts": ["claude"]}, "Did you mean `claude-code`?"),
        ({"hosts": []}, "empty"),
        ({"packs": ["dou"]}, ":9: dou: the catalog has no such pack"),
        ({"personas": ["duo"]}, "`packs`"),
        ({"profile": "dear"}, "no such profile"),
        ({"profile": "cheap"}, "a `prefix` of its own"),
        ({"hosts": ["pi-example"]}, "Name only one"),
        ({"hosts": ["pi-example"], "prefix": "other"}, "Name only one"),
        ({"catalog": "https://me:hunter2@127.0.0.1:1/"}, "password"),
    ],
)
def test_a_fault_in_install_is_named_and_stops_only_sync(entry, said):
    want({}, entry)
    assert said in (output := sync(code=1))
    assert "hunter2" not in output
    assert "install`" not in team("export").stderr


def test_a_file_without_a_prefix_passes_between_catalogs_but_is_never_shared():
    make_catalog("prefixed: false")
    write_catalog(
        Path("../other"), {"a/scout": persona_text("Theirs.", tools="read, bash")}, "prefixed: false", "other"
    )
    want({"personas": ["scout", "critic"]})
    sync()
    want({"personas": ["scout", "critic"]}, {"catalog": "../other"})
    assert "would both write" in sync(code=1)
    want({"personas": ["critic"]}, {"catalog": "../other"})
    assert "would give it bash" in sync(code=1)
    sync("--allow-widening")
    want({"catalog": "../other", "prefix": "renamed"})
    sync()
    assert (set(snapshot(AGENTS)), "Theirs." in (AGENTS / "scout.md").read_text()) == (
        {"scout.md", ".renamed-personas.json"},
        True,
    )


def test_an_export_under_another_prefix_does_not_adopt_its_files(project):
    make_catalog("prefixed: false")
    want({"personas": ["scout"]})
    sync()
    before = snapshot(project)
    assert "among the `team` files" in team("export", "scout", "--prefix", "mine", code=1).stderr
    assert snapshot(project) == before


@pytest.mark.posix
@pytest.mark.parametrize("folder", ["agents", "commands"])
def test_two_hosts_whose_folders_are_linked_are_refused_before_any_write(folder):
    Path(".claude", folder).mkdir(parents=True)
    Path(".opencode").mkdir()
    Path(".opencode", folder).symlink_to(f"../.claude/{folder}")
    want({"hosts": HOSTS})
    assert "read this folder, each in its own way" in sync(code=1)


@pytest.mark.parametrize("below", ["src/deep", ".pi/agents"])
def test_from_a_folder_below_it_acts_on_the_project(project, monkeypatch, below):
    want({"personas": ["scout"]})
    Path(below).mkdir(parents=True)
    monkeypatch.chdir(below)
    sync()
    assert (project / SCOUT).exists() and (project / LOCK).exists()
    assert "1 file: 1 current." in run("status").stdout
    assert run("export", "explorer").exit_code == 0
    assert (project / AGENTS / "crew-explorer.md").exists()


def test_another_version_of_the_tool_is_named_but_moves_the_lock_only_on_an_upgrade():
    want({})
    sync()
    LOCK.write_text(json.dumps(json.loads(LOCK.read_text()) | {"tool": "0.0.1"}))
    assert ("written by persona-catalog 0.0.1" in sync(), "0.0.1" in LOCK.read_text()) == (True, True)
    sync("--upgrade")
    assert "0.0.1" not in LOCK.read_text()


def test_status_covers_every_host_and_both_scopes(home, tmp_path):
    want({"catalog": release("v1"), "packs": ["duo"]})
    sync()
    team("export", "--host", "claude-code", "--scope", "global")
    run("export", "explorer", "--host", "gemini")
    SCOUT.write_text("mine")
    (home / ".claude/agents/team-worker.md").unlink()
    revise("critic", "A newer prompt.")
    before = snapshot(tmp_path), snapshot(home)

    def told(*flags):
        rows = json.loads(run("status", "--json", *flags).stdout)["installs"]
        return {
            (row["host"], row["scope"], bool(row["catalog"])): {
                Path(file["path"]).stem: file["state"] for file in row["files"] if file["state"] != "current"
            }
            for row in rows
        }

    here = {("pi-tintinweb", "project", True): {"team-scout": "edited"}, ("gemini", "project", True): {}}
    assert told() == here | {("claude-code", "global", False): {"team-worker": "missing"}}
    assert told("--catalog", CATALOG)["claude-code", "global", True] == {
        "team-worker": "missing",
        "team-critic": "stale",
    }
    assert f"@v1 at {git(CATALOG, 'rev-parse', 'HEAD')[:12]}, by `sync`" in run("status").stdout
    assert (snapshot(tmp_path), snapshot(home)) == before


def test_status_still_tells_edits_when_the_source_is_gone():
    want({})
    sync()
    SCOUT.write_text("mine")
    shutil.rmtree(CATALOG)
    result = run("status")
    assert "From a catalog that cannot be read now" in result.stdout
    assert (
        result.exit_code,
        f"edited      {SCOUT.as_posix()}" in result.stdout,
        "no such folder" in result.stderr,
    ) == (
        0,
        True,
        True,
    )


def test_bundled_may_be_typed_in_any_case():
    want({"catalog": "Bundled", "packs": ["starter"]})
    sync()
    assert '"catalog": "bundled"' in LOCK.read_text()


@pytest.mark.parametrize("named", ["bundeld", "ftp://example.invalid/agents"])
def test_a_fault_in_an_address_is_placed_in_the_file(named):
    want({"catalog": named})
    said = sync(code=1)
    assert "persona-catalog.json:4" in said and "--catalog" not in said
