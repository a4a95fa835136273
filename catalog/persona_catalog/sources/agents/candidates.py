"""Which files are agents. Notes, commands, skills and docs have frontmatter too, and some of them are private."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.agent_files import AGENT_FOLDERS
from persona_catalog.hosts.declaration import Host

# Many other files end in these, so any of them is judged by its keys.
_COMMON_EXTENSIONS = (".md", ".toml")
# A suffix of two parts, such as `.agent.md`, marks a file as an agent wherever it lies.
_MARKS = tuple(suffix for host in HOSTS.values() for suffix in host.suffixes if suffix.count(".") > 1)
_OTHER_FILES = re.compile(r"skill\.md|.*\.(prompt|instructions|chain)\.md|\._.*")
# In an `agents` folder these may be agents too.
_DOCUMENT_FILES = re.compile(r"readme([._].*)?\.md|(agents|claude|gemini|memory)\.md")
_OTHER_FOLDERS = re.compile(
    r"commands?|skills?|prompts|rules|instructions|output-styles|issue_template|memory|memories|agent-memory(-local)?"
)
_DOCUMENT_FOLDERS = re.compile(r"docs?|notes|references?|wiki|blog|_?posts|plans|specs")
_DOCUMENT_KEYS = {"title", "layout", "date", "applyto", "globs", "alwaysapply", "keepcodinginstructions"}
_MEMORY_TYPES = ("user", "feedback", "project", "reference")
_AGENT_KEYS = {"tools", "disallowedtools", "mode", "permission", "permissionmode", "readonly"}

PathHint = Literal["agents", "anywhere", "documents"]
"""Where a file lies: among agents, in a folder that says nothing, or among documents."""


class NotAnAgentError(Exception):
    """The file is something else, which is no fault."""


@dataclass(frozen=True)
class Candidate:
    """A file that may be an agent, and the folder that its published path and its category are relative to."""

    path: Path
    root: Path
    root_named: bool
    is_declared: bool = False
    """Whether a plugin keeps it among its agents."""

    @cached_property
    def absolute(self) -> Path:
        """Its absolute path, with links left as they are."""
        return Path(os.path.normpath(self.path.absolute()))


def extension_of(name: str) -> str:
    """The last suffix of a file's name, in lower case. `.markdown` counts as `.md`."""
    extension = os.path.splitext(name)[1].lower()  # noqa: PTH122 (a Path for each name is slow)
    return ".md" if extension == ".markdown" else extension


@cache
def hosts_with(extension: str) -> tuple[Host, ...]:
    """The hosts whose agent files may have this extension."""
    return tuple(
        host for host in HOSTS.values() if extension in (f".{each.rpartition('.')[2]}" for each in host.suffixes)
    )


def mark_of(path: Path) -> str:
    """The suffix that marks a file as an agent, such as `.agent.md`. Empty if it has none."""
    return next((mark for mark in _MARKS if path.name.lower().endswith(mark)), "")


def unmarked_stem(path: Path) -> str:
    """A file's name without its extension, and without the `.agent` or the like before it."""
    stem, dot, last = path.stem.rpartition(".")
    return stem if dot and any(mark.startswith(f".{last.lower()}.") for mark in _MARKS) else path.stem


def host_folder(path: Path) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The hosts whose folder, such as `.claude`, is nearest above a file, and the folders between the two."""
    return _host_folder(f"/{path.parent.as_posix().lower()}/")


@lru_cache(maxsize=256)
def _host_folder(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """`host_folder`, cached, for a folder's lower-case path between slashes."""
    ends = {
        (text.rfind(f"/{folder}/") + len(folder) + 2, host.id)
        for host in HOSTS.values()
        for folder in (host.project_root, host.global_folder.default)
        if f"/{folder}/" in text
    }
    nearest = max((end for end, _ in ends), default=len(text))
    return tuple(host for host in HOSTS if (nearest, host) in ends), tuple(text[nearest:].split("/")[:-1])


def path_hint(candidate: Candidate) -> PathHint:
    """What a file's path says about it. Raises `NotAnAgentError` if the path alone shows that it is no agent."""
    path = candidate.absolute
    name = candidate.path.name.lower()
    if not _has_agents_extension(candidate):
        raise NotAnAgentError("not a .md or .toml file")
    is_document = _DOCUMENT_FILES.fullmatch(name)
    if _OTHER_FILES.fullmatch(name) or (is_document and path.parent.name.lower() not in AGENT_FOLDERS):
        raise NotAnAgentError("not an agent: a README, a skill or instructions")
    hint = "agents" if candidate.is_declared else _by_folders(candidate)
    return "documents" if is_document else hint


def _has_agents_extension(candidate: Candidate) -> bool:
    """Whether a file ends as an agent may. A rare extension counts only among agents that may be its host's."""
    path = candidate.absolute
    extension = extension_of(candidate.path.name)
    if extension in _COMMON_EXTENSIONS or mark_of(path):
        return True
    hosts = hosts_with(extension)
    if not hosts:
        return False
    owners, below = host_folder(path)
    if below and below[0] in AGENT_FOLDERS:
        return any(host.id in owners for host in hosts)
    return candidate.is_declared or not candidate.root_named or path.parent.name.lower() in AGENT_FOLDERS


def _by_folders(candidate: Candidate) -> PathHint:
    """What the folders above a file say about it. Raises `NotAnAgentError` if they hold other things."""
    path = candidate.absolute
    hosts, below = host_folder(path)
    if mark_of(path) or (hosts and below and below[0] in AGENT_FOLDERS):
        return "agents"
    if hosts and not below:
        raise NotAnAgentError("not an agent: it is in a host's own folder")
    if hosts and (_OTHER_FOLDERS.fullmatch(below[0]) or {*AGENT_FOLDERS, "worktrees"}.isdisjoint(below)):
        raise NotAnAgentError(f"not an agent: it is in a host's `{below[0]}` folder")
    for folder in path.parents[: len(candidate.path.relative_to(candidate.root).parts)]:
        word = folder.name.lower()
        if word in AGENT_FOLDERS and folder.parent.name != "commands":
            return "agents" if folder == path.parent else "anywhere"
        if _OTHER_FOLDERS.fullmatch(word):
            raise NotAnAgentError(f"not an agent: it is in a `{word}` folder")
        if (folder / "SKILL.md").exists():
            raise NotAnAgentError("not an agent: it is part of a skill")
        if _DOCUMENT_FOLDERS.fullmatch(word):
            return "documents"
    return "anywhere"


def check_is_agent(keys: Mapping[str, Any], hint: PathHint) -> None:
    """Refuse a file that is no agent. Outside an agents folder, it needs more keys to count as one.

    `keys` are in lower case, without `-` or `_`."""
    nested = keys.get("metadata")
    note_type = nested.get("type") if isinstance(nested, dict) else keys.get("type")
    if note_type in _MEMORY_TYPES and "tools" not in keys:
        raise NotAnAgentError("not an agent: it is a memory note")
    is_described = "name" in keys and "description" in keys
    is_partly_described = "name" in keys or "description" in keys
    has_limits = not _AGENT_KEYS.isdisjoint(keys)
    has_model = "model" in keys
    is_document = not _DOCUMENT_KEYS.isdisjoint(keys)
    if hint == "agents":
        is_agent = is_described or has_limits or (is_partly_described and not is_document)
    elif hint == "anywhere":
        is_agent = (is_described and (has_model or not is_document)) or (is_partly_described and has_limits)
    else:
        is_agent = is_described and (has_limits or has_model)
    if not is_agent:
        raise NotAnAgentError("not an agent: it has no frontmatter with an agent's keys")
