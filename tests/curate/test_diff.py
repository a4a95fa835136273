import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from persona_catalog.curate.diff import compare
from persona_catalog.curate.report import markdown
from persona_catalog.hosts import HOSTS
from tests.curate.helpers import commit, git
from tests.support import parse_catalog, persona_text, run, write_catalog

pytestmark = pytest.mark.usefixtures("project")

MARKDOWN = MarkdownIt("commonmark").enable("table")


def one(tools="read", path="ops/a", **keys):
    return {path: persona_text(tools=tools, **keys), "misc/kept": persona_text()}


def profile(entry, more=""):
    return f"profiles: {{p: {{pi_subagents: {entry}, {more}}}}}"


def report(base):
    result = run("diff", base, "--json", "--fail-on", "widening")
    changes = json.loads(result.stdout)
    assert result.exit_code == bool(changes["widening"])
    return changes


def between(old, new, old_extra="", new_extra=""):
    write_catalog(Path("old"), old, old_extra)
    write_catalog(Path("personas"), new, new_extra)
    return report("old")


def gains(changes):
    return [(found["persona"], found["profile"], " ".join(found["gained"])) for found in changes["widening"]]


NOBODY = {"misc/kept": persona_text()}
SHELL, READER = (profile(f"{{agents: {{a: {{tools: '{tools}'}}}}}}") for tools in ("read, bash", "read"))
SERVER = "profiles: {p: {agents: {a: {tools: 'read, mcp:db'}}}}"
BY_CATEGORY = profile("{categories: {ops: {tools: 'read, bash'}}}")
HOSTED = [profile("{agents: {a: {tools: 'read, bash'}}}", f"hosts: [{host}]") for host in ("gemini", "pi-example")]
TURNS = ("{agents: {a: {max_turns: 5}}}", "{agents: {a: {max_turns: 0}}}")
PACK, FLOW = "packs: {p: {personas: [%s]}}", "workflows: {w: {steps: [{persona: %s, task: Go}]}}"
CLAUDE = "{claude-code: {%s}}"

