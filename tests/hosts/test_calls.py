import json

import pytest

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Naming, Target
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.calls import example_calls, single_call, workflow_calls, workflow_instructions
from persona_catalog.library.catalog import BUNDLED
from tests.support import load_catalog, persona_text, write_catalog

PERSONAS = {
    "work/scout": persona_text(),
    "work/asker": persona_text(tools="read, ask_user"),
    "work/hand": persona_text(tools="read, bash, edit, write"),
    "work/mute": persona_text(tools="none"),
}


@pytest.fixture
def flow(tmp_path):
    def load(*steps, **keys):
        extra = f"workflows: {json.dumps({'flow': {'steps': steps, **keys}})}"
        return load_catalog(write_catalog(tmp_path, PERSONAS, extra), HOSTS), "flow", "team-"

    return load


def task(persona="scout", text="Use {previous}", **keys):
    return {"persona": persona, "task": text, **keys}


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
    if host.delegation.tool_of:
        assert json.loads(call.code) == {"subagent_team_scout": {"prompt": text}}
    else:
        assert text in (json.loads(call.code).values() if host.delegation.tool else call.code)
    assert all(calls for calls in example_calls(host, "team-scout").values())


def compiled(host, workflow, naming=None):
    build = compile_catalog(workflow[0], Target(HOSTS[host], naming=naming))
    return list(build.results_of("workflow").values())


@pytest.mark.parametrize("host", HOSTS)
def test_each_file_holds_the_calls_between_the_parents_instructions(flow, host):
    workflow = flow(task("hand", "{input}"), task("hand"), before="Get the diff.", after="Judge.")
    parts = ["Get the diff.", *(call.code for call in workflow_calls(HOSTS[host], *workflow)), "Judge."]
    [item] = compiled(host, workflow)
    assert all(sorted(parts, key=file.content.decode().index) == parts for file in item.files if file.call)
    assert item.needs == (("persona", "hand"),)


@pytest.mark.parametrize(
    ("host", "files"),
    [
        ("pi-tintinweb", {"skills/team-flow/SKILL.md": "/skill:team-flow", "prompts/team-flow.md": "/team-flow"}),
        ("claude-code", {"commands/team-flow.md": "/team-flow"}),
        *(
            (
                host,
                {"skills/team-flow/SKILL.md": "Load the skill team-flow for:", "commands/team-flow.md": "/team-flow"},
            )
            for host in ("opencode", "kilo")
        ),
        ("cline", {"workflows/team-flow.md": "/run-team-flow"}),
        ("qwen-code", {"commands/team-flow.md": "/team-flow"}),
        ("cursor", {"commands/team-flow.md": "/team-flow"}),
        ("gemini", {"commands/team-flow.toml": "/team-flow"}),
        ("codex", {"skills/team-flow/SKILL.md": "$team-flow"}),
        ("copilot", {"skills/team-flow/SKILL.md": "/team-flow"}),
    ],
)
def test_each_host_has_its_file_and_its_command(flow, host, files):
    assert {file.path: file.call for file in compiled(host, flow(task("hand", "Go.")))[0].files if file.call} == files


@pytest.mark.parametrize(
    ("host", "rule"),
    [
        ("claude-code", "together, in one reply. "),
        ("pi-tintinweb", "in one reply, at most 4 at a time"),
        ("pi-example", "in one `tasks` list, at most 8 at a time"),
        ("pi-henyo", "one call at a time"),
        ("cursor", "together, in one reply. "),
    ],
)
def test_a_task_with_a_when_is_a_call_of_its_own_within_the_parallel_limit(flow, host, rule):
    workflow = flow({"parallel": [task("hand", "Query.", when="it has SQL"), task(text="Look.")]})
    always, chosen = workflow_calls(HOSTS[host], *workflow)
    assert (always.title, chosen.title) == ("Step 1", "Step 1, only when it has SQL")
    assert "Query." in chosen.code and "Query." not in always.code
    assert rule in workflow_instructions(HOSTS[host], *workflow)


@pytest.mark.parametrize("host", ["pi-example", "pi-nicobailon"])
def test_the_parent_sees_the_step_before_it_decides(flow, host):
    calls = workflow_calls(HOSTS[host], *flow(task(text="Look."), {"parallel": [task(when="it found any")]}, task()))
    assert [call.title for call in calls] == ["Step 1", "Step 2, only when it found any", "Step 3"]


def test_a_when_is_one_comment_in_a_script(flow):
    step = {"parallel": [task(text="Look."), task(text="Query.", when='a "b" */ c')]}
    lines = workflow_calls(HOSTS["pi-nicobailon"], *flow(step))[0].code.splitlines()
    assert lines[2] == '  // The next line, only when "a \\"b\\" */ c"'
    assert "Query." in lines[3]


def test_a_fence_in_a_task_does_not_end_a_call_in_words(flow):
    assert "\n````text\n" in workflow_instructions(HOSTS["cursor"], *flow(task(text="Run:\n```\nls\n```")))


def test_a_workflow_is_held_back_with_a_persona_that_it_calls(flow):
    [held] = compiled("pi-example", flow(task("mute", "Think.")))
    assert "`mute`" in held.reason


def test_a_workflow_is_held_back_for_a_description_that_yaml_forbids(flow):
    [held] = compiled("pi-example", flow(task(text="Look."), description="a\a"))
    assert "U+0007" in held.reason


@pytest.mark.parametrize("host", ["claude-code", "copilot"])
def test_a_workflow_does_not_take_the_name_of_a_hosts_own_command(host):
    bundled = (load_catalog(BUNDLED, HOSTS),)
    [held] = [each for each in compiled(host, bundled, Naming("security")) if each.name == "review"]
    assert "has a `/security-review` of its own" in held.reason
