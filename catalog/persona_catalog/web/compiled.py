"""Keeps our templates compiled, beside Python's own bytecode. Compiling them is most of a small build."""

import sys
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket, FileSystemBytecodeCache

_HERE = Path(__file__)


class CompiledTemplates(FileSystemBytecodeCache):
    """Jinja's cache in this package's `__pycache__`. It holds nothing of any catalog's."""

    def __init__(self) -> None:
        super().__init__(str(Path(cache_from_source(str(_HERE))).parent), f"%s.{sys.implementation.cache_tag}.jinja")
        # Jinja's options and our filters shape the compiled code too.
        last_change = max(path.stat().st_mtime_ns for path in _HERE.parent.glob("*.py"))
        self._made_by = f"{jinja2.__version__} {last_change}"

    def get_source_checksum(self, source: str) -> str:
        return super().get_source_checksum(f"{self._made_by}\n{source}")

    def dump_bytecode(self, bucket: Bucket) -> None:
        """Store a template. An install that cannot be written compiles it each time."""
        with suppress(OSError):
            Path(self.directory).mkdir(exist_ok=True)
            super().dump_bytecode(bucket)
