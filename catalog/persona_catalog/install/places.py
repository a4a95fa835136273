"""Where a host's files go, what is installed there, and which hosts a command means."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from persona_catalog.hosts import DEFAULT_HOST, HOSTS
from persona_catalog.hosts.declaration import AGENTS, PERSONA_FOLDERS, SKILLS, Host
from persona_catalog.install.folder import Folder
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW, Ref
from persona_catalog.library.model import Catalog
from persona_catalog.library.project import find_project
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.records.manifest import Manifest

Manifests = Mapping[str, Manifest]
"""By folder, agents first."""
Ask = Callable[[list[Host]], Host] | None
"""Has the user choose among hosts, if there is someone to ask."""


@dataclass(frozen=True)
class Place:
    """One prefix's files for one host, in the project or for the user."""

    host: Host
    root: Path | None
    """The project's folder. None is the global scope."""
    prefix: str

    @property
    def scope(self) -> str:
        """`project` or `global`."""
        return "project" if self.root else "global"

    def folder(self, name: str = AGENTS) -> Folder:
        """One of the host's folders in this place."""
        return self._folders[name]

    @cached_property
    def _folders(self) -> dict[str, Folder]:
        if self.root:
            return {
                name: Folder(self.root, f"{self.host.project_root}/{name}", self.prefix) for name in self.host.folders
            }
        top = Path(os.path.realpath(self.host.global_root(os.environ)))
        return {name: Folder(top, name, self.prefix, confined=False) for name in self.host.folders}

    def how_to(self, command: str) -> str:
        """The words that tell a user to run `command` on this place."""
        host = "" if self.host.id == DEFAULT_HOST else f" --host {self.host.id}"
        scope = "" if self.root else " --scope global"
        source = "" if command.startswith("cleanup") else ", with the --catalog that the files came from"
        return f"run `persona-catalog {command}{host}{scope} --prefix {self.prefix}`{source}"

    def has_unlisted(self, name: Ref) -> bool:
        """Whether an item of this name is on disk, listed or not.

        One bundle unzipped over another leaves unlisted ones.
        """
        ways = [(way.folder, way.filename) for way in self.host.workflow_files]
        usual = {
            PERSONA: [(folder, "{}" + self.host.suffix) for folder in PERSONA_FOLDERS if folder in self.host.folders],
            WORKFLOW: ways,
            SKILL: [(SKILLS, "{}/SKILL.md")],
        }
        return any(self.folder(folder).look(filename.format(name.name)).hash for folder, filename in usual[name.kind])

    def shares_root(self, other: "Place") -> bool:
        """Whether the hosts of two places keep their folders under the same root."""
        return self.host.project_root == other.host.project_root

    def read_manifests(self) -> dict[str, Manifest]:
        """The manifest of the agents folder, and of each other folder that has one."""
        folders = {name: self.folder(name) for name in self.host.folders}
        found = {name: each.read_manifest() for name, each in folders.items() if name == AGENTS or each.has_manifest}
        return {name: each for name, each in found.items() if name == AGENTS or not self._is_anothers(name, each)}

    def claim(self, name: str) -> Manifest:
        """Read the manifest of a folder that files are about to go in. Raises if a link makes it another host's."""
        manifest = self.folder(name).read_manifest()
        if self._is_anothers(name, manifest):
            message = f"a link makes this the folder of {manifest.host}, whose workflows make other calls"
            raise ProblemError(Problem(str(self.folder(name).path), None, message, "Give each host its own folder."))
        return manifest

    def shares_folder(self, other: Host, name: str = AGENTS) -> bool:
        """Whether another host has the same folder. Pi's extensions do, and so do hosts whose folders are linked."""
        theirs = replace(self, host=other).folder().path.parent / name
        return os.path.realpath(self.folder(name).path) == os.path.realpath(theirs)

    def _is_anothers(self, name: str, manifest: Manifest) -> bool:
        """Whether a folder's manifest is that of a host with another root, which a link has joined to this one."""
        other = HOSTS.get(manifest.host or "", self.host)
        return other.project_root != self.host.project_root and self.shares_folder(other, name)


def recorded(manifests: Manifests) -> Manifest:
    """The manifest that holds the last run's choices: the first that lists a file, else an empty one."""
    return next((manifest for manifest in manifests.values() if manifest.files), Manifest())


def project_root() -> Path:
    """The folder of the project that the user is in: the nearest with a host's folder, a config or a lock."""
    folders = {f"{host.project_root}/{name}" for host in HOSTS.values() for name in host.folders}
    folders.update(
        host.project_root for host in HOSTS.values() if host.project_root in (host.marks or [host.project_root])
    )
    return find_project(["persona-catalog.json", "persona-catalog.jsonc", "persona-catalog.lock", *folders])


def installs(root: Path | None, prefix: str | None = None) -> list[Place]:
    """Each place that has a manifest, with the host that it names."""
    found = []
    for host in _one_host_for_each_root():
        anywhere = Place(host, root, "")
        prefixes: set[str] = set()
        for name in host.folders:
            if name == AGENTS or not anywhere.folder(name).path.is_symlink():
                prefixes.update(anywhere.folder(name).prefixes())
        if prefix is not None:
            prefixes &= {prefix}
        for each in sorted(prefixes):
            place = Place(host, root, each)
            named = _named_host(place)
            if named.project_root == host.project_root:
                found.append(replace(place, host=named))
            elif not place.shares_folder(named):
                found.append(place)
    return found


