"""The one loader for every command that takes a catalog. Each kind of source is imported only when it is named."""

import hashlib
import os
import re
from dataclasses import replace
from pathlib import Path

from persona_catalog.library.addresses import public_address
from persona_catalog.library.catalog import BUNDLED
from persona_catalog.library.project import find_catalog
from persona_catalog.library.sources.local import read_local
from persona_catalog.library.sources.source import CatalogSource
from persona_catalog.problems import refusal

__all__ = [
    "BUNDLED_NAME",
    "CatalogSource",
    "is_address",
    "is_repository",
    "public_address",
    "read_own",
    "read_source",
    "recall_source",
    "stored_name",
]

BUNDLED_NAME = "bundled"

_FORMS = "Name `bundled`, a folder, a zip, a site, or git+URL[@REF][#subdirectory=PATH] over https, ssh or file."


def is_address(named: str) -> bool:
    """Whether `named` is meant as a URL or a git address, and not as a path."""
    return bool(re.match(r"\s*(git\+\w*(:|@)|\w[\w+.-]+://|[^/\\]+@[\w.-]+:|[^/\\]{2,}:[^/\\]*@)", named, re.I))


def is_repository(named: str) -> bool:
    return named.lower().startswith("git+") and is_address(named)


def stored_name(named: str) -> str:
    """What a lock calls a source. A digest stands for what it may not hold: a path of this machine, or a query."""
    is_absolute = re.match(r"/|~|[a-z]:/|(git\+)?file:", named, re.I)
    if not is_absolute and public_address(named) == named:
        return named
    shown = re.split("[?#]", named)[0].rstrip("/").rpartition("/")[2] if is_absolute else public_address(named)
    return f"{shown} ({hashlib.sha256(os.fsencode(named)).hexdigest()[:8]})"


def recall_source(name: str, revision: str) -> CatalogSource | None:
    """A revision that was kept, by its source's `stored_name`."""
    from persona_catalog.library.sources import cache

    return cache.recall(name, revision)


def read_source(
    named: str | None, *, locked: str | None = None, keep: bool = False, beside: Path = Path()
) -> CatalogSource:
    """The files of the catalog that `named` stands for; None is the bundled one. A path starts from `beside`.

    `locked` asks for one revision, from the cache if it is there. `keep` puts what was read in the cache.
    """
    if named is None or named == BUNDLED_NAME:
        source = read_local(BUNDLED)
    elif not named.strip():
        raise refusal("--catalog", "the value is empty", _FORMS)
    elif not is_address(named):
        source = read_local(Path(named).expanduser() if named.startswith("~/") else beside / named)
    else:
        source = _read_address(named.strip(), locked)
    if locked not in (None, source.revision):
        message = f"it no longer has what the lock names: it is at {source.revision[:12]}, not {locked!s:.12}"
        remedy = "Nothing was changed. Run `persona-catalog sync --upgrade` to move to what it has now."
        raise refusal(public_address(named or BUNDLED_NAME), message, remedy)
    if keep and not source.problems:
        from persona_catalog.library.sources import cache

        cache.store(stored_name(named or BUNDLED_NAME), source)
    return source


def read_own(named: str | None, project: Path = Path()) -> CatalogSource:
    """For someone who keeps a catalog: None is the one that they are at work in."""
    return read_local(find_catalog(project)) if named is None else read_source(named, beside=project)


def _read_address(address: str, locked: str | None) -> CatalogSource:
    scheme = address.partition(":")[0].lower()
    if scheme not in ("git+https", "git+ssh", "git+file", "http", "https", "file"):
        remedy = f"{_FORMS} For example, git+ssh://git@example.com/acme/agents@v1."
        raise refusal("--catalog", "this kind of address is not supported", remedy)
    if locked and scheme != "file" and (source := recall_source(stored_name(address), locked)):
        return replace(source, origin=public_address(address))
    if scheme.startswith("git+"):
        from persona_catalog.library.sources.git import read_repository

        return read_repository(address, locked)
    from persona_catalog.library.sources.site import read_url

    return read_url(address)
