"""Joining OpenCode's permission rules into one map."""

from functools import reduce
from typing import Any

from persona_catalog.hosts.agent_files import Keys

_V2_NAMES = {"shell": "bash", "subagent": "task"}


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
    return reduce(laid_over, layers, Keys())


def laid_over(below: Keys, above: Keys) -> Keys:
    """One map that means what two do, given that the last matching rule wins."""
    if isinstance(above.get("*"), str):
        return above
    rules = {tool: rule for tool, rule in below.items() if tool not in above}
    for tool, rule in above.items():
        under = below[tool] if tool in below and "*" not in list(below)[list(below).index(tool) + 1 :] else {}
        under = under if isinstance(under, dict) else {"*": under}
        rules[tool] = {key: under[key] for key in under if key not in rule} | rule if isinstance(rule, dict) else rule
    return rules
