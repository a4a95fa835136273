"""Reading skills and commands: what is refused, and what `check` doubts."""

import json
import subprocess
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from persona_catalog.hosts import HOSTS
from persona_catalog.library.skill import parse_skill
from persona_catalog.problems import ProblemError
from tests.skills import command_text, skill_text, write_team
from tests.support import persona_text, run, snapshot, write_files

CATALOG = Path("../catalog")
FOLDER = "_skills/house-style/"
MAIN, SHIP = f"{FOLDER}SKILL.md", "_commands/ship.md"


@pytest.fixture(autouse=True)
def catalog(project):
    return write_team(CATALOG)


def refusal(source=CATALOG):
    result = run("export", "--catalog", source)
    assert (result.exit_code, snapshot(Path())) == (1, {}), result.output
    return result.stderr


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({MAIN: skill_text(None)}, "SKILL.md:1: the skill has no `name`"),
        ({MAIN: skill_text(description="' '")}, "SKILL.md:3: the skill has no `description`"),
        ({MAIN: skill_text("other")}, "SKILL.md:2: `name` is `other`, but the folder is `house-style`"),
        ({MAIN: skill_text().replace("name:", "Name:")}, "hosts know `name` only in lower case"),
        ({MAIN: "No keys."}, "the frontmatter is missing"),
        ({MAIN: skill_text(**{"<<": "{hooks: {}}"})}, "hosts would read `<<` in different ways"),
        ({MAIN: skill_text(metadata="{brings: 'persona:nobody'}")}, "unknown persona `nobody`"),
        ({"_skills/a--b/SKILL.md": skill_text("a--b")}, "`a--b` is not a valid name for a skill"),
        ({"_skills/aux/SKILL.md": skill_text("aux")}, "Windows refuses the name `aux`"),
        ({"_skills/a/skill.md": skill_text("a")}, "hosts look for exactly `SKILL.md`"),
        ({"_skills/group/a/SKILL.md": skill_text("a")}, "lies within another folder"),
        ({"_skills/a.md": skill_text("a")}, "Move it to _skills/a/SKILL.md"),
        ({f"{FOLDER}references/Rules.md": ""}, "differs only in letter case from `references/Rules.md`"),
        ({f"{FOLDER}Scripts/b.sh": ""}, "differs only in letter case from `Scripts`"),
        *(({FOLDER + name: ""}, "Windows refuses") for name in ("con.txt", "a:b", "dir./a", "a?", "a\\b")),
        ({"_skills/team-ship/SKILL.md": skill_text("team-ship")}, "the command `ship` has the skill folder"),
        ({f"{FOLDER}big": bytes(16 * 2**20 + 1)}, "big: the file is over the limit of 16 MiB"),
        ({f"{FOLDER}many/{number}": "" for number in range(1000)}, "over the limit of 1,000 files"),
        ({f"{FOLDER}references/a.md": "Hi\U000e0061\U000e0062"}, "references/a.md:1"),
        ({SHIP: command_text(description=None)}, "`description` is missing"),
        ({SHIP: command_text("")}, "the text is empty"),
        ({SHIP: command_text(brings="stylist")}, "does not say what kind of item it is"),
        ({SHIP: command_text(syntax="claude")}, "Did you mean `claude-code`?"),
        ({SHIP: command_text(**{"allowed-tools": "Bash"})}, "Put it under `native`"),
        ({SHIP: command_text(native="{claude-code: {hooks: {}}}")}, "`hooks` is never carried"),
        ({"_commands/git/push.md": command_text()}, "Move it to _commands/push.md"),
        ({"research/scout.md": persona_text(brings="skill:none")}, "unknown skill `none`"),
    ],
)
def test_bad_input_is_refused_with_its_file_and_a_remedy(files, said):
    write_files(CATALOG, files)
    assert said in refusal()


@pytest.mark.parametrize("source", ["folder", "git"])
@pytest.mark.parametrize("target", ["../../catalog.yml", "/etc/hostname", "references", ".env", "SKILL.md"])
def test_a_link_must_lead_to_a_file_of_its_skill(source, target):
    write_files(CATALOG, {f"{FOLDER}.env": "SECRET=1"})
    (CATALOG / FOLDER / "link").symlink_to(target)
    commit = "git init -q && git add -A && git -c user.name=T -c user.email=t@example.invalid commit -qm All"
    subprocess.run(commit, shell=True, cwd=CATALOG, check=True)
    named = CATALOG if source == "folder" else f"git+{CATALOG.resolve().as_uri()}"
    if target == "SKILL.md":
        assert run("export", "--catalog", named).exit_code == 0
        assert Path(".pi/skills/house-style/link").read_text() == skill_text()
    else:
        assert "house-style/link:1: the link" in refusal(named)


