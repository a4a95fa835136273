"""One host's raw agent files and bundles."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from persona_catalog.config.settings import is_disabled, profile_settings
from persona_catalog.hosts.calls import TemplateFile, render_template
from persona_catalog.hosts.declaration import Host
from persona_catalog.hosts.render import AgentFile, HeldBack, render
from persona_catalog.install.manifest import Manifest, bundle_manifest, manifest_name
from persona_catalog.library.model import Catalog
from persona_catalog.publish.archive import make_zip
from persona_catalog.publish.records import AgentRecord, BundleRecord, HeldPersona, HeldWorkflow, PromptRecord, sha256


@dataclass(frozen=True)
class HostBundles:
    catalog: Catalog
    host: Host
    origin: str | None
    """What ownership manifests record as their `catalog`."""

    @cached_property
    def agents(self) -> Mapping[str, AgentFile | HeldBack]:
        """Every included persona, with no settings."""
        return {persona.name: render(self.host, persona, self.catalog.prefix) for persona in self.catalog.included}

    def raw_files(self) -> Iterator[tuple[str, bytes]]:
        for file in self.agents.values():
            if isinstance(file, AgentFile):
                yield f"agents/{self.host.id}/{file.filename}", file.content

    def bundles(self) -> Iterator[tuple[BundleRecord, bytes]]:
        """The whole curated set, then each pack, then each profile that is meant for this host."""
        catalog = self.catalog
        yield self._bundle("all", self.agents.values())
        for name, pack in catalog.packs.items():
            yield self._bundle(name, (self.agents[persona] for persona in pack.personas), pack.workflows)
        for name, profile in catalog.profiles.items():
            if self.host.id in (profile.hosts or catalog.hosts):
                personas = (persona for persona in catalog.included if not is_disabled(persona, profile))
                agents = (render(self.host, each, catalog.prefix, profile_settings(each, profile)) for each in personas)
                yield self._bundle(f"profile-{name}", agents, profile=name)

    def _bundle(
        self,
        name: str,
        agents: Iterable[AgentFile | HeldBack],
        workflows: Iterable[str] = (),
        profile: str | None = None,
    ) -> tuple[BundleRecord, bytes]:
        host, prefix = self.host, self.catalog.prefix
        outcomes = sorted(agents, key=lambda outcome: outcome.persona)
        files = [file for file in outcomes if isinstance(file, AgentFile)]
        rendered = {workflow: render_template(host, self.catalog, workflow, prefix) for workflow in workflows}
        prompts = {workflow: file for workflow, file in rendered.items() if isinstance(file, TemplateFile)}
        folders = {"agents": [(file.filename, file.content, file.tools) for file in files]}
        if prompts:
            folders["prompts"] = [(file.filename, file.content, ()) for file in prompts.values()]
        members: dict[str, bytes] = {}
        for folder, entries in folders.items():
            members |= {f"{folder}/{filename}": content for filename, content, _ in entries}
            members[f"{folder}/{manifest_name(prefix)}"] = bundle_manifest(
                Manifest(host.id, profile, self.origin), entries
            )
        archive = make_zip(members)
        record = BundleRecord(
            host=host.id,
            name=name,
            path=f"bundles/{host.id}/{name}.zip",
            sha256=sha256(archive),
            bytes=len(archive),
            files=[AgentRecord(file.persona, f"agents/{file.filename}", sha256(file.content)) for file in files],
            held_back=[HeldPersona(held.persona, held.reason) for held in outcomes if isinstance(held, HeldBack)],
            prompts=[
                PromptRecord(key, f"prompts/{file.filename}", sha256(file.content)) for key, file in prompts.items()
            ],
            held_back_prompts=[HeldWorkflow(h.persona, h.reason) for h in rendered.values() if isinstance(h, HeldBack)],
        )
        return record, archive
