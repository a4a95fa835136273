"""Where a host's files go, and what is installed elsewhere."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from persona_catalog.hosts import DEFAULT_HOST, HOSTS
from persona_catalog.hosts.declaration import Host
from persona_catalog.install.folder import Folder
from persona_catalog.install.manifest import Manifest
from persona_catalog.problems import Problem, ProblemError


class Install(NamedTuple):
    """A manifest that was found. The default host stands for all that share Pi's folder."""

    host: Host
    prefix: str


def folder_of(host: Host, scope: str, prefix: str, kind: str = "agents") -> Folder:
    if scope == "project":
        return Folder(Path(), f"{host.project_root}/{kind}", prefix)
    return Folder(Path(os.path.realpath(host.global_root(os.environ))), kind, prefix)


def read_manifests(host: Host, scope: str, prefix: str) -> dict[Folder, Manifest]:
    """The agents folder's, then the prompts folder's if it has one. Until then that folder is no concern of ours."""
    agents, prompts = (folder_of(host, scope, prefix, kind) for kind in ("agents", "prompts"))
    folders = (agents, prompts) if host.is_pi and prompts.has_manifest else (agents,)
    return {folder: folder.read_manifest() for folder in folders}


def recorded_host(folder: Folder, host_id: str | None, beside: Host) -> Host:
    """The host that `folder`'s manifest names, which must be one that shares the folder with `beside`."""
    host = HOSTS.get(host_id or beside.id)
    if not host or host.project_root != beside.project_root:
        message = f"the manifest names `{host_id}`, which is not a host of this folder"
        raise ProblemError(Problem(str(folder.manifest_path), None, message, "Name the host with --host."))
    return host


def installs(scope: str) -> Iterator[Install]:
    for host in HOSTS.values():
        if host.id == DEFAULT_HOST or not host.is_pi:
            yield from (Install(host, prefix) for prefix in folder_of(host, scope, "").prefixes())


def elsewhere(command: str, scope: str) -> Iterator[Problem]:
    """The way to each install of `scope`, for a command that found none where it looked."""
    for found in installs(scope):
        folder = folder_of(found.host, scope, found.prefix)
        flags = "" if found.host.id == DEFAULT_HOST else f" --host {found.host.id}"
        flags += "" if scope == "project" else " --scope global"
        remedy = f"For those, run `persona-catalog {command}{flags} --prefix {found.prefix}`"
        remedy += "." if command == "cleanup" else ", with the --catalog that they came from."
        yield Problem(str(folder.path), None, f"`{found.prefix}-` agents are installed here", remedy)
