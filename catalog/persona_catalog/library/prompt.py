"""What personas, commands and skills have in common: a description and a text, and what those cost."""

import re
from collections.abc import Collection, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from persona_catalog.library.document import Document

CHARACTERS_PER_TOKEN = 4.7
_SLASH_TITLE = re.compile(r"\A\s*#+ /\S+[ \t]*\n\s*")


def estimate_tokens(text: str) -> int:
    """Estimate a text's tokens without a tokenizer. Real prompts average 4.7 characters a token."""
    return max(1, round(len(text) / CHARACTERS_PER_TOKEN))


def first_line(text: str) -> str:
    """The start of a text's first line, to stand in for a description. A title such as `# /ship` is passed over."""
    start = _SLASH_TITLE.sub("", text[:600]) or text[:600]
    return " ".join(start[:400].lstrip("# \n").split("\n")[0].split()[:30])


@dataclass(frozen=True)
class Prompt:
    """An item that has a Markdown file of its own. `description` is one line."""

    name: str
    description: str
    body: str
    _: KW_ONLY
    brings: tuple[str, ...] = ()
    """The items to install with it, as `KIND:NAME`."""
    deprecated: str = ""
    author: str = ""
    license: str = ""
    source: Mapping[str, Any] = field(default_factory=dict)
    frontmatter: Document = field(default_factory=Document, compare=False, repr=False)
    """Has no `path` if the file is invalid."""
    body_line: int = field(default=1, compare=False)

    def from_source(self, key: str) -> list[str]:
        """One of the lists under `source`."""
        value = self.source.get(key) or []
        return [str(each) for each in (value if isinstance(value, list) else [value])]

    @property
    def origins(self) -> tuple[str, ...]:
        """The plugins, or else the host, that it was read from. They tell it from another item of its name."""
        return tuple(self.from_source("plugins") or self.from_source("host"))

    @property
    def description_tokens(self) -> int:
        """The estimated tokens of its description, which every conversation pays once the item is installed."""
        return estimate_tokens(self.description)

    @property
    def body_tokens(self) -> int:
        """The estimated tokens of its text, which each use pays."""
        return estimate_tokens(self.body)


@dataclass(frozen=True)
class Tokens:
    """The estimated tokens of some items' descriptions, and of their texts."""

    description: int = 0
    body: int = 0

    @classmethod
    def of(cls, items: Collection[Prompt]) -> "Tokens":
        """The totals for these items."""
        return cls(sum(one.description_tokens for one in items), sum(one.body_tokens for one in items))
