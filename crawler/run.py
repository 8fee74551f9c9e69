"""One run of a crawl, from opening its store to closing it."""

import math
import time
from collections.abc import Collection
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from classifier.abstention.walls import reason_of
from classifier.errors import SkimhoundError
from classifier.formats.reading import may_be_document
from classifier.model import Model
from classifier.topic import Topic, restore_topic
from classifier.topic.about import phrases_of
from classifier.topic.experience import Experience
from crawler.engine import Engine
from crawler.hosts.health import Health
from crawler.identity import changes_languages, identify, refuse_other_rules
from crawler.messages import Pace
from crawler.notices import notices
from crawler.options import CrawlOptions, Plan, stored_documents
from crawler.policy import refreshing
from crawler.policy.bounds import Bounds
from crawler.policy.decision import Context
from crawler.policy.events import AdoptRevision, PlantSeeds, Replan, Revise, TakeStock
from crawler.policy.revising import with_topic
from crawler.steps import UnitOfWork
from crawler.summary import CrawlSummary, StopReason, Tally, no_seed_error, summarise
from crawler.transactions import Clock, StoreAwayError, Transactions
from crawler.web.actions import looks_like_sign_in
from crawler.web.addresses import AddressPolicy
from crawler.web.credentials import Login
from crawler.workers.tuning import allow_many_connections, one_numpy_thread
from storage import crawls, workers
from storage.crawl.transaction import Transaction, Worker
from storage.dialects.base import StoreLockedError
from storage.files.warc.writer import WarcWriter
from storage.store import open_store

_SECONDS_TO_RESUME_A_REFRESH = 7 * 24 * 3600
_TRIES_AT_THE_END, _SECONDS_BETWEEN_TRIES = 40, 0.25


