"""Which of a page's links lead on, and how far each strays from the topic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from classifier.page import Link, Page
from classifier.topic import Topic
from crawler.following.listings import entries_of
from crawler.following.pagination import next_pages
from storage.crawling.entry import NEXT_PAGE, Entry
from storage.crawling.pages import Standing

_LONG_LISTING = 100
_SLICES = 9
_SLICE_SIZE = 10


@dataclass(frozen=True)
class Routes:
    """A detour is a count of off-topic pages in a row. A link is followed if its own is within `--tunnel`."""

    detour: int
    exceptions: Mapping[str, int] = field(default_factory=dict)
    stand_ins: Mapping[str, Link] = field(default_factory=dict)
    """What to rank in place of a link to a next page, whose own words say nothing."""

    def detour_of(self, link: Link) -> int:
        return self.exceptions.get(link.url, self.detour)


def plan_routes(
    entry: Entry, page: Page, standing: Standing, topic: Topic | None, relevance: float, *, follows_all: bool
) -> Routes:
    is_trusted = entry.is_seed or follows_all
    leads_on = is_trusted or standing.on_topic
    astray = max(entry.detour, 0) + 1
    if topic is None or not standing.is_listing:
        return Routes(0 if leads_on else astray)
    onward = next_pages(page)
    # A few headlines are weak evidence, so a list that was on topic a page ago has the benefit of the doubt.
    if not (leads_on or (entry.detour == NEXT_PAGE and relevance >= topic.threshold / 2)):
        stand_ins = {link.url: Link(link.url, entry.clue) for link in onward if entry.detour == NEXT_PAGE}
        return Routes(astray, dict.fromkeys(stand_ins, 0), stand_ins)
    entries = entries_of(page)
    is_mixed = not is_trusted and len(entries) > _LONG_LISTING and not _is_on_topic_throughout(topic, entries)
    best = _best(topic, entries) if onward or is_mixed else []
    exceptions = {link.url: 0 for link in best} | {link.url: NEXT_PAGE for link in onward}
    # As good as the least of the best entries, so that a page's finds come before the next page.
    stand_ins = {link.url: Link(link.url, best[-1].anchor, best[-1].context) for link in onward if best}
    return Routes(astray if is_mixed else 0, exceptions, stand_ins)


def _best(topic: Topic, entries: Sequence[Link]) -> list[Link]:
    """The entries that stand out, best first."""
    affinities = list(topic.link_affinity(entries)) if entries else [0.0]
    bar = (min(affinities) + max(affinities)) / 2
    order = sorted(range(len(entries)), key=affinities.__getitem__, reverse=True)
    return [entries[index] for index in order[:_LONG_LISTING] if affinities[index] >= bar]


def _is_on_topic_throughout(topic: Topic, entries: Sequence[Link]) -> bool:
    """True of a list of birds, and not of a site's index, which has a few entries on anything."""
    starts = (index * (len(entries) - _SLICE_SIZE) // (_SLICES - 1) for index in range(_SLICES))
    slices = (entries[start : start + _SLICE_SIZE] for start in starts)
    return median(map(topic.listing_relevance, slices)) >= topic.threshold
