"""One name for each item of a repository, which depends on no order and on no counter."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW, Ref
from persona_catalog.library.skill import MAX_NAME_LENGTH
from persona_catalog.sources.agents.draft import to_slug
from persona_catalog.sources.repository.item import Found, category_of, digest
from persona_catalog.sources.repository.mentions import CallSite

_WAYS_TO_TELL_APART: tuple[Callable[[Found], str], ...] = (
    lambda item: item.plugin,
    lambda item: item.host.id if item.host else "",
    lambda item: category_of(item.path.removesuffix("/SKILL.md"), ""),
    lambda item: to_slug(str(PurePosixPath(item.path).with_suffix(""))[-30:]),
    lambda item: digest([item.path, item.entry, item.plugin], 8),
)


def join_copies(items: Iterable[Found], calls: Mapping[Found, Sequence[CallSite]]) -> list[Found]:
    """The items, with each set of copies as one. Copies that call different items are not the same."""
    groups: dict[tuple[str, frozenset[str]], list[Found]] = {}
    for item in sorted(items, key=lambda item: (item.path, item.entry, item.plugin)):
        called = frozenset(target.identity for call in calls[item] for target in call.targets)
        firsts = groups.setdefault((item.identity, called), [])
        first = next((first for first in firsts if _agree(first, item)), None)
        if first is None:
            firsts.append(item)
        else:
            first.copies.append(item)
            if item.keys.get("native"):
                first.keys["native"] = item.keys["native"] | first.keys.get("native", {})
    return [first for firsts in groups.values() for first in firsts]


def _agree(first: Found, item: Found) -> bool:
    """Whether two copies can be one item: they cannot if they give one host different keys."""
    same_host = [each for each in (first, *first.copies) if each.host is item.host]
    host = item.host.id if item.host else ""
    return not same_host or first.keys.get("native", {}).get(host) == item.keys.get("native", {}).get(host)


def tell_apart(items: Collection[Found]) -> None:
    """Rename the different items that share a name. None keeps it, so it cannot pass from one to another."""
    namesakes: dict[Ref, list[Found]] = {}
    for item in items:
        namesakes.setdefault(item.ref, []).append(item)
    taken = set(namesakes)
    for _, group in sorted(namesakes.items()):
        if len(group) > 1:
            _qualify(group, taken)
    skills = {item.name for item in items if item.kind == SKILL}
    for item in items:
        if item.kind == WORKFLOW and item.name in skills:  # most hosts keep both as skills
            item.keys["typed"] = item.keys.get("typed") or item.name
            item.name = free_name(item, ["command"], taken, at_end=True)
        elif item.kind == PERSONA and item.plugin and item.host and item.name in item.host.reserved:
            item.notes.append(f"outside a plugin, {item.host.name} keeps the name `{item.name}` for itself")
            item.name = free_name(item, [item.plugin], taken)


def _qualify(group: list[Found], taken: set[Ref]) -> None:
    """Rename each of some namesakes, with the first kind of label that gives all of them free names."""
    for label in _WAYS_TO_TELL_APART:
        names = [_joined(label(item), item.name) for item in group]
        is_free = taken.isdisjoint(Ref(group[0].kind, name) for name in names)
        if all(map(label, group)) and len(set(names)) == len(group) and is_free:
            break
    for item, name in zip(group, names, strict=True):
        if item.kind == WORKFLOW and item.keys:
            item.keys["typed"] = f"{item.plugin}:{item.called}" if name == _joined(item.plugin, item.name) else ""
        item.notes.append(f"another {item.kind} is named `{item.name}` too")
        item.name = name
        taken.add(item.ref)


def free_name(item: Found, labels: Iterable[str], taken: set[Ref], at_end: bool = False) -> str:
    """An item's name with the first of these labels that makes it a free one, which is then taken."""
    for label in (*labels, digest([item.path, item.identity], 8)):
        name = _joined(item.name, label) if at_end else _joined(label, item.name)
        if label and Ref(item.kind, name) not in taken:
            break
    taken.add(Ref(item.kind, name))
    return name


def _joined(first: str, second: str) -> str:
    return f"{first}-{second}"[:MAX_NAME_LENGTH].strip("-")
