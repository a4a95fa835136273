"""The items that a place's manifests list, and what each could do, for the gate to compare an update with."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from persona_catalog.compile.gate import Before
from persona_catalog.compile.model import Build, Item, Naming
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.declaration import AGENTS, PERSONA_FOLDERS, Host
from persona_catalog.hosts.gains import Power
from persona_catalog.install.folder import OnDisk
from persona_catalog.install.places import Manifests, Place, recorded
from persona_catalog.library.grant import TOOLS, Grant
from persona_catalog.library.items import INDEX, Ref
from persona_catalog.library.model import Catalog
from persona_catalog.records.manifest import Entry, conflict_sides, content_hash, item_in

FileKey = tuple[str, str]
"""A folder of the host's, and a file's name in it."""


@dataclass(frozen=True)
class Installed:
    """One item that a place's manifests list, by its exported name. `host` is the one its files were written for."""

    name: Ref
    files: dict[FileKey, Entry]
    place: Place
    host: Host

    @property
    def entry(self) -> Entry:
        """The entry of its main file."""
        return self.files[self._main]

    @property
    def _main(self) -> FileKey:
        """Its main file: the first that is in no subfolder or is a `SKILL.md`, else the first of all."""
        return next((key for key in self.files if key[1].partition("/")[2] in ("", "SKILL.md")), next(iter(self.files)))

    def as_recorded(self, item: Item, build: Build, now_named: Mapping[Ref, Ref]) -> Before | None:
        """The item as we last wrote it. None if it had no limit at all."""
        entry = self.entry
        if entry.tools is None:
            return None
        is_same = len(self.files) == 1 and entry.hash == content_hash(item.file.content) and not entry.previous
        power = item.power if is_same else self._power(entry.tools)
        accepted = Grant()
        if self.host is not self.place.host and self._main[0] in PERSONA_FOLDERS:
            power = self._on_new_host(power)
            # Whoever switches host asks for the persona's tools that the earlier host did not have.
            tools = build.catalog.personas[item.name].tools
            accepted = Grant.of(tool for tool in TOOLS if tool in tools and tool not in self.host.tools.every)
        needs = [now_named.get(need, need) for need in entry.needs]
        return Before(
            power,
            needs,
            known_as=entry.known_as,
            config_turns=entry.config_turns,
            accepted=accepted,
            origins=entry.origins,
        )

    def as_edited(self, item: Item) -> Iterator[Before]:
        """Yield a persona as the user has edited it, or as each side of a merge has it. Nothing if it sets no limit."""
        folder = self._main[0]
        if folder not in PERSONA_FOLDERS:
            return
        seen = self._look()
        if not seen.is_edit_of(self.entry):
            return
        for content in conflict_sides(seen.content):
            keys = self._keys(content)
            if keys is not None:
                grant = self.host.grant_of(keys, item.grant) if folder == AGENTS else self.entry.tools or Grant()
                power = self.host.power(keys, grant)
                if self.host is not self.place.host:
                    power = self._on_new_host(power)
                yield Before(power, item.needs, is_edit=True)
            elif any(re.search(rf"\b{key}\W*[:=\]]".encode(), content) for key in self.host.grant_keys):
                yield Before(Power(), item.needs, is_edit=True)  # a limit that cannot be read grants nothing

    def _power(self, tools: Grant) -> Power:
        """What the item could do as we wrote it.

        It is read from the file if that is unedited, since an earlier release's manifest does not say it all.
        Otherwise it is read from the manifest.
        """
        host, entry = self.host, self.entry
        folder = self._main[0]
        if folder not in PERSONA_FOLDERS:
            return Power(tools, entry.keys, frozenset(entry.keys))
        usual = host.usual_keys(tools, entry.skills)
        seen = self._look()
        keys = None
        if seen.hash and entry.vouches_for(seen.hash):
            keys = self._keys(seen.content)
        if keys is None:
            listed = usual | dict(entry.keys)
            return host.power({name: value for name, value in listed.items() if value is not None}, tools)
        # Count keys that this tool has since begun to write as already there: the catalog did not change them.
        since = {name: usual[name] for name in usual if name not in host.grant_keys and name not in entry.keys}
        # A read-only run is limited by more than its file, so there the recorded tools stand.
        grant = host.grant_of(keys, tools) if folder == AGENTS else tools
        return host.power(since | dict(keys), grant)

    def _on_new_host(self, power: Power) -> Power:
        """Carry a power over to the place's new host: the same grant and restraints, and the keys that both share."""
        old, new = self.host, self.place.host
        kept = {
            name: power.keys[name]
            for name in power.own & power.keys.keys()
            if name in new.native or (name != old.keys.get("max_turns") and old.key(name).kind in ("limit", "grant"))
        }
        return replace(new.power(new.usual_keys(power.grant) | kept, power.grant), grant=power.grant)

    def _look(self) -> OnDisk:
        return self.place.folder(self._main[0]).look(self._main[1])

    def _keys(self, content: bytes) -> Mapping[str, Any] | None:
        """A file's keys, or None if they cannot be read.

        A second try leaves out the description, where an edit most often breaks the syntax, and which limits nothing.
        """
        text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        read = self.host.dialect.read
        return read(text) or read(re.sub(r"(?m)^description:.*\n(?: .*\n)*", "", text, count=1))


def installed_items(
    place: Place, manifests: Manifests, inherited: Mapping[FileKey, Entry] = {}
) -> dict[Ref, Installed]:
    """The items that the manifests list, by exported name, with the files `inherited` from another prefix."""
    host = HOSTS.get(recorded(manifests).host or "", place.host)
    items: dict[Ref, Installed] = {}
    listed = {(folder, name): entry for folder, each in manifests.items() for name, entry in each.files.items()}
    for key, entry in ({**inherited, **listed}).items():
        name = item_in(*key, entry)
        if name.kind != INDEX:
            items.setdefault(name, Installed(name, {}, place, host)).files[key] = entry
    return items


def catalog_names(catalog: Catalog, prefix: str) -> dict[Ref, Ref]:
    """Map each exported name to its item in the catalog.

    Names from before a rename count, and so do those with `prefixed` the other way.
    """
    own = Naming.of(catalog, prefix)
    other = Naming.of(replace(catalog, prefixed=not catalog.prefixed), prefix)
    names = catalog.renames | {ref: ref for ref in catalog.refs}
    return {naming.exported(old): ref for naming in (other, own) for old, ref in names.items()}  # the later wins
