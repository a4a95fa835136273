"""Which files are agents. Notes, commands, skills and docs have frontmatter too, and some of them are private."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from persona_catalog.hosts import HOSTS

AGENT_FOLDERS = ("agents", "agent", "subagents", "sub-agents", "chatmodes")
OPENCODE_CONFIGS = ("opencode.json", "opencode.jsonc")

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

Place = Literal["agents", "anywhere", "documents"]


class NotAnAgentError(Exception):
    """The file is something else, which is no fault."""


@dataclass(frozen=True)
class Candidate:
    """A file, and the folder that its published path and its category are relative to."""

    path: Path
    root: Path
    root_named: bool
    is_declared: bool = False
    """Whether a plugin keeps it among its agents."""

    @property
    def absolute(self) -> Path:
        return Path(os.path.normpath(self.path.absolute()))


def host_folder(path: Path) -> tuple[list[str], tuple[str, ...]]:
    """The hosts whose folder, such as `.claude`, is nearest above a file, and the folders between the two."""
    text = f"/{path.parent.as_posix().lower()}/"
    ends = {
        (text.rfind(f"/{folder}/") + len(folder) + 2, host.id)
        for host in HOSTS.values()
        for folder in (host.project_root, host.global_folder.default)
        if f"/{folder}/" in text
    }
    nearest = max((end for end, _ in ends), default=len(text))
    return [host for host in HOSTS if (nearest, host) in ends], tuple(text[nearest:].split("/")[:-1])


def place_of(candidate: Candidate) -> Place:
    """What a Markdown or TOML file's path says about it. What the path alone shows to be no agent is passed over."""
    path, name = candidate.absolute, candidate.path.name.lower()
    if path.suffix.lower() not in (".md", ".markdown", ".toml"):
        raise NotAnAgentError("not a .md or .toml file")
    is_document = _DOCUMENT_FILES.fullmatch(name)
    if _OTHER_FILES.fullmatch(name) or (is_document and path.parent.name.lower() not in AGENT_FOLDERS):
        raise NotAnAgentError("not an agent: a README, a skill or instructions")
    place = "agents" if candidate.is_declared else _by_folders(candidate)
    return "documents" if is_document else place


def _by_folders(candidate: Candidate) -> Place:
    path, name = candidate.absolute, candidate.path.name.lower()
    hosts, below = host_folder(path)
    if name.endswith((".agent.md", ".chatmode.md")) or (hosts and below and below[0] in AGENT_FOLDERS):
        return "agents"
    if hosts and (not below or _OTHER_FOLDERS.fullmatch(below[0]) or not {*AGENT_FOLDERS, "worktrees"} & {*below}):
        raise NotAnAgentError(f"not an agent: it is in a host's {f'`{below[0]}`' if below else 'own'} folder")
    for folder in path.parents[: len(candidate.path.relative_to(candidate.root).parts)]:
        if (word := folder.name.lower()) in AGENT_FOLDERS and folder.parent.name != "commands":
            return "agents" if folder == path.parent else "anywhere"
        if _OTHER_FOLDERS.fullmatch(word):
            raise NotAnAgentError(f"not an agent: it is in a `{word}` folder")
        if (folder / "SKILL.md").exists():
            raise NotAnAgentError("not an agent: it is part of a skill")
        if _DOCUMENT_FOLDERS.fullmatch(word):
            return "documents"
    return "anywhere"


def check_is_agent(keys: Mapping[str, Any], place: Place) -> None:
    """Refuse a file that is no agent. Outside an agents folder, it needs more keys to count as one.

    `keys` are in lower case, without `-` or `_`."""
    nested = keys.get("metadata")
    if (nested.get("type") if isinstance(nested, dict) else keys.get("type")) in _MEMORY_TYPES and "tools" not in keys:
        raise NotAnAgentError("not an agent: it is a memory note")
    named, limited = {"name", "description"} <= keys.keys(), bool(_AGENT_KEYS & keys.keys())
    plain = not _DOCUMENT_KEYS & keys.keys()
    is_agent = {
        "agents": named or limited or (plain and bool({"name", "description"} & keys.keys())),
        "anywhere": (named and (plain or "model" in keys)) or (limited and bool({"name", "description"} & keys.keys())),
        "documents": named and (limited or "model" in keys),
    }
    if not is_agent[place]:
        raise NotAnAgentError("not an agent: it has no frontmatter with an agent's keys")
