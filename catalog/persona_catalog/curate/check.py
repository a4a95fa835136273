"""What is wrong or doubtful in a catalog. Excluded personas reach no host, so they get no warnings."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Target
from persona_catalog.config.models import model_warning
from persona_catalog.curate.mentions import unknown_calls
from persona_catalog.curate.portability import gaps
from persona_catalog.curate.skill_checks import departures, missing_files
from persona_catalog.hosts import HOSTS
from persona_catalog.library.evidence import signs
from persona_catalog.library.folder import path_prefix
from persona_catalog.library.hidden_in_files import hidden_warnings
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW, Ref, closure, refs
from persona_catalog.library.model import Catalog, Persona
from persona_catalog.library.needed_files import needed_files
from persona_catalog.library.schema import DRAFTED
from persona_catalog.library.similar import near_repeats
from persona_catalog.problems import Problem, some
from persona_catalog.progress import Progress, no_progress
from persona_catalog.sources import CatalogSource

MAX_DESCRIPTION_TOKENS = 100

_HOST_SIGN = re.compile(r"\$ARGUMENTS|\{\{args\}\}")
_EXCLUDE = "Reword the prompt so that it works alone, or set `status: excluded` and `requires: {}`."


@dataclass(frozen=True)
class Finding:
    """One thing that `check` reports.

    An `error` stops a build. A `warning` can be put right in the catalog. A `note` cannot, so it fails no check.
    """

    level: str
    rule: str
    problem: Problem


def check_source(source: CatalogSource, progress: Progress = no_progress) -> tuple[Catalog, list[Finding]]:
    """Return as much of the catalog as can be read, and its findings. Errors hide no warnings."""
    catalog = source.recover()
    if not catalog.problems:
        findings = [*_review(catalog, source.origin, progress), *_drafts(catalog)]
        return catalog, [
            *(replace(each, problem=source.relocate(each.problem)) for each in findings),
            *_not_carried(source),
        ]
    sound: dict[str, Any] = {
        kind: {name: each for name, each in getattr(catalog, kind).items() if each.frontmatter.path}
        for kind in ("personas", "commands", "skills")
    }
    findings = _review(replace(catalog, **sound, profiles={}), source.origin)
    warnings = [found for found in findings if found.level != "note"]
    return catalog, [*(Finding("error", "invalid", problem) for problem in catalog.problems), *warnings]


def _review(catalog: Catalog, origin: str, progress: Progress = no_progress) -> list[Finding]:
    """The warnings and notes on a catalog that has no errors, in the order of its files."""
    prompts = [
        finding
        for persona in progress(catalog.included, len(catalog.included), "Checking")
        for finding in _prompt(persona, catalog)
    ]
    findings = [*_descriptions(catalog), *_held_back(catalog), *_models(catalog), *_hidden(catalog, origin), *prompts]
    findings += (*_skills_and_commands(catalog), *_others_held_back(catalog), *_lacking(catalog))
    return sorted(findings, key=lambda found: (found.level == "note", found.problem.path, found.problem.line or 0))


def _drafts(catalog: Catalog) -> Iterator[Finding]:
    """A note that counts the rationales which `import` wrote."""
    if drafts := sum(persona.rationale.startswith(DRAFTED) for persona in catalog.personas.values()):
        message = f"{drafts:,} of {len(catalog.personas):,} rationales are still drafts"
        yield Finding("note", "draft", catalog.document.problem((), message, "Say why each persona is in, or out."))


def _not_carried(source: CatalogSource) -> Iterator[Finding]:
    """What a repository that is read in place has, and its catalog does not."""
    catalog, base = source.catalog(), path_prefix(source.origin)
    for persona in catalog.personas.values() if source.parsed else ():
        if not persona.included:
            problem = persona.frontmatter.problem(
                (), f"it is excluded: {persona.rationale}", "Mend it, to have it installed."
            )
            yield Finding("warning", "not-carried", source.relocate(problem))
    paths: dict[str, list[str]] = {}
    for each in catalog.left_out:
        paths.setdefault(each.reason, []).append(each.path)
    for reason, named in paths.items():
        message = f"it is not installed, nor are {some(named[1:], 19)}" if named[1:] else "it is not installed"
        sentence = f"{reason[:1].upper()}{reason[1:].rstrip('.')}."
        yield Finding("note", "not-carried", Problem(base + named[0], None, message, sentence))


def _lacking(catalog: Catalog) -> Iterator[Finding]:
    """What an item named in the source that it was read from, and does not have here."""
    for ref, item in catalog.prompts.items():
        if ref.kind == PERSONA and not catalog.personas[ref.name].included:
            continue
        known = item.from_source("needs_files")
        files = [path for path in known if path in item.body] if ref.kind == SKILL else needed_files(item.body, known)
        if files:
            message = f"the text needs files that no export carries: {', '.join(files)}"
            remedy = "Put them in a skill, or their text in the prompt, or name files that each project has."
            yield Finding("warning", "needs-files", Problem(item.frontmatter.path, item.body_line, message, remedy))
        if lacks := item.from_source("lacks"):
            message = f"it names what did not come along from its source: {'; '.join(lacks)}"
            remedy = "Add those to the catalog, or reword it."
            if catalog.curated:
                remedy += " Then remove `source.lacks`."
            yield Finding("warning", "reliance", Problem(item.frontmatter.path, item.body_line, message, remedy))


def _prompt(persona: Persona, catalog: Catalog) -> Iterator[Finding]:
    """Warnings where a persona's prompt relies on something that the persona does not have."""
    for rule, message, remedy in gaps(persona):
        yield Finding("warning", rule, Problem(persona.frontmatter.path, persona.body_line, message, remedy))
    for name in persona.skills:
        if name.lower() not in catalog.skills and (near := get_close_matches(name.lower(), catalog.skills, 1, 0.75)):
            message = f"the catalog has no skill `{name}`, so each user must have their own"
            yield Finding(
                "warning", "reliance", persona.frontmatter.problem(("skills",), message, f"Did you mean `{near[0]}`?")
            )
    for sign in signs(persona.body):
        kind, _, name = sign.kind.partition(":")
        if kind == "read-only" and persona.tools.writes:
            rule, what = "read-only", "says that it is read-only, but the persona may write"
            remedy = "Remove `edit` and `write` from `tools`, or correct the prompt."
        elif kind == "commands" and "bash" not in persona.tools:
            elsewhere = " on other hosts than its own" if "bash" in persona.grant else ""
            rule, what = "no-shell", f"orders a command, but the persona has no shell{elsewhere}"
            remedy = "Have the caller pass in the command's output, or add `bash` to `tools`."
        elif kind == "agent" and not _is_included(name, catalog):
            rule, what = "reliance", f"calls the agent `{name}`, which is not among the included personas"
            remedy = "Reword the prompt so that it works alone, or join the two in a workflow."
        elif kind == "agent" and catalog.prefixed and name in catalog.personas:
            rule, what = "unknown-call", f"calls the agent `{name}`, but the export calls it `{catalog.prefix}-{name}`"
            remedy = f"Write `{catalog.prefix}-{name}`."
        elif kind in ("orchestrator", "browser"):
            rule, what = "reliance", f"relies on `{sign.kind}`, which no exported agent is given"
            remedy = _EXCLUDE.format(sign.kind)
        elif kind == "mcp" and not persona.grant.reaches(sign.kind):
            rule, what = "reliance", f"relies on `{sign.kind}`, which the persona is not granted"
            remedy = f"Add `{sign.kind}` to `tools` and `requires`, or reword the prompt."
        elif kind == "skill" and name not in map(str.lower, persona.skills) and sign.kind not in persona.brings:
            rule, what = "reliance", f"relies on `{sign.kind}`, which the persona does not name"
            remedy = f"Add `{sign.kind}` to `requires`, or reword the prompt."
        else:
            continue
        message = f'the prompt {what}: "{sign.quote}"'
        yield Finding(
            "warning", rule, Problem(persona.frontmatter.path, persona.body_line + sign.line, message, remedy)
        )


