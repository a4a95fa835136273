"""Quick rules for the two commonest things in a prompt: a list of one-line items, and a line with simple markup.

Each takes only what it is sure of, and leaves the rest to markdown-it's own rules. The HTML is the same either way.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

# An item whose text can only be a paragraph: it starts no heading, quote, fence, rule or further list.
_ITEM = re.compile(
    r"(?:(\d{1,9})([.)])|([-*+])) (?=[^\s\d#>`~*+_-]|\*\*\w|`[^`\n]|\d++[^.)])(.*\S) *$", re.MULTILINE | re.ASCII
)
_MARKER = re.compile(r"\d+([.)])|([-*+])(?![^ \t\n])")
_HEADING = re.compile(r"#{1,6} ")
_MAX_LEVEL = 8

_CODE = r"`([^` \n][^`\n]*+)(?<! )`(?!`)"
_STRONG = r"\*\*([^\W_][^*`_\n]*+)(?:(?<=\w)\*\*(?!\*)|(?<=[:.)?!])\*\*(?![^ \n]))"
_SIMPLE = re.compile(rf"(?:[^*`\n]++|{_CODE}|{_STRONG}|(?<! )\n(?![ \t]))*+")
_SPAN = re.compile(r"`([^`]+)`|\*\*([^*]+)\*\*|\n")


def add_shortcuts(parser: MarkdownIt) -> MarkdownIt:
    """Add the quick rules to `parser`, and return it.

    It must have `breaks` on, and no inline markup but code and `*`.
    """
    parser.block.ruler.before("list", "flat_list", _flat_list)
    parser.core.ruler.at("inline", _inline)
    parser.add_render_rule("drawn", lambda _, tokens, index, *__: tokens[index].content)
    parser.add_render_rule("items", lambda _, tokens, index, *__: _items(parser, tokens[index].content))
    return parser


def _flat_list(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A block rule that takes a whole list of one-line items as one token."""
    source, begins, shifts, indents = state.src, state.bMarks, state.tShift, state.sCount
    if state.level > _MAX_LEVEL:
        return False
    first = _ITEM.match(source, begins[start] + shifts[start])
    if not first:
        return False
    marker = first[2] or first[3]
    indent = indents[start]
    line = start
    texts = []
    while line < end and indents[line] == indent and (item := _ITEM.match(source, begins[line] + shifts[line])):
        if marker != (item[2] or item[3]):
            return False
        texts.append(item[4])
        line += 1
    after = min(state.skipEmptyLines(line), end)
    if after < state.lineMax and not _ends_list(state, after, indent, marker, spaced=after > line):
        return False
    kind, tag = ("ordered_list", "ol") if first[1] else ("bullet_list", "ul")
    opening = state.push(f"{kind}_open", tag, 1)
    if first[1] and int(first[1]) != 1:
        opening.attrs = {"start": int(first[1])}
    state.push("items", "", 0).content = "\n".join(texts)
    state.push(f"{kind}_close", tag, -1)
    state.line = after
    return True


def _ends_list(state: StateBlock, line: int, indent: int, marker: str, *, spaced: bool) -> bool:
    """Whether `line` surely continues neither the list nor its last item."""
    at, depth = state.bMarks[line] + state.tShift[line], state.sCount[line]
    if not 0 <= depth <= indent:
        return False
    if spaced:
        found = _MARKER.match(state.src, at)
        return not found or marker != (found[1] or found[2]) or depth < state.blkIndent
    is_outer_item = depth == state.listIndent and _ITEM.match(state.src, at)
    return bool(is_outer_item or _HEADING.match(state.src, at))


def _items(parser: MarkdownIt, texts: str) -> str:
    """The `<li>` elements of a flat list, from its items' texts, one a line."""
    if "*" not in texts and "`" not in texts:
        return "<li>" + escapeHtml(texts).replace("\n", "</li>\n<li>") + "</li>\n"
    return "".join(f"<li>{_simple(text) or parser.renderInline(text)}</li>\n" for text in texts.split("\n"))


def _inline(state: StateCore) -> None:
    """A core rule that renders simple lines itself, and gives the others to the inline parser."""
    for token in state.tokens:
        if token.type == "inline":
            token.children = []
            if html := _simple(token.content):
                token.children.append(Token("drawn", "", 0, content=html))
            else:
                state.md.inline.parse(token.content, state.md, state.env, token.children)


def _simple(text: str) -> str | None:
    """A text as HTML, or None if it has more than code spans, bold and line breaks."""
    return _SPAN.sub(_span, escapeHtml(text)) if _SIMPLE.fullmatch(text) else None


def _span(match: re.Match[str]) -> str:
    code, strong = match.groups()
    if code:
        return f"<code>{code}</code>"
    if strong:
        return f"<strong>{strong}</strong>"
    return "<br />\n"
