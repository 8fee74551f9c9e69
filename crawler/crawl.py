"""A running crawl: it hands out requests, and takes their replies. Each call is one transaction."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from sqlalchemy.exc import DBAPIError

from classifier.model import Model
from crawler.notices import notices
from crawler.options import Plan
from crawler.sitemaps.parsing import parse_sitemap
from crawler.sitemaps.reader import SitemapReader
from crawler.steps.bounds import Bounds
from crawler.steps.dispatch import Dispatcher
from crawler.steps.expansion import Expander
from crawler.steps.judging import Judge
from crawler.steps.messages import Pace, Reply, Task
from crawler.steps.probes import Prober
from crawler.steps.reading import Reading, read_reply
from crawler.steps.recording import Recorder
from crawler.summary import Progress
from storage import crawls
from storage.crawling.entry import Entry
from storage.crawling.ledger import Ledger
from storage.files.warc.writer import WarcWriter, response_record
from storage.store import Store

_SECONDS_BETWEEN_LOOKS_AT_OTHERS = 0.25
_SECONDS_BETWEEN_RECOUNTS = 10
_SECONDS_WORTH_A_NOTICE = 60
_LONGEST_WAIT_SECONDS = 3600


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
        self._store = store
        self._ledger = ledger
        self._plan = plan
        self._model = model
        self._seeds = seeds
        self._seeds_answered = False
        self._reported: list[str] = []
        self.bounds = bounds = Bounds(plan, seeds)
        self._expander = Expander(ledger, plan, bounds)
        self._judge = Judge(ledger, plan, model, self._expander, Prober(ledger, bounds), self._report)
        self._recorder = Recorder(ledger, pace, bounds, self._expander, self._judge, self._report)
        self._sitemaps = SitemapReader(ledger, pace, bounds, self._expander)
        self._sitemaps_to_plant = self._sitemaps_to_follow_again = False
        self._dispatcher = Dispatcher(
            ledger, plan, pace, bounds, self._recorder.reviser, self._sitemaps, self._report
        )
        self._results: list[dict[str, Any]] = []
        self.progress = Progress(ledger.name, plan.max_pages, 0, 0)
        self._recount()
        self._announced_wake_at: float | None = None
        self.parking = self._dispatcher.watch.parking
        self.is_over = False
        self.obstacle: str | None = None
        """Why it is over though it has links and budget left."""
        self.wake_at: float | None = None
        """When `next_tasks` should be called again, if no reply comes before."""

    def begin(self, *, refresh: bool = False) -> None:
        """Plant the seeds, and pick up whatever an earlier run left. Call it inside a transaction."""
        frontier = self._ledger.frontier
        self._ledger.leases.reclaim()
        self._ledger.refreshes.withdraw_due()
        frontier.reopen(failed_seeds=not refresh)
        for seed_id in frontier.add(dict.fromkeys(self._seeds, "topic"), None).values():
            if not (seed := frontier.owner(frontier.get(seed_id))).is_seed:
                self._expander.want_as_seed(seed)
        for seed in frontier.seeds():
            self.bounds.scope.add(seed.request_url)
        self._follow_new_rules()
        self._settle()
        if refresh:  # Only now, so that what new rules let through does not pass for new links.
            self._begin_refresh()
        self._ledger.leases.requeue_held(self._plan.max_pages_per_host)
        self._sitemaps_to_plant = self._plan.sitemaps
        self._settle()
        self._ledger.hosts.refresh()

    def next_tasks(self) -> list[Task]:
        if self._dispatcher.watch.outages.is_hopeless(time.time()):
            self.obstacle, self.is_over = "no site has answered for some minutes", True
            return []
        with self._transaction():
            tasks = self._lease()
            if not self._dispatcher.in_flight and self.wake_at is None:
                tasks = self._wind_up()
        if not self._dispatcher.in_flight and self.wake_at is not None:
            self._consider_waiting(self.wake_at)
        return tasks

    def receive(self, task: Task, reply: Reply) -> None:
        if task.is_sitemap:
            self._receive_sitemap(task, reply)
            return
        now = time.time()
        reading = None if task.entry_id is None else read_reply(self._model, task.url, reply)
        if self._warc and reply.status and isinstance(reading, Reading):
            reading = replace(
                reading, record=response_record(task.url, reply.status, reply.headers, reply.body)
            )
        with self._transaction():
            self._dispatcher.release(task, reply, now)
            if task.entry_id is not None:
                self.parking.observe(task.url, reply, reading)
                self._recorder.record(self._ledger.frontier.get(task.entry_id), reply, reading, now)
                self._settle()

    def take_results(self) -> list[dict[str, Any]]:
        """The rows of `results` that were concluded since the last call."""
        results, self._results = self._results, []
        return results

    def write_due_replies(self) -> None:
        """Call it in a transaction of its own: verdicts are then committed, and workers take turns."""
        if self._warc:
            replies = self._ledger.replies
            page_ids = replies.due_ids()
            self._warc.append(map(replies.record, page_ids))
            for page_id in page_ids:
                replies.drop(page_id)

    def _begin_refresh(self) -> None:
        refreshes, now = self._ledger.refreshes, time.time()
        if refreshes.is_resumable(now):
            notices.warning("Resuming the refresh that was cut short.")
        else:
            refreshes.start(now, all_pages=self._plan.follow == "all")
            if self._plan.sitemaps:
                self._ledger.sitemaps.forget_files()
        refreshes.queue_due()
        self._ledger.leases.charge_to(refreshes)
        self._dispatcher.keep_to_refresh()
        self._expander.is_refreshing = True
        self._seeds_answered = False
        self.progress.max_pages, self.progress.refreshed = self._dispatcher.budget, refreshes.spent()

    def _receive_sitemap(self, task: Task, reply: Reply) -> None:
        assert task.entry_id is not None
        now = time.time()
        sitemap = parse_sitemap(reply.body, task.url) if 200 <= (reply.status or 0) < 300 else None
        with self._transaction():
            self._dispatcher.release(task, reply, now)
            self._sitemaps.record(
                self._ledger.frontier.get(task.entry_id), reply, sitemap, self._judge.topic, now
            )
            self._settle()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            with self._ledger.transaction():
                yield
                results = [self._ledger.result(url) for url in self._reported]
            if self._warc and self._ledger.replies.due_ids():
                with self._ledger.transaction():
                    self.write_due_replies()
        except DBAPIError as error:
            raise self._store.explain(error) from error
        self._reported.clear()
        self._results += results
        if self.progress.refreshed is None:
            self.progress.pages += len(results)
            self.progress.finds += sum(result["is_find"] for result in results)
        else:
            self.progress.refreshed = self._dispatcher.budget - self._dispatcher.budget_left
        if time.monotonic() > self._recount_at:
            self._recount()

    def _recount(self) -> None:
        """Adding up results misses other workers' pages, and counts twice one that was tried again."""
        self.progress.pages, _, self.progress.finds = self._ledger.totals()
        # Counting takes longer as the crawl grows.
        self._recount_at = time.monotonic() + _SECONDS_BETWEEN_RECOUNTS + self.progress.pages / 1000

    def _consider_waiting(self, wake_at: float) -> None:
        seconds = wake_at - time.time()
        if seconds < _SECONDS_WORTH_A_NOTICE or wake_at == self._announced_wake_at:
            return
        self._announced_wake_at = wake_at
        moment = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(min(wake_at, 2**32)))
        if seconds > _LONGEST_WAIT_SECONDS:
            self.obstacle, self.is_over = f"no site may be asked before {moment}", True
        else:
            notices.warning("Waiting: no site may be asked before %s.", moment)

    def _report(self, entry: Entry) -> None:
        self._reported.append(entry.url)

    def _lease(self) -> list[Task]:
        tasks: list[Task] = []
        while True:
            refusals = self._dispatcher.refusals
            tasks += self._dispatcher.lease(time.time())
            if refusals == self._dispatcher.refusals:
                self.wake_at = self._dispatcher.wake_at
                return tasks
            self._settle()  # What was refused may be the last seed or probe that pages were waiting for.

    def _wind_up(self) -> list[Task]:
        """This worker has nothing to do. That is the end, unless other workers have."""
        others_are_busy = self._ledger.leases.reclaim() > 0
        if not others_are_busy:
            self._settle(may_wait=self._dispatcher.budget_left > 0)
        tasks = self._lease()
        if not tasks and self.wake_at is None:
            self.is_over = not others_are_busy
            self.wake_at = time.time() + _SECONDS_BETWEEN_LOOKS_AT_OTHERS
        return tasks

    def _settle(self, *, may_wait: bool = True) -> None:
        frontier = self._ledger.frontier
        if not self._seeds_answered and not (may_wait and frontier.has_pending_seeds()):
            self._seeds_answered = True
            self._follow_new_rules()  # A seed that redirects widens the scope.
        if (
            self._judge.awaits_topic
            and self._seeds_answered
            and not (may_wait and frontier.has_pending_probes())
        ):
            self._judge.form_topic()
        self._judge.settle(may_wait=may_wait)
        if self._seeds_answered and not self._judge.awaits_topic:
            self._settle_sitemaps()
            if self._expander.to_revisit:
                self._judge.settle(may_wait=may_wait)

    def _settle_sitemaps(self) -> None:
        """They wait for the seeds, which say where the sites are and may give the topic."""
        if self._sitemaps_to_follow_again:
            self._sitemaps.follow_again(self._judge.topic)
        if self._sitemaps_to_plant and self._ledger.leases.spent() < self._dispatcher.budget:
            self._sitemaps.plant()
        self._sitemaps_to_plant = self._sitemaps_to_follow_again = False

    def _follow_new_rules(self) -> None:
        """If the frontier was planned under other rules, plan it again from the stored pages."""
        plan, sites = self._plan, sorted(self.bounds.scope.sites)
        limits = [plan.follow, plan.tunnel, plan.max_depth, plan.include, plan.exclude, plan.sitemaps]
        rules = json.dumps([*limits, len(self._seeds), sites])
        record = crawls.find_crawl(self._ledger.session, self._ledger.name)
        if record and record.options.get("planned_under") != rules:
            crawls.save_options(self._ledger.session, record.id, record.options | {"planned_under": rules})
            self._expander.start_over()
            self._sitemaps_to_follow_again = plan.sitemaps
