"""Checks that what a catalog names exists."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from persona_catalog.library.document import Document, Location
from persona_catalog.library.fields import raw_keys
from persona_catalog.library.model import Persona
from persona_catalog.library.schema import PLACEHOLDER, CatalogFile, Pack, Profile, Task, Workflow
from persona_catalog.problems import Problem, suggest


@dataclass(frozen=True)
class References:
    document: Document
    file: CatalogFile
    personas: Mapping[str, Persona]
    """One whose file is invalid has no `frontmatter`."""
    hosts: Collection[str]

    def problems(self) -> Iterator[Problem]:
        yield from self._known(("hosts",), "host", self.file.hosts, self.hosts)
        for name, pack in self.file.packs.items():
            yield from self._pack(name, pack)
        for name, workflow in self.file.workflows.items():
            yield from self._workflow(name, workflow)
        for name, profile in self.file.profiles.items():
            yield from self._profile(name, profile)
        yield from self._renames()

    def _renames(self) -> Iterator[Problem]:
        taken = set(self.personas)
        for persona in self.personas.values():
            for old in persona.renamed_from:
                if old in taken:
                    message = f"`{old}` is still a persona's name, or another was renamed from it"
                    yield persona.frontmatter.problem(("renamed_from",), message, "Remove it here.")
                taken.add(old)

    def _known(self, at: Location, kind: str, names: Collection[str], known: Collection[str]) -> Iterator[Problem]:
        for index, name in enumerate(names):
            if name not in known:
                place = (*at, name if isinstance(names, Mapping) else index)
                yield self.document.problem(place, f"unknown {kind} `{name}`", suggest(name, known))

    def _included(self, at: Location, names: tuple[str, ...]) -> Iterator[Problem]:
        yield from self._known(at, "persona", names, self.personas)
        for index, name in enumerate(names):
            if (persona := self.personas.get(name)) and persona.frontmatter.path and not persona.included:
                yield self.document.problem((*at, index), f"`{name}` is excluded", "Remove it here, or include it.")

    def _pack(self, name: str, pack: Pack) -> Iterator[Problem]:
        at = ("packs", name)
        if name == "all" or name.startswith("profile-"):
            yield self.document.problem(at, f"`{name}` is reserved for another bundle", "Rename the pack.")
        yield from self._included((*at, "personas"), pack.personas)
        written = raw_keys(raw_keys(self.document.data).get("workflows"))  # an invalid one has its own problem
        yield from self._known((*at, "workflows"), "workflow", pack.workflows, {*written, *self.file.workflows})
        for workflow in filter(self.file.workflows.__contains__, pack.workflows):
            for persona in self.file.workflows[workflow].personas:
                if persona in self.personas and persona not in pack.personas:
                    message = f"workflow `{workflow}` calls `{persona}`, which is not in this pack"
                    yield self.document.problem((*at, "workflows"), message, f"Add `{persona}` to its personas.")

    def _workflow(self, name: str, workflow: Workflow) -> Iterator[Problem]:
        for index, step in enumerate(workflow.steps):
            for place, task in enumerate(step.tasks):
                at: Location = ("workflows", name, "steps", index, *(("parallel", place) if step.parallel else ()))
                yield from self._task(at, task, ("input", "previous") if index else ("input",))
                if step.parallel and task.persona in self.personas and self.personas[task.persona].interactive:
                    message = f"`{task.persona}` asks the user questions, so it cannot run in parallel"
                    yield self.document.problem(at, message, "Give it a step of its own.")

    def _task(self, at: Location, task: Task, placeholders: tuple[str, ...]) -> Iterator[Problem]:
        yield from self._included((*at, "persona"), (task.persona,))
        for word in sorted(set(PLACEHOLDER.findall(task.task)) - set(placeholders)):
            remedy = "Use `{input}` or, after the first step, `{previous}`."
            yield self.document.problem((*at, "task"), f"unknown placeholder `{{{word}}}`", remedy)

    def _profile(self, name: str, profile: Profile) -> Iterator[Problem]:
        at = ("profiles", name)
        agents = dict.fromkeys(key for persona in self.personas.values() for key in persona.keys)
        categories = sorted({*(persona.category for persona in self.personas.values()), *self.file.categories})
        yield from self._known((*at, "hosts"), "host", profile.hosts, self.hosts)
        yield from self._known((*at, "disabled_agents"), "persona", profile.disabled_agents, agents)
        yield from self._known((*at, "by_host"), "host", profile.by_host, self.hosts)
        for rule in profile.rules:
            kind, known = ("persona", agents) if rule.kind == "agents" else ("category", categories)
            yield from self._known((*at, *rule.at[:-1]), kind, {rule.key: rule}, known)
        yield from profile.named_twice(self.document, at)
