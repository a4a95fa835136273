"""What a source offers to copy, whether it is one of our catalogs or a repository that was read in place."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from persona_catalog.compile.model import Naming
from persona_catalog.compile.workflows import with_agent_names
from persona_catalog.importing.ledger import LedgerEntry
from persona_catalog.importing.piece import COMMAND, FRAGMENT, LICENSE, PACK, Piece, PieceKey, pieces_of
from persona_catalog.importing.yaml_edits import YamlEdit, edited
from persona_catalog.library.document import decode
from persona_catalog.library.frontmatter import split_frontmatter
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW, Ref, closure
from persona_catalog.library.licenses import LICENSES
from persona_catalog.library.model import Catalog
from persona_catalog.library.prompt import Prompt
from persona_catalog.library.yaml_text import to_yaml
from persona_catalog.problems import Problem, ProblemError, suggest
from persona_catalog.sources import CatalogSource
from persona_catalog.sources.repository.findings import Findings
from persona_catalog.sources.repository.item import Found, digest
from persona_catalog.sources.repository.write_items import Written, write_all


@dataclass(frozen=True)
class Offer:
    """A piece that a source has, ready to be copied."""

    piece: Piece
    shown: str
    """What the report calls it."""
    record: LedgerEntry
    """What the ledger is to say of it, besides its parts."""
    uses: tuple[PieceKey, ...] = ()
    earlier_names: tuple[str, ...] = ()
    written: Written | None = None
    """Set if it was read from a host's own file."""
    is_chosen: bool = True
    """Whether it is copied when nothing is named."""

    @property
    def key(self) -> PieceKey:
        """The key of its piece."""
        return self.piece.key


def key_for(item: Found) -> PieceKey:
    """The key of an item that was found in a repository. A workflow that is read from a file is a command."""
    return PieceKey(COMMAND if item.kind == WORKFLOW else item.kind, item.name)


def places_of(findings: Findings, item: Found, label: str, catalog: Path) -> tuple[str, ...]:
    """Digests of where an item and its copies are: within a source that has a name, and as seen from the catalog."""
    tree = findings.tree
    places = []
    for each in (item, *item.copies):
        if findings.layout.is_named or not tree.folder:
            places.append(digest([findings.layout.about.name or label, each.path, each.entry], 8))
        if tree.folder:
            path = tree.real(each.path)
            with suppress(ValueError):  # there is no way to another drive
                path = os.path.relpath(path, os.path.realpath(catalog))
            places.append(digest([Path(path).parts, each.entry], 8))
    return tuple(dict.fromkeys(places))


def from_repository(findings: Findings, label: str, catalog: Path, naming: Naming, category: str | None) -> list[Offer]:
    """An offer for each item that can be read, each licence that one names, and each plugin, as a pack."""
    offers = []
    record = LedgerEntry(catalog=label, id=findings.name, revision=findings.tree.revision)
    bare = frozenset(item.ref for item in findings.items if item.kind == WORKFLOW and PERSONA not in naming.prefixed)
    for written in write_all(findings, replace(naming, bare=bare), is_draft=True, category=category):
        item = written.found
        piece = Piece(key_for(item), written.files, written.facts)
        licenses = [PieceKey(LICENSE, name) for name in piece.values.get("source.licenses", ())]
        its = record.model_copy(update={"places": places_of(findings, item, label, catalog), "read": item.identity})
        uses = (*map(key_for, written.brings), *licenses)
        offers.append(Offer(piece, shown_path(findings, item.path), its, uses, written=written))
    for name, pack in findings.packs().items():
        uses = (
            *(PieceKey(PERSONA, each) for each in pack.get("personas", ())),
            *(PieceKey(COMMAND, each) for each in pack.get("workflows", ())),
            *(PieceKey(SKILL, each) for each in pack.get("skills", ())),
        )
        offers.append(_offer_by_name(Piece(PieceKey(PACK, name), entry=pack), record, uses))
    for name, text in findings.licenses.items():
        offers.append(replace(_offer_by_name(_license_piece(name, text), record), is_chosen=False))
    return offers


def _license_piece(name: str, text: bytes) -> Piece:
    return Piece(PieceKey(LICENSE, name), {f"{LICENSES}{name}.txt": text})


def shown_path(findings: Findings, path: str) -> str:
    """A path of a repository, as the report shows it."""
    tree = findings.tree
    return str(tree.folder / path) if tree.folder else f"{tree.origin}: {path}"


