"""Which catalog a folder's files came from. A manifest holds no path or address, so its prefix and id tell."""

from functools import cache

from persona_catalog.install.manifest import Manifest
from persona_catalog.library.catalog import BUNDLED, is_bundled, parse_identity
from persona_catalog.library.folder import CATALOG_FILE
from persona_catalog.library.model import Catalog
from persona_catalog.library.sources import BUNDLED_NAME


def installed_from(manifest: Manifest, prefix: str) -> str:
    return manifest.catalog or (BUNDLED_NAME if prefix == _bundled_prefix() else f"custom:{prefix}")


def origin_of(catalog: Catalog, prefix: str) -> Manifest:
    """What a manifest records of a catalog. `catalog` is set only if `prefix` would mislead, as it does for a fork."""
    origin = BUNDLED_NAME if is_bundled(catalog) else f"custom:{catalog.prefix}"
    return Manifest(catalog=None if origin == installed_from(Manifest(), prefix) else origin, catalog_id=catalog.id)


@cache
def _bundled_prefix() -> str:
    return parse_identity({CATALOG_FILE: (BUNDLED / CATALOG_FILE).read_bytes()}, BUNDLED_NAME).prefix
