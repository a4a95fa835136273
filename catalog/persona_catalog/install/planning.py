"""A build and what is installed, as a plan for each of a host's folders; and carrying that out."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from persona_catalog.compile.model import Build, HeldBack, Naming, Output, Selection
from persona_catalog.config.settings import resolve
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.declaration import AGENTS, Host
from persona_catalog.install.apply import apply
from persona_catalog.install.manifest import Entry, Manifest, name_in
from persona_catalog.install.mutex import locked
from persona_catalog.install.places import Manifests, Place, recorded
from persona_catalog.install.plan import Change, Mode, OnDisk, Planner, Wanted
from persona_catalog.library.grant import TOOLS, Bounds, Grant
from persona_catalog.library.model import Catalog
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.progress import Progress, no_progress


@dataclass(frozen=True)
class Plan:
    """`changes` are by folder, in the order to make them. Once carried out, they are what happened."""

    place: Place
    before: Manifests
    choices: Manifest
    """What the manifests record afterwards, besides their files."""
    changes: Mapping[str, list[Change]]

    @property
    def is_settled(self) -> bool:
        """Whether the files and the manifests are as they should be already."""
        for name, changes in self.changes.items():
            files = {change.filename: change.entry for change in changes if change.entry}
            if any(change.action != "unchanged" for change in changes):
                return False
            if files and self.before[name] != replace(self.choices, files=files):
                return False
        return True

    @property
    def refusals(self) -> list[Problem]:
        return [
            Problem(str(self.place.folder(folder).path / each.filename), None, f"refused: {each.reason}", each.remedy)
            for folder, changes in self.changes.items()
            for each in changes
            if each.action == "refuse"
        ]


def agent_files(catalog: Catalog, place: Place) -> dict[str, str]:
    """The persona that each file name stands for or once did, under an earlier name or the other way of naming."""
    own = Naming.of(catalog, place.prefix).agent
    starts = (f"{place.prefix}-" if not own else "", own)  # the later wins
    earlier = [(old, persona.name) for persona in catalog.personas.values() for old in persona.renamed_from]
    names = [*earlier, *((name, name) for name in catalog.personas)]
    return {f"{start}{old}{place.host.suffix}": name for start in starts for old, name in names}


def installed(catalog: Catalog, place: Place, manifests: Manifests) -> tuple[Selection, set[str]]:
    """What the manifests list that the catalog still has, and the personas among it that are unenforced."""
    files = agent_files(catalog, place)
    agents = {files[name]: entry for name, entry in manifests[AGENTS].files.items() if name in files}
    listed = {name_in(name) for folder, each in manifests.items() if folder != AGENTS for name in each.files}
    workflows = [name for name in catalog.workflows if f"{place.prefix}-{name}" in listed]
    personas = [name for name in catalog.personas if name in agents]
    return Selection(personas, workflows), {name for name, entry in agents.items() if entry.unenforced}


def plan_install(
    mode: Mode,
    place: Place,
    manifests: Manifests,
    build: Build,
    choices: Manifest,
    only: Selection | None = None,
    allow_widening: bool = False,
) -> Plan:
    """Bring `place` in line with `build`: all that its manifests list, or `only` these."""
    before = dict(manifests)
    before |= {each.folder: place.claim(each.folder) for each in build.outputs if each.folder not in before}
    agents = _plan_agents(mode, place, before, build, only, allow_widening)
    there = {name_in(name) for name in place.folder().names() if name.endswith(place.host.suffix)}
    there -= {name_in(change.filename) for change in agents}
    there |= {name_in(change.filename) for change in agents if change.leaves_file}
    changes = {AGENTS: agents}
    for folder in (name for name in place.host.folders if name in before and name != AGENTS):
        changes[folder] = _plan_workflows(mode, place, folder, before[folder], build, only, there)
    return Plan(place, before, choices, changes)


def carry_out(plan: Plan, command: str, progress: Progress = no_progress) -> Plan:
    """The agents folder's lock covers the other folders too. Each file is looked at again before it is touched."""
    done = {}
    with locked(plan.place.folder(), command):
        if any(plan.place.folder(name).read_manifest() != manifest for name, manifest in plan.before.items()):
            message = "another run changed the folder while this one was starting"
            raise ProblemError(Problem(str(plan.place.folder().path), None, message, "Run the command again."))
        for name, changes in plan.changes.items():
            folder = plan.place.folder(name)
            made = apply(folder, plan.before[name], plan.choices, changes)
            done[name] = list(progress(made, len(changes), str(folder.path)))
            if name != AGENTS and any(change.entry is None for change in changes):
                with suppress(OSError):  # even an empty prompts folder makes Pi ask whether the project is trusted
                    folder.path.rmdir()
    return replace(plan, changes=done)


def read_limit(host: Host, content: bytes) -> Bounds | None:
    """What an installed file grants. A limit that cannot be read grants nothing; None is a file that sets none."""
    text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if (keys := host.dialect.read(text)) is not None:
        return host.read(keys)
    limits = any(re.search(rf"\b{key}\W*[:=\]]", text) for key in host.grant_keys)
    return Bounds(Grant(), Grant()) if limits else None


