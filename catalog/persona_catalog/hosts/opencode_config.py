"""The agents that `opencode.json` defines, and the keys and limits that it gives to those in Markdown files."""

import re
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

from persona_catalog.hosts.agent_files import AGENT_FOLDERS, ConfigEntry, Files, Keys, tables_in
from persona_catalog.hosts.declaration import Host
from persona_catalog.hosts.opencode_permission import as_permission, laid_over
from persona_catalog.library.frontmatter import split_frontmatter
from persona_catalog.problems import Problem, ProblemError

# An agent that is named like one of OpenCode's own starts from that one's rules, and loses them under another name.
_BUILT_IN: dict[str, Keys] = {
    "plan": {"edit": "deny"},
    "explore": {"*": "deny"}
    | dict.fromkeys(("grep", "glob", "list", "bash", "webfetch", "websearch", "read"), "allow"),
    "general": {"todowrite": "deny"},
    **{name: {"*": "deny"} for name in ("compaction", "title", "summary")},
}


@dataclass(frozen=True)
class OpenCodeConfig:
    """The `ConfigReader` of OpenCode's and Kilo's agents."""

    host: Host
    files: Files

    def entries_in(self, config: Path) -> list[ConfigEntry]:
        return [ConfigEntry(config, name) for name in self._agents(config)]

    def entries_for(self, file: Path) -> list[ConfigEntry]:
        """The first entry of the file's name. Any others add to the same agent."""
        folder, name = _folder_and_name(file)
        entries = (ConfigEntry(config, name) for config in self._configs(folder) if name in self._agents(config))
        return [entry for entry in entries if self.file_of(entry) == file][:1]

    def file_of(self, entry: ConfigEntry) -> Path | None:
        project = self._project(entry.config.parent)
        roots = (entry.config.parent, entry.config.parent / self.host.project_root)
        files = (root / folder / f"{entry.name}{self.host.suffix}" for root in roots for folder in ("agents", "agent"))
        return next((file for file in files if self.files.may_publish(file, project)), None)

    def keys_of(self, file: Path, own: Keys, entry: ConfigEntry | None) -> Keys:
        """The keys of the agent's built-in namesake, then those of the project's configs, then `own`."""
        folder, name = (file.parent, entry.name) if entry and entry.config == file else _folder_and_name(file)
        configs = self._configs(folder)
        shared = [rules for config in configs if _limits(rules := _rules(self.files.config(config)))]
        entries = [self._with_prompt(self._agents(config).get(name, {}), config) for config in configs]
        layers = [keys for keys in (*entries, own) if keys]
        inherited = [rules for rules in (_BUILT_IN.get(name), *shared) if rules]
        if not layers[1:] and not inherited:
            return layers[0] if layers else {}
        rules = reduce(laid_over, [*inherited, *map(_rules, layers)], {})
        both = any({"permission", "permissions"} <= keys.keys() for keys in layers)
        used = ("tools", "permission") if both else ("tools", "permission", "permissions")
        merged = {key: value for keys in layers for key, value in keys.items() if key not in used}
        return merged | ({"permission": rules} if rules else {})

    def _project(self, folder: Path) -> Path:
        return folder.parent if folder.name == self.host.project_root else folder

    def _configs(self, folder: Path) -> list[Path]:
        """The configs that apply to the agents of a project, or of the host's folder in it, weakest first."""
        project = self._project(folder)
        roots = (project, project / self.host.project_root)
        return list(filter(Path.is_file, (root / name for root in roots for name in self.host.config_names)))

    def _agents(self, config: Path) -> dict[str, Keys]:
        keys = self.files.config(config)
        return tables_in(keys.get("agent")) | tables_in(keys.get("agents"))

    def _with_prompt(self, keys: Keys, config: Path) -> Keys:
        """`keys` with each `{file:PATH}` in the prompt replaced by that file's text, if it is Markdown or plain."""

        def included(match: re.Match[str]) -> str:
            file = self.files.named(config.parent / match[1], self._project(config.parent), (".md", ".txt"))
            text = self.files.text(file)
            parts = split_frontmatter(text)
            return parts.body if parts else text.strip()

        if not isinstance(keys.get("prompt"), str):
            return keys
        return keys | {"prompt": re.sub(r"\{file:([^{}\n]+)\}", included, keys["prompt"])}


def _folder_and_name(file: Path) -> tuple[Path, str]:
    """The folder above a file's `agents` folder, and the agent's name, which is its path below that one."""
    for above in file.parents:
        if above.name in AGENT_FOLDERS:
            return above.parent, file.relative_to(above).with_suffix("").as_posix()
    return file.parent, file.stem


def _rules(keys: Keys) -> Keys:
    """`permission`, with the older `tools` switches put first, as OpenCode does."""
    tools, rules = keys.get("tools", {}), as_permission(keys.get("permission", keys.get("permissions", {})))
    rules = {"*": rules} if rules in ("allow", "ask", "deny") else rules
    if not isinstance(tools, dict) or not isinstance(rules, dict):
        remedy = "Make it a mapping of tools to rules, and check its indentation."
        raise ProblemError(Problem("", None, "`permission` or `tools` is not a mapping", remedy))
    switched = {
        "edit" if tool in ("write", "patch") else tool: "allow" if str(on).lower() == "true" else "deny"
        for tool, on in tools.items()
    }
    return switched | rules


def _limits(rules: Any) -> bool:
    """Whether any of these rules does less than allow."""
    return any(map(_limits, rules.values())) if isinstance(rules, dict) else rules != "allow"
