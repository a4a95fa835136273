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
from persona_catalog.hosts.declaration import Host
from persona_catalog.library.frontmatter import split_frontmatter
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.sources.agents import configs
from persona_catalog.sources.agents.finding import (
    OPENCODE_CONFIGS,
    Candidate,
    NotAnAgentError,
    check_is_agent,
    place_of,
)
from persona_catalog.sources.agents.frontmatter import (
    check_no_frontmatter,
    check_slips,
    plain_key,
    read_head,
    read_toml,
)
from persona_catalog.sources.agents.whose import likeliest_hosts, scores

_PROMPT_KEYS = ("developerinstructions", "systemprompt", "prompt", "system", "instructions")
_MAX_SIBLINGS = 20


@dataclass(frozen=True)
class Original:
    """`keys` are without the name, the description and the prompt."""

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
    """Reads the files of one import. `told` is the host that the user named."""

    def __init__(self, told: Host | None = None) -> None:
        self.told = told
        self.folders: dict[Path, Counter[str]] = {}
        self.seen: set[tuple[str, str]] = set()

    def is_new(self, original: Original) -> bool:
        """A config and the file that it names are one agent."""
        key = os.path.realpath(original.file), original.name
        is_new = key not in self.seen
        self.seen.add(key)
        return is_new

    def within(self, candidate: Candidate, host: Host | None = None) -> Iterator[Callable[[], Original]]:
        """A way to read each agent, so that one's fault costs no other."""
        path = candidate.absolute
        path.stat()
        if path.is_dir():
            raise ProblemError(Problem(str(path), None, "cannot read the folder", "Check its permissions."))
        if not path.is_file():
            raise NotAnAgentError("not a regular file")
        if path.name in OPENCODE_CONFIGS:
            yield from (partial(self._opencode_entry, path, name) for name in configs.opencode_agents(path))
        elif path.name == "config.toml":
            # Other programs have a config.toml, which need not be one that we can read.
            roles = configs.codex_roles(path) if "config_file" in configs.read_text(path) else {}
            yield from (partial(self._codex_role, path, *role) for role in roles.items())
        elif path.suffix.lower() == ".toml":
            place_of(candidate)
            yield from (partial(self._codex, path, role) for role in configs.codex_roles_of(path) or [{}])
        else:
            yield partial(self._markdown, candidate, self.told or host)

    def _opencode_entry(self, config: Path, name: str) -> Original:
        if file := configs.opencode_file(config, name):
            return self._markdown(Candidate(file, file.parent, True), HOSTS["opencode"])
        keys = configs.opencode_keys(config, name, None)
        if not _text(keys, *_PROMPT_KEYS):
            raise NotAnAgentError(f"not an agent: `{name}` has settings, but no prompt")
        return _original(config, [HOSTS["opencode"]], {"name": name} | keys, "", name)

    def _codex_role(self, config: Path, name: str, role: dict[str, Any]) -> Original:
        return self._codex(configs.codex_role_file(config, role), configs.codex_role_keys(name, role))

    def _codex(self, path: Path, role: dict[str, Any]) -> Original:
        keys = role | read_toml(configs.read_text(path), str(path))
        if not role and "developer_instructions" not in keys:
            raise NotAnAgentError("not an agent: it has no `developer_instructions`")
        return _original(path, [HOSTS["codex"]], keys, "")

    def _markdown(self, candidate: Candidate, told: Host | None) -> Original:
        place, path = place_of(candidate), candidate.absolute
        # Such a file needs no frontmatter, so a link's name alone would publish whatever it leads to.
        text, named_as_agent = configs.read_text(path), all(_stem(each) != each.stem for each in (path, path.resolve()))
        parts = split_frontmatter(text)
        entries = read_head(parts, str(path)) if parts else []
        if not entries and (place == "agents" or text.lstrip().startswith("---") or not candidate.root_named):
            check_no_frontmatter(text, str(path))
        if not named_as_agent:
            check_is_agent({plain_key(key): value for key, value in entries}, place)
        if parts:
            check_slips(parts, entries, str(path))
        keys = dict(entries)
        hosts = [told] if told else likeliest_hosts(path, keys, partial(self._siblings, path.parent))
        if hosts[0].id == "opencode":
            keys = configs.opencode_keys(path, path.stem, keys)
        original = _original(path, hosts, keys, parts.body if parts else text.strip())
        return replace(original, body_line=parts.body_line) if parts else original

    def _siblings(self, folder: Path) -> Counter[str]:
        if folder not in self.folders:
            self.folders[folder] = total = Counter[str]()
            for file in islice(sorted(folder.glob("*.md")), _MAX_SIBLINGS):
                with suppress(OSError, ProblemError):
                    if parts := split_frontmatter(configs.read_text(file)):
                        total.update(scores(dict(read_head(parts, ""))))
        return self.folders[folder]


def _original(file: Path, hosts: list[Host], keys: dict[str, Any], body: str, entry: str = "") -> Original:
    prompt = body or _text(keys, *_PROMPT_KEYS).replace("\r\n", "\n").rstrip().lstrip("\n")
    if not prompt or re.fullmatch(r"\{file:.*\}", prompt):
        raise ProblemError(Problem(str(file), None, "the prompt is empty", "Write it in the file itself."))
    if re.search("[\ud800-\udfff]", json.dumps(keys, ensure_ascii=False, default=str)):
        raise ProblemError(Problem(str(file), None, "it holds half of an escaped character", "Mend the `\\u` escape."))
    used = ("name", "description", *(("prompt",) if body else _PROMPT_KEYS))
    rest = {key: value for key, value in keys.items() if plain_key(key) not in used or isinstance(value, dict)}
    name, description = (" ".join(_text(keys, key).split()) for key in ("name", "description"))
    return Original(
        file,
        hosts[0],
        name or os.fsencode(_stem(file)).decode(errors="replace"),
        description,
        rest,
        prompt,
        entry,
        tuple(hosts[1:]),
    )


def _text(keys: dict[str, Any], *wanted: str) -> str:
    texts = (value for key, value in keys.items() if plain_key(key) in wanted and isinstance(value, str))
    return next((str(text) for text in texts if text.strip()), "")


def _stem(path: Path) -> str:
    return re.sub(r"(?i)\.(agent|chatmode)$", "", path.stem)
