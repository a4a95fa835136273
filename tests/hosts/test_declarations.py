import json
import os
import re
import shutil
import subprocess

import pytest

from persona_catalog.hosts import DEFAULT_HOST, HOSTS
from persona_catalog.hosts.declaration import FIELDS
from persona_catalog.library.grant import TOOLS
from tests.hosts.agents import keys_of
from tests.support import COMMAND, ROOT, write_catalog, write_files


def test_the_hosts_in_their_order():
    pi = ["pi-tintinweb", "pi-nicobailon", "pi-example", "pi-henyo", "pi-roles"]
    more = ["cline", "qwen-code", "kilo"]
    assert list(HOSTS) == [*pi, "opencode", "claude-code", "codex", "gemini", "copilot", "cursor", *more]
    assert DEFAULT_HOST in HOSTS


@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
def test_each_tested_version_is_one_that_the_tests_install(host):
    pins = re.findall(r"@(\d[\d.]+)", (ROOT / "tests/clients/install").read_text())
    assert set(host.tested) <= set(pins)
    assert set(host.tools.names) <= set(TOOLS)


@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
def test_a_file_has_the_keys_that_the_matrix_shows(host):
    model = f"{host.vendor.providers[0] if host.vendor else 'any'}/model"
    grant = "bash write" if host.tools.enforces == "nothing" else "read"
    keys = keys_of(host.id, grant, model=model, thinking="low", max_turns=3, skills=("one",))
    assert set(host.keys) <= set(FIELDS)
    assert set(host.keys.values()) <= set(keys)
    assert set(keys).isdisjoint({*FIELDS, "temperature", "top_p"} - set(host.keys.values()))


@pytest.mark.parametrize(
    ("host", "env", "expected"),
    [
        ("pi-example", {}, "/h/.pi/agent"),
        ("pi-example", {"PI_CODING_AGENT_DIR": ""}, "/h/.pi/agent"),
        ("pi-tintinweb", {"PI_CODING_AGENT_DIR": "/a b"}, "/a b"),
        ("opencode", {}, "/h/.config/opencode"),
        ("opencode", {"XDG_CONFIG_HOME": "/x"}, "/x/opencode"),
        ("opencode", {"XDG_CONFIG_HOME": "/x", "OPENCODE_CONFIG_DIR": "/o"}, "/o"),
        ("claude-code", {"CLAUDE_CONFIG_DIR": "/c"}, "/c"),
        ("codex", {"CODEX_HOME": "/c"}, "/c"),
        ("gemini", {}, "/h/.gemini"),
        ("gemini", {"GEMINI_CLI_HOME": "/g"}, "/g/.gemini"),
        ("copilot", {}, "/h/.copilot"),
        ("copilot", {"COPILOT_HOME": "/c"}, "/c"),
        ("cursor", {}, "/h/.cursor"),
        ("cline", {"CLINE_DIR": "/c"}, "/c"),
        ("qwen-code", {}, "/h/.qwen"),
        ("kilo", {"XDG_CONFIG_HOME": "/x"}, "/x/kilo"),
    ],
)
def test_python_and_the_shell_find_the_same_global_folder(host, env, expected):
    env = {"HOME": "/h", **env}
    shell = subprocess.check_output(["/bin/sh", "-c", f"printf %s {HOSTS[host].global_root_shell}"], env=env, text=True)
    assert str(HOSTS[host].global_root(env)) == shell == expected


def test_a_tilde_in_a_variable_is_the_home():
    assert str(HOSTS["pi-example"].global_root({"HOME": "/h", "PI_CODING_AGENT_DIR": "~/pi"})) == "/h/pi"


def manuals_example():
    return re.search(r"```python\n(.*?)```", (ROOT / "docs/adding-a-host.md").read_text(), re.DOTALL)[1]


def with_hosts(tmp_path, **declarations):
    """A function that runs a command of a copy of the package that also has these hosts, and returns its output."""
    package = tmp_path / "source/persona_catalog"
    shutil.copytree(ROOT / "catalog/persona_catalog", package, ignore=shutil.ignore_patterns("__pycache__"))
    for shipped in ("personas", "templates"):
        shutil.copytree(ROOT / shipped, package / shipped, dirs_exist_ok=True)
    write_files(package / "hosts/declared", {f"{name}.py": text for name, text in declarations.items()})
    env = {**os.environ, "PYTHONPATH": str(package.parent)}
    return lambda *arguments: subprocess.check_output([*COMMAND, *arguments], env=env, text=True)


def test_the_manuals_example_adds_a_host_with_one_file(tmp_path, project):
    run = with_hosts(tmp_path, acme=manuals_example())
    catalog = write_catalog(tmp_path / "catalog")

    run("export", "--host", "acme", "--catalog", catalog)
    run("build", "--catalog", catalog)

    assert "tools: [view, search]" in (project / ".acme/agents/team-scout.md").read_text()
    assert (project / "site/bundles/acme/all.zip").exists()
    assert "Acme Code" in (project / "site/pairing/acme/index.html").read_text()


LOOKALIKES = {
    "fork": """
from dataclasses import replace
from persona_catalog.hosts.declaration import GlobalFolder
from persona_catalog.hosts.declared.opencode import HOST as LIKE
files = LIKE.agent_files._replace(config=LIKE.agent_files.config._replace(names=("fork.json",)))
HOST = replace(LIKE, id="fork", rank=99, project_root=".fork", global_folder=GlobalFolder(".fork"), agent_files=files)
""",
    "roles": """
from dataclasses import replace
from persona_catalog.hosts.declaration import GlobalFolder, Habits
from persona_catalog.hosts.declared.codex import HOST as LIKE
HOST = replace(LIKE, id="roles", rank=99, project_root=".roles", global_folder=GlobalFolder(".roles"), habits=Habits())
""",
}


@pytest.mark.parametrize("source", ["kit", "kit.zip"])
def test_a_declaration_is_enough_to_read_a_hosts_agents(tmp_path, project, source):
    example = manuals_example().replace("dialect=YAML,", 'dialect=YAML, suffix=".yml",')
    run = with_hosts(tmp_path, acme=example, **LOOKALIKES)
    entries = {"plain": {"description": "A."}, "inline": {"description": "B.", "prompt": "{file:texts/b.txt}"}}
    files = {
        "fork.json": json.dumps({"permission": {"bash": "deny", "edit": "deny"}, "agent": entries}),
        "texts/b.txt": "Look.",
        ".fork/agents/plain.md": "Look.",
        ".roles/config.toml": '[agents.role]\ndescription = "C."\nconfig_file = "one.toml"',
        ".roles/one.toml": 'developer_instructions = "Look."\nsandbox_mode = "read-only"',
        ".acme/agents/viewer.yml": "---\nname: viewer\ndescription: D.\ntools: [view]\n---\nLook.",
        ".claude/agents/other.yml": "---\nname: other\ndescription: E.\n---\nLook.",
        "action.yml": "---\nname: action\ndescription: F.\n",
    }
    shutil.make_archive("kit", "zip", write_files(project / "kit", files))

    rows = json.loads(run("import", source, "--json"))["files"]
    hosts = {row["name"]: row["host"] for row in rows if row["outcome"] != "skipped"}
    assert hosts == {"plain": "fork", "inline": "fork", "role": "roles", "viewer": "acme"}
    run("export", "--catalog", source, "--host", "claude-code")
    exported = {file.stem: file.read_text() for file in (project / ".claude/agents").glob("*.md")}
    assert exported.keys() == hosts.keys()
    assert all("\nreadonly: true\n" in text for text in exported.values())
