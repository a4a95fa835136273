"""Where each item can be edited, by MkDocs's `repo_url` and `edit_uri`."""

import os
import posixpath
import re
from pathlib import Path
from urllib.parse import quote

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File
from mkdocs.structure.pages import Page

from persona_catalog.library.catalog import BUNDLED
from persona_catalog.library.checkout import repository_top
from persona_catalog.library.folder import CATALOG_FILE, path_prefix
from persona_catalog.library.items import Ref
from persona_catalog.library.model import Catalog
from persona_catalog.sources import CatalogSource

_ANY_PAGE = "persona-catalog-page.md"


def edit_links(config: MkDocsConfig, source: CatalogSource, catalog: Catalog) -> dict[Ref, str]:
    """The address at which to edit each item. There are none if the catalog's place in the repository is not known."""
    page = Page(None, File(_ANY_PAGE, config.docs_dir, config.site_dir, False), config)
    start, found, end = (page.edit_url or "").partition(_ANY_PAGE)
    if not found:
        return {}
    project = Path(config.config_file_path or "mkdocs.yml").resolve().parent
    docs = Path(config.docs_dir).resolve()
    top = repository_top(project) or project
    # `edit_uri` usually leads to the docs folder. If it does not, it is taken to lead to the top of the repository.
    if docs.is_relative_to(top):
        start = start.removesuffix(f"{quote(_relative(docs, top))}/")
    if source.folder:
        place = _place_on_disk(source.folder.resolve(), top, source)
    else:
        place = _place_in_remote(source, config.repo_url or "")
    if place is None:
        return {}
    paths = {ref: posixpath.normpath(posixpath.join(place, _file_of(ref, source, catalog))) for ref in catalog.refs}
    return {ref: start + quote(os.fsencode(path)) + end for ref, path in paths.items()}


def _file_of(ref: Ref, source: CatalogSource, catalog: Catalog) -> str:
    """An item's file within its source. In a repository that is read in place, that is the original."""
    if ref in source.originals:
        return source.originals[ref].paths[0]
    if ref in catalog.prompts:
        return catalog.prompts[ref].frontmatter.path.removeprefix(path_prefix(source.origin))
    return CATALOG_FILE


def _place_on_disk(folder: Path, top: Path, source: CatalogSource) -> str | None:
    """A folder's path within the repository that holds it."""
    if source.folder == BUNDLED and folder.parent != top:  # an installed copy, even if it lies in the project's .venv
        return None
    if repository := repository_top(folder):
        return _relative(folder, repository)
    if folder.is_relative_to(top):
        return _relative(folder, top)
    return "" if source.originals else None


def _place_in_remote(source: CatalogSource, repo_url: str) -> str | None:
    """The folder that was read in place, if the source is the repository at `repo_url`."""
    address, _, subdirectory = source.origin.partition("#subdirectory=")
    repository = repo_url.partition("://")[2].rstrip("/").removesuffix(".git")
    is_that_repository = re.fullmatch(rf"git\+\w+://(git@)?{re.escape(repository)}(\.git)?/?(@.*)?", address, re.I)
    return subdirectory.strip("/") if is_that_repository and source.originals else None


def _relative(folder: Path, top: Path) -> str:
    return folder.relative_to(top).as_posix()
