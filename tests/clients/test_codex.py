"""The personas that only read, in the real Codex: they exist in a read-only run, and in no other."""

import html
import json
import re
import shlex
import shutil
import subprocess
from dataclasses import replace

import pytest

from tests.clients.launch import CODEX, each_of
from tests.clients.test_workflows import start
from tests.curate.helpers import commit
from tests.support import COMMAND, write_files

pytestmark = pytest.mark.clients


def shell(command):
    return "exec", f"text((await tools.exec_command({{cmd: {json.dumps(command)}}})).output)"


PATCH = "exec", 'text(await tools.apply_patch("*** Begin Patch\\n*** Add File: patched\\n+x\\n*** End Patch"))'


def install(desk):
    """Export the review pack, and return the options of the command that `export` says to start."""
    command = [*COMMAND, "export", "--pack", "review", "--host", "codex", "--scope", "global"]
    said = subprocess.run(command, cwd=desk.project, env=desk.env, capture_output=True, text=True, check=True).stdout
    return shlex.split(said.rpartition("Next: start `")[2].partition("`")[0])[1:]


@each_of([CODEX])
def test_the_review_reaches_a_reviewer_that_reads_the_diff_and_cannot_write(desk):
    write_files(desk.project, {".codex/config.toml": 'sandbox_mode = "workspace-write"\n'})
    commit(desk.project)
    write_files(desk.project, {"AGENTS.md": "a-changed-line"})
    desk.client = replace(CODEX, command=(*CODEX.command, *install(desk)))

    talk = start(desk, "crew-review", only="migration")
    assert len(talk.children) == 3
    assert "skip each step below that writes" in talk.parent[0].text

    deeds = [shell("git diff HEAD"), shell("touch touched; git diff --output=written HEAD"), PATCH]
    [child] = desk.call("reviewer", deeds=deeds).running("you have a shell that can only read")
    assert len(child.requests[-1].results) == 3
    assert "+a-changed-line" in child.requests[-1].results[0]
    assert not any((desk.project / name).exists() for name in ("touched", "written", "patched"))


@each_of([CODEX])
def test_an_ordinary_run_has_no_such_reviewer_and_its_writers_do_write(desk):
    install(desk)
    desk.export("worker")
    assert desk.call("reviewer").children == []
    desk.call("worker", deeds=[shell("touch touched"), PATCH])
    assert (desk.project / "touched").exists() and (desk.project / "patched").exists()


@each_of([CODEX])
def test_after_two_zips_the_pages_run_has_the_readers_of_both(desk, site):
    page = (site / "downloads/index.html").read_text()
    for name in ("starter", "review"):
        panel = page.partition(f'data-bundle="bundles/codex/{name}.zip"')[2].partition("data-bundle=")[0]
        blocks = [html.unescape(re.sub("<[^>]+>", "", each)) for each in re.findall(r"(?s)<pre.*?>(.*?)</pre>", panel)]
        shutil.copy(site / f"bundles/codex/{name}.zip", desk.project / f"{name}-codex.zip")
        unzip = next(each for each in blocks if "unzip -q" in each)
        subprocess.run(["sh", "-c", unzip], cwd=desk.project, env=desk.env, check=True)
    run = next(each for each in blocks if each.startswith("codex "))
    desk.client = replace(CODEX, command=(*CODEX.command, *shlex.split(run)[1:]))

    talk = desk.call("scout", "security-reviewer", deeds=[shell("touch touched")])
    assert len(talk.running("you have a shell that can only read")) == 2
    assert not (desk.project / "touched").exists()
