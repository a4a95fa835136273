"""Markdown as HTML. A catalog's text is shown, never obeyed: it cannot hide, load, link or run anything."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import pygments
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name

from persona_catalog.library.hidden import split_hidden
from persona_catalog.web.shortcuts import add_shortcuts

# Past these, text is shown as typed: the parser and the lexers are not linear on every input.
MAX_RENDERED = 64_000
MAX_HIGHLIGHTED = 8_000
MAX_NESTING = 20

_LETTER = re.compile(r"[^\W\d]")


@cache
def _languages() -> frozenset[str]:
    return frozenset(alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases)


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False, ensurenl=False)


_DIFF_LINE = re.compile(r"^[-+@].*", re.MULTILINE)
_SIGNS = {"+": "gi", "-": "gd", "@": "gu"}
_FORMATTER = HtmlFormatter(nowrap=True)


def highlight(code: str, language: str) -> Markup:
    """`code` as the inside of a `<code>` element."""
    if language == "diff":  # line by line, so that any length is coloured
        return Markup(
            _DIFF_LINE.sub(lambda line: f'<span class="{_SIGNS[line[0][0]]}">{line[0]}</span>', str(escape(code)))
        )
    if len(code) > MAX_HIGHLIGHTED or language.lower() not in _languages():
        return escape(code)
    html = pygments.format(_lexer(language.lower()).get_tokens(code), _FORMATTER)
    return Markup(html if code.endswith("\n") else html.removesuffix("\n"))


def _stars_only(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """Render emphasis made with `*`, and leave `_` as typed. In a prompt, `__init__` is a name."""
    markup = tokens[index].markup
    return markup if markup.startswith("_") else str(renderer.renderToken(tokens, index, options, env))


def _captioned_fence(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """Render a fence with its info string as a caption, unless that is a language's name. The model reads it too."""
    info = tokens[index].info.strip()
    caption = f'<p class="caption">{escape(info)}</p>' if info and info.lower() not in _languages() else ""
    return caption + str(type(renderer).fence(renderer, tokens, index, options, env))


def _parser(*, breaks: bool) -> MarkdownIt:
    options = {"html": False, "breaks": breaks, "maxNesting": MAX_NESTING}
    parser = MarkdownIt("commonmark", options | {"highlight": lambda code, language, _: str(highlight(code, language))})
    parser.enable("table").disable(["image", "html_block", "html_inline"])
    parser.add_render_rule("table_open", lambda *_: '<div class="scroll" tabindex="0"><table>\n')
    parser.add_render_rule("table_close", lambda *_: "</table></div>\n")
    return parser


def prompt_parser(*, breaks: bool = True) -> MarkdownIt:
    """A new parser for a catalog's text. With `breaks`, each line break of the source is kept."""
    # Links, references, escapes and entities would each hide characters that the model will read.
    parser = _parser(breaks=breaks).disable(["link", "autolink", "reference", "escape", "entity", "lheading"])
    parser.add_render_rule("fence", _captioned_fence)
    for rule in ("em_open", "em_close", "strong_open", "strong_close"):
        parser.add_render_rule(rule, _stars_only)
    return parser


_OUR_PROSE = _parser(breaks=False)
_LINE_BY_LINE = add_shortcuts(prompt_parser())
FLOWING = prompt_parser(breaks=False)


def _drops_text(text: str, tokens: Sequence[Token]) -> bool:
    """Whether the parser lost some of `text`: what lies past its nesting limit, or a row's cells beyond the head's."""
    if any(token.level >= MAX_NESTING - 2 for token in tokens):
        return True
    if all(token.type != "table_open" for token in tokens):
        return False
    return len(_LETTER.findall("".join(token.info + token.content for token in tokens))) < len(_LETTER.findall(text))


def _drops_hidden(text: str, html: str) -> bool:
    """Whether `html` lacks a hidden character of `text`. The parser strips some as spaces, and a lexer drops a BOM."""
    hidden = "".join(split_hidden(text)[1::2])
    return any(html.count(character) < text.count(character) for character in set(hidden))


def render_prompt(text: str, *, flowing: bool = False) -> Markup:
    """A prompt as HTML, with its headings placed below the page's `<h2>`. Unless `flowing`, its line breaks stay."""
    parser = FLOWING if flowing else _LINE_BY_LINE
    tokens = parser.parse(text) if len(text) <= MAX_RENDERED else []
    if not tokens or _drops_text(text, tokens):
        return as_typed(text)
    above: list[str] = []
    for token in tokens:
        if token.type == "heading_open":
            above = [*(tag for tag in above if tag < token.tag), token.tag]
        if token.type.startswith("heading_"):
            token.tag = f"h{min(2 + len(above), 6)}"
    html = parser.renderer.render(tokens, parser.options, {})
    return as_typed(text) if _drops_hidden(text, html) else Markup(html)


def as_typed(text: str) -> Markup:
    """Text as preformatted HTML, with no Markdown applied."""
    return Markup('<pre class="as-typed">{}</pre>').format(text)


def render_prose(text: str) -> Markup:
    """Markdown that this program wrote, as HTML. Its links work."""
    return Markup(_OUR_PROSE.render(text))


def render_phrase(text: str) -> Markup:
    """A phrase as HTML, in which only `code spans` are markup."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def inert_markdown(text: str) -> str:
    """A line of a catalog's text, for a Markdown file, with nothing left that makes a link, an image or a tag."""
    return re.sub(r"[\\<\[\]]", r"\\\g<0>", text)
