"""A catalog in a git repository. Objects are read and nothing is checked out, so no hook, filter or submodule runs."""

import io
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from persona_catalog.library.document import MAX_FILE_BYTES
from persona_catalog.library.folder import CATALOG_FILE, check_count, is_catalog_file
from persona_catalog.library.sources.source import (
    CatalogSource,
    catalog_root,
    check_size,
    escapes,
    public_address,
    refusal,
    split_address,
)
from persona_catalog.problems import Problem

PATIENCE_SECONDS = 300

# A git hook sets these, and they would turn our commands on the repository that it runs in.
_OF_ANOTHER_REPOSITORY = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|PREFIX|SHALLOW_FILE|QUARANTINE_PATH|\w*OBJECT_DIRECTOR\w+)"
)
_SETTINGS = (
    *(f"core.hooksPath={os.devnull}", "gc.auto=0", "maintenance.auto=false"),
    *("http.lowSpeedLimit=1", "http.lowSpeedTime=30"),
    "safe.bareRepository=explicit",  # or a change could make the catalog folder a repository, and bring its own base
)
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


def read_repository(address: str, locked: str | None) -> CatalogSource:
    url, ref, below = _parse(address)
    with tempfile.TemporaryDirectory(prefix="persona-catalog-", ignore_cleanup_errors=True) as scratch:
        store, commit = _fetch(Path(scratch), url, locked or ref, address, locked is not None)
        root = catalog_root(_entries(store, commit), address, below)
        files, problems = read_tree(store, f"{commit}:{root}", address)
    return CatalogSource(files, address, commit, tuple(problems))


def run_git(folder: Path, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """The user's own git, with their login. It may ask for one only where someone can answer."""
    environment = {name: value for name, value in os.environ.items() if not _OF_ANOTHER_REPOSITORY.fullmatch(name)}
    environment |= {"GIT_ALLOW_PROTOCOL": "https:ssh:file", "LANGUAGE": "en"}
    environment.setdefault("GIT_TERMINAL_PROMPT", "1" if sys.stderr.isatty() else "0")
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    command = ["git", "-C", str(folder), *settings, *arguments]
    try:
        return subprocess.run(command, input=given, capture_output=True, env=environment, timeout=PATIENCE_SECONDS)
    except FileNotFoundError:
        raise refusal("git", "it is not installed, or not on the PATH", "Install git, or name a folder.") from None
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 1, b"", f"timed out after {PATIENCE_SECONDS} seconds".encode())


def git_output(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    done = run_git(folder, *arguments, given=given)
    if done.returncode:
        raise refusal("git", f"`git {arguments[0]}` failed: {git_said(done)}", "Check the repository, and try again.")
    return done.stdout


def git_said(done: subprocess.CompletedProcess[bytes]) -> str:
    """Its first few lines. The user's own settings may have put a token in a URL there."""
    lines = public_address(done.stderr.decode(errors="replace")).strip().split("\n\n")[0].splitlines()
    return " ".join(line.strip().removeprefix("fatal: ") for line in lines[:4])


def read_tree(repository: Path, tree: str, origin: str) -> tuple[dict[str, bytes], list[Problem]]:
    """The catalog's files in `tree`, and the problems met. A few git calls in all, however many files there are."""
    tree = git_output(repository, "rev-parse", "--verify", "--end-of-options", tree).decode().strip()
    entries = {path: entry for path, entry in _entries(repository, tree).items() if "/." not in f"/{path}"}
    if links := [path for path, entry in entries.items() if entry.mode == "120000"]:
        entries |= _follow(repository, tree, links)
    wanted, problems = {}, []
    for path, entry in entries.items():
        if entry.kind != "blob":
            what = (
                "a submodule is not fetched" if entry.kind == "commit" else "the link leads to no file of the catalog"
            )
            problems.append(Problem(f"{origin}/{path}", 1, what, "Replace it with a copy, or remove it."))
        elif is_catalog_file(path) and int(entry.size) > MAX_FILE_BYTES:
            problems.append(Problem(f"{origin}/{path}", 1, "the file is over the limit of 1 MiB", "Shorten it."))
        elif is_catalog_file(path):
            wanted[path] = entry
    check_count(len(wanted) - (CATALOG_FILE in wanted), origin)
    check_size(sum(int(entry.size) for entry in wanted.values()), origin)
    request = "".join(f"{entry.name}\n" for entry in wanted.values()).encode()
    stream = io.BytesIO(git_output(repository, "cat-file", "--batch=%(objectsize)", "--buffer", given=request))
    return {path: stream.read(int(stream.readline()) + 1)[:-1] for path in wanted}, problems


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
        found[path] = _Entry("", "blob", words[0], words[2]) if is_file else _Entry("", "link", "", "")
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
