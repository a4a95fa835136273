"""Draws the pages of items and packs on every core. Their Markdown is most of a build's work."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager

from persona_catalog.publish.whole_set import skill_bytes
from persona_catalog.web.pages import Page
from persona_catalog.web.site import Site

# Below this, starting a process costs more than it saves.
PAGES_PER_WORKER = 60
PAGES_PER_BATCH = 10
MAX_WORKERS = 8
# A worker that is not forked holds a copy of every skill. This is the most that all the copies may take.
MAX_COPIED_BYTES = 100 * 1024 * 1024

_site: Site


@contextmanager
def drawing(site: Site, pages: Sequence[Page]) -> Iterator[Iterator[str]]:
    """Start on `pages` now, and yield their contents in order."""
    copies = MAX_COPIED_BYTES // max(skill_bytes(site.catalog), 1)
    workers = min((os.cpu_count() or 1) - 1, MAX_WORKERS, len(pages) // PAGES_PER_WORKER, copies)
    if not workers:
        yield map(site.content, pages)
        return
    starts = range(0, len(pages), PAGES_PER_BATCH)
    batches = [[page.path for page in pages[start : start + PAGES_PER_BATCH]] for start in starts]
    site.content(pages[0])  # so that a forked worker starts with the templates compiled
    pool = ProcessPoolExecutor(workers, initializer=_start, initargs=(site,))
    try:
        yield _collect(site, deque((batch, pool.submit(_draw_in_worker, batch)) for batch in batches))
    finally:
        pool.shutdown(cancel_futures=True)


def _collect(site: Site, pending: deque[tuple[list[str], Future[list[bytes]]]]) -> Iterator[str]:
    """Rather than wait for the first batch, this process takes over the last."""
    last: deque[bytes] = deque()
    while pending:
        if not pending[0][1].done() and pending[-1][1].cancel():
            last.extendleft(reversed(_draw(site, pending.pop()[0])))
        else:
            yield from map(unpacked, pending.popleft()[1].result())
    yield from map(unpacked, last)


def _start(site: Site) -> None:
    global _site
    _site = site
    gc.set_threshold(100_000)  # the parser makes short-lived tokens by the million, and no cycles
    if sys.platform != "win32":
        os.nice(5)  # the indexer is the longest task and cannot be shared out, so it must not wait for a core
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _draw_in_worker(paths: list[str]) -> list[bytes]:
    return _draw(_site, paths)


def _draw(site: Site, paths: list[str]) -> list[bytes]:
    return [packed(site.content(site.pages[path])) for path in paths]


def packed(html: str) -> bytes:
    """A page in little memory. Drawn pages queue up until they can be written."""
    return zlib.compress(html.encode(), 1)


def unpacked(page: bytes) -> str:
    return zlib.decompress(page).decode()
