"""Importing again updates what was not edited, and refuses the rest."""

import json
import shutil
from pathlib import Path

import pytest

from tests.importing.helpers import agent, exported, import_files, import_rows, personas
from tests.support import run, snapshot, write_catalog, write_files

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


CURATED = [
    ("Report", "Tell"),
    ("Drafted by import, not yet reviewed.", "We need it."),
    ("status: included", "# Ours\nstatus: excluded  # for now"),
    ("source:\n", "author: Ada\ntags: [ours]\nsource:\n  url: https://example.invalid\n"),
]


@pytest.mark.parametrize(("old", "new"), CURATED)
def test_an_edit_stays_while_the_rest_is_updated(old, new):
    import_files({PATH: agent("tools: Read, Bash")})
    edit(PERSONA, old, new)
    moved = PERSONA.rename("personas/general/moved.md")
    before = moved.read_text()
    assert (import_files({})[PATH]["outcome"], moved.read_text()) == ("duplicate", before)
    assert import_files({PATH: agent("tools: Read")})[PATH]["outcome"] == "updated"
    assert moved.read_text() == before.replace("read, bash", "read")
    assert list(personas()) == ["moved"]


def test_only_a_change_to_the_same_thing_is_refused():
    import_files({PATH: agent("tools: Read, Bash")})
    edit(PERSONA, "Report", "Tell")
    before = snapshot(Path("personas"))
    row = import_files({PATH: agent("tools: Read", "Shout.")})[PATH]
    assert (row["outcome"], snapshot(Path("personas"))) == ("failed", before)
    assert row["message"].startswith("the text changed there and here")
    edit(PERSONA, "Tell what you find.", "Shout.")
    assert import_files({})[PATH]["outcome"] == "updated"


def test_a_draft_that_was_excluded_follows_its_mended_file():
    import_files({PATH: agent("tools: Read\nnet: no")})
    import_files({PATH: agent("tools: Read")})
    assert (personas()["helper"].included, list(personas()["helper"].tools)) == (True, ["read"])


def test_namesakes_each_update_their_own():
    import_files({"a/x.md": agent("tools: Read"), "b/x.md": agent("tools: Grep"), "c/x.md": agent("tools: Grep")})
    rows = import_files({"a/x.md": agent("tools: Glob"), "b/x.md": agent("tools: Bash")})
    assert [row["outcome"] for row in rows.values()] == ["updated", "imported", "duplicate"]
    assert (rows["a/x.md"]["name"], rows["c/x.md"]["name"], len(personas())) == ("a-helper", "b-helper", 3)


def test_another_teams_namesake_replaces_nothing_but_a_new_download_does(project):
    write_files(project, {f"ours-1/{PATH}": agent("tools: Bash"), f"theirs/{PATH}": agent().replace("Helps", "Aids")})
    assert [import_rows(folder)[0]["name"] for folder in ("ours-1", "theirs")] == ["helper", "theirs-helper"]
    shutil.move("ours-1", "ours-2")
    write_files(project, {f"ours-2/{PATH}": agent("tools: Read")})
    assert [(row["outcome"], row["name"]) for row in import_rows("ours-2")] == [("updated", "helper")]


@pytest.mark.parametrize("original", [FIRST_ORIGINAL, agent("tools: Read", "New.")])
def test_an_unedited_persona_of_the_first_version_is_updated(original):
    write_catalog(Path("personas"), {"general/helper": FIRST_PERSONA})
    row = import_files({PATH: original})[PATH]
    assert (row["outcome"], row["differences"], list(personas())) == ("updated", [], ["helper"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Drafted by import, not yet reviewed.", "Ours."),
        ("or a skill.\n", 'or a skill. We call it "the helper".\n'),
        ("included", "excluded"),
        ("read, bash", "read, bash  # ask before you widen this"),
        ("you find.", "you find. Be brief."),
    ],
)
def test_an_edit_of_a_persona_of_the_first_version_stays(old, new):
    write_catalog(Path("personas"), {"general/helper": FIRST_PERSONA.replace(old, new)})
    assert import_files({PATH: FIRST_ORIGINAL})[PATH]["outcome"] == "updated"
    assert new in PERSONA.read_text()
    assert personas()["helper"].native["claude-code"].keys["model"] == "haiku"


def test_narrowed_tools_of_the_first_version_are_not_given_back():
    before = snapshot(write_catalog(Path("personas"), {"general/helper": FIRST_PERSONA.replace("read, bash", "read")}))
    assert import_files({PATH: FIRST_ORIGINAL})[PATH]["outcome"] == "failed"
    assert snapshot(Path("personas")) == before


