"""What `export`, `preview` and `refresh` want in each place."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Build, HeldBack, Item, Naming, Target
from persona_catalog.config.files import find_files, load_config
from persona_catalog.config.settings import Config
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.declaration import AGENTS, Host
from persona_catalog.install.installed import catalog_names, installed_items
from persona_catalog.install.places import (
    Ask,
    Manifests,
    Place,
    check_host,
    choose_places,
    default_host,
    installs,
    left_alone_notices,
    project_root,
    recorded,
    without_synced,
)
from persona_catalog.install.plan import Plan, Policy, Want
from persona_catalog.install.reconcile import reconcile
from persona_catalog.library.addresses import BUNDLED_NAME, public_address
from persona_catalog.library.items import Ref, closure
from persona_catalog.library.model import Catalog
from persona_catalog.library.selection import check_prefix, select_items, select_packs
from persona_catalog.problems import Problem, ProblemError, suggest
from persona_catalog.progress import Progress
from persona_catalog.records.manifest import Manifest
from persona_catalog.sources import CatalogSource, read_source

POLICIES = {
    "export": Policy("export"),
    "preview": Policy("preview", writes=False),
    "refresh": Policy("refresh", adds=False, removes=False, backs_up=True),
}


@dataclass(frozen=True)
class Request:
    """The arguments of a command that installs. None leaves a choice to config, the manifest or the default."""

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

    def again(self, host: Host, scope: str) -> str:
        """The `export` command that asks for the same, for one host and scope."""
        options = {
            "--catalog": self.catalog and public_address(self.catalog),
            "--prefix": self.prefix,
            "--config": self.config,
            "--profile": self.profile,
        }
        words = list(self.names)
        for pack in self.packs:
            words += ["--pack", pack]
        for option, value in options.items():
            if value:
                words += [option, str(value)]
        return shlex.join(["persona-catalog", "export", *words, "--host", host.id, "--scope", scope])

    @property
    def root(self) -> Path | None:
        """The project's folder, or None for the global scope."""
        return project_root() if self.scope == "project" else None


def open_catalog(named: str | None) -> Catalog:
    """The catalog at an address or path, or the default one."""
    return read_source(named).catalog()


def export(command: str, request: Request, progress: Progress, ask: Ask = None) -> list[Plan]:
    """Run `export`, `preview` or `refresh`."""
    source = read_source(request.catalog)
    root = request.root
    catalog = source.catalog()
    if not catalog.offered:
        message = "the catalog includes no persona"
        raise ProblemError(Problem(catalog.document.path, None, message, "Set `status: included` on at least one."))
    prefix = request.prefix or catalog.prefix
    check_prefix(catalog, prefix)
    config = load_config(find_files(os.environ, root, request.config), catalog, prefix, HOSTS)
    places, left = without_synced(command, choose_places(request.hosts, root, prefix, catalog, ask))
    policy = replace(POLICIES[command], allow_widening=request.allow_widening)
    return reconcile_with_catalog(
        places, policy, request, source, replace(config, warnings=(*config.warnings, *left)), progress
    )


def reconcile_with_catalog(
    places: list[Place], policy: Policy, request: Request, source: CatalogSource, config: Config, progress: Progress
) -> list[Plan]:
    """Reconcile places with one catalog. They must not be places that `sync` keeps."""

    def wants(found: Mapping[Place, Manifests]) -> dict[Place, Want]:
        each = {place: _want(policy, request, source.catalog(), config, place, found[place]) for place in places}
        return {place: replace(want, originals=source.real_places()) for place, want in each.items()}

    return reconcile(places, wants, policy, progress)


def show(request: Request) -> tuple[Item, Build]:
    """What `export` of one name would write into an empty folder."""
    catalog = open_catalog(request.catalog)
    prefix = request.prefix or catalog.prefix
    host = HOSTS[request.hosts[0]] if request.hosts else default_host(catalog, project_root())
    config = load_config(find_files(os.environ, request.root, request.config), catalog, prefix, HOSTS)
    named = select_items(catalog, request.names, prefix)
    profile = _profile(request, config, None, catalog)
    unenforced = catalog.personas if request.allow_unenforced else ()
    build = compile_catalog(
        catalog,
        Target(host, named, Naming.of(catalog, prefix), profile, config, unenforced, is_global=not request.root),
    )
    if isinstance(item := build.results[named[0]], HeldBack):
        raise ProblemError(_held_back(item, request, build))
    return item, build


