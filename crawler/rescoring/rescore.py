"""Gives a stored crawl another model or topic, and says what that changed."""

from dataclasses import dataclass
from typing import Any

from classifier.errors import InputError
from classifier.model import Model
from classifier.page import Page
from classifier.topic import Topic, build_topic, restore_topic
from crawler.identity import lasting_model, stated_topic
from crawler.options import CrawlOptions, Plan
from crawler.rescoring.rescorer import OnProgress, Rescorer
from storage import crawls
from storage.crawling.ledger import Ledger
from storage.files.sources import read_sources
from storage.personal.models import open_model
from storage.queries.lookup import stored_page
from storage.rescoring import (
    judged_pages,
)
from storage.session import Session
from storage.store import Store
from storage.workers import is_running


@dataclass(frozen=True)
class Changes:
    topic: str
    model: str
    pages: int
    new_categories: int
    finds: int
    gained: list[str]
    """The URLs that have become finds."""
    lost: list[str]
    queued: int


def rescore_crawl(store: Store, name: str, options: CrawlOptions, on_progress: OnProgress) -> Changes:
    """Of `options`, the model and the topic count. It is one transaction, so all or nothing."""
    with store.session() as session:
        crawl = _idle_crawl(session, name)  # At once, not after a wait for the running crawl's lock.
        with session.transaction(crawl.id):
            crawl = _idle_crawl(session, name)
            plan = CrawlOptions(model=options.model and lasting_model(options.model)).plan(crawl.options)
            model = open_model(plan.model)
            stated = stated_topic(options, model)
            topic = _new_topic(store, options, model) if stated else _kept_topic(crawl, model)
            if topic and stated:
                crawls.save_topic(session, crawl.id, topic.to_dict(), topic.description)
            crawls.save_options(session, crawl.id, _options_after(crawl, plan, stated))
            before = judged_pages(session, crawl.id)
            ledger = Ledger(session, crawl.id, name)
            try:
                Rescorer(ledger, crawl.seeds, plan, model, topic).run(before, on_progress)
                ledger.leases.leave()
            finally:
                ledger.leases.unlock()
            ledger.hosts.touch_all()
            pairs = list(zip(before, judged_pages(session, crawl.id), strict=True))
            return Changes(
                topic=topic.description if topic and stated else crawl.topic_description,
                model=model.name,
                pages=len(pairs),
                new_categories=sum(old.category != new.category for old, new in pairs),
                finds=sum(new.is_find for _, new in pairs),
                gained=[new.url for old, new in pairs if new.is_find and not old.is_find],
                lost=[new.url for old, new in pairs if old.is_find and not new.is_find],
                queued=ledger.count_unfetched()["queued"],
            )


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


def _kept_topic(crawl: crawls.CrawlRecord, model: Model) -> Topic | None:
    try:
        return restore_topic(crawl.topic, model) if crawl.topic else None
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
