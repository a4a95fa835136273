import json

import pytest

from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.calls import example_calls, render_template, single_call, workflow_calls
from persona_catalog.library.catalog import load_catalog
from tests.hosts.agents import OTHER_HOSTS, PI_HOSTS
from tests.support import persona_text, write_catalog

PERSONAS = {
    "work/scout": persona_text(),
    "work/asker": persona_text(tools="read, ask_user"),
    "work/mute": persona_text(tools="none"),
}


@pytest.fixture
def flow(tmp_path):
    def load(*steps, **keys):
        extra = f"workflows: {json.dumps({'flow': {'steps': steps, **keys}})}"
        return load_catalog(write_catalog(tmp_path, PERSONAS, extra), HOSTS), "flow", "team"

    return load


def task(persona="scout", text="Use {previous}"):
    return {"persona": persona, "task": text}


def arguments(calls):
    return [json.loads(call.code) for call in calls if call.language == "json"]


def test_an_interactive_persona_breaks_the_chain_and_the_parent_carries_the_output_over(flow):
    calls = workflow_calls(HOSTS["pi-roles"], *flow(task(text="{input}"), task("asker"), task(), task()))
    chain = [{"agent": "team-scout", "task": text} for text in ("Use {output of step 2}", "Use {previous}")]
    assert arguments(calls) == [
        {"agent": "team-scout", "task": "{input}", "agentScope": "both"},
        {"agent": "team-asker", "task": "Use {output of step 1}", "agentScope": "both"},
        {"chain": chain, "agentScope": "both"},
    ]


def test_a_script_takes_earlier_output_as_an_argument(flow):
    calls = workflow_calls(HOSTS["pi-nicobailon"], *flow(task("asker", "Ask."), task(), task()))
    assert [call.language for call in calls] == ["json", "js", "json"]
    assert '"Use " + args.previous' in calls[1].code and '"Use " + step2' in calls[1].code
    assert arguments(calls)[1] == {"workflow": True, "args": {"previous": "{output of step 1}"}, "async": False}


@pytest.mark.parametrize(
    ("host", "sizes"),
    [
        ("pi-example", [8, 2]),
        ("pi-tintinweb", [4, 4, 2]),
        ("pi-henyo", [1] * 10),
        ("codex", [3, 3, 3, 1]),
        ("gemini", [10]),
    ],
)
def test_a_parallel_step_is_split_to_fit(flow, host, sizes):
    calls = arguments(workflow_calls(HOSTS[host], *flow({"parallel": [task(text="Look.")] * 10})))
    assert [len(call if isinstance(call, list) else call.get("tasks", [call])) for call in calls] == sizes


def test_codex_gets_a_new_name_for_each_run(flow):
    calls = arguments(workflow_calls(HOSTS["codex"], *flow(task(text="Look."), task())))
    assert [call["task_name"] for call in calls] == ["team_scout_1_1", "team_scout_2_1"]


@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
def test_a_task_stays_text_in_a_call(host):
    text = 'Say "hi"\n```\n\\ </script>'
    call = single_call(host, "team-scout", text)
    assert text in (json.loads(call.code).values() if host.delegation.tool else call.code)
    assert all(calls for calls in example_calls(host, "team-scout").values())


@pytest.mark.parametrize("host", PI_HOSTS)
def test_a_template_holds_the_calls_between_the_parents_instructions(flow, host):
    workflow = flow(task(text="{input}"), task(), before="Get the diff.", after="Judge.", description="a: b")
    template = render_template(HOSTS[host], *workflow)
    text = template.content.decode()
    assert template.filename == "team-flow.md"
    assert text.startswith("---\ndescription: >-\n  a: b\n")
    parts = ["$ARGUMENTS", "Get the diff.", *(call.code for call in workflow_calls(HOSTS[host], *workflow)), "Judge."]
    assert sorted(parts, key=text.index) == parts


def test_only_a_dollar_that_pi_would_substitute_is_escaped(flow):
    template = render_template(HOSTS["pi-example"], *flow(task(text="$5 $HOME $@"), after="Under $10."))
    assert b"${0:-$}5 $HOME ${0:-$}@" in template.content and b"Under ${0:-$}10." in template.content


def test_a_template_is_held_back_with_a_persona_that_it_calls(flow):
    held = render_template(HOSTS["pi-example"], *flow(task("mute", "Think.")))
    assert "`mute`" in held.reason and held.unenforced is None


def test_a_template_is_held_back_for_a_description_that_yaml_forbids(flow):
    assert "U+0007" in render_template(HOSTS["pi-example"], *flow(task(text="Look."), description="a\a")).reason


@pytest.mark.parametrize("host", OTHER_HOSTS)
def test_other_hosts_have_no_templates(flow, host):
    assert render_template(HOSTS[host], *flow(task(text="Look."))) is None
