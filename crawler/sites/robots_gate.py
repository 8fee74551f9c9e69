"""The robots.txt of each origin. No page is leased until its origin's rules are here.

The workers of a crawl share the files through the store, so a site is asked once and not by each.
"""

from dataclasses import dataclass, replace
from functools import partial

from classifier.urls import origin_of
from crawler.steps.messages import Reply, Task
from crawler.web.limits import MAX_REDIRECTS
from crawler.web.robots import RobotsRules
from storage.crawling.ledger import Ledger
from storage.crawling.origins import StoredRobots

_RULES_LAST_SECONDS = 24 * 3600
_FAILURE_LASTS_SECONDS = 600
_MAX_ORIGINS = 20_000
_ASK_AGAIN = 0


@dataclass(frozen=True)
class Permit:
    rules: RobotsRules
    expires_at: float
    failure: str = ""
    """Why the rules are unreachable, if they are."""


class RobotsGate:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._permits: dict[str, Permit] = {}

    def permit(self, url: str, now: float, *, is_retry: bool) -> Permit | None:
        """None means that `task_for(url)` must be done first."""
        origin = origin_of(url)
        permit = self._permits.get(origin)
        # The worker under which the page failed may have called for a check.
        if permit and now < permit.expires_at and (permit.failure or not is_retry):
            return permit
        if permit and permit.expires_at == _ASK_AGAIN:
            return None
        stored = self._ledger.origins.robots(origin, now)
        if stored is None:
            return None
        if not (permit and permit.expires_at == stored.expires_at):
            permit = Permit(RobotsRules.from_reply(stored.status, stored.body), stored.expires_at)
            self._keep(origin, permit)
        return permit

    def crawl_delay(self, url: str) -> float:
        permit = self._permits.get(origin_of(url))
        return (permit.rules.crawl_delay if permit else None) or 0

    def task_for(self, url: str, host_id: int) -> Task:
        origin = origin_of(url)
        return Task(f"{origin}/robots.txt", host_id, robots_of=origin)

    def redirected(self, task: Task, reply: Reply) -> Task | None:
        target = reply.location(task.url) if reply.is_redirect and task.redirects < MAX_REDIRECTS else None
        return replace(task, url=target, redirects=task.redirects + 1) if target else None

    def receive(self, origin: str, reply: Reply, now: float) -> None:
        """Take the last reply, after redirects and retries."""
        rules = RobotsRules.from_reply(reply.status, reply.body)
        if rules.unreachable or reply.status is None:
            self.close(origin, reply.error or f"its robots.txt answered HTTP {reply.status}", now)
        else:
            stored = StoredRobots(reply.status, reply.body * (reply.status < 300), now + _RULES_LAST_SECONDS)
            self._keep(origin, Permit(rules, stored.expires_at))
            self._ledger.write_later(partial(self._ledger.origins.save_robots, origin, stored))

    def close(self, origin: str, failure: str, now: float) -> None:
        self._keep(origin, Permit(RobotsRules(unreachable=True), now + _FAILURE_LASTS_SECONDS, failure))

    def ask_again(self, origin: str) -> None:
        """Let no page through until robots.txt has answered once more."""
        if (permit := self._permits.get(origin)) and not permit.failure:
            self._permits[origin] = replace(permit, expires_at=_ASK_AGAIN)
            self._ledger.write_later(partial(self._ledger.origins.expire_robots, origin))

    def _keep(self, origin: str, permit: Permit) -> None:
        self._permits.pop(origin, None)
        self._permits[origin] = permit
        if len(self._permits) > _MAX_ORIGINS:
            del self._permits[next(iter(self._permits))]
