"""The fitter of the topics' weights, on made-up sites."""

import json

import numpy as np

from benchmarks.finds.sites import Site
from benchmarks.finds.tasks import Task
from classifier.topic.weights import Weights, load_weights
from tests.support.handbook import CHAPTERS, chapter, handbook
from tools.fit_topics import crawls, networks

PAGES = handbook()


class Book(Site):
    def page(self, path, opaque=False):
        return PAGES[path].encode() if path in self.paths else None


def test_recorded_crawls_give_weights_that_tell_a_chapter_from_the_rest(monkeypatch):
    monkeypatch.setattr(crawls, "WAYS", ("seeds",))
    monkeypatch.setattr(networks, "_EPOCHS", 150)
    tasks = []
    for number, title in enumerate(CHAPTERS):
        wanted, is_whole = tuple(chapter(title)), number >= 4
        package = None if number in (1, 2) else f"book{number}"
        site = Book(title, wanted if is_whole else tuple(PAGES), package, is_part=is_whole)
        tasks.append(
            Task(site, title, "en", title, "/", wanted[::4], frozenset(wanted), frozenset(), is_whole)
        )
    records = [record for task in tasks for record in crawls.crawl_site([task], number=0)]
    fitted = networks.fit(records, dict(load_weights().linear), with_marks=True)
    weights = Weights.from_dict(json.loads(json.dumps(fitted)))
    assert [each.inputs for each in weights.pages] == [each.inputs for each in load_weights().pages]
    case = networks.whole_crawls(records)[0]
    revision = case.revision(weights)
    logits, is_wanted = revision.prior(revision.site.sample), case.record.labels == 1
    assert np.median(logits[is_wanted]) > 0 > np.median(logits[~is_wanted])
