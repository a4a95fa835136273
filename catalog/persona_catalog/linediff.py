"""The shortest difference between two lists of lines."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Literal

Opcode = tuple[Literal["equal", "replace", "delete", "insert"], int, int, int, int]


def opcodes(old: Sequence[str], new: Sequence[str]) -> list[Opcode]:
    """The steps that turn `old` into `new`, as difflib gives them: a kind, a span of `old` and a span of `new`."""
    steps: list[Opcode] = []
    old_done = new_done = 0
    for old_start, new_start, size in _shared_blocks(old, new):
        if old_done < old_start and new_done < new_start:
            steps.append(("replace", old_done, old_start, new_done, new_start))
        elif old_done < old_start:
            steps.append(("delete", old_done, old_start, new_done, new_start))
        elif new_done < new_start:
            steps.append(("insert", old_done, old_start, new_done, new_start))
        old_done, new_done = old_start + size, new_start + size
        if size:
            steps.append(("equal", old_start, old_done, new_start, new_done))
    return steps


def unified(old: Sequence[str], new: Sequence[str], context: int) -> Iterator[str]:
    """Hunks, each an `@@` line and then lines that start with `+`, `-` or a space."""
    for changes in _hunks(opcodes(old, new), context):
        _, old_first, _, new_first, _ = changes[0]
        _, _, old_last, _, new_last = changes[-1]
        before = min(context, old_first)
        after = min(context, len(old) - old_last)
        yield f"@@ -{_span(old_first - before, old_last + after)} +{_span(new_first - before, new_last + after)} @@"
        done = old_first - before
        for _, start, end, new_start, new_end in changes:
            yield from (f" {line}" for line in old[done:start])
            yield from (f"-{line}" for line in old[start:end])
            yield from (f"+{line}" for line in new[new_start:new_end])
            done = end
        yield from (f" {line}" for line in old[done : done + after])


def _shared_blocks(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int]]:
    """Where each run of kept lines starts in `old` and in `new`, and its length. An empty one marks the ends."""
    blocks: list[tuple[int, int, int]] = []
    old_start = new_start = size = 0
    for old_index, new_index in _kept_lines(old, new):
        if (old_index, new_index) != (old_start + size, new_start + size):
            blocks.append((old_start, new_start, size))
            old_start, new_start, size = old_index, new_index, 0
        size += 1
    return [*blocks, (old_start, new_start, size), (len(old), len(new), 0)]


def _kept_lines(old: Sequence[str], new: Sequence[str]) -> Iterable[tuple[int, int]]:
    """The index in `old` and in `new` of each line of a longest common subsequence."""
    if old == new:
        return ((index, index) for index in range(len(old)))
    # The search takes time for each pair of lines, so those that only one side has are left out of it.
    numbers = {line: number for number, line in enumerate(sorted(set(old) & set(new)))}
    if not numbers:
        return ()
    from rapidfuzz.distance import Indel

    old_places = [index for index, line in enumerate(old) if line in numbers]
    new_places = [index for index, line in enumerate(new) if line in numbers]
    edits = Indel.editops([numbers[old[index]] for index in old_places], [numbers[new[index]] for index in new_places])
    return (
        (old_places[block.a + offset], new_places[block.b + offset])
        for block in edits.as_matching_blocks()
        for offset in range(block.size)
    )


def _hunks(steps: Sequence[Opcode], context: int) -> list[list[Opcode]]:
    """The changes, in groups whose lines of context would touch."""
    hunks: list[list[Opcode]] = []
    for step in steps:
        if step[0] == "equal":
            continue
        if hunks and step[1] - hunks[-1][-1][2] <= 2 * context:
            hunks[-1].append(step)
        else:
            hunks.append([step])
    return hunks


def _span(start: int, end: int) -> str:
    """A range of lines as an `@@` line gives it. It counts from 1, and an empty range names the line before it."""
    first = start + 1 if end > start else start
    return f"{first},{end - start}"


def lines_of(content: bytes) -> list[str]:
    """A file's lines, for comparing. A file that is not text becomes one line with its size and hash."""
    if not content:
        return []
    if b"\0" not in content:
        with suppress(UnicodeDecodeError):
            return content.decode().replace("\r\n", "\n").removesuffix("\n").split("\n")
    return [f"({len(content):,} bytes that are not text, SHA-256 {hashlib.sha256(content).hexdigest()[:12]})"]