def test_a_zip_entry_cannot_leave_its_skill():
    with zipfile.ZipFile("../a.zip", "w") as archive:
        for path, content in (snapshot(CATALOG) | {f"{FOLDER}../../../x": b""}).items():
            archive.writestr(path, content)
    assert "escapes the catalog" in refusal("../a.zip")


def test_a_bom_and_blank_lines_do_not_reach_the_host():
    write_files(CATALOG, {MAIN: f"\ufeff\n{skill_text()}", SHIP: "\ufeff" + command_text().replace("\n", "\r\n")})
    run("export", "--catalog", CATALOG)
    assert Path(".pi/skills/house-style/SKILL.md").read_text() == skill_text()
    assert b"\r" not in Path(".pi/skills/team-ship/SKILL.md").read_bytes()


def warnings(files):
    write_files(CATALOG, files)
    report = json.loads(run("check", "--catalog", CATALOG, "--json").stdout)
    assert report["problems"] == []
    return [f"{each['rule']}: {each['message']}" for each in report["warnings"]]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({MAIN: skill_text(compatibility="x" * 501)}, "skill-spec: `compatibility` is over"),
        ({MAIN: skill_text(version="1")}, "skill-spec: the specification has no key `version`"),
        ({MAIN: skill_text(metadata="{a: [b]}")}, "skill-spec: the specification wants `metadata`"),
        ({MAIN: skill_text(body="[a](references/gone.md#top)")}, "missing-file: it names `references/gone.md`"),
        ({MAIN: skill_text(body="Run `scripts/Lint.sh`.")}, "missing-file: it names `scripts/Lint.sh`"),
        ({f"{FOLDER}references/rules.md": "[a](../../b/SKILL.md)"}, "missing-file: it links to `../../b/SKILL.md`"),
        ({SHIP: command_text("Ask `stylist`.")}, "unknown-call: it calls the agent `stylist`, but the export calls it"),
        ({SHIP: command_text("Ask `team-scout`.")}, "unknown-call: it calls the agent `team-scout`, but it is not"),
        ({MAIN: skill_text(body='subagent_type="a:b"')}, "unknown-call: it calls the agent `a:b`, but the catalog"),
        ({SHIP: command_text(native="{claude-code: {agent: gone}}")}, "unknown-call: it calls the agent `gone`"),
        ({SHIP: command_text("Ship $ARGUMENTS.")}, "portability: `$ARGUMENTS` stays text"),
        ({"research/scout.md": persona_text(skills="house-styel")}, "reliance: the catalog has no skill `house-styel`"),
        ({MAIN: skill_text(hooks="{}")}, "held-back: it is held back on every host: it has `hooks`"),
    ],
)
def test_check_warns(files, said):
    assert any(each.startswith(said) for each in warnings(files))


def test_check_passes_what_is_sound():
    body = (
        "[a](./references/rules.md) [b](https://example.com/a.md) [c](#top) [d](scripts/)\n"
        "`[e](f.md)` scripts/lint.sh.\n"
        "```\n[g](h.md) scripts/mine.py\n```\nsubagent_type: general-purpose"
    )
    assert warnings({MAIN: skill_text(body=body, allowed_tools="Read")}) == []


OWN_TEXT = "Fix $ARGUMENTS, then $0. It costs $5.50.\n\n!`git diff`\n\n```sh\necho $1\n```"


@pytest.mark.parametrize("host", HOSTS)
def test_a_command_in_a_hosts_syntax_is_kept_there_and_put_in_words_elsewhere(host):
    write_files(CATALOG, {SHIP: command_text(OWN_TEXT, syntax="claude-code", brings=None)})
    text = run("show", "ship", "--catalog", CATALOG, "--host", host).stdout
    if host == "claude-code":
        assert text.endswith(f"---\n\n{OWN_TEXT}\n")
    else:
        assert "Fix {input}, then (word 1 of {input})." in text
        assert "(run `git diff`, and use its output here)" in text
        assert HOSTS[host].syntax.inline_commands(text) == []


SIGNS = st.lists(st.sampled_from(["!", "`", "```", "{", "}", "$", "1", "ARGUMENTS", "@", " ", "\n", "ls", "\\"]))


@given(st.sampled_from(list(HOSTS.values())), st.sampled_from(list(HOSTS.values())), SIGNS.map("".join))
def test_no_text_from_another_hosts_syntax_runs_a_command(writer, reader, text):
    for way in reader.workflow_files:
        assert reader.syntax.inline_commands(way.format.text(writer.syntax.translate(text))) == []


@given(st.binary(max_size=40), st.text("-:\n name[]{}'hok", max_size=40))
def test_any_file_is_a_skill_or_a_problem(noise, head):
    try:
        skill = parse_skill({"SKILL.md": f"---\nname: a\ndescription: b\n{head}\n---\n".encode() + noise}, "a/", "a")
    except ProblemError as error:
        assert all(problem.path == "a/SKILL.md" and problem.remedy for problem in error.problems)
    else:
        assert skill.files["SKILL.md"].endswith(noise)