def _want(policy: Policy, request: Request, catalog: Catalog, config: Config, place: Place, found: Manifests) -> Want:
    """What the request wants in one place: the items that it names, and those installed that must move with them."""
    check_host(place, found, named=bool(request.hosts))
    last = recorded(found)
    naming = Naming.of(catalog, place.prefix)
    profile = _profile(request, config, last.profile, catalog)
    choices = replace(Manifest.of(catalog, place.prefix), host=place.host.id, profile=profile)
    installed = installed_items(place, found)
    names = catalog_names(catalog, place.prefix)
    known = {name: names[name] for name in installed if name in names}
    _check_catalog(request, place, last, choices, knows_none=policy.adds and bool(installed) and not known)

    named = select_items(catalog, request.names, place.prefix, "For the pack, pass --pack {}.")
    asked = [*named, *select_packs(catalog, request.packs)]
    reached = set(closure(asked, catalog.needs))
    kept = [ref for name, ref in known.items() if not installed[name].entry.is_brought]
    # A manifest records one host and one profile, so changing either concerns every file. So does a skill's power.
    has_same_choices = (last.host, last.profile) == (choices.host, profile)
    reaches_skill_with_power = place.host.skill_use.runs_for_child and not reached.isdisjoint(catalog.with_power)
    is_partial = bool(asked) and has_same_choices and not reaches_skill_with_power
    if is_partial:
        renamed = {name for name, ref in known.items() if ref in reached and name != naming.exported(ref)}
        callers = (known[name] for name in known if renamed.intersection(installed[name].entry.needs))
        selection = [*asked, *callers, *(ref for ref in kept if ref in reached)]
    else:
        if not asked and policy.adds:
            asked = list(catalog.offered)
        selection = [*asked, *kept]
    unenforced = {ref.name for name, ref in known.items() if installed[name].entry.unenforced}
    if request.allow_unenforced:
        unenforced.update(catalog.personas)
    build = compile_catalog(
        catalog, Target(place.host, selection, naming, profile, config, unenforced, is_global=not place.root)
    )

    left_alone = {name for name in installed if is_partial and known.get(name) not in build.results}
    warnings = list(config.warnings)
    if not request.packs:
        build = _within_reach(build, place, warnings)
    held = (build.results[ref] for ref in named)
    refused = [each for each in held if isinstance(each, HeldBack) and each.cause != "rule"]
    problems = [_held_back(each, request, build) for each in refused]
    if policy.adds and not problems and not any(isinstance(build.results[ref], Item) for ref in asked):
        problems = _nothing_installed(request, place, build)
    if not policy.adds and not last.files:
        problems += left_alone_notices(policy.command, installs(place.root))
        if place.root:
            warnings += left_alone_notices(policy.command, installs(None))
    return Want(choices, build, left_alone, set(closure(asked, build.needs)), warnings=warnings, problems=problems)


def _profile(request: Request, config: Config, installed: str | None, catalog: Catalog) -> str | None:
    """The profile to use: a flag's, else config's, else the installed one. Raises if the catalog lacks it."""
    if request.no_profile:
        return None
    name, origin = installed, "the manifest"
    if request.profile is not None:
        name, origin = request.profile, "--profile"
    elif config.profile_origin:
        name, origin = config.profile, config.profile_origin
    if name is not None and name not in catalog.profiles:
        remedy = f"{suggest(name, catalog.profiles)} To do without one, pass --no-profile."
        raise ProblemError(Problem(origin, None, f"the catalog has no profile `{name}`", remedy))
    return name


