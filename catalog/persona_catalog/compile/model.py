"""What goes into a compile step, and what comes out."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from persona_catalog.config.settings import NO_SETTINGS, Config, Settings
from persona_catalog.hosts.declaration import TOP, Host
from persona_catalog.hosts.gains import Power
from persona_catalog.library.grant import Grant
from persona_catalog.library.items import PERSONA, WORKFLOW, Ref, refs
from persona_catalog.library.model import Catalog

Verdict = Literal["enforced", "wider", "held back"]
Cause = Literal["choice", "limit", "need", "host", "rule"]
"""The catalog or config leaves an item out; or the host would not keep its limit, meet one of its needs, load and run
it, or take a house rule."""

_NOTHING = Grant()


@dataclass(frozen=True)
class Naming:
    """How items are named on a host."""

    prefix: str
    prefixed: Collection[str] = (PERSONA, WORKFLOW)
    """The kinds whose names start with the prefix."""
    namespace: str = ""
    """What a host puts before the names in a plugin, such as `crew:`."""
    namespaced: Collection[str] = ()
    """The kinds that it puts that before."""
    bare: Collection[Ref] = ()
    """The items that go without the prefix although their kind has it: commands, where personas do."""

    @classmethod
    def of(cls, catalog: Catalog, prefix: str | None = None) -> "Naming":
        bare = () if catalog.prefixed else frozenset(refs(WORKFLOW, catalog.commands))
        return cls(prefix or catalog.prefix, catalog.prefixed_kinds, bare=bare)

    def start(self, kind: str) -> str:
        """What the file names of one kind start with."""
        return f"{self.prefix}-" if kind in self.prefixed else ""

    def exported(self, ref: Ref) -> Ref:
        """An item by the name that its files have."""
        return ref if ref in self.bare else Ref(ref.kind, self.start(ref.kind) + ref.name)

    def called(self, ref: Ref) -> str:
        """An item's name in a call or a command."""
        return (self.namespace if ref.kind in self.namespaced else "") + self.exported(ref).name

    def call_start(self, kind: str) -> str:
        """What the names of one kind start with in a call or a command."""
        return (self.namespace if kind in self.namespaced else "") + self.start(kind)


@dataclass(frozen=True)
class Target:
    """All that decides the bytes, besides the catalog."""

    host: Host
    selection: Collection[Ref] | None = None
    """These items, with all that they need. None is all that the catalog offers."""
    naming: Naming | None = None
    """None is the catalog's own."""
    profile: str | None = None
    config: Config = field(default_factory=Config)
    unenforced: Collection[str] = ()
    """The personas to write even if the host would not keep their limit."""
    packaged: bool = False
    """Whether the files reach the host in a package, where it may read them differently."""
    is_global: bool = False
    """Whether they go in the user's own folder, the only one where a host takes agents for a read-only run."""


class File(NamedTuple):
    """One file of an item, in one of the host's folders."""

    folder: str
    filename: str
    content: bytes
    call: str = ""
    """An agent's name in a call, or what starts a workflow or a skill. Empty for a file that goes with another."""
    caveat: str = ""
    """What happens to a request that is typed after that command, if it does not arrive as typed."""

    @property
    def path(self) -> str:
        """Below the host's root."""
        return self.filename if self.folder == TOP else f"{self.folder}/{self.filename}"


@dataclass(frozen=True)
class Item:
    """A persona, a workflow or a skill as one host gets it. Its first file is the main one."""

    ref: Ref
    files: tuple[File, ...]
    power: Power = field(default_factory=Power)
    needs: tuple[Ref, ...] = ()
    orders: object = ""
    """The text that tells a model what to do, in any form that can be compared."""
    notices: tuple[str, ...] = ()
    added: Grant = _NOTHING
    """What the host gives beyond what was asked for."""
    missing: Grant = _NOTHING
    """What was asked for and this host lacks."""
    host_tools: tuple[str, ...] = ()
    """The names of the tools in the child's request."""
    uses: tuple[str, ...] = ()
    """The servers and skills that the user must have, as `mcp:NAME` and `skill:NAME`."""
    skills: tuple[str, ...] = ()
    """Those that it names and can open."""
    max_turns: int | None = None
    """The limit that the persona or its settings put on it."""
    settings: Settings = NO_SETTINGS
    unenforced: str = ""
    """Why the host does not keep its limit, if it was written all the same."""
    run: str = ""
    """The command that starts the only run in which it works. Empty if any run will do."""
    cautions: tuple[str, ...] = ()
    """Those of its notices that its user may have to act on."""
    origins: tuple[str, ...] = ()
    """The plugins or the host that it was read from, in a repository that is read in place."""
    is_brought: bool = False
    """Whether it is a skill that is there only while another item needs it."""

    @property
    def name(self) -> str:
        return self.ref.name

    @property
    def file(self) -> File:
        return self.files[0]

    @property
    def call(self) -> str:
        return self.file.call

    @property
    def grant(self) -> Grant:
        """The most that its file grants, as its host reads it."""
        return self.power.grant

    @property
    def verdict(self) -> Verdict:
        return "wider" if self.added else "enforced"


@dataclass(frozen=True)
class HeldBack:
    """An item that gets no files."""

    ref: Ref
    reason: str
    cause: Cause = "host"
    power: Power | None = None
    """What the gate compares it with, should it get files later. None if it would then count as new."""
    verdict: Verdict = "held back"

    @property
    def name(self) -> str:
        return self.ref.name


@dataclass(frozen=True)
class Build:
    """A catalog, compiled for one target."""

    catalog: Catalog
    target: Target
    naming: Naming
    results: Mapping[Ref, Item | HeldBack]
    """What became of each item. One follows those that it needs."""

    @cached_property
    def items(self) -> list[Item]:
        return [each for each in self.results.values() if isinstance(each, Item)]

    @cached_property
    def held(self) -> list[HeldBack]:
        return [each for each in self.results.values() if isinstance(each, HeldBack)]

    def needs(self, ref: Ref) -> tuple[Ref, ...]:
        """What an item needs here. A setting or a host's own key may name a skill that the persona does not."""
        result = self.results.get(ref)
        return result.needs if isinstance(result, Item) else self.catalog.needs(ref)

    def files(self) -> Iterator[File]:
        for item in self.items:
            yield from item.files

    def licenses(self) -> dict[str, bytes]:
        """The licence texts that cover its items, by their paths in a bundle or a package."""
        names = self.catalog.licenses_of(item.ref for item in self.items) if self.items else []
        return {f"licenses/{name}.txt": self.catalog.licenses[name].encode() for name in names}

    def items_of(self, kind: str) -> list[Item]:
        return [item for item in self.items if item.ref.kind == kind]

    def results_of(self, kind: str) -> dict[str, Item | HeldBack]:
        """What became of each item of one kind, by name."""
        return {ref.name: each for ref, each in self.results.items() if ref.kind == kind}
