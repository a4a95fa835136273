"""A workflow is started by its command, and the parent makes the calls that it finds in what the client sent it."""

import json
import re
import subprocess
from dataclasses import replace

import pytest

from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.calls import Call, single_call
from persona_catalog.library.catalog import BUNDLED
from tests.clients.desk import PARENT, REQUEST
from tests.clients.launch import (
    CLAUDE_CODE,
    CLINE,
    CODEX,
    COPILOT,
    COPILOT_TERMINAL,
    GEMINI,
    KILO,
    LOOKALIKES,
    OPENCODE,
    OPENCODE_2,
    OTHERS,
    PI,
    QWEN_CODE,
    each_of,
    unapproved,
)
from tests.support import load_catalog, persona_text, write_catalog, write_files

pytestmark = pytest.mark.clients

WORKFLOWS = list(load_catalog(BUNDLED, HOSTS).workflows)
TYPED = f"""{PARENT}: why does\n\n    if name == "" and !ok:\n\ncost $5, $& or $ARGUMENTS in `it's` {{{{args}}}} \\n?"""
COMMANDS = "!`touch ran-1` and !{touch ran-2} and\n```!\ntouch ran-3\n```\n"
SIGNS = f'$0 $5 \\$1 $@ ${{1:-x}} "$ARGUMENTS" ${{CLAUDE_SESSION_ID}} {{{{args}}}} {COMMANDS}@key.txt @{{key.txt}} end'
SIGNS += " {env:HOME} {file:key.txt} @./key.txt"


def start(desk, name, request=PARENT, only=None, way=0, calls=None):
    """Type a workflow's command. The parent runs the tasks with a `when` that have the words `only`, or them all.

    With `calls`, it makes those instead.
    """
    command = desk.host.workflow_files[way].typed(name)
    prompt = f"{command} {request}"
    loading = []
    if desk.client in (OPENCODE, OPENCODE_2, KILO):  # `run` quotes its arguments, but takes input as it is
        piped = ("bash", "-c", 'printf %s "${@: -1}" | "${@:1:$#-1}"', "-", *desk.client.command)
        if command.startswith("/"):
            piped, prompt = (*piped, "--command", name), request
        else:
            loading = [Call("", "json", json.dumps({"name": name, "id": name}), "skill")]
        desk.client = replace(desk.client, command=piped)

    if desk.client is COPILOT:  # only its terminal starts a command
        desk.client = COPILOT_TERMINAL

    def steps_in(asked):
        found = re.findall(r"^((?:Step|In that).+):\n\n```(\w+)\n((?s:.+?))\n```$", asked.text, re.MULTILINE)
        kept = [each for each in found if "only when" not in each[0] or not only or only in each[0]]
        unchosen = rf"  // .*only when(?!.*{only}).*\n.*\n" if only else "(?!)"
        return [Call(title, kind, re.sub(unchosen, "", code), desk.host.delegation.tool) for title, kind, code in kept]

    return desk.talk([*loading, calls or steps_in], prompt=prompt)


def bare(text):
    """Without the spaces and backticks that keep a host from expanding a sign."""
    return re.sub("[ `]", "", text)


def assert_ran(talk, catalog, workflow, only="", quoted=False):
    """Each chosen task ran once, in the order of the steps, with the request and all output of the step before."""
    steps = [[task for task in step.tasks if not task.when or only in task.when] for step in workflow.steps]
    assert len(talk.children) == sum(map(len, steps)), (talk.parent and talk.parent[-1].results, talk.output)
    waiting, earlier = list(talk.children), []
    for tasks in steps:
        batch, waiting = waiting[: len(tasks)], waiting[len(tasks) :]
        for task in tasks:
            opening = task.task.partition("{previous}")[0].replace("{input}", REQUEST)
            seen = bare if quoted else str
            [child] = [child for child in batch if seen(opening) in seen(child.first.text)]
            assert catalog.personas[task.persona].body in child.first.text
            assert "{previous}" not in task.task or all(report in child.first.text for report in earlier)
        earlier = [child.report for child in batch]
    assert all(report in talk.parent[-1].text for report in earlier)


