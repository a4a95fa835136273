"""Commands, a user's edits and deletions, and catalog changes, in any order."""

import itertools
import json
import shutil
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from tests.install.harness import AGENTS, CATALOG, PLACES, entries, make_catalog, revise, want
from tests.support import run, snapshot, write_files

NAMES = st.sampled_from(list(PLACES))
HOST = st.sampled_from([[], ["--host", "pi-tintinweb"], ["--host", "pi-example"]])


def path_of(name):
    return AGENTS / f"team-{name}.md"


def granted():
    """Read from the files themselves, not from the manifest."""
    lines = ((path.name, line) for path in AGENTS.glob("*.md") for line in path.read_text().splitlines())
    return {name: set(line[7:].split(", ")) for name, line in lines if line.startswith("tools: ")}


class Installs(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        shutil.rmtree(".pi", ignore_errors=True)
        for path in Path().glob("persona-catalog.*"):
            path.unlink()
        make_catalog(extra="")
        self.written, self.serial = set(), itertools.count()

    def command(self, *arguments):
        result = run(*arguments, "--catalog", CATALOG, "--json")
        data = json.loads(result.stdout)
        assert result.exit_code == bool(data["problems"])
        return data

    def update(self, *arguments):
        before = granted()
        data = self.command(*arguments)
        if "--allow-widening" not in arguments:
            assert all(tools <= before.get(name, tools) for name, tools in granted().items())
        settled = snapshot(Path())
        self.command(*arguments)
        assert snapshot(Path()) == settled
        return data

    @initialize(names=st.lists(NAMES, min_size=1, max_size=3))
    def start(self, names):
        self.command("export", *names)

    @rule(names=st.lists(NAMES, max_size=2), host=HOST)
    def export_does_what_preview_said(self, names, host):
        before = snapshot(Path())
        planned = self.command("preview", *names, *host)
        assert snapshot(Path()) == before
        assert self.update("export", *names, *host).get("files") == planned.get("files")

    @rule(flags=st.sampled_from([[], ["--allow-widening"]]))
    def refresh_neither_adopts_nor_removes(self, flags):
        owned, present = set(entries()), set(snapshot(Path()))
        self.update("refresh", *flags)
        assert set(entries()) <= owned
        assert {path for path in present if path.endswith(".md")} <= set(snapshot(Path()))

    @rule(names=st.lists(NAMES, max_size=1))
    def cleanup_is_all_or_nothing(self, names):
        before, going = snapshot(Path()), [path_of(name).name for name in names] or list(entries())
        if self.command("cleanup", *names)["problems"]:
            assert snapshot(Path()) == before
        else:
            assert set(going).isdisjoint({*entries(), *snapshot(AGENTS)})

    @rule(name=NAMES)
    def the_user_deletes(self, name):
        if path_of(name).exists():
            self.written.discard(path_of(name).read_bytes())
            path_of(name).unlink()

    @rule(name=NAMES)
    def the_user_writes(self, name):
        self.the_user_deletes(name)
        content = f"my words {next(self.serial)}".encode()
        self.written.add(content)
        write_files(Path(), {path_of(name): content})

    @rule(name=NAMES, tools=st.sampled_from(["read", "read, grep", "read, bash"]), out=st.booleans())
    def the_catalog_changes(self, name, tools, out):
        revise(name, f"Prompt {next(self.serial)}.", tools=tools, status="excluded" if out else "included")

    @rule(name=NAMES, tool=st.sampled_from(["bash", "edit", "find"]), command=st.sampled_from(["export", "refresh"]))
    def an_update_meets_another_tool(self, name, tool, command):
        self.the_catalog_changes(name, f"read, {tool}", out=False)
        self.update(command)

    @invariant()
    def nothing_that_the_user_wrote_is_gone(self):
        assert self.written <= set(snapshot(Path()).values())

    @invariant()
    def nothing_is_left_behind(self):
        ours = {name for name, content in snapshot(AGENTS).items() if content not in self.written}
        assert ours <= {*entries(), ".team-personas.json"}


class Syncs(Installs):
    """The same, in a project that `sync` takes over at some point."""

    @rule(
        names=st.lists(NAMES, max_size=3),
        rule=st.booleans(),
        flags=st.sets(st.sampled_from(["--upgrade", "--allow-widening"])),
    )
    def sync_is_all_or_nothing(self, names, rule, flags):
        want({"personas": names}, agents={"scout": {"append": "Cents."}} if rule else {})
        before, tools = snapshot(Path()), granted()
        was_in_step = run("sync", "--check", *flags).exit_code == 0
        assert snapshot(Path()) == before
        if run("sync", *flags).exit_code:
            assert (snapshot(Path()), was_in_step) == (before, False)
            return
        assert was_in_step == (snapshot(Path()) == before)
        assert set(entries()) == {path_of(name).name for name in names}
        assert "--allow-widening" in flags or all(now <= tools.get(name, now) for name, now in granted().items())
        assert run("sync", "--check").exit_code == 0

    @rule(names=st.lists(NAMES, min_size=1, max_size=3), tool=st.sampled_from(["bash", "find"]), allow=st.booleans())
    def an_upgrade_meets_another_tool(self, names, tool, allow):
        self.the_catalog_changes(names[0], f"read, {tool}", out=False)
        self.sync_is_all_or_nothing(names, False, ["--upgrade", *["--allow-widening"] * allow])

    def command(self, *arguments):
        before = snapshot(Path())
        data = super().command(*arguments)
        if b'"synced"' in before.get(f"{AGENTS}/.team-personas.json", b""):
            assert snapshot(Path()) == before
        return data


def test_any_history_with_sync():
    run_state_machine_as_test(Syncs, settings=settings(max_examples=20, stateful_step_count=20))


def test_any_history():
    run_state_machine_as_test(Installs, settings=settings(max_examples=25, stateful_step_count=20))
