"""Telling one of our own catalogs from a repository that is to be read in place."""

import re
from collections.abc import Callable, Collection, Mapping

from persona_catalog.library.folder import CATALOG_FILE, check_spelling, is_meant_as_catalog_file
from persona_catalog.library.project import USUAL_FOLDER
from persona_catalog.problems import Problem, ProblemError

_MOST_SAMPLED = 10


def catalog_root(
    paths: Collection[str], read: Callable[[list[str]], Mapping[str, bytes]], origin: str, top: str = ""
) -> str | None:
    """Where among `paths` our catalog starts: at `top`, or in its `personas/`. None if there is none.

    Our own personas without a `catalog.yml` are a catalog with a fault. Other programs have a `catalog.yml` too.
    """
    usual = f"{top}{USUAL_FOLDER}/"
    if usual + CATALOG_FILE in paths and top + CATALOG_FILE not in paths:
        return usual
    for root in (top, usual):
        inside = [path.removeprefix(root) for path in paths if path.startswith(root)]
        if not _looks_like_ours(root, inside, read):
            continue
        if CATALOG_FILE in inside:
            return root
        check_spelling(inside, f"{origin}/{root}")
        remedy = "Create it, under exactly that name, with a `title` and a `prefix`."
        raise ProblemError(Problem(f"{origin}/{root}{CATALOG_FILE}", 1, "the file is missing", remedy))
    return usual if usual + CATALOG_FILE in paths else None


def _looks_like_ours(root: str, paths: list[str], read: Callable[[list[str]], Mapping[str, bytes]]) -> bool:
    """Whether the folder `root` has our special folders, our `catalog.yml`, or personas in our format."""
    if any(path.startswith(("_skills/", "_commands/", "_fragments/")) for path in paths):
        return True
    settings = [root + path for path in paths if is_meant_as_catalog_file(path)]
    if any(re.search(rb"(?im)^\W*(prefix|title)\W*:", content) for content in read(settings).values()):
        return True
    personas = [path for path in paths if path.count("/") == 1 and path.endswith(".md") and not path.startswith(".")]
    by_folder = {path.partition("/")[0]: root + path for path in sorted(personas)}
    samples = read(list(by_folder.values())[:_MOST_SAMPLED]).values()
    return any(
        all(re.search(rb"(?im)^%b *:" % key, each[:20_000]) for key in (b"rationale", b"tools")) for each in samples
    )
