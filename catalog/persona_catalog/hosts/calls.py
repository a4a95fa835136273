"""The exact calls that run an agent or a workflow on a host."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from persona_catalog.hosts.declaration import Host
from persona_catalog.library.fields import slugify, spelt_out
from persona_catalog.library.model import Catalog, Persona

PLACEHOLDERS = "The parent replaces `{input}` with the request, and `{output of step N}` with all that step returned."

_TITLE = re.compile(r"[\w.][\w .,:/&#+()-]{0,99}(?<! )", re.ASCII)
_ONLY_WHEN = "only when"
_PLACEHOLDER_RULES = {
    "{input}": "Replace `{input}` with the request, word for word. If it is empty, and nothing here says what to do "
    "without one, ask the user for it.",
    "{output of step ": "Replace `{output of step N}` with all that step returned.",
    "{previous}": "Leave `{previous}` as it stands: the tool fills it in.",
}


@dataclass(frozen=True)
class Call:
    """One call that a parent makes, as code to show.

    JSON is the arguments of `tool`. A JSON list is several calls, to be made in one reply.
    """

    title: str
    language: str
    code: str
    tool: str = ""


class _Job(NamedTuple):
    """One task for one agent."""

    agent: str
    task: str
    label: str = ""
    when: str = ""
    place: str = "1"
    """Tells it from every other job of its workflow."""


class _Stage(NamedTuple):
    """One step of a workflow, whose jobs run side by side."""

    number: int
    jobs: tuple[_Job, ...]
    interactive: bool = False


def is_title(host: Host, title: str, name: str) -> bool:
    """Whether a host may call the persona `name` by this title. It must spell that name, so that no two share one."""
    return "name" in host.native and bool(_TITLE.fullmatch(title)) and slugify(spelt_out(title)) == name


def agent_name(host: Host, persona: Persona, prefix: str = "") -> str:
    """The name by which a parent calls a persona. After a plugin's name and its colon, that is never a title."""
    title = persona.native[host.id].keys.get("name") if host.id in persona.native else None
    if title and ":" not in prefix and is_title(host, title, persona.name):
        return f"{prefix}{title}"
    return prefix + persona.name


def single_call(host: Host, agent: str, task: str) -> Call:
    """The call that gives one agent one task."""
    return _plain_call(host, "One agent", [_Job(agent, task)])


def example_calls(host: Host, first: str, second: str | None = None, *others: str) -> dict[str, list[Call]]:
    """What a guide shows under `single`, `chain` and `parallel`, for agents by their exported names."""
    second = second or first
    find = _Job(first, "Find where requests are authenticated.")
    follow = _Job(second, "Say what adding API keys would take, given these findings: {previous}")
    topics = ("logging", "caching", "retries")
    survey = (
        _Job(name, f"Describe this project's {t}.", t)
        for name, t in zip((first, second, *others), topics, strict=False)
    )
    return {
        "single": [single_call(host, find.agent, find.task)],
        "chain": _calls(host, [_Stage(1, (find,)), _Stage(2, (follow,))]),
        "parallel": _calls(host, [_Stage(1, tuple(survey))]),
    }


def workflow_calls(host: Host, catalog: Catalog, workflow_name: str, prefix: str) -> list[Call]:
    """The calls in their order, with the placeholders that `PLACEHOLDERS` explains. `prefix` starts each name."""
    workflow = catalog.workflows[workflow_name]
    names = {name: agent_name(host, catalog.personas[name], prefix) for name in workflow.personas}
    steps = [
        _Stage(
            number,
            tuple(_Job(names[task.persona], task.task, task.label, task.when) for task in step.tasks),
            any(catalog.personas[task.persona].interactive for task in step.tasks),
        )
        for number, step in enumerate(workflow.steps, 1)
    ]
    return _calls(host, steps)


