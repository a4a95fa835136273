"""Warnings about an install that goes ahead, and the config entry that would keep an edit."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Build
from persona_catalog.config.models import model_warning
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.declaration import AGENTS
from persona_catalog.install.installed import catalog_names
from persona_catalog.install.places import recorded
from persona_catalog.install.plan import Plan
from persona_catalog.library.items import PERSONA
from persona_catalog.library.overlay import PI_SUBAGENTS
from persona_catalog.linediff import opcodes
from persona_catalog.problems import Problem
from persona_catalog.records.manifest import Entry, content_hash, item_in

_OWN_NAME = re.compile(rb"""(?m)^name[ \t]*[:=][ \t]*["']?([^"'\r\n]{0,200}[^"'\s])["']?[ \t\r]*$""")
_END_OF_KEYS = re.compile(r"---\s*|\w+ = '''")


def advice(plan: Plan, hosts: Collection[str]) -> Iterator[Problem]:
    """Every warning about one place. `hosts` are all that the run installs for."""
    yield from (*plan.want.warnings, *plan.deprecations)
    if build := plan.want.build:
        yield from _replaced_choices(plan) if not plan.want.choices.synced else ()
        yield from _doubts(build, plan.want.choices.synced)
        yield from _namesakes(plan, build)
        yield from _unlisted(plan, build)
        yield from _house_rules(plan, build)
        yield from _other_readers(plan, build, hosts)


def _house_rules(plan: Plan, build: Build) -> Iterator[Problem]:
    """For each edit that is backed up and only added lines to the prompt, the `append` that keeps them."""
    backed_up = [change for change in plan.changes if change.backup and change.folder == AGENTS]
    names = catalog_names(build.catalog, plan.place.prefix) if backed_up else {}
    items = {item.ref: item for item in build.items}
    for change in backed_up:
        ref, entry = names[item_in(AGENTS, change.filename)], plan.before[AGENTS].files.get(change.filename)
        if entry and (text := _added_lines(change.seen.content, items[ref].file.content, entry)):
            setting = json.dumps({"agents": {ref.name: {"append": text}}}, ensure_ascii=False)
            config = plan.place.root / "persona-catalog.json" if plan.place.root else "your user config"
            remedy = f"To keep them through every update, put this in {config}: {setting}"
            if items[ref].settings.origins:
                remedy += ". Keep the settings that it has there, and put this text after any `append` of its own."
            yield Problem(plan.path(change), None, "your edit only added lines", remedy)


def _added_lines(edited: bytes, new: bytes, entry: Entry) -> str:
    """The lines that an edit added. The file before it is gone, but its hash tells when they are all taken out."""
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


def _other_readers(plan: Plan, build: Build, hosts: Collection[str]) -> Iterator[Problem]:
    """Another host that is in use here, and that would give these files' agents more than they have."""
    for other in (HOSTS[name] for name in plan.place.host.also_read_by):
        if other.id in hosts or replace(plan.place, host=other).folder().path.parent.is_dir():
            agents = [item.ref for item in build.items_of(PERSONA)]
            there = compile_catalog(build.catalog, replace(build.target, host=other, selection=agents))
            if names := ", ".join([held.name for held in there.held if held.cause == "limit"][:30]):
                message = f"{other.name} also reads this folder, and does not keep the limit of: {names}"
                remedy = f"Do not call them from {other.name}, or list them in `disabled_agents`."
                yield Problem(str(plan.place.folder().path), None, message, remedy)


def _replaced_choices(plan: Plan) -> Iterator[Problem]:
    last, now, prefix = recorded(plan.before), plan.choices, plan.place.prefix
    for name, old, new in (
        ("host", last.host, now.host),
        ("profile", last.profile, now.profile),
        ("catalog", last.origin(prefix), now.origin(prefix)),
    ):
        if last.host and old != new:
            message = f"the {name} changes from {old or 'none'} to {new or 'none'}"
            remedy = f"To go back, name the earlier one with --{name}." if old else "To go back, pass --no-profile."
            yield Problem(str(plan.place.folder().path), None, message, remedy)


def _doubts(build: Build, is_synced: bool) -> Iterator[Problem]:
    """Settings that are applied as given, but may not do what was meant."""
    host, profile = build.target.host, build.target.profile
    hosts = build.catalog.profiles[profile].hosts if profile else ()
    if hosts and host.id not in hosts:
        message = f"the profile was written for {', '.join(hosts)}, not for {host.id}"
        remedy = "Check `hosts`, or take `profile` out." if is_synced else "Check --host, or pass --no-profile."
        yield Problem(f"profile {profile}", None, message, remedy)
    settings = (item.settings for item in build.items if host.family == PI_SUBAGENTS)  # the list is Pi's
    for model, origin in dict.fromkeys((each.model, each.origins["model"]) for each in settings if each.model):
        if warning := model_warning(model):
            yield Problem(origin, None, *warning)


def _namesakes(plan: Plan, build: Build) -> Iterator[Problem]:
    """Other files that give their agent one of our names, so that the host would choose between the two."""
    folder, host = plan.place.folder(), plan.place.host
    ours = {item.call: item.file.filename for item in build.items_of(PERSONA)}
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
    """Files that are named like ours and not listed: `unzip -n` keeps the first bundle's manifest."""
    catalog, start, folder = build.catalog, build.naming.start(PERSONA), plan.place.folder()
    listed = {*plan.before[AGENTS].files, *(change.filename for change in plan.changes)}
    files = {f"{start}{persona.name}{plan.place.host.suffix}": persona.name for persona in catalog.included}
    present = {files[name]: name in listed for name in folder.names() if name in files}
    if not start or all(present.values()):
        return
    theirs = {files.get(name) for manifest in folder.other_manifests().values() for name in manifest.files}
    if names := {name for name, is_listed in present.items() if not is_listed and name not in theirs}:
        whole = {name: set(pack.personas) for name, pack in catalog.packs.items() if present.keys() >= {*pack.personas}}
        packs = [name for name in whole if whole[name] & names]
        words = " ".join(
            [*(f"--pack {name}" for name in packs), *sorted(names.difference(*(whole[name] for name in packs)))[:30]]
        )
        remedy = f"If they came from a bundle, adopt them: `export {words}`, with the same options."
        message = f"left alone, since the manifest does not list them: {len(names):,} named like ours"
        yield Problem(
            str(folder.path), None, message, "Add them to `install`, or delete them." if plan.choices.synced else remedy
        )
