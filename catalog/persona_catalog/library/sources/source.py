"""What every kind of source gives, and the rules that they share."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from persona_catalog.library.folder import CATALOG_FILE, check_spelling
from persona_catalog.library.project import USUAL_FOLDER
from persona_catalog.problems import Problem, refusal

TRY_AGAIN = "Nothing was changed. It may be in the middle of an update: try again, then tell its owner."


@dataclass(frozen=True)
class CatalogSource:
    """A catalog's files by POSIX path, not yet parsed."""

    files: Mapping[str, bytes]
    origin: str
    """What messages call it. Never a credential."""
    revision: str
    """A repository's commit, a zip's SHA-256, or the SHA-256 of a folder's text."""
    problems: tuple[Problem, ...] = ()
    folder: Path | None = None
    """Where the files are, if they can be edited in place."""


def catalog_root(paths: Collection[str], origin: str, top: str = "") -> str:
    """Where among `paths` the catalog starts: at `top`, or in its `personas/`. Empty, or ending in a slash."""
    roots = (top, f"{top}{USUAL_FOLDER}/")
    for root in roots:
        if root + CATALOG_FILE in paths:
            return root
    for root in roots:
        check_spelling((path.removeprefix(root) for path in paths if path.startswith(root)), f"{origin}/{root}")
    remedy = "Check the address. For a catalog elsewhere in a repository, add #subdirectory=PATH."
    raise refusal(origin, f"it holds no {top}{CATALOG_FILE}, and no {roots[1]}{CATALOG_FILE}", remedy)


def escapes(path: str) -> bool:
    return path.startswith("/") or ".." in path.split("/") or "\\" in path or ":" in path
