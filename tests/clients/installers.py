"""Run a client's own installer, with nothing to reach but a web server of static files and git repositories."""

import os
import shlex
import shutil
import ssl
import subprocess
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from tests.clients.enclosure import PORT
from tests.clients.launch import INSTALLED
from tests.clients.sandbox import run_served

WEB_URL = f"https://127.0.0.1:{PORT}"


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self._git() if ".git/" in self.path else super().do_GET()

    def do_POST(self):
        self._git()

    def _git(self):
        """The clients make shallow clones, which static files cannot answer."""
        path, _, query = self.path.partition("?")
        env = {"GIT_PROJECT_ROOT": self.directory, "GIT_HTTP_EXPORT_ALL": "1", "PATH": os.defpath}
        env |= {"REQUEST_METHOD": self.command, "PATH_INFO": path, "QUERY_STRING": query}
        env["CONTENT_TYPE"] = self.headers.get("Content-Type", "")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True).stdout
        length = len(answer.partition(b"\r\n\r\n")[2])
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n%s" % (length, answer))

    def log_message(self, *arguments):
        """A failure shows in what the client prints."""


class Installer:
    """The client of `desk`, and the folder `web`, which it finds at `WEB_URL`."""

    def __init__(self, desk):
        self.desk, self.web = desk, desk.temporary.with_name("web")
        self.web.mkdir()
        certificate, key = desk.temporary / "certificate.pem", desk.temporary / "key.pem"
        request = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(certificate, key)
        if shared := desk.env.get("XDG_CACHE_HOME"):  # Copilot also keeps its clones there, which tests must not share
            unpacked = Path(shared, "copilot/pkg")
            unpacked.mkdir(parents=True, exist_ok=True)
            (desk.home / "cache").mkdir()
            (desk.home / "cache/pkg").symlink_to(unpacked)
            desk.env["COPILOT_CACHE_HOME"] = str(desk.home / "cache")
        self._env = {name: value for name, value in desk.env.items() if name != "PI_OFFLINE"}
        self._env |= dict.fromkeys(("NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO", "SSL_CERT_FILE"), str(certificate))
        self._env |= {f"npm_config_{name}": "false" for name in ("audit", "fund", "update_notifier")}

    def type(self, *lines):
        """Run commands as a page shows them, and answer yes. Each starts with the client's name, and must succeed."""
        command = self.desk.client.command
        program, printed = command[: 2 if command[0] == "node" else 1], ""
        handler = partial(_Handler, directory=self.web)
        for line in lines:
            words = ["sh", "-c", 'echo y | "$@"', "sh", *program, *shlex.split(line)[1:]]
            done = run_served(words, self._env, self.desk.project, handler, tls=self._tls)
            assert done.returncode == 0, f"{line}\n{done.stdout}"
            printed += done.stdout
        return printed

    def use_npm(self, major):
        self._provide("npm", ["node", str(INSTALLED / f"npm/node_modules/npm-{major}/bin/npm-cli.js")])
        assert self.paste("npm --version", "sh").startswith(f"{major}.")

    def paste(self, script, shell):
        """Run a page's whole script in a real shell, and answer yes. Each of its commands must succeed."""
        command = self.desk.client.command
        program = shlex.join(command[: 2 if command[0] == "node" else 1])
        self._provide(self.desk.host.package.install[0].split()[0], ["sh", "-c", f'echo y | {program} "$@"', "sh"])
        words = ["sh", "-ec", script]
        if shell == "powershell":
            if not (pwsh := shutil.which("pwsh")):
                (pytest.fail if os.environ.get("REQUIRE_TOOLS") else pytest.skip)("this test needs pwsh on PATH")
            strict = "$ErrorActionPreference = 'Stop'; $PSNativeCommandUseErrorActionPreference = $true"
            words = [pwsh, "-NoProfile", "-Command", f"{strict}\n{script}"]
        done = run_served(words, self._env, self.desk.project, partial(_Handler, directory=self.web), tls=self._tls)
        assert done.returncode == 0, f"{script}\n{done.stdout}"
        return done.stdout

    def _provide(self, name, words):
        """Put a program of that name first on the PATH."""
        path = self.desk.temporary / "programs" / name
        if not path.parent.exists():
            path.parent.mkdir()
            self._env["PATH"] = f"{path.parent}:{self._env['PATH']}"
        path.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
        path.chmod(0o755)
