"""Each host's guide, from `templates/guides/<id>.md`. A host without a file gets a page of its facts alone."""

import re
from collections.abc import Iterable

from pydantic import BaseModel, ConfigDict

from persona_catalog.hosts import HOSTS
from persona_catalog.library.yaml_text import parse_yaml
from persona_catalog.shipped import TEMPLATES

FOLDER = TEMPLATES / "guides"


class Guide(BaseModel):
    """One guide's facts and text. All is Markdown but the commands."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    name: str
    """A file gives it only for an extension that is no host."""
    tested: tuple[str, ...] = ()
    summary: str = ""
    evidence: str = ""
    """How its facts are known."""
    prerequisites: tuple[str, ...] = ()
    install: tuple[str, ...] = ()
    """The commands that install the host."""
    start: str = ""
    """The command that opens it."""
    first_run: str = ""
    """What it asks for at first, as a clause."""
    comparison: dict[str, str] = {}
    """Its column among Pi's extensions in "Choosing a host"."""
    sections: dict[str, str] = {}
    """The text under each `##` heading."""

    @property
    def run(self) -> bool:
        """Whether any version of the host has been run."""
        return bool(self.tested)


def read_guide(name: str) -> Guide:
    """The guide of a host, or of an extension that is no host, by its id."""
    facts: dict[str, object] = {"id": name}
    if host := HOSTS.get(name):
        facts |= {"name": host.name, "tested": host.versions_run}
    path = FOLDER / f"{name}.md"
    if not path.is_file():
        return Guide.model_validate(facts)
    _, head, body = path.read_text("utf-8").split("---\n", 2)
    parts = re.split(r"(?m)^## (.+)\n", body)
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    return Guide.model_validate(facts | parse_yaml(head, str(path), 2).data | {"sections": sections})


def guides_for(hosts: Iterable[str]) -> dict[str, Guide]:
    """The guides of `hosts`. If any is in the comparison, the extensions that are no hosts come too."""
    guides = [read_guide(host) for host in hosts]
    if any(guide.comparison for guide in guides):
        guides += (read_guide(path.stem) for path in sorted(FOLDER.glob("*.md")) if path.stem not in HOSTS)
    return {guide.id: guide for guide in guides}
