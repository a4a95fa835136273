"""A folder on this machine."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from persona_catalog.library.folder import read_folder, read_limited
from persona_catalog.library.project import USUAL_FOLDER
from persona_catalog.shipped import PERSONAS
from persona_catalog.sources.license_files import licenses_in
from persona_catalog.sources.own_catalog import catalog_root
from persona_catalog.sources.source import CatalogSource, text_hash


def read_catalog_folder(folder: Path) -> CatalogSource:
    """One of our catalogs, read from its folder."""
    files, problems = read_folder(folder)
    source = CatalogSource(files, folder.as_posix(), text_hash(files), tuple(problems), folder)
    if folder == PERSONAS:
        return source
    return replace(source, read_licenses=lambda: _licenses_of(folder))


def _licenses_of(folder: Path) -> dict[str, bytes]:
    """The licence texts in a catalog's folder. A `personas/` that has none takes those of the folder above."""
    texts = licenses_in(folder)
    if not texts and folder.name == USUAL_FOLDER:
        return licenses_in(folder.absolute().parent)
    return texts


def catalog_in(folder: Path) -> Path | None:
    """`folder`, or its `personas/`, if that is one of our catalogs."""

    def read(paths: list[str]) -> Mapping[str, bytes]:
        return {
            path: read_limited(folder / path)
            for path in paths
            if os.access(folder / path, os.R_OK) and (folder / path).is_file()
        }

    near = [path for below in ("", f"{USUAL_FOLDER}/") for path in _two_levels(folder, below)]
    root = catalog_root(near, read, folder.as_posix())
    return None if root is None else folder / root


def _two_levels(folder: Path, below: str) -> list[str]:
    """The paths in the folder `below`, and in each folder directly inside it."""
    paths = []
    for name in _names(folder / below):
        paths += [below + name, *(f"{below}{name}/{inner}" for inner in _names(folder / below / name))]
    return paths


def _names(folder: Path) -> list[str]:
    with suppress(OSError):
        return os.listdir(folder)  # noqa: PTH208 (a Path for each of thousands of files is slow)
    return []


def is_built_site(folder: Path) -> bool:
    """Whether a folder holds a site that `build` made."""
    return (folder / "manifest.json").is_file() and (folder / "catalog.zip").is_file()
