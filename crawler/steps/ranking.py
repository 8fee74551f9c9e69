"""How promising a URL is before it is fetched, from 0 to 1.

Three things add up, as log-odds: its best link, the support of all pages that link to it, and what
the crawl has learnt. The weights were fitted with those in `classifier.topic`.
"""

from collections.abc import Sequence
from math import log, sqrt

import numpy as np

from classifier.arrays import logistic
from classifier.page import Link, Page
from classifier.topic import Topic
from classifier.topic.experience import Experience, Observation
from classifier.topic.links import link_logits
from crawler.options import Plan
from storage.crawling import ranks
from storage.crawling.entry import Entry
from storage.crawling.ledger import Ledger

_PARENT_WEIGHT, _USUAL_PARENT = 4.6, 0.8
_CROWD_WEIGHT, _USUAL_LINKS = 0.16, 25
_MENU_PENALTY = 4.0
_SUPPORT_WEIGHT = 0.3
# Learning from a few pages costs no more than from one.
_PAGES_IN_A_STEP = 4
# The queue is ranked anew each time the crawl has grown by an eighth, so the cost for each page falls.
_GROWTH, _FEWEST_PAGES, _RANKED_ANEW = 1.125, 8, 3000


class Ranker:
    def __init__(self, ledger: Ledger, plan: Plan) -> None:
        self._plan = plan
        self._ledger = ledger
        stored = ranks.load_experience(ledger.session, ledger.crawl_id)
        self._experience = Experience.from_dict(stored) if stored else Experience()
        self._ranked_at = self._experience.pages
        self._outcomes: list[Observation] = []

    def learn(self, entry: Entry, relevance: float) -> None:
        """Take note of a page that was just judged, and is no listing or duplicate."""
        if entry.is_seed or not entry.affinity:
            return
        self._outcomes.append(Observation((entry.url, entry.clue), _logit(entry), relevance))
        if len(self._outcomes) < _PAGES_IN_A_STEP:
            return
        self._experience.learn(self._outcomes)
        self._outcomes.clear()
        if self._experience.pages >= max(self._ranked_at + _FEWEST_PAGES, self._ranked_at * _GROWTH):
            self._rank_queue()

    def rank(
        self,
        topic: Topic | None,
        page: Page,
        relevance: float,
        pairs: Sequence[tuple[Link, Entry]],
        *,
        vote: bool,
    ) -> None:
        """Update the targets of an expanded page's links. `vote` is false if the page has voted before."""
        crowd = max(sum(not link.in_menu for link in page.links), 1)
        standing = _PARENT_WEIGHT * (relevance - _USUAL_PARENT) - _CROWD_WEIGHT * log(crowd / _USUAL_LINKS)
        # A page that is fetched or on its way has no use for a rank.
        pairs = [(link, entry) for link, entry in pairs if not entry.paid]
        if not pairs:
            return
        links = [link for link, _ in pairs]
        logits = link_logits(topic.profile, links) if topic else np.zeros(len(links))
        affinities = logistic(logits + standing - _MENU_PENALTY * np.array([link.in_menu for link in links]))
        for (link, entry), affinity in zip(pairs, affinities.tolist(), strict=True):
            if affinity > entry.affinity:
                entry.affinity, entry.clue = affinity, link.anchor
            if vote and not link.in_menu:
                entry.votes += 1
                entry.support += relevance * sqrt(_USUAL_LINKS / max(crowd, 5))
        self._set_ranks([entry for _, entry in pairs])

    def _rank_queue(self) -> None:
        session, crawl_id, frontier = self._ledger.session, self._ledger.crawl_id, self._ledger.frontier
        best_ids = ranks.best_queued_ids(session, crawl_id, _RANKED_ANEW)
        if self._will_all_be_fetched(best_ids):
            best_ids = []
        entries = list(frontier.get_many(best_ids, skip_locked=True).values())
        self._set_ranks(entries)
        frontier.save_ranks(*entries)
        ranks.save_experience(session, crawl_id, self._experience.to_dict())
        self._ranked_at = self._experience.pages

    def _will_all_be_fetched(self, queued_ids: Sequence[int]) -> bool:
        """Then their order can wait. In a focused crawl it decides which links are found at all."""
        if self._plan.follow != "all":
            return False
        return len(queued_ids) < min(self._plan.max_pages - self._ledger.leases.spent(), _RANKED_ANEW)

    def _set_ranks(self, entries: Sequence[Entry]) -> None:
        learnt = self._experience.corrections([(entry.url, entry.clue) for entry in entries])
        found = logistic(learnt + [_logit(entry) for entry in entries])
        for entry, rank in zip(entries, found.tolist(), strict=True):
            entry.rank = rank


def _logit(entry: Entry) -> float:
    """By its links alone."""
    affinity = min(max(entry.affinity, 1e-12), 1 - 1e-12)
    return log(affinity / (1 - affinity)) + _SUPPORT_WEIGHT * log(entry.support + 0.1)
