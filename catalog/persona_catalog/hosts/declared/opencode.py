"""OpenCode, in the syntax of V1, which V2 also reads."""

from persona_catalog.hosts.declaration import Delegation, Folder, Grant, Guide, Host, Toolset, same_keys
from persona_catalog.hosts.dialects import yaml_markdown

_NAMES = same_keys("read", "grep", "bash", "edit") | {
    "find": "glob",
    "write": "edit",
    "web_fetch": "webfetch",
    "web_search": "websearch",
}


def _denials(grant: Grant) -> dict[str, str]:
    """Never an `allow`, which would override the user's own `deny`.

    A pattern cannot say "all but", so a user's custom tools are denied by every length that no granted name has.
    """
    lengths = {len(name) for name in grant.names} | ({len("shell")} if "bash" in grant.names else set())  # V2's name
    longest = max(lengths, default=0)
    by_length = [*("?" * length for length in range(1, longest) if length not in lengths), "?" * (longest + 1) + "*"]
    names = (*_NAMES.values(), "question", "task", "skill", "todowrite", *by_length, "*_*")
    return {name: "deny" for name in names if name not in grant.names}


HOST = Host(
    id="opencode",
    name="OpenCode",
    rank=6,
    tested=("1.19.5", "2.2.5"),
    evidence="Run on V1. On V2, only the tools that a child gets are tested.",
    project_root=".opencode",
    global_folder=Folder(".config/opencode", (("OPENCODE_CONFIG_DIR", ""), ("XDG_CONFIG_HOME", "opencode"))),
    keys=same_keys("description", "model") | {"tools": "permission"},
    tools=Toolset(
        _NAMES,
        _denials,
        unfolds={"edit": ("edit", "write")},
        stand_ins={"ls": "read"},
        conditional={"websearch": "if OpenCode's web search is switched on"},
    ),
    needs_provider=True,
    finish=lambda entries, grant: entries | {"mode": "subagent"},
    write=yaml_markdown,
    delegation=Delegation("task", "subagent_type", "prompt", ("description",)),
    guide=Guide(
        summary="Each file denies what its persona lacks and allows nothing, so your own rules still hold.",
        prerequisites=("A model provider that is set up in OpenCode.",),
        install=("npm install -g opencode-ai",),
        precedence="A project's copy beats the global one. An agent goes by its file name.",
        calling="Mention an agent as `@name`, or ask in words, and the parent calls `task`. V2 calls that tool "
        "`subagent`, and its first argument `agent`.",
        limits=(
            "`edit` and `write` are one permission. `read` does the job of `ls`, and also reads an MCP server's "
            "resources.",
            "A child cannot ask you a question, or reach files outside the project.",
            "V1 has `websearch` only where it is switched on, as by `OPENCODE_ENABLE_EXA=1`.",
            "A model is always `provider/id`.",
        ),
        traps=(
            "**A custom tool of yours can still reach a child** if its name has no underscore and is as long as a "
            "granted one: 4 letters, 5 with a shell, 8 or 9 with the web tools. The rules of `?` deny every other "
            "length. Put an underscore in its name, as in `ops_ship`, and no persona gets it.",
            "An `allow` in an agent file overrides your own `deny`, and the question before reading `.env`. Add none.",
            "`tools: {read: true}` restricts nothing.",
            "In V1, one invalid agent file fails the whole config, and an unknown key is sent on to the provider.",
        ),
        notes=(
            "In V2, `bash` is `shell`, `edit` also covers removing a worktree, and every child is shown the `skill` "
            "tool although the file denies it.",
            "OpenCode's own turn limit is `steps`. Config sets turn limits for Pi only.",
        ),
    ),
)
