"""What there is to say about a host. Its files, its matrix columns and what `import` makes of it come from this."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from persona_catalog.hosts.agent_files import AgentFiles
from persona_catalog.hosts.dialects import Dialect, Entries, UnwritableError
from persona_catalog.hosts.gains import Power, as_text, given
from persona_catalog.hosts.native import Key, check_keys, harmless, powers
from persona_catalog.hosts.package_format import PackageFormat
from persona_catalog.hosts.read_only_run import READ_ONLY, ReadOnlyRun
from persona_catalog.hosts.syntax import PLAIN, Syntax
from persona_catalog.hosts.toolset import Toolset
from persona_catalog.hosts.workflow_files import Format
from persona_catalog.library.fields import tools_in
from persona_catalog.library.grant import TOOLS, Bounds, Grant
from persona_catalog.library.known_hosts import Native

FIELDS = ("name", "description", "tools", "model", "thinking", "max_turns", "skills")
AGENTS, SKILLS, TOP = "agents", "skills", "."
PERSONA_FOLDERS = (AGENTS, READ_ONLY)
_UNDECLARED = Key()

Skills = bool | tuple[str, ...]
"""All or none of the user's skills, or some by name."""


class Vendor(NamedTuple):
    """The one source of models of a host that takes bare ids."""

    providers: tuple[str, ...]
    """Its names in a `provider/id`."""
    bare: tuple[str, ...] = ("",)
    """How its ids begin, for a model that is given without a provider."""


class Turns(NamedTuple):
    """What a host's turn limit is when a file says nothing, and what stands for no limit. None is no key."""

    default: int | None = None
    unlimited: int | None = None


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
    note: str = ""
    """What else a parent must know to use the tool."""
    tool_of: Callable[[str], str] | None = None
    """An agent's own tool, on a host that has one for each. `tool` then only shows the form of their names."""


class SkillUse(NamedTuple):
    """What a host does with the skills in its folder."""

    command: str = ""
    """What a user types to start one, with `{}` for its name. Empty if only the model can."""
    shows_folder: bool = False
    """Whether a child whose file names a skill is told where that is. If not, its prompt says so."""
    runs_for_child: bool = False
    """Whether a skill's inline commands and forks run when a child loads it, whatever tools the child has."""
    hides_typed_only: bool = False
    """Whether `disable-model-invocation` also keeps a skill from a child that names it."""
    asks_to_load: str = ""
    """When a child gets nothing of a skill, not even its text, without approval."""
    asks_for_files: str = ""
    """When a child cannot read a skill's other files without approval."""
    goes_by_folder: bool = False
    """Whether it names a skill by its folder, and loads one whatever its frontmatter lacks."""
    max_description: int | None = None
    """The length above which it drops a skill."""


class WorkflowFile(NamedTuple):
    """One way in which a host takes a workflow. `{}` stands for its name."""

    folder: str
    filename: str
    command: str
    format: Format
    caveat: str = ""
    """What happens to a request that is typed after this command, if it does not arrive as typed."""
    runs_request: bool = False
    """Whether the host runs a command that such a request holds. The caveat is then always given as a notice."""
    beside: Mapping[str, str] = {}
    """Further files that it needs, each path with its text."""
    nests: str = ""
    """What stands between a folder's name and its file's in a command. Empty if the host takes no folders here."""
    reserved: str = ""
    """The host's own commands of this kind, between spaces."""
    replaceable: str = ""
    """Those of them that are only prompts, and give way to a command that was written for this host."""
    renamed: Callable[[str], str] = lambda name: name
    """The name in the command, if the host would misread a workflow's own."""

    def typed(self, name: str) -> str:
        """What a user types to start the workflow of this name."""
        return self.command.format(self.renamed(name))


class Habits(NamedTuple):
    """Where a repository keeps things for a host, besides the folders that this tool writes."""

    plugin: str = ""
    """The manifest that makes a folder one of its plugins."""
    marketplace: str = ""
    """The file that lists a repository's plugins."""
    command_folders: tuple[str, ...] = ()
    commands_only_in_root: bool = False
    """Whether their names are too common to mean commands outside its `project_root`."""
    shared_root: str = ""
    """Another folder from which it loads skills, and in which a second copy would stop it from loading either."""


