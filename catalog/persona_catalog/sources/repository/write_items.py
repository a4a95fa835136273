"""Writing the items of a repository as a catalog's files."""

import os
from dataclasses import dataclass, field
from typing import Any

from persona_catalog.compile.model import Naming
from persona_catalog.library.command import COMMANDS
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW
from persona_catalog.library.needed_files import needed_files
from persona_catalog.library.schema import DRAFTED
from persona_catalog.library.skill_files import SKILL_FILE, SKILLS
from persona_catalog.library.yaml_text import to_yaml
from persona_catalog.sources.agents.draft import to_slug, without_empty
from persona_catalog.sources.repository.findings import Findings
from persona_catalog.sources.repository.item import Found
from persona_catalog.sources.repository.mentions import CallSite

_MOST_LISTED = 50


@dataclass
class Written:
    """An item in the catalog's format."""

    found: Found
    files: dict[str, bytes]
    """By their paths in a catalog."""
    facts: dict[str, Any] = field(default_factory=dict)
    """For a skill, its entry in `catalog.yml`."""
    brings: list[Found] = field(default_factory=list)
    lacks: list[str] = field(default_factory=list)
    """What it names in its source, and will not find."""
    is_reworded: bool = False
    """Whether a call in its text was given the name that its target now has."""


def write_all(findings: Findings, naming: Naming, is_draft: bool, category: str | None = None) -> list[Written]:
    """Each item that can be read. An agent that cannot is written as an excluded persona, unless this is a draft."""
    items = (item for item in findings.items if not item.fault or (item.kind == PERSONA and not is_draft))
    return [write_item(findings, item, naming, is_draft, category) for item in items]


def write_item(findings: Findings, item: Found, naming: Naming, is_draft: bool, category: str | None = None) -> Written:
    """An item's files, with its calls under the names that `naming` gives. A draft's rationale says so."""
    written = Written(item, {})
    body = _with_calls(findings, written, naming)
    files = _follow_paths(findings, written)
    keys = dict(item.keys)
    _follow_keys(findings, written, keys, naming)
    about = item.spot.plugin.about if item.spot.plugin else findings.layout.about
    credit = {
        key: item.credit.get(key) or getattr(about, key) or getattr(findings.layout.about, key)
        for key in ("author", "license")
    }
    source = {
        "path": os.fsencode(item.path).decode(errors="replace"),
        "plugins": sorted({each.plugin for each in (item, *item.copies)} - {""}),
        "host": item.host.id if item.host else "",
        **keys.pop("source", {}),
        "needs_files": files[:_MOST_LISTED],
        "lacks": list(dict.fromkeys(written.lacks))[:_MOST_LISTED],
        "licenses": findings.licenses_of(item),
    }
    written.lacks = [*source["lacks"], *files]
    written.brings = [each for each in dict.fromkeys(written.brings) if each is not item]
    keys |= {"brings": [str(each.ref) for each in written.brings], **credit, "source": without_empty(source)}
    if item.skill:
        main = {SKILL_FILE: item.skill.as_found} if item.skill.as_found else {}
        written.files = {
            f"{SKILLS}{item.name}/{path}": content for path, content in {**item.skill.files, **main}.items()
        }
        written.facts = without_empty(keys)
        return written
    if item.kind == PERSONA:
        keys = _persona_keys(item, keys, is_draft)
        if item.fault:
            body = "This file cannot be read."
    folder = COMMANDS if item.kind == WORKFLOW else f"{category or findings.category(item)}/"
    written.files = {f"{folder}{item.name}.md": f"---\n{to_yaml(without_empty(keys))}---\n{body}\n".encode()}
    return written


def _with_calls(findings: Findings, written: Written, naming: Naming) -> str:
    """An item's text with each call under its target's name. A skill's text is never changed."""
    item = written.found
    body = item.body
    for call in sorted(findings.calls[item], reverse=True, key=lambda call: call.start):
        target = _reach(findings, written, call)
        if not target:
            continue
        name = _name_in_a_call(target, naming)
        if name == call.word:
            continue
        if item.kind == SKILL:
            written.lacks.append(f"{target.kind} `{call.word}`, which is now `{name}`")
        else:
            body = body[: call.start] + name + body[call.start + len(call.word) :]
            written.is_reworded = True
    written.brings.reverse()
    return body


