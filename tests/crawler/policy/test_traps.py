import pytest

from crawler.policy.duplicates import compare
from crawler.policy.events import CheckDeadEnd, CompareText
from crawler.policy.fingerprints import Fingerprint
from crawler.policy.traps import STALE_PAGES_TO_CUT, check_dead_ends, pattern_key
from storage.crawl.changes import Pattern, PatternSweep
from tests.crawler.policy.cases import ORIGIN, decide, facts, linked, row, states
from tests.support.crawling import health

DAYS, STORIES = pattern_key(f"{ORIGIN}/day/1"), pattern_key(f"{ORIGIN}/story/1")


def days(pages, stale_run):
    events, rows = [], []
    for row_id, html in enumerate(pages, 1):
        page = linked(row_id, html)
        events.append(CompareText(row_id, page, Fingerprint(page.page)))
        rows.append(row(row_id, "waiting", url=f"{ORIGIN}/day/{row_id}"))
    return decide(compare, events, facts(*rows, patterns={DAYS: Pattern(stale_run)})).changes


def test_a_batch_of_look_alikes_with_nothing_new_damps_and_then_cuts_their_pattern():
    changes = days(["<p>No events."] * (STALE_PAGES_TO_CUT + 2), 0)
    assert changes.patterns[DAYS].stale_run == STALE_PAGES_TO_CUT + 2
    assert changes.sweeps == [*[PatternSweep(DAYS, "damp", 1 / 8)] * 2, PatternSweep(DAYS, "cut")]


def test_one_new_text_undoes_it_all():
    changes = days([health()], STALE_PAGES_TO_CUT)
    assert changes.patterns[DAYS].stale_run == 0
    assert changes.sweeps == [PatternSweep(DAYS, "damp", 64), PatternSweep(DAYS, "reopen")]


@pytest.mark.parametrize(
    ("path", "found_by", "known", "is_stale"),
    [
        ("/day/2", 1, {}, True),
        ("/story/1", 1, {}, False),
        ("/about", 1, {}, False),
        ("/story/1", 9, {}, True),
        ("/story/1", 1, {"patterns": {STORIES: Pattern(STALE_PAGES_TO_CUT)}}, True),
        ("/story/1", 1, {"barren_patterns": [STORIES]}, True),
    ],
)
def test_a_page_is_stale_unless_it_was_the_first_to_lead_to_another_pattern_that_gives(
    path, found_by, known, is_stale
):
    rows = row(1, "waiting", url=f"{ORIGIN}/day/1"), row(2, url=ORIGIN + path, parent_id=found_by)
    event = CheckDeadEnd(1, linked(1, health(path), {ORIGIN + path: 2}))
    decision = decide(check_dead_ends, [event], facts(*rows, **known))
    assert bool(decision.rows[1].is_stale) == is_stale
    assert set(states(decision)) <= {1}
