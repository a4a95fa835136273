"""The planner: what to do with each file of a place, given what is wanted there. It reads, and writes nothing."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from persona_catalog.compile.gate import Before, Judgement, judge
from persona_catalog.compile.model import Build, File, HeldBack, Item
from persona_catalog.compile.read_only import index_file
from persona_catalog.hosts.declaration import TOP
from persona_catalog.hosts.read_only_run import READ_ONLY
from persona_catalog.install.folder import OnDisk
from persona_catalog.install.installed import FileKey, Installed, catalog_names, installed_items
from persona_catalog.install.places import Manifests, Place, recorded
from persona_catalog.library.grant import Grant
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW, Ref, closure
from persona_catalog.problems import Problem
from persona_catalog.records.manifest import Entry, Manifest, content_hash, item_in

Action = Literal["create", "adopt", "unchanged", "update", "remove", "forget", "keep", "refuse"]

_MOVE_IT = "Move it away, then run the command again."
_WITH_THE_REST = "another of its item's files was refused"
_ACCEPT = "To accept that, run the command again with --allow-widening."


@dataclass(frozen=True)
class Policy:
    """The switches in which the commands that install differ."""

    command: str
    adds: bool = True
    """Whether it installs an item that is not there."""
    removes: bool = True
    """Whether it removes an item that is no longer wanted."""
    backs_up: bool = False
    """Whether it backs up an edited file and goes on, or refuses."""
    all_or_nothing: bool = False
    """Whether one refusal stops every write."""
    allow_widening: bool = False
    writes: bool = True


@dataclass(frozen=True)
class Want:
    """What a command wants in one place."""

    choices: Manifest
    """What the manifests are to record, besides their files."""
    build: Build | None = None
    left_alone: Collection[Ref] = ()
    """The installed items that this run does not touch, by their exported names."""
    asked: Collection[Ref] | None = None
    """The items that may arrive, since the user has just asked for them. None is all."""
    earlier: Callable[[Item], Sequence[Before]] = lambda item: ()
    """What the source's earlier revision made of an item."""
    originals: Mapping[Ref, Sequence[Path]] = field(default_factory=dict)
    """Where the items are, if their source is a folder that was read in place."""
    warnings: Sequence[Problem] = ()
    problems: Sequence[Problem] = ()


@dataclass(frozen=True)
class Change:
    """What is done with one file. `entry` is what the manifest holds for it afterwards."""

    folder: str
    filename: str
    action: Action
    seen: OnDisk
    entry: Entry | None
    file: File | None = None
    """What is written, or would be but for a refusal."""
    backup: bool = False
    gained: Grant = field(default_factory=Grant)
    reason: str = ""
    remedy: str = ""
    makes_room: bool = False
    """Whether it is a removal that must come first, since a file takes a folder's place or a folder a file's."""

    @property
    def key(self) -> FileKey:
        """Its folder and file name, as installed files are keyed."""
        return self.folder, self.filename