def _reach(findings: Findings, written: Written, call: CallSite) -> Found | None:
    """The item that a call leads to, which is then brought along. If there is none, the caller lacks it."""
    targets = {findings.kept_copy[target] for target in call.targets}
    target = next(iter(targets))
    if len(targets) > 1:
        written.lacks.append(f"{call.targets[0].kind} `{call.word}`, of which there are several")
        return None
    if not target.is_offered:
        if target is not written.found:
            written.lacks.append(f"{target.kind} `{call.word}`")
        return None
    if call.is_firm:
        written.brings.append(target)
    return target


def _follow_paths(findings: Findings, written: Written) -> list[str]:
    """The files that an item names and that will not be there. An item that it names by a path is brought along."""
    item = written.found
    missing = []
    for named, owner, still_leads in findings.mentions.files(item):
        first = findings.kept_copy[owner] if owner else None
        if first and first.is_offered and first.kind == SKILL:
            written.brings.append(first)
        if not (first and first.is_offered and still_leads and first.name == to_slug(first.called)):
            missing.append(named)
    by_text = needed_files(item.body) if item.kind != SKILL else []
    return list(dict.fromkeys([*by_text, *(path.rstrip("/") for path in missing)]))


def _follow_keys(findings: Findings, written: Written, keys: dict[str, Any], naming: Naming) -> None:
    """Give the skills and the agent that an item's keys name the names that they have now."""
    item = written.found

    def present_name(word: str, kind: str) -> str:
        targets = findings.mentions.named(item, word, (kind,))
        target = _reach(findings, written, CallSite(0, word, targets, kind == PERSONA)) if targets else None
        return naming.exported(target.ref).name if target else word

    if item.kind == PERSONA and keys.get("skills"):
        names = {word: present_name(word, SKILL) for word in keys["skills"].split(", ")}
        keys["skills"] = ", ".join(dict.fromkeys(names.values()))
        needs = []
        for need in keys.get("requires", "").split(", "):
            kind, colon, name = need.partition(":")
            if kind == SKILL:
                name = names.get(name, name)
            needs.append(kind + colon + name)
        keys["requires"] = ", ".join(needs)
        if item.reading and any(word != name for word, name in names.items()):
            item.reading.keys["skills"] = keys["skills"]
            written.is_reworded = True
    if item.kind == WORKFLOW:
        keys["native"] = {host: dict(own) for host, own in keys.get("native", {}).items()}
        for own in keys["native"].values():
            if own.get("agent"):
                own["agent"] = present_name(own["agent"], PERSONA)
    agent = str(item.skill.keys.get("agent") or "") if item.skill else ""
    if agent and present_name(agent, PERSONA) != agent:
        written.lacks.append(f"persona `{agent}`, which has another name now")


def _name_in_a_call(target: Found, naming: Naming) -> str:
    """The name by which a text must call `target` once it is installed."""
    if target.kind == WORKFLOW and target.ref in naming.bare and target.keys.get("typed"):
        return str(target.keys["typed"])
    return naming.exported(target.ref).name


def _persona_keys(item: Found, keys: dict[str, Any], is_draft: bool) -> dict[str, Any]:
    """A persona's frontmatter. One that cannot be read is excluded, and has no tools."""
    if item.fault:
        unread = {"description": "It cannot be read.", "tools": "none", "status": "excluded", "rationale": item.fault}
        return unread | {key: keys[key] for key in ("author", "license", "source")}
    rationale = keys["rationale"] if is_draft else keys["rationale"].removeprefix(DRAFTED).strip()
    source = keys.pop("source")
    return keys | {"rationale": rationale, "tags": item.credit.get("tags"), "source": source}
