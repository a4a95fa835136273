"""`preview`, `export` and `refresh`: one plan, which the last two carry out."""

import os
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import replace

from persona_catalog.cli.installer.catalogs import open_catalog
from persona_catalog.cli.installer.options import Request
from persona_catalog.cli.installer.outcome import Outcome, carry_out, holding
from persona_catalog.cli.installer.places import elsewhere, folder_of, installs, read_manifests, recorded_host
from persona_catalog.cli.installer.wanted import Recipe, Wanted, choose_profile, find_personas, in_packs, want
from persona_catalog.cli.output import count
from persona_catalog.config.files import Config, find_files, load_config
from persona_catalog.config.models import model_warning
from persona_catalog.hosts import DEFAULT_HOST, HOSTS
from persona_catalog.hosts.declaration import Host
from persona_catalog.hosts.render import HeldBack
from persona_catalog.install.folder import Folder
from persona_catalog.install.manifest import Manifest
from persona_catalog.install.plan import Mode, Source, Step, plan
from persona_catalog.library.model import Catalog
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.publish.origin import BUNDLED_NAME, installed_from, origin_mark


def read_inputs(request: Request) -> tuple[Catalog, str, Config]:
    """The catalog, the prefix and the config."""
    catalog = open_catalog(request.catalog)
    prefix = request.prefix or catalog.prefix
    files = find_files(os.environ, request.scope == "project", request.config)
    return catalog, prefix, load_config(files, catalog, prefix)


def update(command: str, request: Request) -> Outcome:
    """Everything is rendered before the lock is taken, so that a fault in the inputs leaves no trace."""
    catalog, prefix, config = read_inputs(request)
    if not catalog.included:
        message = "the catalog includes no persona"
        raise ProblemError(Problem(catalog.document.path, None, message, "Set `status: included` on at least one."))
    mode: Mode = "refresh" if command == "refresh" else "export"
    host = _first_host(mode, request, prefix)
    agents, prompts = (folder_of(host, request.scope, prefix, kind) for kind in ("agents", "prompts"))
    manifests = read_manifests(host, request.scope, prefix)
    recorded = next((manifest for manifest in manifests.values() if manifest.files), Manifest())
    host = host if request.host else recorded_host(agents, recorded.host, host)
    choices = _choices(request, catalog, agents, recorded, host)
    profile = choose_profile(request, config, recorded.profile, catalog)
    recipe = Recipe(catalog, config, host, prefix, profile, HOSTS.get(recorded.host or ""))
    choices = replace(choices, profile=recipe.profile)

    named = {persona.name for persona in find_personas(catalog, request.names, prefix)}
    personas, workflows = in_packs(catalog, request.packs)
    if mode == "export":
        personas = (personas | named) or {persona.name for persona in catalog.included}
    present = set(agents.names())
    owned = manifests[agents].files, manifests.get(prompts, Manifest()).files
    wanted = want(recipe, personas, workflows, *owned, present, request.allow_unenforced)
    if wanted.prompts:
        manifests.setdefault(prompts, prompts.read_manifest())

    writes = command != "preview" and bool(wanted.agents or recorded.files)
    sides = {agents: (wanted.agents, wanted.held_agents), prompts: (wanted.prompts, wanted.held_prompts)}
    plans = {}
    with holding(agents, command, manifests) if writes else nullcontext():
        for folder, before in manifests.items():
            steps = _plan(mode, folder, before, *sides[folder], request.allow_widening)
            plans[folder] = carry_out(folder, before, choices, steps) if writes else steps

    warnings = [*config.warnings, *_changes(agents, recorded, choices), *_doubts(recipe, wanted)]
    warnings += _unlisted(recipe, agents, present, present - {step.filename for step in plans[agents]})
    problems = [held_back(held) for held in wanted.held_agents.values() if held.persona in named]
    if mode == "refresh" and not recorded.files:
        problems += elsewhere(command, request.scope)
        warnings += elsewhere(command, "global") if request.scope == "project" else ()
    return Outcome(command, agents, plans, warnings, problems, recipe, wanted)


