"""A catalog's `CHANGELOG.md`, which is part of it only if `catalog.yml` names it."""

from collections.abc import Mapping

from persona_catalog.library.document import Document, InvalidError, decode
from persona_catalog.library.fields import raw_keys
from persona_catalog.library.yaml_text import parse_yaml
from persona_catalog.problems import Problem, ProblemError


def is_changelog(path: str) -> bool:
    """Whether a path within a catalog is one that `changelog` may name."""
    return path.lower() == "changelog.md"


def check_changelog_name(name: str) -> str:
    """Refuse any other name, since a catalog's other Markdown files are read as items."""
    if not is_changelog(name):
        raise InvalidError((f"`{name}` cannot be the changelog", "Name CHANGELOG.md, and keep it beside catalog.yml."))
    return name


def named_changelog(settings: bytes) -> str | None:
    """The changelog that a `catalog.yml` names. A fault in that file is reported when the catalog is read."""
    if b"changelog" not in settings.lower():
        return None
    try:
        name = raw_keys(parse_yaml(decode(settings, ""), "").data).get("changelog")
    except ProblemError:
        return None
    return name.strip() if isinstance(name, str) and is_changelog(name.strip()) else None


def read_changelog(
    name: str | None, files: Mapping[str, bytes], settings: Document, base: str, problems: list[Problem]
) -> str:
    """The text of the changelog, or nothing if none is named. What is wrong is added to `problems`."""
    if name is None:
        return ""
    if name not in files:
        remedy = "Put it beside catalog.yml, under exactly that name, or remove `changelog`."
        problems.append(settings.problem(("changelog",), f"the changelog `{name}` is missing", remedy))
        return ""
    try:
        return decode(files[name], base + name)
    except ProblemError as error:
        problems += error.problems
        return ""