def from_catalog(source: CatalogSource, label: str, naming: Naming, category: str | None) -> list[Offer]:
    """An offer for everything that one of our catalogs holds, but for its profiles."""
    catalog = source.catalog()
    record = LedgerEntry(catalog=label, id=catalog.id or catalog.prefix, revision=source.revision)
    texts = {name: text.encode() for name, text in catalog.licenses.items()}
    texts |= {f"{catalog.prefix}-{name}".rstrip("-"): text for name, text in source.read_licenses().items()}
    unnamed = [*catalog.licenses_of(()), *(name for name in texts if name not in catalog.licenses)]
    pieces = pieces_of(catalog.files, catalog.document.data)
    offers = []
    for ref in catalog.refs:
        entry = catalog.entry(ref)
        key = _key_in(catalog, ref)
        piece = pieces[key]
        uses = [_key_in(catalog, need) for need in catalog.needs(ref)]
        if isinstance(entry, Prompt):
            named = [name for name in entry.from_source("licenses") if name in texts]
            licenses = list(dict.fromkeys([*named, *unnamed]))
            piece = _with_credit(piece, entry, catalog, label, licenses)
            if key.kind == COMMAND:
                piece = _with_calls(piece, catalog, ref, naming)
            uses += (PieceKey(LICENSE, name) for name in licenses)
        offer = _offer_by_name(piece, record, tuple(uses))
        if ref.kind == PERSONA:
            persona = catalog.personas[ref.name]
            moved = replace(piece, files={f"{category or persona.category}/{persona.name}.md": piece.files[piece.path]})
            uses = [*(PieceKey(FRAGMENT, name) for name in persona.append), *uses]
            offer = replace(
                offer, piece=moved, uses=tuple(uses), earlier_names=persona.renamed_from, is_chosen=persona.included
            )
        offers.append(offer)
    for name, pack in catalog.packs.items():
        offers.append(
            _offer_by_name(pieces[PieceKey(PACK, name)], record, tuple(_key_in(catalog, ref) for ref in pack.refs))
        )
    others = [piece for key, piece in pieces.items() if key.kind == FRAGMENT]
    others += (_license_piece(name, text) for name, text in texts.items())
    return [*offers, *(replace(_offer_by_name(piece, record), is_chosen=False) for piece in others)]


def select(offers: list[Offer], packs: Collection[str], names: Collection[str], label: str) -> list[Offer]:
    """The offers that were named, or else all, each after what it uses.

    Named personas also bring each workflow that uses nothing else.
    """
    known = {
        PieceKey(offer.key.kind, name): offer for offer in offers for name in (*offer.earlier_names, offer.key.name)
    }
    asked = [*(PieceKey(PACK, name) for name in packs), *map(_named_key, names)]
    if problems := list(_unknown(asked, known, label)):
        raise ProblemError(*problems)
    start = [known[key].key for key in asked] or [offer.key for offer in offers if offer.is_chosen]
    chosen = set(start)
    if names:
        start += (each.key for each in offers if each.key.kind == WORKFLOW and chosen.issuperset(each.uses))
    return [known[key] for key in closure(start, lambda key: known[key].uses)]


def _named_key(word: str) -> PieceKey:
    """The key that `kind:name` stands for. A bare name is a persona's."""
    kind, colon, name = word.partition(":")
    return PieceKey(kind, name) if colon else PieceKey(PERSONA, word)


def _unknown(asked: list[PieceKey], known: Mapping[PieceKey, Offer], label: str) -> Iterator[Problem]:
    """Yield a problem for each key that was asked for and is not on offer."""
    for kind, name in asked:
        if (kind, name) not in known:
            remedy = suggest(name, (key.name for key in known if key.kind == kind))
            yield Problem("--pack" if kind == PACK else "--persona", None, f"{label} has no {kind} `{name}`", remedy)


def _offer_by_name(piece: Piece, record: LedgerEntry, uses: tuple[PieceKey, ...] = ()) -> Offer:
    """An offer that is known by its name in its source."""
    its = record.model_copy(update={"places": (place_by_name(record.id, piece.key),)})
    return Offer(piece, f"{record.catalog}: {piece.key}", its, uses)


def place_by_name(source_id: str, key: PieceKey) -> str:
    """The digest that stands for a piece's place in a source that knows it by name and not by path."""
    return digest([source_id, *key], 8)


def _key_in(catalog: Catalog, ref: Ref) -> PieceKey:
    return PieceKey(COMMAND if ref.kind == WORKFLOW and ref.name in catalog.commands else ref.kind, ref.name)


def _with_credit(piece: Piece, item: Prompt, catalog: Catalog, label: str, licenses: list[str]) -> Piece:
    """The piece with its source, author and licence written in. What it says of its own origins stays."""
    credit = {
        key: getattr(catalog, key) for key in ("author", "license") if getattr(catalog, key) and not getattr(item, key)
    }
    source: dict[str, str | list[str]] = {"catalog": label}
    if licenses:
        source["licenses"] = licenses
    if not piece.has_frontmatter:
        return replace(piece, entry={**piece.entry, **credit, "source": {**item.source, **source}})
    text = decode(piece.files[piece.path], piece.path)
    parts = split_frontmatter(text)
    assert parts
    if (
        item.source
        or parts.head.lstrip("\n").startswith((" ", "{"))
        or re.search(r"(?im)^(source|author|license):", parts.head)
    ):
        changes = [
            *(YamlEdit((key,), value) for key, value in credit.items()),
            *(YamlEdit(("source", key), value) for key, value in source.items()),
        ]
        head = edited(parts.head, changes)
    else:  # adding at the end is many times quicker
        head = parts.head + to_yaml(credit | {"source": source})
    return replace(piece, files={piece.path: text.replace(parts.head, head, 1).encode()})


def _with_calls(piece: Piece, catalog: Catalog, ref: Ref, naming: Naming) -> Piece:
    """A command whose text calls the personas that it brings by their names in the destination."""
    own = Naming.of(catalog)
    body = catalog.commands[ref.name].body
    names = {own.called(need): naming.called(need) for need in catalog.needs(ref) if need.kind == PERSONA}
    head, _, tail = decode(piece.files[piece.path], piece.path).rpartition(body)
    return replace(piece, files={piece.path: (head + with_agent_names(body, names, catalog.prefixed) + tail).encode()})
