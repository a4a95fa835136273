"""The keys of a config file, ours or Systematic's."""

from collections.abc import Iterator
from typing import ClassVar

from pydantic import ConfigDict, Field, SkipValidation

from persona_catalog.config.project import InstallEntries
from persona_catalog.library.fields import Name, Section
from persona_catalog.library.overlay import ByKey, ModelId, Overlay, Rule, Tuning

_OPEN = ConfigDict(json_schema_extra={"additionalProperties": True})


class ConfigTuning(Tuning):
    """The settings of one category or agent. Other keys are passed over, with a warning."""

    model_config = _OPEN
    tolerant: ClassVar = True


class HostTunings(Section):
    """The settings for one host, which beat the others."""

    categories: ByKey[ConfigTuning] = Field(default_factory=dict)
    agents: ByKey[ConfigTuning] = Field(default_factory=dict)


class ConfigFile(Overlay):
    """Settings for exported personas. Unknown keys are passed over, except inside `pi_subagents`."""

    model_config = _OPEN | ConfigDict(title="persona-catalog config")
    tolerant: ClassVar = True
    nullable: ClassVar = ("profile",)
    per_host: ClassVar = "hosts"

    categories: ByKey[ConfigTuning] = Field(default_factory=dict)
    agents: ByKey[ConfigTuning] = Field(default_factory=dict)
    hosts: ByKey[HostTunings] = Field(default_factory=dict)
    profile: Name | None = Field(None, description="One of the catalog's profiles, or null for none.")
    # A fault in it is no concern of the commands that do not act on it.
    install: SkipValidation[InstallEntries] = Field((), description="The agents that `sync` keeps in this project.")

    def rules_under(self, prefix: str) -> Iterator[Rule]:
        """The rules that apply to an export with this prefix."""
        yield from self.rules


class _ModelOnly(Section):
    tolerant: ClassVar = True
    nullable: ClassVar = ("model",)

    model: ModelId | None = None


class SystematicFile(ConfigFile):
    """Systematic's config.

    Outside `pi_subagents`, its entries are for OpenCode, and only their `model` carries over.
    """

    per_host: ClassVar = ""

    categories: ByKey[_ModelOnly] = Field(default_factory=dict)  # type: ignore[assignment]
    agents: ByKey[_ModelOnly] = Field(default_factory=dict)  # type: ignore[assignment]
    hosts: object = None  # type: ignore[assignment]

    def rules_under(self, prefix: str) -> Iterator[Rule]:
        # Systematic drops a persona's own tools, so a list for a whole category was a limit there. Here it could be
        # a grant, to every read-only persona at once.
        for rule in self.rules:
            ignored = "tools" if rule.kind == "categories" and prefix != "systematic" else ""
            yield rule._replace(fields={name: value for name, value in rule.fields.items() if name != ignored})
