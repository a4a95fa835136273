"""An agent, command or skill as it was found in a repository."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from persona_catalog.hosts.agent_files import AGENT_FOLDERS
from persona_catalog.hosts.declaration import Host
from persona_catalog.library.document import with_lf
from persona_catalog.library.items import Ref
from persona_catalog.library.skill import Skill
from persona_catalog.sources.agents.draft import to_slug
from persona_catalog.sources.agents.reading import Reading
from persona_catalog.sources.repository.layout import Spot


@dataclass(eq=False)
class Found:
    """One agent, command or skill. `name` starts as the nearest plain form of `called`, its name on its own host."""

    spot: Spot
    name: str
    called: str
    host: Host | None = None
    keys: dict[str, Any] = field(default_factory=dict)
    """Its frontmatter in our format. A skill's go in `catalog.yml`."""
    body: str = ""
    body_line: int = 1
    skill: Skill | None = None
    reading: Reading | None = None
    entry: str = ""
    """Its name in a config that holds several agents."""
    credit: dict[str, Any] = field(default_factory=dict)
    fault: str = ""
    """Why it cannot be carried."""
    notes: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    """Why it will not come back the same on its own host."""
    unread: Any = None
    """What its host may act on and we do not carry. It is only ever compared."""
    copies: list["Found"] = field(default_factory=list)

    @property
    def kind(self) -> str:
        """`PERSONA`, `WORKFLOW` or `SKILL`."""
        return self.spot.kind

    @property
    def path(self) -> str:
        """Its file, from the top of the source."""
        return self.spot.path

    @property
    def ref(self) -> Ref:
        """Its kind and its present name."""
        return Ref(self.kind, self.name)

    @property
    def plugin(self) -> str:
        """The name of its plugin. Empty if it is in none."""
        return self.spot.plugin.about.name if self.spot.plugin else ""

    @property
    def is_offered(self) -> bool:
        """Whether its own host gets it."""
        return not self.fault and self.keys.get("status") != "excluded"

    @cached_property
    def identity(self) -> str:
        """A digest that is the same for two copies of one item, even if they were written for different hosts."""
        files = self.skill.files if self.skill else {}
        hashes = {path: hashlib.sha256(with_lf(content)).hexdigest() for path, content in files.items()}
        portable = [self.keys.get(key) for key in ("description", "tools", "skills", "hosts", "status", "syntax")]
        return digest([self.kind, self.name, portable, self.body, hashes, self.fault and self.path])


def digest(value: Any, length: int = 16) -> str:
    """A short hash of a value's JSON."""
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:length]


def category_of(path: str, top: str) -> str:
    """The nearest folder, up to `top`, that says something: not `.claude`, `agents` or a leading `01-`."""
    for part in reversed(path.split("/")[:-1] or [top]):
        if not part.startswith(".") and (slug := to_slug(re.sub(r"^\d+[-_. ]", "", part))) not in ("", *AGENT_FOLDERS):
            return slug
    return "general"
