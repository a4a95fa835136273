"""Lines of a prompt that show what it counts on. Each pattern is narrow, since a false alarm costs trust."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_QUOTE_LENGTH = 140
_FENCE = re.compile(r"[ \t]*(```|~~~)")
_DOUBT = re.compile(
    r"\b(?:not|never|no|cannot|can't|don't|without|optional(?:ly)?|unless|if|when available|where available)\b"
)
_NAME = r"[a-z][a-z0-9]*+(?:[-_:][a-z0-9]++)*+"
_SLUG = r"[a-z][a-z0-9]*+(?:[-:][a-z0-9]++)++"
_ORDER = r"(?:^[\W\d]*+|[.:;,*] |\b(?:you must|you should|always|then|first|and) )"
_USE = r"\b(?:use|using|load|invoke|follow|read|apply|activate|call|run|consult|query|via|through|per|with)"
_COMMANDS = (
    "git|gh|npm|npx|pnpm|yarn|bun|node|pytest|python3?|pip|uv|make|cargo|go|mvn|gradle|dotnet|docker|kubectl|"
    r"terraform|curl|ruff|mypy|eslint|tsc|bash|sh|\./[\w./-]++"
)
_HAND_OVER = r"\b(?:delegate(?: \w++){0,3} to|hand (?:\w++ )?(?:off|over) to|invoke|dispatch|spawn|launch|call|use|ask)"


@dataclass(frozen=True)
class Sign:
    """A line of a prompt that shows what the prompt counts on.

    `kind` is a requirement (`orchestrator`, `mcp:NAME`, ...), `agent:NAME`, `read-only` or `commands`.
    """

    kind: str
    quote: str
    line: int
    """Counted from 0 at the top of the prompt."""


# Words of which a line must hold one, the pattern, and the kind. A group in the pattern completes the kind.
_SIGNS = [
    (cues.split("|"), re.compile(pattern), kind)
    for cues, pattern, kind in (
        (
            "context manager|context-manager",
            r"\b(?:query|querying|ask|notify|inform) (?:the )?context[ -]manager\b|\bfrom the context-manager\b",
            "orchestrator",
        ),
        (
            "task tool|agent tool|` tool|spawn|launch|dispatch",
            r"\b(?:use|using|with|via) the `?(?:task|agent|subagent)`? tool\b(?! call)"
            rf"|{_ORDER}(?:spawn|launch|dispatch) (?:\w++ ){{0,3}}(?:sub-?agents?|teammates)\b",
            "orchestrator",
        ),
        ("browser", rf"{_USE} (?:the )?`?(?:agent-browser\b|browser`? (?:tools?|extension)\b)", "browser"),
        ("mcp__", r"\bmcp__([a-z0-9-]++(?:_[a-z0-9-]++)*+)", "mcp:"),
        (
            " mcp",
            rf"{_USE} (?:the )?[`*]*+(?!(?:an?|the|any|your|their|each|new|custom|available|other|multiple)\b)"
            rf"({_NAME})[`*]*+ mcp(?: server| tools?| to| for|[.,]|$)",
            "mcp:",
        ),
        ("skill", rf"{_USE} (?:the )?(?:[`*]++({_NAME})[`*]++|({_SLUG})) skill\b", "skill:"),
        ("skill", rf"\b(?:load|invoke|activate) the ({_NAME}) skill\b", "skill:"),
        ("skill", rf"\bthe `({_NAME})` skill (?:handles|will)\b", "skill:"),
        ("the orchestrator", rf"{_ORDER}(?:wait for|ask|query) the orchestrator\b", "orchestrator"),
        (
            "agent",
            rf"{_HAND_OVER} the (?!other|proper|user|browser|caller)([a-z]+(?:er|or)) (?:sub-?)?agent\b",
            "agent:",
        ),
        ("agent", rf"{_HAND_OVER} (?:the )?(?:[`*@]++({_NAME})[`*]*+|({_SLUG})) (?:sub-?)?agent\b(?! type)", "agent:"),
        ("delegate", rf"\bdelegate(?: \w++){{0,3}} to (?:the )?[`*@]++({_SLUG})", "agent:"),
        ("run |run:|execute", rf"(?:{_ORDER}|\()(?:run|execute):? (?:\w++ ){{0,4}}`(?:{_COMMANDS})[ `]", "commands"),
        (
            "run ",
            rf"{_ORDER}run (?:the |all (?:the )?)(?:\w++ )?(?:tests|test suite|linter|build)\b"
            rf"|{_ORDER}run (?:git (?:diff|log|status|show|blame)|npm (?:test|run)|pytest)\b",
            "commands",
        ),
    )
]
_READ_ONLY = re.compile(
    r"\b(?:you are|you're|this agent is|you (?:operate|work|run) in) (?:an? |in )?(?:strictly )?\**+read[ -]only\b"
    r"|\bthis is an? (?:strictly )?\**+read[ -]only\**+ (?:agent|audit|review|role|task)\b"
    r"|\b(?:never|do not|don't|must not) make any changes(?:[.;!]|$)"
    r"|^[\W\d]*+(?:strictly )?read[ -]only(?: mode)?\**+(?:[.:!]| -|$)"
    r"|\b(?:never|do not|don't|must not|cannot) (?:(?:modify|edit|change|write|create|delete)(?:,? or |, | )){1,4}"
    r"(?:any )?(?:files?|anything)\**+(?:[.;!]|$| yourself)"
)
_READ_ONLY_CUES = ("read-only", "read only", " files", "any file", "anything", "any changes")
_ALL_CUES = {*_READ_ONLY_CUES, *(cue for cues, _, _ in _SIGNS for cue in cues)}
_EXCEPTION = re.compile(r"\b(?:except|unless|until|if|when|while|during|before|other than|outside|without)\b")


def signs(body: str) -> list[Sign]:
    """The first sign of each kind in a prompt. Code blocks and `<example>` blocks are passed over."""
    first: dict[str, Sign] = {}
    low = body.lower()
    # Looking for plain words first spares nearly every line the patterns.
    wanted = {number for cue in _ALL_CUES for number in _lines_with(cue, low)}
    if not wanted:
        return []
    fenced = in_example = False
    for number, line in enumerate(body.split("\n")):
        if ("```" in line or "~~~" in line) and _FENCE.match(line) and line.count("```") < 2:
            fenced = not fenced
        elif line.startswith(("<example", "</example")):
            in_example = "</example" not in line
        elif number in wanted and not fenced and not in_example:
            for kind, start in _line_signs(line.lower()):
                if kind not in first:
                    first[kind] = Sign(kind, _quote(line, start), number)
    return list(first.values())


def _lines_with(cue: str, text: str) -> Iterator[int]:
    """The number of each line of `text` that holds `cue`, from 0."""
    number = start = 0
    while (found := text.find(cue, start)) >= 0:
        number += text.count("\n", start, found)
        yield number
        if (start := text.find("\n", found)) < 0:
            return


def _line_signs(line: str) -> Iterator[tuple[str, int]]:
    """The kind of each sign in a lower-case line, and where it starts. A sentence that hedges gives none."""
    for cues, pattern, kind in _SIGNS:
        if not any(cue in line for cue in cues):
            continue
        for match in pattern.finditer(line):
            if not _DOUBT.search(_sentence(line, match)):
                name = match[match.lastindex][:80] if match.lastindex else ""
                yield kind + name, match.start()
    claim = _READ_ONLY.search(line)
    if claim and not _EXCEPTION.search(_sentence(line, claim)):
        yield "read-only", claim.start()


def _sentence(line: str, match: re.Match[str]) -> str:
    """The sentence around a match, cut short if it is long."""
    before = line[max(0, match.start() - 200) : match.start() + 2].rpartition(". ")[2]
    return before + line[match.start() + 2 : match.end() + 60].partition(". ")[0]


def _quote(line: str, start: int) -> str:
    """A short piece of a line that shows the text at `start`, with `...` where it is cut."""
    if start < _QUOTE_LENGTH // 2 or len(line) <= _QUOTE_LENGTH:
        start = 0
    text = " ".join(line[start : start + _QUOTE_LENGTH].split()).lstrip(".,;: ")
    if start:
        text = f"...{text}"
    if len(line) > start + _QUOTE_LENGTH:
        text += "..."
    return text
