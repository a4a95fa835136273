"""Which of a catalog's pieces is the copy of something in a source, and what a new one is called."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from persona_catalog.compile.model import Naming
from persona_catalog.curate.widening import review
from persona_catalog.hosts import HOSTS
from persona_catalog.importing.ledger import LedgerEntry
from persona_catalog.importing.merge import is_curators
from persona_catalog.importing.offers import key_for, place_by_name, places_of
from persona_catalog.importing.old_records import fingerprint_of, persona_of
from persona_catalog.importing.piece import COMMAND, TEXT, Piece, PieceKey
from persona_catalog.library.catalog import catalog_of
from persona_catalog.library.fields import slugify
from persona_catalog.library.grant import READERS, Grant
from persona_catalog.library.items import PERSONA, WORKFLOW, Ref
from persona_catalog.library.similar import near_repeats
from persona_catalog.sources.repository.findings import Findings
from persona_catalog.sources.repository.item import Found
from persona_catalog.sources.repository.names import free_name
from persona_catalog.sources.repository.write_items import write_item


class Copies:
    """A catalog's pieces, with what is known of where each came from."""

    def __init__(self, pieces: dict[PieceKey, Piece], ledger: dict[PieceKey, LedgerEntry]) -> None:
        self.pieces = pieces
        self.ledger = ledger
        self._follow_renames()

    def at(self, kind: str, places: Collection[str]) -> PieceKey | None:
        """The piece that was copied from one of these places."""
        return next(filter(None, (self._by_place.get((kind, place)) for place in places)), None)

    @cached_property
    def _by_place(self) -> dict[tuple[str, str], PieceKey]:
        found = {(key.kind, fingerprint_of(piece).place): key for key, piece in self.pieces.items()}
        for key, taken in self.ledger.items():
            found |= {(key.kind, place): key for place in taken.places or [place_by_name(taken.id, key)]}
        return found

    def _follow_renames(self) -> None:
        """Give the record of a copy that is gone to the one that the curator has renamed it to."""
        lost = {key: taken for key, taken in self.ledger.items() if key not in self.pieces and taken.parts}
        if not lost:
            return
        for key, piece in self.pieces.items():
            if key in self.ledger or not piece.has_frontmatter:
                continue
            earlier = str(piece.values.get("renamed_from", ""))
            for old, taken in list(lost.items()):
                same = {part for part, was in (taken.parts or {}).items() if piece.parts.get(part) == was}
                is_alike = {"source.path", "source.catalog"} & same and {TEXT, "description"} & same
                if old.kind == key.kind and (is_alike or old.name in re.findall(r"[\w-]+", earlier)):
                    self.ledger[key] = self.ledger.pop(old)
                    del lost[old]
                    break

    def name_items(self, findings: Findings, label: str, catalog: Path, naming: Naming) -> None:
        """Give each item the name of its copy, or else one that nothing here has."""
        items = [item for item in findings.items if not item.fault]
        claimed = self._copies_of(items, findings, label, catalog, naming)
        names = {item: key.name for key, item in claimed.items()}
        in_use = {_ref(key) for key in (*self.pieces, *claimed)}
        free = {item for item in items if item not in names and item.ref not in in_use}
        in_use |= {item.ref for item in free}
        for item in items:
            if item not in names and item not in free:
                item.notes.append(f"`{item.name}` is taken by a {key_for(item).kind} that differs")
                names[item] = free_name(item, [item.plugin, findings.name, item.host.id if item.host else ""], in_use)
                item.keys.pop("typed", None)
        for item, name in names.items():
            item.name = name

    def _copies_of(
        self, items: list[Found], findings: Findings, label: str, catalog: Path, naming: Naming
    ) -> dict[PieceKey, Found]:
        """Each piece that is a copy of one of these items, with that item. They match by place, else by content."""
        places = {item: places_of(findings, item, label, catalog) for item in items}
        known = {item: self.at(key_for(item).kind, places[item]) for item in items}
        everywhere = {place for each in places.values() for place in each}
        claimed: dict[PieceKey, Found] = {}
        # Unchanged items choose first, so that no other item at their place updates their copy.
        for item in sorted(items, key=lambda item: not self._was_read(known[item], item)):
            key = known[item]
            if key and key not in claimed:
                claimed[key] = item
        matched = set(claimed.values())
        for item in items:
            if item not in matched and self.pieces:
                written = write_item(findings, item, naming, is_draft=True)
                key = self._same_or_older(item, Piece(key_for(item), written.files, written.facts), everywhere)
                if key and key not in claimed:
                    claimed[key] = item
        return claimed

    def _was_read(self, key: PieceKey | None, item: Found) -> bool:
        """Whether the ledger says that this copy was made from exactly this item."""
        return key is not None and key in self.ledger and self.ledger[key].read == item.identity

    def _same_or_older(self, item: Found, new: Piece, everywhere: Collection[str]) -> PieceKey | None:
        """The piece that says the same as an item from another place, or is an older download of it, if any."""
        kind = new.key.kind
        namesakes = self._by_stem.get((kind, item.name)) or self._by_stem.get((kind, _name_in_0_1(item)), [])
        for key in namesakes:
            piece = self.pieces[key]
            if _source_parts(piece) == _source_parts(new) or self._was_read(key, item):
                return key
            if key in self.ledger:
                places = self.ledger[key].places
            elif fingerprint_of(piece).read:
                places = (fingerprint_of(piece).place,)
            else:
                continue  # it was not imported
            is_still_offered = any(place in everywhere for place in places)
            if not is_still_offered and _is_older(piece, new):
                return key
        return self._by_read.get(item.identity)

    @cached_property
    def _by_read(self) -> dict[str, PieceKey]:
        return {taken.read: key for key, taken in self.ledger.items() if key in self.pieces}

    @cached_property
    def _by_stem(self) -> dict[tuple[str, str], list[PieceKey]]:
        """The pieces by kind and name, and also by the name without a number that an earlier release added."""
        found: dict[tuple[str, str], list[PieceKey]] = {}
        for key in self.pieces:
            for name in {key.name, re.sub(r"-\d+$", "", key.name)}:
                found.setdefault((key.kind, name), []).append(key)
        return found


