"""One host's bundles: each is what `export` would write into an empty folder."""

from collections.abc import Iterator
from dataclasses import replace

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Build, Selection
from persona_catalog.install.manifest import Entry, Manifest, dump_manifest, manifest_name
from persona_catalog.publish.archive import make_zip
from persona_catalog.publish.records import AgentRecord, BundleRecord, HeldPersona, HeldWorkflow, WorkflowRecord, sha256


def bundles_of(whole: Build, origin: Manifest) -> Iterator[tuple[BundleRecord, bytes]]:
    """The whole curated set, then each pack, then each profile that is meant for this host."""
    catalog, target = whole.catalog, whole.target
    yield _bundle("all", whole, origin)
    for name in catalog.packs:
        build = compile_catalog(catalog, replace(target, selection=Selection.of_packs(catalog, [name])))
        yield _bundle(name, build, origin)
    for name, profile in catalog.profiles.items():
        if target.host.id in (profile.hosts or catalog.hosts):
            yield _bundle(f"profile-{name}", compile_catalog(catalog, replace(target, profile=name)), origin)


def _bundle(name: str, build: Build, origin: Manifest) -> tuple[BundleRecord, bytes]:
    host, prefix = build.target.host, build.catalog.prefix
    members = {output.path: output.content for output in build.outputs}
    for folder in host.folders:
        if entries := {output.filename: Entry.of(output) for output in build.in_folder(folder)}:
            manifest = replace(origin, host=host.id, profile=build.target.profile, files=entries)
            members[f"{folder}/{manifest_name(prefix)}"] = dump_manifest(manifest, prefix)
    archive = make_zip(members)
    agents = sorted(build.in_folder(), key=lambda output: output.name)
    held = sorted((each for each in build.held if each.cause != "choice"), key=lambda each: each.name)
    record = BundleRecord(
        host=host.id,
        name=name,
        path=f"bundles/{host.id}/{name}.zip",
        sha256=sha256(archive),
        bytes=len(archive),
        files=[AgentRecord(each.name, each.path, sha256(each.content)) for each in agents],
        held_back=[HeldPersona(each.name, each.reason) for each in held if each.kind == "agent"],
        prompts=[WorkflowRecord(one.name, one.path, sha256(one.content)) for one in build.outputs if one.needs],
        held_back_prompts=[HeldWorkflow(each.name, each.reason) for each in held if each.kind == "workflow"],
    )
    return record, archive
