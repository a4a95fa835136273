"""`sync`: one plan for all that a project's `install` key asks for, carried out whole or not at all."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Build, HeldBack, Naming, Selection, Target
from persona_catalog.config.files import load_config
from persona_catalog.config.project import InstallEntry, ProjectFile
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.declaration import AGENTS
from persona_catalog.install.advice import other_readers, sync_advice
from persona_catalog.install.lockfile import LOCK_FILE, Lock, read_lock, write_lock
from persona_catalog.install.manifest import Entry
from persona_catalog.install.newcomers import screen_newcomers
from persona_catalog.install.origin import origin_of
from persona_catalog.install.pinning import Pinned, open_pinned
from persona_catalog.install.places import Manifests, Place, check_apart, check_host, default_host, installs, recorded
from persona_catalog.install.plan import Change
from persona_catalog.install.planning import Plan, carry_out, plan_install
from persona_catalog.install.remove import plan_removal
from persona_catalog.install.request import Outcome, select_packs, select_personas
from persona_catalog.library.model import Catalog
from persona_catalog.problems import Problem, ProblemError, suggest
from persona_catalog.progress import Progress

Spot = tuple[str, str]
"""A host's root in the project, and a prefix or a file name there."""


@dataclass(frozen=True)
class SyncPlan:
    outcomes: Sequence[Outcome]
    sources: Mapping[Place, Pinned]
    """For each place that `install` asks for. The other outcomes are places that are being emptied."""
    found: Lock | None
    lock: Lock
    warnings: Sequence[Problem]

    @property
    def refusals(self) -> list[Problem]:
        return [problem for outcome in self.outcomes for problem in outcome.plan.refusals]


@dataclass(frozen=True)
class _Asked:
    place: Place
    source: Pinned
    target: Target
    entries: tuple[InstallEntry, ...]
    named: frozenset[str]
    """The personas that the project asks for by name."""


def plan_sync(project: ProjectFile, upgrade: bool, allow_widening: bool, keep: bool) -> SyncPlan:
    """Reads no config but the project's own, so that everyone gets the same bytes. `keep` fills the cache."""
    found = read_lock()
    sources = open_pinned(project, found, upgrade, keep)
    asked = _ask(project, sources)
    builds = {spot: compile_catalog(each.source.catalog, each.target) for spot, each in asked.items()}
    owners = _owners(project, builds)
    for folder in sorted({output.folder for build in builds.values() for output in build.outputs}):
        users = {each.place.host: each.place for spot, each in asked.items() if builds[spot].in_folder(folder)}
        check_apart(list(users.values()), folder)
    synced = {_spot(place): place for place in installs("project") if recorded(place.read_manifests()).synced}
    places = {spot: each.place for spot, each in asked.items()}
    places |= {spot: place for spot, place in synced.items() if spot not in asked}
    manifests = {spot: place.read_manifests() for spot, place in places.items()}
    # Without a prefix in their names, files can pass from one manifest to another.
    passing = {
        (root, name): entry
        for root, prefix in synced
        for name, entry in manifests[root, prefix][AGENTS].files.items()
        if owners.get((root, name), prefix) != prefix
    }
    outcomes = []
    for spot, place in places.items():
        check_host(place, manifests[spot], named=True)
        start = _after_passing(spot, manifests[spot], passing, owners)
        if spot in asked:
            outcome = _plan(asked[spot], start, builds[spot], allow_widening)
        else:
            outcome = Outcome(plan_removal(place, start, set()))
        outcomes.append(replace(outcome, plan=_from(manifests[spot], outcome.plan)))
    # A file is listed by its new manifest before its old one lets it go.
    outcomes.sort(key=lambda each: any(change.action == "forget" for change in each.plan.changes[AGENTS]))
    lock = Lock(sources=tuple(sorted({each.pin for each in sources.values()}, key=lambda pin: pin.catalog)))
    warnings = [*_config_warnings(list(asked.values())), *_other_version(found, lock)]
    if found and not upgrade and all(outcome.plan.is_settled for outcome in outcomes):
        lock = lock.model_copy(update={"tool": found.tool})  # or two people's versions would take turns
    return SyncPlan(outcomes, {each.place: each.source for each in asked.values()}, found, lock, warnings)


def carry_out_sync(plan: SyncPlan, progress: Progress) -> SyncPlan:
    """The lock moves last, and only if every file did."""
    outcomes = [
        replace(each, plan=carry_out(each.plan, "sync", progress)) if any(each.plan.changes.values()) else each
        for each in plan.outcomes
    ]
    done = replace(plan, outcomes=outcomes)
    if plan.lock != plan.found and not done.refusals:
        write_lock(plan.lock)
    return done


def _spot(place: Place) -> Spot:
    return place.host.project_root, place.prefix


def _ask(project: ProjectFile, sources: Mapping[str, Pinned]) -> dict[Spot, _Asked]:
    asked: dict[Spot, _Asked] = {}
    problems: list[Problem] = []
    for index, entry in enumerate(project.entries):
        source = sources[entry.catalog]
        catalog, prefix = source.catalog, entry.prefix or source.catalog.prefix
        config = load_config([(project.path, False)], catalog, prefix, HOSTS)
        try:
            named, selection = _select(entry, catalog, prefix)
            unenforced = select_personas(catalog, entry.unenforced, prefix).personas
            for host in [HOSTS[name] for name in entry.hosts] or [default_host(catalog)]:
                target = Target(host, selection, Naming.of(catalog, prefix), entry.profile, config, unenforced)
                new = _Asked(Place(host, "project", prefix), source, target, (entry,), named)
                asked[_spot(new.place)] = _merge(asked.get(_spot(new.place)), new)
        except ProblemError as error:
            for each in error.problems:
                remedy = each.remedy.replace("pass --pack", "add to `packs`:").replace("--host", "`hosts`")
                problems.append(project.document.problem(("install", index), f"{each.path}: {each.message}", remedy))
    if problems:
        raise ProblemError(*problems)
    return asked


