"""How many agents, commands and skills are the same after an export from their repository to their own host.

    python -m bench.round_trip HOST FOLDER [HOST FOLDER]...

HOST says whose files they are. The tool is not told, and its own count is not used: the files are found and compared
here, by PyYAML and the lists below, with no code of the product's.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

import yaml

# The keys that each host reads, besides `name`. None is every key: OpenCode sends unknown ones to the provider.
READ_BY = {
    "claude-code": "description tools disallowedTools model permissionMode maxTurns skills mcpServers hooks memory "
    "background effort isolation color initialPrompt omitClaudeMd",
    "copilot": "description tools model target infer disable-model-invocation user-invocable mcp-servers agents "
    "handoffs argument-hint skills reasoning-effort include-custom-instructions hooks",
    "cursor": "description model readonly is_background",
}
COMMAND_KEYS = "description allowed-tools argument-hint model disable-model-invocation context agent hooks"
COMMAND = (sys.executable, "-m", "persona_catalog")


def read(path):
    """A file's keys and prompt; None if it has no frontmatter."""
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".toml":
        keys = tomllib.loads(text)
        return keys, keys.pop("developer_instructions", "").strip()
    if not (found := re.match(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)(.*)", text, re.DOTALL)):
        return None
    try:
        keys = yaml.safe_load(found[1])
    except yaml.YAMLError:  # as Claude Code does, take each line's value for text
        keys = dict(re.findall(r"(?m)^([\w-]+): *(.*)", found[1]))
    return (keys, found[2].strip()) if isinstance(keys, dict) else None


def meaning(key, value):
    if key in ("tools", "disallowedTools", "skills", "allowed-tools") and isinstance(value, str | list):
        names = value if isinstance(value, list) else re.split(r",(?![^(]*\))", value)
        return sorted({str(name).strip() for name in names} - {""})
    return (
        " ".join(value.split()) if key == "description" and isinstance(value, str) else json.dumps(value, default=str)
    )


def difference(host, original, exported):
    """The first way in which two agent files differ, or None."""
    before, after = (dict(facts(host, "agents", path)) for path in (original, exported))
    return next((key for key in {**before, **after} if before.get(key) != after.get(key)), None)


def facts(host, kind, path):
    """What a host makes of an item, apart from its name."""
    if kind == "skills":
        files = (file for file in path.parent.rglob("*") if file.is_file())
        named = {file.relative_to(path.parent).as_posix(): file for file in files}
        kept = (name for name in sorted(named) if not re.search(r"(^|/)(\.|__pycache__|node_modules)", name))
        return tuple((name, (named[name].read_bytes(), os.access(named[name], os.X_OK))) for name in kept)
    keys, text = read(path) or ({}, path.read_text(encoding="utf-8-sig").strip())
    names = (COMMAND_KEYS if kind == "commands" else READ_BY.get(host, " ".join(sorted({*keys} - {"name"})))).split()
    given = (name for name in names if keys.get(name) not in (None, ""))
    return (("prompt", text), *((name, str(meaning(name, keys[name]))) for name in given))


def items(folder):
    """Each item's kind, name and file."""
    skills = [path for path in sorted(folder.rglob("SKILL.md")) if "node_modules" not in path.relative_to(folder).parts]
    yield from (("skills", path.parent.name, path) for path in skills)
    for path in sorted(file for ending in ("*.md", "*.toml") for file in folder.rglob(ending)):
        parts = (folder.name, *path.relative_to(folder).parts)
        if path.name.lower() in ("readme.md", "claude.md") or any(skill.parent in path.parents for skill in skills):
            continue
        if "commands" in parts:
            below = parts[parts.index("commands") + 1 :]
            yield "commands", ":".join(below).rpartition(".")[0], path
        elif (found := read(path)) and "description" in found[0]:
            yield "agents", str(found[0].get("name", path.name.partition(".")[0])), path


def measure(host, folder, work):
    """Each item with "same", or why it is not."""
    env = {**os.environ, "HOME": str(work), "XDG_CONFIG_HOME": str(work / "config")}
    export = [*COMMAND, "export", "--catalog", folder, "--host", host, "--scope", "project"]
    subprocess.run(export, cwd=work, env=env, capture_output=True, check=False)
    exported = {}
    for kind, name, path in items(work):
        exported.setdefault((kind, facts(host, kind, path)), []).append(name)
    for kind, name, path in items(folder):
        names = exported.get((kind, facts(host, kind, path)), [])
        is_named = any(each == name or each.endswith(f":{name}") for each in names)  # a plugin's name may stay
        yield path, kind, "same" if is_named else "differs in name" if names else "differs or is absent"


def main(arguments):
    total = Counter()
    for host, folder in zip(arguments[::2], arguments[1::2], strict=True):
        with tempfile.TemporaryDirectory() as work:
            found = list(measure(host, Path(folder).resolve(), Path(work)))
        print(f"{folder}: {dict(Counter(kind for _, kind, _ in found))}, {dict(Counter(its for *_, its in found))}")
        for path, _, outcome in found:
            if outcome != "same":
                print(f"  {path.relative_to(Path(folder).resolve())}: {outcome}")
        total.update(outcome for *_, outcome in found)
    same, renamed = total["same"], total["differs in name"]
    print(f"{same} of {total.total()} are the same ({same / total.total():.1%}); {renamed} more but for the name.")


if __name__ == "__main__":
    main(sys.argv[1:])
