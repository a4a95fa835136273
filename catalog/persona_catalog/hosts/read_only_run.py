"""For a host that can make a whole run read-only, but not one agent: the agents that exist only in such a run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

READ_ONLY = "read-only"
"""The folder that holds them, which the host does not load by itself."""

FOR_THE_CHILD = (
    "In this run you have a shell that can only read. Use it to open and search files, and to run commands such as "
    "`git diff` that your task gives in place of a file."
)
_FOR_THE_PARENT = (
    "These agents exist only in a run that was started with `{}`. If a call says that its agent is unknown, stop, and "
    "tell the user to start that run.\n\n"
    "In that run nobody can write a file, and every agent can run commands that only read. So skip each step below "
    "that writes or removes a file. In each task, replace the mention of such a file with the exact command that "
    "prints its content, such as `git diff START`, or with the text that you would have written there."
)


@dataclass(frozen=True)
class ReadOnlyRun:
    """How a host declares the agents of a read-only run, and starts it. `{}` stands for the prefix."""

    index: str
    """The file, at the top of the user's own folder, that declares the agents."""
    write_index: Callable[[Mapping[str, str]], str]
    """Its text, given each agent's name and the path of its file from there."""
    start: str
    """The command that starts the run."""

    def command(self, prefix: str) -> str:
        return self.start.format(prefix)

    def for_the_parent(self, prefix: str) -> str:
        return _FOR_THE_PARENT.format(self.command(prefix))
