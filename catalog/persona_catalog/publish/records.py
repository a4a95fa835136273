"""`manifest.json`: what a site offers, for programs."""

import hashlib
from dataclasses import dataclass, fields
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from persona_catalog.library.grant import Access
from persona_catalog.library.model import Persona, Tokens


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@dataclass(frozen=True, slots=True)
class AgentRecord:
    """An agent file, by its path in the zip."""

    persona: str
    path: str
    sha256: str


@dataclass(frozen=True, slots=True)
class WorkflowRecord:
    """A workflow's file, by its path in the zip."""

    workflow: str
    path: str
    sha256: str


@dataclass(frozen=True, slots=True)
class HeldPersona:
    persona: str
    reason: str


@dataclass(frozen=True, slots=True)
class HeldWorkflow:
    workflow: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Download:
    """A file, by its path on the site."""

    path: str
    sha256: str
    bytes: int


@dataclass(frozen=True, kw_only=True)
class BundleRecord(Download):
    host: str
    name: str
    files: list[AgentRecord]
    held_back: list[HeldPersona]
    prompts: list[WorkflowRecord]
    held_back_prompts: list[HeldWorkflow]


@dataclass(frozen=True, slots=True)
class PersonaRecord:
    name: str
    category: str
    description: str
    status: Literal["included", "excluded"]
    rationale: str
    access: Access
    tools: tuple[str, ...]
    tags: tuple[str, ...]
    tokens: Tokens
    requires: tuple[str, ...] = ()
    renamed_from: tuple[str, ...] = ()


def persona_record(persona: Persona) -> PersonaRecord:
    worked_out: dict[str, Any] = {"tools": tuple(persona.tools), "tokens": Tokens.of([persona])}
    shared: dict[str, Any] = {each.name: getattr(persona, each.name, None) for each in fields(PersonaRecord)}
    return PersonaRecord(**shared | worked_out)


class SiteManifest(BaseModel):
    """Every persona of a catalog, and every bundle built from it."""

    model_config = ConfigDict(defer_build=True, serialize_by_alias=True)

    version: Literal[1] = Field(1, alias="schema")
    title: str
    prefix: str
    catalog: Download
    personas: list[PersonaRecord]
    bundles: list[BundleRecord]
