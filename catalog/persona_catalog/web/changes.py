"""What a pull request's site says about its base."""

import re
from dataclasses import dataclass
from pathlib import Path

from persona_catalog.compile.lineage import Lineage
from persona_catalog.curate.base import load_base
from persona_catalog.curate.diff import compare
from persona_catalog.curate.report import markdown
from persona_catalog.curate.widening import FILE, Widening
from persona_catalog.library.addresses import is_address, public_address
from persona_catalog.library.items import PERSONA, WORKFLOW, Ref
from persona_catalog.library.model import Catalog
from persona_catalog.sources import CatalogSource
from persona_catalog.web.kinds import COMMAND
from persona_catalog.web.views import inverted

# A name in a table's row or a heading, with any kind that stands before it or in the last cell. No line of a diff
# starts so.
_KIND = "persona|workflow|command|skill"
_NAMED = re.compile(
    rf"^(?P<start>(?:\| |### )(?:(?P<before>{_KIND}) )?)`(?P<name>[\w-]+)`(?= \| (?P<after>{_KIND}) \|$|)",
    re.MULTILINE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Comparison:
    """How a catalog differs from its base, in the form that pages show."""

    base: str
    report: str
    """Markdown, with links from `changes/`."""
    widening: dict[Ref, list[Widening]]
    """The items that gain power, in the report's order."""
    newcomers: set[Ref]
    """Those of them that the base did not offer under any name."""
    new_orders: list[Ref]
    unread: list[str]
    """The paths of a repository that changed, that a host may act on, and that no item carries."""


def compare_with(base: str, source: CatalogSource, catalog: Catalog) -> Comparison:
    """Compare a catalog with the git ref, folder or address that `--base` names."""

    def linked(row: re.Match[str]) -> str:
        kind = (row["before"] or row["after"] or PERSONA).lower()
        ref = Ref(WORKFLOW if kind == COMMAND else kind, row["name"])
        return f"{row['start']}[`{ref.name}`](../{ref.kind}s/{ref.name}/index.html)" if ref in catalog else row[0]

    before = load_base(base, source)
    changes = compare(before, catalog)
    widening = inverted((gain, [gain.ref]) for gain in changes.widening if gain.kind != FILE)
    newcomers = widening.keys() - Lineage(before or catalog.emptied(), catalog).predecessors.keys()
    unread = [gain.ref.name for gain in changes.widening if gain.kind == FILE]
    new_orders = list(map(Ref.parse, changes.new_orders))
    return Comparison(
        _public_name(base), _NAMED.sub(linked, markdown(changes)), widening, newcomers, new_orders, unread
    )


def _public_name(base: str) -> str:
    """The base as a page names it, with no password and no path of the machine that built the site."""
    if is_address(base):
        return public_address(base)
    path = Path(base)
    return path.name if path.is_absolute() else base
