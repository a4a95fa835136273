"""What releases 0.1 and 0.2 recorded of an import, as the digests of parts that the ledger has now.

They kept digests of whole files, in a persona's `source.fingerprint` or in the ledger's `written`. From those it can
be shown that a copy was not edited, or that its source has not changed. Where neither can, each difference conflicts.
"""

import hashlib
import re
from contextlib import suppress
from typing import Any, NamedTuple

from persona_catalog.hosts import HOSTS
from persona_catalog.importing.merge import UNKNOWN, is_curators
from persona_catalog.importing.piece import TEXT, Piece
from persona_catalog.library.document import decode
from persona_catalog.library.items import PERSONA
from persona_catalog.library.model import Persona
from persona_catalog.library.persona_file import parse_persona
from persona_catalog.library.yaml_text import to_yaml
from persona_catalog.problems import ProblemError
from persona_catalog.sources.repository.item import digest

_FINGERPRINT = re.compile(rb"(?m)^( ++fingerprint:[ '\"]*+)([0-9a-f]{16})(?:-([0-9a-f]{8})-([0-9a-f]{8}))?")
_DROPPED_IN_0_1 = ("model", "dropped_tools", "dropped_keys")
_SOURCE_KEYS_IN_0_2 = ("host", "name", "dropped_keys", "dropped_tools", "needs_files")


class Fingerprint(NamedTuple):
    """Digests of what was read, of where that was, and of what was written. Release 0.1 kept only the first."""

    read: str = ""
    place: str = ""
    seal: str = ""


def fingerprint_of(piece: Piece) -> Fingerprint:
    """The fingerprint in a persona's file. It is empty for any other piece, and for a persona without one."""
    if piece.key.kind != PERSONA:
        return Fingerprint()
    found = _FINGERPRINT.search(piece.files[piece.path])
    if not found:
        return Fingerprint()
    _, read, place, seal = found.groups(b"")
    return Fingerprint(read.decode(), place.decode(), seal.decode())


def persona_of(piece: Piece) -> Persona | None:
    """A piece parsed as a persona. None if it is of another kind, or invalid."""
    if piece.key.kind != PERSONA:
        return None
    with suppress(ProblemError):
        return parse_persona(piece.files[piece.path], piece.path, "", piece.key.name, HOSTS)
    return None


def earlier_base(ours: Piece, theirs: Piece, written: str) -> dict[str, str]:
    """The digest that each part had when an earlier release copied it, or UNKNOWN where that cannot be shown."""
    if (written and digest(_text(ours)) == written) or _is_sealed(ours):
        return ours.parts
    if written and digest(_text(theirs)) == written:
        return theirs.parts
    base = dict.fromkeys({**ours.parts, **theirs.parts}, UNKNOWN)
    base |= {part: theirs.parts[part] for part in theirs.parts if part.startswith("source.") and part in ours.parts}
    # The keys that no earlier release wrote, and that the curator has not either, are the source's to add.
    for part in theirs.parts.keys() - ours.parts.keys():
        if is_curators(part) or part == "brings":
            del base[part]
    mine, new = persona_of(ours), persona_of(theirs)
    if not mine or not new:
        return base
    recorded = fingerprint_of(ours)
    owned = [part for part in base if not is_curators(part)]
    if recorded.seal and recorded.read in _digests_of_0_2(ours, new, new):
        return _as_in(theirs, base, owned)
    if recorded.seal and recorded.read in _digests_of_0_2(ours, mine, new):
        return _as_in(ours, base, owned)
    if recorded.read and not recorded.seal:
        return _base_from_0_1(base, ours, theirs, mine, new)
    return base


def _as_in(side: Piece, base: dict[str, str], parts: list[str]) -> dict[str, str]:
    """The base, with these parts set to what one side has, so that this side counts as unchanged."""
    kept = {part: was for part, was in base.items() if part not in parts}
    return kept | {part: side.parts[part] for part in parts if part in side.parts}


def _base_from_0_1(base: dict[str, str], ours: Piece, theirs: Piece, mine: Persona, new: Persona) -> dict[str, str]:
    """The base of a copy made by 0.1, which wrote a description, tools and a prompt. Other keys are the curator's."""
    base = {part: was for part, was in base.items() if is_curators(part)}
    if "requires" in theirs.parts and "requires" in ours.parts:
        base["requires"] = ours.parts["requires"]
    written = ("description", "tools", TEXT)
    if _was_made_by_0_1(ours, mine, mine):
        return base | {part: ours.parts[part] for part in written}
    if _was_made_by_0_1(ours, mine, new):
        return base | {part: theirs.parts[part] for part in ("description", TEXT)} | {"tools": ours.parts["tools"]}
    # Its tools were edited, so a host's own list must not stand in for them.
    return base | dict.fromkeys((*written, *(part for part in theirs.parts if part.startswith("native."))), UNKNOWN)


def _was_made_by_0_1(ours: Piece, mine: Persona, texts: Persona) -> bool:
    """Whether 0.1 made the copy from the description and prompt of `texts`, with the tools that it has now."""
    dropped = {key: mine.source[key] for key in _DROPPED_IN_0_1 if key in mine.source}
    off = "".join(re.findall(r'switched it off: "(.*?)"', mine.rationale))
    rest = [texts.description, list(mine.tools), dropped, off, texts.body]
    return any(digest([name, *rest]) == fingerprint_of(ours).read for name in _names(ours, texts))


def _digests_of_0_2(ours: Piece, owned: Persona, drafted: Persona) -> set[str]:
    """What 0.2 would have recorded of a draft with the source's parts from `owned`, and the decision from `drafted`."""
    raw = owned.frontmatter.data
    recorded = (persona_of(ours) or owned).source
    source = {key: recorded[key] for key in _SOURCE_KEYS_IN_0_2 if recorded.get(key)}
    keys: dict[str, Any] = {key: raw.get(key) for key in ("description", "tools", "skills", "requires")}
    keys |= {"status": drafted.status, "rationale": drafted.rationale}
    keys |= {"native": {host: dict(native.keys) for host, native in owned.native.items()}, "source": source}
    draft = {key: value for key, value in keys.items() if value}
    return {digest([name, draft, owned.body]) for name in _names(ours, drafted)}


def _names(ours: Piece, other: Persona) -> set[str]:
    """The names that a copy may have had when it was made. Earlier releases added a number to a name in use."""
    return {ours.key.name, re.sub(r"-\d+$", "", ours.key.name), other.name}


def _is_sealed(piece: Piece) -> bool:
    """Whether a persona is as 0.2 wrote it."""
    if not (seal := fingerprint_of(piece).seal):
        return False
    text = piece.files[piece.path].removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").rstrip()
    return hashlib.sha256(_FINGERPRINT.sub(rb"\1\2", text, count=1)).hexdigest()[:8] == seal


def _text(piece: Piece) -> str:
    """The text whose digest 0.2 kept in the ledger's `written`."""
    return decode(piece.files[piece.path], piece.path) if piece.files else to_yaml({piece.key.name: dict(piece.entry)})
