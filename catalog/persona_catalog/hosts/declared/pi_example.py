"""Pi with the subagent extension from its own examples."""

from persona_catalog.hosts import pi
from persona_catalog.hosts.declaration import Comparison, Guide, Host, same_keys
from persona_catalog.hosts.dialects import pi_markdown

HOST = Host(
    id="pi-example",
    name="Pi with its example extension",
    rank=3,
    is_pi=True,
    tested=("1.11.0",),
    evidence="Run as it ships with Pi 1.11.0.",
    project_root=".pi",
    global_folder=pi.FOLDER,
    keys=same_keys("name", "description", "tools", "model") | {"thinking": "model"},
    tools=pi.EXAMPLE_TOOLS,
    write=pi_markdown,
    delegation=pi.EXAMPLE_DELEGATION,
    parallel_max=8,
    guide=Guide(
        summary="The small extension in Pi's own `examples/` folder. Each child is a Pi process of its own.",
        prerequisites=pi.PREREQUISITES,
        install=('pi install "$(npm root -g)/@earendil-works/pi-coding-agent/examples/extensions/subagent/index.ts"',),
        precedence='Only global agents are read, unless the call has an `agentScope` of `"both"` or `"project"`. '
        'With `"both"`, a project\'s copy beats the global one.',
        calling="The parent is not told which agents exist, so name the one you want. In a `chain`, the extension "
        "replaces `{previous}` with the output of the step before.",
        limits=(
            "A `tasks` list holds up to 8, of which 4 run at a time.",
            "Thinking is a suffix of the model, as in `provider/id:high`, so it needs a model to be set.",
            "There is no turn limit, and a child has all of your skills.",
        ),
        traps=(
            "One agent file with invalid YAML makes every call fail.",
            "An empty `tools` means Pi's defaults, which can write. A persona without tools is therefore held back.",
            "With a UI, Pi asks you before it runs a project's agent.",
            pi.TRUST,
        ),
        web_tools=pi.EXAMPLE_WEB_TOOLS,
    ),
    comparison=Comparison(
        best_for="Chains and parallel runs with no third-party code",
        child="A Pi process",
        chain="A `chain` list with `{previous}`",
        parallel="A `tasks` list of up to 8, 4 at a time",
        model="Both, as `model:level`",
        turn_limit="None",
        questions="No",
        discovery="No: name them",
    ),
)
