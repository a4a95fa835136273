"""Everything on a site that is downloaded and not read: each host's files, and the indexes over them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Build, HeldBack, Item, Target
from persona_catalog.hosts import HOSTS
from persona_catalog.install.manifest import Manifest
from persona_catalog.library.items import PERSONA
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


class Downloads:
    """Does a host's work when first asked, and keeps the facts but not the bytes, which would not fit in memory."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._agents: dict[str, Mapping[str, Item | HeldBack]] = {}
        self._records: dict[str, list[BundleRecord]] = {}

    def host_files(self, host_id: str) -> Iterator[tuple[str, bytes]]:
        """`agents/<host>/` and `bundles/<host>/`."""
        build, records = self._compile(host_id), []
        yield from ((f"agents/{host_id}/{item.file.filename}", item.file.content) for item in build.items_of(PERSONA))
        for record, archive in bundles_of(build, self._origin):
            records.append(record)
            yield record.path, archive
        self._records[host_id] = records

    def agents(self, host_id: str) -> Mapping[str, Item | HeldBack]:
        """What the host makes of each included persona, without the files' content."""
        if host_id not in self._agents:
            self._compile(host_id)
        return self._agents[host_id]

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
            whole = self.bundles(host_id)[0]
            sums |= {file.path.replace("/", f"/{host_id}/", 1): file.sha256 for file in whole.files}
        yield "catalog.zip", source
        yield "manifest.json", listing
        yield "SHA256SUMS", "".join(f"{sums[path]}  {path}\n" for path in sorted(sums)).encode()

    @cached_property
    def _origin(self) -> Manifest:
        """Reads the bundled catalog, which a process that only draws persona pages has no need to."""
        return Manifest.of(self.catalog, self.catalog.prefix)

    def _compile(self, host_id: str) -> Build:
        build = compile_catalog(self.catalog, Target(HOSTS[host_id]))
        self._agents[host_id] = {
            name: replace(each, files=(each.file._replace(content=b""),), orders="") if isinstance(each, Item) else each
            for name, each in build.results_of(PERSONA).items()
        }
        return build
