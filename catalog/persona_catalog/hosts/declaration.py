"""What there is to say about a host. Its agent files, its matrix column and its guide all come from this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

FIELDS = ("name", "description", "tools", "model", "thinking", "max_turns", "skills")
NEVER_EMITTED = ("temperature", "top_p", "variant")

Value = str | int | bool | tuple[str, ...] | dict[str, str]
Entries = dict[str, Value]


class UnwritableError(Exception):
    """Raised by a dialect, with the reason, for text that the host would not read back as written."""


class Grant(NamedTuple):
    """What a list of tools comes to on one host."""

    names: tuple[str, ...]
    """As the agent file spells them."""
    tools: tuple[str, ...]
    host_tools: tuple[str, ...]
    missing: tuple[str, ...]
    added: tuple[str, ...]
    fault: str
    """Why the host cannot keep the limit; empty if it can."""


@dataclass(frozen=True)
class Toolset:
    """A host's tools, and how far an agent file can limit them."""

    names: Mapping[str, str]
    """Each catalog tool that the host has, as its files spell it. Tools that share a name come together."""
    value: Callable[[Grant], Value | None] = lambda grant: grant.names
    """What stands under the `tools` field's key."""
    enforces: Literal["tools", "read-only", "nothing"] = "tools"
    """A list of tools, only a read-only switch, or no limit at all."""
    unfolds: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The tools that the child sees for a name, where that is not the name itself."""
    stand_ins: Mapping[str, str] = field(default_factory=dict)
    """Catalog tools that the host lacks, each with the catalog tool that does its job there."""
    always: tuple[str, ...] = ()
    """The host's own tools, which every child gets."""
    hides: Callable[[tuple[str, ...]], tuple[str, ...]] = lambda names: ()
    """The tools that the host takes out again, given the names in a file."""
    conditional: Mapping[str, str] = field(default_factory=dict)
    """Tools that a child sees only some of the time, each with the words that follow "only"."""
    when_empty: tuple[str, ...] = ()
    """The catalog tools that a child gets if its list is empty."""
    selector: Callable[[str], tuple[str, str] | None] = lambda selector: None
    """An `ext:` or `mcp:` selector as the file spells it and as the child sees it; None if it cannot be said."""


class Vendor(NamedTuple):
    """The one source of models of a host that takes bare ids."""

    providers: tuple[str, ...]
    """Its names in a `provider/id`."""
    bare: tuple[str, ...] = ("",)
    """How its ids begin, for a model that is given without a provider."""


class Delegation(NamedTuple):
    """The tool with which a parent calls an agent."""

    tool: str
    """Empty if the call can only be asked for in words."""
    agent_key: str = "agent"
    task_key: str = "task"
    label_keys: tuple[str, ...] = ()
    fixed: Mapping[str, str | bool] = {}
    style: Literal["calls", "lists", "script"] = "calls"
    """How steps combine: by one call each, in `chain` and `tasks` lists, or in a workflow script."""


class Folder(NamedTuple):
    """A folder under the user's home, and the variables that move it."""

    default: str
    variables: tuple[tuple[str, str], ...] = ()
    """Strongest first, each with what follows its value in the path."""


class Guide(NamedTuple):
    """A pairing guide's prose. All is Markdown but `install`; each item of a tuple is one bullet."""

    summary: str
    prerequisites: tuple[str, ...]
    install: tuple[str, ...]
    """Shell commands that install the host."""
    precedence: str
    """Where agents are looked for, and which copy wins."""
    calling: str = ""
    """What to know beside the example calls."""
    limits: tuple[str, ...] = ()
    traps: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    web_tools: str = ""
    """How a web extension's tools are granted. It introduces `pi.WEB_TOOLS_CONFIG`."""


class Comparison(NamedTuple):
    """A Pi extension's column in "Choosing a host", in Markdown. `COMPARED` has the row headings."""

    best_for: str
    child: str
    chain: str
    parallel: str
    model: str
    turn_limit: str
    questions: str
    discovery: str


COMPARED = Comparison(
    best_for="Choose it for",
    child="A child runs as",
    chain="Chains",
    parallel="Parallel runs",
    model="Model and thinking",
    turn_limit="Turn limit",
    questions="A child can ask you",
    discovery="The parent knows the agents",
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Documented:
    """Whatever has a pairing guide."""

    id: str
    name: str
    tested: tuple[str, ...]
    """The versions that the tests drive."""
    evidence: str
    """How its facts are known."""
    guide: Guide
    comparison: Comparison | None = None

    @property
    def run(self) -> bool:
        return bool(self.tested)


@dataclass(frozen=True, eq=False, kw_only=True)
class Host(Documented):
    """A coding agent that loads agent files."""

    rank: int = 100
    """Its place in lists of hosts."""
    is_pi: bool = False
    project_root: str
    """Agents go in its `agents/`, and Pi's prompt templates in its `prompts/`."""
    global_folder: Folder
    suffix: str = ".md"
    keys: Mapping[str, str]
    """The key that each of `FIELDS` becomes. Where `thinking` has the key of `model`, it is that value's suffix."""
    tools: Toolset
    vendor: Vendor | None = None
    needs_provider: bool = False
    """Whether a model must be a `provider/id`."""
    finish: Callable[[Entries, Grant], Entries] = lambda entries, grant: entries
    """Adds the keys that the host needs beside the fields."""
    write: Callable[[Entries, str], str]
    """The dialect: entries and a prompt as the file's text."""
    long_prompt: tuple[int, str] | None = None
    """A length in characters, and the notice for a prompt that exceeds it."""
    delegation: Delegation
    parallel_max: int | None = None
    """The most tasks to hand over at once; None if no limit is known."""

    def global_root(self, env: Mapping[str, str]) -> Path:
        """The global counterpart of `project_root`. A variable that is set but empty counts as unset."""
        home = Path(env.get("HOME") or Path.home())
        for variable, below in self.global_folder.variables:
            if value := env.get(variable):
                return (home / value[2:] if value == "~" or value.startswith("~/") else Path(value)) / below
        return home / self.global_folder.default

    @property
    def global_root_shown(self) -> str:
        return f"~/{self.global_folder.default}"

    @property
    def global_root_shell(self) -> str:
        """`global_root` as one quoted word of a POSIX shell."""
        path = f"$HOME/{self.global_folder.default}"
        for variable, below in reversed(self.global_folder.variables):
            tail = f"/{below}" if below else ""
            path = f"${{{variable}:-{path.removesuffix(tail)}}}{tail}"
        return f'"{path}"'

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(variable for variable, _ in self.global_folder.variables)


def same_keys(*fields: str) -> dict[str, str]:
    """For the fields that a host calls what the catalog calls them."""
    return {name: name for name in fields}
