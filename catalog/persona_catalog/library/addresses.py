"""Telling what kind of source is named, and showing its address without giving away a credential."""

import re
from urllib.parse import SplitResult, urlsplit

from persona_catalog.problems import refusal

BUNDLED_NAME = "bundled"


def public_address(text: str) -> str:
    """`text` with no login or query in its URLs, as either may be a credential. An SSH user's name is not one."""
    text = re.sub(r"(?<!ssh)://[^/\s]*@|://[^/\s]*:[^/\s]*@", "://", text, flags=re.I)
    return re.sub(r"(://[^?\s]*)\?[^#\s']*", r"\1", text)


def split_address(url: str) -> SplitResult:
    """A URL's parts.

    An invalid URL is refused without being quoted, since a password in it could not be told from the rest.
    """
    try:
        parts = urlsplit(url)
        if (parts.hostname and parts.port != 0) or parts.scheme == "file":
            return parts
    except ValueError:
        pass
    remedy = "Write it as SCHEME://HOST[:PORT]/PATH, with a slash after the host, and no password."
    raise refusal("--catalog", "the address is not valid", remedy)


def is_address(named: str) -> bool:
    """Whether `named` is meant as a URL or a git address, and not as a path."""
    return bool(re.match(r"\s*(git\+\w*(:|@)|\w[\w+.-]+://|[^/\\]+@[\w.-]+:|[^/\\]{2,}:[^/\\]*@)", named, re.I))


def is_repository(named: str) -> bool:
    """Whether `named` is a `git+` address."""
    return named.lower().startswith("git+") and is_address(named)
