"""The file formats that hosts share. No generic YAML dump suits them: each parser reads its own subset."""

import json
import re

from persona_catalog.hosts.declaration import Entries, Value

# Text that every YAML version reads as a string without quotes.
_PLAIN = re.compile(r"(?!(?i:true|false|null|yes|no|on|off|y|n|e[-+]?\d+)$)[A-Za-z][\w ,./@+()'-]*(:[\w][\w ,./@+-]*)*")
_TOML_CONTROLS = bytes([*range(9), *range(11, 32), 127])


def _quoted(text: str) -> str:
    """A double-quoted string of JSON, YAML and TOML alike."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _yaml(value: Value) -> str:
    if isinstance(value, str):
        if "---" not in value and _PLAIN.fullmatch(value):
            return f" {value}"
        # Claude Code ends the frontmatter at `---` wherever it stands, even inside quotes.
        return " " + _quoted(value).replace("---", "\\u002d" * 3)
    if isinstance(value, tuple):
        return f" [{', '.join(value)}]"
    if isinstance(value, dict):
        return "".join(f"\n  {key if key.isalpha() else _quoted(key)}: {item}" for key, item in value.items())
    return f" {value}".lower()


def _fenced(lines: list[str], prompt: str) -> str:
    return "\n".join(("---", *lines, "---", "", prompt, ""))


def yaml_markdown(entries: Entries, prompt: str) -> str:
    """YAML frontmatter with each scalar on one line."""
    return _fenced([f"{key}:{_yaml(value)}" for key, value in entries.items()], prompt)


def pi_markdown(entries: Entries, prompt: str) -> str:
    """The description is a folded block, which needs no escapes: one Pi extension reads none."""
    lines = [
        f"{key}: >-\n  {value}" if key == "description" else f"{key}:{_yaml(value)}" for key, value in entries.items()
    ]
    return _fenced(lines, prompt)


def line_markdown(entries: Entries, prompt: str) -> str:
    """For a parser that takes all that follows a line's first colon as it stands, quotes included."""
    return _fenced([f"{key}: {'true' if value is True else value}" for key, value in entries.items()], prompt)


def toml(entries: Entries, prompt_key: str, prompt: str) -> str:
    """The prompt comes last, as a literal string if TOML allows that, so that it reads as it was written."""
    raw = prompt.encode()
    literal = "'''" not in prompt and len(raw.translate(None, _TOML_CONTROLS)) == len(raw)
    head = "".join(f"{key} = {_quoted(str(value))}\n" for key, value in entries.items())
    return f"{head}{prompt_key} = " + (f"'''\n{prompt}\n'''\n" if literal else f"{_quoted(prompt)}\n")
