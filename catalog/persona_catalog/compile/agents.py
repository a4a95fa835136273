"""A persona and its settings as one host's agent file, or the reason why it is held back.

A setting is written, or it gives a notice. A limit is kept, or the persona is held back.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from persona_catalog.compile.model import Cause, File, HeldBack, Item, Naming, Target
from persona_catalog.compile.read_only import run_of, within_the_run
from persona_catalog.compile.skills import directions, loaded_skills, runs_through, skill_notices
from persona_catalog.compile.verdict import Fit, fit_of
from persona_catalog.config.settings import NO_SETTINGS, Layer, Settings, resolve
from persona_catalog.hosts.calls import agent_name
from persona_catalog.hosts.declaration import AGENTS, Host, Skills
from persona_catalog.hosts.dialects import Entries, UnwritableError
from persona_catalog.hosts.gains import Power
from persona_catalog.hosts.read_only_run import FOR_THE_CHILD, READ_ONLY
from persona_catalog.library.fields import tools_in
from persona_catalog.library.grant import Grant
from persona_catalog.library.items import PERSONA, SKILL, Ref, refs
from persona_catalog.library.known_hosts import Native
from persona_catalog.library.model import Catalog, Persona
from persona_catalog.library.overlay import split_thinking
from persona_catalog.library.skill import Skill

_NO_NATIVE = Native()
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def compile_persona(catalog: Catalog, target: Target, naming: Naming, ref: Ref) -> Item | HeldBack:
    """One of a catalog's personas, under the target's profile and config."""
    persona, host, files = catalog.personas[ref.name], target.host, target.config.layers
    if not persona.included:
        return HeldBack(ref, "the catalog now excludes it", "choice")
    if persona.hosts and host.id not in persona.hosts:
        return HeldBack(ref, f"it is only for {', '.join(persona.hosts)}", "need")
    profile = Layer.of(catalog.profiles[target.profile], f"profile {target.profile}") if target.profile else None
    for layer in filter(None, (profile, *files)):
        if not layer.disabled.isdisjoint(persona.keys):
            # The user's own entry is a limit of no tools, which a catalog may not lift by moving the persona.
            power = None if layer is profile else Power()
            return HeldBack(ref, f"it is in `disabled_agents` of {layer.origin}", "choice", power)
    settings = resolve(persona, host.config_scopes, profile, files)
    return compile_agent(target, persona, naming, settings, catalog)


def compile_agent(
    target: Target, persona: Persona, naming: Naming, settings: Settings, catalog: Catalog | None = None
) -> Item | HeldBack:
    """A persona's agent file, given its settings and the catalog whose skills it may load."""
    host, packaged, allow_unenforced = target.host, target.packaged, persona.name in target.unenforced
    ref, start, native = Ref(PERSONA, persona.name), naming.start(PERSONA), persona.native.get(host.id, _NO_NATIVE)
    name, settings = start + persona.name, _narrowed(settings, persona, native)
    skills = persona.skills if settings.skills is None else settings.skills
    named = skills if isinstance(skills, tuple) else ()
    wanted, keys = _limited(host, persona, native, settings, skills)
    notices = [f"`{key}` is omitted: {host.name} ignores it in an agent's file" for key in native.ignored]
    if settings is not NO_SETTINGS:
        notices += (*_add_model(host, keys, settings), *_add_turns(host, keys, settings))
    title = agent_name(host, persona)
    if keys.pop("name", None) not in (None, title):
        notices.append(f"its `name` for {host.name} is omitted: it is not a plain title that spells `{persona.name}`")
    keys = _in_order(host, {"name": start + title, "description": persona.description}, keys)
    in_file = _skills_in(host, keys, named)
    carried = loaded_skills(catalog, in_file) if catalog and catalog.skills else []
    run = None if allow_unenforced or wanted.changes_things else run_of(target)
    added = (directions(host, carried, packaged), FOR_THE_CHILD if run else "", settings.append)
    prompt = "\n\n".join(filter(None, (persona.body, *added)))
    lost = ""
    if packaged and host.package:
        written_again = {} if wanted.changes_things else host.package.read_only
        at_risk = {key: value for key, value in keys.items() if (key, value) not in written_again.items()}
        lost = host.package.loses(at_risk, persona.description, prompt)
        notices += (f"`{key}` is omitted: a package ignores it" for key in host.package.ignored if keys.pop(key, None))
    fit = fit_of(host, wanted, keys, bool(named) and (settings.tools is not None or not native.bounds))
    fit = within_the_run(fit, wanted) if run else fit
    for_importers = dict(host.package.read_only) if packaged and host.package and not fit.grant.changes_things else {}
    can_read_them = bool(named) and "read" in fit.grant and {*named} <= {skill.name for skill in carried}
    usable = skills if _gets_skills(host, skills, fit) or can_read_them else ()
    foreign = tuple(name for name in named if name.lower() not in {skill.name for skill in carried})

    def held_back(reason: str, cause: Cause = "host") -> HeldBack:
        return HeldBack(ref, reason, cause, replace(fit.power, grant=wanted))

    if lost:
        return held_back(lost)
    if name in host.reserved and not naming.namespace:
        return held_back(f"{host.name} keeps the name `{name}` for an agent of its own")
    for need in persona.requires:
        if not _meets(need, fit.grant, usable):
            return held_back(f"it requires `{need}`, which it would not get on {host.name}", "need")
    try:
        check_description(persona.description)
        content = _text_of(host, keys | for_importers, prompt).encode()
    except UnwritableError as error:
        if settings.house_rules and not all(_can_write(host, rule) for rule in settings.house_rules):
            return held_back(f"a house rule in {settings.origins['append']} cannot be written: {error}", "rule")
        return held_back(str(error))
    fault = fit.fault
    if settings.turns_promised and "max_turns" not in host.keys:
        fault = fault or f"{host.name} cannot limit an agent's turns, as the profile does"
    runner = runs_through(catalog, host, naming, in_file, "skills" in fit.grant) if catalog else ""
    if runner and "bash" not in fit.grant:
        fault = fault or f"it has no shell, and on {host.name} it could run a command by loading `{runner}`"
    if fault and not allow_unenforced:
        return held_back(fault, "limit")
    if wanted.tools and not wanted.tools.beyond(fit.missing) and not allow_unenforced:
        return held_back(f"it would get none of its tools on {host.name}: {wanted.tools}", "need")
    brought = (need for need in map(Ref.parse, persona.brings) if catalog and need in catalog and need != ref)
    return Item(
        ref=ref,
        files=(
            File(
                READ_ONLY if run else AGENTS,
                name + host.suffix,
                content,
                call=agent_name(host, persona, naming.call_start(PERSONA)),
            ),
        ),
        power=fit.power,
        needs=tuple(dict.fromkeys((*refs(SKILL, (skill.name for skill in carried)), *brought))),
        orders=prompt,
        notices=(*_skill_notices(host, skills, usable, carried, fit), *notices, *_cautions(host, fit, prompt)),
        added=fit.added,
        missing=fit.missing,
        host_tools=fit.host_tools,
        uses=_uses(wanted, fit, foreign if usable else ()),
        skills=named if usable else (),
        max_turns=_own_turns(host, native, settings, keys),
        settings=settings,
        unenforced=fault,
        run=run.command(naming.prefix) if run else "",
        cautions=tuple(skill_notices(host, carried, fit.grant, target.is_global or packaged)),
        origins=persona.origins if catalog and not catalog.curated else (),
    )


