"""An agent file's keys and prompt, as people really save them. A slip that could hide a limit or a secret fails it."""

import re
import textwrap
import tomllib
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from persona_catalog.library.frontmatter import Parts
from persona_catalog.library.loose_yaml import Unparsed, ends_in_example, read_entries
from persona_catalog.problems import Problem, ProblemError

_MAX_HEAD_LINES = 5000
# What copying from a terminal or a web page leaves behind. Before a key, it would hide a limit.
_PASTED = re.compile(r"\x1b\[[\d;]{0,20}m|[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u2060\ufeff]")
_CUT_SHORT = re.compile(r"""(?im)^(description:)[ \t]++([^\s'"|>#].*? #\S.*)""")
_ANCHOR = re.compile(r"[:,\[-] ?&\w[\w-]*+(?![\w*;])")
_ALIAS = re.compile(r"[:,\[-] ?\*\w[\w-]*+(?![\w*;])")
_GUARDED = (
    r"(?:(?:[a-z]{1,12}[-_]?[tT]|t)ools|(?:(?:dis)?allowed|denied) tools|permissions?|permission[-_ ]?[mM]ode"
    r"|read[-_ ]?[oO]nly|mcp[-_]?[sS]ervers|hooks|env|headers)"
)
_INDENTED_GUARDED = re.compile(rf"\s++(?:- )?({_GUARDED})[ \t]*+[:\uff1a]")
_INDENTED_KEY = re.compile(r"""\s++(?:- )?["']?((?!user\b|assistant\b)[a-z][\w-]*+|[A-Z\d_]{3,}+)["']?:(?!\S)""")
_KEY = re.compile(r"([\w-]++)[ \t]*+:[ \t]*+(.?)")
_LOOSE_KEY = re.compile(rf"(?m)^[ \t]*+(?:description|{_GUARDED}):")
_LEFT_OUTSIDE = re.compile(rf"(?m)^({_GUARDED}):")


@lru_cache(maxsize=1024)
def plain_key(key: str) -> str:
    """A key in lower case without its separators, so that `disallowedTools` and `disallowed-tools` are one."""
    return re.sub(r"[\W_]", "", key.lower())


def read_toml(text: str, path: str) -> dict[str, Any]:
    """The keys of a TOML text. Raises `ProblemError` if it is invalid."""
    # tomllib is quadratic in the parts of a dotted key.
    if re.search(r"""(?m)^[ \t\[]*+(?:[\w"' -]++\.){100}""", text):
        raise ProblemError(Problem(path, 1, "a key is nested too deeply", "Flatten it."))
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise ProblemError(Problem(path, None, f"invalid TOML: {cause}", "Correct it there.")) from None


def check_no_frontmatter(text: str, path: str) -> None:
    """Refuse keys that are not between `---` lines at the top. They would be published, and limit nothing."""
    if not text.lstrip().startswith("```"):  # a fence at the very top wraps the whole file, and is no example
        text = re.sub(r"(?ms)^```.*?(?:^```|\Z)", "", text)
    if _LOOSE_KEY.search(text):
        remedy = "Start the file with a `---` line, and end its keys with another."
        raise ProblemError(Problem(path, 1, "the frontmatter is not at the top, or not closed", remedy))


def read_head(parts: Parts, path: str) -> list[tuple[str, Any]]:
    """Each top-level key with its value, repeats included, even if the whole is not valid YAML."""
    if _ANCHOR.search(parts.head) and _ALIAS.search(parts.head):
        raise ProblemError(Problem(path, parts.head_line, "YAML aliases are not allowed", "Write the values out."))
    if parts.head.count("\n") > _MAX_HEAD_LINES:
        message = f"the frontmatter is over the limit of {_MAX_HEAD_LINES:,} lines"
        raise ProblemError(Problem(path, parts.head_line, message, "Shorten it."))
    # YAML would take the end of "Fixes bug #12" for a comment.
    text = _CUT_SHORT.sub(r"\1 >-\n  \2", _cleaned(parts))
    return [(key, _unquoted(value)) for key, value in read_entries(text)]


def check_slips(parts: Parts, entries: list[tuple[str, Any]], path: str) -> None:
    """Refuse a key that is not where its author took it to be."""
    for problem in _slips(parts, entries, path):
        raise ProblemError(problem)


def _slips(parts: Parts, entries: list[tuple[str, Any]], path: str) -> Iterator[Problem]:
    """A problem for each key that is indented under a text, given twice, or left below the frontmatter."""
    invalid = {key.lower() for key, value in entries if isinstance(value, Unparsed)}
    texts = {key for key, value in entries if isinstance(value, str)}
    above = ""  # the key whose text this line is part of
    any_key_strays = in_example = False
    for number, line in enumerate(_cleaned(parts).split("\n"), parts.head_line):
        text_key = _KEY.match(line)
        if text_key and text_key[1] in texts:
            above = text_key[1]
            in_example = False
            any_key_strays = above.lower() in invalid and bool(text_key[2])
        elif re.match(r"(?!(?:user|assistant):)[a-z][\w-]*+:", line) and not in_example:
            above = ""
        elif above:
            stray = _INDENTED_GUARDED.match(line)
            if not stray and any_key_strays and not in_example:
                stray = _INDENTED_KEY.match(line)
            if stray:
                message = f"`{stray[1][:40]}` is indented, which makes it part of `{above}`"
                yield Problem(path, number, message, "Start the key at the left edge, or reword the line.")
        in_example = ends_in_example(line, in_example)
    seen: dict[str, Any] = {}
    for key, value in entries:
        if seen.setdefault(plain_key(key), value) != value:
            yield Problem(path, parts.head_line, f"`{key[:40]}` is given twice", "Keep one.")
    opening = re.split(r"(?m)^(?:```|#+ )", parts.body[:5000], maxsplit=1)[0]
    if (outside := _LEFT_OUTSIDE.search(opening)) and re.search(r"(?m)^---", opening[outside.end() :]):
        line_number = parts.body_line + opening.count("\n", 0, outside.start())
        message = f"`{outside[1]}` is below the `---` line that ends the frontmatter"
        yield Problem(path, line_number, message, "Put all keys between the first two `---` lines.")


def _cleaned(parts: Parts) -> str:
    """The frontmatter without a common indent, and without the control characters that pasting leaves."""
    return textwrap.dedent(_PASTED.sub("", parts.head).replace("\xa0", " "))


def _unquoted(value: Any) -> Any:
    """Quoted text without its outer quotes. If it holds the same quotes it is not YAML, but its meaning is plain."""
    if isinstance(value, Unparsed) and re.fullmatch(r"""(?s)(['"])(?!.*\1, *\1).*\1""", value):
        return Unparsed(value[1:-1])
    return value
