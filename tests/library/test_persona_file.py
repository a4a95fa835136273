import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from persona_catalog.hosts import HOSTS
from persona_catalog.library.grant import TOOLS
from persona_catalog.library.persona_file import parse_persona
from persona_catalog.problems import ProblemError
from tests.support import persona_text

CLEAN = persona_text("One.\n\n---\n\nTwo.", tools="read, grep, find", tags="[a, b]")


def parse(text):
    return parse_persona(text.encode() if isinstance(text, str) else text, "x/scout.md", "x", "scout", HOSTS)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n\n" + CLEAN + "\n\n",
        CLEAN.rstrip(),
        CLEAN.replace("---\n", "--- \t\n", 2),
        CLEAN.replace("---\nOne", "---\n\n \nOne"),
        CLEAN.replace("tools:", "Tools:").replace("included", "Included"),
        CLEAN.replace("read, grep, find", "[Glob, Read, GREP, read]"),
        CLEAN.replace("read, grep, find", "\n  - find\n  - grep\n\n  - read"),
        CLEAN.replace("read, grep, find", "read,grep,glob,"),
        CLEAN.replace("[a, b]", "A, b"),
        CLEAN.replace("Looks.", "Looks. # a comment"),
        CLEAN.replace("Looks.", ">\n  Looks.\n"),
        CLEAN.replace("status:", "# a comment\nname: scout\nexample:\nrequires: []\nstatus:"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(text):
    persona = parse(text)
    assert persona == parse(CLEAN)
    assert (tuple(persona.tools), persona.tags, persona.body) == (
        ("read", "grep", "find"),
        ("a", "b"),
        "One.\n\n---\n\nTwo.",
    )


@pytest.mark.parametrize(
    ("tools", "access"),
    [
        ("none", "read-only"),
        ("[]", "read-only"),
        ("read, web_fetch", "read-only"),
        ("Bash", "shell"),
        ("edit", "write"),
    ],
)
def test_access_follows_from_tools(tools, access):
    assert parse(persona_text(tools=tools)).access == access


def test_words_that_yaml_would_convert_stay_text():
    assert parse(persona_text(description="1.10", tags="[no, off, 2024]")).tags == ("no", "off", "2024")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (persona_text(description="Use when: red"), 2, "invalid YAML"),
        (persona_text(tools='"read'), 3, "invalid YAML"),
        (persona_text(tools="read\x01"), 3, "invalid YAML"),
        (persona_text().replace("tools: ", "tools:\xa0"), 3, "no-break space"),
        (persona_text(tools="\n\t- read"), 4, "indented with a tab"),
        (persona_text().replace("tools:", "```yaml\ntools:"), 3, "code fence"),
        (persona_text(description="Café 🙂", rationale="Née of bug #12, twice."), 5, "cut `rationale` short"),
        (persona_text(tools="read, grap"), 3, "Did you mean `grep`?"),
        (persona_text(tools=""), 3, "`tools` is empty"),
        (persona_text(tools="{read: true}"), 3, "`tools` is not a list"),
        (persona_text(tools="none, bash"), 3, "`none`"),
        (persona_text(exmple="x"), 6, "Did you mean `example`?"),
        (persona_text(rationale=None), 1, "`rationale` is missing"),
        (persona_text(rationale='" "'), 5, "blank"),
        (persona_text(model="opus"), 6, "profile"),
        (persona_text(thinking="off"), 6, "profile"),
        (persona_text(name="other"), 6, "the file is named `scout`"),
        (persona_text(requires="browser"), 6, "status: excluded"),
        (persona_text(status="excluded", requires="browsr"), 6, "Did you mean `browser`?"),
        (persona_text(Tools="bash"), 6, "given twice"),
        (persona_text(tags="&a [x]", example="*a"), 7, "aliases are not allowed"),
        (persona_text(source="[" * 40 + "]" * 40), 6, "limit of 32 levels"),
        (persona_text(source="[" * 200_000), 6, "nesting"),
        (persona_text("x" * 2**20), 1, "limit of 1 MiB"),
        (persona_text(""), 6, "the prompt is empty"),
        (persona_text().encode("utf-16"), 1, "Save it as UTF-8"),
        (persona_text("café").encode("cp1252"), 7, "Save it as UTF-8"),
        ("Just a prompt.", 1, "frontmatter is missing"),
        ("---\n- a\n---\nx", 1, "not a mapping"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_fault_is_named_with_its_line(text, line, words):
    with pytest.raises(ProblemError) as caught:
        parse(text)
    (problem,) = caught.value.problems
    assert words in str(problem)
    assert problem.line == line


TEXT = st.text(st.characters(codec="utf-8", max_codepoint=0xFFFF, exclude_characters="\r")).filter(str.strip)


@given(TEXT, TEXT, st.lists(st.sampled_from(TOOLS)))
def test_any_description_body_and_tools_come_back(description, body, tools):
    persona = parse(persona_text(f"x{body}x", description=json.dumps(description), tools=json.dumps(tools)))
    assert persona.description == " ".join(description.split())
    assert persona.body == f"x{body}x"
    assert tuple(persona.tools) == tuple(tool for tool in TOOLS if tool in tools)


@given(st.integers(0, len(CLEAN)), st.text("-:[]{}\"'&*!|>?#%\n\t ax", max_size=8))
def test_damage_gives_a_persona_or_located_problems(place, noise):
    text = CLEAN[:place] + noise + CLEAN[place:]
    try:
        assert set(parse(text).tools) <= {"read", "grep", "find"}
    except ProblemError as error:
        assert all(problem.remedy and 1 <= problem.line <= text.count("\n") + 1 for problem in error.problems)
