"""Carry out a plan in such an order that running it again finishes it, wherever it was cut off."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from persona_catalog.install.folder import Folder
from persona_catalog.install.manifest import Entry, Manifest, dump_manifest
from persona_catalog.install.plan import Change


def apply(folder: Folder, before: Manifest, after: Manifest, changes: Sequence[Change]) -> Iterator[Change]:
    """Yield each change as it turned out. The caller holds the lock, and exhausts the iterator.

    `after` has the choices to record. Entries of `before` that no change names stay as they are.
    """
    spare = folder.path / f".{folder.prefix}-personas.tmp"
    spare.unlink(missing_ok=True)
    try:
        stored = before
        if pending := {change.filename: entry for change in changes if (entry := _pending(change))}:
            folder.path.mkdir(exist_ok=True)
            stored = replace(after, files={**before.files, **pending})
            _store(folder, spare, stored)
        files = dict(before.files)
        for planned in changes:
            change = _carry_out(folder, spare, planned)
            if change.action != "refuse":
                files.pop(change.filename, None)
                files |= {change.filename: change.entry} if change.entry else {}
            if change.entry is None and "/" in change.filename:
                with suppress(OSError):  # it stays if it holds anything else
                    (folder.path / change.filename).parent.rmdir()
            yield change
        if not files:
            folder.manifest_path.unlink(missing_ok=True)
        elif (final := replace(after, files=files)) != stored:
            _store(folder, spare, final)
    finally:
        spare.unlink(missing_ok=True)


def _pending(change: Change) -> Entry | None:
    """An entry that vouches for a file both before and after it is written. It never vouches for an edit."""
    if change.entry and change.action in ("create", "update"):
        return replace(change.entry, previous=None if change.backup else change.seen.hash)
    return None


def _carry_out(folder: Folder, spare: Path, change: Change) -> Change:
    if change.action not in ("create", "update", "remove"):
        return change
    path = folder.path / change.filename
    if change.action != "remove":
        _write(spare, change.content, path)
    if folder.look(change.filename) != change.seen:
        spare.unlink(missing_ok=True)
        return replace(change, action="refuse", reason="it changed during this run", remedy="Run the command again.")
    if change.action == "update":
        shutil.copymode(path, spare)
    if change.backup:
        names = (path.with_name(f"{path.name}.bak{f'.{number}' if number > 1 else ''}") for number in count(1))
        # A rename needs no free space, and takes along whatever an editor writes to the file after the check.
        backup = path.rename(next(name for name in names if not os.path.lexists(name)))
        change = replace(change, reason="; ".join(filter(None, (change.reason, f"your edit is kept in {backup.name}"))))
    elif change.action == "remove":
        path.unlink()
    if change.action != "remove":
        if "/" in change.filename:
            path.parent.mkdir(exist_ok=True)
        spare.replace(path)
    return change


def _store(folder: Folder, spare: Path, manifest: Manifest) -> None:
    _write(spare, dump_manifest(manifest, folder.prefix), folder.manifest_path, durable=True)
    spare.replace(folder.manifest_path)


def _write(spare: Path, content: bytes, meant_for: Path, durable: bool = False) -> None:
    try:
        with spare.open("xb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
    except OSError as error:
        error.filename = str(meant_for)  # a full disk's error names no file
        raise
