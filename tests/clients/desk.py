"""One user's home and project, and a conversation in which the parent and its children follow a script."""

import json
import re
import subprocess
import zipfile
from dataclasses import dataclass, field
from threading import Barrier, Lock

from persona_catalog.compile.build import compile_catalog
from persona_catalog.compile.model import Item, Target
from persona_catalog.config.files import load_config
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.calls import Call, single_call
from tests.clients.launch import CLINE, INSTALLED, OPENCODE_2
from tests.clients.sandbox import run_enclosed
from tests.clients.wire import Reply
from tests.support import COMMAND, load_catalog, persona_text, write_catalog, write_files

PARENT = "Coordinate-the-work"
REQUEST = 'add a "health" check for $1'
PROJECT_RULE = "Indent with seven spaces."
_REPORT = re.compile(r"report-\d+-end")


@dataclass
class Child:
    """The requests of one run of an agent."""

    report: str
    requests: list = field(default_factory=list)

    @property
    def first(self):
        return self.requests[0]


class Conversation:
    """The model. The parent makes `calls` as a guide says to, and each child does `deeds`, then reports.

    `calls` may be a function that reads them from the parent's request; so may an item of it.
    `deeds` may be a dict, by a part of each child's prompt.
    """

    def __init__(self, calls, deeds, at_once):
        self.calls, self.deeds = [calls] if callable(calls) else list(calls), deeds
        self.parent, self.children, self.output = [], [], ""
        self._reports, self._seen, self._step = {}, set(), 0
        self._lock, self.gathering = Lock(), Barrier(at_once, timeout=60)

    def __call__(self, request):
        if PARENT not in request.text:
            self.gathering.wait()
        with self._lock:
            if PARENT not in request.text:
                return self._as_child(request)
            if not request.tools:  # a client asking for a title
                return Reply("Work")
            while self.calls and callable(self.calls[0]):
                self.calls[:1] = self.calls[0](request)
            self.parent.append(request)
            return self._as_parent(request)

    def _as_child(self, request):
        if not request.results:
            self.children.append(Child(f"report-{len(self.children)}-end"))
        child = self.children[-1]  # only a child that runs alone is given deeds
        child.requests.append(request)
        deeds = self.deeds
        if isinstance(deeds, dict):
            deeds = next((own for prompt, own in deeds.items() if prompt in request.text), ())
        deeds = deeds[len(request.results) :]
        return Reply(calls=deeds[:1]) if deeds else Reply(child.report)

    def _as_parent(self, request):
        fresh = set(_REPORT.findall(request.text)) - self._seen
        self._seen |= fresh
        self._reports.setdefault(self._step, []).extend(sorted(fresh))
        if "wait_agent" in request.tools and len(self._seen) < sum("task_name" in result for result in request.results):
            return Reply(calls=[("wait_agent", {"timeout_ms": 10_000})])  # Codex's children run in the background
        if not self.calls:
            return Reply("Done.")
        call, text = self.calls.pop(0), ""
        self._step = int((re.findall(r"(?:Step|to) (\d+)", call.title) or [0])[-1])
        if call.language == "js":
            text, call = f"```js\n{call.code}\n```", self.calls.pop(0)
        arguments = json.loads(re.sub(r"\{input\}|\{output of step (\d+)\}", self._fill, call.code))
        each = arguments if isinstance(arguments, list) else [arguments]
        if call.tool == CLINE.host.delegation.tool:  # each agent's own tool, with its arguments
            return Reply(text, [pair for one in each for pair in one.items()])
        return Reply(text, [(call.tool, one) for one in each])

    def _fill(self, placeholder):
        return " ".join(self._reports[int(placeholder[1])]) if placeholder[1] else json.dumps(REQUEST)[1:-1]

    def running(self, prompt):
        """The children whose first request holds all of `prompt`."""
        found = [child for child in self.children if prompt in child.first.text]
        results = self.parent[-1].results[-3:] if self.parent else "no request"
        assert found, f"no child ran {prompt[:60]!r}\nresults: {results}\noutput: {self.output[-2000:]}"
        return found


