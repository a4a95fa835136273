"""`serve` makes a file when a browser first asks for it, so an edit shows at once in a catalog of any size."""

from collections.abc import Callable, Iterable
from typing import Any

from mkdocs.livereload import LiveReloadServer


def make_on_demand(server: LiveReloadServer, make: Callable[[str], None]) -> None:
    """Have `server` call `make` with each path that it is about to serve."""

    def answer(environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
        if environ["PATH_INFO"].startswith("/livereload/"):
            return server.serve_request(environ, start_response)
        path = environ["PATH_INFO"].removeprefix(server.mount_path)
        wanted = [path, f"{path.rstrip('/')}/index.html".lstrip("/")]
        heads: list[tuple[str, Any]] = []
        # The server holds a request during a rebuild, which empties its folder; hence the second try.
        for paths in (wanted, [*wanted, "404.html"]):
            for each in paths:
                make(each)
            body = server.serve_request(environ, lambda *head: heads.append(head))
            if not heads[-1][0].startswith("404"):
                break
        start_response(*heads[-1])
        return body

    server.set_app(answer)
