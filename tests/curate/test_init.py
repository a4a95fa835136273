"""The starter repository, and its workflow's commands run as GitHub would run them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from persona_catalog.curate.starter import WORKFLOW, workflow_file
from tests.curate.helpers import commit, git
from tests.importing.helpers import agent, import_files
from tests.support import ROOT, persona_text, run, snapshot, write_files
from tests.test_manual import BLOCK

pytestmark = pytest.mark.usefixtures("project")

URL = "https://example.invalid/org/persona-catalog"


def init(folder=".", url=URL):
    result = run("init", folder, "--tool-url", url)
    assert result.exit_code == 0, result.output
    return yaml.safe_load(Path(folder, WORKFLOW).read_text())


def test_a_fresh_starter_passes_strictly():
    init()
    assert run("check", "--strict").exit_code == 0


def test_a_starter_has_an_id_of_its_own_and_only_a_network_address(tmp_path):
    init("a", URL.replace("//", "//me:hunter2@"))
    init("b", tmp_path.as_uri())
    a, b = (yaml.safe_load(Path(name, "personas/catalog.yml").read_text()) for name in "ab")
    assert (a["tool_url"], "tool_url" in b, a["id"] != b["id"]) == (f"git+{URL}", False, True)


def test_existing_files_are_kept_and_a_catalog_gets_no_sample(project):
    import_files({"a.md": agent()})
    before = snapshot(write_files(project, {"README.md": "Ours.", "personas/catalog.yml": "title: A\nprefix: a"}))
    init()
    after = snapshot(project)
    assert before.items() < after.items()
    assert set(after) - set(before) == {WORKFLOW, ".gitignore"}


@pytest.mark.parametrize(
    ("given", "written"),
    [
        (URL, f"git+{URL}"),
        (f"git+{URL}.git@v1.2#subdirectory=tool", f"git+{URL}.git@v1.2#subdirectory=tool"),
        (URL.replace("//", "//me:hun@ter2@") + "@v1", f"git+{URL}@v1"),
        (URL.replace("//", "//hunter2@"), f"git+{URL}"),
        (f"{URL}?private_token=hunter2", f"git+{URL}"),
        ("git@example.invalid:org/tool.git", "git+ssh://git@example.invalid/org/tool.git"),
        ("ssh://git:hunter2@example.invalid/tool", "git+ssh://git@example.invalid/tool"),
    ],
)
def test_the_tool_url_is_written_without_credentials(given, written, project):
    output = run("init", ".", "--tool-url", given).output
    assert yaml.safe_load(Path(WORKFLOW).read_text())["env"]["TOOL"] == written
    assert "ter2" not in output + str(snapshot(project))


@pytest.mark.parametrize(
    "url", ["", "persona-catalog", f'{URL}"\nx: y', f"{URL}/${{{{ a }}}}", "https://me:hunter2/x@h/r"]
)
def test_what_is_not_a_plain_url_is_refused(url, project):
    result = run("init", ".", "--tool-url", url)
    assert (result.exit_code, snapshot(project)) == (1, {})
    assert "--tool-url" in result.output
    assert "hunter2" not in result.output


def installed(monkeypatch, record):
    """Put an installation's record ahead of the real one."""
    files = {"METADATA": "Name: persona-catalog\nVersion: 1"} | (
        {"direct_url.json": json.dumps(record)} if record else {}
    )
    monkeypatch.syspath_prepend(write_files(Path("lib/persona_catalog-1.dist-info").absolute(), files).parent)
    return run("init", "team")


def test_the_default_url_is_the_commit_that_was_installed(monkeypatch):
    result = installed(monkeypatch, {"url": URL, "vcs_info": {"vcs": "git", "commit_id": "abc123"}})
    assert (f'TOOL: "git+{URL}@abc123"' in Path("team", WORKFLOW).read_text(), result.stderr) == (True, "")


