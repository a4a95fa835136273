"""The keys of a persona's frontmatter and of `catalog.yml`."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from persona_catalog.library.changelog import check_changelog_name
from persona_catalog.library.document import InvalidError
from persona_catalog.library.fields import Line, Name, Names, Section, Text, Words, check_name, lower_case, lower_keys
from persona_catalog.library.grant import TOOLS, Grant
from persona_catalog.library.items import KINDS, PERSONA, SKILL, WORKFLOW, Ref, refs
from persona_catalog.library.known_hosts import KnownHosts, tool_named
from persona_catalog.library.overlay import ByKey, ModelId, Overlay, SkillNames, Tunings
from persona_catalog.problems import suggest

Item = TypeVar("Item")
ByName = Annotated[dict[Name, Item], BeforeValidator(lower_keys)]

DRAFTED = "Drafted by import, not yet reviewed."
"""How a rationale starts that nobody has written yet."""

TYPED_NAME = "[A-Za-z0-9_-]{1,80}(:[A-Za-z0-9_-]{1,80}){0,4}"

# `${HOME}`, `@{u}` and `{{name}}` are some other program's, and stay text.
PLACEHOLDER = re.compile(r"(?:(?<![$@!{])|(?=\{previous\}))\{(\w+)\}")
_REQUIREMENT = re.compile(r"(?i)orchestrator|browser|(mcp|skill):\S+")
_MCP = re.compile(r"(?i)mcp:(\w[\w.-]{0,79}(?:/\w[\w.-]{0,79})?)(?:/\*)?", re.ASCII)


def _tools(words: tuple[str, ...], info: ValidationInfo) -> Grant:
    """The grant that a persona's `tools` names. Raises `InvalidError` for words that name no tool."""
    if [word.lower() for word in words] == ["none"]:
        return Grant()
    named = {word: _tool(word, info.context or {}) for word in words}
    if unknown := [word for word, tool in named.items() if not tool]:
        choices = (*TOOLS, "inherit", "mcp:SERVER", "mcp:SERVER/TOOL")
        raise InvalidError(*((f"unknown tool `{word}`", suggest(word, choices)) for word in unknown[:20]))
    return Grant.of(filter(None, named.values()))


def _tool(word: str, hosts: KnownHosts) -> str | None:
    """One word of `tools` as a grant spells it, or None if it names no tool."""
    if found := _MCP.fullmatch(word):
        return f"mcp:{found[1]}"
    return "inherit" if word.lower() == "inherit" else tool_named(word, hosts)


def _requirements(words: tuple[str, ...]) -> tuple[str, ...]:
    """Each requirement with its kind in lower case. A server's or a skill's name keeps its case, which hosts heed."""
    if unknown := [word for word in words if not _REQUIREMENT.fullmatch(word)]:
        kinds = ("orchestrator", "browser", "mcp:NAME", "skill:NAME")
        raise InvalidError(*((f"unknown requirement `{word}`", suggest(word, kinds)) for word in unknown[:20]))
    return tuple(kind.lower() + colon + name for kind, colon, name in (word.partition(":") for word in words))


WEB_ADDRESS = r"(?a)(git\+)?(https?://|ssh://(git@)?)[\w.-]+(:\d+)?/[\w./@~%+=#-]+"


def _web_address(url: str) -> str:
    """Return `url`, or raise `InvalidError` if it is no plain git URL. It goes into commands that visitors copy."""
    if not re.fullmatch(WEB_ADDRESS, url):
        raise InvalidError(("`tool_url` is not a plain git URL", "Give an HTTPS or SSH address, with no password."))
    return url


def _not_empty(items: tuple[Any, ...]) -> tuple[Any, ...]:
    if not items:
        raise InvalidError(("the list is empty", "Give it at least one entry."))
    return items


def _brought(words: tuple[str, ...]) -> tuple[str, ...]:
    """Each item as `KIND:NAME`. A command is a workflow, and may be called either."""
    items = tuple(re.sub("^command:", f"{WORKFLOW}:", word.replace(" ", "")) for word in words)
    if unknown := [word for word in items if word.partition(":")[0] not in KINDS or ":" not in word]:
        remedy = "Write it as `skill:NAME`, `persona:NAME` or `workflow:NAME`."
        raise InvalidError(*((f"`{word}` does not say what kind of item it is", remedy) for word in unknown[:20]))
    return items


Brings = Annotated[Names, AfterValidator(_brought), Field(description="Items to install with this one, as KIND:NAME.")]


Source = Annotated[
    dict[str, Any],
    BeforeValidator(
        lambda value: {"path": value} if isinstance(value, str) else value, json_schema_input_type=str | dict[str, Any]
    ),
]


class Credited(Section):
    """The keys that say whose work an item is."""

    author: Line = ""
    license: Line = Field("", description="The licence's name. Its text goes in `_licenses/`.")
    source: Source = Field(default_factory=dict, description="Where it came from, and what did not come along.")


class Frontmatter(Credited):
    """The top of a persona file."""

    misplaced: ClassVar = dict.fromkeys(
        ("model", "thinking", "max_turns"),
        "Set it in a profile in catalog.yml, in your config, or for one host under `native`.",
    )

    name: Text | None = None
    description: Line
    tools: Annotated[Words, AfterValidator(lambda words, info: tuple(_tools(words, info)))]
    status: Annotated[Literal["included", "excluded"], BeforeValidator(lower_case)]
    rationale: Text
    tags: Names = ()
    example: Annotated[str, AfterValidator(str.strip)] = ""
    requires: Annotated[Words, AfterValidator(_requirements)] = ()
    skills: SkillNames = Field((), description="Skills to preload, where the host can.")
    brings: Brings = ()
    deprecated: Line = Field("", description="Why it should no longer be used, and what to use.")
    hosts: Names = Field((), description="The only hosts that get it.")
    append: Names = Field((), description="Files in `_fragments/` to add after the prompt.")
    renamed_from: Annotated[Names, AfterValidator(lambda names: tuple(map(check_name, names)))] = ()
    native: ByKey[dict[str, Any]] = Field(default_factory=dict, description="A host's own keys, by host.")


