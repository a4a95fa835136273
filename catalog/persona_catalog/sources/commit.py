"""The files of a git commit. Objects are read and nothing is checked out, so no hook, filter or submodule runs."""

import io
from collections.abc import Callable, Collection
from pathlib import Path

from persona_catalog.files import with_mode
from persona_catalog.library.git import git_output
from persona_catalog.sources.snapshot import Snapshot

_LINK = 0o120000
_SUBMODULE = 0o160000


class Commit(Snapshot):
    """The files of a commit, read in a few git calls however many there are. `fetch` brings missing objects."""

    def __init__(
        self,
        repository: Path,
        revision: str,
        top: str,
        origin: str,
        name: str,
        fetch: Callable[[Collection[str]], None] = lambda objects: None,
    ) -> None:
        self.revision = revision
        self.top = top
        self.origin = origin
        self.name = name
        self._repository = repository
        self._fetch = fetch
        listing = git_output(repository, "ls-tree", "-r", "-z", "--full-tree", revision).decode(errors="replace")
        rows = (row.split("\t", 1) for row in listing.split("\0")[:-1])
        facts = {path: about.split() for about, path in rows}
        self._modes = {path: int(mode, 8) for path, (mode, _, _) in facts.items()}
        self._objects = {path: name for path, (_, _, name) in facts.items()}
        self.links = {path for path, mode in self._modes.items() if mode == _LINK}
        self.submodules = {path for path, mode in self._modes.items() if mode == _SUBMODULE}
        self.paths = self._modes.keys() - self.links - self.submodules

    def sizes(self, paths: Collection[str]) -> dict[str, int]:
        self._fetch([self._objects[path] for path in paths])
        return dict(zip(paths, map(int, self._ask("--batch-check", paths).split()), strict=True))

    def contents(self, paths: Collection[str]) -> dict[str, bytes]:
        stream = io.BytesIO(self._ask("--batch", paths))
        files = {}
        for path in paths:
            size = int(stream.readline())
            files[path] = with_mode(stream.read(size), self._modes[path])
            stream.read(1)  # the line feed that git adds
        return files

    def _ask(self, question: str, paths: Collection[str]) -> bytes:
        """The output of `git cat-file` for these files, in the mode that `question` names."""
        request = "".join(f"{self._objects[path]}\n" for path in paths).encode()
        arguments = ("cat-file", f"{question}=%(objectsize)", "--buffer")
        return git_output(self._repository, *arguments, given=request) if paths else b""
