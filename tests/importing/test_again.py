"""Importing again updates what was not edited, and refuses the rest."""

import shutil
from pathlib import Path

import pytest

from tests.importing.helpers import agent, exported, import_files, import_rows, personas
from tests.support import snapshot, write_catalog, write_files

pytestmark = pytest.mark.usefixtures("project")

PATH = ".claude/agents/helper.md"
PERSONA = Path("personas/general/helper.md")
# As version 0.1.0 wrote it, from FIRST_ORIGINAL.
FIRST_PERSONA = """\
---
description: Helps.
tools: read, bash
status: included
rationale: Drafted by import, not yet reviewed. No line of it calls for an orchestrator, \
another agent, a browser, an MCP server or a skill.
source:
  path: helper.md
  model: haiku
  dropped_tools:
  - TodoWrite
  fingerprint: 05a99dd8e1eeb770
---
Report what you find.
"""
FIRST_ORIGINAL = agent("tools: Read, Bash, TodoWrite\nmodel: haiku")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("named", ["source", "source/.claude/agents", f"source/{PATH}"])
def test_a_changed_file_updates_its_persona_however_it_is_named(named):
    import_files({PATH: agent("tools: Read, Bash")})
    PERSONA.write_bytes(PERSONA.read_bytes().replace(b"\n", b"\r\n"))
    write_files(Path("source"), {PATH: agent("tools: Read, Grep", "All new.").replace("Helps.", "Other.")})
    [row] = import_rows(named)
    assert (row["outcome"], row["message"]) == ("updated", "it gains grep")
    assert {name: list(one.tools) for name, one in personas().items()} == {"helper": ["read", "grep"]}


@pytest.mark.parametrize(("old", "new"), [("Report", "Tell"), ("Drafted", "Read"), ("status:", "# Ours\nstatus:")])
def test_an_edited_persona_is_kept_and_a_change_is_refused(old, new):
    import_files({PATH: agent("tools: Read, Bash")})
    edit(PERSONA, old, new)
    PERSONA.rename("personas/general/moved.md")
    before = snapshot(Path("personas"))
    assert import_files({})[PATH]["outcome"] == "duplicate"
    row = import_files({PATH: agent("tools: Read")})[PATH]
    assert row["outcome"] == "failed" and "general/moved.md" in row["message"]
    assert snapshot(Path("personas")) == before


def test_namesakes_each_update_their_own():
    import_files({"a/x.md": agent("tools: Read"), "b/x.md": agent("tools: Grep"), "c/x.md": agent("tools: Grep")})
    rows = import_files({"a/x.md": agent("tools: Glob"), "b/x.md": agent("tools: Bash")})
    assert [(row["outcome"], row["name"]) for row in rows.values()] == [
        ("updated", "helper"),
        ("imported", "helper-3"),
        ("duplicate", "helper-2"),
    ]


def test_another_teams_namesake_replaces_nothing_but_a_new_download_does(project):
    write_files(project, {f"ours-1/{PATH}": agent("tools: Bash"), f"theirs/{PATH}": agent().replace("Helps", "Aids")})
    assert [import_rows(folder)[0]["name"] for folder in ("ours-1", "theirs")] == ["helper", "helper-2"]
    shutil.move("ours-1", "ours-2")
    write_files(project, {f"ours-2/{PATH}": agent("tools: Read")})
    assert [(row["outcome"], row["name"]) for row in import_rows("ours-2")] == [("updated", "helper")]


@pytest.mark.parametrize("original", [FIRST_ORIGINAL, agent("tools: Read", "New.")])
def test_an_unedited_persona_of_the_first_version_is_updated(original):
    write_catalog(Path("personas"), {"general/helper": FIRST_PERSONA})
    row = import_files({PATH: original})[PATH]
    assert (row["outcome"], row["differences"], list(personas())) == ("updated", [], ["helper"])


@pytest.mark.parametrize(("old", "new"), [("Drafted by import, not yet reviewed.", "Ours."), ("included", "excluded")])
def test_an_edited_persona_of_the_first_version_is_kept(old, new):
    before = snapshot(write_catalog(Path("personas"), {"general/helper": FIRST_PERSONA.replace(old, new)}))
    assert import_files({PATH: FIRST_ORIGINAL})[PATH]["outcome"] == "duplicate"
    assert import_files({PATH: agent("tools: Read")})[PATH]["outcome"] == "failed"
    assert snapshot(Path("personas")) == before


def test_the_catalogs_own_exports_and_a_hosts_worktrees_are_not_taken(project):
    write_files(project, {PATH: agent(), f".claude/worktrees/old/{PATH}": agent("tools: Bash")})
    import_rows(".claude")
    exported("claude-code")
    assert [row["outcome"] for row in import_rows(".claude") if row["name"]] == ["duplicate", "skipped"]
    assert list(personas()) == ["helper"]
