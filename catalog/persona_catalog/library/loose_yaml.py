"""YAML that may not be valid, read one top-level key at a time, so that a fault in one key costs only that key."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

from persona_catalog.library.yaml_text import parse_yaml
from persona_catalog.problems import ProblemError

_KEY = re.compile(r"""["']?([\w$@][\w .@/-]{0,60}?)["']?[ \t]*+[:=\uff1a](?!//)""")
_SPEAKERS = ("user", "assistant", "context", "example", "examples", "commentary")


class Unparsed(str):
    """The text after a key, where it is not valid YAML."""


def read_entries(text: str) -> list[tuple[str, Any]]:
    """Each top-level key with its value, repeats included."""
    try:
        if isinstance(data := parse_yaml(text, "").data, dict):
            return list(data.items())
    except ProblemError:
        pass
    return [(key, _value("\n".join(lines))) for key, lines in _chunks(textwrap.dedent(text))]


def ends_in_example(line: str, starts_in_one: bool) -> bool:
    """Whether a line ends inside `<example>` tags. A description may quote a dialogue there, which looks like keys."""
    return line.rfind("<example") > line.rfind("</example") or (starts_in_one and "</example" not in line)


def _chunks(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each top-level key with the lines of its value, found without parsing YAML."""
    key = ""
    lines = [""]
    in_example = False
    last_example_end = text.count("\n", 0, max(0, text.rfind("</example")))
    for number, line in enumerate(text.split("\n")):
        if not key:
            line = line.lstrip()
        match = _KEY.match(line)
        spoken = match and key.lower() == "description" and (in_example or match[1].lower() in _SPEAKERS)
        if match and not spoken:
            if key:
                yield key, lines
            key = match[1]
            lines = [line[match.end() :]]
        elif not line.startswith("#"):
            lines.append(line)
        in_example = ends_in_example(line, in_example) and number < last_example_end
    if key:
        yield key, lines


def _value(text: str) -> Any:
    """The text after a key as YAML, or as `Unparsed` if it is not valid."""
    try:
        (value,) = parse_yaml("key: " + re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text), "").data.values()
    except (ProblemError, ValueError):
        return Unparsed(text.strip())
    return value
