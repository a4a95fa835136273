"""Fetching a commit from a git address: its folders first, and then only the files that are asked for."""

import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from persona_catalog.library.addresses import split_address
from persona_catalog.library.fields import slugify
from persona_catalog.library.git import git_output, git_said, run_git
from persona_catalog.problems import refusal
from persona_catalog.sources.commit import Commit
from persona_catalog.sources.source import leaves_folder

MAX_FETCHED_BYTES = 300 * 1024 * 1024

_CHECK_ADDRESS = "Nothing was changed. Check the address and your login."
_RELEASE = re.compile(r"([A-Za-z_/@-]*)([0-9]{1,9}(?:\.[0-9]{1,9})*)")
_NOT_GIVEN = re.compile("couldn't find remote ref|not our ref|unadvertised object")
_OTHER_HASH = re.compile("mismatched algorithms|does not support this repository's object format")
_WANTS_LOGIN = re.compile(
    "Authentication failed|could not read (Username|Password)|Permission denied \\(|error: 40[13]"
)


@contextmanager
def fetched(address: str, locked: str | None) -> Iterator[Commit]:
    """The commit that an address names, or the `locked` one, in a scratch repository."""
    url, ref, below = _parse(address)
    with _unwinding(), tempfile.TemporaryDirectory(prefix="persona-catalog-", ignore_cleanup_errors=True) as scratch:
        remote, commit = _fetch(Path(scratch), url, locked or ref, address, locked is not None)
        name = slugify(unquote(PurePosixPath(url).name).removesuffix(".git")) or "agents"
        yield Commit(remote.store, commit, below, address, name, remote.fetch_files)


@contextmanager
def _unwinding() -> Iterator[None]:
    """Turn a request to stop into an exit, so that git is ended and the scratch folder goes."""
    stops = []
    if threading.current_thread() is threading.main_thread():  # no other may handle a signal
        stops = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
    with ExitStack() as undo:
        for number in stops:
            if signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, lambda number, _: sys.exit(128 + number))
                undo.callback(signal.signal, number, signal.SIG_DFL)
        yield


