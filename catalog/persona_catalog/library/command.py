"""A command: a workflow with no steps, in `_commands/<name>.md`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from persona_catalog.library.document import Document, InvalidError, decode
from persona_catalog.library.fields import check_name, slugify
from persona_catalog.library.frontmatter import split_frontmatter
from persona_catalog.library.grant import Grant
from persona_catalog.library.known_hosts import KnownHosts
from persona_catalog.library.prompt import Prompt
from persona_catalog.library.schema import CommandFrontmatter
from persona_catalog.library.yaml_text import parse_yaml
from persona_catalog.problems import Problem, ProblemError, suggest

COMMANDS = "_commands/"


@dataclass(frozen=True)
class Command(Prompt):
    """A prompt that the user starts by typing its name.

    In `body`, `{input}` stands for the request, unless the body is in the `syntax` of a host.
    """

    syntax: str | None = None
    typed: str | None = None
    native: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Each host's own keys. None removes a key that would have been written."""
    power: Grant = field(default_factory=Grant)
    """What it can make happen without the host asking, on any host."""


def in_commands(path: str) -> bool:
    """Whether a POSIX path within a catalog lies below `_commands/`."""
    return path.lower().startswith(COMMANDS)


def read_commands(
    files: Mapping[str, bytes], base: str, hosts: KnownHosts, problems: list[Problem]
) -> dict[str, Command]:
    """The commands among a catalog's files, by name. What is wrong is added to `problems`."""
    commands: dict[str, Command] = {}
    for path in filter(in_commands, files):
        name = PurePosixPath(path).stem.lower()
        if path.count("/") > 1:
            remedy = f"Move it to {COMMANDS}{PurePosixPath(path).name}."
            problems.append(Problem(base + path, 1, f"the file is not directly inside {COMMANDS}", remedy))
            continue
        if name in commands:
            problems.append(Problem(base + path, 1, f"duplicate command `{name}`", "Rename one of the two files."))
        try:
            commands[name] = parse_command(files[path], base + path, name, hosts)
        except ProblemError as error:
            problems += error.problems
            plain = slugify(name) or "unnamed"
            commands.setdefault(plain, Command(plain, "", ""))
    return dict(sorted(commands.items()))


def parse_command(content: bytes, path: str, name: str, hosts: KnownHosts) -> Command:
    """The command that `content` describes, or every problem in it."""
    parts = split_frontmatter(decode(content, path))
    if parts is None:
        remedy = "Start the file with a `---` line, then a `description`, then `---` again."
        raise ProblemError(Problem(path, 1, "the frontmatter is missing or not closed", remedy))
    document = parse_yaml(parts.head, path, parts.head_line)
    head = document.validate(CommandFrontmatter, hosts)
    problems = list(_faults(document, head, name, hosts))
    if not parts.body:
        problems.append(Problem(path, parts.body_line, "the text is empty", "Write it below the second `---`."))
    native = {}
    power = Grant()
    for host in filter(hosts.__contains__, dict.fromkeys((*head.native, head.syntax or ""))):
        try:
            own_text = parts.body if host == head.syntax else ""
            native[host], its_power = hosts[host].read_command(head.native.get(host, {}), own_text)
            power |= its_power
        except InvalidError as error:
            problems += (document.problem(("native", host), *finding) for finding in error.findings)
    if problems:
        raise ProblemError(*problems)
    shared = head.model_dump(include={"brings", "deprecated", "author", "license", "source"})
    return Command(
        name=name,
        description=head.description,
        body=parts.body,
        syntax=head.syntax,
        typed=head.typed,
        native=native,
        power=power,
        frontmatter=document,
        body_line=parts.body_line,
        **shared,
    )


def _faults(document: Document, head: CommandFrontmatter, name: str, hosts: KnownHosts) -> Iterator[Problem]:
    """The problems with a command's name, and with the hosts that it names."""
    try:
        check_name(name)
    except InvalidError as error:
        yield from (Problem(document.path, 1, *finding) for finding in error.findings)
    if head.name and head.name.lower() != name:
        message = f"`name` is `{head.name}`, but the file is named `{name}`"
        yield document.problem(("name",), message, "Make them the same, or remove `name`.")
    named_hosts = [("syntax", head.syntax)] if head.syntax else []
    named_hosts += [("native", host) for host in head.native]
    for key, host in named_hosts:
        if host not in hosts:
            yield document.problem((key, host), f"unknown host `{host}`", suggest(host, hosts))
