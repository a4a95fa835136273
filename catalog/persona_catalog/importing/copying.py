"""Deciding what each offer does to a catalog. Nothing is written here."""

from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Literal

from persona_catalog.importing.earlier import earlier_base, fingerprint_of
from persona_catalog.importing.ledger import Taken
from persona_catalog.importing.matching import Copies, gained
from persona_catalog.importing.merge import changes, compare, is_curators, merged
from persona_catalog.importing.offers import Offer, place_by_name
from persona_catalog.importing.piece import FILE, LICENSE, TEXT, Key, Piece
from persona_catalog.importing.yaml_edits import Change
from persona_catalog.library.folder import CATALOG_FILE

Outcome = Literal["imported", "updated", "duplicate", "skipped", "failed"]

_HAS_IT = "the catalog already has it"


@dataclass(frozen=True)
class Decision:
    offer: Offer
    key: Key
    """That of its copy."""
    outcome: Outcome
    message: str = ""
    is_edited: bool = False
    """Whether the copy differs from the offer in more than what is the curator's."""


class Copying:
    """A catalog's pieces and its ledger, as they will be."""

    def __init__(self, pieces: dict[Key, Piece], ledger: dict[Key, Taken]) -> None:
        self.pieces, self.ledger = dict(pieces), dict(ledger)
        self.settings: list[Change] = []
        """The changes to `catalog.yml`."""
        self.new: set[Key] = set()
        self._missing: set[Key] = set()
        self.copies = Copies(self.pieces, self.ledger)

    def start_source(self) -> None:
        """Take in what earlier sources have added."""
        self.copies, self._missing = Copies(self.pieces, self.ledger), set()

    def refuse(self, offer: Offer, message: str) -> Decision:
        self._missing.add(offer.key)
        return Decision(offer, offer.key, "failed", message)

    def add(self, offer: Offer) -> Decision:
        if used := next((key for key in offer.uses if key in self._missing), None):
            return self.refuse(offer, f"it uses the {used}, which could not be copied.")
        earlier = [place_by_name(offer.record.id, Key(offer.key.kind, name)) for name in offer.earlier_names]
        key = None if offer.written else self.copies.at(offer.key.kind, [*offer.record.places, *earlier])
        ours = self.pieces.get(key or offer.key) or self.pieces.get(offer.key)
        if ours is None:
            return self._import(offer)
        taken = self.ledger.get(ours.key)
        # An item of a repository has been given its copy's name already.
        if key == ours.key or (offer.written and (taken or fingerprint_of(ours).read)):
            return self._update(offer, ours, taken)
        if offer.written or ours.parts == offer.piece.parts:
            self._record(ours.key, offer)
            return Decision(offer, ours.key, "duplicate", _HAS_IT)
        if ours.key.kind == LICENSE:
            return self._add_to_license(offer, ours)
        return self.refuse(
            offer, f"the catalog has another {ours.key.kind} of this name. Rename that one, and import again."
        )

    def _add_to_license(self, offer: Offer, ours: Piece) -> Decision:
        """Two sources of one name have different licences, so the file holds both."""
        old, new = ours.files[ours.path], offer.piece.files[offer.piece.path]
        if new in old:
            return Decision(offer, ours.key, "duplicate", _HAS_IT)
        self.pieces[ours.key] = replace(ours, files={ours.path: old + b"\n" + new})
        return Decision(offer, ours.key, "updated")

    def _import(self, offer: Offer) -> Decision:
        self.pieces[offer.key] = offer.piece
        self.new.add(offer.key)
        self._record(offer.key, offer)
        if offer.piece.entry:
            self.settings.append(Change((f"{offer.key.kind}s", offer.key.name), dict(offer.piece.entry)))
        return Decision(offer, offer.key, "imported")

    def _update(self, offer: Offer, ours: Piece, taken: Taken | None) -> Decision:
        theirs = offer.piece
        if (
            taken
            and offer.written
            and taken.read == offer.record.read
            and set(taken.places).isdisjoint(offer.record.places)
        ):
            self.ledger[ours.key] = taken.model_copy(update={"places": (*taken.places, *offer.record.places)})
            return Decision(offer, ours.key, "duplicate", _HAS_IT)  # one more copy of the same original
        base = (
            taken.parts
            if taken and taken.parts is not None
            else earlier_base(ours, theirs, taken.written if taken else "")
        )
        parts, conflicts = compare(base, ours, theirs)
        if conflicts or (ours.has_frontmatter and TEXT not in ours.parts):
            named = ", ".join(
                "the text" if part in (TEXT, FILE) else f"`{part.removeprefix(FILE)}`" for part in conflicts
            )
            place = ours.path if ours.files else CATALOG_FILE
            message = f"{named} changed there and here. Make that the same in {place}, and import again."
            return Decision(offer, ours.key, "failed", message)
        piece = merged(ours, theirs, parts) if parts else ours
        if not ours.has_frontmatter:
            at = (f"{ours.key.kind}s", ours.key.name)
            self.settings += (Change((*at, *change.keys), change.value) for change in changes(theirs, parts))
        notes = [f"it gains {more}"] if parts and (more := gained(ours, piece)) else []
        is_renamed = ours.key.name in offer.earlier_names
        if is_renamed:
            del self.pieces[ours.key]
            self.ledger.pop(ours.key, None)
            piece = Piece(
                theirs.key, {str(PurePosixPath(ours.path).with_stem(theirs.key.name)): piece.files[piece.path]}
            )
            notes.append(f"it replaces `{ours.key.name}`")
        self.pieces[piece.key] = piece
        is_changed = is_renamed or any(not part.startswith("source.") for part in parts)
        self._record(piece.key, offer, keeps_revision=not parts)
        is_edited = any(not is_curators(part) for part in compare(theirs.parts, theirs, piece)[0])
        outcome: Outcome = "imported" if is_renamed else "updated" if is_changed else "duplicate"
        message = (
            "; ".join(notes)
            if is_changed
            else "it has not changed there, and your edits stay"
            if is_edited
            else _HAS_IT
        )
        return Decision(offer, piece.key, outcome, message, is_edited)

    def _record(self, key: Key, offer: Offer, keeps_revision: bool = False) -> None:
        taken = self.ledger.get(key)
        if keeps_revision and taken and taken.parts == offer.piece.parts and {*offer.record.places} <= {*taken.places}:
            return
        self.ledger[key] = offer.record.model_copy(update={"parts": offer.piece.parts})
