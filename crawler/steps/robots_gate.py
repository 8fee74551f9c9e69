"""The robots.txt of each origin. No page is leased until its origin's rules are here."""

from dataclasses import dataclass, replace

from classifier.urls import origin_of
from crawler.steps.messages import Pace, Reply, Task
from crawler.web.limits import MAX_REDIRECTS
from crawler.web.robots import RobotsRules

_RULES_LAST_SECONDS = 24 * 3600
_FAILURE_LASTS_SECONDS = 600
_MAX_ORIGINS = 20_000


@dataclass(frozen=True)
class Permit:
    rules: RobotsRules
    expires_at: float
    failure: str = ""
    """Why the rules are unreachable, if they are."""


class RobotsGate:
    def __init__(self, pace: Pace) -> None:
        self._pace = pace
        self._permits: dict[str, Permit] = {}
        self._failures: dict[str, int] = {}

    def permit(self, url: str, now: float) -> Permit | None:
        """None means that `task_for(url)` must be done first."""
        permit = self._permits.get(origin_of(url))
        return permit if permit and now < permit.expires_at else None

    def crawl_delay(self, url: str) -> float:
        permit = self._permits.get(origin_of(url))
        return (permit.rules.crawl_delay if permit else None) or 0

    def task_for(self, url: str, host_id: int) -> Task:
        origin = origin_of(url)
        return Task(f"{origin}/robots.txt", host_id, robots_of=origin)

    def redirected(self, task: Task, reply: Reply) -> Task | None:
        target = reply.location(task.url) if reply.is_redirect and task.redirects < MAX_REDIRECTS else None
        return replace(task, url=target, redirects=task.redirects + 1) if target else None

    def receive(self, origin: str, reply: Reply, now: float) -> float:
        """Take the last reply after redirects. Gives the seconds to wait before the host is asked again."""
        failures = self._failures.pop(origin, 0) + 1
        if reply.is_temporary_failure and failures < self._pace.tries:
            self._failures[origin] = failures
            return self._pace.back_off(failures)
        rules = RobotsRules.from_reply(reply.status, reply.body)
        if rules.unreachable:
            failure = reply.error or f"its robots.txt answered HTTP {reply.status}"
            permit = Permit(rules, now + _FAILURE_LASTS_SECONDS, failure)
        else:
            permit = Permit(rules, now + _RULES_LAST_SECONDS)
        self._permits.pop(origin, None)
        self._permits[origin] = permit
        if len(self._permits) > _MAX_ORIGINS:
            del self._permits[next(iter(self._permits))]
        return 0
