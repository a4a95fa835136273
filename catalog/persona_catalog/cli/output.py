"""Printing: for a person, or as JSON."""

import io
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any, TypeVar

import click

from persona_catalog.problems import Problem

Item = TypeVar("Item")

WANTS_JSON = "persona_catalog.json"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_WORKFLOW_COMMAND = re.compile(r"(?m)^[^\S\n]*+::|##\[")


def prepare_streams() -> None:
    """Make a pipe or a file get UTF-8 on every system. A terminal keeps its encoding, and spells out the rest."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.isatty():
            stream.reconfigure(errors="backslashreplace")
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def say(text: str = "", *, err: bool = False) -> None:
    """Print a line. Control characters are spelled out, so that no one's text can drive a terminal, or CI."""
    text = _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
    if _in_github_actions():
        text = _WORKFLOW_COMMAND.sub(lambda match: f"{match[0][:-1]}\\x{ord(match[0][-1]):02x}", text)
    click.echo(text, err=err)


def say_json(data: Any) -> None:
    click.echo(json.dumps(data, indent=2))


def count(number: int, noun: str) -> str:
    """A number with its noun, as in `2 files`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def counted_items(personas: int, commands: int, skills: int) -> str:
    """The number of personas, and of commands and skills if there are any."""
    others = [count(number, noun) for number, noun in ((commands, "command"), (skills, "skill")) if number]
    return ", ".join([count(personas, "persona"), *others])


def report_problems(ctx: click.Context, problems: Sequence[Problem]) -> None:
    """Print what stopped a command; under `--json`, also as `{"problems": [...]}` on standard output."""
    for problem in problems:
        say(str(problem), err=True)
    if len(problems) > 1:
        say(f"\n{count(len(problems), 'problem')}.", err=True)
    if ctx.meta.get(WANTS_JSON):
        say_json({"problems": [asdict(problem) for problem in problems]})


def progress(items: Iterable[Item], length: int, label: str, shown_from: int = 0) -> Iterator[Item]:
    """`items`, with a progress bar if standard error is a terminal and there are at least `shown_from`."""
    hidden, steps = length < shown_from or not sys.stderr.isatty(), max(1, length // 100)
    with click.progressbar(items, length, label, file=sys.stderr, hidden=hidden, update_min_steps=steps) as bar:
        yield from bar


def annotate(level: str, rule: str, problem: Problem) -> None:
    """In GitHub Actions, print a problem as an annotation. GitHub places it by a path from the top of the checkout."""
    if not _in_github_actions():
        return
    path = problem.path
    with suppress(ValueError):  # on Windows, no relative path leads to another drive
        path = os.path.relpath(path, os.environ.get("GITHUB_WORKSPACE") or ".").replace(os.sep, "/")
    place = f"file={_escaped(path, ':,')},line={problem.line or 1},title={rule}"
    text = f"{problem.message}\n{problem.remedy}"
    command = f"::{'notice' if level == 'note' else level} {place}::{_escaped(text, '')}"
    click.echo(_CONTROL.sub(lambda match: ascii(match[0])[1:-1], command))


def _in_github_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def _escaped(text: str, also: str) -> str:
    """The text as a GitHub workflow command takes it, with the characters in `also` escaped too."""
    return text.translate({ord(character): f"%{ord(character):02X}" for character in f"%\r\n{also}"})
