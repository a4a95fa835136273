"""Draws the pages of items and packs on every core. Their Markdown is most of a build's work."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from persona_catalog.publish.whole_set import skill_bytes
from persona_catalog.web.pages import Page
from persona_catalog.web.site import Site

# Below this, starting a process costs more than it saves.
PAGES_PER_WORKER = 60
# A batch that a worker has been handed cannot be taken back, so a large one would leave this process idle at the end.
PAGES_PER_BATCH = 4
MAX_WORKERS = 8
# A worker that is not forked holds a copy of every skill. This is the most that all the copies may take.
MAX_COPIED_BYTES = 100 * 1024 * 1024

Result = TypeVar("Result")
Job = Callable[[Site, Page], Result]

_site: Site


@contextmanager
def in_workers(job: Job[Result], site: Site, pages: Sequence[Page]) -> Iterator[Iterator[Result]]:
    """Start doing `job` for each of `pages` now, and yield the results in order."""
    copies = MAX_COPIED_BYTES // max(skill_bytes(site.catalog), 1)
    workers = min((os.cpu_count() or 1) - 1, MAX_WORKERS, len(pages) // PAGES_PER_WORKER, copies)
    if not workers:
        yield (job(site, page) for page in pages)
        return
    starts = range(0, len(pages), PAGES_PER_BATCH)
    batches = [[page.path for page in pages[start : start + PAGES_PER_BATCH]] for start in starts]
    site.content(pages[0])  # so that a forked worker starts with the templates loaded
    pool = ProcessPoolExecutor(workers, initializer=_start, initargs=(site,))
    try:
        yield _collect(job, site, deque((batch, pool.submit(_do_in_worker, job, batch)) for batch in batches))
    finally:
        pool.shutdown(cancel_futures=True)


def _collect(job: Job[Result], site: Site, pending: deque[tuple[list[str], Future[list[Result]]]]) -> Iterator[Result]:
    """The results in order. Rather than wait for the first batch, this process takes over the last."""
    last: deque[Result] = deque()
    while pending:
        if not pending[0][1].done() and pending[-1][1].cancel():
            last.extendleft(reversed(_do(job, site, pending.pop()[0])))
        else:
            yield from pending.popleft()[1].result()
    yield from last


def _start(site: Site) -> None:
    """Set a new worker up."""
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


def _do_in_worker(job: Job[Result], paths: list[str]) -> list[Result]:
    return _do(job, _site, paths)


def _do(job: Job[Result], site: Site, paths: list[str]) -> list[Result]:
    return [job(site, site.pages[path]) for path in paths]
