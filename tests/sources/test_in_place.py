"""A repository with no catalog.yml, read as it is by every command."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from persona_catalog.sources import read_source
from tests.curate.helpers import commit, git
from tests.importing.helpers import agent
from tests.repositories import LICENSE, MARKETPLACE, PLUGINS, PROJECT, write_marketplace
from tests.skills import skill_text
from tests.support import persona_text, run, snapshot, write_files

pytestmark = pytest.mark.usefixtures("project")

SOURCE = Path("../acme-agents")
CLAUDE = ("--host", "claude-code")
HELPER, NOTES = ".claude/agents/helper.md", ".claude/skills/notes/SKILL.md"


def ok(*arguments, code=0):
    result = run(*arguments)
    assert result.exit_code == code, result.output
    return result


def names(source=SOURCE):
    return sorted(map(str, read_source(str(source)).catalog().offered))


def test_each_plugin_is_a_pack_and_namesakes_are_told_apart():
    catalog = read_source(str(write_marketplace(SOURCE))).catalog()
    assert (catalog.title, catalog.prefix, catalog.curated, catalog.author) == ("acme", "acme", False, "Ada Example")
    assert {name: sorted(map(str, pack.refs)) for name, pack in catalog.packs.items()} == {
        "api": ["persona:api-reviewer", "persona:scout", "skill:rest-rules", "workflow:audit", "workflow:report"],
        "web": ["persona:scout", "persona:web-reviewer", "workflow:polish"],
    }
    assert {each.path for each in catalog.left_out} == {
        "plugin far",
        "plugins/api/hooks/hooks.json",
        "plugins/web/guides/tone.md",
    }
    assert "example.invalid" not in str(catalog.files)


def test_a_plugin_is_installed_whole_and_its_calls_resolve():
    ok("export", "--catalog", write_marketplace(SOURCE), "--pack", "api", *CLAUDE)
    files = {path: text.decode() for path, text in snapshot(Path(".claude")).items() if "/." not in path}
    assert sorted(files) == [
        "agents/api-reviewer.md",
        "agents/scout.md",
        "commands/api/report.md",
        "commands/audit.md",
        "skills/rest-rules/SKILL.md",
    ]
    assert files["commands/audit.md"] == MARKETPLACE["plugins/api/commands/audit.md"].replace(
        "api:reviewer", "api-reviewer"
    )
    assert "skills: [rest-rules]" in files["agents/api-reviewer.md"]
    assert set(json.loads(ok("refresh", "--catalog", SOURCE, "--json").stdout)["summary"]) == {"unchanged"}
    ok("cleanup", "--catalog", SOURCE)
    assert snapshot(Path()) == {}


def test_another_host_gets_its_own_spelling_of_each_call():
    ok("export", "audit", "--catalog", write_marketplace(SOURCE), "--host", "pi-tintinweb")
    assert "Then suggest /skill:report." in Path(".pi/skills/audit/SKILL.md").read_text()
    assert Path(".pi/skills/rest-rules/SKILL.md").is_file()


@pytest.mark.parametrize("files", [MARKETPLACE, PROJECT])
def test_a_folder_a_zip_and_a_commit_read_the_same(files, tmp_path):
    write_files(SOURCE, files | {"shared/linked/SKILL.md": skill_text("linked"), "shared/linked/run.sh": "ls\n"})
    (SOURCE / "shared/linked/run.sh").chmod(0o755)
    skills = SOURCE / ("plugins/api/skills" if files is MARKETPLACE else ".claude/skills")
    (skills / "linked").symlink_to("../" * (len(skills.parts) - 2) + "shared/linked")
    commit(SOURCE)
    git(SOURCE, "archive", "-o", tmp_path / "acme-agents.zip", "HEAD")
    git(tmp_path, "-c", "core.autocrlf=true", "clone", "acme-agents", "crlf/acme-agents")
    folder = read_source(str(SOURCE)).catalog()
    assert folder.skills["linked"].modes == (0o644, 0o755)
    for named in (f"git+{SOURCE.resolve().as_uri()}", "../acme-agents.zip", "../crlf/acme-agents"):
        assert read_source(named).catalog() == folder


@settings(max_examples=20)
@given(st.permutations(PLUGINS))
def test_no_name_depends_on_the_order_of_plugins(plugins):
    before = read_source(str(write_marketplace(SOURCE))).catalog()
    listing = json.loads(MARKETPLACE[".claude-plugin/marketplace.json"]) | {"plugins": plugins}
    write_files(SOURCE, {".claude-plugin/marketplace.json": json.dumps(listing)})
    after = read_source(str(SOURCE)).catalog()
    assert (after.personas, after.commands, after.packs) == (before.personas, before.commands, before.packs)


def test_a_name_that_passes_to_another_plugins_item_is_widening():
    write_files(SOURCE, {path: text for path, text in MARKETPLACE.items() if path != "plugins/web/agents/reviewer.md"})
    write_files(
        Path(), {"persona-catalog.json": json.dumps({"install": [{"catalog": str(SOURCE), "hosts": ["gemini"]}]})}
    )
    ok("sync")
    (write_marketplace(SOURCE) / "plugins/api/agents/reviewer.md").unlink()
    result = ok("sync", "--upgrade", code=1)
    assert all("the name of an item of" in said for said in (result.stdout, result.stderr))


def test_only_what_a_host_would_load_is_read_and_only_when_named():
    write_files(Path(), PROJECT | {".claude/agents/mine.md": agent(name="mine"), ".gitignore": "mine.md\n"})
    Path(".claude/agents/out.md").symlink_to(write_files(SOURCE, {"a.md": agent(name="out")}).resolve() / "a.md")
    commit(Path())
    assert names(".") == ["persona:helper", "skill:notes", "workflow:git-push"]
    assert "Helps." not in ok("list").output and "1 command" not in ok("check").output


@pytest.mark.parametrize("name", ["catalog.yaml", "other.txt"])
@pytest.mark.parametrize("below", ["", "personas/"])
def test_our_own_personas_without_their_catalog_file_are_an_error(name, below):
    write_files(SOURCE, {f"{below}ops/a.md": persona_text(), below + name: "title: A\nprefix: a\n"})
    assert "catalog.yml" in ok("list", "--catalog", SOURCE, code=1).stderr


def test_another_programs_catalog_file_is_not_ours():
    assert "persona:helper" in names(
        write_files(SOURCE, PROJECT | {"catalog.yml": "apiVersion: v1\nkind: Component\n"})
    )


def test_what_cannot_be_read_is_excluded_with_its_cause():
    broken = {
        ".claude/agents/open.md": "---\nname: open\ntools: Read\nPRIVATE",
        ".claude/commands/hooked.md": "---\nhooks: {Stop: [PRIVATE]}\n---\nGo.",
        ".claude/commands/tags.md": "Go.\U000e0061\U000e0062",
        ".claude/skills/hooked/SKILL.md": skill_text("hooked", hooks="{Stop: [PRIVATE]}"),
        ".claude/skills/con/a:b.md": "",
        ".claude/skills/con/SKILL.md": skill_text("con"),
    }
    catalog = read_source(str(write_files(SOURCE, PROJECT | broken))).catalog()
    assert "not closed" in catalog.personas["open"].rationale
    assert len(catalog.offered) == 3 and len(catalog.left_out) == 4
    assert b"PRIVATE" not in b"".join(catalog.files.values())


def test_a_skill_that_breaks_the_specification_is_kept_for_its_host_and_mended_for_others():
    found = "---\nname: Take Notes\ndescription: Use when: you read\n---\nTake notes.\n"
    ok("export", "notes", "--catalog", write_files(SOURCE, PROJECT | {NOTES: found}), *CLAUDE, "--host", "copilot")
    assert Path(NOTES).read_text() == found
    assert "name: notes\ndescription: 'Use when: you read'" in Path(".github/skills/notes/SKILL.md").read_text()


def test_check_points_at_the_originals_and_names_what_each_lacks():
    write_files(
        SOURCE, MARKETPLACE | {"plugins/api/agents/scout.md": agent("tools: Read", "Hi.\nRun `git diff` now.", "a")}
    )
    report = json.loads(ok("check", "--catalog", SOURCE, "--json").stdout)
    found = {(each["path"].removeprefix(f"{SOURCE}/"), each["line"], each["rule"]) for each in report["warnings"]}
    assert {
        ("plugins/api/agents/scout.md", 8, "no-shell"),
        ("plugins/web/commands/polish.md", 1, "needs-files"),
    } <= found


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({HELPER: agent("tools: Read, Grep, Bash")}, 1),
        ({HELPER: agent("tools: Read, Grep, Bash(ls:*)")}, 1),
        ({HELPER: agent()}, 1),
        ({HELPER: agent("allowed-tools: Read, Grep")}, 1),
        ({HELPER: agent("Tools: Read, Grep")}, 1),
        ({".claude/commands/README.md": "!`make`"}, 1),
        ({HELPER: agent("tools: Read, Grep, Bash\nnet: no")}, 1),
        ({HELPER: agent("tools: Read, Grep\nhooks: {Stop: [{command: ls}]}")}, 1),
        ({HELPER: agent("tools: Read, Grep\nmcpServers: {a: {command: ls}}")}, 1),
        ({HELPER: "---\nname: helper\ntools: Read\ntools: Bash\n---\nGo."}, 1),
        ({NOTES: skill_text("notes", allowed_tools="Bash")}, 1),
        ({NOTES: skill_text("notes", "!`ls`")}, 1),
        ({NOTES: skill_text("notes", hooks="{Stop: [{command: ls}]}")}, 1),
        ({".claude/commands/git/push.md": "!`git push`"}, 1),
        ({".claude/agents/explore.md": agent("tools: Bash(ls:*)", name="Explore")}, 1),
        ({HELPER: agent("tools: Grep\nmodel: haiku\nversion: 2", "New."), NOTES: skill_text("notes", "New.")}, 0),
        ({".claude/agents/new.md": agent("tools: Read", name="new"), "src/app.py": ""}, 0),
    ],
)
def test_diff_checks_a_project_that_has_only_a_hosts_folder(files, code):
    commit(write_files(Path(), PROJECT))
    write_files(Path(), files)
    ok("diff", "main", "--catalog", ".", "--fail-on", "widening", code=code)


@pytest.mark.parametrize("named", [".", ".claude", "sub"])
def test_an_unchanged_project_has_no_diff(named):
    commit(
        write_files(
            Path(), PROJECT | {f"sub/{path}": text for path, text in MARKETPLACE.items()} | {"LICENSE": LICENSE}
        )
    )
    assert "Nothing changed." in ok("diff", "main", "--catalog", named).stdout


def test_sync_writes_other_hosts_from_a_projects_own_folder(tmp_path, monkeypatch):
    install = [{"catalog": ".", "hosts": ["claude-code", "gemini", "opencode", "pi-tintinweb"]}]
    own = snapshot(
        write_files(Path(), PROJECT | {"persona-catalog.json": json.dumps({"install": install})}) / ".claude"
    )
    ok("sync")
    assert snapshot(Path(".claude")) == own
    assert Path(".gemini/commands/git/push.toml").is_file()
    write_files(Path(), {".gemini/agents/helper.md": agent("tools: [read_file]", "Edited.")})
    ok("sync", "--allow-widening")
    commit(Path())
    git(tmp_path, "clone", "project", "another-name")
    monkeypatch.chdir(tmp_path / "another-name")
    ok("sync", "--check")
    write_files(Path(), {HELPER: agent("tools: Read, Grep", "Changed.")})
    ok("sync", "--upgrade")
    assert "Changed." in Path(".opencode/agents/helper.md").read_text()
    assert "Nothing changed." not in ok("diff", "main", "--catalog", ".", "--fail-on", "widening").stdout


def test_our_own_output_is_not_read():
    write_files(Path(), {"agents/helper.md": agent("tools: Read")})
    for command in (
        ["build"],
        ["package", ".", *CLAUDE],
        ["package", "out", "--host", "gemini"],
        ["export", "--host", "cursor"],
    ):
        ok(*command, "--catalog", ".")
    assert names(".") == ["persona:helper"]


def test_the_licence_is_in_every_download(tmp_path):
    ok("build", "--catalog", write_marketplace(SOURCE))
    ok("package", "out", *CLAUDE, "--catalog", SOURCE)
    assert Path("out/claude-code/acme-web/licenses/acme.txt").read_text() == LICENSE
    assert zipfile.ZipFile("site/bundles/gemini/api.zip").read("licenses/acme.txt").decode() == LICENSE
    shutil.rmtree(SOURCE)
    assert read_source("site").catalog().licenses == {"acme": LICENSE}


def test_named_arguments_are_kept_for_their_host_and_put_in_words_elsewhere():
    write_files(SOURCE, {".claude/commands/fix.md": "---\narguments: [issue, branch]\n---\nFix $issue on $branch."})
    assert "arguments: [issue, branch]" in ok("show", "fix", "--catalog", SOURCE, *CLAUDE).stdout
    assert "on (word 2 of {input})" in ok("show", "fix", "--catalog", SOURCE, "--host", "gemini").stdout


def test_a_skill_lacks_a_hidden_file_that_it_names():
    files = {
        NOTES: skill_text("notes", "Copy .claude/skills/notes/.env.example."),
        ".claude/skills/notes/.env.example": "",
    }
    assert ".env.example [needs-files]" in ok("check", "--catalog", write_files(SOURCE, files)).stdout


def test_a_plugins_agent_that_is_named_like_a_built_in_gets_the_plugins_name():
    files = {
        ".claude-plugin/plugin.json": '{"name": "kit"}',
        "agents/explore.md": "---\nname: explore\ndescription: Explores.\ntools: Read\n---\nLook around.",
        "commands/map.md": "Use subagent_type: kit:explore",
    }
    ok("export", "--catalog", write_files(SOURCE, files), *CLAUDE)
    assert "name: kit-explore" in Path(".claude/agents/kit-explore.md").read_text()
    assert "subagent_type: kit-explore" in Path(".claude/commands/map.md").read_text()


def test_a_commands_description_is_not_the_title_that_repeats_its_name():
    write_files(SOURCE, {".claude/commands/fix.md": "# /session:fix\n\nFix failing tests.\n\nThen stop."})
    assert read_source(str(SOURCE)).catalog().commands["fix"].description == "Fix failing tests."
