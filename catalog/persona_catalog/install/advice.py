"""Warnings about an install that goes ahead, and the config entry that would keep an edit."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Build, Selection
from persona_catalog.config.models import model_warning
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.declaration import AGENTS
from persona_catalog.install.manifest import Entry, content_hash
from persona_catalog.install.origin import installed_from
from persona_catalog.install.places import Place, recorded
from persona_catalog.install.planning import Plan, agent_files
from persona_catalog.library.overlay import PI_SUBAGENTS
from persona_catalog.linediff import opcodes
from persona_catalog.problems import Problem

_OWN_NAME = re.compile(rb"""(?m)^name[ \t]*[:=][ \t]*["']?([^"'\r\n]{0,200}[^"'\s])["']?[ \t\r]*$""")
_END_OF_KEYS = re.compile(r"---\s*|\w+ = '''")


def advice(plan: Plan, build: Build) -> Iterator[Problem]:
    yield from _replaced_choices(plan)
    yield from _doubts(build)
    yield from _namesakes(plan, build)
    yield from _unlisted(plan, build)
    yield from house_rules(plan, build)


def sync_advice(plan: Plan, build: Build) -> Iterator[Problem]:
    """A project's file makes its own choices, and `export` cannot adopt files for it."""
    yield from _doubts(build)
    yield from _namesakes(plan, build)
    for problem in _unlisted(plan, build):
        yield replace(problem, remedy="Add them to `install`, or delete them.")
    yield from house_rules(plan, build)


def house_rules(plan: Plan, build: Build) -> Iterator[Problem]:
    """For each edit that is backed up and only added lines to the prompt, the `append` that keeps them."""
    backed_up = [change for change in plan.changes[AGENTS] if change.backup]
    if not backed_up:
        return
    personas = agent_files(build.catalog, plan.place)
    outputs = {output.name: output for output in build.in_folder(AGENTS)}
    for change in backed_up:
        name, entry = personas[change.filename], plan.before[AGENTS].files[change.filename]
        if text := _added_lines(change.seen.content, outputs[name].content, entry):
            setting = json.dumps({"agents": {name: {"append": text}}}, ensure_ascii=False)
            remedy = f"To keep them through every update, put this in persona-catalog.json: {setting}"
            yield Problem(str(plan.place.folder().path / change.filename), None, "your edit only added lines", remedy)


def _added_lines(edited: bytes, new: bytes, entry: Entry) -> str:
    """The file that was edited is gone, but its hash tells when the right lines have been taken out again."""
    theirs, ours = (
        content.decode("utf-8-sig", "replace").replace("\r\n", "\n").split("\n") for content in (edited, new)
    )
    blocks = [range(start, end) for kind, _, _, start, end in opcodes(ours, theirs) if kind != "equal"]
    end = max((index for index, line in enumerate(theirs) if line == "'''"), default=len(theirs))  # TOML's
    endings = (range(start, end) for start in range(end - 1, max(0, end - 200), -1))
    guesses = ({line for block in blocks for line in block}, *map(set, (*blocks[:200], *endings)))
    prompt = next((index for index, line in enumerate(theirs) if index and _END_OF_KEYS.fullmatch(line)), len(theirs))
    for added in guesses:
        rest = "\n".join(line for index, line in enumerate(theirs) if index not in added).rstrip("\n")
        if added and min(added) > prompt and entry.vouches_for(content_hash(f"{rest}\n".encode())):
            return "\n".join(theirs[index] for index in sorted(added)).strip()
    return ""


def other_readers(build: Build, place: Place, named: Collection[str]) -> Iterator[Problem]:
    """Another host that is `named` or in use here, and that would give these files' agents more than they have."""
    for other in (HOSTS[name] for name in place.host.also_read_by):
        if other.id in named or replace(place, host=other).folder().path.parent.is_dir():
            agents = Selection([output.name for output in build.in_folder(AGENTS)])
            there = compile_catalog(build.catalog, replace(build.target, host=other, selection=agents))
            if names := [held.name for held in there.held if held.cause == "limit"]:
                message = (
                    f"{other.name} also reads this folder, and does not keep the limit of: {', '.join(names[:30])}"
                )
                remedy = f"Do not call them from {other.name}, or list them in `disabled_agents`."
                yield Problem(str(place.folder().path), None, message, remedy)


