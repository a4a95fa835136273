"""What OpenCode and its fork Kilo share: agent files in the syntax of V1, their rules, and commands."""

import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt

from persona_catalog.hosts import gains, syntax, workflow_files
from persona_catalog.hosts.agent_files import AgentFiles, Config, ConfigReader, Files, RuleMap
from persona_catalog.hosts.complement import complement, let_through
from persona_catalog.hosts.declaration import Delegation, Habits, Host, SkillUse, WorkflowFile, same_keys
from persona_catalog.hosts.dialects import YAML, Entries
from persona_catalog.hosts.native import Key, harmless
from persona_catalog.hosts.opencode_permission import as_permission
from persona_catalog.hosts.rules import NO_RULE, UNRULED, Rule, wider_rules
from persona_catalog.hosts.toolset import Toolset, is_on, mcp_parts, mcp_word
from persona_catalog.library.grant import READERS, Bounds, Grant

Answer = Literal["allow", "ask", "deny"]
Rules = list[tuple[str, Any]]

_NAMES = same_keys("read", "grep", "bash", "edit") | {
    "find": "glob",
    "write": "edit",
    "web_fetch": "webfetch",
    "web_search": "websearch",
}
_BUILT_IN = tuple(dict.fromkeys((*_NAMES.values(), "question", "task", "skill", "todowrite")))
_MISNAMED = dict.fromkeys(("write", "patch", "multiedit", "apply_patch"), "edit")
_COLOR = r"^(#[0-9a-fA-F]{6}|primary|secondary|accent|success|warning|error|info)$"
# In V1 `read` also opens the resources of every MCP server. Under the key `read`, this would replace a rule that the
# user's config has for the same agent. It comes first, so that other names which it matches are still denied.
_NO_RESOURCES: Entries = {"rea?": {"mcp:*": "deny"}}
_WHY_SO_LONG = "# These patterns deny every tool but this agent's own. An `allow` would override your own denials."
_MCP = re.compile(r"([\w-]+)_\*|([^_*?]+)_([\w-]+)")

_TOOLS = Toolset(
    _NAMES,
    aliases={"task": "delegation", "skill": "skills", "todowrite": "", "todoread": "", "lsp": ""},
    partial={"shell": "bash", "list": "ls", "question": "ask_user"},
    spell_other=lambda word: (parts := mcp_parts(word)) and "_".join(parts).replace(".", "_"),
    read_other=lambda name: (found := _MCP.fullmatch(name)) and mcp_word(found[1] or found[2], found[3]),
    unfolds={"edit": ("edit", "write")},
    stand_ins={"ls": "read"},
    conditional={"websearch": "if OpenCode's web search is switched on"},
    skill_tool="skill",
)


def _write(entries: Entries, prompt: str) -> str:
    """The file, with `permission` last. A list that shuts out all other tools is long, and says why."""
    rules = entries.get("permission")
    if rules is None:
        return YAML.write(entries, prompt)
    others = {name: value for name, value in entries.items() if name != "permission"}
    text = YAML.write(others | {"permission": rules}, prompt)
    if not isinstance(rules, dict) or "?" not in rules:
        return text
    if any(rule != "deny" and not isinstance(rule, dict) for rule in rules.values()):
        return text
    return text.replace("\npermission: ", f"\n{_WHY_SO_LONG}\npermission: ", 1)


def _write_grant(grant: Grant, skills: tuple[str, ...]) -> Entries:
    """The rules that deny all but a grant. None is an `allow`, which would override the user's own `deny`."""
    if "inherit" in grant:
        return {}
    names = {*_TOOLS.spell(grant), *(["shell"] if "bash" in grant else [])}  # V2's name for it
    if skills or "skills" in grant:
        names |= {"skill", "external_directory"}  # a skill's other files lie outside the project
    denied = (*(name for name in _BUILT_IN if name not in names), *complement(names))
    only_these = {"skill": dict.fromkeys(complement(set(skills)), "deny")} if skills else {}
    return {"permission": (_NO_RESOURCES if "read" in names else {}) | dict.fromkeys(denied, "deny") | only_these}


