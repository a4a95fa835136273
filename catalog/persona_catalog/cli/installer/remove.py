"""`cleanup`: all or nothing, from the manifests alone."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from persona_catalog.cli.installer.catalogs import read_prefix
from persona_catalog.cli.installer.options import Request
from persona_catalog.cli.installer.outcome import Outcome, carry_out, holding, refusals
from persona_catalog.cli.installer.places import elsewhere, folder_of, read_manifests
from persona_catalog.hosts import DEFAULT_HOST, HOSTS
from persona_catalog.hosts.declaration import Host
from persona_catalog.install.folder import Folder, read_regular
from persona_catalog.install.manifest import Manifest
from persona_catalog.install.plan import plan
from persona_catalog.problems import Problem, ProblemError, suggest
from persona_catalog.publish.origin import BUNDLED_NAME, installed_from


def remove(request: Request) -> Outcome:
    host = HOSTS[request.host or DEFAULT_HOST]
    prefix = request.prefix or _prefix(request, host)
    agents = folder_of(host, request.scope, prefix)
    manifests = read_manifests(host, request.scope, prefix)
    chosen = _choose(request.names, agents, manifests)
    if not agents.path.exists() and len(manifests) == 1:
        return Outcome("cleanup", agents, {}, list(_hints(request)))
    with holding(agents, "cleanup", manifests):
        plans = {}
        # Templates go first: one that outlived its agents would call agents that are not there.
        for folder in reversed(manifests):
            entries = {name: manifests[folder].files[name] for name in chosen[folder]}
            plans[folder] = plan("cleanup", {}, entries, {name: folder.look(name) for name in entries})
        if refused := refusals(plans):
            raise ProblemError(*(replace(each, remedy=f"Nothing was removed. {each.remedy}") for each in refused))
        plans = {folder: carry_out(folder, manifests[folder], manifests[folder], plans[folder]) for folder in plans}
    warnings = [] if request.names else [found for folder in plans for found in _left(folder, host)]
    return Outcome("cleanup", agents, plans, warnings + ([] if any(plans.values()) else list(_hints(request))))


def _prefix(request: Request, host: Host) -> str:
    """If the catalog cannot say, it is that of the only files here that can have come from it."""
    try:
        return read_prefix(request.catalog)
    except (ProblemError, OSError):
        folders = (folder_of(host, request.scope, each) for each in folder_of(host, request.scope, "").prefixes())
        manifests = {folder.prefix: folder.read_manifest() for folder in folders}
        fitting = [name for name, each in manifests.items() if each.host and installed_from(each, name) != BUNDLED_NAME]
        if len(fitting) == 1:
            return fitting[0]
        remedy = f"Name it with --prefix. Installed here: {', '.join(manifests) or 'nothing'}."
        raise ProblemError(Problem("--catalog", None, "the catalog's prefix cannot be read", remedy)) from None


def _choose(names: tuple[str, ...], agents: Folder, manifests: Mapping[Folder, Manifest]) -> dict[Folder, list[str]]:
    """The files of the named personas and workflows, and the templates that call those personas."""
    if not names:
        return {folder: list(manifest.files) for folder, manifest in manifests.items()}
    start = f"{agents.prefix}-"
    owned = {_stem(name): None for manifest in manifests.values() for name in manifest.files}
    stems, problems = set(), []
    for word in names:
        name = word.rpartition("/")[2]
        stems.add(stem := start + name if start + name in owned else _stem(name))
        if stem not in owned:
            remedy = (
                suggest(name, (each.removeprefix(start) for each in owned)) if owned else "Check --host and --prefix."
            )
            problems.append(Problem(word, None, f"it is not in the manifest of {agents.path}", remedy))
    if problems:
        raise ProblemError(*problems)
    chosen = {folder: [name for name in each.files if _stem(name) in stems] for folder, each in manifests.items()}
    going = set(map(_stem, chosen[agents]))
    for folder in manifests.keys() - {agents}:
        for name in manifests[folder].files:
            text = (read_regular(folder.path / name)[0] or b"").decode(errors="replace")
            chosen[folder] += [] if going.isdisjoint(re.findall(r"[\w-]+", text)) else [name]
    return chosen


def _stem(filename: str) -> str:
    return filename.partition(".")[0]


def _left(folder: Folder, host: Host) -> Iterator[Problem]:
    others = tuple(f"{prefix}-" for prefix in folder.prefixes() if prefix.startswith(f"{folder.prefix}-"))
    ours = (name for name in folder.names() if name.startswith(f"{folder.prefix}-") and name.endswith(host.suffix))
    if left := [name for name in ours if not name.startswith(others)]:
        message = f"left in place, since no manifest lists them: {', '.join(left[:30])}{', ...' if left[30:] else ''}"
        yield Problem(
            str(folder.path), None, message, "If they came from a bundle, `export` adopts them; then clean up."
        )


def _hints(request: Request) -> Iterator[Problem]:
    for scope in dict.fromkeys((request.scope, "global")):
        yield from elsewhere("cleanup", scope)
