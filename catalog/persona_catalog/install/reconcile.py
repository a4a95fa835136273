"""The reconciler: take every lock, plan every place, and then write. Every command that installs goes through it.

There is no rollback. It writes in such an order that running the command again finishes it, wherever it was cut off.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from persona_catalog.compile.model import File, HeldBack, Item
from persona_catalog.files import Executable, drafted, replace_file
from persona_catalog.hosts.declaration import AGENTS, TOP
from persona_catalog.hosts.read_only_run import READ_ONLY
from persona_catalog.install.folder import Folder, OnDisk, remove_empty
from persona_catalog.install.installed import FileKey
from persona_catalog.install.locking import locked
from persona_catalog.install.places import Manifests, Place, check_apart
from persona_catalog.install.plan import Change, Others, Plan, Planner, Policy, Want
from persona_catalog.library.items import SKILL
from persona_catalog.problems import refusal
from persona_catalog.progress import Progress, no_progress
from persona_catalog.records.manifest import Entry, Manifest, content_hash, dump_manifest


def reconcile(
    places: Sequence[Place],
    wants: Callable[[Mapping[Place, Manifests]], Mapping[Place, Want]],
    policy: Policy,
    progress: Progress = no_progress,
    finish: Callable[[list[Plan]], None] = lambda plans: None,
) -> list[Plan]:
    """Bring each place in line with what `wants` says, given the manifests, and return what was or would be done.

    `finish` runs after the writes, while the locks are still held.
    """
    to_lock = [place.folder() for place in places if policy.adds or place.folder().path.parent.exists()]
    with locked(to_lock if policy.writes else [], policy.command):
        manifests = {place: place.read_manifests() for place in places}
        plans = _plan(manifests, wants(manifests), policy)
        if not policy.writes or (policy.all_or_nothing and any(plan.refusals for plan in plans)):
            return plans
        # A file is listed before it is written, and by its new manifest before its old one lets it go.
        stored = [_store(plan.place, plan.before, _pending(plan)) for plan in plans]
        plans = [replace(plan, changes=_carry_out(plan, progress), is_done=True) for plan in plans]
        for plan, manifests_now in zip(plans, stored, strict=True):
            _store(plan.place, manifests_now, plan.after())
        finish(plans)
    return plans


def _plan(manifests: Mapping[Place, Manifests], wants: Mapping[Place, Want], policy: Policy) -> list[Plan]:
    """Plan every place, each knowing what the other prefixes have and want in its folders."""
    wants = {place: _without_originals(place, want) for place, want in wants.items()}
    wanted: dict[Place, dict[FileKey, File]] = {}
    folders: dict[Place, set[str]] = {}
    for place, want in wants.items():
        wanted[place] = {file[:2]: file for file in want.build.files()} if want.build else {}
        folders[place] = {folder for folder, _ in wanted[place]}
        if READ_ONLY in folders[place]:
            folders[place].add(TOP)  # for the index of a read-only run
    for folder in sorted(set().union(*folders.values())):
        by_host = {place.host: place for place in wants if folder in folders[place]}
        check_apart(list(by_host.values()), folder)
    plans = []
    for place, want in wants.items():
        before = dict(manifests[place])
        for name in folders[place] - set(before):
            before[name] = place.claim(name)
        beside = {other.prefix: wanted[other] for other in wants if other != place and other.shares_root(place)}
        others = _others(place, want, before, wanted[place], beside)
        plans.append(Planner(place, want, before, policy, others).plan())
    return plans


def _without_originals(place: Place, want: Want) -> Want:
    """The want without the items whose originals this host loads already. A source must never become our files."""
    if not want.build or not want.originals:
        return want
    root = place.folder().path.parent.resolve()
    roots = [root]
    if place.host.habits.shared_root:
        roots.append(root.with_name(place.host.habits.shared_root))
    wanted = {ref: want.originals.get(ref, ()) for ref in want.build.results}
    loaded = {ref for ref, paths in wanted.items() if any(_is_below(path, roots) for path in paths)}
    results = dict(want.build.results)
    for ref, result in want.build.results.items():
        if ref in loaded:
            results[ref] = HeldBack(ref, "its original is in this folder already", "choice")
        elif isinstance(result, Item):
            results[ref] = replace(result, needs=tuple(need for need in result.needs if need not in loaded))
    return replace(want, build=replace(want.build, results=results))


def _is_below(path: Path, roots: list[Path]) -> bool:
    """Whether a path is in one of these folders, either as it is written or with its links followed."""
    return any(form.is_relative_to(root) for form in (path.absolute(), path.resolve()) for root in roots)


def _others(
    place: Place,
    want: Want,
    before: Manifests,
    wanted: Mapping[FileKey, File],
    beside: Mapping[str, Mapping[FileKey, File]],
) -> Others:
    """What other prefixes have in a place's folders. A file has one owner, unless it is of a skill that they share.

    `beside` has what each other prefix of this run wants. What such a prefix no longer wants, it gives up.
    """
    skills = want.build.items_of(SKILL) if want.build else []
    of_skill = {file[:2]: item for item in skills for file in item.files}
    others = Others(foreign={key: prefix for prefix, files in beside.items() for key in files})
    for key in sorted(wanted.keys() & others.foreign.keys()):
        if key not in of_skill:
            remedy = "Take it from only one of them, or give one another `prefix`."
        elif any(key in files and files[key].content != wanted[key].content for files in beside.values()):
            remedy = "Take it from only one of them, or rename one of the skills."
        else:
            others.shared.add(key)
            continue
        message = f"`{place.prefix}` and `{others.foreign[key]}` would both write this file"
        raise refusal(place.folder(key[0]).shown(key[1]), message, remedy)
    for folder in before:
        for prefix, manifest in place.folder(folder).other_manifests().items():
            is_same_catalog = manifest.identity(prefix) == want.choices.identity(place.prefix) and not manifest.synced
            for name, entry in manifest.files.items():
                key = folder, name
                if prefix in beside:
                    if key in wanted:
                        others.inherited[key] = entry
                    continue
                others.foreign[key] = prefix
                if entry.of_skill and key in of_skill:
                    # The gate does not judge an update for the other prefix's agents. So a shared skill may change
                    # only if it grants nothing, and comes from the same catalog, which no lock pins.
                    may_update = is_same_catalog and not of_skill[key].grant
                    if may_update or entry.hash == content_hash(wanted[key].content):
                        others.shared.add(key)
    return others


def _pending(plan: Plan) -> dict[str, Manifest]:
    """The manifests to store before the writes. They vouch for each file's old and new content, but never an edit."""
    pending = dict(plan.before)
    entries: dict[str, dict[str, Entry]] = {}
    for change in plan.changes:
        is_listed = change.filename in plan.before[change.folder].files
        if change.entry and (change.action in ("create", "update") or not is_listed):
            previous = None if change.backup or change.seen.hash == change.entry.hash else change.seen.hash
            entries.setdefault(change.folder, {})[change.filename] = replace(change.entry, previous=previous)
    for folder, new in entries.items():
        pending[folder] = replace(plan.choices, files={**plan.before[folder].files, **new})
    return pending


