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
SIGNS += ["{env:", "{file:", "@./"]
OTHERS = ["\\", " ", "\n", "\t", '"', "'''", "a.md", "---", "é", "\ufeff", "。", ".", "\n```json\n", "\n```\n"]
texts = st.lists(st.sampled_from(SIGNS + OTHERS), max_size=12).map("".join)

# What each client looks for in a command's text.
_OPENCODE = r"\$\d|\$ARGUMENTS|!`|(?<![A-Za-z0-9_`])@[^\s`,]|\{(env|file):"
EXPANDED = {
    formats.CLAUDE_COMMAND: r"(?<!\\)\$(\d|ARGUMENTS)|\\\\\$(\d|ARGUMENTS)|\$\{CLAUDE_|```!|(^|[\s\ufeff。])(!`|@\S)",
    formats.OPENCODE_COMMAND: _OPENCODE,
    formats.OPENCODE_SKILL: _OPENCODE,
    formats.CURSOR_COMMAND: _OPENCODE,
    formats.CLINE_WORKFLOW: r'@"?(/|~/|\.\.?/)',
    formats.QWEN_COMMAND: r"[!@]\{|\{\{args\}\}",
    formats.GEMINI_COMMAND: r"[!@]\{|\{\{args\}\}",
}
VERBATIM = [formats.PI_SKILL, formats.CODEX_SKILL]
WITH_HEAD = [*VERBATIM, formats.PI_PROMPT, formats.CLAUDE_COMMAND, formats.OPENCODE_COMMAND, formats.GEMINI_COMMAND]


def read(form, instructions, description="Do it."):
    text = form.write("team-flow", description, instructions)
    if form is formats.GEMINI_COMMAND:
        return tomllib.loads(text), tomllib.loads(text)["prompt"]
    if form is formats.CURSOR_COMMAND:
        return {}, text
    head, _, body = text.removeprefix("---\n").partition("\n---\n")
    return yaml.safe_load(head), body


def as_call(task):
    return f"```json\n{json.dumps({'task': task}, indent=2, ensure_ascii=False)}\n```"


def task_in(body):
    return json.loads(re.search(r"^```json\n(.+)\n```$", body, re.MULTILINE | re.DOTALL)[1])["task"]


@pytest.mark.parametrize("form", EXPANDED)
@given(texts, texts)
def test_nothing_is_left_for_the_host_to_expand(form, prose, task):
    assert not re.search(EXPANDED[form], read(form, f"{prose}\n\n{as_call(task)}")[1])


@pytest.mark.parametrize("form", [*EXPANDED, *VERBATIM, formats.PI_PROMPT])
def test_ordinary_text_is_unchanged(form):
    text = 'Mail a@b.example, run `git diff "$BASE"` and say {input}!\n\n' + as_call("Hello!\nIt is 5 $ @ noon.")
    body = read(form, text)[1]
    assert text in body
    assert formats.SPACES_ADDED not in body


@pytest.mark.parametrize("form", VERBATIM)
@given(texts)
def test_a_skill_holds_any_text_as_it_is(form, text):
    assert text in read(form, text)[1]


@given(texts)
def test_pi_expands_a_prompt_back_to_its_text(text):
    def expand(found):
        return found[1] if found[1] is not None else "<request>"

    body = re.sub(r"\$\{\d+:-([^}]*)\}|\$(?:ARGUMENTS|@|\d+)", expand, read(formats.PI_PROMPT, text)[1])
    assert body == f"\nThe request:\n\n<request>\n\n{text}\n"


@given(texts)
def test_a_call_keeps_its_task(task):
    claude = re.sub(r"(?<!\\)\\\$(?=\d|ARGUMENTS)", "$", read(formats.CLAUDE_COMMAND, as_call(task))[1])
    assert task_in(claude) == task_in(read(formats.GEMINI_COMMAND, as_call(task))[1]) == task


@given(texts)
def test_opencode_finds_no_file_to_attach_in_a_childs_task(task):
    passed = task_in(read(formats.OPENCODE_COMMAND, as_call(task))[1])
    assert not re.search(r"(?<![A-Za-z0-9_`])@[^\s`,]", passed)
    assert passed.replace("`", "") == task.replace("`", "")


@given(texts.filter(lambda text: "```json" not in text))
def test_prose_gains_only_spaces_and_says_so(text):
    body = read(formats.GEMINI_COMMAND, text)[1]
    assert text.replace(" ", "") in body.replace(" ", "")
    assert text in body or formats.SPACES_ADDED in body


@pytest.mark.parametrize("form", WITH_HEAD)
@given(texts.map(lambda text: " ".join(f"A{text}".replace("\ufeff", "").split())))
def test_a_description_reads_back(form, description):
    assert read(form, "Go.", description)[0]["description"] == description


@pytest.mark.parametrize("form", VERBATIM)
def test_a_skill_keeps_to_the_limits_of_its_format(form):
    assert len(read(form, "Go.", "é" * 2000)[0]["description"].encode()) <= 1024
    with pytest.raises(UnwritableError, match="64 characters"):
        form.write("a" * 65, "Do it.", "Go.")


MEBIBYTE = 1024 * 1024


def test_each_sign_of_a_long_run_is_defused():
    body = read(formats.CLAUDE_COMMAND, f"{'@' * MEBIBYTE}!`ls`\n\n{as_call(' @@@a')}")[1]
    assert f"\n{'@ ' * MEBIBYTE}! `ls`\n" in body
    assert '" \\u0040@@a"' in body


@pytest.mark.parametrize("form", EXPANDED)
@pytest.mark.parametrize("unit", ["@", "$", "!", "`", ".", "{", "@.", "@!`", "```!", "\\$1", "```json\n", "```js\n@@"])
def test_a_run_as_long_as_a_catalog_leaves_nothing_to_expand(form, unit):
    """Work that grows with the square of the run would take hours here."""
    assert not re.search(EXPANDED[form], form.write("team-flow", "Do it.", "@" + unit * (MEBIBYTE // len(unit))))
