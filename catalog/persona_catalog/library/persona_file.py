"""One persona file: frontmatter, then the prompt."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from persona_catalog.library.document import Document, decode
from persona_catalog.library.fields import raw_keys, split_words
from persona_catalog.library.model import Persona
from persona_catalog.library.schema import Frontmatter
from persona_catalog.library.yaml_text import parse_yaml
from persona_catalog.problems import Problem, ProblemError

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^---[ \t]*$", re.MULTILINE)


class Parts(NamedTuple):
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
    head_line, body_line = (text.count("\n", 0, offset) + 1 for offset in (opening.end(), closing.end() + start))
    return Parts(text[opening.end() : closing.start()], head_line, rest[start:], body_line)


def parse_persona(content: bytes, path: str, category: str, name: str) -> Persona:
    """The persona that `content` describes, or every problem in it."""
    parts = split_frontmatter(decode(content, path))
    if parts is None:
        remedy = "Start the file with a `---` line, then description, tools, status and rationale, then `---` again."
        raise ProblemError(Problem(path, 1, "the frontmatter is missing or not closed", remedy))
    document = parse_yaml(parts.head, path, parts.head_line)
    problems = list(_contradictions(document, name))
    if not parts.body:
        problems.append(Problem(path, parts.body_line, "the prompt is empty", "Write it below the second `---`."))
    try:
        keys = dict(document.validate(Frontmatter))
    except ProblemError as error:
        problems += error.problems
    if problems:
        raise ProblemError(*problems)
    keys["name"] = name
    return Persona(**keys, category=category, body=parts.body, frontmatter=document, body_line=parts.body_line)


def _contradictions(document: Document, name: str) -> Iterator[Problem]:
    """Read from the raw keys, so that these are reported along with whatever else is wrong."""
    keys = raw_keys(document.data)
    if isinstance(given := keys.get("name"), str) and given.strip().lower() != name:
        message = f"`name` is `{given}`, but the file is named `{name}`"
        yield document.problem(("name",), message, "Make them the same, or remove `name`.")
    if split_words(keys.get("requires")) and str(keys.get("status")).strip().lower() == "included":
        remedy = "Set `status: excluded`, or rewrite the prompt so that it works alone and remove `requires`."
        yield document.problem(("requires",), "an included persona cannot require anything", remedy)
