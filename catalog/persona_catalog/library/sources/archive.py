"""A catalog in a zip, read in memory."""

import hashlib
import io
import stat
import zipfile
import zlib

from persona_catalog.files import with_mode
from persona_catalog.library.document import MAX_FILE_BYTES
from persona_catalog.library.folder import check_limits, check_size, is_catalog_file
from persona_catalog.library.skill_files import skill_folder
from persona_catalog.library.sources.source import TRY_AGAIN, CatalogSource, catalog_root, escapes
from persona_catalog.problems import refusal


def read_zip(content: bytes, origin: str) -> CatalogSource:
    try:
        files = _unpack(zipfile.ZipFile(io.BytesIO(content)), origin)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise refusal(origin, f"it is not a readable zip ({error})", TRY_AGAIN) from None
    return CatalogSource(files, origin, hashlib.sha256(content).hexdigest())


def _unpack(archive: zipfile.ZipFile, origin: str) -> dict[str, bytes]:
    """A zip's entries yield no more than their stated sizes, so the limits hold before anything is inflated."""
    entries: dict[str, zipfile.ZipInfo] = {}
    for entry in archive.infolist():
        name = entry.filename.replace("\\", "/").removeprefix("./")  # as Windows PowerShell and tar write them
        if not name.startswith("__MACOSX/") and entries.setdefault(name, entry) is not entry:
            raise refusal(origin, f"it holds `{name}` twice", TRY_AGAIN)
    # A zip of a folder, such as a forge makes of a repository, has everything under one name.
    tops = {name.partition("/")[0] for name in entries if name and not name.startswith(".DS_Store")}
    wrapped = len(tops) == 1 and not tops & entries.keys()
    root = catalog_root(entries, origin, f"{tops.pop()}/" if wrapped else "")
    inside = {name.removeprefix(root): entry for name, entry in entries.items() if name.startswith(root)}
    for name, entry in inside.items():
        if escapes(root + name) or stat.S_ISLNK(entry.external_attr >> 16):
            raise refusal(origin, f"its entry `{root}{name}` escapes the catalog, or is a link", TRY_AGAIN)
        # Other methods inflate without a bound on memory.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise refusal(origin, f"its entry `{root}{name}` is neither stored nor deflated", TRY_AGAIN)
    check_size(sum(entry.file_size for entry in inside.values()), origin)
    paths = list(filter(is_catalog_file, (name for name in inside if not name.endswith("/"))))
    check_limits({path: inside[path].file_size for path in paths}, origin)
    files = {}
    for path in paths:
        with archive.open(inside[path]) as file:
            if skill_folder(path):
                files[path] = with_mode(file.read(inside[path].file_size), inside[path].external_attr >> 16)
            else:
                files[path] = file.read(MAX_FILE_BYTES + 1)
    return files
