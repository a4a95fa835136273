"""The traps of Cline, Qwen Code and Kilo, and reading their own files."""

import pytest

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import HeldBack, Target
from persona_catalog.hosts import HOSTS
from tests.hosts.agents import keys_of, rendered
from tests.skills import skill_text
from tests.support import load_catalog, persona_text, run, write_catalog, write_files


def test_qwen_code_never_gets_the_empty_list_that_grants_everything():
    assert keys_of("qwen-code", "")["tools"] == ["none"]
    assert "inherit" in HOSTS["qwen-code"].read({"tools": []}).most


def test_cline_opens_every_skill_unless_the_file_names_some():
    assert keys_of("cline", "read")["skills"] == "none"
    assert "skills" in HOSTS["cline"].read({"tools": []}).most
    assert "skills" in HOSTS["cline"].read({"tools": [], "skills": []}).most
    assert "skills" not in HOSTS["cline"].read({"tools": [], "skills": "none"}).most


def test_denying_bash_leaves_a_shell_on_kilo_alone():
    keys = {"permission": {"bash": "deny", "edit": "deny"}}
    assert "bash" in HOSTS["kilo"].read(keys).most
    assert "bash" not in HOSTS["opencode"].read(keys).most


@pytest.mark.parametrize(
    ("host", "texts", "reason"),
    [
        ("qwen-code", {"body": "Too short"}, "fewer than 10 characters"),
        ("qwen-code", {"body": "Go to ${HOME} first."}, "`${HOME}`"),
        ("kilo", {"body": "Print {env:TOKEN}."}, "`{env:TOKEN}`"),
        ("kilo", {"description": "Knows {file:.env}."}, "`{file:.env}`"),
    ],
)
def test_text_that_a_host_would_misread_is_held_back(host, texts, reason):
    assert reason in rendered(host, **texts).reason


def test_a_skill_that_kilo_would_fill_in_is_held_back_there(tmp_path):
    files = {"_skills/keys/SKILL.md": skill_text("keys", "Print {env:TOKEN}.")}
    catalog = load_catalog(write_files(write_catalog(tmp_path / "catalog", {}), files), HOSTS)
    fates = {host: compile_catalog(catalog, Target(HOSTS[host])).results_of("skill")["keys"] for host in HOSTS}
    assert {host for host, fate in fates.items() if isinstance(fate, HeldBack)} == {"kilo"}


OWN_FILES = {
    "cline": ("agents/viewer.yml", "name: viewer\ntools: read_files\nskills: []", "workflows/ship.md"),
    "qwen-code": ("agents/viewer.md", "name: viewer\ntools: [read_file]", "commands/ship.md"),
    "kilo": ("agents/viewer.md", "permission: {'*': deny, read: allow}", "commands/ship.md"),
}


@pytest.mark.parametrize("host", OWN_FILES)
def test_a_hosts_folder_is_read_in_place(tmp_path, project, host):
    agent, head, command = OWN_FILES[host]
    files = {
        agent: f"---\ndescription: Views.\n{head}\n---\nLook at the code.\n",
        command: "---\ndescription: Ships.\n---\nShip the change.\n",
        "skills/style/SKILL.md": skill_text("style", "Be brief."),
    }
    write_files(tmp_path / "kit" / HOSTS[host].project_root, files)

    done = run("export", "--catalog", tmp_path / "kit", "--host", "claude-code")

    assert done.exit_code == 0, done.output
    assert "\ntools: Read\n" in (project / ".claude/agents/viewer.md").read_text()
    assert "Ship the change." in (project / ".claude/commands/ship.md").read_text()
    assert (project / ".claude/skills/style/SKILL.md").exists()


def test_a_qwen_code_agent_without_tools_comes_back_without_them(tmp_path, project):
    kit = write_files(
        tmp_path / "kit", {".qwen/agents/hand.md": "---\nname: hand\ndescription: Helps.\n---\nDo the task.\n"}
    )

    run("export", "--catalog", kit, "--host", "qwen-code")

    assert "tools" not in (project / ".qwen/agents/hand.md").read_text()


@pytest.mark.parametrize(
    ("mark", "root"),
    [
        (".clinerules", ".cline"),
        (".cline/rules.md", ".cline"),
        ("QWEN.md", ".qwen"),
        (".qwen/settings.json", ".qwen"),
        ("kilo.json", ".kilo"),
        (".kilocode/rules.md", ".kilo"),
    ],
)
def test_a_projects_own_file_chooses_its_host(tmp_path, project, mark, root):
    catalog = write_catalog(tmp_path / "catalog", {"work/scout": persona_text("Look at the code.")})
    write_files(project, {mark: "{}"})

    run("export", "--catalog", catalog)

    assert [path.parent for path in project.rglob("team-scout.*")] == [project / root / "agents"]


def test_a_folder_named_workflows_holds_no_commands_outside_clines_own(tmp_path, project):
    files = {"agents/viewer.md": "---\nname: viewer\ndescription: Views.\n---\nLook.\n", "workflows/ship.md": "Ship."}

    run("export", "--catalog", write_files(tmp_path / "kit", files), "--host", "claude-code")

    assert [path.name for path in (project / ".claude").rglob("*.md")] == ["viewer.md"]


def test_a_packaged_reader_is_marked_for_cursor_and_is_still_read_back(tmp_path, project):
    catalog = write_catalog(tmp_path / "catalog", {"work/scout": persona_text()})
    run("package", tmp_path / "market", "--host", "claude-code", "--catalog", catalog)
    [agent] = (tmp_path / "market").rglob("scout.md")
    assert "\npermissionMode: readonly\n" in agent.read_text()

    copy = write_files(tmp_path / "copy", {".claude/agents/scout.md": agent.read_text()})
    done = run("export", "--catalog", copy, "--host", "claude-code")
    again = run("package", tmp_path / "again", "--catalog", copy, "--host", "claude-code")

    assert (done.exit_code, again.exit_code) == (0, 0), done.output + again.output
    [exported] = (project / ".claude/agents").glob("*scout.md")
    assert "\ntools: Read, Grep\n" in exported.read_text()
    [packaged] = (tmp_path / "again").rglob("*scout.md")
    assert "\npermissionMode: readonly\n" in packaged.read_text()
