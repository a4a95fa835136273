"""A catalog at a URL: a zip, or a built site, whose zip is checked against its manifest."""

import hashlib
import re
from urllib.parse import quote

from pydantic import BaseModel, Field, ValidationError

from persona_catalog.library.addresses import public_address, split_address
from persona_catalog.library.folder import MAX_BYTES, check_size
from persona_catalog.problems import refusal
from persona_catalog.sources.archive import Zip
from persona_catalog.sources.download import NotThereError, download
from persona_catalog.sources.source import TRY_AGAIN, leaves_folder

_FRONT = r"/(index\.html|manifest\.json|catalog\.zip)$"


class _ListedZip(BaseModel):
    path: str
    sha256: str
    bytes: int = Field(ge=0)


class _Listing(BaseModel):
    catalog: _ListedZip


def zip_at(url: str) -> Zip:
    """The zip at `url`, which is a zip, or a site's front page, manifest.json or catalog.zip."""
    parts = split_address(url)
    if "@" in parts.netloc:
        remedy = "Take it out, and add `machine HOST login NAME password SECRET` to ~/.netrc."
        raise refusal("--catalog", "an address may not hold a user name or password", remedy)
    parts = parts._replace(path=quote(parts.path, safe="/%~@:+,="), fragment="")
    site = f"{parts.scheme}://{parts.netloc}{re.sub(_FRONT, '', parts.path).rstrip('/')}/"
    if not parts.path.lower().endswith(".zip"):
        return zip_of_site(site)
    if parts.path.endswith("/catalog.zip") and not parts.query:
        try:
            return zip_of_site(site)
        except NotThereError:
            pass  # a zip of that name need not be part of a site
    return Zip(download(parts.geturl(), MAX_BYTES), public_address(parts.geturl()))


def zip_of_site(site: str) -> Zip:
    """A site's `catalog.zip`. `site` ends in a slash."""
    where = f"{site}manifest.json"
    try:
        listed = _Listing.model_validate_json(download(where, MAX_BYTES)).catalog
    except ValidationError:
        remedy = "Give --catalog the address of a site that `persona-catalog build` made."
        raise refusal(where, "it is not the manifest of a persona catalog", remedy) from None
    if leaves_folder(listed.path):
        raise refusal(where, f"it names `{listed.path}`, which is outside the site", TRY_AGAIN)
    where = site + quote(listed.path)
    check_size(listed.bytes, where)
    content = download(where, listed.bytes)
    if len(content) < listed.bytes:
        message = f"the download was cut off: {len(content):,} bytes came, of {listed.bytes:,} with the listed SHA-256"
        raise refusal(where, message, TRY_AGAIN)
    if hashlib.sha256(content).hexdigest() != listed.sha256.lower():
        raise refusal(where, "its SHA-256 hash is not the one in the site's manifest", TRY_AGAIN)
    return Zip(content, site)
