"""Compile a persona made for the occasion, and read the file back as its host does."""

import re
import tomllib
from fnmatch import fnmatchcase

import yaml

from persona_catalog.compile.agents import compile_agent
from persona_catalog.compile.model import Naming, Target
from persona_catalog.config.settings import Settings
from persona_catalog.hosts import HOSTS
from persona_catalog.library.grant import Grant
from persona_catalog.library.model import Persona

PI_HOSTS = [host for host in HOSTS if host.startswith("pi-")]
OTHER_HOSTS = [host for host in HOSTS if host not in PI_HOSTS]


def rendered(host, grant="read bash write", description="Looks.", body="Report back.", anyway=False, **settings):
    """`settings` are the user's own. `anyway` is --allow-unenforced."""
    persona = Persona("scout", description, body, category="research", tools=Grant.of(grant.split()))
    settings = {
        name: Grant.of(value) if name == "tools" else value for name, value in settings.items() if value is not None
    }
    chosen = Settings(**settings, origins=dict.fromkeys(settings, "config"), from_user=frozenset(settings))
    return compile_agent(Target(HOSTS[host], unenforced=["scout"] * anyway), persona, Naming("team"), chosen)


def read_back(host, item):
    """The keys and the prompt."""
    text = item.file.content.decode()
    if host == "codex":
        keys = tomllib.loads(text)
        return keys, keys.pop("developer_instructions").removesuffix("\n")
    assert text.startswith("---\n")
    head, _, rest = text[4:].partition("---" if host == "claude-code" else "\n---")
    prompt = rest.removeprefix("\n\n").removesuffix("\n")
    if host == "cursor":
        return {key: value.strip() for key, _, value in (line.partition(":") for line in head.split("\n"))}, prompt
    keys = yaml.load(head, yaml.CSafeLoader)
    if host == "pi-nicobailon":  # which must find the same text without knowing YAML
        assert re.search("^description: >-\n  (.*)$", head, re.MULTILINE)[1] == keys["description"]
        assert all(re.fullmatch(r'(\w+: ("?)[^\\\["].*\2|tools: ""|  .*)', line) for line in head.split("\n"))
    return keys, prompt


def keys_of(host, *arguments, **settings):
    return read_back(host, rendered(host, *arguments, **settings))[0]


def denies(rules, name):
    return any(action == "deny" and fnmatchcase(name, rule) for rule, action in rules.items())


_LISTED = {
    "claude-code": ("Bash", "Edit", "Write"),
    "gemini": ("run_shell_command", "replace", "write_file"),
    "copilot": ("execute", "edit"),
    "cline": ("run_commands", "editor", "apply_patch"),
    "qwen-code": ("run_shell_command", "edit", "write_file"),
}


def shell_and_write(host, keys):
    """Whether a file lets its child run commands and write. Worked out here, apart from the declarations."""
    if host in ("opencode", "kilo"):
        return not denies(keys["permission"], "bash"), not denies(keys["permission"], "edit")
    if host == "cursor":
        return (keys.get("readonly") != "true",) * 2
    if host == "codex":
        return keys.get("features", {}).get("shell_tool", True), True
    listed = keys["tools"].split(", ") if isinstance(keys["tools"], str) else keys["tools"]
    if (listed == [""] and host != "pi-nicobailon") or (not listed and host == "qwen-code"):
        return True, True
    shell, *writers = _LISTED.get(host, ("bash", "edit", "write"))
    return shell in listed, any(name in listed for name in writers)
