"""A catalog on this machine: a folder, a zip, or a built site."""

import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path

from persona_catalog.library.catalog import BUNDLED
from persona_catalog.library.document import with_lf
from persona_catalog.library.folder import is_meant_as_catalog_file, read_folder, read_limited
from persona_catalog.library.sources.source import USUAL_FOLDER, CatalogSource, check_size


def read_local(path: Path) -> CatalogSource:
    if not _is_catalog(path) and (path / "manifest.json").is_file() and (path / "catalog.zip").is_file():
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
    return path / USUAL_FOLDER if not _is_catalog(path) and _is_catalog(path / USUAL_FOLDER) else path


def default_folder(project: Path = Path()) -> Path:
    """The catalog that someone at work in `project` means: the nearest in their repository, else the bundled one."""
    start = project.resolve()
    for folder in (start, *start.parents):
        usual = folder / USUAL_FOLDER
        # Personas with no catalog.yml are a catalog with a fault. Other tools have a catalog.yml too, but no personas.
        if _is_catalog(usual) or _has_personas(usual):
            return Path(os.path.normpath(project / os.path.relpath(usual, start)))
        if _is_catalog(folder) and _has_personas(folder):
            return Path(os.path.normpath(project / os.path.relpath(folder, start)))
        if os.path.lexists(folder / ".git"):
            break
    return BUNDLED


def _is_catalog(folder: Path) -> bool:
    """Whether it has a catalog.yml, or a misspelt one, which reading it will point out."""
    try:
        return any(is_meant_as_catalog_file(path.name) for path in folder.iterdir())
    except OSError:
        return False


def _has_personas(folder: Path) -> bool:
    """Docs are Markdown too, but a persona's frontmatter has a `tools` key."""
    files = (path for path in folder.glob("*/*.md") if path.is_file())
    return any(re.search(rb"(?im)^tools *:", read_limited(path)) for path in files)


def _text_hash(files: Mapping[str, bytes]) -> str:
    """The same for a checkout with either line ending."""
    digest = hashlib.sha256()
    for path in sorted(files):
        digest.update(os.fsencode(path) + b"\0" + hashlib.sha256(with_lf(files[path])).digest())
    return digest.hexdigest()
