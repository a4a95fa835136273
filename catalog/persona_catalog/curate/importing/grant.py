"""The catalog tools that an agent file grants. A limit that cannot be carried over takes the whole tool away."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from persona_catalog.curate.importing.agent_file import AgentFile, plain_key
from persona_catalog.curate.importing.tool_names import EVERY_TOOL, ToolWord, tool_words, tools_named, tools_of_host
from persona_catalog.curate.loose_yaml import Unparsed
from persona_catalog.hosts import HOSTS
from persona_catalog.library.grant import TOOLS
from persona_catalog.problems import Problem, ProblemError

_ALLOWS = "(?:allow|allowed|available|builtin|core|enabled|include|included|permitted)"
_DENIES = "(?:blocked|deny|denied|disabled?|disallow|disallowed|excluded?|forbidden)"
_KINDS = {
    "allow": re.compile(f"{_ALLOWS}?tools?(?:{_ALLOWS}|list|sets?)?"),
    "deny": re.compile(f"{_DENIES}tools?|tools?{_DENIES}(?:list)?"),
    "rules": re.compile("permissions?"),
    "flag": re.compile("readonly|permissionmode|sandbox(?:mode)?"),
    "hooks": re.compile("hooks"),
}
_MAX_LENGTH = 50_000
_WRITERS = frozenset({"edit", "write"})
_CHANGERS = _WRITERS | {"bash"}
_READERS = frozenset({"read", "grep", "find", "ls"})
_NO, _YES = ("false", "no", "off", "0", "none", "deny"), ("true", "yes", "on", "1", "allow")


@dataclass(frozen=True)
class Grant:
    tools: tuple[str, ...]
    listed: bool
    """Whether the file names what it allows. Without that it has every tool that it does not deny."""
    foreign: tuple[str, ...]
    """Tools that it allows and the catalog lacks."""
    narrowed: tuple[str, ...]
    """Tools that it allows in part, or only after asking, and so loses."""


def in_order(tools: set[str]) -> tuple[str, ...]:
    return tuple(filter(tools.__contains__, TOOLS))


def is_grant_key(key: str) -> bool:
    """Whether the key's whole meaning is carried over in `tools`."""
    return _kind(key) in ("allow", "deny") or plain_key(key) == "readonly"


def read_grant(agent: AgentFile) -> Grant:
    """Each key can only take away, so their order does not matter and a repeated key cannot widen."""
    tools, listed = set(TOOLS), False
    foreign: list[str] = []
    narrowed: list[str] = []
    limits = [(key, kind, value) for key, value in agent.entries if (kind := _kind(key))]
    if len(str(limits)) > _MAX_LENGTH:
        message = f"its tools and permissions are over the limit of {_MAX_LENGTH:,} characters"
        raise ProblemError(Problem(str(agent.path), None, message, "Shorten them."))
    for key, kind, value in limits:
        if isinstance(value, Unparsed) and (kind in ("rules", "hooks") or re.search(r":\s(?![^()\n]{0,80}\))", value)):
            remedy = 'Correct it, so that no limit is lost: indent with spaces, and put a `*` in "quotes".'
            raise ProblemError(Problem(str(agent.path), None, f"`{key}` is not valid YAML", remedy))
        if kind == "flag":
            tools -= _CHANGERS if _says_read_only(key, value) else set()
        elif kind == "hooks":
            guarded = _guarded(value) & tools
            narrowed += (f"{tool} (behind a hook)" for tool in in_order(guarded))
            tools -= guarded
        elif kind == "deny":
            tools -= _denied(value, narrowed)
        elif kind == "rules" or (isinstance(value, dict) and any(one is not None for one in value.values())):
            tools &= _by_rules(value, kind, foreign, narrowed)
            listed |= kind == "allow" and _only_allows(value)
        else:
            tools &= _allowed(list(value) if isinstance(value, dict) else value, foreign, narrowed)
            listed = True
    tools &= set(TOOLS) if listed else tools_of_host(agent.path)
    return Grant(in_order(tools), listed, tuple(dict.fromkeys(foreign)), tuple(dict.fromkeys(narrowed)))


def _kind(key: str) -> str | None:
    plain = plain_key(key)
    return next((kind for kind, pattern in _KINDS.items() if pattern.fullmatch(plain)), None)


def _says_read_only(key: str, value: Any) -> bool:
    word = plain_key(str(value))
    return word not in _NO if plain_key(key) == "readonly" else word.startswith(("plan", "readonly"))