class Desk:
    def __init__(self, client, folder):
        self.client, self.host = client, client.host
        self.home, self.project, self.temporary = (folder / name for name in ("home", "project", "tmp"))
        self.temporary.mkdir()
        write_files(self.project, {"AGENTS.md": PROJECT_RULE})
        subprocess.run(["git", "init", "--quiet", self.project], check=True)
        self.add_to_home(client.files)
        self.env = {"HOME": str(self.home), "TMPDIR": str(self.temporary), "LANG": "C.UTF-8", "DO_NOT_TRACK": "1"}
        self.env |= {"PATH": f"{INSTALLED}/bin:/usr/bin:/bin", **client.env}

    def add_to_home(self, files):
        for path, content in files.items():
            text = content if isinstance(content, str) else json.dumps(content)
            write_files(
                self.home, {path: text.replace("<home>", str(self.home)).replace("<project>", str(self.project))}
            )

    def root(self, scope):
        return self.host.global_root(self.env) if scope == "global" else self.project / self.host.project_root

    def unzip(self, site, bundle="all", scope="global"):
        with zipfile.ZipFile(site / "bundles" / self.host.id / f"{bundle}.zip") as archive:
            archive.extractall(self.root(scope))
            return archive.namelist()

    def export(self, *arguments, config=None, scope="global"):
        """Run the real command as this user."""
        if config:
            self.add_to_home({"config.json": config})
            arguments = (*arguments, "--config", self.home / "config.json")
        command = [*COMMAND, "export", "--host", self.host.id, "--scope", scope, *arguments]
        done = subprocess.run(command, cwd=self.project, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def call(self, *names, deeds=()):
        """Have the parent call these bundled personas, one after another."""
        return self.talk([single_call(self.host, f"crew-{name}", "Do your job.") for name in names], deeds)

    def compile(self, personas, settings=None, extra=""):
        """Install personas, given by name as their keys, with the user's `settings` for each. Returns their fates."""
        texts = {f"test/{name}": persona_text(f"You are <{name}>.", **keys) for name, keys in personas.items()}
        catalog = load_catalog(write_catalog(self.temporary / "catalog", texts, extra), HOSTS)
        self.add_to_home({"config.json": {"agents": settings or {}}})
        config = load_config([(self.home / "config.json", True)], catalog, catalog.prefix, HOSTS)
        build = compile_catalog(catalog, Target(self.host, config=config))
        write_files(self.root("global"), {file.path: file.content for file in build.files()})
        return build.results_of("persona")

    def spawn(self, files, **deeds):
        """Run each agent that `compile` wrote, all in one conversation. Returns the children by name."""
        files = [file for file in files.values() if isinstance(file, Item)]
        calls = [self.call_of(file.call) for file in files]
        self.talked = self.talk(calls, {f"You are <{name}>.": own for name, own in deeds.items()})
        return {file.name: self.talked.running(f"You are <{file.name}>.")[0] for file in files}

    def call_of(self, agent):
        """The parent's call of an agent."""
        call = single_call(self.host, agent, "Do your job.")
        if self.client.id == OPENCODE_2.id:
            return Call("", "json", call.code.replace("subagent_type", "agent"), "subagent")
        return call

    def use(self, tool):
        """Have the parent call a tool that takes no arguments."""
        return self.talk([Call("", "json", "{}", tool)])

    def promised(self, file):
        """The tools that a persona's page lists, less those that it says this kind of run lacks, and whole servers."""
        assert set(self.client.absent) <= set(self.host.tools.conditional)
        return {tool for tool in file.host_tools if not tool.endswith("*")} - set(self.client.absent)

    def talk(self, calls, deeds=(), prompt=f"{PARENT} now", at_once=1):
        """No child is answered until `at_once` of them are waiting. Cline refuses a `prompt` of one word."""
        conversation = Conversation(calls, deeds, at_once)
        conversation.output = run_enclosed([*self.client.command, prompt], self.env, self.project, conversation)
        assert not conversation.gathering.broken, "the children did not run at the same time"
        return conversation
