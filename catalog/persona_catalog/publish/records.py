"""`manifest.json`: what a site offers, for programs."""

import hashlib
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from persona_catalog.library.grant import Access
from persona_catalog.library.items import SKILL, WORKFLOW, Ref
from persona_catalog.library.model import Catalog, Persona
from persona_catalog.library.prompt import Tokens


def sha256(content: bytes) -> str:
    """The checksum of `content`, in hexadecimal."""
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
class HeldSkill:
    skill: str
    reason: str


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
    skills: tuple[str, ...] = ()
    """Each is in the zip's `skills/` folder, under its name."""
    held_back_skills: tuple[HeldSkill, ...] = ()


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
    skills: tuple[str, ...] = ()
    brings: tuple[str, ...] = ()
    deprecated: str = ""


def persona_record(persona: Persona) -> PersonaRecord:
    """A persona as `manifest.json` and `list --json` give it."""
    return PersonaRecord(
        name=persona.name,
        category=persona.category,
        description=persona.description,
        status=persona.status,
        rationale=persona.rationale,
        access=persona.access,
        tools=tuple(persona.tools),
        tags=persona.tags,
        tokens=Tokens.of([persona]),
        requires=persona.requires,
        renamed_from=persona.renamed_from,
        skills=persona.skills,
        brings=persona.brings,
        deprecated=persona.deprecated,
    )


@dataclass(frozen=True, slots=True)
class CommandRecord:
    name: str
    description: str
    access: Access
    power: tuple[str, ...]
    brings: tuple[str, ...]
    tokens: Tokens


@dataclass(frozen=True, slots=True)
class SkillRecord(CommandRecord):
    files: tuple[str, ...]


def command_record(catalog: Catalog, name: str) -> CommandRecord:
    """A command as `manifest.json` and `list --json` give it."""
    command = catalog.commands[name]
    return CommandRecord(
        name=command.name,
        description=command.description,
        access=catalog.access(Ref(WORKFLOW, name)),
        power=tuple(command.power),
        brings=command.brings,
        tokens=Tokens.of([command]),
    )


def skill_record(catalog: Catalog, name: str) -> SkillRecord:
    """A skill as `manifest.json` and `list --json` give it."""
    skill = catalog.skills[name]
    return SkillRecord(
        name=skill.name,
        description=skill.description,
        access=catalog.access(Ref(SKILL, name)),
        power=tuple(skill.power),
        brings=skill.brings,
        tokens=Tokens.of([skill]),
        files=tuple(skill.files),
    )


class SiteManifest(BaseModel):
    """Every persona, command and skill of a catalog, and every bundle built from it."""

    model_config = ConfigDict(defer_build=True, serialize_by_alias=True)

    version: Literal[1] = Field(1, alias="schema")
    title: str
    prefix: str
    catalog: Download
    personas: list[PersonaRecord]
    commands: list[CommandRecord] = []
    skills: list[SkillRecord] = []
    bundles: list[BundleRecord]
