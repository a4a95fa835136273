import json
import os
import subprocess
from pathlib import Path

import pytest

from persona_catalog.hosts import HOSTS
from persona_catalog.library import folder
from tests.importing.helpers import agent, import_files, import_one, import_rows, personas
from tests.support import COMMAND, load_catalog, persona_text, run, snapshot, write_catalog, write_files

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
    assert (persona.name, persona.description, tuple(persona.tools)) == ("checker", "Vérifie tout.", ("read", "grep"))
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
    assert (persona.description, tuple(persona.tools)) == (" ".join(description.split()), ("read",))


@pytest.mark.parametrize(
    ("name", "path", "expected"),
    [
        ("'QA: Build/Release'", "a.agent.md", "qa-build-release"),
        ("", "Code_Helper.agent.md", "code-helper"),
        ("Réviseur C++", "a.md", "reviseur-cpp"),
        ("审查", "审查.md", "shen-cha"),
        ("Ревьюер кода", "a.md", "revyuer-koda"),
        ("🔍", "finder.md", "finder"),
        ("Aux", "a.md", "aux-agent"),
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


def test_the_report_gives_a_transliterated_name_as_it_was():
    assert "`Ревьюер` is written `revyuer`" in import_files({"a.md": agent(name="Ревьюер")})["a.md"]["message"]
    assert personas()["revyuer"].source["name"] == "Ревьюер"


def test_a_line_that_calls_for_an_orchestrator_is_a_warning_and_no_exclusion():
    assert import_one(agent("tools: Read", "1. Query context manager for the goals")).included
    assert "relies on `orchestrator`" in run("check").output


def test_import_and_check_name_the_files_that_a_prompt_needs():
    body = "Follow ${CLAUDE_PLUGIN_ROOT}/guides/voice.md, ../guides/terms.md and scripts/lint.py. Fix src/app.py."
    rows = import_files({"kit/agents/a.md": agent("tools: Read", body), "kit/scripts/lint.py": ""})
    for report in (rows["kit/agents/a.md"]["differences"][0], run("check").output):
        assert "${CLAUDE_PLUGIN_ROOT}/guides/voice.md, ../guides/terms.md, scripts/lint.py" in report
        assert "src/app.py" not in report


@pytest.mark.parametrize(
    "head",
    ["tools: Read, Edit(src/**)", "tools: Read, Edit\nhooks: {PreToolUse: [{matcher: Edit}]}"],
)
def test_a_coder_that_became_read_only_is_reported(head):
    assert "cannot change files" in import_files({"a.md": agent(head)})["a.md"]["message"]
    assert "cannot change files" in run("check").output


def test_check_reports_a_prompt_that_names_a_tool_of_one_host():
    import_one(agent("tools: Read, CronCreate", "Schedule it with CronCreate."))
    assert "`CronCreate`, which only its tools for claude-code list" in run("check").output


def test_a_new_catalog_has_an_id_and_the_same_input_gives_the_same_bytes(project):
    write_files(project, {"one/a.md": agent(), "two/a.md": agent(name="other")})
    for source, catalog in (("one", "x"), ("one", "y"), ("two", "z")):
        run("import", source, "--catalog", catalog)
    assert snapshot(Path("x")) == snapshot(Path("y"))
    assert len({load_catalog(Path(name), HOSTS).id for name in "xz"} - {None}) == 2


def test_repeats_are_one_persona_and_namesakes_are_several():
    rows = import_files({"a/x.md": agent(), "b/x.md": agent().replace("\n", "\r\n"), "c/x.md": agent("tools: Read")})
    assert [(row["outcome"], row["name"]) for row in rows.values()] == [
        ("imported", "a-helper"),
        ("duplicate", "a-helper"),
        ("imported", "c-helper"),
    ]


def test_an_existing_catalog_is_left_as_it_is_even_if_invalid():
    before = snapshot(write_catalog(Path("personas"), {"ops/Helper": persona_text(tools="nonsense")}, prefix="mine"))
    assert import_files({"ops/helper.md": agent()})["ops/helper.md"]["name"] == "source-helper"
    assert before.items() < snapshot(Path("personas")).items()


OTHERS = {
    "README.md": (agent(), "skipped", "README"),
    "notes.md": ("# Notes\n", "skipped", "no frontmatter"),
    "logo.png": (b"\x89PNG", "skipped", "not a .md"),
    "pyproject.toml": ("[project]\nname = 'x'", "skipped", "developer_instructions"),
    ".claude/commands/ship.md": (agent(), "imported", ""),
    ".claude/commands/agents/list.md": (agent(), "imported", ""),
    ".claude/agent-memory/helper/notes.md": (agent(), "skipped", "`agent-memory` folder"),
    ".claude/projects/x/memory/notes.md": (agent(), "skipped", "`projects` folder"),
    "copied-note.md": (agent("type: feedback"), "skipped", "memory note"),
    "agents/kit/commands/ship.md": (agent("model: opus"), "skipped", "`commands` folder"),
    "docs/oncall.md": (agent(), "skipped", "no frontmatter"),
    "post.md": ("---\ntitle: Hello\ndescription: A post.\n---\nText.", "skipped", "no frontmatter"),
    "site/config.toml": ("[agents]\nmax_threads = 4", "skipped", "defines none"),
    "kit/SKILL.md": (agent(name="kit"), "imported", ""),
    "skills/x/SKILL.md": (agent(), "imported", "mended"),
    "open.md": ("---\nname: a\ntools: Read\nLook.", "failed", "not closed"),
    "empty.md": (agent(body=""), "failed", "the prompt is empty"),
    "utf16.md": (agent().encode("utf-16"), "failed", "not UTF-8"),
    "large.md": (agent(body="x" * 2**20), "failed", "1 MiB"),
    "agents/broken.toml": ("name = ", "failed", "invalid TOML"),
    "agents/deep.toml": ("a = " + "[" * 5000, "failed", "too deeply"),
    "agents/dotted.toml": ("a" + ".a" * 5000 + " = 1", "failed", "too deeply"),
    ".claude/agents/README.md": (agent(), "skipped", "no frontmatter"),
    "readme-writer.md": (agent(), "imported", ""),
}


@pytest.mark.parametrize("name", ["gemini", "memory", "readme_generator"])
def test_an_agent_may_be_named_like_a_document(name):
    assert list(import_one(agent("tools: Read", name=name), f".claude/agents/{name}.md").tools) == ["read"]


@pytest.mark.posix
def test_a_link_is_followed_only_to_an_agent(project):
    write_files(project, {"home/id_rsa": "Private text.", "home/helper.md": agent(), "source/x.txt": ""})
    Path("source/key.agent.md").symlink_to(project / "home/id_rsa")
    Path("source/helper.agent.md").symlink_to(project / "home/helper.md")
    assert [row["outcome"] for row in import_rows("source")] == ["imported", "skipped", "skipped"]
    assert list(personas()) == ["helper"]


def test_every_file_gets_an_outcome_and_a_bad_one_stops_nothing():
    rows = import_files({path: content for path, (content, _, _) in OTHERS.items()})
    assert {path: row["outcome"] for path, row in rows.items()} == {path: case[1] for path, case in OTHERS.items()}
    assert [path for path, row in rows.items() if OTHERS[path][2] not in row["message"]] == []
    assert all(
        list(row) == ["source", "outcome", "name", "message", "host", "original_name", "differences", "renamed", "kind"]
        for row in rows.values()
    )
    assert list(personas()) == ["helper"]


@pytest.mark.posix
def test_a_whole_project_with_loops_pipes_and_its_own_catalog(project):
    write_files(project, {".claude/agents/a.md": agent(), "node_modules/x/b.md": agent(name="b")})
    Path(".claude/agents/loop").symlink_to(project)
    os.mkfifo("pipe.md")
    for outcome in ("imported", "duplicate"):
        rows = json.loads(run("import", ".", "absent", "--json").stdout)["files"]
        assert [row["outcome"] for row in rows] == [outcome, "failed", "skipped"]


def test_the_catalog_is_not_its_own_source():
    write_catalog(Path("personas"))
    result = run("import", "personas")
    assert result.exit_code == 2
    assert "--catalog" in result.output


def test_the_limit_on_personas_holds(monkeypatch):
    monkeypatch.setattr(folder, "MAX_PERSONAS", 1)
    write_files(Path("source"), {"a.md": agent(name="a"), "b.md": agent(name="b")})
    assert "over the limit" in run("import", "source").stderr
    assert not Path("personas").exists()


@pytest.mark.posix
def test_progress_shows_only_on_a_terminal():
    write_files(Path(), {"a.md": agent()})
    reader, terminal = os.openpty()
    subprocess.run([*COMMAND, "import", "a.md"], stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    assert b"Importing" in os.read(reader, 4096)
    os.close(reader)
    os.close(terminal)
    assert run("import", "a.md").stderr == ""


@pytest.mark.parametrize(("ignore_file", "code"), [("README.md", 0), (".gitignore", 1)])
def test_without_git_only_a_repository_that_ignores_nothing_is_read(project, monkeypatch, ignore_file, code):
    write_files(project, {".git/HEAD": "", ignore_file: "secret.md", ".claude/agents/helper.md": agent()})
    monkeypatch.setenv("PATH", "")
    assert run("import", ".claude/agents").exit_code == code
