import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.sites import SITE_URL

SUB_PATH = urlsplit(SITE_URL).path
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]

FIREFOX = os.environ.get("TEST_BROWSER") == "firefox"
ANSWERED = "try { localStorage['persona-catalog.host'] ??= 'pi-tintinweb' } catch {}"


class Server(ThreadingHTTPServer):
    request_queue_size = 64  # search fetches twenty results at once


def need(program):
    if not (path := shutil.which(program)):
        (pytest.fail if os.environ.get("REQUIRE_TOOLS") else pytest.skip)(f"this test needs {program} on PATH")
    return path


def firefox_preferences(closed_port):
    return {
        # Firefox reaches loopback addresses directly, and all others through a proxy that is not there.
        "network.proxy.type": 1,
        **{f"network.proxy.{scheme}": "127.0.0.1" for scheme in ("http", "ssl")},
        **{f"network.proxy.{scheme}_port": closed_port for scheme in ("http", "ssl")},
        "network.proxy.failover_direct": False,
        "network.proxy.allow_bypass": False,
        "network.dns.disabled": True,
        "network.trr.mode": 5,
        "dom.events.testing.asyncClipboard": True,  # a page may read the clipboard
        "browser.sessionhistory.max_total_viewers": 0,  # the driver never sees Back end at a cached page
    }


@pytest.fixture(scope="session")
def browser():
    """Chromium, or with TEST_BROWSER=firefox an ordinary Firefox, driven through WebDriver BiDi."""
    program = need("firefox" if FIREFOX else "chromium")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright, socket.socket() as closed:
        if FIREFOX:
            closed.bind(("127.0.0.1", 0))
            preferences = firefox_preferences(closed.getsockname()[1])
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=program, firefox_user_prefs=preferences
            )
        else:
            yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def publish():
    """Serves a built site under a sub-path, as a Pages host would, and returns its address."""
    servers = []

    def start(folder):
        class Handler(SimpleHTTPRequestHandler):
            def translate_path(self, path):
                path = urlsplit(path).path
                return str(folder / (path.removeprefix(SUB_PATH) if path.startswith(SUB_PATH) else "elsewhere"))

            def send_error(self, code, *_):
                self.send_response(code)
                self.send_header("content-type", "text/html")
                self.end_headers()
                self.wfile.write((folder / "404.html").read_bytes())

            def handle(self):
                with suppress(ConnectionError):
                    super().handle()

            def log_message(self, *_):
                pass

        servers.append(Server(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.02,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}{SUB_PATH}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def url(publish, site):
    return publish(site)


@pytest.fixture
def visit(browser, publish):  # asks for `publish` so that pages close before their server does
    """Opens a page in a new profile. A console error, a dialog or a request to another origin fails the test.

    Unless it is a `first_visit` or the address names a host, the visitor has already chosen Pi with tintinweb.
    """
    contexts, faults = [], []

    def open_page(address, first_visit=False, **options):
        if FIREFOX and (options.get("java_script_enabled") is False or options.get("color_scheme") == "dark"):
            pytest.skip("Firefox's driver can neither turn scripts off nor set the system's colours")
        context = browser.new_context(permissions=[] if FIREFOX else ["clipboard-read", "clipboard-write"], **options)
        contexts.append(context)
        if not first_visit and "host=" not in address:
            context.add_init_script(ANSWERED)
        origin = urlsplit(address)[:2]
        context.on("request", lambda request: urlsplit(request.url)[:2] != origin and faults.append(request.url))
        context.on(
            "console",
            lambda message: message.type == "error" and faults.append(message.location["url"] or message.text),
        )
        # Firefox reports it when leaving a page cuts short what another theme's search was loading.
        context.on("weberror", lambda it: it.error.name != "NS_BINDING_ABORTED" and faults.append(str(it.error)))
        context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page = context.new_page()
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert [fault for fault in faults if not fault.endswith("/no/such/page")] == []


@pytest.fixture
def shell(project, tmp_path):
    """Runs what a page shows, in an empty project."""

    programs = tmp_path / "programs"
    programs.mkdir()
    (programs / "curl.exe").symlink_to(need("curl"))  # as Windows names it

    def run(script, kind="sh", fails=False):
        path = os.pathsep.join(map(str, (Path(sys.executable).parent, programs, os.environ["PATH"])))
        start = ["sh", "-c"] if kind == "sh" else [need("pwsh"), "-NoProfile", "-Command"]
        quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        done = subprocess.run([*start, script], env=os.environ | quiet | {"PATH": path}, capture_output=True, text=True)
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run
