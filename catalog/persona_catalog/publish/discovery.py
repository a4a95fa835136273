"""`.well-known/agent-skills/`: the index from which other installers take a site's skills, and their archives."""

import json
from collections.abc import Iterator

from persona_catalog.library.model import Catalog
from persona_catalog.library.skill import MAX_DESCRIPTION_LENGTH
from persona_catalog.publish.archive import make_tarball
from persona_catalog.publish.records import sha256

INDEX = ".well-known/agent-skills/index.json"
ARCHIVES = "archives/"

_SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"


def archive_path(name: str) -> str:
    """Where a site has one skill's files. Only in an archive can none of them be served as a page or a script."""
    return f"{ARCHIVES}{name}.tar.gz"


def discovery_files(catalog: Catalog) -> Iterator[tuple[str, bytes]]:
    """Each skill's archive, and then the index. A skill with hooks is left out."""
    entries = []
    for name, skill in catalog.skills.items():
        if skill.has_hooks:
            continue
        archive = make_tarball(skill.files, top="")
        yield archive_path(name), archive
        entries.append(
            {
                "name": name,
                "type": "archive",
                "description": skill.description[:MAX_DESCRIPTION_LENGTH],
                "url": f"../../{archive_path(name)}",
                "digest": f"sha256:{sha256(archive)}",
            }
        )
    yield INDEX, json.dumps({"$schema": _SCHEMA, "skills": entries}, indent=2).encode() + b"\n"
