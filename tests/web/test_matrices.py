"""Each cell of each matrix, against the agent files that the same build puts in its bundles."""

import html
import re
import zipfile
from typing import get_args

import pytest

from persona_catalog.hosts import HOSTS, opencode
from persona_catalog.hosts.declaration import FIELDS
from persona_catalog.library.grant import CHANGERS, READ_ONLY_COMMANDS, TOOLS, Grant
from persona_catalog.library.overlay import Thinking
from tests.sites import build, page_text
from tests.support import persona_text, write_catalog

LEVELS = get_args(Thinking)
PROVIDERS = dict.fromkeys(host.vendor.providers[0] for host in HOSTS.values() if host.vendor)
MODELS = {f"on-{provider}": f"{provider}/some-model" for provider in PROVIDERS}
"""A persona for each provider, with the model that the profiles give it."""
ASKED = {
    "reader": "read, grep, find, ls",
    "editor": "read, edit, bash",
    "writer": "read, grep, find, ls, bash, edit, write",
    "skilled": "read, bash, edit, write",
    "heir": "inherit",
    **dict.fromkeys(MODELS, "read, bash, edit, write"),
    "server": "read, mcp:srv",
    "server-tool": "read, mcp:srv/one",
    **{f"only-{tool.replace('_', '-')}": tool for tool in TOOLS},
}
PROFILES = {
    "models": {name: {"model": model} for name, model in MODELS.items()},
    **{level: {name: {"model": model, "thinking": level} for name, model in MODELS.items()} for level in LEVELS},
    "brief": {"reader": {"max_turns": 7}},
}

every_host = pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    personas = {f"a/{name}": persona_text(tools=tools) for name, tools in ASKED.items()}
    personas["a/skilled"] = persona_text(tools=ASKED["skilled"], skills="house-style")
    profiles = {name: {"agents": agents} for name, agents in PROFILES.items()}
    write_catalog(folder / "personas", personas, f"profiles: {profiles}")
    build(cwd=folder)
    return folder / "site"


def words(markup):
    """The text of some HTML, with a space for each block."""
    return " ".join(html.unescape(re.sub("<[^>]*>", "", re.sub("</?div[^>]*>", " ", markup))).split())


def table(site, matrix, label):
    """A table's cells as HTML, by the first word of their row and of their column."""
    page = (site / "matrices" / matrix / "index.html").read_text()
    markup = page.partition(f'aria-label="{label}"')[2].partition("</table>")[0]
    head, *rows = (re.findall(r"<t[hd]\b[^>]*>(.*?)</t[hd]>", row, re.S) for row in markup.split("<tr>")[1:])
    columns = [words(cell).split()[0] for cell in head[1:]]
    return {words(row[0]).split()[0]: dict(zip(columns, row[1:], strict=True)) for row in rows}


def agents(site, host, bundle="all"):
    """The keys of each persona's file in a bundle, and the personas that are there only for a read-only run."""
    keys, in_run = {}, set()
    with zipfile.ZipFile(site / f"bundles/{host.id}/{bundle}.zip") as archive:
        for path in archive.namelist():
            if found := re.fullmatch(rf"(agents|read-only)/team-(.+){re.escape(host.suffix)}", path):
                keys[found[2]] = host.dialect.read(archive.read(path).decode()) or {}
                if found[1] == "read-only":
                    in_run.add(found[2])
    return keys, in_run


@every_host
def test_the_access_matrix_says_what_each_file_grants(team, host):
    cells, (files, in_run) = table(team, "access", "Persona by host"), agents(team, host)
    notes = dict(re.findall(r'<li id="note-(\d+)">(.*?)</li>', (team / "matrices/access/index.html").read_text()))
    assert cells.keys() == ASKED.keys()
    for name, tools in ASKED.items():
        cell, asked = words(cells[name][host.id]), Grant.of(tools.split(", "))
        if name not in files:
            assert cell.startswith("held back reason"), name
            continue
        granted = host.grant_of(files[name], asked)
        if name in in_run:
            granted = (granted - CHANGERS) | (READ_ONLY_COMMANDS if "bash" in granted else Grant())
        added = granted.beyond(asked)
        verdict = "no limit" if name == "heir" else "wider" if added else "enforced"
        assert cell.startswith(verdict), name
        assert ("read-only run" in cell) == (name in in_run), name
        assert [words(notes[number]) for number in re.findall(r"note (\d+)", cell)] == ([str(added)] if added else [])
        lacking = [word for word in asked if word not in granted and word != "inherit"]
        lacking = [word for word in lacking if host.tools.stand_ins.get(word, word) not in granted]
        assert cell.partition("lacks ")[2] == " and ".join(lacking), name
        # What the legend promises of "wider".
        assert "bash" not in added, name
        assert asked.writes or not added.writes, name