def _within_reach(build: Build, place: Place, warnings: list[Problem]) -> Build:
    """The build without the files of folders that cannot be used, so that those do not stand in the agents' way."""
    results = dict(build.results)
    for folder in sorted({file.folder for file in build.files()} - {AGENTS}):
        try:
            place.claim(folder)
        except ProblemError as error:
            warnings += (
                replace(each, message=f"{each.message}, so nothing is written there") for each in error.problems
            )
            results |= {item.ref: _without(item, folder) for item in results.values() if isinstance(item, Item)}
    return replace(build, results=results)


def _without(item: Item, folder: str) -> Item | HeldBack:
    """The item without its files in one folder. It is held back if it has no others."""
    files = tuple(file for file in item.files if file.folder != folder)
    if not files:
        return HeldBack(item.ref, f"the `{folder}` folder cannot be used", "choice")
    return replace(item, files=files)


def _nothing_installed(request: Request, place: Place, build: Build) -> list[Problem]:
    """The problem when all that was asked for is held back, with the command that does work if there is one."""
    if any(held.cause == "rule" for held in build.held):
        return []  # `Plan.problems` reports a house rule that the host cannot take
    message = f"nothing that was asked for can be installed for {place.host.name}: {build.held[0].reason}"
    remedy = "Choose other items, or another --host."
    if works_globally(build):
        remedy = _install_globally(request, build)
    elif any(held.cause == "limit" for held in build.held):
        remedy += " --allow-unenforced installs those whose limit the host cannot keep."
    return [Problem(place.host.id, None, message, remedy)]


def works_globally(build: Build) -> bool:
    """Whether some of what the host holds back in a project can be installed in the user's own folder."""
    there = _in_own_folder(build, [held.ref for held in build.held])
    return any(isinstance(each, Item) and each.run for each in there.values())


def _in_own_folder(build: Build, refs: list[Ref]) -> Mapping[Ref, Item | HeldBack]:
    """What these items come to in the user's own folder. Empty unless the host has a read-only run only there."""
    if build.target.is_global or not build.target.host.read_only_run:
        return {}
    return compile_catalog(build.catalog, replace(build.target, selection=refs, is_global=True)).results


def _install_globally(request: Request, build: Build) -> str:
    """The remedy for what works only in a read-only run."""
    command = request.again(build.target.host, "global")
    return (
        f"In your own folder, they get a run that only reads: `{command}`. "
        "Here, --allow-unenforced installs them with no limit."
    )


def _held_back(held: HeldBack, request: Request, build: Build) -> Problem:
    """The problem with an item that was asked for by name."""
    there = _in_own_folder(build, [held.ref]).get(held.ref, held)
    if isinstance(there, Item):
        return Problem(held.name, None, f"held back: {held.reason}", _install_globally(request, build))
    remedy = "To have it without that limit, pass --allow-unenforced." if there.cause == "limit" else "Choose another."
    return Problem(held.name, None, f"held back: {there.reason}", remedy)


def _check_catalog(request: Request, place: Place, last: Manifest, now: Manifest, knows_none: bool) -> None:
    """Raise if this catalog would take the place of another by accident.

    `knows_none` says that it has none of the installed items, which decides where the manifest has no id.
    """
    path = str(place.folder().manifest_path)
    was, will_be = last.origin(place.prefix), now.origin(place.prefix)
    if last.synced:  # a `sync` has run since the places were chosen
        raise ProblemError(*left_alone_notices("export", [place]))
    if last.host and request.catalog is None and was != BUNDLED_NAME:
        message = "these files did not come from the bundled catalog"
        remedy = "Name theirs with --catalog. To replace them with the bundled personas, pass --catalog bundled."
        raise ProblemError(Problem(path, None, message, remedy))
    is_another = last.catalog_id != now.catalog_id if last.catalog_id else knows_none
    if last.host and is_another and BUNDLED_NAME not in (was, will_be):
        message = f"these files came from another catalog with the prefix `{place.prefix}`"
        remedy = f"To have both, pass another --prefix. To replace them, first {place.how_to('cleanup')}."
        raise ProblemError(Problem(path, None, message, remedy))
