"""A catalog in a git repository. Objects are read and nothing is checked out, so no hook, filter or submodule runs."""

import io
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from persona_catalog.files import with_mode
from persona_catalog.library.addresses import split_address
from persona_catalog.library.document import MAX_FILE_BYTES
from persona_catalog.library.folder import check_limits, is_catalog_file
from persona_catalog.library.git import git_output, git_said, run_git
from persona_catalog.library.skill_files import in_skills, is_left_out, skill_folder
from persona_catalog.library.sources.source import CatalogSource, catalog_root, escapes
from persona_catalog.problems import Problem, refusal

_NOT_GIVEN = re.compile("couldn't find remote ref|not our ref|unadvertised object")
_OTHER_HASH = re.compile("mismatched algorithms|does not support this repository's object format")
_WANTS_LOGIN = re.compile(
    "Authentication failed|could not read (Username|Password)|Permission denied \\(|error: 40[13]"
)


class _Entry(NamedTuple):
    mode: str
    kind: str
    name: str
    size: str


_NO_FILE = _Entry("", "link", "", "")


def read_repository(address: str, locked: str | None) -> CatalogSource:
    url, ref, below = _parse(address)
    with tempfile.TemporaryDirectory(prefix="persona-catalog-", ignore_cleanup_errors=True) as scratch:
        store, commit = _fetch(Path(scratch), url, locked or ref, address, locked is not None)
        root = catalog_root(_entries(store, commit), address, below)
        files, problems = read_tree(store, f"{commit}:{root}", address)
    return CatalogSource(files, address, commit, tuple(problems))


def read_tree(repository: Path, tree: str, origin: str) -> tuple[dict[str, bytes], list[Problem]]:
    """The catalog's files in `tree`, and the problems met. A few git calls in all, however many files there are."""
    tree = git_output(repository, "rev-parse", "--verify", "--end-of-options", tree).decode().strip()
    entries = {path: entry for path, entry in _entries(repository, tree).items() if _is_visible(path)}
    if links := [path for path, entry in entries.items() if entry.mode == "120000"]:
        entries |= _within_skills(_follow(repository, tree, links), entries)
    wanted, problems = {}, []
    for path, entry in entries.items():
        if entry.kind != "blob":
            what = f"the link leads to no file of the {'skill' if in_skills(path) else 'catalog'}"
            what = "a submodule is not fetched" if entry.kind == "commit" else what
            problems.append(Problem(f"{origin}/{path}", 1, what, "Replace it with a copy, or remove it."))
        elif is_catalog_file(path) and int(entry.size) > MAX_FILE_BYTES and not skill_folder(path):
            problems.append(Problem(f"{origin}/{path}", 1, "the file is over the limit of 1 MiB", "Shorten it."))
        elif is_catalog_file(path):
            wanted[path] = entry
    check_limits({path: int(entry.size) for path, entry in wanted.items()}, origin)
    request = "".join(f"{entry.name}\n" for entry in wanted.values()).encode()
    stream = io.BytesIO(git_output(repository, "cat-file", "--batch=%(objectsize)", "--buffer", given=request))
    files = {}
    for path, entry in wanted.items():
        content = stream.read(int(stream.readline()) + 1)[:-1]
        files[path] = with_mode(content, int(entry.mode, 8)) if skill_folder(path) else content
    return files, problems


def _is_visible(path: str) -> bool:
    return not any(map(is_left_out, path.split("/"))) if in_skills(path) else "/." not in f"/{path}"


def _within_skills(followed: dict[str, _Entry], entries: dict[str, _Entry]) -> dict[str, _Entry]:
    """What links lead to. One in a skill must lead to a file of that skill."""
    own = {(skill_folder(path), entry.name): entry for path, entry in entries.items() if entry.mode != "120000"}
    return {
        path: own.get((skill_folder(path), entry.name), _NO_FILE) if skill_folder(path) else entry
        for path, entry in followed.items()
    }


def _entries(repository: Path, tree: str) -> dict[str, _Entry]:
    listing = git_output(repository, "ls-tree", "-r", "-z", "-l", "--full-tree", tree).decode(errors="replace")
    rows = (row.split("\t", 1) for row in listing.split("\0")[:-1])
    return {path: _Entry(*facts.split()) for facts, path in rows if "\n" not in path}


