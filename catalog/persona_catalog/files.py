"""Reading a file without following a link, and writing one whole or not at all."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_MOST_READ = 16 * 1024 * 1024


class Executable(bytes):
    """The content of a file that has its executable bit set."""


def with_mode(content: bytes, mode: int) -> bytes:
    """The content, marked as `Executable` if a file of this mode is."""
    return Executable(content) if mode & stat.S_IXUSR else content


def mode_of(content: bytes) -> int:
    """The permissions that a file with this content has in an archive."""
    return 0o755 if isinstance(content, Executable) else 0o644


def read_regular(path: Path) -> tuple[bytes | None, str | None]:
    """Return a regular file's content, or else why it cannot be read.

    Both are None if nothing is there. A file over 16 MiB is cut short, since nothing that we write is that large.
    """
    try:
        status = path.lstat()
        if stat.S_ISREG(status.st_mode):
            with path.open("rb") as file:
                # The open file's size: another run may have replaced the path since it was looked at.
                content = file.read(min(os.fstat(file.fileno()).st_size, _MOST_READ) + 1)
                return with_mode(content, status.st_mode), None
    except FileNotFoundError:
        return None, None
    except OSError as error:
        return None, f"cannot be read ({error.strerror})"
    kinds = {stat.S_IFLNK: "is a link", stat.S_IFDIR: "is a folder"}
    return None, kinds.get(stat.S_IFMT(status.st_mode), "is not a regular file")


def replace_file(path: Path, content: bytes, *, spare: Path | None = None, durable: bool = False) -> None:
    """Give `path` this content. A file that is there keeps its mode."""
    with drafted(path, content, spare=spare, durable=durable) as draft:
        draft.replace(path)


def create_file(path: Path, content: bytes) -> None:
    """Write a file that must not exist yet, with any folders that it needs."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with drafted(path, content) as draft:
        if os.path.lexists(path):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(path))
        draft.replace(path)


@contextmanager
def drafted(
    path: Path, content: bytes, *, spare: Path | None = None, durable: bool = False, executable: bool | None = None
) -> Iterator[Path]:
    """Write `content` to a spare file, for the caller to rename to `path`. If it does not, the spare is removed.

    A caller that holds a lock names a fixed `spare`, so that its next run clears away what a kill left.
    `durable` waits for the disk. `executable` sets or clears those bits of the mode.
    """
    spare = spare or path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        try:
            _write(spare, content, durable, 0o777 if executable else 0o666)
            _keep_mode(path, spare, executable)
        except OSError as error:
            error.filename = str(path)  # a full disk's error names no file
            raise
        yield spare
    finally:
        spare.unlink(missing_ok=True)


def _write(spare: Path, content: bytes, durable: bool, mode: int) -> None:
    spare.unlink(missing_ok=True)  # a leftover could be a link, which must not be written through
    with open(spare, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(content)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def _keep_mode(path: Path, spare: Path, executable: bool | None) -> None:
    """Give `spare` the mode of the file at `path`, if there is one, with the executable bits as asked."""
    with suppress(FileNotFoundError, NotADirectoryError):
        status = path.lstat()
        if not stat.S_ISREG(status.st_mode):
            return
        mode = stat.S_IMODE(status.st_mode)
        if executable:
            mode |= (mode & 0o444) >> 2  # whoever may read it may run it
        elif executable is not None:
            mode &= ~0o111
        spare.chmod(mode)