@dataclass(frozen=True)
class Plan:
    """A change for each file of a place, in the order to make them. Once `is_done`, they are what happened."""

    place: Place
    want: Want
    before: Manifests
    choices: Manifest
    changes: list[Change]
    is_done: bool = False

    def after(self) -> dict[str, Manifest]:
        """The manifests once the changes are made."""
        files = {folder: dict(manifest.files) for folder, manifest in self.before.items()}
        for change in self.changes:
            files[change.folder].pop(change.filename, None)
            if change.entry:
                files[change.folder][change.filename] = change.entry
        return {folder: replace(self.choices, files=each) if each else Manifest() for folder, each in files.items()}

    @property
    def is_settled(self) -> bool:
        """Whether the files and the manifests are as they should be already."""
        return all(change.action == "unchanged" for change in self.changes) and self.after() == self.before

    @property
    def is_in_step(self) -> bool:
        """Whether it is settled, or differs only in what the manifests of an earlier release did not record."""
        if self.is_settled:
            return True
        if recorded(self.before).asked or any(change.action != "unchanged" for change in self.changes):
            return False
        return _outline(self.before) == _outline(self.after())

    @property
    def refusals(self) -> list[Problem]:
        """A problem for each refused file, after those that concern no single file."""
        refused = (change for change in self.changes if change.action == "refuse")
        files = [Problem(self.path(each), None, f"refused: {each.reason}", each.remedy) for each in refused]
        return [*self.problems, *files]

    @property
    def problems(self) -> list[Problem]:
        """The refusals that concern no single file.

        A house rule that a host cannot take is one: merely holding the persona back would remove its file.
        """
        held = self.want.build.held if self.want.build else ()
        reasons = dict.fromkeys(each.reason for each in held if each.cause == "rule" and each.ref.kind == PERSONA)
        remedy = "Reword the rule, or set it under `hosts` for the other hosts alone."
        return [*self.want.problems, *(Problem(self.place.host.id, None, f"refused: {why}", remedy) for why in reasons)]

    @property
    def deprecations(self) -> list[Problem]:
        """A warning for each item that will be there, and that its catalog has retired."""
        build = self.want.build
        if not build:
            return []
        retired = {ref: each.deprecated for ref, each in build.catalog.prompts.items() if each.deprecated}
        if not retired:
            return []
        there = {
            item_in(folder, name, entry) for folder, each in self.after().items() for name, entry in each.files.items()
        }
        remedy = "It still works. Remove it once you no longer use it."
        return [
            Problem(ref.name, None, f"deprecated: {text}", remedy)
            for ref, text in retired.items()
            if build.naming.exported(ref) in there
        ]

    def path(self, change: Change) -> str:
        """The path of a change's file, for a message."""
        return self.place.folder(change.folder).shown(change.filename)

    def in_reading_order(self) -> list[Change]:
        """The changes as a report lists them: by folder, then by name, with each folder's removals last."""
        folders = self.place.host.folders
        return sorted(self.changes, key=lambda one: (folders.index(one.folder), one.action == "remove", one.filename))


@dataclass(frozen=True)
class Others:
    """What other prefixes have in a place's folders."""

    inherited: dict[FileKey, Entry] = field(default_factory=dict)
    """The files that pass to this prefix from another."""
    foreign: dict[FileKey, str] = field(default_factory=dict)
    """The files that another prefix has, each with that prefix."""
    shared: set[FileKey] = field(default_factory=set)
    """Those of them that this prefix may have too. A skill keeps its name under any prefix."""


