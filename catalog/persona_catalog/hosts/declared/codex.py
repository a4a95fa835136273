"""OpenAI's Codex CLI."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from pydantic import PositiveInt

from persona_catalog.hosts import gains, workflow_files
from persona_catalog.hosts.agent_files import AgentFiles, Config, ConfigReader, Files
from persona_catalog.hosts.declaration import (
    Delegation,
    GlobalFolder,
    Habits,
    Host,
    SkillUse,
    Vendor,
    WorkflowFile,
    same_keys,
)
from persona_catalog.hosts.dialects import Dialect, Entries, read_toml, toml
from persona_catalog.hosts.native import Key, Switch, harmless
from persona_catalog.hosts.read_only_run import ReadOnlyRun
from persona_catalog.hosts.toolset import Toolset, is_off, is_on
from persona_catalog.library.grant import CHANGERS, PI_TOOLS, READERS, Bounds, Grant

# Its own skills. A command starts with `$`, so those that start with `/` are not in the way.
_COMMANDS = """
    create-statusline imagegen match-settings-to-the-task openai-docs review-agent skill-creator skill-installer
"""
_AGENT_TOOLS = ("spawn_agent", "wait_agent", "followup_task", "send_message", "interrupt_agent", "list_agents")
# It keeps the model from starting the skill, and `$NAME` still does.
_TYPED_ONLY = {"{}/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n"}
_PROMPT_KEY = "developer_instructions"
_BEFORE_MAX = re.compile(r"o\d|codex-|gpt-(oss|[34]|5(\.[0-5])?(-|$))")
_TOKEN_LIMITS = "tool_output_token_limit model_context_window model_auto_compact_token_limit"
_SHELL = Grant.of((*READERS, "bash"))
_PATCH = Grant.of(("edit", "write"))


def _read_keys(text: str) -> Mapping[str, Any] | None:
    keys = read_toml(text)
    return None if keys is None else {name: value for name, value in keys.items() if name != _PROMPT_KEY}


def _write_grant(grant: Grant, skills: tuple[str, ...]) -> Entries:
    """The keys for a grant. The shell is all that can be taken away, and is also the only way to read."""
    return {} if any(tool in grant for tool in _SHELL) else {"features": {"shell_tool": False}}


def _read_grant(keys: Mapping[str, Any]) -> Bounds:
    """What a role has: patches always, and the shell unless it is switched off."""
    features = keys["features"] if isinstance(keys.get("features"), dict) else {}
    tools = _PATCH if is_off(features.get("shell_tool")) else _PATCH | _SHELL
    # A child ignores `web_search`, and `sandbox_mode` too, but its author meant that.
    restrained = keys.get("sandbox_mode") == "read-only" or str(keys.get("approval_policy")).lower() == "untrusted"
    least = tools - CHANGERS if restrained else tools
    switched_on = (f"set:features.{name}=true" for name in features if is_on(features[name]))
    return Bounds(least, tools | Grant.of(("web_search", "mcp:*", "delegation", *switched_on)))


def _more_features(name: str, old: gains.Power, new: gains.Power) -> Iterator[str]:
    """Each feature that is newly on, or no longer off."""
    tables = [side.keys.get(name, {}) for side in (old, new)]
    if not all(isinstance(table, dict) for table in tables):
        yield from gains.any_change(name, old, new)
        return
    before, after = (gains.Power(keys={f"{name}.{key}": table[key] for key in table}) for table in tables)
    for feature in {**before.keys, **after.keys}:
        yield from gains.ranked("false", gains.UNSET, "true")(feature, before, after)


def _config_reader(host: Host, files: Files) -> ConfigReader:
    from persona_catalog.hosts.codex_config import CodexConfig

    return CodexConfig(host, files)


def _write_thinking(level: str, model: str | None) -> Entries:
    """The key for a level that the model surely has. One that it lacks fails the spawn."""
    has_max = model and not _BEFORE_MAX.match(model)
    known = ("low", "medium", "high", "xhigh", *(["max"] if has_max else []))
    return {"model_reasoning_effort": level} if level in known else {}


def _write_profile(files: Mapping[str, str]) -> str:
    """A profile that declares these roles. With no approvals, no command can leave the sandbox."""
    import tomli_w

    roles = {name: {"config_file": path} for name, path in files.items()}
    return tomli_w.dumps({"sandbox_mode": "read-only", "approval_policy": "never", "agents": roles})


HOST = Host(
    id="codex",
    name="Codex",
    rank=8,
    tested=("0.177.4",),
    project_root=".codex",
    global_folder=GlobalFolder(".codex", (("CODEX_HOME", ""),)),
    suffix=".toml",
    dialect=Dialect(lambda entries, prompt: toml(entries, _PROMPT_KEY, prompt), _read_keys),
    reserved=("default", "worker", "explorer"),
    agent_files=AgentFiles(prompt_key=_PROMPT_KEY, config=Config(("config.toml",), _config_reader)),
    keys=same_keys("name", "description", "model") | {"thinking": "model_reasoning_effort"},
    native={
        "features": Key("grant", dict[str, bool], _more_features),
        # A child has its parent's, whatever its file says.
        "sandbox_mode": Key("ignored", Literal["read-only", "workspace-write", "danger-full-access"]),
        "web_search": Key("ignored", Literal["disabled", "cached", "indexed", "live"]),
        "approval_policy": Key("ignored", str),
        "model_provider": Key("ignored", str),
        "sandbox_workspace_write": Key("ignored", dict[str, bool | list[str]]),
        **dict.fromkeys(_TOKEN_LIMITS.split(), Key("ignored", PositiveInt)),
        # It can only hide some.
        "skills": Key("limit", dict[Literal["config"], list[dict[str, Switch]]], gains.unless_added),
        **harmless("nickname_candidates", list[str]),
        **harmless("model model_reasoning_effort model_reasoning_summary model_verbosity"),
        **harmless("personality service_tier plan_mode_reasoning_effort"),
        **harmless("model_supports_reasoning_summaries", bool),
    },
    tools=Toolset(
        # `exec` runs a script, from which the shell, `apply_patch` and the tools of MCP servers are called.
        dict.fromkeys(PI_TOOLS, "exec") | same_keys("web_search"),
        enforces="nothing",
        always=("wait", "sleep", *_AGENT_TOOLS, "list_agent_models"),
        conditional={"web_search": "if the parent has it"},
    ),
    write_grant=_write_grant,
    read_grant=_read_grant,
    vendor=Vendor(("openai", "openai-codex"), ("gpt-", "codex-", "o1", "o3", "o4")),
    write_thinking=_write_thinking,
    reads_skills=True,
    skill_use=SkillUse("${}"),
    habits=Habits(".codex-plugin/plugin.json", shared_root=".agents"),
    delegation=Delegation(
        "spawn_agent",
        "agent_type",
        "message",
        ("task_name",),
        {"fork_turns": "none"},
        note="An agent has returned once `wait_agent` gives its result.",
    ),
    parallel_max=3,
    # A missing profile is no error, and a project's own mode beats a profile's, so the command sets the sandbox too.
    read_only_run=ReadOnlyRun(
        "{}-read-only.config.toml", _write_profile, "codex --profile {}-read-only --sandbox read-only"
    ),
    workflow_files=(
        WorkflowFile(
            "skills", "{}/SKILL.md", "${}", workflow_files.CODEX_SKILL, beside=_TYPED_ONLY, reserved=_COMMANDS
        ),
    ),
)
