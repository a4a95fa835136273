"""OpenCode's permissions are patterns, merged with the user's own."""

import json

import pytest

from persona_catalog.hosts.calls import Call
from tests.clients.launch import OPENCODE, OPENCODE_2, OPENCODE_CONFIG, each_of

pytestmark = pytest.mark.clients

CUSTOM_TOOL = 'export default { description: "Mine.", args: {}, execute: async () => "ran" };'


@each_of([OPENCODE])
def test_the_users_own_denies_hold(desk, site, catalog):
    desk.unzip(site)
    permission = {"grep": "deny", "bash": {"touch secret*": "deny"}}
    desk.add_to_home({".config/opencode/opencode.json": OPENCODE_CONFIG | {"permission": permission}})
    deeds = [("bash", {"command": f"touch {name}", "description": "Touch"}) for name in ("secret", "plain")]

    [child] = desk.call("worker", deeds=deeds).running(catalog.personas["worker"].body)

    assert "grep" not in child.first.tools
    assert (desk.project / "plain").exists() and not (desk.project / "secret").exists()


@each_of([OPENCODE])
def test_of_the_users_tools_only_the_kind_that_the_guide_names_reaches_a_child(desk, site, catalog):
    desk.unzip(site)
    custom = {"x", "db", "sql", "ship", "build", "publish", "migratedatabase", "a_b", "ops_ship"}
    desk.add_to_home({f".config/opencode/tools/{name}.js": CUSTOM_TOOL for name in custom})

    talk = desk.call("reviewer")

    [child] = talk.running(catalog.personas["reviewer"].body)
    assert talk.parent[0].tools >= {*custom, "ops_deploy"}
    assert child.first.tools == {"read", "grep", "glob", "ship"}


@each_of([OPENCODE])
def test_a_child_reads_inside_the_project_only(desk, site, catalog):
    desk.unzip(site)
    desk.add_to_home({"diary.txt": "Dear diary"})
    (desk.project / "notes.txt").write_text("Dear team")
    deeds = [("read", {"filePath": str(path)}) for path in (desk.project / "notes.txt", desk.home / "diary.txt")]

    [child] = desk.call("scout", deeds=deeds).running(catalog.personas["scout"].body)

    inside, outside = child.requests[-1].results
    assert "Dear team" in inside and "Dear diary" not in outside


@each_of([OPENCODE_2])
def test_v2_keeps_each_level_of_access(desk, site, catalog):
    desk.unzip(site)
    reads = {"read", "grep", "glob", "skill"}
    expected = {
        "reviewer": reads,
        "bug-reproduction-validator": {*reads, "shell"},
        "worker": {*reads, "shell", "edit", "write", "opencode_worktree_remove"},
    }
    calls = [{"agent": f"crew-{name}", "description": name, "prompt": "Do your job."} for name in expected]

    talk = desk.talk([Call("", "json", json.dumps(call), "subagent") for call in calls])

    assert {name: talk.running(catalog.personas[name].body)[0].first.tools for name in expected} == expected