class Planner:
    """Works out one place's plan."""

    def __init__(
        self,
        place: Place,
        want: Want,
        before: Manifests,
        policy: Policy,
        others: Others,
    ) -> None:
        self.place = place
        self.want = want
        self.before = before
        self.policy = policy
        self.others = others
        self.installed = installed_items(place, before, others.inherited)
        self.now_named = catalog_names(want.build.catalog, place.prefix) if want.build else {}
        self.changes: dict[Ref, list[Change]] = {}
        """By the exported name of each item that has been planned."""
        self.renewed: dict[Ref, tuple[Ref, ...]] = {}
        """The items that will be as the build has them, each with what it needs."""

    def plan(self) -> Plan:
        """Plan the wanted items, then the unwanted ones, and then settle what they need of each other."""
        if self.want.build:
            self._plan_wanted(self.want.build)
        for name, old in self.installed.items():
            if name not in self.changes and name not in self.want.left_alone:
                self.changes[name] = self._unwanted_changes(old)
        self._follow_needs()
        self._drop_unneeded()
        changes = self._in_writing_order()
        return Plan(self.place, self.want, self.before, self._choices_after(changes), changes)

    def _in_writing_order(self) -> list[Change]:
        """All changes, ordered so that an item is written after what it needs, and removed before it."""
        order = closure(self.changes, self._needs)
        removals = [each for name in order[::-1] for each in self.changes.get(name, ()) if each.action == "remove"]
        changes = [each for each in removals if each.makes_room]
        changes += (each for name in order for each in self.changes.get(name, ()) if each.action != "remove")
        changes += self._index_changes([*changes, *removals])
        changes += (each for each in removals if not each.makes_room)
        return changes

    def _choices_after(self, changes: list[Change]) -> Manifest:
        """The choices to record: the wanted ones, or the last run's if something is refused and nothing is written."""
        last = recorded(self.before)
        actions = {change.action for change in changes}
        if last.host and "refuse" in actions and actions.isdisjoint(("create", "update")):
            return replace(last, conflicted=False)
        return self.want.choices

    def _index_changes(self, changes: list[Change]) -> list[Change]:
        """The change that makes a read-only run's index list the agents that will be there."""
        entries = dict[str, Entry | None](self.before.get(READ_ONLY, Manifest()).files)
        entries |= {
            each.filename: each.entry for each in changes if each.folder == READ_ONLY and each.action != "refuse"
        }
        listed = self.before.get(TOP, Manifest()).files
        readers = [name for name, entry in entries.items() if entry]
        vouched = dict(listed)
        for filename in listed:
            seen = self.place.folder(TOP).look(filename)
            if seen.hash and (declared := self._declared_by(seen)):
                readers += (name for name in declared if name not in entries)
                vouched[filename] = Entry(seen.hash)
        if file := index_file(self.place.host, self.place.prefix, readers):
            change = self._put(file, Entry(content_hash(file.content)), vouched.get(file.filename))
            return [replace(change, entry=listed.get(file.filename)) if change.action == "refuse" else change]
        return [self._removed((TOP, name), entry, "", self.policy.backs_up) for name, entry in vouched.items()]

    def _declared_by(self, index: OnDisk) -> list[str]:
        """The files of the agents that an index declares. Empty if it holds anything else.

        A site's second zip appends its agents to the index. That is no edit, and they must stay declared.
        """
        there = self.place.folder(READ_ONLY).names()
        declared = [name for name in there if os.fsencode(f"{READ_ONLY}/{name}") in index.content]
        ours = index_file(self.place.host, self.place.prefix, declared)
        return declared if ours and sorted(ours.content.splitlines()) == sorted(index.content.splitlines()) else []

    def _plan_wanted(self, build: Build) -> None:
        """Plan each item of the build. One is left as it is if something that it needs will not be there."""
        installed_as: dict[Ref | None, list[Installed]] = {}
        for name, old in self.installed.items():
            installed_as.setdefault(self.now_named.get(name), []).append(old)
        replaced = {}
        for item in build.items:
            olds = installed_as.get(item.ref, [])
            if olds or self.policy.adds or item.is_brought:
                name = build.naming.exported(item.ref)
                replaced[name] = olds
                self._plan_item(name, item, build, olds)
        while waiting := {name: lack for name in self.renewed if (lack := self._unmet_need(name))}:
            for name, lack in waiting.items():
                del self.renewed[name]
                del self.changes[name]
                for old in replaced[name]:
                    self.changes[old.name] = self._kept(old, _lacks_reason(lack))

    def _plan_item(self, name: Ref, item: Item, build: Build, olds: list[Installed]) -> None:
        """Record an item's changes, each under the name that owns its file. `olds` may have earlier names."""
        changes = self._wanted_changes(item, build, olds)
        owners = {key: old.name for old in olds for key in old.files}
        owners |= {file[:2]: name for file in item.files}
        for owner in {name, *(old.name for old in olds)}:
            self.changes[owner] = [each for each in changes if owners.get(each.key, name) == owner]
        if not _has_refusal(changes):
            self.renewed[name] = tuple(map(build.naming.exported, item.needs))

    def _unmet_need(self, name: Ref) -> Ref | None:
        """The first thing that a renewed item needs and that will not be among our files, if any."""
        return next(
            (need for need in self.renewed[name] if need not in self.renewed and not self._is_usable_as_is(need)), None
        )

    def _is_usable_as_is(self, name: Ref) -> bool:
        """Whether an item that is not renewed stays, and may be used as it is.

        A skill that grants tools may not, since the gate has not judged its old power for the item that needs it.
        """
        if name.kind == SKILL and name in self.installed and self.installed[name].entry.tools:
            return False
        return self._stays(name)

    def _wanted_changes(self, item: Item, build: Build, olds: list[Installed]) -> list[Change]:
        """The changes that make an item what the build says. If any is refused, none is made."""
        listed = {key: (old, entry) for old in olds for key, entry in old.files.items()}
        files = item.files
        if item.ref.kind == WORKFLOW and not self.policy.adds:
            folders = {folder for folder, _ in listed}
            files = tuple(file for file in files if file.folder in folders)
        changes = []
        for file in files:
            _, old_entry = listed.pop(file[:2], (None, None))
            changes.append(self._put(file, Entry.of(file, item, build), old_entry))
        for key, (old, entry) in listed.items():
            if self._is_respelt(key, changes):
                changes.append(Change(*key, "forget", OnDisk(), None))
                continue
            is_renamed = old.name != build.naming.exported(item.ref)
            reason = f"renamed to {item.file.filename}" if is_renamed else "the item no longer has this file"
            changes.append(self._removed(key, entry, reason, self.policy.backs_up))
        changes = _with_room_made(changes)
        has_other_needs = any(old.entry.needs != tuple(map(build.naming.exported, item.needs)) for old in olds)
        if has_other_needs or any(change.action in ("create", "update") for change in changes):
            changes = self._through_gate(item, build, olds, changes)
        if _has_refusal(changes):
            return _called_off(changes, olds)
        return changes

    def _is_respelt(self, key: FileKey, changes: list[Change]) -> bool:
        """Whether a listed file is also a wanted one, in other letter case, on a disk that ignores case."""
        alike = (each for each in changes if each.seen.hash and each.filename.lower() == key[1].lower())
        folder = self.place.folder(key[0])
        return any(folder.is_one_file(each.filename, key[1]) for each in alike if each.folder == key[0])

    def _put(self, file: File, entry: Entry, old: Entry | None) -> Change:
        """The change that puts one file in its place. `old` is its entry, if it is listed.

        This decides what may be overwritten: only a file that we list, and an edited one only with a backup.
        """
        key = file.folder, file.filename
        seen = self.place.folder(file.folder).look(file.filename)
        change = Change(file.folder, file.filename, "update" if seen.hash else "create", seen, entry, file)
        owner = None if key in self.others.shared else self.others.foreign.get(key)
        if seen.hash == entry.hash and (old or not owner):
            if not seen.has_form_of(entry, old):
                return change
            return replace(change, action="unchanged" if old else "adopt", file=None)
        if owner and entry.of_skill:
            cleanup = replace(self.place, prefix=owner).how_to(f"cleanup skill:{file.filename.partition('/')[0]}")
            remedy = f"Rename one of the two. Or, to remove theirs with all that needs it, {cleanup}."
            return _refused(change, f"the `{owner}` files have another skill of this name", remedy)
        if owner:
            remedy = f"Give one of the two another prefix, or take it out of the `{owner}` files first."
            return _refused(change, f"it is among the `{owner}` files", remedy)
        if seen.obstacle:
            return _refused(change, f"it {seen.obstacle}", _MOVE_IT)
        if seen.hash and not old and entry.of_skill and item_in(*key, entry) not in self.installed:
            remedy = "If that skill is your own, rename it or leave out what needs this one. If not, move it away."
            return _refused(change, "a skill of this name is there, and the manifest does not list this file", remedy)
        if seen.hash and not old:
            return _refused(change, "it exists, and the manifest does not list it", _MOVE_IT)
        if not seen.is_edit_of(old):
            return change
        if self.policy.backs_up:
            return replace(change, backup=True)
        remedy = f"Rename it to keep it as your own. To back it up and update it, {self.place.how_to('refresh')}."
        return _refused(change, "it was edited", remedy)

    def _through_gate(self, item: Item, build: Build, olds: list[Installed], changes: list[Change]) -> list[Change]:
        """The changes, with the first one refused if the item widens and that is not allowed."""
        if _has_refusal(changes):
            return changes
        verdicts = [judge(before, item, build) for before in self._befores(item, build, olds)]
        restored = [word for old in olds for word in self._restored(old, item, build)]
        widened = [word for verdict in verdicts for word in verdict.words]
        gained = Grant.of([*widened, *restored])
        if not gained:
            return changes
        first, *others = changes
        if self.policy.allow_widening:
            return [replace(first, gained=gained), *others]
        return [_refused(first, _widening_reason(gained, Grant.of(restored), verdicts), _ACCEPT), *others]

    def _befores(self, item: Item, build: Build, olds: list[Installed]) -> Sequence[Before | None]:
        """What the gate compares an item with. None stands for an item that is new, and that nobody asked for."""
        if not olds:
            if self.want.asked is None or item.ref in self.want.asked:
                return []
            return self.want.earlier(item) or [None]
        earlier = self.want.earlier(item)
        befores = []
        for old in olds:
            before = old.as_recorded(item, build, self.now_named)
            if before is None:
                continue
            if earlier and not before.known_as:
                before = replace(before, known_as=earlier[0].known_as)
            befores.append(before)
        return befores

    def _restored(self, old: Installed, item: Item, build: Build) -> list[str]:
        """What the user's edit took away and the update would give back, apart from what the catalog itself adds."""
        words = [word for edit in old.as_edited(item) for word in judge(edit, item, build).words]
        if not words:
            return []
        before = old.as_recorded(item, build, self.now_named)
        if before is None:
            return words
        by_catalog = judge(replace(before, is_edit=True), item, build).words
        return [word for word in words if word not in by_catalog]

    def _unwanted_changes(self, old: Installed) -> list[Change]:
        """The changes for an installed item that the build has no files for."""
        held = self._held_back(old.name)
        if held is None:
            reason = self._why_unwanted()
            is_removed = self.policy.removes
        elif held.cause == "rule":
            reason = held.reason
            is_removed = False
        elif held.cause == "choice":
            reason = held.reason
            is_removed = self.policy.removes
        else:
            # Every command removes it, since its files would go on granting what the catalog has taken away.
            reason = held.reason
            is_removed = True
        return self._all_removed(old, reason) if is_removed else self._kept(old, reason)

    def _why_unwanted(self) -> str:
        if self.policy.command == "cleanup":
            return ""
        if self.want.choices.synced:
            return "the project no longer asks for it"
        return "it is not in the catalog"

    def _follow_needs(self) -> None:
        """Keep what a refused item needs, and remove each item that stays as it is and loses something that it needs.

        An item must not outlive what it calls: given a name that it does not know, tintinweb runs any tool.
        """
        for name, changes in list(self.changes.items()):
            if name in self.installed and _has_refusal(changes):
                needs = (need for need in self.installed[name].entry.needs if need in self.installed)
                for need in filter(self._may_stay, needs):
                    self.renewed.pop(need, None)
                    self.changes[need] = self._kept(self.installed[need], f"`{name.name}` still needs it")
        while doomed := [(old, lack) for old in self.installed.values() if (lack := self._lost_need(old))]:
            for old, lack in doomed:
                self.changes[old.name] = self._all_removed(old, _lacks_reason(lack))

    def _drop_unneeded(self) -> None:
        """Remove, or do not install, each skill that was only brought along and that nothing will need."""
        wanted = {item.ref: item for item in self.want.build.items_of(SKILL)} if self.want.build else {}
        brought = {name for name, old in self.installed.items() if old.entry.is_brought and name not in wanted}
        brought |= {name for name, item in wanted.items() if item.is_brought}
        if not brought:
            return
        there = (
            name for name in {*self.installed, *self.renewed} - brought if name in self.renewed or self._stays(name)
        )
        for name in brought.difference(closure(there, self._needs)):
            if name in self.installed and (self._stays(name) or name in self.renewed):
                self.changes[name] = self._all_removed(self.installed[name], "nothing needs it any more")
            elif self.renewed.pop(name, None) is not None:
                del self.changes[name]

    def _may_stay(self, name: Ref) -> bool:
        """Whether an item may be kept as it is, for the sake of a refused item that needs it.

        It may if it is going only because it is no longer wanted, or if it is a skill that would gain power.
        """
        changes = self.changes.get(name, ())
        if name.kind == SKILL and any(change.gained for change in changes):
            return True
        if not any(change.action == "remove" for change in changes):
            return False
        held = self._held_back(name)
        return held is None or held.cause == "choice"

    def _held_back(self, name: Ref) -> HeldBack | None:
        """Why the build has no files for the item of this exported name, if it was held back."""
        result = self.want.build.results.get(self.now_named.get(name, name)) if self.want.build else None
        return result if isinstance(result, HeldBack) else None

    def _lost_need(self, old: Installed) -> Ref | None:
        """For an item that stays as it is, the first thing that it needs and that will be gone, if any."""
        if old.name in self.changes:
            actions = {change.action for change in self.changes[old.name]}
            if "keep" not in actions or "refuse" in actions:
                return None
        return next((need for need in old.entry.needs if not self._will_be_there(need)), None)

    def _will_be_there(self, name: Ref) -> bool:
        """Whether an item will be on disk after the run, as ours or unlisted."""
        if name in self.installed or name in self.renewed:
            return name in self.renewed or self._stays(name)
        return self.place.has_unlisted(name)

    def _stays(self, name: Ref) -> bool:
        """Whether an installed item is left as it is."""
        if name not in self.changes:
            return name in self.installed
        return any(change.entry and change.seen != OnDisk() for change in self.changes[name])

    def _needs(self, name: Ref) -> tuple[Ref, ...]:
        """What an item will need after the run."""
        if name in self.renewed:
            return self.renewed[name]
        return self.installed[name].entry.needs if name in self.installed else ()

    def _all_removed(self, old: Installed, reason: str) -> list[Change]:
        """The changes that remove an item. A skill goes whole or not at all, unless its edits can be backed up."""
        is_skill = old.name.kind == SKILL
        changes = [
            self._removed(key, entry, reason, is_skill and self.policy.backs_up) for key, entry in old.files.items()
        ]
        if not is_skill or not _has_refusal(changes):
            return changes
        kept = self._kept(old, _WITH_THE_REST)
        return [change if change.action == "refuse" else other for change, other in zip(changes, kept, strict=True)]

    def _removed(self, key: FileKey, entry: Entry, reason: str, backs_up: bool = False) -> Change:
        """The change that removes a listed file. An edited one is refused, unless the run `backs_up`."""
        change = self._left_alone(key, entry, reason)
        if change.action != "keep":
            return change
        if owner := self.others.foreign.get(key):
            return replace(change, action="forget", entry=None, reason=f"it is among the `{owner}` files")
        is_edited = change.seen.is_edit_of(entry)
        if is_edited and not backs_up:
            remedy = "Rename it to keep it as your own, or delete it; then run the command again."
            message = "it was edited, so it is not removed"
            if reason:
                message += f", although {reason}"
            return _refused(change, message, remedy)
        return replace(change, action="remove", entry=None, backup=is_edited)

    def _kept(self, old: Installed, reason: str) -> list[Change]:
        """The changes that leave an item alone."""
        return [self._left_alone(key, entry, reason) for key, entry in old.files.items()]

    def _left_alone(self, key: FileKey, entry: Entry, reason: str) -> Change:
        """The change that leaves a listed file alone. One that is gone is forgotten, and an obstacle is refused."""
        change = Change(*key, "keep", self.place.folder(key[0]).look(key[1]), entry, reason=reason)
        if change.seen.obstacle:
            return _refused(change, f"it {change.seen.obstacle}", _MOVE_IT)
        return change if change.seen.hash else replace(change, action="forget", entry=None, reason="")


