"""An extension that has a guide but is no host, since it loads no agent files."""

import json

from persona_catalog.hosts import pi
from persona_catalog.hosts.calls import Call
from persona_catalog.hosts.declaration import Comparison, Documented, Guide

SMOOSE = Documented(
    id="pi-smoose",
    name="Pi with @smoose/pi-subagent",
    tested=(),
    evidence="Not run. Known from its README and its source.",
    guide=Guide(
        summary="A small extension with two fixed, read-only roles. It loads no agent files, so there is no bundle.",
        prerequisites=pi.PREREQUISITES,
        install=("pi install npm:@smoose/pi-subagent",),
        precedence="The two roles are built in. Nothing in an agents folder adds to them or replaces them.",
        calling="`explorer` finds its way around a codebase. `general` analyses or reviews from the angle that its "
        "task names. The `subagent` tool returns when every task has finished, and a `label` tells the results apart.",
        limits=(
            "Both roles have `read`, `grep`, `find` and `ls`, and nothing else.",
            "Five tasks run at a time, unless `PI_SUBAGENT_MAX_CONCURRENCY` sets another number.",
            "There is no chain: make one call after another.",
        ),
        traps=(
            "Each child is a `pi --mode json --no-session --no-extensions` process, so it cannot use a model provider "
            "that an extension registers. Use a built-in provider, or one from `~/.pi/agent/models.json`.",
            "A role has no shell for `git diff`. Put the diff, or the paths, in the task.",
        ),
        notes=(
            "Both roles are told to back their results with evidence. Weighing and merging them is the parent's job.",
            "`explorer` plays the part of `Explore` in Claude Code, `explorer` in Codex and `explore` in OpenCode.",
        ),
    ),
    comparison=Comparison(
        best_for="Read-only second opinions, with nothing to set up; it takes no personas",
        child="A Pi process without extensions",
        chain="One call after another",
        parallel="A `tasks` list, 5 at a time by default",
        model="Not set by agent; no providers from extensions",
        turn_limit="None",
        questions="No",
        discovery="Its two roles only",
    ),
)

_SINGLE = {"agent": "explorer", "task": "List the places that check a session token, with paths and lines."}
_PARALLEL = [
    {"agent": "general", "label": angle, "task": f"Judge src/auth for {angle}, and cite the lines."}
    for angle in ("security", "performance", "conventions")
]
SMOOSE_CALLS = {
    "single": [Call("One agent", "json", json.dumps(_SINGLE, indent=2), "subagent")],
    "parallel": [Call("Three angles, in parallel", "json", json.dumps({"tasks": _PARALLEL}, indent=2), "subagent")],
}
