"""An agent as a persona's file, with a drafted decision and a note of what was left behind."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from persona_catalog.compile.gate import wider_keys
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.agent_files import RuleMap
from persona_catalog.hosts.calls import is_title
from persona_catalog.hosts.toolset import asks_to_read_only, names_in
from persona_catalog.library.evidence import signs
from persona_catalog.library.fields import slugify, spelt_out
from persona_catalog.library.folder import is_catalog_file
from persona_catalog.library.grant import PI_TOOLS, TOOLS
from persona_catalog.library.known_hosts import tool_named
from persona_catalog.library.overlay import PLAIN_WORD
from persona_catalog.library.prompt import first_line
from persona_catalog.library.schema import DRAFTED
from persona_catalog.library.skill_files import path_fault
from persona_catalog.sources.agents.originals import Original
from persona_catalog.sources.agents.reading import Reading, read_keys
from persona_catalog.sources.agents.round_trip import native_keys
from persona_catalog.sources.agents.tool_lists import limited_by

_MAX_LISTED = 50


@dataclass(frozen=True)
class Draft:
    """A persona made from an agent, with how its keys were read and the notes to show the user."""

    name: str
    keys: dict[str, Any]
    """Its frontmatter. `source` lacks the path, which does not tell two agents apart."""
    body: str
    reading: Reading
    notes: tuple[str, ...]


def to_slug(text: str) -> str:
    """A name in ASCII. Emoji and other symbols are left out."""
    if text.isascii():
        return slugify(spelt_out(text[:500]))
    from anyascii import anyascii

    kept = re.sub(r"[^\w\u0300-\u1cff]", " ", spelt_out(text[:500]))
    # The library starts each Chinese or Korean syllable with a capital.
    parted = re.sub(r"[\u3400-\u9fff]", r" \g<0> ", kept)
    return slugify(re.sub("['`]", "", anyascii(parted)))


def file_name(slug: str, noun: str) -> str:
    """A name that an item's file can have. `noun` is added to one that a catalog passes over, or Windows refuses."""
    is_usable = is_catalog_file(f"general/{slug}.md") and not path_fault(slug)
    return slug if is_usable else f"{slug}-{noun}".lstrip("-")


def draft_persona(original: Original) -> Draft:
    """An agent as a persona. Everything in the draft is published with it."""
    host = original.host
    body = original.prompt
    name = file_name(to_slug(original.name) or to_slug(original.file.stem), "agent")
    reading = read_keys(host, original.keys)
    if not original.description:
        reading.changes.append("it has no description, so the prompt's first line stands in")
    skills = _skills(reading)
    native = {host.id: native_keys(reading, skills)}
    if model := native[host.id].get("model"):
        kin = (other.id for other in original.as_likely if host.family and other.family == host.family)
        native = {other: {"model": model} for other in kin} | native
    if original.name != name and is_title(host, original.name, name):
        native[host.id] = {"name": original.name} | native[host.id]
    lost = _lost(reading)
    source = {
        "host": host.id,
        "name": original.name[:200] if original.name != name else "",
        "dropped_keys": sorted(set(reading.dropped))[:_MAX_LISTED],
        "refused_tools": reading.refused[:_MAX_LISTED],
        "dropped_tools": [] if reading.own_grant else lost,
    }
    keys = {
        "description": original.description or first_line(body) or name,
        "tools": ", ".join(reading.tools) or "none",
        "skills": ", ".join(skills),
        "requires": ", ".join(_requires(reading, skills, body)),
        "hosts": host.id if reading.unknown else "",
        "status": "excluded" if reading.exclusions else "included",
        "rationale": _rationale(reading),
        "native": without_empty(native),
        "source": without_empty(source),
    }
    return Draft(name, without_empty(keys), body, reading, tuple(_notes(original, name, reading, lost)))


def without_empty(keys: dict[str, Any]) -> dict[str, Any]:
    """`keys` without those whose value is empty."""
    return {key: value for key, value in keys.items() if value}


