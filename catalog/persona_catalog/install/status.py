"""`status`: the state of each installed file."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from persona_catalog.config.files import find_files, load_config, read_project
from persona_catalog.hosts import HOSTS
from persona_catalog.install.export import POLICIES, Request, reconcile_with_catalog
from persona_catalog.install.places import Place, installs, recorded
from persona_catalog.install.plan import Change, Plan, Want
from persona_catalog.install.reconcile import reconcile
from persona_catalog.install.sync import CHECK, sync
from persona_catalog.library.addresses import BUNDLED_NAME, public_address
from persona_catalog.library.project import USUAL_FOLDER
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.progress import no_progress
from persona_catalog.records.manifest import Entry, Manifest
from persona_catalog.sources import CatalogSource, read_source

State = Literal["current", "stale", "missing", "edited", "left over", "in the way"]

_STATUS = replace(POLICIES["refresh"], command="status", allow_widening=True, writes=False)
_NOT_HERE = "Move it to your user config."


@dataclass(frozen=True)
class PlaceStatus:
    """The state of each of a place's files, by path. Without a `source` to compare with, none counts as stale."""

    place: Place
    choices: Manifest
    files: Mapping[str, State]
    source: str | None = None
    revision: str | None = None


def states(plan: Plan) -> Iterator[tuple[str, State, Change]]:
    """Each file's path and state, from a plan that was allowed to widen."""
    for change in plan.in_reading_order():
        entry = plan.before[change.folder].files.get(change.filename)
        yield f"{plan.place.folder(change.folder).path.as_posix()}/{change.filename}", _state(change, entry), change


def _state(change: Change, entry: Entry | None) -> State:
    if change.action in ("unchanged", "adopt"):
        return "current"
    if change.action == "refuse" and not (entry and change.seen.hash):
        return "in the way"
    if not change.seen.hash:
        return "missing"
    if change.seen.is_edit_of(entry):
        return "edited"
    return "stale" if change.action in ("update", "refuse") else "left over"


def survey(root: Path, named: Sequence[str]) -> tuple[list[PlaceStatus], list[Problem]]:
    """Return the status of every install, and warnings. `named` are catalogs that exported files may have come from."""
    warnings: list[Problem] = []
    statuses = list(_synced_statuses(root, warnings))
    seen = {os.path.realpath(each.place.folder().manifest_path) for each in statuses}
    catalogs = KnownCatalogs(root, named)
    for place in (*installs(root), *installs(None)):
        if (real := os.path.realpath(place.folder().manifest_path)) not in seen:  # in HOME, the scopes may coincide
            seen.add(real)
            try:
                statuses.append(_exported_status(place, catalogs, warnings))
            except ProblemError as error:
                warnings += error.problems
    return statuses, list(dict.fromkeys(warnings))


class KnownCatalogs:
    """The catalogs that exported files may have come from: those named, the project's own, and the bundled one."""

    def __init__(self, root: Path, named: Sequence[str]) -> None:
        self._opened: dict[str, CatalogSource | None] = {name: _read_valid(name) for name in named}
        self._root = root
        self._names = (*named, USUAL_FOLDER)

    def source_of(self, place: Place, last: Manifest) -> tuple[str, CatalogSource] | None:
        """The name and the source of the catalog that a manifest's files came from, if it is one of these."""
        origin = last.origin(place.prefix)
        for name in (BUNDLED_NAME,) if origin == BUNDLED_NAME else self._names:
            if name not in self._opened:
                self._opened[name] = None
                with suppress(ProblemError, OSError):
                    self._opened[name] = _read_valid(name, self._root)
            source = self._opened[name]
            if not source or last.catalog_id not in (None, source.catalog().id):
                continue
            if Manifest.of(source.catalog(), place.prefix).origin(place.prefix) == origin:
                return name, source
        return None


def _read_valid(named: str, beside: Path = Path()) -> CatalogSource:
    """Read a source, and raise if its catalog is invalid."""
    source = read_source(named, beside=beside)
    source.catalog()
    return source


def _synced_statuses(root: Path, warnings: list[Problem]) -> Iterator[PlaceStatus]:
    """Yield the status of each place that `sync` keeps, and add to `warnings`."""
    try:
        project = read_project(root, HOSTS)
        if not project:
            return
        synced = sync(project, False, CHECK)
    except ProblemError as error:
        warnings += error.problems
        return
    warnings += synced.lock_drift("Run `persona-catalog sync`, and commit the result.")
    for plan in synced.plans:
        warnings += (*plan.problems, *plan.deprecations)
        files = {path: state for path, state, _ in states(plan)}
        if source := synced.sources.get(plan.place):
            yield PlaceStatus(plan.place, plan.want.choices, files, public_address(source.named), source.pin.revision)
        else:
            yield PlaceStatus(plan.place, plan.want.choices, files)


def _exported_status(place: Place, catalogs: KnownCatalogs, warnings: list[Problem]) -> PlaceStatus:
    """The status of a place that `export` filled, compared with its catalog if that can be found."""
    last = recorded(place.read_manifests())
    if not last.synced and (found := catalogs.source_of(place, last)):
        name, source = found
        try:
            config = load_config(
                find_files(os.environ, place.root, None), source.catalog(), place.prefix, HOSTS, _NOT_HERE
            )
            [plan] = reconcile_with_catalog([place], _STATUS, Request(catalog=name), source, config, no_progress)
            warnings += plan.deprecations
            return PlaceStatus(place, last, {path: state for path, state, _ in states(plan)}, public_address(name))
        except ProblemError as error:
            warnings += error.problems
    # Without a catalog nothing is wanted, so the plan calls each unedited file left over. Report those as current.
    [plan] = reconcile([place], lambda _: {place: Want(last)}, _STATUS)
    return PlaceStatus(place, last, {path: "current" if its == "left over" else its for path, its, _ in states(plan)})
