"""A catalog's files, from a folder, a git tree or a zip, as a `Catalog`."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import TypeAdapter, ValidationError

from persona_catalog.library.document import Document, InvalidError, decode
from persona_catalog.library.fields import Name, Names, Section, check_name, raw_keys
from persona_catalog.library.folder import CATALOG_FILE, is_catalog_file, read_folder
from persona_catalog.library.model import Catalog, Persona
from persona_catalog.library.persona_file import parse_persona
from persona_catalog.library.references import References
from persona_catalog.library.schema import CatalogFile, Pack, Profile, Workflow
from persona_catalog.library.yaml_text import parse_yaml
from persona_catalog.problems import Problem, ProblemError

BUNDLED = (Path(__file__).parent.parent / "personas").resolve()


def is_bundled(catalog: Catalog) -> bool:
    """Whether this is the catalog that ships with the package, wherever it was read from."""
    return catalog.files == read_folder(BUNDLED)[0]


def load_catalog(folder: Path, hosts: Collection[str]) -> Catalog:
    """The catalog in `folder`, or every problem in it. `hosts` are the host ids that exist."""
    files, problems = read_folder(folder)
    return parse_catalog(files, folder.as_posix(), hosts, problems)


def parse_catalog(
    files: Mapping[str, bytes], origin: str, hosts: Collection[str], earlier: Iterable[Problem] = ()
) -> Catalog:
    """The catalog that `files` hold, by POSIX path within it. Problems name them as `origin`/path."""
    problems = list(earlier)
    base = "" if origin == "." else f"{origin.rstrip('/')}/"
    files = {path: files[path] for path in sorted(files) if is_catalog_file(path)}
    categories, personas = _parse_personas(files, base, problems)
    if not categories and not problems:
        problems.append(Problem(origin, None, "the catalog holds no personas", "Add one as <category>/<name>.md."))
    document = Document()
    try:
        document = _catalog_document(files, base + CATALOG_FILE)
        file = document.validate(CatalogFile)
    except ProblemError as error:
        problems += error.problems
        file = _valid_part(document.data)
    problems += References(document, file, categories, personas, hosts).problems()
    if problems:
        raise ProblemError(*sorted(problems, key=lambda problem: (problem.path, problem.line or 0)))
    used = set(categories.values())
    described = {name: file.categories.get(name) or "" for name in (*file.categories, *sorted(used)) if name in used}
    rank = {name: index for index, name in enumerate(described)}
    return Catalog(
        title=file.title,
        prefix=file.prefix,
        description=file.description,
        hosts=file.hosts or tuple(hosts),
        categories=described,
        personas={name: personas[name] for name in sorted(personas, key=lambda name: (rank[categories[name]], name))},
        packs=file.packs,
        workflows=file.workflows,
        profiles=file.profiles,
        document=document,
        files=files,
    )


class _Prefixed(Section):
    tolerant = True

    prefix: Name


def parse_prefix(files: Mapping[str, bytes], origin: str) -> str:
    """A catalog's prefix, whatever else may be wrong with it."""
    return _catalog_document(files, f"{origin}/{CATALOG_FILE}").validate(_Prefixed).prefix


def _catalog_document(files: Mapping[str, bytes], path: str) -> Document:
    if CATALOG_FILE not in files:
        remedy = "Create it, under exactly that name, with a `title` and a `prefix`."
        raise ProblemError(Problem(path, 1, "the file is missing", remedy))
    return parse_yaml(decode(files[CATALOG_FILE], path), path)


def _valid_part(data: Any) -> CatalogFile:
    """An invalid `catalog.yml` with its invalid entries emptied, so that the rest can be checked in the same run."""
    keys = raw_keys(data)
    part: dict[str, Any] = {}
    with suppress(ValidationError):
        part["hosts"] = TypeAdapter(Names).validate_python(keys.get("hosts"))
    for key, model in (("packs", Pack), ("workflows", Workflow), ("profiles", Profile)):
        entries = raw_keys(keys.get(key))
        part[key] = dict.fromkeys(entries, model.model_construct(personas=(), steps=()))
        for name, entry in entries.items():
            with suppress(ValidationError):
                part[key][name] = model.model_validate(entry)
    return CatalogFile.model_construct(**part)


def _parse_personas(
    files: Mapping[str, bytes], base: str, problems: list[Problem]
) -> tuple[dict[str, str], dict[str, Persona]]:
    categories: dict[str, str] = {}
    personas: dict[str, Persona] = {}
    for path, content in files.items():
        if path == CATALOG_FILE:
            continue
        place = PurePosixPath(path)
        category, name = place.parent.name.lower(), place.stem.lower()
        if len(place.parts) != 2:
            remedy = f"Move it to <category>/{place.name}, or out of the catalog."
            problems.append(Problem(base + path, 1, "the file is not directly inside a category folder", remedy))
            continue
        if name in categories:
            message = f"duplicate name `{name}`: it is also in {categories[name]}/"
            problems.append(Problem(base + path, 1, message, "Rename one of the two files."))
        categories.setdefault(name, category)
        for word in (category, name):
            try:
                check_name(word)
            except InvalidError as error:
                problems += (Problem(base + path, 1, *finding) for finding in error.findings)
        try:
            personas[name] = parse_persona(content, base + path, category, name)
        except ProblemError as error:
            problems += error.problems
    return categories, personas