def _skills_and_commands(catalog: Catalog) -> Iterator[Finding]:
    """Warnings of calls, links and keys in commands and skills that will not work as written."""
    for name, command in catalog.commands.items():
        yield from _warnings("unknown-call", unknown_calls(catalog, Ref(WORKFLOW, name), command))
        if not command.syntax and (sign := _HOST_SIGN.search(command.body)):
            line = command.body_line + command.body.count("\n", 0, sign.start())
            message = f"`{sign[0]}` stays text, since the command has no `syntax`"
            remedy = "Write `{input}` for the request, or add `syntax: HOST` for the host that it was written for."
            yield Finding("warning", "portability", Problem(command.frontmatter.path, line, message, remedy))
    for name, skill in catalog.skills.items():
        beside = [catalog.skills[ref.name] for ref in closure([Ref(SKILL, name)], catalog.needs) if ref.kind == SKILL]
        yield from _warnings("skill-spec", departures(skill))
        yield from _warnings("missing-file", missing_files(skill, beside))
        yield from _warnings("unknown-call", unknown_calls(catalog, Ref(SKILL, name), skill))


def _warnings(rule: str, problems: Iterable[Problem]) -> list[Finding]:
    return [Finding("warning", rule, problem) for problem in problems]


def _others_held_back(catalog: Catalog) -> Iterator[Finding]:
    """Each command and skill that a host holds back for a fault of its own, and not for one of what it needs."""
    own = [*refs(WORKFLOW, catalog.commands), *refs(SKILL, catalog.skills)]
    hosts: dict[tuple[Ref, str], list[str]] = {}
    for host in catalog.hosts if own else ():
        build = compile_catalog(catalog, Target(HOSTS[host], own))
        held = {each.ref: each.reason for each in build.held}
        for ref in held.keys() & own:
            if held.keys().isdisjoint(catalog.needs(ref)):
                hosts.setdefault((ref, held[ref]), []).append(host)
    for (ref, reason), names in hosts.items():
        entry = catalog.skills[ref.name] if ref.kind == SKILL else catalog.commands[ref.name]
        where = "every host" if len(names) == len(catalog.hosts) else ", ".join(names)
        problem = entry.frontmatter.problem((), f"it is held back on {where}: {reason}", "Change it, or remove it.")
        yield Finding("warning", "held-back", problem)


