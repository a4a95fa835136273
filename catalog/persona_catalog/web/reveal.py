"""Hidden characters in a finished page, spelled out so that a visitor sees all that a model would read."""

import re
from bisect import bisect
from itertools import accumulate

from persona_catalog.library.hidden import escapes, split_hidden

# Where no element can stand: in a tag, and in the elements that hold only text.
_NO_ELEMENTS = re.compile(r"<(title|option|textarea|script|style)\b.*?</\1>|<[^<>]*>", re.DOTALL)


def reveal(html: str) -> str:
    """`html` with each run of hidden characters spelled out, and marked wherever an element can stand."""
    parts = split_hidden(html)
    if len(parts) == 1:
        return html
    edges = [edge for markup in _NO_ELEMENTS.finditer(html) for edge in markup.span()]
    ends = list(accumulate(map(len, parts)))
    for index in range(1, len(parts), 2):
        is_in_markup = bisect(edges, ends[index - 1]) % 2 == 1
        parts[index] = escapes(parts[index]) if is_in_markup else _mark(parts[index])
    return "".join(parts)


def _mark(run: str) -> str:
    """A run as an element. site.js turns `data-codes` back into the characters, for Copy and Download."""
    codes = " ".join(str(ord(character)) for character in run)
    return f'<mark class="hidden-text" title="Invisible in the file" data-codes="{codes}">{escapes(run)}</mark>'