def test_an_install_from_a_clone_uses_its_origin(monkeypatch, tmp_path):
    git(tmp_path, "init", "clone")
    git(tmp_path / "clone", "remote", "add", "origin", URL.replace("//", "//me:hunter2@"))
    installed(monkeypatch, {"url": (tmp_path / "clone").as_uri(), "dir_info": {}})
    assert f'TOOL: "git+{URL}"' in Path("team", WORKFLOW).read_text()


def test_an_install_from_a_plain_folder_is_warned_of(monkeypatch, tmp_path):
    result = installed(monkeypatch, {"url": tmp_path.as_uri(), "dir_info": {}})
    assert (result.exit_code, "GitHub cannot install from there" in result.stderr) == (0, True)


def test_an_install_of_unknown_origin_asks_for_the_url(monkeypatch):
    result = installed(monkeypatch, None)
    assert (result.exit_code, "--tool-url" in result.stderr, Path("team").exists()) == (1, True, False)


def test_this_project_uses_the_starter_workflow():
    assert (ROOT / WORKFLOW).read_bytes() == workflow_file(".")


def test_the_workflows_pass_actionlint():
    if not (actionlint := shutil.which("actionlint")):
        (pytest.fail if os.environ.get("REQUIRE_TOOLS") else pytest.skip)("actionlint is not on PATH")
    init()
    blocks = (block for page in ROOT.glob("docs/*.md") for block in BLOCK.findall(page.read_text()))
    in_manual = [code for _, title, code in blocks if title.startswith(".github/workflows/")]
    write_files(Path(), {f".github/workflows/manual-{number}.yml": code for number, code in enumerate(in_manual)})
    files = [*Path(".github/workflows").iterdir(), *ROOT.glob(".github/workflows/*")]
    done = subprocess.run([actionlint, *files], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_only_the_deploy_job_can_write_and_it_runs_no_commands():
    workflow = init()
    jobs = workflow["jobs"]
    rights = {name: job.get("permissions", workflow["permissions"]) for name, job in jobs.items()}
    assert [name for name, granted in rights.items() if "write" in granted.values()] == ["deploy"]
    assert jobs[jobs["deploy"]["needs"]]["if"].startswith("github.event_name == 'push' && (")
    assert not any("run" in step for step in jobs["deploy"]["steps"])


def test_an_older_build_does_not_publish_over_a_newer_one():
    workflow = init()
    guard, deploy = workflow["jobs"]["deploy"]["steps"]
    assert "github.ref" in workflow["concurrency"]["group"]
    assert deploy["if"] == f"steps.{guard['id']}.outputs.result == 'true'"


def run_job(job, origin, runner):
    """Check out as shallowly as the job asks, then run its commands. The tool is the one under test, not installed."""
    git(origin, "clone", f"--depth={job['steps'][0]['with'].get('fetch-depth', 1)}", origin.as_uri(), runner)
    assert git(runner, "rev-parse", "--is-shallow-repository") == "true"
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GITHUB_ACTIONS": "true",
        "GITHUB_STEP_SUMMARY": str(runner.parent / "summary.md"),
        "SITE_URL": "https://org.example.invalid/team",
    }
    output = ""
    for step in job["steps"]:
        if "run" in step and step["name"] != "Install":
            done = subprocess.run(
                ["bash", "-ec", step["run"]], cwd=runner, env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stdout + done.stderr
            output += done.stdout
    assert git(runner, "status", "--porcelain") == ""
    return output, runner / job["steps"][-1]["with"]["path"]


@pytest.mark.parametrize("first", [False, True], ids=["a later change", "the first catalog"])
def test_a_pull_request_gets_annotations_a_summary_and_a_site(first, project, tmp_path):
    commit(project)
    if not first:
        init()
    commit(project)
    git(project, "switch", "-c", "change")
    workflow = init()
    write_files(project, {"personas/ops/fixer.md": persona_text("You are read-only.", tools="read, edit")})
    commit(project)
    commit(project)
    git(project, "switch", "main")
    if not first:
        write_files(project, {"personas/ops/merged-meanwhile.md": persona_text(tools="bash", description="Runs.")})
    commit(project)
    git(project, "merge", "--no-ff", "-m", "Merge", "change")

    output, site = run_job(workflow["jobs"]["preview"], project, tmp_path / "runner")
    summary = (tmp_path / "summary.md").read_text()
    assert "::warning file=personas/ops/fixer.md,line=7" in output
    assert summary.startswith("## Widening")
    assert ("`fixer`" in summary, "merged-meanwhile" in summary, "decision-finder" in summary) == (True, False, first)
    assert "fixer" in (site / "changes/index.html").read_text()


def test_main_is_built_for_its_address(project, tmp_path):
    workflow = init()
    commit(project)
    commit(project)
    _, site = run_job(workflow["jobs"]["build"], project, tmp_path / "runner")
    assert "https://org.example.invalid/team/" in (site / "personas/decision-finder/index.html").read_text()


@pytest.mark.parametrize(
    ("visibility", "variable", "is_published"),
    [
        ("public", "", True),
        ("private", "", False),
        ("internal", "", False),
        ("private", "false", False),
        ("private", "true", True),
    ],
)
def test_a_private_repository_is_published_only_if_its_variable_says_so(visibility, variable, is_published):
    jobs = init()["jobs"]
    condition = jobs["build"]["if"].replace("&&", "and").replace("||", "or")
    facts = {
        "github.event_name": "push",
        "github.event.repository.visibility": visibility,
        "vars.PUBLISH_PRIVATE_CATALOG": variable,
    }
    for name, value in facts.items():
        condition = condition.replace(name, repr(value))
    assert eval(condition) == is_published
    assert (jobs["deploy"]["needs"], "if" in jobs["deploy"]) == ("build", False)


def installs(workflow):
    return {step["run"] for job in workflow["jobs"].values() for step in job["steps"] if step.get("name") == "Install"}


@pytest.mark.parametrize(
    ("settings", "more", "page"),
    [
        ("theme: {name: material}\nplugins: [search, not-installed]", "", "index.html"),
        ("theme: {name: material}\nplugins: [search, persona-catalog]", " mkdocs-material", "catalog/index.html"),
        ("INHERIT: base.yml\nsite_dir: public", " mkdocs-material mkdocs-minify-plugin", "catalog/index.html"),
    ],
    ids=["a site of its own", "a site with the catalog", "an inherited site"],
)
def test_beside_a_material_site_ci_builds_and_the_site_is_ignored(settings, more, page, project, tmp_path):
    base = "theme: material\nplugins: {persona-catalog: {}, minify: {}}"
    files = {"mkdocs.yml": f"site_name: Ours\n{settings}", "base.yml": base, "docs/index.md": "# Ours"}
    write_files(project, files | {".gitignore": "*.log"})
    workflow = init()
    init()
    assert Path(".gitignore").read_text() == "*.log\n/site/\n"
    assert installs(workflow) == {f'pip install "$TOOL"{more}'}
    commit(project)
    commit(project)
    _, site = run_job(workflow["jobs"]["build"], project, tmp_path / "runner")
    assert "decision-finder" in (site / page).read_text()


def test_what_ci_cannot_know_of_a_mkdocs_site_is_warned_of(project):
    settings = "site_name: Ours\nplugins: [persona-catalog, macros]"
    write_files(project, {"a/mkdocs.yml": "site_name: Ours", "b/mkdocs.yml": settings, "c/mkdocs.yml": settings})
    write_files(project, {"c/docs/requirements.txt": "mkdocs-macros-plugin"})
    assert "in place of any Pages site" in run("init", "a", "--tool-url", URL).stderr
    assert "macros" in run("init", "b", "--tool-url", URL).stderr
    assert installs(init("c")) == {'pip install "$TOOL" -r docs/requirements.txt'}
