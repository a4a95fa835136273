"""The overlay: settings by category and by agent. A profile is one, and so is each config file."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, TypeVar, get_args

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from persona_catalog.library.document import Document, InvalidError, Location
from persona_catalog.library.fields import Names, Section, Text, Words, lower_case, lower_keys, split_words
from persona_catalog.library.grant import PI_TOOLS, TOOLS, Grant
from persona_catalog.library.known_hosts import tool_named
from persona_catalog.problems import Problem, suggest

Thinking = Literal["off", "minimal", "low", "medium", "high", "xhigh", "max"]

# What may stand unquoted in every host's frontmatter.
PLAIN_WORD = re.compile(r"\w([\w.:/@+~\[\]-]*[\w\]])?", re.ASCII)
_SELECTOR = re.compile("(?i)(ext|mcp):.+")


def split_thinking(model: str) -> tuple[str, str | None]:
    """Pi's `id:level` as its two parts. Any other colon, as in `qwen3:8b`, belongs to the id."""
    base, _, level = model.rpartition(":")
    return (base, level) if base and level in get_args(Thinking) else (model, None)


def _plain(word: str) -> str:
    """Return `word`, or raise `InvalidError` if it could not stand unquoted in frontmatter."""
    if not PLAIN_WORD.fullmatch(word) or "---" in word:
        raise InvalidError((f"`{word}` is not an identifier", "Use letters, digits and `_ . : / @ + -`, no spaces."))
    return word


def _select_tools(words: tuple[str, ...], info: ValidationInfo) -> Grant:
    """The grant that an overlay's `tools` names. `*` and `all` are Pi's seven tools."""
    chosen: list[str] = []
    for word in words:
        if tool := tool_named(word, info.context or {}):
            chosen.append(tool)
        elif word.lower() in ("*", "all"):
            chosen += PI_TOOLS
        elif word.lower() == "inherit":
            chosen.append("inherit")
        elif _SELECTOR.fullmatch(word):
            chosen.append(_plain(word[:4].lower() + word[4:]))
        elif word.lower() != "none":
            remedy = f"{suggest(word, TOOLS)} Other tools are `mcp:SERVER/TOOL` or, on Pi, `ext:EXTENSION/TOOL`."
            raise InvalidError((f"unknown tool `{word}`", remedy))
    if chosen and "none" in map(str.lower, words):
        raise InvalidError(("`none` stands beside other tools", "Keep either `none` or the tools."))
    return Grant.of(chosen)


def _select_skills(value: Any) -> Any:
    """An overlay's `skills` as True, False or a tuple of names. An empty list is False."""
    if lower_case(value) in (True, False, "true", "false"):
        return lower_case(value) in (True, "true")
    words = split_words(value)
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise InvalidError(("`skills` is neither true nor a list of names", 'Write `true` or `"one,two"`.'))
    return tuple(map(_plain, words)) or False


def _not_boolean(value: Any) -> Any:
    """A boolean as text, so that it is refused as a number and not taken for 0 or 1."""
    return str(value) if isinstance(value, bool) else value


Item = TypeVar("Item")
ByKey = Annotated[Mapping[str, Item], BeforeValidator(lower_keys)]
ModelId = Annotated[str, AfterValidator(lambda text: _plain(text.strip()))]
SkillNames = Annotated[Words, AfterValidator(lambda words: tuple(map(_plain, words)))]
SkillChoice = Annotated[
    bool | tuple[str, ...], BeforeValidator(_select_skills, json_schema_input_type=bool | str | list[str])
]
ToolSelection = Annotated[Words, AfterValidator(lambda words, info: tuple(_select_tools(words, info)))]

PI_SUBAGENTS = "pi_subagents"
"""Systematic's name for the settings of every Pi host."""


class PiTuning(Section):
    """The settings that Systematic keeps for Pi's subagent extensions."""

    misplaced: ClassVar = {"model": "Set it under the top-level `agents` or `categories`."}

    thinking: Annotated[Thinking, BeforeValidator(lower_case)] | None = None
    max_turns: Annotated[int, Field(ge=0), BeforeValidator(_not_boolean)] | None = None
    tools: ToolSelection | None = None
    skills: SkillChoice | None = None


class Tuning(PiTuning):
    """The settings of one category or agent. `model: null` is the parent's model."""

    misplaced: ClassVar = {}
    nullable: ClassVar = ("model",)

    model: ModelId | None = None
    append: Text | None = Field(None, description="Text to add after the prompt.")


class Tunings(Section):
    """Agent keys are `name` or `category/name`."""

    categories: ByKey[Tuning] = Field(default_factory=dict)
    agents: ByKey[Tuning] = Field(default_factory=dict)


class PiTunings(Section):
    categories: ByKey[PiTuning] = Field(default_factory=dict)
    agents: ByKey[PiTuning] = Field(default_factory=dict)


class Rule(NamedTuple):
    """One entry of an overlay. `scope` is empty for every host, else `PI_SUBAGENTS` or a host's id."""

    scope: str
    kind: str
    """`categories` or `agents`."""
    key: str
    fields: dict[str, Any]
    at: tuple[str, ...]


class Overlay(Tunings):
    per_host: ClassVar[str] = ""
    """The key that holds the settings of single hosts."""

    pi_subagents: PiTunings = Field(default_factory=PiTunings)
    disabled_agents: Names = ()

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """Every entry, however it is spelt, with the fields that it sets."""
        sections: dict[tuple[str, ...], Any] = {(): self, (PI_SUBAGENTS,): self.pi_subagents}
        for host, section in getattr(self, self.per_host, {}).items():
            sections[self.per_host, host] = section
        rules = []
        for at, section in sections.items():
            scope = at[-1] if at else ""
            for kind in ("categories", "agents"):
                for key, entry in getattr(section, kind).items():
                    rules.append(Rule(scope, kind, key, entry.model_dump(exclude_unset=True), (*at, kind, key)))
        return tuple(rules)

    @cached_property
    def fields_by_rule(self) -> dict[tuple[str, str, str], dict[str, Any]]:
        """Each entry's fields, by its scope, kind and key."""
        return {rule[:3]: rule.fields for rule in self.rules}

    def named_twice(self, document: Document, at: Location = ()) -> Iterator[Problem]:
        """Personas that have an entry under both of their keys. This overlay is `at` that place in `document`."""
        agents = {(rule.scope, rule.key): rule for rule in self.rules if rule.kind == "agents"}
        for (scope, key), rule in agents.items():
            _, slash, name = key.partition("/")
            if slash and (scope, name) in agents:
                yield document.problem((*at, *rule.at), f"`{key}` and `{name}` are the same persona", "Keep one.")