def _skills(reading: Reading) -> tuple[str, ...]:
    """The valid names among the skills that an agent preloads."""
    value = reading.keys.get("skills")
    names = names_in(value) if isinstance(value, str | list) else []
    return tuple(name for name in names if PLAIN_WORD.fullmatch(name) and name not in ("none", "true", "false"))


def _requires(reading: Reading, skills: tuple[str, ...], body: str) -> list[str]:
    """The servers and skills that the file defines or the prompt names. One that is only listed may be optional."""
    servers = dict.fromkeys(word.partition("/")[0] for word in reading.tools if word.startswith("mcp:"))
    if not servers and not skills:
        return []
    needed = {*(f"mcp:{name}".lower() for name in reading.servers), *(sign.kind for sign in signs(body))}
    return [need for need in (*servers, *(f"skill:{name}" for name in skills)) if need.lower() in needed]


def _lost(reading: Reading) -> list[str]:
    """The catalog's tools that it had in part, or on a condition."""
    most = reading.host.read(reading.keys).most
    if asks_to_read_only(reading.keys) or "inherit" in reading.barred:
        return []
    had = (tool for tool in TOOLS if tool in reading.host.tools.names and tool in most)
    return [tool for tool in had if tool not in reading.tools and (tool in reading.barred or tool in PI_TOOLS)]


def _rationale(reading: Reading) -> str:
    if reading.exclusions:
        check = "" if reading.own_grant else " It has no tools until its file is mended."
        return f"{DRAFTED} Excluded, as {'; and '.join(reading.exclusions[:5])}.{check}"
    differs = f" It differs from its original: {'; '.join(reading.changes[:5])}." if reading.changes else ""
    return f"{DRAFTED} Taken from an agent for {reading.host.name}.{differs}"


def _notes(original: Original, name: str, reading: Reading, lost: list[str]) -> Iterator[str]:
    """What the user should know about how the persona differs from its agent."""
    host = reading.host
    most = host.read(reading.keys).most
    if ignored := [key for key in reading.keys if key in host.ignored_keys]:
        yield f"{host.name} ignores `{'`, `'.join(ignored)}` in an agent's file, so no export has that"
    if reading.unknown and not reading.exclusions:
        yield f"only {host.name} gets it, since `{reading.unknown[0]}` might be a limit: if it is none, remove `hosts`"
    if not original.name.isascii():
        yield f"`{original.name}` is written `{name}`"
    if lost:
        where = "on other hosts it lacks" if reading.own_grant else "it loses"
        cannot = ", so it cannot change files" if {"edit", "write"} & set(lost) and not reading.tools.writes else ""
        yield f"{where} {', '.join(lost)}, which its file limits{cannot}"
    # Other hosts do not keep a child to the project, and neither does this one's file for a child that has a skill.
    elsewhere = host.power(host.usual_keys(reading.tools, ("any",)), reading.tools)
    lost_keys = wider_keys(host, host.power(reading.keys, most), elsewhere)
    kept = dict.fromkeys(word.removeprefix("lift:")[:80] for word in lost_keys if word.startswith("lift:"))
    if kept and reading.own_grant and reading.tools and not asks_to_read_only(reading.keys):
        yield f"on other hosts nothing stands for `{'`, `'.join(kept)}`"
    if reading.own_grant and host.agent_files.rules:
        yield from _ignored_rules(reading, host.agent_files.rules)
    if isinstance(reading.keys.get("tools"), str | list):
        unknown = [word.removeprefix("tool:") for word in most if word.startswith("tool:")]
        for word in unknown:
            if spelt := host.tools.names.get(tool_named(word, HOSTS) or ""):
                yield f"{host.name} has no tool `{word}`: did you mean `{spelt}`?"


def _ignored_rules(reading: Reading, rules: RuleMap) -> Iterator[str]:
    """A note for each rule that calls a tool by a name that its host does not heed."""
    host = reading.host
    for name in limited_by(reading.keys.get(rules.key)):
        meant = host.tools.names.get(tool_named(name, HOSTS) or "", name)
        if meant != name:
            who = f"{host.name} {rules.ignored_in[name]}" if name in rules.ignored_in else host.name
            yield f"{who} ignores the rule for `{name}`, before and after an export: did you mean `{meant}`?"
