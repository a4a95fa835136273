"""A catalog as packages for a host's own installer: one of everything, and one for each pack."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Build, Naming, Target
from persona_catalog.files import Executable
from persona_catalog.hosts.declaration import Host
from persona_catalog.hosts.package_format import PackageFormat
from persona_catalog.library.items import KINDS, PERSONA, WORKFLOW, Ref
from persona_catalog.library.model import Catalog
from persona_catalog.publish.archive import make_tarball, make_zip
from persona_catalog.publish.records import sha256
from persona_catalog.publish.whole_set import offers_whole_set

Shell = Literal["sh", "powershell"]


@dataclass(frozen=True)
class InstallCommands:
    """What a user types. `install` and `update` are the host's own commands; `script` adds what they need."""

    package: str
    install: tuple[str, ...]
    update: tuple[str, ...]
    download: str | None
    """The site's zip that is unpacked first, if the host cannot install from the site itself."""
    _host: Host
    _naming: Naming
    npm_allow_remote: str = ""
    """What npm must be told, if the host fetches a tarball with it."""

    def script(self, lines: Sequence[str], shell: Shell) -> str:
        """`install` or `update`, with all that must come before it in one shell."""
        if self.download:
            return "\n".join((*self._unpack_commands(self.download.rpartition("/")[2], shell), *lines))
        if not self.npm_allow_remote:
            return "\n".join(lines)
        name, value = "npm_config_allow_remote", self.npm_allow_remote
        if shell == "sh":
            return "\n".join(f"{name}={value} {line}" for line in lines)
        return "\n".join((f"$before = $env:{name}; $env:{name} = '{value}'", *lines, f"$env:{name} = $before"))

    def _unpack_commands(self, archive: str, shell: Shell) -> tuple[str, ...]:
        """The commands that unpack a zip. The old packages go first, or a file that the site dropped would stay."""
        old = f"{archive.removesuffix('.zip')}/{self._host.id}"
        if shell == "sh":
            return (f"unzip -tq {archive} && rm -rf {old} && unzip -oq {archive}",)
        remove = f"if ((Test-Path {archive}) -and (Test-Path {old})) {{ Remove-Item -Recurse -Force {old} }}"
        return remove, f"Expand-Archive -Force {archive} ."

    def agent(self, name: str) -> str:
        """An agent's name in a call, once the package is installed."""
        return self._naming.call_start(PERSONA) + name

    def workflow(self, name: str) -> str:
        """What a user types to start a workflow, once the package is installed."""
        return self._host.workflow_files[0].typed(self._naming.called(Ref(WORKFLOW, name)))


@dataclass(frozen=True)
class Package:
    """One pack, or the whole catalog, as a host's package. It is compiled only when its files are asked for."""

    catalog: Catalog
    host: Host
    format: PackageFormat
    pack: str | None
    """None is the whole catalog."""

    @property
    def name(self) -> str:
        """The name under which a host installs it."""
        return f"{self.catalog.prefix}-{self.pack}" if self.pack else self.catalog.prefix

    @property
    def description(self) -> str:
        """The line that a host shows for it."""
        if self.pack:
            return self.catalog.packs[self.pack].description or f"The {self.pack} pack of {self.catalog.title}."
        return f"Every agent{', skill' if self.catalog.skills else ''} and workflow of {self.catalog.title}."

    @property
    def naming(self) -> Naming:
        """How its items are named. One that the host puts after the package's own name needs no prefix."""
        own = Naming.of(self.catalog)
        if not self.format.names_agents:
            return own
        namespaced = KINDS if self.format.names_workflows else (PERSONA,)
        kept = (WORKFLOW,) if self.format.keeps_workflow_prefix else ()
        prefixed = [kind for kind in own.prefixed if kind not in namespaced or kind in kept]
        return replace(own, prefixed=prefixed, namespace=f"{self.name}:", namespaced=namespaced)

    @cached_property
    def build(self) -> Build:
        """Its items, compiled as the host reads a package."""
        selection = self.catalog.packs[self.pack].refs if self.pack else None
        return compile_catalog(self.catalog, Target(self.host, selection, self.naming, packaged=True))

    @cached_property
    def version(self) -> str:
        """A version made from a hash of its files.

        Hosts update when the version differs, in either direction. Without the `h`, a hash could be an invalid number.
        """
        files = sorted(self._files("").items())
        listing = "".join(f"{sha256(data)} {path}{'*' * isinstance(data, Executable)}\n" for path, data in files)
        return f"0.0.0-h{sha256(listing.encode())[:12]}"

    @property
    def files(self) -> dict[str, bytes]:
        """Its manifests, items and licences, by path."""
        return self._files(self.version)

    def _files(self, version: str) -> dict[str, bytes]:
        author = {"name": self.catalog.author or self.catalog.title}
        about = {"name": self.name, "version": version, "description": self.description, "author": author}
        manifests = {path: _json({**about, **more}) for path, more in self.format.manifests.items()}
        return manifests | {file.path: file.content for file in self.build.files()} | self.build.licenses()

    def commands(self, source: str, download: str | None = None) -> InstallCommands:
        """How to install and update it. `source` is the marketplace if the host has them, else the package."""
        words = {"source": source, "package": self.name, "market": _marketplace_name(self.catalog)}
        install = tuple(line.format(**words) for line in self.format.install)
        update = tuple(line.format(**words) for line in self.format.update)
        return InstallCommands(self.name, install, update, download, self.host, self.naming)

    def source_in(self, folder: str) -> str:
        """Where the installer is pointed, when `folder` holds the files of a repository."""
        return f"{folder}/" if self.format.marketplace else f"{folder}/{self.host.id}/{self.name}"