@dataclass
class _Remote:
    """An address, and the empty repository that it is fetched into."""

    url: str
    origin: str
    store: Path
    refs: tuple[str, ...] = ()
    """The arguments that fetched the commit."""
    has_files: bool = False
    fetched: set[str] = field(default_factory=set)

    def fetch_commit(self, ref: str) -> tuple[subprocess.CompletedProcess[bytes], str]:
        """Fetch `ref`, without its files if the server allows. Returns git's answer, and the result's name."""
        done = self._fetch_refs("--depth=1", "--", "origin", ref)
        said = git_said(done)
        # A short commit id, or one that the server will not give out alone, has to be looked for in the whole history.
        needs_history = "dumb http" in said or (_NOT_GIVEN.search(said) and re.fullmatch("[0-9a-fA-F]{7,}", ref))
        if not done.returncode or not needs_history:
            return done, "FETCH_HEAD"
        if ref == "HEAD":
            return self._fetch_refs("--", "origin", "+HEAD:refs/heads/HEAD"), "FETCH_HEAD"
        return self._fetch_refs("--", "origin", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"), ref

    def fetch_files(self, objects: Collection[str]) -> None:
        """Fetch these files' contents. A server that gives out no single file has to send them all."""
        wanted = sorted(set(objects) - self.fetched)
        if self.has_files or not wanted:
            return
        self.fetched.update(wanted)
        request = "".join(f"{name}\n" for name in wanted).encode()
        done = self._run("--filter=blob:none", "--no-write-fetch-head", "--stdin", "origin", given=request)
        if done.returncode:
            done = self._run("--no-filter", "--refetch", *self.refs)
            self.has_files = True
        if done.returncode:
            raise refusal(self.origin, f"it cannot be reached: {git_said(done)}", _CHECK_ADDRESS)

    def _fetch_refs(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        self.refs = arguments
        done = self._run("--filter=blob:none", *arguments)
        self.has_files = b"filtering not recognized" in done.stderr
        done.stderr = re.sub(rb"(?m)^warning: filtering not recognized.*\n", b"", done.stderr)
        return done

    def _run(self, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Run `git fetch`, and stop it if the repository passes the limit of size."""
        # The address is in no config file, so git cannot go back to it for a file by itself.
        settings = [f"remote.origin.url={self.url}", "fetch.negotiationAlgorithm=noop"]
        settings += ["fetch.unpackLimit=1", "core.bigFileThreshold=4m"]  # or a large file is held in memory
        if self.url.startswith("file:"):  # here the server is ours to set up
            allowed = "-c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true"
            settings.append(f"remote.origin.uploadpack=git {allowed} -c core.bigFileThreshold=4m upload-pack")
        # Without --update-head-ok, git refuses a branch that has the name of the empty store's own.
        fetch = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--update-head-ok")
        options = (word for setting in settings for word in ("-c", setting))
        done = run_git(self.store, *options, *fetch, *arguments, given=given, meanwhile=self._check_size)
        self._check_size()
        return done

    def _check_size(self) -> None:
        size = 0
        for pack in (self.store / ".git/objects/pack").glob("*"):
            with suppress(OSError):  # git has just renamed it
                size += pack.stat().st_size
        if size > MAX_FETCHED_BYTES:
            remedy = "Nothing was changed. Clone it yourself, and name that folder."
            raise refusal(self.origin, "fetching it passes the limit of 300 MiB", remedy)


def _parse(address: str) -> tuple[str, str, str]:
    """The URL, the ref and the folder of `git+URL[@REF][#subdirectory=PATH]`.

    Each is checked, so that git cannot take it for an option.
    """
    parts = split_address(address[len("git+") :])
    if parts.password is not None or parts.query or (parts.username is not None and parts.scheme != "ssh"):
        remedy = "Take it out. Git uses your own login: an SSH key, a credential helper or ~/.netrc."
        raise refusal("--catalog", "an address may not hold a user name, password or query", remedy)
    path, at, ref = parts.path.rpartition("@") if "@" in parts.path else (parts.path, "", "HEAD")
    ref = unquote(ref)
    below = unquote(parts.fragment).removeprefix("subdirectory=")
    if not re.fullmatch(r"(\w[\w.+-]*@)?(\w[\w.-]*|\[[\da-fA-F:]+\])(:\d+)?|", parts.netloc) or path[:1] != "/":
        raise refusal(address, "the host or the path is not valid", "Write it as git+SCHEME://HOST/PATH.")
    if not re.fullmatch(r"\w[\w.+/@#=,-]*", ref) or ".." in ref:
        raise refusal(address, f"`{at}{ref}` is not a branch, tag or commit", "Name one after the @, or drop the @.")
    if parts.fragment and (not parts.fragment.startswith("subdirectory=") or leaves_folder(below)):
        remedy = "Write #subdirectory=PATH, with a path inside the repository, after any @REF."
        raise refusal(address, f"`#{parts.fragment}` does not name a folder of the repository", remedy)
    folders = [name for name in below.split("/") if name not in ("", ".")]
    return f"{parts.scheme}://{parts.netloc}{path}", ref, "".join(f"{name}/" for name in folders)


def _fetch(scratch: Path, url: str, ref: str, origin: str, is_locked: bool) -> tuple[_Remote, str]:
    """A new repository in `scratch` that holds `ref`, and the commit that `ref` names."""
    # Git fetches only between repositories of one hash. Asking for the source's first would cost everyone a login.
    for algorithm in ("sha1", "sha256"):
        git_output(scratch, "init", "--quiet", "--template=", f"--object-format={algorithm}", algorithm)
        remote = _Remote(url, origin, scratch / algorithm)
        done, name = remote.fetch_commit(ref)
        if not done.returncode or not _OTHER_HASH.search(done.stderr.decode(errors="replace")):
            break
    said = git_said(done)
    if done.returncode and _WANTS_LOGIN.search(said):
        remedy = f"Nothing was changed. Log in so that `git ls-remote {url}` works, then try again."
        raise refusal(origin, f"the repository wants a login: {said}", remedy)
    if done.returncode and not _NOT_GIVEN.search(said):
        raise refusal(origin, f"it cannot be reached: {said}", _CHECK_ADDRESS)
    found = run_git(remote.store, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")
    if not done.returncode and not found.returncode:
        return remote, found.stdout.decode().strip()
    if is_locked:
        remedy = "Nothing was changed. Run `persona-catalog sync --upgrade` to move to what it has now."
        raise refusal(origin, f"it no longer has what the lock names: commit {ref[:12]}", remedy)
    raise refusal(origin, f"it has no branch, tag or commit `{ref}`", "Check the spelling, and that it was pushed.")


def newer_tag(address: str) -> str | None:
    """The highest release above the tag that an address pins, among those named like it. None if git cannot tell."""
    url, ref, _ = _parse(address)
    pinned = _RELEASE.fullmatch(ref)
    if not pinned or re.fullmatch("[0-9a-f]{7,}", ref):
        return None
    with tempfile.TemporaryDirectory(prefix="persona-catalog-") as empty:
        listing = run_git(Path(empty), "ls-remote", "--tags", "--refs", "--", url).stdout.decode(errors="replace")
    tags = (_RELEASE.fullmatch(line.partition("refs/tags/")[2]) for line in listing.splitlines())
    numbers = {tag[0]: _numbers(tag[2]) for tag in tags if tag and tag[1] == pinned[1]}
    if ref not in numbers:
        return None
    # A tag such as `v2` follows each `v2.x`, so only a higher first number is newer.
    current = numbers[ref]
    newer = [tag for tag in numbers if numbers[tag][: len(current)] > current]
    return max(newer, key=numbers.__getitem__, default=None)


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))
