"""The agents that a file holds, each with its host, its keys as written, and its prompt."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.agent_files import AGENT_FOLDERS, ConfigEntry, ConfigReader, Keys
from persona_catalog.hosts.declaration import Host
from persona_catalog.library.frontmatter import split_frontmatter
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.sources.agents.candidates import (
    Candidate,
    NotAnAgentError,
    check_is_agent,
    extension_of,
    path_hint,
    unmarked_stem,
)
from persona_catalog.sources.agents.configs import ConfigFiles, read_text
from persona_catalog.sources.agents.frontmatter import (
    check_no_frontmatter,
    check_slips,
    plain_key,
    read_head,
    read_toml,
)
from persona_catalog.sources.agents.host_guess import hosts_by_path, likeliest_hosts, owner_among, scores
from persona_catalog.sources.tree import Tree

_PROMPT_KEYS = (
    *(plain_key(host.agent_files.prompt_key) for host in HOSTS.values() if host.agent_files.prompt_key),
    *("systemprompt", "prompt", "system", "instructions"),
)
_MAX_SIBLINGS = 20


@dataclass(frozen=True)
class Original:
    """One agent as its own host has it. `keys` are without the name, the description and the prompt."""

    file: Path
    host: Host
    name: str
    description: str
    keys: dict[str, Any]
    prompt: str
    entry: str = ""
    """Its name in a config that holds several agents."""
    as_likely: tuple[Host, ...] = ()
    """The hosts that fit the file as well as `host` does."""
    body_line: int = 1


class Originals:
    """Reads the agents of one source. `told` is the host that the user named."""

    def __init__(self, tree: Tree, told: Host | None = None) -> None:
        self.told = told
        self.files = ConfigFiles(tree)
        self.folders: dict[tuple[Path, str], Counter[str]] = {}
        self.seen: set[tuple[str, str]] = set()

    def is_new(self, original: Original) -> bool:
        """Whether this agent is met for the first time. Both a config and the agent's own file may lead to it."""
        key = os.path.realpath(original.file), original.name
        is_new = key not in self.seen
        self.seen.add(key)
        return is_new

    def within(self, candidate: Candidate, host: Host | None = None) -> Iterator[Callable[[], Original]]:
        """A function that reads each agent of a file. They are separate, so that one's fault costs no other."""
        path = candidate.absolute
        path.stat()  # raises the reason why a file cannot be reached
        if path.is_dir():
            raise ProblemError(Problem(str(path), None, "cannot read the folder", "Check its permissions."))
        if not path.is_file():
            raise NotAnAgentError("not a regular file")
        if configured := [each for each in HOSTS.values() if path.name in each.config_names]:
            owner = owner_among(configured, path)
            yield from (partial(self._entry, owner, entry) for entry in self._reader(owner).entries_in(path))
        elif extension_of(path.name) == ".toml":
            path_hint(candidate)
            owner = owner_among(hosts_by_path(path), path)
            entries = self._reader(owner).entries_for(path) if owner.config_names else []
            yield from (partial(self._toml, owner, path, entry) for entry in entries)
            if not entries:
                yield partial(self._toml, owner, path, None)
        else:
            yield partial(self._markdown, candidate, self.told or host)

    def _reader(self, host: Host) -> ConfigReader:
        assert host.agent_files.config
        return host.agent_files.config.reader(host, self.files)

    def _with_config(self, host: Host, file: Path, own: Keys, entry: ConfigEntry | None) -> Keys:
        """A file's own keys, with those that its host's config adds."""
        return self._reader(host).keys_of(file, own, entry) if host.config_names else own

    def _entry(self, host: Host, entry: ConfigEntry) -> Original:
        """The agent that an entry of a host's config defines, or points to."""
        file = self._reader(host).file_of(entry)
        if file and host.suffix.endswith(".toml"):
            return self._toml(host, file, entry)
        if file:
            return self._markdown(Candidate(file, file.parent, True), host)
        keys = self._with_config(host, entry.config, {}, entry)
        if not _text(keys, *_PROMPT_KEYS):
            raise NotAnAgentError(f"not an agent: `{entry.name}` has settings, but no prompt")
        return _original(entry.config, [host], {"name": entry.name} | keys, "", entry.name)

    def _toml(self, host: Host, path: Path, entry: ConfigEntry | None) -> Original:
        """The agent in a TOML file. `entry` is the config's entry that names the file, if any."""
        own = read_toml(read_text(path), str(path))
        prompt_key = host.agent_files.prompt_key
        if not entry and prompt_key not in own:
            raise NotAnAgentError(f"not an agent: it has no `{prompt_key}`")
        return _original(path, [host], self._with_config(host, path, own, entry), "")

    def _markdown(self, candidate: Candidate, told: Host | None) -> Original:
        """The agent in a file that has frontmatter and a body."""
        hint = path_hint(candidate)
        path = candidate.absolute
        text = read_text(path)
        parts = split_frontmatter(text)
        entries = read_head(parts, str(path)) if parts else []
        if not entries and (hint == "agents" or text.lstrip().startswith("---") or not candidate.root_named):
            check_no_frontmatter(text, str(path))
        # A marked file needs no frontmatter, so a link's name alone would publish whatever it leads to.
        if not (_is_marked(path) and _is_marked(path.resolve())):
            try:
                check_is_agent({plain_key(key): value for key, value in entries}, hint)
            except NotAnAgentError:
                told = self._host_that_names(path, told)
                if not told:
                    raise
        if parts:
            check_slips(parts, entries, str(path))
        hosts = [told] if told else likeliest_hosts(path, dict(entries), partial(self._siblings, path))
        keys = self._with_config(hosts[0], path, dict(entries), None)
        original = _original(path, hosts, keys, parts.body if parts else text.strip())
        return replace(original, body_line=parts.body_line) if parts else original

    def _host_that_names(self, path: Path, told: Host | None) -> Host | None:
        """The host whose config makes an agent of a file that lacks an agent's keys.

        A link counts only if it leads to the same name in a like-named folder. Any other could publish any file.
        """
        is_among_agents = any(folder.name in AGENT_FOLDERS for folder in path.parents)
        if not is_among_agents or path.resolve().parts[-2:] != path.parts[-2:]:
            return None
        hosts = [told] if told else hosts_by_path(path)
        for host in hosts:
            with suppress(ProblemError):  # a config that cannot be read is reported by itself
                if host.config_names and self._reader(host).entries_for(path):
                    return host
        return None

    def _siblings(self, path: Path) -> Counter[str]:
        """How well the first files of its kind in a file's folder fit each host."""
        folder = path.parent
        extension = extension_of(path.name)
        if (folder, extension) not in self.folders:
            self.folders[folder, extension] = total = Counter[str]()
            for file in islice(sorted(folder.glob(f"*{extension}")), _MAX_SIBLINGS):
                with suppress(OSError, ProblemError):
                    if parts := split_frontmatter(read_text(file)):
                        total.update(scores(dict(read_head(parts, ""))))
        return self.folders[folder, extension]