def packages_of(catalog: Catalog, host: Host) -> list[Package]:
    """A host's packages: the whole catalog, then each pack. Empty if the host takes none."""
    return [Package(catalog, host, host.package, pack) for pack in (None, *catalog.packs)] if host.package else []


def repository_parts(package: Package) -> tuple[str, ...]:
    """The folder and the file that a host's packages take up in a repository. No two hosts share one."""
    return tuple(filter(None, (package.host.id, package.format.marketplace)))


def repository_files(packages: list[Package]) -> Iterator[tuple[str, bytes]]:
    """The files of one host's packages, and of their marketplace, by their paths in a repository."""
    first = packages[0]
    for package in packages:
        yield from ((f"{first.host.id}/{package.name}/{path}", content) for path, content in package.files.items())
    if first.format.marketplace:
        entries = [{"source": f"./{first.host.id}/{package.name}"} for package in packages]
        yield first.format.marketplace, _marketplace_file(packages, entries)


def site_packages(catalog: Catalog, host: Host, site_url: str) -> Iterator[tuple[str, bytes]]:
    """The files of `packages/<host>/`, for a host that takes packages."""
    packages = [package for package in packages_of(catalog, host) if package.pack or offers_whole_set(catalog)]
    if not packages:
        return
    first = packages[0]
    folder = f"packages/{host.id}"
    if download := _zip_path(first, site_url):
        top = _zip_folder(first)
        yield download, make_zip({f"{top}/{path}": content for path, content in repository_files(packages)})
    # A marketplace names its tarballs by their full address.
    if not first.format.from_npm or (first.format.marketplace and not site_url):
        return
    entries = []
    for package in packages:
        path = f"{folder}/{package.name}-{package.version}.tgz"
        tarball = make_tarball(package.files)
        yield path, tarball
        entries.append({"version": package.version, "source": {"source": "npm", "package": site_url + path}})
        if not first.format.marketplace:
            yield _latest_tarball(package), tarball
    if first.format.marketplace:
        yield f"{folder}/marketplace.json", _marketplace_file(packages, entries)


def install_commands(catalog: Catalog, host: Host, pack: str | None, site_url: str) -> InstallCommands | None:
    """How to install a pack, or with None everything, from the site. None if there is no such package."""
    if not host.package or not (pack or offers_whole_set(catalog)):
        return None
    package = Package(catalog, host, host.package, pack)
    site = site_url or "SITE_URL/"
    if download := _zip_path(package, site_url):
        return package.commands(package.source_in(f"./{_zip_folder(package)}"), download)
    if host.package.marketplace:
        source = f"{site}packages/{host.id}/marketplace.json"
    else:
        source = f"npm:{package.name}@{site}{_latest_tarball(package)}"
    return replace(package.commands(source), npm_allow_remote=host.package.npm_allow_remote)


def _zip_path(package: Package, site_url: str) -> str | None:
    """The path of the zip that a visitor unpacks first. None if the host installs from the site itself.

    Claude Code takes a marketplace's tarballs over HTTPS only.
    """
    direct = package.format.from_npm and (site_url.startswith("https://") or not package.format.marketplace)
    return None if direct else f"packages/{package.host.id}/{_zip_folder(package)}.zip"


def _zip_folder(package: Package) -> str:
    """The folder that the zip unpacks to."""
    return f"{package.catalog.prefix}-{package.host.id}"


def _latest_tarball(package: Package) -> str:
    """The path that always has a package's latest tarball. With no marketplace, a host updates by fetching it again."""
    return f"packages/{package.host.id}/latest/{package.name}.tgz"


def _marketplace_name(catalog: Catalog) -> str:
    """The marketplace's name. It is not the bare prefix, which a team's other marketplace may well have."""
    return f"{catalog.prefix}-personas"


def _marketplace_file(packages: list[Package], entries: list[dict[str, Any]]) -> bytes:
    """The marketplace that lists these packages. Each of `entries` says where one of them is."""
    catalog = packages[0].catalog
    plugins = [
        {"name": package.name, "description": package.description, **entry}
        for package, entry in zip(packages, entries, strict=True)
    ]
    about = {"description": catalog.description or catalog.title}
    return _json(
        {"name": _marketplace_name(catalog), "owner": {"name": catalog.title}, "metadata": about, "plugins": plugins}
    )


def _json(data: Mapping[str, Any]) -> bytes:
    return json.dumps(data, indent=2).encode() + b"\n"
