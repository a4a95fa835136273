"""Config files as people save them, and what is said about broken ones."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from persona_catalog.config.jsonc import parse_jsonc
from persona_catalog.problems import ProblemError
from tests.support import run

TEXT = """\
// A comment with "quotes", a { brace and a // slash.
{
  "$schema": "https://example.com/a,]/*b*/",
  /* Two
     lines. */
  "agents": {"scout": {"model": "p/x",}, },  // after
}
"""


def export(content):
    Path("config.json").write_bytes(content if isinstance(content, bytes) else content.encode())
    return run("export", "scout", "--config", "config.json")


@pytest.mark.parametrize(
    "text",
    [TEXT, f"\ufeff{TEXT}", TEXT.replace("\n", "\r\n"), TEXT.replace("\n", "\r"), TEXT.replace("model", "Model")],
)
def test_comments_trailing_commas_and_saved_forms(project, text):
    assert export(text).exit_code == 0
    assert "\nmodel: p/x\n" in Path(".pi/agents/crew-scout.md").read_text()


@pytest.mark.parametrize("text", ["", "// nothing yet\n"])
def test_an_empty_file_sets_nothing(project, text):
    assert export(text).exit_code == 0


def in_pi(fields):
    return '{\n"pi_subagents": {"agents": {\n"scout": {\n' + fields + "}}}}"


BROKEN = {
    "syntax": ('/*\n*/{\n"agents" 1}', ":3: invalid JSON"),
    "open comment": ("{}\n/* never closed", ":2: invalid JSON"),
    "repeated key": ('{"agents": {},\n"agents": {}}', ":2: `agents` is given twice"),
    "repeated in another case": ('{"agents": {"scout": {}, "Scout": {}}}', "`scout` is given twice"),
    "both keys": ('{"agents": {"scout": {},\n"research/scout": {}}}', ":2: `research/scout` and `scout` are the same"),
    "not a mapping": ("[]", "is not a mapping"),
    "model on two lines": ('{"agents": {"scout": {"model": "a\\ntools: all"}}}', "not an identifier"),
    "lone surrogate": ('{"agents": {"\\ud800": {"model": "\\ud800"}}}', "config.json:1:"),
    "typo": (in_pi('"max_turn": 1'), ":4: unknown key `max_turn`"),
    "model for Pi": (in_pi('"model": "p/x"'), "top-level"),
    "thinking": (in_pi('"thinking": "hard"'), "'xhigh'"),
    "negative": (in_pi('"max_turns": -1'), "max_turns"),
    "boolean": (in_pi('"max_turns": true'), "whole number"),
    "fraction": (in_pi('"max_turns": 1.5'), "max_turns"),
    "long number": (in_pi(f'"max_turns": {"9" * 5000}'), "too many digits"),
    "unknown tool": (in_pi('"tools": "read,bsh"'), "Did you mean `bash`?"),
    "none and some": (in_pi('"tools": "none,read"'), "`none` stands beside"),
    "skills": (in_pi('"skills": {}'), "neither true nor"),
    "UTF-16": (TEXT.encode("utf-16"), "not UTF-8"),
    "large": (" " * 2**20 + "{}", "1 MiB"),
    "deep": ("[" * 500_000, "nesting"),
    "fairly deep": ('{"a":' * 40 + "1" + "}" * 40, "nesting"),
    "many open comments": ("/* " * 300_000, "invalid JSON"),
    "many open strings": ('"' + '\\"' * 400_000, "invalid JSON"),
}


@pytest.mark.parametrize(("content", "said"), BROKEN.values(), ids=BROKEN)
def test_a_broken_file_is_named_and_nothing_is_written(project, content, said):
    result = export(content)
    assert (result.exit_code, Path(".pi").exists()) == (1, False)
    assert said in result.stderr


@pytest.mark.posix
def test_a_file_that_is_named_or_linked_must_exist(project):
    assert "absent.json: No such file" in run("export", "--config", "absent.json").stderr
    Path("persona-catalog.json").symlink_to("absent.json")
    assert run("export").exit_code == 1


TRICKY = st.text('/*"\\,]}{[: \na', max_size=8)


@given(
    st.recursive(TRICKY | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(TRICKY, inner), max_leaves=10)
)
def test_plain_json_keeps_its_meaning(value):
    assert parse_jsonc(json.dumps(value, indent=1), "x").data == value


@given(st.text('/*"\\,]}{[: \n1', max_size=20))
def test_any_text_is_read_or_refused_at_one_of_its_lines(text):
    try:
        assert parse_jsonc(text, "x").path == "x"
    except ProblemError as error:
        assert 1 <= error.problems[0].line <= text.count("\n") + 1
