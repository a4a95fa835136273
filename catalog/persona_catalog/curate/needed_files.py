"""Files that a prompt counts on finding beside itself. An export carries the prompt alone."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

_TAIL = r"[\w./-]{0,200}\w"
_IN_PACKAGE = re.compile(
    rf"\$\{{?(?:(?:CLAUDE_|COPILOT_|CURSOR_)?PLUGIN_ROOT|CLAUDE_SKILL_DIR|extensionPath)\}}?(?:/{_TAIL})?"
    rf"|(?<![\w/])~/\.(?:claude|codex|gemini|cursor|copilot|pi|config/opencode)/{_TAIL}\.md\b"
)
_ABOVE = re.compile(rf"(?<![\w./-])\.\./{_TAIL}\.(?:md|txt)\b")
_RELATIVE = re.compile(rf"(?<![\w./$}}~-])(?:\.\./|\./|[\w-]++/){_TAIL}\.[a-z]{{1,4}}\b")
_FENCED = re.compile(r"(?ms)^[ \t]*```.*?(?:^[ \t]*```|\Z)")
_MAX_NAMED = 20


def needed_files(body: str, known: Iterable[str] = ()) -> list[str]:
    """Those that the text alone shows, and those of `known` that it still names."""
    above = _ABOVE.findall(_FENCED.sub("", body)) if "../" in body else []
    packaged = _IN_PACKAGE.findall(body) if "$" in body or "~/." in body else []
    return list(dict.fromkeys([*packaged, *above, *(path for path in known if path in body)]))[:_MAX_NAMED]


def files_beside(body: str, file: Path) -> Iterator[str]:
    """The paths in a prompt that lead to a file from its own folder, or from the plugin that holds that."""
    folders = file.parents[: 2 if file.parent.name == "agents" else 1]
    slashed = " ".join(word for word in body.split() if "/" in word)  # the pattern is slow over plain text
    for path in list(dict.fromkeys(_RELATIVE.findall(slashed)))[:200]:
        # A path from a project's root is found wherever the agent is installed, and `./x.md` is another agent.
        found = (folder / path for folder in folders if not (folder / ".git").exists())
        if any(one.is_file() and (one.parent, one.suffix) != (file.parent, file.suffix) for one in found):
            yield path
