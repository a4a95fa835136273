"""The full-text index. Pagefind reads bare copies of the pages' text, so it can run while they are being drawn."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from markupsafe import escape
from pagefind_bin import get_executable  # type: ignore[import-untyped]

from persona_catalog.library.command import Command
from persona_catalog.library.hidden import spell_out
from persona_catalog.library.model import Persona
from persona_catalog.library.prompt import Prompt
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.publish.output import write_files
from persona_catalog.web.search_text import item_text, without_marks
from persona_catalog.web.spellings import CODE_SIGN, GAP, SPELLINGS, UNSPACED, part_code, respell

# Pagefind takes about 0.4 MiB of memory for each page, so a large site is indexed in parts that the browser merges.
PAGES_PER_PART = 2500

# The code for "no language". In English, Pagefind would keep only stems, and "accessibility" would be "access".
_LANGUAGE = "zxx"
_TITLE = re.compile(r"<h1\b.*?</h1>", re.DOTALL)
_CELL_END = re.compile("</t[dh]>")
# Pagefind also writes its own search widgets, which the site does not use.
_NEEDED = ("pagefind-entry.json", "pagefind-worker.js")


class Searchable(NamedTuple):
    """What the index holds of one page."""

    path: str
    title: str
    content: str
    """Plain text, or `Markup`."""
    filters: tuple[str, ...] = ()
    """Each is `key:value`. finder.js ranks by them."""
    summary: str = ""
    """Plain text that stands before the content, and whose words count for more."""

    @property
    def file(self) -> str:
        """The copy's path, which finder.js turns back. A folder for each page would cost more than its file."""
        return re.sub(r"/index\.html$", ".folder.html", self.path)

    def document(self) -> bytes:
        filters = "".join(f'<i data-pagefind-filter="{escape(each)}"></i>' for each in self.filters)
        content = _CELL_END.sub(r" · \g<0>", _TITLE.sub("", str(escape(self.content)), count=1))
        summary = f'<div data-pagefind-weight="3">{escape(self.summary)}</div>' if self.summary else ""
        text = respell(spell_out(f"<h1>{escape(self.title)}</h1>{summary}{content}"))
        return f'<html lang="{_LANGUAGE}"><body>{text}{spell_out(filters)}</body></html>'.encode()


def searchable_item(path: str, title: str, entry: Prompt, exported: str, is_curated: bool) -> Searchable:
    """What the index holds of a persona, a command or a skill."""
    names = (entry.name, exported, *([entry.typed] if isinstance(entry, Command) and entry.typed else []))
    filters = tuple(f"name:{name}" for name in names)
    if isinstance(entry, Persona) and not entry.included:
        filters += ("status:excluded",)
    elif entry.deprecated:
        filters += ("status:deprecated",)
    return Searchable(path, title, part_code(item_text(entry, is_curated)), filters, without_marks(entry.description))


@contextmanager
def indexing(pages: Sequence[Searchable], folder: Path) -> Iterator[list[Future[None]]]:
    """Start writing `pagefind/` in `folder`. The caller waits for the result of each part that this yields."""
    starts = range(0, len(pages), PAGES_PER_PART)
    parts = {f"{start}/" if start else "": pages[start : start + PAGES_PER_PART] for start in starts}
    respelling = {"spellings": SPELLINGS, "unspaced": UNSPACED, "codeSign": CODE_SIGN, "gap": GAP}
    settings = {"parts": list(parts)[1:], **respelling}
    write_files(folder, [("pagefind/settings.json", json.dumps(settings).encode())])
    with tempfile.TemporaryDirectory(prefix="persona-catalog-") as work:
        pool, running = ThreadPoolExecutor(1), []
        try:
            for number, (name, part) in enumerate(parts.items()):
                source = Path(work, str(number))
                write_files(source, ((page.file, page.document()) for page in part))
                running.append(pool.submit(_index, source, folder / "pagefind" / name))
            yield running
        finally:
            pool.shutdown(cancel_futures=True)


def _index(source: Path, folder: Path) -> None:
    """Run Pagefind on the copies in `source`, and keep only the files that the site uses."""
    command = [get_executable(), "--silent", "--site", source, "--output-path", folder]
    # Away from the working folder and without its variables, so that no Pagefind settings of the user's apply.
    env = {name: value for name, value in os.environ.items() if not name.startswith("PAGEFIND_")}
    done = subprocess.run(command, cwd=source, env=env, capture_output=True, text=True, errors="replace")
    if done.returncode:
        message = f"indexing failed with exit code {done.returncode}: {done.stderr.strip()}"
        raise ProblemError(Problem("pagefind", None, message, "Check the free memory, then build again."))
    for path in folder.glob("pagefind-*"):
        if path.name not in _NEEDED:
            path.unlink()
    # Pagefind passes over a piece of the index that fails to load, which would read as "no results".
    for script in folder.glob("*.js"):
        script.write_bytes(script.read_bytes().replace(b'_chunk")).catch(()=>{})', b'_chunk"))'))
