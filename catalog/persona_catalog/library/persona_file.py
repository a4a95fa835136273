"""One persona file: frontmatter, then the prompt."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from persona_catalog.library.document import MAX_FILE_BYTES, Document, InvalidError, decode
from persona_catalog.library.fields import lower_case, raw_keys, split_words
from persona_catalog.library.frontmatter import split_frontmatter
from persona_catalog.library.grant import Grant
from persona_catalog.library.known_hosts import KnownHosts, Native, tool_named
from persona_catalog.library.model import Persona
from persona_catalog.library.overlay import PLAIN_WORD
from persona_catalog.library.schema import Frontmatter
from persona_catalog.library.yaml_text import parse_yaml
from persona_catalog.problems import Problem, ProblemError, suggest


def parse_persona(content: bytes, path: str, category: str, name: str, hosts: KnownHosts) -> Persona:
    """The persona that `content` describes, without its fragments, or every problem in it."""
    parts = split_frontmatter(decode(content, path))
    if parts is None:
        remedy = "Start the file with a `---` line, then description, tools, status and rationale, then `---` again."
        raise ProblemError(Problem(path, 1, "the frontmatter is missing or not closed", remedy))
    document = parse_yaml(parts.head, path, parts.head_line)
    problems = list(_contradictions(document, name))
    if not parts.body:
        problems.append(Problem(path, parts.body_line, "the prompt is empty", "Write it below the second `---`."))
    try:
        head = document.validate(Frontmatter, hosts)
    except ProblemError as error:
        raise ProblemError(*problems, *error.problems) from None
    tools = Grant.of(head.tools)
    native = {}
    for host, keys in head.native.items():
        try:
            native[host] = _native(hosts, host, keys, tools)
        except InvalidError as error:
            problems += (document.problem(("native", host), *finding) for finding in error.findings)
    problems += (
        document.problem(("hosts",), f"unknown host `{host}`", suggest(host, hosts))
        for host in head.hosts
        if host not in hosts
    )
    if head.status == "included":
        problems += (document.problem(("requires",), *finding) for finding in _ungranted(head.requires, tools))
    if problems:
        raise ProblemError(*problems)
    required = (need.removeprefix("skill:") for need in head.requires if need.startswith("skill:"))
    read: dict[str, Any] = {
        "name": name,
        "tools": tools,
        "native": native,
        "skills": tuple(dict.fromkeys((*head.skills, *required))),
    }
    return Persona(
        **vars(head) | read, category=category, body=parts.body, frontmatter=document, body_line=parts.body_line
    )


def recover_persona(content: bytes, category: str, name: str, hosts: KnownHosts) -> Persona:
    """A persona with only the `tools`, `status` and prompt of an invalid file.

    Each key is read by itself, so that mending another key later does not count as a widening.
    """
    parts = split_frontmatter(content[:MAX_FILE_BYTES].decode("utf-8-sig", "replace").replace("\r\n", "\n"))
    keys: dict[str, Any] = {}
    for key in ("tools", "status"):
        entries = re.findall(rf"(?im)^{key}:.*(?:\n[ -].*)*", parts.head if parts else "")
        if len(entries) == 1:
            with suppress(ProblemError):
                keys |= raw_keys(parse_yaml(entries[0], "").data)
    words = split_words(keys.get("tools"))
    tools = [tool_named(str(word), hosts) for word in words] if isinstance(words, list) else []
    status: Any = "included" if lower_case(keys.get("status")) == "included" else "excluded"
    body = parts.body if parts else ""
    return Persona(name, "", body, category=category, tools=Grant.of(filter(None, tools)), status=status)


def _native(hosts: KnownHosts, host: str, keys: Mapping[str, Any], tools: Grant) -> Native:
    """A persona's keys for one host. Raises `InvalidError` if they surely grant more than `tools`."""
    if host not in hosts:
        raise InvalidError((f"unknown host `{host}`", suggest(host, hosts)))
    native = hosts[host].read_native(keys)
    if native.bounds is None:
        return native
    more = native.bounds.least.beyond(tools)
    if more:
        remedy = "Those keys stand in for `tools` on that host. Narrow them too, or add that to `tools`."
        raise InvalidError((f"`native.{host}` grants more than `tools` does: {', '.join(more)}", remedy))
    return native


def _ungranted(requires: tuple[str, ...], tools: Grant) -> Iterator[tuple[str, str]]:
    """A message and a remedy for each required server that `tools` lacks, and for each invalid name of a skill."""
    for need in requires:
        if need.startswith("mcp:") and not tools.reaches(need):
            yield f"it requires `{need}`, which `tools` does not grant", f"Add `{need}` to `tools`."
        elif need.startswith("skill:") and not PLAIN_WORD.fullmatch(need):
            yield f"`{need}` is not a skill's name", "Use letters, digits and hyphens."


def _contradictions(document: Document, name: str) -> Iterator[Problem]:
    """The problems of a `name` that is not the file's, and of an included persona that cannot work alone.

    They are read from the raw keys, so that they are reported along with whatever else is wrong.
    """
    keys = raw_keys(document.data)
    if isinstance(given := keys.get("name"), str) and given.strip().lower() != name:
        message = f"`name` is `{given}`, but the file is named `{name}`"
        yield document.problem(("name",), message, "Make them the same, or remove `name`.")
    requires = split_words(keys.get("requires"))
    if not isinstance(requires, list) or lower_case(keys.get("status")) != "included":
        return
    for need in requires:
        if lower_case(need) in ("orchestrator", "browser"):
            remedy = "Set `status: excluded`, or rewrite the prompt so that it works alone and remove that."
            yield document.problem(("requires",), f"an included persona cannot require `{need}`", remedy)
