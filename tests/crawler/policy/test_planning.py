import pytest

from classifier.errors import InputError
from classifier.page import Page
from crawler.policy.events import FormTopic, PlantSeeds, Replan
from crawler.policy.planning import form_topic, plant_seeds, replan
from crawler.policy.refreshing import choose_revisits
from storage.crawl.changes import Visited
from tests.crawler.policy.cases import analysed, context, decide, facts, raised, row, states, url
from tests.support.crawling import health

SEED = row(1, "done", is_seed=True)


def formed(follow="on-topic", **known):
    given = context(follow=follow)._replace(topic=None, awaits_topic=True)
    return decide(form_topic, [FormTopic()], facts(SEED, **known), given)


def test_a_new_seed_is_queued_or_recalled_if_it_is_stored():
    ids = {url(row_id): row_id for row_id in (1, 2, 3)}
    decision = decide(plant_seeds, [PlantSeeds(list(ids))], facts(SEED, row(2), row(3, "done"), ids=ids))
    assert (states(decision), raised(decision)) == ({2: "queued", 3: "done"}, [("Recall", 3)])
    assert all(each.is_seed and each.wanted for each in decision.rows.values())


def test_the_seeds_are_expanded_again_only_under_other_rules():
    rules = decide(replan, [Replan()], facts(SEED)).changes.planned_under
    known = facts(SEED, planned_under=rules)
    assert raised(decide(replan, [Replan()], known, context(max_pages=5, delay=3))) == []
    assert raised(decide(replan, [Replan()], known, context(tunnel=1))) == [("Recall", 1)]
    moved = facts(SEED._replace(redirect_url="http://other.test/"), planned_under=rules)
    assert raised(decide(replan, [Replan()], moved)) == [("Recall", 1)]


def test_the_topic_is_formed_once_from_the_seeds_pages():
    assert formed().context.awaits_topic
    first = formed(pages={1: analysed(1, health()).page})
    later = formed(stored_topic=first.changes.topic)
    assert (first.context.awaits_topic, raised(first)) == (False, [("Recall", 1)])
    assert (later.context.topic.to_dict(), later.changes.topic) == (first.context.topic.to_dict(), None)


def test_seeds_with_no_words_give_no_topic_which_only_a_crawl_of_everything_can_do_without():
    with pytest.raises(InputError, match="The seeds give no topic"):
        formed(pages={1: Page()})
    given = formed("all", pages={1: Page()}).context
    assert (given.topic, given.awaits_topic) == (None, False)


@pytest.mark.parametrize(("all_pages", "order"), [(False, [6, 5, 2, 3, 4]), (True, [6, 5, 2, 3, 1, 4])])
def test_a_refresh_takes_seeds_then_hubs_then_finds_with_the_longest_unvisited_first(all_pages, order):
    dull = Visited(1, False, True, True, 200, None, on_topic=False, is_listing=False, is_find=False)
    find = dull._replace(on_topic=True, is_find=True)
    failed, hub = dull._replace(id=4, status=503, on_topic=None), dull._replace(id=5)
    visited = [dull, find._replace(id=2), find._replace(id=3), failed, hub, dull._replace(id=6, is_seed=True)]
    lifts = choose_revisits(visited, {5: 3}, all_pages=all_pages)
    assert sorted(lifts, key=lifts.get, reverse=True) == order
