"""The comparison that every promise about power rests on."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from persona_catalog.library.grant import Grant

SINGLE = ["read", "bash", "edit", "mcp:a/x", "mcp:a/y", "mcp:b/x", "ext:e/t", "tool:T", "delegation", "set:k=v"]
UNNAMED = ["mcp:a/other", "mcp:other/x", "ext:e/other", "tool:other", "grep"]
WORDS = st.sampled_from([*SINGLE, "mcp:a", "mcp:*", "ext:e", "tool:*", "inherit"])
GRANTS = st.builds(lambda words, out: Grant.of(words) - Grant.of(out), st.sets(WORDS), st.sets(WORDS, max_size=2))


def held(grant):
    return {word for word in (*SINGLE, *UNNAMED) if word in grant}


@given(GRANTS, GRANTS)
def test_nothing_is_beyond_another_unless_it_holds_more(one, other):
    assert bool(one.beyond(other)) or held(one) <= held(other)
    assert all(word in one and word not in other for word in one.beyond(other))


@given(GRANTS, GRANTS)
def test_a_union_holds_both_and_a_difference_none_of_the_second(one, other):
    assert held(one | other) >= held(one) | held(other)
    assert held(one - Grant(other.words)) == held(one) - held(Grant(other.words))


@given(GRANTS)
def test_its_words_give_it_back(grant):
    assert Grant.of(grant) == grant
    assert not grant.beyond(grant)


@pytest.mark.parametrize("word", ["mcp:db", "mcp:db/query", "inherit", "ext:web", "tool:Anything", "unheard-of"])
def test_what_is_not_known_counts_as_the_most_power(word):
    assert Grant.of(["read", word]).access == "extended"