def _allowed(value: Any, foreign: list[str], narrowed: list[str]) -> set[str]:
    whole: set[str] = set()
    everything: set[str] = set()
    partly: set[str] = set()
    denied: set[str] = set()
    for word in tool_words(value):
        named = tools_named(word.name)
        if word.negated:
            denied |= _implied(word)
        elif word.pattern and named:
            partly |= named
            narrowed.append(str(word))
        elif named:
            (everything if named == EVERY_TOOL else whole).update(named)
        elif word.name.lower() not in (*_NO, "tools"):
            foreign.append(str(word))
    return (whole | (everything - partly)) - denied


def _denied(value: Any, narrowed: list[str]) -> set[str]:
    words = list(tool_words(value))
    narrowed += (f"all but {word}" for word in words if word.pattern)
    return {tool for word in words for tool in _implied(word)}


def _implied(word: ToolWord) -> set[str]:
    """What denying `word` takes away: it may be a wildcard, and a guarded path must not be reached another way."""
    name = word.name.lower()
    if (named := tools_named(name)) == EVERY_TOOL:
        return set(TOOLS)
    if "*" in name or "?" in name:
        # Only OpenCode's patterns have `?`, and it has no tool named `write`.
        spellings = (*HOSTS["opencode"].tools.names.values(), "question", "ls", *(() if "?" in name else ["write"]))
        named |= {tool for one in spellings if fnmatchcase(one, name[:100]) for tool in tools_named(one)}
    if word.pattern and named & _WRITERS:
        named |= _WRITERS
    if word.pattern and "read" in named:
        named |= {"grep"}
    return {*named, "ls"} if "find" in named else set(named)


def _only_allows(rules: dict[str, Any]) -> bool:
    """Whether a `tools` map is a list in disguise: it holds one, or it switches nothing off."""
    if any(re.fullmatch(_ALLOWS, name.lower()) for name in rules):
        return True
    return not any(re.fullmatch(_DENIES, name.lower()) or str(rule).lower() in _NO for name, rule in rules.items())


def _allows(rule: Any) -> bool:
    if isinstance(rule, dict):
        return "*" in rule and all(str(inner).lower() in _YES for inner in rule.values())
    return str(rule).lower() in _YES


def _by_rules(rules: Any, kind: str, foreign: list[str], narrowed: list[str]) -> set[str]:
    """OpenCode's maps, where the last match wins and `edit` covers `write`, or a map of `allow` and `deny` lists."""
    if isinstance(rules, list) and all(isinstance(rule, str) for rule in rules):
        return _allowed(rules, foreign, narrowed)
    if isinstance(rules, list):
        return _by_rules(dict(_listed_rules(rules)), kind, foreign, narrowed)
    if not isinstance(rules, dict):
        return set(TOOLS) if rules is None or _allows(rules) else set()
    # OpenCode ignores a map that only switches tools on, but its author meant a limit.
    tools = set(_READERS) if kind == "allow" and _only_allows(rules) else set(TOOLS)
    for name, rule in rules.items():
        if re.fullmatch(_ALLOWS, name.lower()):
            tools = _allowed(rule, foreign, narrowed) if kind == "allow" else tools
        elif _allows(rule):
            tools |= tools_named(name)
            foreign += () if tools_named(name) or kind == "rules" else (str(ToolWord(name)),)
        elif gone := _implied(ToolWord(name)):
            tools -= gone | _WRITERS if gone & _WRITERS else gone
            tools -= {"ls"} if "read" in gone else set()
            if isinstance(rule, dict) or str(rule).lower() == "ask":
                narrowed.append(f"{name} ({'by pattern' if isinstance(rule, dict) else 'after asking'})")
                tools -= _implied(ToolWord(name, "...")) if isinstance(rule, dict) else set()
    lists = (rule for name, rule in rules.items() if re.fullmatch(f"{_DENIES}|ask", name.lower()))
    return tools.difference(*(_denied(rule, narrowed) for rule in lists))


def _listed_rules(rules: list[Any]) -> Iterator[tuple[str, Any]]:
    """OpenCode V2 lists `{action, resource, effect}`. Only what a rule takes away is read."""
    for rule in rules:
        if isinstance(rule, dict) and not _allows(rule.get("effect")):
            whole = rule.get("resource", "*") == "*"
            yield from ((str(rule["action"]), "deny" if whole else {}),) if "action" in rule else rule.items()


def _guarded(hooks: Any) -> set[str]:
    """The changing tools that a Claude Code hook may veto."""
    entries = hooks.get("PreToolUse") if isinstance(hooks, dict) else None
    hooks_listed = entries if isinstance(entries, list) else [entries]
    matchers = [str(hook.get("matcher") or "*") for hook in hooks_listed if isinstance(hook, dict)]
    return {tool for tool in _CHANGERS for matcher in matchers if matcher in ("*", ".*") or tool in matcher.lower()}
