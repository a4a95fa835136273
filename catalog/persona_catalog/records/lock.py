"""`persona-catalog.lock`: the revision of each source that a project uses."""

import json
from importlib import metadata
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from persona_catalog.files import read_regular, replace_file
from persona_catalog.library.document import decode
from persona_catalog.problems import ProblemError, refusal

LOCK_FILE = "persona-catalog.lock"

_RESTORE_IT = "Nothing was changed. Restore it, or delete it and run `sync` to pin what each source has now."
_STORED = ConfigDict(frozen=True, defer_build=True)


class Pin(BaseModel):
    """One source of a project, with its revision: a repository's commit, or the SHA-256 of any other source."""

    model_config = _STORED

    catalog: str
    prefix: str
    commit: str | None = Field(default=None, pattern="^[0-9a-f]{40}([0-9a-f]{24})?$")
    sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")

    @property
    def revision(self) -> str:
        """The commit or the SHA-256, whichever it has."""
        return self.commit or self.sha256 or ""


class Lock(BaseModel):
    """The content of the lock file. `tool` is the version of persona-catalog that wrote it."""

    model_config = _STORED

    version: Literal[1] = Field(default=1, alias="schema")
    tool: str = Field(default_factory=lambda: metadata.version("persona-catalog"))
    sources: tuple[Pin, ...]


def read_lock(root: Path) -> Lock | None:
    """The project's lock, or None if it has none. Raises ProblemError if it cannot be used."""
    path = root / LOCK_FILE
    content, fault = read_regular(path)
    if fault:
        raise _unusable(path, fault)
    if content is None:
        return None
    try:
        lock = Lock.model_validate_json(decode(content, str(path)))
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("schema",):
            raise _unusable(
                path, "has a `schema` that this version does not know", "Upgrade persona-catalog."
            ) from None
        if b"\n<<<<<<<" in content:
            raise _unusable(path, "has a merge conflict", "Keep either side, then run `sync --upgrade`.") from None
        where = ".".join(map(str, first["loc"])) or "the file"
        raise _unusable(path, f"is invalid: {where}: {first['msg']}") from None
    if not all(pin.revision for pin in lock.sources):
        raise _unusable(path, "has a source with no `commit` or `sha256`")
    return lock


def _unusable(path: Path, fault: str, remedy: str = _RESTORE_IT) -> ProblemError:
    return refusal(str(path), f"the lock {fault}", remedy)


def write_lock(root: Path, lock: Lock) -> None:
    """Write the project's lock. The caller holds the folders' locks, so the spare file has a fixed name."""
    content = json.dumps(lock.model_dump(by_alias=True, exclude_none=True), indent=2).encode() + b"\n"
    replace_file(root / LOCK_FILE, content, spare=root / f".{LOCK_FILE}.tmp")
