"""How many agent files come back the same from `import`, then `export` to their own host.

    python -m bench.round_trip HOST FOLDER [HOST FOLDER]...

HOST says whose files they are. `import` is not told, and its own count is not used: the files are compared here, by
PyYAML and the lists below, with no code of the product's.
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
    if key in ("tools", "disallowedTools", "skills") and isinstance(value, str | list):
        names = value if isinstance(value, list) else re.split(r",(?![^(]*\))", value)
        return {str(name).strip() for name in names} - {""}
    return (
        " ".join(value.split()) if key == "description" and isinstance(value, str) else json.dumps(value, default=str)
    )


def difference(host, original, exported):
    """The first way in which two files differ, or None."""
    (before, prompt), (after, same_prompt) = read(original), read(exported)
    keys = READ_BY[host].split() if host in READ_BY else sorted({*before, *after} - {"name"})
    differing = (key for key in keys if meaning(key, before.get(key)) != meaning(key, after.get(key)))
    return "prompt" if prompt != same_prompt else next(differing, None)


def measure(host, folder, work):
    """Each agent file with "same", or why it is not."""
    env = {**os.environ, "HOME": str(work), "XDG_CONFIG_HOME": str(work / "config")}
    done = subprocess.run([*COMMAND, "import", folder, "--json"], cwd=work, env=env, capture_output=True, check=False)
    names = {Path(row["source"]): row["name"] for row in json.loads(done.stdout)["files"] if row["outcome"] != "failed"}
    export = [*COMMAND, "export", "--catalog", "personas", "--host", host, "--scope", "project"]
    subprocess.run(export, cwd=work, env=env, capture_output=True, check=False)
    exported = {path.name.partition(".")[0]: path for path in work.glob(".*/agents/team-*")}
    for path in sorted(folder.rglob("*.toml" if host == "codex" else "*.md")):
        if path.name.lower() != "readme.md" and (original := read(path)):
            name = names.get(path)
            if not name or f"team-{name}" not in exported:
                yield path, "not exported" if name else "not imported"
            elif differs := difference(host, path, exported[f"team-{name}"]):
                yield path, f"differs in {differs}"
            else:
                before = original[0].get("name", path.name.partition(".")[0])
                kept = read(exported[f"team-{name}"])[0].get("name", f"team-{name}") == f"team-{before}"
                yield path, "same" if kept else "differs in name"


def main(arguments):
    total = Counter()
    for host, folder in zip(arguments[::2], arguments[1::2], strict=True):
        with tempfile.TemporaryDirectory() as work:
            found = dict(measure(host, Path(folder).resolve(), Path(work)))
        print(f"{folder}: {dict(Counter(found.values()).most_common())}")
        for path, outcome in found.items():
            if outcome != "same":
                print(f"  {path.name}: {outcome}")
        total.update(found.values())
    same, renamed = total["same"], total["differs in name"]
    print(
        f"{same} of {total.total()} came back the same ({same / total.total():.1%}); {renamed} more but for the name."
    )


if __name__ == "__main__":
    main(sys.argv[1:])
