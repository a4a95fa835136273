"""What is doubtful in a skill: where it departs from the specification, and files that it names and lacks."""

import posixpath
import re
from collections.abc import Collection, Iterator
from urllib.parse import unquote

from persona_catalog.curate.mentions import outside_code
from persona_catalog.library.skill import DESCRIPTIVE_KEYS, MAX_DESCRIPTION_LENGTH, SPECIFIED_KEYS, Skill
from persona_catalog.library.skill_files import SKILL_FILE
from persona_catalog.problems import Problem, suggest

MAX_COMPATIBILITY_LENGTH = 500

# Keys that the specification lacks, and that a host or this tool acts on.
_HEEDED = (
    *("disable-model-invocation", "user-invocable", "argument-hint", "arguments", "when-to-use", "model", "effort"),
    *("context", "agent", "paths", "shell", "hooks", "brings"),
)
_LINK = re.compile(
    r"\]\((?:<([^>\n]{1,300})>|([^\s()]{1,300}))[^)\n]{0,300}\)|^ {0,3}\[[^\]^\n]{1,200}\]: +(\S+)$", re.M
)
_OWN_PATH = re.compile(
    r"(?:(?<![\w./$}~-])(?:\./)?(?=(?:references|scripts|assets)/)|\$\{CLAUDE_SKILL_DIR\}/)([\w./-]{1,200}\.\w{1,5})(?![\w/*{-])"
)
_CODE_SPAN = re.compile(r"`[^`\n]*`")
_NO_FILE = re.compile(r"[a-zA-Z][\w+.-]*:|[#/~${<]|[^./]*$|\.\.\.")


def departures(skill: Skill) -> Iterator[Problem]:
    """Where a skill breaks the specification in a way that does not stop every host from loading it."""
    document, keys = skill.frontmatter, skill.keys
    for key, limit in (("description", MAX_DESCRIPTION_LENGTH), ("compatibility", MAX_COMPATIBILITY_LENGTH)):
        if len(str(keys.get(key) or "")) > limit:
            yield document.problem((key,), f"`{key}` is over the specification's {limit:,} characters", "Shorten it.")
    metadata = keys.get("metadata") or {}
    if not isinstance(metadata, dict) or not all(isinstance(value, str | None) for value in metadata.values()):
        message = "the specification wants `metadata` to map names to plain text"
        yield document.problem(("metadata",), message, "Give each of its keys one line of text.")
    for key in keys:
        if key not in SPECIFIED_KEYS and key not in _HEEDED:
            remedy = "Move it under `metadata`." if key in DESCRIPTIVE_KEYS else suggest(key, SPECIFIED_KEYS)
            yield document.problem((key,), f"the specification has no key `{key}`", remedy)


def missing_files(skill: Skill, beside: Collection[Skill]) -> Iterator[Problem]:
    """Each path in a skill's Markdown that leads to none of its files, nor to one of the skills `beside` it."""
    paths = {f"{each.name}/{path}" for each in (skill, *beside) for path in each.files}
    paths |= {path[: slash.start()] for path in paths for slash in re.finditer("/", path)}
    folder = skill.frontmatter.path.removesuffix(SKILL_FILE)
    for source, content in skill.files.items():
        if not source.lower().endswith(".md") or source.startswith(("assets/", "templates/")):
            continue
        text = content.decode(errors="replace")
        told = set()
        for offset, named in _paths_in(text, is_main=source == SKILL_FILE):
            starts = (posixpath.dirname(source), "")  # the specification's paths start from the skill's folder
            targets = [posixpath.normpath(posixpath.join(skill.name, start, named)) for start in starts]
            if paths.isdisjoint(targets) and named not in told:
                told.add(named)
                yield Problem(folder + source, text.count("\n", 0, offset) + 1, *_fault(skill, named, targets[0]))


def _paths_in(text: str, is_main: bool) -> Iterator[tuple[int, str]]:
    """Its links and, in `SKILL.md`, the paths that lie in a skill's usual folders. Each comes with its offset."""
    prose = outside_code(text)
    if "](" in prose or "]: " in prose:
        for found in _LINK.finditer(_CODE_SPAN.sub(lambda span: " " * len(span[0]), prose)):
            target = found[found.lastindex or 0]
            if not _NO_FILE.match(target):
                yield found.start(), unquote(re.split("[#?]", target)[0]).removeprefix("./")
    if is_main:
        yield from ((found.start(), found[1]) for found in _OWN_PATH.finditer(prose))


def _fault(skill: Skill, named: str, target: str) -> tuple[str, str]:
    if not target.startswith(f"{skill.name}/"):
        remedy = "Copy the file into the skill. If it is another skill's, add that one to `brings`."
        return f"it links to `{named}`, which is outside the skill and is not installed with it", remedy
    alike = next((path for path in skill.files if f"{skill.name}/{path}".lower() == target.lower()), None)
    remedy = (
        f"Spell it `{alike}`."
        if alike
        else "Add the file, or mend the path. Hidden and git-ignored files are left out."
    )
    return f"it names `{named}`, which the skill lacks", remedy