def _replaced_choices(plan: Plan) -> Iterator[Problem]:
    last, now, prefix = recorded(plan.before), plan.choices, plan.place.prefix
    for name, old, new in (
        ("host", last.host, now.host),
        ("profile", last.profile, now.profile),
        ("catalog", installed_from(last, prefix), installed_from(now, prefix)),
    ):
        if last.host and old != new:
            message = f"the {name} changes from {old or 'none'} to {new or 'none'}"
            remedy = f"To go back, name the earlier one with --{name}." if old else "To go back, pass --no-profile."
            yield Problem(str(plan.place.folder().path), None, message, remedy)


def _doubts(build: Build) -> Iterator[Problem]:
    """Settings that are applied as given, but may not do what was meant."""
    host, profile = build.target.host, build.target.profile
    hosts = build.catalog.profiles[profile].hosts if profile else ()
    if hosts and host.id not in hosts:
        message = f"the profile was written for {', '.join(hosts)}, not for {host.id}"
        yield Problem(f"profile {profile}", None, message, "Check --host, or pass --no-profile.")
    settings = (output.settings for output in build.outputs if host.family == PI_SUBAGENTS)  # the list is Pi's
    for model, origin in dict.fromkeys((each.model, each.origins["model"]) for each in settings if each.model):
        if warning := model_warning(model):
            yield Problem(origin, None, *warning)


def _namesakes(plan: Plan, build: Build) -> Iterator[Problem]:
    """A host that goes by `name` would have two agents of that name, and choose between them."""
    folder, host = plan.place.folder(), plan.place.host
    ours = {output.call: output.filename for output in build.in_folder(AGENTS)}
    known = {*ours.values(), *plan.before[AGENTS].files}
    others = [name for name in folder.names() if name not in known and not name.startswith(".")]
    below = (path for name in others if "." not in name for path in (folder.path / name).rglob("*.*"))
    for filename in (*others, *(path.relative_to(folder.path).as_posix() for path in below)):
        if "name" in host.keys and filename.endswith(host.suffix[host.suffix.rfind(".") :]):
            found = _OWN_NAME.search(folder.look(filename).content[:20_000])
            if found and (name := found[1].decode(errors="replace")) in ours:
                message = f"this file also says that its agent is `{name}`, as {ours[name]} does"
                yield Problem(
                    str(folder.path / filename), None, message, "Change its `name`, or remove one of the two."
                )


def _unlisted(plan: Plan, build: Build) -> Iterator[Problem]:
    """`unzip -n` keeps the first bundle's manifest, so the second one's files are in none."""
    catalog, start = build.catalog, build.naming.agent
    listed = {*plan.before[AGENTS].files, *(change.filename for change in plan.changes[AGENTS])}
    files = {f"{start}{persona.name}{plan.place.host.suffix}": persona.name for persona in catalog.included}
    present = {files[name]: name in listed for name in plan.place.folder().names() if name in files}
    if start and (names := {name for name, is_listed in present.items() if not is_listed}):
        whole = (name for name, pack in catalog.packs.items() if present.keys() >= set(pack.personas))
        packs = [name for name in whole if not names.isdisjoint(catalog.packs[name].personas)]
        alone = sorted(names.difference(Selection.of_packs(catalog, packs).personas))
        words = " ".join([*(f"--pack {name}" for name in packs), *alone[:30]])
        message = f"left alone, since the manifest does not list them: {len(names):,} named like ours"
        remedy = f"If they came from a bundle, adopt them: `export {words}`, with the same options."
        yield Problem(str(plan.place.folder().path), None, message, remedy)