def choose_places(
    hosts: Sequence[str], root: Path | None, prefix: str, catalog: Catalog, ask: Ask = None
) -> list[Place]:
    """The places that a command acts on.

    They are those of the named hosts; else each that has this prefix; else that of the only host with any files of
    ours; else that of the default host.
    """
    places = [Place(HOSTS[host], root, prefix) for host in dict.fromkeys(hosts)]
    check_apart(places)
    if not places:
        places = installs(root, prefix)
    if places:
        return places
    in_use = {place.host.id for place in installs(root)} & set(catalog.hosts)
    host = HOSTS[in_use.pop()] if len(in_use) == 1 else default_host(catalog, root or project_root(), ask)
    return [Place(host, root, prefix)]


def check_apart(places: Sequence[Place], folder: str = AGENTS) -> None:
    """Raise if two of these places have the same folder, which their hosts would each read in their own way."""
    for index, place in enumerate(places):
        for other in places[:index]:
            if place.shares_folder(other.host, folder):
                message = f"{other.host.id} and {place.host.id} read this folder, each in its own way"
                raise ProblemError(Problem(str(place.folder(folder).path), None, message, "Name only one of the two."))


def default_host(catalog: Catalog, project: Path, ask: Ask = None) -> Host:
    """The host to use when none is named: the one whose folder or own file the project has.

    If it has Pi's, or none, that is the catalog's default. If it has several, the user is asked.
    """
    used = [
        host
        for host in HOSTS.values()
        if any(os.path.lexists(project / mark) for mark in host.marks or [host.project_root])
    ]
    used = [host for host in used if host.id in catalog.hosts]
    if used and not any(host.family for host in used):
        if len(used) == 1:
            return used[0]
        if ask:
            return ask(used)
        message = f"the project uses several hosts: {', '.join(host.name for host in used)}"
        raise ProblemError(
            Problem("--host", None, message, f"Name yours with --host: {', '.join(host.id for host in used)}.")
        )
    if DEFAULT_HOST in catalog.hosts:
        return HOSTS[DEFAULT_HOST]
    if len(catalog.hosts) == 1:
        return HOSTS[catalog.hosts[0]]
    remedy = f"Name yours with --host: {', '.join(catalog.hosts)}."
    raise ProblemError(Problem("--host", None, "the catalog is for several hosts", remedy))


def check_host(place: Place, manifests: Manifests, named: bool) -> None:
    """Refuse a folder whose manifest is another kind of host's, unless the user `named` this host for it."""
    host_id = recorded(manifests).host or place.host.id
    other = HOSTS.get(host_id)
    if other and other.project_root == place.host.project_root:
        return
    path = str(place.folder().manifest_path)
    if other and place.shares_folder(other):
        message = f"a link makes this the folder of {host_id}, whose files {place.host.id} would read differently"
        raise ProblemError(Problem(path, None, message, "Give each host a folder of its own."))
    if not named:
        message = f"the manifest names `{host_id}`, which is not a host of this folder"
        raise ProblemError(Problem(path, None, message, "Name the host with --host."))


def without_synced(command: str, places: Sequence[Place]) -> tuple[list[Place], list[Problem]]:
    """Return the places that `sync` does not keep, and a notice for each one that it does.

    Raises if `sync` keeps them all, or for `export` and `preview` any of them.
    """
    synced = [place for place in places if _is_synced(place)]
    left = list(left_alone_notices(command, synced))
    if synced and (command in ("export", "preview") or len(synced) == len(places)):
        raise ProblemError(*left)
    return [place for place in places if place not in synced], left


def left_alone_notices(command: str, places: Sequence[Place]) -> Iterator[Problem]:
    """Yield a notice for each place that `command` has left alone, which says how to change that place."""
    for place in places:
        if _is_synced(place):
            message = f"`sync` keeps the `{place.prefix}` agents here, so `{command}` leaves them alone"
            remedy = "Change `install` in persona-catalog.json if need be, and run `persona-catalog sync`."
            yield Problem(str(place.folder().path), None, message, remedy)
            continue
        remedy = f"For those, {place.how_to(command)}."
        yield Problem(str(place.folder().path), None, f"`{place.prefix}` agents are installed here", remedy)


def _is_synced(place: Place) -> bool:
    """Whether `sync` keeps a place. An unreadable manifest counts as no."""
    with suppress(ProblemError):
        return recorded(place.read_manifests()).synced
    return False


def _one_host_for_each_root() -> list[Host]:
    """The first host of each group that shares a root folder."""
    by_root = {host.project_root: host for host in reversed(list(HOSTS.values()))}
    return list(reversed(by_root.values()))


def _named_host(place: Place) -> Host:
    """The host that a place's manifest names. An unreadable one is skipped: the command that acts on it reports it."""
    with suppress(ProblemError):
        return HOSTS.get(recorded(place.read_manifests()).host or "", place.host)
    return place.host
