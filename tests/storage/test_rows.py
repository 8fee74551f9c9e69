"""The states of a frontier row."""

from itertools import product
from typing import get_args

import pytest

from storage.crawl.rows import MOVES, FrontierRow, IllegalMoveError, State, owner_of

STATES = get_args(State)
ROW = FrontierRow(1, "http://site.test/")
LEGAL = {
    "held": "held queued done",
    "queued": "held queued leased done",
    "leased": "held queued deferred waiting done",
    "deferred": "queued done",
    "waiting": "done",
    "done": "held queued waiting",
}


@pytest.mark.parametrize(("source", "target"), list(product(STATES, STATES)))
def test_a_row_makes_these_moves_and_no_others(source, target):
    row, reason = ROW._replace(state=source, worker_id="me"), "robots" if target == "held" else None
    if target in LEGAL[source].split():
        assert row.moved(target, reason) == ROW._replace(state=target, held_for=reason)
    else:
        with pytest.raises(IllegalMoveError, match=f"{source} cannot become {target}"):
            row.moved(target, reason)


@pytest.mark.parametrize("start", STATES)
def test_no_state_is_a_dead_end(start):
    reached = [start]
    for state in reached:
        reached += MOVES[state].difference(reached)
    assert set(reached) == set(STATES)


@pytest.mark.parametrize("move", [("held", None), ("queued", "robots")])
def test_a_row_has_a_reason_when_it_is_held_and_only_then(move):
    with pytest.raises(IllegalMoveError, match="reason"):
        ROW.moved(*move)


def test_a_row_costs_budget_once_and_once_more_for_a_refresh():
    queued = ROW.moved("queued")
    retried = queued.leased_to("me").moved("deferred").moved("queued")
    due = retried._replace(due=True)
    rows = queued, retried, due, due.leased_to("me")
    assert [row.costs_budget for row in rows] == [True, False, True, False]


def test_a_reply_counts_unless_the_row_has_another_worker_or_url():
    leased = ROW.moved("queued").leased_to("me")
    assert leased.awaits_reply(ROW.url, "me")
    assert leased.moved("queued").awaits_reply(ROW.url, "me")
    assert not leased.awaits_reply(ROW.url, "another")
    assert not leased.moved("done").awaits_reply(ROW.url, "me")
    assert not leased.moved("queued", due=True).awaits_reply(ROW.url, "me")
    assert not leased.moved("queued", redirect_url="http://site.test/new").awaits_reply(ROW.url, "me")


def test_what_is_paid_for_comes_first_then_seeds_then_plain_links_then_probes():
    kinds = {"paid": True}, {"is_seed": True}, {"rank": 1}, {"awaited": True}, {"rank": 1, "damping": 0.25}
    priorities = [ROW._replace(**kind).priority for kind in kinds]
    assert priorities == sorted(set(priorities), reverse=True)


def test_the_owner_is_at_the_end_of_a_chain_of_redirects():
    rows = {1: ROW._replace(same_as_id=2), 2: ROW._replace(id=2, same_as_id=3), 3: ROW._replace(id=3)}
    assert {owner_of(row_id, rows).id for row_id in rows} == {3}
