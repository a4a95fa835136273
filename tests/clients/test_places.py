"""Files go where each client looks, and the copy that its guide names wins."""

from hashlib import sha256

import pytest

from persona_catalog.hosts.calls import single_call
from tests.clients.launch import COPILOT, GEMINI, OTHERS, PI, each_of
from tests.support import persona_text, write_catalog

pytestmark = pytest.mark.clients


def export_one(desk, scope):
    personas = {"work/hand": persona_text(f"You are the {scope} copy.", tools="write")}
    desk.export("--catalog", write_catalog(desk.temporary / scope, personas), scope=scope)


@each_of(PI + OTHERS)
def test_which_copy_wins(desk):
    export_one(desk, "global")
    export_one(desk, "project")
    if desk.client is GEMINI:
        digest = sha256((desk.root("project") / "agents/team-hand.md").read_bytes()).hexdigest()
        desk.add_to_home({".gemini/acknowledgments/agents.json": {"<project>": {"team-hand": digest}}})

    talk = desk.talk([single_call(desk.host, "team-hand", "Do your job.")])

    assert talk.running(f"You are the {'global' if desk.client is COPILOT else 'project'} copy.")


@pytest.mark.parametrize(
    ("client", "variable"),
    [(client, variable) for client in (PI[1], *OTHERS) for variable in client.host.variables],
    ids=lambda value: getattr(value, "id", value),
)
def test_a_variable_moves_the_global_folder_for_export_and_client_alike(desk, variable):
    usual = desk.root("global")
    desk.env[variable] = str(desk.home / "moved")
    desk.root("global").parent.mkdir(exist_ok=True)
    usual.rename(desk.root("global"))
    export_one(desk, "global")

    talk = desk.talk([single_call(desk.host, "team-hand", "Do your job.")])

    assert talk.running("You are the global copy.")
    assert not (usual / "agents").exists()
