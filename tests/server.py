"""A web server on loopback, whose pages a test sets."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.logins.append(self.headers["Authorization"])
        page = self.server.pages.get(self.path)
        with suppress(ConnectionError):
            page(self) if callable(page) else self.answer(page or b"", 200 if page else 404)

    def answer(self, content, status=200, **headers):
        self.send_response(status)
        for name, value in ({"Content-Length": len(content)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    """`pages` maps a path to its bytes, or to a function of the request. `over` is set when the test ends."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.logins, server.over = {}, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/agents"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.over.set()
            server.shutdown()
