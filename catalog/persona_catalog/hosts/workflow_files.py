"""The formats of a workflow's file.

Hosts expand signs such as `$5` and `@file` in these files. A format keeps the catalog's text from setting them off,
and takes the user's request by the route on which the host changes it least.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from persona_catalog.hosts.dialects import Entries, UnwritableError, pi_markdown, toml, yaml_markdown
from persona_catalog.library.skill import MAX_DESCRIPTION_LENGTH, MAX_NAME_LENGTH

TYPED_ONLY = "disable-model-invocation"
"""The key that keeps a model from starting a skill or a command."""
SPACES_ADDED = (
    "In the prose above, a space was put after some of the signs $ ! @ { and backtick, to keep this program from "
    "expanding them. Leave that space out when you use the text."
)

_REQUEST_FOLLOWS = "The request is all that follows this line, and may be empty."
_CALL_START = re.compile(r"^```(?:json|js)\n", re.MULTILINE)
_CALL_END = re.compile(r"\n```$", re.MULTILINE)

# Each of these matches the sign that sets an expansion off. A run of `@` is one match, or each would take a pass.
_PI = re.compile(r"\$(?=[{@0-9]|ARGUMENTS)")
_OPENCODE = re.compile(r"\$(?=[0-9]|ARGUMENTS)|!(?=`)|\{(?=env:|file:)")  # the last is Kilo's
_CLINE = re.compile(r'(?<![\w@])@++(?=\S)|@(?=(?:\\?")?(?:[/\\~.]|[A-Za-z]:))')
_GEMINI = re.compile(r"[!@](?=\{)|\{(?=\{args\}\})")
_CLAUDE_ARGUMENT = re.compile(r"\$(?=[0-9]|ARGUMENTS)")
_CLAUDE = re.compile(
    rf"(?<=\\){_CLAUDE_ARGUMENT.pattern}"  # after a backslash, Claude Code's own escape fails
    r"|\$(?=\{(?:CLAUDE_|user_config))|(?<![!-~])(?:!(?=`)|@+(?=[^ \n]))|(?<=``)`(?=!)"
)
_MENTION = re.compile(r"(?:(?<![\w`])|(?<=\\[bfnrt]))@(?=[^ \n])(?:[^\s`\"\\,@]*[^\s`\"\\,.@])?", re.ASCII)


class Format(NamedTuple):
    """The format of one kind of workflow file."""

    head: Callable[[str, str], Entries]
    """The keys for a name and a description."""
    text: Callable[[str], str]
    """The parent's instructions with no sign left active, and with a line that says where the request is."""
    dump: Callable[[Entries, str], str] = yaml_markdown

    def write(self, name: str, description: str, instructions: str) -> str:
        return self.dump(self.head(name, description), self.text(instructions))


def _pi_prompt(instructions: str) -> str:
    """The text of Pi's prompt. Pi splits its request into words, as a shell does, and only a skill gets it whole."""
    # Pi has no escape for `$`, but there is never an argument 0, so this always gives its default.
    return f"The request:\n\n$ARGUMENTS\n\n{_PI.sub('${0:-$}', instructions)}"


def _pi_skill(instructions: str) -> str:
    """The text of Pi's skill. Pi adds the request after it, as it was typed."""
    return f"{instructions}\n\nThe request is all that follows this skill, and may be empty."


def _copilot_skill(instructions: str) -> str:
    """The text of Copilot's skill. It has no placeholder, so the request is appended as typed."""
    request = "The request is all that follows `ARGUMENTS:` below, and may be empty."
    # Copilot drops one backslash before any `$`.
    inert = _defused(instructions, _CLAUDE_ARGUMENT).replace("\\$", "\\\\$")
    return f"{request}\n\n{inert}"


def _codex_skill(instructions: str) -> str:
    """The text of Codex's skill. Codex expands nothing, and leaves the request in the user's message."""
    request = "The request is the rest of the user's message that called for this skill, and may be empty."
    return f"{request}\n\n{instructions}"


def _claude_command(instructions: str) -> str:
    """The text of Claude Code's command. It points to the request as typed, since `$ARGUMENTS` adds escapes."""
    request = (
        "The request is the text in `command-args` above, and may be empty. Take it from there: "
        "any copy below has had escapes added."
    )
    inert = _CLAUDE_ARGUMENT.sub(r"\\$", _defused(instructions, _CLAUDE))
    return f"{request}\n\n{inert}"


def _opencode_command(instructions: str) -> str:
    """The text of OpenCode's command. The request is appended as typed, where `$ARGUMENTS` would expand a `$&`."""
    return f"{_without_opencode_signs(instructions)}\n\n{_REQUEST_FOLLOWS}"


def _opencode_skill(instructions: str) -> str:
    """A skill's text, which leaves the request in the user's message. It is escaped: Kilo expands it."""
    return _codex_skill(_without_opencode_signs(instructions))


