"""`preview`, `export` and `refresh`: one plan, which the last two carry out."""

from dataclasses import replace

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Build, HeldBack, Naming, Output, Selection, Target
from persona_catalog.config.settings import Config
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.declaration import AGENTS
from persona_catalog.install.advice import advice, other_readers
from persona_catalog.install.manifest import Manifest
from persona_catalog.install.origin import installed_from, origin_of
from persona_catalog.install.places import (
    Manifests,
    Place,
    apart_from_sync,
    check_host,
    choose_places,
    default_host,
    installs,
    recorded,
    ways_to,
)
from persona_catalog.install.plan import Mode
from persona_catalog.install.planning import agent_files, carry_out, installed, plan_install
from persona_catalog.install.request import Outcome, Request, choose_profile, read_inputs, select_packs, select_personas
from persona_catalog.library.model import Catalog
from persona_catalog.library.sources import BUNDLED_NAME
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.progress import Progress


def update(command: str, request: Request, progress: Progress) -> list[Outcome]:
    """Every host is planned before any is written, so that a fault in the inputs leaves no trace."""
    catalog, prefix, config = read_inputs(request)
    if not catalog.included:
        message = "the catalog includes no persona"
        raise ProblemError(Problem(catalog.document.path, None, message, "Set `status: included` on at least one."))
    mode: Mode = "refresh" if command == "refresh" else "export"
    places, left = apart_from_sync(command, choose_places(request.hosts, request.scope, prefix, catalog))
    outcomes = [plan_update(mode, request, catalog, config, place) for place in places]
    outcomes[-1].warnings.extend(left)
    if command == "preview":
        return outcomes
    return [
        replace(each, plan=carry_out(each.plan, command, progress)) if any(each.plan.changes.values()) else each
        for each in outcomes
    ]


def show(request: Request) -> tuple[str, Output, Config]:
    """The host and the file that `export` of one name would write into an empty folder."""
    catalog, prefix, config = read_inputs(request)
    host = HOSTS[request.hosts[0]] if request.hosts else default_host(catalog)
    named, profile = select_personas(catalog, request.names, prefix), choose_profile(request, config, None, catalog)
    unenforced = named.personas if request.allow_unenforced else ()
    build = compile_catalog(catalog, Target(host, named, Naming.of(catalog, prefix), profile, config, unenforced))
    if build.held:
        raise ProblemError(_held_back(build.held[0]))
    return host.id, build.outputs[0], config


def plan_update(mode: Mode, request: Request, catalog: Catalog, config: Config, place: Place) -> Outcome:
    manifests = place.read_manifests()
    check_host(place, manifests, named=bool(request.hosts))
    last = recorded(manifests)
    profile = choose_profile(request, config, last.profile, catalog)
    choices = replace(origin_of(catalog, place.prefix), host=place.host.id, profile=profile)
    _check_catalog(mode, request, catalog, place, manifests, choices)

    named = select_personas(catalog, request.names, place.prefix)
    asked = named | select_packs(catalog, request.packs) if request.names or request.packs else None
    selection, unenforced = installed(catalog, place, manifests)
    # A manifest records one host and one profile, so changing either concerns every file.
    only = asked if (last.host, last.profile) == (choices.host, profile) else None
    if only:
        selection = only | Selection(workflows=selection.workflows)
    elif mode == "export":
        selection = (asked or Selection.everything(catalog)) | selection
    unenforced |= set(selection.personas if request.allow_unenforced else ())
    naming = Naming.of(catalog, place.prefix)
    build = compile_catalog(catalog, Target(place.host, selection, naming, profile, config, unenforced))
    build, unusable = (build, []) if request.packs else _within_reach(build, place)
    plan = plan_install(mode, place, manifests, build, choices, only, request.allow_widening)

    actions = {change.action for changes in plan.changes.values() for change in changes}
    if last.host and "refuse" in actions and actions.isdisjoint(("create", "update")):  # the switch did not happen
        plan = replace(plan, choices=last)

    warnings = [*config.warnings, *unusable, *advice(plan, build), *other_readers(build, place, request.hosts)]
    problems = [_held_back(held) for name in named.personas if isinstance(held := build.agents[name], HeldBack)]
    if mode == "refresh" and not last.files:
        problems += ways_to(mode, installs(request.scope))
        warnings += ways_to(mode, installs("global")) if request.scope == "project" else ()
    return Outcome(plan, build, warnings, problems)


def _within_reach(build: Build, place: Place) -> tuple[Build, list[Problem]]:
    """A workflows' folder that cannot be used does not stand in the way of the agents."""
    warnings = []
    for name in sorted({each.folder for each in build.outputs} - {AGENTS}):
        try:
            place.claim(name)
        except ProblemError as error:
            warnings += [replace(each, message=f"{each.message}, so it gets no workflows") for each in error.problems]
            build = replace(build, outputs=tuple(each for each in build.outputs if each.folder != name))
    return build, warnings


def _held_back(held: HeldBack) -> Problem:
    """For a persona that was asked for by name."""
    remedy = "To have it without that limit, pass --allow-unenforced." if held.cause == "limit" else "Choose another."
    return Problem(held.name, None, f"held back: {held.reason}", remedy)


def _check_catalog(
    mode: Mode, request: Request, catalog: Catalog, place: Place, manifests: Manifests, now: Manifest
) -> None:
    """One catalog never takes the place of another by accident."""
    last, path = recorded(manifests), str(place.folder().manifest_path)
    was, will_be = (installed_from(manifest, place.prefix) for manifest in (last, now))
    if last.host and request.catalog is None and was != BUNDLED_NAME:
        message = "these files did not come from the bundled catalog"
        remedy = "Name theirs with --catalog. To replace them with the bundled personas, pass --catalog bundled."
        raise ProblemError(Problem(path, None, message, remedy))
    if not last.host or BUNDLED_NAME in (was, will_be):
        return
    if last.catalog_id:
        another = last.catalog_id != now.catalog_id
    else:  # with no id, a catalog that knows none of the files is another
        files = manifests[AGENTS].files
        another = mode == "export" and bool(files) and agent_files(catalog, place).keys().isdisjoint(files)
    if another:
        message = f"these files came from another catalog with the prefix `{place.prefix}`"
        remedy = f"To have both, pass another --prefix. To replace them, run `cleanup --prefix {place.prefix}`."
        raise ProblemError(Problem(path, None, message, remedy))
