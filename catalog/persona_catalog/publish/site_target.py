"""The form in which a site offers a host's files."""

from collections.abc import Collection, Iterable

from persona_catalog.compile.model import HeldBack, Item, Target
from persona_catalog.hosts.declaration import Host
from persona_catalog.library.items import Ref


def site_target(
    host: Host, selection: Collection[Ref] | None = None, profile: str | None = None, unenforced: Collection[str] = ()
) -> Target:
    """What a site compiles for a host. One with a read-only run takes its readers only in the user's own folder."""
    return Target(host, selection, profile=profile, unenforced=unenforced, is_global=bool(host.read_only_run))


def run_among(outcomes: Iterable[Item | HeldBack]) -> str:
    """The command that starts the read-only run, if any of these items works only there."""
    return next((each.run for each in outcomes if isinstance(each, Item) and each.run), "")
