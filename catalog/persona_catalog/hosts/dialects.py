"""The file formats that hosts share. Libraries write the values; the layout keeps to what every host's parser reads."""

import json
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import yaml
from pydantic_core import to_json

from persona_catalog.library.frontmatter import split_frontmatter
from persona_catalog.library.yaml_text import parse_yaml
from persona_catalog.problems import ProblemError

Entries = dict[str, Any]

# Text that every YAML version reads as a string without quotes. PyYAML knows only 1.1, in which `1e3` is one.
_PLAIN = re.compile(r"(?!(?i:true|false|null|yes|no|on|off|y|n|e[-+]?\d+)$)[A-Za-z][\w ,./@+()'-]*(:[\w][\w ,./@+-]*)*")
_TOML_CONTROLS = bytes([*range(9), *range(11, 32), 127])


class UnwritableError(Exception):
    """Raised by a dialect, with the reason, for text that the host would not read back as written."""


class Dialect(NamedTuple):
    """The format of a host's agent files."""

    write: Callable[[Entries, str], str]
    """Keys and a prompt as a file's text."""
    read: Callable[[str], Mapping[str, Any] | None]
    """A file's keys, or None if they cannot be read. Scalars may stay text."""


def _is_plain(text: str) -> bool:
    return "---" not in text and not text.endswith(" ") and bool(_PLAIN.fullmatch(text))


class _Dumper(yaml.CSafeDumper):
    """A dumper that leaves text unquoted only where every host reads it as text."""


_Dumper.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, "" if _is_plain(text) else '"')
)


@lru_cache(maxsize=256)
def _flow(as_json: bytes) -> str:
    """A list or a mapping on one line. Many agents have the same one, and OpenCode's is long."""
    options: Any = {"default_flow_style": True, "sort_keys": False, "allow_unicode": True, "width": 2**30}
    return str(yaml.dump(json.loads(as_json), Dumper=_Dumper, **options)).rstrip()


def _yaml(value: Any) -> str:
    """A value as YAML on one line."""
    if isinstance(value, str) and _is_plain(value):
        return value
    # JSON's scalars are YAML's too, and unlike PyYAML's they keep an emoji as it was typed.
    text = _flow(to_json(value)) if isinstance(value, list | tuple | dict) else to_json(value).decode()
    # Claude Code ends the frontmatter at `---` wherever it stands, even inside quotes.
    return text.replace("---", "\\u002d" * 3)


def _fenced(lines: list[str], prompt: str) -> str:
    if not lines and not prompt.lstrip().startswith("---"):
        return f"{prompt}\n"
    return "\n".join(("---", *lines, "---", "", prompt, ""))


def yaml_markdown(entries: Entries, prompt: str) -> str:
    """YAML frontmatter with each value on one line."""
    return _fenced([f"{key}: {_yaml(value)}" for key, value in entries.items()], prompt)


def pi_markdown(entries: Entries, prompt: str) -> str:
    """YAML frontmatter whose description is a folded block, which needs no escapes: one Pi extension reads none."""
    lines = [
        f"{key}: >-\n  {value}" if key == "description" else f"{key}: {_yaml(value)}" for key, value in entries.items()
    ]
    return _fenced(lines, prompt)


def line_markdown(entries: Entries, prompt: str) -> str:
    """Frontmatter for a parser that takes all that follows a line's first colon as it stands, quotes included."""
    lines = [f"{key}: {value if isinstance(value, str) else _yaml(value)}" for key, value in entries.items()]
    if any("\n" in line for line in lines):
        raise UnwritableError("a value holds a line break, which would start another key")
    return _fenced(lines, prompt)


def toml(entries: Entries, prompt_key: str, prompt: str) -> str:
    """A TOML file, with its tables last. The prompt is a literal string if it can be, so that it reads as written."""
    import tomli_w

    raw = prompt.encode()
    literal = "'''" not in prompt and len(raw.translate(None, _TOML_CONTROLS)) == len(raw)
    text = f"{prompt_key} = '''\n{prompt}\n'''\n" if literal else tomli_w.dumps({prompt_key: prompt})
    tables = {key: value for key, value in entries.items() if isinstance(value, dict)}
    scalars = tomli_w.dumps({key: value for key, value in entries.items() if key not in tables})
    return scalars + text + (f"\n{tomli_w.dumps(tables)}" if tables else "")


def _read_yaml(text: str) -> Mapping[str, Any] | None:
    try:
        keys = parse_yaml(parts.head, "").data if (parts := split_frontmatter(text)) else None
    except ProblemError:
        return None
    return keys if isinstance(keys, dict) else None


def _read_lines(text: str) -> Mapping[str, Any] | None:
    parts = split_frontmatter(text)
    pairs = (line.partition(":") for line in (parts.head.splitlines() if parts else ()))
    return {key.strip(): value.strip() for key, _, value in pairs} if parts else None


def read_toml(text: str) -> Mapping[str, Any] | None:
    """A TOML file's keys. None if they cannot be read."""
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return None


YAML = Dialect(yaml_markdown, _read_yaml)
PI_YAML = Dialect(pi_markdown, _read_yaml)
LINES = Dialect(line_markdown, _read_lines)
