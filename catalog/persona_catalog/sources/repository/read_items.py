"""Reading the agents, commands and skills of a repository from their files."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

from persona_catalog.hosts.declaration import Host
from persona_catalog.hosts.native import check_keys
from persona_catalog.hosts.toolset import names_in
from persona_catalog.hosts.workflow_files import TYPED_ONLY
from persona_catalog.library.document import InvalidError, decode, with_lf
from persona_catalog.library.folder import check_size
from persona_catalog.library.frontmatter import split_frontmatter
from persona_catalog.library.items import PERSONA, SKILL
from persona_catalog.library.loose_yaml import read_entries
from persona_catalog.library.prompt import first_line
from persona_catalog.library.schema import TYPED_NAME
from persona_catalog.library.skill import MAX_NAME_LENGTH, parse_found_skill
from persona_catalog.library.skill_files import SKILL_FILE, SKILLS, check_skill_sizes
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.sources.agents.candidates import Candidate, NotAnAgentError
from persona_catalog.sources.agents.configs import read_text
from persona_catalog.sources.agents.draft import draft_persona, file_name, to_slug
from persona_catalog.sources.agents.frontmatter import plain_key, read_head, read_toml
from persona_catalog.sources.agents.metadata import is_metadata
from persona_catalog.sources.agents.originals import Original, Originals
from persona_catalog.sources.agents.privacy import is_private, key_name
from persona_catalog.sources.repository.item import Found
from persona_catalog.sources.repository.layout import Spot, plain_author
from persona_catalog.sources.tree import Tree

_DENIAL = re.compile("hooks|.*(disallow|den[yi]|forbid|restrict).*")
_TYPABLE = re.compile(TYPED_NAME)
_MOST_TAGS = 20


class Reader:
    """Reads the spots of one tree. `told` is the host that the user named for its agents."""

    def __init__(self, tree: Tree, told: Host | None = None, is_one_file: bool = False) -> None:
        self.tree = tree
        self.is_one_file = is_one_file
        self.originals = Originals(tree, told)

    def read(self, spots: list[Spot]) -> list[Found]:
        """Every item, with a `fault` if it cannot be read. A file that is no item is noted in the tree's `skipped`."""
        found: list[Found] = []
        errors = {spot: self._too_large(spot) for spot in spots if spot.kind == SKILL}
        faults = {spot: error for spot, error in errors.items() if error}
        paths = [path for spot in spots if spot not in faults for path in spot.files]
        check_size(sum(map(self.tree.size, paths)), self.tree.origin)
        contents = self.tree.whole_files(paths)
        for spot in spots:
            try:
                if spot.kind == PERSONA:
                    found += self._agents(spot)
                elif spot in faults:
                    raise faults[spot]
                elif spot.kind == SKILL:
                    found.append(self._skill(spot, contents))
                else:
                    found.append(self._command(spot))
            except (NotAnAgentError, OSError, ProblemError) as error:
                found += self._unreadable(spot, error)
        return found

    def _too_large(self, spot: Spot) -> ProblemError | OSError | None:
        """The error for a skill that is over the limits, or whose size cannot be read. None if there is none."""
        try:
            check_skill_sizes({f"{SKILLS}a/{path}": self.tree.size(path) for path in spot.files}, "")
        except (OSError, ProblemError) as error:
            return error
        return None

    def _unreadable(self, spot: Spot, error: NotAnAgentError | OSError | ProblemError) -> Iterator[Found]:
        """An item that has `error` as its fault. A file that is no agent gives none, and is noted as skipped."""
        if isinstance(error, NotAnAgentError):
            self.tree.skipped[spot.path] = str(error)
            return
        path = PurePosixPath(spot.path)
        called = path.parent.name if spot.kind == SKILL else path.name.partition(".")[0]
        fault = cause_of(error)
        yield Found(spot, file_name(to_slug(called), "item"), called, fault=fault, unread=self._raw(spot))

    def _raw(self, spot: Spot) -> str:
        """A file's bytes in hex, so that a change to an unreadable item still shows."""
        try:
            return with_lf(self.tree.small_file(spot.path)).hex()
        except OSError:
            return "unreadable"

    def _agents(self, spot: Spot) -> Iterator[Found]:
        """The agents in a file that have not been met before. A config may hold several."""
        candidate = Candidate(self.tree.root / spot.path, self.tree.root, not self.is_one_file, bool(spot.plugin))
        readers = list(self.originals.within(candidate, spot.host))
        if not readers:
            raise NotAnAgentError("not an agent: a config that defines none")
        for read in readers:
            try:
                original = read()
            except (NotAnAgentError, OSError, ProblemError) as error:
                yield from self._unreadable(spot, error)
                continue
            if self.originals.is_new(original):
                yield _agent(spot, original, self._path_of(original, spot))

    def _path_of(self, original: Original, spot: Spot) -> str:
        """Where an agent is, though a config may have led to it."""
        is_inside = original.file.is_relative_to(self.tree.root) and ".." not in original.file.parts
        return original.file.relative_to(self.tree.root).as_posix() if is_inside else spot.path

    def _command(self, spot: Spot) -> Found:
        """The command in a Markdown or TOML file."""
        host = spot.host
        assert host
        text = read_text(self.tree.root / spot.path)
        parts = None
        if spot.path.endswith(".toml"):
            keys = read_toml(text, spot.path)
            body = str(keys.pop("prompt", "")).strip()
        else:
            parts = split_frontmatter(text)
            keys = dict(read_head(parts, spot.path)) if parts else {}
            body = parts.body if parts else text.strip()
        if not body:
            raise ProblemError(Problem(spot.path, None, "the text is empty", "Write it."))
        called = spot.below.rpartition(".")[0].replace("/", ":")
        found = Found(spot, file_name(to_slug(called), "command"), called, host, body=body, credit=_credit(keys))
        found.body_line = parts.body_line if parts else 1
        _read_command_keys(found, host, keys)
        return found

    def _skill(self, spot: Spot, contents: Mapping[str, bytes]) -> Found:
        """The skill at a spot, from the `contents` of all skills' files. One that has hooks is refused."""
        folder = spot.path.removesuffix(SKILL_FILE)
        files = {path.removeprefix(folder): contents[path] for path in spot.files}
        called = PurePosixPath(folder).name or _own_name(files[SKILL_FILE]) or self.tree.root.name
        name = file_name(to_slug(called)[:MAX_NAME_LENGTH].rstrip("-"), "skill")
        skill = parse_found_skill(files, "", name)
        found = Found(spot, name, called, spot.host, body=skill.body, body_line=skill.body_line, skill=skill)
        if skill.has_hooks:
            raise ProblemError(
                Problem(spot.path, None, "it has hooks, which are never carried", "Set them up in the host.")
            )
        if skill.as_found and not (spot.host and spot.host.skill_use.goes_by_folder):
            found.differences.append("its frontmatter is mended to fit the specification")
        elif skill.as_found:
            found.notes.append("other hosts get its frontmatter mended to fit the specification")
        return found


