import threading

import pytest

from classifier.errors import InputError
from crawler.options import seconds_in
from crawler.run import Run
from tests.support.crawling import crawl, health, query, results


def test_a_run_ends_when_its_time_is_up_and_the_next_goes_on(db, site, monkeypatch):
    is_asked, release = threading.Event(), threading.Event()

    def hanging(_):
        is_asked.set()
        release.wait(60)
        return health("/b")

    site.pages = {"/": health("/a"), "/a": hanging, "/b": health()}
    with monkeypatch.context() as patch:
        patch.setattr(Run, "is_out_of_time", property(lambda _: is_asked.is_set()))
        summary = crawl(db, site.url(), max_time=60)
    assert (summary.stop_reason, summary.pages, summary.queued) == ("time", 1, 1)
    assert query(db, "SELECT stop_reason FROM crawls") == [{"stop_reason": "time"}]
    release.set()
    assert crawl(db, site.url()).stop_reason == "finished" and len(results(db)) == 3


def test_the_time_is_up_during_a_long_delay(db, site):
    site.pages = {"/": health("/a"), "/a": health()}
    assert crawl(db, site.url(), delay=50, max_time=1).stop_reason == "time"
    assert "/a" not in site.paths


def test_a_time_is_read_as_people_type_it():
    assert list(map(seconds_in, ["90", "1.5s", "30 min", "1H30m", "2 days"])) == [
        90,
        1.5,
        1800,
        5400,
        172_800,
    ]
    with pytest.raises(InputError, match="30m"):
        seconds_in("1:30")
