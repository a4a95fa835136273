"""What the templates show, worked out from the catalog. Each method runs only when its page is drawn."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import HeldBack, Output, Selection, Target
from persona_catalog.config.settings import Layer, Settings, resolve
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.calls import Call, example_calls
from persona_catalog.hosts.declaration import Host
from persona_catalog.library.grant import ACCESS_LEVELS, Access
from persona_catalog.library.model import Catalog, Persona
from persona_catalog.library.schema import Profile, Workflow
from persona_catalog.publish.downloads import Downloads
from persona_catalog.publish.records import HeldPersona

Key = TypeVar("Key")


class Verdict(NamedTuple):
    """How a persona fares on a host. `detail` is the tools that are missing, or why it is held back."""

    kind: str
    detail: str = ""


def verdict_of(outcome: Output | HeldBack) -> Verdict:
    if isinstance(outcome, HeldBack):
        return Verdict("held", outcome.reason)
    return Verdict("missing", ", ".join(outcome.missing)) if outcome.missing else Verdict("enforced")


class OnHost(NamedTuple):
    """A persona on one host. If `tail` is not None, the file is `head`, the prompt, then `tail`; else it is `head`."""

    host: Host
    verdict: Verdict
    file: Output | None = None
    head: str = ""
    tail: str | None = None


@dataclass(frozen=True)
class Views:
    catalog: Catalog
    downloads: Downloads

    @cached_property
    def hosts(self) -> list[Host]:
        return [HOSTS[host_id] for host_id in self.catalog.hosts]

    @cached_property
    def packs_of(self) -> dict[str, list[str]]:
        return _inverted((name, pack.personas) for name, pack in self.catalog.packs.items())

    @cached_property
    def workflows_of(self) -> dict[str, list[str]]:
        return _inverted((name, workflow.personas) for name, workflow in self.catalog.workflows.items())

    @cached_property
    def packs_with(self) -> dict[str, list[str]]:
        """The packs that hold each workflow."""
        return _inverted((name, pack.workflows) for name, pack in self.catalog.packs.items())

    @cached_property
    def suggested(self) -> list[Persona]:
        """The included personas: the first pack's, then the rest by category."""
        first = next((pack.personas for pack in self.catalog.packs.values()), ())
        return self.named(dict.fromkeys((*first, *(persona.name for persona in self.catalog.included))))

    def named(self, names: Iterable[str]) -> list[Persona]:
        return [self.catalog.personas[name] for name in names]

    def on_hosts(self, persona: Persona) -> Iterator[OnHost]:
        """A page holds the prompt once, however many hosts there are."""
        for host in self.hosts:
            outcome = compile_catalog(self.catalog, Target(host, Selection([persona.name]))).agents[persona.name]
            if isinstance(outcome, Output):
                head, found, tail = outcome.content.decode().rpartition(persona.body)
                yield OnHost(host, verdict_of(outcome), outcome, *((head, tail) if found else (tail, None)))
            else:
                yield OnHost(host, verdict_of(outcome))

    def verdicts(self, persona: Persona) -> tuple[Verdict, ...]:
        """One for each host."""
        return tuple(verdict_of(self.downloads.agents(host_id)[persona.name]) for host_id in self.catalog.hosts)

    def hosts_where(self, persona: Persona) -> dict[Verdict, list[str]]:
        """The hosts for each verdict."""
        return _inverted(zip(self.catalog.hosts, ([verdict] for verdict in self.verdicts(persona)), strict=True))

    def held_back(self, host: Host, personas: Iterable[Persona]) -> dict[str, list[str]]:
        """The names of those that are held back, by reason."""
        verdicts = ((persona.name, verdict_of(self.downloads.agents(host.id)[persona.name])) for persona in personas)
        return self.by_reason(HeldPersona(name, verdict.detail) for name, verdict in verdicts if verdict.kind == "held")

    @staticmethod
    def by_reason(held: Iterable[HeldPersona]) -> dict[str, list[str]]:
        return _inverted((each.persona, [each.reason]) for each in held)

    def reasons_held(self) -> dict[str, int]:
        """Every reason for which a host holds a persona back, numbered from 1."""
        reasons = dict.fromkeys(reason for host in self.hosts for reason in self.held_back(host, self.catalog.included))
        return {reason: number for number, reason in enumerate(reasons, 1)}

    def access(self, workflow: Workflow) -> Access:
        return max((persona.access for persona in self.named(workflow.personas)), key=ACCESS_LEVELS.index)

    def workflow_on(self, host: Host, name: str) -> Output | HeldBack:
        return compile_catalog(self.catalog, Target(host, Selection(workflows=[name]))).workflows[name]

    def examples(self, host: Host) -> dict[str, list[Call]]:
        """A guide's calls, with personas that the host really gets."""
        names: dict[str, None] = {}
        for persona in self.suggested:
            if (
                len(names) < 2
                and not persona.interactive
                and isinstance(file := self.downloads.agents(host.id)[persona.name], Output)
            ):
                names[file.call] = None
        return example_calls(host, *names) if names else {}

    @staticmethod
    def settings(persona: Persona, profile: Profile) -> Settings | None:
        """None if the profile leaves the persona out."""
        layer = Layer.of(profile, "the profile")
        return resolve(persona, ("", "pi_subagents"), layer, ()) if layer.disabled.isdisjoint(persona.keys) else None

    def models(self, profile: Profile) -> list[str]:
        settings = (self.settings(persona, profile) for persona in self.catalog.included)
        return sorted({each.model for each in settings if each and each.model})

    def model_sequence(self, workflow: Workflow, profile: Profile) -> list[str | None]:
        return [
            (self.settings(self.catalog.personas[task.persona], profile) or Settings()).model
            for task in workflow.tasks()
        ]

    def swaps(self, workflow: Workflow, profile: Profile) -> int:
        return sum(before != after for before, after in pairwise(self.model_sequence(workflow, profile)))


def _inverted(pairs: Iterable[tuple[str, Iterable[Key]]]) -> dict[Key, list[str]]:
    names = defaultdict(list)
    for name, keys in pairs:
        for key in keys:
            names[key].append(name)
    return dict(names)
