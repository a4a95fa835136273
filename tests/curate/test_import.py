import json
import os
import pty
import subprocess
from pathlib import Path

import pytest

from persona_catalog.library import folder
from tests.curate.helpers import agent, import_files, import_one, personas
from tests.support import COMMAND, persona_text, run, snapshot, write_catalog, write_files

pytestmark = pytest.mark.usefixtures("project")

PLAIN = "---\nname: checker\ndescription: Vérifie tout.\ntools: Read, Grep\n---\n\nOne.\n\n---\n\n  Two.\n"


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        "\n\n" + PLAIN.replace("\ntools", "\n\n# a comment\nTOOLS").replace("---\nname", "--- \nName"),
        PLAIN.replace("Vérifie tout.", ">\n  Vérifie\n  tout."),
        PLAIN.replace("Vérifie tout.", "Vérifie\ntout."),
        PLAIN.replace("\nname", "\n  name").replace("\ndesc", "\n  desc").replace("\ntools", "\n  tools"),
    ],
)
def test_a_file_means_the_same_however_it_was_saved(saved):
    persona = import_one(saved)
    assert (persona.name, persona.description, persona.tools) == ("checker", "Vérifie tout.", ("read", "grep"))
    assert persona.body == "One.\n\n---\n\n  Two."


@pytest.mark.parametrize(
    "description",
    [
        "Use when: a build is red. Also: never",
        "Triages bug #12 and the like",
        "Reads --- only.",
        '"Quoted" at the start',
        "[Beta] Checks <b>tags</b> & more",
        "*Really* careful",
        'Checks. Examples:\n\n  <example>\n  user: "Ready?"\n  </example>',
        'Checks.\n<example>\nContext: a release\nNote: soon\nassistant: "Yes"\n</example>',
    ],
)
def test_a_description_that_is_not_yaml_is_kept_whole(description):
    persona = import_one(agent("tools: Read").replace("Helps.", description))
    assert (persona.description, persona.tools) == (" ".join(description.split()), ("read",))


@pytest.mark.parametrize(
    ("name", "path", "expected"),
    [
        ("'QA: Build/Release'", "a.agent.md", "qa-build-release"),
        ("", "Code_Helper.agent.md", "code-helper"),
        ("Réviseur C++", "a.md", "reviseur-cpp"),
        ("审查", "审查.md", "agent"),
        ("../../escape", "a.md", "escape"),
        ("changelog", "changelog.md", "changelog-agent"),
        ("x" * 200, "a.md", "x" * 80),
    ],
)
def test_names(name, path, expected):
    assert import_one(agent(name=name), path).name == expected


def test_categories_come_from_folders():
    files = {"01-Core Work/a.md": agent(name="a"), "ops/agents/b.md": agent(name="b"), ".claude/agents/c.md": agent()}
    import_files(files)
    write_files(Path(), {"d.md": agent(name="d")})
    run("import", "d.md", "--category", "My Own")
    categories = {name: persona.category for name, persona in personas().items()}
    assert categories == {"a": "core-work", "b": "ops", "helper": "general", "d": "my-own"}


SECRETS = """\
model: haiku
color: hunter2
tools: Read, Teleport, Bash(curl -H "Authorization hunter2"), https://hunter2@example.invalid/mcp
mcpServers:
  - tracker:
      env: {TOKEN: hunter2}
$api/key: hunter2"""


@pytest.mark.parametrize("description", ["Helps.", "Use when: invalid", "Use when: an <example is left open"])
def test_source_names_what_was_dropped_and_repeats_no_value(description, project):
    text = (
        agent(SECRETS)
        .replace("Helps.", description)
        .replace("model: haiku\ncolor: hunter2", "color: hunter2\nmodel: haiku")
    )
    write_files(project, {"source/ops/a.md": text})
    output = run("import", project / "source").output
    source = dict(personas()["helper"].source)
    assert source.pop("fingerprint")
    assert source == {
        "path": "ops/a.md",
        "model": "haiku",
        "dropped_tools": ["...", "Bash(...)", "Teleport"],
        "dropped_keys": ["$api/key", "color", "mcpServers"],
    }
    assert all(word in output for word in ("haiku", "color", "Teleport"))
    assert "hunter2" not in output + str(snapshot(Path("personas")))


def test_codex_tables_are_named_and_not_copied():
    text = 'name = "a"\ndeveloper_instructions = """\nLook.\n"""\n[mcp_servers.docs]\nurl = "https://x.invalid/hunter2"'
    persona = import_one(text, "a.toml")
    assert (persona.body, persona.requires, persona.source["dropped_keys"]) == ("Look.", ("mcp:docs",), ["mcp_servers"])
    assert "hunter2" not in str(snapshot(Path("personas")))


@pytest.mark.parametrize(
    ("head", "body", "requires", "quoted"),
    [
        (
            "",
            "Start.\n1. Query context manager for the goals",
            ("orchestrator",),
            'line 8 of the original says "1. Query',
        ),
        ("", "Load the `slides` skill first.", ("skill:slides",), "Load the `slides` skill first."),
        ("", "Delegate the fix to the bug-fixer agent.", ("orchestrator",), "bug-fixer"),
        ("tools: Read, mcp__issue_db__find", "Look.", ("mcp:issue_db",), "mcp__issue_db__find"),
        ("tools: ['github/*']", "Look.", ("mcp:github",), "github/*"),
        ("tools: browser_navigate", "Look.", ("browser",), "browser_navigate"),
        ("skills: [slides]", "Look.", ("skill:slides",), "slides"),
        ("disable: true", "Look.", (), "disable: true"),
    ],
)
def test_an_exclusion_is_drafted_from_evidence(head, body, requires, quoted):
    persona = import_one(agent(head, body))
    assert (persona.status, persona.requires) == ("excluded", requires)
    assert persona.rationale.startswith("Drafted")
    assert quoted in persona.rationale


