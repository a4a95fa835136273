"""A catalog's files, from any source, as a `Catalog`."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from persona_catalog.library.changelog import is_changelog, named_changelog, read_changelog
from persona_catalog.library.command import in_commands, read_commands
from persona_catalog.library.document import Document, InvalidError, decode, with_lf
from persona_catalog.library.fields import Name, Section, check_name, raw_keys, slugify
from persona_catalog.library.folder import CATALOG_FILE, is_catalog_file, path_prefix, read_folder
from persona_catalog.library.fragments import is_fragment, with_fragments
from persona_catalog.library.grant import Grant
from persona_catalog.library.hidden_in_files import hidden_errors
from persona_catalog.library.known_hosts import KnownHosts
from persona_catalog.library.licenses import is_license, read_licenses
from persona_catalog.library.model import Catalog, Persona
from persona_catalog.library.persona_file import parse_persona, recover_persona
from persona_catalog.library.references import References
from persona_catalog.library.schema import CatalogFile
from persona_catalog.library.skill import read_skills
from persona_catalog.library.skill_files import in_skills
from persona_catalog.library.yaml_text import parse_yaml
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.shipped import PERSONAS

BUNDLED = PERSONAS

_BY_NAME = ("categories", "packs", "workflows", "profiles", "skills")


def is_bundled(catalog: Catalog) -> bool:
    """Whether this is the catalog that ships with the package, wherever it was read from."""
    if catalog.files[CATALOG_FILE] != with_lf((BUNDLED / CATALOG_FILE).read_bytes()):
        return False
    return catalog.files == read_folder(BUNDLED)[0]


def recover_catalog(
    files: Mapping[str, bytes], origin: str, hosts: KnownHosts, earlier: Iterable[Problem] = ()
) -> Catalog:
    """As much of a catalog as can be read, with its `problems`, which name `files` as `origin`/path."""
    problems = list(earlier)
    base = path_prefix(origin)
    changelog = named_changelog(files.get(CATALOG_FILE, b""))
    files = {path: files[path] for path in sorted(files) if is_catalog_file(path) or path == changelog}
    personas = dict(with_fragments(_read_personas(files, base, hosts, problems), files, base, problems))
    commands = read_commands(files, base, hosts, problems)
    found_nothing = not (personas or commands or problems or any(map(in_skills, files)))
    if found_nothing:
        remedy = "Add one as <category>/<name>.md, or a skill as _skills/<name>/SKILL.md."
        problems.append(Problem(origin, None, "the catalog holds no personas", remedy))
    document = Document()
    try:
        document = _catalog_document(files, base + CATALOG_FILE)
        file = document.validate(CatalogFile, hosts)
    except ProblemError as error:
        problems += error.problems
        file = _valid_part(document.data, hosts)
    skills = read_skills(files, file.skills, base, problems)
    problems += References(document, file, personas, commands, skills, hosts).problems()
    prompts = (*personas.values(), *commands.values(), *skills.values())
    documents = {each.path: each for each in (document, *(prompt.frontmatter for prompt in prompts))}
    for path, content in files.items():
        problems += hidden_errors(content, base + path, documents.get(base + path))
    used = {persona.category for persona in personas.values()}
    described = {name: file.categories.get(name) or "" for name in (*file.categories, *sorted(used)) if name in used}
    rank = {name: index for index, name in enumerate(described)}
    in_order = sorted(personas.values(), key=lambda persona: (rank[persona.category], persona.name))
    settled: dict[str, Any] = {"skills": skills}
    settled |= {"hosts": tuple(filter(hosts.__contains__, file.hosts or hosts)), "categories": described}
    licenses = read_licenses(files, base, problems)
    changelog_text = read_changelog(changelog, files, document, base, problems)
    return Catalog(
        **dict(file) | settled,
        personas={persona.name: persona for persona in in_order},
        commands=commands,
        licenses=licenses,
        changelog_text=changelog_text,
        document=document,
        files=_with_lf(files),
        problems=tuple(sorted(problems, key=lambda problem: (problem.path, problem.line or 0))),
    )


def _with_lf(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """All but the files of skills with LF line ends, so that a checkout on Windows gives the same downloads."""
    return {path: content if in_skills(path) else with_lf(content) for path, content in files.items()}


def catalog_of(personas: Iterable[Persona], hosts: KnownHosts) -> Catalog:
    """A catalog of nothing but these personas."""
    settings: dict[str, Any] = dict(_valid_part({}, hosts)) | {"hosts": tuple(hosts), "categories": {}}
    settings |= {"commands": {}, "skills": {}, "licenses": {}}
    return Catalog(**settings, personas={each.name: each for each in personas}, document=Document(), files={})


class Identity(Section):
    """The keys of `catalog.yml` that tell one catalog from another."""

    tolerant = True

    prefix: Name
    id: Name | None = None


def parse_identity(files: Mapping[str, bytes], origin: str) -> Identity:
    """A catalog's prefix and id, whatever else may be wrong with it."""
    return _catalog_document(files, f"{origin}/{CATALOG_FILE}").validate(Identity, {})


