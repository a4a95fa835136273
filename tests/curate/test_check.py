import json
from pathlib import Path

import pytest

from persona_catalog.library.similar import near_repeats
from tests.support import persona_text, run, write_catalog

pytestmark = pytest.mark.usefixtures("project")

WRITER = "read, bash, edit"


def check(personas, extra=""):
    write_catalog(Path("personas"), personas, extra)
    return json.loads(run("check", "--json").stdout)


def rules(report):
    return [warning["rule"] for warning in report["warnings"]]


def test_the_bundled_catalog_passes_strictly():
    assert run("check", "--strict").exit_code == 0


@pytest.mark.parametrize(
    ("tools", "line", "rule"),
    [
        (WRITER, "You are a read-only reviewer.", "read-only"),
        (WRITER, "- **Read-only** - report and stop", "read-only"),
        (WRITER, "Do NOT modify, create or delete any files.", "read-only"),
        (WRITER, "This is a read-only audit.", "read-only"),
        ("read", "1. Run `git diff` to see the change.", "no-shell"),
        ("read", "Read the change, then run the tests.", "no-shell"),
        ("read", "Run git diff to see recent changes", "no-shell"),
        ("read", "1. Query context manager for the goals", "reliance"),
        ("read", "Use the Task tool to split the work.", "reliance"),
        ("read", "Spawn three subagents.", "reliance"),
        ("read", "Use the Figma MCP server to read the frame.", "reliance"),
        ("read", "Call mcp__tracker__find first.", "reliance"),
        ("read", "Follow the `house-style` skill.", "reliance"),
        ("read", "Open the page with agent-browser.", "reliance"),
        ("read", "Hand off to the `fixer` agent.", "reliance"),
        ("read", "Delegate to the planner agent.", "reliance"),
    ],
)
def test_a_prompt_that_does_not_fit_its_persona(tools, line, rule):
    (warning,) = check({"ops/a": persona_text(f"Start here.\n{line}", tools=tools)})["warnings"]
    assert (warning["rule"], warning["path"], warning["line"]) == (rule, "personas/ops/a.md", 8)
    assert line in warning["message"]


@pytest.mark.parametrize(
    ("tools", "body"),
    [
        ("read, bash", "You are a read-only reviewer. Run `git diff`."),
        (WRITER, "Mount the volume read-only. Do not modify files outside docs/."),
        (WRITER, "Until the plan is approved, never edit files."),
        ("read", "You cannot run `git diff`, so work from the paths."),
        ("read", "Tell the author to run `npm test`."),
        ("read", "Execute the audit in phases."),
        ("read", "End with:\n```\nRun `make test` to confirm.\n```"),
        ("read", '<example>\nassistant: "I will use the code-fixer agent."\n</example>'),
        ("read", "Write async context managers. Build with the MCP SDK. Assess each team skill."),
        ("read", "If it is installed, use the Figma MCP server."),
        ("read", "Hand off to the `team-other` agent."),
    ],
)
def test_near_misses_are_not_warned_of(tools, body):
    other = persona_text(description="Does something else.")
    assert rules(check({"ops/a": persona_text(body, tools=tools), "ops/other": other})) == []


def test_an_excluded_persona_may_rely_on_things():
    text = persona_text("Load the `slides` skill.", status="excluded", requires="skill:slides")
    assert rules(check({"ops/a": text, "ops/b": persona_text()})) == []


def test_costly_and_similar_descriptions():
    text = "Reviews a change to the billing service for rounding faults and missing currency checks before {}."
    descriptions = {"a": text.format("release"), "b": text.format("merge"), "c": "Long. " * 90, "d": "Reviews docs."}
    report = check({f"ops/{name}": persona_text(description=text) for name, text in descriptions.items()})
    assert rules(report) == ["similar-description", "long-description"]
    assert "`a`" in report["warnings"][0]["message"]


def test_a_near_repeat_is_found_among_thousands():
    texts = {f"p{n}": f"Use this agent to review the {n}a {n}b {n}c {n}d parts of a change" for n in range(3000)}
    assert list(near_repeats(texts | {"late": texts["p7"] + " carefully"})) == [("late", "p7")]


def test_a_host_that_cannot_keep_limits_gets_one_note_and_strict_passes():
    report = check({f"ops/p{n}": persona_text(description=f"Job{n}.") for n in range(5)}, "hosts: [codex, opencode]")
    (note,) = report["notes"]
    assert "codex" in note["message"]
    assert "p0, p1, p2 and 2 more" in note["message"]
    assert run("check", "--strict").exit_code == 0


def test_a_profile_can_have_a_persona_held_back():
    extra = "hosts: [pi-example]\nprofiles: {bare: {pi_subagents: {agents: {a: {tools: none}}}}}"
    (note,) = check({"ops/a": persona_text()}, extra)["notes"]
    assert "profile `bare`" in note["message"]


def test_a_hold_back_that_can_be_cured_is_a_warning_and_fails_strict():
    gemini, qwen = check({"ops/a": persona_text("Look in ${HOME}.")})["warnings"]
    assert gemini["rule"] == qwen["rule"] == "held-back"
    assert "gemini" in gemini["message"] and "qwen-code" in qwen["message"]
    flags = ([], ["--strict"], ["--strict", "--ignore", "held-back"])
    assert [run("check", *given).exit_code for given in flags] == [0, 1, 0]


def test_a_model_that_its_provider_lacks():
    extra = "profiles:\n  p:\n    agents:\n      a: {model: anthropic/claude-sonet-4-6}"
    (warning,) = check({"ops/a": persona_text()}, extra)["warnings"]
    assert (warning["rule"], warning["line"]) == ("unknown-model", 6)
    assert "claude-sonnet-4-6" in warning["remedy"]


def test_errors_and_other_files_warnings_come_in_one_run():
    personas = {"ops/a": persona_text(tools="reed"), "ops/b": "No head.", "ops/c": persona_text("Run `make` first.")}
    report = check(personas, "packs: {p: {personas: [nobody]}}")
    assert [Path(problem["path"]).name for problem in report["problems"]] == ["catalog.yml", "a.md", "b.md"]
    assert rules(report) == ["no-shell"]
    result = run("check")
    assert result.exit_code == 1
    assert "personas/ops/a.md:3: unknown tool `reed`\n  Did you mean `read`?" in result.output


def test_annotations_in_github_actions(monkeypatch, project):
    write_catalog(project / "a,b", {"ops/a": persona_text(tools="reed"), "ops/c": persona_text("Run `make` 100%.")})
    assert "::" not in run("check", "--catalog", "a,b").output
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(project))
    error, warning = (line for line in run("check", "--catalog", project / "a,b").stdout.split("\n") if "::" in line)
    assert error == "::error file=a%2Cb/ops/a.md,line=3,title=invalid::unknown tool `reed`%0ADid you mean `read`?"
    assert warning.startswith("::warning file=a%2Cb/ops/c.md,line=7,title=no-shell::")
    assert "100%25" in warning
