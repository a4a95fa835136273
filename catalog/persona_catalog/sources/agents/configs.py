"""Opening a host's config, and the files that it names. Each host's own reader says what the keys mean."""

import os
from functools import cache, lru_cache
from pathlib import Path

from persona_catalog.config.jsonc import parse_foreign_jsonc
from persona_catalog.hosts.agent_files import Keys
from persona_catalog.library.document import decode
from persona_catalog.library.folder import read_limited
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.sources.agents.frontmatter import read_toml
from persona_catalog.sources.tree import Tree


def read_text(path: Path) -> str:
    """A file's text. Raises `ProblemError` if it is missing, too large or not UTF-8."""
    if not path.is_file():
        raise ProblemError(Problem(str(path), None, f"{path.name} is missing, or is not a file", "Check the path."))
    return decode(read_limited(path), str(path))


class ConfigFiles:
    """Opens the files of one source for a host's config reader. It is a `hosts.agent_files.Files`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._tree_of = cache(Tree.of_folder)

    def text(self, path: Path) -> str:
        """A file's text."""
        return read_text(path)

    def config(self, path: Path) -> Keys:
        """The keys of a TOML or JSON config."""
        try:
            return _parsed(read_text(path), path.suffix)
        except ProblemError as error:
            # The fault may be reported for an agent's file, so it says whose line is meant.
            first = error.problems[0]
            place = f"{path.name}, line {first.line}" if first.line else path.name
            raise ProblemError(Problem(first.path, None, f"{place}: {first.message}", first.remedy)) from None

    def may_publish(self, file: Path, project: Path) -> bool:
        """Whether a file exists, and git ignores neither its path nor what a link there leads to."""
        if not file.is_file():
            return False
        unlinked = _real(file.parent) / file.name
        return all(self._has(path, project) for path in (Path(os.path.normpath(file)), unlinked, _real(file)))

    def named(self, file: Path, project: Path, suffixes: tuple[str, ...]) -> Path:
        """Return a file that a config names. Refuse it if it is outside the project, of another type or ignored."""
        real = _real(file)
        if not real.is_relative_to(_real(project)) or real.suffix.lower() not in suffixes or "~" in file.parts:
            message = f"it names {file.name}, which is not a {' or '.join(suffixes)} file inside the project"
            remedy = "Move the file into the project, or write its text in place."
            raise ProblemError(Problem("", None, message, remedy))
        if file.is_file() and not self.may_publish(file, project):
            remedy = "Add the file to git if it may be published, or write its text in place."
            raise ProblemError(Problem("", None, f"it names {file.name}, which git ignores", remedy))
        return file

    def _has(self, file: Path, project: Path) -> bool:
        """Whether the source has a file. For one outside it, the project answers, or else their repository."""
        for tree in (self._tree, self._tree_of(project), self._tree_of(self._tree.top or project)):
            for root in (tree.root, _real(tree.root)):
                if file.is_relative_to(root):
                    return tree.has(file.relative_to(root).as_posix())
        return self._tree.follows_links


@lru_cache(maxsize=8)
def _parsed(text: str, suffix: str) -> Keys:
    """A config's keys. They are cached, since each of a project's agents asks for them."""
    keys = read_toml(text, "") if suffix == ".toml" else parse_foreign_jsonc(text, "")
    return keys if isinstance(keys, dict) else {}


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