WIDENING = {
    "a tool": (one(), one("read, bash"), "", "", [("a", None, "bash")]),
    "a tool within the same access": (one(), one("read, web_fetch"), "", "", [("a", None, "web_fetch")]),
    "a swap": (one("edit"), one("bash"), "", "", [("a", None, "bash")]),
    "while excluded": (one(status="excluded"), one("read, ls", status="excluded"), "", "", []),
    "a new writer": (NOBODY, one("edit"), "", "", [("a", None, "edit")]),
    "a shell moved in": (one("bash", status="excluded"), one("bash"), "", "", [("a", None, "bash")]),
    "a new reader": (NOBODY, one(), "", "", []),
    "a new excluded writer": (NOBODY, one("edit", status="excluded"), "", "", []),
    "a loss": (one("read, bash"), one(), "", "", []),
    "a new profile": (one(), one(), "", SHELL, [("a", "p", "bash")]),
    "a profile's entry": (one(), one(), READER, SHELL, [("a", "p", "bash")]),
    "a profile's limit lifted": (one("read, edit"), one("read, edit"), READER, profile("{}"), [("a", "p", "edit")]),
    "a new profile that narrows": (one("read, edit"), one("read, edit"), "", READER, []),
    "a profile that stays": (one(), one(body="New."), SHELL, SHELL, []),
    "a profile on another host": (one(), one(), *HOSTED, [("a", "p", "bash")]),
    "a selector": (one(), one(), "", SERVER, [("a", "p", "mcp:db")]),
    "one that no host writes": (one(), one(), "", READER.replace("'read'", "'read, mcp:db'"), []),
    "enabled again": (
        one("bash"),
        one("bash"),
        profile("{}", "disabled_agents: a"),
        profile("{}"),
        [("a", "p", "bash")],
    ),
    "a new reader in a wide category": (
        one(path="ops/b"),
        one() | one(path="ops/b"),
        BY_CATEGORY,
        BY_CATEGORY,
        [("a", "p", "read bash")],
    ),
    "moved to a wide category": (
        one(path="misc/a") | one(path="ops/b"),
        one() | one(path="ops/b"),
        BY_CATEGORY,
        BY_CATEGORY,
        [("a", "p", "bash")],
    ),
    "a rename that gains": (one(), one("read, web_fetch", path="ops/b"), "", "", [("b", None, "web_fetch")]),
    "a declared one": (
        one("edit"),
        one("edit, bash", "ops/b", body="New.", renamed_from="a"),
        "",
        "",
        [("b", None, "bash")],
    ),
    "a declared one that keeps its tools": (one("edit"), one("edit", "ops/b", renamed_from="a"), "", "", []),
    "a host that widens": (
        one("read, grep, find, ls, bash, edit, write"),
        one("read, grep, find, ls, bash, edit, write"),
        "hosts: gemini",
        "hosts: gemini, cursor",
        [
            ("a", None, "web_fetch web_search"),
            ("kept", None, "find ls web_fetch web_search"),
        ],
    ),
    "merged into a writer": (
        one() | one("edit", "ops/b"),
        one("edit", "ops/b", renamed_from="a"),
        "",
        "",
        [("b", None, "edit")],
    ),
    "a host that does not": (one(), one(), "hosts: gemini", "hosts: gemini, claude-code", []),
    "a limiting profile removed": (one("read, bash"), one("read, bash"), READER, "", [("a", "p", "bash")]),
    "a turn limit lifted": (
        one(),
        one(),
        *map(profile, TURNS),
        [("a", "p", "set:max_turns=30 set:max_turns=unlimited")],
    ),
    "a pack's new writer": (one("edit"), one("edit"), PACK % "kept", PACK % "kept, a", [("a", None, "edit")]),
    "a pack's new reader": (one(), one(), PACK % "kept", PACK % "kept, a", []),
    "a workflow's new writer": (one("edit"), one("edit"), FLOW % "kept", FLOW % "a", [("a", None, "edit")]),
    "a server": (one("mcp:db/query"), one("mcp:db"), "", "", [("a", None, "mcp:db")]),
    "one tool of a server that it had": (one("mcp:db"), one("mcp:db/query"), "", "", []),
    "a host's own tool": (one(), one(native=CLAUDE % "tools: 'Read, Bash(ls:*)'"), "", "", [("a", None, "bash")]),
    "a host's own power": (
        one(),
        one(native=CLAUDE % "permissionMode: auto"),
        "",
        "",
        [("a", None, "set:permissionMode=auto")],
    ),
    "a host's harmless key": (one(), one(native=CLAUDE % "color: red"), "", "", []),
    "a denied tool let in": (
        one("inherit", native=CLAUDE % "disallowedTools: 'Bash, Agent'"),
        one("inherit", native=CLAUDE % "disallowedTools: Bash"),
        "",
        "",
        [("a", None, "delegation")],
    ),
    "told once": (one(), one("read, bash"), profile("{}"), profile("{}"), [("a", None, "bash")]),
}


@pytest.mark.parametrize("case", WIDENING)
def test_widening(case):
    *sides, expected = WIDENING[case]
    assert gains(between(*sides)) == expected


def test_a_changed_fragment_shows_on_each_persona_that_uses_it():
    users = one(append="rule") | one(path="ops/b", append="rule")
    changes = between(users | {"_fragments/rule": "Old rule."}, users | {"_fragments/rule": "New rule."})
    assert {each["name"]: each["prompt"][-1] for each in changes["personas"]} == dict.fromkeys("ab", "+New rule.")


def test_a_hosts_own_words_stay_text_in_the_table():
    changes = compare(catalog(one()), catalog(one(native=CLAUDE % 'memory: "a`|\\n<img>"')))
    assert "`memory=a????img?` |" in markdown(changes)


def test_respelling_and_reordering_are_no_change():
    new = {path: text.replace("\n", "\r\n") for path, text in one("[Glob, READ]").items()}
    changes = between(one("read, find"), new, SHELL, SHELL.replace("read, bash", "Bash,Read"))
    assert (changes["personas"], changes["sections"]) == ([], [])
    assert "Nothing changed." in run("diff", "old").stdout


