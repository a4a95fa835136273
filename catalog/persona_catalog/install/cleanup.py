"""`cleanup`: remove all of a prefix's files, or the named items. It goes by the manifests alone."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from persona_catalog.hosts import DEFAULT_HOST, HOSTS
from persona_catalog.install.export import Request
from persona_catalog.install.installed import installed_items
from persona_catalog.install.places import (
    Manifests,
    Place,
    check_host,
    installs,
    left_alone_notices,
    recorded,
    without_synced,
)
from persona_catalog.install.plan import Plan, Policy, Want
from persona_catalog.install.reconcile import reconcile
from persona_catalog.library.addresses import BUNDLED_NAME, is_address
from persona_catalog.library.catalog import parse_identity
from persona_catalog.library.items import WORKFLOW, Ref
from persona_catalog.problems import Problem, ProblemError, suggest
from persona_catalog.progress import Progress
from persona_catalog.sources import read_source

# `kind:name`, `category/name` or a file's own name. A backup's name or a longer path is another file's, and no match.
_NAME = re.compile(r"(?:(\w+):)?(?:[\w-]+/)?([\w-]+)(?:\.agent\.md|\.md|\.toml)?")


def cleanup(request: Request, progress: Progress) -> tuple[list[Plan], list[Problem]]:
    """Remove all that was asked for, or nothing. Returns what was done, and warnings."""
    root = request.root
    if request.prefix:
        prefix, catalog_id = request.prefix, None
    else:
        prefix, catalog_id = _identity(request, root)
    here = installs(root, prefix)
    if request.hosts:
        places = [Place(HOSTS[host], root, prefix) for host in request.hosts]
    elif len(here) == 1:
        places = here
    else:
        places = [Place(HOSTS[DEFAULT_HOST], root, prefix)]
    by_root = {place.host.project_root: place for place in places}
    places, _ = without_synced("cleanup", list(by_root.values()))

    def wants(found: Mapping[Place, Manifests]) -> dict[Place, Want]:
        for place, manifests in found.items():
            check_host(place, manifests, named=True)
            if catalog_id and recorded(manifests).catalog_id not in (None, catalog_id):
                remedy = f"To remove them anyway, pass --prefix {prefix}."
                path = str(place.folder().manifest_path)
                raise ProblemError(Problem(path, None, "these files came from another catalog", remedy))
        installed = {name for place in places for name in installed_items(place, found[place])}
        left_alone = installed - _find(request.names, prefix, installed) if request.names else ()
        return {
            place: Want(replace(recorded(found[place]), conflicted=False), left_alone=left_alone) for place in places
        }

    plans = reconcile(places, wants, Policy("cleanup", adds=False, all_or_nothing=True), progress)
    refused = [problem for plan in plans for problem in plan.refusals]
    if refused and not any(plan.is_done for plan in plans):
        raise ProblemError(*(replace(each, remedy=f"Nothing was removed. {each.remedy}") for each in refused))
    others = [other for other in here if not any(map(other.shares_root, places))]
    if not any(plan.changes for plan in plans):
        others = [place for each in dict.fromkeys((root, None)) for place in installs(each)]
    warnings: list[Problem] = []
    if not request.names:
        for plan in plans:
            warnings += _unlisted_warnings(plan)
    warnings += left_alone_notices("cleanup", others)
    if request.config:
        warnings.append(Problem("--config", None, "`cleanup` reads no config", "Leave the option out."))
    return plans, warnings


def _identity(request: Request, root: Path | None) -> tuple[str, str | None]:
    """The catalog's prefix and id.

    If the catalog cannot be read, the prefix is that of the only installed files that can have come from it.
    """
    try:
        source = read_source(request.catalog)
        identity = parse_identity(source.files, source.origin)
        return identity.prefix, identity.id
    except (ProblemError, OSError):
        # A path that does not exist may be a typing error, so it is no ground for guessing whose files to remove.
        was_there = request.catalog and (is_address(request.catalog) or Path(request.catalog).exists())
        roots = {HOSTS[host].project_root for host in request.hosts or HOSTS}
        places = (place for place in installs(root) if place.host.project_root in roots)
        manifests = {place.prefix: recorded(place.read_manifests()) for place in places}
        fitting = [name for name, each in manifests.items() if each.host and each.origin(name) != BUNDLED_NAME]
        if len(fitting) == 1 and was_there:
            return fitting[0], None
        remedy = f"Name it with --prefix. Installed here: {', '.join(manifests) or 'nothing'}."
        raise ProblemError(Problem("--catalog", None, "the catalog's prefix cannot be read", remedy)) from None


def _find(words: Sequence[str], prefix: str, installed: Collection[Ref]) -> set[Ref]:
    """The installed items that these words name."""
    names: set[Ref] = set()
    problems = []
    for word in words:
        parts = _NAME.fullmatch(word)
        kind, name = parts.groups() if parts else (None, word)
        if kind == "command":
            kind = WORKFLOW
        found = {ref for ref in installed if ref.name in (name, f"{prefix}-{name}") and kind in (None, ref.kind)}
        if not found:
            nearest = suggest(name, sorted(ref.name.removeprefix(f"{prefix}-") for ref in installed))
            remedy = nearest if installed else "Check --host and --prefix."
            problems.append(Problem(word, None, f"it is not among the installed `{prefix}` files", remedy))
        names |= found
    if problems:
        raise ProblemError(*problems)
    return names


def _unlisted_warnings(plan: Plan) -> Iterator[Problem]:
    """Yield a warning for each folder with files that are named like ours, and that no manifest lists."""
    for folder in map(plan.place.folder, plan.before):
        listed = {name for manifest in folder.other_manifests().values() for name in manifest.files}
        ours = (name for name in folder.names() if name.startswith(f"{folder.prefix}-") and name not in listed)
        if left := [name for name in ours if name.endswith((".md", ".toml"))]:
            shown = ", ".join(left[:30]) + (", ..." if left[30:] else "")
            remedy = "If they came from a bundle, `export` adopts them; then clean up."
            yield Problem(str(folder.path), None, f"left in place, since no manifest lists them: {shown}", remedy)
