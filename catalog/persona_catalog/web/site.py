"""A catalog's site as parts that can be made one at a time: a build makes all, `serve` those that are asked for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from markupsafe import Markup

from persona_catalog.compile.model import Naming
from persona_catalog.library.items import WORKFLOW, Ref, closure
from persona_catalog.library.model import Catalog
from persona_catalog.publish.downloads import Downloads, Files, Parts
from persona_catalog.publish.whole_set import offers_whole_set
from persona_catalog.shipped import TEMPLATES
from persona_catalog.web.branding import Branding
from persona_catalog.web.credit import Credits
from persona_catalog.web.environment import make_environment
from persona_catalog.web.guides import guides_for
from persona_catalog.web.item_views import ItemViews
from persona_catalog.web.pages import Page, catalog_pages, sections
from persona_catalog.web.search import Searchable, searchable_item
from persona_catalog.web.views import Views

if TYPE_CHECKING:
    from persona_catalog.web.changes import Comparison


@dataclass(frozen=True)
class Placement:
    """Where a catalog is published, and with what."""

    site_url: str = ""
    path: str = ""
    """The catalog's folder within the site: empty, or ending in `/`."""
    framed: bool = True
    """Whether pages get our theme's frame. If not, another MkDocs theme supplies one."""
    bundled: bool = False
    """Whether this is the catalog that the command line holds."""
    changes: "Comparison | None" = None
    tool: str | None = None
    """What `pip install` takes to get the command line."""
    manual: tuple[tuple[str, str], ...] = ()
    """The title and path of each of the site's own pages."""
    branding: Branding = field(default_factory=Branding)
    edit_links: Mapping[Ref, str] = field(default_factory=dict)

    @property
    def front_page(self) -> str:
        """The path of the catalog's front page within the site."""
        return f"{self.path}index.html"


class Site:
    """A catalog's pages and other files.

    Paths are from the catalog's root, which is `placement.path` within the site.
    """

    def __init__(self, catalog: Catalog, placement: Placement) -> None:
        self.catalog, self.placement = catalog, placement
        self.guides = guides_for(catalog.hosts)
        self.pages = {page.path: page for page in catalog_pages(catalog, self.guides, bool(placement.changes))}
        self.naming = Naming.of(catalog)
        self._drawn: dict[str, Markup] = {}
        # The address goes into shell commands, so nothing that a shell acts on is left in it.
        self.url = quote(placement.site_url + placement.path, safe=":/%@") if placement.site_url else ""
        self.downloads = Downloads(catalog, self.url)
        self.environment = make_environment(
            catalog=catalog,
            placement=placement,
            site_url=self.url,
            views=Views(catalog, self.downloads),
            items=ItemViews(catalog, self.downloads),
            credits=Credits(catalog),
            has_whole_set=offers_whole_set(catalog),
            guides=self.guides,
            naming=self.naming,
            sections=sections(catalog, placement.changes is not None),
        )

    def __reduce__(self) -> tuple[type["Site"], tuple[Catalog, Placement]]:
        """Pickle only the arguments. Templates cannot be pickled, so a worker that is not forked makes its own."""
        return Site, (self.catalog, self.placement)

    def content(self, page: Page) -> Markup:
        """A page without its frame."""
        if page.path in self._drawn:
            return self._drawn[page.path]
        context = {"page": page, "root": way_up(page.path), **page.context}
        html = self.render(f"{page.template}.html", **context)
        if not self.placement.framed:
            html = self.render("embedded.html", content=html, **context)
        if page.searchable:
            self._drawn[page.path] = html
        return html

    def frame(self, content: str, title: str, section: str, description: str, site_root: str) -> str:
        """A whole page in our theme. `site_root` leads from it to the top of the site."""
        context = {"title": title, "section": section, "description": description, "site_root": site_root}
        return self.render("frame.html", content=Markup(content), root=site_root + self.placement.path, **context)

    def page_file(self, page: Page, content: str) -> tuple[str, bytes]:
        """A page's path, and its `content` in our frame."""
        site_root = way_up(self.placement.path + page.path)
        return page.path, self.frame(content, page.title, page.section, page.description, site_root).encode()

    @cached_property
    def parts(self) -> Parts:
        """All but the pages and the search index, each under the paths and folders that it makes."""
        assets = _assets()  # by file, since the site's own pages may keep theirs in the same folder
        return {
            **self.downloads.parts(),
            tuple(assets): lambda: [(name, path.read_bytes()) for name, path in assets.items()],
            ("llms.txt",): lambda: [("llms.txt", self.render("llms.txt", pages=self.pages).encode())],
        }

    def makes(self, path: str) -> bool:
        """Whether a path from the top of the site is one of ours."""
        ours = path.removeprefix(self.placement.path)
        claimed = tuple(start for starts in self.parts for start in starts)
        return path.startswith(self.placement.path) and (ours in self.pages or ours.startswith(claimed))

    def site_files(self) -> Files:
        """The files at the top of the site, which another theme makes for itself."""
        top = urlsplit(self.placement.site_url).path or "/"  # a server shows this page at any depth
        content = self.render("404.html", root=top + self.placement.path)
        if self.placement.site_url:
            yield "404.html", self.frame(content, "Page not found", "", "", top).encode()
        else:
            yield "404.html", self.render("404-anywhere.html", content=content).encode()
        paths = [self.placement.path + page.folder for page in self.pages.values() if page.template != "renamed"]
        paths += (path.removesuffix("index.html") for _, path in self.placement.manual)
        yield "sitemap.xml", self.render("sitemap.xml", paths=paths).encode()

    def searchable(self) -> Iterator[Searchable]:
        """What the search index reads of each page, with paths from the top of the site."""
        for page in self.pages.values():
            path = self.placement.path + page.path
            if page.item:
                entry = page.context[page.template]
                exported = self.naming.exported(page.item).name
                yield searchable_item(path, page.title, entry, exported, self.catalog.curated)
            elif page.template == "pack":
                pack = self.catalog.packs[page.context["name"]]
                members = " · ".join(ref.name for ref in closure(pack.refs, self.catalog.needs))
                yield Searchable(path, page.title, f"{pack.description}\n{members}")
            elif page.template == "workflow":
                exported = self.naming.start(WORKFLOW) + page.context["name"]
                yield Searchable(path, page.title, self.content(page), (f"name:{exported}",))
            elif page.searchable:
                yield Searchable(path, page.title, self.content(page), ())

    def render(self, template: str, **context: Any) -> Markup:
        """A template of `templates/pages/`, drawn with these values."""
        return Markup(self.environment.get_template(template).render(context))


def _assets() -> dict[str, Path]:
    paths = sorted((TEMPLATES / "assets").iterdir())
    return {f"assets/{path.name}": path for path in paths if path.suffix in (".css", ".js", ".svg")}


def way_up(path: str) -> str:
    """The relative address that leads from the file at `path` to the top, such as `../../`."""
    return "../" * path.count("/")
