"""Keys that no host reads, and that only describe an agent. Any other unknown key might be a limit."""

import re
from typing import Any

from persona_catalog.hosts import HOSTS
from persona_catalog.library.known_hosts import tool_named
from persona_catalog.sources.agents.frontmatter import plain_key

_DESCRIBING = """
    agenttype alias aliases archetype argumenthint author authors avatar capabilities categories category changelog
    color colour compatibility complexity created createdat createdby date delegatewhen department dependencies
    difficulty displayname documentation domain domains emoji example examples expertise focus framework frameworks
    group homepage icon id keywords label labels language languages lastmodified lastupdated level licence license
    maintainer maintainers maturity metadata modified notes owner owners persona priority proactive purpose related
    relatedagents repository role schema shortdescription slug source specialization specialties status subcategory
    summary tags team tier title topics trigger triggers type updated updatedat url usage usecases version vibe
    whentouse
"""
# What one host reads as harmless only describes the agent on another. Turn limits are not among them.
_ELSEWHERE = """
    background effort fallbackmodels hidden isbackground mode model reasoningeffort skills temperature thinking topp
    userinvocable
"""
_METADATA = frozenset(f"{_DESCRIBING} {_ELSEWHERE}".split())
_LIMITING_KEY = re.compile(r".*tools|permission.*|readonly|sandbox.*|(dis)?allow.*|den[yi].*|forbid.*|restrict.*|hooks")
_OF_POWER = re.compile(
    "tool|permi|allow|den[yi]|block|forbid|restrict|readonly|write|edit|sandbox|safe|access|network|shell|bash|exec"
    "|limit|approv|confirm|guard|polic|^can|^no|mcp|hook"
)
_LIMITING_VALUES = ("readonly", "deny", "restricted", "sandboxed")


def is_metadata(key: str, value: Any) -> bool:
    """Whether a key only describes the agent, so that leaving it out loses no limit."""
    plain = plain_key(key)
    if plain == "mode" and value not in ("subagent", "primary", "all", "agent"):
        return False
    if plain == "capabilities" and (isinstance(value, dict) or _names_a_tool(value)):
        return False
    if plain not in _METADATA:
        return False
    is_label = plain in ("tags", "keywords", "labels", "topics")  # where `read-only` describes, and does not limit
    return not _limits(value, by_value=not is_label)


def sounds_like_a_limit(key: str, value: Any) -> bool:
    """Whether an unknown key, or anything within it, speaks of what an agent may do."""
    if _OF_POWER.search(plain_key(key)):
        return True
    if isinstance(value, dict):
        return any(sounds_like_a_limit(inner, value[inner]) for inner in value)
    items = value if isinstance(value, list) else [value]
    for item in items:
        if isinstance(item, dict | list):
            if sounds_like_a_limit("", item):
                return True
        elif _is_a_refusal(item):
            return True
    return False


def _is_a_refusal(value: Any) -> bool:
    """Whether a single value says no, holds a limit or names a tool."""
    if plain_key(str(value)) in (*_LIMITING_VALUES, "no", "false", "off", "none"):
        return True
    return _limits(value, by_value=True) or _names_a_tool(value)


def _limits(value: Any, by_value: bool) -> bool:
    """Whether a describing key's value holds a limit, which may have slipped there or been put there.

    A key such as `tools` within it always counts. With `by_value`, so does a word such as `read-only`.
    """
    if isinstance(value, dict):
        return any(_LIMITING_KEY.fullmatch(plain_key(key)) or _limits(value[key], by_value) for key in value)
    if isinstance(value, list):
        return any(_limits(item, by_value) for item in value)
    text = str(value)
    keys_within = re.findall(r"(?m)^\s++([a-z][\w-]*+):", text)
    if any(_LIMITING_KEY.fullmatch(plain_key(key)) for key in keys_within):
        return True
    return by_value and plain_key(text) in _LIMITING_VALUES


def _names_a_tool(value: Any) -> bool:
    words = value if isinstance(value, list) else str(value).split(",")
    return any(tool_named(str(word), HOSTS) for word in words)
