"""The catalog that `--catalog` names: a folder, a published site, or the bundled one."""

import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from persona_catalog.cli.output import say
from persona_catalog.hosts import HOSTS
from persona_catalog.install.manifest import Manifest
from persona_catalog.library.catalog import BUNDLED, parse_catalog
from persona_catalog.library.document import decode
from persona_catalog.library.fields import Name, Section
from persona_catalog.library.folder import CATALOG_FILE, read_folder
from persona_catalog.library.model import Catalog
from persona_catalog.library.yaml_text import parse_yaml
from persona_catalog.problems import Problem, ProblemError

BUNDLED_NAME = "bundled"


def open_catalog(named: str | None) -> Catalog:
    files, origin, problems = _read(named)
    return parse_catalog(files, origin, HOSTS, problems)


class _Prefixed(Section):
    tolerant = True

    prefix: Name


def read_prefix(named: str | None) -> str:
    """A catalog's prefix, whatever else may be wrong with it."""
    files, origin, _ = _read(named)
    path = f"{origin}/{CATALOG_FILE}"
    return parse_yaml(decode(files.get(CATALOG_FILE, b""), path), path).validate(_Prefixed).prefix


def origin_of(catalog: Catalog) -> str:
    """The bundled catalog is known by its content, at any path or address, and any other by its own prefix."""
    return BUNDLED_NAME if catalog.files == _read(None)[0] else f"custom:{catalog.prefix}"


def installed_from(manifest: Manifest, prefix: str) -> str:
    """A manifest holds no path or address, so its prefix tells, unless it says otherwise."""
    return manifest.catalog or (BUNDLED_NAME if prefix == _bundled_prefix() else f"custom:{prefix}")


@cache
def _bundled_prefix() -> str:
    return read_prefix(None)


def _read(named: str | None) -> tuple[Mapping[str, bytes], str, list[Problem]]:
    if named and named.lower().startswith(("http://", "https://")):
        from persona_catalog.publish.remote import download_catalog  # urllib is slow to import

        if sys.stderr.isatty():
            say("Downloading the catalog...", err=True)
        return download_catalog(named), named, []
    if named == "":
        raise ProblemError(Problem("--catalog", None, "the value is empty", "Name a folder or a site's address."))
    folder = BUNDLED if named is None or named == BUNDLED_NAME else Path(named)
    files, problems = read_folder(folder)
    return files, folder.as_posix(), problems
