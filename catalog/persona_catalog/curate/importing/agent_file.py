"""One agent file of any host, as people really save it."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from persona_catalog.curate.loose_yaml import Unparsed, read_entries
from persona_catalog.library.document import decode
from persona_catalog.library.persona_file import split_frontmatter
from persona_catalog.problems import Problem, ProblemError

PROMPT_KEYS = ("developerinstructions", "systemprompt", "prompt", "instructions")

_NOT_AGENTS = re.compile(r"readme([._].*)?\.md|(agents|claude|gemini|skill)\.md|.*\.(prompt|instructions)\.md")
_NOT_AGENT_FOLDERS = re.compile(
    r"(?:^|/)\.(?:pi|pi/agent|claude|codex|cursor|gemini|github|copilot|opencode|agents|config/opencode)/"
    r"(commands?|skills?|prompts|rules|instructions|output-styles|issue_template)/"
)
_MAX_HEAD_LINES = 5000
# What copying from a terminal or a web page leaves behind. Before a key, it would hide a limit.
_PASTED = re.compile(r"\x1b\[[\d;]{0,20}m|[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u2060\ufeff]")
_CUT_SHORT = re.compile(r"""(?im)^(description:)[ \t]++([^\s'"|>#].*? #\S.*)""")
_ANCHOR, _ALIAS = (re.compile(rf"[:,\[-] ?{sign}\w[\w-]*+(?![\w*;])") for sign in ("&", r"\*"))


class NotAnAgentError(Exception):
    """The file is something else, which is no fault."""


@dataclass(frozen=True)
class AgentFile:
    """`entries` are the top-level keys as written, repeats included. `body` starts on `body_line`, if that is known."""

    path: PurePath
    entries: tuple[tuple[str, Any], ...]
    body: str
    body_line: int | None

    def values(self, *keys: str) -> list[Any]:
        return [value for key, value in self.entries if plain_key(key) in keys]

    def text(self, *keys: str) -> str:
        """The first of `keys` that holds text."""
        for value in self.values(*keys):
            if isinstance(value, Unparsed) and len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
                return value[1:-1]
            if isinstance(value, str) and value.strip():
                return value
        return ""


def plain_key(key: str) -> str:
    """`disallowedTools`, `disallowed-tools` and `Disallowed_Tools` are one key."""
    return re.sub(r"[\W_]", "", key.lower())


def check_path(path: PurePath) -> None:
    """Pass over what a path alone shows to be no agent."""
    if path.suffix.lower() not in (".md", ".markdown", ".toml"):
        raise NotAnAgentError("not a .md or .toml file")
    if _NOT_AGENTS.fullmatch(path.name.lower()) or path.name.startswith("._"):
        raise NotAnAgentError("not an agent: a README, a skill or instructions")
    if folder := _NOT_AGENT_FOLDERS.search(path.as_posix().lower()):
        raise NotAnAgentError(f"not an agent: it is in a host's `{folder[1]}` folder")


def read_agent(content: bytes, file: PurePath) -> AgentFile:
    """Markdown with frontmatter, or Codex's TOML."""
    text = decode(content, path := str(file))
    is_toml = path.lower().endswith(".toml")
    agent = AgentFile(file, _toml(text, path), "", None) if is_toml else _markdown(text, file)
    if not agent.body and (prompt := agent.text(*PROMPT_KEYS)).strip():
        agent = AgentFile(file, agent.entries, prompt.replace("\r\n", "\n").rstrip().lstrip("\n"), None)
    if is_toml and not agent.body and not agent.values("name"):
        raise NotAnAgentError("not an agent: it has no `developer_instructions`")
    if not agent.values("name", "description", "tools", "mode", *PROMPT_KEYS) and not _named_as_agent(path):
        raise NotAnAgentError("not an agent: it has no frontmatter with a name, a description or tools")
    if not agent.body or re.fullmatch(r"\{file:.*\}", agent.body):
        raise ProblemError(Problem(path, agent.body_line, "the prompt is empty", "Write it in the file itself."))
    return agent


def _named_as_agent(path: str) -> bool:
    return path.lower().endswith((".agent.md", ".chatmode.md"))


def _toml(text: str, path: str) -> tuple[tuple[str, Any], ...]:
    # tomllib is quadratic in the parts of a dotted key.
    if re.search(r"""(?m)^[ \t\[]*+(?:[\w"' -]++\.){100}""", text):
        raise ProblemError(Problem(path, 1, "a key is nested too deeply", "Flatten it."))
    try:
        return tuple(tomllib.loads(text).items())
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise ProblemError(Problem(path, None, f"invalid TOML: {cause}", "Correct it there.")) from None


def _markdown(text: str, file: PurePath) -> AgentFile:
    parts, path = split_frontmatter(text), str(file)
    if parts is None or not parts.head.strip():
        if re.search(r"(?im)^[ \t]*+(description|tools):", text[:2000]):
            remedy = "Start the file with a `---` line, and end its keys with another."
            raise ProblemError(Problem(path, 1, "the frontmatter is not at the top, or not closed", remedy))
        return AgentFile(file, (), parts.body if parts else text.strip(), None)
    if _ANCHOR.search(parts.head) and _ALIAS.search(parts.head):
        raise ProblemError(Problem(path, parts.head_line, "YAML aliases are not allowed", "Write the values out."))
    if parts.head.count("\n") > _MAX_HEAD_LINES:
        message = f"the frontmatter is over the limit of {_MAX_HEAD_LINES:,} lines"
        raise ProblemError(Problem(path, parts.head_line, message, "Shorten it."))
    head = _PASTED.sub("", parts.head).replace("\xa0", " ")
    # YAML would take the end of "Fixes bug #12" for a comment.
    head = _CUT_SHORT.sub(r"\1 >-\n  \2", head)
    return AgentFile(file, tuple(read_entries(head)), parts.body, parts.body_line)
