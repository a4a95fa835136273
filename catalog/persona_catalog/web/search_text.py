"""The words that a search reads, whether it is ours or another theme's."""

import re

from persona_catalog.library.command import Command
from persona_catalog.library.model import Persona
from persona_catalog.library.prompt import Prompt
from persona_catalog.library.skill import Skill
from persona_catalog.web.skill_view import shown_text

# What would show in an excerpt, or stand between two words of a phrase. A lone `*` or `_` may be part of a name.
_LINE_MARKS = re.compile(r"\n[ \t>]*+(?:(?:```|~~~).*|[-|:*= ]{3,}+$|(?:#{1,6}|[-*+]|\d+[.)]) (?:\[[ x]\])?)?", re.M)
_STARS = re.compile(r"\*(?<![\w/.*]\*)(\*{0,2}+)([^\s*/.][^*\n]*+)(?<! )\*\1")


def item_text(entry: Prompt, is_curated: bool) -> str:
    """What a search reads of an item, besides its name and description. Of a skill's other files, that is the names."""
    texts = [shown_text(entry) if isinstance(entry, Skill) else entry.body]
    if entry.deprecated:
        texts.insert(0, f"Deprecated: {entry.deprecated}")
    if isinstance(entry, Persona):
        rationale = entry.rationale if is_curated or not entry.included else ""
        texts += (rationale, entry.example, *entry.tags, _powers(entry))
    elif isinstance(entry, Skill):
        texts += list(entry.files)[1:]
    elif isinstance(entry, Command) and entry.typed:
        texts.append(f"/{entry.typed}")
    return without_marks("\n".join(texts))


def without_marks(markdown: str) -> str:
    """A text without Markdown's marks. Parsing it would make the index wait for the pages."""
    text = _STARS.sub(lambda match: match[2], _LINE_MARKS.sub("\n", f"\n{markdown}"))
    return text.replace("`", "").replace("| ", " ").replace(" |", " ")


def _powers(persona: Persona) -> str:
    """Its access, its tools and what it requires. A word that starts with `-` is a tool that it is denied."""
    tools = (word for word in persona.grant if not word.startswith(("-", "set:", "lift:")))
    return f"{persona.access}: {', '.join(dict.fromkeys((*tools, *persona.requires)))}"
