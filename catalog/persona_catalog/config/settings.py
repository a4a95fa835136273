"""One persona's settings on one host, resolved from a profile and config files."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from persona_catalog.library.grant import Grant
from persona_catalog.library.model import Persona
from persona_catalog.library.overlay import PI_SUBAGENTS, Overlay, Rule, split_thinking
from persona_catalog.problems import Problem

LIMITS = ("tools", "max_turns")
OPEN_TO_PROJECTS = ("max_turns", "append", "tools")


@dataclass(frozen=True)
class Settings:
    """One persona's settings on one host.

    None leaves a field to the persona and the host. A `model` of None that has an origin is the parent's.
    """

    model: str | None = None
    thinking: str | None = None
    max_turns: int | None = None
    tools: Grant | None = None
    """Replaces the persona's own."""
    tools_allowed: Grant | None = None
    """A project's `tools`, which can only take some away."""
    skills: bool | tuple[str, ...] | None = None
    append: str | None = None
    house_rules: tuple[str, ...] = ()
    """The parts of `append` that come from config files."""
    config_turns: int | None = None
    """`max_turns` as config files alone give it."""
    origins: Mapping[str, str] = field(default_factory=dict)
    """Where each field that is set came from."""
    from_user: frozenset[str] = frozenset()
    """The fields that a trusted file sets, so that the user has asked for them."""
    turns_promised: bool = False
    """Whether a profile limits the turns, so that a host must keep that limit."""
    turns_only_lowered: bool = False
    """Whether `max_turns` is a project's, and so yields to a lower limit of the persona or the host."""


class Value(NamedTuple):
    """A setting's value, and the file or profile that set it."""

    value: Any
    origin: str


Fields = dict[str, Value]
Slot = tuple[str, str]
"""A rule's scope and kind."""


@dataclass(frozen=True)
class Layer:
    """A profile's or a file's rules, and how far they are believed."""

    origin: str
    trusted: bool
    rules: Mapping[tuple[str, str, str], Mapping[str, Any]]
    disabled: frozenset[str]

    @classmethod
    def of(cls, overlay: Overlay, origin: str, trusted: bool = True, rules: Iterable[Rule] | None = None) -> "Layer":
        fields = overlay.fields_by_rule if rules is None else {rule[:3]: rule.fields for rule in rules}
        return cls(origin, trusted, fields, frozenset(overlay.disabled_agents))

    def entries(self, persona: Persona, scopes: Sequence[str]) -> Iterator[tuple[Slot, Fields]]:
        """The entries that apply to a persona, weakest first."""
        for scope in scopes:
            for kind, key in (("categories", persona.category), *(("agents", key) for key in persona.keys)):
                if (entry := self.rules.get((scope, kind, key))) is not None:
                    yield (scope, kind), {name: Value(value, self.origin) for name, value in entry.items()}

    def fields(self, persona: Persona, scopes: Sequence[str]) -> Fields:
        """The value that this layer gives each field of a persona."""
        return {name: value for _, entry in self.entries(persona, scopes) for name, value in entry.items()}


@dataclass(frozen=True)
class Config:
    """The files that were read, lowest first."""

    layers: tuple[Layer, ...] = ()
    profile: str | None = None
    profile_origin: str | None = None
    """The file that has the last word on `profile`, which may be null."""
    warnings: tuple[Problem, ...] = ()

    @property
    def has_rules(self) -> bool:
        return any(layer.rules for layer in self.layers)


NO_SETTINGS = Settings()


def resolve(persona: Persona, scopes: Sequence[str], profile: Layer | None, files: Sequence[Layer]) -> Settings:
    """Work out a persona's settings from a profile and config files, which beat the profile.

    `scopes` are the parts of an overlay that the host heeds, weakest first.
    """
    if not profile and not files:
        return NO_SETTINGS
    promised = _from_profile(persona, scopes, profile) if profile else {}
    asked = _from_user(persona, scopes, [layer for layer in files if layer.trusted])
    chosen = promised | asked
    if "thinking" not in asked and "model" in asked and split_thinking(asked["model"].value or "")[1]:
        chosen.pop("thinking", None)  # the user's `model:level` beats the profile's level
    turns = _project_limit(persona, scopes, files, "max_turns")
    tools = _project_limit(persona, scopes, files, "tools")
    lowered = turns if turns and turns.value else None  # a project's 0 would lift a limit
    if lowered and (_turns(chosen) or math.inf) > lowered.value:
        chosen["max_turns"] = lowered
    if tools:
        chosen["tools_allowed"] = tools
    if appended := _appended(persona, scopes, [profile, *files] if profile else files):
        chosen["append"] = Value("\n\n".join(appended), ", ".join(dict.fromkeys(appended.values())))
    values: dict[str, Any] = {
        name: Grant.of(value) if name.startswith("tools") else value for name, (value, _) in chosen.items()
    }
    config_turns = [limit.value for limit in (asked.get("max_turns"), lowered) if limit]
    return Settings(
        **values,
        house_rules=tuple(_appended(persona, scopes, files)),
        config_turns=min(config_turns, key=lambda limit: limit or math.inf, default=None),
        origins={name: origin for name, (_, origin) in chosen.items()},
        from_user=frozenset(asked),
        turns_promised=_turns(promised) > 0 and "max_turns" not in asked,
        turns_only_lowered=bool(lowered) and not _turns(promised | asked),
    )


def _from_profile(persona: Persona, scopes: Sequence[str], profile: Layer) -> Fields:
    """The fields that a profile sets. It is shown as a promise, so the limits that it spells for Pi hold everywhere."""
    fields = profile.fields(persona, scopes)
    for_pi = {} if PI_SUBAGENTS in scopes else profile.fields(persona, [PI_SUBAGENTS])
    if _turns(for_pi):
        fields.setdefault("max_turns", for_pi["max_turns"])
    if "tools" in for_pi and "inherit" not in for_pi["tools"].value:
        own = [word for word in for_pi["tools"].value if word in persona.tools]
        fields.setdefault("tools", Value(own, profile.origin))
    return fields


def _from_user(persona: Persona, scopes: Sequence[str], trusted: Sequence[Layer]) -> Fields:
    """The fields that trusted files set.

    A later entry replaces an earlier one, but a limit stands until it is set again.
    """
    slots: dict[Slot, Fields] = {(scope, kind): {} for scope in scopes for kind in ("categories", "agents")}
    for layer in trusted:
        for slot, entry in layer.entries(persona, scopes):
            slots[slot] = {name: value for name, value in slots[slot].items() if name in LIMITS} | entry
    return {name: value for entry in slots.values() for name, value in entry.items()}


def _project_limit(persona: Persona, scopes: Sequence[str], files: Sequence[Layer], name: str) -> Value | None:
    """A limit that a project's file sets, unless a later trusted file sets it too."""
    for layer in reversed(files):
        fields = layer.fields(persona, scopes)
        if name in fields:
            return None if layer.trusted else fields[name]
    return None


def _appended(persona: Persona, scopes: Sequence[str], layers: Sequence[Layer]) -> dict[str, str]:
    """Every `append` that applies, with its origin, so that one rule never silently displaces another."""
    entries = (entry for layer in layers for _, entry in layer.entries(persona, scopes))
    return {entry["append"].value: entry["append"].origin for entry in entries if "append" in entry}


def _turns(fields: Fields) -> int:
    """The limit on turns among these fields. 0 is no limit."""
    return int(fields["max_turns"].value) if "max_turns" in fields else 0
