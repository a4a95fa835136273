"""Real git repositories, and the results of `import` read back."""

import json
import subprocess
from pathlib import Path

from persona_catalog.hosts import HOSTS
from persona_catalog.library.catalog import load_catalog
from tests.support import run, write_files


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "init.defaultBranch=main"]
    done = subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True, text=True)
    return done.stdout.strip()


def commit(folder):
    if not (folder / ".git").exists():
        git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "-m", "Change")


def agent(head="", body="Report what you find.", name="helper"):
    return f"---\nname: {name}\ndescription: Helps.\n{head}\n---\n\n{body}\n"


def import_files(files):
    """Import `files` from ./source into ./personas. Returns each file's result by its path."""
    write_files(Path("source"), files)
    result = run("import", "source", "--json")
    rows = {row["source"].removeprefix("source/"): row for row in json.loads(result.stdout)["files"]}
    assert result.exit_code == any(row["outcome"] == "failed" for row in rows.values())
    return rows


def personas():
    return load_catalog(Path("personas"), HOSTS).personas


def import_one(content, path="helper.md"):
    row = import_files({path: content})[path]
    assert row["outcome"] == "imported", row
    return personas()[row["name"]]
