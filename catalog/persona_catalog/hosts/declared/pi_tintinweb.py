"""Pi with `@tintinweb/pi-subagents`."""

import re

from persona_catalog.hosts import pi
from persona_catalog.hosts.declaration import (
    FIELDS,
    Comparison,
    Delegation,
    Entries,
    Grant,
    Guide,
    Host,
    Toolset,
    same_keys,
)
from persona_catalog.hosts.dialects import pi_markdown

_SELECTOR = re.compile(r"ext:(\w[\w.-]*)(?:/(\w[\w-]*))?")


def _selector(selector: str) -> tuple[str, str] | None:
    found = _SELECTOR.fullmatch(selector)
    return (selector, found[2] or selector) if found else None


def _finish(entries: Entries, grant: Grant) -> Entries:
    # Left to itself, it adds every extension's tools to the list, and hides AGENTS.md from the child.
    extensions = dict.fromkeys(found[1] for name in grant.names if (found := _SELECTOR.fullmatch(name)))
    return entries | {"extensions": ", ".join(extensions) or False, "prompt_mode": "append"}


HOST = Host(
    id="pi-tintinweb",
    name="Pi with @tintinweb/pi-subagents",
    rank=1,
    is_pi=True,
    tested=("0.14.1", "0.19.0"),
    evidence="Run on Pi 1.11.0. The loader of 0.14.3 was read, and treats agent files as 0.14.1 does.",
    project_root=".pi",
    global_folder=pi.FOLDER,
    keys=same_keys(*FIELDS),
    tools=Toolset(pi.NAMES, lambda grant: ", ".join(grant.names) or "none", selector=_selector),
    finish=_finish,
    write=pi_markdown,
    delegation=Delegation("Agent", "subagent_type", "prompt", ("description",), {"run_in_background": False}),
    parallel_max=4,
    guide=Guide(
        summary="The default host. It takes every setting, and adds parallel runs, a model for each agent and "
        "isolation in git worktrees to Pi.",
        prerequisites=pi.PREREQUISITES,
        install=("pi install npm:@tintinweb/pi-subagents",),
        precedence="A project's copy beats the global one. Project agents are read from the folder that Pi starts in, "
        "not from its parents. An agent goes by its file name in 0.14 and by its `name` from 0.17; these files make "
        "the two the same.",
        calling="The parent is told of every agent, so asking in words is enough. A chain is one call after another, "
        "and calls in one reply run side by side. From 0.19 a call runs in the background unless it says otherwise.",
        limits=(
            "Background calls run 4 at a time in 0.14, and 10 in 0.19.",
            "After `max_turns` the child is told to wrap up and has 5 more turns, so 15 allows 20 requests. "
            "0 means no limit.",
            "`thinking` is one of `off`, `minimal`, `low`, `medium`, `high`, `xhigh` and `max`.",
            "`skills` is `true` for all, or the names of skills that your own Pi has. It does not know Systematic's "
            "`ce:*` skills.",
            "There is no key for `temperature`, `top_p` or `variant`, and `variant` never turns into `thinking`.",
        ),
        traps=(
            "**A misspelt agent name runs `general-purpose`, which has every tool.** Install before you call.",
            "A model that Pi does not know, or has no credentials for, silently becomes the parent's model.",
            "So does a model with a `:high` suffix. Export moves such a suffix into `thinking`.",
            "`tools` alone is no limit, since extensions add theirs. Keep the `extensions` line if you edit a file.",
            "In 0.14, one agent file with invalid YAML keeps Pi from starting.",
            pi.TRUST,
        ),
        notes=(
            "`prompt_mode: append` is what lets the child see the project's `AGENTS.md`. It does so by passing on "
            "the parent's system prompt, so the child always sees the list of your skills; those named in `skills` "
            "are also loaded in full.",
            "Systematic states its own contract for 0.14.3. On a version that nobody tested the files are still "
            "valid; only this guide is unconfirmed.",
            "Systematic is a separate extension (`npx @fro.bot/systematic setup --harness pi`, on Node 18 or Bun), and "
            "these files do not need it. An agent that is granted its tools can call `systematic_delegate`, whose turn "
            "and depth limits cover its own child only. The path as a whole obeys this extension's settings.",
        ),
        web_tools="Pi has no web tool. Name an extension's in your config as `ext:EXTENSION/TOOL`, or all of its tools "
        "as `ext:EXTENSION`. The list replaces the persona's own, and the child loads no other extension.",
    ),
    comparison=Comparison(
        best_for="A model, a thinking level and a turn limit for each agent; worktrees",
        child="A session inside the parent's process",
        chain="One call after another",
        parallel="Calls in one reply; in the background, 4 at a time in 0.14 and 10 in 0.19",
        model="Both; an unknown model silently becomes the parent's",
        turn_limit="`max_turns`, plus 5 to wrap up",
        questions="No",
        discovery="Yes",
    ),
)
