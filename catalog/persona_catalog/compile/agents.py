"""A persona and its settings as one host's agent file, or the reason why it is held back.

A setting is written, or it gives a notice. A limit is kept, or the persona is held back.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from persona_catalog.compile.agent_draft import AgentDraft, draft_agent
from persona_catalog.compile.model import Cause, File, HeldBack, Item, Naming, Target
from persona_catalog.compile.read_only import within_the_run
from persona_catalog.compile.skills import runs_through, skill_notices
from persona_catalog.compile.verdict import Fit, fit_of
from persona_catalog.config.settings import Layer, Settings, resolve
from persona_catalog.hosts.calls import agent_name
from persona_catalog.hosts.declaration import AGENTS, Host, Skills
from persona_catalog.hosts.dialects import Entries, UnwritableError
from persona_catalog.hosts.gains import Power
from persona_catalog.hosts.package_format import PackageFormat
from persona_catalog.hosts.read_only_run import READ_ONLY
from persona_catalog.library.grant import Grant
from persona_catalog.library.items import PERSONA, SKILL, Ref, refs
from persona_catalog.library.known_hosts import Native
from persona_catalog.library.model import Catalog, Persona
from persona_catalog.library.skill import Skill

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
    host = target.host
    draft = draft_agent(target, persona, naming, settings, catalog)
    lost_in_package = ""
    if target.packaged and host.package:
        lost_in_package = _lost_in(host.package, draft)
        draft = _without_ignored_keys(host.package, draft)
    fit = _fit(host, draft)
    name = naming.start(PERSONA) + persona.name

    def held_back(reason: str, cause: Cause) -> HeldBack:
        return HeldBack(Ref(PERSONA, persona.name), reason, cause, replace(fit.power, grant=draft.wanted))

    if lost_in_package:
        return held_back(lost_in_package, "host")
    if name in host.reserved and not naming.namespace:
        return held_back(f"{host.name} keeps the name `{name}` for an agent of its own", "host")
    for need in persona.requires:
        if not _meets(need, fit.grant, _usable_skills(host, draft, fit)):
            return held_back(f"it requires `{need}`, which it would not get on {host.name}", "need")
    try:
        content = _content(target, draft, fit)
    except UnwritableError as error:
        if all(_can_write(host, rule) for rule in settings.house_rules):
            return held_back(str(error), "host")
        return held_back(f"a house rule in {settings.origins['append']} cannot be written: {error}", "rule")
    unkept = _unkept_limit(host, draft, fit, naming, catalog)
    if persona.name not in target.unenforced:
        if unkept:
            return held_back(unkept, "limit")
        if draft.wanted.tools and not draft.wanted.tools.beyond(fit.missing):
            return held_back(f"it would get none of its tools on {host.name}: {draft.wanted.tools}", "need")
    call = agent_name(host, persona, naming.call_start(PERSONA))
    file = File(READ_ONLY if draft.run else AGENTS, name + host.suffix, content, call)
    return _item(target, draft, fit, file, unkept, naming, catalog)


def _lost_in(package: PackageFormat, draft: AgentDraft) -> str:
    """Why a package would lose the agent's limit or change its text. Empty if it would not."""
    written_again = {} if draft.wanted.changes_things else package.read_only
    at_risk = {key: value for key, value in draft.keys.items() if (key, value) not in written_again.items()}
    return package.loses(at_risk, draft.persona.description, draft.prompt)


def _without_ignored_keys(package: PackageFormat, draft: AgentDraft) -> AgentDraft:
    """The draft without the keys that a package ignores, and with a notice for each."""
    keys = {key: value for key, value in draft.keys.items() if key not in package.ignored}
    omitted = [f"`{key}` is omitted: a package ignores it" for key in package.ignored if draft.keys.get(key)]
    return replace(draft, keys=keys, notices=[*draft.notices, *omitted])


def _fit(host: Host, draft: AgentDraft) -> Fit:
    """What the host grants for the draft's keys, in the run that the agent goes in."""
    has_our_limit = draft.settings.tools is not None or not draft.native.bounds
    fit = fit_of(host, draft.wanted, draft.keys, with_skills=bool(draft.named_skills) and has_our_limit)
    return within_the_run(fit, draft.wanted) if draft.run else fit


def _unkept_limit(host: Host, draft: AgentDraft, fit: Fit, naming: Naming, catalog: Catalog | None) -> str:
    """Why the host would not keep the agent within its limits. Empty if it would."""
    if fit.fault:
        return fit.fault
    if draft.settings.turns_promised and "max_turns" not in host.keys:
        return f"{host.name} cannot limit an agent's turns, as the profile does"
    if catalog and "bash" not in fit.grant:
        runner = runs_through(catalog, host, naming, draft.skills_in_file, opens_all="skills" in fit.grant)
        if runner:
            return f"it has no shell, and on {host.name} it could run a command by loading `{runner}`"
    return ""