class GlobalFolder(NamedTuple):
    """A folder under the user's home, and the variables that move it."""

    default: str
    variables: tuple[tuple[str, str], ...] = ()
    """Strongest first, each with what follows its value in the path."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Host:
    """A coding agent that loads agent files."""

    id: str
    name: str
    tested: tuple[str, ...] = ()
    """The versions that the tests drive."""
    run_once: str = ""
    """The version that was run by other means, if the tests drive none."""
    rank: int = 100
    """Its place in lists of hosts."""

    project_root: str
    global_folder: GlobalFolder
    suffix: str = ".md"
    dialect: Dialect
    fills_in: re.Pattern[str] | None = None
    """What it replaces, with no escape, in any agent, command or skill. A file that holds this is held back."""
    reserved: tuple[str, ...] = ()
    """The names of its built-in agents."""
    also_read_by: tuple[str, ...] = ()
    """Other hosts that load its agent files, and do not keep their limits."""
    agent_files: AgentFiles = field(default_factory=AgentFiles)

    keys: Mapping[str, str]
    """The key that each of `FIELDS` becomes, in that order."""
    native: Mapping[str, Key] = field(default_factory=dict)
    """The keys of its own that a persona may carry."""
    extras: Callable[[Grant], Entries] = lambda grant: {}
    """The keys that a file needs beside the fields."""

    tools: Toolset
    write_grant: Callable[[Grant, tuple[str, ...]], Entries]
    """The keys that keep a child as close to a grant as the host can, and let it load these skills."""
    read_grant: Callable[[Mapping[str, Any]], Bounds]
    """What a file with these keys grants."""

    vendor: Vendor | None = None
    needs_provider: bool = False
    """Whether a model must be a `provider/id`."""
    write_thinking: Callable[[str, str | None], Entries] = lambda level, model: {}
    """The keys for a level of effort, given the file's model. Empty if the host lacks that level."""
    turns: Turns = field(default_factory=Turns)
    write_skills: Callable[[Skills], Entries] = lambda skills: {}
    """The keys that preload skills. Empty if the host cannot."""
    reads_skills: bool = False
    """Whether a child gets only the path of a skill, and so needs a tool that reads."""
    skill_use: SkillUse = field(default_factory=SkillUse)
    family: str = ""
    """A section of config that it heeds beside its own."""
    long_prompt: tuple[int, str] | None = None
    """A length in characters, and the notice for a prompt that exceeds it."""

    delegation: Delegation
    parallel_max: int | None = None
    """The most tasks to hand over at once; None if no limit is known."""
    workflow_files: tuple[WorkflowFile, ...] = ()
    syntax: Syntax = PLAIN
    """That of a command in the last of `workflow_files`."""
    command_keys: Mapping[str, Key] = field(default_factory=dict)
    """The keys of its own that a command may carry."""
    habits: Habits = field(default_factory=Habits)
    marks: tuple[str, ...] = ()
    """What shows that a project uses it. Without any, that is its `project_root`."""
    read_only_run: ReadOnlyRun | None = None
    package: PackageFormat | None = None
    """None if its installer brings no agents, or would not keep their limits."""

    def read(self, keys: Mapping[str, Any]) -> Bounds:
        """What an agent file with these keys grants, with its powers."""
        least, most = self.read_grant(keys)
        return Bounds(least, most | powers(self.native, keys))

    def grant_of(self, keys: Mapping[str, Any], wanted: Grant) -> Grant:
        """The most that these keys grant. A spelling may not tell a server from its tool, so `wanted` does."""
        ours: dict[str, str] = {}
        for word in wanted.words.difference(TOOLS):
            if spelt := self.tools.spell_other(word):
                ours |= dict.fromkeys(self.tools.read([spelt, spelt.lower()]).most.words, word)
        grant = self.read(keys).most
        return Grant(frozenset(ours.get(word, word) for word in grant.words), grant.denied)

    def check_text(self, text: str) -> None:
        """Raise `UnwritableError` if the host would replace part of a file's text."""
        if self.fills_in and (found := self.fills_in.search(text)):
            raise UnwritableError(f"{self.name} would replace `{found[0][:80]}` in its text")

    def key(self, name: str) -> Key:
        """A key's declaration. One that has none is a limit, to which any change is a gain."""
        return self.native.get(name, _UNDECLARED)

    def power(self, keys: Mapping[str, Any], grant: Grant) -> Power:
        """What the gate compares of a file that has these keys and grants this."""
        found, usual = self._judged(keys), self.usual_keys(grant)
        # As text, since the order of rules counts.
        own = (name for name in {*found, *usual} if str(found.get(name)) != str(usual.get(name)))
        skill_keys = (name for name in found if self.key(name).kind == "skills")
        return Power(grant, found, frozenset(own), tuple(skill_keys))

    def usual_keys(self, grant: Grant, skills: tuple[str, ...] = ()) -> Entries:
        """The keys that this tool writes for a grant alone, but for the harmless ones. Scalars are text."""
        return _usual_keys(self, grant.tools, skills)

    def _judged(self, keys: Mapping[str, Any]) -> Entries:
        """The keys that the gate compares: all but the harmless and the ignored ones. Scalars are text."""
        return {
            name: as_text(value)
            for name, value in keys.items()
            if name not in ("name", "description") and self.key(name).kind not in ("harmless", "ignored")
        }

    def read_native(self, keys: Mapping[str, Any]) -> Native:
        """Check a persona's own keys for this host, and work out what they grant. Raises `InvalidError`."""
        typed = check_keys(self.native, keys)
        heeded = {name: value for name, value in typed.items() if name not in self.ignored_keys}
        ignored = tuple(name for name in typed if name in self.ignored_keys)
        written = {name: value for name, value in heeded.items() if value is not None}
        bounds = None if self.grant_keys.isdisjoint(heeded) else self.read_grant(written)
        as_meant = {name: value for name, value in typed.items() if value is not None}
        if bounds and ignored and self.read_grant(as_meant).least != bounds.least:
            bounds = None  # its author meant a limit that these keys do not give, so `tools` decides
        return Native(heeded, bounds, powers(self.native, written), ignored)

    def read_command(self, keys: Mapping[str, Any], text: str) -> tuple[Mapping[str, Any], Grant]:
        """A command's keys as this host spells them, and its power with this text in the host's syntax."""
        checked = check_keys({**self.command_keys, **harmless("description")}, keys)
        words = [given("command", command) for command in self.syntax.inline_commands(text)]
        words += (given("file", path) for path in self.syntax.attached_files(text))
        words += (given("allowed-tools", tool) for tool in tools_in(checked.get("allowed-tools")))
        others = {name: value for name, value in checked.items() if name != "allowed-tools"}
        return checked, powers(self.command_keys, others) | Grant.of(" ".join(word.split()) for word in words)

    def model_id(self, model: str) -> str | None:
        """A model from config in the form that this host takes; None if it cannot run it."""
        provider, slash, bare = model.partition("/")
        if self.vendor is None:
            return model if slash or not self.needs_provider else None
        if slash:
            return bare if provider in self.vendor.providers else None
        return model if model.startswith(self.vendor.bare) else None

    @cached_property
    def grant_keys(self) -> frozenset[str]:
        """The keys that stand in for `tools`."""
        return frozenset(name for name, key in self.native.items() if key.kind == "grant")

    @cached_property
    def ignored_keys(self) -> frozenset[str]:
        return frozenset(name for name, key in self.native.items() if key.kind == "ignored")

    @property
    def spellings(self) -> Mapping[str, Grant]:
        return self.tools.spellings

    @property
    def suffixes(self) -> tuple[str, ...]:
        """How the names of the agent files that it loads may end."""
        return (self.suffix, *self.agent_files.other_suffixes)

    @property
    def config_names(self) -> tuple[str, ...]:
        """The names of its own config files, if they can hold agents."""
        return self.agent_files.config.names if self.agent_files.config else ()

    @property
    def project_configs(self) -> tuple[str, ...]:
        """Those of `config_names` that may lie at the top of a project."""
        config = self.agent_files.config
        return config.names if config and config.in_project else ()

    @cached_property
    def config_scopes(self) -> tuple[str, ...]:
        """The parts of config and profiles that apply to it, weakest first."""
        return tuple(dict.fromkeys(("", self.family, self.id)))

    @cached_property
    def folders(self) -> tuple[str, ...]:
        """The folders below its root that this tool writes, agents first."""
        of_run = (READ_ONLY, TOP) if self.read_only_run else ()
        return tuple(dict.fromkeys((AGENTS, *(file.folder for file in self.workflow_files), SKILLS, *of_run)))

    @property
    def run(self) -> bool:
        """Whether its files have been run in the real client."""
        return bool(self.versions_run)

    @property
    def versions_run(self) -> tuple[str, ...]:
        """The versions in which its files have been run, as a page shows them."""
        return (f"{self.run_once} (once, outside CI)",) if self.run_once else self.tested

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
        """The environment variables that move its global folder."""
        return tuple(variable for variable, _ in self.global_folder.variables)


@lru_cache(maxsize=1024)
def _usual_keys(host: Host, grant: Grant, skills: tuple[str, ...]) -> Entries:
    """`Host.usual_keys`, cached."""
    return host._judged(host.write_grant(grant, skills) | host.extras(grant))


def same_keys(*fields: str) -> dict[str, str]:
    """Each of these fields as its own key, for a host that calls them what the catalog does."""
    return {name: name for name in fields}


def levels(key: str, *known: str) -> Callable[[str, str | None], Entries]:
    """A `write_thinking` for a host that takes these levels under one key."""
    return lambda level, model: {key: level} if level in known else {}


def named_skills(skills: Skills) -> Entries:
    """A `write_skills` for a host that preloads a list of names."""
    return {"skills": skills} if isinstance(skills, tuple) else {}
