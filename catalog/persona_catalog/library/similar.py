"""Texts that are nearly the same, found without comparing every pair."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping

_SHARED = 0.8
_KEYS = 12
_KEPT = 6


def near_repeats(texts: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each name whose text shares four fifths of its words with an earlier one, and that earlier name.

    Two such texts must share one of their rarest words, so each is compared only with the last few that did.
    """
    words = {name: frozenset(re.findall(r"[\w+#]+", text.lower())) for name, text in texts.items()}
    frequency = Counter(word for held in words.values() for word in held)
    first: dict[frozenset[str], str] = {}
    recent: defaultdict[str, deque[str]] = defaultdict(lambda: deque(maxlen=_KEPT))
    for name, held in words.items():
        if held and (same := first.setdefault(held, name)) != name:
            yield name, same
            continue
        rarest = sorted(held, key=lambda word: (frequency[word], word))[: min(_KEYS, len(held) // 5 + 1)]
        earlier = (other for word in rarest for other in recent[word])
        if near := next((other for other in earlier if _alike(held, words[other])), None):
            yield name, near
        for word in rarest:
            recent[word].append(name)


def _alike(one: frozenset[str], other: frozenset[str]) -> bool:
    shared = len(one & other)
    return shared >= _SHARED * (len(one) + len(other) - shared)
