"""JSON Schemas for editors and for programs that read a site."""

import json
from collections.abc import Iterator

from pydantic import BaseModel

from persona_catalog.config.schema import ConfigFile
from persona_catalog.library.schema import CatalogFile, CommandFrontmatter, Frontmatter
from persona_catalog.publish.records import SiteManifest


def schema_files() -> Iterator[tuple[str, bytes]]:
    """The files of `schemas/`: one for each format that a user writes or a program reads."""
    models: dict[str, type[BaseModel]] = {
        "config": ConfigFile,
        "catalog": CatalogFile,
        "persona": Frontmatter,
        "command": CommandFrontmatter,
        "manifest": SiteManifest,
    }
    for name, model in models.items():
        document = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | model.model_json_schema()
        yield f"schemas/{name}.json", json.dumps(document, indent=2).encode() + b"\n"
