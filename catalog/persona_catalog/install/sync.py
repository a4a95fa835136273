"""What `sync` wants: all that a project's `install` key asks for, at the revisions in its lock."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.lineage import Lineage
from persona_catalog.compile.model import HeldBack, Naming, Target
from persona_catalog.config.files import load_config
from persona_catalog.config.project import InstallEntry, ProjectFile
from persona_catalog.hosts import HOSTS
from persona_catalog.install.pinned import Pinned, open_pinned
from persona_catalog.install.places import Manifests, Place, check_apart, check_host, choose_places, installs, recorded
from persona_catalog.install.plan import Plan, Policy, Want
from persona_catalog.install.reconcile import reconcile
from persona_catalog.library.items import PERSONA, Ref, closure
from persona_catalog.library.model import Catalog
from persona_catalog.library.selection import check_prefix, select_items, select_packs
from persona_catalog.problems import Problem, ProblemError, suggest
from persona_catalog.progress import Progress, no_progress
from persona_catalog.records.lock import LOCK_FILE, Lock, read_lock, write_lock
from persona_catalog.records.manifest import Manifest

SYNC = Policy("sync", backs_up=True, all_or_nothing=True)
CHECK = replace(SYNC, allow_widening=True, writes=False)

_WAY_OUT = "Take it out. `sync` reads no other config, but an entry of `install` may name a `profile` of its catalog."


@dataclass(frozen=True)
class Synced:
    """What a `sync` did, or would do."""

    plans: Sequence[Plan]
    sources: Mapping[Place, Pinned]
    """For each place that `install` asks for. The other plans are for places that are being emptied."""
    found: Lock | None
    lock: Lock
    warnings: Sequence[Problem]
    lock_path: str

    @property
    def refusals(self) -> list[Problem]:
        """The refusals of all its plans, each once."""
        return list(dict.fromkeys(problem for plan in self.plans for problem in plan.refusals))

    def lock_drift(self, remedy: str) -> Iterator[Problem]:
        """How the lock that was found differs from the one that `sync` would write."""
        if not self.found:
            yield Problem(self.lock_path, None, "missing: the project has no lock", remedy)
            return
        old, new = ({pin.catalog: pin for pin in lock.sources} for lock in (self.found, self.lock))
        for name in sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name)):
            if name in old and name in new:
                fault = f"has {name} at {old[name].revision[:12]}, and the source is at {new[name].revision[:12]}"
            else:
                fault = f"does not pin {name}" if name in new else f"pins what `install` no longer names: {name}"
            yield Problem(self.lock_path, None, f"the lock {fault}", remedy)


@dataclass(frozen=True)
class _PlaceRequest:
    """What the entries of `install` ask for in one place."""

    source: Pinned
    target: Target
    words: tuple[str, ...]


def sync(project: ProjectFile, upgrade: bool, policy: Policy, progress: Progress = no_progress) -> Synced:
    """Bring the project in line with `install`. It reads no config but the project's, so all get the same bytes."""
    root = project.path.parent
    found = read_lock(root)
    sources = open_pinned(project, found, upgrade, keep=policy.writes)
    asked = _ask(project, sources)
    lock = Lock(sources=tuple(sorted({each.pin for each in sources.values()}, key=lambda pin: pin.catalog)))
    taken = {(place.host.project_root, place.prefix) for place in asked}
    others = (place for place in installs(root) if (place.host.project_root, place.prefix) not in taken)
    emptied = [place for place in others if recorded(place.read_manifests()).synced]

    def wants(manifests: Mapping[Place, Manifests]) -> dict[Place, Want]:
        if read_lock(root) != found:
            message = "another run changed the lock while this one was starting"
            raise ProblemError(Problem(str(root / LOCK_FILE), None, message, "Run the command again."))
        for place in manifests:
            check_host(place, manifests[place], named=True)
        synced = {place: last for place in manifests if (last := recorded(manifests[place])).synced}
        wanted = {place: _want(place, each, _installed_before(place, synced, emptied)) for place, each in asked.items()}
        return wanted | {place: Want(replace(recorded(manifests[place]), conflicted=False)) for place in emptied}

    def finish(plans: list[Plan]) -> None:
        nonlocal lock
        if found and not upgrade and all(plan.is_in_step for plan in plans):
            # Keep the recorded version, or two people with different versions would keep rewriting the lock.
            lock = lock.model_copy(update={"tool": found.tool})
        if lock != found and not any(plan.refusals for plan in plans):
            write_lock(root, lock)

    warnings = _config_warnings(list(asked.values()))
    if found and found.tool != lock.tool:
        message = f"it was written by persona-catalog {found.tool}, and this is {lock.tool}, whose files may differ"
        warnings.append(Problem(str(root / LOCK_FILE), None, message, "Use that version, or run `sync --upgrade`."))
    plans = reconcile([*asked, *emptied], wants, policy, progress, finish)
    used = {place: each.source for place, each in asked.items()}
    return Synced(plans, used, found, lock, warnings, (root / LOCK_FILE).as_posix())


def _ask(project: ProjectFile, sources: Mapping[str, Pinned]) -> dict[Place, _PlaceRequest]:
    """What `install` asks for in each place. The error carries the problems of every entry."""
    asked: dict[Place, _PlaceRequest] = {}
    problems: list[Problem] = []
    for index, entry in enumerate(project.entries):
        source = sources[entry.catalog]
        prefix = entry.prefix or source.catalog.prefix
        config = load_config([(project.path, False)], source.catalog, prefix, HOSTS, _WAY_OUT)
        try:
            for target in _targets(entry, source.catalog, prefix, project.path.parent):
                place = Place(target.host, project.path.parent, prefix)
                neighbours = [other for other in asked if other.shares_root(place) and other.host != place.host]
                check_apart([place, *neighbours])
                new = _PlaceRequest(source, replace(target, config=config), tuple(entry.words))
                asked[place] = _merged(asked.get(place), new)
        except ProblemError as error:
            for each in error.problems:
                remedy = each.remedy.replace("--host", "`hosts`")
                problems.append(project.document.problem(("install", index), f"{each.path}: {each.message}", remedy))
    if problems:
        raise ProblemError(*problems)
    return asked


