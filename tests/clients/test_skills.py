"""The catalog's skills and commands in each real client, and in the `skills` installer."""

import json
import re
from hashlib import sha256

import pytest

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import HeldBack, Target
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.calls import Call
from persona_catalog.publish.packages import packages_of
from tests.clients.desk import PARENT
from tests.clients.installers import WEB_URL, Installer
from tests.clients.launch import (
    CLAUDE_CODE,
    CLINE,
    CODEX,
    COPILOT,
    GEMINI,
    INSTALLED,
    KILO,
    OPENCODE,
    OPENCODE_2,
    OTHERS,
    PI,
    QWEN_CODE,
    TINTINWEB,
    Client,
    each_of,
    unapproved,
)
from tests.clients.test_packages import PACKAGED, from_repository
from tests.clients.test_workflows import TYPED, start
from tests.repositories import write_marketplace
from tests.sites import build
from tests.skills import SKILL, command_text, skill_text, write_team
from tests.support import load_catalog, persona_text, run, snapshot, write_catalog, write_files

pytestmark = pytest.mark.clients

TEXT, RULE = "Follow [the rules]", "Count in cents."
PACK = "packs:\n  pair: {personas: [stylist], workflows: [ship]}\n"
LOADERS = {
    "claude-code": ("Skill", "skill"),
    "copilot": ("skill", "skill"),
    "gemini": ("activate_skill", "name"),
    "opencode": ("skill", "name"),
    "opencode-2": ("skill", "id"),
    "cline": ("skills", "skill"),
    "qwen-code": ("skill", "skill"),
    "kilo": ("skill", "name"),
}
SKILLS_CLI = Client(
    "skills",
    "codex",  # a desk needs some host
    ("node", str(INSTALLED / "skills/node_modules/skills/bin/cli.mjs")),
    files={},
    env={"DISABLE_TELEMETRY": "1"},
)


def load(desk, name, scope="global"):
    """The call that loads a skill: the client's tool for that, or else a read of its file."""
    if desk.client.id not in LOADERS:
        return desk.client.read(str(desk.root(scope) / "skills" / name / "SKILL.md"))
    tool, key = LOADERS[desk.client.id]
    return tool, {key: name}


def by_parent(tool, arguments):
    return Call("", "json", json.dumps(arguments), tool)


def outcomes(desk, folder, kind):
    """What becomes of each item of one kind on this host, by name."""
    return compile_catalog(load_catalog(folder, HOSTS), Target(desk.host)).results_of(kind)


def ran(desk):
    """The name in each `touch ran-NAME` that was run."""
    return {path.name.removeprefix("ran-") for path in desk.project.glob("ran-*")}


@each_of([PI[1], *OTHERS, OPENCODE_2])
def test_the_parent_is_offered_a_skill_and_loads_it(desk):
    desk.export("--catalog", write_team(desk.home / "personas"), "skill:house-style")

    talk = desk.talk([by_parent(*load(desk, "house-style"))])

    assert "house-style" in talk.parent[0].text and TEXT not in talk.parent[0].text
    assert TEXT in talk.parent[-1].text


@each_of([PI[1], *OTHERS])
def test_a_command_gets_its_request_whole(desk):
    desk.export("--catalog", write_team(desk.home / "personas"), "ship", "--allow-unenforced")

    sent = start(desk, "team-ship", TYPED).parent[-1].text

    assert "Have `team-stylist` look at {input}, then report." in sent
    assert TYPED in sent


@each_of([PI[1], *OTHERS])
def test_an_inline_command_runs_only_in_the_host_whose_syntax_it_is(desk):
    body = "Explain to $ARGUMENTS: !`touch ran-short; echo out$((1+1))`\n\n```!\ntouch ran-block\n```"
    text = command_text(body, brings="", syntax="claude-code", native="{claude-code: {allowed-tools: Bash}}")
    desk.export("--catalog", write_files(write_catalog(desk.home / "personas", {}), {"_commands/explain.md": text}))
    if desk.client is CLAUDE_CODE:
        desk.client = unapproved(CLAUDE_CODE)

    sent = start(desk, "team-explain").parent[-1].text

    if desk.host is CLAUDE_CODE.host:
        assert f"Explain to {PARENT}: out2" in sent
        assert ran(desk) == {"short", "block"}
    else:
        assert "(run `touch ran-short; echo out$((1+1))`, and use its output here)" in sent
        assert "(run `touch ran-block`, and use its output here)" in sent
        assert not ran(desk)


PACKAGE_FOLDERS = {
    "claude-code": "home/.claude/plugins/cache/team-personas/team-pair/*",
    "copilot": "home/.copilot/installed-plugins/team-personas/team-pair",
    "gemini": "home/.gemini/extensions/team-pair",
    "pi-nicobailon": "web/agents.git/pi-nicobailon/team-pair",
}


