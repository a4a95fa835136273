"""Which host a file was written for: by its folder or its name, else by its keys, else by the files around it."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.agent_files import AGENT_FOLDERS
from persona_catalog.hosts.declaration import Host
from persona_catalog.hosts.native import check_keys
from persona_catalog.hosts.toolset import names_in
from persona_catalog.library.document import InvalidError
from persona_catalog.library.folder import read_limited
from persona_catalog.sources.agents.candidates import extension_of, host_folder, hosts_with, mark_of
from persona_catalog.sources.agents.tool_lists import is_known

_HOSTS_KEYS = {"model", *(key for host in HOSTS.values() for key in host.native)} - {"name"}


def likeliest_hosts(path: Path, keys: Mapping[str, Any], siblings: Callable[[], Counter[str]]) -> list[Host]:
    """The hosts that fit a file best, the one to take first. `siblings` scores its folder's other files."""
    tied = [host.id for host in hosts_by_path(path)]
    if len(tied) > 1:
        tied = _best(tied, scores(keys))
    if len(tied) > 1:
        tied = _best(tied, _by_surroundings(path))
    if len(tied) > 1:
        tied = _best(tied, siblings())
    hosts = [HOSTS[host] for host in tied]
    likeliest = max(hosts, key=lambda host: host.agent_files.likelihood)
    return [likeliest, *hosts] if likeliest.agent_files.likelihood else hosts


def hosts_by_path(path: Path) -> list[Host]:
    """The hosts whose agent a file may be, going by its folder and its suffix alone."""
    fitting = hosts_with(extension_of(path.name))
    owners, below = host_folder(path)
    in_folder = [host for host in fitting if host.id in owners]
    if in_folder and below and below[0] in AGENT_FOLDERS:
        return in_folder
    mark = mark_of(path)
    return [host for host in fitting if not mark or mark in host.suffixes]


def owner_among(hosts: Sequence[Host], path: Path) -> Host:
    """The one of `hosts` in whose folder a file lies, or else the first."""
    owners, _ = host_folder(path)
    return next((host for host in hosts if host.id in owners), hosts[0])


def scores(keys: Mapping[str, Any]) -> Counter[str]:
    """For each host, one for each key, tool and model of a file that it would understand."""
    spelt = {key.lower() if key.istitle() or key.isupper() else key: value for key, value in keys.items()}
    total = Counter(host.id for host in HOSTS.values() if "name" not in spelt and "name" not in host.keys)
    for key, value in spelt.items():
        if key in _HOSTS_KEYS:
            total.update(_key_scores(key, json.dumps(value, default=str)))
    return total


def _best(hosts: list[str], score: Counter[str]) -> list[str]:
    top = max(score[host] for host in hosts)
    return [host for host in hosts if score[host] == top]


@lru_cache(maxsize=1024)
def _key_scores(key: str, as_json: str) -> Mapping[str, int]:
    """Each host's score for one key. It is cached, since a collection's files repeat a few models and tool lists."""
    value = json.loads(as_json)
    return {host.id: _score(host, key, value) for host in HOSTS.values()}


def _score(host: Host, key: str, value: Any) -> int:
    """How well a host would understand one key: a point if it is valid, and one for each tool or model it knows."""
    score = int(_is_valid(host, key, value))
    if key == "tools" and score and not isinstance(value, dict):
        score += sum(is_known(host, name) for name in names_in(value)[:200])
    if key == "model" and isinstance(value, str):
        names_provider = "/" in value
        needs_provider = host.vendor is None
        if host.model_id(value) == value and names_provider == needs_provider:
            score += 1
    return score


def _is_valid(host: Host, key: str, value: Any) -> bool:
    if key not in host.native or value is None:
        return False
    with suppress(InvalidError):
        return bool(check_keys(host.native, {key: value}))
    return isinstance(value, str | list) and key == "tools" and host.keys.get("tools") == key


def _by_surroundings(path: Path) -> Counter[str]:
    """How many things beside a file's `agents` folder point to each host."""
    home = next((folder.parent for folder in path.parents if folder.name.lower() in AGENT_FOLDERS), path.parent)
    settings = read_limited(home / "settings.json") if (home / "settings.json").is_file() else b""
    found = Counter[str]()
    for host in HOSTS.values():
        files = host.agent_files
        found[host.id] = sum((home / name).exists() for name in (*files.beside, *host.project_configs))
        if host.id in (home.name.lower(), path.parent.name.lower()):
            found[host.id] += 1
        if files.in_settings and files.in_settings.encode() in settings:
            found[host.id] += 1
    return found
