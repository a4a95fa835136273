"""The manual says what the product does."""

import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

from persona_catalog.cli import main
from persona_catalog.hosts import HOSTS
from persona_catalog.library.schema import CatalogFile, Frontmatter, Pack, Profile, Workflow
from tests.support import ROOT, write_files

BLOCK = re.compile(r'^```(\w+)(?: title="(.+)")?\n((?s:.*?))^```$', re.MULTILINE)
RUNNABLE = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if "```sh\n" in page.read_text()]


def manual(name):
    return (ROOT / "docs" / name).read_text()


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_its_commands_run_on_its_examples(page, project, home):
    write_files(home, {".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n"})
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for language, title, code in BLOCK.findall(page.read_text()):
        if title:
            write_files(project, {title: code})
        elif language == "sh":
            done = subprocess.run(["bash", "-eo", "pipefail", "-c", code], env=environment, capture_output=True)
            assert done.returncode == 0, f"{code}\n{done.stdout.decode()}{done.stderr.decode()}"


def test_it_names_every_command_and_option_and_no_others():
    context, text = click.Context(main), manual("commands.md")
    names = main.list_commands(context)
    options = {flag for name in names for each in main.get_command(context, name).params for flag in each.opts}
    assert set(re.findall(r"^\| `(\w+)[^`]*` \| [A-Z\[]", text, re.MULTILINE)) == set(names)
    assert set(re.findall(r"--[a-z][a-z-]+", text)) - {"--help"} == {flag for flag in options if flag.startswith("--")}


def test_it_names_every_key_and_host():
    keys = {key for model in (Frontmatter, CatalogFile, Pack, Workflow, Profile) for key in model.model_fields}
    assert {key for key in keys if f"`{key}" not in manual("formats.md") + manual("settings.md")} == set()
    assert {host for host in HOSTS if f"`{host}`" not in manual("hosts.md")} == set()


def test_the_readme_links_to_every_page():
    linked = set(re.findall(r"\(docs/([\w.-]+)", (ROOT / "README.md").read_text()))
    assert linked == {path.name for path in (ROOT / "docs").iterdir()}
