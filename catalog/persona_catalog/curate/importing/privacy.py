"""What may be repeated from a file's keys. A persona is published whole, and so is whatever an export carries."""

import re
from typing import Any

_PRIVATE = re.compile(
    r"""
      :// | \barn: | \bprojects/[^/\s]+/locations/              # an address, or a cloud account's resource
    | \{(?:env|file):                                           # OpenCode's config fills these in, and no export would
    | /(?:home|Users)/\w | \\Users\\                            # a path with a user's name
    | \b[A-Z][A-Z\d_]++=[^\s*] | \s-[Hu]\s*+[^\s*:] | \b(?:mysql|sshpass)\b.{0,200}\s-p\s?[^\s*]
    | (?i:authorization|bearer|token|passw(?:or)?d|secret|api[-_]?key)(?:\s*+[=:]\s*+|\s++)[^\s*]
    | \b(?:gh[opsu]_|github_pat_|sk-|xox[abp]-|AKIA)[\w-]{12}
    | (?<![A-Za-z\d])(?=[A-Za-z]{0,24}\d)[A-Za-z\d]{24}         # a long run of letters and digits
    """,
    re.VERBOSE,
)
_KEY_NAME = re.compile(r"[$@]?[^\W\d][\w./-]{0,39}")


def is_private(value: Any) -> bool:
    """Whether a value, or anything within it, looks like a credential or a private address."""
    if isinstance(value, dict):
        return any(is_private(key) or is_private(inner) for key, inner in value.items())
    if isinstance(value, list | tuple):
        return any(map(is_private, value))
    return bool(_PRIVATE.search(str(value)))


def key_name(key: str) -> str:
    """A key's name, fit to publish: what was read as one may be a line of something else."""
    return key if _KEY_NAME.fullmatch(key) and not is_private(key) else "..."
