"""`serve` makes a file when a browser first asks for it, so an edit shows at once in a catalog of any size."""

import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from logging.handlers import BufferingHandler
from pathlib import Path, PurePosixPath
from typing import Any

from jinja2 import Template
from mkdocs.exceptions import MkDocsException
from mkdocs.livereload import LiveReloadServer
from watchdog.observers.api import BaseObserver, EventQueue, ObservedWatch
from watchdog.observers.polling import PollingEmitter

from persona_catalog.problems import ProblemError
from persona_catalog.shipped import TEMPLATES
from persona_catalog.web.reveal import reveal
from persona_catalog.web.watching import Repository, source_entries

_ABSENT = os.stat_result((0,) * 10)


class Preview:
    """Makes MkDocs's server build files on demand, and show a mistake in the browser instead of stopping.

    The server calls `make` with each path that it is about to serve. MkDocs has no public way to list its watches or to
    make a page reload, hence four of its private names.
    """

    def __init__(self, server: LiveReloadServer, make: Callable[[str], None], tell: Callable[[str], None]) -> None:
        self._server = server
        self._make_file = make
        self._tell = tell
        self._lock = threading.Lock()
        self._builds = 0
        self.failure = ""
        self._repositories: dict[str, Repository] = {}
        self._build = server.builder
        server.builder = self.rebuild
        server.error_handler = self._error_page
        server.set_app(self._respond)
        watched = dict(server._watched_paths)
        server._watched_paths.clear()
        server.observer = BaseObserver(self._emitter, timeout=server.observer.timeout)  # type: ignore[assignment, arg-type]
        for path in watched:
            server.watch(path)

    def watch(self, path: Path, is_repository: bool = False) -> None:
        """Reload when `path` changes. Of a repository, only the files that may be read count."""
        absolute = os.path.normpath(path.absolute())
        if not is_repository:
            self._repositories.pop(absolute, None)
        elif absolute not in self._repositories:
            self._repositories[absolute] = Repository(Path(absolute))
        self._server.watch(absolute)

    def _emitter(self, queue: EventQueue, watch: ObservedWatch, **options: Any) -> PollingEmitter:
        """What polls one watched path."""

        def entries(folder: Any) -> Iterator[os.DirEntry[str]]:
            repository = self._repositories.get(watch.path)
            return iter(repository.entries(folder) if repository else source_entries(folder))

        return PollingEmitter(queue, watch, stat=_stat, listdir=entries, **options)

    def rebuild(self) -> None:
        """Build again, and keep any failure for the browser to show."""
        with self._lock:
            self._builds += 1
            for repository in self._repositories.values():
                repository.read_ignored()
            self.failure = self._failure_of(self._build)

    def _failure_of(self, work: Callable[[], None]) -> str:
        """Run `work`, and return why it failed, or nothing.

        That includes MkDocs's log, since MkDocs logs the cause of a failure and raises only a summary.
        """
        log = logging.getLogger("mkdocs")
        logged = BufferingHandler(1000)
        logged.setLevel(logging.WARNING)
        log.addHandler(logged)
        failure = ""
        try:
            work()
        except (ProblemError, MkDocsException) as error:
            failure = str(error)
        except Exception as error:  # a template, a hook or another plugin can raise anything
            failure = f"{type(error).__name__}: {error}"
        finally:
            log.removeHandler(logged)
        said = "\n".join((*(record.getMessage() for record in logged.buffer), failure)).strip()
        if said and (failure or not log.hasHandlers()):
            self._tell(said)
        return said if failure else ""

    def _respond(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
        """The WSGI application: make the file that is asked for and serve it, or serve the last failure."""
        if environ["PATH_INFO"].startswith("/livereload/"):
            return self._server.serve_request(environ, start_response)
        path = environ["PATH_INFO"].removeprefix(self._server.mount_path)
        heads: list[tuple[str, Any]] = []
        builds = None
        while builds != self._builds:  # a rebuild empties the folder, so a request that met one starts again
            with self._lock:
                builds = self._builds
                failure = self.failure or self._failure_of(lambda: self._prepare(path))
                page = self._with_reload_script(_failure_page(failure)) if failure else None
            if page:
                # A script that fetches an agent file must not take this page for it.
                is_page = PurePosixPath(path).suffix in ("", ".html")
                start_response("200 OK" if is_page else "503 Service Unavailable", [("Content-Type", "text/html")])
                return [page]
            body = self._server.serve_request(environ, lambda *head: heads.append(head))
        start_response(*heads[-1])
        return body

    def _prepare(self, path: str) -> None:
        """Make each file that a request for `path` may be answered with."""
        for each in (path, f"{path.rstrip('/')}/index.html".lstrip("/"), "404.html"):
            self._make_file(each)

    def _error_page(self, code: int) -> bytes:
        try:
            return self._with_reload_script(Path(self._server.root, f"{code}.html").read_bytes())
        except OSError:
            return self._with_reload_script(b"<title>%d</title>Error %d" % (code, code))

    def _with_reload_script(self, page: bytes) -> bytes:
        return bytes(self._server._inject_js_into_html(page, self._server._visible_epoch))


def _failure_page(failure: str) -> bytes:
    """The page that shows a failure. It has no frame, since there may be no catalog to draw one from."""
    template = Template((TEMPLATES / "pages/failure.html").read_text("utf-8"), autoescape=True)
    return reveal(template.render(failure=failure)).encode(errors="replace")


def _stat(path: str) -> os.stat_result:
    """Like `os.stat`, but a missing path reads as an empty file.

    A watch would otherwise end when its folder goes, as on switching branches.
    """
    try:
        return os.stat(path)  # noqa: PTH116 (called for every file, twice a second)
    except OSError:
        return _ABSENT
