"""Finding the project that someone is at work in, and its catalog, from any folder below."""

import os
import re
import stat
from collections.abc import Collection, Iterator
from pathlib import Path

from persona_catalog.library.folder import CATALOG_FILE, is_meant_as_catalog_file, read_limited
from persona_catalog.shipped import PERSONAS

USUAL_FOLDER = "personas"


def find_project(marks: Collection[str]) -> Path:
    """The nearest folder that holds one of these paths, else the working folder."""
    for folder in _upward(Path()):
        if any(os.path.lexists(folder / mark) for mark in marks):
            return folder
    return Path()


def find_catalog(start: Path = Path()) -> Path:
    """The nearest catalog, else the bundled one."""
    for folder in _upward(start):
        usual = folder / USUAL_FOLDER
        # Personas with no catalog.yml are a catalog with a fault. Other tools have a catalog.yml too, but no personas.
        if is_catalog(usual) or _has_items(usual):
            return usual
        if is_catalog(folder) and (_has_items(folder) or _has_prefix(folder)):
            return folder
    return PERSONAS


def is_catalog(folder: Path) -> bool:
    """Whether it has a catalog.yml, or a misspelt one, which reading it will point out."""
    try:
        return any(is_meant_as_catalog_file(path.name) for path in folder.iterdir())
    except OSError:
        return False


def _upward(start: Path) -> Iterator[Path]:
    """`start` and the folders above it, up to the top of its repository.

    It stops below the home folder, whose agents are the global ones, and below one such as /tmp, which anyone can fill.
    """
    real = start.resolve()
    home = Path(os.path.realpath(Path.home()))
    for folder in (real, *real.parents):
        is_repository = os.path.lexists(folder / ".git")
        if folder != real and (folder == home or folder.stat().st_mode & stat.S_ISVTX):
            return
        yield Path(os.path.normpath(start / os.path.relpath(folder, real)))
        if is_repository:
            return


def _has_prefix(folder: Path) -> bool:
    file = folder / CATALOG_FILE
    return file.is_file() and bool(re.search(rb"(?im)^prefix *:", read_limited(file)))


def _has_items(folder: Path) -> bool:
    """Whether it holds a skill, a command or a persona. Docs are Markdown too, but have no `tools` key."""
    if (folder / "_skills").is_dir() or (folder / "_commands").is_dir():
        return True
    files = (path for path in folder.glob("*/*.md") if path.is_file())
    return any(re.search(rb"(?im)^tools *:", read_limited(path)) for path in files)
