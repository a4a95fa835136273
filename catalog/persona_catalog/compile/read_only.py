"""Personas that only read, on a host that can hold them to that only in a run of their own."""

from collections.abc import Iterable
from dataclasses import replace

from persona_catalog.compile.model import File, Target
from persona_catalog.compile.verdict import Fit
from persona_catalog.hosts.declaration import TOP, Host
from persona_catalog.hosts.read_only_run import READ_ONLY, ReadOnlyRun
from persona_catalog.library.grant import CHANGERS, READ_ONLY_COMMANDS, Grant


def run_of(target: Target) -> ReadOnlyRun | None:
    """The read-only run that a target's files can declare agents for."""
    return target.host.read_only_run if target.is_global else None


def within_the_run(fit: Fit, wanted: Grant) -> Fit:
    """What an agent has in a read-only run: nothing that changes a file, and a shell that only reads."""
    grant = fit.grant - CHANGERS
    if "bash" in fit.grant:
        grant |= READ_ONLY_COMMANDS
    return fit._replace(power=replace(fit.power, grant=grant), added=grant.beyond(wanted), fault="")


def index_file(host: Host, prefix: str, filenames: Iterable[str]) -> File | None:
    """The file that declares these agents of a read-only run. None if there are none."""
    files = {name.removesuffix(host.suffix): f"{READ_ONLY}/{name}" for name in sorted(filenames)}
    if not host.read_only_run or not files:
        return None
    return File(TOP, host.read_only_run.index.format(prefix), host.read_only_run.write_index(files).encode())
