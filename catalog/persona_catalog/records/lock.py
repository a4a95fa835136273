"""`persona-catalog.lock`: the revision of each source that a project uses."""

import json
from importlib import metadata
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from persona_catalog.files import read_regular, replace_file
from persona_catalog.library.document import decode
from persona_catalog.problems import Problem, ProblemError

LOCK_FILE = "persona-catalog.lock"

_STORED = ConfigDict(frozen=True, defer_build=True)


class Pin(BaseModel):
    """One source, at a repository's commit or the SHA-256 of anything else."""

    model_config = _STORED

    catalog: str
    prefix: str
    commit: str | None = Field(default=None, pattern="^[0-9a-f]{40}([0-9a-f]{24})?$")
    sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")

    @property
    def revision(self) -> str:
        return self.commit or self.sha256 or ""


class Lock(BaseModel):
    model_config = _STORED

    version: Literal[1] = Field(default=1, alias="schema")
    tool: str = Field(default_factory=lambda: metadata.version("persona-catalog"))
    sources: tuple[Pin, ...]


def read_lock(root: Path) -> Lock | None:
    content, fault = read_regular(path := root / LOCK_FILE)
    if content is None and not fault:
        return None
    remedy = "Nothing was changed. Restore it, or delete it and run `sync` to pin what each source has now."
    try:
        lock = Lock.model_validate_json(decode(content or b"", str(path)))
        if all(pin.revision for pin in lock.sources):
            return lock
        fault = "has a source with no `commit` or `sha256`"
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("schema",):
            fault, remedy = "has a `schema` that this version does not know", "Upgrade persona-catalog."
        elif b"\n<<<<<<<" in (content or b""):
            fault, remedy = "has a merge conflict", "Keep either side, then run `sync --upgrade`."
        fault = fault or f"is invalid: {'.'.join(map(str, first['loc'])) or 'the file'}: {first['msg']}"
    raise ProblemError(Problem(str(path), None, f"the lock {fault}", remedy))


def write_lock(root: Path, lock: Lock) -> None:
    content = json.dumps(lock.model_dump(by_alias=True, exclude_none=True), indent=2).encode() + b"\n"
    replace_file(root / LOCK_FILE, content, spare=root / f".{LOCK_FILE}.tmp")
