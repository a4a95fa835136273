"""The keys and the prompt that a persona and its settings come to on one host."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from persona_catalog.compile.model import Naming, Target
from persona_catalog.compile.read_only import run_of
from persona_catalog.compile.skills import directions, loaded_skills
from persona_catalog.config.settings import NO_SETTINGS, Settings
from persona_catalog.hosts.calls import agent_name
from persona_catalog.hosts.declaration import Host, Skills
from persona_catalog.hosts.dialects import Entries
from persona_catalog.hosts.read_only_run import FOR_THE_CHILD, ReadOnlyRun
from persona_catalog.library.fields import tools_in
from persona_catalog.library.grant import Grant
from persona_catalog.library.items import PERSONA
from persona_catalog.library.known_hosts import Native
from persona_catalog.library.model import Catalog, Persona
from persona_catalog.library.overlay import split_thinking
from persona_catalog.library.skill import Skill

_NO_NATIVE = Native()


@dataclass(frozen=True)
class AgentDraft:
    """What an agent's file is to hold, before anyone has judged whether its host keeps to that."""

    persona: Persona
    native: Native
    settings: Settings
    wanted: Grant
    """What the agent is meant to have."""
    keys: Entries
    prompt: str
    skills: Skills
    """Those that the persona or its settings ask for."""
    skills_in_file: list[str]
    """The same, with any that the host's own keys name."""
    carried: list[Skill]
    """Those of `skills_in_file` that the catalog has."""
    run: ReadOnlyRun | None
    """The read-only run that it goes in, if any."""
    notices: list[str]

    @property
    def named_skills(self) -> tuple[str, ...]:
        return _named(self.skills)


def draft_agent(
    target: Target, persona: Persona, naming: Naming, settings: Settings, catalog: Catalog | None
) -> AgentDraft:
    """Work out an agent's keys and prompt. A setting that the host cannot take gives a notice."""
    host = target.host
    native = persona.native.get(host.id, _NO_NATIVE)
    settings = _narrowed(settings, persona, native)
    skills = persona.skills if settings.skills is None else settings.skills
    wanted, keys = _limited(host, persona, native, settings, skills)

    notices = [f"`{key}` is omitted: {host.name} ignores it in an agent's file" for key in native.ignored]
    if settings is not NO_SETTINGS:
        notices += _add_model(host, keys, settings)
        notices += _add_turns(host, keys, settings)
    title = agent_name(host, persona)
    if keys.pop("name", None) not in (None, title):
        notices.append(f"its `name` for {host.name} is omitted: it is not a plain title that spells `{persona.name}`")
    keys = _in_order(host, {"name": naming.start(PERSONA) + title, "description": persona.description}, keys)

    in_file = _skills_in(host, keys, _named(skills))
    carried = loaded_skills(catalog, in_file) if catalog and catalog.skills else []
    run = None if persona.name in target.unenforced or wanted.changes_things else run_of(target)
    parts = (persona.body, directions(host, carried, target.packaged), FOR_THE_CHILD if run else "", settings.append)
    prompt = "\n\n".join(filter(None, parts))
    return AgentDraft(persona, native, settings, wanted, keys, prompt, skills, in_file, carried, run, notices)


def _named(skills: Skills) -> tuple[str, ...]:
    """The names among `skills`, which may also be all or none."""
    return skills if isinstance(skills, tuple) else ()


def _narrowed(settings: Settings, persona: Persona, native: Native) -> Settings:
    """The settings with `tools` cut down to those that a project's config allows. That never adds one."""
    allowed = settings.tools_allowed
    if allowed is None:
        return settings
    if settings.tools is not None:
        least = most = settings.tools
    else:
        least, most = native.bounds.least if native.bounds else persona.tools, native.grant(persona.tools)
    if not most.tools.beyond(allowed):
        return settings
    # A host's own rules give way to the list, so a tool that they only partly grant is left out.
    kept = Grant.of(word for word in least.words | allowed.words if word in least and word in allowed)
    return replace(settings, tools=kept, origins={**settings.origins, "tools": settings.origins["tools_allowed"]})


