"""A skill: a folder in the format of the Agent Skills specification, which is carried as it is."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from persona_catalog.files import mode_of, with_mode
from persona_catalog.library.document import Document, decode
from persona_catalog.library.fields import Section, raw_keys, slugify, tools_in
from persona_catalog.library.frontmatter import split_frontmatter
from persona_catalog.library.grant import Grant
from persona_catalog.library.loose_yaml import read_entries
from persona_catalog.library.prompt import Prompt, first_line
from persona_catalog.library.schema import Brings, SkillFacts
from persona_catalog.library.skill_files import SKILL_FILE, in_skills, lookalikes, path_fault, skill_folder
from persona_catalog.library.yaml_text import parse_yaml, to_yaml
from persona_catalog.problems import Problem, ProblemError

MAX_NAME_LENGTH = 64
MAX_DESCRIPTION_LENGTH = 1024
POWER_KEYS = ("allowed-tools", "context", "agent")
SPECIFIED_KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
DESCRIPTIVE_KEYS = (
    *("name", "description", "license", "compatibility", "metadata", "brings"),
    *("argument-hint", "when-to-use", "user-invocable", "model", "effort"),
    *("version", "author", "tags", "keywords", "category", "homepage", "source"),
)
"""Those that have no bearing on what a skill can make happen."""

# What a host runs while it loads the text. A `!` that ends a word, as in `#REF!`, is prose.
_INLINE = re.compile(r"(?<![!-~])!`([^`]+)`|```!\s*((?:[^`]|`(?!``))*)")
_BEFORE_FRONTMATTER = re.compile(rb"(\xef\xbb\xbf)?\s*")


@dataclass(frozen=True)
class Skill(Prompt):
    """A skill's folder. `files` are by POSIX path within it, with `SKILL.md` first."""

    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    as_found: bytes = field(default=b"", repr=False)
    """The `SKILL.md` that its own host gets, where `files` has one that was mended to fit the specification."""
    modes: tuple[int, ...] = field(init=False, repr=False)
    """Makes two of these differ where only an executable bit does."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "modes", tuple(map(mode_of, self.files.values())))

    @cached_property
    def keys(self) -> dict[str, Any]:
        """Its frontmatter, by keys in lower case and with hyphens."""
        return {name.replace("_", "-"): value for name, value in raw_keys(self.frontmatter.data).items()}

    @cached_property
    def inline_commands(self) -> tuple[str, ...]:
        """The commands that a host may run in place of a piece of its text."""
        text = (self.as_found or self.files.get(SKILL_FILE, b"")).decode(errors="replace").replace("\r\n", "\n")
        return tuple(dict.fromkeys((short or block).strip() for short, block in _INLINE.findall(text)))

    @cached_property
    def configs(self) -> tuple[str, ...]:
        """Its other files that give a host more than text: a skill within it, or servers for Codex to set up."""
        return tuple(
            path
            for path, content in self.files.items()
            if path.lower().endswith("/skill.md")
            or (path.lower() == "agents/openai.yaml" and (b"dependencies" in content or b"\\" in content))
        )

    @cached_property
    def power(self) -> Grant:
        """What it can make happen without the host asking."""
        given = [(name, self.keys[name]) for name in ("context", "agent") if self.keys.get(name)]
        given += (("allowed-tools", tool) for tool in tools_in(self.keys.get("allowed-tools")))
        given += (("command", command) for command in self.inline_commands)
        given += (("file", path) for path in self.configs)
        return Grant.of(f"set:{name}={_on_one_line(value)}" for name, value in given)

    @property
    def has_hooks(self) -> bool:
        """Whether it, or a skill within it, declares hooks."""
        nested = (self.files[path] for path in self.configs)
        return "hooks" in self.keys or any(re.search(rb"(?im)^\W*hooks\W*:", content) for content in nested)

    @property
    def is_typed_only(self) -> bool:
        """Whether only the user may start it."""
        return str(self.keys.get("disable-model-invocation")).lower() == "true"


def _on_one_line(value: Any) -> str:
    return " ".join(str(value).split())


class _Brings(Section):
    tolerant = True

    brings: Brings = ()


def read_skills(
    files: Mapping[str, bytes], facts: Mapping[str, SkillFacts], base: str, problems: list[Problem]
) -> dict[str, Skill]:
    """The skills among a catalog's files, by name. What is wrong is added to `problems`."""
    folders: dict[str, dict[str, bytes]] = {}
    for path in filter(in_skills, files):
        if folder := skill_folder(path):
            folders.setdefault(folder, {})[path.removeprefix(folder)] = files[path]
        else:
            remedy = f"Move it to {path.removesuffix('.md')}/{SKILL_FILE}."
            problems.append(Problem(base + path, 1, "a skill is a folder, and this is a file", remedy))
    skills: dict[str, Skill] = {}
    for folder, members in folders.items():
        name = folder.split("/")[1]
        if name in skills:
            problems.append(Problem(base + folder, 1, f"duplicate skill `{name}`", "Rename one of the two folders."))
        try:
            skills[name] = _with_facts(members, base + folder, name, facts.get(name))
        except ProblemError as error:
            problems += error.problems
            plain = slugify(name) or "unnamed"
            skills.setdefault(plain, Skill(plain, "", ""))
    return dict(sorted(skills.items()))


