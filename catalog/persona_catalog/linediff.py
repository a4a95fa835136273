"""Differences between two lists of lines, in time that stays near linear."""

import difflib
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

_MAX_MATCHED_LINES = 1000  # difflib is quadratic


class Matcher(difflib.SequenceMatcher[str]):
    """Past a size, each new line is paired with its next equal: a true diff, if not always the shortest."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__(None, old, new)
        self.old, self.new = old, new

    def get_matching_blocks(self) -> list[difflib.Match]:
        if max(len(self.old), len(self.new)) <= _MAX_MATCHED_LINES:
            return super().get_matching_blocks()
        blocks: list[difflib.Match] = []
        for before, after in _pairs(self.old, self.new):
            if blocks and (blocks[-1].a + blocks[-1].size, blocks[-1].b + blocks[-1].size) == (before, after):
                blocks[-1] = blocks[-1]._replace(size=blocks[-1].size + 1)
            else:
                blocks.append(difflib.Match(before, after, 1))
        return [*blocks, difflib.Match(len(self.old), len(self.new), 0)]


def unified(old: Sequence[str], new: Sequence[str], context: int) -> Iterator[str]:
    """Hunks, each an `@@` line and then lines that start with `+`, `-` or a space."""
    for hunk in Matcher(old, new).get_grouped_opcodes(context) if old != new else ():
        yield f"@@ -{_span(hunk[0][1], hunk[-1][2])} +{_span(hunk[0][3], hunk[-1][4])} @@"
        for kind, start, end, new_start, new_end in hunk:
            yield from (f"{' ' if kind == 'equal' else '-'}{line}" for line in old[start:end])
            yield from (f"+{line}" for line in new[new_start:new_end] if kind != "equal")


def _span(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _pairs(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    places: defaultdict[str, deque[int]] = defaultdict(deque)
    for index, line in enumerate(old):
        places[line].append(index)
    done = 0
    for index, line in enumerate(new):
        ahead = places[line]
        while ahead and ahead[0] < done:
            ahead.popleft()
        # A blank line has equals everywhere, so it may not skip ahead.
        if ahead and (line.strip() or ahead[0] == done):
            yield ahead[0], index
            done = ahead[0] + 1
