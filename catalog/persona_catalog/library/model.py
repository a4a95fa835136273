"""A catalog that has passed validation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from persona_catalog.library.document import Document
from persona_catalog.library.schema import Pack, Profile, Workflow
from persona_catalog.library.tools import Access, access_of

CHARACTERS_PER_TOKEN = 4.7


def estimate_tokens(text: str) -> int:
    """An estimate that needs no tokenizer: real prompts average 4.7 characters a token."""
    return max(1, round(len(text) / CHARACTERS_PER_TOKEN))


@dataclass(frozen=True)
class Persona:
    """One prompt with its grant. `description` is one line; `body` has LF line ends and none at either end."""

    name: str
    category: str
    description: str
    tools: tuple[str, ...]
    body: str
    status: Literal["included", "excluded"] = "included"
    rationale: str = ""
    tags: tuple[str, ...] = ()
    example: str = ""
    requires: tuple[str, ...] = ()
    source: Mapping[str, Any] = field(default_factory=dict)
    frontmatter: Document = field(default_factory=Document, compare=False, repr=False)
    body_line: int = field(default=1, compare=False)

    @property
    def included(self) -> bool:
        return self.status == "included"

    @property
    def access(self) -> Access:
        return access_of(self.tools)

    @property
    def interactive(self) -> bool:
        return "ask_user" in self.tools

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

    @cached_property
    def included(self) -> tuple[Persona, ...]:
        return tuple(persona for persona in self.personas.values() if persona.included)
