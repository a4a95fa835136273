"""One `import`: open each source, decide on every offer, check the result, and write it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from persona_catalog.compile.model import Naming
from persona_catalog.curate.starter import catalog_file
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.declaration import Host
from persona_catalog.importing.copying import Copying, Decision
from persona_catalog.importing.destination import Destination, locked_destination
from persona_catalog.importing.offers import Offer, from_catalog, from_repository, select
from persona_catalog.importing.piece import pieces_of
from persona_catalog.importing.results import Result, not_copied, results_of
from persona_catalog.importing.yaml_edits import YamlEdit, edited
from persona_catalog.library.addresses import BUNDLED_NAME, is_address, public_address
from persona_catalog.library.catalog import recover_catalog
from persona_catalog.library.changelog import is_changelog
from persona_catalog.library.document import decode
from persona_catalog.library.fields import raw_keys
from persona_catalog.library.folder import CATALOG_FILE, check_limits, path_prefix
from persona_catalog.library.items import PERSONA
from persona_catalog.library.model import Catalog
from persona_catalog.library.skill_files import SKILL_FILE
from persona_catalog.library.yaml_text import parse_yaml
from persona_catalog.problems import Problem, ProblemError
from persona_catalog.progress import Progress, no_progress
from persona_catalog.sources import CatalogSource, opened
from persona_catalog.sources.repository.findings import Findings
from persona_catalog.sources.repository.item import digest
from persona_catalog.sources.repository.read_items import cause_of
from persona_catalog.sources.tree import Tree

_PREFIX = "team"


@dataclass(frozen=True)
class ImportRequest:
    """The arguments of `import`."""

    sources: Sequence[str]
    category: str | None = None
    host: Host | None = None
    packs: Sequence[str] = ()
    names: Sequence[str] = ()


@dataclass
class Report:
    """What an import did."""

    results: list[Result] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """What lies beside the items and is not carried, with the reason."""
    keeps_names: bool = False
    """Whether a new catalog was given `prefixed: false`."""


@dataclass(frozen=True)
class _Source:
    """An opened source: one of our catalogs, or what was found in a repository."""

    label: str
    """What the copies call their source. It is published, so it is never a local path."""
    read: CatalogSource | Findings


def run_import(request: ImportRequest, folder: Path, progress: Progress = no_progress) -> Report:
    """Copy the sources into the catalog in `folder`. Nothing is written if the result would be invalid."""
    report = Report()
    with ExitStack() as undo:
        destination = undo.enter_context(locked_destination(folder))
        own_prefix = _naming(destination.files.get(CATALOG_FILE, b"")).prefix
        sources = []
        for named in request.sources:
            try:
                sources.append(_open(named, request, folder, own_prefix, undo))
            except OSError as error:
                report.results.append(Result(named, "failed", None, f"{named}: {cause_of(error)}"))
        starting_settings = destination.files.get(CATALOG_FILE) or _new_settings(sources)
        report.keeps_names = (
            CATALOG_FILE not in destination.files and PERSONA not in _naming(starting_settings).prefixed
        )
        copying, decisions, files, catalog = _plan(request, sources, destination, starting_settings, progress)
        if any(decision.outcome != "failed" for decision in decisions):
            destination.write(files, copying.ledger, copying.new, starting_settings)
        report.results[:0] = results_of(decisions, catalog)
        for findings in (source.read for source in sources if isinstance(source.read, Findings)):
            if not request.packs and not request.names:
                report.results += not_copied(findings)
            report.left_out |= findings.left_out()
    return report


def _open(named: str, request: ImportRequest, folder: Path, own_prefix: str, undo: ExitStack) -> _Source:
    """Open an address, a folder, a zip or one file. `undo` closes it."""
    path = Path(named)
    only = ""
    is_remote = is_address(named) and "file:" not in named.partition("/")[0].lower()
    label = public_address(named.strip()) if is_remote else path.resolve().name
    found: CatalogSource | Tree
    if is_address(named) or (named == BUNDLED_NAME and not path.exists()):
        found = undo.enter_context(opened(named))
    elif _is_item_file(path):
        found = Tree.of_folder(path.parent)
        if path.name != SKILL_FILE:  # a skill takes its whole folder along
            only = path.name
    elif folder.resolve().is_relative_to(path.resolve()):  # the project around the catalog
        found = Tree.of_folder(path)
    else:
        found = undo.enter_context(opened(f"./{named}" if named == BUNDLED_NAME else named))
    if isinstance(found, CatalogSource):
        return _Source(label, found)
    found = replace(found, follows_links=True, avoided=[folder], own_prefix=own_prefix)
    return _Source(label, Findings(found, told=request.host, only=only, everywhere=True))


def _is_item_file(path: Path) -> bool:
    """Whether a path is one item's file, and no folder, zip or `catalog.yml`. Raises OSError if nothing is there."""
    path.stat()
    return not path.is_dir() and path.suffix.lower() != ".zip" and path.name != CATALOG_FILE


