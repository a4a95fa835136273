"""Pi with `@tintinweb/pi-subagents`."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import NonNegativeInt

from persona_catalog.hosts import gains, pi
from persona_catalog.hosts.agent_files import AgentFiles
from persona_catalog.hosts.declaration import FIELDS, Delegation, Turns, same_keys
from persona_catalog.hosts.dialects import Entries
from persona_catalog.hosts.native import Key, Switch, harmless
from persona_catalog.hosts.toolset import Toolset, is_isolated, is_off, is_on, names_in, without
from persona_catalog.library.grant import CHANGERS, PI_TOOLS, Bounds, Grant

_SELECTOR = re.compile(r"ext:(\w[\w.-]*)(?:/(\w[\w-]*))?")


def _selector(word: str) -> str | None:
    return word if _SELECTOR.fullmatch(word) else None


_TOOLS = Toolset(
    pi.NAMES,
    aliases={"*": " ".join(PI_TOOLS), "all": " ".join(PI_TOOLS), "none": ""},
    spell_other=_selector,
    read_other=_selector,
    in_request=lambda name: name.rpartition("/")[2],
)


def _write_grant(grant: Grant, skills: tuple[str, ...]) -> Entries:
    """The keys for a grant. `extensions` is always set, or it would add every extension's tools."""
    if "inherit" in grant:
        return {}
    names = _TOOLS.spell(grant)
    extensions = dict.fromkeys(found[1] for name in names if (found := _SELECTOR.fullmatch(name)))
    return {"tools": ", ".join(names) or "none", "extensions": ", ".join(extensions) or False}


def _read_grant(keys: Mapping[str, Any]) -> Bounds:
    """What `tools` grants with the extensions that are loaded, less `disallowed_tools`."""
    least, most = _TOOLS.read(keys.get("tools", "*"))
    selected = Grant.of(filter(_selector, most))
    extensions = keys.get("extensions", True)
    if is_off(extensions) or extensions == "none" or is_on(keys.get("isolated")):
        most -= selected
    elif not selected:
        most |= pi.EXTENSIONS if is_on(extensions) else Grant.of(f"ext:{name}" for name in names_in(extensions))
    if keys.get("memory") and most.writes:
        most |= Grant.of(("edit", "write"))
    least = least - CHANGERS if is_isolated(keys) else least
    return without(Bounds(least, most), _TOOLS.read_denied(keys.get("disallowed_tools")))


def _more_extensions(name: str, old: gains.Power, new: gains.Power) -> Iterator[str]:
    """Each extension whose code is newly loaded. Without the key, all are."""
    before, after = (gains.Power(keys={name: side.keys.get(name, "true")}) for side in (old, new))
    return gains.more_names(name, before, after)


def _fewer_excluded(name: str, old: gains.Power, new: gains.Power) -> Iterator[str]:
    """Each extension that is no longer kept out, unless the file loads none."""
    if new.keys.get("extensions") not in ("false", "none"):
        yield from gains.fewer_names(name, old, new)


HOST = pi.pi_host(
    id="pi-tintinweb",
    name="Pi with @tintinweb/pi-subagents",
    rank=1,
    tested=("0.14.1", "0.19.0"),
    reserved=("general-purpose", "explore", "plan"),
    agent_files=AgentFiles(in_settings="tintinweb/pi-subagents"),
    keys=same_keys(*FIELDS),
    native={
        "tools": Key("grant", str, gains.tool_list(_TOOLS)),
        "disallowed_tools": Key("grant", str, gains.denied_tools(_TOOLS)),
        "extensions": Key("grant", Switch, _more_extensions),
        "exclude_extensions": Key("grant", str, _fewer_excluded),
        "isolated": Key("grant", bool, gains.RESTRAINS_IF_SET),
        "memory": Key("power", str, gains.unless_removed, adds=("read",)),
        "inherit_context": Key("power", bool, gains.OFF_UNLESS_SET, safe=("false",)),
        "allowed_subagents": Key("power", Switch, gains.more_names, adds=("delegation",), safe=("false", "none")),
        "skills": Key("skills", Switch, gains.more_names),
        "isolation": Key("limit", str, gains.ranked("worktree", (gains.UNSET, "off", "none", "no", "false"))),
        "max_turns": Key("limit", NonNegativeInt, gains.at_most()),
        "prompt_mode": Key("limit", str, gains.ranked("append", (gains.UNSET, "replace"))),
        **harmless("run_in_background persist_session output_transcript", bool),
        **harmless("model thinking display_name color"),
    },
    extras=lambda grant: {"prompt_mode": "append"},  # or it hides AGENTS.md from the child
    tools=_TOOLS,
    write_grant=_write_grant,
    read_grant=_read_grant,
    write_thinking=lambda level, model: {"thinking": level},
    turns=Turns(unlimited=0),
    write_skills=lambda skills: {"skills": skills if isinstance(skills, bool) else ", ".join(skills)},
    delegation=Delegation("Agent", "subagent_type", "prompt", ("description",), {"run_in_background": False}),
    parallel_max=4,
)
