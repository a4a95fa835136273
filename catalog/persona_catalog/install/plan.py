"""The planner: what to do with each file of a place, given what is wanted there. It reads, and writes nothing."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from persona_catalog.compile.gate import Before, judge
from persona_catalog.compile.model import Build, File, HeldBack, Item
from persona_catalog.compile.read_only import index_file
from persona_catalog.hosts.declaration import TOP
from persona_catalog.hosts.read_only_run import READ_ONLY
from persona_catalog.install.folder import OnDisk
from persona_catalog.install.installed import Installed, Key, catalog_names, installed_items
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
    """All that tells one command's plan from another's."""

    command: str
    adds: bool = True
    """Whether it installs an item that is not there."""
    removes: bool = True
    """Whether it removes an item that is no longer wanted."""
    backs_up: bool = False
    """Whether it backs up an edited file and goes on, or refuses."""
    is_whole: bool = False
    """Whether one refusal stops every write."""
    allow_widening: bool = False
    writes: bool = True


@dataclass(frozen=True)
class Want:
    """What a command wants in one place."""

    choices: Manifest
    """What the manifests are to record, besides their files."""
    build: Build | None = None
    leaves: Collection[Ref] = ()
    """The installed items that are none of this run's business, by their exported names."""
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
    """One file's fate. `entry` is what the manifest holds for it afterwards."""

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


@dataclass(frozen=True)
class Plan:
    """`changes` are in the order to make them. Once carried out, they are what happened."""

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
        """Whether it is settled, but perhaps for what the manifests of an earlier release did not record."""
        is_older = all(change.action == "unchanged" for change in self.changes) and not recorded(self.before).asked
        return self.is_settled or (is_older and _outline(self.before) == _outline(self.after()))

    @property
    def refusals(self) -> list[Problem]:
        refused = (change for change in self.changes if change.action == "refuse")
        files = [Problem(self.path(each), None, f"refused: {each.reason}", each.remedy) for each in refused]
        return [*self.problems, *files]

    @property
    def problems(self) -> list[Problem]:
        """The refusals that concern no single file. To hold a persona back for a house rule would remove it."""
        held = self.want.build.held if self.want.build else ()
        reasons = dict.fromkeys(each.reason for each in held if each.cause == "rule" and each.ref.kind == PERSONA)
        remedy = "Reword the rule, or set it under `hosts` for the other hosts alone."
        return [*self.want.problems, *(Problem(self.place.host.id, None, f"refused: {why}", remedy) for why in reasons)]

    @property
    def deprecations(self) -> list[Problem]:
        """A warning for each item that will be there, and that its catalog has retired."""
        build = self.want.build
        retired = (
            {ref: each.deprecated for ref, each in build.catalog.prompts.items() if each.deprecated} if build else {}
        )
        if not build or not retired:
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
        return self.place.folder(change.folder).shown(change.filename)

    def in_reading_order(self) -> list[Change]:
        folders = self.place.host.folders
        return sorted(self.changes, key=lambda one: (folders.index(one.folder), one.action == "remove", one.filename))


