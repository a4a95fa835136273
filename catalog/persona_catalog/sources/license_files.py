"""Finding the licence texts of a source."""

import re
from collections.abc import Mapping
from pathlib import Path

from persona_catalog.library.document import with_lf
from persona_catalog.library.fields import slugify
from persona_catalog.library.folder import read_limited

# `LICENSE-MIT` is one, and `license-checker.md` is an agent.
_LICENSE_FILE = re.compile(
    r"(?:(?i:licen[cs]e|copying|(notice))|LICEN[CS]E[-.](?!(?i:md|txt|rst)$)([\w.-]{1,20}?))(?i:\.md|\.txt|\.rst)?"
)


def is_license_file(path: str) -> bool:
    """Whether a file is named as a licence or a notice is."""
    return bool(_LICENSE_FILE.fullmatch(path.rpartition("/")[2]))


def licenses_in(folder: Path) -> dict[str, bytes]:
    """The licences and notices directly in a folder, as `labelled` gives them."""
    if not folder.is_dir():
        return {}
    files = (path for path in folder.iterdir() if is_license_file(path.name))
    return labelled({path.name: read_limited(path) for path in files if path.is_file() and not path.is_symlink()})


def labelled(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Each file's text as UTF-8, by what tells it from the usual licence: `notice`, `mit`, or nothing."""
    texts = {}
    for path in sorted(files):
        if found := _LICENSE_FILE.fullmatch(path.rpartition("/")[2]):
            texts[slugify(found[1] or found[2] or "")] = with_lf(files[path]).decode("utf-8-sig", "replace").encode()
    return texts
