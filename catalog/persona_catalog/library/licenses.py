"""The licence texts that travel with a catalog's items: `_licenses/<name>.txt`."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from persona_catalog.library.document import decode
from persona_catalog.library.fields import slugify
from persona_catalog.problems import Problem, ProblemError

LICENSES = "_licenses/"


def is_license(path: str) -> bool:
    """Whether a POSIX path within a catalog lies directly in `_licenses/`."""
    return path.lower().startswith(LICENSES) and path.count("/") == 1


def read_licenses(files: Mapping[str, bytes], base: str, problems: list[Problem]) -> dict[str, str]:
    """Each text by a plain form of its file's stem. What is wrong is added to `problems`."""
    texts: dict[str, str] = {}
    for path in filter(is_license, files):
        name = slugify(PurePosixPath(path).stem) or "license"
        if name in texts:
            problems.append(Problem(base + path, 1, f"duplicate licence `{name}`", "Rename one of the two files."))
        try:
            texts[name] = decode(files[path], base + path)
        except ProblemError as error:
            problems += error.problems
    return texts
