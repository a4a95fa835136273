"""What a site says of an item that is deprecated."""

import re

import pytest

from tests.sites import build, page_text
from tests.support import persona_text, write_catalog, write_files

REASON = "Use <b>fresh</b> & [not](https://example.invalid) this."
SETTINGS = """hosts: [opencode]
packs:
  retired: {personas: [aged], workflows: [chain]}
  mixed: {personas: [aged, fresh], workflows: [chain, antique]}
workflows:
  chain: {steps: [{persona: aged, task: Look.}]}
"""


def build_team(folder, settings, personas):
    write_catalog(folder / "personas", personas, settings)
    commands = {"antique": f"deprecated: {REASON}\n", "modern": ""}
    files = {f"_commands/{name}.md": f"---\ndescription: Does.\n{keys}---\nDo.\n" for name, keys in commands.items()}
    write_files(folder / "personas", files)
    build(cwd=folder)
    return folder / "site"


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    personas = {"a/aged": persona_text(deprecated=REASON), "a/fresh": persona_text()}
    return build_team(tmp_path_factory.mktemp("team"), SETTINGS, personas)


def test_a_page_and_a_card_show_the_reason_as_text(team):
    for folder, times in {"personas/aged": 1, "workflows/antique": 1, "": 2, "personas/fresh": 0}.items():
        assert page_text(team, folder).count(f"Deprecated: {REASON}") == times
    assert (team / "llms.txt").read_text().count(r"Deprecated: Use \<b>fresh") == 2


def test_a_list_of_items_marks_it(team):
    assert "aged persona deprecated" in page_text(team, "packs/mixed")
    assert "antique deprecated" in page_text(team, "workflows")
    assert "aged read-only deprecated" in page_text(team, "workflows/chain")


def test_it_is_not_what_a_page_suggests_first(team):
    cards = re.findall(r'class="card" data-name="(\w+)"', (team / "index.html").read_text())
    assert cards == ["fresh", "modern", "aged", "antique"]
    assert "Try the mixed pack" in page_text(team, "")
    guide = page_text(team, "pairing/opencode")
    assert "Use the team-fresh subagent" in guide
    assert "team-chain" not in guide
    assert guide.index("team-fresh", guide.index("Singly")) < guide.index("team-aged", guide.index("Singly"))


def test_with_no_persona_a_guide_suggests_a_current_command(project):
    assert "That is the modern command" in page_text(build_team(project, "hosts: [opencode]", {}), "pairing/opencode")
