"""What a user can get wrong, and the one error that carries it to the command line."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_BREAK = re.compile("[\n\r\x85\u2028\u2029]")


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong, where it is, and what to do about it."""

    path: str
    line: int | None
    message: str
    remedy: str

    def __str__(self) -> str:
        location = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{_one_line(location)}: {_one_line(self.message)}\n  {_one_line(self.remedy)}"


def _one_line(text: str) -> str:
    """The text with its line breaks escaped. One in someone's text could start a line that CI takes for a command."""
    return _BREAK.sub(lambda found: ascii(found[0])[1:-1], text)


class ProblemError(Exception):
    """The error that stops a command with exit code 1. It carries every problem found, not only the first."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def refusal(origin: str, message: str, remedy: str) -> ProblemError:
    """An error with one problem, which has no line."""
    return ProblemError(Problem(origin, None, message, remedy))


def suggest(word: str, choices: Iterable[str]) -> str:
    """A remedy for an unknown word: the nearest choice, else the first few."""
    known = list(choices)
    if close := difflib.get_close_matches(word[:100].lower(), known, n=1):
        return f"Did you mean `{close[0]}`?"
    if not known:
        return "None is defined."
    return f"Choose from: {', '.join(known[:12])}{', ...' if len(known) > 12 else '.'}"


def some(names: Sequence[str], most: int) -> str:
    """The first `most` names, and a count of the others."""
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown
