import compileall
import os
import re
from pathlib import Path

import certifi
import pytest
from hypothesis import settings

from crawler.workers.tuning import collect_rarely, keep_numpy_to_one_thread
from tests.support.postgresql import PASSWORD, Cluster

settings.register_profile("seeded", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    keep_numpy_to_one_thread()
    collect_rarely()
    if not hasattr(config, "workerinput"):
        # Under PYTHONDONTWRITEBYTECODE, every child process would compile all that it imports.
        for package in ("skimhound", "extension", "crawler", "storage", "classifier"):
            compileall.compile_dir(config.rootpath / package, quiet=2)


@pytest.fixture(scope="session", autouse=True)
def one_trusted_authority(tmp_path_factory):
    """No test needs the system's, which take a child process a tenth of its start to load."""
    file = tmp_path_factory.mktemp("roots") / "roots.pem"
    file.write_text(re.search(r"(?s)-----BEGIN.+?END CERTIFICATE-----\n", certifi.contents())[0], "ascii")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SSL_CERT_FILE", str(file))
        yield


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
