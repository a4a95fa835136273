"""Reading a catalog from wherever it is. The code for each kind of source is imported only when one is named."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from persona_catalog.library.addresses import BUNDLED_NAME, is_address, public_address, split_address
from persona_catalog.library.catalog import BUNDLED
from persona_catalog.library.folder import check_size, is_meant_as_catalog_file
from persona_catalog.library.project import find_catalog
from persona_catalog.problems import refusal
from persona_catalog.sources.local import catalog_in, is_built_site, read_catalog_folder
from persona_catalog.sources.source import CatalogSource

if TYPE_CHECKING:
    from persona_catalog.sources.snapshot import Snapshot
    from persona_catalog.sources.tree import Tree

__all__ = ["CatalogSource", "in_place", "opened", "read_own", "read_source", "recall_source", "stored_name"]

_FORMS = "Name `bundled`, a folder, a zip, a site, or git+URL[@REF][#subdirectory=PATH] over https, ssh or file."


def stored_name(named: str) -> str:
    """What a lock calls a source. A digest stands for what it may not hold: a path of this machine, or a query."""
    is_absolute = re.match(r"/|~|[a-z]:/|(git\+)?file:", named, re.I)
    if not is_absolute and public_address(named) == named:
        return named
    if is_absolute:
        path = re.split("[?#]", named)[0]
        shown = path.rstrip("/").rpartition("/")[2]
    else:
        shown = public_address(named)
    return f"{shown} ({hashlib.sha256(os.fsencode(named)).hexdigest()[:8]})"


def recall_source(name: str, revision: str) -> CatalogSource | None:
    """A revision from the cache, by its source's `stored_name`. None if it is not there."""
    from persona_catalog.sources.cache import recall

    return recall(name, revision)


def read_source(
    named: str | None, *, locked: str | None = None, keep: bool = False, beside: Path = Path(), prefix: str = ""
) -> CatalogSource:
    """The catalog that `named` stands for; None is the bundled one. A path starts from `beside`.

    `locked` asks for one revision, from the cache if it is there. `keep` puts what was read in the cache.
    A repository that is read in place takes `prefix` rather than the name of its folder, which each clone may change.
    """
    named = BUNDLED_NAME if named is None else named
    is_remote = is_address(named) and not named.strip().lower().startswith("file:")
    if locked and is_remote:
        recalled = recall_source(stored_name(named.strip()), locked)
        if recalled:
            return replace(recalled, origin=public_address(named.strip()))
    with opened(named, locked, beside) as found:
        source = found if isinstance(found, CatalogSource) else in_place(found, prefix)
    if locked not in (None, source.revision):
        message = f"it no longer has what the lock names: it is at {source.revision[:12]}, not {locked!s:.12}"
        remedy = "Nothing was changed. Run `persona-catalog sync --upgrade` to move to what it has now."
        raise refusal(public_address(named), message, remedy)
    if keep and not source.problems:
        from persona_catalog.sources.cache import store

        store(stored_name(named), source)
    return source


def read_own(named: str | None, project: Path = Path()) -> CatalogSource:
    """The catalog that a maintainer means. None is the one at or above `project`, which is never read in place."""
    return read_catalog_folder(find_catalog(project)) if named is None else read_source(named, beside=project)


def in_place(tree: "Tree", prefix: str = "") -> CatalogSource:
    """A repository's agents, commands and skills as a catalog."""
    from persona_catalog.sources.repository.in_place import read_in_place

    return read_in_place(tree, prefix)


@contextmanager
def opened(named: str, locked: str | None = None, beside: Path = Path()) -> Iterator["CatalogSource | Tree"]:
    """One of our catalogs, or else the files of a repository, which stay on disk until the block ends."""
    with ExitStack() as undo:
        found = _locate(named, locked, beside, undo)
        if not isinstance(found, Path):
            yield found.own_catalog() or undo.enter_context(found.laid_out())
        elif found == BUNDLED or not found.is_dir():
            yield read_catalog_folder(found)
        elif folder := catalog_in(found):
            yield read_catalog_folder(folder)
        else:
            from persona_catalog.sources.tree import Tree

            yield Tree.of_folder(found)


def _locate(named: str, locked: str | None, beside: Path, undo: ExitStack) -> "Path | Snapshot":
    """The folder, commit or zip that `named` stands for. `undo` removes a fetched commit."""
    if named == BUNDLED_NAME:
        return BUNDLED
    if not named.strip():
        raise refusal("--catalog", "the value is empty", _FORMS)
    if not is_address(named):
        return _on_this_machine(Path(named).expanduser() if named.startswith("~/") else beside / named)
    address = named.strip()
    scheme = address.partition(":")[0].lower()
    if scheme in ("git+https", "git+ssh", "git+file"):
        from persona_catalog.sources.fetch import fetched

        return undo.enter_context(fetched(address, locked))
    if scheme in ("http", "https"):
        from persona_catalog.sources.site import zip_at

        return zip_at(address)
    if scheme == "file":
        from urllib.request import url2pathname

        path = re.sub(r"/(index\.html|manifest\.json)$", "", split_address(address).path)
        return _on_this_machine(Path(url2pathname(path)))
    remedy = f"{_FORMS} For example, git+ssh://git@example.com/acme/agents@v1."
    raise refusal("--catalog", "this kind of address is not supported", remedy)


def _on_this_machine(path: Path) -> "Path | Snapshot":
    """The folder or zip that a path stands for. A built site is its zip, and a `catalog.yml` its folder."""
    if is_built_site(path) and not (path / "catalog.yml").exists():
        from persona_catalog.sources.site import zip_of_site

        return zip_of_site(path.resolve().as_uri() + "/")
    if not path.is_file():
        return path
    if is_meant_as_catalog_file(path.name):
        return path.parent
    from persona_catalog.sources.archive import Zip

    check_size(path.stat().st_size, path.as_posix())
    return Zip(path.read_bytes(), path.as_posix())
