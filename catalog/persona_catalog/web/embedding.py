"""Catalog pages as MkDocs pages, for a site that has a theme of its own."""

import re
import zlib
from collections.abc import Iterator
from html import escape

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page as MkDocsPage
from mkdocs.structure.toc import get_toc

from persona_catalog.library.hidden import spell_out
from persona_catalog.web.pages import Page
from persona_catalog.web.search_text import item_text, without_marks
from persona_catalog.web.site import Site
from persona_catalog.web.workers import in_workers

# Up to 200 characters of a line, ending at a space if there is one.
_PASSAGE = re.compile(r"\S.{0,199}(?!\S)|\S{1,200}")


class _DrawnPage(MkDocsPage):
    """A page that is already HTML. It skips Python-Markdown, and any plugin that treats Markdown as a template."""

    def __init__(self, title: str, text: str, drawn: bytes, file: File, config: MkDocsConfig) -> None:
        super().__init__(escape(spell_out(title)), file, config)  # themes do not escape a title
        self.text, self.drawn = spell_out(text), drawn

    def read_source(self, config: MkDocsConfig) -> None:
        """Give the page no Markdown, and hide its table of contents."""
        self.markdown, self.meta = "", {"hide": ["toc"]}

    def render(self, config: MkDocsConfig, files: Files) -> None:
        """Set `content` to the page's plain text, for search plugins to index. `show_drawn` then sets the HTML."""
        self.content, self.toc = self.text, get_toc([])


def show_drawn(page: MkDocsPage) -> None:
    """Give a catalog page its HTML, in place of the text that search plugins have read."""
    if isinstance(page, _DrawnPage):
        page.content = zlib.decompress(page.drawn).decode()


def forget_drawn(page: MkDocsPage) -> None:
    """Free a page's HTML once the theme has framed it. MkDocs keeps every page until the build ends."""
    if isinstance(page, _DrawnPage):
        page.content = page.text


def add_pages(site: Site, files: Files, config: MkDocsConfig) -> None:
    """Add the catalog's pages to MkDocs's files.

    Only the front page joins the navigation: a menu of every persona would make each page grow with the catalog.
    """
    pages = list(site.pages.values())
    labels = dict(_labels(config.nav))
    with in_workers(_draw, site, pages) as contents:
        for page, drawn in zip(pages, contents, strict=True):
            inclusion = InclusionLevel.NOT_IN_NAV if page.folder else InclusionLevel.INCLUDED
            path = f"{site.placement.path}{page.folder}index.md"
            file = File.generated(config, path, content="", inclusion=inclusion)
            _DrawnPage(labels.get(file.src_uri, page.title), _search_text(site, page), drawn, file, config)
            files.append(file)


def _draw(site: Site, page: Page) -> bytes:
    """A page's HTML, compressed, since every page waits in memory until MkDocs frames it."""
    return zlib.compress(site.content(page).encode(), 1)


def _labels(nav: object) -> Iterator[tuple[str, str]]:
    """Each path that `nav` gives a label, with the label. MkDocs passes over it for a page that a plugin made."""
    if not isinstance(nav, list):
        return
    for entry in nav:
        if not isinstance(entry, dict):
            continue
        for label, target in entry.items():
            if isinstance(target, str):
                yield target, str(label)
            else:
                yield from _labels(target)


def _search_text(site: Site, page: Page) -> str:
    """What another theme's search reads of a page, as short paragraphs.

    Material shows the paragraphs that match. If only the title does, it shows them all, so the first repeats the title.
    """
    texts = [without_marks(f"{page.title}: {page.description}")]
    if page.item:
        entry = page.context[page.template]
        is_excluded = page.template == "persona" and not entry.included
        texts.append("Excluded." if is_excluded else f"Installed as {site.naming.exported(page.item).name}.")
        texts.append(item_text(entry, site.catalog.curated))
    elif page.template == "changelog":
        texts.append(without_marks(site.catalog.changelog_text))
    elif page.template == "guide":
        texts += map(without_marks, site.guides[page.context["id"]].sections.values())
    passages = _PASSAGE.findall("\n".join(texts))
    return f"<h1>{escape(page.title)}</h1>\n" + "\n".join(f"<p>{escape(passage)}</p>" for passage in passages)