def _content(target: Target, draft: AgentDraft, fit: Fit) -> bytes:
    """The file's bytes. A reader in a package is marked for hosts that import the package and drop its tools."""
    check_description(draft.persona.description)
    keys = draft.keys
    if target.packaged and target.host.package and not fit.grant.changes_things:
        keys = keys | dict(target.host.package.read_only)
    return _text_of(target.host, keys, draft.prompt).encode()


def _item(
    target: Target, draft: AgentDraft, fit: Fit, file: File, unkept: str, naming: Naming, catalog: Catalog | None
) -> Item:
    """An agent that gets its file, with all that a page or a report says of it."""
    host, persona = target.host, draft.persona
    ref = Ref(PERSONA, persona.name)
    usable = _usable_skills(host, draft, fit)
    named = draft.named_skills if usable else ()
    carried = [skill.name for skill in draft.carried]
    brought = [need for need in map(Ref.parse, persona.brings) if catalog and need in catalog and need != ref]
    skill_notes = _skill_notices(host, draft.skills, usable, draft.carried, fit)
    return Item(
        ref=ref,
        files=(file,),
        power=fit.power,
        needs=tuple(dict.fromkeys((*refs(SKILL, carried), *brought))),
        orders=draft.prompt,
        notices=(*skill_notes, *draft.notices, *_host_notices(host, fit, draft.prompt)),
        added=fit.added,
        missing=fit.missing,
        host_tools=fit.host_tools,
        uses=_uses(draft.wanted, fit, tuple(name for name in named if name.lower() not in carried)),
        skills=named,
        max_turns=_own_turns(host, draft.native, draft.settings, draft.keys),
        settings=draft.settings,
        unenforced=unkept,
        run=draft.run.command(naming.prefix) if draft.run else "",
        cautions=tuple(skill_notices(host, draft.carried, fit.grant, target.is_global or target.packaged)),
        origins=persona.origins if catalog and not catalog.curated else (),
    )


def check_description(description: str) -> None:
    """Raise `UnwritableError` for a description with a control character.

    Some parsers take no escapes, and one character that YAML forbids can stop a host from starting.
    """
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


def _usable_skills(host: Host, draft: AgentDraft, fit: Fit) -> Skills:
    """The draft's skills, if the child is given their text or has a tool that opens them. Otherwise none."""
    if not draft.skills:
        return ()
    if host.reads_skills:
        can_open = "read" in fit.grant or "bash" in fit.grant
    else:
        is_preloaded = bool(host.write_skills(draft.skills))
        can_open = is_preloaded or "skills" in fit.grant or host.tools.skill_tool in fit.host_tools
    named = set(draft.named_skills)
    are_all_carried = bool(named) and named <= {skill.name for skill in draft.carried}
    return draft.skills if can_open or (are_all_carried and "read" in fit.grant) else ()


def _skill_notices(host: Host, asked: Skills, usable: Skills, carried: list[Skill], fit: Fit) -> Iterator[str]:
    """Notices of where the child falls short of getting the skills that were `asked` for."""
    yield from skill_notices(host, carried, fit.grant, True)
    if asked and not usable and (host.reads_skills or host.tools.skill_tool):
        yield f"its skills are of no use: on {host.name} it has no tool that opens them"
    elif asked == () or host.write_skills(asked) or (asked is True and host.tools.skill_tool):
        return
    elif usable and isinstance(asked, tuple):
        yield f"its skills are not preloaded: on {host.name} it must load them itself"
    else:
        yield f"`skills` is omitted: {host.name} has no such key"


def _meets(need: str, grant: Grant, skills: Skills) -> bool:
    """Whether an agent gets one thing that it `requires`."""
    if not need.startswith("skill:"):
        return grant.reaches(need)
    return skills is True or need.removeprefix("skill:") in (skills or ())


def _host_notices(host: Host, fit: Fit, prompt: str) -> Iterator[str]:
    """Notices of a tool that is there only at times, and of a prompt that is long for this host."""
    for tool, condition in host.tools.conditional.items():
        if tool in fit.host_tools:
            yield f"`{tool}` is there only {condition}"
    if host.long_prompt and len(prompt) > host.long_prompt[0]:
        yield host.long_prompt[1]


def _uses(wanted: Grant, fit: Fit, skills: tuple[str, ...]) -> tuple[str, ...]:
    """The servers that the agent is granted and these skills, which the user must have."""
    granted = (word for word in wanted if word.startswith("mcp:") and "*" not in word and word in fit.grant)
    return (*dict.fromkeys(word.partition("/")[0] for word in granted), *(f"skill:{name}" for name in skills))


def _own_turns(host: Host, native: Native, settings: Settings, keys: Entries) -> int | None:
    """The limit on turns in the file, if the persona or its settings chose it."""
    key = host.keys.get("max_turns", "")
    chosen = native.keys.get(key) if settings.max_turns is None else settings.max_turns
    return keys.get(key) if chosen else None
