"""Files that a prompt counts on finding beside itself. An export carries the prompt alone."""

import re
from collections.abc import Iterable

_TAIL = r"[\w./-]{0,200}\w"
# Each pattern starts with a fixed sign, which lets a search skip to there.
_IN_PACKAGE = re.compile(
    rf"\$\{{?(?:(?:CLAUDE_|COPILOT_|CURSOR_)?PLUGIN_ROOT|CLAUDE_SKILL_DIR|extensionPath)\}}?(?:/{_TAIL})?"
)
_IN_HOME = re.compile(rf"~(?<![\w/]~)/\.(?:claude|codex|gemini|cursor|copilot|pi|config/opencode)/{_TAIL}\.md\b")
_ABOVE = re.compile(rf"\.(?<![\w./-]\.)\./{_TAIL}\.(?:md|txt)\b")
_FENCED = re.compile(r"(?ms)^[ \t]*```.*?(?:^[ \t]*```|\Z)")
_MAX_NAMED = 50


def needed_files(body: str, known: Iterable[str] = ()) -> list[str]:
    """The paths that a prompt counts on: those that its text shows, and those of `known` that it still names."""
    above = _ABOVE.findall(_FENCED.sub("", body)) if "../" in body else []
    packaged = [*_IN_PACKAGE.findall(body), *_IN_HOME.findall(body)]
    return list(dict.fromkeys([*packaged, *above, *(path for path in known if path in body)]))[:_MAX_NAMED]