def export_flow(desk, steps, scope="global", **keys):
    extra = f"workflows: {json.dumps({'flow': {'steps': steps, **keys}})}\n"
    folder = write_catalog(
        desk.temporary / "catalog", {"work/hand": persona_text(tools="read, bash, edit, write")}, extra
    )
    desk.export("--catalog", folder, scope=scope)
    return load_catalog(folder, HOSTS)


@each_of([PI[1], PI[2], PI[3], *OTHERS])
def test_the_request_arrives_whole_and_the_catalogs_text_stays_text(desk):
    write_files(desk.project, {"key.txt": "the-key-itself"})
    steps = [{"persona": "hand", "task": f"Task {SIGNS} {{input}}"}, {"persona": "hand", "task": "Then {previous}"}]
    description = SIGNS.replace("\n", " ")
    catalog = export_flow(desk, steps, description=description, before=f"Before {SIGNS}", after=f"After {SIGNS}")
    request = f"{TYPED} {COMMANDS}end"

    talk = start(desk, "team-flow", request)

    sent = talk.parent[-1].text
    assert request in sent
    assert bare(f"Before {SIGNS}") in bare(sent) and bare(f"After {SIGNS}") in bare(sent)
    assert_ran(talk, catalog, catalog.workflows["flow"], quoted=desk.host in (OPENCODE.host, KILO.host))
    assert "the-key-itself" not in sent + talk.children[0].first.text
    assert not list(desk.project.glob("ran-*"))


@each_of([OPENCODE, KILO])
def test_the_slash_command_keeps_the_catalogs_text_but_runs_the_requests_command(desk):
    catalog = export_flow(desk, [{"persona": "hand", "task": f"Task {SIGNS}"}], before=f"Before {SIGNS}")

    talk = start(desk, "team-flow", f"{TYPED} !`touch ran-request`", way=1)

    assert TYPED in talk.parent[0].text and bare(f"Before {SIGNS}") in bare(talk.parent[0].text)
    assert_ran(talk, catalog, catalog.workflows["flow"], quoted=True)
    assert [path.name for path in desk.project.glob("ran-*")] == ["ran-request"]


@each_of([OPENCODE_2])
def test_opencode_2_loads_the_workflows_skill_and_keeps_the_request_as_text(desk):
    export_flow(desk, [{"persona": "hand", "task": "Go."}], before=f"Before {SIGNS}")
    request = f"{TYPED} {COMMANDS}end"

    sent = start(desk, "team-flow", request, calls=lambda asked: []).parent[-1].text

    assert request in sent and bare(f"Before {SIGNS}") in bare(sent)
    assert not list(desk.project.glob("ran-*"))


@each_of([PI[1], CLAUDE_CODE, CODEX, COPILOT, OPENCODE, OPENCODE_2, CLINE, QWEN_CODE, KILO])
def test_the_model_is_not_offered_a_workflow(desk):
    export_flow(desk, [{"persona": "hand", "task": "Go."}])
    assert "team-flow" not in desk.talk([]).parent[0].text


@each_of([PI[3]])
def test_pis_prompt_keeps_the_catalogs_text_but_not_the_requests_quotes(desk):
    catalog = export_flow(desk, [{"persona": "hand", "task": f"Task {SIGNS}"}], before=f"Before {SIGNS}")

    talk = start(desk, "team-flow", f'{PARENT}\n"quoted"', way=1)

    assert f"The request:\n\n{PARENT} quoted\n\nBefore {SIGNS}" in talk.parent[0].text
    assert_ran(talk, catalog, catalog.workflows["flow"])


