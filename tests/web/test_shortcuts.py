"""The quick rules give what markdown-it's own give."""

import random

from persona_catalog.web.prose import prompt_parser
from persona_catalog.web.shortcuts import add_shortcuts
from tests.support import ROOT

STOCK, QUICK = prompt_parser(), add_shortcuts(prompt_parser())
INDENTS = ["", "", "", "", "", "  ", "  ", "   ", " ", "    ", "      ", "\t", "> ", ">   "]
STARTS = ["- "] * 8 + ["", "", "* ", "+ ", "1. ", "2. ", "03) ", "# ", "-", "-  ", "-\t", "- - ", "```", "---", "-|-"]
WORDS = ["word", "é", "**bold**", "**Lead:**", "`code`", " ", " "] * 4 + [
    *'*`_<&"|#>~:.)7-\t\xa0\f²٣',
    "**",
    "  ",
    "1. ",
]


def random_text(pick):
    indent, start, lines = "", "- ", []
    for _ in range(pick.randint(1, 8)):
        if pick.random() < 0.4:
            indent, start = pick.choice(INDENTS), pick.choice(STARTS)
        words = "".join(pick.choices(WORDS, k=pick.randint(1, 4)))
        lines.append(pick.choice(["", "", " ", ">"]) if pick.random() < 0.15 else indent + start + words)
    return "\n".join(lines) + pick.choice(["", "\n"])


def test_on_random_text():
    pick = random.Random(1)
    texts = [random_text(pick) for _ in range(3000)]
    assert [text for text in texts if QUICK.render(text) != STOCK.render(text)] == []
    assert sum(any(token.type == "items" for token in QUICK.parse(text)) for text in texts[:500]) > 50


def test_on_the_bundled_personas():
    for path in (ROOT / "personas").rglob("*.md"):
        assert QUICK.render(path.read_text()) == STOCK.render(path.read_text()), path
