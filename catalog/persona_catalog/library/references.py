"""Checks that what a catalog names exists, and that no two items would get one name."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from persona_catalog.library.command import Command
from persona_catalog.library.document import Document, Location
from persona_catalog.library.fields import raw_keys
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW, Ref
from persona_catalog.library.model import Persona
from persona_catalog.library.schema import PLACEHOLDER, CatalogFile, Pack, Profile, Task, Workflow
from persona_catalog.library.skill import Skill
from persona_catalog.problems import Problem, suggest


@dataclass(frozen=True)
class References:
    """The parts of a catalog that name one another, to be checked together."""

    document: Document
    file: CatalogFile
    personas: Mapping[str, Persona]
    """One whose file is invalid has no `frontmatter`."""
    commands: Mapping[str, Command]
    skills: Mapping[str, Skill]
    hosts: Collection[str]

    def problems(self) -> Iterator[Problem]:
        """A problem for each name that leads to nothing or to an excluded persona, and for each clash of names."""
        yield from self._known(("hosts",), "host", self.file.hosts, self.hosts)
        for name, pack in self.file.packs.items():
            yield from self._pack(name, pack)
        for name, workflow in self.file.workflows.items():
            yield from self._workflow(name, workflow)
        for name, profile in self.file.profiles.items():
            yield from self._profile(name, profile)
        yield from self._renames()
        yield from self._known(("skills",), SKILL, self.file.skills, self.skills)
        for prompt in (*self.personas.values(), *self.commands.values(), *self.skills.values()):
            if prompt.brings and (not isinstance(prompt, Persona) or prompt.included):
                yield from self._brings(prompt.frontmatter, ("brings",), prompt.brings)
        yield from clashes(self.file.prefix, self.file.prefixed, self.file.workflows, self.commands, self.skills)

    @cached_property
    def _names(self) -> Mapping[str, Collection[str]]:
        """The names of each kind of item. A workflow that is invalid counts, since it has its own problem."""
        written = raw_keys(raw_keys(self.document.data).get("workflows"))
        workflows = {**written, **self.file.workflows, **self.commands}
        return {PERSONA: self.personas, WORKFLOW: workflows, SKILL: self.skills}

    def _brings(self, document: Document, at: Location, brings: tuple[str, ...]) -> Iterator[Problem]:
        for index, (kind, name) in enumerate(map(Ref.parse, brings)):
            if name not in self._names[kind]:
                yield document.problem((*at, index), f"unknown {kind} `{name}`", suggest(name, self._names[kind]))
            elif kind == PERSONA and self._is_excluded(name):
                yield document.problem((*at, index), f"`{name}` is excluded", "Remove it here, or include it.")

    def _is_excluded(self, name: str) -> bool:
        """Whether a persona's valid file excludes it. An invalid file has its own problem."""
        persona = self.personas.get(name)
        return bool(persona and persona.frontmatter.path and not persona.included)

    def _renames(self) -> Iterator[Problem]:
        """A problem for each `renamed_from` name that is in use, or is claimed twice."""
        taken = set(self.personas)
        for persona in self.personas.values():
            for old in persona.renamed_from:
                if old in taken:
                    message = f"`{old}` is still a persona's name, or another was renamed from it"
                    yield persona.frontmatter.problem(("renamed_from",), message, "Remove it here.")
                taken.add(old)

    def _known(self, at: Location, kind: str, names: Collection[str], known: Collection[str]) -> Iterator[Problem]:
        """A problem for each of `names` that is not among `known`."""
        for index, name in enumerate(names):
            if name not in known:
                place = (*at, name if isinstance(names, Mapping) else index)
                yield self.document.problem(place, f"unknown {kind} `{name}`", suggest(name, known))

    def _included(self, at: Location, names: tuple[str, ...]) -> Iterator[Problem]:
        """A problem for each of `names` that is not an included persona."""
        yield from self._known(at, "persona", names, self.personas)
        for index, name in enumerate(names):
            if self._is_excluded(name):
                yield self.document.problem((*at, index), f"`{name}` is excluded", "Remove it here, or include it.")

    def _pack(self, name: str, pack: Pack) -> Iterator[Problem]:
        """The problems with a pack's name and members."""
        at = ("packs", name)
        if name == "all" or name.startswith("profile-"):
            yield self.document.problem(at, f"`{name}` is reserved for another bundle", "Rename the pack.")
        yield from self._included((*at, "personas"), pack.personas)
        yield from self._known((*at, "workflows"), WORKFLOW, pack.workflows, self._names[WORKFLOW])
        yield from self._known((*at, "skills"), SKILL, pack.skills, self.skills)
        for workflow in filter(self.file.workflows.__contains__, pack.workflows):
            for persona in self.file.workflows[workflow].personas:
                if persona in self.personas and persona not in pack.personas:
                    message = f"workflow `{workflow}` calls `{persona}`, which is not in this pack"
                    yield self.document.problem((*at, "workflows"), message, f"Add `{persona}` to its personas.")

    def _workflow(self, name: str, workflow: Workflow) -> Iterator[Problem]:
        """The problems with what a workflow brings and calls."""
        yield from self._brings(self.document, ("workflows", name, "brings"), workflow.brings)
        for index, step in enumerate(workflow.steps):
            for place, task in enumerate(step.tasks):
                at: Location = ("workflows", name, "steps", index)
                if step.parallel:
                    at = (*at, "parallel", place)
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
        """The problems with the hosts, personas and categories that a profile names."""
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


def clashes(
    prefix: str,
    prefixed: bool,
    workflows: Collection[str],
    commands: Mapping[str, Command],
    skills: Mapping[str, Skill],
) -> Iterator[Problem]:
    """Workflows, commands and skills that would be exported under one name. Most hosts keep all three as skills."""
    taken = {f"{prefix}-{name}": f"the workflow `{name}`" for name in workflows}
    typed: dict[str, str] = {}
    for name, command in commands.items():
        first = typed.setdefault((command.typed or name).lower(), name)
        if first != name and command.frontmatter.path:
            yield command.frontmatter.problem(
                ("typed",), f"it would be typed as `{first}` is", "Change one of the two."
            )
        exported = f"{prefix}-{name}" if prefixed else name
        other = f"the workflow `{name}`" if name in workflows else taken.get(exported)
        if other and command.frontmatter.path:
            yield command.frontmatter.problem((), f"its name clashes with {other}", "Rename one of the two.")
        taken[exported] = f"the command `{name}`"
    for name, skill in skills.items():
        if name in taken and skill.frontmatter.path:
            message = f"under the prefix `{prefix}`, {taken[name]} has the skill folder `{name}` too"
            yield skill.frontmatter.problem(("name",), message, "Rename one of the two, or use another prefix.")
