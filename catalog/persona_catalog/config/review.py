"""What is wrong or without effect in a config file that has the right shape."""

import difflib
from collections.abc import Collection, Iterator
from itertools import islice

from pydantic import BaseModel

from persona_catalog.config.schema import ConfigEntry, ConfigFile
from persona_catalog.config.settings import PROTECTED, Layer
from persona_catalog.library.document import Document, Location
from persona_catalog.library.model import Catalog
from persona_catalog.library.overlay import Overlay, PiEntry
from persona_catalog.problems import Problem, suggest

# Each one searches for the nearest name, which is slow in a large catalog.
MAX_WARNINGS = 20
_MOVE_IT = "Move it to your user config, or vouch for this file with --config."


def errors(document: Document, layer: Layer) -> Iterator[Problem]:
    if not layer.trusted and "profile" in layer.overlay.model_fields_set:
        yield document.problem(("profile",), "a project's config cannot set `profile`", _MOVE_IT)
    for at, entry in _entries(layer.overlay):
        if not layer.trusted and "model" in entry.model_fields_set:
            yield document.problem((*at, "model"), "a project's config cannot set `model`", _MOVE_IT)
    yield from layer.overlay.named_twice(document)


def warnings(document: Document, layer: Layer, catalog: Catalog) -> Iterator[Problem]:
    """What does not apply comes first, so that a long list of unknown names cannot hide it."""
    for found in (_ignored_fields(document, layer), _stray_keys(document), _unknown_names(document, layer, catalog)):
        yield from islice(found, MAX_WARNINGS)


def _entries(overlay: Overlay) -> Iterator[tuple[tuple[str, ...], BaseModel]]:
    for where, section in (((), overlay), (("pi_subagents",), overlay.pi_subagents)):
        for kind, entries in (("categories", section.categories), ("agents", section.agents)):
            yield from (((*where, kind, key), entry) for key, entry in entries.items())


def _ignored_fields(document: Document, layer: Layer) -> Iterator[Problem]:
    for at, entry in _entries(layer.overlay):
        for name in filter(entry.model_fields_set.__contains__, PROTECTED):
            if not layer.trusted:
                yield document.problem((*at, name), f"`{name}` is ignored in a project's config", _MOVE_IT)
            elif name == "tools" and at[-2] == "categories" and not layer.category_tools:
                message = "`tools` for a whole category is ignored in Systematic's config"
                remedy = "Personas keep their own tools. Set it by agent, or export with --prefix systematic."
                yield document.problem((*at, name), message, remedy)


def _stray_keys(document: Document) -> Iterator[Problem]:
    """Unknown keys may be Systematic's, but one that looks like ours was meant to have an effect."""
    for at in document.lines:
        key = str(at[-1])
        in_entry = len(at) == 3 and at[0] in ("categories", "agents")
        known = ConfigEntry.model_fields if in_entry else ConfigFile.model_fields
        if key in known or not (in_entry or len(at) == 1):
            continue
        if key in PiEntry.model_fields:
            yield document.problem(at, f"`{key}` is ignored here", "Set it by category or agent under `pi_subagents`.")
        elif difflib.get_close_matches(key[:100], known, cutoff=0.8):
            yield document.problem(at, f"unknown key `{key}` is ignored", suggest(key, known))


def _unknown_names(document: Document, layer: Layer, catalog: Catalog) -> Iterator[Problem]:
    agents = {*catalog.personas, *(f"{persona.category}/{persona.name}" for persona in catalog.personas.values())}
    named: list[tuple[Location, str]] = [(at, at[-1]) for at, _ in _entries(layer.overlay)]
    for at, name in [*named, *((("disabled_agents",), name) for name in layer.overlay.disabled_agents)]:
        known: Collection[str] = catalog.categories if "categories" in at[-2:-1] else agents
        if name not in known:
            kind, choices = ("persona", catalog.personas) if known is agents else ("category", known)
            yield document.problem(at, f"this catalog has no {kind} `{name}`", suggest(name, choices))
