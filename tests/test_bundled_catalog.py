"""The standards that the bundled personas are held to."""

import re
from collections import Counter

import pytest

from persona_catalog.config.models import model_facts, model_warning
from persona_catalog.hosts import HOSTS
from persona_catalog.library.catalog import BUNDLED
from tests.support import ROOT, load_catalog

CATALOG = load_catalog(BUNDLED, HOSTS)
REVIEWERS = [persona for persona in CATALOG.included if persona.category.endswith("review")]


@pytest.mark.parametrize("persona", CATALOG.personas.values(), ids=lambda persona: persona.name)
def test_a_persona_is_short_and_explains_itself(persona):
    assert 400 <= persona.body_tokens <= 900
    assert 25 <= persona.description_tokens <= 50
    assert persona.example
    assert persona.included == {"orchestrator", "browser"}.isdisjoint(persona.requires)
    assert "bash" in persona.tools or "web_fetch" not in persona.tools  # Pi has no web tool


def test_reviewers_are_read_only_and_report_in_one_format():
    assert {persona.access for persona in REVIEWERS} == {"read-only"}
    assert len({persona.body.split("\n## Report\n")[1] for persona in REVIEWERS}) == 1


def test_that_format_is_the_only_text_that_personas_share():
    texts = (f"{each.rationale}\n{each.body}".split("\n## Report\n")[0] for each in CATALOG.personas.values())
    sentences = Counter(sentence for text in texts for sentence in set(re.findall(r"[^.\n]{40,}", text)))
    assert [sentence for sentence, times in sentences.items() if times > 1] == []


def test_the_personas_cover_each_kind_of_requirement():
    kinds = {need.partition(":")[0] for persona in CATALOG.personas.values() for need in persona.requires}
    assert kinds == {"orchestrator", "browser", "mcp", "skill"}


def test_every_workflow_can_be_installed_and_the_readme_counts_right():
    assert {name for pack in CATALOG.packs.values() for name in pack.workflows} == set(CATALOG.workflows)
    assert f" {len(CATALOG.included)} curated personas" in (ROOT / "README.md").read_text()


def test_review_comes_first_and_always_runs_two_reviewers():
    assert CATALOG.packs["review"].workflows[0] == "review"
    [step] = CATALOG.workflows["review"].steps
    assert [task.persona for task in step.tasks if not task.when] == ["reviewer", "correctness-reviewer"]


def test_the_bounded_profile_covers_every_category():
    assert set(CATALOG.profiles["bounded"].categories) == set(CATALOG.categories)


def test_multi_provider_replaces_retired_ids_with_listed_ones():
    profile = CATALOG.profiles["multi-provider"]
    assert all(model_facts(entry.model) for entry in profile.agents.values())
    assert not any(model_facts(note.replaces) for note in profile.models.values())


def test_a_model_warning_is_only_for_a_known_provider():
    assert "Did you mean `anthropic/claude-sonnet-4-6`?" in model_warning("anthropic/claude-sonet-4-6")[1]
    assert [model_warning(each) for each in ("openai/gpt-5.5:high", "mine/anything", "qwen3.6-27b")] == [None] * 3