def cause_of(error: OSError | ProblemError) -> str:
    """What went wrong with a file, in words that name no path of this machine."""
    if isinstance(error, OSError):
        return f"{error.strerror}. Check the path and its permissions."
    first = error.problems[0]
    where = f"line {first.line}: " if first.line else ""
    return f"{where}{first.message}. {first.remedy}"


def _agent(spot: Spot, original: Original, path: str) -> Found:
    """An agent as an item, with the keys that its host may act on and that the persona does not carry."""
    draft = draft_persona(original)
    reading = draft.reading
    found = Found(
        spot=Spot(PERSONA, path, spot.plugin, spot.host),
        name=draft.name,
        called=original.name,
        host=original.host,
        keys=dict(draft.keys),
        body=draft.body,
        body_line=original.body_line,
        reading=reading,
        entry=original.entry,
        notes=list(draft.notes),
        credit=_credit(original.keys),
    )
    # Its host reads the file itself, and not what we have mended or left out.
    if reading.exclusions or reading.changes or not reading.own_grant or draft.name in original.host.reserved:
        found.unread = {key: value for key, value in original.keys.items() if not is_metadata(key, value)}
    else:
        dropped = (key for key in original.keys if key in reading.dropped and key not in reading.unknown)
        found.unread = {key: original.keys[key] for key in dropped if not is_metadata(key, original.keys[key])}
    return found


