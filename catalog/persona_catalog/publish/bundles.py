"""One host's bundles: each is what `export` would write into an empty folder."""

from collections.abc import Iterator
from dataclasses import replace

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Build, File
from persona_catalog.compile.read_only import index_file
from persona_catalog.hosts.declaration import TOP
from persona_catalog.hosts.read_only_run import READ_ONLY
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW
from persona_catalog.publish.archive import make_zip
from persona_catalog.publish.records import (
    AgentRecord,
    BundleRecord,
    HeldPersona,
    HeldSkill,
    HeldWorkflow,
    WorkflowRecord,
    sha256,
)
from persona_catalog.publish.whole_set import offers_whole_set
from persona_catalog.records.manifest import Entry, Manifest, content_hash, dump_manifest, manifest_name


def bundles_of(whole: Build, origin: Manifest) -> Iterator[tuple[BundleRecord, bytes]]:
    """A host's bundles with their zips: the whole set, then each pack, then each profile that is meant for it.

    A catalog whose skills are too large has only its packs.
    """
    catalog, target = whole.catalog, whole.target
    has_whole_set = offers_whole_set(catalog)
    if has_whole_set:
        yield _bundle("all", whole, origin)
    for name in catalog.packs:
        build = compile_catalog(catalog, replace(target, selection=catalog.packs[name].refs))
        yield _bundle(name, build, origin)
    for name, profile in catalog.profiles.items():
        if has_whole_set and target.host.id in (profile.hosts or catalog.hosts):
            yield _bundle(f"profile-{name}", compile_catalog(catalog, replace(target, profile=name)), origin)


def _bundle(name: str, build: Build, origin: Manifest) -> tuple[BundleRecord, bytes]:
    """One bundle's record, and its zip."""
    archive = make_zip(_members(build, origin))
    return _record(name, build, archive), archive


def _members(build: Build, origin: Manifest) -> dict[str, bytes]:
    """A bundle's files by path: its items, their licences, and an ownership manifest in each folder."""
    host, prefix = build.target.host, build.catalog.prefix
    members = {file.path: file.content for file in build.files()} | build.licenses()
    entries: dict[str, dict[str, Entry]] = {}
    for item in build.items:
        for file in item.files:
            entries.setdefault(file.folder, {})[file.filename] = Entry.of(file, item, build)
    if index := index_file(host, prefix, entries.get(READ_ONLY, ())):
        members[index.path] = index.content
        entries[TOP] = {index.filename: Entry(content_hash(index.content))}
    for folder, files in entries.items():
        manifest = replace(origin, host=host.id, profile=build.target.profile, files=files)
        members[File(folder, manifest_name(prefix), b"").path] = dump_manifest(manifest, prefix)
    return members


def _record(name: str, build: Build, archive: bytes) -> BundleRecord:
    """What `manifest.json` says of a bundle."""
    host = build.target.host
    agents = sorted(build.items_of(PERSONA), key=lambda item: item.name)
    prompts = ((item.name, file) for item in build.items_of(WORKFLOW) for file in item.files)
    held = sorted((each for each in build.held if each.cause != "choice"), key=lambda each: each.name)
    return BundleRecord(
        host=host.id,
        name=name,
        path=f"bundles/{host.id}/{name}.zip",
        sha256=sha256(archive),
        bytes=len(archive),
        files=[AgentRecord(each.name, each.file.path, sha256(each.file.content)) for each in agents],
        held_back=[HeldPersona(each.name, each.reason) for each in held if each.ref.kind == PERSONA],
        prompts=[WorkflowRecord(workflow, file.path, sha256(file.content)) for workflow, file in prompts],
        held_back_prompts=[HeldWorkflow(each.name, each.reason) for each in held if each.ref.kind == WORKFLOW],
        skills=tuple(item.name for item in build.items_of(SKILL)),
        held_back_skills=tuple(HeldSkill(each.name, each.reason) for each in held if each.ref.kind == SKILL),
    )