def _rules(keys: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each pattern of tools with its action, or with actions by argument. The last that matches wins."""
    switches = keys.get("tools")
    if isinstance(switches, dict):
        for name, value in switches.items():
            tool = "edit" if name in ("write", "patch", "multiedit") else name
            yield tool, "allow" if is_on(value) else "deny"
    yield from _by_pattern(keys.get("permission") or {})


def _by_pattern(rule: Any) -> Iterable[tuple[str, Any]]:
    """The entries of a map of rules. A lone action is the rule for `*`."""
    return rule.items() if isinstance(rule, dict) else [("*", rule)]


def _actions(name: str, rules: Rules) -> set[str]:
    """What may happen when a child calls this tool. With no rule, it is allowed."""
    actions, letters = {"allow"}, {*name, "*", "?"}
    for pattern, rule in rules:
        # The first test spares most of a complement's patterns from being compiled.
        if letters.issuperset(pattern) and fnmatchcase(name, pattern):
            for argument, action in _by_pattern(rule):
                if argument == "*":
                    actions.clear()
                actions.add(str(action))
    return actions


def may_call(name: str, keys: Mapping[str, Any]) -> bool:
    """Whether a file with these keys leaves its child any use of this tool."""
    return _actions(name, list(_rules(keys))) != {"deny"}


def read_grant(keys: Mapping[str, Any]) -> Bounds:
    """The least and the most that a file's rules grant."""
    rules = [rule for rule in _rules(keys) if rule not in _NO_RESOURCES.items()]
    actions = {name: _actions(name, rules) for name in (*_BUILT_IN, *_other_names(rules))}
    if "deny" in actions["skill"]:
        actions["skill"] = {"deny"}  # some skills are no power
    sure = [name for name in actions if actions[name] == {"allow"}]
    possible = [name for name in actions if actions[name] != {"deny"}]
    most = _TOOLS.read([name for name in possible if name != "*"]).most | Grant.of(_side_effects(possible, rules))
    return Bounds(_TOOLS.read(sure).least - _meant_away(keys, rules), most)


def _other_names(rules: Rules) -> set[str]:
    """The patterns for MCP and custom tools that a rule opens, or that no rule closes."""
    closed = {pattern for pattern, rule in rules if rule == "deny"}
    opened = {pattern for pattern, rule in rules if rule != "deny"}
    return {*let_through(closed), *opened} - {*_BUILT_IN, "shell", "write", "external_directory", "doom_loop"}


def _side_effects(possible: list[str], rules: Rules) -> Iterator[str]:
    """What the rules grant besides the tools that they name."""
    if "*" in possible:
        yield "tool:*"
        if _actions("server_tool", rules) != {"deny"}:
            yield "mcp:*"
    # `alpha_*` also takes the tools of a server named `alpha_x`, and an `allow` overrides the user's own `deny`.
    yield from (f"mcp:{name}" for name in possible if name.endswith("_*") and name != "*_*")
    yield from (f"set:permission.{pattern}=allow" for pattern, rule in rules if "allow" in str(rule))


def _meant_away(keys: Mapping[str, Any], rules: Rules) -> Grant:
    """What a file's author took for a limit though OpenCode does not, and servers that are allowed only in part."""
    limited = [name for name, rule in rules if rule != "allow" and name not in _BUILT_IN]
    away = _TOOLS.read([_MISNAMED.get(name.lower(), name.lower()) for name in limited if "*" not in name]).most
    servers = (name.removesuffix("_*") for name, rule in rules if name.endswith("_*") and rule == "allow")
    away |= Grant.of(f"mcp:{server}" for server in servers if any(name.startswith(f"{server}_") for name in limited))
    switches = keys.get("tools")
    if isinstance(switches, dict) and switches and all(map(is_on, switches.values())) and "*" not in dict(rules):
        allowed = _TOOLS.read([name for name, rule in rules if rule == "allow"]).most
        away |= _TOOLS.every - allowed - Grant.of(READERS)
    return away


def _wider_rules(name: str, old: gains.Power, new: gains.Power) -> Iterator[str]:
    """Each rule that lets more happen than before, and each that no longer holds."""
    before, after = _in_order(old.keys), _in_order(new.keys)
    for was, now in wider_rules(before, after):
        is_let_through = now.action == UNRULED and now != NO_RULE and (was.argument, was.action) == ("*", "deny")
        if was == NO_RULE or (now.action != UNRULED and now not in before and was in after):
            yield gains.given("permission", str(now))
        elif not is_let_through:
            yield gains.lifted("permission", str(was))
        elif now.tool == "skill":
            yield gains.given("skills", now.argument)
        elif now.tool == "external_directory" and (was.tool != "*" or all(rule.tool != "skill" for rule in after)):
            yield gains.lifted("permission", "external_directory:deny")
        # Any other name that a complement lets through shows in the grants, or comes with a skill.


def _in_order(keys: Mapping[str, Any]) -> list[Rule]:
    """A file's rules, one for each pattern. A complement is put as what it means: deny all, but for some names."""
    rules = [Rule(tool, argument, str(action)) for tool, rule in _rules(keys) for argument, action in _by_pattern(rule)]
    if any(rule.action != "deny" for rule in rules):
        return rules
    tools = [rule.tool for rule in rules if rule.argument == "*"]
    if (names := _all_but(tools)) is None:
        return rules
    skills = [rule.argument for rule in rules if rule.tool == "skill"]
    chosen = _all_but(skills) if "skill" in names else None
    opened = [Rule(name, "*", UNRULED) for name in names if name != "skill" or chosen is None]
    opened += (Rule("skill", skill, UNRULED) for skill in chosen or ())
    by_argument = [rule for rule in rules if rule.argument != "*" and (rule.tool != "skill" or chosen is None)]
    return [Rule("*", "*", "deny"), *opened, *by_argument]


def _all_but(denied: list[str]) -> list[str] | None:
    """The names that a complement lets through; None if the patterns are not exactly a complement."""
    names = let_through(denied)
    patterns = set(complement(names))
    if names == ["*"] or not patterns <= set(denied) <= patterns.union(_BUILT_IN).difference(names):
        return None
    return names


def _wider_mode(name: str, old: gains.Power, new: gains.Power) -> Iterator[str]:
    """Any change of mode, unless it was `all`.

    The model starts a subagent and the user a primary, so neither is less.
    """
    if old.keys.get(name, "all") != "all":
        yield gains.given(name, new.keys.get(name, "all"))


def _more_steps(name: str, old: gains.Power, new: gains.Power) -> Iterable[str]:
    """A higher limit under either name. `maxSteps` is the older one, and counts only without `steps`."""
    before, after = (
        gains.Power(keys={"steps": side.keys.get("steps", side.keys.get("maxSteps"))}) for side in (old, new)
    )
    return gains.at_most()("steps", before, after)


def _config_reader(host: Host, files: Files) -> ConfigReader:
    from persona_catalog.hosts.opencode_config import OpenCodeConfig

    return OpenCodeConfig(host, files)


def _write_thinking(level: str, model: str | None) -> Entries:
    """The key for a level. A variant counts only with a model, and V2 refuses a child whose model lacks it."""
    return {"variant" if model else "reasoningEffort": level} if level in ("low", "medium", "high") else {}


def agent_files(*config_names: str) -> AgentFiles:
    """How the agents are read, given the names of the host's config files."""
    return AgentFiles(
        config=Config(config_names, _config_reader, in_project=True),
        rules=RuleMap("permission", as_permission, ignored_in={"shell": "1"}),
        passes_keys_on=True,
    )


def ways(name: str, reserved: str = "") -> tuple[WorkflowFile, ...]:
    """A workflow's files. Whatever starts with a slash runs the request's inline commands, a skill included."""
    caveat = f"after a slash command, {name} runs any !`command` in the request; ask for the skill to keep it as text"
    return (
        WorkflowFile("skills", "{}/SKILL.md", "Load the skill {} for:", workflow_files.OPENCODE_SKILL),
        WorkflowFile(
            "commands",
            "{}.md",
            "/{}",
            workflow_files.OPENCODE_COMMAND,
            caveat=caveat,
            runs_request=True,
            nests="/",
            reserved=reserved,
        ),
    )


BUILT_IN_AGENTS = ("build", "plan", "general", "explore", "title", "summary", "compaction")
DIALECT = YAML._replace(write=_write)
TASK = Delegation("task", "subagent_type", "prompt", ("description",))

# A `Host` that lacks only its names, its folders and the parts above.
host = partial(
    Host,
    keys={"description": "description", "tools": "permission", "model": "model", "thinking": "variant"},
    native={
        "permission": Key("grant", Answer | dict[str, Answer | dict[str, Answer]], _wider_rules),
        "tools": Key("grant", dict[str, bool], _wider_rules),
        "mode": Key("limit", Literal["subagent", "primary", "all"], _wider_mode),
        "steps": Key("limit", PositiveInt, _more_steps),
        "maxSteps": Key("limit", PositiveInt, _more_steps),
        **harmless("color", Annotated[str, Field(pattern=_COLOR)]),  # any other stops OpenCode from starting
        **harmless("thinking", dict[str, Annotated[int | str, Field(union_mode="left_to_right")]]),
        **harmless("hidden", bool),  # from the user's menu only
        **harmless("temperature top_p", float),
        **harmless("model variant reasoningEffort reasoningSummary textVerbosity"),
    },
    extras=lambda grant: {"mode": "subagent"},
    tools=_TOOLS,
    write_grant=_write_grant,
    needs_provider=True,
    write_thinking=_write_thinking,
    skill_use=SkillUse("/{}"),
    habits=Habits(command_folders=("commands", "command")),
    syntax=syntax.OPENCODE,
    command_keys={"agent": Key("power", str), **harmless("subtask", bool), **harmless("model")},
)
