"""Which catalog a folder's files came from. An ownership manifest holds no path or address, so its prefix tells."""

from functools import cache

from persona_catalog.install.manifest import Manifest
from persona_catalog.library.catalog import BUNDLED, is_bundled, parse_prefix
from persona_catalog.library.folder import CATALOG_FILE
from persona_catalog.library.model import Catalog

BUNDLED_NAME = "bundled"


def installed_from(manifest: Manifest, prefix: str) -> str:
    return manifest.catalog or (BUNDLED_NAME if prefix == _bundled_prefix() else f"custom:{prefix}")


def origin_mark(catalog: Catalog, prefix: str) -> str | None:
    """A manifest's `catalog`: None unless `prefix` would mislead, as it does for a fork of the bundled catalog."""
    origin = BUNDLED_NAME if is_bundled(catalog) else f"custom:{catalog.prefix}"
    return None if origin == installed_from(Manifest(), prefix) else origin


@cache
def _bundled_prefix() -> str:
    return parse_prefix({CATALOG_FILE: (BUNDLED / CATALOG_FILE).read_bytes()}, BUNDLED_NAME)
