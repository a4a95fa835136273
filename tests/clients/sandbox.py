"""Run a command with an environment of its own and no network but a scripted model."""

import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.clients import enclosure
from tests.clients.wire import Request, api_at, stream

MODEL_URL = f"http://127.0.0.1:{enclosure.PORT}"
TIMEOUT = 180

# The PID namespace ends whatever the client leaves running.
_UNSHARE = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
_AS_ROOT = ["--map-root-user"] if os.geteuid() else []


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        kind, answer = "application/json", json.dumps({"input_tokens": 10, "totalTokens": 10})
        if api_at(self.path):
            request = Request(self.path, json.loads(body))
            kind, answer = "text/event-stream", stream(request, self.server.model(request))
        with suppress(ConnectionError):
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer.encode())

    def log_message(self, *arguments):
        """The tests keep the requests themselves."""


def run_enclosed(command, env, folder, model):
    """`model` turns each `Request` into a `Reply`. Returns what the command printed."""
    return run_served(command, env, folder, _Handler, model=model).stdout


def run_served(command, env, folder, handler, model=None, tls=None):
    """`handler` answers the one port that the command can reach, over HTTPS if `tls` is a server's context."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        process = subprocess.Popen(
            [*_UNSHARE, *_AS_ROOT, sys.executable, "-IS", enclosure.__file__, str(theirs.fileno()), *command],
            cwd=folder,
            env=env,
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        theirs.close()
        descriptors = socket.recv_fds(ours, 1, 1)[1]
    assert descriptors, f"cannot make a network namespace: {process.communicate()[0]}"
    server = ThreadingHTTPServer(("127.0.0.1", enclosure.PORT), handler, bind_and_activate=False)
    server.socket.close()
    server.socket, server.model = socket.socket(fileno=descriptors[0]), model
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    with process, server:
        try:
            output = process.communicate(timeout=TIMEOUT)[0]
            return subprocess.CompletedProcess(command, process.returncode, output)
        finally:
            process.kill()
            server.shutdown()
