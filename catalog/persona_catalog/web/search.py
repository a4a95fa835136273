"""The full-text index. Pagefind reads bare copies of the pages' text, so it can run while they are being drawn."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup
from pagefind_bin import get_executable  # type: ignore[import-untyped]

from persona_catalog.problems import Problem, ProblemError
from persona_catalog.web.output import list_files, write_files

_DOCUMENT = Markup('<html lang="en"><body><h1>{}</h1>{}</body></html>')
# Pagefind also writes its own search widgets, which the site does not use.
_NEEDED = ("fragment/", "index/", "pagefind.", "pagefind-entry.json", "pagefind-worker.js", "wasm.")


class Searchable(NamedTuple):
    path: str
    title: str
    content: str
    """Plain text, or `Markup`."""


@contextmanager
def indexing(pages: Iterable[Searchable]) -> Iterator[Callable[[], Iterator[tuple[str, bytes]]]]:
    """Start the indexer. The function that this yields waits for it, and gives the files of `pagefind/`."""
    with tempfile.TemporaryDirectory(prefix="persona-catalog-") as work:
        source, index = Path(work, "source"), Path(work, "index")
        write_files(source, ((page.path, _DOCUMENT.format(page.title, page.content).encode()) for page in pages))
        command = [get_executable(), "--silent", "--site", source, "--output-path", index]
        # In the work folder and without its variables, so that no Pagefind settings of the user's apply.
        env = {name: value for name, value in os.environ.items() if not name.startswith("PAGEFIND_")}
        with subprocess.Popen(command, cwd=work, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:

            def finish() -> Iterator[tuple[str, bytes]]:
                said = process.communicate()[0].decode(errors="replace").strip()
                if process.returncode:
                    raise ProblemError(Problem("pagefind", None, f"indexing failed: {said}", "Run the build again."))
                for name in list_files(index):
                    if name.startswith(_NEEDED):
                        yield f"pagefind/{name}", (index / name).read_bytes()

            try:
                yield finish
            finally:
                process.kill()