def _store(place: Place, stored: Manifests, manifests: Manifests) -> Manifests:
    """Write the manifests that differ from those `stored`, and remove those that list nothing."""
    for name, manifest in manifests.items():
        folder = place.folder(name)
        folder.spare.unlink(missing_ok=True)
        if manifest.files and manifest != stored[name]:
            folder.path.mkdir(exist_ok=True)
            replace_file(folder.manifest_path, dump_manifest(manifest, place.prefix), spare=folder.spare, durable=True)
        elif not manifest.files and folder.has_manifest:
            folder.manifest_path.unlink()
            if name not in (AGENTS, TOP):
                remove_empty([folder.path])  # even an empty prompts folder makes Pi ask whether to trust the project
    return manifests


def _carry_out(plan: Plan, progress: Progress) -> list[Change]:
    """Make each change, and return them as they turned out."""
    made = (_make(plan, plan.place.folder(change.folder), change) for change in plan.changes)
    return list(progress(made, len(plan.changes), str(plan.place.folder().path.parent)))


def _make(plan: Plan, folder: Folder, change: Change) -> Change:
    """Make one change on disk, and return it as it turned out."""
    path = folder.path / change.filename
    file = change.file
    if change.action in ("create", "update") and file:
        with drafted(path, file.content, spare=folder.spare, executable=isinstance(file.content, Executable)) as draft:
            change = _make_way(plan, folder, change)
            if change.action != "refuse":
                if "/" in change.filename:
                    path.parent.mkdir(parents=True, exist_ok=True)
                draft.replace(path)
    elif change.action == "remove":
        change = _make_way(plan, folder, change)
        if change.action != "refuse":
            path.unlink(missing_ok=True)
    if change.entry is None:
        remove_empty(path.parents[: change.filename.count("/")])
    return change


def _make_way(plan: Plan, folder: Folder, change: Change) -> Change:
    """Look at a file again just before it is replaced or removed: refuse if it has changed, and back up an edit."""
    seen = folder.look(change.filename)
    if seen != change.seen and seen == OnDisk(change.entry.hash if change.entry else None):
        return replace(change, backup=False)  # another prefix of this run shares the skill, and has done the same
    if seen != change.seen:
        entry = plan.before[change.folder].files.get(change.filename)
        return replace(
            change, action="refuse", entry=entry, reason="it changed during this run", remedy="Run the command again."
        )
    if not change.backup:
        return change
    # A rename needs no free space, and takes along whatever an editor writes to the file after the check.
    path = folder.path / change.filename
    backup = path.rename(next(name for name in _backup_names(path) if not os.path.lexists(name)))
    return replace(change, reason="; ".join(filter(None, (change.reason, f"your edit is kept in {backup.name}"))))


def _backup_names(path: Path) -> Iterator[Path]:
    yield path.with_name(f"{path.name}.bak")
    yield from (path.with_name(f"{path.name}.bak.{number}") for number in count(2))
