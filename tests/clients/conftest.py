import subprocess

import pytest

from persona_catalog.hosts import HOSTS
from persona_catalog.library.catalog import BUNDLED
from tests.clients.desk import Desk
from tests.clients.launch import INSTALLED
from tests.support import COMMAND, load_catalog


@pytest.fixture(scope="session")
def catalog():
    return load_catalog(BUNDLED, HOSTS)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The bundled catalog, built by the real command."""
    folder = tmp_path_factory.mktemp("build")
    subprocess.run([*COMMAND, "build", "--out", "site"], cwd=folder, env={"HOME": str(folder)}, check=True)
    return folder / "site"


@pytest.fixture
def desk(client, tmp_path):
    assert (INSTALLED / "copilot/pins").exists(), f"no clients in {INSTALLED}: run tests/clients/install"
    return Desk(client, tmp_path)
