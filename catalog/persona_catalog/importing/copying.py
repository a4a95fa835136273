"""Deciding what each offer does to a catalog. Nothing is written here."""

from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Literal

from persona_catalog.importing.ledger import LedgerEntry
from persona_catalog.importing.matching import Copies, gained
from persona_catalog.importing.merge import compare_parts, is_curators, key_edits, merged
from persona_catalog.importing.offers import Offer, place_by_name
from persona_catalog.importing.old_records import earlier_base, fingerprint_of
from persona_catalog.importing.piece import FILE, LICENSE, TEXT, Piece, PieceKey
from persona_catalog.importing.yaml_edits import YamlEdit

Outcome = Literal["imported", "updated", "duplicate", "skipped", "failed"]

_HAS_IT = "the catalog already has it"


@dataclass(frozen=True)
class Decision:
    """What an import does with one offer."""

    offer: Offer
    key: PieceKey
    """The key of its copy in the catalog."""
    outcome: Outcome
    message: str = ""
    is_edited: bool = False
    """Whether the copy differs from the offer in more than what is the curator's."""


class Copying:
    """A catalog's pieces and its ledger, as they will be after the offers that have been added so far."""

    def __init__(self, pieces: dict[PieceKey, Piece], ledger: dict[PieceKey, LedgerEntry]) -> None:
        self.pieces = dict(pieces)
        self.ledger = dict(ledger)
        self.settings_edits: list[YamlEdit] = []
        """The changes to `catalog.yml`."""
        self.new: set[PieceKey] = set()
        self._missing: set[PieceKey] = set()
        self.copies = Copies(self.pieces, self.ledger)

    def start_source(self) -> None:
        """Get ready for the next source, whose offers are also matched with what earlier sources have added."""
        self.copies = Copies(self.pieces, self.ledger)
        self._missing = set()

    def refuse(self, offer: Offer, message: str) -> Decision:
        """Fail an offer, and with it each later offer of this source that uses it."""
        self._missing.add(offer.key)
        return Decision(offer, offer.key, "failed", message)

    def add(self, offer: Offer) -> Decision:
        """Decide whether an offer is new, an update of its copy, a duplicate or a clash, and apply that in memory."""
        if used := next((key for key in offer.uses if key in self._missing), None):
            return self.refuse(offer, f"it uses the {used}, which could not be copied.")
        earlier = [place_by_name(offer.record.id, PieceKey(offer.key.kind, name)) for name in offer.earlier_names]
        key = None if offer.written else self.copies.at(offer.key.kind, [*offer.record.places, *earlier])
        ours = self.pieces.get(key or offer.key) or self.pieces.get(offer.key)
        if ours is None:
            return self._import(offer)
        entry = self.ledger.get(ours.key)
        # An item of a repository has been given its copy's name already.
        if key == ours.key or (offer.written and (entry or fingerprint_of(ours).read)):
            return self._update(offer, ours, entry)
        if offer.written or ours.parts == offer.piece.parts:
            self._record(ours.key, offer)
            return Decision(offer, ours.key, "duplicate", _HAS_IT)
        if ours.key.kind == LICENSE:
            return self._add_to_license(offer, ours)
        return self.refuse(
            offer, f"the catalog has another {ours.key.kind} of this name. Rename that one, and import again."
        )

    def _add_to_license(self, offer: Offer, ours: Piece) -> Decision:
        """Append a licence to the one of the same name, unless it is in there. Two sources may share a name."""
        old, new = ours.files[ours.path], offer.piece.files[offer.piece.path]
        if new in old:
            return Decision(offer, ours.key, "duplicate", _HAS_IT)
        self.pieces[ours.key] = replace(ours, files={ours.path: old + b"\n" + new})
        return Decision(offer, ours.key, "updated")

    def _import(self, offer: Offer) -> Decision:
        """Add an offer that has no copy yet."""
        self.pieces[offer.key] = offer.piece
        self.new.add(offer.key)
        self._record(offer.key, offer)
        if offer.piece.entry:
            self.settings_edits.append(YamlEdit((f"{offer.key.kind}s", offer.key.name), dict(offer.piece.entry)))
        return Decision(offer, offer.key, "imported")

    def _update(self, offer: Offer, ours: Piece, entry: LedgerEntry | None) -> Decision:
        """Merge the source's changes into its copy. The offer fails if both sides have changed the same part."""
        theirs = offer.piece
        if entry and _is_same_original_elsewhere(offer, entry):
            self.ledger[ours.key] = entry.model_copy(update={"places": (*entry.places, *offer.record.places)})
            return Decision(offer, ours.key, "duplicate", _HAS_IT)
        if entry and entry.parts is not None:
            base = entry.parts
        else:
            base = earlier_base(ours, theirs, entry.written if entry else "")
        parts, conflicts = compare_parts(base, ours, theirs)
        if conflicts or (ours.has_frontmatter and TEXT not in ours.parts):
            return Decision(offer, ours.key, "failed", _conflict_message(ours, conflicts))

        piece = merged(ours, theirs, parts) if parts else ours
        if not ours.has_frontmatter:
            at = (f"{ours.key.kind}s", ours.key.name)
            self.settings_edits += (YamlEdit((*at, *edit.keys), edit.value) for edit in key_edits(theirs, parts))
        notes = []
        if parts and (more := gained(ours, piece)):
            notes.append(f"it gains {more}")
        is_renamed = ours.key.name in offer.earlier_names
        if is_renamed:
            del self.pieces[ours.key]
            self.ledger.pop(ours.key, None)
            path = str(PurePosixPath(ours.path).with_stem(theirs.key.name))
            piece = Piece(theirs.key, {path: piece.files[piece.path]})
            notes.append(f"it replaces `{ours.key.name}`")
        self.pieces[piece.key] = piece
        self._record(piece.key, offer, keeps_revision=not parts)

        differing, _ = compare_parts(theirs.parts, theirs, piece)
        is_edited = any(not is_curators(part) for part in differing)
        if is_renamed:
            return Decision(offer, piece.key, "imported", "; ".join(notes), is_edited)
        if any(not part.startswith("source.") for part in parts):
            return Decision(offer, piece.key, "updated", "; ".join(notes), is_edited)
        message = "it has not changed there, and your edits stay" if is_edited else _HAS_IT
        return Decision(offer, piece.key, "duplicate", message, is_edited)

    def _record(self, key: PieceKey, offer: Offer, keeps_revision: bool = False) -> None:
        """Enter an offer in the ledger. With `keeps_revision`, an entry that says the same stays as it is."""
        entry = self.ledger.get(key)
        if keeps_revision and entry and entry.parts == offer.piece.parts and {*offer.record.places} <= {*entry.places}:
            return
        self.ledger[key] = offer.record.model_copy(update={"parts": offer.piece.parts})


def _is_same_original_elsewhere(offer: Offer, entry: LedgerEntry) -> bool:
    """Whether an offer is the original that the ledger has, found at a place that the ledger does not list."""
    if not offer.written or entry.read != offer.record.read:
        return False
    return set(entry.places).isdisjoint(offer.record.places)


def _conflict_message(ours: Piece, conflicts: list[str]) -> str:
    named = ", ".join("the text" if part in (TEXT, FILE) else f"`{part.removeprefix(FILE)}`" for part in conflicts)
    return f"{named} changed there and here. Make that the same in {ours.path}, and import again."