def check_description(description: str) -> None:
    """Some parsers take no escapes, and one character that YAML forbids can stop a host from starting."""
    if not description.isprintable() and (found := _UNPRINTABLE.search(description)):
        raise UnwritableError(f"the description holds the control character U+{ord(found[0]):04X}")


def _text_of(host: Host, keys: Entries, prompt: str) -> str:
    """An agent file's text. Raises `UnwritableError` if the host would not read it as written."""
    text = host.dialect.write(keys, prompt)
    host.check_text(text)
    return text


def _can_write(host: Host, prompt: str) -> bool:
    try:
        _text_of(host, {}, prompt)
    except UnwritableError:
        return False
    return True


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
    named = skills if isinstance(skills, tuple) else ()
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
    if host.tools.mcp_needs_setup and not from_user:
        grant = Grant.of(word for word in grant if not word.startswith("mcp:"))
    return host.write_grant(grant, skills)


def _gets_skills(host: Host, skills: Skills, fit: Fit) -> bool:
    """Whether the child is given their text, or has a tool that opens them."""
    if not skills:
        return False
    if host.reads_skills:
        return "read" in fit.grant or "bash" in fit.grant
    return bool(host.write_skills(skills)) or "skills" in fit.grant or host.tools.skill_tool in fit.host_tools


def _skills_in(host: Host, keys: Entries, named: tuple[str, ...]) -> list[str]:
    """The skills that a file names, by its settings or by the host's own keys."""
    own = (name for key in keys if host.key(key).kind == "skills" for name in tools_in(keys[key]))
    return [*named, *own]


def _skill_notices(host: Host, asked: Skills, usable: Skills, carried: list[Skill], fit: Fit) -> Iterator[str]:
    yield from skill_notices(host, carried, fit.grant, True)
    if asked and not usable and (host.reads_skills or host.tools.skill_tool):
        yield f"its skills are of no use: on {host.name} it has no tool that opens them"
    elif asked == () or host.write_skills(asked) or (asked is True and host.tools.skill_tool):
        return
    elif usable and isinstance(asked, tuple):
        yield f"its skills are not preloaded: on {host.name} it must load them itself"
    else:
        yield f"`skills` is omitted: {host.name} has no such key"


def _add_model(host: Host, keys: Entries, settings: Settings) -> Iterator[str]:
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
    """The fields first. A key that is None is not written."""
    keys = {host.keys[field]: value for field, value in identity.items() if field in host.keys} | keys
    return {name: keys[name] for name in (*host.keys.values(), *keys) if keys.get(name) is not None}


def _meets(need: str, grant: Grant, skills: Skills) -> bool:
    if not need.startswith("skill:"):
        return grant.reaches(need)
    return skills is True or need.removeprefix("skill:") in (skills or ())


def _cautions(host: Host, fit: Fit, prompt: str) -> Iterator[str]:
    for tool, condition in host.tools.conditional.items():
        if tool in fit.host_tools:
            yield f"`{tool}` is there only {condition}"
    if host.long_prompt and len(prompt) > host.long_prompt[0]:
        yield host.long_prompt[1]


def _uses(wanted: Grant, fit: Fit, skills: tuple[str, ...]) -> tuple[str, ...]:
    granted = (word for word in wanted if word.startswith("mcp:") and "*" not in word and word in fit.grant)
    return (*dict.fromkeys(word.partition("/")[0] for word in granted), *(f"skill:{name}" for name in skills))


def _own_turns(host: Host, native: Native, settings: Settings, keys: Entries) -> int | None:
    key = host.keys.get("max_turns", "")
    chosen = native.keys.get(key) if settings.max_turns is None else settings.max_turns
    return keys.get(key) if chosen else None
