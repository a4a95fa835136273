"""The catalog that `--catalog` names: a folder, a built site, or the bundled one."""

import sys
from collections.abc import Mapping
from pathlib import Path

from persona_catalog.cli.output import say
from persona_catalog.hosts import HOSTS
from persona_catalog.library.catalog import BUNDLED, parse_catalog, parse_prefix
from persona_catalog.library.folder import read_folder
from persona_catalog.library.model import Catalog
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.publish.origin import BUNDLED_NAME


def open_catalog(named: str | None) -> Catalog:
    files, origin, problems = _read(named)
    return parse_catalog(files, origin, HOSTS, problems)


def read_prefix(named: str | None) -> str:
    files, origin, _ = _read(named)
    return parse_prefix(files, origin)


def _read(named: str | None) -> tuple[Mapping[str, bytes], str, list[Problem]]:
    if named and named.lower().startswith(("http://", "https://", "file://")):
        from persona_catalog.publish.remote import download_catalog  # urllib is slow to import

        if sys.stderr.isatty():
            say("Downloading the catalog...", err=True)
        return download_catalog(named), named, []
    if named == "":
        raise ProblemError(Problem("--catalog", None, "the value is empty", "Name a folder or a site's address."))
    folder = BUNDLED if named is None or named == BUNDLED_NAME else Path(named)
    files, problems = read_folder(folder)
    return files, folder.as_posix(), problems
