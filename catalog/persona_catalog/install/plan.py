"""What to do with each file of a folder, given what is wanted, the manifest and the disk. Nothing here does I/O."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from persona_catalog.install.manifest import Entry
from persona_catalog.library.grant import Bounds, Grant

Mode = Literal["export", "refresh", "sync", "cleanup"]
"""`sync` adds and removes as `export` does, and backs up an edit as `refresh` does."""
Action = Literal["create", "adopt", "unchanged", "update", "remove", "forget", "keep", "refuse"]

_MOVE_IT = "Move it away, then run the command again."
_NOTHING = Grant()


@dataclass(frozen=True)
class Wanted:
    """A file that should be there."""

    content: bytes
    entry: Entry
    consented: Grant = _NOTHING
    """What the user has asked for, so that gaining it needs no flag."""
    formerly: tuple[str, ...] = ()
    """The file names that it takes over from."""


@dataclass(frozen=True)
class OnDisk:
    """A regular file has a `hash`, anything else that takes the name is an `obstacle`, and absence is neither."""

    hash: str | None = None
    obstacle: str | None = None
    content: bytes = field(default=b"", compare=False, repr=False)


@dataclass(frozen=True)
class Change:
    """One file's fate. `entry` is what the manifest holds for it afterwards."""

    filename: str
    action: Action
    seen: OnDisk
    entry: Entry | None
    content: bytes = b""
    """What is written, or would be but for a refusal."""
    backup: bool = False
    gained: Grant = _NOTHING
    reason: str = ""
    remedy: str = ""

    @property
    def leaves_file(self) -> bool:
        return self.action == "create" or (self.seen != OnDisk() and self.action != "remove")


@dataclass(frozen=True)
class Planner:
    mode: Mode
    entries: Mapping[str, Entry]
    look: Callable[[str], OnDisk]
    read: Callable[[bytes], Bounds | None] = lambda content: None
    """What a file's content grants; None if it sets no limit."""
    allow_widening: bool = False

    def plan(self, wanted: Mapping[str, Wanted], withdrawn: Collection[str] = ()) -> list[Change]:
        """A change for each of `entries`, and each `wanted` file that this mode writes. Removals come last.

        A refresh keeps a file that is no longer wanted, unless it is `withdrawn`.
        """
        changes: dict[str, Change] = {}
        for filename, file in wanted.items():
            formers = [name for name in file.formerly if name in self.entries and name not in wanted]
            if self.mode != "refresh" or filename in self.entries or formers:
                change = changes[filename] = self._wanted(filename, file, formers)
                changes |= {name: self._renamed(name, change) for name in formers}
        for filename in self.entries.keys() - changes.keys():
            changes[filename] = self._unwanted(filename, self.mode != "refresh" or filename in withdrawn)
        return sorted(changes.values(), key=lambda change: (change.action == "remove", change.filename))

    def _wanted(self, filename: str, file: Wanted, formers: list[str]) -> Change:
        old, seen = self.entries.get(filename), self.look(filename)
        if seen.hash == file.entry.hash:
            return Change(filename, "unchanged" if old else "adopt", seen, file.entry)
        refusal = Change(filename, "refuse", seen, old, file.content)
        if seen.obstacle:
            return replace(refusal, reason=f"it {seen.obstacle}", remedy=_MOVE_IT)
        if seen.hash and not old:
            return replace(refusal, reason="it exists, and the manifest does not list it", remedy=_MOVE_IT)
        earlier, found = (self.entries[formers[0]], self.look(formers[0])) if formers and not old else (old, seen)
        edited = _is_edited(earlier, found)
        if edited and self.mode == "export":
            remedy = "Run `refresh` to back it up and update it, or rename it to keep it as your own."
            return replace(refusal, reason=f"{'it' if old else formers[0]} was edited", remedy=remedy)
        gained = self._gained(file, earlier, found, edited)
        restored = self._restored(file, found).beyond(gained) if edited else _NOTHING
        if (unasked := gained.beyond(file.consented) | restored) and not self.allow_widening:
            reason = f"the update would give it {unasked}" + (", which your edit took away" if restored else "")
            remedy = "To accept that, run the command again with --allow-widening."
            can_keep = edited and self.mode != "sync"  # which reads no config that may set `tools`
            return replace(
                refusal, reason=reason, remedy=remedy + (" To keep the limit, set `tools` in config." * can_keep)
            )
        action: Action = "update" if seen.hash else "create"
        return Change(filename, action, seen, file.entry, file.content, edited and bool(old), gained | restored)

    def _gained(self, file: Wanted, earlier: Entry | None, found: OnDisk, edited: bool) -> Grant:
        """What the new file holds beyond the last one that we wrote."""
        if not earlier or earlier.tools is None or file.entry.tools is None:
            return _NOTHING
        # A run that was cut off recorded the tools that it meant to give, and not those that the file has.
        cut_off = self.read(found.content) if found.hash and found.hash == earlier.previous else None
        gained = file.entry.tools.beyond(cut_off.most if cut_off else earlier.tools)
        # The file itself may show more than a manifest of an earlier release recorded.
        held = self.read(found.content) if gained and found.hash and not edited else None
        return Grant.of(word for word in gained if word not in held.most) if held else gained

    def _restored(self, file: Wanted, found: OnDisk) -> Grant:
        """What the new file holds beyond the user's edit."""
        theirs, ours = self.read(found.content), self.read(file.content)
        return ours.least.beyond(theirs.least) | ours.most.beyond(theirs.most) if theirs and ours else _NOTHING

    def _renamed(self, filename: str, successor: Change) -> Change:
        change, reason = self._unwanted(filename, successor.action != "refuse"), f"renamed to {successor.filename}"
        if change.action == "refuse" and self.mode != "export" and not change.seen.obstacle:
            return Change(filename, "remove", change.seen, None, backup=True, reason=reason)
        if change.action == "forget" and successor.action == "refuse":  # its entry is what the refusal rests on
            change = replace(change, action="keep", entry=self.entries[filename])
        return change if change.action == "refuse" else replace(change, reason=reason)

    def _unwanted(self, filename: str, remove: bool) -> Change:
        entry, seen = self.entries[filename], self.look(filename)
        if seen.obstacle:
            return Change(filename, "refuse", seen, entry, reason=f"it {seen.obstacle}", remedy=_MOVE_IT)
        if seen.hash is None:
            return Change(filename, "forget", seen, None)
        if not remove:
            return Change(filename, "keep", seen, entry)
        if _is_edited(entry, seen):
            remedy = "Rename it to keep it as your own, or delete it; then run the command again."
            return Change(filename, "refuse", seen, entry, reason="it was edited, so it is not removed", remedy=remedy)
        return Change(filename, "remove", seen, None)


def _is_edited(entry: Entry | None, seen: OnDisk) -> bool:
    return bool(entry and seen.hash and not entry.vouches_for(seen.hash))
