"""The command line, and the one boundary where problems become messages and exit codes."""

import atexit
import gc
import importlib
import os
import pkgutil
from typing import Any

import click

from persona_catalog.cli import commands
from persona_catalog.cli.output import prepare_streams, report_problems
from persona_catalog.problems import Problem, ProblemError

# A command makes many objects and few cycles. Looking for them often, and again at exit, is a tenth of a short run.
gc.set_threshold(100_000)
atexit.register(gc.freeze)
# Pydantic would otherwise read the metadata of every installed package, to look for plugins that we do not use.
os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")


class _Commands(click.Group):
    """The group of commands. It imports only the one that is run, and turns its problems into messages."""

    def main(self, *args: Any, **options: Any) -> Any:
        prepare_streams()
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(commands.__path__):
            if module.name.rstrip("_") == cmd_name:
                command: click.Command = importlib.import_module(f"{commands.__name__}.{module.name}").command
                return command
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on `| head`
        except OSError as error:
            remedy = "Check the path, its permissions and the free space, then run the command again."
            problems: tuple[Problem, ...] = (
                Problem(str(error.filename or "."), None, error.strerror or str(error), remedy),
            )
        except ProblemError as error:
            problems = error.problems
        report_problems(ctx, problems)
        raise click.exceptions.Exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="persona-catalog", prog_name="persona-catalog")
def main() -> None:
    """Browse, install and publish subagent personas for coding agents."""
