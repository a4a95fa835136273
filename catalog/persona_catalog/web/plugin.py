"""The MkDocs plugin: MkDocs builds the site's own pages, and this adds the catalog."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from jinja2 import Environment
from markupsafe import Markup
from mkdocs.config import config_options
from mkdocs.config.base import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page as MkDocsPage

from persona_catalog.curate.mkdocs_file import NAME
from persona_catalog.curate.starter import network_origin, pip_requirement
from persona_catalog.library.catalog import BUNDLED, is_bundled
from persona_catalog.library.fields import slugify
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.progress import Progress, no_progress
from persona_catalog.publish.discovery import INDEX
from persona_catalog.publish.output import Staging, write_inventory
from persona_catalog.shipped import TEMPLATES
from persona_catalog.sources import CatalogSource, read_own
from persona_catalog.web.edit_links import edit_links
from persona_catalog.web.embedding import add_pages, forget_drawn, show_drawn
from persona_catalog.web.manual import frame_page, name_files, with_item_links
from persona_catalog.web.search import Searchable
from persona_catalog.web.site import Placement, Site
from persona_catalog.web.site_settings import read_branding, warn_of_missing_files
from persona_catalog.web.writer import Writer

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer

    from persona_catalog.web.changes import Comparison
    from persona_catalog.web.live import Preview


class Options(Config):
    """The plugin's options in `mkdocs.yml`."""

    catalog = config_options.Optional(config_options.Type(str))
    """The catalog, as `--catalog` names one, from `mkdocs.yml`."""
    path = config_options.Optional(config_options.Type(str))
    """Where in the site the catalog goes: by default the top in our theme, and `catalog/` in any other."""


@dataclass(frozen=True)
class SiteArguments:
    """What our own command line adds to `mkdocs.yml`."""

    catalog: str | None = None
    base: str | None = None
    progress: Progress = no_progress
    note_front_page: Callable[[str], None] = lambda path: None
    """Is called with the path of the catalog's front page within the site."""


