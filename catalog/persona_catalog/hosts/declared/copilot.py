"""GitHub Copilot."""

from persona_catalog.hosts.declaration import Delegation, Folder, Guide, Host, Toolset, Vendor, same_keys
from persona_catalog.hosts.dialects import yaml_markdown

_NAMES = {
    "read": "read",
    "grep": "search",
    "find": "search",
    "bash": "execute",
    "edit": "edit",
    "write": "edit",
    "web_fetch": "web",
    "web_search": "web",
}
_UNFOLDS = {
    "read": ("view",),
    "search": ("grep", "glob"),
    "execute": ("bash", "read_bash", "list_bash", "stop_bash"),
    "edit": ("edit", "create"),
    "web": ("web_fetch", "web_search"),
}

HOST = Host(
    id="copilot",
    name="GitHub Copilot",
    rank=10,
    tested=("1.0.102",),
    evidence="Run in Copilot CLI, offline. The web tools and the cloud agent's limit are from its documentation.",
    project_root=".github",
    global_folder=Folder(".copilot", (("COPILOT_HOME", ""),)),
    suffix=".agent.md",
    keys=same_keys("name", "description", "tools", "model"),
    tools=Toolset(
        _NAMES,
        unfolds=_UNFOLDS,
        stand_ins={"ls": "read"},
        conditional=dict.fromkeys(_UNFOLDS["web"], "when Copilot is online"),
    ),
    vendor=Vendor(("github-copilot",), ("gpt-", "claude-", "gemini-")),
    write=yaml_markdown,
    long_prompt=(30_000, "the prompt is over the 30,000 characters that Copilot's cloud agent takes"),
    delegation=Delegation("task", "agent_type", "prompt", ("name", "description"), {"mode": "sync"}),
    guide=Guide(
        summary="A file grants groups of tools: `read`, `search`, `edit`, `execute` and `web`.",
        prerequisites=("A Copilot subscription.",),
        install=("npm install -g @github/copilot",),
        precedence="In the CLI the **global** copy beats the project's, the reverse of most hosts.",
        calling="Ask for an agent by name, and the parent calls `task`.",
        limits=(
            "A child cannot ask you a question, and is not shown `AGENTS.md`. `view` does the job of `ls`.",
            "The cloud agent takes a prompt of up to 30,000 characters.",
            "A model must be one of Copilot's, as `github-copilot/id`; any other is left out, with a notice.",
        ),
        traps=("Copilot also reads `.claude/agents`, so a project needs only one of the two exports.",),
        notes=(
            "The tool names on these pages are those that `gpt-4.1` is given.",
            "Copilot also has `reasoning-effort`. Config sets thinking for Pi only.",
        ),
    ),
)
