"""A catalog on this machine: a folder, a zip, or a built site."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from persona_catalog.library.document import with_lf
from persona_catalog.library.folder import check_size, is_meant_as_catalog_file, read_folder
from persona_catalog.library.project import USUAL_FOLDER, is_catalog
from persona_catalog.library.sources.source import CatalogSource


def read_local(path: Path) -> CatalogSource:
    if not is_catalog(path) and (path / "manifest.json").is_file() and (path / "catalog.zip").is_file():
        from persona_catalog.library.sources.site import read_site

        return read_site(path.resolve().as_uri() + "/")
    if not path.is_file():
        folder = catalog_folder(path)
        files, problems = read_folder(folder)
        return CatalogSource(files, folder.as_posix(), _text_hash(files), tuple(problems), folder)
    if is_meant_as_catalog_file(path.name):
        return read_local(path.parent)
    from persona_catalog.library.sources.archive import read_zip

    check_size(path.stat().st_size, path.as_posix())
    return read_zip(path.read_bytes(), path.as_posix())


def catalog_folder(path: Path) -> Path:
    """`path`, or its `personas/` if that is where the catalog is."""
    return path / USUAL_FOLDER if not is_catalog(path) and is_catalog(path / USUAL_FOLDER) else path


def _text_hash(files: Mapping[str, bytes]) -> str:
    """The same for a checkout with either line ending."""
    digest = hashlib.sha256()
    for path in sorted(files):
        digest.update(os.fsencode(path) + b"\0" + hashlib.sha256(with_lf(files[path])).digest())
    return digest.hexdigest()
