"""Bringing a source's changes into a copy that its curator may have edited."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from persona_catalog.importing.piece import FILE, TEXT, Piece
from persona_catalog.importing.yaml_edits import YamlEdit, edited
from persona_catalog.library.document import decode
from persona_catalog.library.frontmatter import split_frontmatter
from persona_catalog.library.skill_files import skill_folder

UNKNOWN = "?"
"""Stands for the digest of a part whose last import was not recorded."""

_CURATORS = ("status", "rationale", "tags", "example", "author", "license")
# These say where the copy came from, so an edit to them decides nothing.
_RECORDED = ("source.fingerprint", "source.model")


def is_curators(part: str) -> bool:
    """Whether a part belongs to the curator, whose edit of it stands whatever the source does."""
    return part in _CURATORS or (part.startswith("source.") and part not in _RECORDED)


def compare_parts(base: Mapping[str, str], ours: Piece, theirs: Piece) -> tuple[list[str], list[str]]:
    """The parts to take from the source, and those that both sides have changed. `base` is what was last imported."""
    taken = []
    conflicts = []
    for part in {**theirs.parts, **ours.parts}:
        was, mine, new = base.get(part), ours.parts.get(part), theirs.parts.get(part)
        if part in _RECORDED and mine != new:
            taken.append(part)
        elif new in (was, mine):
            continue
        elif mine == was:
            taken.append(part)
        elif not is_curators(part):
            conflicts.append(part)
    return taken, conflicts


def key_edits(theirs: Piece, parts: list[str]) -> list[YamlEdit]:
    """An edit for each of these parts that is a YAML key, which gives it the source's value."""
    keys = (part for part in parts if part != TEXT and not part.startswith(FILE))
    return [YamlEdit(tuple(part.split(".", 1)), theirs.values.get(part)) for part in keys]


def merged(ours: Piece, theirs: Piece, parts: list[str]) -> Piece:
    """Our copy with these parts from the source. The caller changes its entry in `catalog.yml`."""
    if ours.has_frontmatter:
        return replace(ours, files={ours.path: _merged_file(ours, theirs, parts)})
    files: dict[str, Any] = dict(ours.files)
    folder = skill_folder(ours.path) or skill_folder(theirs.path) or (ours if ours.files else theirs).path
    files |= {folder + part.removeprefix(FILE): theirs.values.get(part) for part in parts if part.startswith(FILE)}
    return replace(ours, files={path: content for path, content in files.items() if content is not None})


def _merged_file(ours: Piece, theirs: Piece, parts: list[str]) -> bytes:
    """Our file with these parts of its frontmatter and text from the source. Its line ends stay."""
    content = ours.files[ours.path]
    mine, new = (split_frontmatter(decode(each.files[each.path], each.path)) for each in (ours, theirs))
    assert mine and new
    head = edited(mine.head, key_edits(theirs, parts))
    body = new.body if TEXT in parts else mine.body
    return f"---\n{head}---\n{body}\n".replace("\n", "\r\n" if b"\r\n" in content else "\n").encode()