def _has_refusal(changes: list[Change]) -> bool:
    return any(change.action == "refuse" for change in changes)


def _called_off(changes: list[Change], olds: list[Installed]) -> list[Change]:
    """The changes of an item with a refused file: each listed file stays as it is, and no new one is written."""
    entries = {key: entry for old in olds for key, entry in old.files.items()}
    left = []
    for change in changes:
        undone = replace(change, entry=entries.get(change.key), backup=False)
        if undone.action == "refuse" or (undone.entry and undone.action == "unchanged"):
            left.append(undone)
        elif undone.entry:
            left.append(replace(undone, action="keep", reason=_WITH_THE_REST))
    return left


def _widening_reason(gained: Grant, restored: Grant, verdicts: list[Judgement]) -> str:
    """Why a widening is refused. `restored` is the part of `gained` that the user's edit had taken away."""
    if verdicts and verdicts[0].arrives:
        power = f" with {gained}" if verdicts[0].gained else ""
        return f"nobody asked for it, and the release would add it{power}"
    if not restored:
        return f"the update would give it {gained}"
    if restored == gained:
        return f"the update would give it {gained}, which your edit took away"
    return f"the update would give it {gained}; your edit took away {restored}"


def _with_room_made(changes: list[Change]) -> list[Change]:
    """The changes, with a file created after all if only our own outgoing files are in its way."""
    made = list(changes)
    for index, blocked in enumerate(changes):
        if blocked.file and blocked.seen.obstacle:
            new = f"{blocked.filename}/"
            for other, going in enumerate(changes):
                old = f"{going.filename}/"
                if going.action == "remove" and (new.startswith(old) or old.startswith(new)):
                    made[other] = replace(going, makes_room=True)
                    made[index] = replace(blocked, action="create", seen=OnDisk(), reason="", remedy="")
    return made


def _outline(manifests: Manifests) -> list[Manifest]:
    """The manifests cut down to what every release has recorded: the choices and the hashes."""
    return [
        replace(each, asked=(), files={name: Entry(entry.hash) for name, entry in each.files.items()})
        for each in manifests.values()
    ]


def _refused(change: Change, reason: str, remedy: str) -> Change:
    return replace(change, action="refuse", reason=reason, remedy=remedy)


def _lacks_reason(need: Ref) -> str:
    """The reason to give when an item lacks something that it needs."""
    return f"it {'calls' if need.kind == PERSONA else 'needs'} `{need.name}`, which is not installed"
