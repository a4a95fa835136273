"""A catalog as it was read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, Literal

from persona_catalog.library.command import Command
from persona_catalog.library.document import Document
from persona_catalog.library.grant import ACCESS_LEVELS, Access, Grant
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW, Ref, closure, refs
from persona_catalog.library.known_hosts import Native
from persona_catalog.library.prompt import Prompt
from persona_catalog.library.schema import LeftOut, Pack, Profile, Workflow
from persona_catalog.library.skill import Skill
from persona_catalog.problems import Problem


@dataclass(frozen=True, kw_only=True)
class Persona(Prompt):
    """One prompt with its grant. `body` is the whole prompt, fragments included."""

    category: str
    tools: Grant
    status: Literal["included", "excluded"] = "included"
    rationale: str = ""
    tags: tuple[str, ...] = ()
    example: str = ""
    requires: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()
    """Those that it names, and those that it requires."""
    hosts: tuple[str, ...] = ()
    append: tuple[str, ...] = ()
    renamed_from: tuple[str, ...] = ()
    native: Mapping[str, Native] = field(default_factory=dict)

    @property
    def included(self) -> bool:
        """Whether the catalog offers it for installing."""
        return self.status == "included"

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """What config may call it. Its earlier names count, so that a rename drops no limit and no house rule."""
        return tuple(key for name in (*self.renamed_from, self.name) for key in (name, f"{self.category}/{name}"))

    def at(self, paths: Sequence[str]) -> "Persona":
        """This persona as config would see it under these `category/name` paths, or with none, under its own alone."""
        if not paths:
            return replace(self, renamed_from=())
        *earlier, name = (path.partition("/")[2] for path in paths)
        return replace(self, category=paths[-1].partition("/")[0], name=name, renamed_from=tuple(earlier))

    @cached_property
    def grant(self) -> Grant:
        """The most that it has on any host."""
        return reduce(Grant.__or__, (native.grant(self.tools) for native in self.native.values()), self.tools)

    @property
    def access(self) -> Access:
        """The highest level of access that it has on any host."""
        return self.grant.access

    @property
    def interactive(self) -> bool:
        """Whether it asks the user questions."""
        return "ask_user" in self.tools.words


@dataclass(frozen=True)
class Catalog:
    """Personas by name in the order of their categories, commands, skills, and what `catalog.yml` says about them."""

    title: str
    prefix: str
    prefixed: bool
    id: str | None
    tool_url: str | None
    changelog: str | None
    """The name of the file that `changelog_text` is from."""
    description: str
    author: str
    license: str
    curated: bool
    hosts: tuple[str, ...]
    categories: Mapping[str, str]
    personas: Mapping[str, Persona]
    packs: Mapping[str, Pack]
    workflows: Mapping[str, Workflow]
    """Those that have steps. Commands are workflows too, and no two of either share a name."""
    commands: Mapping[str, Command]
    skills: Mapping[str, Skill]
    profiles: Mapping[str, Profile]
    left_out: tuple[LeftOut, ...]
    licenses: Mapping[str, str]
    """The text of each file in `_licenses/`, by its stem."""
    document: Document = field(compare=False, repr=False)
    """`catalog.yml`, for pointing at its lines."""
    files: Mapping[str, bytes] = field(compare=False, repr=False)
    """What the catalog was read from, by path within it."""
    changelog_text: str = field(default="", repr=False)
    problems: tuple[Problem, ...] = field(default=(), compare=False)
    """If there are any, this holds only what could be read, and the rest counts as not granted."""
    unread: Mapping[str, str] = field(default_factory=dict, compare=False)
    """In a repository that is read in place: by path, a digest of what a host may act on and the gate cannot judge."""

    @cached_property
    def included(self) -> tuple[Persona, ...]:
        """The personas that can be installed."""
        return tuple(persona for persona in self.personas.values() if persona.included)

    @cached_property
    def refs(self) -> tuple[Ref, ...]:
        """Every item, excluded personas too."""
        workflows = {**self.workflows, **self.commands}
        return (*refs(PERSONA, self.personas), *refs(WORKFLOW, workflows), *refs(SKILL, self.skills))

    @cached_property
    def offered(self) -> tuple[Ref, ...]:
        """Every item that can be installed."""
        return tuple(ref for ref in self.refs if ref.kind != PERSONA or self.personas[ref.name].included)

    @cached_property
    def renames(self) -> dict[Ref, Ref]:
        """Each item by a name that it once had."""
        personas = self.personas.values()
        return {Ref(PERSONA, old): Ref(PERSONA, each.name) for each in personas for old in each.renamed_from}

    @property
    def prefixed_kinds(self) -> tuple[str, ...]:
        """The kinds of item whose exported names take the prefix."""
        return (PERSONA, WORKFLOW) if self.prefixed else (WORKFLOW,)

    def needs(self, ref: Ref) -> tuple[Ref, ...]:
        """The items that are installed with this one: those that it calls or loads, and those that it `brings`."""
        entry = self.entry(ref)
        named: list[Ref] = []
        if isinstance(entry, Workflow):
            named += refs(PERSONA, entry.personas)
        if isinstance(entry, Persona):
            named += refs(SKILL, map(str.lower, entry.skills))
        named += map(Ref.parse, entry.brings)
        return tuple(need for need in dict.fromkeys(named) if need in self and need != ref)

    def __contains__(self, ref: Ref) -> bool:
        return ref in self._entries

    def entry(self, ref: Ref) -> Persona | Workflow | Command | Skill:
        """The item that `ref` names. Raises `KeyError` if there is none."""
        return self._entries[ref]

    @cached_property
    def _entries(self) -> dict[Ref, Persona | Workflow | Command | Skill]:
        workflows: dict[str, Workflow | Command] = {**self.workflows, **self.commands}
        return dict(zip(self.refs, (*self.personas.values(), *workflows.values(), *self.skills.values()), strict=True))

    @cached_property
    def with_power(self) -> dict[Ref, Skill | Command]:
        """The skills and commands that can make something happen without the host asking."""
        return {ref: each for ref, each in self._entries.items() if isinstance(each, Skill | Command) and each.power}

    def access(self, ref: Ref) -> Access:
        """The most that an item, or anything that it needs, may do. A skill's or a command's power is `extended`."""
        items = closure([ref], self.needs)
        levels: list[Access] = [self.personas[each.name].access for each in items if each.kind == PERSONA]
        levels += ("extended" for each in items if each in self.with_power)
        return max(levels, key=ACCESS_LEVELS.index, default="read-only")

    @cached_property
    def prompts(self) -> dict[Ref, Prompt]:
        """The items that have a file of their own."""
        return {ref: each for ref, each in self._entries.items() if isinstance(each, Prompt)}

    @cached_property
    def commands_as_typed(self) -> dict[str, str]:
        """Each command's name, by what follows the slash when a text of this catalog calls it."""
        if self.prefixed:
            return {f"{self.prefix}-{name}": name for name in self.commands}
        return {command.typed or name: name for name, command in self.commands.items()}

    def licenses_of(self, items: Iterable[Ref]) -> list[str]:
        """The licence texts that cover these items: those that they name, and any that no item names."""
        prompts = (self.prompts[ref] for ref in items if ref in self.prompts)
        named = {name for prompt in prompts for name in prompt.from_source("licenses")}
        return [name for name in self.licenses if name in named or name not in self._named_licenses]

    @cached_property
    def _named_licenses(self) -> set[str]:
        return {name for prompt in self.prompts.values() for name in prompt.from_source("licenses")}

    def emptied(self) -> "Catalog":
        """A catalog with nothing in it, to compare a first version with."""
        nothing: dict[str, Any] = {
            key: {} for key in ("personas", "packs", "workflows", "commands", "skills", "profiles")
        }
        return replace(self, **nothing, document=Document(), problems=(), unread={})

    def keys_of(self, ref: Ref) -> tuple[str, ...]:
        """What a user may call an item."""
        return self.personas[ref.name].keys if ref.kind == PERSONA else (ref.name,)

    def paths_of(self, ref: Ref) -> tuple[str, ...]:
        """Those of its keys that are a `category/name`, with the present one last."""
        return tuple(key for key in self.keys_of(ref) if "/" in key)
