"""Render a persona made for the occasion, and read the file back as its host does."""

import re
import tomllib

import yaml
from persona_catalog.hosts.render import render

from persona_catalog.config.settings import Settings
from persona_catalog.hosts import HOSTS
from persona_catalog.library.model import Persona

PI_HOSTS = [host.id for host in HOSTS.values() if host.is_pi]
OTHER_HOSTS = [host.id for host in HOSTS.values() if not host.is_pi]


def rendered(host, grant="read write", description="Looks.", body="Report.", **settings):
    persona = Persona("scout", "research", description, tuple(grant.split()), body)
    return render(HOSTS[host], persona, "team", Settings(**settings))


def read_back(host, file):
    """The keys and the prompt."""
    text = file.content.decode()
    if host == "codex":
        keys = tomllib.loads(text)
        return keys, keys.pop("developer_instructions").removesuffix("\n")
    assert text.startswith("---\n")
    head, _, rest = text[4:].partition("---" if host == "claude-code" else "\n---")
    prompt = rest.removeprefix("\n\n").removesuffix("\n")
    if host == "cursor":
        return {key: value.strip() for key, _, value in (line.partition(":") for line in head.split("\n"))}, prompt
    keys = yaml.safe_load(head)
    if host == "pi-nicobailon":  # which must find the same text without knowing YAML
        assert re.search("^description: >-\n  (.*)$", head, re.MULTILINE)[1] == keys["description"]
        assert all(re.fullmatch(r'(\w+: ("?)[^\\\["].*\2|tools: ""|  .*)', line) for line in head.split("\n"))
    return keys, prompt


def keys_of(host, *arguments, **settings):
    return read_back(host, rendered(host, *arguments, **settings))[0]
