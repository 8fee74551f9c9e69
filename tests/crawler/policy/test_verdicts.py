import pytest

from crawler.policy.events import Judge, Recall
from crawler.policy.verdicts import judge, recall
from storage.crawl.changes import LinkedPage, PageStatus, Standing
from tests.crawler.policy.cases import IDS, analysed, context, decide, facts, linked, raised, row, states
from tests.support.crawling import gallery, health, sport

THIN = gallery("/b", "/c")


def page(row_id, html, **fields):
    analysis = analysed(row_id, html)
    return Judge(row_id, LinkedPage(analysis.page, IDS), analysis, **fields)


def judged(events, *rows, given=None, is_copy=False, **known):
    statuses = {event.row_id: PageStatus(is_copy=is_copy) for event in events}
    return decide(judge, events, facts(*rows, statuses=statuses, **known), given)


def test_only_an_on_topic_page_is_a_find_and_leads_on():
    decision = judged([page(1, health()), page(2, sport())], row(1, "waiting"), row(2, "waiting"))
    assert (states(decision), decision.results) == ({1: "done", 2: "done"}, {1: True, 2: False})
    assert raised(decision) == [("FollowLinks", 1)]


def test_a_copy_is_no_find():
    assert judged([page(1, health())], row(1, "waiting"), is_copy=True).results == {1: False}


def test_a_thin_page_queues_its_probes_and_waits():
    decision = judged([page(1, THIN)], row(1, "waiting"), row(2), row(3, held_for="robots"))
    assert (states(decision), decision.changes.probes, decision.results) == ({2: "queued"}, [(1, 2)], {})
    assert (decision.rows[2].role, decision.rows[2].awaited, decision.rows[2].wanted) == (
        "probe",
        True,
        False,
    )


def test_its_probes_speak_for_a_thin_page():
    pages = {row_id: analysed(row_id, health()).page for row_id in (2, 3)}
    decision = judged([page(1, THIN)], row(1, "waiting"), row(2, "done"), row(3, "done"), pages=pages)
    verdict, standing = decision.changes.verdicts[1]
    assert (verdict.category, verdict.method, standing.on_topic) == ("Health", "links", True)


def test_thin_pages_that_link_to_each_other_do_not_wait_for_each_other():
    events = [page(1, gallery("/b")), page(2, gallery("/a"))]
    assert states(judged(events, row(1, "waiting"), row(2, "waiting"))) == {1: "done", 2: "done"}


def test_a_thin_probe_sends_no_probes_of_its_own():
    decision = judged([page(1, THIN)], row(1, "waiting", wanted=False), row(2), row(3))
    assert (states(decision), decision.changes.verdicts[1][1].lacks_probes) == ({1: "done"}, True)


def test_a_page_that_may_not_wait_is_judged_and_leaves_its_probes_queued():
    decision = judged([page(1, THIN, may_wait=False)], row(1, "waiting"), row(2), row(3))
    assert states(decision) == {1: "done", 2: "queued", 3: "queued"}


def test_every_page_waits_for_the_topic():
    given = context()._replace(topic=None, awaits_topic=True)
    decision = judged([page(1, health())], row(1, "waiting"), given=given)
    assert (states(decision), decision.changes.verdicts[1][1]) == ({}, Standing())


def test_what_is_learnt_goes_into_a_new_context():
    rows = [row(row_id, "waiting", affinity=0.5, clue="fever") for row_id in range(1, 10)]
    decision = judged([page(each.id, health()) for each in rows], *rows)
    assert (decision.context.experience.pages, len(decision.context.observations)) == (8, 1)
    assert raised(decision).count(("RankQueue", None)) == 1


@pytest.mark.parametrize(
    ("state", "standing", "events"),
    [
        ("waiting", Standing(), [("Judge", 1)]),
        ("done", Standing(0.1, lacks_probes=True), [("Judge", 1)]),
        ("done", Standing(0.9, on_topic=True), [("FollowLinks", 1)]),
        ("done", Standing(0.1), []),
        ("leased", Standing(0.9, on_topic=True), []),
    ],
)
def test_a_recalled_page_is_judged_or_followed_once(state, standing, events):
    known = facts(row(1, state), linked={1: linked(1, THIN)}, statuses={1: PageStatus(standing)})
    assert raised(decide(recall, [Recall(1), Recall(1)], known)) == events
