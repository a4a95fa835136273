import html
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from persona_catalog.web.prose import inert_markdown, render_prompt, render_prose

OUR_TAGS = "p br hr ul ol li blockquote pre code span em strong div table thead tbody tr th td h[3-6]".replace(" ", "|")


def shown(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<!-- a comment -->",
        "<example>{{ this }} and {% that %}</example>",
        "![pixel](https://example.invalid/p.png) [link](javascript:void(0))",
        "[hidden]: https://example.invalid 'a reference'",
        "<https://example.invalid>",
        r"&lt; &#42; C:\*.txt \d\.",
        "__init__ and _private_",
    ],
)
def test_every_character_shows(text):
    assert shown(render_prompt(text)).strip() == text


def test_a_list_may_follow_its_lead_in_directly():
    assert render_prompt("Steps:\n- one\n- **two**").count("<li>") == 2


def test_headings_start_below_the_pages_own_and_skip_no_level():
    assert re.findall(r"<(h\d)>", render_prompt("### a\n# b\n#### c\n## d\n# e")) == ["h3", "h3", "h4", "h4", "h3"]


def test_code_is_highlighted_and_unchanged():
    code = "def f(a):\n\treturn '<b>' + a\n"
    markup = render_prompt(f"```Python\n{code}```")
    assert '<span class="k">def</span>' in markup
    assert shown(markup) == code + "\n"


@pytest.mark.parametrize("text", ["- " * 50 + "deep", "> " * 50 + "deep", "[" * 500_000 + "deep"], ids=len)
def test_text_past_a_limit_is_shown_as_typed(text):
    assert shown(render_prompt(text)) == text


PIECES = st.sampled_from([*"<>&\"'*_`[]()!#|-\\ ", "\n", "\n\n", "```", "    ", "<a ", "](x)", "word"])


@given(st.lists(PIECES, max_size=40).map("".join))
def test_a_prompt_makes_no_tag_of_its_own(text):
    markup = render_prompt(text)
    assert all(re.fullmatch(OUR_TAGS, tag) for tag in re.findall(r"</?(\w+)", markup))
    assert not re.search("<[^>]* (href|src|on\\w+)=", markup)


@given(st.lists(PIECES | st.sampled_from(["|a|\n|-|\n", "- ", "\n```"]), max_size=30).map("".join))
@example("```word\nx\n```")
@example("|a|\n|-|\n|b|word|")
def test_no_word_of_a_prompt_is_lost(text):
    assert shown(render_prompt(text)).count("word") == text.count("word")


@given(st.lists(PIECES, max_size=20).map("".join))
def test_inert_markdown_links_nowhere(text):
    assert "<a " not in render_prose(inert_markdown(" ".join(f"x {text} [a](b) <http://x.invalid>".split())))
