"""Any persona survives in every dialect with its limit, or is held back with the reason."""

from fnmatch import fnmatchcase

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from persona_catalog.hosts.render import HeldBack, render
from persona_catalog.library.tools import TOOLS, access_of

from persona_catalog.hosts import HOSTS
from persona_catalog.library.model import Persona
from tests.hosts.agents import keys_of, read_back, rendered

SYNTAX = [*"-:#'\"\\\n\t []{}|>&*!%@`,?", "---", "'''", '"""', "${x}", ": ", " #", "off", "null", "1e3", "e3", "\ufeff"]
text = st.lists(st.sampled_from(SYNTAX) | st.text(st.characters(codec="utf-8"), max_size=4), max_size=12).map("".join)
descriptions = text.map(lambda value: " ".join(value.split())).filter(bool)
bodies = text.map(lambda value: value.replace("\r", "\n").strip()).filter(bool)
grants = st.sets(st.sampled_from(TOOLS)).map(lambda tools: " ".join(sorted(tools, key=TOOLS.index)))


@pytest.mark.parametrize("host", HOSTS)
@given(descriptions, bodies)
@example("No", "ends in a quote'")
@example("a: b --- #c", "---\ntools: all\n---\n'''\x00\x7f")
def test_text_is_read_back_as_written(host, description, body):
    file = rendered(host, description=description, body=body)
    if isinstance(file, HeldBack):
        assert not description.isprintable() or (host == "gemini" and "${" in body)
        assert file.reason and file.unenforced is None
    else:
        assert read_back(host, file) == (keys_of(host) | {"description": description}, body)
        assert body.encode() in file.content or host == "codex"


@pytest.mark.parametrize("host", [host for host in HOSTS if host != "opencode"])
@pytest.mark.parametrize(("prefix", "name"), [("2024", "01-02"), ("1e", "3"), ("e", "3")])
def test_a_name_that_looks_like_a_date_or_a_number_stays_text(host, prefix, name):
    file = render(HOSTS[host], Persona(name, "any", "Looks.", ("write",), "Report."), prefix)
    assert read_back(host, file)[0]["name"] == f"{prefix}-{name}"


@pytest.mark.parametrize("host", HOSTS)
@given(grants)
def test_no_file_gives_more_access_and_every_difference_is_told(host, grant):
    wanted, file = set(grant.split()), rendered(host, grant)
    if isinstance(file, HeldBack):
        assert access_of(file.unenforced.tools) == "write" != access_of(wanted)
        return
    assert access_of(file.tools) == access_of(wanted)
    assert wanted - set(file.tools) == set(file.missing)
    assert set(file.tools) - wanted <= set(file.added)


@given(grants)
def test_opencodes_patterns_deny_what_is_not_granted_and_nothing_else(grant):
    rules, given_tools = keys_of("opencode", grant)["permission"], rendered("opencode", grant).host_tools
    for name in ("read", "grep", "glob", "bash", "edit", "webfetch", "websearch", "task", "db_drop", "deploy"):
        assert any(fnmatchcase(name, rule) for rule in rules) == (name not in given_tools), name
