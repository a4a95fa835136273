"""The `install` key to suggest to a project that has exported files, so that `sync` would keep the same ones."""

from pathlib import Path
from typing import Any

from persona_catalog.install.installed import catalog_names, installed_items
from persona_catalog.install.places import Place, installs, recorded
from persona_catalog.install.status import KnownCatalogs
from persona_catalog.library.items import KINDS, SKILL, Ref
from persona_catalog.library.model import Catalog


def matching_entries(root: Path) -> list[dict[str, Any]]:
    """`install` entries for what the project has now. A manifest holds no address, so some have a blank to fill."""
    groups: list[tuple[dict[str, Any], list[str]]] = []
    catalogs = KnownCatalogs(root, ())
    for place in installs(root):
        entry = _entry(place, catalogs)
        if same := [hosts for other, hosts in groups if other == entry]:
            same[0].append(place.host.id)
        else:
            groups.append((entry, [place.host.id]))
    return [{"catalog": entry["catalog"], "hosts": hosts} | entry for entry, hosts in groups]


def _entry(place: Place, catalogs: KnownCatalogs) -> dict[str, Any]:
    """The `install` entry for what one place has, without its `hosts`."""
    manifests = place.read_manifests()
    last = recorded(manifests)
    installed = installed_items(place, manifests)
    asked = [name for name, each in installed.items() if not each.entry.is_brought]
    entry: dict[str, Any]
    if found := catalogs.source_of(place, last):
        address, source = found
        catalog = source.catalog()
        known = catalog_names(catalog, place.prefix)
        refs = {name: known[name] for name in asked if name in known}
        entry = {"catalog": address} | _in_few_words(catalog, set(refs.values()))
        if place.prefix != catalog.prefix:
            entry["prefix"] = place.prefix
    else:
        refs = {name: _without_prefix(name, place.prefix) for name in asked}
        entry = {"catalog": f"WHERE-{place.prefix}-CAME-FROM", **_by_kind(set(refs.values())), "prefix": place.prefix}
    entry["profile"] = last.profile
    entry["unenforced"] = sorted(ref.name for name, ref in refs.items() if installed[name].entry.unenforced)
    return {key: value for key, value in entry.items() if value}


def _without_prefix(name: Ref, prefix: str) -> Ref:
    if name.kind == SKILL:  # a skill is exported under its own name
        return name
    return Ref(name.kind, name.name.removeprefix(f"{prefix}-"))


def _in_few_words(catalog: Catalog, selection: set[Ref]) -> dict[str, list[str]]:
    """The shortest keys of an `install` entry that select these items.

    The whole catalog needs none. Otherwise they name the packs that are whole, largest first, and then the rest.
    """
    if selection == set(catalog.offered):
        return {}
    packs = []
    rest = set(selection)
    for name, pack in sorted(catalog.packs.items(), key=lambda item: -len(item[1].refs)):
        if selection.issuperset(pack.refs) and rest.intersection(pack.refs):
            packs.append(name)
            rest.difference_update(pack.refs)
    return {"packs": sorted(packs)} | _by_kind(rest)


def _by_kind(refs: set[Ref]) -> dict[str, list[str]]:
    return {f"{kind}s": sorted(ref.name for ref in refs if ref.kind == kind) for kind in KINDS}
