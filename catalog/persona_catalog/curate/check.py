"""What is wrong or doubtful in a catalog. Excluded personas reach no host, so they get no warnings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from persona_catalog.config.models import model_warning
from persona_catalog.config.settings import Settings, profile_settings
from persona_catalog.curate.evidence import signs
from persona_catalog.curate.salvage import salvage
from persona_catalog.curate.similar import near_repeats
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.declaration import Host
from persona_catalog.hosts.render import HeldBack, render
from persona_catalog.library.catalog import parse_catalog
from persona_catalog.library.model import Catalog, Persona
from persona_catalog.library.sources import CatalogSource
from persona_catalog.problems import Problem, ProblemError

MAX_DESCRIPTION_TOKENS = 100

Progress = Callable[[Sequence[Persona]], Iterable[Persona]]

_EXCLUDE = "Reword the prompt so that it works alone, or set `status: excluded` and `requires: {}`."


@dataclass(frozen=True)
class Finding:
    """An `error` stops a build. A `warning` can be put right in the catalog; a `note` cannot, so it fails no check."""

    level: str
    rule: str
    problem: Problem


def check_source(source: CatalogSource, progress: Progress = iter) -> tuple[int, list[Finding]]:
    """How many personas there are, and the errors, warnings and notes. Errors do not hide other files' warnings."""
    try:
        catalog = parse_catalog(source.files, source.origin, HOSTS, source.problems)
    except ProblemError as error:
        damaged = salvage(source.files, source.origin, error.problems)
        sound = {name: persona for name, persona in damaged.personas.items() if persona.frontmatter.path}
        warnings = [found for found in _review(replace(damaged, personas=sound, profiles={})) if found.level != "note"]
        return len(damaged.personas), [*(Finding("error", "invalid", problem) for problem in error.problems), *warnings]
    return len(catalog.personas), _review(catalog, progress)


def _review(catalog: Catalog, progress: Progress = iter) -> list[Finding]:
    prompts = [finding for persona in progress(catalog.included) for finding in _prompt(persona, catalog)]
    findings = [*_descriptions(catalog), *_held_back(catalog), *_models(catalog), *prompts]
    return sorted(findings, key=lambda found: (found.level == "note", found.problem.path, found.problem.line or 0))


def _prompt(persona: Persona, catalog: Catalog) -> Iterator[Finding]:
    for sign in signs(persona.body):
        kind, _, name = sign.kind.partition(":")
        if kind == "read-only" and persona.access == "write":
            rule, what = "read-only", "says that it is read-only, but the persona may write"
            remedy = "Remove `edit` and `write` from `tools`, or correct the prompt."
        elif kind == "commands" and "bash" not in persona.tools:
            rule, what = "no-shell", "orders a command, but the persona has no shell"
            remedy = "Have the caller pass in the command's output, or add `bash` to `tools`."
        elif kind == "agent" and not _is_included(name, catalog):
            rule, what = "reliance", f"calls the agent `{name}`, which is not among the included personas"
            remedy = "Reword the prompt so that it works alone, or join the two in a workflow."
        elif kind in ("orchestrator", "browser", "mcp", "skill"):
            rule, what = "reliance", f"relies on `{sign.kind}`, which no exported agent is given"
            remedy = _EXCLUDE.format(sign.kind)
        else:
            continue
        message = f'the prompt {what}: "{sign.quote}"'
        yield Finding(
            "warning", rule, Problem(persona.frontmatter.path, persona.body_line + sign.line, message, remedy)
        )


def _is_included(name: str, catalog: Catalog) -> bool:
    persona = catalog.personas.get(name) or catalog.personas.get(name.removeprefix(f"{catalog.prefix}-"))
    return persona is not None and persona.included


def _descriptions(catalog: Catalog) -> Iterator[Finding]:
    for persona in catalog.included:
        if (tokens := persona.description_tokens) > MAX_DESCRIPTION_TOKENS:
            message = f"the description costs about {tokens:,} tokens in every conversation"
            remedy = (
                f"Say when to delegate in about 50, and at most {MAX_DESCRIPTION_TOKENS}. Move the rest to the prompt."
            )
            yield Finding("warning", "long-description", persona.frontmatter.problem(("description",), message, remedy))
    for name, other in near_repeats({persona.name: persona.description for persona in catalog.included}):
        message = f"the description is nearly that of `{other}`, so a parent cannot choose between them"
        remedy = "Say what tells them apart, or keep only one."
        problem = catalog.personas[name].frontmatter.problem(("description",), message, remedy)
        yield Finding("warning", "similar-description", problem)


def _held_back(catalog: Catalog) -> Iterator[Finding]:
    """A host that cannot keep a limit gets one note: the only cure in a persona would be to give it more power."""
    for host in (HOSTS[name] for name in catalog.hosts):
        limited: defaultdict[str, list[str]] = defaultdict(list)
        for persona, profile, held in _held_from(host, catalog):
            if held.unenforced:
                limited[profile].append(persona.name)
            else:
                message = f"{host.id} holds it back: {held.reason}"
                remedy = "Reword it, or leave that host out of `hosts` in catalog.yml."
                yield Finding(
                    "warning", "held-back", Problem(persona.frontmatter.path, persona.body_line, message, remedy)
                )
        for profile, names in limited.items():
            shown = ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")
            message = (
                f"{host.id} cannot keep the limit of {len(names):,} of {len(catalog.included):,} personas"
                f"{profile and f' under profile `{profile}`'}, so it holds them back: {shown}"
            )
            remedy = "Other hosts are not affected. If no one uses this one, leave it out of `hosts`."
            yield Finding("note", "held-back", catalog.document.problem(("hosts",), message, remedy))


def _held_from(host: Host, catalog: Catalog) -> Iterator[tuple[Persona, str, HeldBack]]:
    """Each persona that is held back, with the profile whose tools bring that about, if any."""
    profiles = {name: one for name, one in catalog.profiles.items() if host.is_pi and host.id in (one.hosts or HOSTS)}
    for persona in catalog.included:
        if isinstance(held := render(host, persona, catalog.prefix), HeldBack):
            yield persona, "", held
            continue
        for name, profile in profiles.items():
            tools = profile_settings(persona, profile).tools
            under = None if tools is None else render(host, persona, catalog.prefix, Settings(tools=tools))
            if isinstance(under, HeldBack):
                yield persona, name, under


def _models(catalog: Catalog) -> Iterator[Finding]:
    for name, profile in catalog.profiles.items():
        for section, entries in (("categories", profile.categories), ("agents", profile.agents)):
            for key, entry in entries.items():
                if entry.model and (warning := model_warning(entry.model)):
                    problem = catalog.document.problem(("profiles", name, section, key, "model"), *warning)
                    yield Finding("warning", "unknown-model", problem)
