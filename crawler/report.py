"""How a collection was made and how good it is: what the methods section of a study needs."""

from dataclasses import asdict, dataclass
from typing import Any

from crawler import audit
from crawler.options import CrawlOptions
from crawler.web.identity import VERSION
from storage.crawl.totals import Totals
from storage.crawls import named_crawl
from storage.queries import methods
from storage.queries.results import choose_crawl
from storage.session import timestamp
from storage.store import Store


@dataclass(frozen=True)
class Report:
    crawl: str
    version: str
    reported_at: str
    seeds: tuple[str, ...]
    topic: str
    stated_topic: dict[str, Any]
    """Empty for "more like the seeds"."""
    options: dict[str, Any]
    """As last run."""
    models: list[str]
    created_at: str
    first_fetched_at: str | None
    last_fetched_at: str | None
    stop_reason: str | None
    pages: int
    finds: int
    outcomes: dict[str, int]
    not_fetched: dict[str, int]
    """Known URLs, by the reason for which they are held, or else by their state."""
    revisions: list[dict[str, Any]]
    marks: list[dict[str, Any]]
    audit: audit.Estimates | None


def make_report(store: Store, name: str) -> Report:
    overview = choose_crawl(store, name)
    with store.session() as session, session.snapshot():
        crawl = named_crawl(session, name)
        plan = CrawlOptions().plan(crawl.options)
        outcomes = methods.count_outcomes(session, crawl.id, plan.language)
        first, last = methods.fetch_dates(session, crawl.id)
        return Report(
            crawl=name,
            version=VERSION,
            reported_at=timestamp(),
            seeds=crawl.seeds,
            topic=crawl.topic_description,
            stated_topic=crawl.options.get("topic") or {},
            options=asdict(plan) | {"min_relevance": plan.line},
            models=methods.models_used(session, crawl.id),
            created_at=overview["created_at"],
            first_fetched_at=first,
            last_fetched_at=last,
            stop_reason=overview["stop_reason"],
            pages=sum(outcomes.values()),
            finds=outcomes.get("find", 0),
            outcomes=outcomes,
            not_fetched=dict(sorted(Totals(session, crawl.id).unfetched().items())),
            revisions=methods.list_revisions(session, crawl.id),
            marks=methods.list_marks(session, crawl.id),
            audit=audit.estimate_in(session, crawl.id),
        )
