"""Chooses the next requests: the best URL of the hosts that may be asked now.

A row is leased only when it can be sent at once, so that each choice uses all that is known by then.
"""

from collections import Counter
from collections.abc import Callable

from crawler.options import Plan
from crawler.steps.bounds import Bounds
from crawler.steps.messages import Pace, Reply, Task
from crawler.steps.robots_gate import RobotsGate
from storage.crawling.entry import PAID_PRIORITY, Entry, HeldFor
from storage.crawling.ledger import Ledger
from storage.crawling.pages import Fetch

PROBE_TIMEOUT_SECONDS = 10.0
_MAX_RETRY_AFTER_SECONDS = 3600


class Dispatcher:
    def __init__(
        self, ledger: Ledger, plan: Plan, pace: Pace, bounds: Bounds, report: Callable[[Entry], None]
    ) -> None:
        self._ledger = ledger
        self._plan = plan
        self._pace = pace
        self._bounds = bounds
        self._report = report
        self._gate = RobotsGate(pace)
        self._open: Counter[int] = Counter()
        self._busy: set[int] = set()
        self._robots_redirects: list[Task] = []
        self.budget_left = plan.max_pages
        self.refusals = 0
        self.wake_at: float | None = None
        """When `lease` may have more to give, if no reply comes before."""

    @property
    def in_flight(self) -> int:
        return self._open.total()

    def lease(self, now: float) -> list[Task]:
        hosts, leases = self._ledger.hosts, self._ledger.leases
        tasks, self._robots_redirects = self._robots_redirects, []
        self.budget_left = self._plan.max_pages - leases.spent()
        self.wake_at = leases.requeue_due(now)
        while self.in_flight < self._pace.concurrency:
            floor = 0 if self.budget_left > 0 else PAID_PRIORITY
            host_id = hosts.best_ready(now, floor, self._busy)
            if host_id is None:
                moments = (self.wake_at, hosts.next_ready_at(floor, self._busy))
                self.wake_at = min((moment for moment in moments if moment is not None), default=None)
                break
            if task := self._task_for(self._ledger.frontier.best_on(host_id), now):
                tasks.append(task)
                self._open[host_id] += 1
                one_at_a_time = task.robots_of or self._delay(task.url)
                if one_at_a_time or self._open[host_id] >= self._pace.concurrency_per_host:
                    self._busy.add(host_id)
        return tasks

    def release(self, task: Task, reply: Reply, now: float) -> None:
        """A request has ended. Counting the delay from here keeps it whole, however late it was sent."""
        pause = _retry_after(reply)
        if task.robots_of:
            if onward := self._gate.redirected(task, reply):
                self._robots_redirects.append(onward)
                return
            pause = max(pause, self._gate.receive(task.robots_of, reply, now))
        if pause := max(pause, self._delay(task.robots_of or task.url)):
            self._ledger.hosts.pause(task.host_id, now + pause)
        self._busy.discard(task.host_id)
        self._open -= Counter([task.host_id])

    def _task_for(self, entry: Entry, now: float) -> Task | None:
        url = entry.request_url
        if not self._bounds.scope.allows(url):
            return self._refuse(entry, "scope")
        self._bounds.clear_for_request(url)
        permit = self._gate.permit(url, now)
        if permit is None:
            self._ledger.hosts.pause(entry.host_id, now + self._delay(url))
            return self._gate.task_for(url, entry.host_id)
        if permit.rules.unreachable:
            return self._refuse(entry, "unreachable", permit.failure)
        if not permit.rules.allows(url):
            return self._refuse(entry, "robots")
        self.budget_left -= self._ledger.leases.take(entry, now + self._delay(url))
        return Task(url, entry.host_id, entry.id, timeout=None if entry.wanted else PROBE_TIMEOUT_SECONDS)

    def _refuse(self, entry: Entry, reason: HeldFor, error: str | None = None) -> Task | None:
        entry.move("held", reason)
        self._ledger.frontier.save(entry)
        self.refusals += 1
        if error and (entry.is_seed or entry.paid):
            self._ledger.pages.save_fetch(entry, Fetch(error=error))
            self._report(entry)
        elif entry.redirect_url:
            self._report(entry)
        return None

    def _delay(self, url: str) -> float:
        return max(self._plan.delay, self._gate.crawl_delay(url))


def _retry_after(reply: Reply) -> float:
    seconds = reply.headers.get("retry-after", "").strip() if reply.status in (429, 503) else ""
    return min(float(seconds), _MAX_RETRY_AFTER_SECONDS) if seconds.isdecimal() else 0
