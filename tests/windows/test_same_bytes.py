"""What a command writes on Windows, from a checkout with CRLF, is what it writes on Linux."""

import json
import shutil

import pytest

from persona_catalog.hosts import HOSTS
from tests.sites import SITE_URL
from tests.support import persona_text, snapshot, write_catalog, write_files
from tests.windows.conftest import Computer, check_out_on_windows

pytestmark = pytest.mark.windows

HOST_IDS = ["claude-code", "copilot", "codex", "cursor", "gemini", "opencode", "pi-nicobailon"]
EACH_HOST = [f"--host={host}" for host in HOST_IDS]
PROMPT = "Grüße → 日本 🙂\n\nKeep C:\\new\\table as it is."
EXTRA = """\
packs:
  pair: {personas: [scout, hand], workflows: [both]}
workflows:
  both:
    after: |
      Two lines,
      then stop.
    steps:
      - {persona: scout, task: "Find {input}"}
      - {persona: hand, task: "Do {previous}"}
"""


def write_team(folder, tools="read, grep"):
    personas = {"research/scout": persona_text(PROMPT, tools=tools), "work/hand": persona_text(tools="read, write")}
    return write_catalog(folder / "personas", personas, EXTRA)


@pytest.fixture
def both(windows, linux):
    """Runs a command on each computer, and returns what it printed on Windows and on Linux."""
    return lambda *arguments, code=0: (windows.run(*arguments, code=code), linux.run(*arguments, code=code))


def share(linux, windows):
    """Commit the project on Linux, and replace the one on Windows with a new clone."""
    shutil.rmtree(windows.project)
    check_out_on_windows(linux.project, windows.project)


def written(folder, leave_out=()):
    """By default without what was checked out, whose line ends differ on purpose."""
    skipped = leave_out or (".git/", "personas/", "persona-catalog.json")
    return {path: content for path, content in snapshot(folder).items() if not path.startswith(skipped)}


def assert_same(ours, theirs):
    assert ours and sorted(ours) == sorted(theirs)
    assert [path for path in ours if ours[path] != theirs[path]] == []


def test_the_clone_has_crlf(clone):
    assert b"\r\n" in (clone / "personas/catalog.yml").read_bytes()


@pytest.mark.parametrize("scope", ["project", "global"])
def test_the_bundled_catalog_is_installed_and_removed(both, windows, linux, scope):
    both("export", *EACH_HOST, "--scope", scope)
    assert_same(snapshot(windows.home.parent), snapshot(linux.home.parent))

    windows.run("cleanup", *EACH_HOST, "--scope", scope)
    assert snapshot(windows.home.parent) == {}


def test_files_exported_on_linux_and_checked_out_with_crlf_are_not_taken_for_edits(both, windows, linux):
    write_team(linux.project)
    linux.run("export", "--host", "claude-code", "--catalog", "personas")
    share(linux, windows)
    for computer in (windows, linux):
        write_files(computer.project, {"personas/research/scout.md": persona_text("Look again.")})

    both("refresh", "--host", "claude-code", "--catalog", "personas")

    ours, theirs = written(windows.project), written(linux.project)
    assert b"Look again." in ours[".claude/agents/team-scout.md"]
    assert_same({path: content.replace(b"\r\n", b"\n") for path, content in ours.items()}, theirs)


def test_sync_writes_the_same_files_and_lock_and_passes_the_check_on_a_checkout(both, windows, linux):
    write_team(linux.project)
    wanted = [{"catalog": catalog, "hosts": HOST_IDS} for catalog in ("bundled", "./personas")]
    config = {"install": wanted, "agents": {"scout": {"append": PROMPT}}}
    write_files(linux.project, {"persona-catalog.json": json.dumps(config, indent=2)})
    share(linux, windows)
    both("sync")
    assert "persona-catalog.lock" in written(windows.project)
    assert_same(written(windows.project), written(linux.project))

    share(linux, windows)
    checked_out = snapshot(windows.project)
    windows.run("sync", "--check")
    windows.run("sync")
    status = windows.run("status")
    assert "current" in status and "edited" not in status
    assert_same(snapshot(windows.project), checked_out)


def test_a_locked_folder_is_explained_without_a_unix_command(windows):
    write_files(windows.project, {".claude/agents/.crew-personas.lock": "`export`, process 4 on desk\r\n"})
    printed = windows.run("export", "--host", "claude-code", code=1)
    assert "process 4 on desk" in printed and "`ps`" not in printed


def test_redirected_output_is_utf_8_with_lf(both, windows, linux):
    write_team(linux.project)
    share(linux, windows)
    ours, theirs = both("show", "scout", "--host", "claude-code", "--catalog", "personas")
    assert PROMPT in ours and ours == theirs


def test_import_writes_the_same_personas(both, windows, linux):
    agent = f"---\nname: helper\ndescription: Hilft überall.\ntools: Read, Grep\n---\n\n{PROMPT}\n"
    write_files(linux.project, {".claude/agents/team/helper.md": agent})
    share(linux, windows)
    windows.run("import", ".claude\\agents")
    linux.run("import", ".claude/agents")
    both("import", "bundled", "--pack", "starter")
    assert_same(snapshot(windows.project / "personas"), snapshot(linux.project / "personas"))


def test_diff_sees_a_widening_and_no_change_in_line_ends(both, windows, linux):
    write_team(linux.project / "before")
    write_team(linux.project, tools="read, grep, bash")
    share(linux, windows)
    shutil.copytree(linux.project / "before", windows.project / "before", dirs_exist_ok=True)
    ours, theirs = both("diff", "before/personas")
    assert "bash" in ours and "hand" not in ours and ours == theirs
    ours, theirs = both("diff", "before/personas", "--json")
    assert json.loads(ours) == json.loads(theirs)


def test_a_build_is_the_same_and_replaces_the_last(both, windows, linux):
    windows.run("build")
    both("build", "--site-url", SITE_URL)
    # Styles and scripts are copied as they were checked out, and Pagefind numbers the pages in the disk's order.
    leave_out = ("assets/", "pagefind/", ".persona-catalog-files")
    assert_same(written(windows.project / "site", leave_out), written(linux.project / "site", leave_out))
    assert (windows.project / "site/pagefind/pagefind-entry.json").is_file()
    assert {path.name for path in (windows.project / "site/bundles").iterdir()} == set(HOSTS)


@pytest.mark.parametrize("host", ["claude-code", "gemini"])
def test_committed_packages_pass_the_check_and_are_written_the_same(windows, linux, host):
    write_team(linux.project)
    linux.run("package", ".", "--host", host)
    share(linux, windows)
    windows.run("package", ".", "--host", host, "--check")
    assert f"./{'gemini/team-pair' if host == 'gemini' else ''}\n" in windows.run("package", ".", "--host", host)
    assert_same(written(windows.project), written(linux.project))


def test_an_editable_install_finds_its_catalog_and_templates(install, windows, tmp_path):
    computer = Computer(tmp_path / "developer", install("--editable"), windows.env)
    write_team(computer.project)
    assert "scout" in computer.run("list")
    computer.run("build")
    assert (computer.project / "site/personas/hand/index.html").is_file()
