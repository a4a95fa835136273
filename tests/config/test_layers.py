"""Which files are read, which entry wins, and what a project may set."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from persona_catalog.config.schema import ConfigFile
from tests.support import persona_text, run, write_catalog, write_files

USER, PROJECT, CUSTOM = "~/.config/persona-catalog/config.json", "persona-catalog.json", "../custom.json"
THEIR_USER, THEIR_PROJECT = "~/.config/opencode/systematic.json", ".opencode/systematic.json"
PROFILE = """\
profiles:
  tuned:
    agents: {scout: {model: p/profile}}
    pi_subagents: {agents: {scout: {thinking: low, max_turns: 3}}}
"""
# The example in Systematic's guide to pi-subagents, which must keep its meaning here.
CANONICAL = {
    "$schema": "https://fro.bot/systematic/schemas/v3/systematic-config.schema.json",
    "categories": {"research": {"model": "github-copilot/gpt-5.4-mini"}, "review": {"model": "openai/gpt-5.5"}},
    "agents": {"repo-research-analyst": {"model": "github-copilot/gpt-5.4-mini"}},
    "pi_subagents": {
        "categories": {"research": {"thinking": "medium"}},
        "agents": {"repo-research-analyst": {"max_turns": 10, "tools": "read,bash", "skills": True}},
    },
}


@pytest.fixture(autouse=True)
def catalog(project):
    write_catalog(Path("../catalog"), {"research/scout": persona_text(), "review/critic": persona_text()}, PROFILE)


def write(files):
    write_files(Path(), {Path(path).expanduser(): json.dumps(data) for path, data in files.items()})


def settings_in(text):
    head = yaml.safe_load(text.split("---\n")[1])
    return {key: head[key] for key in ("model", "thinking", "max_turns", "tools", "skills") if key in head}


def show(files, *flags):
    write(files)
    flags = flags if "--host" in flags else (*flags, "--host", "pi-tintinweb")  # Systematic's file is in `.opencode`
    return run("show", "scout", "--catalog", "../catalog", *(("--config", CUSTOM) if CUSTOM in files else ()), *flags)


def scout(files, *flags):
    """What config changes in the scout's file."""
    result = show(files, *flags)
    assert result.exit_code == 0, result.output
    return {key: value for key, value in settings_in(result.stdout).items() if (key, value) != ("tools", "read, grep")}


def model(name, key="scout"):
    return {"agents": {key: {"model": name}}}


def pi(kind="agents", key="scout", **fields):
    return {"pi_subagents": {kind: {key: fields}}}


def every(kind="agents", key="scout", **fields):
    return {kind: {key: fields}}


@pytest.mark.parametrize("path", [USER, THEIR_USER])
def test_the_canonical_example(path):
    write({path: CANONICAL})
    assert run("export").exit_code == 0
    analyst, explorer, reviewer, worker = (
        settings_in(Path(f".pi/agents/crew-{name}.md").read_text())
        for name in ("repo-research-analyst", "explorer", "reviewer", "worker")
    )
    research = {"model": "github-copilot/gpt-5.4-mini", "thinking": "medium"}
    assert analyst == research | {"max_turns": 10, "tools": "read, bash", "skills": True}
    assert explorer == research | {"tools": "read, grep, find, ls"}
    assert reviewer == {"model": "openai/gpt-5.5", "tools": "read, grep, find, ls"}
    assert list(worker) == ["tools"]


def test_the_schema_takes_the_example_and_finds_a_typo():
    jsonschema.validate(CANONICAL, ConfigFile.model_json_schema())
    with pytest.raises(jsonschema.ValidationError, match="max_turn"):
        jsonschema.validate(pi(max_turn=3), ConfigFile.model_json_schema())


