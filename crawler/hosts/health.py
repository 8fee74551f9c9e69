"""What the replies say of each site. They are observed once, as they arrive, and outside any transaction."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from classifier.abstention.walls import is_challenge
from classifier.urls import as_given, origin_of
from crawler.analysis import Analysis, Content
from crawler.hosts.backoff import Backoff, retry_after
from crawler.hosts.outages import Outages
from crawler.messages import Arrival, Task
from crawler.notices import notices
from crawler.web.limits import MAX_REDIRECTS
from crawler.web.robots import Robots, RobotsCache, RobotsRules
from storage.crawl.changes import Changes, HostChange, StoredRobots

REFUSALS_TO_PARK = 8

_RULES_LAST_SECONDS = 24 * 3600
_FAILURE_LASTS_SECONDS = 600
_ASK_AGAIN = 0


class Site(NamedTuple):
    """What a lease must know of an origin."""

    robots: Robots | None = None
    """None if its robots.txt must be requested first."""
    crawl_delay: float = 0
    is_parked: bool = False
    needs_care: bool = False
    """Whether it should get only one request at a time."""
    stored: StoredRobots | None = None


class Health:
    """What follows for the store is added to the `changes` that a method is given."""

    def __init__(self, tries: int, refusal_streaks: Mapping[str, int]) -> None:
        self.outages = Outages(tries)
        self._backoff = Backoff(tries)
        self._robots = RobotsCache(_RULES_LAST_SECONDS, _FAILURE_LASTS_SECONDS)
        self._streaks = dict(refusal_streaks)
        # Each run asks a parked site once more, as the user may have settled the matter.
        self._on_trial = set(parked_among(refusal_streaks))

    def knows_robots(self, origin: str, now: float, *, is_retry: bool) -> bool:
        """If not, the store may. The worker under which a page failed may have called for a check."""
        robots = self._robots.fresh(origin, now)
        return robots is not None and (bool(robots.failure) or not is_retry)

    def site(self, origin: str, now: float, stored: StoredRobots | None, *, is_retry: bool) -> Site:
        """It changes nothing. The workers share robots.txt through the store, so a site is asked once."""
        robots = latest = self._robots.latest(origin)
        if not self.knows_robots(origin, now, is_retry=is_retry):
            if stored is None or stored.expires_at <= now or (latest and latest.expires_at == _ASK_AGAIN):
                robots = None
            elif not (latest and latest.expires_at == stored.expires_at):
                robots = latest = _parsed(stored)
        needs_care = self._backoff.is_strained(origin) or self._streaks.get(origin, 0) > 1
        crawl_delay = (latest.rules.crawl_delay if latest else None) or 0
        return Site(robots, crawl_delay, self._is_parked(origin), needs_care, stored)

    def leased(self, tasks: Iterable[Task], sites: Mapping[str, Site], answered: Mapping[str, int]) -> None:
        """Take over what a committed lease read. `answered` gives the hosts of origins that did so."""
        for origin, site in sites.items():
            if site.robots:
                self._robots.keep(origin, site.robots)
        for origin, host_id in answered.items():
            self.outages.heard_of(origin, host_id)
        if any(task.is_witness for task in tasks):
            self.outages.witness = None

    def observe(self, arrival: Arrival, delay: float, changes: Changes) -> Task | None:
        """A request has ended. Gives the next one, if it was for a robots.txt that redirects."""
        task, reply, now = arrival
        is_redirected = task.robots_of and reply.is_redirect and task.redirects < MAX_REDIRECTS
        if is_redirected and (target := reply.location(task.url)):
            return replace(task, url=target, address=as_given(target), redirects=task.redirects + 1)
        origin = task.robots_of or origin_of(task.url)
        observe = self._after_robots if task.robots_of else self._after_page
        pause = max(observe(origin, arrival, changes), retry_after(reply, now))
        if not reply.is_cached:  # Counting the delay from here keeps it whole, however late it was sent.
            pause = max(pause, delay, self._robots.crawl_delay(origin))
        if task.is_exclusive:
            changes.change_host(task.host_id, HostChange(now + pause, reply.is_cached, is_held=False))
        elif pause:
            changes.change_host(task.host_id, HostChange(now + pause))
        return None

    def count_refusal(self, arrival: Arrival, content: Content, changes: Changes) -> None:
        """A site that keeps turning the crawler away is parked: left alone for the rest of the run."""
        origin, is_page = origin_of(arrival.task.url), isinstance(content, Analysis)
        if self._is_parked(origin):
            return
        reason = content.verdict.reason if isinstance(content, Analysis) else None
        if arrival.reply.status in (401, 403) or is_challenge(reason):
            changes.refusals.append(origin)
            self._note_streak(origin, self._streaks.get(origin, 0) + 1)
        elif is_page and self._streaks.get(origin):
            changes.ended_refusals.add(origin)
            changes.refusals = [other for other in changes.refusals if other != origin]
            self._note_streak(origin, 0)

    def catch_up(self, refusal_streaks: Mapping[str, int]) -> None:
        """Learn how the sites have answered other workers."""
        for origin in {origin for origin, _ in refusal_streaks.items() ^ self._streaks.items()}:
            self._note_streak(origin, refusal_streaks.get(origin, 0))
        self._streaks = dict(refusal_streaks)

    def _after_robots(self, origin: str, arrival: Arrival, changes: Changes) -> float:
        task, reply, now = arrival
        if reply.is_temporary_failure:
            if pause := self.outages.failed(origin, now, as_witness=task.is_witness):
                return pause
            changes.pardoned += self._backoff.end(origin, was_down=True)
        elif reply.status is not None:
            if self.outages.answered(origin, task.host_id, now):
                changes.pardoned += self._backoff.end(origin, was_down=True)
                changes.revived_hosts.append(task.host_id)
            self._backoff.passed_check(origin)
        failure = reply.error or f"its robots.txt answered HTTP {reply.status}"
        robots = self._robots.learn(origin, RobotsRules.from_reply(reply.status, reply.body), failure, now)
        if reply.status and not robots.failure:
            changes.robots[origin] = StoredRobots(
                reply.status, reply.body * (reply.status < 300), robots.expires_at
            )
        return 0

    def _after_page(self, origin: str, arrival: Arrival, changes: Changes) -> float:
        task, reply, now = arrival
        if not reply.is_temporary_failure:
            if reply.status is not None:
                was_down = self.outages.answered(origin, task.host_id, now)
                changes.pardoned += self._backoff.end(origin, was_down=was_down)
            return 0
        pause = self._backoff.failed(origin, task, reply, now)
        if self._backoff.is_hopeless(origin, now):
            changes.pardoned += self._backoff.end(origin, was_down=True)
            failure = reply.error or f"the site keeps answering HTTP {reply.status}"
            self._robots.learn(origin, RobotsRules(unreachable=True), failure, now)
            return 0
        robots = self._robots.latest(origin)
        if self._backoff.calls_for_check(origin, reply) and robots and not robots.failure:
            # No page goes through until robots.txt has answered once more.
            self._robots.keep(origin, robots._replace(expires_at=_ASK_AGAIN))
            changes.robots[origin] = None
        return pause

    def _is_parked(self, origin: str) -> bool:
        return self._streaks.get(origin, 0) >= REFUSALS_TO_PARK and origin not in self._on_trial

    def _note_streak(self, origin: str, streak: int) -> None:
        was_parked = self._is_parked(origin)
        self._streaks[origin] = streak
        self._on_trial.discard(origin)
        if self._is_parked(origin) and not was_parked:
            notices.warning("Parked %s: it keeps answering 401, 403 or a challenge page.", origin)


def parked_among(refusal_streaks: Mapping[str, int]) -> list[str]:
    return sorted(origin for origin, streak in refusal_streaks.items() if streak >= REFUSALS_TO_PARK)


@lru_cache(maxsize=64)
def _parsed(stored: StoredRobots) -> Robots:
    return Robots(RobotsRules.from_reply(stored.status, stored.body), stored.expires_at)
