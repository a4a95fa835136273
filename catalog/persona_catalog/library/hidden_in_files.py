"""Hidden characters in a catalog's files, as problems with a file and a line."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from persona_catalog.library.document import Document, Location, decode
from persona_catalog.problems import Problem, ProblemError

if TYPE_CHECKING:
    from persona_catalog.library.hidden import Hidden

MAX_LINES_REPORTED = 20

_REMEDY = "A model reads what a person cannot see there. Delete the characters, or type the line again."
# A file can hold a tag character only if it has one of these: its first byte in UTF-8, or YAML's escape for it.
_TAG_LEAD_BYTE = b"\xf3"
_LONG_ESCAPE = b"\\U"


def hidden_errors(content: bytes, path: str, document: Document | None) -> list[Problem]:
    """The lines of a file on which tag characters spell text. `document` is its YAML, if it has any."""
    if _TAG_LEAD_BYTE not in content and _LONG_ESCAPE not in content:
        return []
    return _problems([found for found in _findings(content, document) if found.is_error], path)


def hidden_warnings(content: bytes, path: str, document: Document | None) -> list[Problem]:
    """The lines of a file that hold hidden characters, other than those that `hidden_errors` reports."""
    return _problems([found for found in _findings(content, document) if not found.is_error], path)


def _problems(findings: list["Hidden"], path: str) -> list[Problem]:
    problems = [Problem(path, found.line, found.message, _REMEDY) for found in findings[:MAX_LINES_REPORTED]]
    if more := len(findings) - len(problems):
        problems[-1] = replace(problems[-1], message=f"{problems[-1].message}; later lines with more: {more:,}")
    return problems


def _findings(content: bytes, document: Document | None) -> list["Hidden"]:
    """A file's hidden characters by line: those typed in it, and those that its YAML writes as escapes."""
    from persona_catalog.library.hidden import find_hidden  # not at the top: a plain catalog's export does without it

    try:
        text = decode(content, "")
    except ProblemError:
        return []  # it has that problem already
    findings = find_hidden(text)
    if document and "\\" in text:
        typed = {character for found in findings for character in found.characters}
        has_error = any(found.is_error for found in findings)
        for location, value in _texts(document.data, ()):
            for found in find_hidden(value):
                # A typed character is also in its value, and is reported once.
                if not typed.issuperset(found.characters) or (found.is_error and not has_error):
                    findings.append(replace(found, line=document.line(location)))
    return sorted(findings, key=lambda found: found.line)


def _texts(data: Any, location: Location) -> Iterator[tuple[Location, str]]:
    """Each key and each value in parsed YAML, with its place."""
    if isinstance(data, str):
        yield location, data
    elif isinstance(data, list):
        for index, item in enumerate(data):
            yield from _texts(item, (*location, index))
    elif isinstance(data, dict):
        for key, value in data.items():
            yield (*location, key), key
            yield from _texts(value, (*location, key))
