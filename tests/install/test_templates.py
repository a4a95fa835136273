"""A pack's workflows as Pi prompt templates."""

from pathlib import Path

from tests.install.harness import EXTRA, MANIFEST, PROMPTS, actions, configure, entries, make_catalog, team
from tests.support import snapshot, write_files

GO = PROMPTS / "team-go.md"


def test_a_pack_brings_its_templates_under_a_manifest_of_their_own():
    team("export")
    assert not PROMPTS.exists()
    team("export", "--pack", "duo")
    assert "team-scout" in GO.read_text()
    assert list(entries(PROMPTS / MANIFEST.name)) == [GO.name]
    team("cleanup")
    assert not PROMPTS.exists()


def test_other_hosts_get_none():
    assert list(actions("export", "--pack", "duo", "--host", "claude-code")) == ["team-scout.md", "team-worker.md"]


def test_a_template_follows_the_host():
    team("export", "--pack", "duo")
    assert actions("refresh", "--host", "pi-example")[GO.name] == "update"
    assert '"chain"' in GO.read_text()


def test_an_edited_template_is_guarded_like_an_agent(project):
    team("export", "--pack", "duo")
    GO.write_text("mine")
    before = snapshot(project)
    team("export", "--pack", "duo", code=1)
    team("cleanup", code=1)
    assert snapshot(project) == before
    team("refresh")
    assert (PROMPTS / "team-go.md.bak").read_text() == "mine"


def test_an_edited_agent_keeps_cleanup_from_removing_templates():
    team("export", "--pack", "duo")
    Path(".pi/agents/team-worker.md").write_text("mine")
    team("cleanup", code=1)
    assert GO.exists()


def test_no_template_outlives_an_agent_that_it_calls():
    team("export", "critic", "--pack", "duo")
    assert actions("cleanup", "critic") == {"team-critic.md": "remove"}
    assert actions("cleanup", "worker") == {GO.name: "remove", "team-worker.md": "remove"}
    team("export", "--pack", "duo")
    assert actions("export", "scout", *configure({"disabled_agents": ["worker"]}))[GO.name] == "remove"


def test_a_workflow_can_be_removed_alone():
    team("export", "--pack", "duo")
    assert actions("cleanup", "go") == {GO.name: "remove"}


def test_a_template_is_not_updated_to_call_an_agent_that_is_not_installed():
    team("export", "--pack", "duo")
    make_catalog(EXTRA.replace("persona: worker", "persona: critic").replace("[scout, worker]", "[scout, critic]"))
    assert "calls `critic`, which is not exported" in team("refresh").stdout
    assert "team-worker" in GO.read_text()
    assert actions("export", "critic")[GO.name] == "update"


def test_a_linked_prompts_folder_matters_only_when_templates_are_wanted(tmp_path):
    write_files(tmp_path / "dotfiles", {"mine.md": "mine"})
    Path(".pi").mkdir()
    PROMPTS.symlink_to(tmp_path / "dotfiles")
    assert "it is a link" in team("export", "--pack", "duo", code=1).stderr
    team("export")
    team("cleanup")
    assert snapshot(tmp_path / "dotfiles") == {"mine.md": b"mine"}
