"""The options of the commands that install."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from persona_catalog.problems import suggest

if TYPE_CHECKING:
    from persona_catalog.hosts.declaration import Host
    from persona_catalog.install.export import Request
    from persona_catalog.install.places import Ask

Command = TypeVar("Command", bound=Callable[..., Any])


def request(**given: Any) -> "Request":
    """The options of an install command, as a request."""
    from persona_catalog.install.export import Request

    if given.get("profile") is not None and given.get("no_profile"):
        raise click.UsageError("Give either --profile or --no-profile.")
    return Request(**given)


def asker() -> "Ask":
    """A function that asks which host is meant. None if nobody is at a terminal to answer."""
    return _ask_for_host if sys.stdin.isatty() and sys.stderr.isatty() else None


def _ask_for_host(hosts: "list[Host]") -> "Host":
    by_id = {host.id: host for host in hosts}
    answer = click.prompt("This project uses several hosts. Which one", type=click.Choice(by_id, False), err=True)
    return by_id[answer]


def words(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    """Split values into lower-case names, at commas and spaces.

    An empty value, as from an unset variable, is refused, since no names would mean "all".
    """
    found = tuple(word for value in values for word in value.lower().replace(",", " ").split())
    if values and not found:
        raise click.BadParameter("the name is empty.")
    return found


def _once(_: click.Context, __: click.Parameter, values: tuple[Any, ...]) -> Any:
    """An option's one value. Two that differ are refused, where click would keep the last in silence."""
    if len(set(values)) > 1:
        raise click.BadParameter("it is given twice, with different values.")
    return values[0] if values else None


def _hosts(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    from persona_catalog.hosts import HOSTS

    names = words(context, parameter, values)
    for name in names:
        if name not in HOSTS:
            raise click.BadParameter(f"unknown host `{name}`. {suggest(name, HOSTS)}")
    return names


def one_host(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> Any:
    """The id of the one known host that an option names."""
    return _once(context, parameter, _hosts(context, parameter, values))


def _prefix(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> str | None:
    from persona_catalog.library.document import InvalidError
    from persona_catalog.library.fields import check_name

    try:
        return check_name(_once(context, parameter, values)) if values else None
    except InvalidError as error:
        raise click.BadParameter(". ".join(error.findings[0])) from None


def _single(*names: str, callback: Callable[..., Any] = _once, **facts: Any) -> Callable[[Any], Any]:
    """An option that takes one value, however often it is given."""
    return click.option(*names, multiple=True, callback=callback, **facts)


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """One decorator that adds all of these options."""

    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


catalog_option = _single("--catalog", metavar="SOURCE", help="A folder, zip, site or git+URL.  [default: bundled]")
names_argument = click.argument("names", metavar="[NAME]...", nargs=-1, callback=words)
selection_options = _together(
    names_argument,
    click.option("--pack", "packs", metavar="PACK", multiple=True, callback=words, help="A pack; may be repeated."),
)
place_options = _together(
    catalog_option,
    click.option(
        "--host",
        "hosts",
        metavar="ID",
        multiple=True,
        callback=_hosts,
        help="The coding agent; may be repeated.  [default: as installed, else the project's, else pi-tintinweb]",
    ),
    _single(
        "--scope",
        type=click.Choice(["project", "global"], case_sensitive=False),
        default=["project"],
        help="The working folder's agents, or your own for every project.  [default: project]",
    ),
    _single("--prefix", metavar="NAME", callback=_prefix, help="What names start with.  [default: the catalog's]"),
    _single("--config", metavar="FILE", type=click.Path(path_type=Path), help="A config file that beats the others."),
)
render_options = _together(
    _single("--profile", metavar="NAME", type=str.lower, help="Use one of the catalog's profiles from now on."),
    click.option("--no-profile", is_flag=True, help="Use no profile."),
    click.option("--allow-unenforced", is_flag=True, help="Include personas whose limit the host cannot keep."),
)
verbose_option = click.option("--verbose", "-v", is_flag=True, help="List every file, notice and held-back item.")
widening_option = click.option("--allow-widening", is_flag=True, help="Accept updates that give a file more power.")
