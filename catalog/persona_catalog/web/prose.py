"""Markdown as HTML. A catalog's text is shown, never obeyed: it cannot hide, load, link or run anything."""

import re
import string
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from persona_catalog.library.hidden import split_hidden
from persona_catalog.web.highlight import highlight, is_language
from persona_catalog.web.shortcuts import add_shortcuts

# Past these, text is shown as typed: the parser is not linear on every input.
MAX_RENDERED = 64_000
MAX_NESTING = 20

_NOT_LETTERS = (string.digits + string.punctuation + string.whitespace).encode()


def _stars_only(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """Render emphasis made with `*`, and leave `_` as typed. In a prompt, `__init__` is a name."""
    markup = tokens[index].markup
    return markup if markup.startswith("_") else str(renderer.renderToken(tokens, index, options, env))


def _captioned_fence(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """Render a fence with its info string as a caption, unless that is a language's name. The model reads it too."""
    info = tokens[index].info.strip()
    caption = f'<p class="caption">{escape(info)}</p>' if info and not is_language(info) else ""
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
    return _letters("".join(token.info + token.content for token in tokens)) < _letters(text)


def _letters(text: str) -> int:
    """How many bytes of a text are no ASCII digit, sign or space."""
    return len(text.encode(errors="replace").translate(None, _NOT_LETTERS))


def _drops_hidden(text: str, html: str) -> bool:
    """Whether `html` lacks a hidden character of `text`. The parser strips some as spaces."""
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
