"""One worker's crawl: lease → analyse → decide → commit.

`receive` analyses replies. `next_tasks` then decides on them (`steps.py`), commits, and leases the next
requests. Whoever calls the two does the fetching.
No transaction changes the engine: what it means for memory is taken over after the commit.
"""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from classifier.formats.pdf import abandon_pdf
from classifier.formats.sitemaps import Sitemap
from classifier.html.limits import SlowPageError
from classifier.urls import origin_of
from crawler import facts
from crawler.analysis import Content, Stub, analyse_replies
from crawler.hosts.health import Health, Site
from crawler.messages import Arrival, Task
from crawler.notices import notices
from crawler.policy import (
    events,
    revising,
)
from crawler.policy.decision import Context
from crawler.policy.events import Event
from crawler.policy.leasing import Load, choose_requests, least_promise
from crawler.steps import UnitOfWork
from crawler.summary import Tally
from crawler.trails import Trails
from crawler.transactions import StoreAwayError, Transactions
from crawler.web.addresses import AddressPolicy, is_loopback
from crawler.web.limits import MAX_BACKLOG_BYTES
from storage.crawl.changes import Changes
from storage.crawl.rows import PROBE_PRIORITY
from storage.crawl.transaction import Transaction
from storage.files.warc.writer import WarcWriter

_SECONDS_BETWEEN_LOOKS_AT_OTHERS = 0.25
_SECONDS_BETWEEN_RECLAIMS = 1
_SECONDS_BEHIND_OTHER_WORK = 0.02
_SECONDS_WORTH_A_NOTICE = 60
_LONGEST_WAIT_SECONDS = 3600
_SLOW_PAGES_AT_ONCE, _MOST_SLOW_PAGES = 4, 16
_LONGEST_LOOK_AHEAD = 255
_T = TypeVar("_T")


class _Lease(NamedTuple):
    tasks: list[Task]
    next_at: float | None
    """When there may be more, if no reply comes before. None if there is nothing to wait for."""
    sites: dict[str, Site]
    answered: dict[str, int]
    """The hosts of some origins that have answered any worker, by which an outage can be told."""


