"""Changing one entry of a YAML file that someone else wrote. Its other lines, comments included, stay as they are."""

import re
import textwrap
from typing import Any

import yaml

from persona_catalog.library.document import Location
from persona_catalog.library.fields import raw_keys
from persona_catalog.library.yaml_text import parse_yaml


class _BlockDumper(yaml.SafeDumper):
    """The one in C would write an emoji as an escape."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _style(text: str) -> str:
    """Several lines are a block, unless blank ones end it, which could not be told from the space between entries."""
    if "\n" not in text:
        return ""
    return "|" if text.removesuffix("\n")[-1:].strip() and text.replace("\n", "").isprintable() else '"'


_BlockDumper.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, _style(text))
)


def to_yaml(data: Any) -> str:
    """In block style, with no line wrapped."""
    return str(yaml.dump(data, Dumper=_BlockDumper, sort_keys=False, allow_unicode=True, width=2**30))


def entry_text(text: str, section: str, name: str) -> str | None:
    """The lines of one entry of a top-level mapping, without their indentation."""
    text = _as_block(text, section)
    span = _span(text, (section, name))
    return textwrap.dedent("".join(_lines(text)[span])) if span else None


def with_entry(text: str, section: str, name: str, entry: str) -> str:
    """`entry` takes the place of the one with this name, or else follows the others."""
    text = _as_block(text, section)
    lines, whole = _lines(text), _span(text, (section,))
    if not whole:
        return "".join([*lines, f"\n{section}:\n", textwrap.indent(entry, "  ")])
    children = [line for line in lines[whole][1:] if line.strip() and not line.lstrip().startswith("#")]
    indent = " " * (_indent(children[0]) if children else _indent(lines[whole.start]) + 2)
    lines[_span(text, (section, name)) or slice(whole.stop, whole.stop)] = [textwrap.indent(entry, indent)]
    return "".join(lines)


def _as_block(text: str, section: str) -> str:
    """A mapping in braces has no lines of its own for each entry."""
    lines, span = _lines(text), _span(text, (section,))
    if not span or not re.match(r"[^:]*+:\s*+(#.*\s*+)*+(\{|(~|null)\s)", old := "".join(lines[span])):
        return text
    data = raw_keys(parse_yaml(text, "").data)[section]
    comments = "".join(f"{comment}\n" for comment in re.findall(r"(?m)(?<=\s)# [^\"']*?$", old))
    block = comments + (to_yaml({section: data}) if data else f"{section}:\n")
    lines[span] = [textwrap.indent(block, " " * _indent(old))]
    return "".join(lines)


def _span(text: str, at: Location) -> slice | None:
    """From the key's line to the last that is indented below it."""
    if not (first := parse_yaml(text, "").lines.get(at)):
        return None
    lines, stop = _lines(text), first
    depth = _indent(lines[first - 1])
    for number, line in enumerate(lines[first:], first + 1):
        if line.strip() and (_indent(line) > depth or line.lstrip().startswith(("}", "]"))):
            stop = number
        elif line.strip() and not line.lstrip().startswith("#"):
            break
    return slice(first - 1, stop)


def _lines(text: str) -> list[str]:
    return [f"{line}\n" for line in text.removesuffix("\n").split("\n")]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
