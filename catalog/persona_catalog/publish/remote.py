"""A built site's catalog, downloaded into memory and checked against the site's manifest."""

import hashlib
import io
import re
import stat
import time
import zipfile
import zlib
from http.client import HTTPException, IncompleteRead
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import quote, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from pydantic import BaseModel, Field, ValidationError

from persona_catalog.library.document import MAX_FILE_BYTES
from persona_catalog.library.folder import CATALOG_FILE, check_count, is_catalog_file
from persona_catalog.problems import Problem, ProblemError

MAX_BYTES = 200 * 1024 * 1024
PATIENCE_SECONDS = 10
MIN_BYTES_A_SECOND = 10_000

_ADDRESS = "Give --catalog the address of a site that `persona-catalog build` made."
_AGAIN = "Nothing was changed. The site may be in the middle of an update: try again, then tell its owner."


class _Archive(BaseModel):
    path: str
    sha256: str
    bytes: int = Field(ge=0)


class _SiteManifest(BaseModel):
    catalog: _Archive


def download_catalog(url: str) -> dict[str, bytes]:
    """The catalog's files by path. `url` is the site's front page, or its manifest.json or catalog.zip."""
    site = _site(url)
    where = f"{site}manifest.json"
    try:
        listed = _SiteManifest.model_validate_json(_get(where, MAX_BYTES)).catalog
    except ValidationError:
        raise _refusal(where, "it is not the manifest of a persona catalog", _ADDRESS) from None
    if _escapes(listed.path):
        raise _refusal(where, f"it names `{listed.path}`, which is outside the site", _AGAIN)
    where = site + quote(listed.path)
    if listed.bytes > MAX_BYTES:
        raise _too_large(where)
    content = _get(where, listed.bytes)
    if len(content) < listed.bytes:
        message = f"the download was cut off: {len(content):,} bytes came, of {listed.bytes:,} with the listed SHA-256"
        raise _refusal(where, message, _AGAIN)
    if hashlib.sha256(content).hexdigest() != listed.sha256.lower():
        raise _refusal(where, "its SHA-256 hash is not the one in the site's manifest", _AGAIN)
    try:
        return _unpack(zipfile.ZipFile(io.BytesIO(content)), where)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise _refusal(where, f"it is not a readable zip ({error})", _AGAIN) from None


def _site(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        raise _refusal("--catalog", "the address is not valid", _ADDRESS) from None
    if "@" in parts.netloc:
        remedy = "Download and unzip the site's catalog.zip, and give --catalog that folder."
        raise _refusal("--catalog", "an address with a user name or password is not supported", remedy)
    path = re.sub(r"/(index\.html|manifest\.json|catalog\.zip)$", "", parts.path).rstrip("/")
    return f"{parts.scheme}://{parts.netloc}{quote(path, safe='/%~@:+,=')}/"


class _NoDowngrade(HTTPRedirectHandler):
    def redirect_request(self, req: Request, fp: Any, code: int, msg: str, headers: Any, newurl: str) -> Request | None:
        if urlsplit(newurl).scheme not in ("https", req.type):
            raise URLError(f"it redirects to {newurl}, which is not HTTPS")
        return super().redirect_request(req, fp, code, msg, headers, newurl)


def _get(url: str, limit: int) -> bytes:
    content, start = bytearray(), time.monotonic()
    request = Request(url, headers={"User-Agent": "persona-catalog"})
    try:
        with build_opener(_NoDowngrade).open(request, timeout=PATIENCE_SECONDS) as response:
            while chunk := response.read1(1 << 16):
                content += chunk
                if len(content) > limit:
                    raise _refusal(url, f"it is larger than the {limit:,} bytes expected", _AGAIN)
                # The socket's timeout alone would let a server drip bytes for ever.
                if time.monotonic() - start > PATIENCE_SECONDS + len(content) / MIN_BYTES_A_SECOND:
                    raise TimeoutError
            if len(content) < int(response.headers.get("Content-Length", 0)):
                raise IncompleteRead(b"")
    except HTTPError as error:
        raise _refusal(url, f"the server answered {error.code} {error.reason}", _ADDRESS) from None
    except IncompleteRead:
        raise _refusal(url, "the download was cut off", _AGAIN) from None
    except (OSError, HTTPException, ValueError) as error:
        cause = error.reason if isinstance(error, URLError) else error
        message = "the server stalled, and the download timed out" if isinstance(cause, TimeoutError) else str(cause)
        raise _refusal(url, message, "Nothing was changed. Check the address and your connection.") from None
    return bytes(content)


def _unpack(archive: zipfile.ZipFile, url: str) -> dict[str, bytes]:
    """A zip's entries yield no more than their stated sizes, so the limits hold before anything is inflated."""
    entries: dict[str, zipfile.ZipInfo] = {}
    for entry in archive.infolist():
        if _escapes(entry.filename) or stat.S_ISLNK(entry.external_attr >> 16):
            raise _refusal(url, f"its entry `{entry.filename}` escapes the catalog, or is a link", _AGAIN)
        # Other methods inflate without a bound on memory.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise _refusal(url, f"its entry `{entry.filename}` is neither stored nor deflated", _AGAIN)
        if entries.setdefault(entry.filename, entry) is not entry:
            raise _refusal(url, f"it holds `{entry.filename}` twice", _AGAIN)
    if sum(entry.file_size for entry in entries.values()) > MAX_BYTES:
        raise _too_large(url)
    paths = list(filter(is_catalog_file, entries))
    check_count(len(paths) - (CATALOG_FILE in paths), url)
    files = {}
    for path in paths:
        with archive.open(entries[path]) as file:
            files[path] = file.read(MAX_FILE_BYTES + 1)
    return files


def _escapes(path: str) -> bool:
    return path.startswith("/") or ".." in path.split("/") or "\\" in path or ":" in path


def _too_large(url: str) -> ProblemError:
    return _refusal(url, "the catalog is over the limit of 200 MiB", "Ask its owner to split it.")


def _refusal(url: str, message: str, remedy: str) -> ProblemError:
    return ProblemError(Problem(url, None, message, remedy))
