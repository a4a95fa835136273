"""A catalog as it was read."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, Literal

from persona_catalog.library.document import Document
from persona_catalog.library.grant import ACCESS_LEVELS, Access, Grant
from persona_catalog.library.items import PERSONA, WORKFLOW, Ref, closure, refs
from persona_catalog.library.known_hosts import Native
from persona_catalog.library.schema import Pack, Profile, Workflow
from persona_catalog.problems import Problem

CHARACTERS_PER_TOKEN = 4.7


def estimate_tokens(text: str) -> int:
    """An estimate that needs no tokenizer: real prompts average 4.7 characters a token."""
    return max(1, round(len(text) / CHARACTERS_PER_TOKEN))


@dataclass(frozen=True)
class Tokens:
    """Estimates."""

    description: int = 0
    body: int = 0

    @classmethod
    def of(cls, personas: Collection["Persona"]) -> "Tokens":
        return cls(sum(one.description_tokens for one in personas), sum(one.body_tokens for one in personas))


@dataclass(frozen=True)
class Persona:
    """One prompt with its grant. `description` is one line. `body` is the whole prompt, fragments included."""

    name: str
    category: str
    description: str
    tools: Grant
    body: str
    status: Literal["included", "excluded"] = "included"
    rationale: str = ""
    tags: tuple[str, ...] = ()
    example: str = ""
    requires: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()
    """Those that it names, and those that it requires."""
    append: tuple[str, ...] = ()
    renamed_from: tuple[str, ...] = ()
    native: Mapping[str, Native] = field(default_factory=dict)
    source: Mapping[str, Any] = field(default_factory=dict)
    frontmatter: Document = field(default_factory=Document, compare=False, repr=False)
    body_line: int = field(default=1, compare=False)

    @property
    def included(self) -> bool:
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
        return self.grant.access

    @property
    def interactive(self) -> bool:
        return "ask_user" in self.tools.words

    @property
    def description_tokens(self) -> int:
        """Paid by every conversation, once the persona is installed."""
        return estimate_tokens(self.description)

    @property
    def body_tokens(self) -> int:
        """Paid on each call."""
        return estimate_tokens(self.body)


@dataclass(frozen=True)
class Catalog:
    """Personas by name, in the order of their categories, and what `catalog.yml` says about them."""

    title: str
    prefix: str
    prefixed: bool
    id: str | None
    tool_url: str | None
    description: str
    hosts: tuple[str, ...]
    categories: Mapping[str, str]
    personas: Mapping[str, Persona]
    packs: Mapping[str, Pack]
    workflows: Mapping[str, Workflow]
    profiles: Mapping[str, Profile]
    document: Document = field(compare=False, repr=False)
    """`catalog.yml`, for pointing at its lines."""
    files: Mapping[str, bytes] = field(compare=False, repr=False)
    """What the catalog was read from, by path within it."""
    problems: tuple[Problem, ...] = field(default=(), compare=False)
    """If there are any, this holds only what could be read, and the rest counts as not granted."""

    @cached_property
    def included(self) -> tuple[Persona, ...]:
        return tuple(persona for persona in self.personas.values() if persona.included)

    @cached_property
    def refs(self) -> tuple[Ref, ...]:
        """Every item, excluded personas too."""
        return (*refs(PERSONA, self.personas), *refs(WORKFLOW, self.workflows))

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
        return (PERSONA, WORKFLOW) if self.prefixed else (WORKFLOW,)

    def needs(self, ref: Ref) -> tuple[Ref, ...]:
        """The items that are installed with this one."""
        called = self.workflows[ref.name].personas if ref.kind == WORKFLOW else ()
        return tuple(Ref(PERSONA, name) for name in called if name in self.personas)

    def entry(self, ref: Ref) -> Persona | Workflow:
        return self.personas[ref.name] if ref.kind == PERSONA else self.workflows[ref.name]

    def access(self, ref: Ref) -> Access:
        """The most that an item, or anything that it needs, may do."""
        personas = (self.personas[each.name] for each in closure([ref], self.needs) if each.kind == PERSONA)
        return max((persona.access for persona in personas), key=ACCESS_LEVELS.index, default="read-only")

    def emptied(self) -> "Catalog":
        """A catalog with nothing in it, to compare a first version with."""
        return replace(self, personas={}, packs={}, workflows={}, profiles={}, document=Document(), problems=())

    def keys_of(self, ref: Ref) -> tuple[str, ...]:
        """What a user may call an item."""
        return self.personas[ref.name].keys if ref.kind == PERSONA else (ref.name,)

    def paths_of(self, ref: Ref) -> tuple[str, ...]:
        """Those of its keys that are a `category/name`, with the present one last."""
        return tuple(key for key in self.keys_of(ref) if "/" in key)
