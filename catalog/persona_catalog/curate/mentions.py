"""The agents that a text calls, and whether an export has them under those names."""

import re
from collections.abc import Iterator

from persona_catalog.compile.model import Naming
from persona_catalog.hosts import HOSTS
from persona_catalog.library.command import Command
from persona_catalog.library.evidence import signs
from persona_catalog.library.items import PERSONA, Ref, closure
from persona_catalog.library.model import Catalog
from persona_catalog.library.skill import Skill
from persona_catalog.problems import Problem

_FENCED = re.compile(r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)")
_CALL = re.compile(r"""\b(?:subagent_type|agent_type|agent_name)["'`*]*\s*[:=]\s*["'`*]*([A-Za-z][\w:-]{0,160})""")
_QUOTED = re.compile(r"""[`"'@]([a-z0-9][a-z0-9-]{0,160})(?![\w/.-]\w)""")
_BEFORE_AGENT = re.compile(r"\b([a-z0-9][a-z0-9-]{0,160})[`*]* (?:sub-?)?agent\b")
_BUILT_IN = {name for host in HOSTS.values() for name in host.reserved}


def outside_code(text: str) -> str:
    """The text with its fenced blocks blanked, so that every offset stays as it was."""
    return _FENCED.sub(lambda block: re.sub(".", " ", block[0]), text) if "```" in text or "~~~" in text else text


def unknown_calls(catalog: Catalog, ref: Ref, entry: Command | Skill) -> Iterator[Problem]:
    """Each agent that a command or a skill calls, and that an export of it does not have under that name."""
    naming = Naming.of(catalog)
    brought = {need.name for need in closure([ref], catalog.needs) if need.kind == PERSONA}
    for name, line in _called(entry, brought, naming.start(PERSONA), catalog).items():
        bare = name.rpartition(":")[2]
        persona = catalog.personas.get(bare.removeprefix(naming.start(PERSONA))) or catalog.personas.get(bare)
        if persona and persona.included:
            exported = naming.exported(Ref(PERSONA, persona.name)).name
            bring = "" if persona.name in brought else f"Add `persona:{persona.name}` to `brings`."
            if name != exported and not catalog.curated and isinstance(entry, Skill):
                continue  # it is among what the skill lacks
            if name != exported:
                fault, remedy = f"the export calls it `{exported}`", f"Write `{exported}`. {bring}".strip()
            elif bring and catalog.curated:
                fault, remedy = "it is not installed with this item", bring
            else:
                continue
        elif name.lower() in _BUILT_IN:
            continue
        else:
            fault, remedy = "the catalog includes no such persona", "Mend the name, or add the persona."
        yield Problem(entry.frontmatter.path, line, f"it calls the agent `{name}`, but {fault}", remedy)


def _called(entry: Command | Skill, brought: set[str], prefix: str, catalog: Catalog) -> dict[str, int]:
    """The names by which it calls agents, each with the line of its first call."""
    body, offsets = entry.body, dict[str, int]()
    for found in _CALL.finditer(body) if "_type" in body or "agent_name" in body else ():
        if not re.match(" [a-z]", body[found.end() : found.end() + 2]) or "-" in found[1]:  # or it is a sentence
            offsets.setdefault(found[1], found.start())
    # A persona's name may be a plain word, so it takes more than the word to make a call.
    for found in _BEFORE_AGENT.finditer(body) if catalog.personas else ():
        if found[1].removeprefix(prefix) in catalog.personas:
            offsets.setdefault(found[1], found.start())
    for found in _QUOTED.finditer(body) if catalog.personas else ():
        is_prefixed = bool(prefix) and found[1].startswith(prefix) and found[1][len(prefix) :] in catalog.personas
        if is_prefixed or found[1] in brought:
            offsets.setdefault(found[1], found.start())
    lines = {name: entry.body_line + body.count("\n", 0, offset) for name, offset in offsets.items()}
    for sign in signs(body):
        if sign.kind.startswith("agent:"):
            lines.setdefault(sign.kind.removeprefix("agent:"), entry.body_line + sign.line)
    keys = [entry.keys] if isinstance(entry, Skill) else entry.native.values()
    return {str(own["agent"]): entry.frontmatter.line(("agent",)) for own in keys if own.get("agent")} | lines
