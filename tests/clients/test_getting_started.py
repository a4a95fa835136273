"""From a client that has no personas to a running workflow, by the commands of its guide alone."""

import html
import re
import shlex
import subprocess

import pytest

from persona_catalog.hosts.calls import Call
from tests.clients.desk import PARENT
from tests.clients.installers import WEB_URL, Installer
from tests.clients.launch import CLAUDE_CODE, PI
from tests.sites import build
from tests.support import COMMAND

pytestmark = pytest.mark.clients

NICOBAILON = next(client for client in PI if client.host_id == "pi-nicobailon")


def commands(page):
    """Those of the numbered steps, as a visitor without a script sees them."""
    steps = re.sub(r'<span data-in="global".*?</span>', "", page.partition('class="steps"')[2].partition("</ol>")[0])
    return [html.unescape(re.sub("<[^>]+>", "", each)) for each in re.findall(r"(?s)<pre.*?>(.*?)</pre>", steps)]


@pytest.mark.parametrize("way", ["own", "tool"])
@pytest.mark.parametrize("client", [CLAUDE_CODE, NICOBAILON], ids=lambda client: client.id)
def test_the_steps_end_in_a_running_workflow(desk, catalog, way):
    installer = Installer(desk)
    build("--out", installer.web / "crew", "--site-url", f"{WEB_URL}/crew/", cwd=desk.home)
    page = (installer.web / f"crew/pairing/{desk.host.id}/index.html").read_text()
    # The tests have the host and the tool already.
    _host, own, *others = commands(page)
    [export] = (each for each in others if each.startswith("persona-catalog export"))
    typed = others[others.index(export) + 1 :]
    if way == "own":
        installer.paste(own, "sh")
    else:  # with the address that a page opened from disk gives
        words = shlex.split(export.replace(WEB_URL, installer.web.as_uri()))[1:]
        subprocess.run([*COMMAND, *words], cwd=desk.project, env=desk.env, check=True)

    def calls_in(request):
        blocks = re.findall(r"^((?:Step|In that).+):\n\n```(\w+)\n((?s:.+?))\n```$", request.text, re.MULTILINE)
        return [Call(title, language, code, desk.host.delegation.tool) for title, language, code in blocks]

    talk = desk.talk(calls_in, prompt=f"{typed[0 if way == 'own' else -1]} {PARENT}")

    [scout], [planner] = (talk.running(catalog.personas[name].body) for name in ("scout", "planner"))
    assert scout.report in planner.first.text and planner.report in talk.parent[-1].text
