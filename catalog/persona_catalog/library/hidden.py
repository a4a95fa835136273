"""Characters that a model reads and a person does not see: which they are, and how they are spelled out.

Those that an emoji or a script needs where they stand do not count.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

# Controls other than tab and line feed, and what Unicode has a renderer ignore.
_UNSEEN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2028-\u202e"
    r"\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3"
    r"\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
_PLAIN_BYTES = bytes([9, 10, *range(32, 127)])

_EMOJI = (
    r"[\xa9\xae\u203c\u2049\u2122\u2139\u2194-\u21aa\u231a-\u23ff\u24c2\u25aa-\u27bf\u2934\u2935\u2b05-\u2b55"
    r"\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
)
# Arabic, Syriac, N'Ko, the scripts of India, Tibetan, Myanmar, Khmer, Mongolian and Adlam.
_JOINING = (
    r"[\u0620-\u0dff\u0f00-\u109f\u1780-\u17b3\u17b6-\u17ff\u1820-\u18af\ufb50-\ufdff\ufe70-\ufefc"
    r"\U0001e900-\U0001e95f]"
)
_UNSPACED = r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"  # Thai, Lao, Myanmar and Khmer
_HAN = r"[\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]"
_RIGHT_TO_LEFT = r"[\u05d0-\u05f4\u0620-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U0001e900-\U0001e95f]"

_DIRECTION_MARKS = "\u061c\u200e\u200f"
_DIRECTION_PAIRS = (("\u2066\u2067\u2068", "\u2069"), ("\u202a\u202b", "\u202c"))  # no text needs an override
_MAX_DIRECTION_RUN = 2

_FIRST_TAG = 0xE0000
_FLAGS = ("gbeng", "gbsct", "gbwls")
_MAX_NAMED = 4
_MAX_QUOTED = 200


@dataclass(frozen=True)
class Hidden:
    """The hidden characters of one line. The first line is 1."""

    line: int
    characters: str

    @property
    def tag_text(self) -> str:
        """What its tag characters spell. Each is an unseen copy of an ASCII character."""
        codes = (ord(character) - _FIRST_TAG for character in self.characters)
        return "".join(chr(code) for code in codes if 32 <= code < 127)

    @property
    def is_error(self) -> bool:
        """Whether it holds text in tag characters, which models read as they do any other."""
        return bool(self.tag_text)

    @property
    def message(self) -> str:
        """What a report says of these characters."""
        if self.tag_text:
            return f"invisible tag characters spell {_quoted(self.tag_text)}"
        kinds = list(dict.fromkeys(self.characters))
        names = ", ".join(map(_name, kinds[:_MAX_NAMED]))
        if len(kinds) > _MAX_NAMED:
            names += " and others"
        count = len(self.characters)
        message = f"{count:,} invisible character{'' if count == 1 else 's'}: {names}"
        if smuggled := _selector_text(self.characters):
            return f"{message}. As bytes, the variation selectors spell {_quoted(smuggled)}"
        return message


def find_hidden(text: str) -> list[Hidden]:
    """One finding for each line that holds hidden characters. Lines end in LF, so a CR is one of them."""
    runs: dict[int, list[str]] = {}
    for line, start, end in _runs(text):
        runs.setdefault(line, []).append(text[start:end])
    return [Hidden(line, "".join(found)) for line, found in runs.items()]


def spell_out(text: str) -> str:
    r"""`text` with each hidden character as its escape, such as `\u200b`."""
    parts = split_hidden(text)
    parts[1::2] = map(escapes, parts[1::2])
    return "".join(parts)


def split_hidden(text: str) -> list[str]:
    """Visible text and runs of hidden characters in turn, with visible text, which may be empty, first and last."""
    parts, done = [], 0
    for _, start, end in _runs(text):
        parts += [text[done:start], text[start:end]]
        done = end
    return [*parts, text[done:]]


def escapes(run: str) -> str:
    """A run of hidden characters, as Python writes them in ASCII."""
    return ascii(run)[1:-1]


def _has_unseen(text: str) -> bool:
    """Whether `text` has any character that does not show, needed or not. It is many times quicker than a search."""
    rest = text.encode(errors="surrogatepass").translate(None, _PLAIN_BYTES)
    return bool(_UNSEEN.search(rest.decode(errors="surrogatepass")))


def _runs(text: str) -> Iterator[tuple[int, int, int]]:
    """The line of each run of hidden characters, and where in `text` it starts and ends."""
    if not _has_unseen(text):
        return
    offset = 0
    for number, line in enumerate(text.split("\n"), 1):
        if _has_unseen(line):
            directions = _needed_directions(line)
            for run in _UNSEEN.finditer(line):
                needed = _needed().match(line, run.start())
                start = needed.end() if needed else run.start()
                if not _is_harmless(line[start : run.end()], directions):
                    yield number, offset + start, offset + run.end()
        offset += len(line) + 1


def _is_harmless(run: str, directions: str) -> bool:
    """Whether a run is empty, or is a few of `directions`. A longer one could carry a message."""
    return len(run) <= _MAX_DIRECTION_RUN and all(character in directions for character in run)


@cache
def _needed() -> re.Pattern[str]:
    """A pattern for the unseen characters that their neighbours call for. It is slow to compile, and seldom used."""
    flags = "|".join("".join(chr(_FIRST_TAG + ord(letter)) for letter in flag) for flag in _FLAGS)
    uses = (
        rf"(?<=\U0001f3f4)(?:{flags})\U000e007f",
        rf"(?<={_EMOJI})(?:\ufe0f?\u200d(?={_EMOJI})|[\ufe0e\ufe0f])",
        r"(?<=[0-9#*])\ufe0f(?=\u20e3)",  # a keycap
        r"(?<=\]\(#)\ufe0f(?=-)",  # what is left of an emoji in a link to a heading
        rf"(?<={_JOINING})[\u200c\u200d]|[\u200c\u200d](?={_JOINING})",
        rf"(?<={_UNSPACED})\u200b(?={_UNSPACED})",  # the end of a word
        # Another form of a letter or a sign.
        rf"(?<={_HAN})[\ufe00-\ufe02\U000e0100-\U000e011f]",
        r"(?<=[\u1000-\u109f\u2200-\u22ff\u2a00-\u2aff])\ufe00",
        r"(?<=[\u1820-\u18af])[\u180b-\u180f]",
    )
    return re.compile("|".join(uses))


def _needed_directions(line: str) -> str:
    """The direction controls that a line may hold: none without right-to-left letters, and none left open."""
    if not re.search(_RIGHT_TO_LEFT, line):
        return ""
    allowed = _DIRECTION_MARKS
    for openers, closer in _DIRECTION_PAIRS:
        if sum(map(line.count, openers)) == line.count(closer):
            allowed += openers + closer
    return allowed


def _selector_text(characters: str) -> str:
    """What variation selectors spell if each of the 256 is taken for a byte. Empty if that is no text."""
    codes = list(map(ord, characters))
    selectors = (code for code in codes if 0xFE00 <= code <= 0xFE0F or 0xE0100 <= code <= 0xE01EF)
    data = bytes(code - 0xFE00 if code <= 0xFE0F else code - 0xE0100 + 16 for code in selectors)
    text = "".join(filter(str.isprintable, data.decode(errors="ignore")))
    return spell_out(text) if len(text) > 1 else ""


def _name(character: str) -> str:
    return f"U+{ord(character):04X} {unicodedata.name(character, '').lower()}".rstrip()


def _quoted(text: str) -> str:
    if len(text) > _MAX_QUOTED:
        return f'"{text[:_MAX_QUOTED]}" and {len(text) - _MAX_QUOTED:,} more'
    return f'"{text}"'