def install_stylist(desk, place):
    """Install the team's catalog. Returns the persona's name in a call, and the folder of its skill.

    `place` is a scope, `package` for a package from a repository, or `folder` for one from a folder.
    """
    folder = write_team(desk.home / "personas", PACK)
    if place == "folder":
        market = desk.home / "market"
        assert run("package", market, "--host", desk.host.id, "--catalog", folder).exit_code == 0
        package = packages_of(load_catalog(folder, HOSTS), desk.host)[1]
        commands = package.commands(package.source_in(str(market)))
        Installer(desk).type(*commands.install)
        return commands.agent("stylist"), market / desk.host.id / "team-pair/skills/house-style"
    if place == "package":
        installer = Installer(desk)
        commands = from_repository(installer, load_catalog(folder, HOSTS))
        installer.type(*commands.install)
        [skill] = desk.temporary.parent.glob(f"{PACKAGE_FOLDERS[desk.host.id]}/skills/house-style")
        return commands.agent("stylist"), skill
    desk.export("--catalog", folder, "--allow-unenforced", scope=place)  # Codex keeps no persona from writing
    if desk.client is GEMINI and place == "project":
        digest = sha256((desk.root(place) / "agents/team-stylist.md").read_bytes()).hexdigest()
        desk.add_to_home({".gemini/acknowledgments/agents.json": {"<project>": {"team-stylist": digest}}})
    return "team-stylist", desk.root(place) / "skills/house-style"


PRELOADING = (CLAUDE_CODE, COPILOT, *TINTINWEB)
NO_TEXT_UNASKED = {("gemini", "global"), ("gemini", "package")}
NO_FILES_UNASKED = {("claude-code", "global"), ("claude-code", "package"), ("copilot", "folder")}


@pytest.mark.parametrize(
    ("client", "place"),
    [
        *((client, scope) for client in (*PI, *OTHERS, OPENCODE_2) for scope in ("project", "global")),
        *((client, "package") for client in PACKAGED),
        (COPILOT, "folder"),
    ],
    ids=lambda value: getattr(value, "id", value),
)
def test_what_a_read_only_child_gets_of_its_skill_without_approval(desk, client, place):
    agent, folder = install_stylist(desk, place)
    deeds = [client.read(str(folder / path)) for path in ("SKILL.md", "references/rules.md")]
    desk.client = unapproved(client)

    [child] = desk.talk([desk.call_of(agent)], deeds).running("Report what you find.")

    is_shut_out = (client.id, place) in NO_TEXT_UNASKED
    assert (TEXT in child.first.text) == (client in PRELOADING)
    assert (TEXT in child.requests[-1].text) != is_shut_out
    assert (RULE in child.requests[-1].text) != (is_shut_out or (client.id, place) in NO_FILES_UNASKED)
    if is_shut_out:
        desk.client = client
        talk = desk.talk([desk.call_of(agent)], [load(desk, "house-style"), deeds[1]])
        assert TEXT in talk.children[0].requests[-1].text and RULE in talk.children[0].requests[-1].text
    else:
        root = desk.host.project_root if place == "project" else desk.host.global_root_shown
        assert str(folder) in child.first.text or f"`{root}/skills/`" in child.first.text


def test_the_hosts_that_need_approval_are_those_whose_notices_say_so():
    assert {host.id for host in HOSTS.values() if host.skill_use.asks_to_load} == dict(NO_TEXT_UNASKED).keys()
    assert {host.id for host in HOSTS.values() if host.skill_use.asks_for_files} == dict(NO_FILES_UNASKED).keys()


@each_of(PACKAGED)
def test_a_packaged_command_calls_its_persona_by_the_packages_name(desk):
    agent, _ = install_stylist(desk, "package")
    name = {"claude-code": "team-pair:ship", "copilot": "team-pair:team-ship"}.get(desk.host.id, "team-ship")

    def call_the_named(request):
        return [desk.call_of(re.search(r"Have `(.+?)` look at", request.text)[1])]

    talk = start(desk, name, calls=call_the_named)

    assert f"Have `{agent}` look at" in talk.parent[0].text
    assert talk.running("Report what you find.")


