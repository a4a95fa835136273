"""Archives that depend on nothing but their content."""

import gzip
import io
import stat
import tarfile
import zipfile
from collections.abc import Mapping

from persona_catalog.files import mode_of


def make_zip(files: Mapping[str, bytes]) -> bytes:
    """A zip of these files, by their paths."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in sorted(files):
            entry = zipfile.ZipInfo(path)  # dated 1980
            entry.create_system = 3  # Unix, so that the mode counts
            entry.external_attr = (stat.S_IFREG | mode_of(files[path])) << 16
            archive.writestr(entry, files[path], zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def make_tarball(files: Mapping[str, bytes], top: str = "package/") -> bytes:
    """A `.tar.gz` with the files below `top`, which is by default where npm wants them."""
    buffer = io.BytesIO()
    # `gzip.compress` would record the operating system.
    with gzip.GzipFile("", "wb", 1, buffer, mtime=0) as packed, tarfile.open(fileobj=packed, mode="w") as archive:
        for path in sorted(files):
            entry = tarfile.TarInfo(top + path)  # dated 1970, and nobody's
            entry.size, entry.mode = len(files[path]), mode_of(files[path])
            archive.addfile(entry, io.BytesIO(files[path]))
    return buffer.getvalue()
