"""OpenCode, in the syntax of V1, which V2 also reads."""

from persona_catalog.hosts.declaration import Delegation, Folder, Grant, Guide, Host, Toolset, same_keys
from persona_catalog.hosts.dialects import yaml_markdown

_NAMES = same_keys("read", "grep", "bash", "edit") | {
    "find": "glob",
    "write": "edit",
    "web_fetch": "webfetch",
    "web_search": "websearch",
    "ask_user": "question",
}


def _denials(grant: Grant) -> dict[str, str]:
    """Never an `allow`, which would override the user's own `deny`."""
    names = (*_NAMES.values(), "task", "skill", "todowrite", "*_*")
    return {name: "deny" for name in names if name not in grant.names}


HOST = Host(
    id="opencode",
    name="OpenCode",
    rank=6,
    tested=("1.19.5",),
    evidence="Run on V1. V2 takes the same syntax, but these rules were not run on it.",
    project_root=".opencode",
    global_folder=Folder(".config/opencode", (("OPENCODE_CONFIG_DIR", ""), ("XDG_CONFIG_HOME", "opencode"))),
    keys=same_keys("description", "model") | {"tools": "permission"},
    tools=Toolset(_NAMES, _denials, unfolds={"edit": ("edit", "write")}, stand_ins={"ls": "read"}),
    needs_provider=True,
    finish=lambda entries, grant: entries | {"mode": "subagent"},
    write=yaml_markdown,
    delegation=Delegation("task", "subagent_type", "prompt", ("description",)),
    guide=Guide(
        summary="Each file denies what its persona lacks and allows nothing, so your own rules still hold.",
        prerequisites=("A model provider that is set up in OpenCode.",),
        install=("npm install -g opencode-ai",),
        precedence="A project's copy beats the global one. An agent goes by its file name.",
        calling="Mention an agent as `@name`, or ask in words, and the parent calls `task`.",
        limits=("`edit` and `write` are one permission.", "A model is always `provider/id`."),
        traps=(
            "An `allow` in an agent file overrides your own `deny`, and the question before reading `.env`. Add none.",
            "`tools: {read: true}` restricts nothing.",
            "In V1, one invalid agent file fails the whole config, and an unknown key is sent on to the provider.",
        ),
        notes=("OpenCode's own turn limit is `steps`. Config sets turn limits for Pi only.",),
    ),
)
