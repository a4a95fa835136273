"""One file over HTTP, within limits of size and time, with the user's login from .netrc."""

import base64
import netrc
import os
import re
import threading
import time
from concurrent.futures import Future, wait
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from typing import Any
from urllib.error import URLError
from urllib.parse import urljoin, urlsplit
from urllib.request import HTTPErrorProcessor, Request, build_opener

from persona_catalog.library.addresses import public_address
from persona_catalog.problems import Problem, ProblemError, refusal
from persona_catalog.sources.source import TRY_AGAIN

PATIENCE_SECONDS = 10
MIN_BYTES_A_SECOND = 10_000
MAX_REDIRECTS = 10

_ADDRESS = "Give --catalog a zip, or a site that `persona-catalog build` made. A git repository starts with `git+`."
_LOGIN = (
    "For Basic auth, add `machine {} login NAME password SECRET` to ~/.netrc; it is sent over HTTPS only. "
    "Behind any other login, name the catalog's repository instead: git+https://... or git+ssh://..."
)


class NotThereError(ProblemError):
    """The server answered, but not with the file."""


class _EveryAnswer(HTTPErrorProcessor):
    """Keeps urllib from following redirects, whose bodies it would read whole."""

    def http_response(self, request: Request, response: Any) -> Any:
        return response

    https_response = http_response


def download(url: str, limit: int) -> bytes:
    """The bytes at `url`. Raises `ProblemError` if there are more than `limit`, or if the answer is a web page."""
    content = bytearray()
    shown = public_address(url)
    try:
        _receive_in_time(url, limit, content)
    except IncompleteRead:
        raise refusal(shown, "the download was cut off", TRY_AGAIN) from None
    except (OSError, HTTPException, ValueError) as error:
        cause = error.reason if isinstance(error, URLError) else error
        message = "the server stalled, and the download timed out" if isinstance(cause, TimeoutError) else str(cause)
        remedy = "Nothing was changed. Check the address and your connection."
        raise refusal(shown, f"it cannot be reached: {public_address(message).partition('?')[0]}", remedy) from None
    if re.match(rb"(\xef\xbb\xbf)?\s*<", content):
        message = "the server answered with a web page, which is probably a login page"
        raise NotThereError(Problem(shown, None, message, _LOGIN.format(urlsplit(url).hostname)))
    return bytes(content)


def _receive_in_time(url: str, limit: int, content: bytearray) -> None:
    """Add the bytes at `url` to `content`, or raise `TimeoutError` if they come too slowly.

    A socket's timeout starts again with every byte, even of a header, so one thread downloads while this one keeps the
    clock.
    """
    outcome: Future[None] = Future()

    def work() -> None:
        try:
            _receive(url, limit, content)
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    start = time.monotonic()
    while not wait([outcome], 0.1).done:
        if time.monotonic() - start > PATIENCE_SECONDS + len(content) / MIN_BYTES_A_SECOND:
            raise TimeoutError
    outcome.result()


def _receive(url: str, limit: int, content: bytearray) -> None:
    with _open(url) as response:
        while chunk := response.read1(1 << 16):
            content += chunk
            if len(content) > limit:
                raise refusal(public_address(url), f"it is larger than the {limit:,} bytes expected", TRY_AGAIN)
        if len(content) < int(response.headers.get("Content-Length", 0)):
            raise IncompleteRead(b"")


def _open(url: str) -> Any:
    """The response at `url`, after any redirects that are safe to follow."""
    opener = build_opener(_EveryAnswer)
    shown = public_address(url)
    at = url
    for _ in range(MAX_REDIRECTS + 1):
        # Only the server that the user named gets the login.
        login, told = _login(at) if urlsplit(at).netloc == urlsplit(url).netloc else ({}, "")
        response = opener.open(Request(at, headers={"User-Agent": "persona-catalog", **login}), None, PATIENCE_SECONDS)
        if (status := response.status or 200) == 200:  # a file: URL has no status
            return response
        response.close()
        if status in (401, 403):
            told = told or f"the address leads to {urlsplit(at).hostname}, which gets no login"
            message = f"the server wants a login (it answered {status}), and {told}"
            raise NotThereError(Problem(shown, None, message, _LOGIN.format(urlsplit(at).hostname)))
        if status not in (301, 302, 303, 307, 308) or "Location" not in response.headers:
            raise NotThereError(Problem(shown, None, f"the server answered {status} {response.reason}", _ADDRESS))
        scheme = urlsplit(at).scheme
        at = urljoin(at, response.headers["Location"].replace(" ", "%20"))
        if urlsplit(at).scheme not in ("https", scheme) or "@" in urlsplit(at).netloc:
            raise URLError(f"it redirects to {at}, which is not HTTPS or holds a login")
    raise URLError("it redirects in a loop, as a login page may")


def _login(url: str) -> tuple[dict[str, str], str]:
    """The login header for a URL's host, from .netrc, and what to say if the server still wants a login.

    A `default` entry is never used, since it would go to any server.
    """
    parts = urlsplit(url)
    usual = [path for path in (Path.home() / ".netrc", Path.home() / "_netrc") if os.path.isfile(path)]  # noqa: PTH113
    file = os.environ.get("NETRC") or next(map(str, usual), "")
    try:
        machines = {name.lower(): entry for name, entry in netrc.netrc(file).hosts.items()} if file else {}
    except (netrc.NetrcParseError, OSError, ValueError):
        # The parser's own message may quote a password.
        return {}, f"{file} cannot be read: check its words, and that it is UTF-8 with no BOM"
    entry = machines.get(parts.netloc.lower(), machines.get(parts.hostname or ""))
    if parts.hostname == "default" or not entry:
        return {}, f"{file or '~/.netrc'} has none for {parts.hostname}"
    if parts.scheme != "https" and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        return {}, "yours is not sent over plain HTTP"
    token = base64.b64encode(f"{entry[0]}:{entry[2]}".encode()).decode()
    return {"Authorization": f"Basic {token}"}, f"it refused the one in {file}"
