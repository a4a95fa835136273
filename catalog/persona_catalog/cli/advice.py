"""Warnings about an install that goes ahead, and the config entry that would keep an edit."""

import json
import re
from collections.abc import Collection, Iterator, Set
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
from persona_catalog.library.model import Catalog
from persona_catalog.library.overlay import PI_SUBAGENTS
from persona_catalog.linediff import opcodes
from persona_catalog.problems import Problem
from persona_catalog.records.manifest import Entry, content_hash, item_in

_MOST_GUESSES = 200
_OWN_NAME = re.compile(rb"""(?m)^name[ \t]*[:=][ \t]*["']?([^"'\r\n]{0,200}[^"'\s])["']?[ \t\r]*$""")
_END_OF_KEYS = re.compile(r"---\s*|\w+ = '''")


def advice(plan: Plan, hosts: Collection[str]) -> Iterator[Problem]:
    """Every warning about one place. `hosts` are all that the run installs for."""
    yield from plan.want.warnings
    yield from plan.deprecations
    build, is_synced = plan.want.build, plan.want.choices.synced
    if not build:
        return
    if not is_synced:
        yield from _replaced_choices(plan)
    yield from _doubts(build, is_synced)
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
    """The lines that an edit added to a prompt. Empty if it did anything else.

    The file as it was is gone, but the manifest has its hash. So each guess is tried by taking those lines out.
    """
    theirs, ours = _lines(edited), _lines(new)
    key_ends = (index for index, line in enumerate(theirs) if index and _END_OF_KEYS.fullmatch(line))
    end_of_keys = next(key_ends, len(theirs))
    for added in _guesses(ours, theirs):
        if not added or min(added) <= end_of_keys:
            continue
        rest = "\n".join(line for index, line in enumerate(theirs) if index not in added).rstrip("\n")
        if entry.vouches_for(content_hash(f"{rest}\n".encode())):
            return "\n".join(theirs[index] for index in sorted(added)).strip()
    return ""


def _guesses(ours: list[str], theirs: list[str]) -> Iterator[set[int]]:
    """Sets of lines that may be the added ones: all that differ, each block of those, and each ending of the prompt."""
    blocks = [range(start, end) for kind, _, _, start, end in opcodes(ours, theirs) if kind != "equal"]
    yield {line for block in blocks for line in block}
    yield from map(set, blocks[:_MOST_GUESSES])
    end = max((index for index, line in enumerate(theirs) if line == "'''"), default=len(theirs))  # TOML's
    for start in range(end - 1, max(0, end - _MOST_GUESSES), -1):
        yield set(range(start, end))


def _lines(content: bytes) -> list[str]:
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n").split("\n")


def _other_readers(plan: Plan, build: Build, hosts: Collection[str]) -> Iterator[Problem]:
    """A warning for each other host in use here that reads this folder, and would not keep its agents' limits."""
    for other in (HOSTS[name] for name in plan.place.host.also_read_by):
        if other.id in hosts or replace(plan.place, host=other).folder().path.parent.is_dir():
            agents = [item.ref for item in build.items_of(PERSONA)]
            there = compile_catalog(build.catalog, replace(build.target, host=other, selection=agents))
            if names := ", ".join([held.name for held in there.held if held.cause == "limit"][:30]):
                message = f"{other.name} also reads this folder, and does not keep the limit of: {names}"
                remedy = f"Do not call them from {other.name}, or list them in `disabled_agents`."
                yield Problem(str(plan.place.folder().path), None, message, remedy)


def _replaced_choices(plan: Plan) -> Iterator[Problem]:
    """Warnings that the host, the profile or the catalog is not the last run's."""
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
    """Warnings of settings that are applied as given, but may not do what was meant."""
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
    """Warnings of other files that give their agent one of our names, so that the host would choose between the two."""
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
    """A warning of files that are named like ours and not listed, as when one bundle is unzipped over another."""
    catalog, start, folder = build.catalog, build.naming.start(PERSONA), plan.place.folder()
    listed = {*plan.before[AGENTS].files, *(change.filename for change in plan.changes)}
    files = {f"{start}{persona.name}{plan.place.host.suffix}": persona.name for persona in catalog.included}
    present = {files[name]: name in listed for name in folder.names() if name in files}
    if not start or all(present.values()):
        return
    theirs = {files.get(name) for manifest in folder.other_manifests().values() for name in manifest.files}
    names = {name for name, is_listed in present.items() if not is_listed and name not in theirs}
    if not names:
        return
    remedy = "Add them to `install`, or delete them."
    if not plan.choices.synced:
        words = _asking_for(names, present.keys(), catalog)
        remedy = f"If they came from a bundle, adopt them: `export {words}`, with the same options."
    message = f"left alone, since the manifest does not list them: {len(names):,} named like ours"
    yield Problem(str(folder.path), None, message, remedy)


def _asking_for(names: set[str], present: Set[str], catalog: Catalog) -> str:
    """The arguments of `export` that name these personas, by their packs where all of a pack is `present`."""
    whole = {name: set(pack.personas) for name, pack in catalog.packs.items() if present >= set(pack.personas)}
    packs = [name for name in whole if whole[name] & names]
    single = sorted(names.difference(*(whole[name] for name in packs)))
    return " ".join([*(f"--pack {name}" for name in packs), *single[:30]])