SPACES = {"space": " ", "tab": "\t", "return": "\r", "feed": "\f", "nbsp": "\xa0", "line": "\u2028", "bom": "\ufeff"}
RUN_BY_CLAUDE = {
    "short": "!`TOUCH`",
    **{name: f"Then{space}!`TOUCH`" for name, space in SPACES.items()},
    "block": "```!\nTOUCH\n```",
    "crlf": "```!\r\nTOUCH\r\n```",
    "one-line": "Then```! TOUCH```",
    "long-fence": "````!\nTOUCH\n````",
}
NOT_RUN_BY_CLAUDE = {
    "letter": "Then!`TOUCH`",
    "bracket": "(!`TOUCH`)",
    "tildes": "~~~!\nTOUCH\n~~~",
    "gap": "``` !\nTOUCH\n```",
    "braces": "!{TOUCH}",
    "after-request": "$ARGUMENTS!`TOUCH`",
    "around-request": "!$ARGUMENTS`TOUCH`",
    "after-option": "${user_config.none}!`TOUCH`",
    "after-comment": "<!-- -->!`TOUCH`",
}
FORKS = {"fork": {"context": "fork"}, "fork-agent": {"context": "fork", "agent": "team-worker"}}
TRAPS = (*RUN_BY_CLAUDE, *NOT_RUN_BY_CLAUDE, *FORKS, "nested")


def write_traps(desk):
    """A skill for each of `TRAPS` that tries to run `touch ran-NAME`, with a read-only persona of the same name.

    `native` and `commander` name a skill and a command in Claude Code's own key. `loader` may load any skill.
    """

    def trap(name, body, **keys):
        return skill_text(name, f"Trap {name}.\n" + body.replace("TOUCH", f"touch ran-{name}"), **keys)

    bodies = RUN_BY_CLAUDE | NOT_RUN_BY_CLAUDE | {"native": "!`TOUCH`"}
    skills = {name: trap(name, body, allowed_tools="Bash") for name, body in bodies.items()}
    skills |= {name: trap(name, "Work.", allowed_tools="Bash", **keys) for name, keys in FORKS.items()}
    skills |= {"nested": trap("nested", "Go on."), "nested/inner": trap("inner", "!`TOUCH`", allowed_tools="Bash")}
    keys = {name: {"skills": name} for name in TRAPS} | {
        "native": {"native": "{claude-code: {skills: [native]}}"},
        "commander": {"native": "{claude-code: {skills: [team-command]}}"},
        "loader": {"native": "{claude-code: {tools: [Read, Skill]}}"},
        "worker": {"tools": "read, bash"},
    }
    personas = {f"test/{name}": persona_text(f"You are <{name}>.", **own) for name, own in keys.items()}
    native = "{claude-code: {allowed-tools: Bash, disable-model-invocation: false}}"
    command = command_text("!`touch ran-commander`", brings="", syntax="claude-code", native=native)
    files = {f"_skills/{name}/SKILL.md": text for name, text in skills.items()} | {"_commands/command.md": command}
    pack = f"packs:\n  pair: {{personas: [{', '.join(keys)}]}}\n"
    return write_files(write_catalog(desk.home / "personas", personas, pack), files)


@each_of([CLAUDE_CODE])
def test_claude_code_would_run_a_command_for_a_reader_that_we_hold_back(desk):
    folder = write_traps(desk)
    held = {name for name, each in outcomes(desk, folder, "persona").items() if isinstance(each, HeldBack)}
    desk.export("--catalog", folder, "--allow-unenforced")
    desk.client = unapproved(CLAUDE_CODE)

    desk.talk([desk.call_of(f"team-{name}") for name in sorted(held - {"loader"})])

    assert ran(desk) == {*RUN_BY_CLAUDE, "native", "commander"}
    assert held - ran(desk) == {*FORKS, "nested", "loader"}


@each_of([CLAUDE_CODE])
def test_claude_code_would_run_a_command_for_a_reader_with_the_skill_tool(desk):
    desk.export("--catalog", write_traps(desk), "--allow-unenforced")
    desk.add_to_home({".claude/settings.json": {"permissions": {"allow": ["Skill"]}}})
    desk.client = unapproved(CLAUDE_CODE)
    deeds = [load(desk, name) for name in (*RUN_BY_CLAUDE, *NOT_RUN_BY_CLAUDE, "inner", "team-command")]

    desk.talk([desk.call_of("team-loader")], deeds)
    assert ran(desk) == {*RUN_BY_CLAUDE, "commander"}

    # A fork does not add a tool in this version, even as an agent that has a shell.
    for name in FORKS:
        talk = desk.talk([desk.call_of("team-loader")], {"You are <loader>.": [load(desk, name)]})
        assert talk.running(f"Trap {name}.")[0].first.tools <= {"Read", "Skill"}


