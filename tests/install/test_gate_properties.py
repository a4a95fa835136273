"""Random changes to random catalogs, with every native key of every host."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.native import check_keys
from persona_catalog.library.document import InvalidError
from tests.install.harness import want
from tests.skills import command_text, skill_text
from tests.support import persona_text, run, write_catalog, write_files

TOOLS = ["read", "grep", "find", "ls", "bash", "edit", "write", "web_fetch", "web_search", "ask_user", "mcp:db"]
RULES = st.sampled_from(["allow", "ask", "deny"])
BY_ARGUMENT = st.dictionaries(st.sampled_from(["*", "git *", "git push*", "ls"]), RULES, min_size=1)
PERMISSIONS = st.dictionaries(st.sampled_from(["*", "bash", "edit", "skill", "ship", "db_*"]), RULES | BY_ARGUMENT)
# Each key takes those of these that it finds valid.
SAMPLES = [
    *(True, False, 0, 3, 40, 0.5, "", "a", "b", "a, b", "*", "none", ["a"], ["a", "b"], "primary", "all", "local"),
    *("plan", "default", "acceptEdits", "bypassPermissions", "worktree", "fork", "append", "untrusted", "never"),
    *("read-only", "danger-full-access", "disabled", "live", {"apps": True}, {"shell_tool": False}, {"bash": False}),
    *([{"agent": "a"}], [{"agent": "a", "send": True}], {"config": [{"name": "a", "enabled": False}]}),
]
NAMES = ["a", "b", "c"]


def values_of(host, name):
    def is_valid(value):
        try:
            return check_keys(host.native, {name: value})[name] == value
        except InvalidError:
            return False

    if name == "permission":
        return PERMISSIONS
    if name.lower().endswith("tools") and host.keys.get("tools") == "tools":
        spelt = [*host.spellings, *(f"{host.tools.names['bash']}({word}:*)" for word in ("ls", "rm"))]
        lists = st.lists(st.sampled_from(spelt), min_size=1, max_size=3, unique=True)
        return lists if is_valid(["a"]) else lists.map(", ".join)
    valid = [value for value in SAMPLES if is_valid(value)]
    assert valid, f"no sample fits `{name}` of {host.id}"
    return st.sampled_from(valid)


def native_keys(host, kinds=("harmless", "limit", "power", "skills", "grant")):
    names = [name for name, key in host.native.items() if key.kind in kinds]
    values = {name: values_of(host, name) for name in names}
    chosen = st.lists(st.sampled_from(names), max_size=3, unique=True)
    return chosen.flatmap(lambda some: st.fixed_dictionaries({name: values[name] for name in some}))


def personas(host):
    return st.fixed_dictionaries(
        {
            "tools": st.lists(st.sampled_from(TOOLS), unique=True) | st.sampled_from([["read"], ["inherit"]]),
            "skills": st.sampled_from([[], [], ["x"], ["x", "y"]]),
            "status": st.sampled_from(["included"] * 4 + ["excluded"]),
            "body": st.sampled_from(["Look.", "Push."]),
            "native": native_keys(host),
            "brings": st.sampled_from([[], [], [], ["skill:x"], ["workflow:go"]]),
        }
    )


WORKFLOWS = st.dictionaries(st.sampled_from(["w", "v"]), st.lists(st.sampled_from(NAMES), min_size=1, max_size=2))


SKILL_KEYS = st.dictionaries(st.sampled_from(["allowed_tools", "context", "version", "shell"]), st.sampled_from("ab"))
# The catalog's skill `x`, and its command `go`.
OTHERS = st.tuples(
    st.builds(lambda keys, body: skill_text("x", body, **keys), SKILL_KEYS, st.sampled_from(["Do.", "!`ls`", "!`rm`"])),
    st.builds(
        lambda body, syntax, brings: command_text(body, syntax=syntax, brings=brings),
        st.sampled_from(["Do.", "!`ls` !{ls}"]),
        st.sampled_from([None, "claude-code", "opencode", "gemini"]),
        st.sampled_from([None, "skill:x"]),
    ),
)


def write(folder, host, people, workflows, others, description="Looks."):
    files = {}
    for name, keys in people.items():
        raw = {
            "tools": ", ".join(keys["tools"]) or "none",
            "skills": keys["skills"],
            "brings": keys["brings"],
            "native": {host.id: keys["native"]},
        }
        head = {key: json.dumps(value) for key, value in raw.items()}
        files[f"any/{name}"] = persona_text(keys["body"], status=keys["status"], description=description, **head)
    included = [name for name in people if people[name]["status"] == "included"]
    steps = {
        name: [{"persona": each, "task": "Go."} for each in called if each in included]
        for name, called in workflows.items()
    }
    shutil.rmtree(folder, ignore_errors=True)
    write_catalog(
        folder, files, f"workflows: {json.dumps({name: {'steps': its} for name, its in steps.items() if its})}"
    )
    write_files(folder, dict(zip(("_skills/x/SKILL.md", "_commands/go.md"), others, strict=True)))
    assume(included and run("list", "--catalog", folder).exit_code == 0)


def judged(host, old, new, monkeypatch, lose=None):
    """Whether `diff` finds widening on this host, and whether `sync --upgrade` is refused there."""
    with tempfile.TemporaryDirectory() as top, monkeypatch.context() as patch:
        (project := Path(top, "project")).mkdir()
        patch.chdir(project)
        for folder in ("../before", "../catalog"):
            write(Path(folder), host, *old)
        want({"hosts": [host.id]})
        assert (result := run("sync")).exit_code == 0, result.output
        write(Path("../catalog"), host, *new)
        for path in Path().glob(lose or "nothing"):
            path.unlink()
        report = json.loads(run("diff", "../before", "--catalog", "../catalog", "--json").stdout)
        assert bool(report["widening"]) == bool(report["widening_hosts"])
        result = run("sync", "--upgrade")
        assert result.exit_code == 0 or "--allow-widening" in result.stderr, result.output
        return report["widening_hosts"], bool(result.exit_code), result.output


@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
@settings(max_examples=25)
@given(data=st.data())
def test_diff_and_sync_always_agree(host, data, monkeypatch):
    people, workflows = (
        data.draw(st.dictionaries(st.sampled_from(NAMES), personas(host), min_size=1)),
        data.draw(WORKFLOWS),
    )
    name, other = data.draw(st.sampled_from(NAMES)), data.draw(personas(host))
    part = data.draw(
        st.sampled_from(["native", "native", "tools", "skills", "status", "body", "brings", "workflows", "others"])
    )
    others = data.draw(OTHERS)
    if part == "workflows":
        new = people, data.draw(WORKFLOWS), others
    elif part == "others":
        new = people, workflows, data.draw(OTHERS)
    else:
        new = people | {name: people.get(name, other) | {part: other[part]}}, workflows, others
    lose = data.draw(st.sampled_from([None, None, ".*/agents/team-*"]))
    hosts, refused, said = judged(host, (people, workflows, others), new, monkeypatch, lose)
    assert (host.id in hosts) == refused, said


@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
@settings(max_examples=15)
@given(data=st.data())
def test_a_harmless_change_never_needs_the_flag(host, data, monkeypatch):
    people, workflows = (
        data.draw(st.dictionaries(st.sampled_from(NAMES), personas(host), min_size=1)),
        data.draw(WORKFLOWS),
    )
    changed = {}
    for name, keys in people.items():
        native = {key: value for key, value in keys["native"].items() if host.native[key].kind != "harmless"}
        for key in host.grant_keys.intersection(native):
            if isinstance(native[key], list):
                native[key] = data.draw(st.permutations(native[key]))
        tools = data.draw(st.permutations(keys["tools"]))
        tools = tools[data.draw(st.integers(0, 2)) :] if host.grant_keys.isdisjoint(native) else tools
        native |= data.draw(native_keys(host, ["harmless"]))
        changed[name] = keys | {
            "tools": tools,
            "skills": keys["skills"][data.draw(st.integers(0, 1)) :],
            "native": native,
        }
    others = data.draw(OTHERS)
    hosts, refused, said = judged(
        host, (people, workflows, others), (changed, workflows, others, "Looks again."), monkeypatch
    )
    assert (hosts, refused) == ([], False), said
