import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    """The folder of outside corpora, which is no part of the project."""
    folder = os.environ.get("SKIMHOUND_DATA")
    if not folder:
        pytest.skip("set SKIMHOUND_DATA to the folder of corpora to run this check")
    return Path(folder)


@pytest.fixture(autouse=True)
def isolated_user(monkeypatch, tmp_path_factory):
    """Keep tests away from the store and the data folder of whoever runs them."""
    monkeypatch.delenv("SKIMHOUND_DB", raising=False)
    monkeypatch.setenv("SKIMHOUND_HOME", str(tmp_path_factory.mktemp("home")))
