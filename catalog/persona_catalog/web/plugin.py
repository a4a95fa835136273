"""The MkDocs plugin: MkDocs builds the site's own pages, and this adds the catalog."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment
from markupsafe import Markup
from mkdocs.config import config_options
from mkdocs.config.base import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation

from persona_catalog.hosts import HOSTS
from persona_catalog.library.catalog import is_bundled, parse_catalog
from persona_catalog.library.fields import slugify
from persona_catalog.library.sources import CatalogSource, read_own
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.web.embedding import add_pages
from persona_catalog.web.environment import TEMPLATES
from persona_catalog.web.live import make_on_demand
from persona_catalog.web.manual import frame_page, name_files
from persona_catalog.web.output import Staging, write_inventory
from persona_catalog.web.search import Searchable
from persona_catalog.web.site import Placement, Site
from persona_catalog.web.writer import Progress, Writer, no_progress

NAME = "persona-catalog"


class Options(Config):
    catalog = config_options.Optional(config_options.Type(str))
    """The catalog, as `--catalog` names one, from `mkdocs.yml`."""
    path = config_options.Optional(config_options.Type(str))
    """Where in the site the catalog goes: by default the top in our theme, and `catalog/` in any other."""


@dataclass(frozen=True)
class Request:
    """What our own command line adds to `mkdocs.yml`."""

    catalog: str | None = None
    base: str | None = None
    progress: Progress = no_progress


class CatalogPlugin(BasePlugin[Options]):
    request: Request | None = None
    failure: ProblemError | None = None
    """Why the last rebuild of a server failed."""
    _command = ""
    _staging: Staging | None = None
    _writer: Writer | None = None
    _lock = threading.Lock()

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._command = command

    def on_config(self, config: MkDocsConfig) -> None:
        """All that can be wrong with a catalog shows here, before MkDocs empties anything."""
        framed = config.theme.name == NAME
        with self._reported():
            source = self._source(config)
            self._folder = source.folder
            self.catalog = parse_catalog(source.files, source.origin, HOSTS, source.problems)
            path, url = self._path(framed), config.site_url or ""
            self._placement = Placement(url, path, framed, is_bundled(self.catalog), self._changes())
            # Plain MkDocs in someone else's theme treats their output folder as it always has.
            if self._command in ("build", "gh-deploy") and (framed or self.request):
                self._staging = Staging(Path(config.site_dir), self._folder)
                config.site_dir = str(self._staging.path)
        if framed:
            config.theme.static_templates.discard("sitemap.xml")
        with self._lock:
            self._config, self._writer, self.failure = config, None, None

    @event_priority(-50)  # after plugins that rewrite the site's own files
    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        if not self._placement.framed:
            add_pages(self._place(files, self._placement), files, config)

    def on_page_markdown(self, markdown: str, /, **_: Any) -> str:
        return name_files(markdown) if self._placement.framed else markdown

    def on_nav(self, nav: Navigation, /, **_: Any) -> None:
        self._nav = nav

    def on_env(self, env: Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        self._manual = []
        if self._placement.framed:
            pages = self._nav.pages
            self._manual = [Searchable(each.file.dest_uri, str(each.title), Markup(each.content)) for each in pages]
            placement = replace(self._placement, manual=tuple((each.title, each.path) for each in self._manual))
            env.globals["frame_page"] = partial(frame_page, self._place(files, placement))

    @event_priority(-100)  # so that the inventory has what other plugins wrote
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        writer = Writer(self._site, Path(config.site_dir), self._manual)
        if self._command != "serve":
            with self._reported():
                writer.write_all(self.request.progress if self.request else no_progress)
            write_inventory(writer.top)
        self._writer = writer

    def on_build_error(self, *, error: Exception) -> None:
        if self._staging:
            self._writer = None  # strict mode fails a build after its last event

    def on_shutdown(self) -> None:
        staging, finished = self._staging, self._writer
        try:
            if staging and finished:
                with self._reported():
                    staging.commit()
        finally:
            if staging:
                staging.close()
                self._config.site_dir = str(staging.folder)
            self.request, self._command, self._staging, self._writer = None, "", None, None

    def on_serve(self, server: LiveReloadServer, /, **_: Any) -> None:
        if self._folder:
            server.watch(str(self._folder))
        server.watch(str(TEMPLATES))
        make_on_demand(server, self._make)

    def _make(self, path: str) -> None:
        with self._lock:
            if self._writer:
                self._writer.write_one(path, self.failure)

    def _source(self, config: MkDocsConfig) -> CatalogSource:
        if self.request and self.request.catalog is not None:
            return read_own(self.request.catalog)
        project = Path(config.config_file_path or "mkdocs.yml").absolute().parent
        project = Path() if project == Path.cwd() else project
        return read_own(self.config.catalog or None, project)

    def _path(self, framed: bool) -> str:
        given = self.config.path if self.config.path is not None else "" if framed else "catalog"
        parts = [part for part in given.split("/") if part not in ("", ".")]
        if any(slugify(part) != part.lower().replace("_", "-") for part in parts):
            remedy = "Use letters, digits, hyphens and slashes, such as `team/agents`."
            raise ProblemError(Problem("mkdocs.yml", None, f"the plugin's path `{given}` is not valid", remedy))
        return "".join(f"{part}/" for part in parts)

    def _changes(self) -> str | None:
        if not self.request or self.request.base is None:
            return None
        from persona_catalog.curate import base, diff, report

        return report.markdown(diff.compare(base.load_base(self.request.base, self._folder), self.catalog))

    def _place(self, files: Files, placement: Placement) -> Site:
        self._site = Site(self.catalog, placement)
        with self._reported():
            for file in files:
                if file.inclusion.is_included() and self._site.makes(file.dest_uri):
                    remedy = "Rename it, or give the plugin another `path` in mkdocs.yml."
                    raise ProblemError(Problem(file.src_uri, None, f"the catalog also has `{file.dest_uri}`", remedy))
        return self._site

    @contextmanager
    def _reported(self) -> Iterator[None]:
        """MkDocs shows a traceback for any error but its own."""
        try:
            yield
        except ProblemError as error:
            if self.request:
                raise
            raise PluginError(str(error)) from None
