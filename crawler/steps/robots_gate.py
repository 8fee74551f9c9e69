"""The robots.txt of each origin. No page is leased until its origin's rules are here."""

from dataclasses import dataclass, replace

from classifier.urls import origin_of
from crawler.steps.messages import Reply, Task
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
    def __init__(self) -> None:
        self._permits: dict[str, Permit] = {}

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

    def receive(self, origin: str, reply: Reply, now: float) -> None:
        """Take the last reply, after redirects and retries."""
        rules = RobotsRules.from_reply(reply.status, reply.body)
        if rules.unreachable:
            self.close(origin, reply.error or f"its robots.txt answered HTTP {reply.status}", now)
        else:
            self._keep(origin, Permit(rules, now + _RULES_LAST_SECONDS))

    def close(self, origin: str, failure: str, now: float) -> None:
        self._keep(origin, Permit(RobotsRules(unreachable=True), now + _FAILURE_LASTS_SECONDS, failure))

    def ask_again(self, origin: str) -> None:
        """Let no page through until robots.txt has answered once more."""
        if (permit := self._permits.get(origin)) and not permit.failure:
            self._permits[origin] = replace(permit, expires_at=0)

    def _keep(self, origin: str, permit: Permit) -> None:
        self._permits.pop(origin, None)
        self._permits[origin] = permit
        if len(self._permits) > _MAX_ORIGINS:
            del self._permits[next(iter(self._permits))]
