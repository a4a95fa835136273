"""What goes into a compile step, and what comes out."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from persona_catalog.config.settings import NO_SETTINGS, Config, Settings
from persona_catalog.hosts.declaration import AGENTS, Host
from persona_catalog.library.grant import Grant
from persona_catalog.library.model import Catalog

Kind = Literal["agent", "workflow"]
Verdict = Literal["enforced", "wider", "held back"]

_NOTHING = Grant()


@dataclass(frozen=True)
class Selection:
    personas: Collection[str] = ()
    workflows: Collection[str] = ()

    @classmethod
    def everything(cls, catalog: Catalog) -> "Selection":
        return cls([persona.name for persona in catalog.included], catalog.workflows)

    @classmethod
    def of_packs(cls, catalog: Catalog, names: Collection[str]) -> "Selection":
        packs = [catalog.packs[name] for name in names]
        personas = dict.fromkeys(persona for pack in packs for persona in pack.personas)
        return cls(personas, dict.fromkeys(workflow for pack in packs for workflow in pack.workflows))

    def __or__(self, other: "Selection") -> "Selection":
        personas, workflows = (*self.personas, *other.personas), (*self.workflows, *other.workflows)
        return Selection(dict.fromkeys(personas), dict.fromkeys(workflows))


@dataclass(frozen=True)
class Naming:
    """What each kind of name starts with."""

    agent: str
    workflow: str
    namespace: str = ""
    """What a host puts before the names in a plugin, such as `crew:`."""
    workflows_in_namespace: bool = True

    def started(self, workflow: str) -> str:
        """A workflow's name in the command that starts it."""
        return (self.namespace if self.workflows_in_namespace else "") + self.workflow + workflow

    @classmethod
    def of(cls, catalog: Catalog, prefix: str | None = None) -> "Naming":
        start = f"{prefix or catalog.prefix}-"
        return cls(start if catalog.prefixed else "", start)


@dataclass(frozen=True)
class Target:
    """All that decides the bytes, besides the catalog."""

    host: Host
    selection: Selection | None = None
    """None is every included persona and every workflow."""
    naming: Naming | None = None
    """None is the catalog's own."""
    profile: str | None = None
    config: Config = field(default_factory=Config)
    unenforced: Collection[str] = ()
    """The personas to write even if the host would not keep their limit."""
    packaged: bool = False
    """Whether the files reach the host in a package, where it may read them differently."""


@dataclass(frozen=True)
class Output:
    """One file. A workflow may have several, and its `grant` is that of all its agents."""

    kind: Kind
    name: str
    """The persona's or the workflow's."""
    folder: str
    filename: str
    content: bytes
    call: str
    """An agent's name in a call, or the command that starts a workflow."""
    grant: Grant
    """The most that the file grants, as its host reads it."""
    needs: tuple[str, ...] = ()
    """The agents that a workflow calls, by their exported names."""
    notices: tuple[str, ...] = ()
    added: Grant = _NOTHING
    """What the host gives beyond what was asked for."""
    missing: Grant = _NOTHING
    """What was asked for and this host lacks."""
    host_tools: tuple[str, ...] = ()
    """The names of the tools in the child's request."""
    uses: tuple[str, ...] = ()
    """The servers and skills that the user must have, as `mcp:NAME` and `skill:NAME`."""
    max_turns: int | None = None
    """The limit that the persona or its settings put on it."""
    settings: Settings = NO_SETTINGS
    unenforced: str = ""
    """Why the host does not keep its limit, if it was written all the same."""

    @property
    def path(self) -> str:
        """Below the host's root."""
        return f"{self.folder}/{self.filename}"

    @property
    def verdict(self) -> Verdict:
        return "wider" if self.added else "enforced"


@dataclass(frozen=True)
class HeldBack:
    """A persona or a workflow that gets no file."""

    kind: Kind
    name: str
    reason: str
    cause: Literal["choice", "limit", "need", "host"] = "host"
    """The catalog or config leaves it out; or the host would not keep its limit, meet a need, or load and run it."""
    verdict: Verdict = "held back"


@dataclass(frozen=True)
class Build:
    catalog: Catalog
    target: Target
    naming: Naming
    outputs: tuple[Output, ...]
    held: tuple[HeldBack, ...]

    @cached_property
    def agents(self) -> Mapping[str, Output | HeldBack]:
        """What became of each persona."""
        return {each.name: each for each in self._all if each.kind == "agent"}

    @cached_property
    def workflows(self) -> Mapping[str, Output | HeldBack]:
        """What became of each workflow: the file whose command to show first."""
        found: dict[str, Output | HeldBack] = {}
        for each in self._all:
            if each.kind == "workflow":
                found.setdefault(each.name, each)
        return found

    def in_folder(self, folder: str = AGENTS) -> list[Output]:
        return [output for output in self.outputs if output.folder == folder]

    @property
    def _all(self) -> tuple[Output | HeldBack, ...]:
        return (*self.outputs, *self.held)
