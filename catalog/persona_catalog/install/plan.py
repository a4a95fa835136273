"""What to do with each file, given its source, its entry in the manifest and what is on disk. Nothing here does I/O."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from persona_catalog.install.manifest import Entry, content_hash

Mode = Literal["export", "refresh", "cleanup"]
Action = Literal["create", "adopt", "unchanged", "update", "remove", "forget", "keep", "refuse"]

_MOVE_IT = "Move it away, then run the command again."


@dataclass(frozen=True)
class Source:
    """A wanted file."""

    content: bytes
    tools: tuple[str, ...] = ()
    asked: tuple[str, ...] = ()
    """The tools that the user's own config asks for, which need no further consent."""
    unenforced: bool = False


@dataclass(frozen=True)
class OnDisk:
    """A regular file has a `hash`, anything else that takes the name is an `obstacle`, and absence is neither."""

    hash: str | None = None
    obstacle: str | None = None


@dataclass(frozen=True)
class Step:
    """One file's fate. `entry` is what the manifest holds for it afterwards."""

    filename: str
    action: Action
    seen: OnDisk
    entry: Entry | None
    content: bytes = b""
    """What is written, or would be but for a refusal."""
    backup: bool = False
    gained: tuple[str, ...] = ()
    """Tools beyond those recorded."""
    reason: str = ""
    remedy: str = ""


def plan(
    mode: Mode,
    sources: Mapping[str, Source],
    entries: Mapping[str, Entry],
    disk: Mapping[str, OnDisk],
    allow_widening: bool = False,
) -> list[Step]:
    """A step for each file in `entries`, and for an export also for each in `sources`."""
    steps = []
    for filename in sorted({*entries, *(sources if mode == "export" else ())}):
        source, entry, seen = sources.get(filename), entries.get(filename), disk[filename]
        refusal = Step(filename, "refuse", seen, entry)
        if seen.obstacle:
            steps.append(replace(refusal, reason=f"it {seen.obstacle}", remedy=_MOVE_IT))
        elif source and mode != "cleanup":
            steps.append(_wanted(mode, refusal, source, allow_widening))
        else:
            steps.append(_gone(mode, refusal, entries[filename]))
    return steps


def _wanted(mode: Mode, step: Step, source: Source, allow_widening: bool) -> Step:
    old, found = step.entry, step.seen.hash
    new = Entry(content_hash(source.content), source.tools, source.unenforced)
    if found == new.hash:
        return replace(step, action="unchanged" if old else "adopt", entry=new)
    step = replace(step, content=source.content)
    if found and not old:
        return replace(step, reason="it exists, and the manifest does not list it", remedy=_MOVE_IT)
    edited = bool(found and old and not old.vouches_for(found))
    if edited and mode == "export":
        remedy = "Run `refresh` to back it up and update it, or rename it to keep it as your own."
        return replace(step, reason="it was edited", remedy=remedy)
    gained = () if old is None or old.tools is None else _beyond(source.tools, old.tools)
    if (unasked := _beyond(gained, source.asked)) and not allow_widening:
        reason = f"the update would give it {', '.join(unasked)}"
        return replace(step, reason=reason, remedy="To accept that, run the command again with --allow-widening.")
    action: Action = "update" if found else "create"
    return replace(step, action=action, entry=new, backup=edited, gained=gained)


def _gone(mode: Mode, step: Step, entry: Entry) -> Step:
    if step.seen.hash is None:
        return replace(step, action="forget", entry=None)
    if mode == "refresh":
        return replace(step, action="keep")
    if entry.vouches_for(step.seen.hash):
        return replace(step, action="remove", entry=None)
    remedy = "Rename it to keep it as your own, or delete it; then run the command again."
    return replace(step, reason="it was edited, so it is not removed", remedy=remedy)


def _beyond(tools: Iterable[str], held: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(tool for tool in tools if tool not in held)
