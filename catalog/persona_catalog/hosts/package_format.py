"""What a host's own installer takes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from persona_catalog.hosts.dialects import Entries


@dataclass(frozen=True, kw_only=True)
class PackageFormat:
    """What one host's installer takes. In a command, `{source}` is the marketplace if it has them, else the package."""

    manifests: Mapping[str, Mapping[str, Any]]
    """The JSON files of a package, each with what it holds beside the name, version, description and author."""
    marketplace: str = ""
    """Where the host looks in a repository for its list of packages."""
    install: tuple[str, ...]
    update: tuple[str, ...]
    from_npm: bool = False
    """Whether it installs a tarball from a static site. If not, it needs a folder or a git host."""
    npm_allow_remote: str = "root"
    """The least `allow-remote` with which npm 12 fetches that tarball for the host. Its default refuses any."""
    names_agents: bool = False
    """Whether the host puts `package:` before an agent's name."""
    names_workflows: bool = False
    keeps_workflow_prefix: bool = False
    """Whether a project's skill would hide a package's workflow that had the same bare name."""
    ignored: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The keys that have no effect in a package, each with those of its values that are no limit."""
    read_only: Mapping[str, str] = field(default_factory=dict)
    """The keys that keep an agent read-only in another host, which imports the package and drops its tools."""
    replaced: re.Pattern[str] | None = None
    """What the host fills in when an agent comes from a package. There is no escape."""

    def loses(self, keys: Entries, *texts: str) -> str:
        """Why an agent cannot go in a package: it would lose a limit, or its text would change. Empty if it can."""
        for key, harmless in self.ignored.items():
            if key in keys and keys[key] not in harmless:
                return f"a package ignores `{key}: {keys[key]}`, so that limit would be lost"
        for text in texts:
            if self.replaced and (found := self.replaced.search(text)):
                return f"in a package, `{found[0]}` in its text would be replaced"
        return ""


def plugin_format(program: str, **facts: Any) -> PackageFormat:
    """Claude Code's plugins, which Copilot has taken up."""
    return PackageFormat(
        install=(f"{program} plugin marketplace add {{source}}", f"{program} plugin install {{package}}@{{market}}"),
        update=(f"{program} plugin marketplace update {{market}}", f"{program} plugin update {{package}}@{{market}}"),
        npm_allow_remote="all",
        names_agents=True,
        **facts,
    )
