"""An agent that was imported and exported gives the child what its original did."""

import re
import subprocess

import pytest

from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.calls import Call, single_call
from persona_catalog.publish.packages import packages_of
from tests.clients.installers import Installer
from tests.clients.launch import COPILOT, OTHERS, PI, each_of
from tests.support import COMMAND, load_catalog, write_catalog, write_files

pytestmark = pytest.mark.clients

HEADS = {
    "claude-code": [
        "model: haiku",
        "tools: Read, Grep, mcp__ops__deploy",
        "tools: [Read, 'Bash(git diff:*)', Skill]\ncolor: red\nmodel: inherit",
        "disallowedTools: Write, Edit",
    ],
    "copilot": [
        "",
        "tools: [codebase, edit/editFiles, runCommands, problems]\nmodel: gpt-4o",
        "tools: [read, 'ops/*']",
    ],
    "opencode": [
        "mode: subagent",
        "mode: subagent\nmodel: scripted/other\ntools: {write: false, bash: false}",
        "permission:\n  '*': deny\n  grep: allow\n  bash: {'*': deny, 'git diff*': allow}",
    ],
    "gemini": ["", "tools: [read_file, mcp_ops_deploy]\nmodel: gemini-2.5-flash-lite"],
    "cline": ["", "tools: read_file, search_files\nmodelId: other", "tools: []\nskills: []"],
    "qwen-code": ["", "tools: [read_file, glob]\nmodel: qwen-other", "disallowedTools: [write_file, edit]"],
    "kilo": ["mode: subagent", "model: scripted/other\npermission: {edit: deny, bash: deny}"],
    "pi-tintinweb": ["tools: read, grep\nmodel: scripted/other", "disallowed_tools: write\nextensions: false"],
    "pi-nicobailon": ["tools: read, bash\nmodel: scripted/other\ninheritSkills: false", "extensions:\nthinking: low"],
    "pi-example": ["", "tools: read, fetch_page\nmodel: scripted/other"],
    "codex": ['model = "gpt-5.4"', "[features]\nshell_tool = false"],
}


def original(host, name, head):
    if host.id == "codex":
        return f'name = "{name}"\ndescription = "Helps."\ndeveloper_instructions = "Prompt of {name}."\n{head}\n'
    named = f"name: {name}\n" if "name" in host.keys else ""
    return f"---\n{named}description: Helps.\n{head}\n---\nPrompt of {name}.\n"


@each_of(PI[1:] + OTHERS)
def test_the_child_has_the_same_tools_and_model(desk):
    host, folder = desk.host, desk.root("global") / "agents"
    heads = {f"sample{number}": head for number, head in enumerate(HEADS[host.id])}
    write_files(folder, {name + host.suffix: original(host, name, head) for name, head in heads.items()})

    def children(prefix):
        talk = desk.talk([single_call(host, prefix + name, "Do your job.") for name in heads])
        return [
            (child.first.tools, child.first.model) for name in heads for child in talk.running(f"Prompt of {name}.")
        ]

    before = children("")
    told = ("--from", host.id) if host.family else ()
    subprocess.run([*COMMAND, "import", folder, *told], cwd=desk.project, env=desk.env, check=True)
    for name in heads:
        (folder / (name + host.suffix)).unlink()
    desk.export("--catalog", "personas")

    assert children("team-") == before
    assert len({(frozenset(tools), model) for tools, model in before}) == len(heads)


@each_of([COPILOT])
@pytest.mark.parametrize("packaged", [False, True])
def test_a_workflow_reaches_an_agent_by_its_title(desk, packaged):
    write_files(
        desk.home,
        {"a.agent.md": original(desk.host, "C# Expert", "tools: [read]").replace("C# Expert", "'C# Expert'", 1)},
    )
    subprocess.run([*COMMAND, "import", "a.agent.md"], cwd=desk.home, env=desk.env, check=True)
    folder = write_catalog(
        desk.home / "personas", extra="workflows:\n  ask: {steps: [{persona: csharp-expert, task: Go.}]}\n"
    )
    catalog = load_catalog(folder, HOSTS)
    if packaged:
        subprocess.run([*COMMAND, "package", "out", "--host", "copilot"], cwd=desk.home, env=desk.env, check=True)
        Installer(desk).type(*packages_of(catalog, desk.host)[0].commands(str(desk.home / "out")).install)
    else:
        desk.export("--catalog", folder)
    [skill] = (desk.home / ("out" if packaged else ".copilot")).rglob("*ask/SKILL.md")
    calls = [Call("", "json", code, "task") for code in re.findall(r"(?s)```json\n(.*?)```", skill.read_text())]
    assert desk.talk(calls).running("Prompt of C# Expert.")[0].first.tools == {"view"}
