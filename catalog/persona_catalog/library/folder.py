"""Which files of a folder make up its catalog, read without leaving it."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from persona_catalog.library.document import MAX_FILE_BYTES
from persona_catalog.problems import Problem, ProblemError

CATALOG_FILE = "catalog.yml"
MAX_PERSONAS = 20_000
_NOT_PERSONAS = ("readme.md", "license.md", "changelog.md", "contributing.md")


def is_catalog_file(path: str) -> bool:
    """Whether a POSIX path within a catalog is `catalog.yml` or is meant as a persona."""
    parts = path.lower().split("/")
    hidden = any(part.startswith(".") for part in parts)
    return path == CATALOG_FILE or (parts[-1].endswith(".md") and parts[-1] not in _NOT_PERSONAS and not hidden)


def is_meant_as_catalog_file(name: str) -> bool:
    return name.lower() in (CATALOG_FILE, "catalog.yaml", "catalog.yml.txt")


def check_spelling(names: Iterable[str], folder: str) -> None:
    """Refuse a folder that lacks `catalog.yml` only because it is spelt another way. `folder` ends in a slash."""
    found = sorted(filter(is_meant_as_catalog_file, names))
    if found and CATALOG_FILE not in found:
        message = f"a catalog's own file must be named exactly `{CATALOG_FILE}`"
        raise ProblemError(Problem(folder + found[0], 1, message, f"Rename it to {CATALOG_FILE}."))


def check_count(personas: int, origin: str) -> None:
    """Refuse a catalog that is too large, before any of it is read."""
    if personas > MAX_PERSONAS:
        message = f"the catalog is over the limit of {MAX_PERSONAS:,} personas"
        raise ProblemError(Problem(origin, None, message, "Split it into several catalogs."))


def read_limited(path: Path) -> bytes:
    """A regular file's bytes. An oversized one is read only far enough to tell."""
    with path.open("rb") as file:
        return file.read(min(os.fstat(file.fileno()).st_size, MAX_FILE_BYTES) + 1)


def read_folder(folder: Path) -> tuple[dict[str, bytes], list[Problem]]:
    """The catalog's files by path, and the problems met."""
    if not folder.is_dir():
        raise ProblemError(Problem(str(folder), None, "no such folder", "Name a catalog folder with --catalog."))
    check_spelling((path.name for path in folder.iterdir()), f"{folder.as_posix()}/")
    problems: list[Problem] = []
    paths = list(_walk(folder, "", folder.resolve(), problems))
    check_count(len(paths) - (CATALOG_FILE in paths), str(folder))
    files = {}
    for path in paths:
        try:
            files[path] = read_limited(folder / path)
        except OSError as error:
            problems.append(
                Problem(str(folder / path), 1, f"cannot read it: {error.strerror}", "Check its permissions.")
            )
    return files, problems


def _walk(folder: Path, below: str, root: Path, problems: list[Problem]) -> Iterator[str]:
    for entry in list(os.scandir(folder / below)):
        path = below + entry.name
        if entry.name.startswith("."):
            continue
        if entry.is_symlink() and (fault := _link_fault(Path(entry.path), root)):
            problems.append(Problem(str(folder / path), 1, fault, "Replace the link with a copy, or remove it."))
        elif entry.is_dir() and not (below and entry.is_symlink()):  # a link below a category could loop
            yield from _walk(folder, f"{path}/", root, problems)
        elif entry.is_file() and is_catalog_file(path):
            yield path


def _link_fault(link: Path, root: Path) -> str | None:
    if not Path(os.path.realpath(link)).is_relative_to(root):
        return "the link leaves the catalog folder"
    return None if link.exists() else "the link leads nowhere"
