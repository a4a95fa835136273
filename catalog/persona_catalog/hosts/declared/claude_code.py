"""Claude Code."""

from persona_catalog.hosts.declaration import (
    Delegation,
    Entries,
    Folder,
    Grant,
    Guide,
    Host,
    Toolset,
    Vendor,
    same_keys,
)
from persona_catalog.hosts.dialects import yaml_markdown
from persona_catalog.library.tools import access_of

_NAMES = {
    "read": "Read",
    "grep": "Grep",
    "find": "Glob",
    "bash": "Bash",
    "edit": "Edit",
    "write": "Write",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
}


def _finish(entries: Entries, grant: Grant) -> Entries:
    # Cursor reads this folder too, and `readonly` is the only limit that it knows.
    return entries | {"readonly": True} if access_of(grant.tools) == "read-only" else entries


HOST = Host(
    id="claude-code",
    name="Claude Code",
    rank=7,
    tested=("2.1.358",),
    evidence="Run.",
    project_root=".claude",
    global_folder=Folder(".claude", (("CLAUDE_CONFIG_DIR", ""),)),
    keys=same_keys("name", "description", "tools", "model"),
    tools=Toolset(
        _NAMES,
        lambda grant: ", ".join(grant.names) or (),
        stand_ins={"ls": "find"},
        hides=lambda names: ("Grep", "Glob") if "Bash" in names else (),
    ),
    vendor=Vendor(("anthropic",), ("claude-", "sonnet", "opus", "haiku", "inherit")),
    finish=_finish,
    write=yaml_markdown,
    delegation=Delegation("Agent", "subagent_type", "prompt", ("description",), {"run_in_background": False}),
    guide=Guide(
        summary="A child gets no tool beyond those that its file lists.",
        prerequisites=("An Anthropic account or API key.",),
        install=("npm install -g @anthropic-ai/claude-code",),
        precedence="A project's copy beats the global one.",
        calling="Ask for an agent by name, and the parent calls `Agent`. Calls in one reply run side by side.",
        limits=(
            "A child cannot ask you a question. `Glob` does the job of `ls`.",
            "A child that has `Bash` is not given `Grep` and `Glob`, and searches with the shell instead.",
            "Only Anthropic's models can be set; any other is left out, with a notice.",
        ),
        traps=(
            "`---` ends the frontmatter even inside quotes, and an agent that loses its `tools` line has every tool. "
            "These files escape it.",
            "Tool names are case-sensitive, `Bash(git diff:*)` grants all of Bash, and `memory` adds Write and Edit.",
            "`claude plugin validate` passes agents that do not load.",
            "Copilot and Cursor also read `.claude/agents`. Read-only personas carry `readonly: true` for Cursor, but "
            "there a shell persona can also edit.",
        ),
        notes=("Claude Code also has `effort`, `maxTurns` and `skills`. Config sets such fields for Pi only.",),
    ),
)
