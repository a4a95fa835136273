"""Which files make up a skill, and the limits on their names and sizes. The same for every kind of source."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from persona_catalog.problems import Problem, ProblemError

SKILLS = "_skills/"
SKILL_FILE = "SKILL.md"
MAX_SKILL_FILES = 1_000
MAX_SKILL_BYTES = 50 * 1024 * 1024
MAX_SKILL_FILE_BYTES = 16 * 1024 * 1024
MAX_PATH_LENGTH = 200

_LEFT_OUT = ("node_modules", "__pycache__")
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\..*)?")
_FORBIDDEN = re.compile(r'[<>:"|?*\\\x00-\x1f\x7f]|[. ]$')
_NOT_UTF_8 = re.compile("[\ud800-\udfff\ufffd]")


def in_skills(path: str) -> bool:
    """Whether a POSIX path within a catalog lies below `_skills/`."""
    return path[: len(SKILLS)].lower() == SKILLS


def skill_folder(path: str) -> str:
    """The folder of the skill that a path lies in, with its slash. Empty if it lies in none."""
    parts = path.split("/", 2) if in_skills(path) else []
    return f"{parts[0]}/{parts[1]}/" if len(parts) == 3 else ""


def is_left_out(name: str) -> bool:
    """Whether a file or folder of this name is no part of a skill."""
    return name.startswith(".") or name in _LEFT_OUT


def check_skill_sizes(sizes: Mapping[str, int], base: str) -> None:
    """Refuse skills that are too large, before any file is read. `base` stands before each path in a problem."""
    files = Counter[str]()
    totals = Counter[str]()
    problems = []
    remedy = "Leave out what an agent does not need, or split the skill."
    for path, size in sizes.items():
        if folder := skill_folder(path):
            files[folder] += 1
            totals[folder] += size
            if size > MAX_SKILL_FILE_BYTES:
                problems.append(Problem(base + path, None, "the file is over the limit of 16 MiB", remedy))
    for folder in files:
        if files[folder] > MAX_SKILL_FILES:
            message = f"the skill is over the limit of {MAX_SKILL_FILES:,} files"
            problems.append(Problem(base + folder, None, message, remedy))
        if totals[folder] > MAX_SKILL_BYTES:
            problems.append(Problem(base + folder, None, "the skill is over the limit of 50 MiB", remedy))
    if problems:
        raise ProblemError(*problems)


def path_fault(path: str) -> str:
    """Why a path cannot be installed on every system. Empty if it can."""
    if len(path) > MAX_PATH_LENGTH:
        return f"the path is over the limit of {MAX_PATH_LENGTH} characters"
    if _NOT_UTF_8.search(path):
        return "the name is not UTF-8"
    for part in path.split("/"):
        if not part or _DEVICE.fullmatch(part) or _FORBIDDEN.search(part):
            return f"Windows refuses the name `{part}`"
    return ""


def lookalikes(paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Pairs of files or folders that are one on macOS and Windows, which ignore letter case."""
    folders = (path[: slash.start()] for path in paths for slash in re.finditer("/|$", path))
    first: dict[str, str] = {}
    for path in dict.fromkeys(folders):
        other = first.setdefault(unicodedata.normalize("NFC", path).casefold(), path)
        if other != path and other.rpartition("/")[0] == path.rpartition("/")[0]:
            yield path, other
