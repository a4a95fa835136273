"""Reads a `Branding` from MkDocs's settings and navigation."""

import posixpath
from collections.abc import Iterable, Iterator
from html import unescape

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import get_plugin_logger
from mkdocs.structure import StructureItem
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Link, Navigation, Section
from mkdocs.structure.pages import Page

from persona_catalog.web.branding import Branding, MenuEntry
from persona_catalog.web.manual import with_scrolling_tables


def read_branding(config: MkDocsConfig, nav: Navigation, front: Page | None) -> Branding:
    """The site's branding and menu.

    `front` is the site's own page in the front page's place. It also marks the catalog's place in the menu.
    """
    place = next((index for index, item in enumerate(nav.items) if item is front), 0)
    return Branding(
        logo=str(config.theme.get("logo") or ""),
        favicon=str(config.theme.get("favicon") or ""),
        styles=tuple(config.extra_css),
        repo_url=config.repo_url or "",
        repo_name=config.repo_name or "",
        copyright=config.copyright or "",
        introduction=with_scrolling_tables(front.content or "").strip() if front else "",
        menu_before=tuple(_entries(nav.items[:place], front)),
        menu_after=tuple(_entries(nav.items[place:], front)),
    )


def warn_of_missing_files(branding: Branding, files: Files) -> None:
    """Warn of a logo, an icon or a style sheet that the site does not have."""
    for path in branding.files():
        if not files.get_file_from_path(posixpath.normpath(path)):
            get_plugin_logger(__name__).warning(f"mkdocs.yml names `{path}`, which is not in the docs folder.")


def _entries(items: Iterable[StructureItem], front: Page | None) -> Iterator[MenuEntry]:
    for item in items:
        title = unescape(str(item.title))
        if isinstance(item, Page) and item is not front:
            yield MenuEntry(title, item.file.dest_uri)
        elif isinstance(item, Link):
            yield MenuEntry(title, item.url)
        elif isinstance(item, Section) and (children := tuple(_entries(item.children, front))):
            yield MenuEntry(title, children[0].address, children)