def _select(entry: InstallEntry, catalog: Catalog, prefix: str) -> tuple[frozenset[str], Selection]:
    """The personas that an entry names, and all that it asks for."""
    for kind, names, known in (
        ("workflow", entry.workflows or (), catalog.workflows),
        ("profile", filter(None, [entry.profile]), catalog.profiles),
    ):
        for name in names:
            if name not in known:
                raise ProblemError(Problem(name, None, f"the catalog has no such {kind}", suggest(name, known)))
    if entry.takes_all:
        return frozenset(), Selection.everything(catalog)
    named = select_personas(catalog, entry.personas or (), prefix)
    called = [persona for name in entry.workflows or () for persona in catalog.workflows[name].personas]
    rest = select_packs(catalog, entry.packs or ()) | Selection(called, entry.workflows or ())
    return frozenset(named.personas), named | rest


def _merge(old: _Asked | None, new: _Asked) -> _Asked:
    """Two entries may share a folder and a prefix only if one manifest can describe both."""
    if not old:
        return new
    check_apart([old.place, new.place] if old.place != new.place else [])
    if (old.source.pin, old.target.profile) != (new.source.pin, new.target.profile):
        message = f"an earlier entry uses the prefix `{new.place.prefix}` here, with another catalog or profile"
        raise ProblemError(Problem(new.place.host.id, None, message, "Give one of the two a `prefix` of its own."))
    selection = (old.target.selection or Selection()) | (new.target.selection or Selection())
    target = replace(new.target, selection=selection, unenforced={*old.target.unenforced, *new.target.unenforced})
    return replace(new, target=target, entries=old.entries + new.entries, named=old.named | new.named)


def _owners(project: ProjectFile, builds: Mapping[Spot, Build]) -> dict[Spot, str]:
    """The prefix whose manifest is to list each agent's file."""
    owners: dict[Spot, str] = {}
    for (root, prefix), build in builds.items():
        for output in build.outputs:
            name = output.filename if output.folder == AGENTS else output.path
            if (other := owners.setdefault((root, name), prefix)) != prefix:
                message = f"`{other}` and `{prefix}` would both write {root}/{output.path}"
                raise ProblemError(project.document.problem(("install",), message, "Take it from only one of them."))
    return owners


def _after_passing(
    spot: Spot, manifests: Manifests, passing: Mapping[Spot, Entry], owners: Mapping[Spot, str]
) -> Manifests:
    """A place's manifests, as if each passing file had always been its new owner's."""
    (root, prefix), agents = spot, manifests[AGENTS]
    kept = {name: entry for name, entry in agents.files.items() if owners.get((root, name), prefix) == prefix}
    taken = {name: entry for (at, name), entry in passing.items() if at == root and owners[at, name] == prefix}
    return {**manifests, AGENTS: replace(agents, files=taken | kept)}


def _from(manifests: Manifests, plan: Plan) -> Plan:
    """`plan`, starting from the manifests as they really are, and so forgetting the files that pass to another."""
    given = sorted(manifests[AGENTS].files.keys() - plan.before[AGENTS].files.keys())
    forgotten = [Change(name, "forget", plan.place.folder().look(name), None) for name in given]
    changes = {**plan.changes, AGENTS: [*plan.changes[AGENTS], *forgotten]}
    return replace(plan, before={**plan.before, AGENTS: manifests[AGENTS]}, changes=changes)


def _plan(asked: _Asked, manifests: Manifests, build: Build, allow_widening: bool) -> Outcome:
    place = asked.place
    choices = replace(
        origin_of(build.catalog, place.prefix), host=place.host.id, profile=build.target.profile, synced=True
    )
    plan = plan_install("sync", place, manifests, build, choices, None, allow_widening)
    if asked.source.has_moved:
        agents = screen_newcomers(plan, build, asked.entries, asked.source.earlier_catalog, allow_widening)
        plan = replace(plan, changes={**plan.changes, AGENTS: list(agents)})
    hosts = [host for entry in asked.entries for host in entry.hosts]
    held = (build.agents[name] for name in sorted(asked.named))
    warnings = [
        Problem(each.name, None, f"held back on {place.host.id}: {each.reason}", "It has no file there.")
        for each in held
        if isinstance(each, HeldBack)
    ]
    return Outcome(plan, build, [*warnings, *sync_advice(plan, build), *other_readers(build, place, hosts)])


def _config_warnings(asked: Sequence[_Asked]) -> list[Problem]:
    """A house rule for one catalog's persona is no fault in the eyes of the others."""
    said = [{(one.line, one.message): one for one in each.target.config.warnings} for each in asked]
    return [warning for key, warning in said[0].items() if all(key in each for each in said)] if said else []


def _other_version(found: Lock | None, lock: Lock) -> Iterator[Problem]:
    if found and found.tool != lock.tool:
        message = f"it was written by persona-catalog {found.tool}, and this is {lock.tool}, whose files may differ"
        yield Problem(str(LOCK_FILE), None, message, "Use that version, or move on with `sync --upgrade`.")
