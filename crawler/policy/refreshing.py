"""Which stored pages a refresh visits again."""

from collections.abc import Mapping, Sequence

from crawler.policy.decision import Context, Decision, Facts
from crawler.policy.events import ReadOn
from crawler.policy.listings import entries_of, next_pages
from storage.crawl.changes import LinkedPage, Visited
from storage.crawl.rows import FEED_LIFT, FIND_LIFT, FRESH_LIFT, LISTING_LIFT, SEED_PRIORITY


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


def reading_on(linked: LinkedPage) -> list[ReadOn]:
    page, ids = linked
    onward = [ids[link.url] for link in next_pages(page)]
    # A list that has grown has more page numbers, which are no entries.
    entries = [ids[link.url] for link in entries_of(page) if not link.anchor.isdecimal()] if onward else []
    return [ReadOn(max(set(entries).difference(onward), default=0), onward)] if onward else []


def read_on(events: Sequence[ReadOn], facts: Facts, context: Context) -> Decision:
    """Entries move down a list. So after a page with a new one comes the next, whatever it once scored."""
    decision = Decision(facts, context)
    for row_id in (
        key for event in events if event.newest_entry_id > facts.last_old_id for key in event.next_ids
    ):
        row = decision.owner(row_id)
        if row.state == "queued" and row.costs_budget:
            decision.put(row._replace(lift=max(row.lift, LISTING_LIFT)))
        elif row.state == "done" and row.wanted and row.id in facts.page_ids:
            decision.put(row.moved("queued", due=True, tries=0, redirects=0, lift=LISTING_LIFT))
            decision.changes.added_revisits[row.id] = LISTING_LIFT
    return decision
