import pytest

from tests.support.site import Site


@pytest.fixture
def db(tmp_path):
    return tmp_path / "store.db"


@pytest.fixture
def site():
    with Site() as served:
        yield served
