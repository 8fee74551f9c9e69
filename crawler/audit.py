"""A random sample of a crawl's finds and of its rejected pages, and what the answers say of all of them.

An audit fixes which pages were finds when it was drawn. So an answer may correct its own page, and the crawl
may go on, and the answers are still a simple random sample of each of the two groups as they were.
"""

import random
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from math import exp, lgamma
from typing import NamedTuple

from storage import marks
from storage.crawls import named_crawl
from storage.marks import AuditAnswer, AuditPage
from storage.session import Session
from storage.store import Store

CONFIDENCE = 0.95
OUTDATED_SHARE = 0.1
"""When more than this share of the finds or of the rejected pages has changed, a new sample is drawn."""


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float

    def share_of(self, total: int) -> "Interval":
        return Interval(self.estimate / total, self.low / total, self.high / total)


@dataclass(frozen=True)
class Group:
    """The finds, or the rejected pages, that had no mark when the sample was drawn."""

    pages: int
    wanted: int
    unwanted: int
    skipped: int
    all_wanted: Interval | None
    """How many of all its pages are wanted. None until one has been answered."""
    joined: int
    """Pages that have come into the group since, and have no mark."""
    left: int
    """Pages that have gone out of it since, other than by an answer to this audit."""


@dataclass(frozen=True)
class Estimates:
    number: int
    drawn_at: str
    revision: int | None
    finds: Group
    rejected: Group
    precision: Interval | None
    """Of `finds`: the pages as they were judged, before any answer corrected them."""
    precision_now: Interval | None
    """Of all the finds as they are now. A page with a mark counts as marked, and speaks for no other."""
    is_outdated: bool


def estimate(store: Store, name: str) -> Estimates | None:
    """None if the crawl has had no audit. It writes nothing."""
    with store.session() as session, session.snapshot():
        return estimate_in(session, named_crawl(session, name).id)


def estimate_in(session: Session, crawl_id: int) -> Estimates | None:
    audit = marks.latest_audit(session, crawl_id)
    if audit is None:
        return None
    drawn, now = marks.read_audit_pages(session, crawl_id), marks.unmarked_pages(session, crawl_id)
    finds, rejected = (_group(drawn, now, is_find) for is_find in (True, False))
    marked_wanted = sum(mark.is_wanted for mark in marks.read_marks(session, crawl_id).values())
    return Estimates(
        audit.number,
        audit.drawn_at,
        audit.revision,
        finds,
        rejected,
        precision=finds.all_wanted.share_of(finds.pages) if finds.all_wanted else None,
        precision_now=_precision_now(finds, sum(now.values()), marked_wanted),
        is_outdated=any(each.joined + each.left > OUTDATED_SHARE * each.pages for each in (finds, rejected)),
    )


def next_pages(
    session: Session, crawl_id: int, count: int, may_redraw: bool, chance: random.Random
) -> list[int]:
    """The first pages of the sample that have no answer. Call it in a transaction."""
    so_far = estimate_in(session, crawl_id) if may_redraw else None
    if marks.latest_audit(session, crawl_id) is None or (so_far and so_far.is_outdated):
        marks.start_audit(session, crawl_id, _random_order(marks.unmarked_pages(session, crawl_id), chance))
    drawn = marks.read_audit_pages(session, crawl_id)
    places = list(islice((place for place, page in enumerate(drawn) if page.answer is None), count))
    if places:
        marks.note_asked(session, crawl_id, places[-1] + 1)
    return [drawn[place].id for place in places]


def _random_order(pages: Mapping[int, bool], chance: random.Random) -> list[tuple[int, bool]]:
    """A find and a rejected page by turns, but either may come first, so that the order betrays neither."""
    groups = [[page for page in pages.items() if page[1] == is_find] for is_find in (True, False)]
    for group in groups:
        chance.shuffle(group)
    return [page for pair in zip_longest(*groups) for page in chance.sample(pair, 2) if page]


def _group(drawn: Sequence[AuditPage], now: Mapping[int, bool], is_find: bool) -> Group:
    pages = [page for page in drawn if page.was_find == is_find]
    answers: list[AuditAnswer | None] = [page.answer for page in pages]
    # A page that was passed over for a later one is as good as skipped.
    sampled = max((number for number, answer in enumerate(answers, 1) if answer), default=0)
    wanted, unwanted = answers.count("wanted"), answers.count("unwanted")
    skipped = sampled - wanted - unwanted
    unanswered = {page.id for page in pages if page.answer in (None, "skip")}
    members = {page_id for page_id, is_find_now in now.items() if is_find_now == is_find}
    return Group(
        len(pages),
        wanted,
        unwanted,
        skipped,
        wanted_among(len(pages), wanted, unwanted, skipped) if wanted + unwanted else None,
        joined=len(members - unanswered),
        left=len(unanswered - members),
    )


def _precision_now(finds: Group, unmarked: int, marked_wanted: int) -> Interval | None:
    """The sample cannot speak for the pages that have come or gone, so each bound assumes the worst."""
    if finds.all_wanted is None or not unmarked + marked_wanted:
        return None
    low = max(finds.all_wanted.low - finds.wanted - finds.left, 0)
    high = min(finds.all_wanted.high - finds.wanted + finds.joined, unmarked)
    likely = min(max(unmarked * finds.all_wanted.estimate / finds.pages, low), high)
    return Interval(*(marked_wanted + count for count in (likely, low, high))).share_of(
        unmarked + marked_wanted
    )


def wanted_among(pages: int, wanted: int, unwanted: int, skipped: int = 0) -> Interval:
    """How many of `pages` are wanted, from a sample drawn without replacement.

    It is the mid-p interval of the hypergeometric distribution. People skip the doubtful pages, not random
    ones, so the lower bound takes every skipped page as unwanted, and the upper bound as wanted.
    """
    sampled = wanted + unwanted + skipped
    low, high = _fewest(pages, sampled, wanted), pages - _fewest(pages, sampled, unwanted)
    return Interval(min(max(pages * wanted / (wanted + unwanted), low), high), low, high)


def _fewest(pages: int, sampled: int, seen: int) -> int:
    """The fewest pages of some kind with which it is not too unlikely to see so many in the sample."""

    def is_plausible(total: int) -> bool:
        all_samples = _log_choose(pages, sampled)
        chances = [
            exp(_log_choose(total, hits) + _log_choose(pages - total, sampled - hits) - all_samples)
            for hits in range(seen, min(total, sampled) + 1)
        ]
        return sum(chances) - chances[0] / 2 > (1 - CONFIDENCE) / 2

    return seen + bisect_left(range(seen, pages - sampled + seen), True, key=is_plausible)


def _log_choose(total: int, chosen: int) -> float:
    return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)
