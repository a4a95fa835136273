"""Agents, and limits on agents, that stand in a host's config: OpenCode's `opencode.json`, Codex's `config.toml`."""

import os
import re
from functools import lru_cache, reduce
from pathlib import Path
from typing import Any

from persona_catalog.config.jsonc import parse_jsonc
from persona_catalog.library.document import decode
from persona_catalog.library.folder import read_limited
from persona_catalog.library.frontmatter import split_frontmatter
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.sources.agents.finding import AGENT_FOLDERS, OPENCODE_CONFIGS
from persona_catalog.sources.agents.frontmatter import read_toml

Keys = dict[str, Any]

# An agent that is named like one of OpenCode's own starts from that one's rules, and loses them under another name.
_BUILT_IN: dict[str, Keys] = {
    "plan": {"edit": "deny"},
    "explore": {"*": "deny"}
    | dict.fromkeys(("grep", "glob", "list", "bash", "webfetch", "websearch", "read"), "allow"),
    "general": {"todowrite": "deny"},
    **{name: {"*": "deny"} for name in ("compaction", "title", "summary")},
}
_V2_NAMES = {"shell": "bash", "subagent": "task"}


def read_text(path: Path) -> str:
    if not path.is_file():
        raise ProblemError(Problem(str(path), None, f"{path.name} is missing, or is not a file", "Check the path."))
    return decode(read_limited(path), str(path))


def opencode_agents(config: Path) -> dict[str, Keys]:
    data = _json(config)
    return {name: keys for section in ("agent", "agents") for name, keys in _tables(data.get(section)).items()}


def opencode_file(config: Path, name: str) -> Path | None:
    """The Markdown file that a config's entry adds to."""
    folders = (root / folder for root in (config.parent, config.parent / ".opencode") for folder in ("agents", "agent"))
    return next((file for folder in folders if (file := folder / f"{name}.md").is_file()), None)


def opencode_keys(path: Path, name: str, own: Keys | None) -> Keys:
    """All that OpenCode makes an agent of: its built-in namesake, the project's config, then `own` from its file."""
    folder = next((above.parent for above in path.parents if above.name in AGENT_FOLDERS), path.parent)
    folder = path.parent if path.name in OPENCODE_CONFIGS else folder
    project = folder.parent if folder.name == ".opencode" else folder
    configs = [root / file for root in (project, project / ".opencode") for file in OPENCODE_CONFIGS]
    configs = [config for config in configs if config.is_file()]
    shared = [rules for config in configs if _limits(rules := _rules(_json(config)))]
    name = path.relative_to(folder).with_suffix("").as_posix().partition("/")[2] or name if own is not None else name
    entries = [_with_prompt(keys, config) for config in configs if (keys := opencode_agents(config).get(name))]
    layers = [keys for keys in (*entries, own) if keys]
    inherited = [rules for rules in (_BUILT_IN.get(name), *shared) if rules]
    if not layers[1:] and not inherited:
        return layers[0] if layers else {}
    rules = reduce(_laid_over, [*inherited, *map(_rules, layers)], {})
    both = any({"permission", "permissions"} <= keys.keys() for keys in layers)
    used = ("tools", "permission") if both else ("tools", "permission", "permissions")
    merged = {key: value for keys in layers for key, value in keys.items() if key not in used}
    return merged | ({"permission": rules} if rules else {})


def _json(config: Path) -> Keys:
    try:
        return _parsed(read_text(config))
    except ProblemError as error:
        raise _named(config, error) from None


@lru_cache(maxsize=8)
def _parsed(text: str) -> Keys:
    """Each of a project's agents asks for its config."""
    data = parse_jsonc(text, "").data
    return data if isinstance(data, dict) else {}


def _tables(section: Any) -> dict[str, Keys]:
    return {name: keys for name, keys in section.items() if isinstance(keys, dict)} if isinstance(section, dict) else {}


def _rules(keys: Keys) -> Keys:
    """`permission`, with the older `tools` switches put first, as OpenCode does."""
    tools, rules = keys.get("tools", {}), as_permission(keys.get("permission", keys.get("permissions", {})))
    rules = {"*": rules} if rules in ("allow", "ask", "deny") else rules
    if not isinstance(tools, dict) or not isinstance(rules, dict):
        remedy = "Make it a mapping of tools to rules, and check its indentation."
        raise ProblemError(Problem("", None, "`permission` or `tools` is not a mapping", remedy))
    switched = {
        "edit" if tool in ("write", "patch") else tool: "allow" if str(on).lower() == "true" else "deny"
        for tool, on in tools.items()
    }
    return switched | rules


