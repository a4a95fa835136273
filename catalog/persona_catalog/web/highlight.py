"""Code as coloured HTML. Pygments finds the tokens, and only those that the site has a colour for get an element."""

import re
from functools import cache
from html import escape as escape_text
from itertools import groupby

from markupsafe import Markup, escape
from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name

# Past this, code is shown without colour: the lexers are not linear on every input.
MAX_HIGHLIGHTED = 8_000

# The classes are Pygments's own, which the manual's code has too. A kind of token has that of its nearest parent.
_CLASSES = {
    token.Token: "",
    **dict.fromkeys((token.Keyword, token.Operator.Word, token.Name.Tag, token.Generic.Subheading), "k"),
    **dict.fromkeys((token.Number, token.Name.Builtin, token.Name.Variable, token.Name.Decorator), "m"),
    **dict.fromkeys((token.Name.Function, token.Name.Class), "nf"),
    token.String: "s",
    token.Comment: "c",
}
_DIFF_LINE = re.compile(r"^[-+@].*", re.MULTILINE)
_DIFF_CLASSES = {"+": "gi", "-": "gd", "@": "gu"}


def is_language(name: str) -> bool:
    """Whether Pygments has a lexer of this name."""
    return name.lower() in _languages()


def highlight(code: str, language: str) -> Markup:
    """`code` as the inside of a `<code>` element."""
    if language == "diff":  # line by line, so that any length is coloured
        return Markup(_DIFF_LINE.sub(lambda line: _span(_DIFF_CLASSES[line[0][0]], line[0]), str(escape(code))))
    if len(code) > MAX_HIGHLIGHTED or not is_language(language):
        return escape(code)
    tokens = list(_lexer(language.lower()).get_tokens_unprocessed(code))
    if "".join(text for _, _, text in tokens) != code:  # some lexers drop a line that they do not understand
        return escape(code)
    runs = groupby(tokens, lambda each: _class_of(each[1]))
    return Markup("".join(_span(name, escape_text("".join(text for _, _, text in run))) for name, run in runs))


def _span(name: str, html: str) -> str:
    return f'<span class="{name}">{html}</span>' if name else html


@cache
def _class_of(kind: token._TokenType) -> str:
    return next(_CLASSES[each] for each in reversed(kind.split()) if each in _CLASSES)


@cache
def _languages() -> frozenset[str]:
    return frozenset(alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases)


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language)