class CommandFrontmatter(Credited):
    """The top of a command's file."""

    misplaced: ClassVar = dict.fromkeys(
        ("allowed-tools", "argument-hint", "model", "agent", "context", "disable-model-invocation"),
        "It is a host's own key. Put it under `native`, and that host's id.",
    )

    name: Text | None = None
    description: Line
    deprecated: Line = Field("", description="Why it should no longer be used, and what to use.")
    typed: Annotated[str, Field(pattern=f"^{TYPED_NAME}$")] | None = Field(
        None, description="Its name on a host that keeps commands in folders, such as `git:push`, if it has no prefix."
    )
    syntax: Name | None = Field(None, description="The host in whose syntax the body is written.")
    brings: Brings = ()
    native: ByKey[dict[str, Any]] = Field(default_factory=dict, description="A host's own keys, by host.")


class SkillFacts(Credited):
    """What `catalog.yml` says of a skill, whose own files stay as they are."""

    brings: Brings = ()


class LeftOut(Section):
    """Something in a repository that its catalog does not carry."""

    path: Line
    reason: Line


class Pack(Section):
    """Personas, workflows and skills that are installed together."""

    description: Line = ""
    personas: Names = ()
    workflows: Names = Field((), description="Workflows and commands.")
    skills: Names = ()

    @model_validator(mode="after")
    def _has_members(self) -> Self:
        if not self.refs:
            raise InvalidError(("the pack is empty", "Give it `personas`, `workflows` or `skills`."))
        return self

    @property
    def refs(self) -> list[Ref]:
        """Its members."""
        return [*refs(PERSONA, self.personas), *refs(WORKFLOW, self.workflows), *refs(SKILL, self.skills)]


class Task(Section):
    """One call to one persona."""

    persona: Annotated[str, BeforeValidator(lower_case)]
    task: Text
    label: Line = ""
    when: Line = Field("", description="The words by which the parent decides whether to run this task.")


class Step(Section):
    """One link of a chain: a `persona` with a `task`, or a `parallel` list of them."""

    misplaced: ClassVar = {"when": "Only a task in a `parallel` list can have it."}

    persona: Annotated[str, BeforeValidator(lower_case)] = ""
    task: Text = ""
    label: Line = ""
    parallel: tuple[Task, ...] = ()

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        is_one_call = self.persona and self.task and not self.parallel
        is_one_list = self.parallel and not self.persona and not self.task
        if not (is_one_call or is_one_list):
            remedy = "Give it either `persona` and `task`, or `parallel`."
            raise InvalidError(("the step is not one call or one parallel list", remedy))
        return self

    @property
    def tasks(self) -> tuple[Task, ...]:
        """Its parallel tasks, or its one call as a task."""
        return self.parallel or (Task.model_construct(persona=self.persona, task=self.task, label=self.label),)


class Workflow(Section):
    """A chain of steps. A task may hold `{input}` and, after the first step, `{previous}`."""

    description: Line = ""
    steps: Annotated[tuple[Step, ...], AfterValidator(_not_empty)]
    before: Text = Field("", description="What the parent agent does before the first step.")
    after: Text = Field("", description="What the parent agent does with the last step's output.")
    brings: Brings = ()

    def tasks(self) -> Iterator[Task]:
        """The tasks of all steps, in order."""
        for step in self.steps:
            yield from step.tasks

    @property
    def personas(self) -> tuple[str, ...]:
        """The personas that it calls, each once."""
        return tuple(dict.fromkeys(task.persona for task in self.tasks()))


class ModelNote(Section):
    """What a profile knows about a model that Pi's list does not say."""

    context: Annotated[int, Field(gt=0)] | None = Field(None, description="Context window, in tokens.")
    replaces: ModelId | None = Field(None, description="A retired id that this model stands in for.")


class Profile(Overlay):
    """A named overlay that ships with the catalog."""

    per_host: ClassVar = "by_host"

    description: Line = ""
    hosts: Names = ()
    by_host: ByKey[Tunings] = Field(default_factory=dict)
    models: dict[ModelId, ModelNote] = Field(default_factory=dict)
    one_model_at_a_time: bool = Field(False, description="The server swaps models, so the site counts the swaps.")


class CatalogFile(Section):
    """`catalog.yml`."""

    title: Line
    prefix: Name
    prefixed: bool = Field(
        True, description="Whether the exported names of personas and commands start with the prefix."
    )
    id: Name | None = Field(None, description="Tells this catalog from another that has the same prefix.")
    tool_url: Annotated[Text, AfterValidator(_web_address)] | None = Field(None, description="Where to get this tool.")
    changelog: Annotated[Line, AfterValidator(check_changelog_name)] | None = Field(
        None, description="CHANGELOG.md, to publish that file, which is beside this one."
    )
    description: Line = ""
    author: Line = ""
    license: Line = ""
    curated: bool = Field(True, description="False says that nobody has judged the items.")
    hosts: Names = ()
    categories: ByName[Line | None] = Field(default_factory=dict)
    packs: ByName[Pack] = Field(default_factory=dict)
    workflows: ByName[Workflow] = Field(default_factory=dict)
    profiles: ByName[Profile] = Field(default_factory=dict)
    skills: ByName[SkillFacts] = Field(default_factory=dict)
    left_out: tuple[LeftOut, ...] = ()