def _naming(settings: bytes) -> Naming:
    """How a catalog with this `catalog.yml` names what it exports."""
    return Naming.of(recover_catalog({CATALOG_FILE: settings}, "", HOSTS))


def _new_settings(sources: list[_Source]) -> bytes:
    """The `catalog.yml` of a new catalog.

    Items that call each other keep their names. The same sources give the same id.
    """
    prefix = _PREFIX
    keeps_names = False
    seeds = []
    for read in (source.read for source in sources):
        if isinstance(read, Findings):
            keeps_names |= read.has_calls
            seeds += [item.identity for item in read.items]
        else:
            catalog = read.catalog()
            has_calls = any(each.brings for each in (*catalog.commands.values(), *catalog.skills.values()))
            keeps_names |= has_calls and not catalog.prefixed
            if has_calls:
                prefix = catalog.prefix
            seeds.append(read.revision)
    note = b"# The items call each other by name, so they are exported under their own.\nprefixed: false\n"
    return catalog_file(prefix, f"{prefix}-{digest(seeds, 12)}") + (note if keeps_names else b"")


def _plan(
    request: ImportRequest,
    sources: list[_Source],
    destination: Destination,
    starting_settings: bytes,
    progress: Progress,
) -> tuple[Copying, list[Decision], dict[str, bytes], Catalog]:
    """Decide on every offer. One that would make the catalog invalid is refused, and the rest are decided again."""
    origin = destination.folder.as_posix()
    before = {**destination.files, CATALOG_FILE: starting_settings}
    settings = parse_yaml(decode(starting_settings, f"{origin}/{CATALOG_FILE}"), f"{origin}/{CATALOG_FILE}").data
    refused: dict[str, str] = {}
    while True:
        copying = Copying(pieces_of(before, settings), destination.ledger)
        decisions = []
        for source in sources:
            for offer in _offers(request, source, copying, destination.folder, _naming(starting_settings), progress):
                if offer.shown in refused:
                    decisions.append(copying.refuse(offer, refused[offer.shown]))
                else:
                    decisions.append(copying.add(offer))
        files = {path: content for piece in copying.pieces.values() for path, content in piece.files.items()}
        files |= {path: content for path, content in before.items() if is_changelog(path)}
        files[CATALOG_FILE] = _with_edits(
            starting_settings, [*_categories(sources, decisions, settings), *copying.settings_edits]
        )
        check_limits({path: len(content) for path, content in files.items()}, origin)
        catalog = recover_catalog(files, origin, HOSTS)
        problems = _new_problems(catalog, before, origin)
        if not problems:
            return copying, decisions, files, catalog
        changed = (each for each in decisions if each.outcome in ("imported", "updated"))
        owners = {path_prefix(origin) + path: each.offer for each in changed for path in copying.pieces[each.key].files}
        if not any(problem.path in owners for problem in problems):
            remedy = "Nothing was changed. Edit the catalog so that this is not so, and import again."
            raise ProblemError(
                *(Problem(each.path, None, f"after the import, {each.message}", remedy) for each in problems)
            )
        for problem in (each for each in problems if each.path in owners):
            offer = owners[problem.path]
            fault = f"{problem.message}. {problem.remedy}"
            refused[offer.shown] = fault
            if offer.written:  # so that no other item brings it
                offer.written.found.fault = fault


def _offers(
    request: ImportRequest, source: _Source, copying: Copying, folder: Path, naming: Naming, progress: Progress
) -> Iterator[Offer]:
    """Yield the offers of one source that the request selects."""
    copying.start_source()
    if isinstance(source.read, Findings):
        copying.copies.name_items(source.read, source.label, folder, naming)
        offers = from_repository(source.read, source.label, folder, naming, request.category)
    else:
        offers = from_catalog(source.read, source.label, naming, request.category)
    chosen = select(offers, request.packs, request.names, source.label)
    yield from progress(chosen, len(chosen), "Importing")


def _categories(sources: list[_Source], decisions: list[Decision], settings: object) -> Iterator[YamlEdit]:
    """The description of each category that a catalog brings, unless there is one here."""
    used = {each.offer.piece.path.partition("/")[0] for each in decisions if each.outcome == "imported"}
    described = raw_keys(raw_keys(settings).get("categories"))
    for read in (source.read for source in sources if isinstance(source.read, CatalogSource)):
        for name, text in read.catalog().categories.items():
            if text and name in used and name not in described:
                yield YamlEdit(("categories", name), text)


def _with_edits(settings: bytes, changes: list[YamlEdit]) -> bytes:
    """`catalog.yml` with these edits, and its line ends as they were."""
    if not changes:
        return settings
    text = edited(decode(settings, CATALOG_FILE), changes)
    return (text.replace("\n", "\r\n") if b"\r\n" in settings else text).encode()


def _new_problems(catalog: Catalog, before: Mapping[str, bytes], origin: str) -> list[Problem]:
    """The problems of a catalog that it did not have before the import."""
    known = recover_catalog(before, origin, HOSTS).problems if catalog.problems else ()
    said = {(problem.path, problem.message) for problem in known}
    return [problem for problem in catalog.problems if (problem.path, problem.message) not in said]
