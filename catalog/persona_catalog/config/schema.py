"""The keys of a config file."""

from typing import ClassVar

from pydantic import ConfigDict, Field

from persona_catalog.library.fields import Name
from persona_catalog.library.overlay import Entries, ModelEntry, Overlay


class ConfigEntry(ModelEntry):
    """Only `model` is used. Systematic's other keys, such as `temperature`, are passed over."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": True})
    tolerant: ClassVar = True


class ConfigFile(Overlay):
    """Settings for exported personas. Systematic's other keys are passed over, except inside `pi_subagents`."""

    model_config = ConfigDict(title="persona-catalog config", json_schema_extra={"additionalProperties": True})
    tolerant: ClassVar = True
    nullable: ClassVar = ("profile",)

    categories: Entries[ConfigEntry] = Field(default_factory=dict)
    agents: Entries[ConfigEntry] = Field(default_factory=dict)
    profile: Name | None = Field(None, description="One of the catalog's profiles, or null for none.")
