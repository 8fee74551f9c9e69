import pytest

from crawler.messages import Arrival, Pace, Reply, Task
from crawler.policy.events import RecordReply
from crawler.policy.replies import record
from storage.crawl.changes import PageStatus
from tests.crawler.policy.cases import IDS, NOW, analysed, decide, facts, raised, row, states, url
from tests.support.crawling import health

PAGE = health("/b")
STORED = row(1, "leased", is_stale=False, expanded=True)


def reply(row_id, status=200, html=None, to=None):
    arrival = Arrival(Task(url(row_id), 1, row_id), Reply(status, {"location": to} if to else {}), NOW)
    return RecordReply(row_id, arrival, html and analysed(row_id, html))


def recorded(events, *rows, ids=IDS, **known):
    return decide(record, events, facts(*rows, ids=ids, host_ids=dict.fromkeys(ids, 1), **known))


def revisited(event, *others):
    return recorded([event], STORED, *others, pages={1: analysed(1, PAGE).page}, statuses={1: PageStatus()})


def test_a_page_is_stored_and_waits_to_be_compared_and_judged():
    decision = recorded([reply(1, html=PAGE)], row(1, "leased"))
    assert (states(decision), list(decision.changes.pages)) == ({1: "waiting"}, [1])
    assert raised(decision) == [("CompareText", 1), ("Judge", 1)]


def test_a_reply_for_another_workers_row_is_dropped():
    decision = recorded([reply(1, html=PAGE)], row(1, "leased", worker_id="another"))
    assert (states(decision), decision.events) == ({}, [])


def test_a_second_reply_for_a_row_is_dropped():
    decision = recorded([reply(1, html=PAGE), reply(1, 404)], row(1, "leased"))
    assert (states(decision), decision.changes.fetches[1].status) == ({1: "waiting"}, 200)


@pytest.mark.parametrize(
    ("status", "fields", "state"),
    [
        (404, {}, "done"),
        (500, {}, "deferred"),
        (500, {"tries": Pace().tries - 1}, "done"),
        (500, {"wanted": False}, "topic"),
        (503, {"wanted": False}, "deferred"),
    ],
)
def test_a_failure_is_tried_again_if_it_may_pass_and_the_page_is_worth_it(status, fields, state):
    decision = recorded([reply(1, status)], row(1, "leased", **fields))
    assert states(decision) == {1: state}
    assert (1 in decision.results) == (state != "deferred")


def test_a_redirect_takes_over_a_url_that_was_not_requested():
    decision = recorded([reply(1, 301, to="/b")], row(1, "leased"), row(2, "queued"))
    assert states(decision) == {1: "queued", 2: "done"}
    assert (decision.rows[1].request_url, decision.owner(2).id) == (url(2), 1)


def test_two_redirects_to_one_url_in_a_batch_lead_to_one_request():
    events = [reply(1, 301, to="/c"), reply(2, 301, to="/c")]
    decision = recorded(events, row(1, "leased"), row(2, "leased"), row(3))
    assert states(decision) == {1: "queued", 2: "done", 3: "done"}
    assert decision.changes.fetches[2].duplicate_of_id == 1


def test_two_urls_that_redirect_to_each_other_in_a_batch_are_a_loop():
    decision = recorded([reply(1, 301, to="/b"), reply(2, 301, to="/a")], row(1, "leased"), row(2, "leased"))
    assert (states(decision), decision.owner(1).id) == ({1: "done", 2: "done"}, 2)
    assert "loop" in decision.changes.fetches[2].error


@pytest.mark.parametrize("is_seed", [True, False])
def test_only_a_seeds_redirect_widens_the_scope(is_seed):
    away = "http://other.test/"
    rows = row(1, "leased", is_seed=is_seed), row(2, url=away)
    decision = recorded([reply(1, 301, to=away)], *rows, ids={away: 2})
    assert decision.context.bounds.scope.allows(away) == is_seed


@pytest.mark.parametrize(("status", "outcome"), [(304, "unchanged"), (404, "vanished"), (403, "failed")])
def test_a_stored_page_outlives_a_reply_that_brings_none(status, outcome):
    decision = revisited(reply(1, status))
    assert (decision.changes.revisits, decision.changes.pages) == ({1: outcome}, {})


def test_a_stored_page_that_now_redirects_to_another_has_vanished():
    assert revisited(reply(1, 301, to="/b"), row(2, "done")).changes.revisits == {1: "vanished"}


def test_a_stored_page_is_replaced_by_a_new_text_but_not_by_a_notice():
    assert revisited(reply(1, html=health())).changes.revisits == {1: "changed"}
    assert raised(revisited(reply(1, html=PAGE))) == [("Judge", 1)]
    assert revisited(reply(1, html="<p>One moment.")).changes.pages == {}
