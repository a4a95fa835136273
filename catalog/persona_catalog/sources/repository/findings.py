"""All that a repository holds: its items, each under a name of its own, its packs and its licences."""

import os
import posixpath
import re
from functools import cache
from pathlib import Path
from typing import Any

from persona_catalog.hosts.declaration import Host
from persona_catalog.library.items import SKILL, WORKFLOW
from persona_catalog.sources.agents.draft import to_slug, without_empty
from persona_catalog.sources.license_files import is_license_file, licenses_in
from persona_catalog.sources.repository.item import Found, category_of
from persona_catalog.sources.repository.layout import Layout, find_layout, search
from persona_catalog.sources.repository.mentions import Mentions
from persona_catalog.sources.repository.names import join_copies, tell_apart
from persona_catalog.sources.repository.read_items import Reader
from persona_catalog.sources.tree import Tree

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


class Findings:
    """The items of a repository, with copies joined and namesakes told apart.

    `name` is the source's, and names its licence. `told` is the host that the user named, `only` is the one file to
    read, and `everywhere` searches outside the hosts' folders too. `import` may rename an item before it is written.
    """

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
        self.mentions = Mentions(tree, every, self.loose)
        self.calls = {item: list(self.mentions.calls(item)) for item in every}
        self.items = join_copies(every, self.calls)
        tell_apart(self.items)
        self.kept_copy = {copy: item for item in self.items for copy in (item, *item.copies)}
        """For each item that was read, the one of `items` that stands for it and its copies."""
        self._keep_qualified_commands()
        self.licenses: dict[str, bytes] = {}
        """The texts that the items written so far name."""
        self._nearest_licenses = cache(self._find_licenses)

    @property
    def has_calls(self) -> bool:
        """Whether any item calls another by a name that a prefix would change."""
        targets = ((item, target) for item in self.items for call in self.calls[item] for target in call.targets)
        return any(target.kind != SKILL and self.kept_copy[target] is not item for item, target in targets)

    def left_out(self) -> dict[str, str]:
        """What lies beside the items and is not carried, each with the reason."""
        reasons = {path: next(why for kind, why in _KINDS_OF_LOOSE_FILE if kind.search(path)) for path in self.loose}
        links = {path: why for path, why in self.tree.skipped.items() if why.startswith(("it is a link", "it cannot"))}
        return self.layout.left_out | reasons | links

    def packs(self) -> dict[str, dict[str, Any]]:
        """A pack for each plugin that has any item to offer."""
        packs: dict[str, dict[str, Any]] = {}
        for item in self.items:
            if not item.is_offered:
                continue
            for copy in (item, *item.copies):
                plugin = copy.spot.plugin
                if not plugin:
                    continue
                name = plugin.about.name or "plugin"
                if name == "all" or name.startswith("profile-"):  # other bundles have these names
                    name = f"plugin-{name}"[:80]
                pack = packs.setdefault(name, without_empty({"description": plugin.about.description}))
                pack[f"{item.kind}s"] = sorted({*pack.get(f"{item.kind}s", ()), item.name})
        return dict(sorted(packs.items()))

    def category(self, item: Found) -> str:
        """An item's category: its plugin, or else the nearest folder whose name says something."""
        return item.plugin or category_of(item.path, self._top_category)

    def _keep_qualified_commands(self) -> None:
        """Keep `/plugin:name` as the way to type a command that is called so, or whose bare name its host reserves."""
        for item in self.items:
            if item.kind == WORKFLOW and item.host and item.plugin:
                way = item.host.workflow_files[-1]
                if item.name in way.reserved.split() and item.name not in way.replaceable.split():
                    item.keys["typed"] = f"{item.plugin}:{item.name}"
        for call in (call for item in self.items for call in self.calls[item]):
            target = self.kept_copy[call.targets[0]]
            if (
                target.kind == WORKFLOW
                and target.keys
                and len(call.targets) == 1
                and call.word == f"{target.plugin}:{target.called}"
            ):
                target.keys["typed"] = call.word if re.fullmatch(r"[\w:-]{1,200}", call.word, re.ASCII) else ""

    def licenses_of(self, item: Found) -> list[str]:
        """The names of the nearest licence texts above an item. A skill's own is among its files."""
        folder = posixpath.dirname(item.path)
        return self._nearest_licenses(posixpath.normpath(posixpath.join(folder, "..")) if item.skill else folder)

    def _find_licenses(self, folder: str) -> list[str]:
        """The names of the licence texts in a folder, or else in the nearest above it within the repository."""
        path = Path(os.path.normpath(self.tree.root / folder))
        if not path.is_relative_to(self.tree.top or self.tree.root):
            return []
        names = self._read_licenses(path)
        if names or not path.name:
            return names
        return self._nearest_licenses(posixpath.normpath(posixpath.join(folder, "..")))

    def _read_licenses(self, folder: Path) -> list[str]:
        """Add a folder's licence texts to `licenses`, and return their names."""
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
