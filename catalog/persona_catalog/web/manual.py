"""A site's own Markdown pages in our theme."""

import posixpath
import re
from html import unescape

from markupsafe import escape
from mkdocs.structure.pages import Page

from persona_catalog.web.branding import MenuEntry
from persona_catalog.web.site import Site, way_up

_TITLED_FENCE = re.compile(r'^(```\w*) title="([^"\n]+)"$', re.MULTILINE)
_FOLDER_LINK = re.compile(r'(?<= href=")[\w./-]+/(?=["#])')
_ITEM_FOLDER = re.compile(r"(personas|skills|workflows|packs)/[\w-]+")


def name_files(markdown: str) -> str:
    """Move each code fence's `title` above it, as a caption. Python-Markdown takes such a fence for a paragraph."""
    return _TITLED_FENCE.sub(lambda match: f'<p class="caption">{escape(match[2])}</p>\n\n{match[1]}', markdown)


def with_item_links(html: str, page: Page, catalog_path: str) -> str:
    """A page's HTML with each link to an item's folder, as seen from its Markdown file, leading to that item's page."""

    def to_page(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page.file.src_uri), link[0]))
        if target.startswith(catalog_path) and _ITEM_FOLDER.fullmatch(target.removeprefix(catalog_path)):
            return f"{way_up(page.file.dest_uri)}{target}/index.html"
        return link[0]

    return _FOLDER_LINK.sub(to_page, html)


def with_scrolling_tables(html: str) -> str:
    """Put each table in a box that scrolls, so that a wide one does not widen the page."""
    return html.replace("<table>", '<div class="scroll" tabindex="0"><table>').replace("</table>", "</table></div>")


def frame_page(site: Site, page: Page) -> str:
    """One of the site's own pages, in our frame. The introduction gives nothing, so MkDocs writes no file for it."""
    path, site_root = page.file.dest_uri, way_up(page.file.dest_uri)
    if site.makes(path):
        return ""
    title = unescape(str(page.title))
    entry = site.placement.branding.entry_with(path) or MenuEntry(title, path)
    html = with_scrolling_tables(page.content or "")
    context = {"html": html, "toc": page.toc, "path": path, "entry": entry, "edit_url": page.edit_url}
    content = site.render("manual.html", site_root=site_root, **context)
    return site.frame(content, title, entry.address, "", site_root)
