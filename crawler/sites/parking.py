"""A site that keeps turning the crawler away is left alone for the rest of the run."""

from functools import partial

from classifier.abstention.walls import is_challenge
from classifier.urls import origin_of
from crawler.notices import notices
from crawler.steps.messages import Reply
from crawler.steps.reading import Reading
from storage.crawling.ledger import Ledger

REFUSALS_TO_PARK = 8


class Parking:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._streaks = ledger.origins.refusal_streaks()
        # Each run asks a parked site once more, as the user may have settled the matter.
        self._on_trial = set(self.parked)

    @property
    def parked(self) -> list[str]:
        """By any worker."""
        streaks = self._ledger.origins.refusal_streaks()
        return sorted(origin for origin, streak in streaks.items() if streak >= REFUSALS_TO_PARK)

    def is_parked(self, origin: str) -> bool:
        return self._streaks.get(origin, 0) >= REFUSALS_TO_PARK and origin not in self._on_trial

    def is_wary(self, origin: str) -> bool:
        """Whether the site should get only one request at a time."""
        return self._streaks.get(origin, 0) > 1

    def observe(self, url: str, reply: Reply, reading: Reading | str | None) -> None:
        origin = origin_of(url)
        if self.is_parked(origin):
            return
        is_page = isinstance(reading, Reading)
        reason = reading.verdict.reason if isinstance(reading, Reading) else None
        if reply.status in (401, 403) or is_challenge(reason):
            self._ledger.write_later(partial(self._ledger.origins.count_refusal, origin))
            self._note(origin, self._streaks.get(origin, 0) + 1)
        elif is_page and self._streaks.get(origin):
            self._ledger.write_later(partial(self._ledger.origins.end_refusals, origin))
            self._note(origin, 0)

    def catch_up(self) -> None:
        """Learn how the sites have answered other workers."""
        stored = self._ledger.origins.refusal_streaks()
        for origin in {origin for origin, _ in stored.items() ^ self._streaks.items()}:
            self._note(origin, stored.get(origin, 0))
        self._streaks = stored

    def _note(self, origin: str, streak: int) -> None:
        was_parked = self.is_parked(origin)
        self._streaks[origin] = streak
        self._on_trial.discard(origin)
        if self.is_parked(origin) and not was_parked:
            notices.warning("Parked %s: it keeps answering 401, 403 or a challenge page.", origin)
