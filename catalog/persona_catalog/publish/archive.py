"""Archives that depend on nothing but their content."""

import gzip
import io
import tarfile
import zipfile
from collections.abc import Mapping


def make_zip(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in sorted(files):
            entry = zipfile.ZipInfo(path)  # dated 1980
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, files[path], zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def make_tarball(files: Mapping[str, bytes]) -> bytes:
    """As npm packs them, under `package/`."""
    buffer = io.BytesIO()
    # `gzip.compress` would record the operating system.
    with gzip.GzipFile("", "wb", 1, buffer, mtime=0) as packed, tarfile.open(fileobj=packed, mode="w") as archive:
        for path in sorted(files):
            entry = tarfile.TarInfo(f"package/{path}")  # dated 1970, and nobody's
            entry.size = len(files[path])
            archive.addfile(entry, io.BytesIO(files[path]))
    return buffer.getvalue()
