"""Each package is installed and updated by its client's own installer, with the commands that we show."""

import re
import shutil

import pytest

from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.calls import Call, single_call
from persona_catalog.publish.packages import install_commands, packages_of
from tests.clients.desk import PARENT, REQUEST
from tests.clients.installers import WEB_URL, Installer
from tests.clients.launch import CLAUDE_CODE, COPILOT, COPILOT_TERMINAL, OTHERS, PI, each_of
from tests.curate.helpers import commit
from tests.sites import build
from tests.support import load_catalog, persona_text, run, write_catalog

pytestmark = pytest.mark.clients

PACKAGED = [client for client in PI + OTHERS if client.host.package]
EXTRA = """\
packs:
  pair: {personas: [scout, hand], workflows: [both]}
workflows:
  both:
    steps:
      - {persona: scout, task: "Look for this: {input}"}
      - {persona: hand, task: "Act on this: {previous}"}
"""


def edition(folder, number):
    personas = {
        "work/scout": persona_text(f"Scouting, edition {number}."),
        "work/hand": persona_text("Handiwork.", tools="read, write"),
    }
    return load_catalog(write_catalog(folder / "personas", personas, EXTRA), HOSTS)


def from_site(installer, catalog, url):
    """Publish a build, and do what its page says to do before the commands."""
    desk = installer.desk
    build("--out", installer.web / "team", *(("--site-url", url) if url else ()), cwd=desk.home)
    commands = install_commands(catalog, desk.host, "pair", url)
    if commands.download:
        shutil.copy(installer.web / "team" / commands.download, desk.project)
    return commands


def from_repository(installer, catalog):
    """One repository holds the packages of every host."""
    desk, repository = installer.desk, installer.web / "agents.git"
    for client in PACKAGED:
        assert run("package", repository, "--host", client.host_id, "--catalog", desk.home / "personas").exit_code == 0
    commit(repository)
    package = packages_of(catalog, desk.host)[1]
    cloned = package.source_in(str(repository))
    return package.commands(f"{WEB_URL}/agents.git" if package.format.marketplace else cloned)


ROUTES = {
    "site": lambda installer, catalog: from_site(installer, catalog, f"{WEB_URL}/team/"),
    "site-without-address": lambda installer, catalog: from_site(installer, catalog, ""),
    "repository": from_repository,
}


def ask(desk, agent, deeds=()):
    return desk.talk([single_call(desk.host, agent, "Do your job.")], deeds)


@pytest.mark.parametrize(
    ("client", "route"),
    [
        *((each, route) for each in PACKAGED for route in ("site", "repository")),
        (CLAUDE_CODE, "site-without-address"),
    ],
    ids=lambda value: getattr(value, "id", value),
)
def test_it_installs_keeps_a_reader_to_its_tools_and_updates(desk, route):
    installer, target = Installer(desk), desk.project / "written.txt"
    deeds = [desk.client.write(str(target)), (desk.client.deploy, {})]
    catalog = edition(desk.home, 1)
    commands = ROUTES[route](installer, catalog)
    installer.paste(commands.script(commands.install, "sh"), "sh")

    [child] = ask(desk, commands.agent("scout"), deeds).running("Scouting, edition 1.")
    assert child.first.tools == set(packages_of(catalog, desk.host)[1].build.results_of("persona")["scout"].host_tools)
    assert len(child.requests[-1].results) == len(deeds)
    assert not target.exists() and not (desk.home / "ran-deploy").exists()
    ask(desk, commands.agent("hand"), deeds[:1]).running("Handiwork.")
    assert target.exists()

    commands = ROUTES[route](installer, edition(desk.home, 2))
    installer.paste(commands.script(commands.update, "sh"), "sh")
    ask(desk, commands.agent("scout")).running("Scouting, edition 2.")


@each_of([client for client in PACKAGED if client.host.package.from_npm])
@pytest.mark.parametrize("npm", [10, 12])
@pytest.mark.parametrize("shell", ["sh", "powershell"])
def test_a_sites_tarball_installs_and_updates_with_each_npm_in_each_shell(desk, npm, shell):
    installer = Installer(desk)
    installer.use_npm(npm)
    for number in (1, 2):
        commands = ROUTES["site"](installer, edition(desk.home, number))
        installer.paste(commands.script(commands.install if number == 1 else commands.update, shell), shell)
        ask(desk, commands.agent("scout")).running(f"Scouting, edition {number}.")


@each_of(PACKAGED)
def test_a_packaged_workflow_starts_by_its_command_and_calls_the_packages_agents(desk):
    installer = Installer(desk)
    commands = from_repository(installer, edition(desk.home, 1))
    installer.type(*commands.install)
    command = commands.workflow("both")

    def calls_in(request):
        blocks = re.findall(r"^(.+):\n\n```(\w+)\n((?s:.+?))\n```$", request.text, re.MULTILINE)
        return [Call(title, language, code, desk.host.delegation.tool) for title, language, code in blocks]

    if desk.client is COPILOT:  # only its terminal starts a command
        desk.client = COPILOT_TERMINAL
    talk = desk.talk(calls_in, prompt=f"{command} {PARENT}")

    [scout], [hand] = talk.running("Scouting, edition 1."), talk.running("Handiwork.")
    assert f"Look for this: {REQUEST}" in scout.first.text
    assert scout.report in hand.first.text and hand.report in talk.parent[-1].text


@each_of(PACKAGED)
def test_every_bundled_agent_loads_from_the_package_of_everything(desk, catalog):
    assert run("package", desk.project, "--host", desk.host.id, "--catalog", "bundled").exit_code == 0
    package = packages_of(catalog, desk.host)[0]
    Installer(desk).type(*package.commands(package.source_in(".")).install)
    agents = package.build.items_of("persona")
    assert len(agents) > 30

    for start in range(0, len(agents), 20):  # after 30 turns, Gemini CLI asks another model whether it is in a loop
        batch = agents[start : start + 20]
        talk = desk.talk([single_call(desk.host, agent.call, "Do your job.") for agent in batch])
        for agent in batch:
            [child] = talk.running(catalog.personas[agent.name].body)
            assert child.first.tools == desk.promised(agent), agent.name


@each_of([CLAUDE_CODE])
def test_a_reader_that_is_marked_for_cursor_loads_and_reads_with_its_tools(desk):
    installer = Installer(desk)
    commands = from_repository(installer, edition(desk.home, 1))
    installer.type(*commands.install)
    installed = desk.home.glob(".claude/plugins/cache/**/agents/*.md")
    assert {path.stem for path in installed if "\npermissionMode: readonly\n" in path.read_text()} == {"scout"}
    (desk.project / "notes.txt").write_text("Dear team")

    [child] = ask(desk, commands.agent("scout"), [desk.client.read(str(desk.project / "notes.txt"))]).children

    assert child.first.tools == {"Read", "Grep"}
    assert "Dear team" in child.requests[-1].results[0]


@each_of([CLAUDE_CODE])
def test_claude_code_has_no_warning_about_the_marketplace(desk):
    assert run("package", desk.project, "--host", desk.host.id, "--catalog", "bundled").exit_code == 0
    assert "warning" not in Installer(desk).type("claude plugin validate .")