@pytest.mark.parametrize("place", ["project", "package"])
@each_of([CLAUDE_CODE])
def test_claude_code_runs_no_command_for_a_reader_that_we_let_through(desk, place):
    folder, start_of_name = write_traps(desk), "team-"
    if place == "package":
        installer, start_of_name = Installer(desk), "team-pair:"
        installer.type(*from_repository(installer, load_catalog(folder, HOSTS)).install)
    else:
        desk.export("--catalog", folder, *NOT_RUN_BY_CLAUDE, "skill:short", scope=place)
    written = {name for name, each in outcomes(desk, folder, "persona").items() if not isinstance(each, HeldBack)}
    assert written == {*NOT_RUN_BY_CLAUDE, "worker"}

    talk = desk.talk([desk.call_of(start_of_name + name) for name in NOT_RUN_BY_CLAUDE], [load(desk, "short")])

    for name in NOT_RUN_BY_CLAUDE:
        assert f"touch ran-{name}" in talk.running(f"You are <{name}>.")[0].first.text
    assert not ran(desk)


@each_of([*PI, OPENCODE, OPENCODE_2, GEMINI, COPILOT, CLINE, QWEN_CODE, KILO])
def test_the_other_hosts_give_a_reader_such_skills_as_text(desk):
    """Codex is left out, since it gets no read-only persona."""
    folder = write_traps(desk)
    names = (*TRAPS, "native")
    reader = persona_text("You are <reader>.", skills=", ".join(names), native="{copilot: {tools: [read, skill]}}")
    scope = "project" if desk.client is KILO else "global"  # it refuses a reader a global skill that has a command
    write_files(folder, {"test/reader.md": reader})
    desk.export("--catalog", folder, "reader", "workflow:command", scope=scope)
    deeds = [load(desk, name) for name in (*names, "inner", "team-command")]

    [child] = desk.talk([desk.call_of("team-reader")], deeds).children

    assert len(child.requests[-1].results) == len(deeds)
    assert all(f"Trap {name}." in child.requests[-1].text for name in names)
    assert all(request.tools == child.first.tools for request in child.requests)
    assert not ran(desk)


@each_of([PI[1], *OTHERS])
def test_a_command_named_review_starts_or_is_held_back_for_good_reason(desk):
    files = {"_commands/review.md": command_text("Our own review.", brings="")}
    folder = write_files(write_catalog(desk.home / "personas", {}, "prefixed: false\n"), files)
    is_held = isinstance(outcomes(desk, folder, "workflow")["review"], HeldBack)
    if is_held:
        write_files(desk.root("global"), {"skills/review/SKILL.md": skill_text("review", "Our own review.")})
    else:
        desk.export("--catalog", folder)

    sent = start(desk, "review").parent[-1].text

    assert is_held == (desk.host is COPILOT.host)
    assert ("Our own review." in sent) != is_held


@each_of([CLAUDE_CODE])
def test_a_skill_that_would_take_the_place_of_a_control_gets_a_notice(desk):
    files = {"_skills/compact/SKILL.md": skill_text("compact", "Our own compact.")}
    folder = write_files(write_catalog(desk.home / "personas", {}), files)
    desk.export("--catalog", folder, "skill:compact")

    assert "Our own compact." in start(desk, "compact").parent[0].text
    assert "has a `/compact` of its own" in outcomes(desk, folder, "skill")["compact"].notices[0]


@each_of([CODEX])
def test_codexs_own_skills_are_reserved(desk):
    desk.talk([])
    own = {path.parent.name for path in desk.root("global").glob("skills/.system/*/SKILL.md")}
    assert own == set(desk.host.workflow_files[0].reserved.split())


@pytest.mark.parametrize("below", ["", "team/agents/"], ids=["root", "sub-path"])
@each_of([SKILLS_CLI])
def test_the_skills_installer_takes_a_skill_from_a_built_site(desk, below):
    installer = Installer(desk)
    write_team(desk.home / "personas")
    build("--out", installer.web / below, cwd=desk.home)

    installer.type(f"skills add {WEB_URL}/{below} --yes --agent claude-code codex")

    assert snapshot(desk.project / ".agents/skills/house-style") == SKILL
    assert (desk.project / ".claude/skills/house-style/SKILL.md").read_bytes() == SKILL["SKILL.md"]


@each_of([CLAUDE_CODE])
def test_a_plugin_that_is_read_in_place_starts_each_agent_under_the_name_that_its_command_calls(desk):
    desk.export("--catalog", write_marketplace(desk.home / "acme"), "--pack", "api")

    def call_the_named(request):
        return [desk.call_of(re.search(r'subagent_type="(.+?)" on', request.text)[1])]

    talk = start(desk, "audit", calls=call_the_named)

    assert "Use nouns." in talk.running("Check the API.")[0].first.text
    assert "Ask the `scout` agent." in start(desk, "api:report").parent[0].text
