"""Draws persona pages on every core. Their Markdown is most of a build's work."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

from persona_catalog.library.model import Catalog
from persona_catalog.web.pages import Page
from persona_catalog.web.site import Placement, Site

# Below this, starting a process costs more than it saves.
PAGES_PER_WORKER = 30
MAX_WORKERS = 8

_site: Site


@contextmanager
def drawing(site: Site, pages: Sequence[Page]) -> Iterator[Iterator[str]]:
    """Start on `pages` now, and yield their contents in order."""
    workers = min(os.cpu_count() or 1, MAX_WORKERS, len(pages) // PAGES_PER_WORKER)
    if workers < 2:
        yield map(site.content, pages)
        return
    pool = ProcessPoolExecutor(workers, initializer=_start, initargs=(site.catalog, site.placement))
    try:
        yield map(bytes.decode, pool.map(_draw, [page.path for page in pages], chunksize=10))
    finally:
        pool.shutdown(cancel_futures=True)


def _start(catalog: Catalog, placement: Placement) -> None:
    global _site
    _site = Site(catalog, placement)
    gc.set_threshold(100_000)  # the parser makes short-lived tokens by the million, and no cycles
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _draw(path: str) -> bytes:
    """As bytes, since results queue up in the parent and one wide character doubles the size of a `str`."""
    return _site.content(_site.pages[path]).encode()
