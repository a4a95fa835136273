"""The options of the commands that install, and the request that they add up to."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import click

from persona_catalog.problems import suggest

Command = TypeVar("Command", bound=Callable[..., Any])


@dataclass(frozen=True)
class Request:
    """What was typed. None leaves a choice to config, to the manifest or to the default."""

    names: tuple[str, ...] = ()
    packs: tuple[str, ...] = ()
    catalog: str | None = None
    host: str | None = None
    scope: str = "project"
    prefix: str | None = None
    config: Path | None = None
    profile: str | None = None
    no_profile: bool = False
    allow_unenforced: bool = False
    allow_widening: bool = False

    def __post_init__(self) -> None:
        if self.profile is not None and self.no_profile:
            raise click.UsageError("Give either --profile or --no-profile.")


def words(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    """Names in any letter case, apart or joined by commas. An empty one, as from an unset variable, is not "all"."""
    found = tuple(word for value in values for word in value.lower().replace(",", " ").split())
    if values and not found:
        raise click.BadParameter("the name is empty.")
    return found


def _host(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    from persona_catalog.hosts import HOSTS

    if value is not None and value.lower() not in HOSTS:
        raise click.BadParameter(f"unknown host `{value}`. {suggest(value, HOSTS)}")
    return value and value.lower()


def _prefix(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    from persona_catalog.library.document import InvalidError
    from persona_catalog.library.fields import check_name

    try:
        return None if value is None else check_name(value)
    except InvalidError as error:
        raise click.BadParameter(". ".join(error.findings[0])) from None


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


catalog_option = click.option(
    "--catalog", metavar="DIR|URL", help="A catalog folder, or a published site.  [default: bundled]"
)
names_argument = click.argument("names", metavar="[NAME]...", nargs=-1, callback=words)
selection_options = _together(
    names_argument,
    click.option("--pack", "packs", metavar="PACK", multiple=True, callback=words, help="A pack; may be repeated."),
)
place_options = _together(
    catalog_option,
    click.option(
        "--host", metavar="ID", callback=_host, help="The coding agent.  [default: as installed, else pi-tintinweb]"
    ),
    click.option(
        "--scope",
        type=click.Choice(["project", "global"], case_sensitive=False),
        default="project",
        show_default=True,
        help="The working folder's agents, or your own for every project.",
    ),
    click.option(
        "--prefix", metavar="NAME", callback=_prefix, help="What agent names start with.  [default: the catalog's]"
    ),
    click.option(
        "--config", metavar="FILE", type=click.Path(path_type=Path), help="A config file that beats the others."
    ),
)
render_options = _together(
    click.option("--profile", metavar="NAME", type=str.lower, help="Use one of the catalog's profiles from now on."),
    click.option("--no-profile", is_flag=True, help="Use no profile."),
    click.option("--allow-unenforced", is_flag=True, help="Include personas whose limit the host cannot keep."),
)
widening_option = click.option("--allow-widening", is_flag=True, help="Accept updates that give a file more tools.")
