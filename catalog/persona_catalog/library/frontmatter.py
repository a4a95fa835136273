"""Parting a Markdown file into its frontmatter and its text."""

import re
from typing import NamedTuple

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^---[ \t]*$", re.MULTILINE)


class Parts(NamedTuple):
    """A file's frontmatter and its body, each with the line on which it starts."""

    head: str
    head_line: int
    body: str
    body_line: int


def split_frontmatter(text: str) -> Parts | None:
    """The text between the `---` lines and the text after them, without blank lines around it."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not opening or not closing:
        return None
    rest = text[closing.end() :].rstrip()
    start = rest.rfind("\n", 0, len(rest) - len(rest.lstrip())) + 1
    head_line = text.count("\n", 0, opening.end()) + 1
    body_line = text.count("\n", 0, closing.end() + start) + 1
    return Parts(text[opening.end() : closing.start()], head_line, rest[start:], body_line)
