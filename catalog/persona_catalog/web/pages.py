"""The pages that a catalog has."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW, Ref
from persona_catalog.library.model import Catalog
from persona_catalog.web.credit import Credits
from persona_catalog.web.guides import Guide


@dataclass(frozen=True)
class Page:
    """One page of the catalog: where it goes, and the template and values that draw it."""

    folder: str
    """Where its `index.html` is below the catalog's root: empty, or ending in `/`."""
    title: str
    template: str
    section: str
    """The entry of the navigation that it belongs to."""
    description: str = ""
    context: Mapping[str, Any] = field(default_factory=dict)
    searchable: bool = False
    """Whether the search index reads the drawn page. For an `item` or a pack it reads the source."""
    item: Ref | None = None
    """The persona, command or skill that it shows."""

    @property
    def path(self) -> str:
        """Its file below the catalog's root."""
        return f"{self.folder}index.html"


def sections(catalog: Catalog, has_changes: bool) -> dict[str, str]:
    """The navigation: each label with its page. What the catalog does not use is left out."""
    entries = (
        ("Catalog", "", True),
        ("Packs", "packs/", catalog.packs),
        (_workflows_label(catalog), "workflows/", catalog.workflows or catalog.commands),
        ("Hosts", "pairing/", True),
        ("Matrices", "matrices/access/", catalog.personas),
        (_curation_label(catalog), "curation/", _has_curation_page(catalog)),
        ("Downloads", "downloads/", True),
        ("Changelog", "changelog/", catalog.changelog),
        ("Changes", "changes/", has_changes),
    )
    return {label: f"{folder}index.html" for label, folder, shown in entries if shown}


def _workflows_label(catalog: Catalog) -> str:
    return "Commands" if catalog.commands and not catalog.workflows else "Workflows"


def _curation_label(catalog: Catalog) -> str:
    return "Curation" if catalog.curated and catalog.personas else "Contents"


def _has_curation_page(catalog: Catalog) -> bool:
    return bool(catalog.personas or catalog.left_out or not catalog.curated)


def catalog_pages(catalog: Catalog, guides: Mapping[str, Guide], has_changes: bool) -> Iterator[Page]:
    """Every page of a catalog's site, with those of its items last."""
    yield Page("", catalog.title, "catalog", "Catalog", catalog.description)
    members = "Items" if catalog.skills or catalog.commands else "Personas"
    yield Page("packs/", "Packs", "packs", "Packs", f"{members} that work together, installed with one command.")
    label = _workflows_label(catalog)
    about = "Prompts that you start by name." if label == "Commands" else "Personas in a chain or side by side."
    yield Page("workflows/", label, "workflows", label, about)
    if _has_curation_page(catalog):
        yield _curation_page(catalog)
    if catalog.personas:
        yield from _matrix_pages()
    files = "agent files" if catalog.personas else "files for each host"
    yield Page("downloads/", "Downloads", "downloads", "Downloads", f"Bundles of {files}, with their checksums.")
    runs = "runs your personas" if catalog.personas else "you install for"
    choosing = f"A host is the coding agent, or the Pi extension, that {runs}."
    yield Page("pairing/", "Choosing a host", "choosing", "Hosts", choosing, searchable=True)
    for name, guide in guides.items():
        yield Page(f"pairing/{name}/", guide.name, "guide", "Hosts", guide.summary, {"id": name}, True)
    for name, pack in catalog.packs.items():
        yield Page(f"packs/{name}/", f"{name} pack", "pack", "Packs", pack.description, {"name": name})
    for name, flow in catalog.workflows.items():
        folder = f"workflows/{name}/"
        yield Page(folder, f"{name} workflow", "workflow", label, flow.description, {"name": name}, True)
    if Credits(catalog).exist:
        yield Page("licenses/", "Authors and licences", "licenses", "", "Whose work this is, and on what terms.")
    for name in catalog.licenses:
        yield Page(f"licenses/{name}/", f"Licence text: {name}", "license", "", context={"name": name})
    if catalog.changelog:
        about = f"What changed in each release of {catalog.title}."
        yield Page("changelog/", "Changelog", "changelog", "Changelog", about, searchable=True)
    if has_changes:
        yield Page("changes/", "Changes", "changes", "Changes", "How this catalog differs from its base.")
    for name, persona in catalog.personas.items():
        for old in persona.renamed_from:
            yield Page(f"personas/{old}/", old, "renamed", "Catalog", f"Now called {name}.", {"now": name})
    yield from _item_pages(catalog)


def _curation_page(catalog: Catalog) -> Page:
    label = _curation_label(catalog)
    about = "Every persona, in or out, and the reason." if label == "Curation" else "What is in, and what is not."
    return Page("curation/", label, "curation", label, about)


def _matrix_pages() -> Iterator[Page]:
    """The pages that set a catalog's personas side by side."""
    for name, title, description in (
        ("access", "Access matrix", "Whether each host keeps each persona within its tools."),
        ("fields", "Field matrix", "The key that each setting becomes in each host's agent file."),
        ("models", "Model matrix", "The model and limits that each profile gives each persona."),
    ):
        yield Page(f"matrices/{name}/", title, name, "Matrices", description, searchable=name == "fields")


def _item_pages(catalog: Catalog) -> Iterator[Page]:
    for kind, template, entries in (
        (PERSONA, "persona", catalog.personas),
        (WORKFLOW, "command", catalog.commands),
        (SKILL, "skill", catalog.skills),
    ):
        for name, entry in entries.items():
            title = name if kind == PERSONA else f"{name} {template}"
            context = {template: entry}
            yield Page(f"{kind}s/{name}/", title, template, "Catalog", entry.description, context, item=Ref(kind, name))
