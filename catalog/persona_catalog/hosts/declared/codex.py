"""OpenAI's Codex CLI."""

from persona_catalog.hosts.declaration import Delegation, Folder, Guide, Host, Toolset, Vendor, same_keys
from persona_catalog.hosts.dialects import toml
from persona_catalog.library.tools import PI_TOOLS

# `exec` runs a script, from which the shell, `apply_patch` and the tools of MCP servers are called.
_NAMES = dict.fromkeys(PI_TOOLS, "exec") | same_keys("web_search")
_AGENT_TOOLS = ("spawn_agent", "wait_agent", "followup_task", "send_message", "interrupt_agent", "list_agents")

HOST = Host(
    id="codex",
    name="Codex",
    rank=8,
    tested=("0.177.4",),
    evidence="Run.",
    project_root=".codex",
    global_folder=Folder(".codex", (("CODEX_HOME", ""),)),
    suffix=".toml",
    keys=same_keys("name", "description", "model"),
    tools=Toolset(
        _NAMES,
        enforces="nothing",
        always=("wait", "sleep", *_AGENT_TOOLS, "list_agent_models"),
        conditional={"web_search": "if the parent has it"},
    ),
    vendor=Vendor(("openai", "openai-codex"), ("gpt-", "codex-", "o1", "o3", "o4")),
    write=lambda entries, prompt: toml(entries, "developer_instructions", prompt),
    delegation=Delegation("spawn_agent", "agent_type", "message", ("task_name",), {"fork_turns": "none"}),
    parallel_max=3,
    guide=Guide(
        summary="A child has all of its parent's tools, so only personas that may write are exported.",
        prerequisites=("An OpenAI account or API key.",),
        install=("npm install -g @openai/codex",),
        precedence="A project's copy beats the global one, and loads only if you trust the project.",
        calling="Name the agent that you want. `spawn_agent` returns at once, and the parent waits for the result "
        "before it starts the next step.",
        limits=(
            "An agent file cannot limit tools. `--allow-unenforced` exports the other personas too, with their prompts "
            "as the only restraint.",
            "Every child has the shell and your MCP servers' tools, and can start agents of its own.",
            "Three children run at a time, and a call for a fourth fails.",
            "Only OpenAI's models can be set; any other is left out, with a notice.",
        ),
        traps=(
            '`sandbox_mode = "read-only"` is accepted in an agent file and then ignored.',
            "One unknown key drops the agent.",
            "A link in the agents folder is not loaded. Copy the file.",
        ),
        notes=(
            "The tool names and calls on these pages are those of Codex's default model. Older models get others.",
            "Codex also has `model_reasoning_effort`. Config sets thinking for Pi only.",
        ),
    ),
)
