"""Google's Gemini CLI."""

import re

from persona_catalog.hosts.declaration import (
    Delegation,
    Entries,
    Folder,
    Guide,
    Host,
    Toolset,
    UnwritableError,
    Vendor,
    same_keys,
)
from persona_catalog.hosts.dialects import yaml_markdown

_PLACEHOLDER = re.compile(r"\$\{\w+\}", re.ASCII)
_NAMES = {
    "read": "read_file",
    "grep": "grep_search",
    "find": "glob",
    "ls": "list_directory",
    "bash": "run_shell_command",
    "edit": "replace",
    "write": "write_file",
    "web_fetch": "web_fetch",
    "web_search": "google_web_search",
    "ask_user": "ask_user",
}


def _write(entries: Entries, prompt: str) -> str:
    if found := _PLACEHOLDER.search(prompt):
        raise UnwritableError(f"Gemini CLI takes `{found[0]}` in the prompt for a missing input and fails to run it")
    return yaml_markdown(entries, prompt)


HOST = Host(
    id="gemini",
    name="Gemini CLI",
    rank=9,
    tested=("0.72.0",),
    evidence="Run.",
    project_root=".gemini",
    global_folder=Folder(".gemini", (("GEMINI_CLI_HOME", ".gemini"),)),
    keys=same_keys("name", "description", "tools", "model"),
    tools=Toolset(_NAMES, always=("complete_task",), conditional={"ask_user": "in an interactive session"}),
    vendor=Vendor(("google", "google-gemini-cli", "google-vertex"), ("gemini-", "inherit")),
    write=_write,
    delegation=Delegation("invoke_agent", "agent_name", "prompt"),
    guide=Guide(
        summary="A child gets the tools that its file lists, and `complete_task` to hand in its result.",
        prerequisites=("A Google account or a Gemini API key.",),
        install=("npm install -g @google/gemini-cli",),
        precedence="A project's copy beats the global one, but loads only in a trusted folder and once you have "
        "acknowledged it, which you do again after each change.",
        calling="Ask for an agent by name, and the parent calls `invoke_agent`.",
        limits=(
            "A child is not shown `AGENTS.md`, and can ask you a question only in an interactive session.",
            "Only Google's models can be set; any other is left out, with a notice.",
        ),
        traps=(
            "A prompt that holds `${WORD}` loads and then fails when called, so it is held back. `$WORD` is safe.",
            "A headless run hides the write and shell tools from every agent, unless it has `--yolo`.",
            "One unknown key or tool drops the agent.",
            "A link in the agents folder is not loaded. Copy the file.",
        ),
        notes=("Gemini CLI also has `max_turns` and `temperature`. Config sets turn limits for Pi only.",),
    ),
)
