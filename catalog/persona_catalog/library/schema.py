"""The keys of a persona's frontmatter and of `catalog.yml`."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from persona_catalog.library.document import InvalidError
from persona_catalog.library.fields import Line, Name, Names, Section, Text, Words, lower_case, lower_keys
from persona_catalog.library.overlay import ModelId, Overlay
from persona_catalog.library.tools import TOOLS, in_order, tool_named
from persona_catalog.problems import suggest

Entry = TypeVar("Entry")
ByName = Annotated[dict[Name, Entry], BeforeValidator(lower_keys)]

PLACEHOLDER = re.compile(r"\{(\w+)\}")
_REQUIREMENT = re.compile(r"orchestrator|browser|(mcp|skill):\S+")


def _tools(words: tuple[str, ...]) -> tuple[str, ...]:
    if [word.lower() for word in words] == ["none"]:
        return ()
    if unknown := [word for word in words if not tool_named(word)]:
        raise InvalidError(*((f"unknown tool `{word}`", suggest(word, TOOLS)) for word in unknown[:20]))
    return in_order(tool_named(word) or word for word in words)


def _requirements(words: tuple[str, ...]) -> tuple[str, ...]:
    if unknown := [word for word in words if not _REQUIREMENT.fullmatch(word)]:
        kinds = ("orchestrator", "browser", "mcp:NAME", "skill:NAME")
        raise InvalidError(*((f"unknown requirement `{word}`", suggest(word, kinds)) for word in unknown[:20]))
    return words


def _not_empty(items: tuple[Any, ...]) -> tuple[Any, ...]:
    if not items:
        raise InvalidError(("the list is empty", "Give it at least one entry."))
    return items


class Frontmatter(Section):
    """The top of a persona file."""

    misplaced: ClassVar = dict.fromkeys(
        ("model", "thinking", "max_turns"),
        "Personas are model-free. Set it in a profile in catalog.yml, or in your config.",
    )

    name: Text | None = None
    description: Line
    tools: Annotated[Words, AfterValidator(_tools)]
    status: Annotated[Literal["included", "excluded"], BeforeValidator(lower_case)]
    rationale: Text
    tags: Names = ()
    example: Annotated[str, AfterValidator(str.strip)] = ""
    requires: Annotated[Names, AfterValidator(_requirements)] = ()
    source: Annotated[
        dict[str, Any],
        BeforeValidator(
            lambda value: {"path": value} if isinstance(value, str) else value,
            json_schema_input_type=str | dict[str, Any],
        ),
    ] = Field(default_factory=dict)


class Pack(Section):
    """Personas that are installed together, with the workflows that use them."""

    description: Line = ""
    personas: Annotated[Names, AfterValidator(_not_empty)]
    workflows: Names = ()


class Task(Section):
    """One call to one persona."""

    persona: Annotated[str, BeforeValidator(lower_case)]
    task: Text
    label: Line = ""


class Step(Section):
    """One link of a chain: a `persona` with a `task`, or a `parallel` list of them."""

    persona: Annotated[str, BeforeValidator(lower_case)] = ""
    task: Text = ""
    label: Line = ""
    parallel: tuple[Task, ...] = ()

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.persona or self.task) if self.parallel else not (self.persona and self.task):
            remedy = "Give it either `persona` and `task`, or `parallel`."
            raise InvalidError(("the step is not one call or one parallel list", remedy))
        return self

    @property
    def tasks(self) -> tuple[Task, ...]:
        return self.parallel or (Task.model_construct(persona=self.persona, task=self.task, label=self.label),)


class Workflow(Section):
    """A chain of steps. A task may hold `{input}` and, after the first step, `{previous}`."""

    description: Line = ""
    steps: Annotated[tuple[Step, ...], AfterValidator(_not_empty)]
    before: Text = Field("", description="What the parent agent does before the first step.")
    after: Text = Field("", description="What the parent agent does with the last step's output.")

    def tasks(self) -> Iterator[Task]:
        for step in self.steps:
            yield from step.tasks

    @property
    def personas(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(task.persona for task in self.tasks()))


class ModelNote(Section):
    """What a profile knows about a model that Pi's list does not say."""

    context: Annotated[int, Field(gt=0)] | None = Field(None, description="Context window, in tokens.")
    replaces: ModelId | None = Field(None, description="A retired id that this model stands in for.")


class Profile(Overlay):
    """A named overlay that ships with the catalog."""

    description: Line = ""
    hosts: Names = ()
    models: dict[ModelId, ModelNote] = Field(default_factory=dict)
    one_model_at_a_time: bool = Field(False, description="The server swaps models, so the site counts the swaps.")


class CatalogFile(Section):
    """`catalog.yml`."""

    title: Line
    prefix: Name
    description: Line = ""
    hosts: Names = ()
    categories: ByName[Line | None] = Field(default_factory=dict)
    packs: ByName[Pack] = Field(default_factory=dict)
    workflows: ByName[Workflow] = Field(default_factory=dict)
    profiles: ByName[Profile] = Field(default_factory=dict)
