"""A workflow's files are owned like an agent's, on every host."""

from pathlib import Path

import pytest

from persona_catalog.hosts import HOSTS
from tests.install.harness import EXTRA, MANIFEST, PROMPTS, actions, configure, entries, make_catalog, team
from tests.support import snapshot, write_files

GO = PROMPTS / "team-go.md"
SKILL = "team-go/SKILL.md"


@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
@pytest.mark.parametrize("selection", [(), ("--pack", "duo")], ids=["everything", "pack"])
def test_a_workflow_is_exported_refreshed_and_cleaned_up(host, selection):
    paths = [Path(host.project_root, file.folder, file.filename.format("team-go")) for file in host.workflow_files]
    said = team("export", "--host", host.id, "--allow-unenforced", *selection).stdout
    assert said.endswith(f" type {host.workflow_files[0].typed('team-go')}\n")
    assert all(file.caveat in said for file in host.workflow_files)

    make_catalog(EXTRA.replace("Find", "Seek"))
    team("refresh")
    assert all("Seek {input}" in path.read_text() or '"Seek "' in path.read_text() for path in paths)

    team("cleanup", "worker")
    assert [path.name for path in Path(host.project_root).iterdir()] == ["agents"]


def test_only_a_pack_that_lists_a_workflow_brings_it():
    team("export", "--pack", "solo")
    assert not PROMPTS.exists()
    team("export", "--pack", "duo")
    assert list(entries(PROMPTS / MANIFEST.name)) == [GO.name]


def test_export_says_which_workflow_it_held_back_and_why():
    said = team("export", "--host", "codex", "--verbose").stdout
    assert "Workflows held back:\n  it calls `scout`, which is held back: " in said
    assert "$team-go" not in said and not Path(".codex/skills").exists()


def test_cleanup_leaves_what_the_user_put_beside_a_skill():
    team("export")
    write_files(Path(".pi/skills"), {"team-go/notes.md": "mine", "other/SKILL.md": "mine"})
    team("cleanup")
    assert snapshot(Path(".pi/skills")) == {"team-go/notes.md": b"mine", "other/SKILL.md": b"mine"}


def test_a_users_own_skill_of_that_name_is_not_replaced():
    write_files(Path(".pi/skills"), {SKILL: "mine"})
    assert actions("export", code=1)[SKILL] == "refuse"
    assert Path(".pi/skills", SKILL).read_text() == "mine"


@pytest.mark.posix
def test_nothing_is_written_through_a_linked_skill_folder(tmp_path):
    write_files(tmp_path / "elsewhere", {"notes.md": "mine"})
    Path(".pi/skills").mkdir(parents=True)
    Path(".pi/skills/team-go").symlink_to(tmp_path / "elsewhere")
    assert "link" in team("export", code=1).stderr
    assert snapshot(tmp_path / "elsewhere") == {"notes.md": b"mine"}


def test_a_workflow_follows_the_host():
    team("export", "--pack", "duo")
    assert actions("refresh", "--host", "pi-example")[GO.name] == "update"
    assert '"chain"' in GO.read_text()


def test_an_edited_workflow_is_guarded_like_an_agent(project):
    team("export", "--pack", "duo")
    GO.write_text("mine")
    before = snapshot(project)
    team("export", "--pack", "duo", code=1)
    team("cleanup", code=1)
    assert snapshot(project) == before
    team("refresh")
    assert (PROMPTS / "team-go.md.bak").read_text() == "mine"


def test_an_edited_agent_keeps_cleanup_from_removing_workflows():
    team("export", "--pack", "duo")
    Path(".pi/agents/team-worker.md").write_text("mine")
    team("cleanup", code=1)
    assert GO.exists()


def test_no_workflow_outlives_an_agent_that_it_calls():
    team("export", "critic", "--pack", "duo")
    assert actions("cleanup", "critic") == {"team-critic.md": "remove"}
    assert actions("cleanup", "worker") == {GO.name: "remove", SKILL: "remove", "team-worker.md": "remove"}
    team("export", "--pack", "duo")
    assert actions("export", *configure({"disabled_agents": ["worker"]}))[GO.name] == "remove"


def test_a_workflow_can_be_removed_alone():
    team("export", "--pack", "duo")
    assert actions("cleanup", "go") == {GO.name: "remove", SKILL: "remove"}


def test_a_workflow_is_not_updated_to_call_an_agent_that_is_not_installed():
    team("export", "--pack", "duo")
    make_catalog(EXTRA.replace("persona: worker", "persona: critic").replace("[scout, worker]", "[scout, critic]"))
    assert "calls `team-critic`, which is not installed" in team("refresh").stdout
    assert "team-worker" in GO.read_text()
    team("export", "critic")
    assert actions("refresh")[GO.name] == "update"


@pytest.mark.posix
def test_a_linked_prompts_folder_stops_only_a_pack_with_workflows(tmp_path):
    write_files(tmp_path / "dotfiles", {"mine.md": "mine"})
    Path(".pi").mkdir()
    PROMPTS.symlink_to(tmp_path / "dotfiles")
    assert "it is a link" in team("export", "--pack", "duo", code=1).stderr
    assert "nothing is written there" in team("export").stderr
    assert Path(".pi/skills", SKILL).exists()
    team("cleanup")
    assert snapshot(tmp_path / "dotfiles") == {"mine.md": b"mine"}


@pytest.mark.posix
def test_a_host_leaves_alone_the_workflows_of_another_whose_folder_it_shares():
    team("export", "--host", "claude-code")
    Path(".opencode").mkdir()
    Path(".opencode/commands").symlink_to("../.claude/commands")
    before = snapshot(Path(".claude"))
    assert "the folder of claude-code" in team("export", "--host", "opencode").stderr
    team("export", "--host", "opencode", "--pack", "duo", code=1)
    team("refresh")
    team("cleanup", "--host", "opencode")
    assert snapshot(Path(".claude")) == before