@dataclass(frozen=True)
class Others:
    """What other prefixes have in a place's folders."""

    inherited: dict[Key, Entry] = field(default_factory=dict)
    """The files that pass to this prefix from another."""
    foreign: dict[Key, str] = field(default_factory=dict)
    """The files that another prefix has, each with that prefix."""
    shared: set[Key] = field(default_factory=set)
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
        self.place, self.want, self.before, self.policy, self.others = place, want, before, policy, others
        self.installed = installed_items(place, before, others.inherited)
        self.now_named = catalog_names(want.build.catalog, place.prefix) if want.build else {}
        self.changes: dict[Ref, list[Change]] = {}
        """By the exported name of each item that has been planned."""
        self.renewed: dict[Ref, tuple[Ref, ...]] = {}
        """The items that will be as the build has them, each with what it needs."""

    def plan(self) -> Plan:
        if self.want.build:
            self._plan_wanted(self.want.build)
        for name, old in self.installed.items():
            if name not in self.changes and name not in self.want.leaves:
                self.changes[name] = self._unwanted(old)
        self._follow_needs()
        self._drop_unneeded()
        order = closure(self.changes, self._needs)
        removals = [each for name in order[::-1] for each in self.changes.get(name, ()) if each.action == "remove"]
        changes = [each for each in removals if each.makes_room]
        changes += (each for name in order for each in self.changes.get(name, ()) if each.action != "remove")
        changes += self._index([*changes, *removals])
        changes += (each for each in removals if not each.makes_room)
        actions, last = {change.action for change in changes}, recorded(self.before)
        was_refused = "refuse" in actions and actions.isdisjoint(("create", "update"))
        choices = replace(last, conflicted=False) if last.host and was_refused else self.want.choices
        return Plan(self.place, self.want, self.before, choices, changes)

    def _index(self, changes: list[Change]) -> list[Change]:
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
        """Plan each item of the build. One waits if something that it needs will not be there."""
        earlier: dict[Ref | None, list[Installed]] = {}
        for name, old in self.installed.items():
            earlier.setdefault(self.now_named.get(name), []).append(old)
        planned = {}
        for item in build.items:
            olds, name = earlier.get(item.ref, []), build.naming.exported(item.ref)
            if olds or self.policy.adds or item.is_brought:
                planned[name] = olds
                changes = self._wanted(item, build, olds)
                owners = {key: old.name for old in olds for key in old.files}
                owners |= {file[:2]: name for file in item.files}
                for each in {name, *(old.name for old in olds)}:
                    self.changes[each] = [
                        one for one in changes if owners.get((one.folder, one.filename), name) == each
                    ]
                if all(change.action != "refuse" for change in changes):
                    self.renewed[name] = tuple(map(build.naming.exported, item.needs))
        while waiting := {name: lack for name in self.renewed if (lack := self._lacking(name))}:
            for name, lack in waiting.items():
                del self.renewed[name], self.changes[name]
                self.changes |= {old.name: self._kept(old, _calls(lack)) for old in planned[name]}

    def _lacking(self, name: Ref) -> Ref | None:
        """Something that a renewed item needs, and that will not be among our files."""
        return next((need for need in self.renewed[name] if need not in self.renewed and not self._will_do(need)), None)

    def _will_do(self, name: Ref) -> bool:
        """Whether an item that is not renewed stays, and may be used as it is. A skill's old power is not judged."""
        return self._stays(name) and not (
            name.kind == SKILL and name in self.installed and self.installed[name].entry.tools
        )

    def _wanted(self, item: Item, build: Build, olds: list[Installed]) -> list[Change]:
        """The changes that make an item what the build says. If any is refused, none is made."""
        listed = {key: (old, entry) for old in olds for key, entry in old.files.items()}
        folders, is_workflow = {folder for folder, _ in listed}, item.ref.kind == WORKFLOW
        files = [file for file in item.files if self.policy.adds or file.folder in folders or not is_workflow]
        changes = [
            self._put(file, Entry.of(file, item, build), listed.pop(file[:2], (None, None))[1]) for file in files
        ]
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
        if all(change.action != "refuse" for change in changes):
            return changes
        entries = {key: entry for old in olds for key, entry in old.files.items()}
        undone = (replace(each, entry=entries.get((each.folder, each.filename)), backup=False) for each in changes)
        return [
            each if each.action in ("refuse", "unchanged") else replace(each, action="keep", reason=_WITH_THE_REST)
            for each in undone
            if each.entry or each.action == "refuse"
        ]

    def _is_respelt(self, key: Key, changes: list[Change]) -> bool:
        """Whether a listed file is one that is wanted in other letter case, on a disk that takes the two for one."""
        alike = (each for each in changes if each.seen.hash and each.filename.lower() == key[1].lower())
        folder = self.place.folder(key[0])
        return any(folder.is_one_file(each.filename, key[1]) for each in alike if each.folder == key[0])

    def _put(self, file: File, entry: Entry, old: Entry | None) -> Change:
        """The change that puts one file in its place. `old` is its entry, if it is listed."""
        seen = self.place.folder(file.folder).look(file.filename)
        change = Change(file.folder, file.filename, "update" if seen.hash else "create", seen, entry, file)
        owner = None if file[:2] in self.others.shared else self.others.foreign.get(file[:2])
        if seen.hash == entry.hash and (old or not owner):
            return (
                replace(change, action="unchanged" if old else "adopt", file=None)
                if seen.has_form_of(entry, old)
                else change
            )
        if owner and entry.of_skill:
            cleanup = replace(self.place, prefix=owner).how_to(f"cleanup skill:{file.filename.partition('/')[0]}")
            remedy = f"Rename one of the two. Or, to remove theirs with all that needs it, {cleanup}."
            return _refused(change, f"the `{owner}` files have another skill of this name", remedy)
        if owner:
            remedy = f"Give one of the two another prefix, or take it out of the `{owner}` files first."
            return _refused(change, f"it is among the `{owner}` files", remedy)
        if seen.obstacle:
            return _refused(change, f"it {seen.obstacle}", _MOVE_IT)
        if seen.hash and not old and entry.of_skill and item_in(*file[:2], entry) not in self.installed:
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
        is_asked = self.want.asked is None or item.ref in self.want.asked
        earlier = self.want.earlier(item) if olds or not is_asked else ()
        befores: list[Before | None] = [] if olds or is_asked else [*earlier] or [None]
        restored: list[str] = []
        for old in olds:
            by_catalog: Collection[str] = ()
            if before := old.as_recorded(item, build, self.now_named):
                befores.append(replace(before, known_as=before.known_as or (earlier[0].known_as if earlier else ())))
            for edit in old.as_edited(item):
                by_catalog = judge(replace(before, is_edit=True), item, build).words if before else ()
                restored += (word for word in judge(edit, item, build).words if word not in by_catalog)
        verdicts = [judge(before, item, build) for before in befores]
        gained = Grant.of([*(word for verdict in verdicts for word in verdict.words), *restored])
        first, *others = changes
        if not gained or any(change.action == "refuse" for change in changes):
            return changes
        if self.policy.allow_widening:
            return [replace(first, gained=gained), *others]
        reason = f"the update would give it {gained}"
        if restored:
            is_all = gained == Grant.of(restored)
            reason += ", which your edit took away" if is_all else f"; your edit took away {Grant.of(restored)}"
        if verdicts and verdicts[0].arrives:
            power = f" with {gained}" if verdicts[0].gained else ""
            reason = f"nobody asked for it, and the release would add it{power}"
        return [_refused(first, reason, _ACCEPT), *others]

    def _unwanted(self, old: Installed) -> list[Change]:
        """The changes for an installed item that the build has no files for."""
        if not (held := self._held(old.name)):
            reason = "the project no longer asks for it" if self.want.choices.synced else "it is not in the catalog"
            reason = "" if self.policy.command == "cleanup" else reason
            return self._all_removed(old, reason) if self.policy.removes else self._kept(old, reason)
        # Its files would go on granting what the catalog has since taken away.
        goes = held.cause != "rule" and (self.policy.removes or held.cause != "choice")
        return self._all_removed(old, held.reason) if goes else self._kept(old, held.reason)

    def _follow_needs(self) -> None:
        """Let no item outlive one that it needs: for a name that it does not know, tintinweb runs any tool."""
        for name, changes in list(self.changes.items()):
            if name in self.installed and any(change.action == "refuse" for change in changes):
                needs = (need for need in self.installed[name].entry.needs if need in self.installed)
                for need in filter(self._may_stay, needs):
                    self.renewed.pop(need, None)
                    self.changes[need] = self._kept(self.installed[need], f"`{name.name}` still needs it")
        while doomed := [(old, lack) for old in self.installed.values() if (lack := self._lost_need(old))]:
            for old, lack in doomed:
                self.changes[old.name] = self._all_removed(old, _calls(lack))

    def _drop_unneeded(self) -> None:
        """Let a skill that was only brought along go, or not come, if nothing that will be there needs it."""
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
        """Whether an item is to be removed only because it is no longer wanted, or is a skill that would gain power."""
        if name.kind == SKILL and any(change.gained for change in self.changes.get(name, ())):
            return True
        is_going = any(change.action == "remove" for change in self.changes.get(name, ()))
        return is_going and not ((held := self._held(name)) and held.cause != "choice")

    def _held(self, name: Ref) -> HeldBack | None:
        result = self.want.build.results.get(self.now_named.get(name, name)) if self.want.build else None
        return result if isinstance(result, HeldBack) else None

    def _lost_need(self, old: Installed) -> Ref | None:
        """Something that will be gone, and that an item which stays as it is needs."""
        changes = self.changes.get(old.name)
        if changes is not None and not any(change.action == "keep" for change in changes):
            return None
        if any(change.action == "refuse" for change in changes or ()):
            return None
        return next((need for need in old.entry.needs if not self._is_there(need)), None)

    def _is_there(self, name: Ref) -> bool:
        if name in self.installed or name in self.renewed:
            return name in self.renewed or self._stays(name)
        return self.place.has_unlisted(name)

    def _stays(self, name: Ref) -> bool:
        """Whether an installed item is left as it is."""
        if name not in self.changes:
            return name in self.installed
        return any(change.entry and change.seen != OnDisk() for change in self.changes[name])

    def _needs(self, name: Ref) -> tuple[Ref, ...]:
        if name in self.renewed:
            return self.renewed[name]
        return self.installed[name].entry.needs if name in self.installed else ()

    def _all_removed(self, old: Installed, reason: str) -> list[Change]:
        """The changes that remove an item. A skill goes whole or not at all, unless its edits can be backed up."""
        is_skill = old.name.kind == SKILL
        changes = [
            self._removed(key, entry, reason, is_skill and self.policy.backs_up) for key, entry in old.files.items()
        ]
        if not is_skill or all(change.action != "refuse" for change in changes):
            return changes
        kept = self._kept(old, _WITH_THE_REST)
        return [change if change.action == "refuse" else other for change, other in zip(changes, kept, strict=True)]

    def _removed(self, key: Key, entry: Entry, reason: str, backs_up: bool = False) -> Change:
        change = self._left(key, entry, reason)
        if change.action != "keep":
            return change
        if owner := self.others.foreign.get(key):
            return replace(change, action="forget", entry=None, reason=f"it is among the `{owner}` files")
        is_edited = change.seen.is_edit_of(entry)
        if is_edited and not backs_up:
            remedy = "Rename it to keep it as your own, or delete it; then run the command again."
            return _refused(change, "it was edited, so it is not removed" + (reason and f", although {reason}"), remedy)
        return replace(change, action="remove", entry=None, backup=is_edited)

    def _kept(self, old: Installed, reason: str) -> list[Change]:
        return [self._left(key, entry, reason) for key, entry in old.files.items()]

    def _left(self, key: Key, entry: Entry, reason: str) -> Change:
        """The change that leaves a listed file alone."""
        change = Change(*key, "keep", self.place.folder(key[0]).look(key[1]), entry, reason=reason)
        if change.seen.obstacle:
            return _refused(change, f"it {change.seen.obstacle}", _MOVE_IT)
        return change if change.seen.hash else replace(change, action="forget", entry=None, reason="")


def _with_room_made(changes: list[Change]) -> list[Change]:
    """The changes, where a file that only our own outgoing files stand in the way of is created after they go."""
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
    """The choices and the hashes."""
    return [
        replace(each, asked=(), files={name: Entry(entry.hash) for name, entry in each.files.items()})
        for each in manifests.values()
    ]


def _refused(change: Change, reason: str, remedy: str) -> Change:
    return replace(change, action="refuse", reason=reason, remedy=remedy)


def _calls(need: Ref) -> str:
    return f"it {'calls' if need.kind == PERSONA else 'needs'} `{need.name}`, which is not installed"