def _targets(entry: InstallEntry, catalog: Catalog, prefix: str, root: Path) -> list[Target]:
    """A target for each host of an entry, as yet without config."""
    if entry.profile and entry.profile not in catalog.profiles:
        remedy = suggest(entry.profile, catalog.profiles)
        raise ProblemError(Problem(entry.profile, None, "the catalog has no such profile", remedy))
    check_prefix(catalog, prefix)
    selection = _select(entry.words, catalog, prefix)
    unenforced = [ref.name for ref in select_items(catalog, [f"{PERSONA}:{name}" for name in entry.unenforced], prefix)]
    hosts = [HOSTS[name] for name in entry.hosts] or [choose_places((), root, prefix, catalog)[0].host]
    return [Target(host, selection, Naming.of(catalog, prefix), entry.profile, unenforced=unenforced) for host in hosts]


def _select(words: Collection[str], catalog: Catalog, prefix: str) -> list[Ref]:
    """The items that some words of `install` name."""
    packs = [word.removeprefix("pack:") for word in words if word.startswith("pack:")]
    selection = select_items(catalog, _item_words(words), prefix, "For the pack, add {} to `packs`.")
    selection += select_packs(catalog, packs)
    return [*catalog.offered, *selection] if "*" in words else selection


def _item_words(words: Collection[str]) -> list[str]:
    """The words of `install` that name one item, and not a pack or everything."""
    return [word for word in words if word != "*" and not word.startswith("pack:")]


def _merged(old: _PlaceRequest | None, new: _PlaceRequest) -> _PlaceRequest:
    """Join two entries for one place. They need the same catalog and profile, since one manifest records both."""
    if not old:
        return new
    if (old.source.pin, old.target.profile) != (new.source.pin, new.target.profile):
        message = "an earlier entry uses the same prefix here, with another catalog or profile"
        raise ProblemError(Problem(new.target.host.id, None, message, "Give one of the two a `prefix` of its own."))
    selection = [*(old.target.selection or ()), *(new.target.selection or ())]
    target = replace(new.target, selection=selection, unenforced={*old.target.unenforced, *new.target.unenforced})
    return _PlaceRequest(new.source, target, old.words + new.words)


def _installed_before(place: Place, synced: Mapping[Place, Manifest], emptied: Sequence[Place]) -> list[Manifest]:
    """The manifests that tell what the project took from a place's catalog.

    That is the place's own; else those of its prefix on other hosts; else those of the places being emptied, since
    a release may have changed its prefix.
    """
    if place in synced:
        return [synced[place]]
    same_prefix = [manifest for other, manifest in synced.items() if other.prefix == place.prefix]
    if same_prefix:
        return same_prefix
    return [manifest for other, manifest in synced.items() if other in emptied]


def _want(place: Place, asked: _PlaceRequest, before: Sequence[Manifest]) -> Want:
    """What `sync` wants in one place. `before` are the manifests of what it took from this catalog last time."""
    source, target = asked.source, asked.target
    words = tuple(sorted(set(asked.words)))
    build = compile_catalog(source.catalog, target)
    choices = Manifest.of(source.catalog, place.prefix)
    choices = replace(choices, host=place.host.id, profile=target.profile, synced=True, asked=words)
    warnings = []
    for ref in _select(_item_words(words), source.catalog, place.prefix):
        result = build.results[ref]
        if isinstance(result, HeldBack) and result.cause != "rule":
            message = f"held back on {place.host.id}: {result.reason}"
            warnings.append(Problem(result.name, None, message, "It has no file there."))
    want = Want(choices, build, originals=source.originals, warnings=warnings)
    is_first_install = not source.earlier and not before
    if source.is_as_locked or is_first_install:
        return want

    # The source has moved. Only the words that are new in `install` count as asking for what it now has.
    earlier = source.earlier_catalog
    selected_then = _select_each(words, earlier, place.prefix) if earlier else {}
    old_words = {word for manifest in before for word in manifest.asked}
    if not old_words:  # no manifest says, so each word that may have been there counts as old
        old_words = set(selected_then) if earlier else set(words)
    new = _select([word for word in words if word not in old_words], source.catalog, place.prefix)
    want = replace(want, asked=set(closure(new, build.needs)))
    if not earlier:
        return want
    profile = target.profile if target.profile in earlier.profiles else None
    selection = [ref for word, refs in selected_then.items() if word in old_words for ref in refs]
    was = replace(target, selection=selection, profile=profile, naming=Naming.of(earlier, place.prefix))
    return replace(want, earlier=Lineage(earlier, source.catalog).befores(was))


def _select_each(words: Sequence[str], catalog: Catalog, prefix: str) -> dict[str, list[Ref]]:
    """The items that each word names. A word that the catalog does not know is left out."""
    selected = {}
    for word in words:
        with suppress(ProblemError):
            selected[word] = _select([word], catalog, prefix)
    return selected


def _config_warnings(asked: Sequence[_PlaceRequest]) -> list[Problem]:
    """The config warnings that every entry gives. One that only some give may concern another catalog's persona."""
    said = [{(one.line, one.message): one for one in each.target.config.warnings} for each in asked]
    return [warning for key, warning in said[0].items() if all(key in each for each in said)] if said else []