def _follow(repository: Path, tree: str, links: list[str]) -> dict[str, _Entry]:
    """What each link leads to within `tree`."""
    request = "".join(f"{tree}:{path}\n" for path in links).encode()
    stream = io.BytesIO(git_output(repository, "cat-file", "--batch-check", "--follow-symlinks", given=request))
    found = {}
    for path in links:
        words = stream.readline().decode(errors="replace").split()
        if words[-1].isdigit() and len(words) == 2:  # a link out, a loop or a dead end, and then its text
            stream.read(int(words[1]) + 1)
        is_file = len(words) == 3 and words[1] == "blob"
        found[path] = _Entry("", "blob", words[0], words[2]) if is_file else _NO_FILE
    return found


def _parse(address: str) -> tuple[str, str, str]:
    """The URL, the ref and the folder of `git+URL[@REF][#subdirectory=PATH]`. Git could take none as an option."""
    parts = split_address(address[len("git+") :])
    if parts.password is not None or parts.query or (parts.username is not None and parts.scheme != "ssh"):
        remedy = "Take it out. Git uses your own login: an SSH key, a credential helper or ~/.netrc."
        raise refusal("--catalog", "an address may not hold a user name, password or query", remedy)
    path, at, ref = parts.path.rpartition("@") if "@" in parts.path else (parts.path, "", "HEAD")
    ref, below = unquote(ref), unquote(parts.fragment).removeprefix("subdirectory=")
    if not re.fullmatch(r"(\w[\w.+-]*@)?(\w[\w.-]*|\[[\da-fA-F:]+\])(:\d+)?|", parts.netloc) or path[:1] != "/":
        raise refusal(address, "the host or the path is not valid", "Write it as git+SCHEME://HOST/PATH.")
    if not re.fullmatch(r"\w[\w.+/@#=,-]*", ref) or ".." in ref:
        raise refusal(address, f"`{at}{ref}` is not a branch, tag or commit", "Name one after the @, or drop the @.")
    if parts.fragment and (not parts.fragment.startswith("subdirectory=") or escapes(below)):
        remedy = "Write #subdirectory=PATH, with a path inside the repository, after any @REF."
        raise refusal(address, f"`#{parts.fragment}` does not name a folder of the repository", remedy)
    folders = [name for name in below.split("/") if name not in ("", ".")]
    return f"{parts.scheme}://{parts.netloc}{path}", ref, "".join(f"{name}/" for name in folders)


def _fetch(scratch: Path, url: str, ref: str, origin: str, is_locked: bool) -> tuple[Path, str]:
    """A new repository in `scratch` that holds `ref`, and the commit that `ref` names."""
    # Git fetches only between repositories of one hash. Asking for the source's first would cost everyone a login.
    for algorithm in ("sha1", "sha256"):
        git_output(scratch, "init", "--quiet", "--template=", f"--object-format={algorithm}", algorithm)
        store = scratch / algorithm
        done, name = _fetch_into(store, url, ref)
        if not done.returncode or not _OTHER_HASH.search(done.stderr.decode(errors="replace")):
            break
    said = git_said(done)
    if done.returncode and _WANTS_LOGIN.search(said):
        remedy = f"Nothing was changed. Log in so that `git ls-remote {url}` works, then try again."
        raise refusal(origin, f"the repository wants a login: {said}", remedy)
    if done.returncode and not _NOT_GIVEN.search(said):
        raise refusal(origin, f"it cannot be reached: {said}", "Nothing was changed. Check the address and your login.")
    found = run_git(store, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")
    if not done.returncode and not found.returncode:
        return store, found.stdout.decode().strip()
    if is_locked:
        remedy = "Nothing was changed. Run `persona-catalog sync --upgrade` to move to what it has now."
        raise refusal(origin, f"it no longer has what the lock names: commit {ref[:12]}", remedy)
    raise refusal(origin, f"it has no branch, tag or commit `{ref}`", "Check the spelling, and that it was pushed.")


def _fetch_into(store: Path, url: str, ref: str) -> tuple[subprocess.CompletedProcess[bytes], str]:
    """Fetch `ref`, and return git's answer and what `store` calls the result."""
    # Without --update-head-ok, git refuses a branch that has the name of the empty store's own.
    fetch = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--update-head-ok")
    done = run_git(store, *fetch, "--depth=1", "--", url, ref)
    said = git_said(done)
    # A short commit id, or one that the server will not give out alone, has to be looked for in the whole history.
    needs_history = "dumb http" in said or (_NOT_GIVEN.search(said) and re.fullmatch("[0-9a-fA-F]{7,}", ref))
    if not done.returncode or not needs_history:
        return done, "FETCH_HEAD"
    if ref == "HEAD":
        return run_git(store, *fetch, "--", url, "+HEAD:refs/heads/HEAD"), "FETCH_HEAD"
    return run_git(store, *fetch, "--", url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"), ref
