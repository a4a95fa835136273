"""What a team's `mkdocs.yml` and `docs/` add to our theme: its logo, styles, links and menu."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote, urlsplit


class MenuEntry(NamedTuple):
    """A page, a link or a section of the site's own navigation."""

    title: str
    address: str
    """For a section, that of its first page."""
    children: tuple["MenuEntry", ...] = ()

    def holds(self, address: str) -> bool:
        """Whether it is that page, or has it at any depth."""
        return self.address == address or any(child.holds(address) for child in self.children)


@dataclass(frozen=True)
class Branding:
    """A site's own logo, styles, links and menu. Each address is a URL, or a path from the top of the site."""

    logo: str = ""
    favicon: str = ""
    styles: tuple[str, ...] = ()
    repo_url: str = ""
    repo_name: str = ""
    copyright: str = ""
    """HTML, as in any MkDocs theme."""
    introduction: str = ""
    """The HTML of the site's own page that is in the front page's place."""
    menu_before: tuple[MenuEntry, ...] = ()
    menu_after: tuple[MenuEntry, ...] = ()
    """The entries that stand before and after the catalog's own."""

    def entry_with(self, address: str) -> MenuEntry | None:
        """The entry at the top of the menu that holds a page."""
        return next((each for each in (*self.menu_before, *self.menu_after) if each.holds(address)), None)

    def files(self) -> Iterator[str]:
        """The files of the site that its pages load."""
        addresses = (self.logo, self.favicon, *self.styles)
        return (urlsplit(address).path for address in addresses if address and _is_local(address))

    @staticmethod
    def link(address: str, site_root: str) -> str:
        """An address as a page links to it. `site_root` leads from that page to the top of the site."""
        return site_root + quote(address, safe="/?#=&%") if _is_local(address) else address


def _is_local(address: str) -> bool:
    return not address.startswith("/") and not urlsplit(address).scheme