class CatalogPlugin(BasePlugin[Options]):
    """Reads the catalog, and adds its pages and downloads to a MkDocs build. The events are in MkDocs's order."""

    arguments: SiteArguments | None = None
    _command = ""
    _folder: Path | None = None
    _is_own_catalog = False
    """Whether the source is known to be one of our catalogs, and so is no repository to be read in place."""
    _found_folder: str | None = None
    """The folder that was found without being named. If it goes, a preview says so, and shows no other catalog."""
    _staging: Staging | None = None
    _writer: Writer | None = None
    _config: MkDocsConfig | None = None
    _translating = False
    """Whether mkdocs-static-i18n is running the build again, for another language. The catalog is written once."""

    def on_startup(self, *, command: str, dirty: bool) -> None:
        """Note whether this is a build or a server."""
        self._command = command

    def on_config(self, config: MkDocsConfig) -> None:
        """Read and check the catalog, before MkDocs empties anything, and send the build to a staging folder."""
        self._translating = config is self._config
        self._config = config
        if self._translating:
            return
        self._writer = None
        framed = config.theme.name == NAME
        with self._reported():
            source = self._read_source(config)
            self.catalog = source.catalog()
            self._placement = self._read_placement(config, source, framed)
            # Plain MkDocs in someone else's theme treats their output folder as it always has.
            if self._command in ("build", "gh-deploy") and (framed or self.arguments):
                self._staging = Staging(Path(config.site_dir), source.own_folder)
                config.site_dir = str(self._staging.path)
        if framed:
            config.theme.static_templates.discard("sitemap.xml")
        if self.arguments:
            self.arguments.note_front_page(self._placement.front_page)
        if self._placement.changes and self._command == "build":
            # A pull request's site is opened from disk, where a link to a folder gives a listing.
            config.use_directory_urls = False

    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        """Remove the last index of skills. When MkDocs empties its output folder, it leaves hidden names."""
        if not self._translating:
            Path(config.site_dir, self._placement.path, INDEX).unlink(missing_ok=True)

    @event_priority(-101)  # after plugins that rewrite the site's own files, mkdocs-static-i18n being the last
    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        """In another theme, add the catalog's pages to MkDocs's own."""
        if not self._placement.framed:
            add_pages(self._place(files, self._placement), files, config)

    def on_page_markdown(self, markdown: str, /, **_: Any) -> str:
        """In our theme, give titled code fences their captions."""
        return name_files(markdown) if self._placement.framed else markdown

    def on_page_content(self, html: str, /, *, page: MkDocsPage, **_: Any) -> str:
        """In our theme, make a page's links to the catalog's items work with either form of address."""
        return with_item_links(html, page, self._placement.path) if self._placement.framed else html

    def on_nav(self, nav: Navigation, /, **_: Any) -> None:
        """Keep the navigation, from which our theme makes its menu."""
        self._nav = nav

    def on_env(self, env: Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        """Give our theme the function that frames a page. Keep the catalog's pages out of a translation."""
        self._manual: list[Searchable] = []
        if self._translating:
            for file in files.documentation_pages():
                if self._site.makes(file.dest_uri):  # the navigation has its links by now
                    file.inclusion = InclusionLevel.EXCLUDED
        if self._placement.framed:
            env.globals["frame_page"] = partial(frame_page, self._place_in_our_theme(config, files))

    @event_priority(-100)  # after search plugins have read the page
    def on_page_context(self, context: Any, /, *, page: MkDocsPage, **_: Any) -> None:
        """Give a catalog page its HTML, just before the theme frames it."""
        show_drawn(page)

    @event_priority(-100)
    def on_post_page(self, output: str, /, *, page: MkDocsPage, **_: Any) -> None:
        """Free a catalog page's HTML."""
        forget_drawn(page)

    @event_priority(-99)  # after a plugin that rewrites what MkDocs wrote, and before the builds of other languages
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        """Write all that MkDocs did not. A server leaves that until `make` is called."""
        if self._translating:
            return
        writer = Writer(self._site, Path(config.site_dir), self._manual)
        if self._command != "serve":
            with self._reported():
                writer.write_all(self.arguments.progress if self.arguments else no_progress)
        self._writer = writer

    def on_build_error(self, *, error: Exception) -> None:
        """Keep a failed build from replacing the last site."""
        if self._staging:
            self._writer = None  # strict mode fails a build after its last event

    @event_priority(-101)  # so that the inventory has all that other plugins wrote
    def on_shutdown(self) -> None:
        """Put a finished build in the output folder, and forget this run."""
        try:
            if self._writer and self._command != "serve":
                with self._reported():
                    write_inventory(self._writer.top)
                    if self._staging:
                        self._staging.commit()
        finally:
            staging, config = self._staging, self._config
            # MkDocs keeps a plugin that has `on_startup` for the next build in this process.
            self.arguments = self._staging = self._writer = self._config = self._found_folder = None
            self._command = ""
            if staging and config:
                config.site_dir = str(staging.folder)
                staging.close()

    def on_serve(self, server: "LiveReloadServer", /, *, config: MkDocsConfig, **_: Any) -> None:
        """Take over the server of `mkdocs serve`. Our own command sets its server up before there is a plugin."""
        from persona_catalog.web.live import Preview

        if not self.arguments:
            self.watch(Preview(server, self.make, get_plugin_logger(__name__).error), config)

    def make(self, path: str) -> None:
        """Write the file at `path`, which a browser has asked for."""
        if self._writer:
            self._writer.write_one(path)

    def watch(self, preview: "Preview", config: MkDocsConfig) -> None:
        """Watch the catalog, or the place where it is missing."""
        named, project = self._catalog_source(config)
        is_repository = named is not None and not self._is_own_catalog
        preview.watch(self._folder or project / (named or "personas"), is_repository)
        preview.watch(TEMPLATES)

    def _read_source(self, config: MkDocsConfig) -> CatalogSource:
        """Find the catalog's source, and note its folder for `watch`."""
        self._folder = None
        self._is_own_catalog = False
        named, project = self._catalog_source(config)
        source = read_own(self._found_folder) if self._found_folder and named is None else read_own(named, project)
        self._folder = source.folder
        self._is_own_catalog = source.own_folder is not None
        if named is None and self._command == "serve" and source.folder != BUNDLED:
            self._found_folder = str(source.folder)
        return source

    def _read_placement(self, config: MkDocsConfig, source: CatalogSource, framed: bool) -> Placement:
        """Where `mkdocs.yml` and the command line put the catalog. Raises `ProblemError` for a bad path or address."""
        path = self._catalog_path(framed)
        site_url = _checked_site_url(config.site_url or "")
        _check_repository(config.repo_url or "")
        return Placement(
            site_url=site_url,
            path=path,
            framed=framed,
            bundled=is_bundled(self.catalog),
            tool=pip_requirement(self.catalog.tool_url) if self.catalog.tool_url else network_origin(),
            changes=self._compare(source),
            edit_links=edit_links(config, source, self.catalog),
        )

    def _catalog_source(self, config: MkDocsConfig) -> tuple[str | None, Path]:
        """The catalog's source, and the folder that it is named from."""
        if self.arguments and self.arguments.catalog is not None:
            return self.arguments.catalog, Path()
        project = Path(config.config_file_path or "mkdocs.yml").absolute().parent
        return self.config.catalog or None, Path() if project == Path.cwd() else project

    def _catalog_path(self, framed: bool) -> str:
        """The catalog's folder within the site: empty, or ending in `/`."""
        given = self.config.path
        if given is None:
            given = "" if framed else "catalog"
        parts = [part for part in given.split("/") if part not in ("", ".")]
        if any(slugify(part) != part.lower().replace("_", "-") for part in parts):
            remedy = "Use letters, digits, hyphens and slashes, such as `team/agents`."
            raise ProblemError(Problem("mkdocs.yml", None, f"the plugin's path `{given}` is not valid", remedy))
        return "".join(f"{part}/" for part in parts)

    def _compare(self, source: CatalogSource) -> "Comparison | None":
        """How the catalog differs from `--base`. None without that option."""
        if not self.arguments or self.arguments.base is None:
            return None
        from persona_catalog.web.changes import compare_with

        return compare_with(self.arguments.base, source, self.catalog)

    def _place_in_our_theme(self, config: MkDocsConfig, files: Files) -> Site:
        """The site with its own pages around the catalog. One in the front page's place is the introduction."""
        front_path = self._placement.front_page
        front = next((file.page for file in files.documentation_pages() if file.dest_uri == front_path), None)
        branding = read_branding(config, self._nav, front)
        warn_of_missing_files(branding, files)
        pages = [page for page in self._nav.pages if page is not front]
        self._manual = [Searchable(each.file.dest_uri, str(each.title), Markup(each.content)) for each in pages]
        manual = tuple((each.title, each.path) for each in self._manual)
        if branding.introduction:
            self._manual.append(Searchable(front_path, self.catalog.title, Markup(branding.introduction)))
        others = [file for file in files if not front or file is not front.file]
        return self._place(others, replace(self._placement, manual=manual, branding=branding))

    def _place(self, files: Iterable[File], placement: Placement) -> Site:
        """Make the catalog's `Site`. Raises `ProblemError` if it would replace one of `files`."""
        self._site = Site(self.catalog, placement)
        with self._reported():
            for file in files:
                if file.inclusion.is_included() and self._site.makes(file.dest_uri):
                    remedy = "Rename it, or give the plugin another `path` in mkdocs.yml."
                    raise ProblemError(Problem(file.src_uri, None, f"the catalog also has `{file.dest_uri}`", remedy))
        return self._site

    @contextmanager
    def _reported(self) -> Iterator[None]:
        """Under plain MkDocs, turn a `ProblemError` into MkDocs's own error, which gets no traceback."""
        try:
            yield
        except ProblemError as error:
            if self.arguments:
                raise
            raise PluginError(str(error)) from None


def _check_repository(repo_url: str) -> None:
    """Refuse a `repo_url` with a login, which a link would publish."""
    if "@" in urlsplit(repo_url).netloc:
        message = "the address has a user name or password, which the site's pages would publish"
        raise ProblemError(Problem("repo_url", None, message, "Give the plain address of the repository's page."))


def _checked_site_url(site_url: str) -> str:
    """Return `site_url`, or refuse one that may hold a secret.

    Pages, commands and the sitemap all show this address. The problem does not repeat it, since logs are public too.
    """
    parts = urlsplit(site_url)
    # A password with a slash in it reads as a port that is no number.
    if "@" in parts.netloc or re.search(r":\d*[^\d\]][^\]]*$", parts.netloc) or parts.query or parts.fragment:
        message = "the address has a user name, password, query or fragment, which every page would publish"
        raise ProblemError(Problem("site_url", None, message, "Give the plain address, such as https://host/agents/."))
    return site_url