# As version 0.2.0 wrote it, from SECOND_ORIGINAL at source/PATH.
SECOND_PERSONA = """\
---
description: Helps.
tools: read
status: included
rationale: Drafted by import, not yet reviewed. Taken from an agent for Claude Code.
native:
  claude-code:
    tools: Read, Bash(git diff:*)
    maxTurns: 5
source:
  path: .claude/agents/helper.md
  host: claude-code
  fingerprint: 6257b7b91054a954-6a8fa0f2-3bf8c545
---
Report what you find.
"""
SECOND_ORIGINAL = agent("tools: Read, Bash(git diff:*)\nmaxTurns: 5")


@pytest.mark.parametrize(("old", "new"), [("", ""), *CURATED])
@pytest.mark.parametrize("has_changed", [False, True])
def test_a_persona_of_the_second_version_keeps_its_edit_and_moves_to_the_ledger(old, new, has_changed):
    write_catalog(Path("personas"), {"general/helper": SECOND_PERSONA.replace(old, new)})
    row = import_files({PATH: SECOND_ORIGINAL.replace("5", "9") if has_changed else SECOND_ORIGINAL})[PATH]
    if has_changed and old == "Report":  # that version kept too little to tell the two changes apart
        assert row["outcome"] == "failed"
        return
    assert row["outcome"] == ("updated" if has_changed else "duplicate")
    assert new in PERSONA.read_text() and "fingerprint" not in PERSONA.read_text()
    assert personas()["helper"].native["claude-code"].keys["maxTurns"] == (9 if has_changed else 5)
    assert list(json.loads(Path("personas/imported.json").read_text())["taken"]) == ["persona helper"]


def test_the_catalogs_own_exports_and_a_hosts_worktrees_are_not_taken(project):
    write_files(project, {PATH: agent(), f".claude/worktrees/old/{PATH}": agent("tools: Bash")})
    import_rows(".claude")
    edit(exported("claude-code"), "Report", "Tell")
    assert [row["outcome"] for row in import_rows(".claude")] == ["duplicate", "skipped"]
    assert list(personas()) == ["helper"]


@pytest.mark.parametrize("folders", [("web", "api"), ("web/app", "api/app")])
@pytest.mark.parametrize(
    "other", [agent("tools: Read", "Look for SQL injection."), agent("tools: Read, Bash")], ids=["prompt", "power"]
)
def test_another_projects_agent_with_the_same_description_replaces_nothing(project, folders, other):
    write_files(project, {f"{folders[0]}/{PATH}": agent("tools: Read"), f"{folders[1]}/{PATH}": other})
    import_rows(folders[0])
    before = PERSONA.read_bytes()
    assert [row["name"] for row in import_rows(folders[1])] == [f"{Path(folders[1]).name}-helper"]
    assert PERSONA.read_bytes() == before


def test_a_namesake_does_not_replace_a_persona_of_the_first_version():
    write_catalog(Path("personas"), {"general/helper": FIRST_PERSONA})
    assert import_files({PATH: agent("tools: Write", "Other.")})[PATH]["name"] == "source-helper"


def test_an_update_names_a_guard_that_it_lifts():
    import_files({PATH: agent("tools: Read, Bash(git diff:*)")})
    assert (
        "freedom from tools=Bash(git diff:*)"
        in import_files({PATH: agent("tools: Read, Bash(git:*)")})[PATH]["message"]
    )


def test_what_was_installed_from_any_catalog_is_skipped_until_it_is_edited():
    run("export", "--pack", "starter", "--host", "claude-code,codex,copilot", "--allow-unenforced")
    assert {row["outcome"] for row in import_rows(".")} == {"skipped"}
    file = min(Path(".claude/agents").glob("*.md"))
    file.write_text(file.read_text() + "Ours.\n")
    assert [row["name"] for row in import_rows(".") if row["outcome"] != "skipped"] == [file.stem]


def test_taking_the_originals_places_as_the_manual_says_loses_no_agent(project):
    folder = project / ".claude/agents"
    write_files(
        folder, {"helper.md": agent(), "Explore.md": agent(name="Explore"), "odd.md": agent("net: no", name="odd")}
    )
    import_rows(".claude")
    edit(Path("personas/catalog.yml"), "\nid:", "\nprefixed: false\nid:")
    export = ("export", "--catalog", "personas", "--host", "claude-code")
    refused = run(*export)
    in_the_way = [file for file in folder.glob("*.md") if str(Path("agents", file.name)) in refused.output]
    assert (refused.exit_code, [file.name for file in in_the_way]) == (1, ["helper.md"])
    in_the_way[0].unlink()
    assert run(*export).exit_code == 0
    assert {file.name for file in folder.glob("*.md")} == {"helper.md", "Explore.md", "odd.md"}
    assert {row["outcome"] for row in import_rows(".claude")} == {"duplicate", "skipped"}
