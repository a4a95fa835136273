"""Pi with nicobailon's `pi-subagents`."""

from persona_catalog.hosts import pi
from persona_catalog.hosts.declaration import Comparison, Delegation, Entries, Grant, Guide, Host, Toolset, same_keys
from persona_catalog.hosts.dialects import pi_markdown


def _selector(selector: str) -> tuple[str, str] | None:
    return (selector, selector) if selector.startswith("mcp:") else pi.by_tool_name(selector)


def _finish(entries: Entries, grant: Grant) -> Entries:
    if isinstance(entries.get("skills"), bool):
        entries["inheritSkills"] = entries.pop("skills")
    return entries | {"inheritProjectContext": True, "advertise": True}


HOST = Host(
    id="pi-nicobailon",
    name="Pi with nicobailon's pi-subagents",
    rank=2,
    is_pi=True,
    tested=("0.88.1",),
    evidence="Run on Pi 1.11.0.",
    project_root=".pi",
    global_folder=pi.FOLDER,
    keys=same_keys("name", "description", "tools", "model", "thinking", "skills"),
    tools=Toolset(
        pi.NAMES,
        lambda grant: ", ".join(grant.names),
        always=("contact_supervisor",),
        hides=lambda names: () if names else ("contact_supervisor",),
        selector=_selector,
    ),
    finish=_finish,
    write=pi_markdown,
    delegation=Delegation("subagent", fixed={"async": False}, style="script"),
    guide=Guide(
        summary="The extension that npm knows as `pi-subagents`. It combines agents with short scripts.",
        prerequisites=pi.PREREQUISITES,
        install=("pi install npm:pi-subagents",),
        precedence="A project's copy beats the global one, and both beat the extension's own agents. Project agents "
        "are found from any folder below the project's root.",
        calling="A call runs in the background unless it has `async: false`. For a chain or a parallel run, the parent "
        "writes a `js` block and calls `subagent` in the same reply.",
        limits=(
            "The parent is told of 16 agents at most. The others run when you name them.",
            "By default a script starts up to 64 children, of which 20 run at a time.",
            "There is no turn limit.",
            "A child that has any tool also has `contact_supervisor`, which sends a message to the parent.",
        ),
        traps=(
            "A call with `chain`, as other extensions take it, is rejected.",
            "Frontmatter is read line by line, not as YAML. If you edit a file, use no `[lists]`, escapes or wrapped "
            "lines.",
            "One unknown name in `tools`, such as `glob` or `Read`, keeps the agent from starting.",
            f"{pi.TRUST} Until then the project's agents are hidden too.",
        ),
        notes=(
            "`skills: true` in config becomes `inheritSkills: true`.",
            "`inheritProjectContext` lets the child see `AGENTS.md`, and `advertise` tells the parent of the agent.",
            "`mcp:SERVER` or `mcp:SERVER/TOOL` in your config's `tools` is passed on. With Pi 1.11.0's built-in MCP "
            "the tests see that call refused, as the tools do not register in the child. `pi-mcp-adapter` is untested.",
        ),
        web_tools="Pi has no web tool. Name each of an extension's tools in your config as `ext:EXTENSION/TOOL`; the "
        "list replaces the persona's own. Only a background child loads your extensions, so call that agent with "
        "`async: true`.",
    ),
    comparison=Comparison(
        best_for="Scripted workflows and long background runs",
        child="A session in the parent's process, or in a background runner",
        chain="A script with `runs.run`",
        parallel="A script with `runs.all`",
        model="Both; an unknown model is an error",
        turn_limit="None",
        questions="Only through the parent",
        discovery="The first 16",
    ),
)