def _read_command_keys(found: Found, host: Host, keys: dict[str, Any]) -> None:
    """Give a command the keys that can be carried, and None for each that an export would add."""
    spelling = {plain_key(key): key for key in host.command_keys}
    added = host.workflow_files[-1].format.head("", "").keys() & {"description", *host.command_keys}
    native: dict[str, Any] = dict.fromkeys(sorted(added))
    description = ""
    dropped = {}
    for key, value in keys.items():
        own = spelling.get(plain_key(key))
        if plain_key(key) == "description" and isinstance(value, str) and value.strip():
            description = " ".join(value.split())
            native.pop("description", None)
        elif own and (checked := _checked(host, own, value)) is not None:
            native[own] = checked
        elif value and _DENIAL.fullmatch(plain_key(key)):
            found.fault = f"`{key_name(key)}` may be a limit or run code, and cannot be carried."
            dropped[key] = value
        elif value and plain_key(key) != "name":
            dropped[key] = value
            if own:
                found.differences.append(f"`{own}` is left out, as it is not valid or may hold a secret")
    if native.get(TYPED_ONLY):
        del native[TYPED_ONLY]
    found.unread = {key: value for key, value in dropped.items() if not is_metadata(key, value)}
    found.keys = {
        "description": description or first_line(found.body) or found.name,
        "typed": found.called if found.called != found.name and _TYPABLE.fullmatch(found.called) else "",
        "syntax": host.id,
        "native": {host.id: native} if native else {},
        "source": {"host": host.id, "dropped_keys": sorted({key_name(key) for key in dropped})},
    }


def _checked(host: Host, key: str, value: Any) -> Any:
    """A value in the host's type. None if it is not valid, or is not fit to publish."""
    if key == "argument-hint":  # prose, which YAML may take for a list or a mapping
        if isinstance(value, str):
            value = str(value)  # no longer `Unparsed`
        elif not _is_words(value):
            value = json.dumps(value).replace('"', "")
    elif is_private(value):
        return None
    try:
        return check_keys(host.command_keys, {key: value})[key]
    except InvalidError:
        return None


def _is_words(value: Any) -> bool:
    """Whether a value is a list of texts, or None."""
    return value is None or (isinstance(value, list) and all(isinstance(word, str) for word in value))


def _credit(keys: Mapping[str, Any]) -> dict[str, Any]:
    """The `author`, `license` and `tags` that a file gives."""
    nested = keys.get("metadata")
    given = {plain_key(key): value for each in (nested, keys) if isinstance(each, dict) for key, value in each.items()}
    license = given.get("license") or given.get("licence")
    return {
        "author": _author(given.get("author") or given.get("authors")),
        "license": " ".join(license.split())[:200] if isinstance(license, str) else "",
        "tags": _tags(given.get("tags") or given.get("keywords")),
    }


def _author(value: Any) -> str:
    """The names in a text, a list, or a mapping's `name`, without addresses."""
    if isinstance(value, dict):
        value = value.get("name")
    if value and _is_words(value):
        value = ", ".join(value)
    return plain_author(value) if isinstance(value, str) else ""


def _tags(value: Any) -> list[str]:
    """The tags in a text or a list that are fit to publish, in lower case."""
    if not (isinstance(value, str) or _is_words(value)):
        return []
    tags = dict.fromkeys(tag.lower() for tag in names_in(value))
    return [tag for tag in tags if len(tag) <= 40 and tag.isprintable() and not is_private(tag)][:_MOST_TAGS]


def _own_name(content: bytes) -> str:
    """The name in a `SKILL.md`."""
    parts = split_frontmatter(decode(content, SKILL_FILE))
    return str(dict(read_entries(parts.head)).get("name") or "") if parts else ""
