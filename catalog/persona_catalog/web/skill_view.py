"""How much of a skill its page shows. Whatever the skill holds, the page has a bounded size."""

from typing import NamedTuple

from persona_catalog.files import Executable
from persona_catalog.library.skill import Skill
from persona_catalog.library.skill_files import SKILL_FILE

MAX_TEXT_CHARACTERS = 100_000
MAX_FILES_BYTES = 100_000


class ShownFile(NamedTuple):
    """One of a skill's files. If `text` is None, the page only lists it."""

    path: str
    size: int
    is_executable: bool
    is_binary: bool
    text: str | None


def shown_text(skill: Skill) -> str:
    """The text below its frontmatter, cut to fit."""
    return skill.body[:MAX_TEXT_CHARACTERS]


def shown_files(skill: Skill) -> list[ShownFile]:
    """Every file, in the skill's order, with the text of those that fit. Of `SKILL.md`, that is the frontmatter."""
    room = MAX_FILES_BYTES
    shown = {}
    for path in sorted(skill.files, key=lambda path: _rank(path, skill.files[path])):
        content = skill.files[path]
        wanted = _frontmatter(skill) if path == SKILL_FILE else content
        text = _decoded(wanted)
        fits = text is not None and len(wanted) <= room
        if fits:
            room -= len(wanted)
        shown[path] = ShownFile(
            path, len(content), isinstance(content, Executable), text is None, text if fits else None
        )
    return [shown[path] for path in skill.files]


def _frontmatter(skill: Skill) -> bytes:
    return b"\n".join(skill.files[SKILL_FILE].splitlines()[: skill.body_line - 1]).rstrip()


def _rank(path: str, content: bytes) -> int:
    """The order in which files get room. A reviewer most needs to read what can be run."""
    if path == SKILL_FILE:
        return 0
    return 1 if isinstance(content, Executable) or path.startswith("scripts/") else 2


def _decoded(content: bytes) -> str | None:
    try:
        return None if b"\0" in content else content.decode()
    except UnicodeDecodeError:
        return None
