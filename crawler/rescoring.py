"""`skimhound rescore`: another model or topic for a stored crawl, with no request."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from classifier.errors import InputError
from classifier.model import Model
from classifier.page import Page
from classifier.topic import Topic, build_topic, restore_topic
from crawler.analysis import analyse_page, assess
from crawler.engine import UnitOfWork
from crawler.identity import lasting_model, stated_topic
from crawler.messages import Pace
from crawler.options import CrawlOptions, Plan
from crawler.policy.events import Recall
from crawler.policy.verdicts import choose_probes
from crawler.run import load_context
from storage import crawls
from storage.crawl.changes import Changes, Standing
from storage.crawl.rows import HeldFor, owner_of
from storage.crawl.transaction import Worker
from storage.files.sources import read_sources
from storage.personal.models import open_model
from storage.queries.lookup import stored_page
from storage.session import Session
from storage.store import Store
from storage.workers import is_running

OnProgress = Callable[[int, int], None]
"""Takes the pages judged so far, and how many there are."""

# Reasons that only a request, or the attempt at one, finds out.
_FOUND_OUT: tuple[HeldFor, ...] = ("robots", "unreachable", "parked", "host-limit", "excluded")


@dataclass(frozen=True)
class Rescored:
    topic: str
    model: str
    pages: int
    new_categories: int
    finds: int
    gained: list[str]
    """The URLs that have become finds."""
    lost: list[str]
    queued: int


def rescore_crawl(store: Store, name: str, options: CrawlOptions, on_progress: OnProgress) -> Rescored:
    """Of `options`, the model and the topic count. It is one transaction, so all or nothing."""
    with store.session() as session:
        crawl = _idle_crawl(session, name)  # At once, not after a wait for the running crawl's lock.
        with session.transaction(crawl.id):
            crawl = _idle_crawl(session, name)
            plan = CrawlOptions(model=options.model and lasting_model(options.model)).plan(crawl.options)
            model = open_model(plan.model)
            if stated := stated_topic(options, model):
                topic = _new_topic(store, options, model)
                crawls.save_topic(session, crawl.id, topic.to_dict(), topic.description)
            else:
                _check_kept_topic(crawl, model)
            crawls.save_options(session, crawl.id, _options_after(crawl, plan, stated))
            worker = Worker(session, crawl.id, name)
            try:
                with worker.within_open_transaction(time.time) as writer:
                    writer.forget_ranks()
                    rescored = _rescore(
                        UnitOfWork(writer, load_context(writer, plan, Pace(), model)), on_progress
                    )
                    writer.leave()
            finally:
                worker.unlock()
            return rescored


def _rescore(work: UnitOfWork, on_progress: OnProgress) -> Rescored:
    store = work.store
    for seed in store.frontier.seeds():
        work.context = work.context._replace(bounds=work.context.bounds.with_seed(seed.request_url))
    before = store.totals.judged()
    for done, page_id in enumerate(before):
        on_progress(done, len(before))
        _judge_again(work, page_id)
    _plan_again(work)
    store.flush()
    pairs = list(zip(before.values(), store.totals.judged().values(), strict=True))
    return Rescored(
        topic=store.crawl().topic_description,
        model=work.context.model.name,
        pages=len(pairs),
        new_categories=sum(old.category != new.category for old, new in pairs),
        finds=sum(new.is_find for _, new in pairs),
        gained=[new.url for old, new in pairs if new.is_find and not old.is_find],
        lost=[new.url for old, new in pairs if old.is_find and not new.is_find],
        queued=store.totals.unfetched()["queued"],
    )


def _judge_again(work: UnitOfWork, page_id: int) -> None:
    """Of the links that a thin page wants, the first that lead to stored pages speak for it."""
    store, context = work.store, work.context
    linked = store.pages.with_links(page_id)
    analysis, ids = analyse_page(context.model, linked.page), linked.target_ids
    wanted = analysis.verdict.wanted_links
    rows = store.frontier.rows([page_id, *(ids[link.url] for link in wanted)])
    stored = [link for link in wanted if owner_of(ids[link.url], rows).has_page]
    probes = choose_probes(page_id, linked, stored, rows, context.bounds)
    pages = store.pages.without_links(probes)
    summaries = [pages[probe_id].summary(url) for probe_id, url in probes.items()]
    verdict, relevance, on_topic, is_listing = assess(context.model, context.topic, analysis, summaries)
    standing = Standing(relevance, on_topic, is_listing, bool(wanted) and not rows[page_id].wanted)
    store.apply(Changes(verdicts={page_id: (verdict, standing)}))


def _plan_again(work: UnitOfWork) -> None:
    """So that `why`, `sites` and `documents` answer for the new topic before the crawl is resumed."""
    frontier = work.store.frontier
    refused = frontier.held_for(_FOUND_OUT)
    work.store.forget_plan()
    work.decide(Recall(seed.id) for seed in frontier.seeds() if seed.state == "done")
    work.recall_ready_pages()
    # Planning queues again what robots.txt and the like have refused, but there is no run to ask anew.
    queued = (row for row in frontier.rows(refused).values() if row.id in refused and row.state == "queued")
    frontier.save({row.id: row.moved("held", refused[row.id]) for row in queued})


def _idle_crawl(session: Session, name: str) -> crawls.CrawlRecord:
    crawl = crawls.find_crawl(session, name)
    if crawl is None:
        raise InputError(f"There is no crawl named {name}.")
    if is_running(session, crawl.id):
        raise InputError(f"The crawl {name} is running. Stop it before you rescore it.")
    return crawl


def _new_topic(store: Store, options: CrawlOptions, model: Model) -> Topic:
    examples: list[Page] = []
    for row in read_sources(options.like):
        try:
            page = stored_page(store, row.url) if row.needs_fetch else row.page()
            if page is None:
                raise InputError("It is not in the store, and rescore makes no request. Give a saved copy.")
        except InputError as error:
            raise InputError(f"{row.place}: {error}") from None
        examples.append(page)
    return build_topic(model, categories=options.topic, about=options.about or "", examples=examples)


def _check_kept_topic(crawl: crawls.CrawlRecord, model: Model) -> None:
    try:
        if crawl.topic:
            restore_topic(crawl.topic, model)
    except InputError as error:
        raise InputError(
            f"The crawl's topic does not suit this model, so give a topic too. {error}"
        ) from None


def _options_after(crawl: crawls.CrawlRecord, plan: Plan, stated: dict[str, Any]) -> dict[str, Any]:
    chosen = {"model": plan.model, "topic": stated or crawl.options["topic"]}
    is_changed = any(crawl.options.get(name) != value for name, value in chosen.items())
    # The next run plans again too, as a crawl that has no topic cannot be planned here.
    kept = {name: value for name, value in crawl.options.items() if name != "planned_under"}
    return kept | chosen | ({"rescored": True} if is_changed else {})
