"""The signs that a host expands in a command's text, and that text in words which every other host can follow."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

REQUEST = "{input}"

_FENCED = re.compile(r"(?ms)(^[ \t]*```.*?(?:^[ \t]*```|\Z))")


@dataclass(frozen=True)
class Syntax:
    """The signs that one host expands.

    A pattern is None where the host has no such sign. Its last group that matched is its content.
    """

    request: re.Pattern[str] | None = None
    word: re.Pattern[str] | None = None
    """One word of the request, by its number."""
    first_word: int = 1
    """The number of the first."""
    inline: re.Pattern[str] | None = None
    """A command that the host runs, to put its output in the text."""
    attached: re.Pattern[str] | None = None
    """A file outside the project that the host reads into the text."""

    def inline_commands(self, text: str) -> list[str]:
        """The commands in a text that the host would run."""
        return _contents(self.inline, text) if "!" in text else []

    def attached_files(self, text: str) -> list[str]:
        """The files outside the project that the host would read into a text."""
        return _contents(self.attached, text) if "@" in text else []

    def translate(self, text: str, names: Sequence[str] = ()) -> str:
        """The text with `{input}` for the request, and with an instruction to run each inline command.

        `names` are those that the command gives to the request's words.
        """
        for number, name in enumerate(names, 1):
            text = re.sub(rf"\${re.escape(name)}\b", f"(word {number} of {REQUEST})", text)
        if self.inline and "!" in text:
            text = self.inline.sub(lambda found: _instruction(_content(found)), text)
        if self.word and "$" in text and self.word.search(text):
            # In a block of code, `$1` is nearly always the script's own.
            parts = _FENCED.split(text)
            parts[::2] = [self.word.sub(self._word_in_words, part) for part in parts[::2]]
            text = "".join(parts)
        return self.request.sub(REQUEST, text) if self.request else text

    def _word_in_words(self, found: re.Match[str]) -> str:
        return f"(word {int(_content(found)) - self.first_word + 1} of {REQUEST})"


def _content(found: re.Match[str]) -> str:
    return found[found.lastindex or 0].strip()


def _contents(pattern: re.Pattern[str] | None, text: str) -> list[str]:
    return list(dict.fromkeys(map(_content, pattern.finditer(text)))) if pattern else []


def _instruction(command: str) -> str:
    if "\n" in command or "`" in command:
        return f"Run this, and use its output here:\n\n```sh\n{command}\n```"
    return f"(run `{command}`, and use its output here)"


_OUTSIDE = r"((?:~|/|[A-Za-z]:|[^\s@]{0,200}?\.\.[/\\])[^\s}]*)"
# Each pattern starts with its sign, which lets a search skip to there.
_ARGUMENTS = re.compile(r"\$(?<!\\\$)ARGUMENTS(?!\[\d\])")
_NUMBERED = re.compile(r"\$(?<!\\\$)(?:ARGUMENTS\[(\d)\]|(\d)(?![.,]?\w))")

PLAIN = Syntax()
CLAUDE = Syntax(
    _ARGUMENTS,
    _NUMBERED,
    first_word=0,
    inline=re.compile(r"!(?<![!-~]!)`([^`]+)`|```!((?:[^`]|`(?!``))*+)(?:```|\Z)"),
    attached=re.compile(rf"@(?<![!-~]@)\"?{_OUTSIDE}"),
)
COPILOT = Syntax(_ARGUMENTS, _NUMBERED, first_word=0)
OPENCODE = Syntax(
    _ARGUMENTS, _NUMBERED, inline=re.compile(r"!`([^`]+)`"), attached=re.compile(rf"@(?<![\w`]@){_OUTSIDE}")
)
GEMINI = Syntax(
    re.compile(r"\{\{args\}\}"),
    # It counts braces. Deeper ones than these end the match early, which still shows that there is a command.
    inline=re.compile(r"!\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}?"),
    attached=re.compile(rf"@\{{\s*{_OUTSIDE}"),
)
PI = Syntax(re.compile(r"\$ARGUMENTS|\$@"), _NUMBERED)
