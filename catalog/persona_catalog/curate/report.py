"""Changes as Markdown. Names are slugs; all other text of a catalog's authors stays inside code fences."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from persona_catalog.curate.diff import Changes, PersonaChange
from persona_catalog.curate.widening import Widening
from persona_catalog.library.grant import in_words
from persona_catalog.library.hidden import spell_out
from persona_catalog.library.items import PERSONA, Ref

_CUT = "\n\nThe rest is left out to fit. With `--limit 0`, `persona-catalog diff` prints it all.\n"


def markdown(changes: Changes, limit: int | None = None) -> str:
    """The report, widening first, in at most `limit` bytes of UTF-8. It is cut only between rows and blocks."""
    whole = "".join(_pieces(changes, None)) + "\n"
    if limit is None or len(whole.encode()) <= limit:
        return whole
    kept, room = [], limit - len(_CUT)
    for piece in _pieces(changes, limit // 8):
        room -= len(piece.encode())
        if room < 0:
            break
        kept.append(piece)
    return ("".join(kept) + _CUT)[:limit]


def _pieces(changes: Changes, block_limit: int | None) -> Iterator[str]:
    """The report in pieces, after any of which it may be cut."""
    yield from _verdict(changes)
    if changes.base_problems:
        yield "\n\n## The base is not valid\n\nWhatever could not be read there counts as not granted."
        yield _fence([f"-{problem}" for problem in changes.base_problems], block_limit)
    if not changes.personas and not changes.sections and not changes.widening:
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
    if any(section.section in ("command", "skill") for section in changes.sections):
        yield "\n\n## Commands, skills and settings"
    elif changes.sections:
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


def _verdict(changes: Changes) -> Iterator[str]:
    """The headline, then what widens, then what has new orders."""
    orders = [Ref.parse(name) for name in changes.new_orders]
    told = f"{_counted(orders, 'gets', 'get')} new orders"
    if changes.widening:
        widened = _counted({found.ref for found in changes.widening}, "gets", "get")
        also = f", and {told}" if orders else ""
        yield f"## Widening\n\n**{widened} more power{also}.**"
        yield from _table(("Item", "Through", "Gains", "Access"), map(_widening_row, changes.widening))
        if orders:
            yield "\n\n## New orders"
    elif orders:
        yield f"## New orders\n\n**{told}.** Nothing gains a power on any host."
    else:
        yield "## No widening\n\nNothing gains a power on any host, and every newcomer only reads."
    if orders:
        yield "\n\nThese can change things, and what they are told to do has changed. Read their changes below."
        yield from _table(("Item", "Kind"), ((f"`{ref.name}`", ref.kind) for ref in orders))


def _counted(refs: Iterable[Ref], one: str, many: str) -> str:
    """The items counted by kind, with their verb, as in `2 personas and 1 workflow get`."""
    kinds = Counter(ref.kind for ref in refs)
    numbers = " and ".join(f"{number:,} {kind}{'s' if number > 1 else ''}" for kind, number in sorted(kinds.items()))
    return f"{numbers} {one if kinds.total() == 1 else many}"


def _widening_row(found: Widening) -> tuple[str, ...]:
    name = f"`{found.persona}`" if found.kind == PERSONA else f"{found.kind} {_code(found.persona)}"
    through = found.through
    if found.hosts:
        through += f", on {', '.join(found.hosts)}"
    gains = ", ".join(map(_code, found.gained))
    if not gains:
        gains = "it is new" if found.through.startswith(("its", "a new")) else "it is brought along"
    access = found.after if found.before == found.after else f"{found.before or 'not included'} → **{found.after}**"
    return name, through, gains, access


def _code(word: str) -> str:
    """A word of a grant as a code span. It may be its author's text, so nothing that could end the span is kept."""
    return f"`{re.sub(r'[^A-Za-z0-9_ .,:;/*=@(){}$~+-]', '?', in_words(word)[:120])}`"


def _persona_row(persona: PersonaChange) -> tuple[str, ...]:
    before, after = persona.tokens_before, persona.tokens_after
    tokens = _step(before.description, after.description), _step(before.body, after.body)
    return f"`{persona.name}`", persona.change, "included" if persona.included else "excluded", persona.access, *tokens


def _step(before: int, after: int) -> str:
    """A number, with its change if it has one."""
    return f"{after:,}" if before == after else f"{before:,} → {after:,} ({after - before:+,})"


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    yield f"\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}"
    for row in rows:
        yield f"\n| {' | '.join(row)} |"


def _fence(lines: Sequence[str], limit: int | None) -> str:
    """A diff block. Each line's text starts in the fifth column, where nothing can close the fence."""
    shown = (spell_out(line).replace("\n", " ") for line in lines)
    text = "\n".join("@@" if line == "@" else f"{line[0]}   {line[1:]}" for line in shown)
    if limit is not None and len(text) > limit:
        text = f"{text[:limit]}\n@@ cut to fit"
    return f"\n\n```diff\n{text}\n```" if text else ""
