"""OpenCode's permissions are patterns, merged with the user's own."""

import json

import pytest

from tests.clients.launch import OPENCODE, OPENCODE_2, OPENCODE_CONFIG, each_of, mcp_server, skills_in
from tests.support import write_files

pytestmark = pytest.mark.clients

CUSTOM = ["x", "db", "ship", "drop", "grab", "s3up", "build", "shelf", "reads", "reap", "publish", "a_b", "vault_ship"]
CUSTOM += ["Grab", "GRAB", "readDb", "ReadAll"]
V1_TOOL = 'export default { description: "Mine.", args: {}, execute: async () => "ran" };'
V2_PLUGIN = f"""export default {{
  id: "mine",
  setup: (context) => context.tool.transform((tools) => {{
    const tool = {{ description: "Mine.", input: {{ type: "object" }}, execute: async () => ({{ content: "ran" }}) }};
    for (const name of {json.dumps(CUSTOM)}) tools.add({{ ...tool, name, options: {{ codemode: false }} }});
  }}),
}};
"""
PERSONAS = {
    "reader": {"tools": "read, grep, find"},
    "runner": {"tools": "read, bash"},
    "writer": {"tools": "read, grep, find, bash, edit, write"},
    "operator": {"tools": "read, grep, mcp:ops"},
}


def shell(desk, command):
    return "bash" if desk.client is OPENCODE else "shell", {"command": command, "description": "Run"}


def read(desk, path):
    return "read", {"filePath" if desk.client is OPENCODE else "path": str(path)}


@each_of([OPENCODE, OPENCODE_2])
def test_the_users_custom_tools_stay_out_of_every_child(desk):
    v1 = {f"tools/{name}.js": V1_TOOL for name in CUSTOM}
    write_files(desk.root("global"), v1 if desk.client is OPENCODE else {"plugins/mine.js": V2_PLUGIN})
    files = desk.compile(PERSONAS)

    children = desk.spawn(files)

    assert desk.talked.parent[0].tools >= set(CUSTOM)
    for name, file in files.items():
        promised = {tool.replace("ops_*", "ops_deploy") for tool in file.host_tools}
        if desk.client is OPENCODE_2:  # as the guide says
            promised = {tool.replace("bash", "shell") for tool in promised} | {"skill"}
            promised |= {"opencode_worktree_remove"} if file.grant.writes else set()
        assert children[name].first.tools == promised, name


@each_of([OPENCODE, OPENCODE_2])
def test_the_users_own_denies_hold_and_no_refusal_repeats_the_files_rules(desk):
    permission = {"grep": "deny", "bash": {"touch secret*": "deny"}, "read": {"*secret.txt": "deny"}}
    desk.add_to_home({".config/opencode/opencode.json": OPENCODE_CONFIG | {"permission": permission}})
    desk.add_to_home({"diary.txt": "Dear diary"})
    write_files(desk.root("global"), skills_in("skills"))
    write_files(desk.project, {"notes.txt": "Dear team", "secret.txt": "Dear boss"})
    files = desk.compile({"writer": PERSONAS["writer"]})
    deeds = [read(desk, path) for path in (desk.project / "notes.txt", desk.project / "secret.txt")]
    deeds += [read(desk, desk.home / "diary.txt"), shell(desk, "touch secret"), shell(desk, "touch plain")]
    deeds += [("ship", {}), ("skill", {"name": "origami", "id": "origami"})]

    last = desk.spawn(files, writer=deeds)["writer"].requests[-1]

    assert len(last.results) == len(deeds) and "grep" not in last.tools
    assert (desk.project / "plain").exists() and not (desk.project / "secret").exists()
    assert "Dear team" in last.text
    assert not any(text in last.text for text in ("Dear boss", "Dear diary", "About origami", "Knows origami"))
    [rules] = (line for line in files["writer"].file.content.decode().splitlines() if line.startswith("permission:"))
    assert rules.count("deny") > 300
    # V1 lists the rules that match the refused permission's name, which for a path outside the project are a few.
    assert last.text.count("deny") < 15 and "deny" not in desk.talked.parent[-1].results[-1]


@each_of([OPENCODE, OPENCODE_2])
def test_a_child_loads_its_own_skill_with_its_files_and_no_other(desk):
    write_files(desk.root("global"), skills_in("skills") | {"skills/origami/folds.md": "Valley fold"})
    deeds = [("skill", {"name": name, "id": name}) for name in ("origami", "falconry")]
    deeds.append(read(desk, desk.root("global") / "skills/origami/folds.md"))

    child = desk.spawn(desk.compile({"folder": {"skills": "origami"}}), folder=deeds)["folder"]

    text = child.requests[-1].text
    assert "Knows origami" in child.first.text and "About origami" in text and "Valley fold" in text
    assert "Knows falconry" not in text and "About falconry" not in text


@each_of([OPENCODE])
def test_read_opens_no_servers_resources_and_yields_to_the_users_rule_for_that_agent(desk):
    [config] = desk.client.servers({"vault": mcp_server("resources")}).values()
    blind = {"agent": {"team-blind": {"permission": {"read": "deny"}}}}
    desk.add_to_home({".config/opencode/opencode.json": config | blind})
    (desk.project / "notes.txt").write_text("Dear team")
    files = desk.compile({"reader": {}, "blind": {}, "heir": {"tools": "inherit"}})
    deeds = [("read_mcp_resource", {"server": "vault", "uri": "db://pay"}), read(desk, desk.project / "notes.txt")]

    children = desk.spawn(files, **dict.fromkeys(files, deeds))

    seen = {name: child.requests[-1].text for name, child in children.items()}
    assert {name for name in seen if "The payroll" in seen[name]} == {"heir"}
    assert {name for name in seen if "Dear team" in seen[name]} == {"reader", "heir"}
