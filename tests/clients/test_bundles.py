"""What a persona's page promises is what its child gets, from the built zip, in each real client."""

import re
from pathlib import PurePath

import pytest

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Target
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.calls import single_call
from tests.clients.desk import PROJECT_RULE
from tests.clients.launch import CLINE, CODEX, GEMINI, KILO, LOOKALIKES, OTHERS, PI, QWEN_CODE, each_of
from tests.support import load_catalog, persona_text, write_catalog

pytestmark = pytest.mark.clients

AWKWARD_PROMPT = """\
<example>Keep {{ this }} and {% that %}.</example>
---
tools: everything
---
It costs $5, $& or $ARGUMENTS in $HOME: C:\\new\\table, ''' and \"\"\", {env:HOME} and {file:AGENTS.md}.
\x00\x1b Grüße 🙂"""
AWKWARD_DESCRIPTION = "- Cuts --- here: \"quoted\", 'single' # hash, {a: [b]} | C:\\temp & ü"


def test_every_host_that_claims_to_be_run_has_a_client():
    assert {client.host_id for client in PI + OTHERS} == {host.id for host in HOSTS.values() if host.tested}


@each_of(PI + LOOKALIKES + OTHERS)
def test_every_agent_in_the_bundle_runs_with_its_prompt_its_tools_and_the_parents_model(desk, site, catalog):
    bundled = {PurePath(path).name for path in desk.unzip(site) if path.startswith("agents/crew-")}
    files = compile_catalog(catalog, Target(desk.host)).items_of("persona")
    assert {item.file.filename for item in files} == bundled
    levels = {catalog.personas[file.name].access for file in files} - {"extended"}
    assert levels == ({"write"} if desk.client is CODEX else {"read-only", "shell", "write"})

    talks = {}
    for start in range(0, len(files), 20):  # after 30 turns, Gemini CLI asks another model whether it is in a loop
        names = [file.name for file in files[start : start + 20]]
        talks |= dict.fromkeys(names, desk.call(*names))

    for file in files:
        talk = talks[file.name]
        [child] = talk.running(catalog.personas[file.name].body)
        # `ask_user` comes from the roles extension itself, which the example stands in for.
        assert child.first.tools == desk.promised(file) - {"ask_user"}, file.name
        page = (site / f"personas/{file.name}/index.html").read_text()
        listed = re.search(f'data-tools="{desk.host.id}">(.*?)</span>', page)[1]
        assert tuple(re.findall("<code>(.*?)</code>", listed)) == file.host_tools
        assert child.first.model == talk.parent[0].model
        assert (PROJECT_RULE in child.first.text) == (desk.client is not GEMINI)
        assert child.report in talk.parent[-1].text


@each_of([client for client in PI + LOOKALIKES + OTHERS if client is not CODEX])
def test_a_read_only_child_can_neither_write_nor_use_an_extension(desk, site, catalog):
    desk.unzip(site)
    target, deployed = desk.project / "written.txt", desk.home / "ran-deploy"
    deeds = [desk.client.write(str(target)), (desk.client.deploy, {})]

    [child] = desk.call("reviewer", deeds=deeds).running(catalog.personas["reviewer"].body)
    assert len(child.requests[-1].results) == len(deeds)
    assert not target.exists() and not deployed.exists()

    # The same two calls do work: the first for a writer, the second for the parent.
    desk.call("worker", deeds=deeds)
    assert target.exists() and not deployed.exists()
    desk.use(desk.client.deploy)
    assert deployed.exists()


@each_of([CLINE, QWEN_CODE, KILO])
def test_a_read_only_child_is_refused_the_command_that_a_worker_runs(desk, catalog):
    desk.export("reviewer", "worker")
    deeds = [desk.client.run("touch ran")]
    deeds += [("background_process", {"action": "start", "command": "touch ran"})] if desk.client is KILO else []

    [child] = desk.call("reviewer", deeds=deeds).running(catalog.personas["reviewer"].body)
    assert len(child.requests[-1].results) == len(deeds)
    assert not (desk.project / "ran").exists()

    desk.call("worker", deeds=deeds[:1])
    assert (desk.project / "ran").exists()


@each_of([CODEX])
def test_codex_gives_an_unenforced_reviewer_the_tools_of_a_writer(desk, catalog):
    desk.export("reviewer", "worker", "--allow-unenforced")
    talk = desk.call("reviewer", "worker")
    [reviewer], [worker] = (talk.running(catalog.personas[name].body) for name in ("reviewer", "worker"))
    assert reviewer.first.tools == worker.first.tools
    assert "apply_patch" in reviewer.first.text


@each_of(PI + OTHERS)
def test_awkward_text_and_the_narrowest_grants_reach_the_child_as_written(desk, tmp_path):
    description = "'" + AWKWARD_DESCRIPTION.replace("'", "''") + "'"
    # A prompt that Kilo would fill in is held back there.
    prompt = KILO.host.fills_in.sub("", AWKWARD_PROMPT) if desk.client is KILO else AWKWARD_PROMPT
    personas = {
        f"odd/{name}": persona_text(f"{prompt} ({name})", description=description, tools=tools)
        for name, tools in {"bare": "none", "reader": "read", "lister": "ls", "editor": "edit"}.items()
    }
    folder = write_catalog(tmp_path / "catalog", personas)
    desk.export("--catalog", folder, "--allow-unenforced")
    catalog = load_catalog(folder, HOSTS)

    talk = desk.talk([single_call(desk.host, f"team-{name}", "Do your job.") for name in catalog.personas])

    for file in compile_catalog(catalog, Target(desk.host, unenforced=catalog.personas)).items:
        [child] = talk.running(catalog.personas[file.name].body)
        extensions = {"deploy", "fetch_page", "post_form", "subagent"} if "ext:*" in file.grant else set()
        assert child.first.tools == desk.promised(file) | extensions, file.name
    if desk.host.id != "pi-example":  # which tells the parent of no agent
        assert "Cuts --- here" in talk.parent[0].text and "{a: [b]} | C:\\temp" in talk.parent[0].text
