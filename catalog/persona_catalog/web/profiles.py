"""The model matrix: what a profile changes in each host's files, as read back from those files."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import HeldBack, Item
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.declaration import Host
from persona_catalog.library.items import PERSONA, refs
from persona_catalog.library.model import Catalog
from persona_catalog.library.overlay import split_thinking
from persona_catalog.library.schema import Workflow
from persona_catalog.publish.site_target import site_target
from persona_catalog.web.views import inverted


class Effect(NamedTuple):
    """A profile's effect on one persona's file."""

    written: str = ""
    """The model as the file has it. Empty is the parent's."""
    model: str = ""
    """The same, as the profile names it."""
    changes: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    absent: str = ""
    """Why there is no file."""


class ProfileView:
    """One profile on each of the catalog's hosts that it is meant for."""

    def __init__(self, catalog: Catalog, name: str) -> None:
        self.name, self.profile = name, catalog.profiles[name]
        self.hosts = [HOSTS[host] for host in catalog.hosts if host in (self.profile.hosts or catalog.hosts)]
        self._effects = {host.id: _effects(catalog, host, name) for host in self.hosts}

    def effects(self, persona: str) -> dict[Effect, list[str]]:
        """Each different effect on one persona, with its hosts."""
        return inverted((host, [effects[persona]]) for host, effects in self._effects.items())

    def installs_any(self, host: Host) -> bool:
        """Whether any persona has a file on this host under the profile."""
        return not all(effect.absent for effect in self._effects[host.id].values())

    def models(self) -> dict[str, list[str]]:
        """Each model, with the hosts whose files name it."""
        used = ((host, {each.model for each in effects.values()} - {""}) for host, effects in self._effects.items())
        return dict(sorted(inverted(used).items()))

    def sequence(self, workflow: Workflow, host: Host) -> list[str]:
        """The model of each task of a workflow, in order. Empty is the parent's."""
        return [self._effects[host.id][task.persona].model for task in workflow.tasks()]

    def swaps(self, workflow: Workflow, host: Host) -> int:
        """How often the model changes between a workflow's tasks."""
        return sum(before != after for before, after in pairwise(self.sequence(workflow, host)))


def _effects(catalog: Catalog, host: Host, profile: str) -> Mapping[str, Effect]:
    """A profile's effect on each included persona, on one host."""
    selection = refs(PERSONA, (persona.name for persona in catalog.included))
    build = compile_catalog(catalog, site_target(host, selection, profile=profile))
    effects: dict[str, Effect] = {}
    by_settings: dict[str, Effect] = {}
    for name, outcome in build.results_of(PERSONA).items():
        if isinstance(outcome, HeldBack):
            effects[name] = Effect(absent="left out" if outcome.cause == "choice" else f"held back: {outcome.reason}")
            continue
        # Reading a file is slow, and most personas differ only in their text.
        persona = catalog.personas[name]
        settings = repr((outcome.settings, *persona.tools, persona.skills, persona.native.get(host.id)))
        if settings not in by_settings:
            by_settings[settings] = _effect(host, outcome, _without_profile(catalog, host, outcome))
        effects[name] = by_settings[settings]
    return effects


def _without_profile(catalog: Catalog, host: Host, agent: Item) -> Item | None:
    """The same agent with no profile, even if the host would not keep its limit. None if it cannot be written."""
    target = site_target(host, [agent.ref], unenforced=[] if agent.run else [agent.name])
    plain = compile_catalog(catalog, target).results[agent.ref]
    return plain if isinstance(plain, Item) else None


def _effect(host: Host, agent: Item, plain: Item | None) -> Effect:
    """What a profile makes of an agent. `plain` is the same agent with no profile, or None if that is held back."""
    keys = _keys_in(host, agent)
    plain_keys = _keys_in(host, plain) if plain else {}
    model_key = host.keys.get("model", "model")
    changes = []
    for key, value in keys.items():
        if key in ("name", "description", model_key) or key in host.grant_keys:
            continue
        # A turn limit holds under the profile even if the profile did not set it.
        if value != plain_keys.get(key) or key == host.keys.get("max_turns"):
            changes.append(f"{key}: {', '.join(value) if isinstance(value, list) else value}")
    if not plain or agent.grant != plain.grant:
        changes.append(f"tools: {agent.grant or 'none'}")
    if agent.settings.append:
        changes.append("more text in its prompt")
    named = split_thinking(agent.settings.model or "")[0]
    model = named if named and host.model_id(named) else ""
    notices = tuple(notice for notice in agent.notices if not plain or notice not in plain.notices)
    return Effect(str(keys.get(model_key, "")), model, tuple(changes), notices)


def _keys_in(host: Host, agent: Item) -> Mapping[str, Any]:
    """The keys of an agent's file, as its host reads them."""
    return host.dialect.read(agent.file.content.decode()) or {}