BY_CATEGORY = {"categories": {"research": {"model": "p/category"}}}
LOCKED = {"thinking": "high", "tools": "read", "skills": True}
CASES = {
    "agent beats category": ({USER: BY_CATEGORY | model("p/agent")}, {"model": "p/agent"}),
    "also a later file's category": ({USER: model("p/agent"), CUSTOM: BY_CATEGORY}, {"model": "p/agent"}),
    "no model falls through": ({USER: BY_CATEGORY | {"agents": {"scout": {"top_p": 1}}}}, {"model": "p/category"}),
    "null stops": ({USER: BY_CATEGORY | model(None)}, {}),
    "either key is one entry": (
        {USER: model("p/user"), CUSTOM: model("p/custom", "research/scout")},
        {"model": "p/custom"},
    ),
    "a later entry replaces whole": ({USER: pi(thinking="high"), CUSTOM: pi(max_turns=0)}, {"max_turns": 0}),
    "even with one that sets nothing": ({USER: model("p/user"), CUSTOM: {"agents": {"scout": {"variant": "x"}}}}, {}),
    "category and agent merge by field": (
        {USER: pi("categories", "research", thinking="low", max_turns=5), CUSTOM: pi(max_turns=9)},
        {"thinking": "low", "max_turns": 9},
    ),
    "a project cannot grant": ({PROJECT: pi(thinking="max", tools="all", skills=True, max_turns=4)}, {"max_turns": 4}),
    "nor by category": ({THEIR_PROJECT: pi("categories", "research", tools="all", max_turns=4)}, {"max_turns": 4}),
    "nor take away": (
        {USER: model("p/user") | pi(max_turns=9, **LOCKED), PROJECT: {"agents": {"scout": {}}} | pi(tools="all")},
        {"model": "p/user", "max_turns": 9, **LOCKED},
    ),
    "a project's 0 lifts nothing": ({USER: pi(max_turns=5), PROJECT: pi(max_turns=0)}, {"max_turns": 5}),
    "nor its other keys": ({USER: pi(max_turns=5), PROJECT: pi(thinking="low")}, {"max_turns": 5}),
    "nor a higher limit": (
        {USER: every("categories", "research", max_turns=5), PROJECT: pi(max_turns=50)},
        {"max_turns": 5},
    ),
    "nor does it lift a profile's": (
        {USER: {"profile": "tuned"}, PROJECT: every(max_turns=9)},
        {"model": "p/profile", "thinking": "low", "max_turns": 3},
    ),
    "a project lowers": (
        {USER: pi(max_turns=5), PROJECT: every("categories", "research", max_turns=2)},
        {"max_turns": 2},
    ),
    "even no limit": ({USER: pi(max_turns=0), PROJECT: pi(max_turns=7)}, {"max_turns": 7}),
    "a limit on tools stands": ({USER: pi(tools="read"), CUSTOM: pi(max_turns=4)}, {"tools": "read", "max_turns": 4}),
    "a limit on turns stands": (
        {USER: every(max_turns=4), CUSTOM: every(thinking="low")},
        {"thinking": "low", "max_turns": 4},
    ),
    "until that key is set": ({USER: every(tools="read"), CUSTOM: every(tools="grep")}, {"tools": "grep"}),
    "one host's entry wins": (
        {
            USER: every(thinking="low")
            | pi(thinking="high")
            | {"hosts": {"pi-tintinweb": every("categories", "research", thinking="max")}}
        },
        {"thinking": "max"},
    ),
    "another host's does not apply": ({USER: {"hosts": {"gemini": every(max_turns=2)}}}, {}),
    "Systematic's entries give only a model": (
        {THEIR_USER: every(model="p/x", tools={"bash": True}, skills=["ce:x"])},
        {"model": "p/x"},
    ),
    "custom beats project": ({PROJECT: pi(max_turns=4), CUSTOM: pi(max_turns=5)}, {"max_turns": 5}),
    "ours hides Systematic's": ({USER: {}, THEIR_USER: model("p/x"), PROJECT: {}, THEIR_PROJECT: pi(max_turns=1)}, {}),
    "jsonc hides json": ({USER: model("p/json"), f"{USER}c": model("p/jsonc")}, {"model": "p/jsonc"}),
    "a category beats the profile's agent": (
        {USER: {"profile": "tuned"} | BY_CATEGORY | pi("categories", "research", thinking="high")},
        {"model": "p/category", "thinking": "high", "max_turns": 3},
    ),
    "a model's level beats the profile's": (
        {USER: {"profile": "tuned"} | model("p/x:high")},
        {"model": "p/x", "thinking": "high", "max_turns": 3},
    ),
    "null beats the profile": ({USER: {"profile": "tuned"} | model(None)}, {"thinking": "low", "max_turns": 3}),
    "a later file drops the profile": ({USER: {"profile": "tuned"}, CUSTOM: {"profile": None}}, {}),
    "category tools in our file": ({USER: pi("categories", "research", tools="read,bash")}, {"tools": "read, bash"}),
    "but not in Systematic's": ({THEIR_USER: pi("categories", "research", tools="read,bash")}, {}),
    "glob is find": ({USER: pi(tools="read,grep,glob")}, {"tools": "read, grep, find"}),
    "a list in any case": ({USER: pi(key="Scout", tools=["Bash", "READ"])}, {"tools": "read, bash"}),
    "star": ({USER: pi(tools="*")}, {"tools": "read, grep, find, ls, bash, edit, write"}),
    "none": ({USER: pi(tools="none")}, {"tools": "none"}),
    "empty is none": ({USER: pi(tools=[])}, {"tools": "none"}),
    "a selector": ({USER: pi(tools="ext:web/fetch, read")}, {"tools": "read, ext:web/fetch"}),
    "named skills": ({USER: pi(skills="one,two")}, {"skills": "one, two"}),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_precedence_and_values(files, expected):
    assert scout(files) == expected


def test_systematics_category_tools_apply_under_its_prefix():
    files = {THEIR_USER: pi("categories", "research", tools="read")}
    assert "--prefix systematic" in show(files).stderr
    assert scout(files, "--prefix", "systematic") == {"tools": "read"}


@pytest.mark.parametrize("path", [PROJECT, THEIR_PROJECT])
@pytest.mark.parametrize("data", [model("p/x"), model(None), BY_CATEGORY, {"profile": "tuned"}, model("p/x", "absent")])
@pytest.mark.posix
def test_a_project_that_chooses_a_model_is_an_error(path, data):
    result = show({path: data})
    assert result.exit_code == 1
    assert f"{path}:1: a project's config cannot set" in result.stderr
    assert scout({}, "--scope", "global") == {}


def test_a_user_can_vouch_for_a_projects_file():
    assert scout({PROJECT: model("p/x")}, "--config", PROJECT) == {"model": "p/x"}


def test_variables_move_the_user_and_custom_files(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "xdg"))
    assert scout({USER: model("p/home"), "../xdg/persona-catalog/config.json": model("p/xdg")}) == {"model": "p/xdg"}
    monkeypatch.setenv("OPENCODE_CONFIG_DIR", str(tmp_path / "opencode"))
    assert scout({"../opencode/systematic.jsonc": model("p/custom")}) == {"model": "p/custom"}
    assert scout({CUSTOM: {}}) == {"model": "p/xdg"}


