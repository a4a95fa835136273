"""What personas, commands and skills have in common: a description and a text, and what those cost."""

from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass, field

from persona_catalog.library.document import Document

CHARACTERS_PER_TOKEN = 4.7


def estimate_tokens(text: str) -> int:
    """An estimate that needs no tokenizer: real prompts average 4.7 characters a token."""
    return max(1, round(len(text) / CHARACTERS_PER_TOKEN))


@dataclass(frozen=True)
class Prompt:
    """An item that has a Markdown file of its own. `description` is one line."""

    name: str
    description: str
    body: str
    _: KW_ONLY
    brings: tuple[str, ...] = ()
    """The items to install with it, as `KIND:NAME`."""
    frontmatter: Document = field(default_factory=Document, compare=False, repr=False)
    """Has no `path` if the file is invalid."""
    body_line: int = field(default=1, compare=False)

    @property
    def description_tokens(self) -> int:
        """Paid by every conversation, once the item is installed."""
        return estimate_tokens(self.description)

    @property
    def body_tokens(self) -> int:
        """Paid on each use."""
        return estimate_tokens(self.body)


@dataclass(frozen=True)
class Tokens:
    """Estimates."""

    description: int = 0
    body: int = 0

    @classmethod
    def of(cls, items: Collection[Prompt]) -> "Tokens":
        return cls(sum(one.description_tokens for one in items), sum(one.body_tokens for one in items))
