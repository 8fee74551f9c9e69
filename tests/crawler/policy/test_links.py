import pytest

from crawler.policy.events import FollowLinks, Routes
from crawler.policy.links import follow
from crawler.policy.traps import STALE_PAGES_TO_CUT, pattern_key
from storage.crawl.changes import EVERYWHERE, Pattern
from storage.crawl.rows import FRESH_LIFT
from tests.crawler.policy.cases import IDS, ORIGIN, context, decide, facts, linked, raised, row, states
from tests.support.crawling import health

PARENT = row(1, "done", depth=2)


def links(row_id, *targets, ids=IDS, detour=0):
    return FollowLinks(row_id, linked(row_id, health(*targets), ids), 0.9, Routes(detour))


def test_links_are_queued_and_ranked_by_their_words():
    event = links(1, ("/b", "symptoms of the disease"), ("/c", "football scores"))
    decision = decide(follow, [event], facts(PARENT, row(2), row(3)))
    parent, better, worse = decision.rows.values()
    assert (parent.expanded, better.state, better.depth, better.parent_id) == (True, "queued", 3, 1)
    assert better.rank > worse.rank > 0


@pytest.mark.parametrize(
    ("reason", "target", "options"),
    [
        ("scope", "http://other.test/", {}),
        ("document", f"{ORIGIN}/paper.pdf", {"documents": "list"}),
        ("document", f"{ORIGIN}/paper.docx", {}),
        ("excluded", f"{ORIGIN}/b", {"exclude": ["/b$"]}),
        ("depth", f"{ORIGIN}/b", {"max_depth": 2}),
    ],
)
def test_a_link_that_is_not_followed_is_held_with_its_reason(reason, target, options):
    known = facts(PARENT, row(2, url=target))
    assert states(decide(follow, [links(1, target, ids={target: 2})], known, context(**options)))[2] == reason


@pytest.mark.parametrize(("tunnel", "state"), [(0, "held"), (1, "queued")])
def test_a_detour_must_be_within_the_tunnel(tunnel, state):
    decision = decide(follow, [links(1, "/b", detour=1)], facts(PARENT, row(2)), context(tunnel=tunnel))
    assert decision.rows[2].state == state


def test_each_page_of_a_batch_votes_once_and_the_nearest_is_the_parent():
    events = [links(1, "/c"), links(2, "/c"), links(1, "/c")]
    target = decide(follow, events, facts(PARENT, row(2, "done", depth=0), row(3))).rows[3]
    assert (target.votes, target.parent_id, target.depth) == (2, 2, 1)


def test_a_link_counts_for_the_row_that_a_redirect_joined_it_to():
    known = facts(PARENT, row(2, "done", same_as_id=3), row(3, "done", wanted=False))
    decision = decide(follow, [links(1, "/b")], known)
    assert (decision.rows[3].wanted, raised(decision)) == (True, [("Recall", 3)])
    assert decision.changes.settled == {3: EVERYWHERE}


def test_a_settled_target_needs_no_row():
    assert states(decide(follow, [links(1, "/b")], facts(PARENT, settled={2: EVERYWHERE}))) == {1: "done"}


@pytest.mark.parametrize(("parents", "state"), [([1], "trap"), ([2], "queued"), ([1, 2], "queued")])
def test_a_pattern_that_is_cut_is_followed_only_from_a_page_that_brought_something(parents, state):
    day = f"{ORIGIN}/day/1"
    rows = row(1, "done", is_stale=True), row(2, "done", is_stale=False), row(3, url=day)
    known = facts(*rows, patterns={pattern_key(day): Pattern(STALE_PAGES_TO_CUT)})
    assert states(decide(follow, [links(key, day, ids={day: 3}) for key in parents], known))[3] == state


def test_a_refresh_reaches_only_links_that_are_new():
    known, refresh = facts(PARENT, row(2), row(3, "queued")), context()._replace(is_refresh=True)
    rows = decide(follow, [links(1, "/b", "/c")], known, refresh).rows
    assert rows[2].priority >= FRESH_LIFT > rows[3].priority