class Run:
    """Bad options raise an InputError here, before anything is written. `finish` must follow.

    A helper works on a crawl that another run has begun, and leaves the summary to that one.
    """

    def __init__(
        self,
        options: CrawlOptions,
        pace: Pace,
        *,
        is_helper: bool = False,
        login: Login | None = None,
        clock: Clock = time.time,
    ) -> None:
        allow_many_connections()
        self._started_at = time.monotonic()
        self._ends_at = self._started_at + (options.max_time or math.inf)
        crawl = identify(options, pace, login)
        self.seeds, self.login = crawl.seeds, crawl.login
        self.plan = pace.tighten(crawl.plan)
        self._warc = WarcWriter(Path(self.plan.warc)) if self.plan.warc else None
        self.summary: CrawlSummary | None = None
        self.failure: BaseException | None = None
        self.before_finish = ExitStack()
        self._is_refresh = options.refresh
        self._is_helper = is_helper
        self._clock = clock
        self._finished = False
        with ExitStack() as resources:
            resources.enter_context(one_numpy_thread())
            self.store = resources.enter_context(open_store(options.db, create=True))
            session = resources.enter_context(self.store.session())
            with session.transaction():
                if existing := crawls.find_crawl(session, crawl.name):
                    session.lock_crawl(existing.id)
                    refuse_other_rules(session, existing, crawl.plan, crawl.seeds)
                if existing and is_helper:
                    crawl_id = existing.id
                else:
                    stored = (existing.options if existing else {}) | crawl.stored_options
                    crawl_id = crawls.start_crawl(session, crawl.name, crawl.seeds, stored)
                if topic := crawl.new_topic:
                    crawls.save_topic(session, crawl_id, topic.to_dict(), topic.description)
                self.worker = Worker(session, crawl_id, crawl.name)
                resources.callback(self.worker.unlock)
                with self.worker.within_open_transaction(clock) as store:
                    has_new_languages = existing and changes_languages(existing, self.plan)
                    if has_new_languages:
                        store.forget_ranks()
                    work = open_work(store, self.plan, pace, crawl.model)
                    tally = Tally(store, work.context.budget)
                    if has_new_languages:
                        revise_on_request(work, store.revisions.ids_without_language())
                    elif existing and existing.options.get("min_relevance") != self.plan.min_relevance:
                        revise_on_request(work)
                    has_listed = existing and stored_documents(existing.options) == "list"
                    if has_listed and self.plan.reads_documents:
                        store.frontier.reopen_documents(may_be_document)
                    if crawl.login.ways and self.worker.is_first:
                        store.frontier.requeue_unauthorised(reason_of("login"), looks_like_sign_in)
                    _begin(work, crawl.seeds, refresh=options.refresh)
                    tally.prepare(store, work.results, work.context)()
                    health = Health(pace.tries, store.origins.refusal_streaks())
            transactions = Transactions(self.store, self.worker, clock)
            self.engine = Engine(
                transactions, work.context, health, tally, AddressPolicy(crawl.seeds), self._warc
            )
            resources.callback(self.engine.close)
            self.progress = tally.progress
            self._earlier_pages = self.progress.pages
            self._resources = resources.pop_all()

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() >= self._ends_at

    def finish(self) -> None:
        """Hand back the leases and close the store. Sets `summary`, or else `failure`."""
        if self._finished:
            return
        self._finished = True
        with self._resources:
            self.before_finish.close()
            if not self.failure:
                self._store_the_rest()
            if isinstance(self.failure, StoreLockedError):
                return  # Waiting once more would not help. The next run takes the leases, as after a kill.
            try:
                with self.worker.transaction(self._clock) as store:
                    store.leave()
                    summary = None if self._is_helper else self._conclude(store)
            except DBAPIError as error:
                self.failure = self.failure or self.store.explain(error)
                return
            if summary is None:
                return
            self.summary = summary
            leaves_nothing = bool(self.failure) and self._discard_if_empty(summary)
            self.store.checkpoint()
        if leaves_nothing:
            with suppress(OSError):
                self.store.dialect.remove()

    def _store_the_rest(self) -> None:
        """If the database stays away, what follows tells the user."""
        for _ in range(_TRIES_AT_THE_END if self.engine.is_over else 1):
            try:
                self.engine.commit()
                if not self._is_helper:
                    self.engine.revise_at_last()
            except StoreAwayError:
                time.sleep(_SECONDS_BETWEEN_TRIES)
                continue
            except SkimhoundError as error:
                self.failure = error
            return

    def _conclude(self, store: Transaction) -> CrawlSummary:
        engine, is_last = self.engine, not workers.is_running(store.session, store.crawl_id)
        left = store.refreshes.count_left() if self._is_refresh else None
        if self._is_refresh and is_last:
            store.refreshes.withdraw_due()
            if engine.is_over and not engine.obstacle:
                store.refreshes.end()
        cut_short: StopReason = "time" if self.is_out_of_time else "interrupted"
        summary = summarise(
            store,
            self.plan,
            db=self.store.location,
            ending="unavailable" if engine.obstacle else "finished" if engine.is_over else cut_short,
            obstacle=engine.obstacle,
            left_in_refresh=left,
            earlier_pages=self._earlier_pages,
            seconds=time.monotonic() - self._started_at,
        )
        self.failure = self.failure or no_seed_error(summary)
        if self._warc and not self.failure:
            has_ended = is_last and summary.stop_reason in ("finished", "exhausted")
            try:  # Even with nothing to add, this makes the file, or mends it.
                store.pages.settle_records(may_change=engine.context.learns and not has_ended)
                self._warc.append(store.pages.take_due_records())
            except SkimhoundError as error:
                self.failure = error
        summary = replace(summary, stop_reason="failed") if self.failure else summary
        if is_last:
            crawls.stop_crawl(store.session, store.crawl_id, summary.stop_reason)
        return summary

    def _discard_if_empty(self, summary: CrawlSummary) -> bool:
        """Delete a crawl that no site ever answered. Gives whether the store, made for it, can go too."""
        if self._earlier_pages or any(seed.status for seed in summary.seeds):
            return False
        with suppress(SkimhoundError):
            crawls.delete_crawl(self.store, summary.name)
        return self.store.is_new and not crawls.count_crawls(self.worker.session)


