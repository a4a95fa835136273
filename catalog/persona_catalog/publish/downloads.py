"""Everything on a site that is downloaded and not read: each host's files, and the indexes over them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Build, HeldBack, Item
from persona_catalog.hosts import HOSTS
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW, Ref, refs
from persona_catalog.library.model import Catalog
from persona_catalog.publish.archive import make_zip
from persona_catalog.publish.bundles import bundles_of
from persona_catalog.publish.records import (
    BundleRecord,
    Download,
    SiteManifest,
    command_record,
    persona_record,
    sha256,
    skill_record,
)
from persona_catalog.publish.site_target import site_target
from persona_catalog.records.manifest import Manifest


class Downloads:
    """Does a host's work when first asked, and keeps the facts but not the bytes, which would not fit in memory."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._outcomes: dict[str, Mapping[Ref, Item | HeldBack]] = {}
        self._records: dict[str, list[BundleRecord]] = {}
        self._sums: dict[str, dict[str, str]] = {}

    def host_files(self, host_id: str) -> Iterator[tuple[str, bytes]]:
        """`agents/<host>/`, `commands/<host>/` and `bundles/<host>/`."""
        build, records = self._compile(host_id), []
        yield from self._single_files(build)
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
        if host_id not in self._records:
            self._records[host_id] = [record for record, _ in bundles_of(self._compile(host_id), self._origin)]
        return self._records[host_id]

    def index_files(self) -> Iterator[tuple[str, bytes]]:
        """`catalog.zip`, `manifest.json` and `SHA256SUMS`."""
        catalog, source = self.catalog, make_zip(self.catalog.files)
        manifest = SiteManifest.model_construct(
            title=catalog.title,
            prefix=catalog.prefix,
            catalog=Download(path="catalog.zip", sha256=sha256(source), bytes=len(source)),
            personas=list(map(persona_record, catalog.personas.values())),
            commands=[command_record(catalog, name) for name in catalog.commands],
            skills=[skill_record(catalog, name) for name in catalog.skills],
            bundles=[record for host_id in catalog.hosts for record in self.bundles(host_id)],
        )
        listing = manifest.model_dump_json(indent=1).encode() + b"\n"
        sums = {"manifest.json": sha256(listing)}
        sums |= {download.path: download.sha256 for download in (manifest.catalog, *manifest.bundles)}
        for host_id in catalog.hosts:
            sums |= self._sums[host_id]
        yield "catalog.zip", source
        yield "manifest.json", listing
        yield "SHA256SUMS", "".join(f"{sums[path]}  {path}\n" for path in sorted(sums)).encode()

    @cached_property
    def _origin(self) -> Manifest:
        """Reads the bundled catalog, which a process that only draws persona pages has no need to."""
        return Manifest.of(self.catalog, self.catalog.prefix)

    def _single_files(self, build: Build) -> Iterator[tuple[str, bytes]]:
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
        build = compile_catalog(self.catalog, site_target(HOSTS[host_id]))
        self._outcomes[host_id] = {
            ref: _without_content(each) if isinstance(each, Item) else each for ref, each in build.results.items()
        }
        self._sums[host_id] = {path: sha256(content) for path, content in self._single_files(build)}
        return build


def _without_content(item: Item) -> Item:
    """The item with empty files, and of a skill only the first."""
    files = item.files[:1] if item.ref.kind == SKILL else item.files
    return replace(item, files=tuple(file._replace(content=b"") for file in files), orders="")