def _is_included(name: str, catalog: Catalog) -> bool:
    persona = catalog.personas.get(name) or catalog.personas.get(name.removeprefix(f"{catalog.prefix}-"))
    return persona is not None and persona.included


def _descriptions(catalog: Catalog) -> Iterator[Finding]:
    """Warnings of descriptions that are long, or nearly another's."""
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
    """Findings on the personas that hosts hold back.

    A host that cannot keep a limit gets one note, since the only cure in a persona would be to give it more power.
    """
    agents = [ref for ref in catalog.offered if ref.kind == PERSONA]
    for host in (HOSTS[name] for name in catalog.hosts):
        told: set[str] = set()
        profiles = (name for name, profile in catalog.profiles.items() if host.id in (profile.hosts or HOSTS))
        for profile in (None, *profiles):
            build = compile_catalog(catalog, Target(host, agents, profile=profile))
            held = [
                one for one in build.held if one.ref.kind == PERSONA and one.cause != "choice" and one.name not in told
            ]
            told.update(one.name for one in held)
            lacking = [one.name for one in held if one.cause != "host"]
            for one in held:
                if one.cause == "host":
                    persona, message = catalog.personas[one.name], f"{host.id} holds it back: {one.reason}"
                    remedy = "Reword it, or leave that host out of `hosts` in catalog.yml."
                    if not catalog.curated:
                        remedy = "Reword it, if anyone uses that host."
                    problem = Problem(persona.frontmatter.path, persona.body_line, message, remedy)
                    yield Finding("warning", "held-back", problem)
            if lacking:
                under = f" under profile `{profile}`" if profile else ""
                message = (
                    f"{host.id} cannot keep the limit or meet the needs of {len(lacking):,} of {len(agents):,}"
                    f" personas{under}, so it holds them back: {some(lacking, 3)}"
                )
                remedy = "Other hosts are not affected."
                if catalog.curated:
                    remedy += " If no one uses this one, leave it out of `hosts`."
                yield Finding("note", "held-back", catalog.document.problem(("hosts",), message, remedy))


def _models(catalog: Catalog) -> Iterator[Finding]:
    """Warnings of profiles' models that Pi does not list."""
    for name, profile in catalog.profiles.items():
        for rule in profile.rules:
            if (model := rule.fields.get("model")) and (warning := model_warning(model)):
                problem = catalog.document.problem(("profiles", name, *rule.at, "model"), *warning)
                yield Finding("warning", "unknown-model", problem)


def _hidden(catalog: Catalog, origin: str) -> Iterator[Finding]:
    """Warnings of hidden characters, other than those that are errors. Files are read whole, so no text is missed."""
    prompts = (*catalog.included, *catalog.commands.values(), *catalog.skills.values())
    documents = {prompt.frontmatter.path: prompt.frontmatter for prompt in prompts}
    documents[catalog.document.path] = catalog.document
    excluded = {persona.frontmatter.path for persona in catalog.personas.values() if not persona.included}
    for name, content in catalog.files.items():
        path = path_prefix(origin) + name
        if path not in excluded:
            for problem in hidden_warnings(content, path, documents.get(path)):
                yield Finding("warning", "hidden-text", problem)