def _plan_agents(
    mode: Mode, place: Place, manifests: Manifests, build: Build, only: Selection | None, allow_widening: bool
) -> list[Change]:
    personas, earlier = agent_files(build.catalog, place), HOSTS.get(recorded(manifests).host or "", place.host)
    chosen = set(only.personas) if only else None
    entries = {
        name: one for name, one in manifests[AGENTS].files.items() if chosen is None or personas.get(name) in chosen
    }
    formerly: dict[str, tuple[str, ...]] = {}
    for filename in entries.keys() & personas.keys():
        formerly[personas[filename]] = (*formerly.get(personas[filename], ()), filename)
    wanted = {
        each.filename: Wanted(
            each.content, Entry.of(each), _consented(build, each, earlier), formerly.get(each.name, ())
        )
        for each in build.in_folder(AGENTS)
        if chosen is None or each.name in chosen
    }
    held = {name: one for name in entries if isinstance(one := build.agents.get(personas.get(name, "")), HeldBack)}
    # The file that is there would go on granting what the catalog has since taken away.
    withdrawn = {name for name, one in held.items() if one.cause != "choice"}
    planner = Planner(mode, entries, _looker(place, build, entries), partial(read_limit, earlier), allow_widening)
    return list(_explained(planner.plan(wanted, withdrawn), {name: one.reason for name, one in held.items()}, mode))


def _looker(place: Place, build: Build, entries: Mapping[str, Entry]) -> Callable[[str], OnDisk]:
    """A name with no prefix may be in another manifest. To adopt that file would give it two owners."""
    folder = place.folder()
    others = [] if build.naming.agent else [prefix for prefix in folder.prefixes() if prefix != place.prefix]
    owners = {name: prefix for prefix in others for name in replace(folder, prefix=prefix).read_manifest().files}
    return lambda name: (
        OnDisk(obstacle=f"is among the `{owners[name]}` files")
        if name in owners and name not in entries
        else folder.look(name)
    )


def _consented(build: Build, agent: Output, earlier: Host) -> Grant:
    """A profile comes with the catalog, so the tools that it names are not ones that the user asked for."""
    host, settings = build.target.host, agent.settings
    # What config gives under an earlier name was given to that persona, and a catalog could hand the name to another.
    if (persona := build.catalog.personas[agent.name]).renamed_from:
        settings = resolve(replace(persona, renamed_from=()), host.config_scopes, None, build.target.config.layers)
    consented = settings.tools if settings.tools and "tools" in settings.from_user else Grant()
    if earlier is not host:  # whoever switches host asks for the persona's tools that the earlier host did not have
        consented |= Grant.of(tool for tool in TOOLS if tool in persona.tools and tool not in earlier.tools.every)
    if host.tools.enforces != "tools":  # every agent there has these, whatever its file says
        consented |= Grant.of(agent.added.words.difference(TOOLS))
    return consented


def _plan_workflows(
    mode: Mode, place: Place, folder: str, manifest: Manifest, build: Build, only: Selection | None, there: set[str]
) -> list[Change]:
    """No workflow may call an agent that is not `there`: for a name that it does not know, tintinweb runs any tool."""
    reasons = {
        build.naming.workflow + name: one.reason for name, one in build.workflows.items() if isinstance(one, HeldBack)
    }
    broken = {name: lost for name, entry in manifest.files.items() if (lost := sorted(set(entry.needs) - there))}
    chosen = {build.naming.workflow + name for name in only.workflows} if only else None

    def in_reach(filename: str) -> bool:
        return chosen is None or name_in(filename) in chosen or filename in broken

    wanted = {}
    for each in filter(lambda output: in_reach(output.filename), build.in_folder(folder)):
        if lacking := [name for name in each.needs if name not in there]:
            reasons[name_in(each.filename)] = f"it calls `{lacking[0]}`, which is not installed"
        else:
            wanted[each.filename] = Wanted(each.content, Entry.of(each))
    entries = {name: entry for name, entry in manifest.files.items() if in_reach(name)}
    why = {name: f"it calls `{lost[0]}`, which is not installed" for name, lost in broken.items()}
    why |= {name: reasons[name_in(name)] for name in entries if name_in(name) in reasons}
    return list(_explained(Planner(mode, entries, place.folder(folder).look).plan(wanted, broken), why, mode))


def _explained(changes: Iterable[Change], reasons: Mapping[str, str], mode: Mode) -> Iterator[Change]:
    gone = "the project no longer asks for it" if mode == "sync" else "it is not in the catalog"
    for change in changes:
        if change.action in ("keep", "remove") and not change.reason:
            yield replace(change, reason=reasons.get(change.filename, gone))
        elif change.action == "refuse" and change.filename in reasons:
            yield replace(change, reason=f"{change.reason}, although {reasons[change.filename]}")
        else:
            yield change