def _limited(host: Host, persona: Persona, native: Native, settings: Settings, skills: Skills) -> tuple[Grant, Entries]:
    """What the agent is meant to have, and its keys. A setting beats the host's own keys, which beat `tools`."""
    named = _named(skills)
    every_skill = Grant.of(["skills"] if skills is True and host.tools.skill_tool else [])
    if settings.tools is not None:
        wanted = settings.tools | every_skill | Grant.of(word for word in native.powers if word.startswith("set:"))
        limit = _write_grant(host, settings.tools | every_skill, named, "tools" in settings.from_user)
        own = {name: value for name, value in native.keys.items() if name not in host.grant_keys}
    else:
        wanted, own = native.grant(persona.tools) | every_skill, dict(native.keys)
        limit = {} if native.bounds else _write_grant(host, persona.tools | every_skill, named, False)
    preloaded = {} if skills == () else host.write_skills(skills)
    if settings.skills is not None:
        own.pop(host.keys.get("skills", ""), None)
        own |= preloaded
    return wanted, limit | preloaded | host.extras(wanted) | own


@lru_cache(maxsize=1024)
def _write_grant(host: Host, grant: Grant, skills: tuple[str, ...], from_user: bool) -> Entries:
    """The host's keys for a grant. A server that needs setting up there is written only if the user asked for it."""
    if host.tools.mcp_needs_setup and not from_user:
        grant = Grant.of(word for word in grant if not word.startswith("mcp:"))
    return host.write_grant(grant, skills)


def _skills_in(host: Host, keys: Entries, named: tuple[str, ...]) -> list[str]:
    """The skills that a file names, by its settings or by the host's own keys."""
    own = (name for key in keys if host.key(key).kind == "skills" for name in tools_in(keys[key]))
    return [*named, *own]


def _add_model(host: Host, keys: Entries, settings: Settings) -> Iterator[str]:
    """Put the model and the level of thinking in `keys`, and yield a notice for each that the host cannot take."""
    model, suffix = split_thinking(settings.model or "")
    if model and not host.model_id(model):
        takes = f"only models of {host.vendor.providers[0]}" if host.vendor else "a model as `provider/id`"
        yield f"model `{settings.model}` is omitted: {host.name} takes {takes}"
    elif "model" in settings.origins:
        keys[host.keys.get("model", "model")] = host.model_id(model) if model else None
    if level := settings.thinking or suffix:
        written = host.write_thinking(level, keys["model"] if isinstance(keys.get("model"), str) else None)
        keys |= written
        if not written and host.write_thinking(level, "model"):
            yield f"`thinking: {level}` is omitted: {host.name} takes it only together with a model that has it"
        elif not written:
            lacks = "level" if "thinking" in host.keys else "key"
            yield f"`thinking: {level}` is omitted: {host.name} has no such {lacks}"


def _add_turns(host: Host, keys: Entries, settings: Settings) -> Iterator[str]:
    """Put the limit on turns in `keys`, or yield a notice if the host has none."""
    turns, key = settings.max_turns, host.keys.get("max_turns")
    if turns is None:
        return
    if not key:
        yield f"`max_turns` is omitted: {host.name} cannot limit an agent's turns"
    elif settings.turns_only_lowered:
        keys[key] = min(turns, keys.get(key) or host.turns.default or turns)
    else:
        keys[key] = turns or host.turns.unlimited


def _in_order(host: Host, identity: Entries, keys: Entries) -> Entries:
    """The keys, with the host's usual fields first and without any that is None."""
    keys = {host.keys[field]: value for field, value in identity.items() if field in host.keys} | keys
    return {name: keys[name] for name in (*host.keys.values(), *keys) if keys.get(name) is not None}
