"""The catalog that `--catalog` names."""

from persona_catalog.hosts import HOSTS
from persona_catalog.library.catalog import parse_catalog, parse_prefix
from persona_catalog.library.model import Catalog
from persona_catalog.library.sources import read_source


def open_catalog(named: str | None) -> Catalog:
    source = read_source(named)
    return parse_catalog(source.files, source.origin, HOSTS, source.problems)


def read_prefix(named: str | None) -> str:
    source = read_source(named)
    return parse_prefix(source.files, source.origin)
