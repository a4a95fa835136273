"""The overlay: settings by category and by agent. A profile is one, and so is each config file."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, TypeVar, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from persona_catalog.library.document import Document, InvalidError, Location
from persona_catalog.library.fields import Names, Section, lower_case, lower_keys, split_words
from persona_catalog.library.tools import PI_TOOLS, TOOLS, in_order, tool_named
from persona_catalog.problems import Problem, suggest

Thinking = Literal["off", "minimal", "low", "medium", "high", "xhigh", "max"]

# What may stand unquoted in every host's frontmatter.
_PLAIN = re.compile(r"\w([\w.:/@+~\[\]-]*[\w\]])?", re.ASCII)
_SELECTOR = re.compile("(ext|mcp):.+")


def split_thinking(model: str) -> tuple[str, str | None]:
    """Pi's `id:level` as its two parts. Any other colon, as in `qwen3:8b`, belongs to the id."""
    base, _, level = model.rpartition(":")
    return (base, level) if base and level in get_args(Thinking) else (model, None)


def _plain(word: str) -> str:
    if not _PLAIN.fullmatch(word) or "---" in word:
        raise InvalidError((f"`{word}` is not an identifier", "Use letters, digits and `_ . : / @ + -`, no spaces."))
    return word


def _select_tools(words: tuple[str, ...]) -> tuple[str, ...]:
    """Catalog tools in their order, then `ext:` and `mcp:` selectors. `*` and `all` are Pi's seven."""
    tools: list[str] = []
    selectors = sorted(_plain(word) for word in words if _SELECTOR.fullmatch(word))
    for word in words:
        if tool := tool_named(word):
            tools.append(tool)
        elif word.lower() in ("*", "all"):
            tools += PI_TOOLS
        elif word not in selectors and word.lower() != "none":
            remedy = f"{suggest(word, TOOLS)} An extension's tool is `ext:EXTENSION/TOOL`."
            raise InvalidError((f"unknown tool `{word}`", remedy))
    if tools and "none" in map(str.lower, words):
        raise InvalidError(("`none` stands beside other tools", "Keep either `none` or the tools."))
    return (*in_order(tools), *selectors)


def _select_skills(value: Any) -> Any:
    if lower_case(value) in (True, False, "true", "false"):
        return lower_case(value) in (True, "true")
    words = split_words(value)
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise InvalidError(("`skills` is neither true nor a list of names", 'Write `true` or `"one,two"`.'))
    return tuple(map(_plain, words)) or False


def _not_boolean(value: Any) -> Any:
    return str(value) if isinstance(value, bool) else value


Entry = TypeVar("Entry")
Entries = Annotated[Mapping[str, Entry], BeforeValidator(lower_keys)]
ModelId = Annotated[str, AfterValidator(lambda text: _plain(text.strip()))]
ToolSelection = Annotated[
    tuple[str, ...],
    BeforeValidator(split_words, json_schema_input_type=str | list[str]),
    AfterValidator(_select_tools),
]
Skills = Annotated[
    bool | tuple[str, ...], BeforeValidator(_select_skills, json_schema_input_type=bool | str | list[str])
]


class ModelEntry(Section):
    """The portable setting. Without `model` the entry falls through; `model: null` inherits the parent's."""

    nullable: ClassVar = ("model",)

    model: ModelId | None = None


class PiEntry(Section):
    """Settings that only Pi's subagent extensions take."""

    misplaced: ClassVar = {"model": "Set it under the top-level `agents` or `categories`."}

    thinking: Annotated[Thinking, BeforeValidator(lower_case)] | None = None
    max_turns: Annotated[int, Field(ge=0), BeforeValidator(_not_boolean)] | None = None
    tools: ToolSelection | None = None
    skills: Skills | None = None


class PiOverlay(Section):
    categories: Entries[PiEntry] = Field(default_factory=dict)
    agents: Entries[PiEntry] = Field(default_factory=dict)


class Overlay(Section):
    """Agent keys are `name` or `category/name`."""

    categories: Entries[ModelEntry] = Field(default_factory=dict)
    agents: Entries[ModelEntry] = Field(default_factory=dict)
    pi_subagents: PiOverlay = Field(default_factory=PiOverlay)
    disabled_agents: Names = ()

    @cached_property
    def disabled(self) -> frozenset[str]:
        return frozenset(self.disabled_agents)

    def named_twice(self, document: Document, at: Location = ()) -> Iterator[Problem]:
        """Personas that have an entry under both of their keys. This overlay is `at` that place in `document`."""
        for where, section in ((at, self), ((*at, "pi_subagents"), self.pi_subagents)):
            for key in section.agents:
                if "/" in key and (name := key.partition("/")[2]) in section.agents:
                    message = f"`{key}` and `{name}` are the same persona"
                    yield document.problem((*where, "agents", key), message, "Keep one.")
