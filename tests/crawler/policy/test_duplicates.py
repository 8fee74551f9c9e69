from crawler.policy.duplicates import compare
from crawler.policy.events import CompareText
from crawler.policy.fingerprints import Fingerprint
from tests.crawler.policy.cases import decide, facts, linked, raised, row, url
from tests.support.crawling import health, sport

PAGE = health()


def text(row_id, html, former=None):
    page = linked(row_id, html)
    return CompareText(row_id, page, Fingerprint(page.page), former and linked(row_id, former).page)


def compared(*events, stored=None):
    """`stored` is the HTML of page 1."""
    pages = {1: linked(1, stored).page} if stored else {}
    keys = {key: [1] for page in pages.values() for key in Fingerprint(page).keys}
    rows = [row(event.row_id, "waiting") for event in events]
    return decide(compare, events, facts(*rows, pages=pages, pages_by_key=keys))


def keyed(keys):
    return {page_id for _, page_id in keys}


def test_a_copy_of_a_stored_page_is_marked_and_may_be_a_dead_end():
    decision = compared(text(2, PAGE), text(3, sport()), stored=PAGE)
    assert (decision.changes.originals, keyed(decision.changes.added_text_keys)) == ({2: 1}, {3})
    assert raised(decision) == [("CheckDeadEnd", 2)]


def test_copies_are_found_within_one_batch():
    assert compared(text(1, PAGE), text(2, PAGE), text(3, PAGE)).changes.originals == {2: 1, 3: 1}


def test_the_page_that_the_first_names_as_canonical_takes_its_place():
    naming = PAGE.replace("<title>", f'<link rel="canonical" href="{url(2)}"><title>')
    changes = compared(text(1, naming), text(2, PAGE), text(3, PAGE)).changes
    assert (changes.replaced_originals, changes.originals[3]) == ([(1, 2)], 2)
    assert keyed(changes.added_text_keys) == {2}


def test_a_page_that_has_changed_is_no_longer_the_original_of_its_former_text():
    now = sport()
    decision = compared(text(1, now, former=PAGE), text(2, PAGE), stored=PAGE)
    assert decision.changes.originals == {1: None}
    assert keyed(decision.changes.dropped_text_keys) == {1}
