"""Importing a whole repository, and the catalog that it goes into."""

import json
import os
import signal
from pathlib import Path

import pytest

from persona_catalog.hosts import HOSTS
from persona_catalog.importing.destination import locked_destination
from tests.curate.helpers import commit
from tests.importing.helpers import agent, import_rows, personas
from tests.install.harness import before_each_write
from tests.repositories import LICENSE, PROJECT, write_marketplace
from tests.skills import skill_text, write_team
from tests.support import load_catalog, run, snapshot, write_catalog, write_files

pytestmark = pytest.mark.usefixtures("project")

SOURCE = Path("../theirs")


def catalog():
    return load_catalog(Path("personas"), HOSTS)


@pytest.mark.parametrize("kind", ["folder", "git"])
def test_it_is_the_same_reading_and_then_a_copy(kind, tmp_path, monkeypatch):
    commit(write_marketplace(SOURCE))
    rows = import_rows(SOURCE if kind == "folder" else f"git+{SOURCE.resolve().as_uri()}")
    assert {row["name"]: row["differences"] for row in rows if row["differences"]} == {
        "polish": ["it lacks ${CLAUDE_PLUGIN_ROOT}/guides/tone.md"]
    }
    ours = catalog()
    assert (ours.prefixed, list(ours.packs), ours.licenses) == (False, ["api", "web"], {"acme": LICENSE})
    assert (ours.personas["scout"].author, ours.personas["scout"].tags) == ("Ada Example", ("search",))
    assert "3 of 3 rationales are still drafts" in run("check").output
    exports = []
    for source in (Path("personas").resolve(), SOURCE.resolve()):
        monkeypatch.chdir(write_files(tmp_path / f"from-{source.name}", {".git": ""}))
        run("export", "--catalog", source, "--host", "claude-code")
        exports.append({path: text for path, text in snapshot(Path(".claude")).items() if "/." not in path})
    assert exports[0] == exports[1] and len(exports[0]) == 7


def test_in_a_catalog_with_a_prefix_calls_get_the_exported_names():
    write_catalog(Path("personas"), {"ops/own": agent("tools: read\nstatus: included\nrationale: Ours.", name="own")})
    import_rows(write_marketplace(SOURCE), "--pack", "api")
    assert (
        catalog()
        .commands["audit"]
        .body.startswith('Start subagent_type="team-api-reviewer" on $ARGUMENTS. Then suggest /team-report')
    )
    assert sorted(personas()) == ["api-reviewer", "own", "scout"]


def test_a_skill_is_updated_file_by_file():
    folder = SOURCE / ".claude/skills/notes"
    write_files(SOURCE, PROJECT)
    write_files(folder, {"a.md": "One.", "b.md": "One.", "gone.md": "One."})
    import_rows(SOURCE)
    write_files(Path("personas/_skills/notes"), {"a.md": "Ours.", "own.md": "Ours."})
    (write_files(folder, {"b.md": "Two."}) / "gone.md").unlink()
    assert {row["name"]: row["outcome"] for row in import_rows(SOURCE)}["notes"] == "updated"
    ours = {
        "a.md": b"Ours.",
        "b.md": b"Two.",
        "own.md": b"Ours.",
        "SKILL.md": skill_text("notes", "Take notes.").encode(),
    }
    assert snapshot(Path("personas/_skills/notes")) == ours
    write_files(folder, {"a.md": "Two."})
    assert "`a.md` changed there and here" in run("import", SOURCE).output


def test_another_catalog_brings_its_skills_commands_and_licence():
    write_team(SOURCE / "personas")
    write_files(SOURCE, {"LICENSE": LICENSE, "personas/catalog.yml": "title: A\nprefix: team\nauthor: Ada Example\n"})
    write_files(Path("personas"), {"catalog.yml": "title: Ours\nprefix: ours\n"})
    import_rows(SOURCE, "--persona", "command:ship")
    ours = catalog()
    assert (list(ours.personas), ours.skills["house-style"].author) == (["stylist"], "Ada Example")
    assert (ours.licenses, "`ours-stylist`" in ours.commands["ship"].body) == ({"team": LICENSE}, True)
    assert os.access("personas/_skills/house-style/scripts/lint.sh", os.X_OK)


@pytest.mark.parametrize(("folder", "start"), [("personas", "src/deep"), (".", "."), (".", "ops")])
def test_it_finds_the_catalog_as_check_does(project, monkeypatch, folder, start):
    write_files(project, {f"{folder}/catalog.yml": "title: A\nprefix: a\n", f"{start}/.keep": "", ".git/HEAD": ""})
    file = write_files(SOURCE, {"a.md": agent()}).resolve() / "a.md"
    monkeypatch.chdir(start)
    import_rows(file)
    assert [path.parent for path in project.rglob("catalog.yml")] == [project / folder]
    assert list(load_catalog(project / folder, HOSTS).personas) == ["helper"]


def test_a_repository_that_init_made_is_copied():
    run("init", SOURCE, "--tool-url", "https://example.invalid/a/b")
    import_rows(SOURCE)
    assert personas()["decision-finder"].included


def test_our_own_output_is_not_imported_and_skipped_files_get_a_count():
    write_files(Path(), {"agents/a.md": agent("tools: Read"), "notes.md": "# Notes"})
    import_rows(".")
    assert run("build").exit_code == run("package", ".", "--host", "claude-code").exit_code == 0
    report = run("import", ".").output
    assert (list(personas()), "notes.md" in report, "--skipped lists" in report) == (["helper"], False, True)
    assert "notes.md" in run("import", ".", "--skipped").output


@pytest.mark.posix
def test_a_second_run_finishes_one_that_was_killed_at_any_write(project, tmp_path):
    source = write_marketplace(SOURCE).resolve()
    write_files(source, {"plugins/api/skills/rest-rules/more.md": "More."})
    run("import", source, "--catalog", "whole")
    for survived in range(1000):
        folder = f"killed-{survived}"
        if not (pid := os.fork()):
            left = iter(range(survived, -1, -1))
            before_each_write(lambda _, left=left: next(left) or os.kill(os.getpid(), signal.SIGKILL))
            run("import", source, "--catalog", folder)
            os._exit(0)
        if not os.waitpid(pid, 0)[1]:
            break
        assert run("import", source, "--catalog", folder).exit_code == 0
        assert snapshot(Path(folder)) == snapshot(Path("whole"))
    assert survived > 10


def test_a_second_import_at_once_is_refused():
    with locked_destination(Path("personas")):
        assert "another import is at work" in run("import", write_marketplace(SOURCE)).stderr
    assert not Path("personas").exists()


@pytest.mark.posix
def test_it_follows_no_link_out_of_the_project_and_keeps_a_files_mode():
    outside = write_catalog(Path("../outside"))
    Path("personas").symlink_to(outside)
    before = snapshot(outside)
    assert "leaves the project" in run("import", write_marketplace(SOURCE)).stderr
    assert snapshot(outside) == before
    (outside / "catalog.yml").chmod(0o600)
    import_rows(SOURCE, "--catalog", outside)
    assert (outside / "catalog.yml").stat().st_mode & 0o777 == 0o600


def test_init_says_what_it_did_not_apply():
    import_rows(write_files(SOURCE, PROJECT))
    result = run("init", ".", "--prefix", "acme", "--tool-url", "https://example.invalid/a/b")
    assert "--prefix was not applied" in result.stderr and "--tool-url was not applied" in result.stderr
    assert json.loads(run("list", "--catalog", ".", "--json").stdout)["personas"][0]["name"] == "helper"
