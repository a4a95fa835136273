"""Which files a catalog, config and a host add up to. Nothing here does I/O."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from persona_catalog.cli.installer.options import Request
from persona_catalog.config.files import Config
from persona_catalog.config.settings import Layer, Settings, is_disabled, resolve
from persona_catalog.hosts.calls import TemplateFile, render_template
from persona_catalog.hosts.declaration import Host
from persona_catalog.hosts.render import AgentFile, HeldBack, render
from persona_catalog.install.manifest import Entry
from persona_catalog.install.plan import Source
from persona_catalog.library.model import Catalog, Persona
from persona_catalog.problems import Problem, ProblemError, suggest


@dataclass(frozen=True)
class Recipe:
    """All that decides a file's bytes, and the host that the folder was last written for."""

    catalog: Catalog
    config: Config
    host: Host
    prefix: str
    profile: str | None
    recorded_host: Host | None = None

    def filename(self, name: str) -> str:
        return f"{self.prefix}-{name}{self.host.suffix}"

    @property
    def profile_layer(self) -> Layer | None:
        return Layer(self.catalog.profiles[self.profile], f"profile {self.profile}") if self.profile else None


@dataclass(frozen=True)
class Rendered:
    persona: Persona
    settings: Settings
    file: AgentFile
    unenforced: str = ""
    """Why the host does not keep this file's limit."""


@dataclass(frozen=True)
class Wanted:
    """Files by name for each of the two folders, and why each one that is selected or installed is not among them."""

    agents: dict[str, Source] = field(default_factory=dict)
    prompts: dict[str, Source] = field(default_factory=dict)
    rendered: list[Rendered] = field(default_factory=list)
    held_agents: dict[str, HeldBack] = field(default_factory=dict)
    held_prompts: dict[str, HeldBack] = field(default_factory=dict)


def choose_profile(request: Request, config: Config, recorded: str | None, catalog: Catalog) -> str | None:
    """A flag's, else config's, else the one that was installed."""
    if request.no_profile:
        return None
    name, origin = recorded, "the manifest"
    if request.profile is not None:
        name, origin = request.profile, "--profile"
    elif config.profile_origin:
        name, origin = config.profile, config.profile_origin
    if name is not None and name not in catalog.profiles:
        remedy = f"{suggest(name, catalog.profiles)} To do without one, pass --no-profile."
        raise ProblemError(Problem(origin, None, f"the catalog has no profile `{name}`", remedy))
    return name


def find_personas(catalog: Catalog, names: Iterable[str], prefix: str) -> list[Persona]:
    """Included personas by `name`, `category/name` or exported name."""
    found, problems = [], []
    for word in names:
        category, _, name = word.rpartition("/")
        persona = catalog.personas.get(name) or catalog.personas.get(name.removeprefix(f"{prefix}-"))
        if not persona or category not in ("", persona.category):
            remedy = f"For the pack, pass --pack {word}." if word in catalog.packs else suggest(name, catalog.personas)
            problems.append(Problem(word, None, "the catalog has no such persona", remedy))
        elif not persona.included:
            message = f"the persona is excluded: {' '.join(persona.rationale.split())}"
            problems.append(Problem(word, None, message, "Choose another from `persona-catalog list`."))
        else:
            found.append(persona)
    if problems:
        raise ProblemError(*problems)
    return found


def in_packs(catalog: Catalog, packs: Iterable[str]) -> tuple[set[str], set[str]]:
    """The names of their personas and of their workflows."""
    personas: set[str] = set()
    workflows: set[str] = set()
    for name in packs:
        if name not in catalog.packs:
            raise ProblemError(Problem(name, None, "the catalog has no such pack", suggest(name, catalog.packs)))
        personas.update(catalog.packs[name].personas)
        workflows.update(catalog.packs[name].workflows)
    return personas, workflows


def render_persona(recipe: Recipe, persona: Persona, allow_unenforced: bool) -> Rendered | HeldBack:
    if not persona.included:
        return HeldBack(persona.name, "the catalog now excludes it")
    profile = recipe.profile_layer
    for layer in (profile, *recipe.config.layers):
        if layer and is_disabled(persona, layer.overlay):
            return HeldBack(persona.name, f"it is in `disabled_agents` of {layer.origin}")
    settings = resolve(persona, profile, recipe.config.layers)
    file = render(recipe.host, persona, recipe.prefix, settings)
    if isinstance(file, AgentFile):
        return Rendered(persona, settings, file)
    return Rendered(persona, settings, file.unenforced, file.reason) if file.unenforced and allow_unenforced else file


def want(
    recipe: Recipe,
    personas: Collection[str],
    workflows: Collection[str],
    agents: Mapping[str, Entry],
    prompts: Mapping[str, Entry],
    present: Collection[str],
    allow_unenforced: bool,
) -> Wanted:
    """What is selected now or is in the `agents` and `prompts` manifests. `present` are the agents folder's files."""
    wanted = Wanted()
    for persona in recipe.catalog.personas.values():
        filename = recipe.filename(persona.name)
        entry = agents.get(filename)
        if entry or persona.name in personas:
            result = render_persona(recipe, persona, allow_unenforced or bool(entry and entry.unenforced))
            if isinstance(result, HeldBack):
                wanted.held_agents[filename] = result
            else:
                wanted.rendered.append(result)
                wanted.agents[filename] = _source(recipe, result)
    # Files from a second bundle, unzipped over a first, can be called although no manifest lists them.
    callable_files = {*wanted.agents, *(name for name in present if name not in agents)}
    for name in recipe.catalog.workflows:
        if recipe.host.is_pi and (name in workflows or recipe.filename(name) in prompts):
            missing = next(_missing_agents(recipe, name, callable_files), None)
            template = missing or render_template(recipe.host, recipe.catalog, name, recipe.prefix)
            if isinstance(template, TemplateFile):
                wanted.prompts[template.filename] = Source(template.content)
            elif template:
                wanted.held_prompts[recipe.filename(name)] = template
    return wanted


def _source(recipe: Recipe, rendered: Rendered) -> Source:
    # A profile comes with the catalog, so the tools that it names are not ones that the user asked for.
    asked = resolve(rendered.persona, None, recipe.config.layers).tools if recipe.host.is_pi else None
    # Whoever switches host asks for the persona's tools that the earlier host did not have.
    earlier = (recipe.recorded_host or recipe.host).tools.names
    lacked = (tool for tool in rendered.persona.tools if tool not in earlier and tool in recipe.host.tools.names)
    return Source(rendered.file.content, rendered.file.tools, (*(asked or ()), *lacked), bool(rendered.unenforced))


def _missing_agents(recipe: Recipe, workflow: str, files: Collection[str]) -> Iterator[HeldBack]:
    """For a name that it does not know, tintinweb runs an agent with every tool."""
    for name in recipe.catalog.workflows[workflow].personas:
        if recipe.filename(name) not in files:
            yield HeldBack(workflow, f"the workflow calls `{name}`, which is not exported")