def workflow_instructions(host: Host, catalog: Catalog, workflow_name: str, prefix: str) -> str:
    """The text that has the parent make a workflow's calls."""
    workflow, calls = catalog.workflows[workflow_name], workflow_calls(host, catalog, workflow_name, prefix)
    means = f"the `{host.delegation.tool}` tool" if host.delegation.tool else "subagents"
    code = "".join(call.code for call in calls)
    rules = [
        f"Carry it out with {means}: make the calls below in order, and finish each step before the next.",
        host.delegation.note,
        *(rule for placeholder, rule in _PLACEHOLDER_RULES.items() if placeholder in code),
        "If an agent is not installed or a call fails, stop and say so.",
    ]
    paragraphs = [
        workflow.before,
        " ".join(filter(None, rules)),
        _choosing(host) if any(task.when for step in workflow.steps for task in step.tasks) else "",
        *map(_block, calls),
        workflow.after or "Then report the outcome.",
    ]
    return "\n\n".join(filter(None, paragraphs))


def _choosing(host: Host) -> str:
    """The instructions for the tasks that have a `when`."""
    if host.delegation.style == "script":
        joining = "Leave the others out of the script."
    elif host.parallel_max == 1:
        joining = "Make one call at a time."
    else:
        where = "in one `tasks` list" if host.delegation.style == "lists" else "in one reply"
        limit = f", at most {host.parallel_max} at a time" if host.parallel_max else ""
        joining = f"Start all the chosen tasks of a step together, {where}{limit}."
    return (
        f'When you reach a task marked "{_ONLY_WHEN}", run it if those words fit. {joining} '
        "Skip a step that has no task left."
    )


def _block(call: Call) -> str:
    fence = max(["``", *re.findall(r"^ *(`+)", call.code, re.MULTILINE)], key=len) + "`"
    return f"{call.title}:\n\n{fence}{call.language}\n{call.code}\n{fence}"


def _calls(host: Host, steps: Sequence[_Stage]) -> list[Call]:
    """The calls for these steps, joined into a chain or a script where the host takes one."""
    style = host.delegation.style

    def combines(step: _Stage) -> bool:
        return not step.interactive and (style == "script" or (style == "lists" and len(step.jobs) == 1))

    def group(step: _Stage) -> tuple[bool, int]:
        # A step with a `when` stands alone, since the parent may need the step before to decide, or may skip it.
        return combines(step), step.number if any(job.when for job in step.jobs) else 0

    calls: list[Call] = []
    for (combined, _), members in groupby(steps, group):
        run = list(members)
        if combined and sum(len(step.jobs) for step in run) > 1:
            calls += _script(host, run) if style == "script" else [_chain(host, run)]
        else:
            calls += (call for step in run for call in _step_calls(host, step))
    return calls


def _title(steps: Sequence[_Stage]) -> str:
    return f"Steps {steps[0].number} to {steps[-1].number}" if steps[1:] else f"Step {steps[0].number}"


def _filled_by_parent(step: _Stage) -> list[_Job]:
    """A step's jobs, with `{previous}` as the placeholder that the parent fills in."""
    earlier = f"{{output of step {step.number - 1}}}"
    return [
        job._replace(task=job.task.replace("{previous}", earlier), place=f"{step.number}_{place}")
        for place, job in enumerate(step.jobs, 1)
    ]


def _step_calls(host: Host, step: _Stage) -> Iterator[Call]:
    """The calls for one step: its jobs in batches that the host takes, then each job that has a `when`."""
    jobs, size = _filled_by_parent(step), host.parallel_max or len(step.jobs)
    always = [job for job in jobs if not job.when]
    batches = [always[start : start + size] for start in range(0, len(always), size)]
    for part, batch in enumerate(batches, 1):
        title = _title([step]) + (f", part {part} of {len(batches)}" if len(batches) > 1 else "")
        yield _plain_call(host, title, batch)
    yield from (_plain_call(host, f"{_title([step])}, {_ONLY_WHEN} {job.when}", [job]) for job in jobs if job.when)


