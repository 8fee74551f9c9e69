import pytest

from crawler.hosts import backoff, outages
from crawler.messages import Pace
from tests.support.site import Site


@pytest.fixture
def site():
    with Site() as served:
        yield served


@pytest.fixture
def short_waits(monkeypatch):
    """After a failure the crawl waits tenths of a second, where it would wait seconds."""
    back_off = Pace.back_off
    monkeypatch.setattr(Pace, "back_off", lambda pace, failures: back_off(pace, failures) / 5)
    monkeypatch.setattr(backoff, "FIRST_PAUSE_SECONDS", 0.1)
    monkeypatch.setattr(outages, "WAITS", (0.1,))
