"""One run of a crawl, from checking its options to closing its store."""

import os
import time
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy.exc import DBAPIError

from classifier.errors import InputError, SkimhoundError
from classifier.model import Model
from classifier.topic import Topic, build_topic
from crawler.crawl import Crawl
from crawler.identity import lasting_model, made_name, stated_topic
from crawler.inputs import layout_of, read_examples, read_seeds
from crawler.notices import notices
from crawler.options import CrawlOptions, Plan
from crawler.rendering.installation import find_browser
from crawler.rescoring.outdated import refuse_outdated_command
from crawler.steps.joining import refuse_other_rules
from crawler.steps.messages import Pace
from crawler.summary import CrawlSummary, StopReason, seed_problem
from crawler.web.tls import trusted_roots
from crawler.widening import wider_options
from crawler.workers.tuning import allow_many_connections, one_numpy_thread
from storage import crawls, workers
from storage.crawling.entry import PENDING
from storage.crawling.ledger import Ledger
from storage.dialects.base import StoreLockedError
from storage.files.warc.writer import WarcWriter
from storage.locations import is_url, without_password
from storage.personal.models import open_model
from storage.store import open_store


class _Setup(NamedTuple):
    name: str
    seeds: tuple[str, ...]
    plan: Plan
    model: Model
    new_topic: Topic | None
    stored_options: dict[str, Any]


class Run:
    """Bad options raise an InputError here, before anything is written. `finish` must follow.

    A helper works on a crawl that another run has begun, and leaves the summary to that one.
    """

    def __init__(self, options: CrawlOptions, pace: Pace, *, is_helper: bool = False) -> None:
        allow_many_connections()
        setup = _prepare(options, pace)
        self.plan = pace.tighten(setup.plan)
        warc = WarcWriter(Path(setup.plan.warc)) if setup.plan.warc else None
        self._is_refresh = options.refresh
        self.summary: CrawlSummary | None = None
        self.failure: BaseException | None = None
        self.before_finish = ExitStack()
        self._is_helper = is_helper
        self._finished = False
        self._started_at = time.monotonic()
        with ExitStack() as resources:
            resources.enter_context(one_numpy_thread())
            self.store = resources.enter_context(open_store(options.db, create=True))
            session = resources.enter_context(self.store.session())
            with session.transaction():
                if existing := crawls.find_crawl(session, setup.name):
                    session.lock_crawl(existing.id)
                    refuse_other_rules(session, existing, setup.plan, setup.seeds)
                if existing and is_helper:
                    crawl_id = existing.id
                else:
                    stored = (existing.options if existing else {}) | setup.stored_options
                    crawl_id = crawls.start_crawl(session, setup.name, setup.seeds, stored)
                if topic := setup.new_topic:
                    crawls.save_topic(session, crawl_id, topic.to_dict(), topic.description)
                self._ledger = Ledger(session, crawl_id, setup.name)
                resources.callback(self._ledger.leases.unlock)
                self.crawl = Crawl(self.store, self._ledger, self.plan, pace, setup.model, setup.seeds, warc)
                self.crawl.begin(refresh=options.refresh)
            self.earlier_pages = self.crawl.progress.pages
            self._resources = resources.pop_all()

    def finish(self) -> None:
        """Hand back the leases and close the store. Sets `summary`, or else `failure`."""
        if self._finished:
            return
        self._finished = True
        with self._resources:
            self.before_finish.close()
            if isinstance(self.failure, StoreLockedError):
                return  # Waiting once more would not help. The next run takes the leases, as after a kill.
            try:
                with self._ledger.session.transaction(self._ledger.crawl_id):
                    self._ledger.leases.leave()
                    self._ledger.hosts.refresh()
                    if self._is_helper:
                        return
                    is_last = not workers.is_running(self._ledger.session, self._ledger.crawl_id)
                    summary = self._summarise(is_last)
                    self.failure = self.failure or _no_seed_error(summary)
                    self._finish_warc()
                    summary = replace(summary, stop_reason="failed") if self.failure else summary
                    if is_last:
                        crawls.stop_crawl(self._ledger.session, self._ledger.crawl_id, summary.stop_reason)
                self.summary = summary
            except DBAPIError as error:
                self.failure = self.failure or self.store.explain(error)
                return
            leaves_nothing = bool(self.failure) and self._discard_if_empty(summary)
            self.store.checkpoint()
        if leaves_nothing:
            with suppress(OSError):
                self.store.dialect.remove()

    def _finish_warc(self) -> None:
        """Even with nothing to add, this makes the file, or mends it."""
        if not self.failure:
            try:
                self.crawl.write_due_replies()
            except SkimhoundError as error:
                self.failure = error

    def _summarise(self, is_last_worker: bool) -> CrawlSummary:
        ledger = self._ledger
        unfetched = ledger.count_unfetched()
        queued = sum(unfetched.pop(state, 0) for state in PENDING)
        if self._is_refresh:
            queued = ledger.refreshes.count_left()
        if self._is_refresh and is_last_worker:
            ledger.refreshes.withdraw_due()
            if self.crawl.is_over and not self.crawl.obstacle:
                ledger.refreshes.end()
        reason: StopReason = "interrupted" if not self.crawl.is_over else "budget" if queued else "finished"
        reason = "unavailable" if self.crawl.obstacle else reason
        pages, on_topic, finds = ledger.totals()
        record = crawls.find_crawl(ledger.session, ledger.name)
        return CrawlSummary(
            name=ledger.name,
            db=self.store.location,
            topic=record.topic_description if record else "",
            stop_reason=reason,
            max_pages=self.crawl.progress.max_pages,
            pages=pages,
            on_topic=on_topic,
            finds=finds,
            errors=ledger.count_errors(),
            new_pages=pages - self.earlier_pages,
            seconds=time.monotonic() - self._started_at,
            categories=ledger.count_categories(),
            queued=queued,
            held=unfetched,
            seeds=tuple(ledger.seed_outcomes()),
            parked=tuple(self.crawl.parking.parked),
            unreachable=tuple(ledger.unreachable_hosts()),
            wider=wider_options(ledger, self.plan, unfetched)
            if reason == "finished" and not self._is_refresh
            else (),
            obstacle=self.crawl.obstacle,
            refresh=ledger.refreshes.report() if self._is_refresh else None,
            sitemaps=ledger.sitemaps.report() if self.plan.sitemaps else None,
        )

    def _discard_if_empty(self, summary: CrawlSummary) -> bool:
        """Delete a crawl that no site ever answered. Gives whether the store, made for it, can go too."""
        if self.earlier_pages or any(seed.status for seed in summary.seeds):
            return False
        with suppress(SkimhoundError):
            crawls.delete_crawl(self.store, summary.name)
        return self.store.is_new and not crawls.count_crawls(self._ledger.session)