def _plain_call(host: Host, title: str, jobs: Sequence[_Job]) -> Call:
    """The call that runs these jobs at the same time."""
    delegation = host.delegation
    if not delegation.tool:
        asks = [f"Use the {job.agent} subagent: {job.task}" for job in jobs]
        return Call(title, "text", "\n\n".join(["Run these at the same time.", *asks] if jobs[1:] else asks))
    if not jobs[1:]:
        return _json_call(host, title, _lone_call(host, jobs[0]))
    if delegation.style == "lists":
        tasks = [_arguments(host, job) for job in jobs]
        return _json_call(host, f"{title}, in parallel", {"tasks": tasks, **delegation.fixed})
    return _json_call(host, f"{title}, as {len(jobs)} calls in one reply", [_lone_call(host, job) for job in jobs])


def _lone_call(host: Host, job: _Job) -> dict[str, Any]:
    """The arguments of a call that runs one job. They stand under the agent's own tool, if it has one."""
    delegation = host.delegation
    if delegation.tool_of:
        return {delegation.tool_of(job.agent): {delegation.task_key: job.task, **delegation.fixed}}
    return {**_arguments(host, job), **delegation.fixed}


def _arguments(host: Host, job: _Job) -> dict[str, str]:
    delegation, label = host.delegation, job.label or job.agent
    # A key that names the run takes an identifier, which no other run may have.
    identifier = f"{job.agent.replace('-', '_')}_{job.place}"
    labels = {key: identifier if key.endswith("name") else label for key in delegation.label_keys}
    return {delegation.agent_key: job.agent, **labels, delegation.task_key: job.task}


def _json_call(host: Host, title: str, arguments: Any) -> Call:
    return Call(title, "json", json.dumps(arguments, indent=2, ensure_ascii=False), host.delegation.tool)


def _chain(host: Host, steps: Sequence[_Stage]) -> Call:
    jobs = [*_filled_by_parent(steps[0]), *(step.jobs[0] for step in steps[1:])]
    chain = [_arguments(host, job) for job in jobs]
    return _json_call(host, f"{_title(steps)}, as a chain", {"chain": chain, **host.delegation.fixed})


def _script(host: Host, steps: Sequence[_Stage]) -> list[Call]:
    """A script that runs these steps, and the call that starts it.

    The request and earlier output reach it as arguments, so no one has to quote them as JavaScript.
    """
    lines, previous = [], "args.previous"
    for step in steps:
        name = f"step{step.number}"
        specs = [f'agent: "{job.agent}", task: {_expression(job.task, previous)}' for job in step.jobs]
        if specs[1:]:
            keys = [f"{name}-{place}" for place in range(1, len(specs) + 1)]
            labels = json.dumps({key: job.label or job.agent for key, job in zip(keys, step.jobs, strict=True)})
            lines.append(f"const {name} = (await runs.all([")
            for key, spec, job in zip(keys, specs, step.jobs, strict=True):
                if job.when:
                    lines.append(f"  // The next line, {_ONLY_WHEN} {json.dumps(job.when)}")
                lines.append(f'  {{ key: "{key}", {spec} }},')
            lines.append(f'])).map((run) => "## " + {labels}[run.key] + "\\n" + run.output).join("\\n\\n");')
        else:
            lines.append(f'const {name} = (await runs.run("{name}", {{ {specs[0]} }})).output;')
        previous = name
    args = {"input": "{input}"} if any("{input}" in job.task for step in steps for job in step.jobs) else {}
    if any("{previous}" in job.task for job in steps[0].jobs):
        args["previous"] = f"{{output of step {steps[0].number - 1}}}"
    launch = {"workflow": True, **({"args": args} if args else {}), **host.delegation.fixed}
    return [
        Call(f"{_title(steps)}, as a script to write in the reply", "js", "\n".join([*lines, f"return {previous};"])),
        _json_call(host, "In that same reply, the call that runs it", launch),
    ]


def _expression(task: str, previous: str) -> str:
    """A task as a JavaScript expression."""
    variables = {"{input}": "args.input", "{previous}": previous}
    parts = filter(None, re.split(r"(\{input\}|\{previous\})", task))
    return " + ".join(variables.get(part) or json.dumps(part) for part in parts)
