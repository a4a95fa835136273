"""Writes a `Site` to a folder: all of it for a build, or one part at a time for a server."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import filterfalse
from pathlib import Path

from persona_catalog.progress import Progress
from persona_catalog.publish.output import write_files
from persona_catalog.web.pages import Page
from persona_catalog.web.search import Searchable, indexing
from persona_catalog.web.site import Site
from persona_catalog.web.workers import in_workers


@dataclass(frozen=True)
class Writer:
    site: Site
    top: Path
    """The folder of the whole site."""
    manual: Sequence[Searchable]
    _written: set[tuple[str, ...]] = field(default_factory=set)
    """The parts that `write_one` has made."""

    @property
    def folder(self) -> Path:
        return self.top / self.site.placement.path

    def write_all(self, progress: Progress) -> None:
        """Write the whole site. The indexer and the workers run while this process makes the downloads."""
        site = self.site
        if not site.placement.framed:
            self._write_parts(progress)
            return
        shared = [page for page in site.pages.values() if _is_for_workers(page)]
        write_page = partial(_write_page, self.folder)
        with (
            in_workers(write_page, site, shared) as written,
            indexing([*self.manual, *site.searchable()], self.folder) as index,
        ):
            self._write_parts(progress)
            for page in filterfalse(_is_for_workers, site.pages.values()):
                write_page(site, page)
            write_files(self.top, site.site_files())
            for _ in progress(written, len(shared), "Pages    "):
                pass
            for part in progress(index, len(index), "Search   "):
                part.result()

    def write_one(self, path: str) -> None:
        """Write the part that holds `path`, unless it is there."""
        site, framed = self.site, self.site.placement.framed
        if os.path.isfile(self.top / path):  # noqa: PTH113 (pathlib raises for a name that is too long)
            return
        if framed and path in ("404.html", "sitemap.xml"):
            write_files(self.top, site.site_files())
        if not path.startswith(site.placement.path):
            return
        path = path.removeprefix(site.placement.path)
        if framed and (page := site.pages.get(path)):
            _write_page(self.folder, site, page)
        elif framed and path == "pagefind/pagefind.js":
            with indexing([*self.manual, *site.searchable()], self.folder) as index:
                for part in index:
                    part.result()
        for starts, make in site.parts.items():
            if path.startswith(starts) and starts not in self._written:
                write_files(self.folder, make())
                self._written.add(starts)

    def _write_parts(self, progress: Progress) -> None:
        for make in progress(self.site.parts.values(), len(self.site.parts), "Downloads"):
            write_files(self.folder, make())


def _write_page(folder: Path, site: Site, page: Page) -> None:
    write_files(folder, [site.page_file(page, site.content(page))])


def _is_for_workers(page: Page) -> bool:
    """Whether a page compiles what it shows for itself, and so gains nothing from this process's downloads."""
    return page.item is not None or page.template in ("pack", "packs")
