"""JSON with comments and trailing commas, read into a document that knows the line of each key."""

import json
import re
from typing import Any

from persona_catalog.library.document import Document, Location
from persona_catalog.library.yaml_text import MAX_DEPTH
from persona_catalog.problems import Problem, ProblemError

# Closing marks are optional, so that text which never closes is passed over once and not once for each opening.
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*(?s:.*?)\*/|(/\*(?s:.*))")
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])")
_STRUCTURE = re.compile(rf"({_STRING})(\s*+:)?|[\[\]{{}}]")


def parse_jsonc(text: str, path: str) -> Document:
    """The value in one of our own files, which may not repeat a key. Nothing but comments is an empty mapping."""
    return _parse(text, path, may_repeat=False)


def parse_foreign_jsonc(text: str, path: str) -> Any:
    """The value in another program's file. As in JavaScript, a repeated key has its first place and its last value."""
    return _parse(text, path, may_repeat=True).data


def _parse(text: str, path: str, may_repeat: bool) -> Document:
    for pattern in (_COMMENT, _TRAILING_COMMA):
        text = pattern.sub(lambda match: match[0] if match.lastindex else re.sub(".", " ", match[0]), text)
    try:
        data = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        remedy = 'Put keys and text in "double quotes", separate entries with commas, and close every bracket.'
        if text[error.pos :].startswith("<<<<<<<"):
            remedy = "Git left a merge conflict here. Keep the lines that you want, and remove its marks."
        raise ProblemError(Problem(path, error.lineno, f"invalid JSON: {error.msg}", remedy)) from None
    except RecursionError:
        raise _too_deep(path, 1) from None
    except ValueError:
        raise ProblemError(Problem(path, 1, "a number has too many digits", "Shorten it.")) from None
    return Document(path, data, _key_lines(text, path, may_repeat))


def _key_lines(text: str, path: str, may_repeat: bool) -> dict[Location, int]:
    """The line of each key in valid JSON. A repeated key is refused here, since `json` lets it replace the first."""
    lines: dict[Location, int] = {}
    keys: list[str | int] = []
    seen: list[set[str]] = []
    line, counted = 1, 0
    for match in _STRUCTURE.finditer(text):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        if match[2]:
            key = json.loads(match[1])
            if key in seen[-1] and not may_repeat:
                raise ProblemError(Problem(path, line, f"`{key}` is given twice", "Keep one."))
            seen[-1].add(key)
            keys[-1] = key.lower()
            lines[tuple(keys)] = line
        elif match[0] in ("{", "["):
            if len(keys) >= MAX_DEPTH:
                raise _too_deep(path, line)
            if keys and isinstance(keys[-1], int):
                keys[-1] += 1
                lines[tuple(keys)] = line
            keys.append("" if match[0] == "{" else -1)
            seen.append(set())
        elif not match[1]:
            del keys[-1], seen[-1]
    return lines


def _too_deep(path: str, line: int) -> ProblemError:
    return ProblemError(Problem(path, line, f"nesting is over the limit of {MAX_DEPTH} levels", "Flatten it."))