def test_a_self_contained_agent_is_drafted_as_included():
    persona = import_one(agent("tools: Read, TodoWrite", "You build MCP servers, and mentor team skills."))
    assert (persona.status, persona.requires) == ("included", ())
    assert persona.rationale.startswith("Drafted")


def test_repeats_are_one_persona_and_namesakes_are_several():
    rows = import_files({"a/x.md": agent(), "b/x.md": agent().replace("\n", "\r\n"), "c/x.md": agent("tools: Read")})
    assert [(row["outcome"], row["name"]) for row in rows.values()] == [
        ("imported", "helper"),
        ("duplicate", "helper"),
        ("imported", "helper-2"),
    ]


def test_importing_again_adds_nothing_even_after_edits():
    files = {"a/x.md": agent(), "b/x.md": agent("tools: Read"), "c/y.md": agent(name="other")}
    import_files(files)
    edited = Path("personas/b/helper-2.md").rename("personas/b/renamed.md")
    edited.write_text(edited.read_text().replace("Report", "Tell"))
    tidied = Path("personas/c/other.md")
    tidied.write_text(tidied.read_text().replace("fingerprint", "note"))
    before = snapshot(Path("personas"))
    assert [row["name"] for row in import_files(files).values()] == ["helper", "renamed", "other"]
    assert snapshot(Path("personas")) == before


def test_an_existing_catalog_is_left_as_it_is_even_if_invalid():
    before = snapshot(write_catalog(Path("personas"), {"ops/Helper": persona_text(tools="nonsense")}, prefix="mine"))
    assert import_files({"ops/helper.md": agent()})["ops/helper.md"]["name"] == "helper-2"
    assert before.items() < snapshot(Path("personas")).items()


OTHERS = {
    "README.md": (agent(), "skipped", "README"),
    "notes.md": ("# Notes\n", "skipped", "no frontmatter"),
    "logo.png": (b"\x89PNG", "skipped", "not a .md"),
    "pyproject.toml": ("[project]\nname = 'x'", "skipped", "developer_instructions"),
    ".claude/commands/ship.md": (agent(), "skipped", "`commands` folder"),
    "skills/x/SKILL.md": (agent(), "skipped", "skill"),
    "open.md": ("---\nname: a\ntools: Read\nLook.", "failed", "not closed"),
    "empty.md": (agent(body=""), "failed", "the prompt is empty"),
    "utf16.md": (agent().encode("utf-16"), "failed", "not UTF-8"),
    "large.md": (agent(body="x" * 2**20), "failed", "1 MiB"),
    "broken.toml": ("name = ", "failed", "invalid TOML"),
    "deep.toml": ("a = " + "[" * 5000, "failed", "too deeply"),
    "dotted.toml": ("a" + ".a" * 5000 + " = 1", "failed", "too deeply"),
    "readme-writer.md": (agent(), "imported", ""),
}


def test_every_file_gets_an_outcome_and_a_bad_one_stops_nothing():
    rows = import_files({path: content for path, (content, _, _) in OTHERS.items()})
    assert {path: row["outcome"] for path, row in rows.items()} == {path: case[1] for path, case in OTHERS.items()}
    assert [path for path, row in rows.items() if OTHERS[path][2] not in row["message"]] == []
    assert all(list(row) == ["source", "outcome", "name", "message"] for row in rows.values())
    assert list(personas()) == ["helper"]


def test_a_whole_project_with_loops_pipes_and_its_own_catalog(project):
    write_files(project, {".claude/agents/a.md": agent(), "node_modules/x/b.md": agent(name="b")})
    Path(".claude/agents/loop").symlink_to(project)
    os.mkfifo("pipe.md")
    for outcome in ("imported", "duplicate"):
        rows = json.loads(run("import", ".", "absent", "--json").stdout)["files"]
        assert [row["outcome"] for row in rows] == [outcome, "skipped", "failed"]


def test_the_catalog_is_not_its_own_source():
    write_catalog(Path("personas"))
    result = run("import", "personas")
    assert result.exit_code == 2
    assert "--catalog" in result.output


def test_the_limit_on_personas_holds(monkeypatch):
    monkeypatch.setattr(folder, "MAX_PERSONAS", 1)
    rows = import_files({"a.md": agent(name="a"), "b.md": agent(name="b")})
    assert "over the limit" in rows["b.md"]["message"]
    assert list(personas()) == ["a"]


def test_progress_shows_only_on_a_terminal():
    write_files(Path(), {"a.md": agent()})
    reader, terminal = pty.openpty()
    subprocess.run([*COMMAND, "import", "a.md"], stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    assert b"Importing" in os.read(reader, 4096)
    os.close(reader)
    os.close(terminal)
    assert run("import", "a.md").stderr == ""
