"""Agent files, and the results of `import` read back."""

import json
from pathlib import Path

from persona_catalog.hosts import HOSTS
from tests.support import load_catalog, run, write_files


def agent(head="", body="Report what you find.", name="helper"):
    return f"---\nname: {name}\ndescription: Helps.\n{head}\n---\n\n{body}\n"


def import_rows(*arguments):
    result = run("import", *arguments, "--json")
    rows = json.loads(result.stdout)["files"]
    assert result.exit_code == any(row["outcome"] == "failed" for row in rows)
    return rows


def import_files(files, *options):
    """Import `files` from ./source into ./personas. Returns each file's result by its path."""
    write_files(Path("source"), files)
    return {Path(row["source"]).relative_to("source").as_posix(): row for row in import_rows("source", *options)}


def personas():
    return load_catalog(Path("personas"), HOSTS).personas


def import_one(content, path="helper.md", beside=None):
    row = import_files({path: content, **(beside or {})})[path]
    assert row["outcome"] == "imported", row
    return personas()[row["name"]]


def exported(host, name="helper"):
    """The file that an export of ./personas gives."""
    result = run("export", "--catalog", "personas", "--host", host, "--scope", "project")
    assert result.exit_code == 0, result.output
    return Path(HOSTS[host].project_root, "agents", f"team-{name}{HOSTS[host].suffix}")