def gained(old: Piece, new: Piece) -> Grant:
    """What the gate finds that a persona gains on any host, whether or not it is included."""
    before, after = persona_of(old), persona_of(new)
    if not before or not after:
        return Grant()
    base, head = (
        catalog_of([replace(each, name="imported", status="included", renamed_from=())], HOSTS)
        for each in (before, after)
    )
    return Grant.of(word for row in review(base, head).widening for word in row.gained)


def _is_older(old: Piece, new: Piece) -> bool:
    """Whether `old` is an earlier download of the persona `new`, and not just its namesake. In doubt it is not."""
    recorded, path = (PurePosixPath(str(each.values.get("source.path", ""))).parts for each in (old, new))
    if old.key.kind != PERSONA or not recorded or recorded[-len(path) :] != path[-len(recorded) :]:
        return False
    before, after = persona_of(old), persona_of(new)
    if not before or not after:
        return False
    described = before.description == after.description
    alike = before.body == after.body or any(near_repeats({"old": before.body, "new": after.body}))
    if fingerprint_of(old).read and not fingerprint_of(old).place:  # release 0.1 kept no place, and lost tools
        return alike or (described and not after.tools.beyond(before.tools))
    return described and alike and not gained(old, new).beyond(Grant.of(READERS))


def _source_parts(piece: Piece) -> Mapping[str, str]:
    """The digests of the parts that the source decides, without those that say where the piece came from."""
    return {
        part: digest for part, digest in piece.parts.items() if not is_curators(part) and not part.startswith("source")
    }


def _name_in_0_1(item: Found) -> str:
    """What release 0.1 called an agent: it left out all but Latin letters."""
    return slugify(item.called.encode("ascii", "ignore").decode()) or "agent"


def _ref(key: PieceKey) -> Ref:
    return Ref(WORKFLOW if key.kind == COMMAND else key.kind, key.name)
