"""What the templates show of each host. Every figure comes from the compile step, and only when its page is drawn."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Build, HeldBack, Item, Target
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.calls import Call, example_calls
from persona_catalog.hosts.declaration import Host
from persona_catalog.hosts.read_only_run import READ_ONLY
from persona_catalog.library.grant import ACCESS_LEVELS
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW, Ref, closure, refs
from persona_catalog.library.model import Catalog, Persona
from persona_catalog.publish.downloads import Downloads
from persona_catalog.publish.packages import InstallCommands, Package
from persona_catalog.publish.records import BundleRecord
from persona_catalog.publish.site_target import run_among, site_target
from persona_catalog.web.kinds import listed

Key = TypeVar("Key")
Name = TypeVar("Name")


class PersonaOnHost(NamedTuple):
    """A persona on one host. If `tail` is not None, its file is `head`, the prompt, then `tail`; else it is `head`."""

    host: Host
    outcome: Item | HeldBack
    head: str = ""
    tail: str | None = None
    unenforced: Item | None = None
    """What `--allow-unenforced` makes of one that is held back."""


class PackOnHost(NamedTuple):
    """What a pack installs on one host, and what it holds back."""

    results: Mapping[Ref, Item | HeldBack]
    installed: list[Ref]
    workflows: dict[str, Item]
    held: list[HeldBack]

    @property
    def run(self) -> str:
        """The command that starts the read-only run, if any of its items needs that."""
        return run_among(self.results.values())


@dataclass(frozen=True)
class Views:
    """What templates ask about hosts, under the name `views`."""

    catalog: Catalog
    downloads: Downloads
    _packs: dict[tuple[Host, str], PackOnHost] = field(default_factory=dict)

    @cached_property
    def hosts(self) -> list[Host]:
        """The catalog's hosts, in its order."""
        return [HOSTS[host_id] for host_id in self.catalog.hosts]

    @cached_property
    def packs_with(self) -> dict[str, list[str]]:
        """The packs that hold each workflow."""
        return inverted((name, pack.workflows) for name, pack in self.catalog.packs.items())

    @cached_property
    def suggested(self) -> list[Persona]:
        """The included personas: the first pack's, then the rest by category. Deprecated ones come last."""
        first = next((pack.personas for pack in self.catalog.packs.values()), ())
        personas = self.named(dict.fromkeys((*first, *(persona.name for persona in self.catalog.included))))
        return sorted(personas, key=lambda persona: bool(persona.deprecated))

    def worth_suggesting(self, items: list[Ref]) -> list[Ref]:
        """These items without any that is deprecated or needs one that is. If that leaves none, all of them."""
        return list(filter(self._is_current, items)) or items

    def _is_current(self, ref: Ref) -> bool:
        """Whether neither an item nor anything that it needs is deprecated."""
        return not self._deprecated or self._deprecated.isdisjoint(closure([ref], self.catalog.needs))

    @cached_property
    def _deprecated(self) -> set[Ref]:
        return {ref for ref, entry in self.catalog.prompts.items() if entry.deprecated}

    def named(self, names: Iterable[str]) -> list[Persona]:
        """The personas with these names."""
        return [self.catalog.personas[name] for name in names]

    def grouped(self, draw: Callable[[Host], Key]) -> dict[Key, list[str]]:
        """Each different thing that `draw` gives, with its hosts."""
        return inverted((host.id, [draw(host)]) for host in self.hosts)

    def on_hosts(self, persona: Persona) -> Iterator[PersonaOnHost]:
        """A persona on each host. Each file is split around the prompt, so that a page holds the prompt only once."""
        for host in self.hosts:
            outcome = self._compile_persona(host, persona.name)
            if isinstance(outcome, Item):
                content = outcome.file.content.decode()
                head, found, tail = content.rpartition(persona.body)
                yield PersonaOnHost(host, outcome, head, tail) if found else PersonaOnHost(host, outcome, content)
            elif outcome.cause == "limit":
                forced = self._compile_persona(host, persona.name, unenforced=True)
                yield PersonaOnHost(host, outcome, unenforced=forced if isinstance(forced, Item) else None)
            else:
                yield PersonaOnHost(host, outcome)

    def outcomes(self, ref: Ref) -> list[Item | HeldBack]:
        """What each host makes of an item. It compiles the whole catalog, so it is for pages that list every item."""
        return [self.downloads.outcomes(host_id)[ref] for host_id in self.catalog.hosts]

    def verdict(self, host_id: str, outcome: Item | HeldBack) -> str:
        """An outcome as a badge words it. A persona that asks for everything has `no limit`, and is not `enforced`."""
        if isinstance(outcome, Item) and outcome.ref.kind == PERSONA:
            persona = self.catalog.personas[outcome.name]
            if _asks_for_everything(persona, HOSTS[host_id]):
                return "no limit"
        return outcome.verdict

    def marks(self, outcomes: Iterable[Item | HeldBack]) -> dict[tuple[str, tuple[str, ...]], list[str]]:
        """The hosts for each verdict, with the tools that are missing there."""
        return inverted(
            (host_id, [(self.verdict(host_id, each), tuple(each.missing) if isinstance(each, Item) else ())])
            for host_id, each in zip(self.catalog.hosts, outcomes, strict=True)
        )

    def outcomes_of(self, name: str) -> list[Item | HeldBack]:
        """What each host makes of one persona, without compiling the rest of the catalog."""
        return [self._compile_persona(host, name) for host in self.hosts]

    def in_pack(self, pack: str, ref: Ref) -> list[Item | HeldBack]:
        """What each host makes of an item of a pack. A skill that a host's own keys leave out counts as held back."""
        absent = HeldBack(ref, "nothing that is installed needs it", "choice")
        return [self.pack_on(host, pack).results.get(ref, absent) for host in self.hosts]

    @staticmethod
    def in_bundle(bundle: BundleRecord) -> list[Ref]:
        """The items that a bundle holds."""
        workflows = dict.fromkeys(each.workflow for each in bundle.prompts)
        personas = (each.persona for each in bundle.files)
        return [*refs(PERSONA, personas), *refs(WORKFLOW, workflows), *refs(SKILL, bundle.skills)]

    def held_in(self, host: Host, bundle: BundleRecord) -> Iterator[HeldBack]:
        """The items that a bundle holds back, each with its cause.

        A record gives no cause, so it is taken from the outcome with no profile. If only the profile holds an item
        back, the cause is a limit that the host lacks.
        """
        reasons = {Ref(PERSONA, each.persona): each.reason for each in bundle.held_back}
        reasons |= {Ref(WORKFLOW, each.workflow): each.reason for each in bundle.held_back_prompts}
        reasons |= {Ref(SKILL, each.skill): each.reason for each in bundle.held_back_skills}
        for ref, reason in reasons.items():
            plain = self.downloads.outcomes(host.id)[ref]
            yield HeldBack(ref, reason, plain.cause if isinstance(plain, HeldBack) else "limit")

    def by_reason(self, held: Iterable[HeldBack]) -> dict[tuple[str, str], list[Ref]]:
        """The personas, commands and skills for each reason and cause."""
        causes = {each.ref: (each.reason, each.cause) for each in held if each.cause != "choice"}
        return inverted((ref, [causes[ref]]) for ref in listed(self.catalog, causes))

    def pack_on(self, host: Host, name: str) -> PackOnHost:
        """What a pack installs on a host, and what it holds back."""
        if (host, name) not in self._packs:
            build = self._compile(host, self.catalog.packs[name].refs)
            workflows = {each.name: each for each in build.items_of(WORKFLOW)}
            installed = [each.ref for each in build.items]
            self._packs[host, name] = PackOnHost(build.results, installed, workflows, build.held)
        return self._packs[host, name]

    def whole_on(self, host: Host) -> list[Ref]:
        """All that a host gets of the catalog."""
        return [ref for ref, each in self.downloads.outcomes(host.id).items() if isinstance(each, Item)]

    def run_on(self, host: Host, pack: str | None = None) -> str:
        """The command that starts the read-only run, if a pack or the whole catalog has an item that needs it."""
        if not host.read_only_run:
            return ""
        return self.pack_on(host, pack).run if pack else run_among(self.downloads.outcomes(host.id).values())

    def run_of_bundle(self, host: Host, bundle: BundleRecord) -> str:
        """The command that starts the read-only run, if a bundle has an agent for it."""
        has_readers = any(each.path.startswith(f"{READ_ONLY}/") for each in bundle.files)
        return host.read_only_run.command(self.catalog.prefix) if host.read_only_run and has_readers else ""

    def not_packaged(self, host: Host, pack: str | None) -> list[HeldBack]:
        """The items that a host gets as files, but not in its own kind of package."""
        if not host.package or not (host.package.ignored or host.package.replaced or self.catalog.skills):
            return []
        plain = self.pack_on(host, pack).results if pack else self.downloads.outcomes(host.id)
        held = Package(self.catalog, host, host.package, pack).build.held
        return [each for each in held if isinstance(plain.get(each.ref), Item)]

    def starter(self, host: Host) -> str | None:
        """The first pack that installs something current on this host, or else the first that installs anything."""
        for name in self.catalog.packs:
            if any(map(self._is_current, self.pack_on(host, name).installed)):
                return name
        return next((name for name in self.catalog.packs if self.pack_on(host, name).installed), None)

    def first_workflow(self, host: Host, pack: str) -> Item | None:
        """The pack's workflow to try first: of those that need nothing deprecated, the one that can change least.

        Commands do not count, since one may not take any request.
        """
        installed = self.pack_on(host, pack).workflows.values()
        workflows = [each for each in installed if each.name in self.catalog.workflows and self._is_current(each.ref)]
        return min(workflows, key=lambda each: ACCESS_LEVELS.index(self.catalog.access(each.ref)), default=None)

    def workflow_on(self, host: Host, name: str) -> Item | HeldBack:
        """What a host makes of one workflow or command."""
        return self._compile(host, [Ref(WORKFLOW, name)]).results[Ref(WORKFLOW, name)]

    def first_agents(self, host: Host) -> list[Item]:
        """Up to two agents for a guide's examples. They work in the same run on this host, and ask no questions."""
        outcomes = (self._compile_persona(host, each.name) for each in self.suggested if not each.interactive)
        agents = (each for each in outcomes if isinstance(each, Item))
        first = next(agents, None)
        if first is None:
            return []
        second = next((each for each in agents if each.run == first.run), None)
        return [first, second] if second else [first]

    def examples(self, host: Host, own: InstallCommands | None = None) -> dict[str, list[Call]]:
        """Calls of the first agents, by the names that the host's `own` installer gives them if that is passed."""
        names = [own.agent(each.name) if own else each.call for each in self.first_agents(host)]
        return example_calls(host, *names) if names else {}

    def packaged_workflow(self, host: Host, pack: str | None, name: str) -> Item | None:
        """A workflow as a pack's package has it. None if the host takes no packages, or this one leaves it out."""
        if not host.package:
            return None
        ref = Ref(WORKFLOW, name)
        naming = Package(self.catalog, host, host.package, pack).naming
        outcome = compile_catalog(self.catalog, Target(host, [ref], naming, packaged=True)).results[ref]
        return outcome if isinstance(outcome, Item) else None

    def _compile_persona(self, host: Host, name: str, *, unenforced: bool = False) -> Item | HeldBack:
        ref = Ref(PERSONA, name)
        target = site_target(host, [ref], unenforced=(name,) if unenforced else ())
        return compile_catalog(self.catalog, target).results[ref]

    def _compile(self, host: Host, selection: list[Ref]) -> Build:
        return compile_catalog(self.catalog, site_target(host, selection))


def _asks_for_everything(persona: Persona, host: Host) -> bool:
    """Whether a persona asks for all that an agent has on this host when its file sets no limit."""
    native = persona.native.get(host.id)
    if not native or not native.bounds:
        return "inherit" in persona.tools.words
    asked = native.bounds.most
    if "inherit" in asked.words:
        return True
    with_no_limit = host.read({}).most
    return not with_no_limit.beyond(asked)


def inverted(pairs: Iterable[tuple[Name, Iterable[Key]]]) -> dict[Key, list[Name]]:
    """Turn pairs of a name and its keys into the names for each key, both in the order in which they came."""
    names = defaultdict(list)
    for name, keys in pairs:
        for key in keys:
            names[key].append(name)
    return dict(names)