class Engine:
    def __init__(
        self,
        transactions: Transactions,
        context: Context,
        health: Health,
        tally: Tally,
        addresses: AddressPolicy,
        warc: WarcWriter | None = None,
    ) -> None:
        self._transactions = transactions
        self._clock = transactions.clock
        self._context = context
        self._health = health
        self._warc = warc
        self.tally = tally
        self.addresses = addresses
        """For the downloader, which checks what each name resolves to."""
        # A task is in one of these from its lease until its reply is committed.
        self._open: set[Task] = set()
        self._analysing: dict[Future[Any], Arrival] = {}
        self._analysed: list[tuple[Arrival, Content]] = []
        self._unsent: list[Task] = []
        """Open requests that are still to be handed out."""
        self._site_news: Changes | None = None
        """What replies have said of their sites since the last commit."""
        self._trails = Trails()
        self._threads = ThreadPoolExecutor(_SLOW_PAGES_AT_ONCE, "analysis")
        self._has_company = False
        self._reclaim_at = 0.0
        self._announced_at: float | None = None
        self.is_over = False
        self.obstacle: str | None = None
        """Why it is over though it has links and budget left."""
        self.wake_at = 0.0
        """When `next_tasks` should be called again, if no reply comes before."""

    @property
    def in_flight(self) -> int:
        return len(self._open)

    @property
    def backlog(self) -> int:
        """The bytes of the replies that are still being analysed."""
        return sum(len(arrival.reply.body) for arrival in self._analysing.values())

    def receive(self, arrivals: Sequence[Arrival]) -> None:
        """Note what the replies say of their sites, and analyse them. It needs no store."""
        context, pages = self._context, []
        self._site_news = self._site_news or Changes()
        for arrival in arrivals:
            self._open.discard(arrival.task)
            if redirected := self._health.observe(arrival, context.plan.delay, self._site_news):
                self._open.add(redirected)
                self._unsent.append(redirected)
            elif not arrival.task.robots_of:
                pages.append(arrival)
        analyse = partial(
            analyse_replies, model=context.model, topic=context.topic, keeps_records=bool(self._warc)
        )
        for arrival, content in zip(pages, analyse(pages, only_if_quick=True), strict=True):
            if isinstance(content, SlowPageError):
                self._analysing[self._threads.submit(analyse, [arrival], only_if_quick=False)] = arrival
            else:
                self._note_analysed(arrival, content)

    def next_tasks(self) -> list[Task]:
        """Commit the replies so far, and give the requests to make now. Both wait for a lost database."""
        # Other workers may queue a link, free a host or die at any time.
        pause = _SECONDS_BEHIND_OTHER_WORK if self._analysing else _SECONDS_BETWEEN_LOOKS_AT_OTHERS
        self.wake_at = self._clock() + pause
        with suppress(StoreAwayError):
            self._collect_analyses()
            is_behind = len(self._analysing) >= _MOST_SLOW_PAGES or self.backlog > MAX_BACKLOG_BYTES
            # Otherwise the replies are committed together with the lease, which costs less.
            if (
                self._has_company
                or self._warc
                or is_behind
                or self._health.outages.is_hopeless(self._clock())
            ):
                self._commit_all()
            if self._is_outage_hopeless():
                self.obstacle, self.is_over = "no site has answered for some minutes", True
            elif not is_behind:
                self._look_at_the_others()
                if revising.is_due(self._context, len(self._analysed)):
                    self._commit_all()
                if revising.is_due(self._context):
                    self._transact(_revise, alone=True)
                lease = self._take(self._commit_replies(len(self._analysed), then=self._lease))
                if self._is_stalled(lease) and not self._transact(lambda work: work.store.are_leases_out()):
                    self._look_again_or_end()
        tasks, self._unsent = self._unsent, []
        return tasks

    def commit(self) -> None:
        """Store the replies that are analysed, and lease nothing."""
        with suppress(StoreAwayError):
            self._commit_all()

    def revise_at_last(self) -> None:
        """So that every page ends up judged by the latest revision, whichever worker fetched it."""

        def revise_if_behind(work: UnitOfWork) -> None:
            context = work.context
            if context.unrevised_pages or work.store.revisions.count_sketches() != context.revised_pages:
                _revise(work)

        self._transact(lambda work: work.decide([events.AdoptRevision()]))
        if self._context.learns or self._context.revision_number:
            self._transact(revise_if_behind, alone=True)

    @property
    def context(self) -> Context:
        return self._context

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for arrival in self._analysing.values():
            abandon_pdf(arrival.reply.body)

    # Lease

    def _lease(self, work: UnitOfWork) -> _Lease:
        store, lease, look_ahead = work.store, _Lease([], None, {}, {}), 0
        retry_at = store.frontier.requeue_due(store.now)
        load = Load(work.context, self._open, [arrival.task for arrival in self._analysing.values()])
        while True:
            offer, known = facts.for_lease(store, self._health, load, look_ahead, work.context)
            decision = choose_requests(offer._replace(trails=self._trails), known, load, work.context)
            work.decide(work.apply(decision))
            cost = sum(change.pages for change in decision.changes.hosts.values())
            store.pay(cost, work.context.budget)
            load = load.plus(decision.tasks)
            lease.tasks.extend(decision.tasks)
            lease.sites.update(offer.sites)
            has_refusals = bool(decision.changes.rows.keys() - {task.row_id for task in decision.tasks})
            if not has_refusals:
                break
            work.take_up_waiting()  # What was refused may be the last seed or probe that pages waited for.
            look_ahead = min(2 * look_ahead + 1, _LONGEST_LOOK_AHEAD)
        store.flush()
        # With no delay, the next reply comes about as soon as any host is ready.
        must_know = load.room > 0 and (work.context.plan.delay or not load.by_host)
        ready_at = store.hosts.next_ready_at(load.floor(known.spent + cost), load.busy) if must_know else None
        if ready_at is not None:  # A host that is ready, and yet was not given, is locked by another worker.
            ready_at = ready_at if ready_at > store.now else store.now + _SECONDS_BEHIND_OTHER_WORK
        return lease._replace(
            next_at=min((moment for moment in (retry_at, ready_at) if moment is not None), default=None),
            answered=facts.sites_that_answered(store, self._health, lease.tasks),
        )

    def _take(self, lease: _Lease) -> _Lease:
        """The lease is committed."""
        self._open.update(lease.tasks)
        self._unsent += lease.tasks
        self._health.leased(lease.tasks, lease.sites, lease.answered)
        for origin in {origin_of(task.url) for task in lease.tasks}:
            if is_loopback(origin):  # Only a seed or a page on this machine can have led there.
                self.addresses.name(origin)
        self.wake_at = min(self.wake_at, lease.next_at or self.wake_at)
        return lease

    def _look_at_the_others(self) -> None:
        """Take back the leases of dead workers, and learn what the living and the user's marks have done."""

        def reclaim(work: UnitOfWork) -> dict[str, int] | None:
            work.decide([events.AdoptRevision()])
            has_company = work.store.reclaim(work.context.plan.delay) > 1
            return work.store.origins.refusal_streaks() if has_company else None

        if self._clock() >= self._reclaim_at and self._transactions.knows_who_lives:
            streaks = self._transact(reclaim)
            self._has_company = streaks is not None
            if streaks is not None:
                self._health.catch_up(streaks)
            self._reclaim_at = self._clock() + _SECONDS_BETWEEN_RECLAIMS

    # Decide and commit

    def _collect_analyses(self) -> None:
        for future in [future for future in self._analysing if future.done()]:
            self._note_analysed(self._analysing.pop(future), future.result()[0])

    def _note_analysed(self, arrival: Arrival, content: Content) -> None:
        self._site_news = self._site_news or Changes()
        if not arrival.task.is_sitemap:
            self._health.count_refusal(arrival, content, self._site_news)
        if isinstance(content, Stub):
            arrival = arrival._replace(reply=replace(arrival.reply, forward=content.target))
        self._analysed.append((self._trails.follow(arrival), content))

    def _commit_all(self) -> None:
        while self._analysed or self._site_news:
            # Among other writers, short transactions wait less for each other, and lose less by a conflict.
            is_crowded = self._has_company and self._transactions.run_side_by_side
            self._commit_replies(1 if is_crowded else len(self._analysed), then=lambda _: None)
            if self._warc and not self._analysed:
                # In a transaction of its own, so that verdicts are committed and workers take turns.
                self._transact(partial(_write_records, self._warc), alone=True)

    def _commit_replies(self, count: int, then: Callable[[UnitOfWork], _T]) -> _T:
        """One transaction decides on so many replies, and on all that follows from them."""
        batch, site_news = self._analysed[:count], self._site_news

        def record(work: UnitOfWork) -> _T:
            if site_news:
                work.store.apply(site_news)
            if batch or site_news:
                work.decide(_event(arrival, content) for arrival, content in batch)
                work.take_up_waiting()
            return then(work)

        outcome = self._transact(record, alone=any(arrival.task.is_sitemap for arrival, _ in batch))
        self._site_news = None
        del self._analysed[:count]
        return outcome

    def _transact(self, task: Callable[[UnitOfWork], _T], *, alone: bool = False) -> _T:
        """One transaction, which may be tried several times. `alone` keeps all other workers out."""

        def attempt(store: Transaction) -> tuple[_T, Context, Callable[[], None]]:
            work = UnitOfWork(store, self._context)
            if not work.context.is_steady:
                work.take_up_waiting()  # To catch up with the others.
            outcome = task(work)
            return outcome, work.context, self.tally.prepare(store, work.results, work.context)

        # Until the seeds have answered and there is a topic, one reply may change the whole crawl.
        is_shared = self._context.is_steady and not (alone or self._context.is_refresh)
        outcome, context, report_results = self._transactions.run(attempt, self._rejoin, shared=is_shared)
        # It is committed, so memory may follow.
        self._context = context
        report_results()
        return outcome

    def _rejoin(self, store: Transaction) -> None:
        arrivals = (*self._analysing.values(), *(arrival for arrival, _ in self._analysed))
        tasks = [*self._open, *(arrival.task for arrival in arrivals)]
        rows = store.frontier.rows(task.row_id for task in tasks if task.row_id)
        # A commit that went unanswered may have stored a redirect, and leased its row for the new URL.
        kept = [task.row_id for task in tasks if task.row_id and rows[task.row_id].request_url == task.url]
        held = {task.host_id for task in self._open if task.is_exclusive}
        resting = self._site_news.hosts if self._site_news else ()
        store.rejoin(kept, held.union(resting))

    # The end

    def _is_stalled(self, lease: _Lease) -> bool:
        """It has nothing to do, either at all or for a long time of which it has not yet told."""
        if self._open or self._analysing or lease.tasks:
            return False
        return lease.next_at is None or (
            lease.next_at - self._clock() >= _SECONDS_WORTH_A_NOTICE and lease.next_at != self._announced_at
        )

    def _look_again_or_end(self) -> None:
        """No worker seems to have anything to do. With the crawl to itself, this one makes sure."""

        def look(work: UnitOfWork) -> _Lease | None:
            if work.store.are_leases_out():
                return None
            if work.context.learns and work.context.unrevised_pages:  # More pages may then lead on.
                _revise(work)
            work.decide([events.AdoptRevision(), events.TakeStock()])
            lease = self._lease(work)  # Another worker may have queued something since the last look.
            if lease.tasks or lease.next_at is not None:
                return lease
            # With no budget or patience left, pages are judged without the probes that they wait for.
            has_patience = least_promise(work.context) < PROBE_PRIORITY
            work.take_up_waiting(may_wait=has_patience and work.store.spent() < work.context.budget)
            return self._lease(work)

        if (lease := self._transact(look, alone=True)) is None or not self._is_stalled(self._take(lease)):
            return
        self._announced_at = ready_at = lease.next_at
        if ready_at is None:
            self.is_over = True
            return
        moment = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(min(ready_at, 2**32)))
        if ready_at - self._clock() > _LONGEST_WAIT_SECONDS:
            self.obstacle, self.is_over = f"no site may be asked before {moment}", True
        else:
            notices.warning("Waiting: no site may be asked before %s.", moment)

    def _is_outage_hopeless(self) -> bool:
        """Whether no worker has had an answer for too long."""
        outages = self._health.outages
        if outages.is_hopeless(self._clock()):
            outages.count_patience_from(self._transact(lambda work: work.store.origins.last_answer_at()))
        return outages.is_hopeless(self._clock())


def _revise(work: UnitOfWork) -> None:
    work.decide([events.Revise()])
    work.take_up_waiting()


def _write_records(warc: WarcWriter, work: UnitOfWork) -> None:
    warc.append(work.store.pages.take_due_records())


def _event(arrival: Arrival, content: Content) -> Event:
    row_id = arrival.task.row_id
    assert row_id is not None
    if isinstance(content, Sitemap):
        return events.RecordSitemap(row_id, arrival, content)
    if arrival.task.is_sitemap:
        return events.RecordSitemap(row_id, arrival, None)
    return events.RecordReply(row_id, arrival, None if isinstance(content, Stub) else content)
