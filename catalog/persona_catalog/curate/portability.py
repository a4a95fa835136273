"""What a persona had where it was written, and lacks on other hosts."""

import re
from collections.abc import Iterator

from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.toolset import asks_to_read_only, names_in
from persona_catalog.library.model import Persona


def gaps(persona: Persona) -> Iterator[tuple[str, str, str]]:
    """Each thing that a persona lacks, as a rule, a message and a remedy."""
    if refused := persona.from_source("refused_tools"):
        origin = HOSTS.get(str(persona.source.get("host")))
        who, names = origin.name if origin else "its host", "`, `".join(refused[:5])
        message = f"{who} refuses the whole original file for `{names}` in its tools, so exports leave that out"
        remedy = (
            "Correct the original's `tools`. In a copy, add the tool that was meant and remove `source.refused_tools`."
        )
        yield "portability", message, remedy
    # A mode that a host ignores is its author's wish to write nothing, not a loss.
    native = {host: own for host, own in persona.native.items() if not asks_to_read_only(own.keys)}
    writing = [host for host, own in native.items() if own.bounds and own.bounds.most.writes]
    if not persona.tools.writes and (writing or {"edit", "write"} & {*names_in(persona.source.get("dropped_tools"))}):
        where = f"except on {', '.join(writing)}" if writing else "though its original could"
        remedy = "Add `edit` and `write` to `tools` if it is meant to, or reword the prompt."
        yield "portability", f"the persona cannot change files, {where}", remedy
    for host, own in native.items():
        tools = (word.removeprefix("tool:") for word in own.grant(persona.tools) if word.startswith("tool:"))
        if named := [tool for tool in tools if _is_named(tool, persona.body)]:
            message = f"the prompt names `{'`, `'.join(named[:5])}`, which only its tools for {host} list"
            yield "portability", message, "Reword the prompt so that it works without, or leave other hosts out."


def _is_named(tool: str, body: str) -> bool:
    """Whether a prompt names a tool. One whose name is a plain word counts only in backticks."""
    return f"`{tool}`" in body if re.fullmatch(r"[A-Za-z]?[a-z]*|\*", tool) else tool in body
