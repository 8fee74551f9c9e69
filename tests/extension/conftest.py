import pytest

from tests.support.health_site import health_pages
from tests.support.server import running_server
from tests.support.site import Site


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture
def site():
    with Site(health_pages()) as running:
        yield running
