"""The same personas, laid out for each tool."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from persona_catalog.library.model import Persona
from persona_catalog.publish.output import write_files

CLAUDE_NAMES = {"find": "Glob", "ls": "Glob", "web_fetch": "WebFetch", "web_search": "WebSearch"}
HUGO_FILES = {
    "hugo.toml": 'title = "Bench"\ndisableKinds = ["taxonomy", "term", "rss"]\n',
    "layouts/single.html": '<html lang="en"><title>{{ .Title }}</title><body><h1>{{ .Title }}</h1>{{ .Content }}',
    "layouts/list.html": '<html lang="en"><body>{{ range .Pages }}<a href="{{ .Permalink }}">{{ .Title }}</a>{{ end }}',
}


def _lay_out(
    folder: Path,
    below: str,
    personas: Sequence[Persona],
    keys: Callable[[Persona], dict],
    others: dict[str, str],
    suffix: str = ".md",
) -> Path:
    files = dict(others)
    for persona in personas:
        head = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys(persona).items())
        files[f"{below.format(persona.category)}/{persona.name}{suffix}"] = f"---\n{head}---\n{persona.body}\n"
    write_files(folder, ((path, text.encode()) for path, text in files.items()))
    return folder


def catalog(folder: Path, personas: Sequence[Persona], hosts: str = "[]") -> Path:
    def keys(each: Persona) -> dict:
        return {"description": each.description, "tools": [*each.tools], "status": "included", "rationale": "Timed."}

    settings = f"title: Bench\nprefix: bench\nhosts: {hosts}\n"
    return _lay_out(folder, "personas/{}", personas, keys, {"personas/catalog.yml": settings})


def _page(persona: Persona) -> dict:
    return {"title": persona.name, "description": persona.description}


def material(folder: Path, personas: Sequence[Persona], prune: bool) -> Path:
    theme = f"{{name: material, font: false, features: [{'navigation.prune' if prune else ''}]}}"
    config = f"site_name: Bench\ntheme: {theme}\nmarkdown_extensions: [pymdownx.highlight, pymdownx.superfences]\n"
    return _lay_out(folder, "docs/{}", personas, _page, {"mkdocs.yml": config, "docs/index.md": "# Bench\n"})


def hugo(folder: Path, personas: Sequence[Persona]) -> Path:
    return _lay_out(folder, "content/{}", personas, _page, HUGO_FILES)


def _claude_tools(persona: Persona) -> list[str]:
    return sorted({CLAUDE_NAMES.get(tool, tool.capitalize()) for tool in persona.tools})


def rulesync(folder: Path, personas: Sequence[Persona]) -> Path:
    def keys(each: Persona) -> dict:
        claude = {"tools": _claude_tools(each)}
        return {"name": each.name, "targets": ["*"], "description": each.description, "claudecode": claude}

    return _lay_out(folder, ".rulesync/subagents", personas, keys, {})


def _agent(persona: Persona) -> dict:
    return {"name": persona.name, "description": persona.description, "tools": _claude_tools(persona)}


def claude_agents(folder: Path, personas: Sequence[Persona]) -> Path:
    return _lay_out(folder, "agents/{}", personas, _agent, {})


def project(folder: Path, personas: Sequence[Persona]) -> Path:
    """A project that takes every persona from the catalog beside it, for three hosts."""
    catalog(folder / "team", personas)
    entry = {"catalog": "../team/personas", "hosts": ["claude-code", "copilot", "opencode"]}
    write_files(folder / "project", [("persona-catalog.json", json.dumps({"install": [entry]}).encode())])
    return folder / "project"


def apm_project(folder: Path, personas: Sequence[Persona]) -> Path:
    _lay_out(folder / "team", ".apm/agents", personas, _agent, {"apm.yml": "name: team\nversion: 1.0.0\n"}, ".agent.md")
    wanted = "name: project\nversion: 1.0.0\ntargets: [claude, copilot, opencode]\ndependencies:\n  apm: [../team]\n"
    write_files(folder / "project", [("apm.yml", wanted.encode())])
    return folder / "project"


def marketplace(folder: Path, personas: Sequence[Persona], count: int) -> list[str]:
    """Claude Code plugins, each with two agents, a command and two skills. Returns their names."""
    names, files = [f"plugin-{number}" for number in range(count)], {}
    for number, name in enumerate(names):
        texts, top = personas[number * 7 : number * 7 + 7], f"plugins/{name}"
        _lay_out(
            folder,
            f"{top}/agents",
            texts[:2],
            _agent,
            {f"{top}/.claude-plugin/plugin.json": json.dumps({"name": name})},
        )
        _lay_out(folder, f"{top}/commands", texts[2:3], lambda each: {"description": each.description}, {})
        for skill, reference in (texts[3:5], texts[5:7]):
            head = f"name: {skill.name}\ndescription: {json.dumps(skill.description[:900])}"
            files[f"{top}/skills/{skill.name}/SKILL.md"] = f"---\n{head}\n---\n{skill.body}\n"
            files[f"{top}/skills/{skill.name}/references/more.md"] = reference.body
    listed = [{"name": name, "source": f"./plugins/{name}"} for name in names]
    files[".claude-plugin/marketplace.json"] = json.dumps(
        {"name": "market", "owner": {"name": "Bench"}, "plugins": listed}
    )
    write_files(folder, ((path, text.encode()) for path, text in files.items()))
    return names


def plugin_projects(folder: Path, plugins: Sequence[str]) -> tuple[Path, Path]:
    """Our project and apm's, which take these plugins from the marketplace beside them, for three hosts."""
    entry = {"catalog": "../market", "hosts": ["claude-code", "copilot", "opencode"], "packs": plugins}
    paths = [f"../market/plugins/{name}" for name in plugins]
    wanted = f"name: project\nversion: 1.0.0\ntargets: [claude, copilot, opencode]\ndependencies:\n  apm: {paths}\n"
    files = {"ours/persona-catalog.json": json.dumps({"install": [entry]}), "theirs/apm.yml": wanted}
    write_files(folder, ((path, text.encode()) for path, text in files.items()))
    return folder / "ours", folder / "theirs"