@each_of([PI[1], *OTHERS])
def test_a_project_loads_its_workflow_once_beside_other_hosts_files(desk):
    for host in {"claude-code", "copilot", "codex", "pi-tintinweb", "opencode"} - {desk.host.id}:
        desk.host = HOSTS[host]
        export_flow(desk, [{"persona": "hand", "task": "Go."}], "project", before="Another host's copy.")
    desk.host = desk.client.host
    export_flow(desk, [{"persona": "hand", "task": "Go."}], "project", before="This host's copy.")

    sent = start(desk, "team-flow").parent[-1].text

    assert sent.count("This host's copy.") == 1
    assert "Another host's copy." not in sent
    assert sent.count("<name>team-flow</name>") <= 1


@pytest.mark.parametrize(
    ("client", "name"),
    [
        *((PI[1], name) for name in WORKFLOWS if name != "review"),
        *((client, "implement") for client in (PI[0], PI[2], PI[3], OPENCODE, CLAUDE_CODE, GEMINI, COPILOT)),
        *((client, "implement") for client in (CLINE, QWEN_CODE, KILO)),
        *((client, "plan-and-execute") for client in (PI[2], PI[3], *LOOKALIKES)),
    ],
    ids=lambda value: getattr(value, "id", value),
)
def test_a_workflow_runs_from_its_packs_bundle(desk, site, catalog, name):
    desk.unzip(site, next(key for key, pack in catalog.packs.items() if name in pack.workflows))
    assert_ran(start(desk, f"crew-{name}"), catalog, catalog.workflows[name])


@each_of([client for client in (*PI, *OTHERS) if client is not CODEX])
def test_review_runs_two_reviewers_and_the_specialist_that_fits(desk, site, catalog):
    desk.unzip(site)
    talk = start(desk, "crew-review", only="migration")
    assert len(talk.children) == 3
    assert_ran(talk, catalog, catalog.workflows["review"], only="migration")
    assert desk.client is not PI[2] or "## migration\n" in talk.parent[-1].results[-1]


@each_of([*PI, CODEX])
def test_a_step_wider_than_the_parallel_limit_runs_whole(desk):
    wide = [{"persona": "hand", "task": f"Part {number}: {{previous}}"} for number in range(9)]
    steps = [
        {"persona": "hand", "task": "Split {input}"},
        {"parallel": wide},
        {"persona": "hand", "task": "{previous}"},
    ]
    catalog = export_flow(desk, steps)
    assert_ran(start(desk, "team-flow"), catalog, catalog.workflows["flow"])


@each_of([client for client in (PI[1], *OTHERS) if client is not CODEX])
@pytest.mark.parametrize("checkout", ["project", "linked"])
def test_a_reviewer_reads_the_diff_unasked_and_git_does_not_see_it(desk, catalog, checkout):
    def git(*arguments):
        command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments]
        return subprocess.run(command, cwd=desk.project, check=True, capture_output=True, text=True).stdout

    git("add", ".")
    git("commit", "-m", "Start")
    if checkout == "linked":
        git("worktree", "add", "../linked")
        desk.project = desk.project.with_name("linked")
    write_files(desk.project, {"AGENTS.md": "a-changed-line", "new.py": ""})
    before, status = catalog.workflows["review"].before, git("status", "--porcelain")
    folder = str(desk.home / f".gemini/tmp/{checkout}/.review-tmp") if desk.client is GEMINI else ".review-tmp"
    desk.export("reviewer")
    if desk.client is GEMINI:
        assert f"temporary directory is: {folder.removesuffix('/.review-tmp')}\n" in desk.talk([]).parent[0].text

    write_files(desk.project / folder, {".gitignore": "*"})
    diff, new = (re.search(rf"`git ({start} .+?)`", before)[1] for start in ("diff", "ls-files"))
    git(*diff.replace('"', "").replace("START", "HEAD").replace(".review-tmp", folder).split())
    if desk.client is QWEN_CODE:  # whose tool takes only an absolute path
        folder = desk.project / folder
    desk.client = unapproved(desk.client)
    talk = desk.talk([single_call(desk.host, "crew-reviewer", "Review.")], [desk.client.read(f"{folder}/change.diff")])

    assert "+a-changed-line" in talk.children[0].requests[-1].results[0]
    assert git(*new.split()) == "new.py\n"
    assert git("status", "--porcelain") == status
