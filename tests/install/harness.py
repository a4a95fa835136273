"""A small team catalog beside the working folder, and ways to run commands against it."""

import json
import os
import sys
import traceback
from pathlib import Path

from tests.support import persona_text, run, write_catalog, write_files

CATALOG = Path("../catalog")
AGENTS = Path(".pi/agents")
PROMPTS = Path(".pi/prompts")
MANIFEST = AGENTS / ".team-personas.json"
LOCK = AGENTS / ".team-personas.lock"
SCOUT = AGENTS / "team-scout.md"

PLACES = {"scout": "research", "critic": "review", "worker": "build"}
EXTRA = """\
packs:
  duo: {personas: [scout, worker], workflows: [go]}
  solo: {personas: [critic]}
workflows:
  go:
    steps:
      - {persona: scout, task: "Find {input}"}
      - {persona: worker, task: "Do {previous}"}
profiles:
  cheap: {agents: {scout: {model: local/small}}}
  armed: {pi_subagents: {agents: {scout: {tools: "read, grep, bash"}}}}
"""


def make_catalog(extra=EXTRA):
    personas = {f"{category}/{name}": persona_text() for name, category in PLACES.items()}
    return write_catalog(CATALOG, personas | {"build/worker": persona_text(tools="read, bash, edit, write")}, extra)


def revise(name, body="Report what you find.", **keys):
    write_files(CATALOG, {f"{PLACES[name]}/{name}.md": persona_text(body, **keys)})


def configure(data, path="../config.json"):
    """Write a config file, and return the option that names it."""
    write_files(Path(), {path: json.dumps(data)})
    return "--config", path


def team(*arguments, code=0):
    """Run a command on the team's catalog, and check its exit code."""
    result = run(*arguments, "--catalog", CATALOG)
    assert result.exit_code == code, result.output
    return result


def actions(*arguments, code=0):
    return {
        file["filename"]: file["action"] for file in json.loads(team(*arguments, "--json", code=code).stdout)["files"]
    }


def agents(*arguments, code=0):
    """`actions`, without the workflows' files."""
    return {name: action for name, action in actions(*arguments, code=code).items() if not name.startswith("team-go")}


def entries(path=MANIFEST):
    return {entry["filename"]: entry for entry in json.loads(path.read_bytes())["files"]} if path.exists() else {}


def forked(arguments, prepare):
    """Run a command in its own process, after `prepare()`. Returns its exit code (or minus a signal) and output."""
    reader, writer = os.pipe()
    if not (pid := os.fork()):
        code = 99
        try:
            prepare()
            result = run(*arguments, *([] if "sync" in arguments else ["--catalog", CATALOG]))
            os.write(writer, result.output.encode())
            code = result.exit_code
        except BaseException:
            os.write(writer, traceback.format_exc().encode())
        finally:
            os._exit(code)
    os.close(writer)
    with os.fdopen(reader) as output:
        text = output.read()
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), text


def before_each_write(react):
    """Call `react(path)` before this process creates, renames, removes or changes the mode of a file or folder."""
    busy = []

    def hook(event, arguments):
        creates = event == "open" and isinstance(arguments[0], str | Path) and arguments[2] & os.O_CREAT
        if not busy and (creates or event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod")):
            busy.append(True)
            try:
                react(str(arguments[0]))
            finally:
                busy.clear()

    sys.dont_write_bytecode = True
    sys.addaudithook(hook)


def want(*entries, **config):
    """Write the project's `install` key. An entry is for the team's catalog on Pi unless it says otherwise."""
    install = [{"catalog": CATALOG.as_posix(), "hosts": ["pi-tintinweb"]} | entry for entry in entries]
    Path("persona-catalog.json").write_text(json.dumps({"install": install, **config}, indent=1))
