"""The calls that a guide shows are made as they stand."""

from dataclasses import replace

import pytest

from persona_catalog.hosts.calls import example_calls
from tests.clients.launch import CODEX, LOOKALIKES, OTHERS, PI, each_of
from tests.sites import Document

pytestmark = pytest.mark.clients


@each_of(PI + LOOKALIKES + OTHERS)
@pytest.mark.parametrize("kind", ["single", "chain", "parallel"])
def test_the_guides_example_runs(desk, site, catalog, kind):
    desk.unzip(site)
    names = ["scout", "planner"]
    if desk.client is CODEX:
        desk.client = replace(CODEX, command=(*CODEX.command, "--profile", "crew-read-only", "--sandbox", "read-only"))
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
