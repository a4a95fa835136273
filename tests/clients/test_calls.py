"""The calls that guides, workflow pages and prompt templates show are made as they stand."""

import json
import re
from itertools import product

import pytest

from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.calls import Call, example_calls, workflow_calls, workflow_held_back
from persona_catalog.library.catalog import BUNDLED, load_catalog
from tests.clients.desk import PARENT, REQUEST
from tests.clients.launch import CODEX, LOOKALIKES, OTHERS, PI, each_of
from tests.sites import Document
from tests.support import persona_text, write_catalog

pytestmark = pytest.mark.clients

WORKFLOWS = list(load_catalog(BUNDLED, HOSTS).workflows)


def calls_in(prompt, tool):
    """What a parent reads out of an expanded template."""
    blocks = re.findall(r"^(.+):\n\n```(\w+)\n((?s:.+?))\n```$", prompt, re.MULTILINE)
    return [Call(title, language, code, tool) for title, language, code in blocks]


def assert_ran(talk, catalog, workflow):
    """Each task ran once, in the order of the steps, with the request and all output of the step before."""
    assert len(talk.children) == len(list(workflow.tasks())), talk.parent[-1].results
    waiting, earlier = list(talk.children), []
    for step in workflow.steps:
        batch, waiting = waiting[: len(step.tasks)], waiting[len(step.tasks) :]
        for task in step.tasks:
            opening = task.task.partition("{previous}")[0].replace("{input}", REQUEST)
            [child] = [child for child in batch if opening in child.first.text]
            assert catalog.personas[task.persona].body in child.first.text
            assert "{previous}" not in task.task or all(report in child.first.text for report in earlier)
        earlier = [child.report for child in batch]
    assert all(report in talk.parent[-1].text for report in earlier)


@each_of(PI + LOOKALIKES + OTHERS)
@pytest.mark.parametrize("kind", ["single", "chain", "parallel"])
def test_the_guides_example_runs(desk, site, catalog, kind):
    desk.unzip(site)
    names = ["worker", "debugger"] if desk.client is CODEX else ["scout", "planner"]
    at_once = 2 if kind == "parallel" and desk.host.parallel_max != 1 else 1

    calls = example_calls(desk.host, *(f"crew-{name}" for name in names))[kind]
    guide = Document(site / f"pairing/{desk.host.id}/index.html").text
    assert all(call.code in guide for call in calls)

    talk = desk.talk(calls, at_once=at_once)

    children = [talk.running(catalog.personas[name].body)[0] for name in names[: 1 if kind == "single" else 2]]
    assert len(talk.children) == len(children)
    assert children[-1].report in talk.parent[-1].text
    if kind == "chain":
        assert children[0].report in children[1].first.text
    else:
        assert children[0].report in talk.parent[-1].text


@pytest.mark.parametrize(
    ("client", "name"),
    [*product(PI, WORKFLOWS), *product(LOOKALIKES, ["parallel-review", "plan-and-execute"])],
    ids=lambda value: getattr(value, "id", value),
)
def test_a_packs_template_expands_and_its_calls_run_the_workflow(desk, site, catalog, name):
    desk.unzip(site, next(key for key, pack in catalog.packs.items() if name in pack.workflows), "project")

    talk = desk.talk(lambda request: calls_in(request.text, desk.host.delegation.tool), prompt=f"/crew-{name} {PARENT}")

    assert f"The request:\n\n{PARENT}\n" in talk.parent[0].text
    assert all(call.code in talk.parent[0].text for call in workflow_calls(desk.host, catalog, name, "crew"))
    assert_ran(talk, catalog, catalog.workflows[name])


@each_of([client for client in OTHERS if client is not CODEX])
@pytest.mark.parametrize("name", ["implement-and-review", "parallel-review"])
def test_a_workflow_pages_calls_run_on_other_hosts(desk, site, catalog, name):
    desk.unzip(site)
    assert workflow_held_back(desk.host, catalog, name, "crew") is None
    assert_ran(desk.talk(workflow_calls(desk.host, catalog, name, "crew")), catalog, catalog.workflows[name])


@each_of([*PI, CODEX])
def test_a_wide_step_and_a_literal_dollar_survive(desk, tmp_path):
    task = 'Spend $5, $@, ${1:-x} or "$ARGUMENTS" on `{input}`'
    wide = [{"persona": "hand", "task": f"Part {number}: {{previous}}"} for number in range(9)]
    steps = [{"persona": "hand", "task": task}, {"parallel": wide}, {"persona": "hand", "task": "Merge: {previous}"}]
    extra = {"workflows": {"wide": {"steps": steps}}, "packs": {"one": {"personas": ["hand"], "workflows": ["wide"]}}}
    yaml = "".join(f"{key}: {json.dumps(value)}\n" for key, value in extra.items())
    folder = write_catalog(tmp_path / "catalog", {"work/hand": persona_text(tools="read, write")}, yaml)
    desk.export("--catalog", folder, "--pack", "one")
    catalog = load_catalog(folder, HOSTS)

    if desk.host.is_pi:
        talk = desk.talk(
            lambda request: calls_in(request.text, desk.host.delegation.tool), prompt=f"/team-wide {PARENT}"
        )
    else:
        talk = desk.talk(workflow_calls(desk.host, catalog, "wide", "team"))

    assert_ran(talk, catalog, catalog.workflows["wide"])
