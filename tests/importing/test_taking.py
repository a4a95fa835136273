"""Copying from another catalog."""

from pathlib import Path

import pytest

from persona_catalog.hosts import HOSTS
from persona_catalog.library.catalog import BUNDLED
from tests.curate.helpers import commit
from tests.importing.helpers import import_rows, personas
from tests.support import load_catalog, persona_text, run, snapshot, write_catalog, write_files

pytestmark = pytest.mark.usefixtures("project")

SETTINGS = """\
categories: {review: Reads changes.}
packs:
  pair: {personas: [first, second], workflows: [both]}
workflows:
  both:
    steps:
      - {persona: first, task: "Look: {input}\\n# not a comment"}
      - {persona: second, task: "Then: {previous}"}
"""
THEIRS = {
    "review/first": persona_text(append="report"),
    "review/second": persona_text(source="Ada's notes"),
    "review/third": persona_text(),
    "_fragments/report": "End with a list.\n",
}


@pytest.fixture
def theirs(project):
    return write_catalog(project / "theirs", THEIRS, SETTINGS, prefix="acme")


def take(*arguments):
    return {row["source"].partition(": ")[2]: row["outcome"] for row in import_rows(*arguments)}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_bundled_pack_comes_whole():
    assert set(take("bundled", "--pack", "review").values()) == {"imported"}
    ours, bundled = load_catalog(Path("personas"), HOSTS), load_catalog(BUNDLED, HOSTS)
    assert ours.packs == {"review": bundled.packs["review"]}
    assert ours.workflows == {name: bundled.workflows[name] for name in ours.packs["review"].workflows}
    assert set(ours.personas) == set(ours.packs["review"].personas)
    for name, persona in ours.personas.items():
        original = bundled.personas[name]
        assert (persona.body, persona.rationale, persona.grant) == (original.body, original.rationale, original.grant)
        assert persona.source == {**original.source, "catalog": "bundled"}
    before = snapshot(Path("personas"))
    assert set(take("bundled", "--pack", "review").values()) == {"duplicate"}
    assert snapshot(Path("personas")) == before


def test_personas_bring_the_workflows_that_need_no_others(theirs):
    assert list(take(theirs, "--persona", "first")) == ["fragment report", "persona first"]
    assert take(theirs, "--persona", "First,second")["workflow both"] == "imported"
    assert personas()["second"].source == {"path": "Ada's notes", "catalog": "theirs"}
    assert str(theirs.parent) not in str(snapshot(Path("personas")))


def test_a_git_source_is_recorded_with_its_commit(theirs):
    commit(theirs)
    assert take(f"git+{theirs.as_uri()}")["persona third"] == "imported"
    assert (theirs / ".git/refs/heads/main").read_text().strip() in Path("personas/imported.json").read_text()


@pytest.mark.parametrize(
    "extra",
    [
        "# Top\npacks:  # Ours\n    # Before\n    own:\n        personas: [scout]  # Beside\n\n# After\nhosts: codex",
        "packs: {own: {personas: [scout]}}  # Beside\nworkflows: {}\ncategories:\n# After\n",
        "Packs:\r\n  own:\r\n    personas:\r\n    - scout\r\n    description: |\r\n      Ours.\r\n      # Text\r\n",
    ],
)
def test_the_owners_catalog_file_keeps_its_comments(theirs, extra):
    own = load_catalog(write_catalog(Path("personas"), extra=extra), HOSTS).packs["own"]
    take(theirs, "--pack", "pair")
    edit(theirs / "catalog.yml", "[first, second]", "[first, second, third]")
    assert take(theirs, "--pack", "pair")["pack pair"] == "updated"
    catalog = load_catalog(Path("personas"), HOSTS)
    assert (catalog.packs["own"], catalog.packs["pair"].personas) == (own, ("first", "second", "third"))
    assert catalog.categories["review"] == "Reads changes."
    assert all(f"# {part.split()[0]}" in Path("personas/catalog.yml").read_text() for part in extra.split("# ")[1:])


def test_again_updates_what_is_the_sources_and_keeps_what_is_ours(theirs):
    take(theirs, "--pack", "pair")
    for name in ("first", "second"):
        edit(theirs / f"review/{name}.md", "read, grep", "read, bash")
    edit(theirs / "catalog.yml", "Then:", "Next:")
    edit(Path("personas/review/second.md"), "Useful.", "Ours.")
    edit(Path("personas/_fragments/report.md"), "a list", "a table")
    edit(Path("personas/catalog.yml"), "    steps:", "    # Ours\n    steps:")
    assert take(theirs, "--pack", "pair") == {
        "fragment report": "duplicate",
        "persona first": "updated",
        "persona second": "updated",
        "workflow both": "updated",
        "pack pair": "duplicate",
    }
    first, second = personas()["first"], personas()["second"]
    assert ("bash" in first.tools, first.body.endswith("a table."), second.rationale) == (True, True, "Ours.")
    assert "bash" in second.tools
    assert all(text in Path("personas/catalog.yml").read_text() for text in ("# Ours", "Next:"))


def test_a_rename_there_replaces_the_copy(theirs):
    take(theirs, "--persona", "third")
    (theirs / "review/third.md").unlink()
    write_files(theirs, {"review/fourth.md": persona_text(renamed_from="third")})
    assert take(theirs, "--persona", "third") == {"persona fourth": "imported"}
    assert list(personas()) == ["fourth"]


def test_a_namesake_of_ones_own_is_neither_replaced_nor_called_by_their_workflow(theirs):
    write_catalog(Path("personas"), {"ops/second": persona_text(tools="bash")})
    failed = [key for key, outcome in take(theirs, "--pack", "pair").items() if outcome == "failed"]
    assert failed == ["persona second", "workflow both", "pack pair"]
    assert list(personas()["second"].tools) == ["bash"]


def test_nothing_is_written_for_an_unknown_name_or_an_invalid_result(theirs):
    assert "Did you mean `pair`?" in run("import", theirs, "--pack", "pear").output
    assert not Path("personas").exists()
    take(theirs, "--persona", "first")
    edit(Path("personas/review/first.md"), "included", "excluded")
    before = snapshot(Path("personas"))
    assert "`first` is excluded" in run("import", theirs, "--pack", "pair").output
    assert snapshot(Path("personas")) == before
