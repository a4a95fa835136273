"""Reading a repository in place: its agents, commands and skills become a catalog's files, in memory."""

import os
from dataclasses import replace
from typing import Any

from persona_catalog.compile.model import Naming
from persona_catalog.hosts import HOSTS
from persona_catalog.library.catalog import recover_catalog
from persona_catalog.library.folder import CATALOG_FILE, check_limits, path_prefix
from persona_catalog.library.items import PERSONA, WORKFLOW
from persona_catalog.library.licenses import LICENSES
from persona_catalog.library.model import Catalog
from persona_catalog.library.yaml_text import to_yaml
from persona_catalog.problems import Problem
from persona_catalog.sources.repository.findings import Findings, folder_name
from persona_catalog.sources.repository.item import digest
from persona_catalog.sources.repository.write_items import Written, write_all
from persona_catalog.sources.source import CatalogSource, ItemLocation, NothingToReadError, text_hash
from persona_catalog.sources.tree import Tree

_MOST_LEFT_OUT = 500


def read_in_place(tree: Tree, prefix: str = "") -> CatalogSource:
    """A repository as a catalog. `prefix` stands in for its folder's name, unless it has a name of its own."""
    tree.own_prefix = prefix or folder_name(tree.root)
    findings = Findings(tree, tree.own_prefix)
    if not findings.items:
        message = (
            f"it holds no {CATALOG_FILE}, and no agent, command or skill that a host would load and git does not ignore"
        )
        remedy = (
            "Check the address. For a catalog elsewhere in a repository, name its folder, or add #subdirectory=PATH."
        )
        raise NothingToReadError(Problem(tree.origin, None, message, remedy))
    # An item that turns out invalid changes what the others may call, so all are written again.
    while True:
        written = write_all(findings, _naming(findings), is_draft=False)
        files = _catalog_files(findings, written)
        check_limits({path: len(content) for path, content in files.items()}, tree.origin)
        catalog = recover_catalog(files, tree.origin, HOSTS)
        if not _mark_invalid(written, catalog, path_prefix(tree.origin)):
            break
    originals = {
        each.found.ref: ItemLocation(tuple(one.path for one in (each.found, *each.found.copies)), each.found.body_line)
        for each in written
    }
    catalog = replace(catalog, unread=_unread(findings))
    revision = tree.revision or text_hash(files)
    return CatalogSource(files, tree.origin, revision, (), tree.folder, originals, catalog)


def _naming(findings: Findings) -> Naming:
    """The naming under which every item keeps its own name, with no prefix."""
    return Naming("", (), bare=frozenset(item.ref for item in findings.items if item.kind == WORKFLOW))


def _mark_invalid(written: list[Written], catalog: Catalog, base: str) -> bool:
    """Set the `fault` of each item whose files the catalog refuses. Returns whether there was any."""
    owners = {base + path: each.found for each in written for path in each.files if not each.found.fault}
    faults = [(owners[problem.path], problem) for problem in catalog.problems if problem.path in owners]
    for item, problem in faults:
        item.fault = f"{problem.message}. {problem.remedy}"
        item.unread = [item.keys, item.identity]
    return bool(faults)


def _catalog_files(findings: Findings, written: list[Written]) -> dict[str, bytes]:
    """A catalog's files: a `catalog.yml` made from the findings, the licence texts and the written items."""
    about = findings.layout.about
    left_out = {item.path: item.fault for item in findings.items if item.fault and item.kind != PERSONA}
    left_out |= findings.left_out()
    listed = [
        {"path": _printable(path), "reason": _printable(why)} for path, why in list(left_out.items())[:_MOST_LEFT_OUT]
    ]
    if more := len(left_out) - len(listed):
        listed.append({"path": f"{more:,} more", "reason": "they are not listed"})
    settings: dict[str, Any] = {
        "title": findings.name,
        "prefix": findings.name,
        "description": _printable(about.description),
        "author": _printable(about.author),
        "license": _printable(about.license),
        "packs": findings.packs(),
        "skills": {each.found.name: each.facts for each in written if each.facts},
        "left_out": listed,
    }
    settings = {key: value for key, value in settings.items() if value} | {"prefixed": False, "curated": False}
    files = {CATALOG_FILE: to_yaml(settings).encode()}
    files |= {f"{LICENSES}{name}.txt": text for name, text in findings.licenses.items()}
    return files | {path: content for each in written for path, content in each.files.items()}


def _printable(text: str) -> str:
    """`text`, in escapes if any of it cannot be printed."""
    text = os.fsencode(text).decode(errors="replace")
    return text if text.isprintable() else ascii(text)[1:-1]


def _unread(findings: Findings) -> dict[str, str]:
    """By path, a digest of each thing that a host may act on and that no item carries."""
    every = (each for item in findings.items for each in (item, *item.copies))
    unread = {f"{each.path} {each.entry}".strip(): digest(each.unread) for each in every if each.unread}
    for path, reason in findings.left_out().items():
        if "never carried" in reason:
            file = path.partition(" (")[0]  # a manifest's key follows its path in brackets
            content = findings.tree.small_file(file) if file.endswith(".json") else b""
            unread[path] = digest(content.decode(errors="replace").split())
    for path in findings.layout.beside:  # a host takes even a README among commands for one
        if path.lower().endswith("/readme.md") and "commands/" in path:
            text = findings.tree.small_file(path).decode(errors="replace")
            if "!`" in text or "allowed-tools" in text:
                unread[path] = digest(text.split())
    return unread
