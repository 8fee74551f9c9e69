"""Follows the links of a page: each target is ranked, and queued or held with a reason."""

from collections import deque

from classifier.page import Link, Page
from classifier.topic import Topic
from crawler.options import Plan
from crawler.steps.bounds import Bounds
from crawler.steps.ranking import Ranker
from storage.crawling.cache import Cache
from storage.crawling.entry import Entry, HeldFor
from storage.crawling.ledger import Ledger
from storage.crawling.pages import LinkedPage


class Expander:
    def __init__(self, ledger: Ledger, plan: Plan, bounds: Bounds) -> None:
        self._frontier = ledger.frontier
        self._bounds = bounds
        self.ranker = Ranker(ledger)
        self._max_depth = plan.max_depth
        # Most links lead to rows that no further link can change. Knowing them saves reading them.
        self._spent_ids: Cache[int, None] = Cache()
        self._spent_menu_ids: Cache[int, None] = Cache()
        self.to_revisit: deque[int] = deque()
        """Pages that were fetched earlier, and are now wanted or nearer to a seed."""

    def register(self, entry: Entry, page: Page) -> LinkedPage:
        """Give each link's target a frontier row, without following it."""
        known = self._frontier.known_ids
        ids = {link.url: known[link.url] for link in page.links if link.url in known}
        new: dict[str, HeldFor] = {
            link.url: self._bounds.refusal(page, link) or "topic"
            for link in page.links
            if link.url not in ids
        }
        return LinkedPage(page, ids | self._frontier.add(new, entry))

    def expand(self, parent: Entry, linked: LinkedPage, topic: Topic | None, relevance: float | None) -> None:
        vote = not parent.expanded
        parent.expanded = True
        self._frontier.save(parent)
        pairs = self._open_targets(parent, linked)
        self.ranker.rank(topic, linked.page, relevance or 0.0, pairs, vote=vote)
        changed: list[Entry] = []
        ranked: list[Entry] = []
        for link, target in pairs:
            (changed if self._follow(parent, linked.page, link, target) else ranked).append(target)
            if self._max_depth is None and (target.wanted or target.held_for in ("scope", "document")):
                self._spent_menu_ids[target.id] = None
                if target.paid:
                    self._spent_ids[target.id] = None
        self._frontier.save(*changed)
        self._frontier.save_ranks(*ranked)

    def want(self, target: Entry, parent_id: int | None, depth: int) -> bool:
        """Gives whether the entry has changed, and so must be saved."""
        # Once a page is fetched, a shorter way to it matters only under a depth limit.
        is_nearer = depth < target.depth and (not target.paid or self._max_depth is not None)
        if target.wanted and not is_nearer:
            return False
        target.wanted, target.parent_id, target.depth = True, parent_id, depth
        target.is_probe = target.is_probe and target.paid
        if target.state == "held":
            target.move("queued")
        elif target.state == "done":
            self.to_revisit.append(target.id)
        return True

    def want_as_seed(self, target: Entry) -> None:
        target.is_seed, target.wanted, target.is_probe = True, False, False
        self.want(target, None, 0)
        self._frontier.save(target)

    def start_over(self) -> None:
        """Expand the stored pages again, from the seeds outward."""
        self._frontier.forget_plan()
        self.forget()
        self.to_revisit.extend(seed.id for seed in self._frontier.seeds() if seed.state == "done")

    def forget(self) -> None:
        self._spent_ids.clear()
        self._spent_menu_ids.clear()
        self.to_revisit.clear()

    def _open_targets(self, parent: Entry, linked: LinkedPage) -> list[tuple[Link, Entry]]:
        page, ids = linked
        links = [
            link
            for link in page.links
            if ids[link.url] not in (self._spent_menu_ids if link.in_menu else self._spent_ids)
        ]
        entries = self._frontier.get_many(ids[link.url] for link in links) if links else {}
        pairs: dict[int, tuple[Link, Entry]] = {}
        for link in links:
            target = self._frontier.owner(entries[ids[link.url]])
            if target.id != parent.id:
                pairs.setdefault(target.id, (link, target))
        return list(pairs.values())

    def _follow(self, parent: Entry, page: Page, link: Link, target: Entry) -> bool:
        if target.wanted and self._max_depth is None and target.depth <= parent.depth + 1:
            return False
        reason = self._bounds.refusal(page, link)
        if reason is None and self._max_depth is not None and parent.depth >= self._max_depth:
            reason = "depth"
        if reason is None:
            return self.want(target, parent.id, parent.depth + 1)
        if target.state != "held" or target.wanted or target.held_for == reason:
            return False
        target.held_for = reason
        return True
