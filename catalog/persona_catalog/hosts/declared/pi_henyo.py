"""Pi with `henyo-pi-subagent`."""

from persona_catalog.hosts import pi
from persona_catalog.hosts.declaration import Comparison, Guide, Host, same_keys
from persona_catalog.hosts.dialects import pi_markdown

HOST = Host(
    id="pi-henyo",
    name="Pi with henyo-pi-subagent",
    rank=4,
    is_pi=True,
    tested=(),
    evidence="Not run. Known from its README; its files are run through Pi's example extension, which it resembles.",
    project_root=".pi",
    global_folder=pi.FOLDER,
    keys=same_keys("name", "description", "tools", "model"),
    tools=pi.EXAMPLE_TOOLS,
    write=pi_markdown,
    delegation=pi.EXAMPLE_DELEGATION,
    parallel_max=1,
    guide=Guide(
        summary="An extension for two local Qwen3.6 models behind a llama.cpp router. Each child is a Pi process with "
        "its own context, which keeps the parent's small.",
        prerequisites=(
            *pi.PREREQUISITES,
            "For its own agents, a llama.cpp router that serves `qwen3.6-27b` (58k of context) and `qwen3.6-35b-a3b` "
            "(200k).",
        ),
        install=("pi install npm:henyo-pi-subagent",),
        precedence="It reads its own agents, the global folder and the project's. A global agent replaces a bundled "
        "one of the same name; the prefix keeps these personas beside the bundled ones instead.",
        calling="In a `chain`, `{previous}` stands for the output of the step before. `agentScope` is not in its "
        "README: it is there because Pi's example needs it to see project agents.",
        limits=(
            "With `MODELS_MAX=1` the router holds one model, and a swap takes about 5 to 15 seconds. Chains suit that "
            "better than parallel runs, so a parallel step is given here as one call after another.",
            "An agent has `name`, `description`, `model` and `tools`, and no more. The model is a bare id, such as "
            "`qwen3.6-27b`.",
        ),
        traps=(
            "Its README runs a template as `/template implement`. In Pi the file's name is the command: "
            "`pi -p \"/implement 'Add a health check'\"`.",
            "A persona without tools is held back, since an empty list gives Pi's defaults in the example extension.",
            pi.TRUST,
        ),
        notes=(
            "It brings five agents, with nothing to copy: `scout` and `worker` on the 27B model, and `planner`, "
            "`reviewer` and `researcher` on the 35B-A3B.",
            "It also brings three templates: `implement` (scout, planner, worker), `scout-and-plan`, and "
            "`implement-and-review` (worker, reviewer, worker).",
            "A child's system prompt has three parts: a preamble that the `model-system-prompt.ts` extension gives "
            "every `qwen3*` model, then Pi's own prompt, then the agent's.",
            "`pi install` also takes `git:github.com/OWNER/henyo-pi-subagent@v1` or a local folder, and "
            "`pi -e FOLDER` tries it without installing.",
        ),
        web_tools=pi.EXAMPLE_WEB_TOOLS,
    ),
    comparison=Comparison(
        best_for="Two local Qwen models behind one router",
        child="A Pi process",
        chain="A `chain` list with `{previous}`",
        parallel="Discouraged, as each model swap takes seconds",
        model="A bare model id; no thinking",
        turn_limit="None",
        questions="No",
        discovery="Not documented: name them",
    ),
)