def _catalog_document(files: Mapping[str, bytes], path: str) -> Document:
    """`catalog.yml`, parsed. `path` is what problems call it."""
    if CATALOG_FILE not in files:
        remedy = "Create it, under exactly that name, with a `title` and a `prefix`."
        raise ProblemError(Problem(path, 1, "the file is missing", remedy))
    return parse_yaml(decode(files[CATALOG_FILE], path), path)


def _valid_part(data: Any, hosts: KnownHosts) -> CatalogFile:
    """An invalid `catalog.yml` without its invalid keys and entries, so that the rest can be checked and compared."""
    least = {"title": "Unreadable", "prefix": "unreadable"}

    def is_valid(key: str, value: Any) -> bool:
        with suppress(ProblemError):
            return bool(Document(data=least | {key: value}).validate(CatalogFile, hosts))
        return False

    keys = raw_keys(data)
    for key in _BY_NAME:
        entries = {name.strip(): entry for name, entry in raw_keys(keys.get(key)).items()}
        keys[key] = {name: entry for name, entry in entries.items() if is_valid(key, {name: entry})}
    kept = {key: value for key, value in keys.items() if is_valid(key, value)}
    return Document(data=least | kept).validate(CatalogFile, hosts)


def _read_personas(
    files: Mapping[str, bytes], base: str, hosts: KnownHosts, problems: list[Problem]
) -> dict[str, Persona]:
    """The personas among a catalog's files, by name and without fragments. What is wrong is added to `problems`."""
    personas: dict[str, Persona] = {}
    for path, content in files.items():
        if path == CATALOG_FILE or is_changelog(path) or is_license(path):
            continue
        if is_fragment(path) or in_commands(path) or in_skills(path):
            continue
        place = PurePosixPath(path)
        category = place.parent.name.lower()
        name = place.stem.lower()
        if len(place.parts) != 2:
            remedy = f"Move it to <category>/{place.name}, or out of the catalog."
            problems.append(Problem(base + path, 1, "the file is not directly inside a category folder", remedy))
            continue
        if name in personas:
            message = f"duplicate name `{name}`: it is also in {personas[name].category}/"
            problems.append(Problem(base + path, 1, message, "Rename one of the two files."))
        category = _valid_name(category, base + path, problems)
        name = _valid_name(name, base + path, problems)
        try:
            persona = parse_persona(content, base + path, category, name, hosts)
        except ProblemError as error:
            problems += error.problems
            persona = recover_persona(content, category, name, hosts)
        if name in personas:
            # Which of two files of one name was meant is not known, so neither's tools count.
            persona = replace(personas[name], tools=Grant(), native={})
        personas[name] = persona
    return personas


def _valid_name(word: str, path: str, problems: list[Problem]) -> str:
    """`word` if it is a valid name. Otherwise add a problem and return its slug, which reports can safely print."""
    try:
        return check_name(word)
    except InvalidError as error:
        problems += (Problem(path, 1, *finding) for finding in error.findings)
        return slugify(word) or "unnamed"