def test_every_kind_of_change_is_told_after_the_widening():
    old = {name: persona_text() for name in ("x/gone", "x/out", "x/edited")} | {"x/in": persona_text(status="excluded")}
    new = {"x/new": persona_text(tools="bash"), "x/in": persona_text(), "x/out": persona_text(status="excluded")}
    new["x/edited"] = persona_text("Report what you find.\nThen stop, and say so.")
    workflow = "workflows: {w: {steps: [{persona: in, task: Go}]}}"
    changes = between(
        old, new, "packs: {p: {personas: [edited]}}\nprofiles: {f: {}}", f"packs: {{p: {{personas: [in]}}}}\n{workflow}"
    )
    kinds = {persona["name"]: persona["change"] for persona in changes["personas"]}
    assert kinds == {"edited": "changed", "gone": "removed", "in": "moved in", "new": "added", "out": "moved out"}
    sections = [(section["section"], section["change"]) for section in changes["sections"]]
    assert sections == [("pack", "changed"), ("workflow", "added"), ("profile", "removed")]
    result = run("diff", "old")
    assert (result.exit_code, result.stdout.startswith("## Widening\n")) == (0, True)
    assert "+   Then stop, and say so." in result.stdout
    assert "| `edited` | changed | included | read-only | 1 | 4 → 9 (+5) |" in result.stdout


def test_a_git_ref_is_read_without_touching_the_checkout(project):
    folder = write_catalog(project / "team é" / "catalog", one() | {".shared/b": persona_text()})
    (folder / "ops/b.md").symlink_to("../.shared/b.md")
    commit(project)
    write_catalog(folder, one("read, edit"))
    (project / "main").mkdir()
    status = git(project, "status", "--porcelain")
    changes = json.loads(run("diff", "main", "--catalog", folder, "--json").stdout)
    assert (gains(changes), len(changes["personas"])) == ([("a", None, "edit")], 1)
    assert git(project, "status", "--porcelain") == status


def test_a_branch_that_is_behind_is_compared_with_where_it_left(project):
    write_catalog(project / "personas", {"research/scout": persona_text(tools="read, bash")})
    commit(project)
    git(project, "branch", "behind")
    write_catalog(project / "personas", {"research/scout": persona_text(tools="read")})
    commit(project)
    git(project, "switch", "behind")
    assert run("diff", "main", "--fail-on", "widening").exit_code == 0
    assert run("diff", "main^{tree}", "--fail-on", "widening").exit_code == 1
    assert run("diff", f"git+{project.as_uri()}@main", "--fail-on", "widening").exit_code == 1


def test_a_folder_cannot_pass_for_the_ref_of_its_name(project):
    write_catalog(Path("personas"), one())
    commit(project)
    for folder in ("personas", "main"):
        write_catalog(Path(folder), one("bash"))
    assert "both a git ref and a catalog folder" in run("diff", "main").stderr
    assert report("./main")["widening"] == []


def test_a_catalog_folder_cannot_bring_a_repository_of_its_own(project, tmp_path):
    write_catalog(Path("personas"), one())
    commit(project)
    commit(write_catalog(tmp_path / "forged", one("bash")))
    write_catalog(Path("personas"), one("bash"))
    shutil.copytree(tmp_path / "forged/.git", "personas", dirs_exist_ok=True)
    result = run("diff", "main", "--fail-on", "widening")
    assert (result.exit_code, "bare repository" in result.stderr) == (1, True)


@pytest.mark.parametrize("base", ["HEAD", "empty"])
def test_a_base_with_no_catalog_counts_as_empty(base, project):
    commit(project)
    Path("empty").mkdir()
    write_catalog(Path("personas"), one("bash"))
    changes = report(base)
    assert gains(changes) == [("a", None, "bash")]
    assert [persona["change"] for persona in changes["personas"]] == ["added", "added"]


@pytest.mark.parametrize("base", ["mian", "--output=x", "HEAD~5", ""])
def test_an_unknown_base_is_refused_and_not_taken_for_empty(base, project):
    write_catalog(Path("personas"))
    commit(project)
    result = run("diff", "--", base)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "no such folder or git ref" in result.stderr


