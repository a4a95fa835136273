"""Builders for catalogs on disk, and ways to run the command line."""

import sys
from pathlib import Path

from click.testing import CliRunner

from persona_catalog.cli import main
from persona_catalog.library.catalog import recover_catalog
from persona_catalog.library.folder import read_folder
from persona_catalog.problems import ProblemError

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "persona_catalog"]


def persona_text(body="Report what you find.", **keys):
    """A valid persona file. Values are raw YAML, and None leaves a key out."""
    keys = {"description": "Looks.", "tools": "read, grep", "status": "included", "rationale": "Useful."} | keys
    head = "".join(f"{key}: {value}\n" for key, value in keys.items() if value is not None)
    return f"---\n{head}---\n{body}\n"


def write_files(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def write_catalog(folder, personas=None, extra="", prefix="team"):
    """`personas` maps `category/name` to a file's content; `extra` is added to catalog.yml."""
    personas = {"research/scout": persona_text()} if personas is None else personas
    files = {f"{path}.md": content for path, content in personas.items()}
    return write_files(folder, {"catalog.yml": f"title: Team\nprefix: {prefix}\n{extra}", **files})


def snapshot(folder):
    """Every file below `folder`, by relative path."""
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def run(*arguments):
    """Run the command line in this process. A traceback fails the test."""
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def load_catalog(folder, hosts):
    """The catalog in `folder`. Raises every problem in it."""
    files, problems = read_folder(folder)
    return parse_catalog(files, folder.as_posix(), hosts, problems)


def parse_catalog(files, origin, hosts, earlier=()):
    """The catalog that `files` hold. Raises every problem in it."""
    catalog = recover_catalog(files, origin, hosts, earlier)
    if catalog.problems:
        raise ProblemError(*catalog.problems)
    return catalog
