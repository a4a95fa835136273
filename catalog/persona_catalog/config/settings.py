"""One persona's settings, resolved from overlays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from persona_catalog.library.model import Persona
from persona_catalog.library.overlay import Overlay

PROTECTED = ("model", "thinking", "tools", "skills")
"""What a project's config can neither set nor take away."""


@dataclass(frozen=True)
class Settings:
    """None leaves a field out, so the host's default or the persona's own tools hold."""

    model: str | None = None
    thinking: str | None = None
    max_turns: int | None = None
    tools: tuple[str, ...] | None = None
    """Catalog tools, then `ext:` and `mcp:` selectors. They replace the persona's own."""
    skills: bool | tuple[str, ...] | None = None
    origins: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Where each field that is set came from."""


@dataclass(frozen=True)
class Layer:
    """An overlay, the file or profile that it is from, and how far it is believed."""

    overlay: Overlay
    origin: str
    trusted: bool = True
    category_tools: bool = True
    """Whether `tools` applies when it is set for a whole category."""


def resolve(persona: Persona, profile: Layer | None, files: Sequence[Layer]) -> Settings:
    """Whatever the config `files` set, lowest first, beats the profile."""
    chosen = _merge(persona, [profile] if profile else []) | _merge(persona, files)
    values = {name: value for name, (value, _) in chosen.items()}
    return Settings(**values, origins={name: origin for name, (_, origin) in chosen.items()})


def profile_settings(persona: Persona, profile: Overlay) -> Settings:
    """What a profile alone gives a persona."""
    return resolve(persona, Layer(profile, "the profile"), ())


def is_disabled(persona: Persona, overlay: Overlay) -> bool:
    return not overlay.disabled.isdisjoint(_agent_keys(persona))


def _agent_keys(persona: Persona) -> tuple[str, ...]:
    return persona.name, f"{persona.category}/{persona.name}"


def _merge(persona: Persona, layers: Sequence[Layer]) -> dict[str, tuple[Any, str]]:
    """Each field with its origin. A later layer's entry replaces an earlier one; an agent's refines its category's."""
    entries: dict[tuple[bool, bool], dict[str, tuple[Any, str]]] = {}
    for layer in layers:
        for is_pi, section in ((False, layer.overlay), (True, layer.overlay.pi_subagents)):
            own = next((section.agents[key] for key in _agent_keys(persona) if key in section.agents), None)
            for is_own, entry in ((False, section.categories.get(persona.category)), (True, own)):
                if entry is None:
                    continue
                fields = {name: (value, layer.origin) for name, value in entry if name in entry.model_fields_set}
                if not is_own and not layer.category_tools:
                    fields.pop("tools", None)
                if not layer.trusted:
                    kept = {name: held for name, held in entries.get((is_own, is_pi), {}).items() if name in PROTECTED}
                    fields = kept | {name: held for name, held in fields.items() if name not in PROTECTED}
                entries[is_own, is_pi] = fields
    return {name: held for key in sorted(entries) for name, held in entries[key].items()}
