"""What may be repeated from a file's keys. A persona is published whole, and so is whatever an export carries."""

import re
from typing import Any

_PRIVATE = re.compile(
    r"""
      :// | \barn: | \bprojects/[^/\s]+/locations/              # an address, or a cloud account's resource
    | \{(?:env|file):                                           # OpenCode's config fills these in, and no export would
    | /(?:home|Users)/\w | \\Users\\                            # a path with a user's name
    | \b[A-Z][A-Z\d_]++=[^\s*]
    | (?i:authorization|bearer|token|passw(?:or)?d|secret|api[-_]?key)(?:\s*+[=:]\s*+|\s++)[^\s*]
    | \b(?:gh[opsu]_|github_pat_|sk-|xox[abp]-|AKIA)[\w-]{12}
    | (?<![A-Za-z\d])(?=[A-Za-z]{0,24}\d)[A-Za-z\d]{24}         # a long run of letters and digits
    """,
    re.VERBOSE,
)
# A password can stand anywhere in a command, so only what is known to be plain passes.
_PLAIN_COMMAND = re.compile(
    r"""(?: [\w./*-]++ (?=[ :]|$) )?+                            # the program
    (?: [ :]++
      | (?:--(?:force|hard|cached|staged|no-pager|oneline)|-rf|-m)[ ]  # flags that no password follows
      | (?:--[a-z][a-z-]*+|-[A-Za-z]{1,2}|-\d{1,3}|-(?:exec|delete|name|type))(?![^\s*:=])
        (?![ =:]++[^ =:*./~-])                                  # any other flag, with no value but a path or `*`
      | (?:[a-z][a-z_-]*+|e2e|HEAD)(?!\w) | [*?./~=|&;<>] | --(?!\S)
    )*+""",
    re.VERBOSE,
)
_SHELLS = r"(?i:bash|(?:power)?shell|execute|run_shell_command)"
_KEY_NAME = re.compile(r"[$@]?[^\W\d][\w./*-]{0,39}")


def is_private(value: Any) -> bool:
    """Whether a value, or anything within it, looks like a credential or a private address."""
    if isinstance(value, dict):
        shells = (rules for tool, rules in value.items() if re.fullmatch(rf"{_SHELLS}|.*[*?].*", tool))
        commands = [command for rules in shells if isinstance(rules, dict) for command in rules]
        return not all(map(_PLAIN_COMMAND.fullmatch, commands)) or is_private(list(value.items()))
    if isinstance(value, list | tuple):
        return any(map(is_private, value))
    commands = re.findall(rf"\b{_SHELLS}\(([^)]*+)", str(value))
    return bool(_PRIVATE.search(str(value))) or not all(map(_PLAIN_COMMAND.fullmatch, commands))


def key_name(key: str) -> str:
    """`key` if it is fit to publish, else `...`. What was read as a key may be a line of something else."""
    return key if _KEY_NAME.fullmatch(key) and not is_private(key) else "..."
