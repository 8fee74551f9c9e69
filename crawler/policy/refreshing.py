"""Which stored pages a refresh visits again."""

from collections.abc import Mapping, Sequence

from classifier.kinds.decision import entries_of
from crawler.policy.bounds import Bounds
from crawler.policy.decision import Context, Decision, Facts
from crawler.policy.events import ReadOn
from crawler.policy.links import want
from crawler.policy.listings import next_pages
from storage.crawl.changes import LinkedPage, Visited
from storage.crawl.rows import FEED_LIFT, FIND_LIFT, FRESH_LIFT, LISTING_LIFT, NEXT_PAGE, SEED_PRIORITY


def hubs_among(visited: Sequence[Visited]) -> list[int]:
    return [row.id for row in visited if row.expanded and (row.is_listing or not row.on_topic)]


def choose_revisits(
    visited: Sequence[Visited], finds_by_hub: Mapping[int, int], *, all_pages: bool
) -> dict[int, float]:
    """The rows that a refresh visits again, each with its priority. The longest unvisited comes first."""
    lifts: dict[int, float] = {}
    for place, row in enumerate(visited):
        neglect = 1 - (place + 1) / (len(visited) + 1)  # So that short refreshes take the pages in turn.
        finds, has_page = finds_by_hub.get(row.id, 0), row.on_topic is not None
        has_failed = not has_page and (row.status is None or row.status in (408, 429) or row.status >= 500)
        if row.is_seed:
            lifts[row.id] = SEED_PRIORITY
        elif row.vanished_at or (has_failed and row.wanted):
            lifts[row.id] = FRESH_LIFT
        elif row.is_feed and row.wanted:
            lifts[row.id] = FEED_LIFT
        elif finds or (row.is_listing and row.on_topic):
            lifts[row.id] = LISTING_LIFT + finds / (finds + 1)
        elif row.is_find:
            lifts[row.id] = FIND_LIFT + neglect
        elif all_pages and has_page:
            lifts[row.id] = FRESH_LIFT + neglect / 2
    return lifts


def reading_on(row_id: int, linked: LinkedPage, bounds: Bounds) -> list[ReadOn]:
    page, ids = linked
    if not (onward := [ids[link.url] for link in next_pages(page) if not bounds.refusal(page, link)]):
        return []
    # A list that has grown has more page numbers, which are no entries.
    entries = {ids[link.url] for link in entries_of(page) if not link.anchor.isdecimal()}
    return [ReadOn(row_id, max(entries.difference(onward), default=0), onward)]


def read_on(events: Sequence[ReadOn], facts: Facts, context: Context) -> Decision:
    """Entries move down a list. So after a page with a new one comes the next, whatever it once scored."""
    decision, max_depth = Decision(facts, context), context.plan.max_depth
    for row_id, newest_entry_id, next_ids in events:
        parent = decision.rows[row_id]
        # A list that is itself new has only new entries, and is followed as in any crawl.
        is_known = row_id <= facts.last_old_id or parent.lift == LISTING_LIFT
        if not (is_known and newest_entry_id > facts.last_old_id):
            continue
        for row in map(decision.owner, next_ids):
            if row.held_for == "topic" and (max_depth is None or parent.depth < max_depth):
                row = want(decision, row, row_id, parent.depth + 1, NEXT_PAGE)
            if row.state == "queued" and row.costs_budget:
                decision.put(row._replace(lift=max(row.lift, LISTING_LIFT)))
            elif row.state == "done" and row.wanted and row.id in facts.page_ids:
                decision.put(row.moved("queued", due=True, tries=0, redirects=0, lift=LISTING_LIFT))
                decision.changes.added_revisits[row.id] = LISTING_LIFT
    return decision
