"""An item as it was found in a repository, and reading one from its files."""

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
        self.tree, self.is_one_file = tree, is_one_file
        self.originals = Originals(tree, told)

    def read(self, spots: list[Spot]) -> list[Found]:
        """Every item, with a `fault` if it cannot be read. A file that is no item is noted in the tree's `skipped`."""
        found: list[Found] = []
        faults = {spot: fault for spot in spots if spot.kind == SKILL and (fault := self._too_large(spot))}
        paths = [path for spot in spots if spot not in faults for path in spot.files]
        check_size(sum(map(self.tree.size, paths)), self.tree.origin)
        contents = self.tree.whole_files(paths)
        for spot in spots:
            try:
                if spot.kind == PERSONA:
                    found += self._agents(spot)
                elif spot in faults:
                    raise faults[spot]
                else:
                    found.append(self._skill(spot, contents) if spot.kind == SKILL else self._command(spot))
            except (NotAnAgentError, OSError, ProblemError) as error:
                found += self._unreadable(spot, error)
        return found

    def _too_large(self, spot: Spot) -> ProblemError | OSError | None:
        try:
            check_skill_sizes({f"{SKILLS}a/{path}": self.tree.size(path) for path in spot.files}, "")
        except (OSError, ProblemError) as error:
            return error
        return None

    def _unreadable(self, spot: Spot, error: NotAnAgentError | OSError | ProblemError) -> Iterator[Found]:
        if isinstance(error, NotAnAgentError):
            self.tree.skipped[spot.path] = str(error)
            return
        path = PurePosixPath(spot.path)
        called = path.parent.name if spot.kind == SKILL else path.name.partition(".")[0]
        fault = cause_of(error)
        yield Found(spot, file_name(to_slug(called), "item"), called, fault=fault, unread=self._raw(spot))

    def _raw(self, spot: Spot) -> str:
        try:
            return with_lf(self.tree.small_file(spot.path)).hex()
        except OSError:
            return "unreadable"

    def _agents(self, spot: Spot) -> Iterator[Found]:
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
        host, text = spot.host, read_text(self.tree.root / spot.path)
        assert host
        parts = None if spot.path.endswith(".toml") else split_frontmatter(text)
        if spot.path.endswith(".toml"):
            keys = read_toml(text, spot.path)
            body = str(keys.pop("prompt", "")).strip()
        else:
            keys, body = (dict(read_head(parts, spot.path)), parts.body) if parts else ({}, text.strip())
        if not body:
            raise ProblemError(Problem(spot.path, None, "the text is empty", "Write it."))
        called = spot.below.rpartition(".")[0].replace("/", ":")
        found = Found(spot, file_name(to_slug(called), "command"), called, host, body=body, credit=_credit(keys))
        found.body_line = parts.body_line if parts else 1
        _read_command_keys(found, host, keys)
        return found

    def _skill(self, spot: Spot, contents: Mapping[str, bytes]) -> Found:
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
    return f"{f'line {first.line}: ' if first.line else ''}{first.message}. {first.remedy}"


def _agent(spot: Spot, original: Original, path: str) -> Found:
    draft = draft_persona(original)
    reading, spot = draft.reading, Spot(PERSONA, path, spot.plugin, spot.host)
    found = Found(spot, draft.name, original.name, original.host, dict(draft.keys), draft.body, original.body_line)
    found.reading, found.entry, found.notes, found.credit = (
        reading,
        original.entry,
        [*draft.notes],
        _credit(original.keys),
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
    description, dropped = "", {}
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
            found.differences += [f"`{own}` is left out, as it is not valid or may hold a secret"] if own else []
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
        value = (
            str(value) if isinstance(value, str) else value if _is_words(value) else json.dumps(value).replace('"', "")
        )
    elif is_private(value):
        return None
    try:
        return check_keys(host.command_keys, {key: value})[key]
    except InvalidError:
        return None


def _is_words(value: Any) -> bool:
    return value is None or (isinstance(value, list) and all(isinstance(word, str) for word in value))


def _credit(keys: Mapping[str, Any]) -> dict[str, Any]:
    """The `author`, `license` and `tags` that a file gives."""
    nested = keys.get("metadata")
    given = {plain_key(key): value for each in (nested, keys) if isinstance(each, dict) for key, value in each.items()}
    author, license = given.get("author") or given.get("authors"), given.get("license") or given.get("licence")
    author = author.get("name") if isinstance(author, dict) else author
    tags = given.get("tags") or given.get("keywords")
    words = [tag.lower() for tag in names_in(tags if _is_words(tags) or isinstance(tags, str) else "")]
    return {
        "author": plain_author(
            ", ".join(author) if author and _is_words(author) else author if isinstance(author, str) else ""
        ),
        "license": " ".join(license.split())[:200] if isinstance(license, str) else "",
        "tags": [
            word for word in dict.fromkeys(words) if len(word) <= 40 and word.isprintable() and not is_private(word)
        ][:_MOST_TAGS],
    }


def _own_name(content: bytes) -> str:
    """The name in a `SKILL.md`."""
    parts = split_frontmatter(decode(content, SKILL_FILE))
    return str(dict(read_entries(parts.head)).get("name") or "") if parts else ""
