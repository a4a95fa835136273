import pytest

from tests.install.harness import make_catalog


@pytest.fixture(autouse=True)
def catalog(project):
    return make_catalog()
