"""One thing that a catalog holds, cut into the parts that its source and its curator can each change."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from persona_catalog.files import mode_of
from persona_catalog.library.changelog import is_changelog
from persona_catalog.library.command import in_commands
from persona_catalog.library.document import decode, with_lf
from persona_catalog.library.fields import raw_keys, slugify
from persona_catalog.library.folder import CATALOG_FILE
from persona_catalog.library.fragments import is_fragment
from persona_catalog.library.frontmatter import split_frontmatter
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW
from persona_catalog.library.licenses import is_license
from persona_catalog.library.skill_files import skill_folder
from persona_catalog.library.yaml_text import parse_yaml
from persona_catalog.problems import ProblemError

COMMAND, FRAGMENT, LICENSE, PACK = "command", "fragment", "license", "pack"
IN_SETTINGS = (WORKFLOW, PACK, SKILL)
"""The kinds that have an entry in `catalog.yml`, under their plural."""
TEXT, FILE = "text", "file "

_SPLIT_KEYS = ("native", "source")


class PieceKey(NamedTuple):
    """A piece's kind and name. Unlike a `Ref`, it may be a command's, a fragment's, a licence's or a pack's."""

    kind: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


@dataclass(frozen=True)
class Piece:
    """One thing that a catalog holds: its files, and its `entry` in `catalog.yml`."""

    key: PieceKey
    files: Mapping[str, bytes] = field(default_factory=dict)
    """By their paths in a catalog."""
    entry: Mapping[str, Any] = field(default_factory=dict)

    @property
    def path(self) -> str:
        """The path of its first file, or of `catalog.yml` if it has none."""
        return next(iter(self.files), CATALOG_FILE)

    @property
    def has_frontmatter(self) -> bool:
        """Whether it is of a kind that is one Markdown file, with its keys at the top."""
        return self.key.kind in (PERSONA, COMMAND)

    @cached_property
    def values(self) -> dict[str, Any]:
        """The value of each part, by name.

        A part is a key, one host's `native`, a `source` key, the text, or a file.
        """
        if not self.has_frontmatter:
            start = len(skill_folder(self.path))
            files = {FILE + (path[start:] if start else ""): content for path, content in self.files.items()}
            return dict(_by_key(self.entry)) | files
        try:
            parts = split_frontmatter(decode(self.files[self.path], ""))
            if parts:
                return dict(_by_key(parse_yaml(parts.head, "").data)) | {TEXT: parts.body}
        except ProblemError:
            pass
        return {FILE: self.files[self.path]}

    @cached_property
    def parts(self) -> dict[str, str]:
        """A digest of each of `values`. Comments, quotes and line ends do not count."""
        return {name: _digest(value) for name, value in self.values.items()}


def pieces_of(files: Mapping[str, bytes], settings: Any) -> dict[PieceKey, Piece]:
    """Cut a catalog into its pieces. `settings` is its `catalog.yml` as parsed."""
    grouped: dict[PieceKey, dict[str, bytes]] = {}
    for path, content in files.items():
        if path != CATALOG_FILE and not is_changelog(path):
            grouped.setdefault(key_of(path), {})[path] = content
    entries = {
        PieceKey(kind, name): raw_keys(entry)
        for kind in IN_SETTINGS
        for name, entry in raw_keys(raw_keys(settings).get(f"{kind}s")).items()
    }
    return {key: Piece(key, grouped.get(key, {}), entries.get(key, {})) for key in {**grouped, **entries}}


def key_of(path: str) -> PieceKey:
    """The key of the piece that a catalog's file belongs to."""
    if folder := skill_folder(path):
        return PieceKey(SKILL, folder.split("/")[1])
    stem = PurePosixPath(path).stem.lower()
    if is_license(path):
        return PieceKey(LICENSE, slugify(stem))
    if is_fragment(path):
        return PieceKey(FRAGMENT, stem)
    if in_commands(path):
        return PieceKey(COMMAND, stem)
    return PieceKey(PERSONA, stem)


def _by_key(data: Any) -> Iterator[tuple[str, Any]]:
    """Yield the name and value of each part of a mapping. `native` and `source` give one for each of their keys."""
    for name, value in raw_keys(data).items():
        if name in _SPLIT_KEYS and isinstance(value, dict):
            yield from ((f"{name}.{inner}", its) for inner, its in raw_keys(value).items())
        elif value is not None:
            yield "source.path" if name == "source" else name, value


def _digest(value: Any) -> str:
    content = b"%o" % mode_of(value) + with_lf(value) if isinstance(value, bytes) else json.dumps(value).encode()
    return hashlib.sha256(content).hexdigest()[:10]
