from typing import get_args

import pytest

from persona_catalog.library.overlay import Thinking
from tests.hosts.agents import OTHER_HOSTS, PI_HOSTS, keys_of, read_back, rendered


@pytest.mark.parametrize(
    ("host", "model", "emitted"),
    [
        ("pi-tintinweb", "openai/gpt-5.5", "openai/gpt-5.5"),
        ("pi-tintinweb", "ollama/qwen3:8b", "ollama/qwen3:8b"),
        ("pi-henyo", "qwen3.6-27b", "qwen3.6-27b"),
        ("pi-example", "1.5", "1.5"),
        ("opencode", "openai/gpt-5.5:high", "openai/gpt-5.5"),
        ("opencode", "gpt-5.5", None),
        ("claude-code", "anthropic/claude-sonnet-4-6", "claude-sonnet-4-6"),
        ("claude-code", "fable", "fable"),
        ("gemini", "flash", "flash"),
        ("claude-code", "opus[1m]", "opus[1m]"),
        ("claude-code", "openai/gpt-5.5", None),
        ("claude-code", "qwen3.6-27b", None),
        ("codex", "openai-codex/gpt-5.4", "gpt-5.4"),
        ("codex", "github-copilot/gpt-5.4-mini", None),
        ("gemini", "google/gemini-2.5-pro", "gemini-2.5-pro"),
        ("copilot", "github-copilot/gpt-5.4-mini", "gpt-5.4-mini"),
        ("cursor", "openai/gpt-5.5", None),
    ],
)
def test_a_model_takes_the_hosts_form_or_is_omitted_with_a_notice(host, model, emitted):
    file = rendered(host, model=model)
    assert read_back(host, file)[0].get("model") == emitted
    assert any(model in notice for notice in file.notices) == (emitted is None)


@pytest.mark.parametrize(
    ("host", "model", "thinking", "expected", "notices"),
    [
        ("pi-tintinweb", "a/b:high", None, ("a/b", "high"), 0),
        ("pi-nicobailon", "a/b:high", "low", ("a/b", "low"), 0),
        ("pi-example", "a/b", "low", ("a/b:low", None), 0),
        ("pi-roles", "a/b:high", "low", ("a/b:low", None), 0),
        ("pi-example", None, "low", (None, None), 1),
        ("pi-henyo", "b", "low", ("b", None), 1),
    ],
)
def test_thinking_goes_where_the_extension_reads_it(host, model, thinking, expected, notices):
    file = rendered(host, model=model, thinking=thinking)
    keys = read_back(host, file)[0]
    assert (keys.get("model"), keys.get("thinking")) == expected
    assert len(file.notices) == notices


def test_a_field_that_the_extension_lacks_has_a_notice():
    notices = rendered("pi-example", max_turns=0, skills=True).notices
    assert [notice.split("`")[1] for notice in notices] == ["skills", "max_turns"]


def test_nicobailon_has_two_keys_for_skills():
    assert keys_of("pi-nicobailon", skills=True)["inheritSkills"] is True
    assert "skills" not in keys_of("pi-nicobailon", skills=True)
    assert keys_of("pi-nicobailon", skills=("a", "b"))["skills"] == "a, b"


@pytest.mark.parametrize("host", OTHER_HOSTS + PI_HOSTS)
@pytest.mark.parametrize(
    "setting",
    [*({"thinking": level} for level in get_args(Thinking)), {"max_turns": 3}, {"skills": ("lore",)}, {"skills": True}],
    ids=str,
)
def test_a_setting_is_written_or_gives_a_notice(host, setting):
    file, plain = rendered(host, **setting), rendered(host)
    assert file.file.content != plain.file.content or file.notices != plain.notices


@pytest.mark.parametrize("host", ["claude-code", "codex"])
@pytest.mark.parametrize("level", ["off", "minimal"])
def test_a_level_that_the_host_lacks_is_never_written(host, level):
    assert rendered(host, thinking=level).file.content == rendered(host).file.content


def test_gemini_gives_a_writer_room_and_is_never_told_zero():
    assert "max_turns" not in keys_of("gemini", "read")
    assert keys_of("gemini", "edit")["max_turns"] > 30 and keys_of("gemini", "read", max_turns=0)["max_turns"] > 1000


def test_tintinweb_loads_only_the_extensions_that_are_named():
    keys = keys_of("pi-tintinweb", tools=("read", "ext:db", "ext:web/get", "ext:web/find_page"))
    assert (keys["tools"], keys["extensions"]) == ("read, ext:db, ext:web/find_page, ext:web/get", "db, web")


@pytest.mark.parametrize("host", PI_HOSTS)
def test_a_granted_selector_is_recorded(host):
    file = rendered(host, tools=("read", "ext:web/get"))
    assert tuple(file.grant) == ("read", "ext:web/get") and "get" in file.host_tools


@pytest.mark.parametrize(
    ("host", "selector"),
    [
        ("pi-tintinweb", "mcp:db"),
        ("pi-example", "mcp:db"),
        ("pi-example", "ext:web"),
        ("pi-example", "ext:web/bash"),
        ("pi-example", "ext:web/codemode"),
        ("pi-nicobailon", "ext:web/inherit"),
        ("pi-nicobailon", "ext:web/tool.ts"),
        ("pi-nicobailon", "ext:web/a/b"),
    ],
)
def test_a_selector_that_would_mean_something_else_is_omitted(host, selector):
    file = rendered(host, tools=("read", selector))
    assert file.file.content == rendered(host, "read").file.content
    assert tuple(file.missing) == (selector,)