@pytest.mark.parametrize(
    ("old", "old_extra", "expected"),
    [
        (one("read, edit", rationale=None), "", []),
        (one("[read, edit]", description="Not: valid: YAML"), "", []),
        (one("read, edit"), "packs: [", []),
        (one("read", rationale=None), "", [("a", None, "edit")]),
        (one("read\ntools: read, edit"), "", [("a", None, "read edit")]),
        (one("read") | {"misc/a": persona_text(tools="edit")}, "", [("a", None, "read edit")]),
        (one("read, edti"), "", [("a", None, "edit")]),
        (NOBODY | {"ops/a": b"\xff"}, "", [("a", None, "read edit")]),
    ],
)
def test_an_invalid_base_can_be_repaired_but_hides_no_widening(old, old_extra, expected):
    changes = between(old, one("read, edit"), old_extra)
    assert gains(changes) == expected
    assert changes["base_problems"]


def test_a_profile_that_was_unreadable_counts_as_new():
    assert gains(between(one(), one(), SHELL.replace("pi_subagents", "pi_subagent"), SHELL)) == [
        ("a", "p", "read bash")
    ]
    typo, mended = profile("{}", "disabled_agents: a, modle: x"), profile("{}")
    assert gains(between(one("bash"), one("bash"), typo, mended)) == [("a", "p", "bash")]


def catalog(personas, title="T"):
    files = {f"{path}.md": text.encode() for path, text in personas.items()}
    return parse_catalog(files | {"catalog.yml": f"title: {title}\nprefix: t".encode()}, ".", HOSTS)


MARKUP = ["```", "~~~", "\n", "\n```\n", "\r", " ", "@team", "<img src=x>", "[a](b)", "![a](b)", "|", "# h", "**b**"]
TEXT = st.lists(st.sampled_from(MARKUP), max_size=8).map(lambda parts: f"MARK{''.join(parts)}MARK")


@given(text=TEXT, limit=st.none() | st.integers(300, 1200))
def test_authors_text_stays_inside_code_blocks(text, limit):
    quoted = json.dumps(text)
    head = catalog(one("bash", body=f"{text}\nNew.\n{text}", description=quoted, rationale=quoted), quoted)
    written = markdown(compare(catalog(one(body=f"{text}\nOld.\n{text}")), head), limit)
    assert len(written.encode()) <= (limit or len(written.encode()))
    tokens = MARKDOWN.parse(written)
    outside = "".join(token.content for token in tokens if token.type != "fence")
    assert not any(part in outside for part in ("MARK", "@", "<", "[", "```"))
    assert "h1" not in [token.tag for token in tokens]


def test_a_limit_keeps_the_widening_and_says_that_it_cut():
    personas = {f"ops/p{n}": persona_text("é\n" * 500) for n in range(300)} | one("edit", path="ops/zz")
    changes = compare(None, catalog(personas))
    cut = markdown(changes, 5000)
    assert len(cut.encode()) <= 5000 < len(markdown(changes, None))
    assert "| `zz` | its own tools | `edit` |" in cut
    assert "left out" in cut


def test_invisible_characters_are_spelled_out():
    changes = compare(catalog(one(body="Look.")), catalog(one(body="Look.\u202e\u200b\ufe01\x1b")))
    assert r"+   Look.\u202e\u200b\ufe01\x1b" in markdown(changes, None)


@pytest.mark.parametrize("edited", [[2500], [0, 4999], range(0, 5000, 2)])
def test_a_long_prompt_shows_every_changed_line_and_no_other(edited):
    old = [f"Line {n}" for n in range(5000)]
    new = [f"New {n}" if n in edited else line for n, line in enumerate(old)]
    (change,) = compare(*(catalog(one(body="\n".join(lines))) for lines in (old, new))).personas
    assert [line for line in change.prompt if line[0] == "+"] == [f"+New {n}" for n in edited]
    assert [line for line in change.prompt if line[0] == "-"] == [f"-Line {n}" for n in edited]