def cline_name(name: str) -> str:
    """A workflow's name in Cline, which takes `/team-review` for its own `/team` and the task `-review`."""
    return f"run-{name}" if name.startswith("team-") else name


def _cline_workflow(instructions: str) -> str:
    """A workflow's text. Cline puts it in the place of the command's name, and leaves the rest of the message."""
    return f"{_defused(instructions, _CLINE)}\n\nThe request is the rest of this message, and may be empty."


def _cursor_file(head: Entries, text: str) -> str:
    """Plain Markdown. Cursor cannot be run here, so its text is guarded against the signs that others expand."""
    title = f"# {head['name']}\n\n{head['description']}"
    return f"{_without_opencode_signs(title)}\n\n{text}\n"


def _gemini_command(instructions: str) -> str:
    """The text of Gemini CLI's command. The request is appended as typed, where `{{args}}` would lose line breaks."""
    request = "The request is all that follows the command's name below, and may be empty."
    return f"{_defused(instructions, _GEMINI)}\n\n{request}"


def _plain_head(name: str, description: str) -> Entries:
    return {"description": description}


def _hinted_head(name: str, description: str) -> Entries:
    return {"description": description, "argument-hint": "<request>"}


def _skill_head(name: str, description: str) -> Entries:
    if len(name) > MAX_NAME_LENGTH:
        raise UnwritableError(f"`{name}` is longer than the {MAX_NAME_LENGTH} characters that a skill's name may have")
    if len(description.encode()) > MAX_DESCRIPTION_LENGTH:
        description = description.encode()[: MAX_DESCRIPTION_LENGTH - 3].decode(errors="ignore") + "..."
    # Only the user starts a workflow. It then also costs nothing until they do.
    return {"name": name, "description": description, TYPED_ONLY: True}


def _unlisted_skill_head(name: str, description: str) -> Entries:
    """A skill's keys without a description. OpenCode then does not offer it to the model, but loads it by name."""
    return {"name": _skill_head(name, description)["name"]}


def _without_opencode_signs(text: str) -> str:
    # A child's task is searched for `@file` too, so an escape that the parent undoes would not do. Backticks last.
    return _defused(_MENTION.sub(r"`\g<0>`", text), _OPENCODE)


def _defused(text: str, signs: re.Pattern[str]) -> str:
    """The text with no sign left active.

    In a call, a sign is written as a string's Unicode escape, which loses nothing. In prose, a space follows it.
    """
    parts = _split_at_calls(text)
    prose = [_without(signs, part, _spaced) for part in parts[::2]]
    note = f"\n\n{SPACES_ADDED}" if prose != parts[::2] else ""
    parts[::2] = prose
    parts[1::2] = [_without(signs, part, _escaped) for part in parts[1::2]]
    return "".join(parts) + note


def _split_at_calls(text: str) -> list[str]:
    """Prose and fenced calls in turn, with prose first and last. A fence that is never closed is prose."""
    parts, done = [], 0
    while start := _CALL_START.search(text, done):
        end = _CALL_END.search(text, start.end())
        if not end:
            break
        parts += [text[done : start.start()], text[start.start() : end.end()]]
        done = end.end()
    return [*parts, text[done:]]


def _spaced(signs: re.Match[str]) -> str:
    return " ".join(signs[0]) + " "


def _escaped(signs: re.Match[str]) -> str:
    """The first sign as an escape. The rest of a run then follow a digit, where they set nothing off."""
    return f"\\u{ord(signs[0][0]):04x}{signs[0][1:]}"


def _without(signs: re.Pattern[str], text: str, change: Callable[[re.Match[str]], str]) -> str:
    """The text with `change` applied to each sign, until there is none."""
    # One change can bring out another sign: a space after `@` lets the `!` behind it start a command.
    while signs.search(text):
        text = signs.sub(change, text)
    return text


PI_PROMPT = Format(_hinted_head, _pi_prompt, pi_markdown)
PI_SKILL = Format(_skill_head, _pi_skill)
COPILOT_SKILL = Format(_skill_head, _copilot_skill)
CODEX_SKILL = Format(_skill_head, _codex_skill)
CLAUDE_COMMAND = Format(lambda name, description: _hinted_head(name, description) | {TYPED_ONLY: True}, _claude_command)
OPENCODE_COMMAND = Format(_plain_head, _opencode_command)
OPENCODE_SKILL = Format(_unlisted_skill_head, _opencode_skill)
CLINE_WORKFLOW = Format(
    lambda name, description: {"name": cline_name(name), "description": description}, _cline_workflow
)
QWEN_COMMAND = Format(lambda name, description: _plain_head(name, description) | {TYPED_ONLY: True}, _gemini_command)
CURSOR_COMMAND = Format(
    lambda name, description: {"name": name, "description": description}, _opencode_command, _cursor_file
)
GEMINI_COMMAND = Format(_plain_head, _gemini_command, lambda head, text: toml(head, "prompt", text))
