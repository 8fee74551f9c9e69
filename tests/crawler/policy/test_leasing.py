import pytest

from crawler.hosts.health import Site
from crawler.messages import Pace, Task
from crawler.policy.leasing import PROBE_TIMEOUT_SECONDS, Load, Offer, choose_requests
from crawler.web.robots import Robots, RobotsRules
from storage.crawl.changes import HostChange, Validators
from tests.crawler.policy.cases import NOW, ORIGIN, context, decide, facts, row, states, url

OPEN = Site(Robots(RobotsRules(), NOW + 60))


def lease(rows, site=OPEN, given=None, spent=0, shares=None, opened=(), **offered):
    given, queues = given or context(), {}
    for each in rows:
        queues.setdefault(each.host_id, []).append(each)
    offer = Offer(NOW, queues, shares or dict.fromkeys(queues, 0), {ORIGIN: site}, **offered)

    def step(_, known, given):
        return choose_requests(offer, known, Load(given, opened), given)

    return decide(step, [], facts(*rows, spent=spent), given)


def sent(decision):
    return [task.row_id for task in decision.tasks]


def queued(count):
    return [row(row_id, "queued") for row_id in range(1, count + 1)]


def test_robots_txt_comes_first_and_alone_and_costs_nothing():
    decision = lease(queued(2), Site())
    assert [(task.url, task.is_exclusive) for task in decision.tasks] == [(f"{ORIGIN}/robots.txt", True)]
    assert (states(decision), decision.changes.hosts[1].pages) == ({}, 0)


def test_a_host_gets_no_more_than_its_share_of_connections():
    decision = lease(queued(6), opened=[Task(url(9), 1, 9)])
    assert states(decision) == dict.fromkeys([1, 2, 3], "leased")
    assert decision.changes.hosts[1].pages == 3


def test_a_delay_holds_the_host_for_one_request():
    decision = lease(queued(2), OPEN._replace(crawl_delay=5), context(delay=2))
    assert sent(decision) == [1]
    assert decision.changes.hosts == {1: HostChange(NOW + 5, pages=1, is_held=True)}


def test_with_the_budget_spent_only_what_is_paid_for_goes_out():
    assert sent(lease(queued(3), given=context(max_pages=10), spent=8)) == [1, 2]
    decision = lease([row(3, "queued", paid=True), *queued(2)], given=context(max_pages=10), spent=10)
    assert (sent(decision), decision.changes.hosts[1].pages) == ([3], 0)


@pytest.mark.parametrize(("spent", "chosen"), [(1, 1), (4, 2)])
def test_the_best_link_goes_first_but_every_fourth_page_is_the_least_served_hosts(spent, chosen):
    rows = [row(1, "queued", rank=0.9), row(2, "queued", rank=0.1, host_id=2)]
    assert sent(lease(rows, given=context(Pace(concurrency=1)), spent=spent, shares={1: 5, 2: 0})) == [chosen]


@pytest.mark.parametrize(
    ("reason", "site", "options"),
    [
        ("robots", Site(Robots(RobotsRules.from_reply(200, b"User-agent: *\nDisallow: /a"), NOW)), {}),
        ("unreachable", Site(Robots(RobotsRules(unreachable=True), NOW, "it is down")), {}),
        ("parked", OPEN._replace(is_parked=True), {}),
        ("excluded", OPEN, {"exclude": ["/a$"]}),
        ("host-limit", OPEN, {"max_pages_per_host": 5}),
    ],
)
def test_a_refused_row_is_held_with_its_reason_and_costs_nothing(reason, site, options):
    decision = lease(queued(1), site, context(**options), shares={1: 5})
    assert (states(decision), decision.tasks, decision.changes.hosts) == ({1: reason}, [], {})


def test_only_a_probe_has_a_short_timeout():
    decision = lease([row(1, "queued", wanted=False, awaited=True), row(2, "queued")])
    assert [task.timeout for task in decision.tasks] == [PROBE_TIMEOUT_SECONDS, None]


def test_a_refresh_sends_the_validators_that_can_be_sent_and_leaves_old_links_alone():
    rows = [row(1, "queued", paid=True, due=True, lift=2, is_stale=False), row(2, "queued", rank=0.9)]
    refresh = context()._replace(is_refresh=True)
    decision = lease(rows, given=refresh, validators={1: Validators('"v1"', "bad\ndate")})
    assert [task.conditions for task in decision.tasks] == [(("If-None-Match", '"v1"'),)]
    assert decision.changes.revisits == {1: "asked"}
