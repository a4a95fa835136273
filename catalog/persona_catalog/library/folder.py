"""Which files of a folder make up its catalog, read without leaving it."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from persona_catalog.files import with_mode
from persona_catalog.library.changelog import is_changelog, named_changelog
from persona_catalog.library.document import MAX_FILE_BYTES, with_lf
from persona_catalog.library.licenses import is_license
from persona_catalog.library.skill_files import check_skill_sizes, in_skills, is_left_out, skill_folder
from persona_catalog.problems import Problem, ProblemError, refusal
from persona_catalog.shipped import PERSONAS

CATALOG_FILE = "catalog.yml"
MAX_PERSONAS = 20_000
MAX_FILES = 100_000
MAX_BYTES = 200 * 1024 * 1024
_NOT_PERSONAS = ("readme.md", "license.md", "changelog.md", "contributing.md")


def is_catalog_file(path: str) -> bool:
    """Whether a POSIX path within a catalog is part of it: `catalog.yml`, Markdown, a licence or a skill's file."""
    if is_license(path):
        return "/." not in path
    if skill_folder(path):
        return not any(map(is_left_out, path.split("/")))
    parts = path.lower().split("/")
    hidden = any(part.startswith(".") for part in parts)
    return path == CATALOG_FILE or (parts[-1].endswith(".md") and parts[-1] not in _NOT_PERSONAS and not hidden)


def is_meant_as_catalog_file(name: str) -> bool:
    """Whether a file's name is `catalog.yml`, or a common misspelling of it."""
    return name.lower() in (CATALOG_FILE, "catalog.yaml", "catalog.yml.txt")


def check_spelling(names: Iterable[str], folder: str) -> None:
    """Refuse a folder that lacks `catalog.yml` only because it is spelt another way. `folder` ends in a slash."""
    found = sorted(filter(is_meant_as_catalog_file, names))
    if found and CATALOG_FILE not in found:
        message = f"a catalog's own file must be named exactly `{CATALOG_FILE}`"
        raise ProblemError(Problem(folder + found[0], 1, message, f"Rename it to {CATALOG_FILE}."))


def check_size(size: int, origin: str) -> None:
    """Refuse a catalog of `size` bytes if that is over the limit."""
    if size > MAX_BYTES:
        raise refusal(origin, "the catalog is over the limit of 200 MiB", "Ask its owner to split it.")


def check_count(personas: int, origin: str) -> None:
    """Refuse a catalog of this many personas if that is over the limit."""
    if personas > MAX_PERSONAS:
        message = f"the catalog is over the limit of {MAX_PERSONAS:,} personas"
        raise refusal(origin, message, "Split it into several catalogs.")


def check_limits(sizes: Mapping[str, int], origin: str) -> None:
    """Refuse a catalog that is too large, by the sizes of its files, before any of them is read."""
    check_count(sum(path != CATALOG_FILE and not in_skills(path) and not is_changelog(path) for path in sizes), origin)
    if len(sizes) > MAX_FILES:
        raise refusal(
            origin, f"the catalog is over the limit of {MAX_FILES:,} files", "Split it into several catalogs."
        )
    check_skill_sizes(sizes, path_prefix(origin))
    check_size(sum(size for path, size in sizes.items() if size <= MAX_FILE_BYTES or skill_folder(path)), origin)


def path_prefix(origin: str) -> str:
    """What stands before a file's path in a problem."""
    return "" if origin == "." else f"{origin.rstrip('/')}/"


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
    ignored = _ignored_in_skills(folder)
    found = dict(_walk(folder, "", ignored, problems))
    changelog = _changelog_of(folder) if CATALOG_FILE in found else None
    found = {path: status for path, status in found.items() if path == changelog or not is_changelog(path)}
    check_limits({path: status.st_size for path, status in found.items()}, folder.as_posix())
    files = {}
    for path, status in found.items():
        try:
            is_whole = skill_folder(path)
            files[path] = _read_whole(folder / path, status) if is_whole else read_limited(folder / path)
        except OSError as error:
            problems.append(
                Problem(str(folder / path), 1, f"cannot read it: {error.strerror}", "Check its permissions.")
            )
    if folder == PERSONAS:  # all text, which may have been checked out with CRLF and then packed
        return {path: with_lf(content) for path, content in files.items()}, problems
    if of_skills := {path: content for path, content in files.items() if skill_folder(path)}:
        from persona_catalog.library.checkout import as_committed

        files |= as_committed(folder, of_skills)
    return files, problems


def _changelog_of(folder: Path) -> str | None:
    try:
        return named_changelog(read_limited(folder / CATALOG_FILE))
    except OSError:  # reported when the file is read with the others
        return None


def _read_whole(path: Path, status: os.stat_result) -> bytes:
    # Windows calls a file executable by its ending alone.
    return with_mode(path.read_bytes(), 0 if os.name == "nt" else status.st_mode)


def _ignored_in_skills(folder: Path) -> Collection[str]:
    """The paths below `_skills/` that git ignores."""
    if folder == PERSONAS or not any(in_skills(f"{path.name}/") for path in folder.iterdir()):
        return ()
    from persona_catalog.library.checkout import ignored_paths  # not at the top: most exports need no subprocess

    return set(filter(in_skills, ignored_paths(folder)))


def _walk(
    folder: Path, below: str, ignored: Collection[str], problems: list[Problem]
) -> Iterator[tuple[str, os.stat_result]]:
    """Each catalog file in the folder `below` and under it, with its status. Bad links are added to `problems`."""
    skill = skill_folder(below)
    for entry in list(os.scandir(folder / below)):
        path = below + entry.name
        if entry.name.startswith(".") or path in ignored or (in_skills(path) and is_left_out(entry.name)):
            continue
        if entry.is_symlink() and (fault := _link_fault(Path(entry.path), folder / skill, below)):
            problems.append(Problem(str(folder / path), 1, fault, "Replace the link with a copy, or remove it."))
        elif entry.is_dir() and not (below and entry.is_symlink()):  # a link below a category could loop
            yield from _walk(folder, f"{path}/", ignored, problems)
        elif entry.is_file() and (is_catalog_file(path) or is_changelog(path)):
            yield path, entry.stat()


def _link_fault(link: Path, top: Path, below: str) -> str | None:
    """What is wrong with a link in the folder `below`. It must stay within `top`, its skill or else the catalog."""
    real = Path(os.path.realpath(link))
    top = top.resolve()
    if not real.is_relative_to(top):
        return f"the link leaves the {'skill' if skill_folder(below) else 'catalog folder'}"
    if not link.exists():
        return "the link leads nowhere"
    if in_skills(below) and (link.is_dir() or any(map(is_left_out, real.relative_to(top).parts))):
        return "the link leads to a folder, or to a file that is no part of the skill"
    return None
