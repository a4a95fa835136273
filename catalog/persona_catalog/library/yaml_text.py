"""YAML as the catalog reads it: scalars stay text (so `off` and `1.10` survive), and aliases are refused."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from persona_catalog.library.document import Document, Location
from persona_catalog.problems import Problem, ProblemError

MAX_DEPTH = 32
_NULLS = ("", "~", "null", "Null", "NULL")
_PROSE = ("description", "rationale", "example", "title", "task", "before", "after")
_HASH = re.compile(r" +#\S")
_SYNTAX_REMEDY = 'Put text that holds `: ` or starts with a symbol in "double quotes", and check the indentation.'
# Causes that the parser's own message does not reveal, and that are hard to see in an editor.
_SLIPS = (
    (re.compile(r"(?m)^ *+([\w-]++:)?\xa0"), "a no-break space stands for a space", "Type a plain space."),
    (re.compile(r"(?m)^ *+\t"), "the line is indented with a tab", "Indent with spaces."),
    (re.compile(r"(?m)^```"), "a Markdown code fence was pasted in", "Remove the ``` lines."),
)


def parse_yaml(text: str, path: str, first_line: int = 1) -> Document:
    """One YAML document whose scalars are `str` or None. `text` starts on `first_line` of `path`."""
    reader = _Reader(text, path, first_line)
    try:
        return Document(path, reader.document(), reader.lines)
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket is noticed at the end of the text, far from its cause.
        unclosed = any(word in (error.context or "") for word in ("quoted", "flow", "simple key"))
        mark = error.context_mark if unclosed else error.problem_mark
        line = first_line + (mark.line if mark else 0)
        cause = error.problem
    except yaml.reader.ReaderError as error:
        line = first_line + text.encode().count(b"\n", 0, error.position)
        cause = error.reason
    for pattern, message, remedy in _SLIPS:
        if found := pattern.search(text):
            line = first_line + text.count("\n", 0, found.start())
            raise ProblemError(Problem(path, line, f"invalid YAML: {message}", remedy))
    raise ProblemError(Problem(path, line, f"invalid YAML: {cause}", _SYNTAX_REMEDY))


class _Reader:
    """Builds values from parser events, since PyYAML's own C composer has no limit on depth and keeps no lines."""

    def __init__(self, text: str, path: str, first_line: int) -> None:
        self.events: Iterator[Any] = yaml.parse(text, yaml.CBaseLoader)
        self.text = text
        self.path = path
        self.first_line = first_line
        self.lines: dict[Location, int] = {}

    def document(self) -> Any:
        """The value of the text's one document. An empty text is an empty mapping."""
        starts = (event for event in self.events if isinstance(event, yaml.DocumentStartEvent))
        data = self.value(next(self.events), ()) if next(starts, None) else {}
        if second := next(starts, None):
            raise self.refuse(second, "a second YAML document starts here", "Remove the `---` line.")
        return data

    def value(self, event: Any, location: Location) -> Any:
        """The value that starts at `event`."""
        if isinstance(event, yaml.ScalarEvent):
            if location and location[-1] in _PROSE and self.ends_at_hash(event):
                remedy = 'Put the text in "double quotes", or a space after the `#` if it does start a comment.'
                raise self.refuse(event, f"YAML would cut `{location[-1]}` short at ` #`", remedy)
            return None if not event.style and event.value in _NULLS else event.value
        if isinstance(event, yaml.AliasEvent):
            raise self.refuse(event, "YAML aliases are not allowed", "Write the value out, or quote it.")
        if len(location) >= MAX_DEPTH:
            raise self.refuse(event, f"nesting is over the limit of {MAX_DEPTH} levels", "Flatten it.")
        return self.sequence(location) if isinstance(event, yaml.SequenceStartEvent) else self.mapping(location)

    def sequence(self, location: Location) -> list[Any]:
        """The list that has just been opened."""
        items: list[Any] = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            items.append(self.value(event, self.mark(event, (*location, len(items)))))
        return items

    def mapping(self, location: Location) -> dict[str, Any]:
        """The mapping that has just been opened. A repeated key is refused."""
        entries: dict[str, Any] = {}
        while not isinstance(key := next(self.events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise self.refuse(key, "invalid YAML: a key is not plain text", _SYNTAX_REMEDY)
            if key.value in entries:
                raise self.refuse(key, f"`{key.value}` is given twice", "Keep one.")
            entries[key.value] = self.value(next(self.events), self.mark(key, (*location, key.value.lower())))
        return entries

    def ends_at_hash(self, scalar: Any) -> bool:
        """Whether unquoted text is cut short by a ` #` that was probably meant as part of it."""
        return not scalar.style and bool(_HASH.match(self.text, scalar.end_mark.index))

    def mark(self, event: Any, location: Location) -> Location:
        """Record the line of `location`, and return `location`."""
        self.lines[location] = self.first_line + event.start_mark.line
        return location

    def refuse(self, event: Any, message: str, remedy: str) -> ProblemError:
        """An error to raise, at the line of `event`."""
        return ProblemError(Problem(self.path, self.first_line + event.start_mark.line, message, remedy))


class _Dumper(yaml.SafeDumper):
    """The slow dumper, for text with emoji, which the one in C would write as escapes."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


class _QuickDumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _style(text: str) -> str:
    """The YAML style for a text: plain for one line, and a block for several.

    Text that ends in blank lines is quoted, since a block's could not be told from the space between entries.
    """
    if "\n" not in text:
        return ""
    ends_in_text = text.removesuffix("\n")[-1:].strip()
    if ends_in_text and text.replace("\n", "").isprintable():
        return "|"
    return '"'


def _text_node(dumper: Any, text: str) -> Any:
    return dumper.represent_scalar("tag:yaml.org,2002:str", str(text), _style(text))


for _dumper in (_Dumper, _QuickDumper):
    _dumper.add_representer(str, _text_node)
    _dumper.add_multi_representer(str, _text_node)


def to_yaml(data: Any) -> str:
    """Data as YAML in block style, with no line wrapped."""
    options: Any = {"sort_keys": False, "allow_unicode": True, "width": 2**30}
    text = str(yaml.dump(data, Dumper=_QuickDumper, **options))
    return str(yaml.dump(data, Dumper=_Dumper, **options)) if "\\U" in text else text
