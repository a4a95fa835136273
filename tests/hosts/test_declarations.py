import os
import re
import shutil
import subprocess

import pytest

from persona_catalog.hosts import DEFAULT_HOST, HOSTS
from persona_catalog.hosts.declaration import FIELDS
from persona_catalog.library.grant import TOOLS
from tests.hosts.agents import keys_of
from tests.support import COMMAND, ROOT, write_catalog


def test_the_hosts_in_their_order():
    pi = ["pi-tintinweb", "pi-nicobailon", "pi-example", "pi-henyo", "pi-roles"]
    assert list(HOSTS) == [*pi, "opencode", "claude-code", "codex", "gemini", "copilot", "cursor"]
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
    ],
)
def test_python_and_the_shell_find_the_same_global_folder(host, env, expected):
    env = {"HOME": "/h", **env}
    shell = subprocess.check_output(["/bin/sh", "-c", f"printf %s {HOSTS[host].global_root_shell}"], env=env, text=True)
    assert str(HOSTS[host].global_root(env)) == shell == expected


def test_a_tilde_in_a_variable_is_the_home():
    assert str(HOSTS["pi-example"].global_root({"HOME": "/h", "PI_CODING_AGENT_DIR": "~/pi"})) == "/h/pi"


def test_the_manuals_example_adds_a_host_with_one_file(tmp_path, project):
    package = tmp_path / "source/persona_catalog"
    shutil.copytree(ROOT / "catalog/persona_catalog", package, ignore=shutil.ignore_patterns("__pycache__"))
    for shipped in ("personas", "templates"):
        shutil.copytree(ROOT / shipped, package / shipped, dirs_exist_ok=True)
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/adding-a-host.md").read_text(), re.DOTALL)[1]
    (package / "hosts/declared/acme.py").write_text(example)
    catalog = write_catalog(tmp_path / "catalog")

    for arguments in (["export", "--host", "acme"], ["build"]):
        subprocess.run(
            [*COMMAND, *arguments, "--catalog", catalog],
            env={**os.environ, "PYTHONPATH": str(package.parent)},
            check=True,
        )

    assert "tools: [view, search]" in (project / ".acme/agents/team-scout.md").read_text()
    assert (project / "site/bundles/acme/all.zip").exists()
    assert "Acme Code" in (project / "site/pairing/acme/index.html").read_text()