def _original(file: Path, hosts: list[Host], keys: dict[str, Any], body: str, entry: str = "") -> Original:
    """An agent of the first of `hosts`, with its name, description and prompt taken out of `keys`."""
    prompt = body or _text(keys, *_PROMPT_KEYS).replace("\r\n", "\n").rstrip().lstrip("\n")
    if not prompt or re.fullmatch(r"\{file:.*\}", prompt):
        raise ProblemError(Problem(str(file), None, "the prompt is empty", "Write it in the file itself."))
    if re.search("[\ud800-\udfff]", json.dumps(keys, ensure_ascii=False, default=str)):
        raise ProblemError(Problem(str(file), None, "it holds half of an escaped character", "Mend the `\\u` escape."))
    prompt_keys = ("prompt",) if body else _PROMPT_KEYS
    used = ("name", "description", *prompt_keys)
    rest = {key: value for key, value in keys.items() if plain_key(key) not in used or isinstance(value, dict)}
    name = " ".join(_text(keys, "name").split())
    description = " ".join(_text(keys, "description").split())
    return Original(
        file,
        hosts[0],
        name or os.fsencode(unmarked_stem(file)).decode(errors="replace"),
        description,
        rest,
        prompt,
        entry,
        tuple(hosts[1:]),
    )


def _text(keys: dict[str, Any], *wanted: str) -> str:
    """The first text that is not blank under any of the `wanted` plain keys."""
    texts = (value for key, value in keys.items() if plain_key(key) in wanted and isinstance(value, str))
    return next((str(text) for text in texts if text.strip()), "")


def _is_marked(path: Path) -> bool:
    """Whether a file's name has a suffix such as `.agent.md`."""
    return unmarked_stem(path) != path.stem
