"""The `install` key of a project's config: which agents it uses. Only `sync` and `status` read it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from persona_catalog.library.addresses import BUNDLED_NAME, is_address
from persona_catalog.library.document import Document, InvalidError
from persona_catalog.library.fields import Name, Names, Section, Text
from persona_catalog.library.items import PERSONA, SKILL, WORKFLOW
from persona_catalog.problems import suggest


def _known_hosts(names: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
    if not names:
        raise InvalidError(("the list of hosts is empty", "Name at least one, or remove the entry."))
    for name in names:
        if name not in (info.context or ()):
            raise InvalidError((f"unknown host `{name}`", suggest(name, info.context or ())))
    return names


def _portable(named: str) -> str:
    """A source with forward slashes. The file is shared, so a path that was typed on Windows must work elsewhere."""
    if named.lower() == BUNDLED_NAME:
        return BUNDLED_NAME
    return named if is_address(named) else named.replace("\\", "/")


def _listed(entries: Any) -> Any:
    return [entries] if isinstance(entries, dict) else entries


class InstallEntry(Section):
    """What a project takes from one catalog. If it names no pack and no item, that is all of it."""

    catalog: Annotated[Text, AfterValidator(_portable)] = Field(
        BUNDLED_NAME, description="`bundled`, a folder, a zip, a site, or git+URL[@REF][#subdirectory=PATH]."
    )
    hosts: Annotated[Names, AfterValidator(_known_hosts)] = ()
    packs: Names | None = None
    personas: Names | None = None
    workflows: Names | None = None
    skills: Names | None = None
    profile: Name | None = None
    prefix: Name | None = None
    unenforced: Names = Field((), description="Personas to install even where the host cannot keep their limit.")

    @property
    def takes_all(self) -> bool:
        return (self.packs, self.personas, self.workflows, self.skills) == (None, None, None, None)

    @property
    def words(self) -> list[str]:
        """Each thing that it asks for, as `KIND:NAME` or `pack:NAME`. `*` is the whole catalog."""
        lists = {"pack": self.packs, PERSONA: self.personas, WORKFLOW: self.workflows, SKILL: self.skills}
        return ["*"] if self.takes_all else [f"{kind}:{name}" for kind, names in lists.items() for name in names or ()]


InstallEntries = Annotated[
    tuple[InstallEntry, ...], BeforeValidator(_listed, json_schema_input_type=list[InstallEntry] | InstallEntry)
]


class InstallKey(Section):
    """A config file, of which only `install` is read."""

    tolerant: ClassVar = True

    install: InstallEntries | None = None


@dataclass(frozen=True)
class ProjectFile:
    """A project's config that has an `install` key."""

    path: Path
    document: Document
    entries: tuple[InstallEntry, ...]
