"""Changing keys of YAML that someone else wrote. Its comments, quotes and order stay."""

import io
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from persona_catalog.library.yaml_text import parse_yaml, to_yaml

_COMMENT = re.compile(r"(?m)(?<!\S)#.*")


class YamlEdit(NamedTuple):
    """A new value for one key of a YAML mapping."""

    keys: tuple[str, ...]
    """The way to one value, in any letter case."""
    value: Any
    """As `parse_yaml` gives it. None removes the key."""


def edited(text: str, changes: Iterable[YamlEdit]) -> str:
    """The text of a mapping, with these changes."""
    changes = list(changes)
    if not changes:
        return text
    from ruamel.yaml import YAML

    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 2**30
    yaml.indent(**_indentation(text))
    document = yaml.load(text) or {}
    values = yaml.load(to_yaml([_unquoted(change.value) for change in changes]))
    for change, value in zip(changes, values, strict=True):
        _set(document, change.keys, value)
    result = io.StringIO()
    yaml.dump(document, result)
    return result.getvalue() + _lost_comments(text, result.getvalue())


def _set(mapping: Any, keys: tuple[str, ...], value: Any) -> None:
    """Set or remove the value that `keys` lead to. A mapping that is left empty is removed too."""
    key = next((each for each in mapping if str(each).lower() == keys[0]), keys[0])
    if keys[1:]:
        if not isinstance(mapping.get(key), dict):
            # `source: TEXT` is short for a mapping with only a `path`.
            mapping[key] = {"path": mapping[key]} if keys[0] == "source" and mapping.get(key) else {}
        if not mapping[key] and hasattr(mapping[key], "fa"):
            mapping[key].fa.set_block_style()
        _set(mapping[key], keys[1:], value)
        value = mapping[key] or None
    if value is None:
        mapping.pop(key, None)
    else:
        mapping[key] = value


def _unquoted(value: Any) -> Any:
    """The value with `true`, `false` and numbers as such, so that YAML writes them bare. They read back the same."""
    if isinstance(value, dict):
        return {key: _unquoted(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_unquoted(inner) for inner in value]
    if value in ("true", "false"):
        return value == "true"
    return int(value) if isinstance(value, str) and re.fullmatch("[1-9][0-9]{0,8}", value) else value


def _indentation(text: str) -> dict[str, int]:
    """How the text indents a mapping, and a list below its key."""
    nested = re.search(r"(?m)^( +)[\w\"']", text)
    listed = re.search(r"(?m)^( *)[^\s#-].*:[ \t]*\n( *)- ", text)
    offset = max(0, len(listed[2]) - len(listed[1])) if listed else 0
    return {"mapping": len(nested[1]) if nested else 2, "sequence": offset + 2, "offset": offset}


def _lost_comments(before: str, after: str) -> str:
    """The comments that went with a value that was replaced, as lines of their own."""
    values = str(parse_yaml(before, "").data)
    lost = (comment for comment in _COMMENT.findall(before) if comment not in after and comment[:12] not in values)
    return "".join(f"{comment}\n" for comment in lost)
