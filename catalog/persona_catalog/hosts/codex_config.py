"""The agents that Codex's `config.toml` names. It calls them roles."""

import os
from dataclasses import dataclass
from pathlib import Path

from persona_catalog.hosts.agent_files import ConfigEntry, Files, Keys, tables_in
from persona_catalog.hosts.declaration import Host


@dataclass(frozen=True)
class CodexConfig:
    """The `ConfigReader` of Codex's roles."""

    host: Host
    files: Files

    def entries_in(self, config: Path) -> list[ConfigEntry]:
        # Other programs have a config.toml, which need not be one that we can read.
        if "config_file" not in self.files.text(config):
            return []
        return [ConfigEntry(config, name) for name in self._roles(config)]

    def entries_for(self, file: Path) -> list[ConfigEntry]:
        """The roles for a file in the config beside it, or above its folder."""
        configs = (folder / name for folder in file.parents[:2] for name in self.host.config_names)
        return [
            ConfigEntry(config, name)
            for config in filter(Path.is_file, configs)
            for name, role in self._roles(config).items()
            if os.path.realpath(config.parent / role["config_file"]) == os.path.realpath(file)
        ]

    def file_of(self, entry: ConfigEntry) -> Path:
        folder, role = entry.config.parent, self._roles(entry.config)[entry.name]
        return self.files.named(folder / role["config_file"], folder.parent, (self.host.suffix,))

    def keys_of(self, file: Path, own: Keys, entry: ConfigEntry | None) -> Keys:
        if entry is None:
            return own
        role = self._roles(entry.config)[entry.name]
        return {"name": entry.name} | {key: value for key, value in role.items() if key != "config_file"} | own

    def _roles(self, config: Path) -> dict[str, Keys]:
        """The roles that have a file. The rest of the config is the parent's."""
        roles = tables_in(self.files.config(config).get("agents"))
        return {name: role for name, role in roles.items() if isinstance(role.get("config_file"), str)}
