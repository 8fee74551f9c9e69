"""`skimhound rescore`: another model or topic for a stored crawl, with no request."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from classifier.errors import InputError
from classifier.model import Model
from classifier.page import Page
from classifier.topic import Topic, build_topic, extended, restore_topic, with_unlike
from crawler.identity import lasting_model, stated_topic
from crawler.messages import Pace
from crawler.options import CrawlOptions, Plan
from crawler.policy.events import Recall, Revise, TakeStock
from crawler.revising import compare_finds
from crawler.run import made_revisable, open_work
from crawler.steps import UnitOfWork
from storage import crawls
from storage.crawl.rows import HeldFor
from storage.crawl.transaction import Transaction
from storage.files.sources import read_sources
from storage.personal.models import open_model
from storage.queries.lookup import stored_page
from storage.session import Session, timestamp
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


def rescore_crawl(
    store: Store, name: str, options: CrawlOptions, on_progress: OnProgress, *, extends: bool = False
) -> Rescored:
    """Of `options`, the model, topic, line and languages count. It is one transaction, so all or nothing."""
    with store.session() as session:
        crawl = _idle_crawl(session, name)  # At once, not after a wait for the running crawl's lock.
        with session.transaction(crawl.id):
            crawl = _idle_crawl(session, name)
            given = CrawlOptions(
                model=options.model and lasting_model(options.model),
                min_relevance=options.min_relevance,
                language=options.language,
            )
            plan, writer = (
                given.plan(crawl.options),
                Transaction.outside(session, crawl.id, name, time.time()),
            )
            model = open_model(plan.model)
            stated = stated_topic(options, model)
            if extends and not stated:
                raise InputError("--extend needs something to add: --about, --like, --unlike or --topic.")
            if topic := _topic_after(store, writer, options, model, extends=extends):
                description = topic.description if stated else crawl.topic_description
                crawls.save_topic(session, crawl.id, topic.to_dict(), description)
            crawls.save_options(
                session, crawl.id, _options_after(crawl, plan, _merged(crawl, stated, extends))
            )
            before = writer.totals.judged()
            writer.forget_ranks()
            writer.revisions.forget_crossings()
            writer.revisions.forget_sketches()
            _rescore(open_work(writer, plan, Pace(), model), list(before), on_progress)
            writer.flush()
            after = writer.totals.judged()
            gained, lost, finds = compare_finds(before, after)
            return Rescored(
                topic=writer.crawl().topic_description,
                model=model.name,
                pages=len(after),
                new_categories=sum(before[key].category != new.category for key, new in after.items()),
                finds=finds,
                gained=gained,
                lost=lost,
                queued=writer.totals.unfetched()["queued"],
            )


def _rescore(work: UnitOfWork, page_ids: Sequence[int], on_progress: OnProgress) -> None:
    for done, page_id in enumerate(page_ids):
        on_progress(done, len(page_ids))
        work.reassess([page_id])
    refused = work.store.frontier.held_for(_FOUND_OUT)
    work.store.forget_plan()
    if work.context.learns or work.context.revision_number:
        work.decide([Revise()])
        work.store.revisions.forget_crossings()
    work.decide([TakeStock()])
    _plan_again(work, refused)


def _plan_again(work: UnitOfWork, refused: Mapping[int, HeldFor]) -> None:
    """So that `why`, `sites` and `documents` answer for the new topic before the crawl is resumed."""
    frontier = work.store.frontier
    work.decide(Recall(seed.id) for seed in frontier.seeds() if seed.state == "done")
    work.recall_ready_pages()
    # Planning queues again what robots.txt and the like have refused, but there is no run to ask anew.
    queued = (row for row in frontier.rows(refused).values() if row.id in refused and row.state == "queued")
    frontier.save({row.id: row.moved("held", refused[row.id]) for row in queued})


def _idle_crawl(session: Session, name: str) -> crawls.CrawlRecord:
    crawl = crawls.named_crawl(session, name)
    if is_running(session, crawl.id):
        raise InputError(f"The crawl {name} is running. Stop it before you rescore it.")
    return crawl


def _topic_after(
    store: Store, writer: Transaction, options: CrawlOptions, model: Model, *, extends: bool
) -> Topic | None:
    """Words, examples or categories replace the topic, unless they extend it. `--unlike` alone adds to it."""
    examples, unlike = _pages(store, options.like), _pages(store, options.unlike)
    if not (options.topic or options.about or options.like):
        kept = _kept_topic(writer, model)
        if unlike and not kept:
            raise InputError("The crawl has no topic yet, so give one with --unlike.")
        return kept and with_unlike(kept, unlike)
    new = build_topic(model, categories=options.topic, about=options.about or "", examples=examples)
    kept = _kept_topic(writer, model) if extends else None
    return with_unlike(extended(kept, new) if kept else new, unlike)


def _pages(store: Store, examples: Sequence[str | Page]) -> list[Page]:
    pages = [example for example in examples if isinstance(example, Page)]
    for row in read_sources([example for example in examples if isinstance(example, str)]):
        try:
            page = stored_page(store, row.url) if row.needs_fetch else row.page()
            if page is None:
                raise InputError("It is not in the store, and rescore makes no request. Give a saved copy.")
        except InputError as error:
            raise InputError(f"{row.place}: {error}") from None
        pages.append(page)
    return pages


def _kept_topic(writer: Transaction, model: Model) -> Topic | None:
    if not (stored := writer.crawl().topic):
        return None
    try:
        topic = restore_topic(stored, model)
    except InputError as error:
        raise InputError(
            f"The crawl's topic does not suit this model, so give a topic too. {error}"
        ) from None
    return topic if topic.is_revisable else made_revisable(writer, topic)


def _merged(crawl: crawls.CrawlRecord, stated: dict[str, Any], extends: bool) -> dict[str, Any]:
    """The statement of the topic, by which a later command is known to mean another."""
    if stated and (extends or stated.keys() == {"unlike"}):
        earlier: dict[str, Any] = crawl.options["topic"]
        return earlier | {"extended": [*earlier.get("extended", ()), stated]}
    return stated


def _options_after(crawl: crawls.CrawlRecord, plan: Plan, stated: dict[str, Any]) -> dict[str, Any]:
    chosen = {"model": plan.model, "topic": stated or crawl.options["topic"]}
    is_changed = any(crawl.options.get(name) != value for name, value in chosen.items())
    # The next run plans again too, as a crawl that has no topic cannot be planned here.
    kept = {name: value for name, value in crawl.options.items() if name != "planned_under"}
    chosen |= {"min_relevance": plan.min_relevance, "language": plan.language, "rescored_at": timestamp()}
    return kept | chosen | ({"rescored": True} if is_changed else {})
