"""`cleanup`: all or nothing, from the manifests alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from persona_catalog.hosts import DEFAULT_HOST, HOSTS
from persona_catalog.hosts.declaration import AGENTS
from persona_catalog.install.manifest import name_in
from persona_catalog.install.origin import installed_from
from persona_catalog.install.places import Manifests, Place, apart_from_sync, check_host, installs, recorded, ways_to
from persona_catalog.install.plan import Planner
from persona_catalog.install.planning import Plan, carry_out
from persona_catalog.install.request import Outcome, Request
from persona_catalog.library.catalog import parse_identity
from persona_catalog.library.sources import BUNDLED_NAME, is_address, read_source
from persona_catalog.problems import Problem, ProblemError, suggest
from persona_catalog.progress import Progress

# `category/name`, or a file's own name. A backup's name or a longer path means another file, and matches nothing.
_NAME = re.compile(r"^(?:[\w-]+/)?([\w-]+)(?:\.agent\.md|\.md|\.toml)?$")


def remove(request: Request, progress: Progress) -> list[Outcome]:
    prefix, catalog_id = (request.prefix, None) if request.prefix else _identity(request)
    here = installs(request.scope, prefix)
    places = [Place(HOSTS[host], request.scope, prefix) for host in dict.fromkeys(request.hosts)]
    places = places or (here if len(here) == 1 else [Place(HOSTS[DEFAULT_HOST], request.scope, prefix)])
    places, _ = apart_from_sync("cleanup", list({place.host.project_root: place for place in places}.values()))
    manifests = {place: place.read_manifests() for place in places}
    for place in places:
        if catalog_id and recorded(manifests[place]).catalog_id not in (None, catalog_id):
            message, remedy = "these files came from another catalog", f"To remove them anyway, pass --prefix {prefix}."
            raise ProblemError(Problem(str(place.folder().manifest_path), None, message, remedy))
    names = _find(request.names, prefix, list(manifests.values()))
    plans = [plan_removal(place, manifests[place], names) for place in places]
    if refused := [problem for plan in plans for problem in plan.refusals]:
        raise ProblemError(*(replace(each, remedy=f"Nothing was removed. {each.remedy}") for each in refused))
    outcomes = []
    for plan in plans:
        # With nothing to remove, a run that was cut off may still have left its lock, or a spare file.
        has_work = any(plan.changes.values()) or plan.place.folder().path.exists()
        done = carry_out(plan, "cleanup", progress) if has_work else plan
        outcomes.append(Outcome(done, warnings=[] if names else list(_left(plan))))
    roots = {place.host.project_root for place in places}
    others = [place for place in here if place.host.project_root not in roots]
    if not any(changes for plan in plans for changes in plan.changes.values()):
        others = [place for scope in dict.fromkeys((request.scope, "global")) for place in installs(scope)]
    outcomes[-1].warnings.extend(ways_to("cleanup", others))
    if request.config:
        outcomes[-1].warnings.append(Problem("--config", None, "`cleanup` reads no config", "Leave the option out."))
    return outcomes


def _identity(request: Request) -> tuple[str, str | None]:
    """The prefix and the id. If the catalog cannot say, the prefix of the only files that can have come from it."""
    try:
        source = read_source(request.catalog)
        identity = parse_identity(source.files, source.origin)
        return identity.prefix, identity.id
    except (ProblemError, OSError):
        # A path that is not there may be a slip, and says nothing of whose files these are.
        was_there = request.catalog and (is_address(request.catalog) or Path(request.catalog).exists())
        roots = {HOSTS[host].project_root for host in request.hosts or HOSTS}
        places = (place for place in installs(request.scope) if place.host.project_root in roots)
        manifests = {place.prefix: recorded(place.read_manifests()) for place in places}
        fitting = [name for name, each in manifests.items() if each.host and installed_from(each, name) != BUNDLED_NAME]
        if len(fitting) == 1 and was_there:
            return fitting[0], None
        remedy = f"Name it with --prefix. Installed here: {', '.join(manifests) or 'nothing'}."
        raise ProblemError(Problem("--catalog", None, "the catalog's prefix cannot be read", remedy)) from None


def _find(words: Sequence[str], prefix: str, installed: Sequence[Manifests]) -> set[str]:
    """The exported names of the personas and workflows that were asked for."""
    owned = {name_in(name): None for manifests in installed for each in manifests.values() for name in each.files}
    names, problems = set[str](), []
    for word in words:
        name = _NAME.sub(r"\1", word)
        names |= (found := owned.keys() & {name, f"{prefix}-{name}"})
        if not found:
            nearest = suggest(name, (each.removeprefix(f"{prefix}-") for each in owned))
            remedy = nearest if owned else "Check --host and --prefix."
            problems.append(Problem(word, None, f"it is not among the installed `{prefix}` files", remedy))
    if problems:
        raise ProblemError(*problems)
    return names


def plan_removal(place: Place, manifests: Manifests, names: set[str]) -> Plan:
    """Workflows go first, and with any agent that they call: none may outlive one."""
    check_host(place, manifests, named=True)
    going = names & set(map(name_in, manifests[AGENTS].files))
    changes = {}
    for folder, manifest in reversed(list(manifests.items())):
        entries = {
            filename: entry
            for filename, entry in manifest.files.items()
            if not names or name_in(filename) in names or not going.isdisjoint(entry.needs)
        }
        changes[folder] = Planner("cleanup", entries, place.folder(folder).look).plan({})
    return Plan(place, manifests, recorded(manifests), changes)


def _left(plan: Plan) -> Iterator[Problem]:
    for folder in map(plan.place.folder, plan.changes):
        others = tuple(f"{prefix}-" for prefix in folder.prefixes() if prefix.startswith(f"{folder.prefix}-"))
        ours = (
            name for name in folder.names() if name.startswith(f"{folder.prefix}-") and name.endswith((".md", ".toml"))
        )
        if left := [name for name in ours if not name.startswith(others)]:
            message = (
                f"left in place, since no manifest lists them: {', '.join(left[:30])}{', ...' if left[30:] else ''}"
            )
            remedy = "If they came from a bundle, `export` adopts them; then clean up."
            yield Problem(str(folder.path), None, message, remedy)
