"""A persona and its settings as one host's agent file, or the reason why it is held back."""

import re
from dataclasses import dataclass

from persona_catalog.config.settings import Settings
from persona_catalog.hosts.declaration import Host, UnwritableError, Value
from persona_catalog.hosts.grants import grant_for
from persona_catalog.hosts.model_ids import model_for
from persona_catalog.library.model import Persona
from persona_catalog.library.overlay import split_thinking

_NO_SETTINGS = Settings()
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


@dataclass(frozen=True)
class AgentFile:
    persona: str
    filename: str
    content: bytes
    tools: tuple[str, ...]
    """All that the child really gets, in catalog names and selectors."""
    host_tools: tuple[str, ...]
    """The names of the tools in the child's request."""
    missing: tuple[str, ...]
    """What was asked for and this host lacks."""
    added: tuple[str, ...]
    """What the host gives unasked."""
    notices: tuple[str, ...]


@dataclass(frozen=True)
class HeldBack:
    persona: str
    reason: str
    unenforced: AgentFile | None = None
    """The file all the same, if its only fault is that the host would not keep its limit."""


def render(host: Host, persona: Persona, prefix: str, settings: Settings = _NO_SETTINGS) -> AgentFile | HeldBack:
    """Of `settings`, only the model applies to a host other than Pi."""
    name = f"{prefix}-{persona.name}"
    grant = grant_for(host, settings.tools if host.is_pi and settings.tools is not None else persona.tools)
    values: dict[str, Value | None] = {"name": name, "description": persona.description}
    values["tools"] = host.tools.value(grant)
    notices = [] if settings is _NO_SETTINGS else _apply(host, settings, values)
    if settings.tools:
        notices += (f"`{word}` is omitted: {host.name} cannot grant it" for word in grant.missing if ":" in word)
    for tool, condition in host.tools.conditional.items():
        if tool in grant.host_tools:
            notices.append(f"`{tool}` is there only {condition}")
    if host.long_prompt and len(persona.body) > host.long_prompt[0]:
        notices.append(host.long_prompt[1])
    keys = host.keys
    entries = {keys[field]: value for field, value in values.items() if value is not None and field in keys}
    try:
        check_description(persona.description)
        content = host.write(host.finish(entries, grant), persona.body).encode()
    except UnwritableError as error:
        return HeldBack(persona.name, str(error))
    file = AgentFile(
        persona.name,
        name + host.suffix,
        content,
        grant.tools,
        grant.host_tools,
        grant.missing,
        grant.added,
        tuple(notices),
    )
    return HeldBack(persona.name, grant.fault, file) if grant.fault else file


def check_description(description: str) -> None:
    """Some parsers take no escapes, and one character that YAML forbids can stop a host from starting."""
    if not description.isprintable() and (found := _UNPRINTABLE.search(description)):
        raise UnwritableError(f"the description holds the control character U+{ord(found[0]):04X}")


def _apply(host: Host, settings: Settings, values: dict[str, Value | None]) -> list[str]:
    """Add the settings that the host takes to `values`, and return a notice for each of the others."""
    notices = []
    model = level = None
    if settings.model:
        base, level = split_thinking(settings.model)
        model = values["model"] = model_for(host, base)
        if not model:
            takes = f"only models of {host.vendor.providers[0]}" if host.vendor else "a model as `provider/id`"
            notices.append(f"model `{settings.model}` is omitted: {host.name} takes {takes}")
    if not host.is_pi:
        return notices
    thinking = settings.thinking or level
    if thinking and host.keys.get("thinking") == host.keys["model"]:
        if model:
            values["model"] = f"{model}:{thinking}"
        else:
            notices.append(f"`thinking` is omitted: {host.name} takes it only together with a model")
        thinking = None
    skills = ", ".join(settings.skills) if isinstance(settings.skills, tuple) else settings.skills
    for field, value in (("thinking", thinking), ("max_turns", settings.max_turns), ("skills", skills)):
        values[field] = value
        if value is not None and field not in host.keys:
            notices.append(f"`{field}` is omitted: {host.name} has no such key")
    return notices
