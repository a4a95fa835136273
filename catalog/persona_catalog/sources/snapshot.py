"""A commit or a zip: files that are not on disk, read as a catalog or laid out to be read in place."""

import posixpath
import tempfile
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from persona_catalog.files import Executable
from persona_catalog.library.changelog import is_changelog, named_changelog
from persona_catalog.library.document import MAX_FILE_BYTES
from persona_catalog.library.folder import CATALOG_FILE, MAX_FILES, check_limits, check_size, is_catalog_file
from persona_catalog.library.skill_files import MAX_SKILL_FILE_BYTES, in_skills, is_left_out, skill_folder
from persona_catalog.problems import Problem, refusal
from persona_catalog.sources.license_files import is_license_file, labelled
from persona_catalog.sources.own_catalog import catalog_root
from persona_catalog.sources.source import CatalogSource, leaves_folder
from persona_catalog.sources.tree import Tree

_MOST_LINKS_FOLLOWED = 40


class Snapshot(ABC):
    """The files of a commit or a zip. `top` is the folder within it that was named: empty, or ending in a slash."""

    origin: str
    revision: str
    name: str
    top: str
    paths: Collection[str]
    """Its regular files."""
    links: Collection[str] = ()
    submodules: Collection[str] = ()

    @abstractmethod
    def sizes(self, paths: Collection[str]) -> dict[str, int]:
        """The size of each of these files or links."""

    @abstractmethod
    def contents(self, paths: Collection[str]) -> dict[str, bytes]:
        """The bytes of each of these files or links. Call `sizes` first, which fetches them."""

    def read_small(self, paths: Collection[str]) -> dict[str, bytes]:
        """The bytes of those of `paths` that are within the limit for one file."""
        return self.contents([path for path, size in self.sizes(paths).items() if size <= MAX_FILE_BYTES])

    def own_catalog(self) -> CatalogSource | None:
        """The catalog of ours that it holds, if any."""
        root = catalog_root(self.paths, self.read_small, self.origin, self.top)
        return None if root is None else self.catalog_at(root)

    def catalog_at(self, root: str) -> CatalogSource:
        """The catalog in the folder `root`, with a problem for each submodule, bad link and oversized file."""

        def visible(paths: Collection[str]) -> list[str]:
            inside = (path.removeprefix(root) for path in paths if path.startswith(root))
            return [path for path in inside if not _is_hidden(path)]

        faults = dict.fromkeys(visible(self.submodules), "a submodule is not fetched")
        real = {path: root + path for path in visible(self.paths)}
        targets = self._targets([root + path for path in visible(self.links)])
        for path in visible(self.links):
            target = _resolved(root + path, targets)
            within = root + skill_folder(path)
            is_left_out_of_skill = in_skills(path) and _is_hidden(target.removeprefix(root))
            if target in self.paths and target.startswith(within) and not is_left_out_of_skill:
                real[path] = target
            else:
                faults[path] = f"the link leads to no file of the {'skill' if in_skills(path) else 'catalog'}"
        changelog = self._changelog(real)
        real = {path: target for path, target in real.items() if is_catalog_file(path) or path == changelog}
        sizes = self.sizes(set(real.values()))
        check_limits({path: sizes[target] for path, target in real.items()}, self.origin)
        problems = [
            self._problem(path, fault, "Replace it with a copy, or remove it.") for path, fault in faults.items()
        ]
        for path in [path for path in real if sizes[real[path]] > MAX_FILE_BYTES and not skill_folder(path)]:
            problems.append(self._problem(path, "the file is over the limit of 1 MiB", "Shorten it."))
            del real[path]
        contents = self.contents(set(real.values()))
        files = {
            path: contents[target] if skill_folder(path) else bytes(contents[target]) for path, target in real.items()
        }
        return CatalogSource(
            files, self.origin, self.revision, tuple(problems), read_licenses=lambda: self._licenses(root)
        )

    @contextmanager
    def laid_out(self) -> Iterator[Tree]:
        """The files that reading in place may open, in a scratch folder. A link becomes a copy of what it leads to."""
        from persona_catalog.sources.repository.layout import worth_opening

        real = self._through_links()
        wanted = {path: real[path] for path in worth_opening(real, self.top) if not leaves_folder(path)}
        if len(wanted) > MAX_FILES:
            raise refusal(self.origin, f"it is over the limit of {MAX_FILES:,} files", "Name a folder within it.")
        sizes = self.sizes(set(wanted.values()))
        small = {path: target for path, target in wanted.items() if sizes[target] <= MAX_SKILL_FILE_BYTES}
        check_size(sum(sizes[target] for target in small.values()), self.origin)
        with tempfile.TemporaryDirectory(prefix="persona-catalog-", ignore_cleanup_errors=True) as scratch:
            top = Path(scratch).resolve() / self.name
            executables = set()
            (top / self.top).mkdir(parents=True)
            contents = self.contents(set(small.values()))
            for path, target in wanted.items():
                with suppress(OSError):  # a name that this system refuses is then a file that cannot be read
                    _write(top / path, contents.get(target))
                if isinstance(contents.get(target), Executable):
                    executables.add(path.removeprefix(self.top))
            del contents
            listing = {path.removeprefix(self.top) for path in real if path.startswith(self.top)}
            yield Tree(top / self.top, self.origin, self.revision, listing=listing, executables=executables, top=top)

    def _changelog(self, real: Mapping[str, str]) -> str | None:
        """The changelog that the catalog names. `real` has each of its paths, with the file that it leads to."""
        if CATALOG_FILE not in real or not any(map(is_changelog, real)):
            return None
        return named_changelog(self.read_small([real[CATALOG_FILE]]).get(real[CATALOG_FILE], b""))

    def _licenses(self, root: str) -> dict[str, bytes]:
        """The licence texts in the nearest folder that has any, from `root` up."""
        paths = [path for path in self.paths if is_license_file(path) and root.startswith(path[: path.rfind("/") + 1])]
        depth = max((path.count("/") for path in paths), default=0)
        return labelled(self.read_small([path for path in paths if path.count("/") == depth]))

    def _problem(self, path: str, message: str, remedy: str) -> Problem:
        return Problem(f"{self.origin}/{path}", 1, message, remedy)

    def _targets(self, links: Collection[str]) -> dict[str, str]:
        """What each of these links points to."""
        return {path: content.decode(errors="replace") for path, content in self.read_small(links).items()}

    def _through_links(self) -> dict[str, str]:
        """Each path that leads to a file, with that file's own path."""
        real = {path: path for path in self.paths}
        targets = self._targets(self.links)
        in_order = sorted(self.paths)
        for link in targets:
            target = _resolved(link, targets)
            if target in self.paths:
                real[link] = target
            elif target and not link.startswith(f"{target}/") and len(real) < 10 * MAX_FILES:
                below = in_order[bisect_left(in_order, f"{target}/") : bisect_left(in_order, f"{target}0")]
                real |= {link + path.removeprefix(target): path for path in below}
        return real


def _is_hidden(path: str) -> bool:
    return any(map(is_left_out, path.split("/"))) if in_skills(path) else "/." in f"/{path}"


def _resolved(path: str, targets: Mapping[str, str]) -> str:
    """Where a path leads, through the links that `targets` has. Empty if it leaves the snapshot, or loops."""
    for _ in range(_MOST_LINKS_FOLLOWED):
        parts = path.split("/")
        starts = ("/".join(parts[: end + 1]) for end in range(len(parts)))
        link = next((start for start in starts if start in targets), None)
        if link is None:
            return "" if leaves_folder(path) else path
        path = posixpath.normpath(posixpath.join(posixpath.dirname(link), targets[link]) + path.removeprefix(link))
    return ""


def _write(path: Path, content: bytes | None) -> None:
    """Write a file. One that was too large to fetch gets a size for which it is refused."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        if content is None:
            file.truncate(MAX_SKILL_FILE_BYTES + 1)
        else:
            file.write(content)
