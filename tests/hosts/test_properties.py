"""Any persona survives in every dialect with its limit, or is held back with the reason."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from persona_catalog.compile.agents import compile_agent
from persona_catalog.compile.model import HeldBack, Naming, Target
from persona_catalog.config.settings import NO_SETTINGS
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.complement import complement, let_through
from persona_catalog.library.grant import TOOLS, Grant
from persona_catalog.library.model import Persona
from tests.hosts.agents import denies, keys_of, read_back, rendered, shell_and_write

SYNTAX = [*"-:#'\"\\\n\t []{}|>&*!%@`,?", "---", "'''", '"""', "${x}", ": ", " #", "off", "null", "1e3", "e3", "\ufeff"]
text = st.lists(st.sampled_from(SYNTAX) | st.text(st.characters(codec="utf-8"), max_size=4), max_size=12).map("".join)
descriptions = text.map(lambda value: " ".join(value.split())).filter(bool)
bodies = text.map(lambda value: value.replace("\r", "\n").strip()).filter(bool)
grants = st.sets(st.sampled_from([*TOOLS, "mcp:db", "mcp:My_git/log"])).map(" ".join)


@pytest.mark.parametrize("host", HOSTS)
@given(descriptions, bodies)
@example("No", "ends in a quote'")
@example("a: b --- #c", "---\ntools: all\n---\n'''\x00\x7f")
def test_text_is_read_back_as_written(host, description, body):
    file = rendered(host, description=description, body=body)
    if isinstance(file, HeldBack):
        has_placeholder = host in ("gemini", "qwen-code") and "${" in body
        assert not description.isprintable() or has_placeholder or (host == "qwen-code" and len(body) < 10)
        assert file.reason and file.cause == "host"
    else:
        assert read_back(host, file) == (keys_of(host) | {"description": description}, body)
        assert body.encode() in file.file.content or host == "codex"


@pytest.mark.parametrize("host", [host for host in HOSTS if "name" in HOSTS[host].keys])
@pytest.mark.parametrize(("prefix", "name"), [("2024", "01-02"), ("1e", "3"), ("e", "3")])
def test_a_name_that_looks_like_a_date_or_a_number_stays_text(host, prefix, name):
    persona = Persona(name, "Looks.", "Report back.", category="any", tools=Grant.of(["bash", "write"]))
    file = compile_agent(Target(HOSTS[host]), persona, Naming(prefix), NO_SETTINGS)
    assert read_back(host, file)[0]["name"] == f"{prefix}-{name}"


@pytest.mark.parametrize("host", HOSTS)
@given(grants)
def test_a_file_is_held_back_exactly_if_it_gives_a_shell_or_write_access_unasked(host, grant):
    wanted, file = set(grant.split()), rendered(host, grant, anyway=True)
    shell, write = shell_and_write(host, read_back(host, file)[0])
    assert (shell, write) == ("bash" in file.grant, file.grant.writes)
    too_much = (shell and "bash" not in wanted) or (write and not wanted & {"edit", "write"})
    assert bool(too_much) == bool(file.unenforced)
    assert isinstance(rendered(host, grant), HeldBack) == bool(too_much or (wanted and wanted == set(file.missing)))
    assert {word for word in wanted - {"ls"} if word not in file.grant} == set(file.missing) - {"ls"}
    assert set(file.grant) - wanted == set(file.added)


@given(grants)
def test_opencodes_patterns_deny_what_is_not_granted_and_nothing_else(grant):
    item = rendered("opencode", grant, anyway=True)
    rules, given_tools = read_back("opencode", item)[0]["permission"], item.host_tools
    for name in ("read", "grep", "glob", "bash", "edit", "webfetch", "websearch", "task", "ops_drop", "ship", "Grab_"):
        assert denies(rules, name) == (name not in given_tools), name
    assert denies(rules, "db_query") == ("mcp:db" not in grant)


@pytest.mark.parametrize("wanted", [("read", "grep", "glob", "ops_*"), ("read", "shell", "GitHub_get")])
def test_a_complement_holds_in_the_usual_letter_cases_and_spares_a_wanted_name_in_any(wanted):
    rules = dict.fromkeys(complement(wanted), "deny")
    for name in ("grab", "readers_peek", "reaDb", "gitlab_get", "GitHub_got", "opt_in", "sheet"):
        assert all(denies(rules, cased) for cased in (name, name.lower(), name.capitalize(), name.upper())), name
    assert not any(denies({rule.lower(): "deny" for rule in rules}, name.lower()) for name in wanted)


NAMES = st.text("abc_", min_size=1, max_size=4)


@given(st.sets(NAMES | NAMES.map("{}*".format), max_size=4), st.lists(st.text("abcd_", min_size=1, max_size=5)))
def test_a_complement_matches_every_other_name(wanted, others):
    rules = dict.fromkeys(complement(wanted), "deny")
    found = dict.fromkeys(let_through(rules), "deny")
    for name in (*others, *(name.rstrip("*") for name in wanted)):
        assert denies(rules, name) != denies(dict.fromkeys(wanted, "deny"), name) == denies(found, name), name
