"""Respells what Pagefind would not find as typed. finder.js does the same to a query, and undoes it in a result."""

import re

_MARK = "\N{COMBINING LONG SOLIDUS OVERLAY}"
# Pagefind takes accents off by itself, but these letters have none to take off.
_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ß": "ss", "þ": "th", "\u0131": "i"}
_CAPITALS = {"Ø": "O", "Ł": "L", "Đ": "D", "Æ": "Ae", "Œ": "Oe", "Þ": "Th"}
# Pagefind drops the signs, which would leave a lone letter.
_LANGUAGES = {"C#": "Csharp#", "c#": "csharp#", "F#": "Fsharp#", "f#": "fsharp#", "C++": "Cpp++", "c++": "cpp++"}

SPELLINGS = {letter: plain + _MARK for letter, plain in (_LETTERS | _CAPITALS).items()} | _LANGUAGES
"""Each keeps a mark or a sign that Pagefind passes over, by which it can be undone."""

UNSPACED = "[\u3041-\u3096\u30a1-\u30fa\u30fc\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]"
"""Chinese and Japanese have no spaces. So each character is indexed as a word, and a word is sought as a phrase."""

GAP = "\N{WORD SEPARATOR MIDDLE DOT} "
"""A space that the text did not have."""

CODE_SIGN = r"""[(\[{<=,:./](?<=\S.)(?=['"]?[A-Za-z_]\w\w|(?<=[(\[<])['"]?\w)"""
"""A sign that stands between two names in code: a bracket before any name, or another sign before a longer one.

So "Node.js", "CI/CD" and "1,000" stay whole.
"""

_ASCII = bytes(range(128))
_CODE_SIGN = re.compile(CODE_SIGN)
_LANGUAGE = re.compile(r"[CcFf]#(?<!\w..)|[Cc]\+\+(?<!\w...)")
_UNSPACED_RUN = re.compile(f"{UNSPACED}+")


def respell(text: str) -> str:
    """A text as it is indexed."""
    if any(name in text for name in _LANGUAGES):
        text = _LANGUAGE.sub(lambda match: SPELLINGS[match[0]], text)
    # Taking the ASCII out first leaves little to search.
    others = text.encode(errors="replace").translate(None, _ASCII).decode()
    for letter in SPELLINGS.keys() & set(others):
        text = text.replace(letter, SPELLINGS[letter])
    if _UNSPACED_RUN.search(others):
        text = _UNSPACED_RUN.sub(lambda run: GAP + GAP.join(run[0]) + GAP, text)
    return text


def part_code(text: str) -> str:
    """A plain text with a gap between the names in its code, so that `getAll` is a word of `a.getAll(b)`."""
    return _CODE_SIGN.sub(lambda sign: sign[0] + GAP, text)