def held_back(held: HeldBack) -> Problem:
    """For a persona that was asked for by name."""
    remedy = "To have it without that limit, pass --allow-unenforced." if held.unenforced else "Choose another."
    return Problem(held.persona, None, f"held back: {held.reason}", remedy)


def _first_host(mode: Mode, request: Request, prefix: str) -> Host:
    """Tells the folder. A refresh with no --host goes to the only folder that has this prefix, if there is one."""
    if mode == "refresh" and not request.host:
        hosts = [found.host for found in installs(request.scope) if found.prefix == prefix]
        if len(hosts) == 1:
            return hosts[0]
    return HOSTS[request.host or DEFAULT_HOST]


def _choices(request: Request, catalog: Catalog, agents: Folder, recorded: Manifest, host: Host) -> Manifest:
    """What to record. The default catalog never takes the place of one that was named."""
    if request.catalog is None and recorded.host and installed_from(recorded, agents.prefix) != BUNDLED_NAME:
        message = "these files did not come from the bundled catalog"
        remedy = "Name theirs with --catalog. To replace them with the bundled personas, pass --catalog bundled."
        raise ProblemError(Problem(str(agents.manifest_path), None, message, remedy))
    return Manifest(host.id, catalog=origin_mark(catalog, agents.prefix))


def _plan(
    mode: Mode,
    folder: Folder,
    manifest: Manifest,
    sources: Mapping[str, Source],
    held: Mapping[str, HeldBack],
    allow_widening: bool,
) -> list[Step]:
    disk = {filename: folder.look(filename) for filename in {*sources, *manifest.files}}
    return [
        replace(step, reason=held[step.filename].reason if step.filename in held else "it is not in the catalog")
        if step.action in ("keep", "remove")
        else step
        for step in plan(mode, sources, manifest.files, disk, allow_widening)
    ]


def _changes(agents: Folder, recorded: Manifest, now: Manifest) -> Iterator[Problem]:
    """The recorded choices that this run replaces."""
    for name, old, new in (
        ("host", recorded.host, now.host),
        ("profile", recorded.profile, now.profile),
        ("catalog", installed_from(recorded, agents.prefix), installed_from(now, agents.prefix)),
    ):
        if recorded.host and old != new:
            message = f"the {name} changes from {old or 'none'} to {new or 'none'}"
            remedy = f"To go back, name the earlier one with --{name}." if old else "To go back, pass --no-profile."
            yield Problem(str(agents.path), None, message, remedy)


def _doubts(recipe: Recipe, wanted: Wanted) -> Iterator[Problem]:
    """Settings that are applied as given, but may not do what was meant."""
    hosts = recipe.catalog.profiles[recipe.profile].hosts if recipe.profile else ()
    if hosts and recipe.host.id not in hosts:
        message = f"the profile was written for {', '.join(hosts)}, not for {recipe.host.id}"
        yield Problem(f"profile {recipe.profile}", None, message, "Check --host, or pass --no-profile.")
    settings = (rendered.settings for rendered in wanted.rendered if recipe.host.is_pi)
    for model, origin in dict.fromkeys((each.model, each.origins["model"]) for each in settings if each.model):
        if warning := model_warning(model):
            yield Problem(origin, None, *warning)


def _unlisted(recipe: Recipe, agents: Folder, present: set[str], unlisted: set[str]) -> Iterator[Problem]:
    """`unzip -n` keeps the first bundle's manifest, so the second one's files are in none."""
    catalog = recipe.catalog
    if names := {persona.name for persona in catalog.included if recipe.filename(persona.name) in unlisted}:
        whole = (
            name for name, pack in catalog.packs.items() if present.issuperset(map(recipe.filename, pack.personas))
        )
        packs = [name for name in whole if not names.isdisjoint(catalog.packs[name].personas)]
        words = [*(f"--pack {name}" for name in packs), *sorted(names - in_packs(catalog, packs)[0])[:30]]
        message = f"left alone, since the manifest does not list them: {count(len(names), 'file')} named like ours"
        remedy = f"If they came from a bundle, adopt them: `export {' '.join(words)}`, with the same options."
        yield Problem(str(agents.path), None, message, remedy)
