"""`status`: what is installed, in every host and both scopes. And the `install` key that would keep it so."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from persona_catalog.compile.model import Selection
from persona_catalog.config.files import find_files, load_config, read_project
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.declaration import AGENTS
from persona_catalog.install.drift import State, lock_drift, states
from persona_catalog.install.manifest import Manifest, name_in
from persona_catalog.install.origin import installed_from, origin_of
from persona_catalog.install.places import Manifests, Place, installs, recorded
from persona_catalog.install.planning import installed
from persona_catalog.install.request import Request, open_catalog
from persona_catalog.install.sync import plan_sync
from persona_catalog.install.update import plan_update
from persona_catalog.library.model import Catalog
from persona_catalog.library.sources import BUNDLED_NAME, public_address
from persona_catalog.library.sources.source import USUAL_FOLDER
from persona_catalog.problems import Problem, ProblemError


@dataclass(frozen=True)
class Standing:
    """How one place's files stand, by path. With no `source` to compare them with, none can be told to be stale."""

    place: Place
    choices: Manifest
    files: Mapping[str, State]
    source: str | None = None
    revision: str | None = None


def survey(named: Sequence[str]) -> tuple[list[Standing], list[Problem]]:
    """Every install, and what could not be read. `named` are catalogs that exported files may have come from."""
    warnings: list[Problem] = []
    standings = list(_synced(warnings))
    seen = {os.path.realpath(each.place.folder().manifest_path) for each in standings}
    catalogs = _Candidates(named)
    for place in (*installs("project"), *installs("global")):
        if (real := os.path.realpath(place.folder().manifest_path)) not in seen:  # in HOME, the scopes may coincide
            seen.add(real)
            try:
                standings.append(_exported(place, catalogs, warnings))
            except ProblemError as error:
                warnings += error.problems
    return standings, list(dict.fromkeys(warnings))


def matching_entries() -> list[dict[str, Any]]:
    """`install` entries for what the project has now. A manifest holds no address, so some have a blank to fill."""
    groups: list[tuple[dict[str, Any], list[str]]] = []
    catalogs = _Candidates(())
    for place in installs("project"):
        entry = _entry(place, place.read_manifests(), catalogs)
        if same := [hosts for other, hosts in groups if other == entry]:
            same[0].append(place.host.id)
        else:
            groups.append((entry, [place.host.id]))
    return [{"catalog": entry["catalog"], "hosts": hosts} | entry for entry, hosts in groups]


class _Candidates:
    """The catalogs that we can tell exported files came from: those named, the project's own, and the bundled one."""

    def __init__(self, named: Sequence[str]) -> None:
        self._opened: dict[str, Catalog | None] = {name: open_catalog(name) for name in named}
        self._names = (*named, USUAL_FOLDER)

    def source_of(self, place: Place, last: Manifest) -> tuple[str, Catalog] | None:
        origin = installed_from(last, place.prefix)
        for name in (BUNDLED_NAME,) if origin == BUNDLED_NAME else self._names:
            if name not in self._opened:
                self._opened[name] = None
                with suppress(ProblemError, OSError):
                    self._opened[name] = open_catalog(name)
            if not (catalog := self._opened[name]) or last.catalog_id not in (None, catalog.id):
                continue
            if installed_from(origin_of(catalog, place.prefix), place.prefix) == origin:
                return name, catalog
        return None


def _synced(warnings: list[Problem]) -> Iterator[Standing]:
    try:
        if not (project := read_project(HOSTS)):
            return
        plan = plan_sync(project, upgrade=False, allow_widening=True, keep=False)
    except ProblemError as error:
        warnings += error.problems
        return
    warnings += lock_drift(plan)
    for each in (outcome.plan for outcome in plan.outcomes):
        files, source = {path: state for path, state, _ in states(each)}, plan.sources.get(each.place)
        origin = (public_address(source.named), source.pin.revision) if source else ()
        yield Standing(each.place, each.choices, files, *origin)


def _exported(place: Place, catalogs: _Candidates, warnings: list[Problem]) -> Standing:
    manifests = place.read_manifests()
    last = recorded(manifests)
    if not last.synced and (found := catalogs.source_of(place, last)):
        name, catalog = found
        try:
            config = load_config(find_files(os.environ, place.scope == "project", None), catalog, place.prefix, HOSTS)
            request = Request(catalog=name, scope=place.scope, allow_widening=True)
            plan = plan_update("refresh", request, catalog, config, place).plan
            return Standing(place, last, {path: state for path, state, _ in states(plan)}, public_address(name))
        except ProblemError as error:
            warnings += error.problems
    files: dict[str, State] = {}
    for name, manifest in manifests.items():
        folder = place.folder(name)
        for filename, entry in sorted(manifest.files.items()):
            seen = folder.look(filename)
            absent: State = "in the way" if seen.obstacle else "missing"
            state = absent if not seen.hash else "current" if entry.vouches_for(seen.hash) else "edited"
            files[f"{folder.path.as_posix()}/{filename}"] = state
    return Standing(place, last, files)


def _entry(place: Place, manifests: Manifests, catalogs: _Candidates) -> dict[str, Any]:
    last = recorded(manifests)
    entry: dict[str, Any]
    if found := catalogs.source_of(place, last):
        name, catalog = found
        selection, unenforced = installed(catalog, place, manifests)
        entry = {"catalog": name} | _in_few_words(catalog, selection)
        entry |= {"prefix": place.prefix} if place.prefix != catalog.prefix else {}
    else:
        names = {
            folder: {name_in(name).removeprefix(f"{place.prefix}-"): one for name, one in manifest.files.items()}
            for folder, manifest in manifests.items()
        }
        agents = names.pop(AGENTS)
        unenforced = {name for name, one in agents.items() if one.unenforced}
        entry = {"catalog": f"WHERE-{place.prefix}-CAME-FROM", "personas": sorted(agents)}
        entry |= {"workflows": sorted(set().union(*names.values())), "prefix": place.prefix}
    entry |= {"profile": last.profile, "unenforced": sorted(unenforced)}
    return {key: value for key, value in entry.items() if value}


def _in_few_words(catalog: Catalog, selection: Selection) -> dict[str, list[str]]:
    """Nothing for the whole catalog; else the packs that are whole, largest first, and then the rest by name."""
    personas, workflows = set(selection.personas), set(selection.workflows)
    if personas == {persona.name for persona in catalog.included} and workflows == set(catalog.workflows):
        return {}
    packs: list[str] = []
    for name, pack in sorted(catalog.packs.items(), key=lambda item: -len(item[1].personas)):
        is_whole = set(pack.personas) <= set(selection.personas) and set(pack.workflows) <= set(selection.workflows)
        if is_whole and (personas & set(pack.personas) or workflows & set(pack.workflows)):
            packs.append(name)
            personas, workflows = personas - set(pack.personas), workflows - set(pack.workflows)
    return {"packs": sorted(packs), "personas": sorted(personas), "workflows": sorted(workflows)}
