"""Everything on a site that is downloaded and not read: each host's files, and the indexes over them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Build, HeldBack, Item
from persona_catalog.hosts import HOSTS
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW, Ref, refs
from persona_catalog.library.model import Catalog
from persona_catalog.publish.archive import make_zip
from persona_catalog.publish.bundles import bundles_of
from persona_catalog.publish.discovery import ARCHIVES, INDEX, discovery_files
from persona_catalog.publish.packages import site_packages
from persona_catalog.publish.records import (
    BundleRecord,
    Download,
    SiteManifest,
    command_record,
    persona_record,
    sha256,
    skill_record,
)
from persona_catalog.publish.schemas import schema_files
from persona_catalog.publish.site_target import site_target
from persona_catalog.records.manifest import Manifest

Files = Iterable[tuple[str, bytes]]
"""Each file's path, with its content."""
Parts = dict[tuple[str, ...], Callable[[], Files]]
"""Functions that make files, each under the paths and folders that it makes."""


class Downloads:
    """Makes a site's downloads when they are asked for. It keeps facts about them, since the bytes would not fit."""

    def __init__(self, catalog: Catalog, site_url: str) -> None:
        self.catalog = catalog
        self._site_url = site_url
        self._outcomes: dict[str, Mapping[Ref, Item | HeldBack]] = {}
        self._records: dict[str, list[BundleRecord]] = {}
        self._sums: dict[tuple[str, ...], dict[str, str]] = {}

    def parts(self) -> Parts:
        """Every download. `SHA256SUMS` comes last, so that making them in order makes nothing twice."""
        parts: Parts = {paths: partial(self._make_and_sum, paths) for paths in self._listed_parts}
        parts["SHA256SUMS",] = self._checksum_file
        return parts

    @cached_property
    def _listed_parts(self) -> Parts:
        """The parts whose files `SHA256SUMS` lists."""
        catalog = self.catalog
        folders = ("agents", "bundles", "commands") if self.single_workflows else ("agents", "bundles")
        parts: Parts = {}
        for host_id in catalog.hosts:
            parts[tuple(f"{folder}/{host_id}/" for folder in folders)] = partial(self._host_files, host_id)
            if HOSTS[host_id].package:
                parts[f"packages/{host_id}/",] = partial(site_packages, catalog, HOSTS[host_id], self._site_url)
        parts["catalog.zip", "manifest.json"] = self._source_and_manifest
        if catalog.skills:
            parts[INDEX, ARCHIVES] = partial(discovery_files, catalog)
        if catalog.licenses:
            licenses = {f"licenses/{name}.txt": text.encode() for name, text in catalog.licenses.items()}
            parts[tuple(licenses)] = licenses.items
        parts["schemas/",] = schema_files
        return parts

    def _make_and_sum(self, paths: tuple[str, ...]) -> Files:
        """Yield one part's files, and keep their checksums."""
        sums = {}
        for path, content in self._listed_parts[paths]():
            sums[path] = sha256(content)
            yield path, content
        self._sums[paths] = sums

    def _checksum_file(self) -> Files:
        """Yield `SHA256SUMS`. A part that has not been made yet is made for its checksums alone."""
        sums: dict[str, str] = {}
        for paths, make in self._listed_parts.items():
            if paths not in self._sums:
                self._sums[paths] = {path: sha256(content) for path, content in make()}
            sums |= self._sums[paths]
        yield "SHA256SUMS", "".join(f"{sums[path]}  {path}\n" for path in sorted(sums)).encode()

    def _host_files(self, host_id: str) -> Files:
        """Yield the files of `agents/<host>/`, `commands/<host>/` and `bundles/<host>/`."""
        build = self._compile(host_id)
        yield from self._single_files(build)
        records = []
        for record, archive in bundles_of(build, self._origin):
            records.append(record)
            yield record.path, archive
        self._records[host_id] = records

    def outcomes(self, host_id: str) -> Mapping[Ref, Item | HeldBack]:
        """What the host makes of each item that is offered, without the files' content."""
        if host_id not in self._outcomes:
            self._compile(host_id)
        return self._outcomes[host_id]

    @cached_property
    def single_workflows(self) -> list[Ref]:
        """The workflows whose files can be fetched singly: commands, and any that another item brings."""
        catalog = self.catalog
        brought = (need for ref in catalog.offered for need in catalog.needs(ref) if need.kind == WORKFLOW)
        return sorted({*refs(WORKFLOW, catalog.commands), *brought})

    def bundles(self, host_id: str) -> list[BundleRecord]:
        """The records of a host's bundles. If the bundles have not been made yet, they are made and dropped."""
        if host_id not in self._records:
            self._records[host_id] = [record for record, _ in bundles_of(self._compile(host_id), self._origin)]
        return self._records[host_id]

    def _source_and_manifest(self) -> Files:
        """Yield `catalog.zip` and `manifest.json`."""
        catalog = self.catalog
        source = make_zip(catalog.files)
        manifest = SiteManifest.model_construct(
            title=catalog.title,
            prefix=catalog.prefix,
            catalog=Download(path="catalog.zip", sha256=sha256(source), bytes=len(source)),
            personas=list(map(persona_record, catalog.personas.values())),
            commands=[command_record(catalog, name) for name in catalog.commands],
            skills=[skill_record(catalog, name) for name in catalog.skills],
            bundles=[record for host_id in catalog.hosts for record in self.bundles(host_id)],
        )
        yield "catalog.zip", source
        yield "manifest.json", manifest.model_dump_json(indent=1).encode() + b"\n"

    @cached_property
    def _origin(self) -> Manifest:
        """The manifest that each bundle's own starts from.

        It is made late because it reads the bundled catalog, which a process that only draws pages does not need.
        """
        return Manifest.of(self.catalog, self.catalog.prefix)

    def _single_files(self, build: Build) -> Files:
        """The files that are served as they are.

        A skill's never are, since one could be a page or a script. Nor is an agent of a read-only run, which could
        write if it were saved in an agents folder.
        """
        host_id = build.target.host.id
        for agent in build.items_of(PERSONA):
            if not agent.run:
                yield f"agents/{host_id}/{agent.file.filename}", agent.file.content
        for ref in self.single_workflows:
            if isinstance(item := build.results[ref], Item):
                yield from ((f"commands/{host_id}/{file.path}", file.content) for file in item.files)

    def _compile(self, host_id: str) -> Build:
        """Compile the whole catalog for a host, and keep the outcomes."""
        build = compile_catalog(self.catalog, site_target(HOSTS[host_id]))
        self._outcomes[host_id] = {
            ref: _without_content(each) if isinstance(each, Item) else each for ref, each in build.results.items()
        }
        return build


def _without_content(item: Item) -> Item:
    """The item with empty files, and of a skill only the first."""
    files = item.files[:1] if item.ref.kind == SKILL else item.files
    return replace(item, files=tuple(file._replace(content=b"") for file in files), orders="")
