"""Reading and showing an address without giving away a credential."""

import re
from urllib.parse import SplitResult, urlsplit

from persona_catalog.problems import refusal


def public_address(text: str) -> str:
    """`text` with no login or query in its URLs, as either may be a credential. An SSH user's name is not one."""
    text = re.sub(r"(?<!ssh)://[^/\s]*@|://[^/\s]*:[^/\s]*@", "://", text, flags=re.I)
    return re.sub(r"(://[^?\s]*)\?[^#\s']*", r"\1", text)


def split_address(url: str) -> SplitResult:
    """A URL's parts. An invalid one is not repeated, since a password in it could not be told from the rest."""
    try:
        parts = urlsplit(url)
        if (parts.hostname and parts.port != 0) or parts.scheme == "file":
            return parts
    except ValueError:
        pass
    remedy = "Write it as SCHEME://HOST[:PORT]/PATH, with a slash after the host, and no password."
    raise refusal("--catalog", "the address is not valid", remedy)
