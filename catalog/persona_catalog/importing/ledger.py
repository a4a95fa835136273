"""`imported.json`: the one record of where each copy in a catalog came from, and what it held when it came."""

import json
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from persona_catalog.config.jsonc import parse_jsonc
from persona_catalog.files import read_regular
from persona_catalog.importing.piece import PieceKey
from persona_catalog.problems import refusal

LEDGER = "imported.json"


class LedgerEntry(BaseModel):
    """Where one copy came from, and what it held then."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    catalog: str
    """The source's address, or only the name of a folder."""
    id: str = ""
    revision: str = ""
    places: tuple[str, ...] = ()
    """Digests of where it is in its source. A path may be private."""
    read: str = ""
    """A digest of the original, by which two that had one place are told apart."""
    parts: dict[str, str] | None = None
    """A digest of each part as the source gave it."""
    written: str = ""
    """What 0.2 kept in place of `places` and `parts`: a digest of the whole text."""


class _Stored(BaseModel):
    model_config = ConfigDict(defer_build=True)

    taken: dict[str, LedgerEntry] = {}


def read_ledger(folder: Path) -> dict[PieceKey, LedgerEntry]:
    """The ledger of the catalog in `folder`. It is empty if there is no such file."""
    path = folder / LEDGER
    content, fault = read_regular(path)
    if fault:
        raise refusal(str(path), f"it {fault}", "Replace it with a regular file.")
    text = (content or b"{}").decode("utf-8-sig", "replace")
    stored = parse_jsonc(text, str(path)).validate(_Stored, {})
    ledger = {}
    for words, entry in stored.taken.items():
        kind, _, name = words.partition(" ")
        ledger[PieceKey(kind, name)] = entry
    return ledger


def dump_ledger(ledger: dict[PieceKey, LedgerEntry]) -> bytes:
    """The ledger as it is stored, with a line for each copy, so that two branches seldom conflict."""
    lines = (
        f"    {json.dumps(str(key))}: {ledger[key].model_dump_json(exclude_defaults=True)}" for key in sorted(ledger)
    )
    return ('{\n  "taken": {\n' + ",\n".join(lines) + "\n  }\n}\n").encode()
