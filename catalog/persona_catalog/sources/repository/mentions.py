"""What each item of a repository names: the other items that it calls, and files."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import filterfalse
from typing import NamedTuple

from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW
from persona_catalog.library.skill_files import SKILL_FILE
from persona_catalog.sources.repository.item import Found
from persona_catalog.sources.tree import Tree

_WORD = re.compile(r"[\w][\w:-]*")
_MARKS = r"""["'`*]*"""
_AGENT_KEY = re.compile(
    rf"(?i)(\b(subagent_type|agent_type|agent_name|subagent|agent){_MARKS} ?[:=] ?|\b(Task|Agent)\( ?){_MARKS}$"
)
_AGENT_AFTER = re.compile(rf"(?i){_MARKS} (sub-?)?agents?\b")
_AGENT_BEFORE = re.compile(r"""(?i)((?<![\w/])@|\b(sub-?)?agents?:? [`"*]+)$""")
_SKILL_AFTER = re.compile(rf"(?i){_MARKS} skills?\b")
_SKILL_BEFORE = re.compile(rf"""(?i)\bskills?(\((skill ?[:=] ?)?{_MARKS}|{_MARKS}: ?{_MARKS}| [`"*]+)$""")
_SLASH = re.compile(r"""(^|[\s`"'*(\[|])/$""")
_GOES_ON = re.compile(r"[\w/-]|[.:]\w")
_PATH = re.compile(
    r"(?:\$\{?\w+\}?|~|(?<![\w./@-]))[\w./@-]*(?:/[\w.@-]*|\.(?:md|txt|json|ya?ml|toml|sh|py|[cm]?js|ts)\b)"
)
_VARIABLE = re.compile(r"^(\$\{?\w+\}?|~)/|^@")
_MOST_PATHS = 300
# Every project has its own.
_COMMON_FILES = re.compile(
    r"(?i)(readme|claude|agents|gemini|skill|changelog|contributing)\.md|(package|settings(\.local)?)\.json"
)


class CallSite(NamedTuple):
    """A place in an item's text that names another item."""

    start: int
    word: str
    targets: tuple[Found, ...]
    """More than one if it is not known which of them is meant."""
    is_firm: bool
    """Whether it starts or loads that item, and does not only speak of it."""


class Mentions:
    """Finds the items and the files that an item's text names."""

    def __init__(self, tree: Tree, items: Iterable[Found], loose: Iterable[str]) -> None:
        """Index the items by name and by path. `loose` are the files beside them that belong to none."""
        self.tree = tree
        self.by_word: dict[str, list[Found]] = {}
        self.by_folder: dict[str, Found] = {}
        self.by_file: dict[str, Found] = {}
        for item in items:
            qualified = {f"{item.plugin}{colon}{item.called}" for colon in (":", "::") if item.plugin}
            for word in {item.called, *qualified}:
                self.by_word.setdefault(word, []).append(item)
            if item.kind == SKILL:
                self.by_folder[item.path.removesuffix(SKILL_FILE)] = item
            else:
                self.by_file[item.path] = item
        self.loose: dict[str, list[str]] = {}
        self.loose_folders = set()
        for path in loose:
            self.loose.setdefault(posixpath.basename(path), []).append(path)
            self.loose_folders.add(posixpath.dirname(path))
        self.has = cache(tree.has)

    def named(self, caller: Found, word: str, kinds: tuple[str, ...]) -> tuple[Found, ...]:
        """The items that a word stands for: of the first kind that has any, and the caller's neighbours first."""
        for kind in kinds:
            known = [item for item in self.by_word.get(word, ()) if item.kind == kind]
            near = [item for item in known if _home(item) == _home(caller)]
            if known:
                return tuple({item.identity: item for item in reversed(near or known)}.values())
        return ()

    def calls(self, caller: Found) -> Iterator[CallSite]:
        """Each place in an item's text that names an item."""
        text = caller.body
        words = {word.rstrip(":-") for word in set(_WORD.findall(text))}
        for word in sorted(words & self.by_word.keys()):
            start = -1
            while (start := text.find(word, start + 1)) >= 0:
                end = start + len(word)
                before = text[max(0, start - 40) : start]
                after = text[end : end + 16]
                if _GOES_ON.match(after) or (re.match(r"[\w.:-]", before[-1:]) and not _AGENT_KEY.search(before)):
                    continue
                if call := self._call(caller, word, start, before, after):
                    yield call

    def _call(self, caller: Found, word: str, start: int, before: str, after: str) -> CallSite | None:
        """The call that `word` makes, judging by the text `before` and `after` it. None if it is only a word."""
        is_plain_word = word.isalpha()
        is_marked = before[-1:] in tuple("`\"'*@")
        kinds: tuple[str, ...]
        if _SLASH.search(before):
            kinds, is_firm = (WORKFLOW, SKILL), caller.kind == WORKFLOW
        elif before.endswith("/"):
            return None
        elif _AGENT_KEY.search(before):
            kinds, is_firm = (PERSONA,), True
        elif _SKILL_AFTER.match(after) or _SKILL_BEFORE.search(before):
            kinds, is_firm = (SKILL, WORKFLOW), is_marked or not is_plain_word
        elif _AGENT_AFTER.match(after) or _AGENT_BEFORE.search(before):
            kinds, is_firm = (PERSONA,), caller.kind == WORKFLOW
        elif ":" in word or (is_marked and not is_plain_word):
            kinds, is_firm = (PERSONA, SKILL), caller.kind == WORKFLOW
        else:
            return None
        targets = self.named(caller, word, kinds)
        is_near = any(_home(target) == _home(caller) for target in targets)
        # A plain word, such as `review`, names an item only among its neighbours.
        if not targets or (is_plain_word and not is_near and not _AGENT_KEY.search(before)):
            return None
        if is_plain_word and not is_marked and not before.endswith("/") and not _AGENT_KEY.search(before):
            return None
        # Only the user types a command. One from the same plugin is no need, or each would bring all the others.
        is_typed_next = targets[0].kind == WORKFLOW and (caller.kind != WORKFLOW or (is_near and before.endswith("/")))
        return CallSite(start, word, targets, is_firm and not is_typed_next)

    def files(self, caller: Found) -> Iterator[tuple[str, Found | None, bool]]:
        """Each path in an item's text that leads to something in the source, other than to a file of its own.

        With it come the item that this belongs to, if any, and whether the path still leads there once installed.
        """
        words = dict.fromkeys(filterfalse(str.isalnum, caller.body.split()))
        candidates = [word[:300] for word in words if ("/" in word or "." in word[:-1]) and "://" not in word]
        paths = dict.fromkeys(path.rstrip(".") for path in _PATH.findall(" ".join(candidates)))
        for named in list(paths)[:_MOST_PATHS]:
            path = self._resolve(caller, named)
            if path is None:
                continue
            folders = (path[: slash.end()] for slash in re.finditer("^|/", path))
            owner = self.by_file.get(path) or next(filter(None, map(self.by_folder.get, folders)), None)
            is_through_plugin = named.startswith("$") and "SKILL_DIR" not in named and "PROJECT" not in named
            if owner is caller and caller.skill and self.has(path) and path not in caller.spot.files:
                yield named, None, False  # a hidden file, which is no part of the skill
            elif owner is not caller or is_through_plugin:
                yield named, owner, bool(owner) and not is_through_plugin and _holds_once_installed(caller, named)

    def _resolve(self, caller: Found, named: str) -> str | None:
        """The file or the folder of loose files that a path leads to."""
        path = _VARIABLE.sub("", named)
        own = posixpath.dirname(caller.path)
        home, _ = _home(caller)
        if "/" not in path.rstrip("/") and named == path:
            if _COMMON_FILES.fullmatch(path):
                return None
            beside = posixpath.join(own, path)
            if caller.kind == SKILL and self.has(beside):
                return beside
            near = [each for each in self.loose.get(path, ()) if each.startswith(home) and "templates/" not in each]
            return near[0] if near else None
        if path.startswith("/") or not path.strip("./") or _COMMON_FILES.fullmatch(path.removeprefix("./")):
            return None
        starts = (own, home, posixpath.dirname(home.rstrip("/")), "")
        tails = (path, path.partition("/")[2]) if re.match(r"\.\w", path) else (path,)  # `.claude/x`, from within it
        for tail in filter(None, tails):
            for start in dict.fromkeys(starts):
                whole = posixpath.normpath(posixpath.join(start, tail))
                if whole.startswith(".."):
                    continue
                if self.has(whole) or (whole in self.loose_folders and f"{whole}/" != home):
                    return whole
                if f"{whole}/" in self.by_folder:
                    return f"{whole}/"
        return None


def _home(item: Found) -> tuple[str, str]:
    """The folder that holds an item's agents, commands and skills, and the name of its plugin."""
    if item.spot.plugin:
        return item.spot.plugin.folder, item.plugin
    found = re.match(r"(.*?/)??(agents?|commands?|prompts|skills?)/", item.path)
    if not found:
        return "", ""
    return found[1] or "", ""


def _holds_once_installed(caller: Found, named: str) -> bool:
    """Whether a path to another item leads there in its host's folder too."""
    if caller.kind == SKILL and named.startswith("../"):
        return not named.startswith("../../")
    return caller.host is not None and f"{caller.host.project_root}/" in named
