"""What a user asked for, and what that comes to in a catalog."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from persona_catalog.compile.model import Build, Selection
from persona_catalog.config.files import find_files, load_config
from persona_catalog.config.settings import Config
from persona_catalog.hosts import HOSTS
from persona_catalog.install.planning import Plan
from persona_catalog.library.catalog import parse_catalog
from persona_catalog.library.model import Catalog
from persona_catalog.library.sources import read_source
from persona_catalog.problems import Problem, ProblemError, suggest


@dataclass(frozen=True)
class Request:
    """What was typed. None leaves a choice to config, to the manifest or to the default."""

    names: tuple[str, ...] = ()
    packs: tuple[str, ...] = ()
    catalog: str | None = None
    hosts: tuple[str, ...] = ()
    scope: str = "project"
    prefix: str | None = None
    config: Path | None = None
    profile: str | None = None
    no_profile: bool = False
    allow_unenforced: bool = False
    allow_widening: bool = False


@dataclass(frozen=True)
class Outcome:
    """What a command did or would do for one host. `problems` are refusals that concern no single file."""

    plan: Plan
    build: Build | None = None
    warnings: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def open_catalog(named: str | None) -> Catalog:
    source = read_source(named)
    return parse_catalog(source.files, source.origin, HOSTS, source.problems)


def read_inputs(request: Request) -> tuple[Catalog, str, Config]:
    """The catalog, the prefix and the config."""
    catalog = open_catalog(request.catalog)
    prefix = request.prefix or catalog.prefix
    files = find_files(os.environ, request.scope == "project", request.config)
    return catalog, prefix, load_config(files, catalog, prefix, HOSTS)


def choose_profile(request: Request, config: Config, recorded: str | None, catalog: Catalog) -> str | None:
    """A flag's, else config's, else the one that was installed."""
    if request.no_profile:
        return None
    name, origin = recorded, "the manifest"
    if request.profile is not None:
        name, origin = request.profile, "--profile"
    elif config.profile_origin:
        name, origin = config.profile, config.profile_origin
    if name is not None and name not in catalog.profiles:
        remedy = f"{suggest(name, catalog.profiles)} To do without one, pass --no-profile."
        raise ProblemError(Problem(origin, None, f"the catalog has no profile `{name}`", remedy))
    return name


def select_personas(catalog: Catalog, names: Iterable[str], prefix: str) -> Selection:
    """Included personas by `name`, `category/name` or exported name, now or before a rename."""
    known = {key: persona for persona in catalog.personas.values() for key in persona.keys} if names else {}
    found, problems = [], []
    for word in names:
        persona = known.get(word) or known.get(word.removeprefix(f"{prefix}-"))
        if not persona:
            nearest = suggest(word.rpartition("/")[2], catalog.personas)
            remedy = f"For the pack, pass --pack {word}." if word in catalog.packs else nearest
            problems.append(Problem(word, None, "the catalog has no such persona", remedy))
        elif not persona.included:
            message = f"the persona is excluded: {' '.join(persona.rationale.split())}"
            problems.append(Problem(word, None, message, "Choose another from `persona-catalog list`."))
        else:
            found.append(persona.name)
    if problems:
        raise ProblemError(*problems)
    return Selection(found)


def select_packs(catalog: Catalog, packs: Collection[str]) -> Selection:
    for name in packs:
        if name not in catalog.packs:
            raise ProblemError(Problem(name, None, "the catalog has no such pack", suggest(name, catalog.packs)))
    return Selection.of_packs(catalog, packs)
