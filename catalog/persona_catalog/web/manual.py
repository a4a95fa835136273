"""A site's own Markdown pages in our theme."""

import re

from markupsafe import escape
from mkdocs.structure.pages import Page

from persona_catalog.web.site import Site, way_up

_TITLED_FENCE = re.compile(r'^(```\w*) title="([^"\n]+)"$', re.MULTILINE)


def name_files(markdown: str) -> str:
    """Python-Markdown takes a fence with a `title` for a paragraph, so the title moves above it."""
    return _TITLED_FENCE.sub(lambda match: f'<p class="caption">{escape(match[2])}</p>\n\n{match[1]}', markdown)


def frame_page(site: Site, page: Page) -> str:
    """What the theme's `main.html` shows."""
    html = (page.content or "").replace("<table>", '<div class="scroll" tabindex="0"><table>')
    site_root = way_up(page.file.dest_uri)
    context = {"html": html.replace("</table>", "</table></div>"), "toc": page.toc, "path": page.file.dest_uri}
    content = site.render("manual.html", site_root=site_root, **context)
    return site.frame(content, str(page.title), "Manual", "", site_root)
