import pytest

from classifier.formats.sitemaps import Sitemap
from classifier.page import Link
from crawler.messages import Arrival, Reply, Task
from crawler.policy import sitemaps
from crawler.policy.events import AddSitemap, FollowSitemap, RecordSitemap, StartSitemaps
from storage.crawl.changes import SitemapFile
from tests.crawler.policy.cases import IDS, NOW, ORIGIN, context, decide, facts, raised, row, states, url

FILE = SitemapFile(seed_id=1, level=1)


def recorded(sitemap, status=200, files=None, tries=0, **known):
    event = RecordSitemap(2, Arrival(Task(url(2), 1, 2), Reply(status), NOW), sitemap)
    leased = row(2, "leased", role="sitemap", tries=tries)
    return decide(sitemaps.record, [event], facts(leased, sitemaps={2: FILE} | (files or {}), **known))


def listing(*row_ids, is_index=False):
    return Sitemap({url(row_id): "" for row_id in row_ids}, is_index)


@pytest.mark.parametrize(("spent", "count"), [(0, 1), (1000, 0)])
def test_each_seeds_robots_txt_is_the_start_while_there_is_budget(spent, count):
    known, given = facts(row(1, "done", is_seed=True), spent=spent), context()._replace(plants_sitemaps=True)
    decision = decide(sitemaps.start, [StartSitemaps()], known, given)
    assert decision.events == [AddSitemap(f"{ORIGIN}/robots.txt", SitemapFile(1, 0))] * count
    assert not decision.context.plants_sitemaps


def test_a_sitemap_is_queued_once_and_costs_no_budget():
    events = [AddSitemap(url(2), FILE), AddSitemap(url(2), FILE._replace(level=2)), AddSitemap(url(3), FILE)]
    known = facts(row(2), row(3, "done"), ids=IDS, host_ids=dict.fromkeys(IDS, 1), sitemaps={3: FILE})
    decision = decide(sitemaps.add, events, known)
    assert (states(decision), decision.changes.sitemaps) == ({2: "queued"}, {2: FILE})
    assert not decision.rows[2].costs_budget


def test_an_index_adds_the_sitemaps_that_are_new_one_level_down():
    decision = recorded(listing(3, 4, is_index=True), known_sitemaps=[url(3)])
    assert decision.events == [AddSitemap(url(4), FILE._replace(level=2))]


def test_an_index_keeps_to_the_limits_of_levels_and_files():
    index = listing(3, 4, is_index=True)
    deep = recorded(index, files={2: FILE._replace(level=sitemaps.MAX_LEVELS)})
    assert (deep.events, "levels" in deep.changes.sitemaps[2].problem) == ([], True)
    full = recorded(index, files=dict.fromkeys(range(100, 98 + sitemaps.MAX_SITEMAPS_PER_SITE), FILE))
    assert (len(full.events), "more than" in full.changes.sitemaps[2].problem) == (1, True)


def test_a_sites_sitemaps_share_its_limit_of_urls():
    decision = recorded(listing(3, 4), files={9: FILE._replace(urls=sitemaps.MAX_URLS_PER_SITE - 1)})
    assert decision.events == [FollowSitemap(2, [Link(url(3))])]
    assert (decision.changes.sitemaps[2].urls, decision.results) == (1, {})


def test_a_failure_that_may_pass_is_tried_again_now_and_in_the_next_run():
    assert states(recorded(None, 503)) == {2: "deferred"}
    assert recorded(None, 503, tries=2).changes.sitemaps[2].may_pass
    assert not recorded(None, 404).changes.sitemaps[2].may_pass


def test_what_a_sitemap_lists_is_followed_from_its_seed():
    known = facts(row(2, "done", parent_id=1), ids=IDS)
    decision = decide(sitemaps.follow, [FollowSitemap(2, [Link(url(3), "Fever")])], known)
    assert (raised(decision), decision.changes.listed) == ([("FollowLinks", 1)], {3: (2, "Fever")})
