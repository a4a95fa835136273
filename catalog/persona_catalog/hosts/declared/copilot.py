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

HOST = Host(
    id="copilot",
    name="GitHub Copilot",
    rank=10,
    tested=("1.0.102",),
    evidence="Run in Copilot CLI. The cloud agent's limit was read in its documentation.",
    project_root=".github",
    global_folder=Folder(".copilot", (("COPILOT_HOME", ""),)),
    suffix=".agent.md",
    keys=same_keys("name", "description", "tools", "model"),
    tools=Toolset(_NAMES, stand_ins={"ls": "read"}),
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
            "The cloud agent takes a prompt of up to 30,000 characters.",
            "A model must be one of Copilot's, as `github-copilot/id`; any other is left out, with a notice.",
        ),
        traps=("Copilot also reads `.claude/agents`, so a project needs only one of the two exports.",),
        notes=("Copilot also has `reasoning-effort`. Config sets thinking for Pi only.",),
    ),
)
