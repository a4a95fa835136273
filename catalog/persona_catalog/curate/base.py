"""The catalog that a change is compared with: another folder, or this folder at a git ref."""

import io
import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from persona_catalog.curate.loose_yaml import read_entries
from persona_catalog.hosts import HOSTS
from persona_catalog.library.catalog import parse_catalog
from persona_catalog.library.document import MAX_FILE_BYTES, Document, Model, decode
from persona_catalog.library.fields import slugify
from persona_catalog.library.folder import CATALOG_FILE, check_count, is_catalog_file, read_folder
from persona_catalog.library.model import Catalog, Persona
from persona_catalog.library.persona_file import parse_persona, split_frontmatter
from persona_catalog.library.schema import Pack, Profile, Workflow
from persona_catalog.library.tools import in_order, tool_named
from persona_catalog.problems import Problem, ProblemError


@dataclass(frozen=True)
class DamagedCatalog(Catalog):
    """What can be read of an invalid base. What cannot counts as not granted, so no widening hides behind a fault."""

    problems: tuple[Problem, ...] = ()


def load_base(base: str, folder: Path) -> Catalog | None:
    """The catalog in the folder `base`, or in `folder` at the git ref `base`. None if there is none yet."""
    files = _base_files(base, folder)
    if CATALOG_FILE not in files:
        return None
    try:
        return parse_catalog(files, ".", HOSTS)
    except ProblemError as error:
        return _salvage(files, error.problems)


def _base_files(base: str, folder: Path) -> dict[str, bytes]:
    if base and Path(base, CATALOG_FILE).is_file():
        return read_folder(Path(base))[0]
    found = _git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{base}^{{tree}}")
    if found.returncode == 0:
        return _read_tree(found.stdout.decode().strip(), folder)
    if base and Path(base).is_dir():
        return read_folder(Path(base, "personas"))[0] if Path(base, "personas").is_dir() else {}
    if cause := found.stderr.decode(errors="replace").strip():
        remedy = f"Name a catalog folder, or keep {folder} in a git repository."
        raise ProblemError(Problem(base, None, f"no such folder, and git says: {cause.splitlines()[0]}", remedy))
    remedy = "Check the spelling. A shallow clone may lack it: fetch that branch, or run `git fetch --unshallow`."
    raise ProblemError(Problem(base, None, "no such folder or git ref", remedy))


def _git(folder: Path, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    # A git hook sets GIT_DIR, which would make `folder` pass for the top of the repository.
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    return subprocess.run(["git", "-C", folder, *arguments], input=given, capture_output=True, env=environment)


def _git_output(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    done = _git(folder, *arguments, given=given)
    if done.returncode:
        message = f"git cannot read the base: {done.stderr.decode(errors='replace').strip()}"
        raise ProblemError(Problem(str(folder), None, message, "Fetch the base again."))
    return done.stdout


def _read_tree(tree: str, folder: Path) -> dict[str, bytes]:
    """Two git calls in all, however many files there are, and no checkout."""
    objects: dict[str, str] = {}
    for entry in os.fsdecode(_git_output(folder, "ls-tree", "-r", "-z", "-l", tree)).split("\0")[:-1]:
        facts, path = entry.split("\t", 1)
        mode, kind, name, size = facts.split()
        if kind == "blob" and is_catalog_file(path) and "\n" not in path and size.isdigit():
            objects |= {path: f"{tree}:./{path}" if mode == "120000" else name} if int(size) <= MAX_FILE_BYTES else {}
    check_count(len(objects) - 1, str(folder))
    request = os.fsencode("".join(f"{name}\n" for name in objects.values()))
    stream = io.BytesIO(_git_output(folder, "cat-file", "--batch", "--buffer", "--follow-symlinks", given=request))
    files = {}
    for path in objects:
        if (length := stream.readline().split()[-1]).isdigit():
            files[path] = stream.read(int(length) + 1)[:-1]
    return files


def _salvage(files: Mapping[str, bytes], problems: tuple[Problem, ...]) -> DamagedCatalog:
    personas: dict[str, Persona] = {}
    for path, content in sorted(files.items()):
        if len((place := PurePosixPath(path)).parts) == 2:
            name = slugify(place.stem)
            personas.setdefault(name, _salvage_persona(content, slugify(place.parent.name), name))
    keys = _keys(_text(files[CATALOG_FILE]))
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


def _salvage_persona(content: bytes, category: str, name: str) -> Persona:
    with suppress(ProblemError):
        return parse_persona(content, "", category, name)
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
