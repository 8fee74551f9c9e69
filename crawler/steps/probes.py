"""Chooses and queues the linked pages that will speak for a thin one."""

from collections.abc import Iterable

from classifier.page import Link, Summary
from classifier.verdict import MAX_PROBES
from crawler.following.listings import entries_of, looks_like_navigation
from crawler.steps.bounds import Bounds
from storage.crawling.entry import PENDING, Entry
from storage.crawling.ledger import Ledger
from storage.crawling.pages import LinkedPage

Probes = dict[int, tuple[str, Entry]]
"""By frontier row: the link's URL, and the row."""

_OUT_OF_REACH = ("robots", "unreachable", "trap", "parked", "host-limit")


class Prober:
    def __init__(self, ledger: Ledger, bounds: Bounds) -> None:
        self._frontier = ledger.frontier
        self._pages = ledger.pages
        self._bounds = bounds

    def choose(
        self, entry: Entry, linked: LinkedPage, links: Iterable[Link], most: int = MAX_PROBES
    ) -> Probes:
        """Asked again, it gives the same, but for links that robots.txt has since turned out to forbid."""
        chosen: Probes = {}
        for link in links:
            if len(chosen) == most:
                break
            if self._bounds.refusal(linked.page, link):
                continue
            target = self._frontier.owner(self._frontier.get(linked.target_ids[link.url]))
            if target.id != entry.id and (target.paid or target.held_for not in _OUT_OF_REACH):
                chosen.setdefault(target.id, (link.url, target))
        return chosen

    def send(self, entry: Entry, probes: Probes) -> bool:
        """Queue those that are not fetched yet. Gives whether there is any to wait for."""
        self._frontier.add_probes(entry.id, probes)
        for _, target in probes.values():
            if target.paid or target.is_seed or target.state not in ("held", "queued"):
                continue
            if not target.wanted:
                target.is_probe, target.parent_id, target.depth = True, entry.id, entry.depth + 1
            target.awaited = True
            target.move("queued")
            self._frontier.save(target)
        return any(target.state in PENDING for _, target in probes.values())

    def send_for_samples(self, entry: Entry, linked: LinkedPage, count: int) -> None:
        """Queue entries from all over a seed that is a listing, to form the topic from."""
        entries = [link for link in entries_of(linked.page) if not looks_like_navigation(link.url)]
        samples = self.choose(entry, linked, entries[:: max(len(entries) // count, 1)], count)
        self.send(entry, samples)
        for _, target in samples.values():
            target.is_probe = False  # A seed's links are wanted for themselves.
            self._frontier.save(target)

    def summaries(self, probes: Probes) -> list[Summary]:
        pages = self._pages.load_without_links(probes)
        return [pages[target_id].summary(url) for target_id, (url, _) in probes.items() if target_id in pages]
