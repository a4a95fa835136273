"""A skill as one host's files, and what it means for a persona to load the catalog's skills there."""

import hashlib
from collections.abc import Collection, Iterator, Sequence

from persona_catalog.compile.model import File, HeldBack, Item, Naming, Target
from persona_catalog.hosts.declaration import SKILLS, Host
from persona_catalog.hosts.dialects import UnwritableError
from persona_catalog.hosts.gains import Power, as_text, given
from persona_catalog.hosts.workflow_files import TYPED_ONLY
from persona_catalog.library.command import Command
from persona_catalog.library.document import with_lf
from persona_catalog.library.grant import Grant
from persona_catalog.library.items import Ref
from persona_catalog.library.model import Catalog
from persona_catalog.library.skill import DESCRIPTIVE_KEYS, POWER_KEYS, Skill
from persona_catalog.library.skill_files import SKILL_FILE


def compile_skill(catalog: Catalog, target: Target, naming: Naming, ref: Ref) -> Item | HeldBack:
    """A skill's own files, in the host's folder for skills."""
    host, skill = target.host, catalog.skills[ref.name]
    if skill.has_hooks:
        return HeldBack(ref, "it has `hooks`, which run code and are never carried")
    power, limit = _power(host, skill), host.skill_use.max_description
    if limit and len(skill.keys.get("description", "")) > limit:
        return HeldBack(ref, f"{host.name} drops a skill whose description is over {limit:,} characters", power=power)
    try:
        host.check_text(skill.files.get(SKILL_FILE, b"").decode(errors="replace") if host.fills_in else "")
    except UnwritableError as error:
        return HeldBack(ref, str(error), power=power)
    call = (host.skill_use.command or "{}").format(naming.called(ref))
    is_at_home = skill.as_found and host.id in skill.from_source("host") and host.skill_use.goes_by_folder
    contents = {**skill.files, SKILL_FILE: skill.as_found} if is_at_home else skill.files
    files = tuple(
        File(SKILLS, f"{skill.name}/{path}", content, call if path == SKILL_FILE else "")
        for path, content in contents.items()
    )
    if not files:
        return HeldBack(ref, "it cannot be read", power=Power())
    orders = (skill.body, {path: content for path, content in skill.files.items() if path != SKILL_FILE}, skill.modes)
    notices, origins = _name_notices(host, naming.called(ref)), () if catalog.curated else skill.origins
    return Item(ref, files, power, catalog.needs(ref), orders, notices, cautions=notices, origins=origins)


def _name_notices(host: Host, name: str) -> tuple[str, ...]:
    """A notice if what starts the skill is also one of the host's own commands."""
    typed = host.skill_use.command
    if any(way.command == typed and name in way.reserved.split() for way in host.workflow_files):
        return (f"{host.name} has a `{typed.format(name)}` of its own, and one hides the other; rename the skill",)
    return ()


def _power(host: Host, skill: Skill) -> Power:
    """Its power, and any key that is not known to be harmless. Some host may heed one that we do not know."""
    keys = {name: as_text(value) for name, value in skill.keys.items() if name not in (*DESCRIPTIVE_KEYS, *POWER_KEYS)}
    keys |= {path: hashlib.sha256(with_lf(skill.files[path])).hexdigest()[:12] for path in skill.configs}
    # A host that starts a skill as a command may take more of its text for inline commands than others do.
    text = skill.body if host.skill_use.command else ""
    own = (given("command", " ".join(command.split())) for command in host.syntax.inline_commands(text))
    return Power(skill.power | Grant.of(own), keys, frozenset(keys))


def loaded_skills(catalog: Catalog, names: Collection[str]) -> list[Skill]:
    """The catalog's skills among those that an agent file names, with or without a plugin's name before them."""
    plain = dict.fromkeys(name.rpartition(":")[2].lower() for name in names)
    return [catalog.skills[name] for name in plain if name in catalog.skills]


def runs_through(catalog: Catalog, host: Host, naming: Naming, names: Collection[str], opens_all: bool) -> str:
    """The name of a skill or a command of the catalog that would run a command for a child, if it has one.

    The child's file has these `names` of skills. If it `opens_all`, it may load any that is installed, now or later.
    """
    if not host.skill_use.runs_for_child or not (names or opens_all):
        return ""
    named = {name.rpartition(":")[2].lower() for name in names}
    for ref, entry in catalog.with_power.items():
        may_load = opens_all or not named.isdisjoint((ref.name, naming.exported(ref).name))
        if may_load and _runs_when_loaded(host, entry):
            return ref.name
    return ""


def _runs_when_loaded(host: Host, entry: Skill | Command) -> bool:
    if isinstance(entry, Skill):
        contents = (entry.as_found, *(entry.files[path] for path in (SKILL_FILE, *entry.configs)))
        texts = (content.decode(errors="replace") for content in contents)
        return "context" in entry.keys or "agent" in entry.keys or any(map(host.syntax.inline_commands, texts))
    keys = entry.native.get(host.id, {})
    if keys.get(TYPED_ONLY, True):
        return False
    has_inline = entry.syntax == host.id and bool(host.syntax.inline_commands(entry.body))
    return has_inline or bool(keys.get("context") or keys.get("agent"))


def directions(host: Host, skills: Sequence[Skill], packaged: bool) -> str:
    """What a child's prompt says of its skills, on a host that does not tell it where they are."""
    if not skills or host.skill_use.shows_folder:
        return ""
    names = ", ".join(f"`{skill.name}`" for skill in skills)
    opening = f"Use these skills: {names}. If you have not been given one's text, load it or read its {SKILL_FILE}."
    if packaged:
        return opening
    here, there = (f"`{root}/{SKILLS}/`" for root in (host.project_root, host.global_root_shown))
    return f"{opening} Each has a folder of its name in the project's {here}, or else in {there}."


def skill_notices(host: Host, skills: Sequence[Skill], grant: Grant, is_outside: bool) -> Iterator[str]:
    """Where a child falls short of getting its skills' text and reading their files, in a project or outside one."""
    use = host.skill_use
    for skill in skills:
        if skill.is_typed_only and use.hides_typed_only:
            yield f"it does not get the skill `{skill.name}`: {host.name} hides one that has `{TYPED_ONLY}`"
    if skills and use.asks_to_load and is_outside:
        yield f"{host.name} needs approval before it loads its skills, {use.asks_to_load}"
    if not any(len(skill.files) > 1 for skill in skills):
        return
    if "read" not in grant and "bash" not in grant:
        yield "it cannot open its skills' other files, since it has no tool that reads"
    elif use.asks_for_files and is_outside:
        yield f"{host.name} asks before it reads its skills' other files, {use.asks_for_files}"