def open_work(store: Transaction, plan: Plan, pace: Pace, model: Model) -> UnitOfWork:
    """With what a worker has in mind when it comes to a stored crawl."""
    crawl, learnt = store.crawl(), store.experience()
    experience = Experience.from_dict(learnt) if learnt else Experience()
    bounds = Bounds(plan, crawl.seeds)
    for seed in store.frontier.seeds():
        bounds = bounds.with_seed(seed.request_url)
    context = Context(
        plan, pace, model, bounds, store.worker.id, experience, awaits_topic=True, ranked_at=experience.pages
    )
    work = UnitOfWork(
        store, with_topic(context, restore_topic(crawl.topic, model)) if crawl.topic else context
    )
    work.decide([AdoptRevision(), TakeStock()])
    return work


def revise_on_request(work: UnitOfWork, outdated_ids: Collection[int] = ()) -> None:
    """A topic of the first release is not revised until the user asks. It then gets what it lacks.

    The pages of `outdated_ids` are analysed anew.
    """
    store, topic = work.store, work.context.topic
    if topic is None:
        return
    if not topic.is_revisable:
        work.context = with_topic(work.context, made_revisable(store, topic))
        store.revisions.forget_sketches()
    work.reassess(sorted({*store.revisions.unsketched_ids(), *outdated_ids}))
    work.decide([Revise()])
    work.recall_ready_pages()


def made_revisable(store: Transaction, topic: Topic) -> Topic:
    crawl = store.crawl()
    stated = crawl.options.get("topic") or {}
    seeds = () if stated else tuple(seed.request_url for seed in store.frontier.seeds())
    phrases = phrases_of(stated.get("about", ""), topic.model.vectorizer.weighting, topic.is_glossed)
    topic = replace(topic, is_revisable=True, phrases=phrases, examples=seeds)
    crawls.save_topic(store.session, store.crawl_id, topic.to_dict(), crawl.topic_description)
    return topic


def _begin(work: UnitOfWork, seeds: tuple[str, ...], *, refresh: bool) -> None:
    """Plant the seeds, and pick up whatever an earlier run left."""
    store, plan = work.store, work.context.plan
    store.reclaim(plan.delay)
    if store.worker.is_first:
        store.origins.forget_robots()
        store.refreshes.withdraw_due()
        store.frontier.reopen(failed_seeds=not refresh)
    work.decide([PlantSeeds(seeds), Replan()])
    work.take_up_waiting()
    if refresh:  # Only now, so that what new rules let through does not pass for new links.
        _begin_refresh(store, plan)
        store.charge_to_refresh()
        work.context = work.context._replace(is_refresh=True, seeds_answered=False)
    if store.worker.is_first:
        store.frontier.requeue_turned_away(plan.max_pages_per_host)
    work.context = work.context._replace(plants_sitemaps=plan.sitemaps)
    work.take_up_waiting()


def _begin_refresh(store: Transaction, plan: Plan) -> None:
    refreshes, cut_short_at = store.refreshes, store.refreshes.cut_short_at()
    if cut_short_at is None or store.now - cut_short_at >= _SECONDS_TO_RESUME_A_REFRESH:
        visited = refreshes.visited()
        finds_by_hub = refreshes.count_linked_finds(refreshing.hubs_among(visited))
        lifts = refreshing.choose_revisits(visited, finds_by_hub, all_pages=plan.follow == "all")
        refreshes.start(refreshes.unread_listings() | lifts, store.timestamp, store.now)
        if plan.sitemaps:
            store.sitemaps.forget_files()
    elif store.worker.is_first:
        notices.warning("Resuming the refresh that was cut short.")
    refreshes.queue_due()
