"""All that a repository holds, with its items named, and each written in the catalog's format."""

import os
import posixpath
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from persona_catalog.compile.model import Naming
from persona_catalog.hosts.declaration import Host
from persona_catalog.library.command import COMMANDS
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW
from persona_catalog.library.needed_files import needed_files
from persona_catalog.library.schema import DRAFTED
from persona_catalog.library.skill_files import SKILL_FILE, SKILLS
from persona_catalog.library.yaml_text import to_yaml
from persona_catalog.sources.agents.draft import to_slug
from persona_catalog.sources.credit import is_license_file, licenses_in
from persona_catalog.sources.repository.found import Found, Reader, category_of
from persona_catalog.sources.repository.layout import Layout, find_layout, search
from persona_catalog.sources.repository.mentions import Call, Mentions
from persona_catalog.sources.repository.names import join_copies, tell_apart
from persona_catalog.sources.tree import Tree

_MOST_LISTED = 50
_NO_LOSS = re.compile(
    r"(?i)(.*/)?(readme[^/]*|changelog[^/]*|\.git\w*|\.ds_store|plugin\.json|marketplace\.json|[^/]*\.bak(\.\d+)?)"
)
_KINDS_OF_LOOSE_FILE = (
    (re.compile(r"(^|/)hooks(/|\.json$)"), "hooks are never carried"),
    (re.compile(r"(^|/)\.?mcp(-config)?\.json$"), "MCP servers are never carried"),
    (re.compile(r"(^|/)(rules|instructions)/|(^|/)(CLAUDE|AGENTS|GEMINI)\.md$"), "rules files are not carried"),
    (re.compile(r"(^|/)(settings[\w.]*\.json|config\.toml|opencode\.jsonc?)$"), "a host's settings are not carried"),
    (re.compile(""), "loose files are not carried"),
)
# A user's own history, which is nobody's to list.
_PRIVATE_FOLDER = re.compile(
    r"(^|/)(projects|sessions|todos|plans|cache|logs?|(agent-)?memor(y|ies)[\w-]*|[\w-]*history[\w.-]*)(/|$)"
)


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


