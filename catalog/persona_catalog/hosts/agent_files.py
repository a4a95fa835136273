"""What a declaration says so that a host's own agents can be found and read, in their files and in its config."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from persona_catalog.hosts.declaration import Host

Keys = dict[str, Any]

AGENT_FOLDERS = ("agents", "agent", "subagents", "sub-agents", "chatmodes")


class ConfigEntry(NamedTuple):
    """An agent that a config names."""

    config: Path
    name: str


class Files(Protocol):
    """A config reader's access to the source. A config may name any path, so the source decides what is opened."""

    def config(self, path: Path) -> Keys:
        """The keys of a JSON or TOML config."""

    def text(self, path: Path) -> str:
        """A file's text."""

    def may_publish(self, file: Path, project: Path) -> bool:
        """Whether a file exists and is part of the source."""

    def named(self, file: Path, project: Path, suffixes: tuple[str, ...]) -> Path:
        """`file`, whose path a config gives. Raises `ProblemError` unless it is fit to publish."""


class ConfigReader(Protocol):
    """Reads the agents in one host's config."""

    def entries_in(self, config: Path) -> list[ConfigEntry]:
        """The agents that a config names."""

    def entries_for(self, file: Path) -> list[ConfigEntry]:
        """The entries that make an agent of this file."""

    def file_of(self, entry: ConfigEntry) -> Path | None:
        """The agent's own file. None if the entry is all there is."""

    def keys_of(self, file: Path, own: Keys, entry: ConfigEntry | None) -> Keys:
        """All of an agent's keys, given those of its own file. For an agent that has none, `file` is its config."""


class Config(NamedTuple):
    """A host's config file, if it can define agents or limit them."""

    names: tuple[str, ...]
    reader: Callable[["Host", Files], ConfigReader]
    """It imports its module when it is called, since most commands read no host's config."""
    in_project: bool = False
    """Whether it may also lie beside the host's folder."""


class RuleMap(NamedTuple):
    """How to read a host whose files map each tool to a rule, where others list tools."""

    key: str
    as_map: Callable[[Any], Any]
    """The key's value as such a map, if it was written in another form."""
    ignored_in: Mapping[str, str] = {}
    """The names that only one version of the host ignores, each with that version."""


class AgentFiles(NamedTuple):
    """How a host's agent files are recognised and read, beyond what writing them takes."""

    other_suffixes: tuple[str, ...] = ()
    prompt_key: str = ""
    """The key that holds the prompt in a TOML file."""
    config: Config | None = None
    beside: tuple[str, ...] = ()
    """Files and folders that show an `agents` folder beside them to be this host's."""
    in_settings: str = ""
    """Text that shows the same, in a `settings.json` there."""
    ignores_other_keys: bool = False
    """Whether a key that it does not know has no effect there."""
    likelihood: int = 0
    """Of the hosts that fit a file equally well, the one with the highest is taken."""
    rules: RuleMap | None = None
    grants_own_servers: bool = False
    """Whether an MCP server that a file defines is granted though its `tools` omits it."""
    passes_keys_on: bool = False
    """Whether keys that it does not know go to the model's provider."""


def tables_in(section: Any) -> dict[str, Keys]:
    """The values of a config's section that are mappings, by name."""
    return {name: keys for name, keys in section.items() if isinstance(keys, dict)} if isinstance(section, dict) else {}
