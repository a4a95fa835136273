"""Catalog pages as MkDocs pages, for a site that has a theme of its own."""

from html import escape

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page as MkDocsPage
from mkdocs.structure.toc import get_toc

from persona_catalog.web.site import Site
from persona_catalog.web.workers import drawing


class _DrawnPage(MkDocsPage):
    """Already HTML. Its text must not meet Python-Markdown, or a plugin that treats Markdown as a template."""

    def __init__(self, title: str, html: str, file: File, config: MkDocsConfig) -> None:
        super().__init__(escape(title), file, config)  # themes do not escape a title
        self._html = html

    def read_source(self, config: MkDocsConfig) -> None:
        self.markdown, self.meta = "", {"hide": ["toc"]}

    def render(self, config: MkDocsConfig, files: Files) -> None:
        self.content, self.toc = self._html, get_toc([])


def add_pages(site: Site, files: Files, config: MkDocsConfig) -> None:
    """Only the front page joins the navigation: a menu of every persona would make each page grow with the catalog."""
    pages = list(site.pages.values())
    with drawing(site, pages) as contents:
        for page, html in zip(pages, contents, strict=True):
            inclusion = InclusionLevel.NOT_IN_NAV if page.folder else InclusionLevel.INCLUDED
            file = File.generated(
                config, f"{site.placement.path}{page.folder}index.md", content="", inclusion=inclusion
            )
            _DrawnPage(page.title, html, file, config)
            files.append(file)
