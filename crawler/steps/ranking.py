"""How promising a URL is before it is fetched, from 0 to 1."""

from collections.abc import Sequence

from classifier.page import Link, Page
from classifier.topic import Topic
from storage.crawling.entry import Entry
from storage.crawling.ledger import Ledger

_MENU_WEIGHT = 0.25
_VOTES_WEIGHT = 0.15
_VOTES_FOR_HALF = 3


class Ranker:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def learn(self, topic: Topic, entry: Entry, page: Page, relevance: float) -> None:
        """Take note of a page that was just judged, and is no listing or duplicate. It may rank others anew."""

    def rank(
        self,
        topic: Topic | None,
        page: Page,
        relevance: float,
        pairs: Sequence[tuple[Link, Entry]],
        *,
        vote: bool,
    ) -> None:
        """Update each entry with a link to it from an expanded page. A rank only rises."""
        links = [link for link, _ in pairs]
        affinities = topic.link_affinity(links) if topic and links else [0.0] * len(links)
        for (link, entry), affinity in zip(pairs, affinities, strict=True):
            entry.affinity = max(entry.affinity, float(affinity) * (_MENU_WEIGHT if link.in_menu else 1))
            if vote and not link.in_menu:
                entry.votes += 1
            support = entry.votes / (entry.votes + _VOTES_FOR_HALF)
            entry.rank = (1 - _VOTES_WEIGHT) * entry.affinity + _VOTES_WEIGHT * support
