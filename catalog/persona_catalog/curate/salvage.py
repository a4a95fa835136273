"""What can still be read of an invalid catalog."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from persona_catalog.curate.loose_yaml import read_entries
from persona_catalog.hosts import HOSTS
from persona_catalog.library.document import Document, Model, decode
from persona_catalog.library.fields import slugify
from persona_catalog.library.folder import CATALOG_FILE
from persona_catalog.library.model import Catalog, Persona
from persona_catalog.library.persona_file import parse_persona, split_frontmatter
from persona_catalog.library.schema import Pack, Profile, Workflow
from persona_catalog.library.tools import in_order, tool_named
from persona_catalog.problems import Problem, ProblemError


@dataclass(frozen=True)
class DamagedCatalog(Catalog):
    """Whatever cannot be read counts as not granted, so no widening hides behind a fault."""

    problems: tuple[Problem, ...] = ()


def salvage(files: Mapping[str, bytes], origin: str, problems: tuple[Problem, ...]) -> DamagedCatalog:
    """A persona whose own file is invalid comes without `frontmatter`."""
    personas: dict[str, Persona] = {}
    for path, content in sorted(files.items()):
        if len((place := PurePosixPath(path)).parts) == 2:
            name = slugify(place.stem)
            personas.setdefault(name, _persona(content, str(origin / place), slugify(place.parent.name), name))
    keys = _keys(_text(files.get(CATALOG_FILE, b"")))
    categories = keys["categories"] if isinstance(keys.get("categories"), dict) else {}
    return DamagedCatalog(
        title=str(keys.get("title") or ""),
        prefix=str(keys.get("prefix") or ""),
        description=" ".join(str(keys.get("description") or "").split()),
        hosts=tuple(host for host in HOSTS if host in str(keys.get("hosts") or host)),
        categories={persona.category: str(categories.get(persona.category) or "") for persona in personas.values()},
        personas={name: persona for name, persona in personas.items() if name},
        packs=_valid(keys.get("packs"), Pack),
        workflows=_valid(keys.get("workflows"), Workflow),
        profiles=_valid(keys.get("profiles"), Profile),
        document=Document(),
        files=files,
        problems=problems,
    )


def _persona(content: bytes, path: str, category: str, name: str) -> Persona:
    with suppress(ProblemError):
        return parse_persona(content, path, category, name)
    parts = split_frontmatter(text := _text(content))
    keys = _keys(parts.head) if parts else {}
    words = (word.strip(" \n[]'\"") for word in str(keys.get("tools")).split(","))
    return Persona(
        name=name,
        category=category,
        description=" ".join(str(keys.get("description") or "").split()),
        tools=in_order(tool_named(word) or "" for word in words),
        body=parts.body if parts else text,
        status="included" if str(keys.get("status")).lower() == "included" else "excluded",
        rationale=str(keys.get("rationale") or "").strip(),
    )


def _text(content: bytes) -> str:
    with suppress(ProblemError):
        return decode(content, "")
    return ""


def _keys(text: str) -> dict[str, Any]:
    return {key.lower(): value for key, value in read_entries(text)}


def _valid(entries: Any, model: type[Model]) -> dict[str, Model]:
    valid = {}
    for name, data in entries.items() if isinstance(entries, dict) else ():
        with suppress(ProblemError):
            valid[slugify(name) or "unnamed"] = Document(data=data).validate(model)
    return valid