class Findings:
    """`name` is the source's, and names its licence. A command may change an item's name before it is written."""

    def __init__(
        self, tree: Tree, name: str = "", told: Host | None = None, only: str = "", everywhere: bool = False
    ) -> None:
        self.tree = tree
        self.layout = Layout(spots=list(search(tree, [only], False))) if only else find_layout(tree, everywhere)
        self.name = self.layout.about.name or name or folder_name(tree.root)
        self._top_category = "" if only else name or tree.root.name
        every = Reader(tree, told, bool(only)).read(self.layout.spots)
        carried = {path for item in every for path in (item.path, *item.spot.files)}
        beside = (path for path in dict.fromkeys(self.layout.beside) if path not in carried)
        self.loose = [
            path
            for path in beside
            if not (_NO_LOSS.fullmatch(path) or is_license_file(path) or _PRIVATE_FOLDER.search(path))
        ]
        self._mentions = Mentions(tree, every, self.loose)
        self._calls = {item: list(self._mentions.calls(item)) for item in every}
        self.items = join_copies(every, self._calls)
        tell_apart(self.items)
        self._first = {copy: item for item in self.items for copy in (item, *item.copies)}
        self._keep_qualified_commands()
        self.licenses: dict[str, bytes] = {}
        """The texts that the items written so far name."""
        self._licenses_in = cache(self._read_licenses)

    @property
    def has_calls(self) -> bool:
        """Whether any item calls another by a name that a prefix would change."""
        targets = ((item, target) for item in self.items for call in self._calls[item] for target in call.targets)
        return any(target.kind != SKILL and self._first[target] is not item for item, target in targets)

    def left_out(self) -> dict[str, str]:
        """What lies beside the items and is not carried, each with the reason."""
        reasons = {path: next(why for kind, why in _KINDS_OF_LOOSE_FILE if kind.search(path)) for path in self.loose}
        links = {path: why for path, why in self.tree.skipped.items() if why.startswith(("it is a link", "it cannot"))}
        return self.layout.left_out | reasons | links

    def packs(self) -> dict[str, dict[str, Any]]:
        """A pack for each plugin that has any item to offer."""
        packs: dict[str, dict[str, Any]] = {}
        for item in self.items:
            for plugin in (each.spot.plugin for each in (item, *item.copies) if each.spot.plugin and item.is_offered):
                name = plugin.about.name or "plugin"
                name = f"plugin-{name}"[:80] if name == "all" or name.startswith("profile-") else name
                pack = packs.setdefault(name, _filled({"description": plugin.about.description}))
                pack[f"{item.kind}s"] = sorted({*pack.get(f"{item.kind}s", ()), item.name})
        return dict(sorted(packs.items()))

    def write(self, item: Found, naming: Naming, is_draft: bool, category: str | None = None) -> Written:
        """An item's files, with its calls under the names that `naming` gives. A draft's rationale says so."""
        written = Written(item, {})
        body = self._with_calls(written, naming)
        files = self._follow_paths(written)
        keys = dict(item.keys)
        self._follow_keys(written, keys, naming)
        about = item.spot.plugin.about if item.spot.plugin else self.layout.about
        credit = {
            key: item.credit.get(key) or getattr(about, key) or getattr(self.layout.about, key)
            for key in ("author", "license")
        }
        source = {
            "path": os.fsencode(item.path).decode(errors="replace"),
            "plugins": sorted({each.plugin for each in (item, *item.copies)} - {""}),
            "host": item.host.id if item.host else "",
            **keys.pop("source", {}),
            "needs_files": files[:_MOST_LISTED],
            "lacks": list(dict.fromkeys(written.lacks))[:_MOST_LISTED],
            "licenses": self._licenses_of(item),
        }
        written.lacks = [*source["lacks"], *files]
        written.brings = [each for each in dict.fromkeys(written.brings) if each is not item]
        keys |= {"brings": [str(each.ref) for each in written.brings], **credit, "source": _filled(source)}
        if item.skill:
            main = {SKILL_FILE: item.skill.as_found} if item.skill.as_found else {}
            written.files = {
                f"{SKILLS}{item.name}/{path}": content for path, content in {**item.skill.files, **main}.items()
            }
            written.facts = _filled(keys)
            return written
        if item.kind == PERSONA:
            keys = _persona_keys(item, keys, is_draft)
            body = body if not item.fault else "This file cannot be read."
        folder = COMMANDS if item.kind == WORKFLOW else f"{category or self.category(item)}/"
        written.files = {f"{folder}{item.name}.md": f"---\n{to_yaml(_filled(keys))}---\n{body}\n".encode()}
        return written

    def category(self, item: Found) -> str:
        return item.plugin or category_of(item.path, self._top_category)

    def _keep_qualified_commands(self) -> None:
        """A command goes on being typed as `/plugin:name` if it is called so, or if its host keeps the bare name."""
        for item in self.items:
            way = item.host.workflow_files[-1] if item.kind == WORKFLOW and item.host and item.plugin else None
            if way and item.name in set(way.reserved.split()).difference(way.replaceable.split()):
                item.keys["typed"] = f"{item.plugin}:{item.name}"
        for call in (call for item in self.items for call in self._calls[item]):
            target = self._first[call.targets[0]]
            if (
                target.kind == WORKFLOW
                and target.keys
                and len(call.targets) == 1
                and call.word == f"{target.plugin}:{target.called}"
            ):
                target.keys["typed"] = call.word if re.fullmatch(r"[\w:-]{1,200}", call.word, re.ASCII) else ""

    def _with_calls(self, written: Written, naming: Naming) -> str:
        """An item's text with each call under its target's name. A skill's text is never changed."""
        item = written.found
        body = item.body
        for call in sorted(self._calls[item], reverse=True, key=lambda call: call.start):
            target = self._reach(written, call)
            if not target or (name := _name_in_a_call(target, naming)) == call.word:
                continue
            if item.kind == SKILL:
                written.lacks.append(f"{target.kind} `{call.word}`, which is now `{name}`")
            else:
                body, written.is_reworded = body[: call.start] + name + body[call.start + len(call.word) :], True
        written.brings.reverse()
        return body

    def _reach(self, written: Written, call: Call) -> Found | None:
        """The item that a call leads to, which is then brought along. If there is none, the caller lacks it."""
        targets = {self._first[target] for target in call.targets}
        target = next(iter(targets))
        if len(targets) > 1:
            written.lacks.append(f"{call.targets[0].kind} `{call.word}`, of which there are several")
            return None
        if not target.is_offered:
            written.lacks += [] if target is written.found else [f"{target.kind} `{call.word}`"]
            return None
        written.brings += [target] if call.is_firm else []
        return target

    def _follow_paths(self, written: Written) -> list[str]:
        """The files that an item names and that will not be there. An item that it names by a path is brought along."""
        item, missing = written.found, []
        for named, owner, still_leads in self._mentions.files(item):
            first = self._first[owner] if owner else None
            if first and first.is_offered and first.kind == SKILL:
                written.brings.append(first)
            if not (first and first.is_offered and still_leads and first.name == to_slug(first.called)):
                missing.append(named)
        by_text = needed_files(item.body) if item.kind != SKILL else []
        return list(dict.fromkeys([*by_text, *(path.rstrip("/") for path in missing)]))

    def _follow_keys(self, written: Written, keys: dict[str, Any], naming: Naming) -> None:
        """Give the skills and the agent that an item's keys name the names that they have now."""
        item = written.found

        def now(word: str, kind: str) -> str:
            targets = self._mentions.named(item, word, (kind,))
            target = self._reach(written, Call(0, word, targets, kind == PERSONA)) if targets else None
            return naming.exported(target.ref).name if target else word

        if item.kind == PERSONA and keys.get("skills"):
            names = {word: now(word, SKILL) for word in keys["skills"].split(", ")}
            keys["skills"] = ", ".join(dict.fromkeys(names.values()))
            needs = (need.partition(":") for need in keys.get("requires", "").split(", "))
            keys["requires"] = ", ".join(
                kind + colon + (names.get(name, name) if kind == SKILL else name) for kind, colon, name in needs
            )
            if item.reading and any(word != name for word, name in names.items()):
                item.reading.keys["skills"], written.is_reworded = keys["skills"], True
        if item.kind == WORKFLOW:
            keys["native"] = {
                host: own | ({"agent": now(own["agent"], PERSONA)} if own.get("agent") else {})
                for host, own in keys.get("native", {}).items()
            }
        if item.skill and (agent := str(item.skill.keys.get("agent") or "")) and now(agent, PERSONA) != agent:
            written.lacks.append(f"persona `{agent}`, which has another name now")

    def _licenses_of(self, item: Found) -> list[str]:
        """The names of the nearest licence texts above an item. A skill's own is among its files."""
        folder = self.tree.root / posixpath.dirname(item.path)
        top = self.tree.top or self.tree.root
        for each in (*([] if item.skill else [folder]), *folder.parents):
            if not each.is_relative_to(top):
                break
            if names := self._licenses_in(each):
                return names
        return []

    def _read_licenses(self, folder: Path) -> list[str]:
        below = to_slug(folder.relative_to(self.tree.root).as_posix()) if folder.is_relative_to(self.tree.root) else ""
        names = []
        for file, content in licenses_in(folder).items():
            name = "-".join(filter(None, (self.name[:30], below[-30:], file))).replace("--", "-")
            self.licenses[name] = content
            names.append(name)
        return names


def folder_name(folder: Path) -> str:
    """The name of a folder, or of the one above a host's own."""
    parts = (part for part in reversed(folder.parts[1:]) if not part.startswith("."))
    return to_slug(next(parts, ""))[:40].strip("-") or "agents"


def _name_in_a_call(target: Found, naming: Naming) -> str:
    if target.kind == WORKFLOW and target.ref in naming.bare and target.keys.get("typed"):
        return str(target.keys["typed"])
    return naming.exported(target.ref).name


def _persona_keys(item: Found, keys: dict[str, Any], is_draft: bool) -> dict[str, Any]:
    if item.fault:
        unread = {"description": "It cannot be read.", "tools": "none", "status": "excluded", "rationale": item.fault}
        return unread | {key: keys[key] for key in ("author", "license", "source")}
    rationale = keys["rationale"] if is_draft else keys["rationale"].removeprefix(DRAFTED).strip()
    source = keys.pop("source")
    return keys | {"rationale": rationale, "tags": item.credit.get("tags"), "source": source}


def _filled(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value}
