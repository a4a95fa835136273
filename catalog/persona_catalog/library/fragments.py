"""Text that several personas share: `_fragments/<name>.md`, added after each prompt that names it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from persona_catalog.library.document import MAX_FILE_BYTES, decode
from persona_catalog.library.model import Persona
from persona_catalog.problems import Problem, ProblemError, suggest

FRAGMENTS = "_fragments/"
# A small catalog could otherwise fill the memory, with one large fragment in thousands of personas.
MAX_APPENDED = 200 * MAX_FILE_BYTES


def is_fragment(path: str) -> bool:
    """Whether a POSIX path within a catalog lies directly in `_fragments/`."""
    return path.lower().startswith(FRAGMENTS) and path.count("/") == 1


def with_fragments(
    personas: Mapping[str, Persona], files: Mapping[str, bytes], base: str, problems: list[Problem]
) -> Iterator[tuple[str, Persona]]:
    """Each persona with its whole prompt. What is wrong is added to `problems`."""
    texts: dict[str, str] = {}
    for path in filter(is_fragment, files):
        name = PurePosixPath(path).stem.lower()
        if name in texts:
            problems.append(Problem(base + path, 1, f"duplicate fragment `{name}`", "Rename one of the two files."))
        try:
            texts[name] = decode(files[path], base + path).rstrip().lstrip("\n")
        except ProblemError as error:
            texts[name] = ""
            problems += error.problems
    room = MAX_APPENDED
    for name, persona in personas.items():
        parts = [texts[fragment] for fragment in persona.append if texts.get(fragment)]
        faults = [(f"unknown fragment `{each}`", suggest(each, texts)) for each in persona.append if each not in texts]
        size = sum(map(len, parts))
        room -= size
        if parts and (room < 0 or len(persona.body) + size > MAX_FILE_BYTES):
            limit = "200 MiB for the whole catalog" if room < 0 else "1 MiB for a prompt"
            faults = [(f"its fragments pass the limit of {limit}", "Shorten them.")]
            parts = []
        problems += (persona.frontmatter.problem(("append",), *fault) for fault in faults)
        if parts:
            persona = replace(persona, body="\n\n".join([persona.body, *parts]))
        yield name, persona