def test_disabled_agents_add_up():
    write({USER: {"disabled_agents": ["research/scout"]}, PROJECT: {"disabled_agents": "critic"}})
    data = json.loads(run("export", "--catalog", "../catalog", "--json").stdout)
    assert ([held["persona"] for held in data["held_back"]], data["files"]) == (["scout", "critic"], [])


def test_other_hosts_pass_over_pis_settings_and_other_vendors_models():
    files = {USER: model("anthropic/claude-sonnet-4-6") | pi(tools="all", max_turns=2)}
    assert scout(files, "--host", "claude-code") == {"model": "claude-sonnet-4-6", "tools": "Read, Grep"}
    assert "is omitted" in show(files, "--host", "gemini").stderr


def test_sampling_keys_are_never_emitted():
    assert (
        show({USER: {"agents": {"scout": {"temperature": 1, "top_p": 1, "variant": "high"}}}}).stdout
        == show({USER: {}}).stdout
    )


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({USER: model("p/x", "scuot")}, "Did you mean `scout`?"),
        ({USER: model("p/x", "review/scout")}, "no persona `review/scout`"),
        ({USER: pi("categories", "reserch", max_turns=1)}, "Did you mean `research`?"),
        ({USER: {"disabled_agents": ["scuot"]}}, "Did you mean `scout`?"),
        ({USER: {"pi-subagents": {}}}, "Did you mean `pi_subagents`?"),
        ({USER: {"agents": {"scout": {"modle": "p/x"}}}}, "Did you mean `model`?"),
        ({THEIR_USER: {"agents": {"scout": {"tools": "read"}}}}, "under `pi_subagents`"),
        ({USER: every(effort="high")}, "`effort` has no effect\n  Did you mean `thinking`?"),
        ({USER: every(maxTurns=3)}, "Did you mean `max_turns`?"),
        ({USER: {"hosts": {"gemini": every(temperature=1)}}}, "`temperature` has no effect"),
        ({USER: {"thinking": "high"}}, "Set `thinking` under `categories` or `agents`."),
        ({PROJECT: every(max_turns=0)}, "can lower `max_turns`, but not lift it"),
        ({PROJECT: pi(skills="lore")}, "`skills` is ignored in a project's config"),
    ],
)
def test_what_has_no_effect_is_a_warning(files, said):
    assert scout(files) == {}
    assert said in show(files).stderr


def test_systematics_other_keys_pass_in_silence():
    result = show({THEIR_USER: {"disabled_skills": ["x"], "disabled_commands": [], "bootstrap": {"enabled": True}}})
    assert (result.exit_code, result.stderr) == (0, "")


def test_settings_reach_other_hosts_in_their_own_keys():
    files = {USER: every(model="fable", thinking="high", max_turns=4, tools="read, mcp:db", skills="lore")}
    head = yaml.safe_load(show(files, "--host", "claude-code").stdout.split("---\n")[1])
    assert [head[key] for key in ("model", "effort", "maxTurns", "tools", "skills")] == [
        *("fable", "high", 4, "Read, mcp__db__*", ["lore"])
    ]


def test_a_project_cannot_lift_a_hosts_own_turn_limit():
    assert scout({PROJECT: every(max_turns=500)}, "--host", "gemini")["max_turns"] == 30


def test_an_unknown_host_is_an_error_since_its_limits_would_be_lost():
    result = show({USER: {"hosts": {"claude": every(tools="read")}}})
    assert (result.exit_code, "Did you mean `claude-code`?" in result.stderr) == (1, True)


def test_house_rules_add_up_after_the_prompt():
    files = {
        USER: every(append="Mine."),
        PROJECT: every("categories", "research", append="Cents.") | every(append="UTC."),
    }
    assert show(files).stdout.endswith("Report what you find.\n\nMine.\n\nCents.\n\nUTC.\n")


@pytest.mark.posix
def test_a_config_folder_that_is_a_broken_link_is_not_taken_for_no_limits(home):
    (home / ".config").mkdir()
    (home / ".config/persona-catalog").symlink_to("unmounted")
    result = show({})
    assert (result.exit_code, "persona-catalog/config.json" in result.stderr) == (1, True)
