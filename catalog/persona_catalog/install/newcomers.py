"""Widening that no manifest can show: the agents that a new release would write for the first time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Build, Selection
from persona_catalog.config.project import InstallEntry
from persona_catalog.hosts.declaration import AGENTS
from persona_catalog.install.plan import Change
from persona_catalog.install.planning import Plan, agent_files
from persona_catalog.library.grant import Grant
from persona_catalog.library.model import Catalog

_REMEDY = "To accept that, run the command again with --allow-widening. To do without it, use `disabled_agents`."


def screen_newcomers(
    plan: Plan, build: Build, entries: Sequence[InstallEntry], earlier: Catalog | None, allow_widening: bool
) -> Iterator[Change]:
    """The changes to agents. A new file must hold no more than the `earlier` release gave, or be read-only or named."""
    files, agents = agent_files(build.catalog, plan.place), {each.filename: each for each in build.in_folder(AGENTS)}
    listed = {files.get(filename) for filename in plan.before[AGENTS].files}
    new = {
        each.filename for each in plan.changes[AGENTS] if each.action == "create" and files[each.filename] not in listed
    }
    # With nothing to compare it with, a name could have been there all along, for a persona that has since widened.
    named = _named(build.catalog, entries, plan.place.prefix) if earlier or listed else set()
    before = _earlier_grants(build, entries, named, earlier) if new and earlier else {}
    for change in plan.changes[AGENTS]:
        gained = Grant()
        if change.filename in new:
            agent = agents[change.filename]
            known = (agent.name, *build.catalog.personas[agent.name].renamed_from)
            if had := [before[name] for name in known if name in before]:
                gained = agent.grant.beyond(had[0])
            elif agent.name not in named and (agent.grant - agent.added).access != "read-only":
                gained = agent.grant - agent.added
        if gained and not allow_widening:
            yield replace(
                change, action="refuse", entry=None, reason=f"the release would add it with {gained}", remedy=_REMEDY
            )
        else:
            yield replace(change, gained=gained) if gained else change


def _named(catalog: Catalog, entries: Sequence[InstallEntry], prefix: str) -> set[str]:
    words = {word for entry in entries for word in entry.personas or ()}
    words |= {word.removeprefix(f"{prefix}-") for word in words}
    return {persona.name for persona in catalog.included if not words.isdisjoint(persona.keys)}


def _earlier_grants(
    build: Build, entries: Sequence[InstallEntry], named: set[str], earlier: Catalog
) -> dict[str, Grant]:
    """What the same entries would have given each persona. They may name things that came only later."""
    names = {old for name in named for old in (name, *build.catalog.personas[name].renamed_from)}
    for entry in entries:
        groups = [earlier.packs.get(name) for name in entry.packs or ()]
        called = [earlier.workflows.get(name) for name in entry.workflows or ()]
        names.update(earlier.personas if entry.takes_all else ())
        names.update(*(each.personas for each in (*groups, *called) if each))
    profile = build.target.profile if build.target.profile in earlier.profiles else None
    target = replace(build.target, selection=Selection(names & earlier.personas.keys()), profile=profile)
    return {each.name: each.grant for each in compile_catalog(earlier, target).outputs}
