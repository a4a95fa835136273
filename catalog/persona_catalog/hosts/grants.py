"""What a persona's tools come to on a host, and whether the host keeps them as a limit."""

from functools import lru_cache

from persona_catalog.hosts.declaration import Grant, Host
from persona_catalog.library.tools import ACCESS_LEVELS, TOOLS, access_of, in_order

_CHANGE_THINGS = ("bash", "edit", "write")


@lru_cache(maxsize=4096)
def grant_for(host: Host, wanted: tuple[str, ...]) -> Grant:
    """`wanted` holds catalog tools and `ext:` or `mcp:` selectors."""
    toolset = host.tools
    selected = {word: found for word in wanted if word not in TOOLS and (found := toolset.selector(word))}
    asked = {toolset.names[tool] for tool in wanted if tool in toolset.names}
    given = _given(host, wanted, asked) if asked or selected or not toolset.when_empty else toolset.when_empty
    covered = [tool for tool, stand_in in toolset.stand_ins.items() if tool in wanted and stand_in in given]
    tools = (*in_order((*given, *covered)), *selected)
    names = dict.fromkeys(toolset.names[tool] for tool in given)
    seen = [tool for name in names for tool in toolset.unfolds.get(name, (name,))]
    unasked = [tool for name in names if name not in asked for tool in toolset.unfolds.get(name, (name,))]
    bundled = [tool for tool in given if tool not in wanted and toolset.names[tool] in asked]
    spelt = tuple(dict.fromkeys([*names, *(spelling for spelling, _ in selected.values())]))

    def shown(*found: str) -> tuple[str, ...]:
        return tuple(tool for tool in dict.fromkeys(found) if tool not in toolset.hides(spelt))

    return Grant(
        names=spelt,
        tools=tools,
        host_tools=shown(*seen, *(tool for _, tool in selected.values()), *toolset.always),
        missing=tuple(word for word in wanted if word not in tools),
        added=shown(*bundled, *unasked, *toolset.always),
        fault=_fault(host, wanted, tools),
    )


def _given(host: Host, wanted: tuple[str, ...], asked: set[str]) -> tuple[str, ...]:
    names, enforces = host.tools.names, host.tools.enforces
    if enforces == "tools":
        return in_order(tool for tool, name in names.items() if name in asked)
    if enforces == "read-only" and access_of(wanted) == "read-only":
        return in_order(tool for tool in names if tool not in _CHANGE_THINGS)
    return in_order(names)


def _fault(host: Host, wanted: tuple[str, ...], tools: tuple[str, ...]) -> str:
    limit, real = access_of(wanted), access_of(tools)
    if ACCESS_LEVELS.index(real) <= ACCESS_LEVELS.index(limit):
        return ""
    cause = {
        "tools": "reads an empty list of tools as its default ones",
        "read-only": "has no limit between read-only and everything",
        "nothing": "cannot limit an agent's tools",
    }[host.tools.enforces]
    return f"{host.name} {cause}, so this {limit} persona would get {real} access"
