"""Carry out a plan in such an order that running it again finishes it, wherever it was cut off."""

import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from persona_catalog.install.folder import Folder
from persona_catalog.install.manifest import Entry, Manifest, dump_manifest
from persona_catalog.install.plan import Step


def apply(folder: Folder, before: Manifest, after: Manifest, steps: Sequence[Step]) -> Iterator[Step]:
    """Yield each step as it turned out. The caller holds the lock, and exhausts the iterator.

    `after` has the choices to record. Entries of `before` that no step names stay as they are.
    """
    spare = folder.path / f".{folder.prefix}-personas.tmp"
    spare.unlink(missing_ok=True)
    try:
        stored = before
        if pending := {step.filename: entry for step in steps if (entry := _pending(step))}:
            folder.path.mkdir(exist_ok=True)
            stored = replace(after, files={**before.files, **pending})
            _store(folder, spare, stored)
        files = dict(before.files)
        for planned in steps:
            step = _carry_out(folder, spare, planned)
            if step.action != "refuse":
                files.pop(step.filename, None)
                files |= {step.filename: step.entry} if step.entry else {}
            yield step
        if not files:
            folder.manifest_path.unlink(missing_ok=True)
        elif (final := replace(after, files=files)) != stored:
            _store(folder, spare, final)
    finally:
        spare.unlink(missing_ok=True)


def _pending(step: Step) -> Entry | None:
    """An entry that vouches for a file both before and after it is written. It never vouches for an edit."""
    if step.entry and step.action in ("create", "update"):
        return replace(step.entry, previous=None if step.backup else step.seen.hash)
    return None


def _carry_out(folder: Folder, spare: Path, step: Step) -> Step:
    if step.action not in ("create", "update", "remove"):
        return step
    path = folder.path / step.filename
    if step.action != "remove":
        _write(spare, step.content, path)
    if folder.look(step.filename) != step.seen:
        spare.unlink(missing_ok=True)
        return replace(step, action="refuse", reason="it changed during this run", remedy="Run the command again.")
    if step.action == "remove":
        path.unlink()
        return step
    if step.action == "update":
        shutil.copymode(path, spare)
    if step.backup:
        names = (path.with_name(f"{path.name}.bak{f'.{number}' if number > 1 else ''}") for number in count(1))
        # A rename needs no free space, and takes along whatever an editor writes to the file after the check.
        backup = path.rename(next(name for name in names if not os.path.lexists(name)))
        step = replace(step, reason=f"your edit is kept in {backup.name}")
    spare.replace(path)
    return step


def _store(folder: Folder, spare: Path, manifest: Manifest) -> None:
    _write(spare, dump_manifest(manifest), folder.manifest_path, durable=True)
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
