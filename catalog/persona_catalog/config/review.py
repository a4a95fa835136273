"""What is wrong or without effect in a config file that has the right shape."""

import difflib
import re
from collections.abc import Collection, Iterator
from itertools import islice

from persona_catalog.config.schema import ConfigFile, SystematicFile
from persona_catalog.config.settings import OPEN_TO_PROJECTS, Layer
from persona_catalog.library.document import Document, Location
from persona_catalog.library.model import Catalog
from persona_catalog.library.overlay import PI_SUBAGENTS, PiTuning, Tuning
from persona_catalog.problems import Problem, suggest

# Each one searches for the nearest name, which is slow in a large catalog.
MAX_WARNINGS = 20
# What hosts call our settings, without case or punctuation.
_MEANT = {
    "thinking": ("effort", "reasoning", "reasoningeffort", "modelreasoningeffort", "thinkinglevel", "variant"),
    "max_turns": ("maxturns", "turns", "steps", "maxsteps"),
    "tools": ("allowedtools", "disallowedtools", "permission", "permissions", "readonly", "mcp", "mcpservers"),
    "append": ("prompt", "instructions", "systemprompt", "rules"),
}


def errors(
    document: Document, file: ConfigFile, trusted: bool, hosts: Collection[str], way_out: str
) -> Iterator[Problem]:
    """What may not stand in the file. `way_out` is the remedy for a key that a project may not set."""
    if not trusted and "profile" in file.model_fields_set:
        yield document.problem(("profile",), "a project's config cannot set `profile`", way_out)
    for rule in file.rules:
        if not trusted and "model" in rule.fields:
            yield document.problem((*rule.at, "model"), "a project's config cannot set `model`", way_out)
    for host in getattr(file, file.per_host, ()):
        if host not in hosts:
            yield document.problem(("hosts", host), f"unknown host `{host}`", suggest(host, hosts))
    yield from file.named_twice(document)


def warnings(document: Document, file: ConfigFile, layer: Layer, catalog: Catalog, way_out: str) -> Iterator[Problem]:
    """What has no effect in the file. Unknown names come last, so that a long list of them hides nothing."""
    ignored, stray = _ignored_fields(document, file, layer, way_out), _stray_keys(document, file)
    for found in (ignored, stray, _unknown_names(document, file, catalog)):
        yield from islice(found, MAX_WARNINGS)


def _ignored_fields(document: Document, file: ConfigFile, layer: Layer, way_out: str) -> Iterator[Problem]:
    """Warnings of settings that this file is not trusted to make."""
    for rule in file.rules:
        for name, value in rule.fields.items():
            at = (*rule.at, name)
            if not layer.trusted and name not in OPEN_TO_PROJECTS:
                yield document.problem(at, f"`{name}` is ignored in a project's config", way_out)
            elif not layer.trusted and value == 0:
                yield document.problem(at, "a project's config can lower `max_turns`, but not lift it", way_out)
            elif name not in layer.rules[rule.scope, rule.kind, rule.key]:
                message = "`tools` for a whole category is ignored in Systematic's config"
                remedy = "Personas keep their own tools. Set it by agent, or export with --prefix systematic."
                yield document.problem(at, message, remedy)


def _stray_keys(document: Document, file: ConfigFile) -> Iterator[Problem]:
    """Warnings of unknown keys.

    Systematic's file has many of its own, so there only one that looks like ours counts.
    """
    theirs = isinstance(file, SystematicFile)
    entries: set[Location] = {rule.at for rule in file.rules if rule.scope != PI_SUBAGENTS}
    for at in document.lines:
        key, in_entry = str(at[-1]), at[:-1] in entries
        known = (["model"] if theirs else Tuning.model_fields) if in_entry else ConfigFile.model_fields
        if key in known or key == "$schema" or not (in_entry or len(at) == 1):
            continue
        meant = next((ours for ours, names in _MEANT.items() if re.sub(r"[\W_]", "", key) in names), key)
        if theirs and key in PiTuning.model_fields:
            yield document.problem(at, f"`{key}` is ignored here", "Set it by category or agent under `pi_subagents`.")
        elif not theirs and meant in Tuning.model_fields:
            remedy = f"Did you mean `{meant}`?" if in_entry else f"Set `{meant}` under `categories` or `agents`."
            yield document.problem(at, f"`{key}` has no effect", remedy)
        elif not theirs or difflib.get_close_matches(key[:100], known, cutoff=0.8):
            yield document.problem(at, f"unknown key `{key}` has no effect", suggest(key, known))


def _unknown_names(document: Document, file: ConfigFile, catalog: Catalog) -> Iterator[Problem]:
    """Warnings of categories and personas that the catalog lacks."""
    agents = {key for persona in catalog.personas.values() for key in persona.keys}
    named = [(rule.at, rule.kind, rule.key) for rule in file.rules]
    for at, kind, name in [*named, *((("disabled_agents",), "agents", name) for name in file.disabled_agents)]:
        if kind == "categories" and name not in catalog.categories:
            yield document.problem(at, f"this catalog has no category `{name}`", suggest(name, catalog.categories))
        elif kind == "agents" and name not in agents:
            yield document.problem(at, f"this catalog has no persona `{name}`", suggest(name, catalog.personas))
