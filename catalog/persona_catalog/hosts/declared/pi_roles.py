"""Pi with "Subagent roles", a fork of the example extension."""

from dataclasses import replace

from persona_catalog.hosts import pi
from persona_catalog.hosts.declaration import Comparison, Guide, Host, same_keys
from persona_catalog.hosts.dialects import pi_markdown

HOST = Host(
    id="pi-roles",
    name="Pi with Subagent roles",
    rank=5,
    is_pi=True,
    tested=(),
    evidence="Not run. Known from its README; its files are run through Pi's example extension, of which it is a fork.",
    project_root=".pi",
    global_folder=pi.FOLDER,
    keys=same_keys("name", "description", "tools", "model") | {"thinking": "model"},
    tools=replace(pi.EXAMPLE_TOOLS, names=pi.NAMES | same_keys("ask_user")),
    finish=lambda entries, grant: entries | {"interactive": True} if "ask_user" in grant.names else entries,
    write=pi_markdown,
    delegation=pi.EXAMPLE_DELEGATION,
    parallel_max=8,
    guide=Guide(
        summary="A fork of Pi's example extension in which a child can stop and ask you a question.",
        prerequisites=(*pi.PREREQUISITES, "A copy of the extension's folder. It is not on npm."),
        install=("pi install ./subagent-roles",),
        precedence='Only global agents are read, unless the call has an `agentScope` of `"both"` or `"project"`. '
        "`/subagents` lists the global ones, and `/subagents both` adds the project's.",
        calling='Name the agents and the mode in words, as in "chain the librarian into the design engineer, with '
        '`{previous}` in the second task", and the parent makes one of these calls.',
        limits=(
            "A `tasks` list holds up to 8, of which 4 run at a time.",
            "An interactive agent runs only in a single call, and is rejected in a chain or a parallel run.",
            "It also needs a UI: Pi's terminal interface, or RPC mode with a client that answers extension dialogs.",
            "Thinking is a suffix of the model, as in `provider/id:high`, so it needs a model to be set.",
        ),
        traps=(
            "A persona without tools is held back, since an empty list gives Pi's defaults in the example extension.",
            pi.TRUST,
        ),
        notes=(
            "A persona with `ask_user` is marked `interactive: true`, and its child is driven over RPC. It asks by "
            "`input`, `confirm`, `select` or `editor`.",
            "The child's tools are switched on at `session_start` from `PI_SUBAGENT_TOOLS`, which is how `ask_user` "
            "comes to be active.",
            "It brings five roles: `reviewer` (`openai-codex/gpt-5.4:xhigh`), `librarian`, which maps a codebase "
            "(`anthropic/claude-sonnet-4-6`), `design-engineer` (`google-antigravity/gemini-3-flash`), the interactive "
            "`planner` (`anthropic/claude-sonnet-4-6`) and `executor`, which works through the planner's ordered list "
            "(`openai-codex/gpt-5.3-codex:high`).",
        ),
        web_tools=pi.EXAMPLE_WEB_TOOLS,
    ),
    comparison=Comparison(
        best_for="A planner that asks before it plans",
        child="A Pi process; over RPC if interactive",
        chain="A `chain` list with `{previous}`",
        parallel="A `tasks` list of up to 8, 4 at a time",
        model="Both, as `model:level`",
        turn_limit="None",
        questions="Yes, in a single call with a UI",
        discovery="No: name them",
    ),
)
