"""One persona's settings, resolved from overlays."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from persona_catalog.library.model import Persona
from persona_catalog.library.overlay import Overlay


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


def profile_settings(persona: Persona, profile: Overlay) -> Settings:
    """What a profile alone gives a persona: its category's entry, then its own, field by field."""
    values: dict[str, Any] = {}
    for section in (profile, profile.pi_subagents):
        own = section.agents.get(persona.name) or section.agents.get(f"{persona.category}/{persona.name}")
        for entry in filter(None, (section.categories.get(persona.category), own)):
            values |= {name: getattr(entry, name) for name in entry.model_fields_set}
    return Settings(**values)


def is_disabled(persona: Persona, overlay: Overlay) -> bool:
    return not {persona.name, f"{persona.category}/{persona.name}"}.isdisjoint(overlay.disabled_agents)