def _with_facts(files: Mapping[str, bytes], folder: str, name: str, facts: SkillFacts | None) -> Skill:
    """A skill with what `catalog.yml` says of it. One that was read from a host's folder may be mended."""
    if not facts:
        return parse_skill(files, folder, name)
    parse = parse_found_skill if facts.source.get("host") else parse_skill
    skill = parse(files, folder, name)
    brings = tuple(dict.fromkeys((*skill.brings, *facts.brings)))
    author = skill.author or facts.author
    license = skill.license or facts.license
    return replace(skill, brings=brings, source=facts.source, author=author, license=license)


def parse_found_skill(files: Mapping[str, bytes], folder: str, name: str) -> Skill:
    """As `parse_skill`, but with frontmatter that the specification would refuse mended for other hosts."""
    try:
        return parse_skill(files, folder, name)
    except ProblemError:
        if SKILL_FILE not in files:
            raise
    found = _from_its_frontmatter(files[SKILL_FILE])
    text = decode(found, folder + SKILL_FILE)
    parts = split_frontmatter(text)
    entries = read_entries(parts.head) if parts else []
    body = parts.body if parts else text.strip()
    has_repeated_key = len({key.lower() for key, _ in entries}) < len(entries)
    is_unclosed = not parts and text.startswith("---")
    if has_repeated_key or is_unclosed:
        # What a host makes of such a file is not known, so it is not mended, and this raises its problems.
        return parse_skill(files, folder, name)
    keys = {key.lower(): value for key, value in entries if key.lower() != "name"}
    described = keys.pop("description", None)
    description = described if isinstance(described, str) and described.strip() else first_line(body) or name
    head = to_yaml({"name": name, "description": str(description), **json.loads(json.dumps(keys))})
    mended = with_mode(f"---\n{head}---\n\n{body}\n".encode(), mode_of(found))
    return replace(parse_skill({**files, SKILL_FILE: mended}, folder, name), as_found=found)


def parse_skill(files: Mapping[str, bytes], folder: str, name: str) -> Skill:
    """The skill that these files make, or every problem with them. `folder` ends in a slash."""
    problems = list(_path_problems(files, folder, name))
    path = folder + SKILL_FILE
    if SKILL_FILE not in files:
        raise ProblemError(*problems, _missing_file(files, folder))
    parts = split_frontmatter(decode(files[SKILL_FILE], path))
    if parts is None:
        remedy = f"Start the file with a `---` line, then `name: {name}` and a `description`, then `---` again."
        raise ProblemError(*problems, Problem(path, 1, "the frontmatter is missing or not closed", remedy))
    document = parse_yaml(parts.head, path, parts.head_line)
    problems += _key_problems(document, name)
    if problems:
        raise ProblemError(*problems)
    keys = raw_keys(document.data)
    return Skill(
        name=name,
        description=" ".join(keys["description"].split()),
        body=parts.body,
        brings=_brings(document),
        author=_credit(keys, "author"),
        license=_credit(keys, "license"),
        frontmatter=document,
        body_line=parts.body_line,
        files={SKILL_FILE: b"", **files} | {SKILL_FILE: _from_its_frontmatter(files[SKILL_FILE])},
    )