def _no_seed_error(summary: CrawlSummary) -> SkimhoundError | None:
    problems = [seed_problem(seed) for seed in summary.seeds]
    if not all(problems):
        return None
    if (news := summary.refresh) and (news.new or news.changed or news.unchanged or news.vanished):
        return None
    others = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
    return SkimhoundError(f"No seed could be fetched. {summary.seeds[0].url}: {problems[0]}{others}.")


def _prepare(options: CrawlOptions, pace: Pace) -> _Setup:
    trusted_roots()
    seeds, location = read_seeds(options), without_password(options.db)
    if options.model:
        options = replace(options, model=lasting_model(options.model))
    if options.warc:
        options = replace(options, warc=os.path.realpath(os.path.expanduser(options.warc)))  # noqa: PTH111
        if options.warc == os.path.realpath(os.path.expanduser(options.db)):  # noqa: PTH111
            raise InputError("The WARC file and the store must be different files.")
    record = _find(options.db, options.name) if options.name else None
    if not seeds and record is None:
        if options.name:
            raise InputError(f"There is no crawl named {options.name} in {location}. Give seeds to start it.")
        raise InputError("Give at least one seed URL, or the name of a crawl to resume.")
    plan = options.plan(record.options if record else {})
    if plan.render:
        find_browser()
    model = open_model(plan.model)
    topic = stated_topic(options, model)
    name = options.name or made_name(seeds, topic)
    record = record or _find(options.db, name)
    if record is None and options.refresh:
        raise InputError(
            f"There is no such crawl to refresh in {location}. Give the seeds and the topic that began it, "
            "or its name."
        )
    if record is None:
        new_topic = _build_topic(options, topic, model, pace.tighten(plan)) if topic else None
        return _Setup(name, seeds, plan, model, new_topic, asdict(plan) | {"topic": topic})
    refuse_outdated_command(record, options, seeds, topic, plan)
    if topic and topic != record.options["topic"]:
        raise InputError(f"The crawl {name} has another topic ({record.topic_description}). Use a new name.")
    if plan.warc and plan.warc != record.options.get("warc"):
        notices.warning("The crawl %s exists: only the pages fetched from now on go to %s.", name, plan.warc)
    seeds = tuple(dict.fromkeys(record.seeds + seeds))
    if added := len(seeds) - len(record.seeds):
        notices.warning("The crawl %s exists, and goes on with more seeds: %d.", name, added)
    return _Setup(name, seeds, plan, model, None, record.options | asdict(plan))


def _build_topic(options: CrawlOptions, topic: dict[str, Any], model: Model, plan: Plan) -> Topic:
    examples = read_examples(options.like, plan.delay, layout_of(options))
    return build_topic(
        model, categories=topic.get("categories", ()), about=options.about or "", examples=examples
    )


def _find(db: str, name: str) -> crawls.CrawlRecord | None:
    if not (is_url(db) or os.path.exists(os.path.expanduser(db))):  # noqa: PTH110, PTH111
        return None
    with open_store(db, create=True) as store, store.session() as session:
        return crawls.find_crawl(session, name)
