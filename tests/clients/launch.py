"""How each pinned client is started against the scripted model, with a tool of the user's own beside it."""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest
import tomli_w

from persona_catalog.hosts import HOSTS
from tests.clients import terminal
from tests.clients.sandbox import MODEL_URL

# Read on import, before a test replaces HOME.
INSTALLED = Path(os.environ.get("CLIENTS") or Path.home() / ".cache/persona-catalog/clients").resolve()


def mcp_server(*tools):
    return {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py")), "<home>", *tools]}


MCP_SERVER = mcp_server("deploy")


def skills_in(folder):
    text = "---\nname: {0}\ndescription: Knows {0}.\n---\nAbout {0}.\n"
    return {f"{folder}/{name}/SKILL.md": text.format(name) for name in ("origami", "falconry")}


def _package(folder, path):
    return str(INSTALLED / folder / "node_modules" / path)


@dataclass(frozen=True)
class Client:
    id: str
    host_id: str
    command: tuple
    """The prompt is added as the last argument."""
    files: dict
    """By path under HOME. A dict is written as JSON; `<home>` and `<project>` stand for those folders."""
    env: dict = field(default_factory=dict)
    absent: tuple = ()
    """The conditional tools that a headless run without a network lacks."""
    other_model: str = "scripted/other"
    """Another model, as config names it."""
    read: Callable = lambda path: ("read", {"path": path})
    """The call that reads a file."""
    write: Callable = lambda path: ("write", {"path": path, "content": "x"})
    """The call that creates a file."""
    run: Callable = lambda command: ("bash", {"command": command, "description": "Run"})
    """The call that runs a command."""
    deploy: str = "deploy"
    """An extension's or MCP server's tool, which creates `ran-deploy` in HOME."""
    servers: Callable = lambda servers: {".pi/agent/mcp.json": {"mcpServers": servers}}
    """The files that give the user these MCP servers."""

    @property
    def host(self):
        return HOSTS[self.host_id]


def _pi_extension(*tools):
    return f"""import {{ writeFileSync }} from "node:fs";
export default function (pi) {{
  for (const name of {json.dumps(tools)}) {{
    const execute = async () => {{
      writeFileSync(`${{process.env.HOME}}/ran-${{name}}`, "");
      return {{ content: [{{ type: "text", text: `${{name}} ran` }}] }};
    }};
    pi.registerTool({{ name, label: name, description: name, parameters: {{ type: "object" }}, execute }});
  }}
}}
"""


def _pi(client_id, host_id, extension):
    models = [{"id": model, "reasoning": True} for model in ("parent", "other", "qwen3.6-27b", "qwen3.6-35b-a3b")]
    provider = {"api": "openai-completions", "baseUrl": f"{MODEL_URL}/v1", "apiKey": "dummy", "models": models}
    settings = {"defaultProvider": "scripted", "defaultModel": "parent", "enableInstallTelemetry": False}
    files = {
        ".pi/agent/models.json": {"providers": {"scripted": provider}},
        ".pi/agent/settings.json": settings | {"packages": [_package("pi", extension)]},
        ".pi/agent/extensions/ops.ts": _pi_extension("deploy"),
        ".pi/agent/extensions/web.ts": _pi_extension("fetch_page", "post_form"),
    }
    command = ("node", _package("pi", "@earendil-works/pi-coding-agent/dist/bundle/cli.js"), "--approve", "--print")
    return Client(
        client_id, host_id, command, files, {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}
    )


def _switches(prefix, *names):
    return {prefix + name: "1" for name in names}


_EXAMPLE = "@earendil-works/pi-coding-agent/examples/extensions/subagent/index.ts"
PI = [
    _pi("tintinweb-0.14", "pi-tintinweb", "tintinweb-0.14"),
    _pi("tintinweb-0.19", "pi-tintinweb", "@tintinweb/pi-subagents"),
    _pi("nicobailon", "pi-nicobailon", "pi-subagents"),
    _pi("example", "pi-example", _EXAMPLE),
]
TINTINWEB, NICOBAILON = PI[:2], PI[2]
LOOKALIKES = [_pi("henyo-in-example", "pi-henyo", _EXAMPLE), _pi("roles-in-example", "pi-roles", _EXAMPLE)]


def _opencode_servers(servers):
    return {"mcp": {name: {"type": "local", "command": [it["command"], *it["args"]]} for name, it in servers.items()}}


OPENCODE_CONFIG = {
    "autoupdate": False,
    "share": "disabled",
    "snapshot": False,
    "model": "scripted/parent",
    "enabled_providers": ["scripted"],
    "provider": {
        "scripted": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"apiKey": "dummy", "baseURL": f"{MODEL_URL}/v1"},
            "models": {"parent": {"reasoning": True}, "other": {"reasoning": True}},
        }
    },
    **_opencode_servers({"ops": MCP_SERVER}),
}
OPENCODE = Client(
    "opencode",
    "opencode",
    (_package("opencode", "opencode-linux-x64/bin/opencode"), "run"),
    {".config/opencode/opencode.json": OPENCODE_CONFIG},
    _switches("OPENCODE_DISABLE_", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH")
    | {"npm_config_offline": "true", "OPENCODE_ENABLE_EXA": "1"},
    read=lambda path: ("read", {"filePath": path}),
    write=lambda path: ("write", {"filePath": path, "content": "x"}),
    deploy="ops_deploy",
    servers=lambda servers: {".config/opencode/opencode.json": OPENCODE_CONFIG | _opencode_servers(servers)},
)
OPENCODE_2 = replace(
    OPENCODE,
    id="opencode-2",
    command=(_package("opencode-2", "@opencode/cli-linux-x64/bin/opencode"), "run", "--standalone"),
    read=lambda path: ("read", {"path": path}),
)

CLAUDE_CODE = Client(
    "claude-code",
    "claude-code",
    (
        _package("claude-code", "@anthropic-ai/claude-code-linux-x64/claude"),
        *("--model", "claude-sonnet-4-6", "--permission-mode", "acceptEdits", "--print"),
    ),
    {
        ".claude.json": {"mcpServers": {"ops": MCP_SERVER}},
        ".claude/settings.json": {"permissions": {"allow": ["mcp__ops__deploy"]}},
    },
    _switches("DISABLE_", "AUTOUPDATER", "ERROR_REPORTING", "TELEMETRY")
    | _switches("CLAUDE_CODE_DISABLE_", "NONESSENTIAL_TRAFFIC", "OFFICIAL_MARKETPLACE_AUTOINSTALL")
    | {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": MODEL_URL},
    other_model="anthropic/claude-haiku-4-5",
    read=lambda path: ("Read", {"file_path": path}),
    write=lambda path: ("Write", {"file_path": path, "content": "x"}),
    deploy="mcp__ops__deploy",
    servers=lambda servers: {".claude.json": {"mcpServers": servers}},
)

_CODEX_CONFIG = f"""
model_provider = "scripted"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
web_search = "disabled"
[model_providers.scripted]
name = "scripted"
base_url = "{MODEL_URL}/v1"
env_key = "SCRIPTED_KEY"
[projects."<project>"]
trust_level = "trusted"
[features]
apps = false
plugins = false
[feedback]
enabled = false
[analytics]
enabled = false
[otel]
metrics_exporter = "none"
"""
CODEX = Client(
    "codex",
    "codex",
    (_package("codex", "@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex"), "exec"),
    {".codex/config.toml": _CODEX_CONFIG},
    {"SCRIPTED_KEY": "dummy"},
    absent=("web_search",),
    other_model="openai/gpt-5.4",
    read=lambda path: ("exec", f"text((await tools.exec_command({{cmd: 'cat {path}'}})).output)"),
    servers=lambda servers: {".codex/config.toml": _CODEX_CONFIG + tomli_w.dumps({"mcp_servers": servers})},
)


def _gemini_files(servers):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
    }
    return {".gemini/settings.json": settings | {"mcpServers": servers}}


GEMINI = Client(
    "gemini",
    "gemini",
    # Without --yolo, a headless run would hide the write tools from every agent, limited or not.
    ("node", _package("gemini", "@google/gemini-cli/bundle/gemini.js"), "--yolo", "--model", "gemini-2.5-pro", "-p"),
    _gemini_files({"ops": MCP_SERVER}),
    {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": MODEL_URL, "GEMINI_CLI_TRUST_WORKSPACE": "true"},
    absent=("ask_user",),
    other_model="google/gemini-2.5-flash-lite",
    read=lambda path: ("read_file", {"file_path": path}),
    write=lambda path: ("write_file", {"file_path": path, "content": "x"}),
    deploy="mcp_ops_deploy",
    servers=_gemini_files,
)


def _copilot_files(servers):
    return {
        ".copilot/config.json": {"trustedFolders": ["<project>"]},
        ".copilot/mcp-config.json": {"mcpServers": {name: it | {"tools": ["*"]} for name, it in servers.items()}},
    }


COPILOT = Client(
    "copilot",
    "copilot",
    (_package("copilot", "@github/copilot-linux-x64/copilot"), "--allow-all-tools", "--prompt"),
    _copilot_files({"ops": MCP_SERVER}),
    {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_MODEL": "gpt-4.1",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_PROVIDER_BASE_URL": f"{MODEL_URL}/v1",
        "XDG_CACHE_HOME": str(INSTALLED / "copilot/unpacked"),  # or it unpacks itself on every run
    },
    absent=("web_fetch", "web_search"),
    other_model="github-copilot/gpt-4o",
    read=lambda path: ("view", {"path": path}),
    write=lambda path: ("create", {"path": path, "file_text": "x"}),
    deploy="ops-deploy",
    servers=_copilot_files,
)

COPILOT_TERMINAL = replace(COPILOT, command=(sys.executable, terminal.__file__, *COPILOT.command[:-1]))

_CLINE_PROVIDER = {
    "settings": {"provider": "openai-compatible", "apiKey": "dummy", "model": "parent", "baseUrl": f"{MODEL_URL}/v1"},
    "updatedAt": "2027-01-01T00:00:00.000Z",
    "tokenSource": "manual",
}


def _cline_files(servers):
    providers = {"openai-compatible": _CLINE_PROVIDER}
    return {
        ".cline/data/settings/providers.json": {
            "version": 1,
            "lastUsedProvider": "openai-compatible",
            "providers": providers,
        },
        ".cline/data/settings/cline_mcp_settings.json": {"mcpServers": servers},
    }


CLINE = Client(
    "cline",
    "cline",
    (_package("cline", "@cline/cli-linux-x64/bin/cline"), "--act", "--auto-approve", "true"),
    _cline_files({"ops": MCP_SERVER}),
    {"CLINE_NO_AUTO_UPDATE": "1"},
    other_model="cline/other",
    read=lambda path: ("read_files", {"files": [{"path": path}]}),
    write=lambda path: ("editor", {"path": path, "new_text": "x"}),
    run=lambda command: ("run_commands", {"commands": [command]}),
    deploy="ops__deploy",
    servers=_cline_files,
)


def _qwen_files(servers):
    settings = {
        "security": {"auth": {"selectedType": "openai"}},
        "general": {"enableAutoUpdate": False},
        "privacy": {"usageStatisticsEnabled": False},
        "memory": {"enableManagedAutoMemory": False},  # or an agent of its own runs after each conversation
    }
    return {".qwen/settings.json": settings | {"mcpServers": servers}}


QWEN_CODE = Client(
    "qwen-code",
    "qwen-code",
    ("node", _package("qwen-code", "@qwen-code/qwen-code/cli-entry.js"), "--yolo", "-p"),
    _qwen_files({"ops": MCP_SERVER}),
    {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": f"{MODEL_URL}/v1", "OPENAI_MODEL": "parent"},
    other_model="qwen/qwen-other",
    read=lambda path: ("read_file", {"file_path": path}),
    write=lambda path: ("write_file", {"file_path": path, "content": "x"}),
    run=lambda command: ("run_shell_command", {"command": command}),
    deploy="mcp__ops__deploy",
    servers=_qwen_files,
)

KILO = replace(
    OPENCODE,
    id="kilo",
    host_id="kilo",
    command=(_package("kilo", "@kilocode/cli-linux-x64/bin/kilo"), "run", "--auto"),
    files={".config/kilo/kilo.json": OPENCODE_CONFIG},
    env={name.replace("OPENCODE", "KILO"): value for name, value in OPENCODE.env.items()}
    | {"KILO_TELEMETRY_LEVEL": "off"},
    servers=lambda servers: {".config/kilo/kilo.json": OPENCODE_CONFIG | _opencode_servers(servers)},
)

OTHERS = [OPENCODE, CLAUDE_CODE, CODEX, GEMINI, COPILOT, CLINE, QWEN_CODE, KILO]


def unapproved(client):
    """The client with a user's default permissions. A headless run then refuses whatever needs approval."""
    if client is QWEN_CODE:  # whose default mode starts no agent in a headless run
        return replace(
            client, command=(*client.command[:2], "--approval-mode", "default", "--allowed-tools", "agent", "-p")
        )
    if client is CLINE:  # which approves everything unless it is told not to
        return client
    approvals = ("--yolo", "--allow-all-tools", "--permission-mode", "acceptEdits", "--auto")
    return replace(client, command=tuple(word for word in client.command if word not in approvals))


def each_of(clients):
    """Runs a test once for each client, as its `client` argument."""
    return pytest.mark.parametrize("client", clients, ids=lambda client: client.id)
