"""Changes as Markdown. Names are slugs; all other text of a catalog's authors stays inside code fences."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from persona_catalog.curate.diff import Changes, PersonaChange
from persona_catalog.curate.widening import Widening

# Controls, and the invisible characters that could hide an instruction from a reviewer.
_UNSEEN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2028-\u202e"
    r"\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
_CUT = "\n\nThe rest is left out to fit. With `--limit 0`, `persona-catalog diff` prints it all.\n"


def markdown(changes: Changes, limit: int | None = None) -> str:
    """The report, widening first, in at most `limit` bytes of UTF-8. It is cut only between rows and blocks."""
    whole = "".join(_pieces(changes, None)) + "\n"
    if limit is None or len(whole.encode()) <= limit:
        return whole
    kept, room = [], limit - len(_CUT)
    for piece in _pieces(changes, limit // 8):
        if (room := room - len(piece.encode())) < 0:
            break
        kept.append(piece)
    return ("".join(kept) + _CUT)[:limit]


def _pieces(changes: Changes, block_limit: int | None) -> Iterator[str]:
    if widened := len({found.persona for found in changes.widening}):
        yield f"## Widening\n\n**{widened:,} persona{' gets' if widened == 1 else 's get'} more power.**"
        yield from _table(("Persona", "Through", "Gains", "Access"), map(_widening_row, changes.widening))
    else:
        yield "## No widening\n\nNo persona gains a power on any host, and every newcomer is read-only."
    if changes.base_problems:
        yield "\n\n## The base is not valid\n\nWhatever could not be read there counts as not granted."
        yield _fence([f"-{problem}" for problem in changes.base_problems], block_limit)
    if not changes.personas and not changes.sections:
        yield "\n\nNothing changed."
    if changes.personas:
        kinds = Counter(persona.change for persona in changes.personas)
        before, after = changes.tokens_before, changes.tokens_after
        yield (
            f"\n\n## Personas\n\n{', '.join(f'{number:,} {kind}' for kind, number in sorted(kinds.items()))}. "
            f"Estimated tokens of all included personas: {_step(before.description, after.description)} in "
            f"descriptions, which every conversation pays for, and {_step(before.body, after.body)} in prompts."
        )
        columns = ("Persona", "Change", "Status", "Access", "Description tokens", "Prompt tokens")
        yield from _table(columns, map(_persona_row, changes.personas))
    if changes.sections:
        yield "\n\n## Packs, workflows, profiles and settings"
    for section in changes.sections:
        heading = f"\n\n### {section.section.capitalize()} `{section.name}`: {section.change}"
        yield heading + _fence(section.lines, block_limit)
    if detailed := [persona for persona in changes.personas if persona.fields or persona.prompt]:
        yield "\n\n## Persona by persona"
    for persona in sorted(detailed, key=lambda persona: persona.change == "added"):
        yield f"\n\n### `{persona.name}`: {persona.change}" + _fence(persona.fields, block_limit)
        if persona.prompt:
            yield "\n\nPrompt:" + _fence(persona.prompt, block_limit)


def _widening_row(found: Widening) -> tuple[str, ...]:
    through = found.through + (f", on {', '.join(found.hosts)}" if found.hosts else "")
    access = found.after if found.before == found.after else f"{found.before or 'not included'} → **{found.after}**"
    return f"`{found.persona}`", through, ", ".join(map(_code, found.gained)), access


def _code(word: str) -> str:
    """A host's own tool or key is its author's text, so nothing that could end the span or the cell is kept."""
    return f"`{re.sub(r'[^A-Za-z0-9_ .,:/*=@()-]', '?', word[:120])}`"


def _persona_row(persona: PersonaChange) -> tuple[str, ...]:
    before, after = persona.tokens_before, persona.tokens_after
    tokens = _step(before.description, after.description), _step(before.body, after.body)
    return f"`{persona.name}`", persona.change, "included" if persona.included else "excluded", persona.access, *tokens


def _step(before: int, after: int) -> str:
    return f"{after:,}" if before == after else f"{before:,} → {after:,} ({after - before:+,})"


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    yield f"\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}"
    for row in rows:
        yield f"\n| {' | '.join(row)} |"


def _fence(lines: Sequence[str], limit: int | None) -> str:
    """A diff block. Each line's text starts in the fifth column, where nothing can close the fence."""
    shown = (_UNSEEN.sub(lambda match: ascii(match[0])[1:-1], line).replace("\n", " ") for line in lines)
    text = "\n".join("@@" if line == "@" else f"{line[0]}   {line[1:]}" for line in shown)
    if limit is not None and len(text) > limit:
        text = f"{text[:limit]}\n@@ cut to fit"
    return f"\n\n```diff\n{text}\n```" if text else ""