def test_the_legend_allows_for_a_note_that_names_write(team):
    assert "<code>write</code></li>" in (team / "matrices/access/index.html").read_text()
    assert "only a persona that already changes files can get edit or write" in page_text(team, "matrices/access")


@every_host
def test_the_field_matrix_names_the_keys_that_the_files_have(team, host):
    cells = {field: words(row[host.id]) for field, row in table(team, "fields", "Field by host").items()}
    plain = agents(team, host)[0]
    under = {name: agents(team, host, f"profile-{name}")[0] for name in PROFILES}
    assert tuple(cells) == FIELDS
    key = {field: cell.split()[0] for field, cell in cells.items()}

    def holding(value, *files):
        return {name for keys in files for name in keys if value in str(keys[name])} or {"none"}

    assert {key["name"]} == holding("team-writer", plain["writer"])
    assert {key["description"]} == holding("Looks.", plain["writer"])
    assert key["tools"] in (plain["reader"].keys() - {"name", "description"} or {"none"})
    assert {key["model"]} == holding("some-model", *under["models"].values())
    assert {key["max_turns"]} == holding("7", under["brief"].get("reader", {}))
    if key["skills"] != "none":
        assert {key["skills"]} == holding("house-style", plain["skilled"])
    assert "skills" not in plain["skilled"] or key["skills"] == "skills"

    levels = [level for level in LEVELS if under[level] != under["models"]]
    if levels:
        assert cells["thinking"].startswith(f"{key['thinking']} {levels[0]} to {levels[-1]}")
        assert all(any(key["thinking"] in keys for keys in under[level].values()) for level in levels)
    else:
        assert cells["thinking"] == "none"

    unasked = re.findall(r"(\d+) for a writer", cells["max_turns"])
    for name, keys in plain.items():
        turns = [str(keys[key["max_turns"]])] if key["max_turns"] in keys else []
        assert turns == (unasked if Grant.of(ASKED[name].split(", ")).writes else []), name


@every_host
def test_the_table_of_tools_has_the_names_that_the_files_have(team, host):
    cells = {tool: words(row[host.id]) for tool, row in table(team, "fields", "Tool by host").items()}
    files = agents(team, host)[0]
    personas = {tool: f"only-{tool.replace('_', '-')}" for tool in TOOLS} | {
        "mcp:S": "server",
        "mcp:S/T": "server-tool",
    }
    for tool, name in personas.items():
        cell, asked = cells[tool], Grant.of(ASKED[name].split(", "))
        word = ASKED[name].split(", ")[-1]
        is_granted = name in files and word in host.grant_of(files[name], asked)
        if cell == "none" or cell.startswith("through") or cell.endswith("only from your config"):
            assert not is_granted, tool
        elif host.tools.enforces == "tools":
            assert is_granted, tool
            spelt = cell if tool in TOOLS else re.sub("(?<![A-Za-z])T$", "one", re.sub("S(?![a-z])", "srv", cell))
            if "permission" in files[name]:  # its rules name only what they deny
                assert not opencode.may_call(spelt, files["only-grep" if tool == "bash" else "only-bash"]), tool
                assert opencode.may_call(spelt, files[name]), tool
            else:
                assert spelt in str(files[name]), tool
        else:
            assert tool in host.grant_of(files["writer"], asked), tool
    assert (cells["inherit"] == "no list of tools") == host.grant_keys.isdisjoint(files["heir"])


@every_host
def test_the_model_matrix_has_each_files_model_and_turn_limit(team, host):
    cells = table(team, "models", "Persona by profile")
    for profile in PROFILES:
        files = agents(team, host, f"profile-{profile}")[0]
        for name in ASKED:
            parts = re.split(r'<div data-for="([^"]*)"[^>]*>', cells[name][profile])
            (cell,) = (
                words(part) for hosts, part in zip(parts[1::2], parts[2::2], strict=True) if host.id in hosts.split()
            )
            if name not in files:
                assert cell.startswith("held back"), (profile, name)
                continue
            keys, turns = files[name], host.keys.get("max_turns")
            assert cell.startswith(keys.get(host.keys.get("model"), "the parent's model")), (profile, name)
            assert re.findall(rf"\b{turns}: (\d+)", cell) == ([str(keys[turns])] if turns in keys else [])