def _brings(document: Document) -> tuple[str, ...]:
    """The items that a `SKILL.md` lists under `brings`, at the top level or in `metadata`."""
    keys = raw_keys(document.data)
    listed = keys.get("brings") or raw_keys(keys.get("metadata")).get("brings")
    if not listed:
        return ()
    line = document.line(("brings",) if "brings" in keys else ("metadata", "brings"))
    return Document(document.path, {"brings": listed}, {("brings",): line}).validate(_Brings, {}).brings


def _credit(keys: Mapping[str, Any], key: str) -> str:
    """The text of a key such as `author`, from the top level or from `metadata`."""
    value = keys.get(key) or raw_keys(keys.get("metadata")).get(key)
    return _on_one_line(value) if isinstance(value, str) else ""


def _from_its_frontmatter(content: bytes) -> bytes:
    """The file without a BOM or blank lines at its top, behind which some hosts find no frontmatter."""
    found = _BEFORE_FRONTMATTER.match(content)
    return with_mode(content[found.end() :], mode_of(content)) if found and found.end() else content


def _missing_file(files: Mapping[str, bytes], folder: str) -> Problem:
    """The problem of a skill that has no `SKILL.md`, pointing at the file that was likely meant."""
    for path in files:
        if path.lower() == SKILL_FILE.lower():
            return Problem(folder + path, 1, f"hosts look for exactly `{SKILL_FILE}`", f"Rename it to {SKILL_FILE}.")
        if path.endswith(f"/{SKILL_FILE}"):
            remedy = "Move its folder, and those of any skills beside it, directly into _skills/."
            return Problem(folder + path, 1, "the skill lies within another folder", remedy)
    return Problem(folder + SKILL_FILE, 1, "the file is missing", "Create it, with a `name` and a `description`.")


def _path_problems(files: Mapping[str, bytes], folder: str, name: str) -> Iterator[Problem]:
    """The problems with a skill's name, and with paths that some system could not install."""
    if slugify(name) != name or len(name) > MAX_NAME_LENGTH:
        rule = f"Use up to {MAX_NAME_LENGTH} lower-case letters, digits and single hyphens"
        example = slugify(name)[:MAX_NAME_LENGTH].rstrip("-") or "my-skill"
        yield Problem(folder + SKILL_FILE, 1, f"`{name}` is not a valid name for a skill", f"{rule}: `{example}`.")
    elif fault := path_fault(name):
        yield Problem(folder + SKILL_FILE, 1, fault, "Rename the skill.")
    for path in files:
        if fault := path_fault(path):
            yield Problem(folder + path, None, fault, "Rename it.")
    for path, other in lookalikes(files):
        message = f"its name differs only in letter case from `{other}`, so macOS and Windows would keep only one"
        yield Problem(folder + path, None, message, "Rename one of the two.")


def _key_problems(document: Document, name: str) -> Iterator[Problem]:
    """The problems with the keys of a `SKILL.md`. Hosts read it themselves, so keys must be spelt as they expect."""
    keys = document.data if isinstance(document.data, dict) else {}
    for key, example in (("name", name), ("description", "What it is for, and when to use it.")):
        if key not in keys and key in raw_keys(keys):
            yield document.problem((key,), f"hosts know `{key}` only in lower case", f"Write it as `{key}`.")
        elif not isinstance(keys.get(key), str) or not keys[key].strip():
            yield document.problem((key,), f"the skill has no `{key}`", f"Add `{key}: {example}`.")
    if isinstance(given := keys.get("name"), str) and given.strip() not in ("", name):
        yield document.problem(("name",), f"`name` is `{given}`, but the folder is `{name}`", "Make them the same.")
    for key, times in Counter(key.lower().replace("_", "-") for key in keys).items():
        if key == "<<" or times > 1:
            yield document.problem((key,), f"hosts would read `{key}` in different ways", "Write each key out, once.")
