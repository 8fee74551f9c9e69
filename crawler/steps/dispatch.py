"""Chooses the next requests: the best URL of the hosts that may be asked now.

A row is leased only when it can be sent at once, so that each choice uses all that is known by then.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from classifier.urls import origin_of
from crawler.options import Plan
from crawler.sitemaps.reader import SitemapReader
from crawler.sites.watch import SiteWatch
from crawler.steps.bounds import Bounds
from crawler.steps.messages import Pace, Reply, Task
from crawler.steps.revisiting import Reviser
from storage.crawling.entry import (
    FRESH_LIFT,
    LISTING_LIFT,
    NEW_LINK_LIFT,
    PAID_PRIORITY,
    PROBE_PRIORITY,
    Entry,
    HeldFor,
)
from storage.crawling.ledger import Ledger
from storage.crawling.pages import Fetch

PROBE_TIMEOUT_SECONDS = 10.0
# One page in this many goes to the host that has had the fewest, whatever its links' ranks.
_FAIR_TURN = 4
_SECONDS_BEHIND_A_LOCK = 0.02


class Dispatcher:
    def __init__(
        self,
        ledger: Ledger,
        plan: Plan,
        pace: Pace,
        bounds: Bounds,
        reviser: Reviser,
        sitemaps: SitemapReader,
        report: Callable[[Entry], None],
    ) -> None:
        self._ledger = ledger
        self._plan = plan
        self._pace = pace
        self._bounds = bounds
        self._reviser = reviser
        self._sitemaps = sitemaps
        self._report = report
        self.watch = SiteWatch(ledger, pace)
        self._gate = self.watch.gate
        self._open: Counter[int] = Counter()
        self._busy: set[int] = set()
        self._alone: set[Task] = set()
        """The open requests beside which their host gets no new one."""
        self._robots_redirects: list[Task] = []
        self._floors: dict[int | None, float] = {}
        """By open row that may bring better links: the least priority that need not wait for it."""
        self._floor: float = 0
        self.budget = self.budget_left = plan.max_pages
        self.refusals = 0
        self.wake_at: float | None = None
        """When `lease` may have more to give, if no reply comes before."""

    @property
    def in_flight(self) -> int:
        return self._open.total()

    def keep_to_refresh(self) -> None:
        self._floor, self.budget = FRESH_LIFT, self._plan.refresh_budget

    @property
    def held_host_ids(self) -> set[int]:
        return {task.host_id for task in self._alone}

    def lease(self, now: float) -> list[Task]:
        hosts, leases = self._ledger.hosts, self._ledger.leases
        self._prepare_undoing()
        tasks, self._robots_redirects = self._robots_redirects, []
        self.budget_left = before = self.budget - leases.spent()
        self.wake_at = leases.requeue_due(now)
        if task := self._witness_task(now):
            tasks.append(self._opened(task))
        locked: set[int] = set()
        while self.in_flight < self._pace.concurrency:
            floor = max([self._floor, *self._floors.values()]) if self.budget_left > 0 else PAID_PRIORITY
            host_id = self._choose_host(now, floor, self._busy | locked)
            if host_id is None:
                self._wake_by(hosts.next_ready_at(floor, self._busy), now)
                break
            if (entry := self._ledger.frontier.best_on(host_id, floor)) is None:
                locked.add(host_id)
            elif task := self._task_for(entry, now):
                tasks.append(self._opened(task))
        leases.pay(before - self.budget_left, self.budget)
        return tasks

    def release(self, task: Task, reply: Reply, now: float) -> None:
        """A request has ended. Counting the delay from here keeps it whole, however late it was sent.

        Call it outside a transaction: the next one writes what follows from it.
        """
        self._floors.pop(task.entry_id, None)
        was_alone = task in self._alone
        self._alone.discard(task)
        if task.robots_of and (onward := self._gate.redirected(task, reply)):
            self._robots_redirects.append(onward)
            self._alone.add(onward)
            return
        pause = max(self.watch.observe(task, reply, now), self._delay(task.robots_of or task.url))
        if reply.is_cached and was_alone:
            self._ledger.write_later(partial(self._ledger.hosts.wake, task.host_id))
            pause = 0
        if pause or was_alone:
            self._ledger.hosts.release(task.host_id, now + pause, lets_go=was_alone)
        self._open -= Counter([task.host_id])
        if was_alone or task.host_id not in self.held_host_ids:
            self._busy.discard(task.host_id)

    def _prepare_undoing(self) -> None:
        names = ("_open", "_busy", "_alone", "_robots_redirects", "_floors")
        before, outages = {name: getattr(self, name).copy() for name in names}, self.watch.outages
        self._ledger.on_rollback(partial(vars(self).update, before))
        self._ledger.on_rollback(partial(setattr, outages, "witness", outages.witness))

    def _wake_by(self, ready_at: float | None, now: float) -> None:
        if ready_at is not None:
            # A host that is ready, and yet was not given, is locked by another worker.
            ready_at = ready_at if ready_at > now else now + _SECONDS_BEHIND_A_LOCK
            self.wake_at = min(self.wake_at or ready_at, ready_at)

    def _opened(self, task: Task) -> Task:
        self._open[task.host_id] += 1
        if task.robots_of or self._delay(task.url) or self.watch.needs_care(task.url):
            self._alone.add(task)
            self._ledger.hosts.hold(task.host_id)
        if task in self._alone or self._open[task.host_id] >= self._pace.concurrency_per_host:
            self._busy.add(task.host_id)
        return task

    def _choose_host(self, now: float, floor: float, busy: set[int]) -> int | None:
        hosts = self._ledger.hosts
        best = hosts.best_ready(now, floor, busy)
        if best is None:
            return None
        if best.priority < PROBE_PRIORITY and self.budget_left % _FAIR_TURN == 0:
            best = hosts.least_served(now, floor, busy) or best
        # Or else a few slow hosts would come to hold every connection.
        if self._open[best.id] and 2 * self.in_flight >= self._pace.concurrency:
            may_pass = best.priority < PROBE_PRIORITY or self.budget_left > self._pace.concurrency
            best = (hosts.best_ready(now, floor, busy.union(self._open)) if may_pass else None) or best
        return best.id

    def _witness_task(self, now: float) -> Task | None:
        witness = self.watch.outages.witness
        if (
            not witness
            or self._open[witness.host_id]
            or not self._ledger.hosts.is_ready(witness.host_id, now)
        ):
            return None
        self.watch.outages.witness = None
        return replace(self._gate.task_for(*witness), is_witness=True)

    def _task_for(self, entry: Entry, now: float) -> Task | None:
        url = entry.request_url
        if entry.is_seed:  # It may have redirected under another worker.
            self._bounds.scope.add(url)
        if not self._bounds.scope.allows(url):
            return self._refuse(entry, "scope")
        if entry.is_sitemap and not self._plan.sitemaps:
            self._sitemaps.put_off(entry)
            return None
        if self._is_excluded(entry):
            return self._refuse(entry, "excluded")
        self._bounds.clear_for_request(url)
        permit = self._gate.permit(url, now, is_retry=entry.tries > 0)
        if permit is None:
            self._ledger.hosts.pause(entry.host_id, now + self._delay(url))
            return self.watch.robots_task(url, entry.host_id)
        if permit.rules.unreachable:
            return self._refuse(entry, "unreachable", permit.failure)
        if entry.is_sitemap and self._sitemaps.take_from_robots(entry, permit.rules):
            return None
        if not permit.rules.allows(url):
            return self._refuse(entry, "robots")
        if reason := self._share_refusal(entry):
            return self._refuse(entry, reason)
        conditions = self._conditions(entry)
        self.budget_left -= self._ledger.leases.take(entry, now + self._delay(url))
        if entry.is_sitemap:
            self._floors[entry.id] = PROBE_PRIORITY
            return Task(url, entry.host_id, entry.id, is_sitemap=True, earlier_tries=entry.tries)
        if self._floor and entry.lift >= LISTING_LIFT:
            self._floors[entry.id] = NEW_LINK_LIFT
        timeout = None if entry.wanted else PROBE_TIMEOUT_SECONDS
        return Task(
            url,
            entry.host_id,
            entry.id,
            timeout=timeout,
            conditions=conditions,
            earlier_tries=entry.tries,
            robots=self._ledger.origins.robots(origin_of(url), now) if self._plan.render else None,
        )

    def _is_excluded(self, entry: Entry) -> bool:
        if entry.is_sitemap:
            return self._bounds.excludes_sitemap(entry.request_url)
        return not entry.is_seed and self._bounds.excludes(entry.request_url)

    def _conditions(self, entry: Entry) -> tuple[tuple[str, str], ...]:
        validators = self._ledger.pages.validators(entry.id) if entry.has_page else ()
        pairs = zip(("If-None-Match", "If-Modified-Since"), validators, strict=False)
        return tuple(
            (name, value) for name, value in pairs if value and value.isascii() and value.isprintable()
        )

    def _share_refusal(self, entry: Entry) -> HeldFor | None:
        """Why its site gets no more of the budget."""
        if not entry.costs_budget:
            return None
        if self.watch.parking.is_parked(origin_of(entry.request_url)):
            return "parked"
        limit = self._plan.max_pages_per_host
        return "host-limit" if limit and self._ledger.hosts.requested(entry.host_id) >= limit else None

    def _refuse(self, entry: Entry, reason: HeldFor, error: str | None = None) -> Task | None:
        self.refusals += 1
        entry.due = False
        if entry.is_sitemap:
            self._sitemaps.refuse(entry, reason)
            return None
        if entry.has_page:
            self._reviser.refuse(entry, error)
            return None
        entry.move("held", reason)
        self._ledger.frontier.save(entry)
        if error and (entry.is_seed or entry.paid):
            self._ledger.pages.save_fetch(entry, Fetch(error=error))
            self._report(entry)
        elif entry.redirect_url:
            self._report(entry)
        return None

    def _delay(self, url: str) -> float:
        return max(self._plan.delay, self._gate.crawl_delay(url))
