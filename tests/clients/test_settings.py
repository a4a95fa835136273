"""What config and profiles set reaches the child."""

import json
from dataclasses import replace

import pytest

from persona_catalog.hosts.calls import Call, single_call
from persona_catalog.web.guides import read_guide
from tests.clients.launch import LOOKALIKES, MCP_SERVER, NICOBAILON, OTHERS, PI, TINTINWEB, each_of, skills_in

pytestmark = pytest.mark.clients

SKILLS = skills_in(".pi/agent/skills")


def scout_with(desk, catalog, model=None, **pi_settings):
    config = {"agents": {"scout": {"model": model}}, "pi_subagents": {"agents": {"scout": pi_settings}}}
    desk.export("scout", config=config)
    [child] = desk.call("scout").running(catalog.personas["scout"].body)
    return child.first


@each_of(PI + OTHERS)
def test_the_model_reaches_the_child(desk, catalog):
    desk.export("worker", config={"categories": {"implementation": {"model": desk.client.other_model}}})
    talk = desk.call("worker")
    [child] = talk.running(catalog.personas["worker"].body)
    assert child.first.model == desk.client.other_model.partition("/")[2] != talk.parent[0].model


@each_of(PI)
@pytest.mark.parametrize(
    ("model", "thinking", "effort"),
    [("scripted/other", "low", "low"), ("scripted/other:high", None, "high"), ("scripted/other", "off", None)],
)
def test_thinking_and_tools_reach_the_child(desk, catalog, model, thinking, effort):
    request = scout_with(desk, catalog, model, thinking=thinking, tools="read,bash,glob")
    assert (request.model, request.body.get("reasoning_effort")) == ("other", effort)
    assert request.tools == {"read", "bash", "find", *desk.host.tools.always}


@each_of(TINTINWEB)
@pytest.mark.parametrize(("skills", "lists", "loaded"), [(True, 2, False), ("origami", 1, True), (False, 1, False)])
def test_skills_reach_the_child_beside_the_parents_list(desk, catalog, skills, lists, loaded):
    desk.add_to_home(SKILLS)
    text = scout_with(desk, catalog, skills=skills).text
    assert (text.count("Knows falconry"), "About origami" in text) == (lists, loaded)
    assert "About falconry" not in text


@each_of([NICOBAILON])
@pytest.mark.parametrize(
    ("skills", "seen"), [(True, {"origami", "falconry"}), ("origami", {"origami"}), (False, set())]
)
def test_skills_reach_the_child(desk, catalog, skills, seen):
    desk.add_to_home(SKILLS)
    request = scout_with(desk, catalog, skills=skills)
    assert {name for name in ("origami", "falconry") if name in request.text} == seen


@each_of(PI + LOOKALIKES)
def test_the_guides_config_grants_one_tool_of_a_web_extension(desk, catalog):
    config = read_guide(desk.host.id).sections["Web tools"].split("```")[1].removeprefix("json")
    desk.export("researcher", config=config)
    calls = [single_call(desk.host, "crew-researcher", "Look it up.")]
    if desk.client is NICOBAILON:  # as its guide says
        calls = [replace(calls[0], code=json.dumps(json.loads(calls[0].code) | {"async": True}))]

    talk = desk.talk(calls, deeds=[("fetch_page", {}), ("post_form", {})])

    [child] = talk.running(catalog.personas["researcher"].body)
    assert child.first.tools == {"read", "grep", "find", "ls", "fetch_page", *desk.host.tools.always}
    assert (desk.home / "ran-fetch_page").exists() and not (desk.home / "ran-post_form").exists()


@each_of(TINTINWEB)
def test_a_whole_extension_can_be_granted_without_the_others(desk, catalog):
    assert scout_with(desk, catalog, tools="ext:web").tools == {"fetch_page", "post_form"}


@each_of([NICOBAILON])
def test_an_mcp_grant_is_understood_but_refused_as_the_guide_warns(desk):
    desk.add_to_home({".pi/agent/mcp.json": {"mcpServers": {"ops": MCP_SERVER}}})
    desk.export("scout", config={"pi_subagents": {"agents": {"scout": {"tools": "read, mcp:ops"}}}})
    wait_for_server = Call("", "json", json.dumps({"command": "sleep 5"}), "bash")

    talk = desk.talk([wait_for_server, single_call(desk.host, "crew-scout", "Deploy.")])

    assert not talk.children
    assert "did not register in the child session: mcp__ops__deploy" in talk.parent[-1].results[-1]


@each_of(PI)
def test_a_selector_cannot_bring_in_a_built_in(desk, catalog):
    assert scout_with(desk, catalog, tools="read, ext:web/bash").tools == {"read", *desk.host.tools.always}


@each_of(TINTINWEB)
def test_bounded_stops_a_child_that_never_would_at_twenty_requests(desk, site, catalog):
    desk.unzip(site, "profile-bounded")

    talk = desk.call("worker", deeds=[("ls", {})] * 100)

    [child] = talk.running(catalog.personas["worker"].body)
    assert len(child.requests) == 20
    assert {request.model for request in child.requests} == {talk.parent[0].model}
    assert all(request.tools == set(catalog.personas["worker"].tools) for request in child.requests)


@each_of(LOOKALIKES[:1])
def test_local_qwens_bare_ids_pick_their_models(desk, site):
    desk.unzip(site, "profile-local-qwen")
    talk = desk.call("scout", "planner")
    assert [child.first.model for child in talk.children] == ["qwen3.6-27b", "qwen3.6-35b-a3b"]
