"""A diff is true, and as short as one can be."""

import difflib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from persona_catalog.linediff import opcodes, unified

lines = st.lists(st.sampled_from(["", "a", "b", "c", "a b"]), max_size=14)


def most_shared(old, new):
    row = [0] * (len(new) + 1)
    for line in old:
        above, row = row, [0]
        for index, other in enumerate(new):
            row.append(above[index] + 1 if line == other else max(above[index + 1], row[-1]))
    return row[-1]


@given(lines, lines)
def test_the_steps_cover_both_sides_and_keep_all_that_can_be_kept(old, new):
    steps = opcodes(old, new)
    assert [line for _, start, end, _, _ in steps for line in old[start:end]] == old
    assert [line for _, _, _, start, end in steps for line in new[start:end]] == new
    kept = [(old[a:b], new[c:d]) for kind, a, b, c, d in steps if kind == "equal"]
    assert all(before == after for before, after in kept)
    assert sum(len(before) for before, _ in kept) == most_shared(old, new)


@given(st.sets(st.integers(0, 20)), st.sets(st.integers(0, 20)), st.integers(0, 3))
def test_where_only_one_diff_is_possible_it_is_difflibs(removed, added, context):
    old, new = ([str(number) for number in range(21) if number not in absent] for absent in (added, removed))
    theirs = list(difflib.unified_diff(old, new, n=context, lineterm=""))[2:]
    assert [re.sub(r",1\b", "", line) for line in unified(old, new, context)] == theirs
    assert opcodes(old, new) == difflib.SequenceMatcher(None, old, new).get_opcodes()


@pytest.mark.parametrize("size", [10, 1100, 200_000])
def test_a_line_added_at_the_top_is_one_change_though_it_stands_further_down(size):
    old = [f"Line {number}" for number in range(size)]
    assert list(unified(old, [old[-1], *old], 0)) == ["@@ -0,0 +1,1 @@", f"+{old[-1]}"]


def test_a_line_moved_across_a_long_prompt_is_two_changes():
    old = [f"Line {number}" for number in range(5000)]
    assert [line for line in unified(old, [old[-1], *old[:-1]], 0) if line[0] != "@"] == ["+Line 4999", "-Line 4999"]
