"""Whose work an item is, and where it came from."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from persona_catalog.hosts import HOSTS
from persona_catalog.library.items import Ref
from persona_catalog.library.model import Catalog, Persona
from persona_catalog.library.prompt import Prompt
from persona_catalog.library.skill import Skill
from persona_catalog.sources.license_files import is_license_file
from persona_catalog.web.views import inverted

# The keys of `source` that a page words for itself, or that only `import` reads.
_KNOWN_KEYS = (
    *("path", "catalog", "plugins", "host", "name", "dropped_keys", "dropped_tools"),
    *("needs_files", "lacks", "licenses", "fingerprint"),
)
_DIFFERS = "It differs from its original: "


class Credit(NamedTuple):
    """An author and a licence. Either may be empty."""

    author: str
    license: str


class Origin(NamedTuple):
    """An item's `source`, as text."""

    path: str
    catalog: str
    plugins: list[str]
    host: str
    """The name of the host that it was written for."""
    name: str
    """The one that it had there, if that was another."""
    dropped_keys: list[str]
    dropped_tools: list[str]
    differences: str
    others: dict[str, str]
    """The keys that a curator added."""


@dataclass(frozen=True)
class Credits:
    """Looks up the author, licence and origin of a catalog's items."""

    catalog: Catalog

    def of(self, ref: Ref) -> Credit:
        """An item's own author and licence, else the catalog's."""
        entry = self.catalog.prompts[ref]
        stated = entry.keys.get("license") if isinstance(entry, Skill) else None
        own_license = entry.license or (stated if isinstance(stated, str) else "")
        return Credit(entry.author or self.catalog.author, own_license or self.catalog.license)

    def grouped(self, items: Iterable[Ref]) -> dict[Credit, list[Ref]]:
        """These items by their credit, without those that have none."""
        credited = (ref for ref in items if ref in self.catalog.prompts and any(self.of(ref)))
        return inverted((ref, [self.of(ref)]) for ref in credited)

    def license_names(self, items: Iterable[Ref]) -> list[str]:
        """The licences that these items are under, such as `MIT`."""
        return sorted({credit.license for credit in self.grouped(items)} - {""})

    def license_files(self, ref: Ref) -> list[str]:
        """The licence texts among a skill's own files."""
        entry = self.catalog.prompts[ref]
        return list(filter(is_license_file, entry.files)) if isinstance(entry, Skill) else []

    @cached_property
    def covered(self) -> dict[str, list[Ref]]:
        """The items that each licence text covers."""
        return inverted((ref, self.catalog.licenses_of([ref])) for ref in self.catalog.prompts)

    @cached_property
    def exist(self) -> bool:
        """Whether the catalog names any author or licence."""
        catalog = self.catalog
        return bool(catalog.licenses or catalog.author or catalog.license or self.grouped(catalog.prompts))

    def origin(self, entry: Prompt) -> Origin | None:
        """Where an item came from. None if it does not say."""
        host = _in_words(entry.source.get("host"))
        origin = Origin(
            path=_in_words(entry.source.get("path")),
            catalog=_in_words(entry.source.get("catalog")),
            plugins=entry.from_source("plugins"),
            host=HOSTS[host].name if host in HOSTS else host,
            name=_in_words(entry.source.get("name")),
            dropped_keys=entry.from_source("dropped_keys"),
            dropped_tools=entry.from_source("dropped_tools"),
            differences=self._differences(entry),
            others={key: _in_words(value) for key, value in entry.source.items() if key not in _KNOWN_KEYS},
        )
        return origin if any(origin) else None

    def _differences(self, entry: Prompt) -> str:
        """What reading changed in a persona. Only its rationale records that, and an uncurated page shows none."""
        if self.catalog.curated or not isinstance(entry, Persona):
            return ""
        return "".join(entry.rationale.partition(_DIFFERS)[1:])


def _in_words(value: object) -> str:
    """Any YAML value, with no brackets or quotes."""
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_in_words(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        return ", ".join(map(_in_words, value))
    if isinstance(value, bool):
        return json.dumps(value)
    return "" if value is None else str(value)
