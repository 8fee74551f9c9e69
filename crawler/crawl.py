"""A running crawl, as one worker has it: it hands out requests, and takes their replies."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from classifier.model import Model
from crawler.notices import notices
from crawler.options import Plan
from crawler.sitemaps.parsing import Sitemap, parse_sitemap
from crawler.sitemaps.reader import SitemapReader
from crawler.steps.bounds import Bounds
from crawler.steps.dispatch import Dispatcher
from crawler.steps.expansion import Expander
from crawler.steps.judging import Judge
from crawler.steps.messages import Arrival, Pace, Task
from crawler.steps.probes import Prober
from crawler.steps.reading import Reading, read_replies
from crawler.steps.recording import Recorder
from crawler.steps.settling import Settler
from crawler.steps.tally import Tally
from crawler.transactions import StoreAwayError, Transactions
from storage.crawling.ledger import Ledger
from storage.files.warc.writer import WarcWriter
from storage.store import Store

_SECONDS_BETWEEN_LOOKS_AT_OTHERS = 0.25
_SECONDS_BETWEEN_RECLAIMS = 1
_SECONDS_WORTH_A_NOTICE = 60
_LONGEST_WAIT_SECONDS = 3600
_T = TypeVar("_T")
_Read = tuple[Arrival, Reading | Sitemap | str | None]


class Crawl:
    def __init__(
        self,
        store: Store,
        ledger: Ledger,
        plan: Plan,
        pace: Pace,
        model: Model,
        seeds: tuple[str, ...],
        warc: WarcWriter | None = None,
    ) -> None:
        self._warc = warc
        self._ledger = ledger
        self._plan = plan
        self._model = model
        self._seeds = seeds
        self._transactions = Transactions(store, ledger, self._rejoin)
        self.tally = tally = Tally(ledger, plan.max_pages)
        self.progress = tally.progress
        self.bounds = bounds = Bounds(plan, seeds)
        self._expander = expander = Expander(ledger, plan, bounds)
        self._judge = judge = Judge(ledger, plan, model, expander, Prober(ledger, bounds), tally.report)
        self._recorder = recorder = Recorder(ledger, pace, bounds, expander, judge, tally.report)
        self._sitemaps = sitemaps = SitemapReader(ledger, pace, bounds, expander)
        self._dispatcher = Dispatcher(ledger, plan, pace, bounds, recorder.reviser, sitemaps, tally.report)
        self._settler = Settler(ledger, plan, bounds, expander, judge, sitemaps, self._has_budget)
        self.parking = self._dispatcher.watch.parking
        self._open_entry_ids: set[int] = set()
        self._unstored: list[_Read] = []
        self._has_news = self._has_company = False
        self._reclaim_at = 0.0
        self._announced_ready_at: float | None = None
        self.is_over = False
        self.obstacle: str | None = None
        """Why it is over though it has links and budget left."""
        self.wake_at = 0.0
        """When `next_tasks` should be called again, if no reply comes before."""

    @property
    def in_flight(self) -> int:
        return self._dispatcher.in_flight

    def begin(self, *, refresh: bool = False) -> None:
        """Plant the seeds, and pick up whatever an earlier run left. Call it inside a transaction."""
        ledger, frontier = self._ledger, self._ledger.frontier
        ledger.leases.reclaim(self._plan.delay)
        if ledger.is_first_worker:
            ledger.origins.forget_robots()
            ledger.refreshes.withdraw_due()
            frontier.reopen(failed_seeds=not refresh)
        for seed_id in frontier.add(dict.fromkeys(self._seeds, "topic"), None).values():
            if not (seed := frontier.owner(frontier.get(seed_id))).is_seed:
                self._expander.want_as_seed(seed)
        self._settler.follow_new_rules()
        self._settler.settle()
        if refresh:  # Only now, so that what new rules let through does not pass for new links.
            self._begin_refresh()
        if ledger.is_first_worker:
            ledger.leases.requeue_held(self._plan.max_pages_per_host)
        self._settler.sitemaps_to_plant = self._plan.sitemaps
        self._settler.settle()
        self.tally.add_reported()
        ledger.hosts.refresh()

    def next_tasks(self) -> list[Task]:
        tasks: list[Task] = []
        watch = self._dispatcher.watch
        # Other workers may queue a link, free a host or die at any time.
        self.wake_at = time.time() + _SECONDS_BETWEEN_LOOKS_AT_OTHERS
        with suppress(StoreAwayError):
            self._store_replies()
            if watch.outages.is_hopeless(time.time()) and self._run(watch.is_outage_hopeless):
                self.obstacle, self.is_over = "no site has answered for some minutes", True
                return []
            tasks = self._run(self._lease)
            if self._is_stalled and not self._run(self._ledger.leases.are_any_out):
                tasks, is_stalled = self._run(self._look_again, alone=True)
                if is_stalled:
                    self._end_or_wait()
            self.wake_at = min(self.wake_at, self._dispatcher.wake_at or self.wake_at)
        self._open_entry_ids.update(task.entry_id for task in tasks if task.entry_id is not None)
        return tasks

    def receive(self, arrivals: Sequence[Arrival]) -> None:
        """They are read first, outside any transaction. If the database is away, they wait in memory."""
        pages = [item for item in arrivals if item.task.entry_id is not None and not item.task.is_sitemap]
        readings = read_replies(self._model, self._judge.topic, pages, keeps_records=bool(self._warc))
        for arrival in arrivals:
            self._dispatcher.release(*arrival)
        for (task, reply, _), reading in zip(pages, readings, strict=True):
            self.parking.observe(task.url, reply, reading)
        self._unstored += zip(pages, readings, strict=True)
        for arrival in arrivals:
            task, reply, _ = arrival
            if task.is_sitemap:
                sitemap = parse_sitemap(reply.body, task.url) if 200 <= (reply.status or 0) < 300 else None
                self._unstored.append((arrival, sitemap))
        self._has_news = True
        with suppress(StoreAwayError):
            self._store_replies()

    def write_due_replies(self) -> None:
        """Call it in a transaction of its own: verdicts are then committed, and workers take turns."""
        if self._warc:
            replies = self._ledger.replies
            page_ids = replies.due_ids()
            self._warc.append(map(replies.record, page_ids))
            for page_id in page_ids:
                replies.drop(page_id)

    @property
    def _is_idle(self) -> bool:
        return not self.in_flight and self._dispatcher.wake_at is None

    @property
    def _is_stalled(self) -> bool:
        """It has nothing to do, either at all or for a long time of which it has not yet told."""
        ready_at = self._dispatcher.wake_at
        if self.in_flight or ready_at is None:
            return self._is_idle
        return ready_at - time.time() >= _SECONDS_WORTH_A_NOTICE and ready_at != self._announced_ready_at

    def _has_budget(self) -> bool:
        return self._ledger.leases.spent() < self._dispatcher.budget

    def _begin_refresh(self) -> None:
        refreshes, now = self._ledger.refreshes, time.time()
        if not refreshes.is_resumable(now):
            refreshes.start(now, all_pages=self._plan.follow == "all")
            if self._plan.sitemaps:
                self._ledger.sitemaps.forget_files()
        elif self._ledger.is_first_worker:
            notices.warning("Resuming the refresh that was cut short.")
        refreshes.queue_due()
        self._ledger.leases.charge_to(refreshes)
        self._dispatcher.keep_to_refresh()
        self._expander.is_refreshing = True
        self._settler.seeds_answered = False
        self.progress.max_pages, self.progress.refreshed = self._dispatcher.budget, refreshes.spent()

    def _run(self, work: Callable[[], _T], *, alone: bool = False) -> _T:
        """One transaction. `alone` keeps all other workers out."""

        def tallied() -> _T:
            self._ledger.on_rollback(partial(self._expander.forget, tuple(self._expander.to_revisit)))
            if not self._settler.is_steady:
                self._settler.settle()  # To catch up with the others.
            outcome = work()
            self.tally.add_reported()
            return outcome

        is_shared = self._settler.is_steady and not (alone or self._expander.is_refreshing)
        outcome = self._transactions.run(tallied, shared=is_shared)
        if self._expander.is_refreshing:
            self.progress.refreshed = self._dispatcher.budget - self._dispatcher.budget_left
        return outcome

    def _store_replies(self) -> None:
        while self._has_news:
            # Among other writers, short transactions wait less for each other, and lose less by a conflict.
            is_crowded = self._has_company and self._ledger.session.dialect.runs_writers_at_once
            batch = self._unstored[: 1 if is_crowded else None]
            tasks = [arrival.task for arrival, _ in batch]
            self._run(partial(self._record, batch), alone=any(task.is_sitemap for task in tasks))
            self._open_entry_ids.difference_update(task.entry_id for task in tasks)
            del self._unstored[: len(batch)]
            self._has_news = bool(self._unstored)
            if self._warc and not self._has_news:
                self._run(self.write_due_replies, alone=True)

    def _record(self, batch: Sequence[_Read]) -> None:
        # One worker at a time records a host's pages, so that copies and traps are seen.
        self._ledger.session.lock_hosts({arrival.task.host_id for arrival, _ in batch})
        for (task, reply, now), reading in batch:
            assert task.entry_id is not None
            entry = self._ledger.frontier.get(task.entry_id)
            if not self._ledger.leases.is_open(entry, task.url):
                continue
            if entry.state == "queued":  # The lease was taken back, and the row now leaves the queue again.
                self._ledger.hosts.touch([entry.host_id])
            if task.is_sitemap:
                assert not isinstance(reading, Reading | str)
                self._sitemaps.record(entry, reply, reading, self._judge.topic, now)
            else:
                assert not isinstance(reading, Sitemap)
                self._recorder.record(entry, reply, reading, now)
        self._settler.settle()

    def _lease(self) -> list[Task]:
        if time.monotonic() > self._reclaim_at and self._transactions.knows_who_lives:
            self._has_company = self._ledger.leases.reclaim(self._plan.delay) > 1
            if self._has_company:
                self.parking.catch_up()
            self._reclaim_at = time.monotonic() + _SECONDS_BETWEEN_RECLAIMS
        tasks: list[Task] = []
        while True:
            refusals = self._dispatcher.refusals
            tasks += self._dispatcher.lease(time.time())
            if refusals == self._dispatcher.refusals:
                return tasks
            self._settler.settle()  # What was refused may be the last seed or probe that pages waited for.

    def _look_again(self) -> tuple[list[Task], bool]:
        """No worker seems to have anything to do. Gives any tasks after all, and whether that is so."""
        if self._ledger.leases.are_any_out():
            return [], False
        tasks = self._lease()  # Another worker may have queued something since the last look.
        if self._is_idle:
            self._settler.settle(may_wait=self._has_budget())
            tasks = self._lease()
        return tasks, self._is_stalled

    def _rejoin(self) -> None:
        self._ledger.leases.rejoin(self._open_entry_ids, self._dispatcher.held_host_ids)

    def _end_or_wait(self) -> None:
        ready_at = self._dispatcher.wake_at
        if ready_at is None:
            self.is_over = True
            return
        self._announced_ready_at = ready_at
        moment = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(min(ready_at, 2**32)))
        if ready_at - time.time() > _LONGEST_WAIT_SECONDS:
            self.obstacle, self.is_over = f"no site may be asked before {moment}", True
        else:
            notices.warning("Waiting: no site may be asked before %s.", moment)
