"""What a folder's `mkdocs.yml` says. MkDocs cannot be asked: it would need that site's theme and plugins."""

from pathlib import Path
from typing import Any

import yaml

NAME = "persona-catalog"
CONFIGS = ("mkdocs.yml", "mkdocs.yaml")


def find_config(folder: Path) -> Path | None:
    return next((folder / name for name in CONFIGS if (folder / name).exists()), None)


def asks_for_catalog(file: Path) -> bool:
    """Whether a `mkdocs.yml` names our plugin or theme."""
    try:
        return NAME in theme_and_plugins(file)
    except yaml.YAMLError:
        return NAME.encode() in file.read_bytes()


def theme_and_plugins(file: Path) -> list[str]:
    """The names of the theme and plugins in a `mkdocs.yml`, and in the files that it inherits from."""
    names, seen = [], set()
    while file.is_file() and file.resolve() not in seen:
        seen.add(file.resolve())
        settings = yaml.load(file.read_bytes(), yaml.BaseLoader)
        if not isinstance(settings, dict):
            break
        theme = settings.get("theme")
        names += _names(theme.get("name") if isinstance(theme, dict) else theme) + _names(settings.get("plugins"))
        file = file.parent / str(settings.get("INHERIT", file.name))
    return names


def _names(entry: Any) -> list[str]:
    if isinstance(entry, list):
        return [name for each in entry for name in _names(each)]
    if isinstance(entry, dict):
        return list(entry)
    return [entry] if entry else []
