"""Each format is read as its host reads it. tests/clients/test_workflows.py does the same in the real clients."""

import json
import re
import tomllib

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from persona_catalog.hosts import workflow_files as formats
from persona_catalog.hosts.dialects import UnwritableError

SIGNS = ["$", "5", "0", "ARGUMENTS", "!", "`", "```", "@", "{", "}", "{{args}}", "${CLAUDE_EFFORT}", "${1:-x}"]
OTHERS = ["\\", " ", "\n", "\t", '"', "'''", "a.md", "---", "é", "\ufeff", "。", ".", "\n```json\n", "\n```\n"]
texts = st.lists(st.sampled_from(SIGNS + OTHERS), max_size=12).map("".join)

# What each client looks for in a command's text.
_OPENCODE = r"\$\d|\$ARGUMENTS|!`|(?<![A-Za-z0-9_`])@[^\s`,]"
EXPANDED = {
    formats.claude_command: r"(?<!\\)\$(\d|ARGUMENTS)|\\\\\$(\d|ARGUMENTS)|\$\{CLAUDE_|```!|(^|[\s\ufeff。])(!`|@\S)",
    formats.opencode_command: _OPENCODE,
    formats.cursor_command: _OPENCODE,
    formats.gemini_command: r"[!@]\{|\{\{args\}\}",
}
VERBATIM = [formats.pi_skill, formats.codex_skill]
WITH_HEAD = [*VERBATIM, formats.pi_prompt, formats.claude_command, formats.opencode_command, formats.gemini_command]


def read(write, instructions, description="Do it."):
    text = write("team-flow", description, instructions)
    if write is formats.gemini_command:
        return tomllib.loads(text), tomllib.loads(text)["prompt"]
    if write is formats.cursor_command:
        return {}, text
    head, _, body = text.removeprefix("---\n").partition("\n---\n")
    return yaml.safe_load(head), body


def as_call(task):
    return f"```json\n{json.dumps({'task': task}, indent=2, ensure_ascii=False)}\n```"


def task_in(body):
    return json.loads(re.search(r"^```json\n(.+)\n```$", body, re.MULTILINE | re.DOTALL)[1])["task"]


@pytest.mark.parametrize("write", EXPANDED)
@given(texts, texts)
def test_nothing_is_left_for_the_host_to_expand(write, prose, task):
    assert not re.search(EXPANDED[write], read(write, f"{prose}\n\n{as_call(task)}")[1])


@pytest.mark.parametrize("write", [*EXPANDED, *VERBATIM, formats.pi_prompt])
def test_ordinary_text_is_unchanged(write):
    text = 'Mail a@b.example, run `git diff "$BASE"` and say {input}!\n\n' + as_call("Hello!\nIt is 5 $ @ noon.")
    body = read(write, text)[1]
    assert text in body
    assert formats.SPACES_ADDED not in body


@pytest.mark.parametrize("write", VERBATIM)
@given(texts)
def test_a_skill_holds_any_text_as_it_is(write, text):
    assert text in read(write, text)[1]


@given(texts)
def test_pi_expands_a_prompt_back_to_its_text(text):
    def expand(found):
        return found[1] if found[1] is not None else "<request>"

    body = re.sub(r"\$\{\d+:-([^}]*)\}|\$(?:ARGUMENTS|@|\d+)", expand, read(formats.pi_prompt, text)[1])
    assert body == f"\nThe request:\n\n<request>\n\n{text}\n"


@given(texts)
def test_a_call_keeps_its_task(task):
    claude = re.sub(r"(?<!\\)\\\$(?=\d|ARGUMENTS)", "$", read(formats.claude_command, as_call(task))[1])
    assert task_in(claude) == task_in(read(formats.gemini_command, as_call(task))[1]) == task


@given(texts)
def test_opencode_finds_no_file_to_attach_in_a_childs_task(task):
    passed = task_in(read(formats.opencode_command, as_call(task))[1])
    assert not re.search(r"(?<![A-Za-z0-9_`])@[^\s`,]", passed)
    assert passed.replace("`", "") == task.replace("`", "")


@given(texts.filter(lambda text: "```json" not in text))
def test_prose_gains_only_spaces_and_says_so(text):
    body = read(formats.gemini_command, text)[1]
    assert text.replace(" ", "") in body.replace(" ", "")
    assert text in body or formats.SPACES_ADDED in body


@pytest.mark.parametrize("write", WITH_HEAD)
@given(texts.map(lambda text: " ".join(f"A{text}".replace("\ufeff", "").split())))
def test_a_description_reads_back(write, description):
    assert read(write, "Go.", description)[0]["description"] == description


@pytest.mark.parametrize("write", VERBATIM)
def test_a_skill_keeps_to_the_limits_of_its_format(write):
    assert len(read(write, "Go.", "é" * 2000)[0]["description"].encode()) <= 1024
    with pytest.raises(UnwritableError, match="64 characters"):
        write("a" * 65, "Do it.", "Go.")


MEBIBYTE = 1024 * 1024


def test_each_sign_of_a_long_run_is_defused():
    body = read(formats.claude_command, f"{'@' * MEBIBYTE}!`ls`\n\n{as_call(' @@@a')}")[1]
    assert f"\n{'@ ' * MEBIBYTE}! `ls`\n" in body
    assert '" \\u0040@@a"' in body


@pytest.mark.parametrize("write", EXPANDED)
@pytest.mark.parametrize("unit", ["@", "$", "!", "`", ".", "{", "@.", "@!`", "```!", "\\$1", "```json\n", "```js\n@@"])
def test_a_run_as_long_as_a_catalog_leaves_nothing_to_expand(write, unit):
    """Work that grows with the square of the run would take hours here."""
    assert not re.search(EXPANDED[write], write("team-flow", "Do it.", "@" + unit * (MEBIBYTE // len(unit))))
