"""Which host a file was written for: by its folder or its name, else by its keys, else by the files around it."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.declaration import Host
from persona_catalog.hosts.native import check_keys
from persona_catalog.hosts.toolset import names_in
from persona_catalog.library.document import InvalidError
from persona_catalog.library.folder import read_limited
from persona_catalog.sources.agents.finding import AGENT_FOLDERS, host_folder
from persona_catalog.sources.agents.tool_lists import is_known

# Where nothing tells: most agents are Claude Code's, and among Pi's extensions the example adds nothing to a list.
_FIRST = ("claude-code", "pi-example")
_BESIDE_AGENTS = {
    ".claude-plugin": "claude-code",
    ".cursor-plugin": "cursor",
    "gemini-extension.json": "gemini",
    "opencode.json": "opencode",
    "opencode.jsonc": "opencode",
}
_PI_PACKAGES = {b"tintinweb/pi-subagents": "pi-tintinweb", b":pi-subagents": "pi-nicobailon", b"henyo-pi": "pi-henyo"}


def likeliest_hosts(path: Path, keys: Mapping[str, Any], siblings: Callable[[], Counter[str]]) -> list[Host]:
    """All that fit the file best, the one to take first. `siblings` gives the scores of its folder's other files."""
    tied = _by_path(path)
    tied = _best(tied, scores(keys)) if tied[1:] else tied
    tied = _best(tied, _by_surroundings(path)) if tied[1:] else tied
    tied = _best(tied, siblings()) if tied[1:] else tied
    return [HOSTS[host] for host in (*(host for host in _FIRST if host in tied), *tied)]


def scores(keys: Mapping[str, Any]) -> Counter[str]:
    spelt = {key.lower() if key.istitle() or key.isupper() else key: value for key, value in keys.items()}
    return Counter({host.id: _score(host, spelt) for host in HOSTS.values()})


def _best(hosts: list[str], score: Counter[str]) -> list[str]:
    top = max(score[host] for host in hosts)
    return [host for host in hosts if score[host] == top]


def _by_path(path: Path) -> list[str]:
    name = path.name.lower()
    fitting = [host.id for host in HOSTS.values() if (host.suffix == ".toml") == name.endswith(".toml")]
    owners, below = host_folder(path)
    if below and below[0] in AGENT_FOLDERS and (owners := [host for host in owners if host in fitting]):
        return owners
    return ["copilot"] if name.endswith((".agent.md", ".chatmode.md")) else fitting


def _score(host: Host, keys: Mapping[str, Any]) -> int:
    """One for each key, tool and model that the host would understand."""
    score = sum(_is_valid(host, key, value) for key, value in keys.items())
    if _is_valid(host, "tools", tools := keys.get("tools")) and not isinstance(tools, dict):
        score += sum(is_known(host, name) for name in names_in(tools)[:200])
    if isinstance(model := keys.get("model"), str):
        score += host.model_id(model) == model and (host.vendor is None) == ("/" in model)
    return score + ("name" not in keys and "name" not in host.keys)


def _is_valid(host: Host, key: str, value: Any) -> bool:
    if key not in host.native or key == "name" or value is None:
        return False
    with suppress(InvalidError):
        return bool(check_keys(host.native, {key: value}))
    return isinstance(value, str | list) and key == "tools" and host.keys.get("tools") == key


def _by_surroundings(path: Path) -> Counter[str]:
    home = next((folder.parent for folder in path.parents if folder.name.lower() in AGENT_FOLDERS), path.parent)
    found = Counter(host for name, host in _BESIDE_AGENTS.items() if (home / name).exists())
    found.update(host for host in HOSTS if host in (home.name.lower(), path.parent.name.lower()))
    if (home / "settings.json").is_file():
        settings = read_limited(home / "settings.json")
        found.update(host for package, host in _PI_PACKAGES.items() if package in settings)
    return found
