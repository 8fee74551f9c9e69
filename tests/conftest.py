import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.postgresql import PASSWORD, Cluster

settings.register_profile("seeded", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    """The folder of outside corpora, which is no part of the project."""
    folder = os.environ.get("SKIMHOUND_DATA")
    if not folder:
        pytest.skip("set SKIMHOUND_DATA to the folder of corpora to run this check")
    return Path(folder)


@pytest.fixture(scope="session")
def postgresql_cluster():
    """Each test process has its own, so a test may restart it."""
    with Cluster() as cluster:
        yield cluster


@pytest.fixture
def postgresql_url(postgresql_cluster):
    """An empty database. The URL holds the password."""
    return postgresql_cluster.create_database()


@pytest.fixture
def db(request, tmp_path, monkeypatch):
    """Where to make a store. To look for faults, SKIMHOUND_TEST_POSTGRESQL=1 puts it on PostgreSQL."""
    if os.environ.get("SKIMHOUND_TEST_POSTGRESQL"):
        monkeypatch.setenv("PGPASSWORD", PASSWORD)  # For the commands that a crawl suggests.
        return request.getfixturevalue("postgresql_url")
    return tmp_path / "store.db"


@pytest.fixture(autouse=True)
def isolated_user(monkeypatch, tmp_path_factory):
    """Keep tests away from the store and the data folder of whoever runs them."""
    monkeypatch.delenv("SKIMHOUND_DB", raising=False)
    monkeypatch.setenv("SKIMHOUND_HOME", str(tmp_path_factory.mktemp("home")))
