"""Everything on a site that is downloaded and not read: each host's files, and the indexes over them."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Literal, NamedTuple

from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.render import AgentFile, HeldBack
from persona_catalog.library.model import Catalog
from persona_catalog.publish.archive import make_zip
from persona_catalog.publish.bundles import HostBundles
from persona_catalog.publish.origin import origin_mark
from persona_catalog.publish.records import BundleRecord, Download, SiteManifest, persona_record, sha256


class Verdict(NamedTuple):
    """How a persona fares on a host. `detail` is the tools that are missing, or why it is held back."""

    kind: Literal["enforced", "missing", "held"]
    detail: str = ""


def verdict_of(outcome: AgentFile | HeldBack) -> Verdict:
    if isinstance(outcome, HeldBack):
        return Verdict("held", outcome.reason)
    return Verdict("missing", ", ".join(outcome.missing)) if outcome.missing else Verdict("enforced")


class Downloads:
    """Does a host's work when first asked, and keeps the facts but not the bytes, which would not fit in memory."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._verdicts: dict[str, Mapping[str, Verdict]] = {}
        self._records: dict[str, list[BundleRecord]] = {}

    def host_files(self, host_id: str) -> Iterator[tuple[str, bytes]]:
        """`agents/<host>/` and `bundles/<host>/`."""
        source, records = self._render(host_id), []
        yield from source.raw_files()
        for record, archive in source.bundles():
            records.append(record)
            yield record.path, archive
        self._records[host_id] = records

    def verdicts(self, host_id: str) -> Mapping[str, Verdict]:
        if host_id not in self._verdicts:
            self._render(host_id)
        return self._verdicts[host_id]

    def bundles(self, host_id: str) -> list[BundleRecord]:
        if host_id not in self._records:
            self._records[host_id] = [record for record, _ in self._render(host_id).bundles()]
        return self._records[host_id]

    def index_files(self) -> Iterator[tuple[str, bytes]]:
        """`catalog.zip`, `manifest.json` and `SHA256SUMS`."""
        catalog, source = self.catalog, make_zip(self.catalog.files)
        manifest = SiteManifest.model_construct(
            title=catalog.title,
            prefix=catalog.prefix,
            catalog=Download(path="catalog.zip", sha256=sha256(source), bytes=len(source)),
            personas=list(map(persona_record, catalog.personas.values())),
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
    def _origin(self) -> str | None:
        """Reads the bundled catalog, which a process that only draws persona pages has no need to."""
        return origin_mark(self.catalog, self.catalog.prefix)

    def _render(self, host_id: str) -> HostBundles:
        source = HostBundles(self.catalog, HOSTS[host_id], self._origin)
        self._verdicts[host_id] = {name: verdict_of(outcome) for name, outcome in source.agents.items()}
        return source