def as_permission(rules: Any) -> Any:
    """V2's list of rules as V1's map, which both read. What a map cannot say is returned as it is."""
    if not isinstance(rules, list):
        return rules
    layers: list[Keys] = []
    for rule in rules:
        if not isinstance(rule, dict) or {*rule, "resource"} != {"action", "resource", "effect"}:
            return rules
        tool, pattern = _V2_NAMES.get(str(rule["action"]), str(rule["action"])), str(rule.get("resource", "*"))
        if "*" in tool and pattern not in ("*", "**"):
            return rules
        layers.append({tool: rule["effect"] if pattern in ("*", "**") else {pattern: rule["effect"]}})
    return reduce(_laid_over, layers, Keys())


def _limits(rules: Any) -> bool:
    return any(map(_limits, rules.values())) if isinstance(rules, dict) else rules != "allow"


def _laid_over(below: Keys, above: Keys) -> Keys:
    """One map that means what two do, given that the last matching rule wins."""
    if isinstance(above.get("*"), str):
        return above
    rules = {tool: rule for tool, rule in below.items() if tool not in above}
    for tool, rule in above.items():
        under = below[tool] if tool in below and "*" not in list(below)[list(below).index(tool) + 1 :] else {}
        under = under if isinstance(under, dict) else {"*": under}
        rules[tool] = {key: under[key] for key in under if key not in rule} | rule if isinstance(rule, dict) else rule
    return rules


def _with_prompt(keys: Keys, config: Path) -> Keys:
    """`{file:PATH}` stands for that file's text. Only the project's own Markdown or text is taken, never a key file."""
    project = config.parent.parent if config.parent.name == ".opencode" else config.parent

    def included(match: re.Match[str]) -> str:
        file = _within(project, config.parent / match[1], (".md", ".txt"))
        parts = split_frontmatter(text := read_text(file))
        return parts.body if parts else text.strip()

    prompt = keys.get("prompt")
    return keys | {"prompt": re.sub(r"\{file:([^{}\n]+)\}", included, prompt)} if isinstance(prompt, str) else keys


def codex_roles(config: Path) -> dict[str, Keys]:
    """The roles that have a file. The rest of the config is the parent's."""
    try:
        roles = _tables(read_toml(read_text(config), str(config)).get("agents"))
    except ProblemError as error:
        raise _named(config, error) from None
    return {name: role for name, role in roles.items() if isinstance(role.get("config_file"), str)}


def codex_role_file(config: Path, role: Keys) -> Path:
    return _within(config.parent.parent, config.parent / role["config_file"], (".toml",))


def codex_role_keys(name: str, role: Keys) -> Keys:
    return {"name": name} | {key: value for key, value in role.items() if key != "config_file"}


def codex_roles_of(path: Path) -> list[Keys]:
    """What the config beside a role's file, or above its folder, says of it."""
    configs = [config for folder in path.parents[:2] if (config := folder / "config.toml").is_file()]
    return [
        codex_role_keys(name, role)
        for config in configs
        for name, role in codex_roles(config).items()
        if os.path.realpath(config.parent / role["config_file"]) == os.path.realpath(path)
    ]


def _within(project: Path, file: Path, suffixes: tuple[str, ...]) -> Path:
    real = Path(os.path.realpath(file))
    if not real.is_relative_to(os.path.realpath(project)) or real.suffix.lower() not in suffixes or "~" in file.parts:
        message = f"it names {file.name}, which is not a {' or '.join(suffixes)} file inside the project"
        raise ProblemError(Problem("", None, message, "Move the file into the project, or write its text in place."))
    return file


def _named(config: Path, error: ProblemError) -> ProblemError:
    """The fault may be reported for an agent's file, so it says whose line is meant."""
    first = error.problems[0]
    place = f"{config.name}, line {first.line}" if first.line else config.name
    return ProblemError(Problem(first.path, None, f"{place}: {first.message}", first.remedy))
