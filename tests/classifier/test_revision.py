"""Sketches, and the revision that is made from them."""

import random
import string

import numpy as np
import pytest

from classifier.html.parsing import parse_html
from classifier.page import Link, Page
from classifier.topic import build_topic
from classifier.topic.revision import Revision, Sample, most_instructive
from classifier.topic.sketch import key_of, sketch_page, unpack
from storage.personal.models import open_model
from tests.support.handbook import chapter, handbook

PAGES = {path: parse_html(markup, f"http://book.test{path}") for path, markup in handbook().items()}
SEED = list(PAGES).index(chapter("Geometry")[0])


@pytest.fixture(scope="module")
def topic():
    return build_topic(open_model(), examples=[list(PAGES.values())[SEED]])


@pytest.fixture(scope="module")
def sketches(topic):
    return [sketch(topic, page) for page in PAGES.values()]


def sketch(topic, page):
    profile = topic.profile_of(page)
    return sketch_page(page, profile, topic.match(page, profile, topic.model.classify_page(page)))


def test_a_page_is_judged_alike_alone_and_among_others(topic, sketches):
    revision = Revision(topic, Sample(sketches, [SEED], {3: True, 40: False}))
    alone = [revision.relevance(unpack([each]))[0] for each in sketches]
    assert alone == pytest.approx(revision.relevance(unpack(sketches)), abs=2e-3)


def test_with_few_pages_the_stated_topic_decides(topic, sketches):
    pages = unpack(sketches)
    revision = Revision(topic, Sample(sketches[SEED : SEED + 5], [0]))
    assert revision.relevance(pages) == pytest.approx(pages.stated_relevance, abs=1e-3)


@pytest.mark.parametrize("way", ["marks", "unlike", "unlike with no site"])
def test_unwanted_pages_alone_do_not_turn_every_page_down(way):
    places = {path: place for place, path in enumerate(PAGES)}
    wanted, unwanted = chapter("Replication"), chapter("Authentication")[:6]
    unlike = [] if way == "marks" else [PAGES[path] for path in unwanted]
    topic = build_topic(open_model(), about="replication, standby servers, passwords", unlike=unlike)
    sketches = [sketch(topic, page) for page in PAGES.values()]
    marks = {places[path]: False for path in unwanted if way == "marks"}
    sample = Sample([] if way == "unlike with no site" else sketches, (), marks)
    relevance = dict(zip(PAGES, Revision(topic, sample).relevance(unpack(sketches)), strict=True))
    assert max(map(relevance.get, chapter("Authentication"))) < 0.5
    assert sum(relevance[path] >= 0.5 for path in wanted) >= 9


def test_the_pages_to_ask_about_are_near_the_line_and_differ(sketches):
    relevances = [0.99] * len(sketches)
    relevances[5], relevances[50] = 0.45, 0.6
    assert most_instructive(unpack([*sketches, sketches[5]]), [*relevances, 0.46], 0.5, 2) == [
        len(sketches),
        50,
    ]


@pytest.mark.parametrize("seed", range(5))
def test_any_pages_give_relevances_from_0_to_1(topic, seed):
    chance = random.Random(seed)

    def words(most):
        letters = chance.choice([string.ascii_lowercase, "0123456789.", "ёжик猫\ud800%/?"])
        return " ".join("".join(chance.choices(letters, k=4)) for _ in range(chance.randint(0, most)))

    urls = [f"http://a.test/{n}{words(2)}" for n in range(chance.randint(7, 30))]
    pages = [
        Page(
            url=url,
            title=words(3),
            text=words(chance.choice([0, 60])),
        ).with_links([Link(other, words(2)) for other in chance.sample(urls, chance.choice([0, 5]))])
        for url in urls
    ]
    sketches = [sketch(topic, page) for page in pages]
    revision = Revision(topic, Sample(sketches, [0], {1: bool(seed % 2)}))
    relevances = revision.relevance(unpack(sketches))
    assert unpack(sketches).keys.tolist() == list(map(key_of, urls))
    assert ((relevances >= 0) & (relevances <= 1)).all()
    assert np.isfinite(revision.link_logits([(url, words(2)) for url in urls], np.zeros(len(urls)))).all()
